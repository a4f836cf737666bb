// A start for the general solvers when most moves run along one line. They would be slow there,
// since long chains of points move together and many matchings tie.
//
// A linear function of dual norm 1 lengthens no move, so with the points replaced by its values,
// no cost rises. That problem is on a line, and its optimal duals are feasible for the true costs.
// Each of its pairs whose cost is unchanged is tight. Only the other pairs, and the points off the
// line, are left to settle.
#pragma once

#include "matching/side.hpp"

namespace isorips::matching {

class Projection {
 public:
  // Projects the points of both sides that lie near one line. Failing such a line, projects all
  // points if few moves are then shortened, and failing that returns false.
  bool take(const Side& a, const Side& b, double ground, Pacer& pacer);

  // The projected points, unmatched and ready for the solvers on a line. `row` is a point's place
  // in its own side.
  Side& a() { return a_; }
  Side& b() { return b_; }

  // Once they are matched optimally: gives their pairs and duals to the unmatched sides that were
  // taken. A point off the line gets a dual of minus infinity.
  void lift(const Cost& cost, Side& a, Side& b, Pacer& pacer);

  // Whether the points of `a` lie further from their line than those of `b`.
  bool a_is_wider() const { return a_is_wider_; }

  // The most that rounding has moved a projected point.
  double rounding() const { return rounding_; }

 private:
  struct Strip {
    Point origin, direction;  // the direction's largest coordinate is 1 in magnitude
    size_t axis;              // that coordinate
    double width;
    double spacing;  // along the axis, between the sampled points nearest to the line

    bool normalize();  // false if there is no direction
    double offset(const Point& point) const;
  };
  struct Range {
    double low, high;
  };

  static Strip fit(const Side& side);
  void aim(const Strip& strip, double ground);
  bool aim_across(const Side& a, const Side& b, double ground);
  void project(const Side& side, const Strip& strip, Side& line, Pacer& pacer);
  void set_duals(const Cost& cost, Pacer& pacer);

  Point origin_, slope_;  // a point's value is the dot product of slope_ and its way from origin_
  bool along_axis_, a_is_wider_;
  double rounding_;
  Side a_, b_;
  std::vector<std::pair<double, int>> values_;
  std::vector<Range> ranges_;
};

}  // namespace isorips::matching
