// Perfectly matched layers. Across a layer, each derivative is divided by 1 + sigma / (i omega). With F the
// flux grad phi / rho on faces and D = div(F - psi) in cells, the divergence becomes D - chi, where
//   psi_t = sigma (F - psi),   chi_t = sigma (D - chi).
// These memory variables follow the trapezoidal rule over 2 tau. A scheme steps without them, and kernels
// that visit only the layers add their terms. The medium does not vary across a layer, so those kernels read
// it from the outermost cells alone.
#pragma once

#include <array>
#include <vector>

#include "discretization/acoustics/medium.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad::acoustics {

// sigma tau / (1 + sigma tau) at one position along an axis. It is 0 outside the layers.
template <class Real>
struct Damping {
  const Real* at_lower_face;
  const Real* at_centre;
};

// A sponge damps the whole pressure, not only its axis's part. It reflects oblique waves but adds no energy.
enum class LayerKind : std::uint8_t { matched, sponge };

template <class Real>
struct LayerView;

template <class Real>
class Layers {
 public:
  Layers(Context& context, const Medium& medium, LayerKind kind);

  Damping<Real> damping(int axis, double tau);

  // Completes next += factor K div(grad u / rho), in an explicit step of dt.
  void correct(Context& context, const Box& cells, double dt, double factor, View<const Real> u,
               View<Real> next);

  // These bracket a Crank-Nicolson sweep of 2 tau, whose rows divide each derivative by 1 + sigma tau. `g` is
  // that of WideDifferences.
  void before_sweep(Context& context, int axis, double tau, Field<>& pressure);
  void after_sweep(Context& context, int axis, double tau, double g, const Field<>& from, const Field<>& to,
                   Field<>& pressure);

  // Rescales the memory variables as if the last sweep had been `ratio` times as long, about its middle.
  void retime(Context& context, int axis, double ratio);

  void checkpoint(Context& context, const Archive& archive);

 private:
  struct Memory {
    Field<Real> psi;  // on lower faces
    Field<Real> chi;
  };

  struct Layer {
    int axis;
    Box whole;
    Field<Real> stiffness;
    Field<Real> conductance;  // 1 / (rho width)
    Memory now;
    Memory other;  // receives the next values, and after the swap holds the previous ones
  };

  struct AxisDamping {
    std::vector<double> sigma;  // on every lower face and the last upper one, and then at every centre
    double tau = 0;
    Buffer<Real> shares;
  };

  LayerView<Real> view(Layer& layer, double tau);

  const Medium& medium_;
  LayerKind kind_;
  std::array<AxisDamping, 3> damping_;
  std::vector<Layer> layers_;
};

template <>
void Layers<double>::before_sweep(Context& context, int axis, double tau, Field<>& pressure);
template <>
void Layers<double>::after_sweep(Context& context, int axis, double tau, double g, const Field<>& from,
                                 const Field<>& to, Field<>& pressure);

}  // namespace heptad::acoustics
