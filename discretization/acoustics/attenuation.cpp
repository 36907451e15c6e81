#include "discretization/acoustics/attenuation.hpp"

#include <numbers>

#include "discretization/acoustics/leap.hpp"
#include "discretization/acoustics/medium.hpp"
#include "discretization/acoustics/wave_fields.hpp"

namespace heptad::acoustics {
namespace {

using Strengths = std::array<double, mechanisms>;

double within(Interval band, double share) { return band.from * std::pow(band.to / band.from, share); }

// A constant Q is linear in the strengths. Their least squares are found by coordinate descent, which keeps
// them from turning negative.
Strengths strengths_for(const Strengths& rates, Interval band, double loss) {
  constexpr int frequencies = 32;
  std::array<Strengths, mechanisms> normal{};
  Strengths right{};
  for (int n = 0; n < frequencies; ++n) {
    Strengths row{};
    for (int l = 0; l < mechanisms; ++l) {
      const double x = within(band, n / (frequencies - 1.0)) / rates[l];
      row[l] = (x - loss) / (1 + x * x);
    }
    for (int l = 0; l < mechanisms; ++l) {
      right[l] += row[l] * loss;
      for (int m = 0; m < mechanisms; ++m) normal[l][m] += row[l] * row[m];
    }
  }
  Strengths a{};
  for (int n = 0; n < 2000 * mechanisms; ++n) {
    const int l = n % mechanisms;
    double residual = right[l];
    for (int m = 0; m < mechanisms; ++m) residual -= normal[l][m] * a[m];
    a[l] = std::max(a[l] + residual / normal[l][l], 0.0);
  }
  return a;
}

template <class Real>
struct RelaxationStep {
  std::array<Real, mechanisms> linear;
  std::array<Real, mechanisms> quadratic;
  std::array<Real, mechanisms> shares;  // of the new pressure in the new r_l, by the trapezoidal rule
  Real dt;
  Real inv_dt;
  View<const float> loss;
  View<Real> relaxed;
  std::array<View<Real>, mechanisms> memory;
};

// The step has left the right compression, which is now divided between the pressure and the mechanisms.
template <class Real>
HEPTAD_KERNEL void relax_cell(Index c, RelaxationStep<Real> step, View<const Real> now, View<Real> next) {
  const Real loss = step.loss[c];
  const auto strength = [&](int n) { return loss * (step.linear[n - 1] + loss * step.quadratic[n - 1]); };
  const Real start = now[c];
  const std::array<Real, mechanisms> memory{step.memory[0][c], step.memory[1][c], step.memory[2][c],
                                            step.memory[3][c], step.memory[4][c]};
  const Real compression = (next[c] - start) * step.inv_dt + step.relaxed[c];
  const Real pressure =
      (compression - sum_to<mechanisms>([&](int n) { return strength(n) * memory[n - 1]; })) *
      inverse(1 + sum_to<mechanisms>([&](int n) { return strength(n) * step.shares[n - 1]; }));
  next[c] = start + step.dt * pressure;
  step.relaxed[c] = flushed(sum_to<mechanisms>([&](int n) {
    const Real share = step.shares[n - 1];
    const Real r = memory[n - 1] + share * pressure;
    step.memory[n - 1][c] = flushed((1 - 2 * share) * r + share * pressure);
    return strength(n) * r;
  }));
}

}  // namespace

// The outer rates lie a little beyond the band, where they stand for all the mechanisms that are left out.
Relaxation Relaxation::fitted(const Problem& problem, double largest_loss) {
  Relaxation fit{.centre = within(problem.band, 0.6),
                 .speed_frequency = 2 * std::numbers::pi * problem.speed_frequency};
  for (int l = 0; l < mechanisms; ++l) fit.rates[l] = within(problem.band, -0.2 + 1.4 * l / (mechanisms - 1));
  if (!(largest_loss > 0)) return fit;
  const Strengths whole = strengths_for(fit.rates, problem.band, largest_loss);
  const Strengths third = strengths_for(fit.rates, problem.band, largest_loss / 3);
  for (int l = 0; l < mechanisms; ++l) {
    fit.linear[l] = std::max(4.5 * third[l] - 0.5 * whole[l], 0.0) / largest_loss;
    fit.quadratic[l] = (whole[l] / largest_loss - fit.linear[l]) / largest_loss;
  }
  return fit;
}

double Relaxation::error(double omega, double loss) const {
  const auto [real, imaginary] = slowness(omega, loss);
  const double exact = 1 / exact_speed(omega, loss);
  return std::hypot(real / unrelaxed_speed(loss) - exact,
                    imaginary / unrelaxed_speed(loss) - exact * std::tan(std::atan(loss) / 2));
}

template <class Real>
Attenuation<Real>::Attenuation(Context& context, const Medium& medium)
    : medium_(medium), relaxed_(context, medium.domain().batch_layout()) {
  for (Field<Real>& memory : memory_) memory = Field<Real>(context, relaxed_.layout());
}

template <class Real>
void Attenuation<Real>::relax(Context& context, double dt, const Field<Real>& now, Field<Real>& next) {
  const Relaxation& fit = medium_.relaxation();
  RelaxationStep<Real> step{
      {}, {}, {}, static_cast<Real>(dt), static_cast<Real>(1 / dt), medium_.loss().in(), relaxed_.out(), {}};
  for (int l = 0; l < mechanisms; ++l) {
    step.linear[l] = static_cast<Real>(fit.linear[l]);
    step.quadratic[l] = static_cast<Real>(fit.quadratic[l]);
    step.shares[l] = static_cast<Real>(fit.rates[l] * dt / (2 + fit.rates[l] * dt));
    step.memory[l] = memory_[l].out();
  }
  for_each<relax_cell<Real>>(context, next.box(), step, now.in(), next.out());
}

template <class Real>
void Attenuation<Real>::checkpoint(Context& context, const Archive& archive) {
  const Box whole = medium_.domain().whole();
  checkpoint_field(context, archive, "relaxed", whole, relaxed_);
  for (int l = 0; l < mechanisms; ++l)
    checkpoint_field(context, archive, "memory" + std::to_string(l), whole, memory_[l]);
}

template class Attenuation<float>;
template class Attenuation<double>;

}  // namespace heptad::acoustics
