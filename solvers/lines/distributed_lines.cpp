#include "solvers/lines/distributed_lines.hpp"

#include "solvers/lines/pieces.hpp"
#include "solvers/lines/thomas.hpp"
#include "solvers/runtime/exchange.hpp"

namespace heptad {
namespace {

// Solves one reduced system as a periodic line. An open line has zero couplings between its ends.
HEPTAD_KERNEL void solve_line(Index line, int segments, View<SegmentEnds> rows, View<Pair> unknowns) {
  const auto segment = [&](int n) { return line.with(1, n % segments); };
  UnitRow<> row = UnitRow<>::as_before();
  UnitRow<> first = UnitRow<>::as_after();
  for (int n = 0; n < segments; ++n) {
    row = without_before(end_of_chunk(rows[segment(n)].last, rows[segment(n + 1)].first).whole(), row);
    rows[segment(n)].last = row;
    if (n + 1 < segments) first = without_after(first, row);
  }
  const double last = last_unknown(row, first);
  double x = last;
  for (int n = segments - 1; n >= 0; --n) {
    if (n + 1 < segments) x = rows[segment(n)].last.value(last, x);
    unknowns[segment(n)].second = x;
    unknowns[segment(n + 1)].first = x;
  }
}

}  // namespace

DistributedLines::DistributedLines(Context& context, const LineSet& set)
    : set_(set),
      bands_(context, set.length()),
      rows_(context, set.count()),
      unknowns_(context, set.count()),
      reduced_rows_(context, set.count() + set.axis_group.count),
      reduced_unknowns_(context, reduced_rows_.size()) {}

DistributedView DistributedLines::view() {
  const auto& [box, axis, periodic, bands, axis_group, block] = set_;
  const Box ends = box.with(axis, box.lo[axis] - (axis_group.place > 0 ? 1 : 0),
                            box.hi[axis] + (axis_group.place + 1 < axis_group.count ? 1 : 0));
  return {ends, bands_.data(), rows_.data(), unknowns_.data()};
}

Box DistributedLines::share_of(int place) const {
  return slice_of(box_of(static_cast<int>(set_.count())), 0, place, set_.axis_group.count);
}

void DistributedLines::solve_reduced(Context& context) {
  const AxisGroup& axis_group = set_.axis_group;
  const Box share = share_of(axis_group.place);
  const Layout reduced = Layout::plain(share.with(1, 0, axis_group.count));
  const View<SegmentEnds> rows = reduced.view(reduced_rows_.data());
  const View<Pair> unknowns = reduced.view(reduced_unknowns_.data());
  BoxExchange<View<SegmentEnds>> there;
  BoxExchange<View<Pair>> back;
  for (int n = 0; n < axis_group.count; ++n) {
    there.out.push_back({axis_group.rank(n), share_of(n), {rows_.data()}});
    there.in.push_back({axis_group.rank(n), share.with(1, n, n + 1), rows});
    back.out.push_back({axis_group.rank(n), share.with(1, n, n + 1), unknowns});
    back.in.push_back({axis_group.rank(n), share_of(n), {unknowns_.data()}});
  }
  exchange(context, there);
  for_each<solve_line>(context, share, axis_group.count, rows, unknowns);
  exchange(context, back);
}

}  // namespace heptad
