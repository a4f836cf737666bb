// Many small problems of one kind, shared among a team. Each function checks its values, and
// throws std::invalid_argument.
#pragma once

#include <span>

#include "support/team.hpp"

namespace isorips::text {

// The column of each row in a cheapest assignment, for `count` matrices of n by n.
void cheapest_assignments(const double* costs, size_t count, size_t n, int32_t* columns,
                          Team& team);

// Matrix k is rows[k] by columns[k], and follows matrix k - 1. The plans lie in the same way.
void sinkhorn_plans(std::span<const double> costs, std::span<const int64_t> rows,
                    std::span<const int64_t> columns, double entropy, double* plans, Team& team);

// The orders of gsdm.hpp for `count` pairs of matrices, n by n and m by m, which share `zoom`.
void best_orders(const double* large, size_t n, const double* small, size_t m, const double* zoom,
                 size_t count, int32_t* large_orders, int32_t* small_orders, Team& team);

}  // namespace isorips::text
