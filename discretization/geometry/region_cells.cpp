#include "discretization/geometry/region_cells.hpp"

#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void keep_whole_solid(Index c, View<const Label> body, Label of_the_rest, View<Label> labels) {
  const bool is_whole = ((body[c] | labels[c]) & cut_bit) == 0 && is_solid(body[c]);
  labels[c] = is_whole ? labels[c] : of_the_rest;
}

// Returns the active cells that the body or a region cuts, with their labels.
std::vector<std::pair<Index, Label>> list_shared_cells(const Body& body, const Field<Label>& labels,
                                                       bool do_regions_cut) {
  if (!do_regions_cut && !body.is_cut_anywhere()) return {};
  const Box& own = body.geometry().box();
  const std::vector<Label> marks = labels.storage_to_host();
  const View<const Label> marked = labels.layout().view(marks.data());
  std::vector<std::pair<Index, Label>> cells;
  const auto consider = [&](Index c) {
    if (own.contains(c) && body.is_active(c)) cells.emplace_back(c, marked[c]);
  };
  for (const Index c : body.cut_cells()) consider(c);
  visit_cells(do_regions_cut ? own : Box{}, [&](Index c) {
    if ((marked[c] & cut_bit) != 0 && !body.is_cut(c)) consider(c);
  });
  return cells;
}

}  // namespace

RegionCells::RegionCells(Context& context, const Body& body, const RegionValues& values, bool needs_means)
    : geometry_(&body.geometry()),
      labels_(context, geometry_->box()),
      boxes_(values.size() + 1),
      volumes_(values.size() + 1) {
  if (context.is_dry_run()) return;
  std::vector<ShapeView> overlay;
  bool is_cut = false;
  boxes_[no_label] = geometry_->grid().box();
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (values[n] == nullptr) continue;
    ShapeView& shape = overlay.emplace_back(body.shapes()[n]);
    is_cut = mark_region(context, *geometry_, *body.plan().regions[n], shape, labels_.out()) || is_cut;
    boxes_[shape.label] = cells_meeting(geometry_->grid(), shape.reach);
  }
  share_out(context, body, {body.cut_shapes().regions, overlay}, is_cut, needs_means);
}

// A cell that only the body cuts needs no new pieces.
void RegionCells::share_out(Context& context, const Body& body, const CutShapes& shapes, bool is_cut,
                            bool needs_means) {
  const Box& own = geometry_->box();
  has_cut_cells_ = is_cut || body.is_cut_anywhere();
  const auto cells = list_shared_cells(body, labels_, is_cut);
  std::vector<CutTask> tasks;
  for (const auto& [c, mark] : cells) {
    if ((mark & cut_bit) != 0) tasks.push_back({c, CutTask::volume});
  }
  const CutPieces pieces(context, *geometry_, shapes, tasks, body.plan().location);

  const Metric x = geometry_->on_host();
  UnresolvedVolumes unresolved(body);
  std::vector<LoadedPiece> loaded;
  std::vector<CutPiece> parts;
  for (std::size_t task = 0; const auto& [c, mark] : cells) {
    const bool has_task = (mark & cut_bit) != 0;
    if (has_task) unresolved.add(c, pieces.of_task(task));
    SharedCell& cell = cells_.emplace_back(SharedCell{c, {static_cast<int>(shares_.size()), 0}});
    const std::span<const CutPiece> found = has_task ? pieces.of_task(task++) : body.pieces_of(c);
    parts.assign(found.begin(), found.end());
    for (CutPiece& piece : parts)
      piece.labels = {piece.labels.owner, no_label, has_task ? piece.labels.overlay : mark};
    for (const CutPiece& piece : parts) {
      const Label material = body.label_of_owner(piece.labels.owner);
      if (piece.kind != CutPiece::body || !is_solid(material)) continue;
      const Label region = piece.labels.overlay;
      shares_.push_back({region, material, piece.size, piece.centroid});
      if (needs_means) {
        loaded.push_back(merged(x, {{c, CutTask::volume}, piece.kind, piece.labels, region}, parts));
        loaded.back().centroid = piece.centroid;
      }
      volumes_[region] += piece.size;
      ++cell.shares.count;
    }
  }
  if (!shares_.empty()) {
    cells_on_device_ = Buffer<SharedCell>(context, cells_);
    shares_on_device_ = Buffer<Share>(context, shares_);
  }
  if (needs_means && has_cut_cells_) means_ = PieceMeans(context, *geometry_, shapes, loaded);
  for_each<keep_whole_solid>(context, own, body.labels().in(), of_the_rest(), labels_.out());
  context.comm().allreduce_sum(volumes_);
  for (const ShapeView& shape : shapes.overlay)
    volumes_[shape.label] += measure(context, *geometry_, whole_cells_of(shape.label));
  if (is_cut) unresolved.require_small(context.comm(), [&](Label region) { return volumes_[region]; });
}

void RegionCells::require(Context& context, Label region, const Formula& formula, const Program& program,
                          Allowed range, double t) const {
  heptad::require(context, *geometry_, whole_cells_of(region), formula, program, range, t);
  if (!formula.varies_in_space() && is_within(range, formula({}, t))) return;
  for (const Share& share : shares_) {
    if (share.region == region) checked_value(geometry_->grid(), formula, range, share.centroid, t);
  }
}

}  // namespace heptad
