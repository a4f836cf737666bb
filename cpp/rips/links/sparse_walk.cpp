#include "rips/links/sparse_walk.hpp"

namespace isorips {

void SparseWalk::reset(const SparseGraph& graph, std::span<const Edge> edges, size_t maxdim) {
  rows_.reset(graph, edges, maxdim);
  graph_ = &graph;
  edges_ = edges;
  maxdim_ = maxdim;
  marks_.clear();
  branches_.clear();
  next_number_ = edges.size();
}

Vertex SparseWalk::walk(Vertex owner, Vertex other, Time time, CriticalList& out) {
  if (!graph_->is_hub(owner)) return rows_.walk(owner, other, time, Reach::kDeep, out);
  if (marks_.empty()) marks_.assign(graph_->size(), 0);
  time_ = time;
  path_.assign(1, owner);
  members_.clear();
  graph_->for_each_neighbour(owner, time, [&](Vertex vertex, Time) {
    members_.push_back({vertex, 0});
    pacer_.spend(16);
  });
  const size_t end = members_.size();
  enter(0);
  for_each_joined(0, other, [&](Vertex vertex) {
    members_.push_back({vertex, 0});
    return true;
  });
  path_.push_back(other);
  const Vertex pivot = descend(end, out);
  leave(0);
  return pivot;
}

// Makes the members from `begin` on the last link.
void SparseWalk::enter(size_t begin) {
  for_each_polled(members_.size() - begin, monitor_, [&](size_t i) {
    Member& member = members_[begin + i];
    member.outer_mark = std::exchange(marks_[member.vertex], mark());
  });
}

void SparseWalk::leave(size_t begin) {
  for_each_polled(members_.size() - begin, monitor_, [&](size_t i) {
    marks_[members_[begin + i].vertex] = members_[begin + i].outer_mark;
  });
  members_.resize(begin);
}

// Visits the members of the last link that are joined to a vertex, until `visit` returns false.
template <class Visit>
void SparseWalk::for_each_joined(size_t begin, Vertex vertex, Visit visit) {
  const size_t end = members_.size(), degree = graph_->degree(vertex);
  if (degree > Routes::kHubRatio * (end - begin)) {
    for (size_t i = begin; i < end; ++i) {
      pacer_.spend(128);
      if (joined(vertex, members_[i].vertex) && !visit(members_[i].vertex)) return;
    }
    return;
  }
  const Vertex* neighbours = graph_->neighbours(vertex);
  const Time* times = graph_->times(vertex);
  for (size_t i = 0; i < degree && times[i] < time_; ++i) {
    pacer_.spend(16);
    if (marks_[neighbours[i]] >= mark() && !visit(neighbours[i])) return;
  }
}

// Takes the path's link from the members at `begin`, and returns its pivot.
Vertex SparseWalk::descend(size_t begin, CriticalList& out) {
  const size_t end = members_.size();
  if (begin == end) {
    out.push_back(time_);
    out.push_back(path_.size());
    out.append(path_);
    std::sort(out.end() - path_.size(), out.end());
    return kNone;
  }
  enter(begin);
  Vertex pivot = members_[begin].vertex;
  for_each_polled(end - begin, monitor_, [&](size_t i) {
    if (graph_->outranks(members_[begin + i].vertex, pivot)) pivot = members_[begin + i].vertex;
  });
  for_each_joined(begin, pivot, [&](Vertex seen) {
    ++marks_[seen];
    return true;
  });
  const bool last = path_.size() > maxdim_;  // then it matters only whether a link is empty
  for (size_t i = begin; i < end; ++i) {
    pacer_.spend(32);
    const Vertex next = members_[i].vertex;
    if (next == pivot || marks_[next] != mark()) continue;
    for_each_joined(begin, next, [&](Vertex vertex) {
      if (marks_[vertex] == mark() && graph_->outranks(next, vertex)) return true;
      members_.push_back({vertex, 0});
      return !last;
    });
    path_.push_back(next);
    if (!last || members_.size() == end) descend(end, out);
    path_.pop_back();
    members_.resize(end);
  }
  leave(begin);
  return pivot;
}

Vertex SparseWalk::partner(Simplex simplex, Time time, Vertex pivot) {
  const Edge& edge = edges_[time];
  if (!graph_->is_hub(graph_->owner(edge.u, edge.v))) return rows_.partner(simplex, time, pivot);
  time_ = time;
  path_.assign(1, edge.u);
  path_.push_back(edge.v);
  pivots_.assign(2, kNone);
  Branch branch{uint32_t(time), pivot};
  while (branch.pivot != kNone) {
    Vertex next = kNone;
    for (const Vertex vertex : simplex) {
      if (vertex == branch.pivot || contains(path_, vertex) || joined(vertex, branch.pivot))
        continue;
      if (next == kNone || graph_->outranks(next, vertex)) next = vertex;
    }
    if (next == kNone) break;
    path_.push_back(next);
    pivots_.push_back(branch.pivot);
    const Vertex key[] = {branch.number, next};
    const Branch* known = branches_.find(key);
    if (!known && next_number_ == kNone) throw std::bad_alloc();
    branch = known ? *known : *branches_.insert(key, {next_number_++, find_pivot()});
  }
  return branch.pivot;
}

// The pivot that descend() takes for the path, found from the path's vertex of least degree alone.
Vertex SparseWalk::find_pivot() {
  Vertex pivot = kNone;
  graph_->for_each_neighbour(graph_->least_joined(path_), time_, [&](Vertex vertex, Time) {
    pacer_.spend(128 * path_.size());
    if (pivot != kNone && graph_->outranks(pivot, vertex)) return;
    for (size_t i = 0; i < path_.size(); ++i) {
      const bool removed =
          i >= 2 && graph_->outranks(path_[i], vertex) && !joined(pivots_[i], vertex);
      if (removed || !joined(path_[i], vertex)) return;
    }
    pivot = vertex;
  });
  return pivot;
}

}  // namespace isorips
