// What the parts of one run share.
#pragma once

#include "rips/homology/components.hpp"
#include "rips/routes.hpp"

namespace isorips {

struct Workspace {
  Workspace(uint32_t field_size, Routes choices, Team& threads, Budget& memory)
      : prime(field_size), routes(choices), team(threads), budget(memory) {}

  // Progress is counted by the run only if it is the whole call.
  void expect(size_t steps) const {
    if (reports) team.monitor().set_total(steps);
  }
  void expect_more(uint64_t steps) const {
    if (reports) team.monitor().expect_more(steps);
  }
  void advance(size_t steps) const {
    if (reports) team.monitor().advance(steps);
  }

  uint32_t prime;
  Routes routes;
  Team& team;
  Budget& budget;
  bool reports = true;
  Barcode barcode{budget};
  Components components{budget};
  EdgeSorter sorter{budget};
};

}  // namespace isorips
