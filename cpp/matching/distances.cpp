#include "matching/distances.hpp"

#include <memory>

#include "matching/matcher.hpp"
#include "matching/thresholds.hpp"

namespace isorips::matching {
namespace {

double mean_size(Diagrams diagrams) {
  return (diagrams.offsets.back() - diagrams.offsets.front()) /
         std::max(1.0 * diagrams.size(), 1.0);
}

// Calls solve(matcher, k) for each k below `count`.
template <class Solve>
void share(size_t count, size_t piece, const Settings& settings, Team& team, Solve solve) {
  std::vector<std::unique_ptr<Matcher>> matchers(team.size());
  team.monitor().set_total(count);
  team.for_ranges(count, piece, [&](size_t begin, size_t end, int member) {
    auto& matcher = matchers[member];
    if (!matcher) matcher = std::make_unique<Matcher>(settings, team.monitor());
    for (size_t k = begin; k < end; ++k) solve(*matcher, k);
    team.monitor().advance(end - begin);
  });
}

}  // namespace

Distance distance(Diagram a, Diagram b, const Settings& settings, std::vector<Pair>* pairs,
                  Monitor& monitor) {
  const Distance found = Matcher(settings, monitor).compare(a, b, pairs);
  monitor.poll();  // freeing a large workspace takes long too
  return found;
}

void paired_distances(Diagrams a, Diagrams b, const Settings& settings, double* out, Team& team) {
  share(a.size(), problems_per_piece(mean_size(a), mean_size(b)), settings, team,
        [&](Matcher& matcher, size_t k) { out[k] = matcher.compare(a[k], b[k]).value; });
}

void cross_distances(Diagrams a, Diagrams b, const Settings& settings, double* out, Team& team) {
  share(a.size() * b.size(), problems_per_piece(mean_size(a), mean_size(b)), settings, team,
        [&](Matcher& matcher, size_t k) {
          out[k] = matcher.compare(a[k / b.size()], b[k % b.size()]).value;
        });
}

void mutual_distances(Diagrams a, const Settings& settings, double* out, Team& team) {
  const size_t n = a.size();
  for (size_t i = 0; i < n; ++i) out[i * n + i] = 0;
  // Around a circle of the diagrams, each meets those up to half a turn ahead of it.
  share(n * (n - 1) / 2, problems_per_piece(mean_size(a), mean_size(a)), settings, team,
        [&](Matcher& matcher, size_t k) {
          const size_t i = k % n, j = (i + 1 + k / n) % n;
          out[i * n + j] = out[j * n + i] = matcher.compare(a[i], a[j]).value;
        });
}

}  // namespace isorips::matching
