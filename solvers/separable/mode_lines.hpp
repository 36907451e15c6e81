// The tridiagonal lines that remain of a separable stencil once it is expanded in modes across them. The line
// of the modes with eigenvalues a and b is  K + a Pa + b Pb,  in the terms of separation.hpp.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "solvers/lines/line_solver.hpp"
#include "solvers/separable/separation.hpp"

namespace heptad {

constexpr std::array<int, 2> axes_across(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

// A Layer holds the coefficients that the lines of all modes share at one position.
struct Layer {
  double lower = 0;
  double upper = 0;
  double row_sum = 0;
  std::array<double, 2> across{};  // Pa and Pb

  HEPTAD_KERNEL double shift(double a, double b) const { return a * across[0] + b * across[1]; }
};

// Returns the layers of a separation times `scale`, with P of the two given axes.
std::vector<Layer> layers_of(const Separation& separation, std::array<int, 2> across, double scale);

class ModeLines {
 public:
  // The eigenvalues are indexed by a line's coordinates along `axes_across`. The CPU solves `host_share` of
  // the lines while the back end solves the rest, unless they pass through several ranks.
  ModeLines(Context& context, LineSet set, const std::array<std::vector<double>, 2>& eigenvalues,
            double host_share = 0);
  ModeLines(ModeLines&& other) noexcept;
  ~ModeLines();

  // With a weight, a line is  K + shift (1 - weight K),  as the compact scheme needs it.
  void set_layers(const std::vector<Layer>& layers, double weight = 0);

  // The two views may be the same. A singular line is pinned at its first cell.
  void solve(Context& context, In from, Out to);

 private:
  struct HostShare;

  int axis_;
  std::array<Buffer<double>, 2> eigenvalues_;
  Buffer<Layer> layers_;
  Layer whole_;  // sums over all layers, except that `lower` is the maximum
  double weight_ = 0;
  std::optional<LineSolver> lines_;  // empty if the host has all
  std::unique_ptr<HostShare> host_;
};

}  // namespace heptad
