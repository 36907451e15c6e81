// Ever finer solves of one option: Richardson extrapolation with an error estimate, and close-ups.
#pragma once

#include <optional>
#include <vector>

#include "discretization/models/option/task.hpp"

namespace heptad::option {

// Each level has about 1.5 times the resolution of the one before.
int resolution_at(int level);

// Errors fall as the resolution squared, so extrapolation gives (1 + w) fine - w coarse. This returns w.
double extrapolation_weight(int fine_level);

Greeks extrapolated(const Greeks& coarse, const Greeks& fine, int fine_level);

class Refinement {
 public:
  static constexpr int least_levels = 4;  // the fewest that give an error estimate

  // An error that depends on where kinks lie between nodes is erratic, and survives extrapolation.
  explicit Refinement(bool erratic) : erratic_(erratic) {}

  int levels() const { return static_cast<int>(solved_.size()); }
  const Greeks& solved(int level) const { return solved_[level]; }
  Greeks& solved(int level) { return solved_[level]; }
  void add(const Greeks& greeks) { solved_.push_back(greeks); }

  Greeks best() const;

  // The estimated error of one entry of `best()`; infinite with too few levels, or if one is not finite.
  double error(int place) const;

 private:
  bool erratic_;
  std::vector<Greeks> solved_;
};

// A close-up finds the Greeks of an option whose spots lie beside its exercise boundary. A mesh locates that
// boundary only to half a cell, so n cells from it, vega, rho and theta may be wrong by one part in 2n, and
// extrapolation magnifies that error. The close-up solves again, with a node at the spots, cells that shrink
// toward it, and steps that shrink toward today.
class CloseUp {
 public:
  // `price_level` is the finest level that the price needed.
  CloseUp(const Problem& problem, int price_level);

  Task task() const;

  // Records the Greeks of the current level, vega and rho included, and moves to the next level.
  void add(const Greeks& greeks);
  bool is_done() const;

  // Returns the close-up's price if its last two levels confirm it to within `error`, and otherwise `price`.
  double better_price(double price, double error) const;

 private:
  double work_at(int level) const;

  const Problem& problem_;
  Mesh mesh_;
  int level_;
  std::optional<Greeks> coarse_;
  std::optional<Greeks> fine_;
};

// Either test calls for a close-up. They take the finest solve's boundary, and the last two levels' Greeks.
bool is_beside_boundary(const Problem& problem, const Boundary& boundary);
bool has_erratic_greeks(const Problem& problem, const Greeks& coarse, const Greeks& fine);

}  // namespace heptad::option
