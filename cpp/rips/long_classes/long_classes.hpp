// Sets aside the H1 classes that cost more to follow than their deaths would to find.
//
// A class can be set aside only with every older one. That pays once they have together cost as
// much as finding their deaths is expected to: then neither way wastes more than a constant factor.
#pragma once

#include "rips/long_classes/death_search.hpp"

namespace isorips {

class LongClasses {
 public:
  // The bare edges are the spanning forest and the births. Class i is born at births[i].
  LongClasses(const CompleteSpace& space, std::span<const Edge> forest,
              std::span<const Edge> births, Workspace& workspace)
      : space_(space), forest_(forest), births_(births), work_(workspace) {}

  // Shares some steps of the sweep among the youngest classes of a sample of its marks.
  void charge(std::span<const ClassId> sample, float steps, size_t alive) {
    // Among many live classes, one that is merely the costliest will soon die like the others.
    const bool few = alive <= work_.routes.few_classes(space_.size());
    for (const ClassId name : sample) {
      if (few || 4 * size_t(std::ranges::count(sample, name)) >= sample.size()) {
        costs_[name] += steps / sample.size();
      }
    }
  }

  // Every edge before `now` has entered, and no other.
  template <class Classes>
  void set_aside_costly(Classes& classes, const Edge& now) {
    while (const double granted = credit(classes)) {
      if (!search_) search_.emplace(space_, forest_, births_, work_);
      const ClassId name = classes.oldest();
      double left = granted;
      const std::optional<Edge> death = search_->find_death(births_[name], now, left);
      if (!death) {
        costs_[name] -= granted - left;
        return;
      }
      if (births_[name].length < death->length) bars_.push_back({births_[name], *death, 1, name});
      classes.set_aside_oldest();
    }
  }

  std::span<Bar> bars() { return bars_; }

 private:
  // The steps that may go on the oldest live class: none, unless some run of the oldest has cost
  // more than its price.
  template <class Classes>
  double credit(const Classes& classes) const {
    constexpr size_t kLongestRun = 256;
    const double price = work_.routes.death_price(space_.size());
    double surplus =
               search_
                   ? 0
                   : -double(work_.routes.setup_price(Space::steps(space_.size(), space_.cost()))),
           most = -1;
    ClassId name = classes.oldest();
    for (size_t count = std::min(classes.alive(), kLongestRun); count > 0; --count) {
      most = std::max(most, surplus += costs_[name] - price);
      name = classes.next_alive(name);
    }
    return most < 0 ? 0 : most + price + 1;
  }

  const CompleteSpace& space_;
  std::span<const Edge> forest_, births_;
  Workspace& work_;
  Buffer<float> costs_{work_.budget, births_.size(), 0};  // steps of the sweep, less the search's
  Buffer<Bar> bars_{work_.budget};
  std::optional<DeathSearch> search_;
};

}  // namespace isorips
