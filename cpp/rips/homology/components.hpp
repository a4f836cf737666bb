// H0 by union-find. When two components meet, the one born later dies; between equals, the smaller.
#pragma once

#include <numeric>

#include "rips/barcode.hpp"

namespace isorips {

class Components {
 public:
  explicit Components(Budget& budget) : parents_(budget), roots_(budget), next_(budget) {}

  // With no `births`, every vertex is born at 0.
  void reset(size_t n, std::span<const double> births, Barcode& barcode) {
    births_ = births;
    weights_ = {};
    barcode_ = &barcode;
    parents_.resize(n);
    std::iota(parents_.begin(), parents_.end(), 0);
    roots_.resize(n);
    for (Vertex v = 0; v < n; ++v) roots_[v] = {1, v};
    next_.assign(barcode.keeps_history ? n : 0, kNone);
  }

  // Lets each vertex stand for that many, in the choice between equals.
  void weigh(std::span<const uint32_t> sizes) {
    weights_ = sizes;
    for (Vertex v = 0; v < sizes.size(); ++v) roots_[v].size = sizes[v];
  }

  // Whether the edge joined two components.
  bool merge(const Edge& edge) {
    Vertex kept = find(edge.u), lost = find(edge.v);
    if (kept == lost) return false;
    // Copies of one point are named after the first, however they were counted.
    const uint64_t sized = edge.length > birth(kept) ? UINT64_MAX : UINT32_MAX;
    const auto rank = [&](Vertex root) {
      return (uint64_t{~roots_[root].size} << 32 | root) & sized;
    };
    const bool reversed =
        birth(lost) == birth(kept) ? rank(lost) < rank(kept) : birth(lost) < birth(kept);
    const Vertex both = kept ^ lost;
    kept ^= both & -Vertex{reversed};
    lost = both ^ kept;
    parents_[lost] = kept;
    roots_[kept].size += roots_[lost].size;
    if (!next_.empty()) next_[std::exchange(roots_[kept].last, roots_[lost].last)] = lost;
    roots_[lost].last = kept;
    barcode_->add(0, lost, {birth(lost), lost, lost}, edge);
    return true;
  }

  // Adds the bars that never die.
  void finish(double threshold) {
    for (Vertex v = 0; v < parents_.size(); ++v) {
      if (parents_[v] == v && birth(v) <= threshold) barcode_->add(0, v, {birth(v), v, v}, kNever);
    }
  }

  // With history, after the run: the vertices of a class's component just before it died, and the
  // eldest vertex of the component that it joined.
  template <class Visit>
  void for_each_member(const Bar& bar, Visit&& visit) const {
    for (uint32_t left = roots_[bar.name].size, v = bar.name; left > 0; v = next_[v]) {
      if (birth(v) < bar.death.length) visit(v);
      left -= weights_.empty() ? 1 : weights_[v];
    }
  }
  Vertex heir(Vertex name) const { return roots_[name].last; }

 private:
  struct Root {
    uint32_t size;
    Vertex last;  // of its members, which `next_` chains; once it is dead, its heir
  };

  double birth(Vertex v) const { return births_.empty() ? 0 : births_[v]; }
  Vertex find(Vertex v) {
    while (parents_[v] != v) {
      parents_[v] = parents_[parents_[v]];
      v = parents_[v];
    }
    return v;
  }

  std::span<const double> births_;
  std::span<const uint32_t> weights_;
  Barcode* barcode_ = nullptr;
  Buffer<Vertex> parents_;
  Buffer<Root> roots_;
  Buffer<Vertex> next_;
};

}  // namespace isorips
