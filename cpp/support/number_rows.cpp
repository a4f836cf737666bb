#include "support/number_rows.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>

namespace isorips {
namespace {

struct Parser : RowFormat {
  bool is_blank(char c) const { return c == ' ' || (c == '\t' && separator != '\t'); }

  size_t count_cells(std::string_view line) const {
    if (separator != ' ') return 1 + std::ranges::count(line, separator);
    size_t count = 1;
    for (size_t i = 1; i < line.size(); ++i) count += !is_blank(line[i - 1]) & is_blank(line[i]);
    return count;
  }

  // Writes the numbers of a line, and leaves the slots of its blank and skipped cells alone.
  bool parse(std::string_view line, std::span<double> out) const {
    const char *at = line.data(), *const end = at + line.size();
    for (size_t column = 0; column < out.size(); ++column) {
      while (at < end && is_blank(*at)) ++at;
      if (column < skipped.size() && skipped[column]) {
        at = past_label(at, end);
      } else if (at < end && *at != separator) {
        at = past_number(at, end, out[column]);
      }
      if (at == nullptr || at == end) return at != nullptr;
      if (*at == separator) {
        ++at;
        continue;
      }
      const char* const cell_end = at;
      while (at < end && is_blank(*at)) ++at;
      if (at == end) return true;
      if (separator == ' ' ? at == cell_end : *at++ != separator) return false;
    }
    return false;
  }

 private:
  const char* past_label(const char* at, const char* end) const {
    if (at < end && *at == '"') {
      at = std::find(at + 1, end, '"');
      return at == end ? nullptr : at + 1;
    }
    while (at < end && *at != separator && !(separator == ' ' && *at == '\t')) ++at;
    return at;
  }

#ifdef __cpp_lib_to_chars
  static const char* past_number(const char* at, const char* end, double& value) {
    const auto [next, error] = std::from_chars(at, end, value);
    return error != std::errc{} || std::isnan(value) ? nullptr : next;
  }
#else
  // This standard library cannot read a double without consulting the locale.
  static const char* past_number(const char*, const char*, double&) { return nullptr; }
#endif
};

}  // namespace

size_t widest_row(std::span<const std::string_view> lines, const RowFormat& format) {
  const Parser parser{format};
  size_t width = std::max<size_t>(format.skipped.size(), 1);
  for (const std::string_view line : lines) width = std::max(width, parser.count_cells(line));
  return width;
}

bool parse_rows(std::span<const std::string_view> lines, const RowFormat& format, size_t width,
                double* values, Team& team) {
  std::atomic<bool> plain{true};
  team.for_ranges(lines.size(), (1 << 14) / width, [&](size_t begin, size_t end, int) {
    const Parser parser{format};  // a local copy stays in registers
    for (size_t i = begin; i < end && plain; ++i) {
      const std::span row(values + i * width, width);
      std::ranges::fill(row, NAN);
      if (!parser.parse(lines[i], row)) plain = false;
    }
  });
  return plain;
}

}  // namespace isorips
