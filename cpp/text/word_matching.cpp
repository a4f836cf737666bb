#include "text/word_matching.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "matching/wasserstein/dense.hpp"
#include "text/floats.hpp"

namespace isorips::text {
namespace {

constexpr size_t kGroup = 8;     // candidate words whose cosines are summed together, in registers
constexpr float kNoMeaning = 4;  // as hubness, it outweighs any cosine

// The words of one sentence, gathered and checked.
struct Sentence {
  size_t size = 0;
  std::vector<const float*> vectors;
  std::vector<const uint64_t*> spellings;
  std::vector<float> hubness, shares, places, letters;

  void read(const Corpus& corpus, size_t index) {
    if (index >= corpus.offsets.size() - 1) throw std::invalid_argument("no such sentence");
    const size_t begin = corpus.offsets[index], end = corpus.offsets[index + 1];
    if (begin > end || end > corpus.words.size()) throw std::invalid_argument("bad offsets");
    size = end - begin;
    const size_t padded = matching::round_up(size, std::max(kGroup, kLanes));
    vectors.assign(padded, corpus.table.data());
    spellings.resize(size);
    for (auto* column : {&hubness, &shares, &places, &letters}) column->assign(padded, 0);
    float total = 0;
    for (size_t i = 0; i < size; ++i) {
      const size_t word = static_cast<uint32_t>(corpus.words[begin + i]);
      if (word >= corpus.rows.size()) throw std::invalid_argument("no such word");
      const int32_t row = corpus.rows[word];
      const size_t start = std::max(row, 0) * corpus.dimension;
      if (start >= corpus.table.size()) throw std::invalid_argument("no such row");
      vectors[i] += start;
      hubness[i] = row >= 0 ? corpus.hubness[word] : kNoMeaning;
      spellings[i] = &corpus.spellings[word * kSpellingWords];
      letters[i] = overlap(spellings[i], spellings[i]);
      places[i] = (i + 0.5f) / size;
      total += shares[i] = corpus.weights[word];
    }
    for (float& share : shares) share /= total;
  }

  static int overlap(const uint64_t* a, const uint64_t* b) {
    int count = 0;
    for (size_t k = 0; k < kSpellingWords; ++k) count += std::popcount(a[k] & b[k]);
    return count;
  }
};

class WordMatcher {
 public:
  WordMatcher(size_t dimension, Likeness likeness) : dimension_(dimension), likeness_(likeness) {}

  // Lays the query's vectors side by side, so that one lane follows one word.
  void set_query(const Corpus& corpus, size_t index) {
    query_.read(corpus, index);
    stride_ = matching::round_up(query_.size, kLanes);
    columns_.assign(stride_ * dimension_, 0);
    for (size_t i = 0; i < query_.size; ++i) {
      float* const column = &columns_[i / kLanes * kLanes * dimension_ + i % kLanes];
      for (size_t k = 0; k < dimension_; ++k) {
        column[k * kLanes] = query_.vectors[i][k];
      }
    }
  }

  void match(const Corpus& corpus, size_t index, float* out, Pacer& pacer) {
    if (!solve(corpus, index, pacer)) return;
    for (size_t j = 0; j < other_.size; ++j) {
      if (mates_[j] < 0) continue;
      const float gain = gains_[j * stride_ + mates_[j]];
      out[0] += gain * query_.shares[mates_[j]];
      out[1] += gain * other_.shares[j];
    }
  }

  // `ours` and `theirs` start at the first word of the query and of this sentence.
  void pair_up(const Corpus& corpus, size_t index, Partners ours, Partners theirs, Pacer& pacer) {
    if (!solve(corpus, index, pacer)) return;
    for (size_t j = 0; j < other_.size; ++j) {
      const float* const gains = &gains_[j * stride_];
      for (size_t i = 0; i < query_.size; ++i) ours.best[i] = std::max(ours.best[i], gains[i]);
      theirs.best[j] = *std::max_element(gains, gains + query_.size);
      const int32_t i = mates_[j];
      if (i < 0 || gains[i] <= 0) continue;
      ours.mates[i] = static_cast<int32_t>(j);
      theirs.mates[j] = i;
      ours.gains[i] = theirs.gains[j] = gains[i];
    }
  }

 private:
  // Fills `gains_` and `mates_`, unless a sentence is empty.
  bool solve(const Corpus& corpus, size_t index, Pacer& pacer) {
    other_.read(corpus, index);
    if (query_.size == 0 || other_.size == 0) return false;
    fill_cosines(pacer);
    const double greatest = fill_gains();
    // A matched word pays `greatest` less its weighted gain, and an unmatched one pays it all.
    for (double& cost : costs_) cost = greatest - cost;
    mates_.resize(other_.size);
    solver_.assign_some(costs_.data(), other_.size, query_.size, stride_, greatest, mates_.data(),
                        pacer);
    return true;
  }

  void fill_cosines(Pacer& pacer) {
    gains_.resize(other_.vectors.size() * stride_);
    for (size_t j = 0; j < other_.size; j += kGroup) {
      const float* const* const vectors = &other_.vectors[j];
      for (size_t i = 0; i < stride_; i += kLanes) {
        Floats sums[kGroup] = {};
        for (size_t k = 0; k < dimension_; ++k) {
          const Floats column = simd::load(&columns_[i * dimension_ + k * kLanes]);
#pragma GCC unroll 8
          for (size_t g = 0; g < kGroup; ++g) {
            sums[g] = simd::multiply_add(column, simd::fill(vectors[g][k]), sums[g]);
          }
        }
#pragma GCC unroll 8
        for (size_t g = 0; g < kGroup; ++g) {
          simd::store(&gains_[(j + g) * stride_ + i], sums[g]);
        }
      }
      pacer.spend(stride_ * dimension_);
    }
  }

  // Turns the cosines into gains, and weights them. Returns the greatest weighted gain.
  double fill_gains() {
    costs_.resize(other_.size * stride_);
    overlaps_.assign(stride_, 0);
    const float slope = likeness_.spelling / (1 - likeness_.spelling_floor);
    Floats greatest{};
    for (size_t j = 0; j < other_.size; ++j) {
      for (size_t i = 0; i < query_.size; ++i) {
        overlaps_[i] = Sentence::overlap(query_.spellings[i], other_.spellings[j]);
      }
      for (size_t i = 0; i < stride_; i += kLanes) {
        float* const gains = &gains_[j * stride_ + i];
        const Floats meaning =
            simd::load(gains) - simd::load(&query_.hubness[i]) - other_.hubness[j];
        const Floats letters = simd::load(&query_.letters[i]) + other_.letters[j];
        const Floats dice = 2 * simd::load(&overlaps_[i]) / simd::max(letters, simd::fill(1.0f));
        const Floats apart = simd::abs(simd::load(&query_.places[i]) - other_.places[j]);
        const Floats gain =
            simd::max(simd::max(meaning, slope * (dice - likeness_.spelling_floor)) -
                          likeness_.distance * apart,
                      Floats{});
        simd::store(gains, gain);
        const Floats weighted = gain * (simd::load(&query_.shares[i]) + other_.shares[j]);
        greatest = simd::max(weighted, greatest);
        for (size_t lane = 0; lane < kLanes; ++lane)
          costs_[j * stride_ + i + lane] = weighted[lane];
      }
    }
    return -simd::least(-greatest);
  }

  size_t dimension_, stride_ = 0;
  Likeness likeness_;
  Sentence query_, other_;
  std::vector<float> columns_, gains_, overlaps_;
  std::vector<double> costs_;
  std::vector<int32_t> mates_;
  matching::DenseSolver solver_;
};

}  // namespace

void match_words(const Corpus& source, const Corpus& target, std::span<const int64_t> queries,
                 const int32_t* candidates, size_t width, Likeness likeness, float* out,
                 Team& team) {
  std::fill_n(out, 2 * queries.size() * width, 0.0f);
  std::vector<WordMatcher> matchers(team.size(), WordMatcher(source.dimension, likeness));
  team.for_ranges(queries.size(), 4, [&](size_t begin, size_t end, int member) {
    Pacer pacer(team.monitor());
    for (size_t q = begin; q < end; ++q) {
      matchers[member].set_query(source, queries[q]);
      for (size_t k = q * width; k < (q + 1) * width; ++k) {
        if (candidates[k] >= 0) matchers[member].match(target, candidates[k], out + 2 * k, pacer);
      }
    }
  });
}

void pair_words(const Corpus& source, const Corpus& target, Likeness likeness, Partners of_source,
                Partners of_target, Team& team) {
  const auto clear = [](const Corpus& corpus, Partners all) {
    if (!std::ranges::is_sorted(corpus.offsets) || corpus.offsets.front() != 0 ||
        corpus.offsets.back() != std::ssize(corpus.words)) {
      throw std::invalid_argument("bad offsets");
    }
    std::fill_n(all.mates, corpus.words.size(), -1);
    for (float* column : {all.gains, all.best}) std::fill_n(column, corpus.words.size(), 0.0f);
  };
  const auto from = [](Partners all, int64_t first) {
    return Partners{all.mates + first, all.gains + first, all.best + first};
  };
  clear(source, of_source);
  clear(target, of_target);
  std::vector<WordMatcher> matchers(team.size(), WordMatcher(source.dimension, likeness));
  team.for_ranges(source.offsets.size() - 1, 64, [&](size_t begin, size_t end, int member) {
    Pacer pacer(team.monitor());
    for (size_t s = begin; s < end; ++s) {
      matchers[member].set_query(source, s);
      matchers[member].pair_up(target, s, from(of_source, source.offsets[s]),
                               from(of_target, target.offsets[s]), pacer);
    }
  });
}

}  // namespace isorips::text
