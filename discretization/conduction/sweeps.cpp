// The sweeps of a Douglas step, as lines that form their own rows. The sweep along x also forms R(T), and the
// last sweep also updates the temperature, so a step passes over memory once for each axis.
#include "discretization/conduction/fused_adi_stepper.hpp"
#include "solvers/lines/solve.hpp"

namespace heptad::conduction {
namespace {

// Coefficients that are stored for every cell. Rows are heat flows.
struct FromFields {
  using Equation = Row<>;
  static constexpr bool is_stored = true;

  Conductances g;
  In capacities;

  template <int axis>
  HEPTAD_KERNEL const double& capacity(Index c) const {
    return at<axis>(capacities, c);
  }
  HEPTAD_KERNEL static double of_heat(Index /*c*/, double heat) { return heat; }

  // Returns the conductances to both neighbours along any axis, for a cell in a line along x.
  HEPTAD_KERNEL Pair couplings(Index c, int axis) const {
    return {at<0>(g.lower[axis], c), at<0>(g.lower[axis], c + unit(axis))};
  }

  // The right-hand side is `given` along x, and shift C `given` along the other axes.
  template <int axis>
  HEPTAD_KERNEL Row<> row(Index c, double shift, double given) const {
    const double mass = shift * capacity<axis>(c);
    const double lower = at<axis>(g.lower[axis], c);
    const double upper = at<axis>(g.lower[axis], c + unit(axis));
    return {-lower, mass + lower + upper, -upper, axis == 0 ? given : mass * given};
  }
  HEPTAD_KERNEL static void add_wall(Index /*c*/, Row<>& row, double conductance, double heat) {
    row.diagonal += conductance;
    row.rhs += heat;
  }
};

// Coefficients from tables along the axes. Rows are heat flows over the capacity, with factored bands.
struct FromAxes {
  using Equation = double;
  static constexpr bool is_stored = false;

  std::array<const Pair*, 3> rates;
  std::array<const UniformMaterials::Factor*, 3> factors;

  template <int axis>
  HEPTAD_KERNEL double capacity(Index c) const {
    constexpr int next = (axis + 1) % 3;
    constexpr int other = (axis + 2) % 3;
    return factors[axis][c[axis]].value * (factors[next][c[next]].value * factors[other][c[other]].value);
  }

  HEPTAD_KERNEL double of_heat(Index c, double heat) const {
    return heat * factors[0][c.i].inverse * (factors[1][c.j].inverse * factors[2][c.k].inverse);
  }
  HEPTAD_KERNEL Pair couplings(Index c, int axis) const { return rates[axis][c[axis]]; }

  template <int axis>
  HEPTAD_KERNEL static double row(Index /*c*/, double shift, double given) {
    return axis == 0 ? given : shift * given;
  }
  HEPTAD_KERNEL void add_wall(Index c, double& rhs, double /*conductance*/, double heat) const {
    rhs += of_heat(c, heat);
  }
};

template <int axis, class Coefficients, bool last, bool heated = false>
struct Sweep : Lines<axis, typename Coefficients::Equation> {
  using Equation = typename Coefficients::Equation;
  static constexpr bool may_be_distributed = true;
  static constexpr int sums = last ? 3 : 1;
  static constexpr int needs = (last ? 1 : 0) + (last && Coefficients::is_stored ? 1 : 0);

  // R(T) takes the old heat through every wall, and each sweep the change through its own two.
  static constexpr int first_side = axis == 0 ? 0 : 2 * axis;
  static constexpr int sides = axis == 0 ? side_count : 2;

  Sweep(const SweepFields& step_fields, SweepFaces walls, const Coefficients& coefficients)
      : fields(step_fields),
        materials(coefficients),
        held{walls.held.in(2 * axis), walls.held.in(2 * axis + 1)},
        walls_change(&walls.held != &walls.before) {
    for (int n = 0; n < sides; ++n) before[n] = walls.before.in(first_side + n);
  }

  HEPTAD_KERNEL Equation row(Index c) const {
    return materials.template row<axis>(c, fields.shift, axis == 0 ? heat_in(c) : at<axis>(fields.x, c));
  }

  // Returns R(T) without the walls.
  HEPTAD_KERNEL double heat_in(Index c) const {
    const auto rise_to = [&](Index neighbour) { return at<0>(old(), neighbour) - at<0>(old(), c); };
    double heat = heated ? materials.of_heat(c, at<0>(fields.source, c)) : 0;
    for (int normal = 0; normal < 3; ++normal) {
      const auto [lower, upper] = materials.couplings(c, normal);
      heat += lower * rise_to(c - unit(normal));
      heat += upper * rise_to(c + unit(normal));
    }
    return heat;
  }

  HEPTAD_KERNEL bool is_interior(Index c) const {
    bool interior = true;
    for (int n = 2; n < sides; ++n) interior = interior && !touches(c, n);
    return interior;
  }

  HEPTAD_KERNEL void apply_boundary(Index c, Equation& row) const {
    for (int n = 0; n < sides; ++n) {
      if (!touches(c, n)) continue;
      const bool own = n < 2;
      double heat = 0;
      if (axis == 0) heat = (own ? held[n] : before[n]).heat_in(c, old()[c]);
      if (axis != 0 && walls_change) heat = held[n].heat_in(c, old()[c]) - before[n].heat_in(c, old()[c]);
      materials.add_wall(c, row, own ? held[n].conductance[c] : 0, heat);
    }
  }

  HEPTAD_KERNEL void boundary_flux(Index c, int end, double x, LineSums& totals) const {
    if (held[end].exists()) totals.value[wall_heat_sum] += held[end].heat_after(c, old()[c], x);
  }

  // The last sweep needs the old temperature, and the capacity if that is stored.
  HEPTAD_KERNEL const double& need(Index c, int n) const {
    if constexpr (needs == 2) {
      if (n == 1) return materials.template capacity<axis>(c);
    }
    return at<axis>(old(), c);
  }

  HEPTAD_KERNEL double result(Index c, double x, const Needs& given, LineSums& totals) const {
    if (!last) return x;
    const double change = fields.scale * x;
    const double value = given[0] + change;
    const double capacity = needs == 2 ? given[1] : materials.template capacity<axis>(c);
    const auto [from, to] = fields.usual;
    const double beyond = std::fabs(value - 0.5 * (from + to)) - 0.5 * (to - from);
    totals.value[stored_sum] += capacity * change;
    totals.value[beyond_sum] += capacity * (0.5 * (beyond + std::fabs(beyond)));
    return value;
  }

  HEPTAD_KERNEL void store(Index c, double value) const {
    at<axis>(last ? fields.temperature : fields.x, c) = value;
  }

  HEPTAD_KERNEL void prefetch_row(Index c) const {
    prefetch(axis == 0 ? old()[c + unit(2)] : fields.x[c]);
    if constexpr (Coefficients::is_stored) {
      prefetch(materials.capacities[c]);
      for (int normal = axis; normal < (axis == 0 ? 3 : axis + 1); ++normal)
        prefetch(materials.g.lower[normal][c + unit(normal)]);
    }
  }
  void prefetch_result(Index c) const { prefetch((last ? fields.temperature : fields.x)[c]); }

  HEPTAD_KERNEL In old() const {
    const Out& t = fields.temperature;
    return {t.data, t.offset, t.row, t.plane};
  }

  HEPTAD_KERNEL bool touches(Index c, int n) const {
    const int normal = (first_side + n) / 2;
    return before[n].exists() &&
           c[normal] == (n % 2 == 0 ? fields.box.lo[normal] : fields.box.hi[normal] - 1);
  }

  SweepFields fields;
  Coefficients materials;
  std::array<SideFaces, 2> held;
  std::array<SideFaces, sides> before;
  bool walls_change;
};

template <class Coefficients>
void sweep_each(Context& context, LineSolver& solver, std::span<const LineSet> sets,
                const SweepFields& fields, SweepFaces walls, const Coefficients& materials) {
  if (fields.source.data == nullptr) {
    solver.solve(context, Sweep<0, Coefficients, false>(fields, walls, materials));
  } else {
    solver.solve(context, Sweep<0, Coefficients, false, true>(fields, walls, materials));
  }
  if (sets.back().axis == 1)
    return solver.solve(context, Sweep<1, Coefficients, true>(fields, walls, materials));
  if (sets.size() == 3) solver.solve(context, Sweep<1, Coefficients, false>(fields, walls, materials));
  solver.solve(context, Sweep<2, Coefficients, true>(fields, walls, materials));
}

}  // namespace

void sweep(Context& context, LineSolver& solver, std::span<const LineSet> sets, const SweepFields& fields,
           SweepFaces walls, const Conductances& faces, In capacity) {
  sweep_each(context, solver, sets, fields, walls, FromFields{faces, capacity});
}

void sweep(Context& context, LineSolver& solver, std::span<const LineSet> sets, const SweepFields& fields,
           SweepFaces walls, const UniformMaterials& materials) {
  sweep_each(context, solver, sets, fields, walls,
             FromAxes{{materials.rates(0), materials.rates(1), materials.rates(2)},
                      {materials.factors(0), materials.factors(1), materials.factors(2)}});
}

}  // namespace heptad::conduction
