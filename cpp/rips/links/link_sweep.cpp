// Links are independent, so threads share them. Only the reduction is serial, and it always meets
// the critical simplices in one order: results do not depend on the number of threads.
#include "rips/links/link_sweep.hpp"

#include "rips/links/reduction.hpp"

namespace isorips {
namespace {

template <class Field, class Graph>
class SweepBase : public LinkSweep {
 public:
  explicit SweepBase(Workspace& workspace) : work_(workspace) {}

  Gradient& run(size_t n, std::span<const Edge> edges, size_t maxdim) override {
    maxdim_ = maxdim;
    matching_.reset(n, edges, maxdim, work_.team);
    work_.advance(kBuilding);
    reduction_.reset(maxdim);
    visits_.store(0, std::memory_order_relaxed);
    sweep();
    reduction_.finish();
    work_.advance(edges.empty() ? kSweeping + 1 : 1);
    return matching_;
  }

 protected:
  static constexpr size_t kSweeping = kSteps - kListing - kSorting - kBuilding - 1;

  virtual void sweep() = 0;

  // Counts visits to edges, of which each gets `passes`. Any thread may call this.
  void visited(size_t count, size_t passes) {
    if (!work_.reports || count == 0) return;
    const size_t total = passes * matching_.edges().size(), before = visits_.fetch_add(count);
    work_.advance((before + count) * kSweeping / total - before * kSweeping / total);
  }

  template <class Walk>
  void prepare(PerMember<Walk>& walks) {
    for (size_t member = 0; member < walks.size(); ++member) {
      walks[member].reset(matching_.graph(), matching_.edges(), maxdim_);
    }
  }

  Workspace& work_;
  Monitor& monitor_ = work_.team.monitor();
  size_t maxdim_ = 0;
  std::atomic<size_t> visits_{0};
  Matching<Graph> matching_{work_.prime, work_.barcode, work_.budget, monitor_};
  Reduction<Field, Graph> reduction_{Field(work_.prime), matching_,    work_.components,
                                     work_.barcode,      work_.budget, monitor_};
};

// Edges are walked in order, a batch at a time. While no class of the top dimension lives, the
// walk stays shallow, and it stops at the first edge that could give birth to one.
template <class Field>
class DenseSweep final : public SweepBase<Field, DenseGraph> {
  using Base = SweepBase<Field, DenseGraph>;
  using Base::matching_, Base::maxdim_, Base::monitor_, Base::reduction_, Base::work_;

 public:
  using Base::Base;

 private:
  struct alignas(128) Piece {
    CriticalList critical;
    Time end;  // short of its share, if the shallow walk stopped
  };

  void sweep() override {
    // Longer batches keep threads busy; shorter ones waste less when the depth changes.
    if (matching_.graph().size() <= 64) return sweep(narrow_, 32, 1);
    const bool shared =
        work_.team.size() > 1 && Routes::shares_walk(matching_.edges().size(), maxdim_);
    sweep(wide_, 256, shared ? 16 * work_.team.size() : 1);
  }

  template <class Walk>
  void sweep(PerMember<Walk>& walks, size_t grain, size_t pieces) {
    this->prepare(walks);
    while (pieces_.size() < pieces) pieces_.push_back({CriticalList(work_.budget), 0});
    const size_t edges = matching_.edges().size();
    // Cycles are traced through every critical simplex, even those whose classes die at once.
    const Reach shallow =
        maxdim_ == 2 && !work_.barcode.keeps_history ? Reach::kBirths : Reach::kShallow;
    screen_.reset(matching_.graph(), matching_.edges(), matching_.pivots());
    bool deep = maxdim_ == 1;  // the first edges are bare
    for (size_t start = 0; start < edges;) {
      size_t count = std::min(grain * pieces, edges - start);
      if (shallow == Reach::kBirths) {
        screen_.reach(start, reduction_.alive(maxdim_));
        if (start < size_t(screen_.end())) count = std::min(count, screen_.end() - start);
      }
      std::atomic<size_t> stop{start + count};
      work_.team.for_ranges(count, grain, [&](size_t begin, size_t end, int member) {
        if (start + begin > stop.load(std::memory_order_relaxed)) return;
        Piece& piece = pieces_[begin / grain];
        walk_piece(walks[member], start + begin, start + end, deep ? Reach::kDeep : shallow, piece);
        if (size_t(piece.end) < start + end) stop.store(piece.end, std::memory_order_relaxed);
      });
      size_t done = 0;
      for (size_t i = 0; done < count && done == i * grain; ++i) {
        const CriticalList& critical = pieces_[i].critical;
        for (const Vertex* at = critical.begin(); at != critical.end();) {
          at = reduction_.add_edge(at, critical.end());
        }
        done = pieces_[i].end - start;
      }
      deep = done < count || reduction_.alive(maxdim_);
      start += done;
      this->visited(done, 1);
    }
  }

  template <class Walk>
  [[gnu::noinline]] void walk_piece(Walk& walk, Time begin, Time end, Reach reach, Piece& piece) {
    const Edge* edges = matching_.edges().data();
    Vertex* pivots = matching_.pivots();
    CriticalList& critical = piece.critical;
    critical.clear();
    const bool deep = reach == Reach::kDeep;
    for (Time time = begin; time < end && (time = screen_.next(time, end, deep)) < end; ++time) {
      const size_t first = critical.size();
      pivots[time] = walk.walk(edges[time].u, edges[time].v, time, reach, critical);
      for (size_t at = first; !deep && at < critical.size(); at += critical[at + 1] + 2) {
        if (critical[at + 1] <= maxdim_) continue;
        critical.resize(first);
        end = time;
      }
    }
    piece.end = end;
  }

  PerMember<LinkWalk<SweepFrame<Width::kOneWord>>> narrow_{work_.team, work_.budget, monitor_};
  PerMember<LinkWalk<SweepFrame<Width::kVectors>>> wide_{work_.team, work_.budget, monitor_};
  Screen screen_{work_.team, work_.budget};
  std::vector<Piece> pieces_;
};

// Edges are walked owner by owner, so that one neighbourhood serves many, and then reduced in
// order.
template <class Field>
class SparseSweep final : public SweepBase<Field, SparseGraph> {
  using Base = SweepBase<Field, SparseGraph>;
  using Base::matching_, Base::monitor_, Base::reduction_, Base::work_;

 public:
  using Base::Base;

 private:
  void sweep() override {
    this->prepare(walks_);
    const SparseGraph& graph = matching_.graph();
    const size_t edges = matching_.edges().size();
    const Buffer<Vertex> owners = graph.nearby_order(monitor_);
    CriticalList critical(work_.budget);
    const size_t grain = std::max<size_t>(kEdgesPerPiece * graph.size() / (edges + 1), 1);
    collect(work_.team, graph.size(), grain, critical,
            [&](size_t begin, size_t end, int member, CriticalList& out) {
              size_t walked = 0;
              Buffer<uint32_t> owned(work_.budget);
              for (const Vertex owner : std::span(&owners[begin], end - begin)) {
                graph.list_owned(owner, owned);
                const Vertex* others = graph.neighbours(owner);
                for (size_t i = 0; i < owned.size(); ++i) {
                  if (i + 1 < owned.size()) graph.prefetch(others[owned[i + 1]]);
                  const Time time = graph.times(owner)[owned[i]];
                  simd::prefetch(&matching_.pivots()[time]);
                  matching_.pivots()[time] =
                      walks_[member].walk(owner, others[owned[i]], time, out);
                }
                walked += owned.size();
              }
              this->visited(walked, 2);
            });

    if (critical.size() >= kNone) throw std::bad_alloc();
    Buffer<uint32_t> firsts(work_.budget);
    firsts.assign(edges, kNone, work_.team);
    Pacer pacer(monitor_);
    Vertex previous = kNone;  // an edge's simplices stand together
    for (size_t at = 0; at < critical.size(); at += critical[at + 1] + 2) {
      if (std::exchange(previous, critical[at]) != critical[at]) firsts[previous] = at;
      pacer.spend(16);
    }
    for (size_t begin = 0; begin < edges; begin += kEdgesPerPiece) {
      const size_t count = std::min(kEdgesPerPiece, edges - begin);
      uint32_t* const piece = &firsts[begin];
      const size_t found =
          keep_if(piece, piece + count, [](uint32_t at) { return at != kNone; }) - piece;
      for (size_t i = 0; i < found; ++i) {
        simd::prefetch(&critical[piece[std::min(i + 8, found - 1)]]);
        reduction_.add_edge(&critical[piece[i]], critical.end());
      }
      this->visited(count, 2);
      pacer.spend(count);
    }
  }

  static constexpr size_t kEdgesPerPiece = 2048;
  PerMember<SparseWalk> walks_{work_.team, work_.budget, monitor_};
};

template <class Field>
std::unique_ptr<LinkSweep> make_for(bool dense, Workspace& workspace) {
  if (dense) return std::make_unique<DenseSweep<Field>>(workspace);
  return std::make_unique<SparseSweep<Field>>(workspace);
}

}  // namespace

std::unique_ptr<LinkSweep> LinkSweep::make(bool dense, Workspace& workspace) {
  return workspace.prime == 2 ? make_for<Binary>(dense, workspace)
                              : make_for<Prime>(dense, workspace);
}

}  // namespace isorips
