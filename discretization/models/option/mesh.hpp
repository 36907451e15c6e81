// The nodes on which an option is solved. Along each axis they are evenly spaced in one smooth coordinate,
//   xi(x) = sum of asinh((x - centre) / width),
// where x is the log price or the variance, and the centres are the spot, the payoff's kinks and the
// barriers. Refining only divides the spacing, so errors fall regularly and can be extrapolated.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "discretization/models/option/problem.hpp"

namespace heptad::option {

// An axis that the problem lacks has a single node.
using Nodes = std::array<std::vector<double>, 3>;

inline Box box_of(const Nodes& nodes) {
  const auto count = [&](int axis) { return static_cast<int>(nodes[axis].size()); };
  return heptad::box_of(count(0), count(1), count(2));
}

// The resolution is a whole number to which the counts of cells and of steps are proportional.
inline constexpr int least_resolution = 4;

class Mesh {
 public:
  // A barrier must knock out. If it is always watched, it ends the first axis. `zoom` is for a close-up: it
  // makes today's point a node, and sets the width of its cluster as a share of the width over which the
  // value bends.
  explicit Mesh(const Problem& problem, std::optional<double> zoom = {});

  Box box(int resolution) const;
  Nodes nodes(int resolution) const;

 private:
  struct Cluster {
    double centre;
    double width;
  };

  struct Place {
    double x;
    double xi = 0;
    double slope = 0;  // d xi / dx
  };

  struct Mapping {
    bool logarithmic = true;
    Interval span{};
    double anchor = 0;               // a price or variance that is always a node
    std::optional<double> pinned{};  // a second such node, unless within half a cell of the anchor
    std::vector<Cluster> clusters{};
    int cells = 0;  // at a resolution of 1

    // If more nodes must be fixed, these take the place of the anchor. They include the ends of the span.
    std::vector<double> breaks{};
    std::vector<int> cells_between{};

    void fix_nodes_at(std::vector<double> prices);
    int count(int resolution) const { return cells * resolution + (breaks.empty() ? 2 : 1); }
    std::vector<double> nodes(int resolution) const;
    std::vector<double> nodes_through_breaks(int resolution) const;
    Place place_of(double x) const;
    Place place_at(double value) const;
    Place search(Place place, double xi, double within) const;
  };

  static Mapping of_asset(const Problem& problem, int asset, double log_tail_probability,
                          std::optional<double> zoom);
  static Mapping of_variance(const Problem& problem, double log_tail_probability, std::optional<double> zoom);

  std::vector<Mapping> axes_;
};

// The faces of the user's grid, or about every second one, cut off at the barrier.
Nodes given_nodes(const Problem& problem, bool coarsened);

// A uniform grid over the likely prices, on which fields are written.
Grid display_grid(const Problem& problem);

}  // namespace heptad::option
