#include "rips/batch.hpp"

#include "rips/engine.hpp"

namespace isorips {
namespace {

constexpr size_t kPairsPerPiece = 1 << 14;  // trades balance against the cost of handing out work
constexpr size_t kPiecesPerMember = 32;     // of a round; bounds the bars that wait to be laid out

// Successive items, cut into pieces of about equal work, and a team for each thread that takes
// pieces. Large items that are too few to go round are taken one by one, by the whole team.
class Pieces {
 public:
  template <class Input>
  Pieces(size_t count, const Input& input, Team& team) : team_(team) {
    size_t pairs = 0, largest = 0;
    for (size_t item = 0; item < count; ++item) {
      const size_t n = input(item).size;
      largest = std::max(largest, n);
      pairs += n * n / 2 + 32;
      if (pairs >= kPairsPerPiece || item + 1 == count) starts_.push_back(item + 1), pairs = 0;
    }
    together_ = size() < size_t(2 * team.size()) && largest >= 256;
    for (int member = 0; member < team.size(); ++member) solos_.emplace_back(team.monitor(), 1);
    team.monitor().set_total(count);
  }

  size_t size() const { return starts_.size() - 1; }
  size_t start(size_t piece) const { return starts_[piece]; }
  Team& team_of(int member) { return together_ ? team_ : solos_[member]; }

  // Calls work(piece, item, member) for the items of some pieces. A refusal names its item, and
  // the lowest refused item is the one reported.
  template <class Work>
  void for_items(size_t first, size_t count, Work work) {
    std::mutex mutex;
    std::atomic<size_t> refused{SIZE_MAX};
    std::string reason;
    (together_ ? solos_[0] : team_).for_ranges(count, 1, [&](size_t index, size_t, int member) {
      const size_t piece = first + index;
      for (size_t item = start(piece); item < start(piece + 1) && item < refused; ++item) {
        try {
          work(piece, item, member);
        } catch (const std::invalid_argument& error) {
          const std::lock_guard lock(mutex);
          if (item < refused) refused = item, reason = error.what();
        }
      }
      team_.monitor().advance(start(piece + 1) - start(piece));
    });
    if (refused == SIZE_MAX) return;
    throw ItemError(refused, reason);
  }

 private:
  Team& team_;
  std::deque<Team> solos_;
  std::vector<size_t> starts_{0};
  bool together_;
};

template <class T>
void check_item(const Cloud<T>& cloud, const Options& options) {
  if (!options.metric_given) refuse_distances_as_points(cloud);
}

template <class T>
void check_item(const Matrix<T>& matrix, const Options&) {
  refuse_unborn_vertices<T>(matrix, /*allow_some=*/true);
}

}  // namespace

template <class T, class Input>
BatchBars<T> run_batch(const Items<Input>& items, const Options& options, Team& team,
                       Budget& budget) {
  const size_t count = items.count;
  const auto& input = items.at;
  Pieces pieces(count, input, team);
  std::vector<std::unique_ptr<Engine<T>>> engines(team.size());
  BatchBars<T> result;
  for (size_t dimension = 0; dimension <= options.maxdim; ++dimension) {
    result.columns.emplace_back(budget);
    result.offsets.emplace_back(budget, count + 1, 0);
  }
  struct alignas(128) Waiting {
    Buffer<Bar> bars;
  };
  const size_t per_round = kPiecesPerMember * team.size();
  std::vector<Waiting> waiting;
  while (waiting.size() < std::min(per_round, pieces.size())) {
    waiting.push_back({Buffer<Bar>(budget)});
  }

  for (size_t first = 0; first < pieces.size(); first += per_round) {
    const size_t round = std::min(per_round, pieces.size() - first);
    pieces.for_items(first, round, [&](size_t piece, size_t item, int member) {
      auto& engine = engines[member];
      if (!engine) {
        engine = std::make_unique<Engine<T>>(options, pieces.team_of(member), budget);
        engine->workspace().reports = false;
      }
      if (item + 1 < count) engine->expect(input(item + 1));
      const Input own = input(item);
      check_item(own, options);
      engine->run(own);
      const Buffer<Bar>& bars = engine->workspace().barcode.bars;
      waiting[piece - first].bars.append(bars);
      for (const Bar& bar : bars) ++result.offsets[bar.dimension][item + 1];
    });
    const size_t begin = pieces.start(first), end = pieces.start(first + round);
    for (size_t dimension = 0; dimension <= options.maxdim; ++dimension) {
      int64_t* offsets = result.offsets[dimension].data();
      std::partial_sum(offsets + begin, offsets + end + 1, offsets + begin);
      result.columns[dimension].resize(offsets[end]);
    }
    team.for_ranges(round, 8, [&](size_t low, size_t high, int) {
      std::vector<size_t> next;
      for (const auto& offsets : result.offsets) next.push_back(offsets[pieces.start(first + low)]);
      for (Waiting& piece : std::span(&waiting[low], high - low)) {
        for (const Bar& bar : piece.bars) {
          result.columns[bar.dimension].write(next[bar.dimension]++, bar);
        }
        piece.bars.clear();
      }
    });
  }
  return result;
}

template <class T>
Matrices<T> distance_matrices(const Items<Cloud<T>>& clouds, const Options& options, Team& team,
                              Budget& budget) {
  Buffer<int64_t> sizes(budget), starts(budget, 1, 0);
  for (size_t i = 0; i < clouds.count; ++i) {
    sizes.push_back(clouds.at(i).size);
    starts.push_back(std::min(starts.back() + sizes.back() * sizes.back(), INT64_MAX / 4));
  }
  Buffer<T> values(budget);
  values.resize(starts.back());
  Pieces pieces(clouds.count, clouds.at, team);
  PerMember<Points<T>> points(team, budget);
  pieces.for_items(0, pieces.size(), [&](size_t, size_t item, int member) {
    const Cloud<T> cloud = clouds.at(item);
    check_item(cloud, options);
    points[member].reset(cloud, options.metric, team.monitor());
    write_square(points[member], values.data() + starts[item], pieces.team_of(member));
  });
  return {std::move(values), std::move(sizes), std::move(starts)};
}

#define ISORIPS_INSTANTIATE(T)                                                              \
  template BatchBars<T> run_batch(const Items<Cloud<T>>&, const Options&, Team&, Budget&);  \
  template BatchBars<T> run_batch(const Items<Matrix<T>>&, const Options&, Team&, Budget&); \
  template Matrices<T> distance_matrices(const Items<Cloud<T>>&, const Options&, Team&, Budget&);
ISORIPS_INSTANTIATE(float)
ISORIPS_INSTANTIATE(double)

}  // namespace isorips
