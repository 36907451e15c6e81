// An acoustic problem as plain data:  p_tt / c^2 - rho div(grad p / rho) = s.
// A side that no boundary names is rigid.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/acoustics/wavelet.hpp"
#include "discretization/geometry/shape.hpp"
#include "solvers/lines/method.hpp"

namespace heptad::acoustics {

inline constexpr int max_sources = 5000;
inline constexpr int highest_order = 8;

// A lower Q damps a wave within one period, which is no longer a wave.
inline constexpr double lowest_quality = 5;

enum class SideKind : std::uint8_t { rigid, free, absorbing };

// An obstacle has a wall, and no properties. A later region that sets the speed fills it again.
struct Region : RegionShape {
  std::optional<Formula> speed{};
  std::optional<Formula> density{};
  std::optional<Formula> quality{};
  std::optional<SideKind> wall{};
};

// s = amplitude wavelet(t) delta(x - at)
struct PointSource {
  Point at;
  Wavelet wavelet;
  double amplitude = 1;
};

// s = amplitude density(x, y, z, t)
struct VolumeSource {
  Formula density;
  double amplitude = 1;
};

struct Side {
  SideKind kind = SideKind::rigid;
  int layer = 0;           // the cells that an absorbing side adds
  bool is_chosen = false;  // whether the case leaves that number to heptad
};

// A straight line from a source to a probe or receiver.
struct Ray {
  Point from;
  Point to;
};

enum class Scheme : std::uint8_t { automatic, leapfrog, lax_wendroff, adi };

inline constexpr std::array scheme_names{"auto", "leapfrog", "lax_wendroff", "adi"};

struct Problem {
  Grid grid;
  Formula speed = 1;
  Formula density = 1;
  std::optional<Formula> quality;   // Q
  SourceLocation quality_location;  // the last key that gives one
  double speed_frequency = 0;       // with attenuation, the frequency at which waves have the given speeds
  Interval band{0, 0};              // the angular frequencies over which Q is constant
  std::vector<Region> regions;
  std::vector<PointSource> point_sources;
  std::vector<VolumeSource> volume_sources;
  std::vector<Point> shots;            // in a survey, the places that the one point source takes in turn
  int most_shots_at_once = 1;          // those that a rank has to fire
  std::array<Side, side_count> sides;  // rigid on a periodic axis
  Formula pressure;                    // at t = 0
  Formula rate;                        // dp/dt at t = 0

  double end = 1;
  std::optional<double> step;
  std::optional<double> every;  // steps are shortened to land on its multiples
  SourceLocation step_location;
  Scheme scheme = Scheme::leapfrog;
  bool is_time_harmonic = false;  // whether it is solved at one frequency, so that no scheme applies
  int order = highest_order;      // in space
  LineMethod lines = LineMethod::automatic;
  bool is_single = false;  // whether the wave is stored in single precision
  bool keeps_peak = false;

  double tolerance = 0.01;
  std::vector<Ray> rays;  // the longest ones, along which the error is predicted
  SourceLocation grid_location;
  bool has_fixed_steps = false;  // whether `step` is taken as it is, and is no upper limit
  bool accepts_any_error = false;

  // What the model calls the pressure, the speed or else the compliance 1 / (rho c^2), the density, and the
  // scheme adi.
  std::array<const char*, 3> names{"pressure", "speed", "density"};
  bool shows_compliance = false;
  const char* split_name = "adi";

  std::vector<std::string> warnings;  // found while the case was read

  template <class Value>
  bool any_region_has(std::optional<Value> Region::* property) const {
    return std::ranges::any_of(regions, [&](const Region& region) { return (region.*property).has_value(); });
  }
  bool has_obstacles() const { return any_region_has(&Region::wall); }
  bool speed_varies() const { return !speed.is_constant() || any_region_has(&Region::speed); }
  bool density_varies() const { return !density.is_constant() || any_region_has(&Region::density); }
  bool shows_speed() const { return !shots.empty() || speed_varies() || has_obstacles(); }
  bool attenuates() const { return quality || any_region_has(&Region::quality); }
  bool has_initial_pressure() const { return !pressure.is_constant() || pressure() != 0; }
  bool has_initial_rate() const { return !rate.is_constant() || rate() != 0; }

  bool has_only_point_sources() const {
    return volume_sources.empty() && !has_initial_pressure() && !has_initial_rate();
  }
  bool has_free_side() const { return std::ranges::count(sides, SideKind::free, &Side::kind) > 0; }
  bool has_free_obstacle() const {
    return std::ranges::any_of(regions, [](const Region& region) { return region.wall == SideKind::free; });
  }

  // The places of all shots and point sources.
  std::vector<Point> source_points() const {
    std::vector<Point> points = shots;
    for (const PointSource& source : point_sources) points.push_back(source.at);
    return points;
  }

  // Whether the medium may jump from one cell to the next.
  bool has_interfaces() const {
    return any_region_has(&Region::speed) || any_region_has(&Region::density) || speed.array() != nullptr ||
           density.array() != nullptr || speed.may_jump() || density.may_jump();
  }

  // Only explicit steps have wide stencils, and a limit that small cut cells would shorten.
  bool takes_explicit_steps() const { return !is_time_harmonic && scheme != Scheme::adi; }

  // The scheme adi has the medium of order 2, on which it may build the differences of wide_differences.hpp.
  int order_used() const { return takes_explicit_steps() ? order : 2; }
  bool has_wide_lines() const { return scheme == Scheme::adi && order == 4 && grid.is_uniform(); }

  // How many faces on either side of one take part in its flux.
  int flux_reach() const { return has_wide_lines() ? 2 : order_used() / 2 - 1; }
};

}  // namespace heptad::acoustics
