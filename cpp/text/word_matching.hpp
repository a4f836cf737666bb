// The best one-to-one matching of the words of two sentences, in one space of word vectors.
//
// A pair of words has a likeness: by meaning, their cosine less each one's hubness, or by
// spelling, whichever is greater. Their gain is that, less a penalty for standing apart, times
// their weight. Words with no partner of positive gain stay unmatched.
#pragma once

#include <span>

#include "support/team.hpp"

namespace isorips::text {

// A spelling is a set of hashed letter groups, one bit each.
inline constexpr size_t kSpellingWords = 4;

// One language. Sentence s is words[offsets[s]] to words[offsets[s + 1]], and the other arrays
// have an entry for each distinct word.
struct Corpus {
  std::span<const float> table;  // of unit vectors
  size_t dimension;
  std::span<const int32_t> rows;  // of the table; negative for a word with no vector
  std::span<const float> hubness, weights;
  std::span<const uint64_t> spellings;
  std::span<const int32_t> words;
  std::span<const int64_t> offsets;
};

struct Likeness {
  float spelling;        // of two words that are spelt the same
  float spelling_floor;  // the overlap of spellings at which they begin to count
  float distance;        // the penalty for standing at opposite ends of their sentences
};

// For each of `queries` and each of its `width` candidates, writes two numbers: the weighted
// mean gain of the query's words, and of the candidate's. A negative candidate gives zeros.
void match_words(const Corpus& source, const Corpus& target, std::span<const int64_t> queries,
                 const int32_t* candidates, size_t width, Likeness likeness, float* out,
                 Team& team);

// What each running word of a corpus finds in the other sentence of its pair.
struct Partners {
  int32_t* mates;  // its mate's place in that sentence, or -1
  float* gains;    // with that mate
  float* best;     // its greatest gain with any word there, taken or not
};

// Matches sentence s of the source with sentence s of the target, for every s.
void pair_words(const Corpus& source, const Corpus& target, Likeness likeness, Partners of_source,
                Partners of_target, Team& team);

}  // namespace isorips::text
