// Every threshold at which the engine changes route. All routes give the same bars and edges, so
// these trade only time and memory. bench/test_routes.py times each route on both sides of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace isorips {

// Flags that overrule the choice of route, where the input allows.
enum Route : unsigned {
  // The sweep, for maxdim 0 or 1.
  kLinks = 1,
  kLoops = 2,
  // How the graph is held.
  kDense = 4,
  kSparse = 8,
  // How distances between narrow points are found.
  kTree = 16,
  kTiles = 32,
  // For the H1 sweep: hold the marked edges alone, and find each link from them.
  kMarks = 64,
  // For the H1 sweep: set every class aside at once, or none.
  kSetAside = 128,
  kFollow = 256,
  // How the grades of points are found.
  kRounded = 512,
  kExact = 1024,
  // For the H1 sweep: read just the edges that complete a triangle on a mark.
  kTriangles = 2048,
};

// How many links the H1 sweep has read from lists, and how many entries those held.
struct LinkUsage {
  void add(size_t count) { ++links, entries += count; }
  uint64_t links = 0, entries = 0;
};

// Each choice, given the flags that are forced.
class Routes {
 public:
  explicit Routes(unsigned forced = 0) : forced_(forced) {}

  // The H1 sweep rather than the link sweep. On 64 vertices a link is one machine word, and
  // sorting every edge costs less than finding out which ones matter.
  bool loops(size_t n) const { return choose(kLoops, kLinks, n > 64); }

  // The same under a threshold. Up to this mean degree, walking every link on all threads beats
  // following the classes on one. `exceeds(d)` tells whether the mean degree is above d.
  template <class Exceeds>
  bool loops_at_degree(Exceeds exceeds) const {
    return forced_ & kLoops || exceeds(size_t{32});
  }
  // The same among hubs, whose degree is `skew` times their neighbours'. A link costs the link
  // sweep the lesser of its ends' degrees, and can cost the H1 sweep the greater.
  bool loops_at_skew(double skew) const { return forced_ & kLoops || skew <= kHubRatio; }

  // A k-d tree rather than all pairwise distances. Boxes prune less as the dimension grows.
  bool tree(size_t n, size_t dimension, bool thresholded) const {
    const size_t least = thresholded      ? 256 * std::max<size_t>(dimension, 2)
                         : dimension <= 8 ? size_t{128} << dimension
                                          : 32768;
    return choose(kTree, kTiles, n >= least);
  }

  // The same for H0 alone, which asks less of the tree. On normal points, its worst case, the tree
  // draws level in 10 dimensions and takes twice as long in 16.
  bool forest_by_tree(size_t n, size_t dimension) const {
    return choose(kTree, kTiles, dimension <= 10 || n >= 32768);
  }

  // Grades from inner products of rounded points, rather than from the distances.
  bool rounded(size_t n, size_t dimension) const {
    return choose(kRounded, kExact, n >= 128 && dimension > 16);
  }

  // For H0 with no tree. Until the forest is near its end, few edges can be sifted out, so up to
  // this many vertices Prim's algorithm on the whole matrix is quicker.
  static constexpr size_t kMostForPrim = 512;

  // A list of edges rather than a matrix, for the H1 sweep. `share` of the pairs are edges.
  bool edge_list(double share) const { return choose(kSparse, kDense, share < 1.0 / 32); }

  // For H1 over Z/2, annotations in machine words rather than the link sweep's reduction.
  bool words(size_t n) const { return n <= 64 && !(forced_ & (kDense | kSparse)); }

  // For the link sweep, bit rows over all vertices rather than over one neighbourhood.
  bool dense_links(size_t n, size_t edges) const {
    return choose(kDense, kSparse, n <= 256 || 2 * edges / n >= n / 12);
  }

  // For the dense link sweep, all threads. Fewer edges take less time than a thread's start and
  // end.
  static bool shares_walk(size_t edges, size_t maxdim) { return maxdim > 2 || edges > 20000; }

  // How many vertices the dense link sweep searches for a pivot. More find a better one, later.
  static size_t landmarks(size_t n) { return n <= 1024 ? n : 512; }

  // How many edges from `time` on to screen at once. More share their centres, but the graphs
  // before and after them differ more. Each stretch also costs a pass over n^2 bits. The `deep`
  // proof costs more than a walk until links are large.
  static size_t screened_edges(size_t n, size_t time, bool deep) {
    const size_t first = std::max(n * n / 256, deep ? 256 * n : 0);
    return landmarks(n) < n && time >= first ? time / 7 : 0;
  }
  // Two groups at once, given the sum of their widths. They must be small beside a neighbourhood.
  static bool screens_groups(size_t n, size_t time, size_t width) {
    return time >= 16 * n << width;
  }

  // To move a bit matrix past so many edges, reading all n^2 times again rather than each edge.
  static bool read_again(size_t n, size_t edges) { return edges > n * n / 32; }

  // For the H1 sweep, bit matrices from the start, rather than lists of edges or of marks. The
  // marks stay few if long classes can be set aside.
  bool bit_matrices(size_t n, bool few_marks) const {
    return !(forced_ & (kMarks | kTriangles)) && choose(kDense, kSparse, !few_marks && n <= 4096);
  }
  // Or from now on. A list costs its length and a bit row n / 64; the matrices must also be
  // cleared.
  bool outgrows_lists(uint64_t n, const LinkUsage& usage) const {
    return choose(kDense, kSparse, usage.entries > std::max(n * n / 128, usage.links * n / 64));
  }
  // The same where links are found ahead, each at the cost of a neighbourhood.
  bool outgrows_neighbourhoods(uint64_t n, double degree, size_t marks) const {
    return !(forced_ & kSparse) && degree > n / 48.0 + 32 && marks > n * n / 2048 + n;
  }

  // For the H1 sweep, just the edges of triangles on marks. Finding them takes rows of n bits,
  // which is no loss where reading a vertex's edges costs a whole row.
  bool triangles(bool matrix) const { return choose(kTriangles, kMarks, matrix); }
  bool outgrows_triangles(uint64_t n, const LinkUsage& usage) const {
    return choose(kDense, kSparse, usage.entries > (4 + n / 768) * usage.links + n * n / 256);
  }

  // How many edges a band adds at a vertex of some degree. Longer bands read the space less often;
  // shorter ones sooner drop the marks that have become zero. A read that leaves out the past costs
  // little, except that of the sample, which `vertices` share.
  static double band_of_neighbourhoods(double degree) { return degree / 4 + 6; }
  static double band_of_triangles(double degree) { return degree / 8 + 3; }
  static double band_without_past(double degree, size_t vertices) {
    return std::min(band_of_neighbourhoods(degree),
                    6 + std::sqrt(degree) + 8 * degree / (vertices + 1));
  }

  // Finding the components of links as their edges are read, rather than looking at the marks of
  // both ends. The mean degree and number of marks at a vertex are given.
  bool links_ahead(double degree, double marks) const {
    return !(forced_ & kMarks) && degree < 64 + 32 * marks;
  }

  // A second matrix, without the repeated rows, when `copies` of `rows` are repeats. Fewer slow the
  // sweep by less than half, which would not repay the memory.
  static bool drops_copies(size_t copies, size_t rows) { return 4 * copies > rows; }

  // Long classes. A step is about the cost of one edge to the sweep.
  bool sets_aside() const { return !(forced_ & kFollow); }
  // The steps that finding one death is expected to take.
  size_t death_price(size_t n) const { return forced_ & kSetAside ? 0 : 6144 + n / 8; }
  // Those that the first search takes besides, given the steps that the bare edges took.
  size_t setup_price(size_t steps) const { return forced_ & kSetAside ? 0 : steps / 6; }
  size_t few_classes(size_t n) const { return n / 128; }
  // Steps between two looks at the classes' costs.
  size_t review_interval(size_t n) const {
    return forced_ & kSetAside ? 3 : std::clamp<size_t>(n / 2, 1024, 4096);
  }
  size_t leaf_size(size_t n) const {
    return forced_ & kSetAside ? 4 : n < 4096 ? 16 : n < 32768 ? 32 : 64;
  }
  // More cells give a better first cocycle, at a greater cost.
  size_t first_cells() const { return forced_ & kSetAside ? 1 : 64; }
  static constexpr size_t kMostLandmarks = 4096;

  // Beyond this ratio of degrees, looking up each pair is cheaper than reading a hub's list.
  static constexpr size_t kHubRatio = 64;

  // For the link sweep, lists rather than bit rows in the neighbourhood of a vertex whose degree is
  // above kHubDegree. Rows take degree^2 times, of which the neighbours can fill only `entries`.
  static constexpr size_t kHubDegree = 512;
  static bool hub(uint64_t degree, uint64_t entries) { return degree * degree > 8 * entries; }

 private:
  bool choose(Route yes, Route no, bool by_default) const {
    return forced_ & yes || (!(forced_ & no) && by_default);
  }

  unsigned forced_;
};

}  // namespace isorips
