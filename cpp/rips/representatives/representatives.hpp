// The simplices, cocycles and cycles behind the bars of a run that kept its history.
#pragma once

#include "rips/homology/gradient.hpp"
#include "rips/workspace.hpp"

namespace isorips {

// Chains for some of the bars of one dimension, end to end.
struct ChainList {
  explicit ChainList(Budget& budget) : chains(budget), bars(budget), ends(budget) {}

  Chain chains;
  Buffer<int64_t> bars, ends;  // for each: its bar's row, and where its simplices end
};

struct Representatives {
  explicit Representatives(Budget& budget)
      : birth_simplices(budget), death_simplices(budget), cocycles(budget), cycles(budget) {}

  Buffer<Vertex> birth_simplices, death_simplices;  // one for each bar, end to end
  ChainList cocycles, cycles;
};

// For each dimension up to maxdim, with chains for that many of its longest bars.
std::vector<Representatives> find_representatives(Workspace& workspace, Gradient* gradient,
                                                  size_t maxdim, size_t cocycles, size_t cycles);

// The cocycles alone, of that many of the longest among some bars of one dimension above 0.
void trace_cocycles(std::span<const Bar> bars, Workspace& workspace, Gradient& gradient,
                    size_t count, ChainList& out);

// Extends each cocycle of H1 over its bar's death edge, by the path through the highest vertex of
// that edge's link. That is how Ripser's order of triangles leaves it.
void add_death_edges(Workspace& workspace, Gradient* gradient, ChainList& cocycles);

}  // namespace isorips
