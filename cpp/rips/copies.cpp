#include "rips/copies.hpp"

#include <bit>

namespace isorips {
namespace {

template <class T>
uint64_t add_to_hash(uint64_t hash, std::span<const T> values) {
  for (const T value : values) {
    hash = (std::rotl(hash, 23) ^ std::bit_cast<uint64_t>(value + 0.0)) * 0x9E3779B97F4A7C15;
  }
  return hash;
}

// For each of n rows, the first that equals it. Reading a row takes about `cost` operations.
void find_originals(size_t n, size_t cost, const std::function<uint64_t(Vertex)>& hash_of,
                    const std::function<bool(Vertex, Vertex)>& equal, Team& team,
                    Buffer<Vertex>& originals) {
  Buffer<uint64_t> hashes(originals.budget(), n, 0);
  team.for_ranges(n, (1 << 16) / (cost + 1), [&](size_t begin, size_t end, int) {
    for (size_t v = begin; v < end; ++v) hashes[v] = hash_of(v);
  });
  Buffer<Vertex> slots(originals.budget(), std::bit_ceil(2 * n), kNone);
  Pacer pacer(team.monitor());
  for (Vertex v = 0; v < n; ++v) {
    size_t at = hashes[v] >> (65 - std::bit_width(slots.size()));
    while (slots[at] != kNone && (hashes[slots[at]] != hashes[v] || !equal(slots[at], v))) {
      at = (at + 1) & (slots.size() - 1);
    }
    if (slots[at] == kNone) slots[at] = v;
    originals.push_back(slots[at]);
    pacer.spend(cost + 64);
  }
}

// A tile's worth of one row, with no entry below 0.
template <class T>
std::span<const T> read(const CheckedMatrix<T>& matrix, Vertex v, size_t column, T (&room)[kTile]) {
  matrix.distances(v, column, room);
  const std::span part(room, std::min(kTile, matrix.size() - column));
  for (T& entry : part) entry = std::max<T>(entry, 0);
  return part;
}

template <class T>
bool rows_equal(const CheckedMatrix<T>& matrix, Vertex u, Vertex v) {
  T a[kTile], b[kTile];
  for (size_t column = 0; column < matrix.size(); column += kTile) {
    if (!std::ranges::equal(read(matrix, u, column, a), read(matrix, v, column, b))) return false;
  }
  return true;
}

// Only the first vertex at distance 0 is tried.
template <class T>
bool seems_a_copy(const CheckedMatrix<T>& matrix, Vertex v) {
  T room[kTile];
  for (size_t column = 0;; column += kTile) {
    const auto part = read(matrix, v, column, room);
    const size_t at = std::ranges::find(part, 0) - part.begin();
    if (at < part.size()) return column + at != v && rows_equal(matrix, column + at, v);
  }
}

}  // namespace

template <class T>
void Copies::match(const Cloud<T>& cloud, Team& team) {
  const auto row = [&](Vertex v) { return std::span(cloud.row(v), cloud.dimension); };
  find_originals(
      cloud.size, cloud.dimension, [&](Vertex v) { return add_to_hash(0, row(v)); },
      [&](Vertex u, Vertex v) { return std::ranges::equal(row(u), row(v)); }, team, originals_);
  for (const Vertex kept : sources_) originals_[kept] = kept;
}

template <class T>
void Copies::find(const CheckedMatrix<T>& matrix, Team& team) {
  const size_t n = matrix.size(), sample = std::min<size_t>(n / 16, 64);
  if (std::ranges::any_of(matrix.births(), [](double birth) { return birth != 0; })) return;
  size_t seen = 0;
  for (uint64_t k = 1; k <= sample; ++k) {
    seen += seems_a_copy(matrix, (k * 0x9E3779B97F4A7C15 >> 32) % n);
  }
  if (!Routes::drops_copies(seen, sample)) return;
  const auto hash_of = [&](Vertex v) {
    T room[kTile];
    uint64_t hash = 0;
    for (size_t at = 0; at < n; at += kTile) hash = add_to_hash(hash, read(matrix, v, at, room));
    return hash;
  };
  const auto equal = [&](Vertex u, Vertex v) { return rows_equal(matrix, u, v); };
  find_originals(n, 4 * n, hash_of, equal, team, originals_);
  Buffer<uint32_t> counts(counts_.budget(), n, 0);
  for (const Vertex original : originals_) ++counts[original];
  for (Vertex v = 0; v < n; ++v) {
    if (counts[v]) keep(v, counts[v]);
  }
}

template <class T>
void Copies::write_square(const CheckedMatrix<T>& matrix, T* out, Team& team) const {
  const size_t count = sources_.size();
  team.for_ranges(count, (1 << 16) / matrix.size(), [&](size_t begin, size_t end, int) {
    T room[kTile];
    for (size_t i = begin; i < end; ++i) {
      for (size_t j = 0; j < count; ++j) {
        const size_t tile = sources_[j] / kTile;
        if (j == 0 || tile != sources_[j - 1] / kTile)
          read(matrix, sources_[i], tile * kTile, room);
        out[i * count + j] = room[sources_[j] % kTile];
      }
    }
  });
}

void Copies::rename(std::span<Vertex> vertices) const {
  for (Vertex& v : vertices) v = v == kNone ? v : sources_[v];
}

void Copies::restore(std::span<Bar> bars) const {
  if (empty()) return;
  for (Bar& bar : bars) {
    for (Vertex* end : {&bar.birth.u, &bar.birth.v, &bar.death.u, &bar.death.v}) rename({end, 1});
  }
}

void Copies::restore(std::span<Representatives> by_dimension, Prime field, Monitor& monitor) const {
  if (empty()) return;
  Budget& budget = sources_.budget();
  Groups<uint32_t> groups(budget, originals_.size());
  for (const Vertex original : originals_) groups.count(original);
  groups.seal();
  Buffer<Vertex> members(budget, originals_.size(), 0);
  for (Vertex v = 0; v < originals_.size(); ++v) members[groups.place(originals_[v])] = v;

  Pacer pacer(monitor);
  std::vector<uint32_t> choices;
  std::vector<Vertex> cell;
  // Adds every simplex that has one copy of each vertex.
  const auto pull_back = [&](Simplex simplex, Scalar factor, Chain& out) {
    choices.assign(simplex.size(), 0), cell.resize(simplex.size());
    for (size_t carry = 0; carry < simplex.size();) {
      size_t swaps = 0;
      for (size_t i = 0; i < cell.size(); ++i) {
        cell[i] = members[groups.begin(simplex[i]) + choices[i]];
        for (size_t j = i; j > 0 && cell[j] < cell[j - 1]; --j, ++swaps) {
          std::swap(cell[j], cell[j - 1]);
        }
      }
      out.add(cell, alternate(field, swaps, factor));
      pacer.spend(64);
      for (carry = 0; carry < simplex.size() && ++choices[carry] == groups.size(simplex[carry]);) {
        choices[carry++] = 0;
      }
    }
  };
  for (Representatives& own : by_dimension) {
    Chain& chains = own.cocycles.chains;
    rename(own.birth_simplices), rename(own.death_simplices);
    rename(own.cycles.chains.vertices), rename(chains.vertices);
    Chain pulled(budget);
    size_t next = 0;
    for (int64_t& end : own.cocycles.ends) {
      for (; next < size_t(end); ++next) pull_back(chains[next], chains.factors[next], pulled);
      end = pulled.size();
    }
    chains = std::move(pulled);
  }
}

template void Copies::match(const Cloud<float>&, Team&);
template void Copies::match(const Cloud<double>&, Team&);
template void Copies::find(const CheckedMatrix<float>&, Team&);
template void Copies::find(const CheckedMatrix<double>&, Team&);
template void Copies::write_square(const CheckedMatrix<float>&, float*, Team&) const;
template void Copies::write_square(const CheckedMatrix<double>&, double*, Team&) const;

}  // namespace isorips
