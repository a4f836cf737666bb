#include "rips/links/screen.hpp"

namespace isorips {

class Screen::Centres {
 public:
  explicit Centres(const Screen& screen)
      : screen_(screen), rows_(screen.rows_), sets_(screen.budget_, 3 * rows_.words(), 0) {}

  // Whether the link of an edge is connected, as far as these centres, or new ones, can show.
  bool connect(uint32_t a, uint32_t b) {
    const Word *later_a = screen_.after(a), *later_b = screen_.after(b);
    if (!has_bit(common_, a) || !has_bit(common_, b)) {
      rows_.meet(choices_, screen_.before(a), screen_.before(b));
      const uint32_t centre = choose(a, b);
      if (centre == kNone) return false;
      first_ = centre;
      std::copy_n(screen_.before(first_), rows_.words(), common_);
      std::copy_n(common_, rows_.words(), seen_);
      set_bit(seen_, first_);
    }
    const auto hidden = [](auto x, auto y, auto seen) { return x & y & ~seen; };
    while (rows_.assign(choices_, hidden, later_a, later_b, seen_)) {
      const uint32_t far = rows_.first(choices_);
      rows_.assign(
          choices_, [](auto... lanes) { return (lanes & ...); }, screen_.before(a),
          screen_.before(b), screen_.before(far), seen_);
      const uint32_t centre = choose(first_, far);
      if (centre == kNone) return false;
      rows_.meet(common_, common_, screen_.before(centre));
      rows_.assign(seen_, [](auto x, auto y) { return x | y; }, seen_, screen_.before(centre));
    }
    return true;
  }

 private:
  // One of the choices, midway between two vertices if that can be; or kNone.
  uint32_t choose(uint32_t a, uint32_t b) const {
    const uint32_t central = screen_.graph_->central(a, b);
    return has_bit(choices_, central) ? central : rows_.first(choices_);
  }

  const Screen& screen_;
  const BitRows<Width::kVectors> rows_;
  Buffer<Word> sets_;
  Word* const common_ = sets_.data();           // what every centre sees
  Word* const seen_ = common_ + rows_.words();  // what any does
  Word* const choices_ = seen_ + rows_.words();
  uint32_t first_ = 0;  // the first centre
};

void Screen::reset(const DenseGraph& graph, std::span<const Edge> edges) {
  graph_ = &graph;
  edges_ = edges;
  rows_ = BitRows<Width::kVectors>(graph.size());
  end_ = 0;
}

// Brings the later graph up to a time.
void Screen::grow(Time time) {
  if (end_ == 0) after_.assign(graph_->size() * rows_.words(), 0, team_);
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
  end_ = time;
}

void Screen::reach(Time time, Vertex* pivots) {
  const size_t n = graph_->size();
  const size_t count = std::min(Routes::screened_edges(n, time), edges_.size() - time);
  if (time < end_ || count == 0) return;
  grow(time);
  before_.resize(after_.size());
  team_.for_ranges(after_.size(), 1 << 18, [&](size_t begin, size_t end, int) {
    std::copy_n(&after_[begin], end - begin, &before_[begin]);
  });
  grow(time + count);
  team_.for_ranges(count, 1 << 18, [&](size_t begin, size_t end, int) {
    std::fill_n(pivots + time + begin, end - begin, kCleared);
  });
  const size_t words = (n + 63) / 64;
  team_.for_ranges(words, 1, [&](size_t block, size_t, int) {
    Centres centres(*this);
    Pacer pacer(team_.monitor());
    for (size_t word = block; word < words; ++word) {
      for (size_t a = 64 * block; a < std::min(64 * block + 64, n); ++a) {
        const Word above = word == block ? ~Word{0} << a % 64 : ~Word{0};
        for_each_bit(after(a)[word] & ~before(a)[word] & above, 64 * word, [&](uint32_t b) {
          if (!centres.connect(a, b)) pivots[graph_->times(a)[b]] = kNone;
          pacer.spend(words);
        });
      }
    }
  });
}

}  // namespace isorips
