#include "rips/links/word_sweep.hpp"

#include <numeric>

#include "support/bit_rows.hpp"

namespace isorips {
namespace {

class WordSweep {
 public:
  WordSweep() { std::iota(labels_, labels_ + 64, 0); }

  bool add(const Edge& edge, uint16_t time) {
    const Vertex u = edge.u, v = edge.v;
    const Word link = joined_[u] & joined_[v], marked = link & (marked_[u] | marked_[v]);
    times_[u][v] = times_[v][u] = time;
    joined_[u] |= Word{1} << v, joined_[v] |= Word{1} << u;
    Word& own = annotations_[time] = 0;
    if (marked) {
      const auto path = [&](uint32_t w) {
        return annotations_[times_[u][w]] ^ annotations_[times_[v][w]];
      };
      own = path(std::countr_zero(link));
      for_each_bit(own ? link : marked, 0, [&](uint32_t w) {
        if (const Word difference = path(w) ^ own) kill(difference, time);
      });
    } else if (link) {
      return true;
    } else if (labels_[u] != labels_[v]) {
      const uint8_t kept = labels_[u], lost = labels_[v];
      for (uint8_t& label : labels_) label = label == lost ? kept : label;
      merges_[merged_++] = time;
    } else {
      if (!~alive_) return false;
      const int slot = std::countr_one(alive_);
      births_[slot] = time;
      alive_ |= own = Word{1} << slot;
    }
    marked_[u] |= Word{own != 0} << v, marked_[v] |= Word{own != 0} << u;
    return true;
  }

  void report(std::span<const Edge> edges, Workspace& work) const {
    for (const uint16_t time : std::span(merges_, merged_)) work.components.merge(edges[time]);
    for (const Pair pair : std::span(pairs_, killed_)) {
      work.barcode.add(1, kNone, edges[pair.birth], edges[pair.death]);
    }
    for_each_bit(alive_, 0,
                 [&](uint32_t slot) { work.barcode.add(1, kNone, edges[births_[slot]], kNever); });
  }

 private:
  static constexpr size_t kMostEdges = 64 * 63 / 2;
  struct Pair {
    uint16_t birth, death;
  };

  void kill(Word relation, uint16_t time) {
    uint32_t youngest = 0;  // its birth, then its slot
    for_each_bit(relation, 0,
                 [&](uint32_t slot) { youngest = std::max(youngest, 64 * births_[slot] + slot); });
    const uint16_t birth = youngest / 64;
    const Word dead = Word{1} << youngest % 64;
    for (Word& annotation : std::span(annotations_ + birth, annotations_ + time + 1)) {
      annotation ^= annotation & dead ? relation : 0;
    }
    pairs_[killed_++] = {birth, time};
    if (!(alive_ ^= dead)) std::fill_n(marked_, 64, 0);
  }

  Word joined_[64] = {};
  Word marked_[64] = {};  // among those neighbours, at least all whose edge has an annotation
  Word alive_ = 0;
  uint8_t labels_[64];  // of the vertices' components
  uint16_t times_[64][64], births_[64], merges_[64];
  Word annotations_[kMostEdges];
  Pair pairs_[kMostEdges];
  size_t merged_ = 0, killed_ = 0;
};

}  // namespace

bool sweep_in_words(std::span<const Edge> edges, Workspace& workspace) {
  WordSweep sweep;
  for (size_t time = 0; time < edges.size(); ++time) {
    if (!sweep.add(edges[time], time)) return false;
  }
  sweep.report(edges, workspace);
  return true;
}

}  // namespace isorips
