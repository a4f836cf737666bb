// The connected components of a set of vertices, on bit rows.
#pragma once

#include "support/bit_rows.hpp"

namespace isorips {

// Takes out of `rest` whatever a path within `set` joins to the members of `set` that are not in
// `rest`, and returns whether any vertex is left. row(vertex) gives a vertex's neighbours, and
// `read` counts its calls.
//
// It asks each vertex not yet reached whether it sees a reached one, and then takes all its
// neighbours too. Such a vertex lies on the far side, so a few rows cover a connected set.
template <class Rows, class Row>
[[gnu::always_inline]] inline bool any_unreached(const Rows& rows, const Word* set, Word* rest,
                                                 Row&& row, size_t& read) {
  const auto sees_reached = [](auto seen, auto all, auto left) { return seen & all & ~left; };
  for (bool grew = rows.any([](auto all, auto left) { return all ^ left; }, set, rest); grew;) {
    grew = false;
    for (size_t word = 0; word < rows.words(); ++word) {
      for (Word asked = rest[word]; asked; asked &= (asked - 1) & rest[word]) {
        const uint32_t vertex = 64 * word + std::countr_zero(asked);
        const Word* neighbours = row(vertex);
        ++read;
        if (!rows.any(sees_reached, neighbours, set, rest)) continue;
        if (!rows.minus(rest, rest, neighbours, vertex)) return false;
        grew = true;
      }
    }
  }
  return true;
}

// Calls found(vertex) with the lowest vertex of each component of `set`, which is not empty and is
// overwritten. Returns the number of rows read.
template <class Rows, class Row, class Found>
[[gnu::always_inline]] inline size_t flood(const Rows& rows, Word* set, Word* rest, Row&& row,
                                           Found&& found) {
  size_t read = 0;
  for (;;) {
    const uint32_t start = rows.first(set);
    found(start);
    ++read;
    if (!rows.minus(rest, set, row(start), start)) return read;
    clear_bit(set, start);
    if (!any_unreached(rows, set, rest, row, read)) return read;
    std::swap(set, rest);
  }
}

}  // namespace isorips
