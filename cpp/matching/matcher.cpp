#include "matching/matcher.hpp"

namespace isorips::matching {
namespace {

// The norm of (first, the pairs' lengths).
double combine(double first, const std::vector<Pair>& pairs, double order) {
  double largest = first, sum = first;
  for (const Pair& pair : pairs) {
    largest = std::max(largest, pair.length);
    sum += pair.length;
  }
  if (order == 1 || sum == first) return sum;
  if (largest == kInfinity || order == kInfinity) return largest;
  double total = std::pow(first / largest, order);
  for (const Pair& pair : pairs) total += std::pow(pair.length / largest, order);
  return largest * root(total, order);
}

bool precedes(Diagram a, Diagram b) {
  if (a.size != b.size) return a.size > b.size;
  return !std::lexicographical_compare(b[0], b[b.size], a[0], a[a.size]);
}

}  // namespace

Distance Matcher::compare(Diagram a, Diagram b, std::vector<Pair>* pairs) {
  const bool swapped = !precedes(a, b);
  a_.diagram = swapped ? b : a;
  b_.diagram = swapped ? a : b;
  for (Input* input : {&a_, &b_}) {
    split(input->diagram, settings_.order_aware, input->finite, input->infinite, pacer_);
  }
  pacer_.spend(64 * (a.size + b.size + 1));
  pair_infinite();
  if (!pairs && combine(0, infinite_pairs_, kInfinity) == kInfinity) return {kInfinity, kInfinity};
  const Distance finite = finite_.compare(a_, b_, pairs != nullptr);
  if (pairs) {
    list_pairs(*pairs);
    if (swapped) {
      for (Pair& pair : *pairs) std::swap(pair.a, pair.b);
    }
    std::sort(pairs->begin(), pairs->end(), paced(pacer_, [](const Pair& x, const Pair& y) {
                return std::pair<unsigned, int>(x.a, x.b) < std::pair<unsigned, int>(y.a, y.b);
              }));
  }
  return {combine(finite.value, infinite_pairs_, settings_.order),
          combine(finite.lower_bound, infinite_pairs_, settings_.order)};
}

// Bars of one kind lie on a line, where matching in sorted order is optimal.
void Matcher::pair_infinite() {
  infinite_pairs_.clear();
  auto a = a_.infinite.begin(), b = b_.infinite.begin();
  const auto a_end = a_.infinite.end(), b_end = b_.infinite.end();
  for (; a != a_end || b != b_end; pacer_.spend(16)) {
    if (b == b_end || (a != a_end && a->kind < b->kind)) {
      infinite_pairs_.push_back({a++->row, kNone, kInfinity});
    } else if (a == a_end || b->kind < a->kind) {
      infinite_pairs_.push_back({kNone, b++->row, kInfinity});
    } else {
      infinite_pairs_.push_back({a->row, b->row, std::abs(a->end - b->end)});
      ++a, ++b;
    }
  }
}

// Every row of both diagrams appears once.
void Matcher::list_pairs(std::vector<Pair>& pairs) {
  Side &a = a_.finite, &b = b_.finite;
  const Cost length = Cost::length(a.dims, settings_.ground);
  a.price_diagonal(length, pacer_);
  b.price_diagonal(length, pacer_);
  pairs.reserve(a_.diagram.size + b_.diagram.size);
  pairs = infinite_pairs_;
  for (size_t i = 0; i < a.size; ++i, pacer_.spend(64)) {
    const int j = a.mate[i];
    pairs.push_back(j == kNone ? Pair{a.row[i], kNone, a.diagonal[i]}
                               : Pair{a.row[i], b.row[j], cost_between(length, a, i, b, j)});
  }
  for (size_t j = 0; j < b.size; ++j, pacer_.spend(16)) {
    if (b.mate[j] == kNone) pairs.push_back({kNone, b.row[j], b.diagonal[j]});
  }
  std::vector<bool> seen_a(a_.diagram.size), seen_b(b_.diagram.size);
  for (const Pair& pair : pairs) {
    if (pair.a != kNone) seen_a[pair.a] = true;
    if (pair.b != kNone) seen_b[pair.b] = true;
  }
  for (int row = 0; row < static_cast<int>(seen_a.size()); ++row) {
    if (!seen_a[row]) pairs.push_back({row, kNone, 0});
  }
  for (int row = 0; row < static_cast<int>(seen_b.size()); ++row) {
    if (!seen_b[row]) pairs.push_back({kNone, row, 0});
  }
}

}  // namespace isorips::matching
