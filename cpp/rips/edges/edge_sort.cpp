// A distribution sort: edges go to buckets by a monotone function of their place in the order,
// large buckets are split again, and one insertion pass finishes the small ones.
#include <cmath>
#include <stdexcept>

#include "rips/edges/edge.hpp"

namespace isorips {
namespace {

constexpr size_t kSmall = 16;        // buckets left to the insertion pass
constexpr size_t kBuckets = 2048;    // trades passes against cache misses while scattering
constexpr size_t kShared = 1 << 15;  // edges from which threads share the first pass
constexpr size_t kFew = 2048;        // edges whose keys fit the stack and the nearest cache
constexpr int kLinearLevels = 3;

struct Extent {
  double low = kInf<double>, high = -kInf<double>;

  template <class Item>
  void add(std::span<const Item> edges) {
    Extent odd;  // two chains, to hide the latency
    for (size_t i = 0; i < edges.size(); i += 2) {
      add(edges[i].length);
      odd.add(edges[std::min(i + 1, edges.size() - 1)].length);
    }
    add(odd);
  }
  void add(const Extent& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
  void add(double length) { add(Extent{length, length}); }
};

// Rises with the number. Both zeros are one key.
uint64_t ordered_bits(double length) {
  const auto bits = std::bit_cast<uint64_t>(length + 0.0);
  return bits >> 63 ? ~bits : bits | uint64_t{1} << 63;
}

// Calls use(bucket_of) with a monotone map onto [0, buckets) that separates the first edge in the
// order from the last. Lengths spread best linearly; bit patterns bound the depth on any
// distribution.
template <class Item, class Use>
void with_buckets(std::span<const Item> edges, Extent extent, size_t buckets, int level, Use use) {
  const double scale = (buckets - 0.5) / (extent.high - extent.low);
  if (level < kLinearLevels && scale > 0 && std::isfinite(scale)) {
    return use([=](const Edge& edge) { return int32_t((edge.length - extent.low) * scale); });
  }
  const bool tied = extent.low == extent.high;
  uint64_t low = ordered_bits(extent.low), high = ordered_bits(extent.high);
  if (tied) {
    low = UINT64_MAX, high = 0;
    for (const Edge& edge : edges)
      low = std::min(low, edge.ends()), high = std::max(high, edge.ends());
  }
  const int shift = std::bit_width((high - low) / buckets);
  use([=](const Edge& edge) {
    return int32_t(((tied ? edge.ends() : ordered_bits(edge.length)) - low) >> shift);
  });
}

template <class Item, class BucketOf, class Use>
void for_each_bucketed(std::span<const Item> edges, BucketOf bucket_of, Monitor& monitor, Use use) {
  for (size_t begin = 0; begin < edges.size(); begin += kShared) {
    if (begin) monitor.poll();
    staged(
        begin, std::min(begin + kShared, edges.size()),
        [&](size_t i) { return bucket_of(edges[i]); },
        [&](size_t i, int32_t bucket) { use(edges[i], bucket); });
  }
}

// `from` may be `to`.
template <class Item>
void insertion_sort(const Item* from, Item* to, size_t count) {
  double longest = -kInf<double>;
  for (size_t i = 0; i < count; ++i) {
    const Item edge = from[i];
    size_t j = i;
    if (edge.length <= longest) {
      for (; j > 0 && edge < to[j - 1]; --j) to[j] = to[j - 1];
    }
    to[j] = edge;
    longest = std::max(longest, edge.length);
  }
}

// Sorts a few edges with hardly a branch, or returns false if their lengths are too uneven. Once
// keys are in buckets, an edge's place differs from its present one by the smaller keys just after
// it and the larger ones just before it, and vectors count those.
template <class Item>
[[gnu::noinline]] bool sort_few(const Item* from, Item* to, size_t count, Extent extent) {
  constexpr size_t kLanes = simd::kLanes<int32_t>, kWidest = 48;
  constexpr int kFine = 19;  // bits of a key within its bucket
  const double scale = ((count << kFine) - 1.0) / (extent.high - extent.low);
  if (!(scale > 0 && std::isfinite(scale))) return false;
  int32_t keys[kFew], window[kWidest + kFew + kWidest + kLanes], places[kFew + kLanes];
  uint16_t starts[kFew], sources[kFew];
  for (size_t i = 0; i < count; ++i) keys[i] = int32_t((from[i].length - extent.low) * scale);
  std::fill_n(starts, count, 0);
  staged(
      0, count, [&](size_t i) { return keys[i] >> kFine; },
      [&](size_t i, int32_t bucket) { sources[i] = starts[bucket]++; });
  size_t widest = 0;
  for (size_t bucket = 0, start = 0; bucket < count; ++bucket) {
    widest = std::max<size_t>(widest, starts[bucket]);
    start += std::exchange(starts[bucket], start);
  }
  if (widest > kWidest) return false;
  int32_t* bucketed = std::fill_n(window, kWidest, -1);
  std::fill_n(bucketed + count, kWidest + kLanes, INT32_MAX);
  staged(
      0, count, [&](size_t i) { return sources[i] += starts[keys[i] >> kFine]; },
      [&](size_t i, uint16_t place) { bucketed[place] = keys[i]; });
  for (size_t i = 0; i < count; i += kLanes) {
    const auto own = simd::load(bucketed + i);
    auto place = simd::iota<int32_t>() + int32_t(i);
    for (size_t gap = 1; gap < widest; ++gap) {
      place += (simd::load(bucketed + i - gap) > own) - (simd::load(bucketed + i + gap) < own);
    }
    simd::store(places + i, place);
  }
  staged(
      0, count, [&](size_t i) { return places[sources[i]]; },
      [&](size_t i, int32_t place) { to[place] = from[i]; });
  return true;
}

// Sorts `count` distinct edges from `from` into `to`, which is `from` or `spare`.
template <class Item>
void sort_into(Item* from, Item* spare, Item* to, size_t count, int level, Monitor& monitor) {
  if (count <= kSmall) return insertion_sort(from, to, count);
  if (count > kFew) monitor.poll();
  Extent extent;
  extent.add<Item>({from, count});
  if (count <= kFew && sort_few(from, spare, count, extent)) {
    return insertion_sort(spare, to, count);  // for equal keys
  }
  const size_t buckets = std::min(count <= kFew ? count : count / 128, kBuckets);
  uint32_t ends[kBuckets];
  std::fill_n(ends, buckets, 0);
  uint32_t largest = 0;
  with_buckets<Item>({from, count}, extent, buckets, level, [&](auto bucket_of) {
    for_each_bucketed<Item>({from, count}, bucket_of, monitor,
                            [&](const Edge&, int32_t bucket) { ++ends[bucket]; });
    for (uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
      largest = std::max(largest, ends[bucket]);
      start += std::exchange(ends[bucket], start);
    }
    for_each_bucketed<Item>(
        {from, count}, bucket_of, monitor,
        [&](const Item& edge, int32_t bucket) { spare[ends[bucket]++] = edge; });
  });
  size_t done = 0;
  for (size_t bucket = 0, start = 0; largest > kSmall && bucket < buckets; start = ends[bucket++]) {
    if (ends[bucket] - start <= kSmall) continue;
    insertion_sort(spare + done, to + done, start - done);
    sort_into(spare + start, from + start, to + start, ends[bucket] - start, level + 1, monitor);
    done = ends[bucket];
  }
  insertion_sort(spare + done, to + done, count - done);
}

template <class Item>
void sort_shared(Buffer<Item>& edges, Item* spare, Team& team) {
  const size_t grain =
      std::max(kShared / 2, std::min<size_t>(edges.size() / (4 * team.size()), 1 << 20));
  const size_t pieces = (edges.size() + grain - 1) / grain;
  const size_t buckets = std::clamp<size_t>(edges.size() / 512, 64, kBuckets);
  const auto for_pieces = [&](auto visit) {
    team.for_ranges(edges.size(), grain, [&](size_t begin, size_t end, int) {
      visit(begin / grain, std::span<const Item>(&edges[begin], end - begin));
    });
  };
  std::vector<Extent> extents(pieces);
  for_pieces([&](size_t piece, auto part) { extents[piece].add(part); });
  Extent extent;
  for (const Extent& part : extents) extent.add(part);

  Buffer<uint32_t> next(edges.budget(), pieces * buckets, 0);
  with_buckets<Item>(edges, extent, buckets, 0, [&](auto bucket_of) {
    for_pieces([&](size_t piece, auto part) {
      uint32_t* counts = &next[piece * buckets];
      for_each_bucketed(part, bucket_of, team.monitor(),
                        [&](const Edge&, int32_t bucket) { ++counts[bucket]; });
    });
    for (uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
      for (size_t piece = 0; piece < pieces; ++piece) {
        start += std::exchange(next[piece * buckets + bucket], start);
      }
    }
    for_pieces([&](size_t piece, auto part) {
      uint32_t* places = &next[piece * buckets];
      for_each_bucketed(part, bucket_of, team.monitor(),
                        [&](const Item& edge, int32_t bucket) { spare[places[bucket]++] = edge; });
    });
  });
  const uint32_t* ends = &next[(pieces - 1) * buckets];
  team.for_ranges(buckets, 4, [&](size_t begin, size_t end, int) {
    for (size_t bucket = begin; bucket < end; ++bucket) {
      const size_t start = bucket ? ends[bucket - 1] : 0;
      Item* home = edges.data() + start;
      sort_into(spare + start, home, home, ends[bucket] - start, 1, team.monitor());
    }
  });
}

}  // namespace

template <class Item>
void Sorter<Item>::sort(Buffer<Item>& edges, Team& team) {
  if (edges.size() >= INT32_MAX) {
    throw std::length_error("there are 2**31 edges or more; set a lower threshold, or subsample");
  }
  spare_.make_room(edges.size(), team);
  if (edges.size() < kShared) {
    return sort_into(edges.data(), spare_.data(), edges.data(), edges.size(), 0, team.monitor());
  }
  sort_shared(edges, spare_.data(), team);
  spare_.release();
}

template class Sorter<Edge>;
template class Sorter<LinkedEdge>;

}  // namespace isorips
