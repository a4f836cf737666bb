// The reduction of the critical simplices.
//
// A critical simplex's boundary is the sum of its faces' annotations. If that is zero a class is
// born; otherwise its youngest class dies. A matched simplex's annotation follows from its
// partner, whose boundary is zero; it is found when first needed, and remembered.
#pragma once

#include <memory>

#include "rips/homology/classes.hpp"
#include "rips/homology/components.hpp"
#include "rips/links/matching.hpp"

namespace isorips {

template <class Field, class Graph>
class Reduction {
 public:
  Reduction(Field field, Matching<Graph>& matching, Components& components, Barcode& barcode,
            Budget& budget, Monitor& monitor)
      : field_(field),
        matching_(matching),
        components_(components),
        barcode_(barcode),
        budget_(budget),
        monitor_(monitor) {}

  void reset(size_t maxdim) {
    maxdim_ = maxdim;
    used_ = 0;
  }

  bool alive(size_t dimension) const {
    return dimension <= used_ && levels_[dimension - 1]->classes.alive();
  }

  // Takes the simplices of one edge from the front of a CriticalList, and returns where they end.
  const Vertex* add_edge(const Vertex* begin, const Vertex* end) {
    const Time time = begin[0];
    const Vertex* record = begin;
    for (size_t size = 0, next; size != SIZE_MAX; size = next) {  // lower dimensions first
      next = SIZE_MAX;
      for (record = begin; record != end && record[0] == begin[0]; record += record[1] + 2) {
        if (record[1] == size) add({record + 2, size}, time);
        if (record[1] > size) next = std::min<size_t>(next, record[1]);
      }
    }
    return record;
  }

  void finish() {
    for (size_t dimension = 1; dimension <= used_; ++dimension) {
      level(dimension).known.release();  // its room may serve the bars that never die
      level(dimension).classes.finish();
    }
  }

 private:
  struct Level {
    Level(Field field, size_t dimension, Budget& budget, Monitor& monitor)
        : classes(field, dimension, budget, monitor),
          known(dimension + 1, budget, monitor),
          births(budget) {}
    Classes<Field> classes;
    SimplexTable<Annotation> known;
    Buffer<Time> births;
  };
  // A coface whose faces are being added up; its vertices are the last in `cofaces_`.
  struct Task {
    uint32_t skipped;  // the face that this solves for, or kNone
    uint32_t next;
    Time time;
    Vertex u, v;  // the edge with which it enters
    size_t first_part;
  };

  Level& level(size_t dimension) {
    for (; used_ < dimension; ++used_) {
      if (levels_.size() == used_) {
        levels_.push_back(std::make_unique<Level>(field_, used_ + 1, budget_, monitor_));
      }
      levels_[used_]->classes.reset(barcode_);
      levels_[used_]->known.clear();
      levels_[used_]->births.clear();
    }
    return *levels_[dimension - 1];
  }

  void add(Simplex simplex, Time time) {
    const size_t dimension = simplex.size() - 1;
    const Edge& edge = matching_.edges()[time];
    pacer_.spend(64);
    if (dimension == 1) {
      if (components_.merge(edge)) return;
    } else if (alive(dimension - 1)) {
      Level& below = level(dimension - 1);
      if (below.classes.kill(boundary(simplex, time, below), edge, simplex)) return;
    }
    if (dimension > maxdim_) return;
    Level& own = level(dimension);
    own.known.insert(simplex.data(), own.classes.create(edge, simplex));
    own.births.push_back(time);
  }

  // The signed annotations of a simplex's faces. The search is deep, so its stack is explicit.
  std::span<Annotation> boundary(Simplex simplex, Time entry, Level& below) {
    const size_t size = simplex.size();
    const Time oldest = below.births[below.classes.oldest()];
    face_.resize(size - 1);
    parts_.clear();
    cofaces_.clear();
    cofaces_.append(simplex);
    tasks_.assign(1, task_for(kNone, entry));
    for (;;) {
      Task& task = tasks_.back();
      const Simplex coface(cofaces_.end() - size, size);
      if (task.next == size) {
        if (task.skipped == kNone) return parts_;
        const Annotation others = below.classes.sum(std::span(parts_).subspan(task.first_part));
        const Annotation solved = below.classes.scaled(others, alternate(field_, task.skipped + 1));
        write_face(coface, task.skipped, face_.data());
        below.known.insert(face_.data(), solved);
        parts_.resize(task.first_part);
        cofaces_.truncate(coface.data());
        tasks_.pop_back();
        add_part(solved, below);
        continue;
      }
      if (task.next++ == task.skipped) continue;
      write_face(coface, task.next - 1, face_.data());
      pacer_.spend(8 * size * size);
      const Vertex omitted = coface[task.next - 1];
      const bool older = omitted == task.u || omitted == task.v;
      const Time time = older ? entry_time(matching_.graph(), face_) : task.time;
      if (time < oldest) continue;
      if (const Annotation* known = below.known.find(face_.data())) {
        add_part(*known, below);
      } else if (const Vertex apex = matching_.partner(face_, time);
                 apex != kNone && !contains(face_, apex)) {
        const uint32_t place = write_coface(face_, apex, cofaces_.extend(size));
        tasks_.push_back(task_for(place, time));
      }  // otherwise it killed a class or is matched downward, and its annotation is zero
    }
  }

  Task task_for(uint32_t skipped, Time time) const {
    const Edge& edge = matching_.edges()[time];
    return {skipped, 0, time, edge.u, edge.v, parts_.size()};
  }

  // Gives the running task the annotation of the face that it last asked for.
  void add_part(Annotation annotation, Level& below) {
    if (!annotation) return;
    parts_.push_back(below.classes.scaled(annotation, alternate(field_, tasks_.back().next - 1)));
  }

  Field field_;
  Matching<Graph>& matching_;
  Components& components_;
  Barcode& barcode_;
  Budget& budget_;
  Monitor& monitor_;
  Pacer pacer_{monitor_};
  size_t maxdim_ = 0, used_ = 0;
  std::vector<std::unique_ptr<Level>> levels_;
  Buffer<Task> tasks_{budget_};
  Buffer<Vertex> cofaces_{budget_}, face_{budget_};
  Buffer<Annotation> parts_{budget_};
};

}  // namespace isorips
