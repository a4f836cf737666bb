// A sequence edge is never later than the edge that it replaces. So every link only grows, and only
// by the neighbours in sequence of the edge's two ends.
#include "rips/edges/sequence_space.hpp"

#include "rips/edges/edge_list.hpp"

namespace isorips {
namespace {

bool successive(Vertex a, Vertex b) { return a + 1 == b || b + 1 == a; }

class SequenceSpace final : public CompleteSpace {
 public:
  SequenceSpace(std::unique_ptr<CompleteSpace> inner, std::span<const double> births,
                Budget& budget, Monitor& monitor)
      : inner_(std::move(inner)), steps_(budget) {
    for_each_polled(size() - 1, monitor, [&](Vertex u) {
      const double length = inner_->length_beyond_threshold(u, u + 1);
      longest_step_ = std::max(longest_step_, length);
      steps_.push_back(sequence_length(length, births, u));
    });
  }

  size_t size() const override { return inner_->size(); }
  uint32_t place(Vertex vertex) const override { return inner_->place(vertex); }
  size_t cost() const override { return inner_->cost(); }
  double reach(double length) const override { return inner_->reach(length); }
  bool is_matrix() const override { return inner_->is_matrix(); }
  double threshold() const override { return inner_->threshold(); }
  void rough_edges_of(Vertex vertex, double high, Buffer<Edge>& out) const override {
    inner_->rough_edges_of(vertex, high, out);
  }

  double length(Vertex a, Vertex b) const override {
    if (!successive(a, b)) return inner_->length(a, b);
    return step(a, b) <= threshold() ? step(a, b) : kInf<double>;
  }

  void lengths(std::span<const Vertex> rows, std::span<const Vertex> columns,
               double (*out)[kTile]) const override {
    inner_->lengths(rows, columns, out);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < columns.size(); ++j) {
        if (successive(rows[i], columns[j])) out[i][j] = step(rows[i], columns[j]);
      }
    }
  }

  void edges_of(Vertex vertex, double low, double high, Buffer<Edge>& out) const override {
    wanted_edges_of(vertex, low, high, {}, out);
  }
  void wanted_edges_of(Vertex vertex, double low, double high, Unwanted unwanted,
                       Buffer<Edge>& out) const override {
    const size_t first = out.size();
    inner_->wanted_edges_of(vertex, low, high, unwanted, out);
    out.truncate(keep_if(out.begin() + first, out.end(),
                         [](const Edge& edge) { return edge.u + 1 != edge.v; }));
    for (const Vertex other : {vertex - 1, vertex + 1}) {
      if (other < size() && step(vertex, other) >= low &&
          step(vertex, other) <= std::min(high, threshold())) {
        out.push_back(Edge::between(vertex, other, step(vertex, other)));
      }
    }
  }

  void neighbours(Vertex vertex, double low, double high, Word* nearer, Word* within,
                  Buffer<Edge>& scratch) const override {
    inner_->neighbours(vertex, low, high, nearer, within, scratch);
    for (const Vertex other : {vertex - 1, vertex + 1}) {
      if (other >= size() || step(vertex, other) > std::min(high, threshold())) continue;
      set_bit(within, other);
      if (step(vertex, other) < low) set_bit(nearer, other);
    }
  }

  Word joined_before(const Edge& edge, Vertex end, std::span<const Vertex> others) const override {
    Word joined = inner_->joined_before(edge, end, others);
    for (size_t i = 0; i < others.size(); ++i) {
      joined |= Word{successive(end, others[i]) && precedes(end, others[i], edge)} << i;
    }
    return joined;
  }

  Vertex apex(const Edge& edge, const uint32_t* excluded) const override {
    const Vertex found = apex_in_sequence(edge, excluded);
    return found != kNone ? found : inner_->apex(edge, excluded);
  }

  void bare_edges(Team& team, Buffer<Edge>& out) const override {
    Buffer<Edge> bare(out.budget());
    inner_->bare_edges(team, bare);
    collect(team, bare.size(), 4096, out, [&](size_t begin, size_t end, int, Buffer<Edge>& found) {
      for (const Edge& edge : std::span(&bare[begin], end - begin)) {
        if (edge.u + 1 != edge.v && apex_in_sequence(edge, nullptr) == kNone) found.push_back(edge);
      }
    });
    collect(team, steps_.size(), (1 << 18) / cost() + 1, out,
            [&](size_t begin, size_t end, int, Buffer<Edge>& found) {
              for (Vertex u = begin; u < end; ++u) {
                const Edge edge{steps_[u], u, u + 1};
                if (edge.length <= threshold() && apex(edge, nullptr) == kNone)
                  found.push_back(edge);
              }
            });
  }

  std::unique_ptr<Clusters> clusters(size_t leaf_size, Budget& budget, Team& team) const override {
    auto clusters = inner_->clusters(leaf_size, budget, team);
    clusters->allow_shortcuts(longest_step_);
    return clusters;
  }

 private:
  double step(Vertex a, Vertex b) const { return steps_[std::min(a, b)]; }
  bool precedes(Vertex a, Vertex b, const Edge& edge) const {
    return Edge::between(a, b, length(a, b)) < edge;
  }

  Vertex apex_in_sequence(const Edge& edge, const uint32_t* excluded) const {
    for (const Vertex w : {edge.u - 1, edge.u + 1, edge.v - 1, edge.v + 1}) {
      if (w >= size() || w == edge.u || w == edge.v || (excluded && excluded[w])) continue;
      if (precedes(edge.u, w, edge) && precedes(edge.v, w, edge)) return w;
    }
    return kNone;
  }

  std::unique_ptr<CompleteSpace> inner_;
  Buffer<double> steps_;                 // the length from each vertex to the next
  double longest_step_ = -kInf<double>;  // of those that were replaced
};

}  // namespace

std::unique_ptr<CompleteSpace> with_sequence_edges(std::unique_ptr<CompleteSpace> space,
                                                   std::span<const double> births, Budget& budget,
                                                   Monitor& monitor) {
  return std::make_unique<SequenceSpace>(std::move(space), births, budget, monitor);
}

}  // namespace isorips
