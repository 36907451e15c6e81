// The planes of the shapes' ranges divide a task into slabs, exactly. An octree divides each slab until a box
// holds one smooth surface, and marching simplices (Kuhn's) then cut the box between the surface's points on
// its edges.
#include "discretization/geometry/pieces.hpp"

#include <fmt/format.h>

#include <numeric>

#include "discretization/geometry/piece_list.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

constexpr int max_surfaces = 16;  // in one slab, beside its planes
constexpr int max_pieces = 512;
constexpr int too_many_surfaces = -1;

// A level set is too curved for one box if its value at the middle departs by this share of its range.
constexpr double most_curvature = 0.03;

struct CutInput {
  Metric x;
  Index cells;
  Periodicity periodic;
  const ShapeView* shapes;  // the regions, then the overlay
  int regions;
  int count;
};

HEPTAD_KERNEL Bounds box_of(const Metric& x, const CutTask& task) {
  Bounds box = task.kind == CutTask::face ? x.face_bounds(task.index, task.side) : x.bounds(task.index);
  for (int a = 0; a < 3 && task.kind == CutTask::line; ++a) {
    if (a != axis_of(task.side)) box[a].from = box[a].to = box[a].middle();
  }
  if (task.beside != no_side) {
    Interval& across = box[axis_of(task.beside)];
    across.from = across.to +=
        0.4995 * direction_of(task.beside) * x.span(task.index, axis_of(task.beside)).length();
  }
  return box;
}

// A face has owners on both its sides.
enum Layer : std::uint8_t { near_layer, far_layer, overlay_layer };

// A shape that holds some of the present slab.
struct Entry {
  const ShapeView* shape;
  Layer layer;
  Survey in_slab;
  Survey in_box;
  unsigned corners;  // a bit for each corner of the box that the shape holds

  HEPTAD_KERNEL bool is_cut() const { return in_box.cover > Cover::whole; }
};

class Cutter {
 public:
  HEPTAD_KERNEL Cutter(const CutInput& input, const CutTask& task, PieceList& pieces)
      : in_(input), task_(task), pieces_(pieces), cell_(input.x.bounds(task.index)) {}

  // Cuts the task's own box, or a part of it. A small part needs no division to follow a curved surface.
  // Returns false if too many surfaces meet.
  [[gnu::noinline]] HEPTAD_KERNEL bool cut(const Bounds& whole, bool is_small) {
    is_small_ = is_small;
    Bounds slab = bounds_at(corner_of(whole, 0));
    for (int a = 0; a < 3; ++a) slab[a].to = next_plane(a, whole[a]);
    for (;;) {
      cut_slab(slab, task_.kind == CutTask::face ? task_.side : no_side);
      for (int a = 0; a < 3 && task_.kind == CutTask::cell; ++a) {
        Bounds plane = slab;
        plane[a].to = plane[a].from;
        if (slab[a].from > whole[a].from) cut_slab(plane, 2 * a);
      }
      int a = 0;
      for (; a < 3 && slab[a].to == whole[a].to; ++a) slab[a].from = whole[a].from;
      if (a == 3) return fits_;
      for (slab[a].from = slab[a].to; a >= 0; --a) slab[a].to = next_plane(a, {slab[a].from, whole[a].to});
    }
  }

 private:
  [[gnu::noinline]] HEPTAD_KERNEL double next_plane(int axis, Interval span) const {
    const double rounding = rounding_of(cell_[axis]);
    double next = span.to;
    for (int n = 0; n < in_.count && span.length() > 0; ++n) {
      const auto [from, to] = in_.shapes[n].bounds[axis];
      const double plane = from > span.from + rounding ? from : to;
      if (plane > span.from + rounding && plane < next - rounding && meet(in_.shapes[n].reach, cell_))
        next = plane;
    }
    return next;
  }

  // Where an entry is evaluated for a box: slightly within the slab, or beside it if that is a plane.
  HEPTAD_KERNEL Bounds probe_of(const Entry& entry, Bounds box, double tolerance) const {
    for (int a = 0; a < 3; ++a) {
      const double gap = tolerance * cell_[a].length() + rounding_of(cell_[a]);
      const double inset = std::fmin(gap, 0.25 * slab_[a].length());
      box[a] = {std::clamp(box[a].from, slab_[a].from + inset, slab_[a].to - inset),
                std::clamp(box[a].to, slab_[a].from + inset, slab_[a].to - inset)};
      if (side_ == no_side || a != axis_of(side_) || entry.layer == overlay_layer) continue;
      box[a].from = box[a].to = entry.layer == near_layer ? slab_[a].from - direction_of(side_) * gap
                                                          : far_plane_ + direction_of(side_) * gap;
    }
    return box;
  }
  HEPTAD_KERNEL Bounds probe_of(const Entry& entry, const Bounds& box) const {
    return probe_of(entry, box, entry.shape->tolerance());
  }
  HEPTAD_KERNEL const Point& centre_of(const Entry& entry) const {
    return centres_[entry.layer == far_layer ? 1 : 0];
  }

  [[gnu::noinline]] HEPTAD_KERNEL Survey survey(const Entry& entry, const Bounds& box) const {
    Survey found = entry.shape->survey(probe_of(entry, box), centre_of(entry));
    if (entry.shape->is_outside && found.cover <= Cover::whole)
      found.cover = found.cover == Cover::none ? Cover::whole : Cover::none;
    return found;
  }

  HEPTAD_KERNEL bool contains(const Entry& entry, const Point& probe) const {
    return entry.shape->contains(probe, centre_of(entry)) != entry.shape->is_outside;
  }

  // Lists the shapes of a layer from the last, until the slab is covered. A patch includes the ends of its
  // ranges.
  [[gnu::noinline]] HEPTAD_KERNEL void gather(Layer layer, int first, int last, unsigned places) {
    for (int n = last - 1, covers = layer == overlay_layer ? 2 : 1; n >= first && covers > 0; --n) {
      const ShapeView& shape = in_.shapes[n];
      Entry entry{&shape, layer, {}, {}, 0};
      if (n == last - 1) middle_ = probe_of(entry, bounds_at(middle_of(slab_)), 0);
      for (int a = 0; a < 3 && n == last - 1 && layer == overlay_layer; ++a)
        middle_[a] = {middle_[a].from - rounding_of(cell_[a]), middle_[a].to + rounding_of(cell_[a])};
      if ((shape.places & places) == 0 || !meet(shape.reach, middle_)) continue;
      entry.in_slab = meet(shape.bounds, middle_) ? survey(entry, slab_)
                                                  : Survey{shape.is_outside ? Cover::whole : Cover::none};
      if (entry.in_slab.cover == Cover::none) continue;
      covers -= entry.in_slab.cover == Cover::whole ? 1 : 0;
      fits_ = fits_ && count_ < max_surfaces;
      if (fits_) entries_[count_++] = entry;
    }
  }

  HEPTAD_KERNEL void gather_layers() {
    count_ = 0;
    centres_ = {middle_of(cell_), middle_of(cell_)};
    bool is_beyond_grid = false;
    if (side_ != no_side) far_plane_ = slab_[axis_of(side_)].from;
    if (task_.kind == CutTask::face) {
      const int a = axis_of(side_);
      const int next = task_.index[a] + direction_of(side_);
      const Index beyond = task_.index.with(a, (next + in_.cells[a]) % in_.cells[a]);
      is_beyond_grid = beyond[a] != next && !in_.periodic[a];
      centres_[1] = in_.x.centre(beyond);
      far_plane_ = in_.x.face_centre(beyond, side_ ^ 1)[a];
    }
    gather(near_layer, 0, in_.regions, within_grid);
    if (side_ != no_side && !is_beyond_grid) gather(far_layer, 0, in_.regions, within_grid);
    if (task_.kind != CutTask::line)
      gather(overlay_layer, in_.regions, in_.count, is_beyond_grid ? 1U << side_ : within_grid);
  }

  // A slab that is a plane has its far layer toward `side`.
  [[gnu::noinline]] HEPTAD_KERNEL void cut_slab(const Bounds& slab, int side) {
    slab_ = slab;
    side_ = side;
    gather_layers();
    AxisSet varying = 0;
    for (int n = 0; n < count_; ++n)
      varying |= entries_[n].in_slab.cover > Cover::whole ? entries_[n].shape->axes : 0;
    axes_ = varying & axes_with_length(slab);

    // Cells and their faces use the same levels, so that their pieces fit together.
    const int least_level = is_small_ ? 0 : std::array{0, 0, 2, 1}[count_axes(varying)];
    const int deepest = std::array{0, 36, varying == 7 ? 4 : 8, 4}[count_axes(axes_)];
    for (BoxWalk walk(slab, axes_);;) {
      box_ = walk.box();
      const Cover cover = survey_box(walk.level());
      const bool may_descend = walk.level() < deepest + (cover == Cover::sharp && cuts_a_patch() ? 3 : 0);
      const bool is_shallow = cover == Cover::sharp || (cover == Cover::smooth && walk.level() < least_level);
      if (!(is_shallow && may_descend)) {
        find_corners();
        is_simple_ = cover <= Cover::whole || (cover != Cover::sharp && has_one_flat_surface());
      }
      if (may_descend && (is_shallow || !is_simple_)) {
        walk.descend();
        continue;
      }
      add_box();
      if (!walk.advance()) return;
    }
  }

  // A patch that ends at an edge loses what is rounded off there.
  HEPTAD_KERNEL bool cuts_a_patch() const {
    const bool has_overlay = count_ > 0 && entries_[count_ - 1].layer == overlay_layer;
    return has_overlay && task_.kind != CutTask::volume && entries_[count_ - 1].in_box.cover == Cover::smooth;
  }

  // Returns the most intricate cover of any entry that no later one hides.
  HEPTAD_KERNEL Cover survey_box(int level) {
    Cover most = Cover::whole;
    std::array covers{1, 1, 2};
    for (int n = 0; n < count_; ++n) {
      Entry& entry = entries_[n];
      entry.in_box = covers[entry.layer] > 0 ? entry.in_slab : Survey{};
      if (level > 0 && entry.is_cut()) entry.in_box = survey(entry, box_);
      covers[entry.layer] -= entry.in_box.cover == Cover::whole ? 1 : 0;
      most = std::max(most, entry.in_box.cover);
    }
    return most;
  }

  HEPTAD_KERNEL void find_corners() {
    for (int n = 0; n < count_; ++n) {
      Entry& entry = entries_[n];
      entry.corners = entry.in_box.cover == Cover::whole ? 0xff : 0;
      if (!entry.is_cut()) continue;
      const Bounds probe = probe_of(entry, box_);
      for (AxisSet corner = 0; corner < 8; ++corner) {
        const bool holds = (corner & ~axes_) != 0 ? has_bit(entry.corners, corner & axes_)
                                                  : contains(entry, corner_of(probe, corner));
        entry.corners |= holds ? 1U << corner : 0;
      }
    }
  }

  // Returns the share of the way between two corners at which the entry's surface lies. A level set guides
  // regula falsi (the Illinois form), and any other formula is bisected.
  [[gnu::noinline]] HEPTAD_KERNEL double crossing(const Entry& entry, AxisSet first, AxisSet second) const {
    const ShapeView& shape = *entry.shape;
    const Bounds probe = probe_of(entry, box_);
    const Point from = corner_of(probe, first);
    const Point to = corner_of(probe, second);
    const bool holds_first = has_bit(entry.corners, first);
    const int comparison = entry.in_box.comparison;
    if (shape.part.count > 0 && comparison < 0 && shape.where(from, 0) != 0 && shape.where(to, 0) != 0)
      return holds_first != shape.is_outside ? shape.part.exit(from, to) : 1 - shape.part.exit(to, from);

    Interval shares{0, 1};
    std::array<double, 2> levels{};
    if (comparison >= 0) levels = {shape.level(comparison, from), shape.level(comparison, to)};
    if (levels[0] != levels[1] && levels[0] * levels[1] <= 0) {
      const double small = 1e-11 * std::fabs(levels[0] - levels[1]);
      for (int step = 0, last = -1;; ++step) {
        const double share = shares.from + shares.length() * levels[0] / (levels[0] - levels[1]);
        const double level = shape.level(comparison, from + share * (to - from));
        if (!(std::fabs(level) > small) || step == 20) return share;
        const int end = (level > 0) == (levels[1] > 0) ? 1 : 0;
        (end == 0 ? shares.from : shares.to) = share;
        levels[end] = level;
        if (end == last) levels[1 - end] /= 2;
        last = end;
      }
    }
    for (int step = 0; step < 12; ++step) {
      const double share = shares.middle();
      (contains(entry, from + share * (to - from)) == holds_first ? shares.from : shares.to) = share;
    }
    return shares.middle();
  }

  HEPTAD_KERNEL bool is_flat(const Entry& entry) const {
    if (entry.in_box.comparison < 0) return true;
    const Bounds probe = probe_of(entry, box_);
    double departure = entry.shape->level(entry.in_box.comparison, middle_of(probe));
    Interval range{departure, departure};
    for (AxisSet corner = 0; corner < 8; ++corner) {
      if ((corner & ~axes_) != 0) continue;
      const double level = entry.shape->level(entry.in_box.comparison, corner_of(probe, corner));
      departure -= level / (1 << count_axes(axes_));
      range = {std::fmin(range.from, level), std::fmax(range.to, level)};
    }
    return std::fabs(departure) <= most_curvature * range.length();
  }

  // Shapes often share a surface, as a core does with the shell around it.
  [[gnu::noinline]] HEPTAD_KERNEL bool has_one_flat_surface() const {
    const Entry* first = nullptr;
    for (int n = 0; n < count_; ++n) {
      const Entry& entry = entries_[n];
      if (!entry.is_cut()) continue;
      if (!is_flat(entry)) return false;
      if (entry.corners == 0 || entry.corners == 0xff) continue;
      if (first == nullptr) first = &entry;
      if (entry.corners != first->corners && entry.corners != (first->corners ^ 0xffU)) return false;
      if (entry.shape == first->shape) continue;
      AxisSet other = 1;
      while (has_bit(entry.corners, other) == has_bit(entry.corners, 0)) ++other;
      const double tolerance = 100 * std::fmax(entry.shape->tolerance(), first->shape->tolerance());
      if (std::fabs(crossing(entry, 0, other) - crossing(*first, 0, other)) > tolerance) return false;
    }
    return true;
  }

  // `holds(entry)` says whether an entry holds the point in question.
  template <class Holds>
  HEPTAD_KERNEL PieceLabels labels_where(Holds holds) const {
    PieceLabels labels;
    for (int n = count_ - 1; n >= 0; --n) {
      const Entry& entry = entries_[n];
      if (!holds(entry)) continue;
      if (entry.layer == near_layer) labels.owner = entry.shape->label;
      if (entry.layer == far_layer) labels.beyond = entry.shape->label;
      if (entry.layer == overlay_layer)
        labels = {labels.owner, labels.beyond, entry.shape->label, labels.overlay};
    }
    return labels;
  }

  // What lies on a plane within a cell is a surface, and counts only between different owners.
  HEPTAD_KERNEL void add_body(PieceLabels labels, const Simplex& simplex, AxisSet extruded) {
    const Point outward = side_ == no_side ? Point{} : normal_of(side_);
    if (side_ == no_side || task_.kind == CutTask::face)
      return pieces_.add(CutPiece::body, labels, simplex, box_, extruded, outward);
    if (labels.owner != labels.beyond)
      pieces_.add(CutPiece::surface, labels, simplex, box_, extruded, outward);
  }

  [[gnu::noinline]] HEPTAD_KERNEL void add_box() {
    bool is_uniform = true;
    for (AxisSet corner = 0; corner < 8; ++corner) {
      labels_[corner] = labels_where([&](const Entry& entry) { return has_bit(entry.corners, corner); });
      is_uniform = is_uniform && labels_[corner] == labels_[0];
    }
    const Layer judged = task_.kind == CutTask::cell ? near_layer : overlay_layer;
    for (int n = 0; n < count_ && !is_simple_ && task_.kind != CutTask::line && side_ == no_side; ++n) {
      if (entries_[n].is_cut() && entries_[n].layer == judged)
        pieces_.add(CutPiece::unresolved, {entries_[n].shape->label}, box_, {});
    }
    if (is_uniform) return add_body(labels_[0], {{corner_of(box_, 0)}, 1}, axes_with_length(box_));

    // Each order of the axes gives a simplex, whose corners step from the lowest of the box to the highest.
    known_crossings_ = 0;
    for (int order = 0; order < 6; ++order) {
      const std::array axes{order % 3, (order + 1 + order / 3) % 3, (order + 2 - order / 3) % 3};
      std::array<AxisSet, 4> corners{};
      int count = 1;
      bool is_new = true;
      for (int n = 0; n < 3; ++n) {
        if (has_bit(axes_, axes[n])) corners[count] = corners[count - 1] | 1U << axes[n];
        count += has_bit(axes_, axes[n]) ? 1 : 0;
        // Of the orders that differ only in the idle axes, the one that has them last and ascending is taken.
        if (n > 0 && !has_bit(axes_, axes[n - 1]))
          is_new = is_new && !has_bit(axes_, axes[n]) && axes[n - 1] < axes[n];
      }
      if (is_new) add_simplex(corners, count);
    }
  }

  // The simplices of a box share their edges, so the crossings of a simple box are kept.
  HEPTAD_KERNEL Point crossing_point(const Entry& entry, AxisSet a, AxisSet b) {
    const AxisSet first = a & b;
    const AxisSet second = a | b;
    const auto ternary = [](AxisSet bits) { return (bits & 1U) + 3 * (bits >> 1 & 1U) + 9 * (bits >> 2); };
    const int edge = static_cast<int>(ternary(first) + ternary(second));
    if (!is_simple_ || !has_bit(known_crossings_, edge)) shares_[edge] = crossing(entry, first, second);
    known_crossings_ |= 1U << edge;
    return corner_of(box_, first) + shares_[edge] * (corner_of(box_, second) - corner_of(box_, first));
  }

  // The first entry that parts the corners cuts the simplex. Only at the deepest level can others part them
  // too.
  HEPTAD_KERNEL void add_simplex(const std::array<AxisSet, 4>& corners, int count) {
    const AxisSet extruded = axes_with_length(box_) & ~axes_;
    unsigned all = 0;
    for (int n = 0; n < count; ++n) all |= 1U << corners[n];
    const Entry* parting = nullptr;
    std::array covers{1, 1, 2};
    for (int n = 0; n < count_ && parting == nullptr; ++n) {
      const unsigned held = entries_[n].corners & all;
      if (held != 0 && held != all && covers[entries_[n].layer] > 0) parting = &entries_[n];
      covers[entries_[n].layer] -= held == all ? 1 : 0;
    }
    if (parting == nullptr) {
      Simplex whole;
      for (int n = 0; n < count; ++n) whole.add(corner_of(box_, corners[n]));
      return add_body(labels_[corners[0]], whole, extruded);
    }

    CutSimplex cut;
    for (int n = 0; n < count; ++n) {
      const int side = has_bit(parting->corners, corners[n]) ? 0 : 1;
      cut.corners[side][cut.counts[side]++] = corners[n];
    }
    for (int i = 0; i < cut.counts[0]; ++i) {
      for (int j = 0; j < cut.counts[1]; ++j)
        cut.crossings[i][j] = crossing_point(*parting, cut.corners[0][i], cut.corners[1][j]);
    }
    // A line's pieces must come in order.
    for (int turn = 0, side = has_bit(parting->corners, 0) ? 0 : 1; turn < 2; ++turn, side = 1 - side) {
      Simplex start;
      for (int last = cut.counts[side] - 1; last >= 0; --last) {
        start.add(corner_of(box_, cut.corners[side][last]));
        cut.for_each_path(side, last, start, [&](const Simplex& part) {
          add_body(labels_[cut.corners[side][last]], part, extruded);
        });
      }
    }
    if (task_.kind == CutTask::cell && side_ == no_side && parting->layer == near_layer)
      cut.for_each_path(0, cut.counts[0] - 1, {},
                        [&](const Simplex& facet) { add_surface(cut, facet, extruded); });
  }

  // A patch that ends on the surface itself holds it.
  HEPTAD_KERNEL void add_surface(const CutSimplex& cut, const Simplex& facet, AxisSet extruded) {
    const PieceLabels& near = labels_[cut.corners[0][0]];
    const PieceLabels& far = labels_[cut.corners[1][0]];
    PieceLabels patch = near.overlay >= far.overlay ? near : far;
    if (!is_simple_ && in_.count > in_.regions) {
      const Point across = corner_of(box_, cut.corners[1][0]) - corner_of(box_, cut.corners[0][0]);
      Point centroid{};
      for (int n = 0; n < facet.count; ++n) centroid = centroid + (1.0 / facet.count) * facet.points[n];
      patch = labels_where([&](const Entry& entry) {
        if (entry.layer != overlay_layer || !entry.is_cut()) return entry.in_box.cover == Cover::whole;
        const Point step = 0.005 * across;
        return contains(entry, middle_of(probe_of(entry, bounds_at(centroid + step)))) ||
               contains(entry, middle_of(probe_of(entry, bounds_at(centroid - step))));
      });
    }
    Point outward{};
    for (int side = 0; side < 2; ++side) {
      for (int n = 0; n < cut.counts[side]; ++n)
        outward = outward + (2.0 * side - 1) * (corner_of(box_, cut.corners[side][n]) - facet.points[0]);
    }
    pieces_.add(CutPiece::surface, {near.owner, far.owner, patch.overlay, patch.underneath}, facet, box_,
                extruded, outward);
  }

  const CutInput& in_;
  const CutTask& task_;
  PieceList& pieces_;
  Bounds cell_;
  bool fits_ = true;
  bool is_small_ = false;

  Bounds slab_{};
  Bounds middle_{};
  int side_ = no_side;
  double far_plane_ = 0;  // it differs from the slab's own across a periodic end
  std::array<Point, 2> centres_{};
  std::array<Entry, max_surfaces> entries_{};
  int count_ = 0;
  AxisSet axes_ = 0;  // the slab's axes along which some entry varies

  Bounds box_{};
  bool is_simple_ = true;
  std::array<PieceLabels, 8> labels_{};
  std::array<double, 27> shares_{};
  unsigned known_crossings_ = 0;
};

HEPTAD_KERNEL void cut_task(Count n, CutInput input, const CutTask* tasks, int capacity, CutPiece* pieces,
                            int* counts) {
  PieceList list(pieces + n * capacity, capacity, input.x, tasks[n]);
  counts[n] =
      Cutter(input, tasks[n], list).cut(box_of(input.x, tasks[n]), false) ? list.finish() : too_many_surfaces;
}

HEPTAD_KERNEL void pack_pieces(Count n, const int* starts, int capacity, const CutPiece* pieces,
                               CutPiece* packed) {
  for (int m = starts[n]; m < starts[n + 1]; ++m) packed[m] = pieces[n * capacity + m - starts[n]];
}

// Returns what lies of a piece within a box, or nothing if the box holds too many pieces.
HEPTAD_KERNEL std::optional<LoadedPiece> part_within(const CutInput& input, const LoadedPiece& piece,
                                                     const Bounds& box, bool is_small) {
  std::array<CutPiece, 16> found;
  PieceList list(found.data(), found.size(), input.x, piece.task);
  Cutter(input, piece.task, list).cut(box, is_small);
  const int count = list.finish();
  if (count > static_cast<int>(found.size())) return std::nullopt;
  return merged(input.x, piece, {found.data(), static_cast<std::size_t>(count)});
}

// The value at the centroid, corrected by second differences along a surface. Their steps are about the
// standard deviations of a polygon that spans the piece's box.
HEPTAD_KERNEL double smooth_mean(const Metric& x, const LoadedPiece& piece, const HeldProgram& load,
                                 double t) {
  Point normal = piece.normal;
  normal[1] *= x.scale(piece.centroid[0], 1);
  const int across = axis_of(side_along(normal));
  const double middle = load(piece.centroid, t);
  double mean = middle;
  for (int a = 0; a < 3 && normal[across] != 0; ++a) {
    if (a == across) continue;
    Point step{};
    step[a] = 0.27 * piece.box[a].length();
    step[across] -= step[a] * normal[a] / normal[across];
    mean += 0.5 * (load(piece.centroid + step, t) + load(piece.centroid - step, t)) - middle;
  }
  return mean * middle > 0 && std::isfinite(mean) ? mean : middle;
}

struct Sample {
  double mean;
  double doubt;  // a bound on the error of the integral, in proportion
};

// A jump is integrated less well than its range suggests. Bounds that are not finite come from a singularity,
// which no division would remove.
[[gnu::noinline]] HEPTAD_KERNEL Sample sample(const Metric& x, const LoadedPiece& piece,
                                              const HeldProgram& load, double t) {
  const Enclosure bounds = load.enclosure(piece.box, t);
  const bool is_body = piece.kind == CutPiece::body && piece.task.kind != CutTask::face;
  double of_box = piece.box[1].length() > 0 ? x.scale(piece.box[0].middle(), 1) : 1;
  for (const Interval& span : piece.box) of_box *= span.length() > 0 ? span.length() : 1;
  if (count_axes(axes_with_length(piece.box)) == (is_body ? 3 : 2) && piece.size > 0.999 * of_box)
    return {load.mean(piece.box, t), 0};
  const bool is_plain = bounds.is_smooth() || bounds.width() <= 1e-7 * load.quadrature.peak;
  const double width = std::isfinite(bounds.width()) ? bounds.width() : std::fabs(load(piece.centroid, t));
  return {bounds.switches > 0 ? load(piece.centroid, t) : smooth_mean(x, piece, load, t),
          is_plain ? 0 : piece.size * width * (bounds.switches > 0 ? 8 : 1)};
}

// Boxes are divided while their doubt exceeds the limit. Without a limit, the piece is sampled whole.
HEPTAD_KERNEL void average_piece(Count n, CutInput input, const LoadedPiece* pieces, Label group,
                                 HeldProgram load, double t, double limit, double* means, double* doubts) {
  const LoadedPiece& piece = pieces[n];
  if (piece.group != group || (std::isfinite(limit) && doubts[n] <= limit)) return;
  if (!std::isfinite(limit)) {
    const Sample whole = sample(input.x, piece, load, t);
    means[n] = whole.mean;
    doubts[n] = whole.doubt;
    return;
  }
  constexpr int deepest = 20;
  constexpr int most_boxes = 40000;
  const Bounds root = box_of(input.x, piece.task);
  BoxWalk walk(root, load.quadrature.axes & axes_with_length(root));
  walk.descend();
  double size = 0;
  double integral = 0;
  doubts[n] = 0;
  for (int boxes = 0;; ++boxes) {
    const std::optional<LoadedPiece> part = part_within(input, piece, walk.box(), walk.level() > 1);
    const Sample found = part && part->size > 0 ? sample(input.x, *part, load, t) : Sample{};
    const bool may_descend = walk.level() < deepest && boxes < most_boxes;
    if (may_descend && (!part || found.doubt > limit)) {
      walk.descend();
      continue;
    }
    size += part ? part->size : 0;
    integral += part ? part->size * found.mean : 0;
    doubts[n] = std::fmax(doubts[n], may_descend ? found.doubt : 0);
    if (!walk.advance()) break;
  }
  if (size > 0) means[n] = integral / size;
}

HEPTAD_KERNEL Reduction<1, 1> gross_and_doubt(Count n, const LoadedPiece* pieces, Label group,
                                              const double* means, const double* doubts) {
  return pieces[n].group == group ? Reduction<1, 1>{pieces[n].size * std::fabs(means[n]), doubts[n]}
                                  : Reduction<1, 1>::empty();
}

// The last shape is a spare, so that the buffer is never empty.
Buffer<ShapeView> upload(Context& context, const CutShapes& shapes) {
  std::vector<ShapeView> all = shapes.regions;
  all.insert(all.end(), shapes.overlay.begin(), shapes.overlay.end());
  all.emplace_back();
  return {context, all};
}

CutInput input_of(const Geometry& geometry, const Buffer<ShapeView>& shapes, int regions) {
  const Grid& grid = geometry.grid();
  return {geometry.in(), grid.box().hi, grid.periodic(),
          shapes.data(), regions,       static_cast<int>(shapes.size()) - 1};
}

}  // namespace

PieceMeans::PieceMeans(Context& context, const Geometry& geometry, const CutShapes& shapes,
                       const std::vector<LoadedPiece>& pieces)
    : geometry_(&geometry),
      shapes_(upload(context, shapes)),
      regions_(static_cast<int>(shapes.regions.size())),
      means_(context, std::ssize(pieces) + 1),
      doubts_(context, means_.size()) {
  if (!pieces.empty()) pieces_ = Buffer<LoadedPiece>(context, pieces);
}

// The limit falls until no box is in doubt by more than a share of the whole load. It is a power of two, so
// that the rounding of that sum does not make ranks differ from one.
const double* PieceMeans::average(Context& context, Label group, const HeldProgram& load, double t) {
  if (geometry_ == nullptr || load.quadrature.axes == 0) return nullptr;
  constexpr double tolerance = 2e-3;
  double limit = std::numeric_limits<double>::infinity();
  for (int pass = 0; pass < 16; ++pass) {
    for_each<average_piece>(context, Tasks{pieces_.size()}, input_of(*geometry_, shapes_, regions_),
                            pieces_.data(), group, load, t, limit, means_.data(), doubts_.data());
    const auto [gross, doubt] =
        reduce<gross_and_doubt>(context, pieces_.size(), pieces_.data(), group, means_.data(), doubts_.data())
            .value;
    if (!(doubt > tolerance * gross)) break;
    limit = std::exp2(std::floor(std::log2(std::max(0.7 * tolerance * gross, doubt / 64))));
  }
  return means_.data();
}

// Tasks go in batches, with room for a few pieces each. Those that need more room are done again.
CutPieces::CutPieces(Context& context, const Geometry& geometry, const CutShapes& shapes,
                     const std::vector<CutTask>& tasks, const SourceLocation& location)
    : of_tasks_(tasks.size()) {
  if (tasks.empty()) return;
  const Buffer<ShapeView> on_back_end = upload(context, shapes);
  const CutInput input = input_of(geometry, on_back_end, static_cast<int>(shapes.regions.size()));
  const Count room =
      std::clamp<Count>(8 * std::ssize(tasks), max_pieces, context.on_gpu() ? 1 << 20 : 1 << 16);
  Buffer<CutPiece> loose(context, room);

  std::vector<std::size_t> waiting(tasks.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  for (int capacity = 8; !waiting.empty(); capacity *= 8) {
    const std::vector<std::size_t> now = std::exchange(waiting, {});
    for (Count first = 0; first < std::ssize(now); first += room / capacity) {
      const std::span batch =
          std::span(now).subspan(first, std::min(room / capacity, std::ssize(now) - first));
      std::vector<CutTask> chosen(batch.size());
      std::ranges::transform(batch, chosen.begin(), [&](std::size_t n) { return tasks[n]; });
      const Buffer<CutTask> on_device(context, chosen);
      Buffer<int> counts(context, on_device.size() + 1);
      for_each<cut_task>(context, Tasks{on_device.size()}, input, on_device.data(), capacity, loose.data(),
                         counts.data());

      std::vector<int> starts = counts.to_host();
      for (std::size_t n = 0; n < batch.size(); ++n) {
        if (starts[n] == too_many_surfaces || starts[n] > max_pieces) {
          location.refuse(fmt::format("too many surfaces meet in the cell at {}; refine the grid there",
                                      geometry.grid().describe(geometry.on_host().centre(chosen[n].index))));
        }
        if (starts[n] > capacity) waiting.push_back(batch[n]);
        if (starts[n] > capacity) starts[n] = 0;
      }
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
      counts.upload(starts);
      Buffer<CutPiece> packed(context, starts.back() + 1);
      for_each<pack_pieces>(context, on_device.size(), counts.data(), capacity, loose.data(), packed.data());
      const std::span<const CutPiece> pieces = batches_.emplace_back(packed.to_host());
      for (std::size_t n = 0; n < batch.size(); ++n)
        of_tasks_[batch[n]] = pieces.subspan(starts[n], starts[n + 1] - starts[n]);
    }
  }
}

}  // namespace heptad
