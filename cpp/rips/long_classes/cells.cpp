#include "rips/long_classes/cells.hpp"

namespace isorips {

Cells::Cells(const CompleteSpace& space, const Clusters& clusters, Workspace& workspace)
    : space_(space), clusters_(clusters), work_(workspace) {
  const auto order = clusters.members(1);
  places_.resize(order.size());
  for (size_t place = 0; place < order.size(); ++place) places_[order[place]] = place;
  balls_.assign(2 * clusters.width(1) / clusters.leaf_size(), {});
}

void Cells::reset(std::span<const Vertex> landmarks) {
  wanted_.clear();
  for (const Vertex vertex : landmarks) wanted_.push_back(places_[vertex]);
  std::ranges::sort(wanted_);
  wanted_.truncate(std::unique(wanted_.begin(), wanted_.end()));
  cells_.clear();
  split(1, wanted_);
}

void Cells::split(Node node, std::span<const uint32_t> wanted) {
  const auto members = clusters_.members(node);
  if (members.empty()) return;
  if (wanted.size() <= 1) {
    const Vertex landmark =
        wanted.empty() ? ball(node).centre : members[wanted[0] - clusters_.start(node)];
    return cells_.push_back({node, landmark, ~Word{0}});
  }
  if (clusters_.is_leaf(node)) return share_leaf(node, wanted);
  const size_t left =
      std::ranges::lower_bound(wanted, clusters_.start(2 * node + 1)) - wanted.begin();
  split(2 * node, wanted.first(left));
  split(2 * node + 1, wanted.subspan(left));
}

// Each member goes to its nearest landmark.
void Cells::share_leaf(Node leaf, std::span<const uint32_t> wanted) {
  const auto members = clusters_.members(leaf);
  const size_t start = clusters_.start(leaf);
  Vertex landmarks[kTile];
  Cell* cells = cells_.extend(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    landmarks[i] = members[wanted[i] - start];
    cells[i] = {leaf, landmarks[i], 0};
  }
  double lengths[kTile][kTile];
  space_.lengths({landmarks, wanted.size()}, members, lengths);
  for (size_t place = 0, next = 0; place < members.size(); ++place) {
    size_t nearest = 0;
    for (size_t i = 1; i < wanted.size(); ++i)
      nearest = lengths[i][place] < lengths[nearest][place] ? i : nearest;
    if (next < wanted.size() && wanted[next] == start + place) nearest = next++;
    cells[nearest].members |= Word{1} << place;
  }
}

uint32_t Cells::cell_of(Vertex vertex) const {
  const size_t place = places_[vertex];
  const Cell* cell = std::ranges::partition_point(
      cells_, [&](const Cell& other) { return clusters_.start(other.node) <= place; });
  while (!((--cell)->members >> place % clusters_.leaf_size() & 1)) {
  }
  return cell - cells_.begin();
}

// The centre is the best of a sample. The radius counts every member, since a node may hold a few
// points from across a gap.
auto Cells::ball(Node node) -> const Ball& {
  constexpr size_t kSample = 8;
  Ball& best = balls_[node];
  if (best.centre != kNone) return best;
  const auto members = clusters_.members(node);
  const size_t count = std::min(kSample, members.size());
  Vertex sample[kSample];
  for (size_t i = 0; i < count; ++i)
    sample[i] = members[(2 * i + 1) * members.size() / (2 * count)];
  double lengths[kSample][kTile];
  space_.lengths({sample, count}, {sample, count}, lengths);
  for (size_t i = 0; i < count; ++i) {
    lengths[i][i] = -kInf<double>;
    const double radius = *std::max_element(lengths[i], lengths[i] + count);
    if (i == 0 || radius < best.radius) best = {sample[i], radius};
  }
  for (size_t first = 0; first < members.size(); first += kTile) {
    const auto part = members.subspan(first, std::min(kTile, members.size() - first));
    space_.lengths({&best.centre, 1}, part, lengths);
    for (size_t i = 0; i < part.size(); ++i) best.radius = std::max(best.radius, lengths[0][i]);
    pacer_.spend(16 * kTile);
  }
  return best;
}

void Cells::refine(std::span<const uint32_t> chosen, size_t count, double radius,
                   Buffer<Vertex>& out) {
  struct Part {
    double radius;
    Cell cell;
    Vertex farthest;  // in a leaf
  };
  Buffer<Part> heap(work_.budget);
  const auto offer = [&](const Cell& cell) {
    Part part{-kInf<double>, cell, kNone};
    const auto members = clusters_.members(cell.node);
    if (clusters_.is_leaf(cell.node)) {
      double lengths[1][kTile];
      space_.lengths({&cell.landmark, 1}, members, lengths);
      for (size_t i = 0; i < members.size(); ++i) {
        if (cell.members >> i & 1 && members[i] != cell.landmark && lengths[0][i] > part.radius)
          part.radius = lengths[0][i], part.farthest = members[i];
      }
    } else {
      part.radius = ball(cell.node).radius;
    }
    if (!(part.radius > radius)) return out.push_back(cell.landmark);
    heap.push_back(part);
    std::ranges::push_heap(heap, {}, &Part::radius);
  };
  for (const uint32_t i : chosen) offer(cells_[i]);

  // The parts are made at the end of cells_, and taken off again.
  const size_t present = cells_.size();
  for (; count > 0 && !heap.empty(); --count) {
    std::ranges::pop_heap(heap, {}, &Part::radius);
    const auto [_, cell, farthest] = heap.pop_back();
    if (clusters_.is_leaf(cell.node)) {
      const auto [first, second] = std::minmax(places_[cell.landmark], places_[farthest]);
      share_leaf(cell.node, std::array{first, second});
    } else {
      split(2 * cell.node, {}), split(2 * cell.node + 1, {});
    }
    while (cells_.size() > present) {
      Cell part = cells_.pop_back();
      part.members &= cell.members;
      offer(part);
    }
  }
  for (const Part& part : heap) out.push_back(part.cell.landmark);
}

}  // namespace isorips
