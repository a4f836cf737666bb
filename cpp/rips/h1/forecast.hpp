// The progress of an H1 sweep: the steps that it has taken, and an estimate of those to come.
//
// Births and deaths come ever more slowly as the edges grow longer, so counting them would put
// nearly all the time in the last percent. Those left are expected at the pace of the latest steps.
#pragma once

#include "rips/workspace.hpp"

namespace isorips {

class Forecast {
 public:
  explicit Forecast(const Workspace& workspace) : work_(workspace) {}

  // After some more steps, with this many births and deaths still to come.
  void update(uint64_t steps, uint64_t events) {
    const Point now{steps_ += steps, events};
    if (steps_ >= 2 * newer_.steps) older_ = std::exchange(newer_, now);
    const double pace = (steps_ - older_.steps) / (older_.events - events + 1.0);
    work_.team.monitor().add_steps(steps);
    if (older_.steps) work_.expect_more(pace * events + 1);
  }

 private:
  struct Point {
    uint64_t steps = 0, events = 0;
  };

  const Workspace& work_;
  uint64_t steps_ = 0;
  Point older_, newer_;  // half of the steps or more have been taken since the older
};

}  // namespace isorips
