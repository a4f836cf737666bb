// The marks alone, and with them the only edges that they can matter to: those that complete a
// triangle on a mark. In many dimensions that is a small share of a marked vertex's edges.
//
// For one band, a vertex that is needed gets three rows of bits: its edges that surely came before
// the band, those that may come before its end, and those that need not be queued again.
#pragma once

#include "rips/h1/edge_queue.hpp"
#include "rips/h1/marks_only.hpp"

namespace isorips {

class MarkedTriangles : public MarksOnly {
 public:
  MarkedTriangles(const CompleteSpace& space, EdgeQueue& queue, Workspace& workspace);

  // Queues the band from just after `now` to `end`, with its births. `vertices` are distinct, and
  // hold the ends of those and of every mark.
  void start_band(std::span<const Vertex> vertices, std::span<const Edge> births, const Edge& now,
                  const Edge& end);
  // Queues the later edges of the band that may complete a triangle on a new mark.
  void follow(const Edge& edge);

  Vertex link(const Edge& edge, Buffer<Apex>& marked);
  Vertex other_apex(const Edge& edge, std::span<const Apex> known);

 private:
  Word* past(Vertex vertex) { return &bits_[3 * rows_.words() * slots_of_rows_[vertex]]; }
  Word* within(Vertex vertex) { return past(vertex) + rows_.words(); }
  Word* settled(Vertex vertex) { return within(vertex) + rows_.words(); }
  bool has_rows(Vertex vertex) const { return slots_of_rows_[vertex] != kNone; }
  bool is_settled(Vertex end, Vertex other) {
    return has_rows(end) && has_bit(settled(end), other);
  }

  bool is_joined(const Edge& edge, Vertex end, Vertex w, const Word* earlier) const;
  void need_rows(Vertex vertex);
  size_t write_rows(Vertex vertex, Buffer<Edge>& scratch);
  void want_triangles(Vertex vertex, Vertex other);
  template <class Queued>
  void measure(Vertex vertex, const Word* row, const Edge& now, Queued queued,
               Buffer<LinkedEdge>& out);

  EdgeQueue& queue_;
  Workspace& work_;
  BitRows<Width::kVectors> rows_;
  double low_ = 0;  // the band's first length
  Edge end_{};
  Buffer<Word> bits_{work_.budget}, set_{work_.budget, rows_.words(), 0};
  Buffer<uint32_t> slots_of_rows_{work_.budget, space_.size(), kNone};
  Buffer<Vertex> with_rows_{work_.budget};
  Buffer<Edge> scratch_{work_.budget};
  Buffer<LinkedEdge> fresh_{work_.budget};
};

}  // namespace isorips
