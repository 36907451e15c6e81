// One option as a model. It chooses its own meshes and steps, so the driver solves it once. Its ADI is its
// own, since its unknowns lie at nodes, its bands are not symmetric, and mixed derivatives need a corrector.
#pragma once

#include "discretization/model/any_problem.hpp"
#include "discretization/models/option/pricer.hpp"

namespace heptad::option {

// Today's value, two of its Greeks, the payoff, and `exercise`, which is 1 where exercising is best today.
inline constexpr std::array field_names{"value", "delta1", "gamma11", "payoff", "exercise"};

std::shared_ptr<AnyProblem> as_any(Problem problem);

class OptionModel final : public Model {
 public:
  OptionModel(Context& context, std::shared_ptr<const Problem> problem);

  void solve() override;
  std::unique_ptr<Quantities> quantities() override;
  std::vector<NamedField> fields() const override { return fields_on(problem_.grid); }
  const SolverStats& stats() const override { return stats_; }
  std::optional<std::string> inaccuracy() override { return quote_.failure; }

  // The fields at the centres of any cells within the problem's grid.
  std::vector<NamedField> fields_on(const Grid& grid) const;

  const Greeks& greeks() const { return quote_.greeks; }

 private:
  Context& context_;
  std::shared_ptr<const Problem> shared_problem_;
  const Problem& problem_ = *shared_problem_;
  Quote quote_{};
  SolverStats stats_;
};

}  // namespace heptad::option
