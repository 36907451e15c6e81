#include "discretization/acoustics/composition.hpp"

#include "discretization/geometry/body.hpp"
#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/halo.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::acoustics {
namespace {

// A part of a cell. Its place is counted from the centre, in widths of the cell.
struct Fluid {
  double share;
  Point place;
  std::array<double, average_count> values;
  bool is_sample = false;  // or else a whole piece
};

// A jump on a face of the cell does not count.
HEPTAD_KERNEL Sum mark_jump(Index c, Metric x, Program formula, Label label, View<Label> labels) {
  if (labels[c] != label) return {0};
  Bounds box = x.bounds(c);
  for (Interval& span : box) span = {span.from + rounding_of(span), span.to - rounding_of(span)};
  if (enclose(formula, box, {0, 0}).switches == 0) return {0};
  labels[c] |= cut_bit;
  return {1};
}

HEPTAD_KERNEL void invert(Index c, Out field) { field[c] = field[c] > 0 ? 1 / field[c] : 0; }

// Calls use(point, volume) for the piece's centroid, or for a lattice within it if a formula may jump there.
template <class Use>
void for_each_point(const CutPiece& piece, const Bounds& cell, std::initializer_list<const Formula*> formulas,
                    Use use) {
  AxisSet axes = 0;
  for (const Formula* formula : formulas) axes |= formula->may_jump() ? formula->axes() : 0;
  const Bounds box = piece.bounds(cell);
  if (axes == 0 || piece.size < 0.99 * box[0].length() * box[1].length() * box[2].length())
    return use(piece.centroid, piece.size);
  constexpr std::array<int, 4> points_along{1, 64, 16, 6};
  const int along = points_along[count_axes(axes)];
  const Box lattice =
      box_of(has_bit(axes, 0) ? along : 1, has_bit(axes, 1) ? along : 1, has_bit(axes, 2) ? along : 1);
  visit_cells(lattice, [&](Index n) {
    Point at{};
    for (int a = 0; a < 3; ++a) at[a] = box[a].from + (n[a] + 0.5) / lattice.hi[a] * box[a].length();
    use(at, piece.size / static_cast<double>(lattice.size()));
  });
}

std::vector<Fluid> fluids_of(const Geometry& geometry, Index c, std::span<const CutPiece> pieces,
                             const Layering& owners, const Layering& densities) {
  const Bounds cell = geometry.on_host().bounds(c);
  std::vector<Fluid> fluids;
  for (const CutPiece& piece : pieces) {
    if (piece.kind != CutPiece::body || owners.formulas[piece.labels.owner] == nullptr) continue;
    const Formula& speed = *owners.formulas[piece.labels.owner];
    const Formula& density = *densities.formulas[piece.labels.overlay];
    for_each_point(piece, cell, {&speed, &density}, [&](const Point& at, double size) {
      const double rho = checked_value(geometry.grid(), density, Allowed::positive, at, 0);
      const double sound = checked_value(geometry.grid(), speed, Allowed::positive, at, 0);
      Fluid& fluid = fluids.emplace_back(Fluid{size / geometry.on_host().volume(c),
                                               {},
                                               {1 / (rho * sound * sound), rho, 1 / rho},
                                               size < piece.size});
      for (int a = 0; a < 3; ++a) fluid.place[a] = (at[a] - cell[a].middle()) / cell[a].length();
    });
  }
  return fluids;
}

// The share, centroid and means of the fluids whose density lies in the range.
Fluid merged(const std::vector<Fluid>& fluids, Interval densities = {}) {
  Fluid sum{};
  for (const Fluid& fluid : fluids) {
    if (fluid.values[of_mass] < densities.from || fluid.values[of_mass] >= densities.to) continue;
    sum.share += fluid.share;
    const double weight = fluid.share / sum.share;
    sum.place = sum.place + weight * (fluid.place - sum.place);
    sum.values = sum.values + weight * (fluid.values - sum.values);
  }
  return sum;
}

// A cell that is partly an obstacle has no moments, since its volume is not centred.
MixedCell mixture_of(Index c, const std::vector<Fluid>& fluids) {
  const Fluid all = merged(fluids);
  MixedCell mixed{c, all.values};
  for (const Fluid& fluid : all.share > 1 - 1e-6 ? std::span(fluids) : std::span<const Fluid>()) {
    // A piece counts as a slab that reaches from a face to twice its centroid's distance.
    Point spread{};
    for (int a = 0; a < 3; ++a) {
      const bool is_thin = fluid.is_sample && std::fabs(fluid.place[a]) > 1e-9;
      spread[a] = std::pow(fluid.place[a], 2) +
                  ((is_thin ? 0 : std::pow(1 - 2 * std::fabs(fluid.place[a]), 2)) - 1) / 12;
    }
    for (int n = 0; n < average_count; ++n) {
      mixed.moments[n] = mixed.moments[n] + fluid.share * fluid.values[n] * fluid.place;
      mixed.spreads[n] = mixed.spreads[n] + fluid.share * (fluid.values[n] - all.values[n]) * spread;
    }
  }
  return mixed;
}

// Returns the light fluid and the heavy one, if they are unlike and lie on two sides of the cell. Means do
// hold for a sheet within it.
std::optional<std::array<Fluid, 2>> unlike_fluids(const std::vector<Fluid>& fluids) {
  const auto [light, heavy] =
      std::ranges::minmax(fluids, {}, [](const Fluid& fluid) { return fluid.values[of_mass]; });
  if (heavy.values[of_mass] < unlike * light.values[of_mass]) return std::nullopt;
  const double between = std::sqrt(light.values[of_mass] * heavy.values[of_mass]);
  const std::array parts{merged(fluids, {0, between}), merged(fluids, {.from = between})};
  return length_of(parts[0].place - parts[1].place) > 0.45 ? std::optional(parts) : std::nullopt;
}

struct Division {
  std::size_t cell;
  std::array<Fluid, 2> fluids;
};

// The mean density along a line through the cell's centre, from there to each of its two faces.
std::array<double, 2> half_line_densities(const Geometry& geometry, const CutTask& line,
                                          std::span<const CutPiece> pieces, const Layering& densities) {
  const int axis = axis_of(line.side);
  const Bounds cell = geometry.on_host().bounds(line.index);
  std::array<double, 2> means{};
  for (const CutPiece& piece : pieces) {
    for (int end = 0; end < 2 && piece.kind == CutPiece::body; ++end) {
      const double middle = (2 * end - 1) * (piece.centroid[axis] - cell[axis].middle());
      const Interval part{std::max(middle - 0.5 * piece.size, 0.0), middle + 0.5 * piece.size};
      const Formula& density = *densities.formulas[piece.labels.owner];
      const int samples = density.may_jump() ? 32 : 1;
      for (int n = 0; n < samples && part.length() > 0; ++n) {
        Point at = middle_of(cell);
        at[axis] += (2 * end - 1) * (part.from + (n + 0.5) / samples * part.length());
        means[end] += density(at) * 2 * part.length() / (samples * cell[axis].length());
      }
    }
  }
  return means;
}

void divide_cells(Context& context, const Geometry& geometry, const Layering& densities,
                  const SourceLocation& location, const std::vector<Division>& divisions,
                  std::vector<MixedCell>& mixed) {
  std::vector<CutTask> lines;
  for (const Division& division : divisions) {
    for (int axis = 0; axis < 3; ++axis)
      lines.push_back({mixed[division.cell].index, CutTask::line, static_cast<std::uint8_t>(2 * axis + 1)});
  }
  if (lines.empty()) return;
  const CutPieces pieces(context, geometry, {densities.shapes, {}}, lines, location);
  for (std::size_t line = 0; const auto& [n, fluids] : divisions) {
    const bool is_light = fluids[0].share > fluids[1].share;
    const Fluid& own = fluids[is_light ? 0 : 1];
    const Fluid& other = fluids[is_light ? 1 : 0];
    mixed[n] = {mixed[n].index,
                own.values,
                {},
                {},
                side_along(other.place - own.place),
                own.share / (own.share + other.share),
                other.share / (own.share + other.share) * other.values};
    for (int axis = 0; axis < 3; ++axis, ++line) {
      const std::array halves = half_line_densities(geometry, lines[line], pieces.of_task(line), densities);
      for (int end = 0; end < 2; ++end) mixed[n].excess[2 * axis + end] = halves[end] - own.values[of_mass];
    }
  }
}

bool holds(const Region& region, const Point& at) {
  const bool is_within = meet(region.bounds, bounds_at(at)) && region.where(at) != 0 &&
                         (!region.part || region.part->view().contains(at));
  return is_within != region.is_outside;
}

}  // namespace

Composition::Composition(Context& context, const Geometry& geometry, const Problem& problem)
    : geometry_(geometry),
      problem_(problem),
      owners_(layering_of(context, problem.speed, &Region::speed)),
      densities_(layering_of(context, problem.density, &Region::density)) {
  if (!context.is_dry_run()) mix(context);
}

Layering Composition::layering_of(Context& context, const Formula& background,
                                  std::optional<Formula> Region::* property) {
  Layering layering{{context, geometry_.box()}, {}, {&background}};
  for (const Region& region : problem_.regions) {
    layering.formulas.push_back(region.*property ? &*(region.*property) : nullptr);
    const bool is_listed = region.*property || (region.wall && property == &Region::speed);
    if (!is_listed || context.is_dry_run()) continue;
    ShapeView& shape = layering.shapes.emplace_back(
        store_.add(context, geometry_.grid(), region, label_of(layering.formulas.size() - 2)));
    layering.is_cut =
        mark_region(context, geometry_, region, shape, layering.labels.out()) || layering.is_cut;
  }
  ProgramStore programs;
  for (std::size_t label = 0; label < layering.formulas.size(); ++label) {
    const Formula* const formula = layering.formulas[label];
    if (formula == nullptr || !formula->may_jump()) continue;
    const Sum jumps =
        reduce<mark_jump>(context, geometry_.box(), geometry_.in(), programs.add(context, *formula),
                          static_cast<Label>(label), layering.labels.out());
    layering.is_cut = layering.is_cut || jumps[0] > 0;
  }
  if (!context.is_dry_run())
    fill_halo(context, geometry_.partition(), layering.labels.out(), {.corners = true});
  return layering;
}

std::vector<CutTask> Composition::cut_cells(std::initializer_list<const Layering*> layerings) const {
  std::vector<std::vector<Label>> stored;
  for (const Layering* layering : layerings) {
    if (layering->is_cut) stored.push_back(layering->labels.storage_to_host());
  }
  std::vector<CutTask> tasks;
  const Layout& layout = owners_.labels.layout();
  visit_cells(stored.empty() ? Box{} : geometry_.box(), [&](Index c) {
    const auto is_cut = [&](const auto& labels) { return (layout.view(labels.data())[c] & cut_bit) != 0; };
    if (std::ranges::any_of(stored, is_cut)) tasks.push_back({c, CutTask::volume});
  });
  return tasks;
}

void Composition::mix(Context& context) {
  const std::vector<CutTask> tasks = cut_cells({&owners_, &densities_});
  const CutPieces pieces = tasks.empty() ? CutPieces()
                                         : CutPieces(context, geometry_, {owners_.shapes, densities_.shapes},
                                                     tasks, problem_.grid_location);
  // A region counts once for each property that it sets.
  std::vector<double> volumes(problem_.regions.size() + 1);
  std::vector<Division> divisions;
  for (std::size_t n = 0; n < tasks.size(); ++n) {
    const std::vector<Fluid> fluids =
        fluids_of(geometry_, tasks[n].index, pieces.of_task(n), owners_, densities_);
    if (!fluids.empty()) {
      if (const auto parts = unlike_fluids(fluids)) divisions.push_back({mixed_.size(), *parts});
      mixed_.push_back(mixture_of(tasks[n].index, fluids));
    }
    for (const CutPiece& piece : pieces.of_task(n)) {
      if (piece.kind != CutPiece::body) continue;
      volumes[piece.labels.owner] += piece.size;
      volumes[piece.labels.overlay] += piece.size;
    }
  }
  divide_cells(context, geometry_, densities_, problem_.grid_location, divisions, mixed_);
  context.comm().allreduce_sum(volumes);
  for (const Layering* layering : {&owners_, &densities_}) {
    for (const ShapeView& shape : layering->shapes) {
      if (volumes[shape.label] > 0) continue;
      volumes[shape.label] =
          measure(context, geometry_,
                  {cells_meeting(geometry_.grid(), shape.reach), layering->labels.in(), shape.label});
    }
  }
  refuse_idle(volumes);
}

// A region that is overwritten with its own constants has the effect that the user means.
void Composition::refuse_idle(const std::vector<double>& volumes) const {
  const std::vector<Region>& regions = problem_.regions;
  for (std::size_t n = 0; n < regions.size(); ++n) {
    const Region& region = regions[n];
    const auto repeats = [&](const Region& later) {
      return std::ranges::any_of(std::array{&Region::speed, &Region::density}, [&](auto property) {
        const std::optional<Formula>& own = region.*property;
        const std::optional<Formula>& other = later.*property;
        return own && other && own->is_constant() && other->is_constant() && (*own)() == (*other)();
      });
    };
    const std::span later = std::span(regions).subspan(n + 1);
    if (volumes[n + 1] > 0 || region.quality || std::ranges::any_of(later, repeats)) continue;
    if (!later.empty()) region.refuse_as_overwritten();
    region.location.refuse(
        "the region is too thin to be found on this grid; give it as a range, or refine the grid");
  }
}

void Composition::fill(Context& context, const Layering& layering, Out field) const {
  const auto fill_cells = [&](const Box& cells, Label label) {
    if (const Formula* formula = layering.formulas[label])
      sample(context, geometry_, {cells, layering.labels.in(), label}, *formula, Allowed::positive, field);
  };
  fill_cells(geometry_.grid().box(), no_label);
  for (const ShapeView& shape : layering.shapes)
    fill_cells(cells_meeting(geometry_.grid(), shape.reach), shape.label);
}

void Composition::fill_speed(Context& context, Out speed) const {
  fill(context, owners_, speed);
  std::vector<std::pair<Index, double>> values;
  values.reserve(mixed_.size());
  for (const MixedCell& cell : mixed_)
    values.emplace_back(cell.index, 1 / std::sqrt(cell.means[of_compliance] * cell.means[of_mass]));
  scatter(context, values, speed);
}

// A cut cell that holds no fluid gets the density of the background.
void Composition::fill_density(Context& context, Out density) const {
  fill(context, densities_, density);
  std::vector<std::pair<Index, double>> values;
  for (const CutTask& task : cut_cells({&densities_}))
    values.emplace_back(task.index,
                        std::fmax(problem_.density(geometry_.on_host().centre(task.index)), 1e-9));
  scatter(context, values, density);
  values.clear();
  for (const MixedCell& cell : mixed_) values.emplace_back(cell.index, cell.means[of_mass]);
  scatter(context, values, density);
}

void Composition::fill_loss(Context& context, Out loss) {
  const Formula absent = 1;
  Layering layering = layering_of(context, problem_.quality ? *problem_.quality : absent, &Region::quality);
  if (context.is_dry_run()) return;
  if (!problem_.quality) layering.formulas[no_label] = nullptr;
  fill(context, layering, loss);
  for_each<invert>(context, geometry_.box(), loss);

  const std::vector<CutTask> tasks = cut_cells({&layering});
  if (tasks.empty()) return;
  const CutPieces pieces(context, geometry_, {layering.shapes, {}}, tasks, problem_.grid_location);
  std::vector<std::pair<Index, double>> values;
  for (const CutTask& task : tasks) {
    double sum = 0;
    for (const CutPiece& piece : pieces.of_task(values.size())) {
      const Formula* const quality = layering.formulas[piece.labels.owner];
      if (piece.kind == CutPiece::body && quality != nullptr)
        sum += piece.size / checked_value(geometry_.grid(), *quality, Allowed::positive, piece.centroid, 0);
    }
    values.emplace_back(task.index, sum / geometry_.on_host().volume(task.index));
  }
  scatter(context, values, loss);
}

std::vector<LocalMedium> medium_at(const Problem& problem, const std::vector<Point>& points,
                                   const Communicator& comm) {
  const Grid& grid = problem.grid;
  const Box own = grid.partition(comm).own();
  std::vector<double> values(3 * points.size());
  for (std::size_t n = 0; n < points.size(); ++n) {
    const Point& at = points[n];
    if (!own.contains(
            {grid.axes[0].cell_at(at[0]), grid.axes[1].cell_at(at[1]), grid.axes[2].cell_at(at[2])}))
      continue;
    LocalMedium local{problem.speed(at), problem.density(at),
                      problem.quality ? 1 / (*problem.quality)(at) : 0};
    for (const Region& region : problem.regions) {
      if (!holds(region, at)) continue;
      if (region.speed || region.wall) local.speed = region.speed ? (*region.speed)(at) : 0;
      if (region.density) local.density = (*region.density)(at);
      if (region.quality) local.loss = 1 / (*region.quality)(at);
    }
    std::ranges::copy(std::array{local.speed, local.density, local.loss}, &values[3 * n]);
  }
  comm.allreduce_sum(values);
  std::vector<LocalMedium> all(points.size());
  for (std::size_t n = 0; n < all.size(); ++n) all[n] = {values[3 * n], values[3 * n + 1], values[3 * n + 2]};
  return all;
}

}  // namespace heptad::acoustics
