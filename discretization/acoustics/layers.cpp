#include "discretization/acoustics/layers.hpp"

#include <cmath>

#include "discretization/acoustics/layer_design.hpp"
#include "discretization/acoustics/leap.hpp"
#include "discretization/acoustics/wave_fields.hpp"

namespace heptad::acoustics {

template <class Real>
struct LayerView {
  std::array<Real, ghost_layers> weights;  // of the differences that span 1, 3, 5 and 7 cells
  Damping<Real> damping;
  Real inv_width;
  int outermost;
  View<const Real> stiffness;
  View<const Real> conductance;
  View<Real> psi;
  View<Real> chi;
  View<Real> next_psi;
  View<Real> next_chi;
};

namespace {

void damp_layer(const Medium& medium, int side, double speed, std::vector<double>& sigma) {
  const PaddedDomain& domain = medium.domain();
  const int axis = axis_of(side);
  const Box layer = domain.layer(side);
  const LayerProfile profile = profile_of(domain.problem(), side, medium.varies_toward(side));
  const int entrance = is_lower(side) ? layer.hi[axis] : layer.lo[axis];
  const auto at = [&](double position) {
    return profile.damping(std::fabs(position - entrance)) * speed / domain.width(axis, layer.lo[axis]);
  };
  for (int n = layer.lo[axis]; n < layer.hi[axis]; ++n) {
    sigma[n] = at(n);
    sigma[n + 1] = at(n + 1);
    sigma[domain.whole().extent(axis) + 1 + n] = at(n + 0.5);
  }
}

template <class Real>
HEPTAD_KERNEL void copy_medium(Index c, View<const float> inertia, double mean_width, In of_medium,
                               View<Real> stiffness, View<Real> conductance) {
  stiffness[c] = static_cast<Real>(of_medium[c]);
  conductance[c] = static_cast<Real>(1 / (mean_width * (inertia.data != nullptr ? inertia[c] : 1)));
}

template <class Real>
struct Midway {
  Real psi;
  Real chi;
  Real loss;  // what the memory takes from the divergence
};

// Returns the memory variables at the middle of their step.
template <int axis, class Real>
HEPTAD_KERNEL Midway<Real> memory_midway(Index c, const LayerView<Real>& layer, Real lower_flux,
                                         Real upper_flux) {
  const auto midway = [](Real memory, Real value, Real share) { return memory + share * (value - memory); };
  const Real lower = midway(layer.psi[c], lower_flux, layer.damping.at_lower_face[c[axis]]);
  const Real upper = midway(layer.psi[c + unit(axis)], upper_flux, layer.damping.at_lower_face[c[axis] + 1]);
  const Real chi = midway(layer.chi[c], ((upper_flux - upper) - (lower_flux - lower)) * layer.inv_width,
                          layer.damping.at_centre[c[axis]]);
  return {lower, chi, (upper - lower) * layer.inv_width + chi};
}

// A layer's last upper face is its entrance or a rigid wall, so psi is 0 there.
template <int axis, int radius, class Real, class Values>
HEPTAD_KERNEL Real advance_memory(Index c, const LayerView<Real>& layer, const Values& phi) {
  const Index e = unit(axis);
  const Real conductance = layer.conductance[c.with(axis, layer.outermost)];
  const auto flux = [&](Index face) {
    return conductance * sum_to<radius>([&](int m) -> Real {
             return layer.weights[m - 1] * (phi[face + (m - 1) * e] - phi[face - m * e]);
           });
  };
  const Midway<Real> memory = memory_midway<axis>(c, layer, flux(c), flux(c + e));
  layer.next_psi[c] = flushed(2 * memory.psi - layer.psi[c]);
  layer.next_chi[c] = flushed(2 * memory.chi - layer.chi[c]);
  return memory.loss;
}

template <int axis, class Real>
HEPTAD_KERNEL void correct_leap(Index c, LayerView<Real> layer, Real factor, View<const Real> u,
                                View<Real> next) {
  const Real before = next[c];
  const Real rate = factor * layer.stiffness[c.with(axis, layer.outermost)];
  next[c] = before - rate * advance_memory<axis, ghost_layers>(c, layer, u);
}

// A sweep treats the old memory variables as a source, added half before it and half after.
template <int axis>
HEPTAD_KERNEL void recall(Index c, LayerView<double> layer, double tau, Out pressure) {
  pressure[c] -=
      tau * layer.stiffness[c.with(axis, layer.outermost)] * memory_midway<axis>(c, layer, 0.0, 0.0).loss;
}

template <int axis>
HEPTAD_KERNEL void recall_whole_pressure(Index c, LayerView<double> layer, double tau, Out pressure) {
  const double share = layer.damping.at_centre[c[axis]];
  const double stiffness = layer.stiffness[c.with(axis, layer.outermost)];
  layer.chi[c] = stiffness > 0 ? share / (1 - share) * pressure[c] / (tau * stiffness) : 0;
  recall<axis>(c, layer, tau, pressure);
}

struct Mean {
  In a;
  In b;

  HEPTAD_KERNEL double operator[](Index c) const { return 0.5 * (a[c] + b[c]); }
};

template <int axis>
HEPTAD_KERNEL void recall_and_advance(Index c, LayerView<double> layer, double tau, Mean phi, Out pressure) {
  recall<axis>(c, layer, tau, pressure);
  layer.weights[1] == 0 ? advance_memory<axis, 1>(c, layer, phi) : advance_memory<axis, 3>(c, layer, phi);
}

}  // namespace

template <class Real>
Layers<Real>::Layers(Context& context, const Medium& medium, LayerKind kind) : medium_(medium), kind_(kind) {
  const PaddedDomain& domain = medium.domain();
  for (const int axis : domain.axes()) {
    AxisDamping& damping = damping_[axis];
    damping.sigma.resize(2 * domain.whole().extent(axis) + 1);
    damping.shares = Buffer<Real>(context, std::ssize(damping.sigma));
    for (const int side : {2 * axis, 2 * axis + 1}) {
      const Box box = domain.layer(side);
      if (box.size() == 0) continue;
      damp_layer(medium, side, medium.fastest_speed(context, box), damping.sigma);
      const Box own = overlap(domain.box(), box);
      const auto memory = [&] {
        return Memory{Field<Real>(context, domain.batched(own)), Field<Real>(context, domain.batched(own))};
      };
      const Box slab = overlap(own, is_lower(side) ? box.first_layer(axis) : box.last_layer(axis));
      Layer& layer =
          layers_.emplace_back(Layer{axis, box, {context, slab}, {context, slab}, memory(), memory()});
      for_each<copy_medium<Real>>(context, slab, medium.coefficients()[axis].inertia,
                                  domain.problem().grid.axes[axis].mean_width(), medium.stiffness().in(),
                                  layer.stiffness.out(), layer.conductance.out());
    }
  }
}

template <class Real>
Damping<Real> Layers<Real>::damping(int axis, double tau) {
  AxisDamping& damping = damping_[axis];
  if (std::exchange(damping.tau, tau) != tau) {
    std::vector<Real> shares(damping.sigma.size());
    std::ranges::transform(damping.sigma, shares.begin(),
                           [&](double sigma) { return static_cast<Real>(sigma * tau / (1 + sigma * tau)); });
    damping.shares.upload(shares);
  }
  return {damping.shares.data(), damping.shares.data() + medium_.domain().whole().extent(axis) + 1};
}

template <class Real>
LayerView<Real> Layers<Real>::view(Layer& layer, double tau) {
  std::array<Real, ghost_layers> weights{};
  double sum = 0;
  for (int m = ghost_layers; m >= 1; --m)
    weights[m - 1] = static_cast<Real>(sum += central_weight(medium_.domain().order(layer.axis) / 2, m));
  return {.weights = weights,
          .damping = damping(layer.axis, tau),
          .inv_width = static_cast<Real>(1 / medium_.domain().width(layer.axis, layer.whole.lo[layer.axis])),
          .outermost = layer.stiffness.box().lo[layer.axis],
          .stiffness = layer.stiffness.in(),
          .conductance = layer.conductance.in(),
          .psi = layer.now.psi.out(),
          .chi = layer.now.chi.out(),
          .next_psi = layer.other.psi.out(),
          .next_chi = layer.other.chi.out()};
}

template <class Real>
void Layers<Real>::correct(Context& context, const Box& cells, double dt, double factor, View<const Real> u,
                           View<Real> next) {
  for (Layer& layer : layers_) {
    with_axis(layer.axis, [&](auto axis) {
      for_each<correct_leap<decltype(axis)::value, Real>>(context, overlap(layer.now.psi.box(), cells),
                                                          view(layer, dt / 2), static_cast<Real>(factor), u,
                                                          next);
    });
    std::swap(layer.now, layer.other);
  }
}

template <>
void Layers<double>::before_sweep(Context& context, int axis, double tau, Field<>& pressure) {
  for (Layer& layer : layers_) {
    if (layer.axis != axis) continue;
    with_axis(axis, [&](auto along) {
      constexpr int a = decltype(along)::value;
      const Box& box = layer.now.psi.box();
      kind_ == LayerKind::matched
          ? for_each<recall<a>>(context, box, view(layer, tau), tau, pressure.out())
          : for_each<recall_whole_pressure<a>>(context, box, view(layer, tau), tau, pressure.out());
    });
  }
}

template <>
void Layers<double>::after_sweep(Context& context, int axis, double tau, double g, const Field<>& from,
                                 const Field<>& to, Field<>& pressure) {
  for (Layer& layer : layers_) {
    if (layer.axis != axis) continue;
    LayerView<double> wide = view(layer, tau);
    wide.weights = {1 - 6 * g + 10 * g * g, 2 * g - 5 * g * g, g * g};
    with_axis(axis, [&](auto along) {
      for_each<recall_and_advance<decltype(along)::value>>(context, layer.now.psi.box(), wide, tau,
                                                           Mean{from.in(), to.in()}, pressure.out());
    });
    std::swap(layer.now, layer.other);
  }
}

template <class Real>
void Layers<Real>::retime(Context& context, int axis, double ratio) {
  for (Layer& layer : layers_) {
    if (layer.axis != axis) continue;
    spread_apart(context, ratio, layer.other.psi, layer.now.psi);
    spread_apart(context, ratio, layer.other.chi, layer.now.chi);
  }
}

template <class Real>
void Layers<Real>::checkpoint(Context& context, const Archive& archive) {
  for (std::size_t n = 0; n < layers_.size(); ++n) {
    const Archive of_layer = archive.part("layer", n);
    checkpoint_field(context, of_layer, "psi", layers_[n].whole, layers_[n].now.psi);
    checkpoint_field(context, of_layer, "chi", layers_[n].whole, layers_[n].now.chi);
    checkpoint_field(context, of_layer, "psi_before", layers_[n].whole, layers_[n].other.psi);
    checkpoint_field(context, of_layer, "chi_before", layers_[n].whole, layers_[n].other.chi);
  }
}

template class Layers<float>;
template class Layers<double>;

}  // namespace heptad::acoustics
