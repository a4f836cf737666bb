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
//
// A class that lives long would mark every edge across its hole, so it is set aside instead.
#include "rips/h1/loop_sweep.hpp"

#include <variant>

#include "rips/h1/edge_stream.hpp"
#include "rips/h1/forecast.hpp"
#include "rips/h1/loop_gradient.hpp"
#include "rips/h1/marks_only.hpp"
#include "rips/homology/classes.hpp"
#include "rips/long_classes/long_classes.hpp"

namespace isorips {
namespace {

template <class Field>
class LoopSweep {
 public:
  LoopSweep(const Space& space, Workspace& workspace, LoopGradient& gradient)
      : space_(space), work_(workspace), gradient_(gradient) {}

  void run() {
    work_.expect_more(3 * Space::steps(space_.size(), space_.cost()));
    space_.bare_edges(work_.team, births_);
    work_.sorter.sort(births_, work_.team);
    Edge* kept = births_.begin();
    for (const Edge& edge : births_) {
      work_.components.merge(edge) ? forest_.push_back(edge) : void(*kept++ = edge);
      pacer_.spend(64);
    }
    births_.truncate(kept);
    classes_.reset(work_.barcode);
    if (complete_ && !work_.barcode.keeps_history && work_.routes.sets_aside())
      long_classes_.emplace(*complete_, forest_, births_, work_);
    const size_t first_bar = work_.barcode.bars.size();

    for (Edge now = Edge::before(-kInf<double>); now.length < kInf<double>;) {
      if (!classes_.alive()) {
        if (born_ == births_.size()) break;
        now = {births_[born_].length, births_[born_].u, births_[born_].v - 1};  // just before it
      }
      if (steps_ >= work_.routes.review_interval())
        review({now.length, now.u, now.v + (now.v != kNone)});
      if (graph_) std::visit([&](auto& graph) { drop_zero_marks(graph); }, *graph_);
      Edge end = choose_end(now);
      if (choose_graph() && now.length > births_[0].length) end = choose_end(now);
      std::visit([&](auto& graph) { sweep_band(graph, now, end); }, *graph_);
      now = end;
    }
    classes_.finish();
    if (long_classes_) work_.barcode.merge_in(first_bar, long_classes_->bars());
    work_.expect_more(0);
  }

 private:
  struct Marked {
    Vertex u, v;
    Annotation annotation;  // of the edge from u to v
  };

  // The graph only ever moves on: from lists to the marks alone, and from either to bit matrices.
  bool choose_graph() {
    const Routes& routes = work_.routes;
    if (graph_ && std::holds_alternative<MarkedBits>(*graph_)) return false;
    const auto* lists = graph_ ? std::get_if<MarkedLists>(&*graph_) : nullptr;
    const LinkUsage usage = lists    ? lists->usage()
                            : graph_ ? std::get<MarksOnly>(*graph_).usage()
                                     : LinkUsage{};
    if (routes.bit_matrices(space_.size(), usage)) {
      start_graph<MarkedBits>(space_.size());
    } else if (graph_ && !lists) {
      return false;
    } else if (complete_ && routes.marks_only(stream_.degree(),
                                              2.0 * live_marks_.size() / (followed_.size() + 1))) {
      start_graph<MarksOnly>(*complete_);
    } else if (!graph_) {
      start_graph<MarkedLists>(space_.size());
    } else {
      return false;
    }
    return true;
  }

  template <class Graph, class Source>
  void start_graph(const Source& source) {
    Graph& graph =
        std::get<Graph>(graph_.emplace(std::in_place_type<Graph>, source, budget_, work_.team));
    for_each_polled(live_marks_.size(), work_.team.monitor(), [&](size_t i) {
      graph.connect(marks_[live_marks_[i]].u, marks_[live_marks_[i]].v, live_marks_[i]);
    });
    stream_.restart(!std::is_same_v<Graph, MarksOnly>);
  }

  // Accounts for the latest steps. Every edge before `now` has entered, and no other.
  void review(const Edge& now) {
    constexpr size_t kSample = 64;
    const size_t steps = std::exchange(steps_, 0);
    forecast_.update(steps, 2 * (births_.size() - born_) + classes_.alive());
    if (!long_classes_ || classes_.alive() > space_.size()) return;
    ClassId sample[kSample];
    size_t count = 0;
    for (size_t i = 0; i < kSample && !live_marks_.empty(); ++i) {
      const size_t place = (++samples_ * 0x9E3779B97F4A7C15 >> 32) * live_marks_.size() >> 32;
      Annotation& annotation = marks_[live_marks_[place]].annotation;
      if ((annotation = classes_.resolve(annotation)))
        sample[count++] = classes_.youngest(annotation);
    }
    long_classes_->charge({sample, count}, steps, classes_.alive());
    long_classes_->set_aside_costly(classes_, now);
  }

  template <class Graph>
  void sweep_band(Graph& graph, const Edge& now, const Edge& end) {
    for (size_t next = born_; next < births_.size() && !(end < births_[next]); ++next) {
      touch(births_[next].u), touch(births_[next].v);
    }
    stream_.start_band(followed_, now, end, missed_);
    catch_up(graph);
    for (Edge edge; stream_.next(edge);) {
      pacer_.spend(32);
      if (++steps_ >= 4 * work_.routes.review_interval()) review(edge);
      if (const auto next = stream_.upcoming(); next.size() > 12) graph.prefetch(next[4], next[12]);
      Mark mark = 0;
      if (born_ < births_.size() && edge == births_[born_]) {
        mark = add_mark(edge, classes_.create(edge, std::array{edge.u, edge.v}));
        gradient_.record_birth(edge);
        ++born_;
      } else if (!classes_.alive()) {
        if (born_ == births_.size()) break;
      } else if (touched_[edge.u] | touched_[edge.v]) {
        mark = fill_link(graph, edge);
      }
      graph.connect(edge.u, edge.v, mark);
    }
  }

  void touch(Vertex vertex) {
    if (!std::exchange(touched_[vertex], true)) followed_.push_back(vertex);
  }

  // Only the vertices that the other marks touch are still followed.
  template <class Graph>
  void drop_zero_marks(Graph& graph) {
    for (const Vertex vertex : followed_) touched_[vertex] = false;
    followed_.clear();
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
  }

  Edge choose_end(const Edge& now) {
    constexpr size_t kSample = 4;
    std::vector<Vertex> sample;
    const size_t unborn = births_.size() - born_;
    for (size_t i = 0; i < kSample; ++i) {
      if (!followed_.empty()) sample.push_back(followed_[i * followed_.size() / kSample]);
      if (unborn) sample.push_back(births_[born_ + i * unborn / (2 * kSample)].u);
    }
    return stream_.choose_end(sample, now);
  }

  template <class Graph>
  void catch_up(Graph& graph) {
    for (size_t i = 0; i < missed_.size(); ++i) {
      if (i + 12 < missed_.size()) graph.prefetch(missed_[i + 4], missed_[i + 12]);
      graph.connect(missed_[i].u, missed_[i].v, 0);
      pacer_.spend(32);
    }
    steps_ += missed_.size() / 4;
    missed_.clear();
  }

  // Fills in the triangles that enter with an edge, and returns its mark.
  template <class Graph>
  Mark fill_link(Graph& graph, const Edge& edge) {
    Vertex plain = read_link(graph, edge);
    if (apexes_.empty()) return 0;
    constexpr bool kMarksOnly = std::is_same_v<Graph, MarksOnly>;
    if constexpr (kMarksOnly) {
      if (plain == kNone) plain = graph.other_apex(edge, apexes_), steps_ += 8;
    } else if (follow_ends(edge)) {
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
    }
    if (!own) return 0;
    if constexpr (kMarksOnly) follow_ends(edge);
    gradient_.record_mark(edge, pivot.vertex, pivot.to_u, pivot.to_v);
    return add_mark(edge, own);
  }

  // Whether one end of the edge was not yet followed.
  bool follow_ends(const Edge& edge) {
    if (stream_.follows(edge.u) && stream_.follows(edge.v)) return false;
    const Vertex newcomer = stream_.follows(edge.u) ? edge.v : edge.u;
    stream_.follow(newcomer, edge, missed_);
    followed_.push_back(newcomer);
    pacer_.spend(space_.cost());
    steps_ += 16;
    return true;
  }

  // Fills apexes_, and returns a plain apex. One whose marks have become zero is plain.
  template <class Graph>
  Vertex read_link(Graph& graph, const Edge& edge) {
    apexes_.clear();
    Vertex plain = graph.link(edge, apexes_);
    steps_ += apexes_.size() / 2;
    Apex* kept = apexes_.begin();
    for (const Apex apex : apexes_) {
      bool live = marks_[apex.to_u].annotation.node | marks_[apex.to_v].annotation.node;
      if constexpr (std::is_same_v<Graph, MarksOnly>) {  // worth more work, as it spares a search
        const auto [first, second] = path_through(edge, apex);
        live = first.node != second.node || (first && field_.add(first.factor, second.factor));
      }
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

  Buffer<Edge> forest_{budget_}, births_{budget_};
  size_t born_ = 0;
  EdgeStream stream_{space_, work_};
  Buffer<Vertex> followed_{budget_};
  Buffer<uint8_t> touched_{budget_, space_.size(), false};  // true wherever a mark is
  Buffer<Edge> missed_{budget_};

  std::optional<std::variant<MarkedLists, MarksOnly, MarkedBits>> graph_;
  Buffer<Marked> marks_{budget_, 1, {}};
  Buffer<Mark> live_marks_{budget_};
  Buffer<Apex> apexes_{budget_};

  const CompleteSpace* complete_ = space_.complete();
  size_t steps_ = 0;  // since the last review
  uint64_t samples_ = 0;
  Forecast forecast_{work_};
  std::optional<LongClasses> long_classes_;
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
