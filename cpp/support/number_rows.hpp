// The fast path for delimited rows of numbers. It is exact, and declines whatever is unusual.
#pragma once

#include <span>
#include <string_view>

#include "support/team.hpp"

namespace isorips {

struct RowFormat {
  char separator;                 // ' ' stands for any run of spaces and tabs
  std::span<const bool> skipped;  // by column: labels, which are passed over
};

// An upper bound on a line's cells, since it also counts the separators within quoted labels.
size_t widest_row(std::span<const std::string_view> lines, const RowFormat& format);

// Fills a row of `width` values for each line, with NaN where there is no number, or returns false.
bool parse_rows(std::span<const std::string_view> lines, const RowFormat& format, size_t width,
                double* values, Team& team);

}  // namespace isorips
