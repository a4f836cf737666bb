// For each point of one side, its few best offers from the other: the least costs less duals.
//
// Every offer that is not on a point's list is worth at least that list's bound. While the other
// side's duals only fall this stays true, so most questions are answered without the tree. When
// they have risen, `resume` lowers every bound by the largest rise. Equal points share one list.
#pragma once

#include "matching/tree.hpp"

namespace isorips::matching {

class Offers {
 public:
  // Trades the time of a bid against how often a list runs out.
  static constexpr size_t kListed = 12;

  struct List {
    double cost[kListed];  // infinite where there is no offer
    int point[kListed];
    double bound;
  };
  struct Choice {
    int point;  // kNone if the diagonal is as good as any offer
    double cost, value;
    double next;  // no other offer is worth less
  };

  void reset(const Cost& cost, Side& from, Side& to, const Tree& tree, Pacer& pacer);
  // Call these around each stretch of use, between which the other side's duals may rise.
  void resume();
  void pause();

  Side& from() const { return *from_; }
  Side& to() const { return *to_; }
  Pacer& pacer() const { return *pacer_; }
  int twin(int i) const { return twin_[i]; }
  const List& list(int i) const { return lists_[twin_[i]]; }

  Choice best(int i) {
    pacer_->spend(64);
    Choice choice = listed_best(i);
    if (std::min(choice.value, from_->diagonal[i]) > list(i).bound) {
      refresh(i);
      choice = listed_best(i);
    }
    if (choice.value >= from_->diagonal[i]) choice.point = kNone;
    return choice;
  }

  void refresh(int i);

  // Work is counted in steps about as long as a bid, alike on every machine.
  void spend(uint64_t steps) {
    work_ += steps;
    pacer_->spend(64 * steps);
  }
  uint64_t work() const { return work_; }

  template <class Visit>
  void search(int i, const double& limit, Visit visit) {
    tree_->search(*cost_, from_->point(i), weights_, limit, *pacer_, [&](auto... block) {
      ++work_;
      visit(block...);
    });
  }

 private:
  struct Seen {
    double value, cost;
    int point;
  };

  Choice listed_best(int i) const {
    const List& offers = list(i);
    const double* dual = to_->dual.data();
    Doubles values[kListed / kLanes];
    Doubles first = simd::fill(kInfinity), second = simd::fill(offers.bound);
    for (size_t k = 0; k < kListed; k += kLanes) {
      const Doubles value = simd::load(offers.cost + k) - gather(dual, offers.point + k);
      second = simd::min(second, simd::max(first, value));
      first = simd::min(first, value);
      values[k / kLanes] = value;
    }
    const double best = simd::least(first);
    uint32_t equal = 0;
    for (size_t k = 0; k < kListed; k += kLanes)
      equal |= simd::bits(values[k / kLanes] == best) << k;
    const int k = std::countr_zero(equal);
    const bool tied = (equal & (equal - 1)) != 0;
    const double next = simd::least(first == best ? second : simd::min(first, second));
    return {offers.point[k], offers.cost[k], best, tied ? std::min(best, next) : next};
  }

  const Cost* cost_;
  Side *from_, *to_;
  const Tree* tree_;
  Pacer* pacer_;
  uint64_t work_;
  Tree::Weights weights_;
  std::vector<List> lists_;
  std::vector<Seen> seen_;
  std::vector<int> twin_;
  std::vector<double> paused_duals_;
};

}  // namespace isorips::matching
