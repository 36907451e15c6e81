#include "solvers/multigrid/cycle.hpp"

#include <algorithm>

#include "solvers/runtime/for_each.hpp"

#ifdef __CUDACC__
#include "solvers/multigrid/small_levels_gpu.cuh"
#endif

namespace heptad::multigrid {
namespace {

// Over-relaxation takes Poisson's equation from eight iterations to seven.
constexpr float over_relaxation = 1.18F;

class Schedule {
 public:
  Schedule(const std::vector<Level>& levels, const std::vector<Flags>& lines,
           std::vector<bool> has_inclusions)
      : levels_(levels), lines_(lines), has_inclusions_(std::move(has_inclusions)) {
    steps_.push_back({.pass = Pass::start, .level = 0, .weight = first_weight(0)});
    visit(0);
  }

  std::vector<Step> steps() const { return steps_; }

 private:
  bool by_lines(int level) const { return lines_[level] != Flags{}; }
  bool is_last(int level) const { return level + 1 == std::ssize(levels_); }

  bool gathers(int level) const { return !is_last(level) && is_gathered(levels_[level], levels_[level + 1]); }
  // The depth counts distinct grids: the level that is gathered appears twice in the list.
  int depth(int level) const {
    return level - (levels_[level].distributed != levels_[0].distributed ? 1 : 0);
  }

  std::vector<Step> smoothing(int level) const {
    std::vector<Step> steps;
    const auto sweep = [&](Pass pass, int axis, float weight) {
      for (int colour = 0; colour < 2; ++colour) steps.push_back({pass, level, colour, axis, weight});
    };
    for (int axis = 0; axis < 3; ++axis) {
      if (lines_[level][axis]) sweep(Pass::lines, axis, 0);
    }
    const std::size_t sweeps = depth(level) < 2 || by_lines(level) ? 2 : 3;
    while (steps.size() < 2 * sweeps) sweep(Pass::relax, 0, is_last(level) ? 1 : over_relaxation);
    if (has_inclusions_[level]) {
      steps.insert(steps.begin() + 2, {Pass::inclusions, level});
      steps.push_back({Pass::inclusions, level});
    }
    return steps;
  }

  // The first red relaxation is fused into the pass that sets the level's right-hand side.
  float first_weight(int level) const { return gathers(level) ? 0 : smoothing(level).front().weight; }

  void add(const Step& step) {
    for (int axis = 0; axis < 3 && step.pass != Pass::correct; ++axis) {
      if (levels_[step.level].wrapped[axis])
        steps_.push_back({.pass = Pass::wrap, .level = step.level, .axis = axis});
    }
    if (step.pass != Pass::correct && levels_[step.level].distributed != Flags{})
      steps_.push_back({Pass::exchange, step.level});
    steps_.push_back(step);
  }

  void visit(int level) {
    if (is_last(level)) return;
    if (gathers(level)) {
      steps_.push_back({Pass::gather, level});
      steps_.push_back({.pass = Pass::start, .level = level + 1, .weight = first_weight(level + 1)});
      visit(level + 1);
      return add({Pass::correct, level});
    }
    const std::vector<Step> down = smoothing(level);
    std::for_each(down.begin() + (by_lines(level) ? 0 : 1), down.end(), [&](const Step& step) { add(step); });
    add({.pass = Pass::restrict_residual, .level = level, .weight = first_weight(level + 1)});
    visit(level + 1);
    add({Pass::correct, level});
    for (std::size_t n = down.size(); n-- > 0;) add(down[n]);
  }

  const std::vector<Level>& levels_;
  const std::vector<Flags>& lines_;
  std::vector<bool> has_inclusions_;
  std::vector<Step> steps_;
};

// All ranks must take the same steps, since each begins with an exchange.
std::vector<bool> levels_with(const std::vector<Inclusions>& inclusions, std::size_t levels,
                              const Communicator& comm) {
  std::vector<bool> has(levels);
  for (std::size_t n = 0; n < inclusions.size(); ++n) has[n] = comm.any(inclusions[n].cell_count() > 0);
  return has;
}

// A CPU vectorises the residual only in a pass of its own.
HEPTAD_KERNEL void store_residual(Index pair, const Level& level, float* residuals) {
  const Place even = level.place(pair, 0);
  const Place odd = level.place(pair, 1);
  residuals[even.own] = FreshResidual{}(level, even);
  residuals[odd.own] = FreshResidual{}(level, odd);
}

struct StoredResidual {
  const float* residuals;
  HEPTAD_KERNEL float operator()(const Level& /*level*/, Place p) const { return residuals[p.own]; }
};

}  // namespace

Cycle::Cycle(Context& context, const Hierarchy& hierarchy, const std::vector<Flags>& lines,
             std::vector<Inclusions> inclusions)
    : levels_(hierarchy.levels()),
      partitions_(hierarchy.partitions()),
      lines_(lines),
      smoothers_(levels_.size()),
      inclusions_(std::move(inclusions)),
      steps_(Schedule(levels_, lines, levels_with(inclusions_, levels_.size(), context.comm())).steps()),
      stored_levels_(context, levels_),
      stored_steps_(context, steps_) {
  for (std::size_t n = 0; n < levels_.size(); ++n) {
    if (lines[n] != Flags{}) smoothers_[n].emplace(context, levels_[n], partitions_[n]);
  }
}

void Cycle::take(Context& context, const Step& step, float* spare) {
  const Level& level = levels_[step.level];
  switch (step.pass) {
    case Pass::start:
      return for_each<start>(context, level.pairs(), level, step.weight);
    case Pass::relax:
      return for_each<relax>(context, level.pairs(), level, step.colour, step.weight);
    case Pass::lines:
      return smoothers_[step.level]->relax(context, step.axis, step.colour);
    case Pass::inclusions:
      return inclusions_[step.level].relax(context, level);
    case Pass::wrap:
      return for_each<wrap_line<float>>(context, level.box.first_layer(step.axis), RedBlackLayout(level),
                                        step.axis, level.z);
    case Pass::exchange:
      return exchange_across(context, partitions_[step.level], level, level.z);
    case Pass::gather:
      return gather(context, partitions_[step.level], level, level.r, levels_[step.level + 1],
                    levels_[step.level + 1].r);
    case Pass::correct:
      return for_each<correct>(context, level.pairs(), level, levels_[step.level + 1]);
    case Pass::restrict_residual:
      const Level& coarse = levels_[step.level + 1];
      if (context.on_gpu() || level.size > levels_[0].size)
        return for_each<restrict_residual<FreshResidual>>(context, coarse.box, level, coarse, step.weight,
                                                          FreshResidual{});
      for_each<store_residual>(context, level.pairs(), level, spare);
      for_each<restrict_residual<StoredResidual>>(context, coarse.box, level, coarse, step.weight,
                                                  StoredResidual{spare});
  }
}

void Cycle::run(Context& context, float* spare) {
  if (context.comm().is_parallel()) return take_all(context, spare);
  replay_.run(context, [&] { take_all(context, spare); });
}

void Cycle::take_all(Context& context, float* spare) {
  for (auto step = steps_.begin(); step != steps_.end();) {
#ifdef __CUDACC__
    const auto end = std::find_if(step, steps_.end(), [&](const Step& next) {
      return next.pass == Pass::lines || next.pass == Pass::inclusions || next.pass == Pass::exchange ||
             next.pass == Pass::gather || levels_[next.level].box.size() > small_level;
    });
    if (context.on_gpu() && end != step) {
      launch_kernel(context, take_small_steps<small_level_threads>, {1, small_level_threads},
                    stored_levels_.data(), stored_steps_.data() + (step - steps_.begin()),
                    static_cast<int>(end - step));
      step = end;
      continue;
    }
#endif
    take(context, *step++, spare);
  }
}

}  // namespace heptad::multigrid
