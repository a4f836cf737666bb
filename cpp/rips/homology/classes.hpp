// The homology classes of one dimension, and annotations: combinations of the live ones.
//
// Invariant: an annotation, once every dead class in it is replaced by its relation, is the class
// of its simplex among the live classes. A relation names only older classes, so replacement ends.
// It is done when an annotation is read, and the result is stored in its place.
#pragma once

#include "rips/barcode.hpp"
#include "support/list_pool.hpp"

namespace isorips {

// A multiple of a stored vector. Most simplices share their vector with a neighbour.
struct Annotation {
  uint32_t node = 0;  // node 0 is the zero vector
  Scalar factor = 1;

  explicit operator bool() const { return node != 0; }
};

template <class Field>
class Classes {
 public:
  Classes(Field field, uint32_t dimension, Budget& budget, Monitor& monitor)
      : field_(field), dimension_(dimension), budget_(budget), pacer_(monitor) {}

  void reset(Barcode& barcode) {
    barcode_ = &barcode;
    history_ = barcode.keeps_history ? &barcode.history(dimension_) : nullptr;
    pool_.clear();
    nodes_.assign(1, {});
    births_.clear();
    class_nodes_.clear();
    origins_.clear();
    dead_.clear();
    total_.clear();
    deaths_ = oldest_ = 0;
  }

  size_t alive() const { return births_.size() - deaths_; }
  // The oldest live class, if any is alive.
  ClassId oldest() const { return oldest_; }

  // The next live class after one, or the number of classes.
  ClassId next_alive(ClassId name) const {
    while (++name < births_.size() && has_bit(dead_.data(), name)) {
      if (!~dead_[name / 64]) name |= 63;
    }
    return name;
  }
  // Of an annotation that has just been resolved, and is not zero.
  ClassId youngest(Annotation annotation) const {
    return youngest(terms_of(annotation.node)).first;
  }

  Annotation scaled(Annotation annotation, Scalar factor) const {
    return {annotation.node, field_.multiply(annotation.factor, factor)};
  }

  // A new class, and the annotation of the simplex that makes it.
  Annotation create(const Edge& edge, Simplex cell) {
    const ClassId name = births_.size();
    if (name % Field::kPerBlock == 0) total_.push_back(0);
    if (name % 64 == 0) dead_.push_back(0);
    const Term unit{name / Field::kPerBlock, Field::unit(name % Field::kPerBlock)};
    births_.push_back(edge);
    class_nodes_.push_back(add_node({&unit, 1}));
    nodes_.back().live_class = true;
    if (history_) {
      history_->birth_cells.append(cell);
      std::fill_n(history_->death_cells.extend(cell.size() + 1), cell.size() + 1, kNone);
      history_->death_order.push_back(kNone);
    }
    return {class_nodes_.back()};
  }

  // The same annotation over live classes. It is false if that is zero.
  Annotation resolve(Annotation annotation) {
    if (!annotation) return {};
    if (nodes_[annotation.node].live_class) return annotation;
    if (nodes_[annotation.node].fresh_at != deaths_) refresh(annotation.node);
    const auto terms = terms_of(annotation.node);
    if (terms.empty()) return {};
    if (terms.size() > 1 || !std::has_single_bit(Field::support(terms[0].block))) return annotation;
    const auto [name, factor] = youngest(terms);  // one class: all its multiples share a node
    return {class_nodes_[name], field_.multiply(annotation.factor, factor)};
  }

  // The sum of `parts`, which are overwritten.
  Annotation sum(std::span<Annotation> parts) {
    parts = combine(parts);
    if (parts.size() <= 1) return parts.empty() ? Annotation{} : parts[0];
    const auto terms = add_up(parts);
    if (terms.empty()) return {};
    const uint32_t node = add_node(terms);
    set_origin(node, [&] { origins_.append(parts); });
    return resolve({node});
  }

  // Makes the sum of `parts` a boundary, of `cell`. If it was not zero its youngest class dies, and
  // the result is true.
  bool kill(std::span<Annotation> parts, const Edge& edge, Simplex cell) {
    parts = combine(parts);
    if (parts.empty()) return false;
    const auto terms = add_up(parts);
    if (terms.empty()) return false;
    const auto [name, factor] = youngest(terms);
    const Scalar scale = field_.negate(field_.invert(factor));
    size_t kept = 0;
    for (Term term : terms) {
      if (term.key == name / Field::kPerBlock) {
        term.block = Field::without(term.block, uint64_t{1} << name % Field::kPerBlock);
      }
      if (term.block) terms[kept++] = {term.key, field_.add_multiple(0, term.block, scale)};
    }
    record_relation(name, terms.first(kept), cell);
    retire(name, terms.first(kept));
    barcode_->add(dimension_, name, births_[name], edge);
    return true;
  }

  // Treats the oldest class as zero from now on, and adds no bar. A relation kills its youngest
  // class, so no younger bar changes.
  void set_aside_oldest() { retire(oldest_, {}); }

  // Adds the bars that never die.
  void finish() {
    for (ClassId name = oldest_; name < births_.size(); ++name) {
      if (!has_bit(dead_.data(), name)) barcode_->add(dimension_, name, births_[name], kNever);
      pacer_.spend(8);
    }
  }

 private:
  using Block = typename Field::Block;
  struct __attribute__((packed, aligned(4))) Term {
    uint32_t key;  // the block's number; terms are in no order
    Block block;
  };
  struct Node {
    typename ListPool<Term>::List terms;
    uint32_t fresh_at = 0;  // the count of deaths when it last held no dead class
    uint32_t origin = 0;    // a few older nodes of which it is the sum, if origin_size is not 0
    uint16_t origin_size = 0;
    bool live_class = false;
  };

  // Trades substitutions in one node against refreshing all that its origin leads to.
  static constexpr size_t kMostSubstitutions = 16;
  static constexpr size_t kLongestOrigin = 8;  // of a relation, in classes

  std::span<const Term> terms_of(uint32_t node) const { return pool_[nodes_[node].terms]; }

  uint64_t dead_places(const Term& term) const {
    const size_t first = size_t{term.key} * Field::kPerBlock;
    return dead_[first / 64] >> first % 64 & Field::support(term.block);
  }

  template <class Visit>
  static void for_each_class(const Term& term, uint64_t places, Visit&& visit) {
    for_each_bit(places, 0, [&](uint32_t place) {
      visit(term.key * Field::kPerBlock + place, Field::at(term.block, place));
    });
  }

  static std::pair<ClassId, Scalar> youngest(std::span<const Term> terms) {
    const Term last = *std::ranges::max_element(terms, {}, [](const Term& t) { return t.key; });
    const uint32_t place = std::bit_width(Field::support(last.block)) - 1;
    return {last.key * Field::kPerBlock + place, Field::at(last.block, place)};
  }

  void retire(ClassId name, std::span<const Term> relation) {
    set_bit(dead_.data(), name);
    nodes_[class_nodes_[name]].live_class = false;
    store(class_nodes_[name], relation, ++deaths_);
    if (name == oldest_) oldest_ = next_alive(name);
  }

  uint32_t add_node(std::span<const Term> terms) {
    if (nodes_.size() == INT32_MAX) throw std::bad_alloc();
    nodes_.push_back({});
    store(nodes_.size() - 1, terms, deaths_);
    return nodes_.size() - 1;
  }

  void store(uint32_t node, std::span<const Term> terms, uint32_t fresh_at) {
    pool_.assign(nodes_[node].terms, terms);
    nodes_[node].fresh_at = fresh_at;
  }

  // Resolves the parts, drops zeros, and merges multiples of one node.
  std::span<Annotation> combine(std::span<Annotation> parts) {
    size_t kept = 0;
    for (const Annotation raw : parts) {
      const Annotation part = resolve(raw);
      if (!part) continue;
      size_t same = 0;
      while (same < kept && parts[same].node != part.node) ++same;
      if (same == kept) {
        parts[kept++] = part;
      } else if (!(parts[same].factor = field_.add(parts[same].factor, part.factor))) {
        parts[same] = parts[--kept];
      }
    }
    return parts.first(kept);
  }

  // Adds a multiple to the running total.
  void accumulate(std::span<const Term> terms, Scalar factor) {
    uint32_t* touched = touched_.extend(terms.size());
    Block* total = total_.data();
    for (const Term& term : terms) {
      *touched = term.key;
      touched += !total[term.key];
      total[term.key] = field_.add_multiple(total[term.key], term.block, factor);
    }
    touched_.truncate(touched);
    pacer_.spend(2 * terms.size() + 8);
  }

  // Empties the running total into scratch.
  std::span<Term> take_total() {
    taken_.resize(touched_.size());
    size_t count = 0;
    for (const uint32_t key : touched_) {
      taken_[count] = {key, total_[key]};
      count += std::exchange(total_[key], 0) != 0;
    }
    touched_.clear();
    return {taken_.data(), count};
  }

  std::span<Term> add_up(std::span<const Annotation> parts) {
    for (const Annotation part : parts) accumulate(terms_of(part.node), part.factor);
    return take_total();
  }

  // Replaces the dead classes of a node, after refreshing the nodes that this needs. Where many
  // have died it is cheaper to add up the node's origin again than to substitute each one.
  void refresh(uint32_t root) {
    stack_.push_back(root);
    while (!stack_.empty()) {
      const uint32_t node = stack_.back();
      const size_t depth = stack_.size();
      const size_t dead = nodes_[node].fresh_at == deaths_ ? 0 : count_dead(node);
      const auto origin = dead > kMostSubstitutions ? origin_of(node) : std::span<Annotation>{};
      const auto need = [&](uint32_t other) {
        if (nodes_[other].fresh_at != deaths_ && nodes_[other].terms.size) stack_.push_back(other);
      };
      for (const Annotation part : origin) need(part.node);
      if (dead && origin.empty()) {
        for (const Term& term : terms_of(node)) {
          for_each_class(term, dead_places(term),
                         [&](ClassId name, Scalar) { need(class_nodes_[name]); });
        }
      }
      if (stack_.size() > depth) continue;
      stack_.pop_back();
      if (!origin.empty()) {
        store(node, add_up(origin), deaths_);
      } else if (dead) {
        substitute(node);
      }
      nodes_[node].fresh_at = deaths_;
    }
  }

  size_t count_dead(uint32_t node) {
    size_t dead = 0;
    for (const Term& term : terms_of(node)) dead += std::popcount(dead_places(term));
    pacer_.spend(2 * nodes_[node].terms.size + 8);
    return dead;
  }

  std::span<Annotation> origin_of(uint32_t node) {
    return {origins_.data() + nodes_[node].origin, nodes_[node].origin_size};
  }

  // The node is the sum of the parts that `write` appends.
  template <class Write>
  void set_origin(uint32_t node, Write write) {
    if (origins_.size() >= INT32_MAX) return;
    nodes_[node].origin = origins_.size();
    write();
    nodes_[node].origin_size = origins_.size() - nodes_[node].origin;
  }

  void substitute(uint32_t node) {
    accumulate(terms_of(node), 1);
    for (const Term& term : terms_of(node)) {
      const uint64_t dead = dead_places(term);
      total_[term.key] = Field::without(total_[term.key], dead);
      for_each_class(term, dead, [&](ClassId name, Scalar factor) {
        accumulate(terms_of(class_nodes_[name]), factor);
      });
    }
    store(node, take_total(), deaths_);
  }

  void record_relation(ClassId name, std::span<const Term> relation, Simplex cell) {
    const auto for_each_older = [&](auto visit) {
      for (const Term& term : relation) for_each_class(term, Field::support(term.block), visit);
    };
    size_t length = 0;
    for (const Term& term : relation) length += std::popcount(Field::support(term.block));
    if (length > 0 && length <= kLongestOrigin) {
      set_origin(class_nodes_[name], [&] {
        for_each_older([&](ClassId older, Scalar factor) {
          origins_.push_back({class_nodes_[older], factor});
        });
      });
    }
    if (!history_) return;
    std::ranges::copy(cell, &history_->death_cells[name * cell.size()]);
    history_->death_order[name] = deaths_;
    for_each_older([&](ClassId older, Scalar factor) {
      history_->relations.push_back({older, name, factor});
    });
  }

  Field field_;
  uint32_t dimension_;
  Budget& budget_;
  Pacer pacer_;
  Barcode* barcode_ = nullptr;
  History* history_ = nullptr;

  ListPool<Term> pool_{budget_};
  Buffer<Node> nodes_{budget_};
  Buffer<Annotation> origins_{budget_};
  Buffer<Edge> births_{budget_};
  Buffer<uint32_t> class_nodes_{budget_};  // a class itself while it lives, then its relation
  Buffer<Word> dead_{budget_};
  uint32_t deaths_ = 0;
  ClassId oldest_ = 0;

  Buffer<Block> total_{budget_};  // zero between operations
  Buffer<uint32_t> touched_{budget_}, stack_{budget_};
  Buffer<Term> taken_{budget_};
};

}  // namespace isorips
