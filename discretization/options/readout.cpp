#include "discretization/options/readout.hpp"

#include "discretization/options/lagrange.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

using Stencil = Lagrange<Readout::points>;

std::vector<Stencil> stencils_of(const Task& task) {
  const Market& market = task.problem->market;
  std::vector<Stencil> stencils;
  stencils.reserve(market.axes());
  for (int a = 0; a < market.axes(); ++a)
    stencils.push_back(
        Stencil::around(task.nodes[a].data(), box_of(task.nodes).extent(a), market.today()[a]));
  return stencils;
}

HEPTAD_KERNEL void copy_patch(Count n, Box patch, const Index* corners, In value, double* patches) {
  patches[n] = value[corners[n / patch.size()] + patch.cell(static_cast<unsigned>(n % patch.size()))];
}

// patch_at(steps before today) points at the values.
template <class PatchAt>
Figures figures_of(const Task& task, Box patch, PatchAt patch_at) {
  const std::vector<Stencil> stencils = stencils_of(task);
  const auto derivative = [&](Index orders, int steps_before = 0) {
    double sum = 0;
    for (int n = 0; n < patch.size(); ++n) {
      const Index c = patch.cell(n);
      double term = patch_at(steps_before)[n];
      for (int a = 0; a < std::ssize(stencils); ++a) term *= stencils[a].weights[orders[a]][c[a]];
      sum += term;
    }
    return sum;
  };

  const Market& market = task.problem->market;
  Figures figures;
  figures[Figures::price] = derivative({});
  for (int a = 0; a < market.asset_count(); ++a) {
    figures[Figures::delta + a] = derivative(unit(a));
    figures[Figures::gamma + a] = derivative(2 * unit(a));
    for (int b = 0; b < a; ++b) figures[Figures::cross_gamma + pair_of(b, a)] = derivative(unit(a) + unit(b));
  }
  if (market.heston) figures[Figures::vega] = 2 * std::sqrt(market.heston->v0) * derivative(unit(1));

  const auto last = task.calendar.steps.rbegin();
  const std::array<double, Readout::times> t{0, last[0].dt, last[0].dt + last[1].dt};
  const Lagrange<Readout::times> in_time(t.data(), 0, 0);
  for (int n = 0; n < Readout::times; ++n)
    figures[Figures::theta] += in_time.weights[1][n] * derivative({}, n);
  return figures;
}

}  // namespace

Readout::Readout(Context& context, Members members) : members_(members), patch_(heptad::box_of(1)) {
  const int axes = members[0]->problem->market.axes();
  for (int a = 0; a < axes; ++a) patch_ = patch_.with(a, 0, points);
  std::vector<Index> corners;
  for (const Task* task : members) {
    Index corner{0, 0, static_cast<int>(corners.size())};
    const std::vector<Stencil> stencils = stencils_of(*task);
    for (int a = 0; a < axes; ++a) corner = corner.with(a, stencils[a].first);
    corners.push_back(corner);
  }
  corners_ = Buffer(context, corners);
  patches_ = Buffer<double>(context, times * corners_.size() * patch_.size());
}

void Readout::take(Context& context, int steps_before, const Field<>& value) {
  const Count size = patches_.size() / times;
  for_each<copy_patch>(context, size, patch_, corners_.data(), value.in(),
                       patches_.data() + steps_before * size);
}

std::vector<Figures> Readout::figures() const {
  const std::vector<double> patches = patches_.to_host();
  std::vector<Figures> figures(members_.size());
#pragma omp parallel for if (members_.size() > 16)
  for (std::size_t m = 0; m < members_.size(); ++m) {
    figures[m] = figures_of(*members_[m], patch_, [&](int steps_before) {
      return &patches[(steps_before * members_.size() + m) * patch_.size()];
    });
  }
  return figures;
}

}  // namespace heptad::option
