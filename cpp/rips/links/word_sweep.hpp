// H0 and H1 over Z/2 of a graph whose links, and whose annotations, are each one machine word.
//
// Every edge's annotation is kept up to date, with a bit for each live class. An edge uv that is
// not bare has the annotation of the path u-w-v, for any w in its link. Where two such paths
// differ, the youngest class in the difference dies, and is replaced everywhere by the others.
#pragma once

#include "rips/workspace.hpp"

namespace isorips {

// `edges` are sorted, on at most 64 vertices. Returns false, having done nothing, if more than 64
// classes live at once.
bool sweep_in_words(std::span<const Edge> edges, Workspace& workspace);

}  // namespace isorips
