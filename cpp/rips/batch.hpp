// Many inputs, shared among threads, and their results laid end to end.
#pragma once

#include <functional>
#include <stdexcept>

#include "rips/persistence.hpp"

namespace isorips {

// `Input` is Cloud<T> or Matrix<T>.
template <class Input>
struct Items {
  size_t count;
  std::function<Input(size_t)> at;
};

// One item of a batch was refused; what() is the reason.
struct ItemError : std::invalid_argument {
  ItemError(size_t index, const std::string& reason) : invalid_argument(reason), item(index) {}
  size_t item;
};

template <class T>
struct BatchBars {
  std::vector<BarColumns<T>> columns;    // by dimension
  std::vector<Buffer<int64_t>> offsets;  // by dimension: where each item's rows start, and the end
};

template <class T, class Input>
BatchBars<T> run_batch(const Items<Input>& items, const Options& options, Team& team,
                       Budget& budget);

// Matrix i is sizes[i] wide, from values[starts[i]].
template <class T>
struct Matrices {
  Buffer<T> values;
  Buffer<int64_t> sizes, starts;
};

template <class T>
Matrices<T> distance_matrices(const Items<Cloud<T>>& clouds, const Options& options, Team& team,
                              Budget& budget);

}  // namespace isorips
