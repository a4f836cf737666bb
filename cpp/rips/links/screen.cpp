#include "rips/links/screen.hpp"

namespace isorips {
namespace {

constexpr auto kAll = [](auto... lanes) { return (lanes & ...); };
constexpr auto kEither = [](auto... lanes) { return (lanes | ...); };

constexpr auto kUnseen = [](auto seen, auto... lanes) { return (lanes & ...) & ~seen; };

}  // namespace

// The centres of one proof. Successive groups lie close together, so they are kept while they
// serve.
class Screen::Centres {
 public:
  explicit Centres(const Screen& screen)
      : screen_(screen), rows_(screen.rows_), sets_(screen.budget_, 3 * rows_.words(), 0) {}

  // Whether all the edges that the stretch has between two groups are proved harmless.
  bool prove(Group a, Group b) {
    const bool serve = b.first / 64 == b_.first / 64 && !(a.mask() & ~near_a_) &&
                       !(b.mask() & ~near_b_) &&
                       !(screen_.deep_ && rows_.any(kAll, after(a), after(b), unsafe_));
    a_ = a, b_ = b;
    return (serve && cover()) || (start() && cover());
  }
  uint32_t first() const { return first_; }

 private:
  const Word* before(Group group) const { return screen_.before(group); }
  const Word* after(Group group) const { return screen_.after(group); }

  bool start() {
    near_a_ = near_b_ = 0;
    if (!choose(middle(a_), middle(b_), !screen_.deep_ || a_.level + b_.level == 0)) return false;
    near_a_ = near_b_ = ~Word{0};
    keep();
    first_ = last_;
    std::copy_n(sight_, rows_.words(), seen_);
    if (screen_.deep_) std::fill_n(unsafe_, rows_.words(), 0);
    return true;
  }

  void keep() { near_a_ &= sight_[a_.first / 64], near_b_ &= sight_[b_.first / 64]; }

  // Adds centres until every candidate is provided for.
  bool cover() {
    for (uint32_t far = 0;
         (far = rows_.find(far, kUnseen, seen_, after(a_), after(b_))) != kNone;) {
      if (!(screen_.deep_ ? dominate(far) : connect(far))) return false;
    }
    return true;
  }

  bool connect(uint32_t far) {
    if (!choose(first_, far, true, before({far, 0}), seen_)) return false;
    keep();
    rows_.assign(seen_, kEither, seen_, sight_);
    return true;
  }

  // The far vertex is taken in as large a group as one centre can answer for.
  bool dominate(uint32_t far) {
    for (uint32_t level = std::min(std::max(a_.level, b_.level) + 1, kTop - 1);; --level) {
      const Group group = Group::around(far, level);
      const auto holds = [&] {
        return !(group.mask() & ~sight_[far / 64]) &&
               rows_.none(kUnseen, sight_, after(group), after(a_), after(b_));
      };
      if ((has_bit(before(a_), last_) && has_bit(before(b_), last_) && holds()) ||
          (choose(first_, middle(group), level == 0, before(group), before({first_, 0})) &&
           holds())) {
        keep();
        const auto add = [](auto unsafe, auto next, auto seen) { return unsafe | (next & ~seen); };
        rows_.assign(unsafe_, add, unsafe_, after(group), sight_);
        seen_[far / 64] |= group.mask();
        return true;
      }
      if (level == 0) return false;
    }
  }

  uint32_t middle(Group group) const {
    return std::min<size_t>(group.first + group.size() / 2, screen_.graph_->size() - 1);
  }

  // Seeks a vertex that is joined to both groups and is in all the sets, midway between x and y.
  // Without `search`, only one landmark is tried: splitting a group then costs less.
  template <class... Sets>
  bool choose(uint32_t x, uint32_t y, bool search, Sets... sets) {
    const DenseGraph& graph = *screen_.graph_;
    const Word *a = before(a_), *b = before(b_);
    uint32_t centre = graph.central(x, y);
    if (!has_bit(a, centre) || !has_bit(b, centre) || (!has_bit(sets, centre) || ...)) {
      if (!search) return false;
      centre = rows_.find(0, kAll, a, b, sets...);
      if (centre == kNone) return false;
      if (screen_.deep_) {
        rows_.assign(choices_, kAll, a, b, sets...);
        centre = soonest_among(rows_, choices_, graph.times(x), graph.times(y), kNoTime);
      }
    }
    last_ = centre, sight_ = before({centre, 0});
    return true;
  }

  const Screen& screen_;
  const BitRows<Width::kVectors> rows_;
  Buffer<Word> sets_;
  Word* const seen_ = sets_.data();             // the candidates that are provided for
  Word* const unsafe_ = seen_ + rows_.words();  // what is next to one, but not to its centre
  Word* const choices_ = unsafe_ + rows_.words();
  Group a_{}, b_{};
  Word near_a_ = 0, near_b_ = 0;  // what every centre sees, in the words of the two groups
  uint32_t first_ = 0, last_ = 0;
  const Word* sight_ = nullptr;  // the neighbours of the last vertex chosen
};

// The edges of the stretch whose lower end is in one word of indices.
class Screen::Strip {
 public:
  explicit Strip(Screen& screen) : screen_(screen), centres_(screen) {}

  void clear(uint32_t first) {
    const uint32_t n = screen_.graph_->size();
    for (uint32_t column = first; column < n; column += 64) {
      for (uint32_t a = first; a < std::min(first + 64, n); ++a) {
        const Word above = column == first ? ~Word{0} << a % 64 : ~Word{0};
        const size_t at = screen_.place({a, 0}) + column / 64;
        fresh_[a % 64] = screen_.after_[at] & ~screen_.before_[at] & above;
      }
      clear({first, kTop}, {column, kTop});
    }
    staged(
        0, cleared_.size(), [&](size_t i) { return *cleared_[i].time; },
        [&](size_t i, Time time) { screen_.pivots_[time] = cleared_[i].pivot; });
  }

 private:
  // After a failure, the next kFailure pairs of that width are split untried, unless successes have
  // paid for it. So data that the screen cannot clear loses little.
  static constexpr int kFailure = 32, kSuccess = 16, kMostCredit = 256;

  // Successive landmarks lie about as far apart as larger groups of the rest.
  uint32_t width(Group group) const {
    return group.level ? group.level + 2 * (group.first < screen_.graph_->landmarks()) : 0;
  }

  void clear(Group a, Group b) {
    Word lower = 0, higher = 0;  // the ends of their edges
    for (uint32_t i = a.first % 64; i < a.first % 64 + a.size(); ++i) {
      lower |= Word{(fresh_[i] & b.mask()) != 0} << i;
      higher |= fresh_[i] & b.mask();
    }
    if (!lower) return;
    a.shrink(lower), b.shrink(higher);
    const uint32_t widths = width(a) + width(b);
    int& credit = credits_[widths];
    if (credit < 0 ||
        (widths && !Routes::screens_groups(screen_.graph_->size(), screen_.begin_, widths))) {
      credit += credit < 0;
    } else if (pacer_.spend(16 * screen_.rows_.words()); centres_.prove(a, b)) {
      credit = std::min(credit + kSuccess, kMostCredit);
      const Vertex pivot = screen_.graph_->vertex(centres_.first());
      if (screen_.deep_)
        for_each_edge(a, b, [&](const Time* time) {
          simd::prefetch(time);
          cleared_.push_back({time, pivot});
        });
      return;
    } else {
      credit -= kFailure;
    }
    if (a.level + b.level == 0) {
      return for_each_edge(a, b,
                           [&](const Time* time) { screen_.left_[*time - screen_.begin_] = true; });
    }
    Group& wider = width(a) >= width(b) ? a : b;
    --wider.level;
    for (int part = 0; part < 4; ++part, wider.first += wider.size()) clear(a, b);
  }

  template <class Visit>
  void for_each_edge(Group a, Group b, Visit visit) const {
    for (uint32_t i = a.first; i < a.first + a.size(); ++i) {
      for_each_bit(fresh_[i % 64] & b.mask(), b.first / 64 * 64,
                   [&](uint32_t j) { visit(screen_.graph_->times(i) + j); });
    }
  }

  Screen& screen_;
  Centres centres_;
  struct Cleared {
    const Time* time;
    Vertex pivot;
  };
  Buffer<Cleared> cleared_{screen_.budget_};  // written last, when their times are in the cache
  Pacer pacer_{screen_.team_.monitor()};
  Word fresh_[64] = {};  // the edges to one word of higher ends
  int credits_[2 * (kTop + 2) + 1] = {};
};

void Screen::reset(const DenseGraph& graph, std::span<const Edge> edges, Vertex* pivots) {
  graph_ = &graph;
  edges_ = edges;
  pivots_ = pivots;
  rows_ = BitRows<Width::kVectors>(graph.size());
  for (uint32_t level = 0; level <= kTop; ++level) {
    starts_[level + 1] = starts_[level] + ((graph.size() + 63) / 64 << 2 * (kTop - level));
  }
  end_ = 0;
}

// Brings the later graph up to a time.
void Screen::grow(Time time) {
  if (end_ == 0) {
    after_.assign(starts_[kTop + 1] * rows_.words(), 0, team_);
    before_.make_room(after_.size(), team_);
    for (uint32_t i = 0; i < graph_->size(); ++i) set_bit(&after_[place({i, 0})], i);
  }
  if (Routes::read_again(graph_->size(), time - end_)) {
    team_.for_ranges(graph_->size(), 64, [&](size_t begin, size_t end, int) {
      for (uint32_t i = begin; i < end; ++i) {
        write_earlier(graph_->times(i), graph_->size(), time, &after_[place({i, 0})]);
        set_bit(&after_[place({i, 0})], i);
      }
    });
  } else {
    Word* const bits = after_.data();
    const size_t width = 64 * rows_.words();
    const auto places = [&](size_t at) {
      const size_t a = graph_->index(edges_[at].u), b = graph_->index(edges_[at].v);
      return std::pair(a * width + b, b * width + a);
    };
    for_each_polled(time - end_, team_.monitor(), [&, start = end_](size_t i) {
      const auto [soon, mirror] = places(std::min(start + i + 16, edges_.size() - 1));
      simd::prefetch(bits + soon / 64), simd::prefetch(bits + mirror / 64);
      const auto [one, other] = places(start + i);
      set_bit(bits, one), set_bit(bits, other);
    });
  }
  end_ = time;
}

// Makes the rows of the groups within one word of indices.
void Screen::merge_rows(uint32_t first) {
  const size_t words = rows_.words();
  for (uint32_t level = 1; level <= kTop; ++level) {
    for (Group group{first, level}; group.first < first + 64; group.first += group.size()) {
      const size_t to = place(group), from = place({group.first, level - 1});
      const auto merge = [&](Buffer<Word>& bits, auto combine) {
        const Word* part = &bits[from];
        rows_.assign(&bits[to], combine, part, part + words, part + 2 * words, part + 3 * words);
      };
      merge(before_, kAll), merge(after_, kEither);
    }
  }
}

void Screen::reach(Time time, bool deep) {
  const size_t n = graph_->size();
  const size_t count = std::min(Routes::screened_edges(n, time, deep), edges_.size() - time);
  if (time < end_ || count == 0) return;
  begin_ = time, deep_ = deep;
  grow(time);
  team_.for_ranges(starts_[1] * rows_.words(), 1 << 18, [&](size_t begin, size_t end, int) {
    std::copy_n(&after_[begin], end - begin, &before_[begin]);
  });
  grow(time + count);
  left_.assign(count, false, team_);
  team_.for_ranges(deep ? 0 : count, 1 << 18, [&](size_t begin, size_t end, int) {
    std::fill_n(pivots_ + time + begin, end - begin, kAnyPivot);
  });
  team_.for_ranges(n, 64, [&](size_t first, size_t, int) { merge_rows(first); });
  team_.for_ranges(n, 64, [&](size_t first, size_t, int) { Strip(*this).clear(first); });
}

}  // namespace isorips
