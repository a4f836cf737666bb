// For H1 the link algorithm can skip nearly every edge.
//
// Classes are born at the bare edges, which the space finds first. Any other edge uv has the
// annotation of the path u-w-v through any w of its link, and where two such paths differ a class
// dies. If no edge at u or v has an annotation, all paths give zero and nothing happens. So
// annotations are kept up to date, and only the vertices that they touch are followed.
//
// Invariant: both ends of a marked edge are followed, and the graph has every past edge of a
// followed vertex. The part of a link that touches marks is therefore exact, even if u or v is not
// followed; when that part matters, both are followed before the rest is read.
#include "rips/h1/loop_sweep.hpp"

#include <optional>

#include "rips/h1/edge_stream.hpp"
#include "rips/h1/loop_gradient.hpp"
#include "rips/h1/marked_graphs.hpp"
#include "rips/homology/classes.hpp"

namespace isorips {
namespace {

template <class Field>
class LoopSweep {
 public:
  LoopSweep(const Space& space, Workspace& workspace, LoopGradient& gradient)
      : space_(space), work_(workspace), gradient_(gradient) {}

  void run() {
    space_.bare_edges(work_.team, births_);
    work_.sorter.sort(births_, work_.team);
    Edge* kept = births_.begin();
    for (const Edge& edge : births_) {
      if (!work_.components.merge(edge)) *kept++ = edge;
      pacer_.spend(64);
    }
    births_.truncate(kept);
    work_.expect(2 * births_.size());
    classes_.reset(work_.barcode);

    for (Edge now = Edge::before(-kInf<double>); now.length < kInf<double>;) {
      if (!classes_.alive()) {
        if (born_ == births_.size()) break;
        now = {births_[born_].length, births_[born_].u, births_[born_].v - 1};  // just before it
      }
      choose_rows();
      now = bits_ ? sweep_band(*bits_, now) : sweep_band(*lists_, now);
    }
    work_.advance(classes_.alive());
    classes_.finish();
  }

 private:
  struct Marked {
    Vertex u, v;
    Annotation annotation;  // of the edge from u to v
  };

  void choose_rows() {
    const uint64_t n = space_.size();
    if (bits_) return;
    if (work_.routes.bit_matrices(n, lists_ ? lists_->calls() : 0, lists_ ? lists_->work() : 0)) {
      bits_.emplace(n, budget_, work_.team);
      if (!lists_) return;
      lists_->for_each_edge([&](Vertex u, Vertex v, Mark mark) {
        bits_->connect(u, v, marks_[mark].annotation ? mark : 0);
      });
      lists_.reset();
    } else if (!lists_) {
      lists_.emplace(n, budget_, work_.team);
    }
  }

  // Returns where the band ended.
  template <class Graph>
  Edge sweep_band(Graph& graph, const Edge& now) {
    const Edge end = plan_band(graph, now);
    stream_.start_band(followed_, now, end, missed_);
    catch_up(graph);
    for (Edge edge; stream_.next(edge);) {
      pacer_.spend(32);
      if (const auto next = stream_.upcoming(); next.size() > 12) graph.prefetch(next[4], next[12]);
      Mark mark = 0;
      if (born_ < births_.size() && edge == births_[born_]) {
        mark = add_mark(edge, classes_.create(edge, std::array{edge.u, edge.v}));
        gradient_.record_birth(edge);
        ++born_;
        work_.advance(1);
      } else if (!classes_.alive()) {
        if (born_ == births_.size()) break;
      } else if (touched_[edge.u] | touched_[edge.v]) {
        mark = fill_link(graph, edge);
      }
      graph.connect(edge.u, edge.v, mark);
    }
    return end;
  }

  // Drops the marks that have become zero. Chooses the band's end, and the vertices to follow:
  // those that marks touch, and the ends of the band's births.
  template <class Graph>
  Edge plan_band(Graph& graph, const Edge& now) {
    for (const Vertex vertex : followed_) touched_[vertex] = false;
    followed_.clear();
    const auto touch = [&](Vertex vertex) {
      if (!std::exchange(touched_[vertex], true)) followed_.push_back(vertex);
    };
    const bool crowded = classes_.alive() > space_.size();  // all are touched: not worth the look
    Mark* kept = live_marks_.begin();
    for (const Mark mark : live_marks_) {
      Marked& marked = marks_[mark];
      pacer_.spend(32);
      if (!crowded)
        marked.annotation = classes_.alive() ? classes_.resolve(marked.annotation) : Annotation{};
      if (marked.annotation) {
        *kept++ = mark;
        touch(marked.u), touch(marked.v);
      } else {
        graph.unmark(marked.u, marked.v);
      }
    }
    live_marks_.truncate(kept);

    constexpr size_t kSample = 4;
    std::vector<Vertex> sample;
    const size_t unborn = births_.size() - born_;
    for (size_t i = 0; i < kSample; ++i) {
      if (!followed_.empty()) sample.push_back(followed_[i * followed_.size() / kSample]);
      if (unborn) sample.push_back(births_[born_ + i * unborn / (2 * kSample)].u);
    }
    const Edge end = stream_.choose_end(sample, now);
    for (size_t next = born_; next < births_.size() && !(end < births_[next]); ++next) {
      touch(births_[next].u), touch(births_[next].v);
    }
    return end;
  }

  template <class Graph>
  void catch_up(Graph& graph) {
    for (size_t i = 0; i < missed_.size(); ++i) {
      if (i + 12 < missed_.size()) graph.prefetch(missed_[i + 4], missed_[i + 12]);
      graph.connect(missed_[i].u, missed_[i].v, 0);
      pacer_.spend(32);
    }
    missed_.clear();
  }

  // Fills in the triangles that enter with an edge, and returns its mark.
  template <class Graph>
  Mark fill_link(Graph& graph, const Edge& edge) {
    Vertex plain = read_link(graph, edge);
    if (apexes_.empty()) return 0;
    if (!stream_.follows(edge.u) || !stream_.follows(edge.v)) {
      const Vertex newcomer = stream_.follows(edge.u) ? edge.v : edge.u;
      stream_.follow(newcomer, edge, missed_);
      followed_.push_back(newcomer);
      pacer_.spend(space_.cost());
      catch_up(graph);
      plain = read_link(graph, edge);
    }
    const Apex pivot = plain != kNone ? Apex{plain, 0, 0} : apexes_.pop_back();
    std::array path = path_through(edge, pivot);
    const Annotation own = classes_.sum(path);
    for (const Apex& apex : apexes_) {
      const auto [first, second] = path_through(edge, apex);
      std::array loop{first, second, classes_.scaled(own, field_.negate(1))};
      Vertex triangle[3];
      write_coface(std::array{edge.u, edge.v}, apex.vertex, triangle);
      if (!classes_.kill(loop, edge, triangle)) continue;
      gradient_.record_pivot(edge, pivot.vertex);
      work_.advance(1);
    }
    if (!own) return 0;
    gradient_.record_mark(edge, pivot.vertex, pivot.to_u, pivot.to_v);
    return add_mark(edge, own);
  }

  // Fills apexes_, and returns a plain apex. One whose marks have become zero is plain.
  template <class Graph>
  Vertex read_link(Graph& graph, const Edge& edge) {
    apexes_.clear();
    Vertex plain = graph.link(edge.u, edge.v, apexes_);
    Apex* kept = apexes_.begin();
    for (const Apex apex : apexes_) {
      const bool live = marks_[apex.to_u].annotation.node | marks_[apex.to_v].annotation.node;
      *kept = apex;
      kept += live;
      plain = std::min(plain, apex.vertex | -Vertex{live});
    }
    apexes_.truncate(kept);
    return plain;
  }

  std::array<Annotation, 2> path_through(const Edge& edge, const Apex& apex) {
    const auto step = [&](Mark mark, bool backward) {
      Annotation& annotation = marks_[mark].annotation;
      annotation = classes_.resolve(annotation);
      return classes_.scaled(annotation, alternate(field_, backward));
    };
    return {step(apex.to_u, apex.vertex < edge.u), step(apex.to_v, apex.vertex > edge.v)};
  }

  Mark add_mark(const Edge& edge, Annotation annotation) {
    if (marks_.size() == kNone) throw std::bad_alloc();
    touched_[edge.u] = touched_[edge.v] = true;
    live_marks_.push_back(marks_.size());
    marks_.push_back({edge.u, edge.v, annotation});
    return live_marks_.back();
  }

  const Space& space_;
  Workspace& work_;
  LoopGradient& gradient_;
  Budget& budget_ = work_.budget;
  Pacer pacer_{work_.team.monitor()};
  Field field_{work_.prime};
  Classes<Field> classes_{field_, 1, budget_, work_.team.monitor()};

  Buffer<Edge> births_{budget_};
  size_t born_ = 0;
  EdgeStream stream_{space_, work_};
  Buffer<Vertex> followed_{budget_};
  Buffer<uint8_t> touched_{budget_, space_.size(), false};  // true wherever a mark is
  Buffer<Edge> missed_{budget_};

  std::optional<MarkedLists> lists_;
  std::optional<MarkedBits> bits_;
  Buffer<Marked> marks_{budget_, 1, {}};
  Buffer<Mark> live_marks_{budget_};
  Buffer<Apex> apexes_{budget_};
};

}  // namespace

std::unique_ptr<Gradient> sweep_loops(const Space& space, Workspace& workspace) {
  auto gradient = std::make_unique<LoopGradient>(space, workspace);
  if (workspace.prime == 2) {
    LoopSweep<Binary>(space, workspace, *gradient).run();
  } else {
    LoopSweep<Prime>(space, workspace, *gradient).run();
  }
  return gradient;
}

}  // namespace isorips
