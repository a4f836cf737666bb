// For H1 the link algorithm can skip nearly every edge.
//
// Classes are born at the bare edges, which the space finds first. Any other edge uv has the
// annotation of the path u-w-v through any w of its link, and where two such paths differ a class
// dies. If no edge at u or v has an annotation, all paths give zero and nothing happens. So
// annotations are kept up to date, and only the vertices that they touch are followed.
//
// Invariant: both ends of a marked edge are followed. A graph that holds plain edges has every past
// edge of a followed vertex. The part of a link that touches marks is therefore exact, even if u or
// v is not followed; when that part matters, both are followed before the rest is read.
//
// A class that lives long would mark every edge across its hole, so it is set aside instead.
#include "rips/h1/loop_sweep.hpp"

#include <variant>

#include "rips/h1/edge_stream.hpp"
#include "rips/h1/forecast.hpp"
#include "rips/h1/loop_gradient.hpp"
#include "rips/h1/marked_triangles.hpp"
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
      if (steps_ >= review_interval_) review({now.length, now.u, now.v + (now.v != kNone)});
      if (graph_) std::visit([&](auto& graph) { drop_zero_marks(graph); }, *graph_);
      choose_graph();
      const Edge end = choose_end(now);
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

  // The graph changes at most once, to bit matrices.
  void choose_graph() {
    const Routes& routes = work_.routes;
    const size_t n = space_.size();
    const auto outgrown = [&]<class Graph>(const Graph& graph) {
      if constexpr (std::is_same_v<Graph, MarkedBits>) {
        return false;
      } else if (std::is_same_v<Graph, MarkedTriangles>) {
        return routes.outgrows_triangles(n, graph.usage());
      } else {
        return routes.outgrows_lists(n, graph.usage()) ||
               (complete_ &&
                routes.outgrows_neighbourhoods(n, stream_.degree(), live_marks_.size()));
      }
    };
    if (graph_ ? std::visit(outgrown, *graph_) : routes.bit_matrices(n, long_classes_.has_value()))
      return start_graph<MarkedBits>(n, budget_, work_.team);
    if (graph_) return;
    if (!complete_) return start_graph<MarkedLists>(n, budget_, work_.team);
    if (routes.triangles(complete_->is_matrix()))
      return start_graph<MarkedTriangles>(*complete_, queue_, work_);
    return start_graph<MarksOnly>(*complete_, budget_, work_.team);
  }

  template <class Graph, class... Arguments>
  void start_graph(Arguments&&... arguments) {
    Graph& graph = std::get<Graph>(graph_.emplace(std::in_place_type<Graph>, arguments...));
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
    size_t last = born_;
    for (; last < births_.size() && !(end < births_[last]); ++last)
      touch(births_[last].u), touch(births_[last].v);
    size_t edge_steps = 1;
    if constexpr (std::is_same_v<Graph, MarkedTriangles>) {
      steps_ += followed_.size() * space_.size() / 1024;
      edge_steps = 2;
      graph.start_band(followed_, {births_.data() + born_, last - born_}, now, end);
    } else {
      const bool linked = std::is_same_v<Graph, MarksOnly> && links_ahead(stream_.degree());
      edge_steps += linked ? stream_.degree() / 64 : 0;
      stream_.start_band(followed_, now, end, linked, missed_);
      catch_up(graph);
    }

    for (LinkedEdge edge{}; queue_.next(edge);) {
      pacer_.spend(32);
      if ((steps_ += edge_steps) >= 4 * review_interval_) review(edge);
      if (const auto next = queue_.upcoming(); next.size() > 12) graph.prefetch(next[4], next[12]);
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
    const bool crowded = classes_.alive() > space_.size();  // all are touched: not worth the look
    const auto is_live = [&](Mark mark) { return bool(marks_[mark].annotation); };
    for_each_polled(crowded ? 0 : live_marks_.size(), work_.team.monitor(), [&](size_t i) {
      Marked& marked = marks_[live_marks_[i]];
      marked.annotation = classes_.alive() ? classes_.resolve(marked.annotation) : Annotation{};
      if constexpr (std::is_same_v<Graph, MarkedBits>) {
        if (!marked.annotation) graph.unmark(marked.u, marked.v);
      }
    });
    if constexpr (std::is_base_of_v<MarksOnly, Graph>) graph.keep_marks(followed_, is_live);
    live_marks_.truncate(keep_if(live_marks_.begin(), live_marks_.end(), is_live));
    for (const Vertex vertex : followed_) touched_[vertex] = false;
    followed_.clear();
    for_each_polled(live_marks_.size(), work_.team.monitor(), [&](size_t i) {
      touch(marks_[live_marks_[i]].u), touch(marks_[live_marks_[i]].v);
    });
  }

  Edge choose_end(const Edge& now) {
    constexpr size_t kSample = 4;
    std::vector<Vertex> sample;
    const size_t unborn = births_.size() - born_;
    for (size_t i = 0; i < kSample; ++i) {
      if (!followed_.empty()) sample.push_back(followed_[i * followed_.size() / kSample]);
      if (unborn) sample.push_back(births_[born_ + i * unborn / (2 * kSample)].u);
    }
    return stream_.choose_end(sample, now, [&](double degree) {
      if (std::holds_alternative<MarkedTriangles>(*graph_))
        return Routes::band_of_triangles(degree);
      if (!std::holds_alternative<MarksOnly>(*graph_) || links_ahead(degree))
        return Routes::band_of_neighbourhoods(degree);
      return Routes::band_without_past(degree, followed_.size() + unborn);
    });
  }

  bool links_ahead(double degree) const {
    return work_.routes.links_ahead(degree, 2.0 * live_marks_.size() / (followed_.size() + 1));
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
  Mark fill_link(Graph& graph, const LinkedEdge& edge) {
    Vertex plain = read_link(graph, edge);
    if (apexes_.empty()) return 0;
    constexpr bool kMarksOnly = std::is_base_of_v<MarksOnly, Graph>;
    if constexpr (kMarksOnly) {
      if (plain == kNone && edge.apexes[0] == kNone)
        plain = graph.other_apex(edge, apexes_), steps_ += 8;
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
    if constexpr (std::is_same_v<Graph, MarkedTriangles>) {
      touch(edge.u), touch(edge.v);
      graph.follow(edge);
    } else if (kMarksOnly) {
      follow_ends(edge);
    }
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
  Vertex read_link(Graph& graph, const LinkedEdge& edge) {
    apexes_.clear();
    if constexpr (std::is_same_v<Graph, MarksOnly>) {
      if (edge.apexes[0] != kNone) return graph.known_link(edge, apexes_);
    }
    Vertex plain = graph.link(edge, apexes_);
    steps_ += apexes_.size() / 2;
    Apex* kept = apexes_.begin();
    for (const Apex apex : apexes_) {
      bool live = marks_[apex.to_u].annotation.node | marks_[apex.to_v].annotation.node;
      if constexpr (std::is_base_of_v<MarksOnly,
                                      Graph>) {  // worth more work, as it spares a search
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
  EdgeQueue queue_{work_};
  EdgeStream stream_{space_, queue_, work_};
  Buffer<Vertex> followed_{budget_};
  Buffer<uint8_t> touched_{budget_, space_.size(), false};  // true wherever a mark is
  Buffer<Edge> missed_{budget_};

  std::optional<std::variant<MarkedLists, MarksOnly, MarkedTriangles, MarkedBits>> graph_;
  Buffer<Marked> marks_{budget_, 1, {}};
  Buffer<Mark> live_marks_{budget_};
  Buffer<Apex> apexes_{budget_};

  const CompleteSpace* complete_ = space_.complete();
  const size_t review_interval_ = work_.routes.review_interval(space_.size());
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
