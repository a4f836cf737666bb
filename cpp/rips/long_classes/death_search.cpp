#include "rips/long_classes/death_search.hpp"

namespace isorips {

DeathSearch::DeathSearch(const CompleteSpace& space, std::span<const Edge> forest,
                         std::span<const Edge> births, Workspace& workspace)
    : space_(space),
      work_(workspace),
      clusters_(space.clusters(work_.routes.leaf_size(space.size()), work_.budget, work_.team)),
      cells_(space, *clusters_, work_),
      cocycle_(space, cells_, work_),
      by_vertex_(work_.budget, space.size()),
      bare_(work_.budget),
      previous_(work_.budget, space.size(), kNone) {
  const auto for_each_end = [&](auto visit) {
    for (const auto edges : {forest, births}) {
      for_each_polled(edges.size(), work_.team.monitor(),
                      [&](size_t i) { visit(edges[i].u, edges[i]), visit(edges[i].v, edges[i]); });
    }
  };
  for_each_end([&](Vertex end, const Edge&) { by_vertex_.count(end); });
  by_vertex_.seal();
  bare_.resize(2 * (forest.size() + births.size()));
  for_each_end([&](Vertex end, const Edge& edge) { bare_[by_vertex_.place(end)] = edge; });
  cells_.reset({});
  cells_.refine(std::array{0u}, work_.routes.first_cells(), -kInf<double>, first_landmarks_);
}

// Whatever the threshold.
Edge DeathSearch::edge(Vertex a, Vertex b) const {
  return Edge::between(a, b, space_.length_beyond_threshold(a, b));
}

// Breadth first, on the older bare edges. They connect all that the older edges do.
Loop DeathSearch::shortest_loop(const Edge& birth) {
  Buffer<Vertex> reached(work_.budget, 1, birth.u);
  previous_[birth.u] = birth.u;
  Pacer pacer(work_.team.monitor());
  for (size_t next = 0; previous_[birth.v] == kNone; ++next) {
    const Vertex vertex = reached[next];
    for (const Edge& edge : std::span(&bare_[by_vertex_.begin(vertex)], by_vertex_.size(vertex))) {
      const Vertex other = edge.other(vertex);
      if (edge < birth && previous_[other] == kNone)
        previous_[other] = vertex, reached.push_back(other);
    }
    pacer.spend(32 * by_vertex_.size(vertex));
  }
  Loop loop(work_.budget, 1, birth.v);
  while (loop.back() != birth.u) loop.push_back(previous_[loop.back()]);
  for (const Vertex vertex : reached) previous_[vertex] = kNone;
  return loop;
}

// A loop of fewer vertices that differs from this one by triangles before `until`.
Loop DeathSearch::cut_corners(const Loop& loop, const Edge& until) {
  Loop shorter(work_.budget, 1, loop[0]);
  for (size_t i = 1; i < loop.size(); ++i) {
    const Vertex next = loop[(i + 1) % loop.size()];
    if (next != shorter.back() && !(edge(shorter.back(), next) < until)) shorter.push_back(loop[i]);
  }
  return shorter;
}

void DeathSearch::start(const Edge& birth, const Edge& now) {
  birth_ = birth;
  loop_ = shortest_loop(birth);
  older_.clear();
  corners_.clear();
  corners_.append(first_landmarks_);
  lower_ = hoped_ = upper_ = now;
  for (size_t i = 1; i < loop_.size(); ++i)
    upper_ = std::max(upper_, edge(loop_[0], loop_[i]));  // a cone
  const double sixth = now.length + (upper_.length - now.length) / 6;
  if (sixth < last_.length) hoped_ = Edge::before(sixth);
}

// A poor cochain comes from wide cells. Those where it failed are halved, and those that the loop
// may enclose too, since the cocycle would move from one false hole among them to the next.
void DeathSearch::refine(const Loop& loop, const std::vector<bool>& suspects) {
  constexpr size_t kSample = 16;
  Vertex sample[kSample];
  for (size_t i = 0; i < kSample; ++i) sample[i] = loop[i * loop.size() / kSample];
  const auto reach = [&](Vertex vertex) {
    double lengths[1][kTile];
    space_.lengths({&vertex, 1}, sample, lengths);
    return *std::max_element(lengths[0], lengths[0] + kSample);
  };
  double diameter = -kInf<double>;
  for (const Vertex vertex : sample) diameter = std::max(diameter, reach(vertex));
  Buffer<uint32_t> chosen(work_.budget);
  for (uint32_t i = 0; i < cells_.size(); ++i) {
    if (suspects[i] || reach(cells_[i].landmark) <= diameter) chosen.push_back(i);
  }
  cells_.refine(chosen, 2 * cells_.size() / 3, upper_.length / 3, corners_);
}

void DeathSearch::tighten() {
  hoped_ = std::max(hoped_, lower_);
  std::vector<Loop> loops;
  for (const size_t i : older_) loops.push_back(cut_corners(known_[i].loop, hoped_));
  loops.push_back(cut_corners(loop_, hoped_));
  Buffer<Vertex> landmarks(work_.budget);
  landmarks.append(corners_);
  for (const Loop& loop : loops) landmarks.append(loop);
  cells_.reset(landmarks);
  steps_ += cells_.size() * cells_.size() / 3;
  if (cells_.size() > Routes::kMostLandmarks) return;

  upper_ = cocycle_.find_death(loops, hoped_, upper_);
  if (upper_ == hoped_ || !is_open()) {
    hoped_ = lower_;
    return;
  }

  // An older loop joins the landmarks only once a cocycle has failed to be zero on it.
  bool separates = cocycle_.value(loop_) != 0;
  for (size_t i = 0; i < known_.size(); ++i) {
    if (known_[i].death < lower_ || !cocycle_.value(known_[i].loop)) continue;
    separates = false;
    if (std::ranges::count(older_, i) == 0) older_.push_back(i);
  }
  if (older_.size() >= loops.size()) return;

  const WrappingQuery query{std::min(upper_, last_), (lower_.length + upper_.length) / 2,
                            cells_.size() * cells_.size() / 2};
  Wrapping found = find_wrapping(space_, *clusters_, cells_, cocycle_, query, work_);
  if (separates && found.complete) lower_ = std::max(lower_, found.first.latest);
  steps_ += found.steps;
  if (!found.early.empty()) refine(loops.back(), found.suspects);
  if (found.first.apex != kNone) found.early.push_back(found.first);
  for (const Triangle& triangle : found.early)
    corners_.append(std::array{triangle.latest.u, triangle.latest.v, triangle.apex});
}

std::optional<Edge> DeathSearch::find_death(const Edge& birth, const Edge& now, double& credit) {
  if (birth != birth_) start(birth, now);
  lower_ = std::max(lower_, now);
  while (is_open() && credit > 0) {
    tighten();
    // The sweep would have to reach lower_ at least, and its cost grows steeply with the length.
    const double ahead = now.length > 0 ? std::min(lower_.length / now.length, 8.0) : 1;
    credit -= std::exchange(steps_, 0) / std::pow(ahead, 4);
    if (cells_.size() > Routes::kMostLandmarks) credit = std::min(credit, 0.0);
  }
  if (is_open()) return std::nullopt;
  known_.push_back({std::move(loop_), upper_ < last_ ? upper_ : kNever});
  return known_.back().death;
}

}  // namespace isorips
