#include "geometry/box_tree.hpp"

#include <bit>
#include <numeric>

namespace isorips {
namespace {

// A vertex in the low half, and in the high half the leading bits of a coordinate. No two are
// equal.
using Key = uint64_t;

Key make_key(double coordinate, Vertex vertex) {
  const auto bits = std::bit_cast<int64_t>(coordinate);
  return Key(bits ^ (bits >> 63 | INT64_MIN)) >> 32 << 32 | vertex;
}

// Moves the keys that belong before `middle` there. Unlike std::nth_element, it does not branch on
// comparisons, which no predictor could guess.
void split_at(Key* first, Key* middle, Key* last) {
  for (int rounds = 0; first < middle && middle < last; ++rounds) {
    const size_t count = last - first;
    if (rounds == 48) return std::nth_element(first, middle, last);
    const Key a = first[count / 8], b = first[count / 2], c = last[-1 - ptrdiff_t(count / 8)];
    Key pivot = count == 2 ? std::max(a, b) : std::clamp(c, std::min(a, b), std::max(a, b));
    if (constexpr size_t kSample = 63; count > 16 * kSample) {
      Key sample[kSample];
      for (size_t i = 0; i < kSample; ++i) sample[i] = first[i * (count / kSample)];
      const size_t rank = 3 + (middle - first) * (kSample - 6) / count;
      std::nth_element(sample, sample + rank, sample + kSample);
      pivot = sample[rank];
    }
    Key* low_end = first;
    for (Key* at = first; at < last; ++at) {
      const Key key = std::exchange(*at, *low_end);
      *low_end = key;
      low_end += key < pivot;
    }
    (low_end <= middle ? first : last) = low_end;
  }
}

}  // namespace

// Halves blocks of a power of two, along their widest coordinate, until they are single groups.
template <class T>
void BoxTree<T>::arrange(const Points<T>& points, Team& team) {
  const size_t n = points.size();
  Buffer<Key> keys(order_.budget());
  keys.resize(n);
  std::iota(keys.begin(), keys.end(), 0);
  const auto halve = [&](size_t start, size_t half) {
    if (start + half >= n) return;
    const std::span<Key> block(&keys[start], std::min(2 * half, n - start));
    const size_t step = block.size() / 64 + 1;
    const T* sample[64];
    size_t count = 0;
    for (size_t i = 0; i < block.size(); i += step) sample[count++] = points[Vertex(block[i])];
    size_t widest = 0;
    T width = 0;
    for (size_t k = 0; k < dimension_; ++k) {
      T low = kInf<T>, high = -kInf<T>;
      for (size_t i = 0; i < count; ++i) {
        low = simd::min(low, sample[i][k]), high = simd::max(high, sample[i][k]);
      }
      if (high - low > width) width = high - low, widest = k;
    }
    const double origin = sample[count / 2][widest];  // so that an offset costs no bits
    for (Key& key : block) key = make_key(points[Vertex(key)][widest] - origin, key);
    split_at(block.data(), block.data() + half, block.data() + block.size());
  };
  // A block this small is finished at once, while its points are in cache.
  constexpr size_t kCached = 2048;
  for (size_t size = std::max(std::bit_ceil(n), kCached); dimension_ > 0 && size >= kCached;
       size /= 2) {
    team.for_ranges(n, size, [&](size_t begin, size_t end, int) {
      for (size_t half = size / 2; half >= (size > kCached ? size / 2 : kFan); half /= 2) {
        for (size_t start = begin; start < end; start += 2 * half) halve(start, half);
      }
    });
  }
  order_.resize(n);
  items_.resize(n);
  for (size_t item = 0; item < n; ++item) order_[item] = keys[item], items_[order_[item]] = item;
}

template <class T>
BoxTree<T>::BoxTree(const Points<T>& points, Budget& budget, Team& team)
    : dimension_(points.dimension()), order_(budget), items_(budget) {
  arrange(points, team);
  const auto place = [&](size_t item, size_t k) {
    return (item / kFan * dimension_ + k) * kFan + item % kFan;
  };
  for (size_t items = points.size();; items = (items + kFan - 1) / kFan) {
    const size_t room = (items + kFan - 1) / kFan * kFan * dimension_;
    Level level{items, {budget, room, 0}, {budget, levels_.empty() ? 0 : room, 0}};
    team.for_ranges(items, 1 << 14, [&](size_t begin, size_t end, int) {
      for (size_t item = begin; item < end; ++item) {
        for (size_t k = 0; k < dimension_; ++k) {
          if (levels_.empty()) {
            level.low[place(item, k)] = points[order_[item]][k];
            continue;
          }
          const Group below = group(top(), item);
          const size_t count = std::popcount(below.present);
          level.low[place(item, k)] = std::ranges::min(std::span(below.low + k * kFan, count));
          level.high[place(item, k)] = std::ranges::max(std::span(below.high + k * kFan, count));
        }
      }
    });
    levels_.push_back(std::move(level));
    if (items <= kFan) break;
  }
}

template class BoxTree<float>;
template class BoxTree<double>;

}  // namespace isorips
