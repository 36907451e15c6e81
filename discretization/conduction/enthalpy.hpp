// The heat that a cell holds as a function of its temperature:  H(T) = integral of rho c dT + rho L f(T),
// where the liquid fraction f rises linearly over the melting range. Only differences of H are formed.
#pragma once

#include "discretization/conduction/materials.hpp"

namespace heptad::conduction {

class Enthalpy {
 public:
  // The cell must be solid. `capacities` serves unless they depend on the temperature.
  HEPTAD_KERNEL Enthalpy(const MaterialsView& materials, In capacities, Index c, double t)
      : materials_(materials), c_(c), t_(t), capacity_(materials.stores_by_temperature ? 0 : capacities[c]) {}

  // dH/dT without the latent heat. It is no number where a property is out of range.
  HEPTAD_KERNEL double sensible_capacity(double temperature) const {
    return materials_.stores_by_temperature ? evaluate_capacity(temperature) : capacity_;
  }

  // Whether H is linear between two temperatures.
  HEPTAD_KERNEL bool is_linear(double a, double b) const {
    return !materials_.stores_by_temperature && !may_melt(a, b);
  }

  HEPTAD_KERNEL double capacity(double temperature) const {
    return sensible_capacity(temperature) +
           (may_melt(temperature, temperature) ? latent_capacity(temperature) : 0);
  }

  // H(to) - H(from)
  HEPTAD_KERNEL double gain(double from, double to) const {
    return (materials_.stores_by_temperature ? integrate_capacity(from, to) : capacity_ * (to - from)) +
           (may_melt(from, to) ? latent_gain(from, to) : 0);
  }

  // The temperature after the cell has taken up some heat, but no further than `limit`. Newton's method goes
  // from one break of the properties to the next, so that it cannot jump over a peak.
  [[gnu::noinline]] HEPTAD_KERNEL double temperature_after(double start, double heat, double limit) const {
    double at = start;
    for (double missing = heat, tries = 0; tries < 1000 && at != limit; ++tries) {
      const double end = materials_.breaks.next(at, missing * heat > 0 ? limit : start);
      const double inside = std::fmin(0.5 * std::fabs(end - at), 1e-11 * std::fabs(at) + 1e-14);
      const double step = missing / capacity(at + std::copysign(inside, end - at));
      if (std::isnan(step)) return step;
      if (std::fabs(missing) <= 1e-13 * std::fabs(heat) || std::fabs(step) <= 2e-16 * std::fabs(at)) break;
      const double next = std::fabs(step) < std::fabs(end - at) ? at + step : end;
      missing -= gain(at, next);
      at = next;
    }
    return at;
  }

 private:
  HEPTAD_KERNEL bool may_melt(double a, double b) const {
    return std::max(a, b) > materials_.melting_range.from && std::min(a, b) < materials_.melting_range.to;
  }

  [[gnu::noinline]] HEPTAD_KERNEL double evaluate_capacity(double temperature) const {
    return materials_.capacity(c_, t_, temperature);
  }

  [[gnu::noinline]] HEPTAD_KERNEL double latent_capacity(double temperature) const {
    double sum = 0;
    visit_melting_parts([&](const Melting& melting, double latent_heat) {
      if (temperature > melting.from && temperature < melting.to)
        sum += latent_heat / (melting.to - melting.from);
    });
    return sum;
  }

  [[gnu::noinline]] HEPTAD_KERNEL double latent_gain(double from, double to) const {
    double sum = 0;
    visit_melting_parts([&](const Melting& melting, double latent_heat) {
      sum += latent_heat * (melting.liquid_fraction(to) - melting.liquid_fraction(from));
    });
    return sum;
  }

  // Calls use(melting range, latent heat of the part).
  template <class Use>
  HEPTAD_KERNEL void visit_melting_parts(Use use) const {
    materials_.visit_parts(c_, [&](const MaterialPrograms& material, const Point& at, double volume) {
      const Melting& melting = material.melting;
      if (melting.latent_heat > 0)
        use(melting, material.density(at, t_, &melting.from) * melting.latent_heat * volume);
    });
  }

  [[gnu::noinline]] HEPTAD_KERNEL double integrate_capacity(double from, double to) const {
    if (from == to) return 0;
    constexpr double gauss_point = 0.3872983346207417;
    double sum = 0;
    materials_.breaks.visit_pieces(from, to, [&](double middle, double length) {
      const double outer =
          sensible_capacity(middle - gauss_point * length) + sensible_capacity(middle + gauss_point * length);
      sum += length * (8 * sensible_capacity(middle) + 5 * outer) / 18;
    });
    return sum;
  }

  const MaterialsView& materials_;
  Index c_;
  double t_;
  double capacity_;
};

}  // namespace heptad::conduction
