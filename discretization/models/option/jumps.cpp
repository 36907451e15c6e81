#include "discretization/models/option/jumps.hpp"

#include <cmath>

#include "discretization/mesh/lagrange.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

// The longest jump, in standard deviations. One jump in 10^9 is longer.
constexpr double longest_jump = 6;

// The points that cubic interpolation needs on either side.
constexpr int margin = 2;

Taps taps_of(const Lagrange<4>& cubic) {
  return {{cubic.first, cubic.first + 1, cubic.first + 2, cubic.first + 3}, cubic.weights[0]};
}

Taps cubic_at(double position, int first) {
  constexpr std::array<double, 4> even{0, 1, 2, 3};
  Lagrange<4> cubic(even.data(), 0, position - first);
  cubic.first = first;
  return taps_of(cubic);
}

// Along Heston's variance nothing jumps, and the lattice is the nodes themselves.
void copy_as_is(std::span<Taps> taps, int count) {
  for (int n = 0; n < std::ssize(taps); ++n) taps[n] = n < count ? Taps{{n, n, n, n}, {1}} : Taps{};
}

struct Outcome {
  double jump;  // in spacings
  double chance;
};

// The trapezoidal rule, which is good to 1e-8 for a normal density sampled once in each standard deviation.
std::vector<Outcome> outcomes(double mean, double deviation) {
  if (deviation < 1e-6) return {{mean, 1}};
  const double apart = std::min(deviation, 1.0);
  const double middle = deviation < 1 ? mean : std::round(mean);
  const auto most = static_cast<int>(longest_jump * deviation / apart);
  std::vector<Outcome> all;
  double total = 0;
  for (int n = -most; n <= most; ++n) {
    const double jump = middle + n * apart;
    all.push_back({jump, std::exp(-std::pow((jump - mean) / deviation, 2) / 2)});
    total += all.back().chance;
  }
  for (Outcome& outcome : all) outcome.chance /= total;
  return all;
}

// Calls use(index, chance) for the points of a periodic line among which an outcome is shared.
template <class Use>
void share_out(const Outcome& outcome, int count, Use use) {
  const auto wrapped = [&](int index) { return (index % count + count) % count; };
  const auto below = static_cast<int>(std::floor(outcome.jump));
  if (below == outcome.jump) return use(wrapped(below), outcome.chance);
  const Taps taps = cubic_at(outcome.jump, below - 1);
  for (int n = 0; n < 4; ++n) use(wrapped(taps.index[n]), taps.weight[n] * outcome.chance);
}

// The uniform lattice in log price on which the jump integral is a Toeplitz product. It extends beyond the
// nodes by the longest jump, so that no index wraps around.
class JumpLattice {
 public:
  explicit JumpLattice(const Task& task);

  // The lattice's size depends only on the counts of nodes.
  static Box box_for(const Task& task);

  // Beyond the nodes, the value is extrapolated linearly, or is 0 past a barrier.
  void write_taps_to_lattice(int axis, std::span<Taps> taps) const;
  void write_taps_to_nodes(int axis, std::span<Taps> taps) const;

  // Adds the probability of each jump to the weights of a Circulant.
  void add_chances(std::span<double> weights) const;

 private:
  struct Line {
    int count = 1;
    int lowest = 0;   // the point at the lowest positive node
    int highest = 0;  // the point at the highest node
    double log_lowest = 0;
    double spacing = 1;
  };

  bool jumps_along(int axis) const { return axis < task_.problem->market.asset_count(); }

  const Task& task_;
  std::array<Line, 2> lines_;
};

Box JumpLattice::box_for(const Task& task) {
  const auto length = [&](int axis) {
    const auto nodes = static_cast<int>(task.nodes[axis].size());
    const int assets = task.problem->market.asset_count();
    if (axis >= assets) return nodes == 1 ? 1 : fast_length(nodes);
    return fast_length(std::max(4 * (nodes - 2) / (assets == 1 ? 1 : 3), 32));
  };
  return heptad::box_of(length(0), length(1));
}

JumpLattice::JumpLattice(const Task& task) : task_(task) {
  const Jumps& jumps = task.problem->market.jumps;
  lines_[1].count = box_for(task).extent(1);
  for (int a = 0; a < task.problem->market.asset_count(); ++a) {
    const std::vector<double>& nodes = task.nodes[a];
    const double log_lowest = std::log(nodes[0] > 0 ? nodes[0] : nodes[1]);
    const double length = std::log(nodes.back()) - log_lowest;
    const double down = std::max(longest_jump * jumps.log_sd[a] - jumps.log_mean[a], 0.0);
    const double up = std::max(longest_jump * jumps.log_sd[a] + jumps.log_mean[a], 0.0);
    const int count = box_for(task).extent(a);
    const int cells = std::max(static_cast<int>((count - 2 * margin - 3) * length / (down + length + up)), 3);
    const int lowest =
        std::min(margin + static_cast<int>(std::ceil(down * cells / length)), count - cells - 1);
    lines_[a] = {count, lowest, lowest + cells, log_lowest, length / cells};
  }
}

void JumpLattice::write_taps_to_lattice(int axis, std::span<Taps> taps) const {
  const Line& line = lines_[axis];
  const std::vector<double>& nodes = task_.nodes[axis];
  const auto count = static_cast<int>(nodes.size());
  if (!jumps_along(axis)) return copy_as_is(taps, count);
  for (int n = 0; n < line.count; ++n) {
    const double price = std::exp(line.log_lowest + (n - line.lowest) * line.spacing);
    if (n > line.lowest && n < line.highest) {
      taps[n] = taps_of(Lagrange<4>::around(nodes.data(), count, price));
      continue;
    }
    // A slope from the last cell alone would need ever shorter steps, since jumps are explicit.
    const int end = n <= line.lowest ? 0 : count - 1;
    const int inner = n <= line.lowest ? std::max(count / 16, 1) : end - std::max(count / 16, 1);
    const double share = (price - nodes[end]) / (nodes[inner] - nodes[end]);
    taps[n] = {{end, inner, end, end}, {1 - share, share}};
    // The value may jump at a barrier, and the trapezoidal rule then takes the mean of both sides.
    if (axis == 0 && task_.is_on_barrier(end))
      taps[n].weight = {n == line.lowest || n == line.highest ? 0.5 : 0};
  }
}

void JumpLattice::write_taps_to_nodes(int axis, std::span<Taps> taps) const {
  const Line& line = lines_[axis];
  if (!jumps_along(axis)) return copy_as_is(taps, line.count);
  for (std::size_t n = 0; n < taps.size(); ++n) {
    const double position =
        line.lowest + std::max((std::log(task_.nodes[axis][n]) - line.log_lowest) / line.spacing, 0.0);
    taps[n] = cubic_at(position, std::clamp(static_cast<int>(position) - 1, line.lowest, line.highest - 3));
  }
}

void JumpLattice::add_chances(std::span<double> weights) const {
  const Jumps& jumps = task_.problem->market.jumps;
  const Line& x = lines_[0];
  const Line& y = lines_[1];
  const double mean = jumps.log_mean[0] / x.spacing;
  const double deviation = jumps.log_sd[0] / x.spacing;
  const double correlation = deviation < 1e-6 ? 0 : jumps.correlation;
  for (const Outcome& first : outcomes(mean, deviation)) {
    // The second asset's jump is conditional on the first's.
    const double pull = correlation == 0 ? 0 : correlation * (first.jump - mean) / deviation;
    const std::vector<Outcome> seconds =
        outcomes((jumps.log_mean[1] + pull * jumps.log_sd[1]) / y.spacing,
                 std::sqrt(1 - correlation * correlation) * jumps.log_sd[1] / y.spacing);
    share_out(first, x.count, [&](int i, double chance) {
      for (const Outcome& second : seconds)
        share_out(second, y.count, [&](int j, double given) { weights[j * x.count + i] += chance * given; });
    });
  }
}

struct TapsView {
  const Taps* taps;
  int stride;

  template <int axis>
  HEPTAD_KERNEL double sum(Index c, const In& values, double less) const {
    const Taps& own = taps[c.k * stride + c[axis]];
    const auto term = [&](int n) { return own.weight[n] * (values[c.with(axis, own.index[n])] - less); };
    return term(0) + term(1) + term(2) + term(3);
  }
};

HEPTAD_KERNEL double value_of(const double* beyond, Index c) { return beyond != nullptr ? beyond[c.k] : 0; }

HEPTAD_KERNEL void resample_along_x(Index c, const TapsView& taps, const double* less, const In& from,
                                    const Out& to) {
  to[c] = taps.sum<0>(c, from, value_of(less, c));
}

HEPTAD_KERNEL void resample_along_y(Index c, const TapsView& taps, const In& from, const Out& to) {
  to[c] = taps.sum<1>(c, from, 0);
}

HEPTAD_KERNEL void add_jumps(Index c, const Operator& equation, double share, const double* intensities,
                             const TapsView& taps, const double* beyond, const In& expected, const In& u,
                             const Out& rhs) {
  const double chance = share * equation.dt(c) * intensities[c.k] * equation.entry<0>(c, AxisTable::alive);
  rhs[c] += chance * (taps.sum<0>(c, expected, 0) + value_of(beyond, c) - u[c]);
}

Circulant product_for(Context& context, Members members) {
  const Box plane = JumpLattice::box_for(*members[0]);
  std::vector<double> weights(plane.size() * members.size());
#pragma omp parallel for if (members.size() > 1)
  for (std::size_t m = 0; m < members.size(); ++m)
    JumpLattice(*members[m]).add_chances(std::span(weights).subspan(m * plane.size(), plane.size()));
  return {context, plane.with(2, 0, static_cast<int>(members.size())), weights};
}

}  // namespace

JumpIntegral::JumpIntegral(Context& context, Members members) : product_(product_for(context, members)) {
  const Box lattice = product_.values().box();
  const Box nodes = box_of(members[0]->nodes);
  std::vector<Taps> taps;
  std::vector<double> intensities;
  const auto more = [&](std::size_t count) {
    taps.resize(taps.size() + count);
    return std::span(taps).last(count);
  };
  for (const Task* task : members) {
    const JumpLattice own(*task);
    for (const int a : {0, 1}) own.write_taps_to_lattice(a, more(lattice.extent(a)));
    for (const int a : {0, 1}) own.write_taps_to_nodes(a, more(nodes.extent(a)));
    intensities.push_back(task->problem->market.jumps.intensity);
  }
  taps_ = Buffer(context, taps);
  intensities_ = Buffer(context, intensities);
  halfway_ = Field(context, Layout::plain(lattice.with(1, 0, nodes.extent(1))));
}

void JumpIntegral::add(Context& context, const Operator& equation, double share, const Field<>& u,
                       const double* beyond, Field<>& rhs) {
  Field<>& lattice = product_.values();
  const auto stride = static_cast<int>(taps_.size() / intensities_.size());
  const TapsView to_x{taps_.data(), stride};
  const TapsView to_y{to_x.taps + lattice.box().extent(0), stride};
  const TapsView from_x{to_y.taps + lattice.box().extent(1), stride};
  const TapsView from_y{from_x.taps + u.box().extent(0), stride};

  for_each<resample_along_x>(context, halfway_.box(), to_x, beyond, u.in(), halfway_.out());
  for_each<resample_along_y>(context, lattice.box(), to_y, halfway_.in(), lattice.out());
  product_.multiply(context);
  for_each<resample_along_y>(context, halfway_.box(), from_y, lattice.in(), halfway_.out());
  for_each<add_jumps>(context, u.box(), equation, share, intensities_.data(), from_x, beyond, halfway_.in(),
                      u.in(), rhs.out());
}

}  // namespace heptad::option
