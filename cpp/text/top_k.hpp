// The k greatest entries of each row and each column of a matrix that is seen a tile at a time.
//
// An entry is one 64-bit key: the value's bits, in an order that sorts as the floats do, above the
// complement of its index. So keys are distinct, a tie goes to the lower index, and the result
// does not depend on how the matrix was cut. Key 0 is an empty place.
#pragma once

#include <cstddef>
#include <cstdint>

namespace isorips::text {

// For each of a tile's rows, or columns, `k` keys in descending order.
struct TopK {
  uint64_t* keys;
  size_t k;
  uint32_t first;  // the index of the first entry that the tile offers to each
};

// NaN and minus infinity are never kept. A side with k = 0 is skipped.
void offer_tile(const float* tile, size_t rows, size_t columns, TopK of_rows, TopK of_columns);

// An empty place gives minus infinity and -1.
void read_top_k(const uint64_t* keys, size_t count, float* values, int32_t* indices);

}  // namespace isorips::text
