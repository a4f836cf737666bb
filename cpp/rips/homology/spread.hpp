// Pushes values along the arcs of an acyclic graph, at the cost of the nodes that they reach.
#pragma once

#include "rips/homology/field.hpp"
#include "support/groups.hpp"

namespace isorips {

class Spread {
 public:
  // `to` is higher than `from`, and takes `factor` times its value.
  struct Arc {
    uint32_t from, to;
    Scalar factor;
  };

  Spread(size_t nodes, std::span<const Arc> arcs, Prime field, Budget& budget, Monitor& monitor)
      : field_(field),
        by_source_(budget, nodes),
        arcs_(budget),
        values_(budget, nodes, 0),
        queue_(budget),
        pacer_(monitor) {
    for (const Arc& arc : arcs) by_source_.count(arc.from), pacer_.spend(8);
    by_source_.seal();
    arcs_.resize(arcs.size());
    for (const Arc& arc : arcs) arcs_[by_source_.place(arc.from)] = arc, pacer_.spend(16);
  }

  void add(uint32_t node, Scalar value) {
    if (!values_[node]) {
      queue_.push_back(node);
      std::ranges::push_heap(queue_, std::greater{});
    }
    values_[node] = field_.add(values_[node], value);
  }

  // Calls keep(node, value) in ascending order for the values that are not zero, and passes on
  // those for which it returns true. All values are zero afterward.
  template <class Keep>
  void run(Keep keep) {
    while (!queue_.empty()) {
      std::ranges::pop_heap(queue_, std::greater{});
      const uint32_t node = queue_.pop_back();
      const Scalar value = std::exchange(values_[node], 0);
      if (!value || !keep(node, value)) continue;
      for (size_t at = by_source_.begin(node); at < by_source_.end(node); ++at) {
        add(arcs_[at].to, field_.multiply(value, arcs_[at].factor));
      }
      pacer_.spend(64 * (by_source_.size(node) + 1));
    }
  }

 private:
  Prime field_;
  Groups<size_t> by_source_;
  Buffer<Arc> arcs_;
  Buffer<Scalar> values_;
  Buffer<uint32_t> queue_;
  Pacer pacer_;
};

}  // namespace isorips
