// What each cell of the grid is made of. A point takes each property from the last region that sets it there.
// The cells that a surface passes through are cut into pieces, and hold the means of those.
#pragma once

#include <array>
#include <vector>

#include "discretization/acoustics/problem.hpp"
#include "discretization/geometry/pieces.hpp"

namespace heptad::acoustics {

// The equations are linear in these, so their means stand for a mixed cell (Backus, 1962). A wave across an
// interface feels the mean density, and one along it the mean of its inverse.
enum Average : std::uint8_t { of_compliance, of_mass, of_specific_volume, average_count };

// Two fluids are unlike beyond this ratio of their densities.
inline constexpr double unlike = 5;

HEPTAD_KERNEL bool are_unlike(double a, double b) { return a > unlike * b || b > unlike * a; }

struct MixedCell {
  Index index;
  std::array<double, average_count> means{};
  std::array<Point, average_count> moments{};  // the first moments about the centre, in widths of the cell
  std::array<Point, average_count> spreads{};  // the second moments, less those of a uniform cell

  // Between fluids as unlike as air and water, the pressure's slope jumps too much for means to hold. Such a
  // cell has the values of the fluid at its centre, and hands the other fluid to the neighbour on that side.
  int handed_side = no_side;
  double kept_share = 1;
  std::array<double, average_count> handed{};  // the other fluid's values, times its share
  std::array<double, side_count> excess{};  // what it adds to the mean density from the centre to each face
};

// The regions that set one property, and the label of the last one that holds each cell.
struct Layering {
  Field<Label> labels;
  std::vector<ShapeView> shapes;
  std::vector<const Formula*> formulas;  // by label; null for an obstacle
  bool is_cut = false;
};

class Composition {
 public:
  // Refuses a region that has no effect.
  Composition(Context& context, const Geometry& geometry, const Problem& problem);

  // These set the cells of the grid, and refuse a value that is not positive. The speed within an obstacle
  // stays 0. The loss is 1 / Q.
  void fill_speed(Context& context, Out speed) const;
  void fill_density(Context& context, Out density) const;
  void fill_loss(Context& context, Out loss);

  const std::vector<MixedCell>& mixed_cells() const { return mixed_; }

  // The regions that set the speed, and the obstacles. The labels have their ghosts.
  const Layering& owners() const { return owners_; }

 private:
  Layering layering_of(Context& context, const Formula& background,
                       std::optional<Formula> Region::* property);
  void fill(Context& context, const Layering& layering, Out field) const;
  std::vector<CutTask> cut_cells(std::initializer_list<const Layering*> layerings) const;
  void mix(Context& context);
  void refuse_idle(const std::vector<double>& volumes) const;

  const Geometry& geometry_;
  const Problem& problem_;
  ShapeStore store_;
  Layering owners_;
  Layering densities_;
  std::vector<MixedCell> mixed_;
};

// The medium at a point. Within an obstacle the speed is 0.
struct LocalMedium {
  double speed = 0;
  double density = 0;
  double loss = 0;
};

// Evaluates the case's formulas on the host. All ranks must call it, since each holds only its part of an
// array.
std::vector<LocalMedium> medium_at(const Problem& problem, const std::vector<Point>& points,
                                   const Communicator& comm);

}  // namespace heptad::acoustics
