// The numbering of a dense graph's vertices. Any order gives the same bars.
#pragma once

#include "rips/edges/edge.hpp"

namespace isorips {

// Sorts all the vertices, the most central first. If only some are to be landmarks, those are the
// most central and an even sample, and come first. Within each of these parts and the rest, every
// aligned run of 2^k vertices is then compact.
void order_vertices(std::span<Vertex> order, size_t landmarks, std::span<const Edge> edges,
                    Budget& budget, Monitor& monitor);

}  // namespace isorips
