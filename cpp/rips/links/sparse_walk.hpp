// The matching of link_walk.hpp on a sparse graph.
//
// Bit rows cost the square of a neighbourhood, which is far more than a hub's neighbours have
// edges. So the links of the edges that a hub owns are kept as lists. Their pivot is the vertex of
// highest rank, and the vertices that it does not see are removed from the lowest rank up. A step
// then costs the lesser of a link's size and a vertex's degree.
#pragma once

#include "rips/homology/simplex_table.hpp"
#include "rips/links/link_walk.hpp"

namespace isorips {

class SparseWalk {
 public:
  SparseWalk(Budget& budget, Monitor& monitor) : budget_(budget), monitor_(monitor) {}

  void reset(const SparseGraph& graph, std::span<const Edge> edges, size_t maxdim);

  // As in LinkWalk, and always deep.
  Vertex walk(Vertex owner, Vertex other, Time time, CriticalList& out);
  Vertex partner(Simplex simplex, Time time, Vertex pivot);

 private:
  struct Member {
    Vertex vertex;
    uint32_t outer_mark;
  };
  // A simplex that partner() has passed through. Those of edges are numbered by their times.
  struct Branch {
    uint32_t number;
    Vertex pivot;
  };

  bool joined(Vertex a, Vertex b) const { return graph_->time(a, b) < time_; }
  uint32_t mark() const { return 2 * path_.size(); }
  void enter(size_t begin);
  void leave(size_t begin);
  template <class Visit>
  void for_each_joined(size_t begin, Vertex vertex, Visit visit);
  Vertex descend(size_t begin, CriticalList& out);
  Vertex find_pivot();

  Budget& budget_;
  Monitor& monitor_;
  Pacer pacer_{monitor_};
  LinkWalk<ProbeFrame<SparseGraph>> rows_{budget_, monitor_};
  const SparseGraph* graph_ = nullptr;
  std::span<const Edge> edges_;
  size_t maxdim_ = 0;
  Time time_ = 0;
  // The simplex in hand: the edge, then each vertex branched on, and the pivot that did not see it.
  Buffer<Vertex> path_{budget_}, pivots_{budget_};
  Buffer<Member> members_{budget_};  // the links of the path's simplices, end to end
  // mark() for the members of the last link, one more if its pivot sees them, and less for others.
  Buffer<uint32_t> marks_{budget_};
  SimplexTable<Branch, 2> branches_{2, budget_, monitor_};  // by the parent's number and a vertex
  uint32_t next_number_ = 0;
};

}  // namespace isorips
