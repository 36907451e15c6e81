// The finite differences of a batch of options. They are taken in the prices themselves, so a value that is
// linear in them has no error. The value is assumed linear at the end of an axis, and constant on a barrier.
// Below three axes, a batch's members are the planes of one box; with three, a batch has one member.
#pragma once

#include <array>
#include <span>

#include "discretization/models/option/task.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad::option {

// The coefficients at each node of an axis, for each member. S is the price, or the variance.
struct AxisTable {
  // A stencil takes several columns, and its constant names the middle one.
  static constexpr int node = 0;
  static constexpr int alive = 1;      // 0 on a barrier, or on a peak that is held
  static constexpr int scale = 2;      // scales diffusion along the first axis: Heston's variance, or 1
  static constexpr int diffusion = 4;  // S^2 / 2 d2/dS2, or v / 2 d2/dv2
  static constexpr int drift = 8;      // S d/dS, or (theta - v) d/dv, on five nodes

  // A mixed derivative is the product of two axes' slopes, S d/dS. Along one diagonal it is the mean of two
  // products: one of forward slopes, and one of backward slopes.
  static constexpr int slope = 12;
  static constexpr int back_slope = 15;
  static constexpr int columns = 17;

  const double* data = nullptr;
  int count = 0;

  HEPTAD_KERNEL const double* column(int member, int which) const {
    return data + (member * columns + which) * count;
  }
};

// The operator of a batch at one step, as a view for kernels.
struct Operator {
  std::array<AxisTable, 3> tables;
  const double* times;  // for each member, when the step begins and ends
  const Rates* all_rates;
  int times_apart;  // from one member to the next
  int rates_apart;
  int stacked;  // 1 if planes are members, else 0

  HEPTAD_KERNEL int member(Index c) const { return c.k * stacked; }
  HEPTAD_KERNEL const Rates& rates(Index c) const { return all_rates[member(c) * rates_apart]; }
  HEPTAD_KERNEL double dt(Index c) const {
    const double* const own = times + member(c) * times_apart;
    return own[0] - own[1];
  }

  template <int axis>
  HEPTAD_KERNEL double entry(Index c, int column) const {
    return tables[axis].column(member(c), column)[c[axis]];
  }

  HEPTAD_KERNEL double discounting(Index c) const {
    return rates(c).interest * entry<0>(c, AxisTable::alive);
  }

  // The entry of Aa for the node at this offset. The first axis includes the discounting.
  template <int axis>
  HEPTAD_KERNEL double band(Index c, int offset) const {
    double sum = rates(c).drift[axis] * entry<axis>(c, AxisTable::drift + offset);
    if (offset == -2 || offset == 2) return sum;
    const double scale = axis == 0 ? entry<1>(c, AxisTable::scale) : 1;
    sum += rates(c).variance[axis] * scale * entry<axis>(c, AxisTable::diffusion + offset);
    return axis == 0 && offset == 0 ? sum - discounting(c) : sum;
  }
};

// The layout that all members of a batch share.
struct Shape {
  int axes;
  std::array<int, 3> counts;     // nodes per axis
  std::array<bool, 3> upwinded;  // such an axis has five bands
  bool one_diagonal;

  static Shape of(const Task& task);
  auto operator<=>(const Shape&) const = default;

  Box box(int members) const { return heptad::box_of(counts[0], counts[1], axes == 3 ? counts[2] : members); }
};

using Members = std::span<const Task* const>;

// What one member's differences along an axis depend on, besides the nodes.
struct AxisTerms {
  bool is_variance;
  double long_run_variance;
  std::array<bool, 2> ends_on_barrier;
  int diagonal;
  double drift;          // the mean up to maturity
  double central_drift;  // the mean variance times Task::central_limit
  bool may_upwind;
};

class Differences {
 public:
  Differences(Context& context, Members members);

  const Shape& shape() const { return shape_; }
  Box box() const { return shape_.box(static_cast<int>(members_.size())); }
  Operator at_step(std::size_t step) const;

  // Makes a boundary condition of each peak of the payoff that is being exercised, and frees the others.
  // Splitting off early exercise would converge slowly and erratically at such a single node.
  void hold_peaks(Context& context, bool may_exercise, In value, In payoff);

  // Gives the diffusion at each node its local volatility during a step.
  void localise(Context& context, std::size_t step);

 private:
  Shape shape_;
  Members members_;
  std::array<Buffer<AxisTerms>, 3> terms_;
  Buffer<Index> peaks_;
  Buffer<double> tables_;
  Buffer<double> times_;            // [member][step]
  Buffer<Rates> rates_;             // likewise, or one for each member
  Buffer<double> local_variances_;  // [member][node], as multiples of the step's variance
};

// Computes Task::central_limit, deciding on upwinding as on a mesh that is `coarsening` times as coarse.
std::array<double, 3> central_limits(const Problem& problem, const Nodes& nodes, double coarsening);

}  // namespace heptad::option
