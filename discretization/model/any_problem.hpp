// The checked input of any model, as the driver sees it: it can plan a run, be refined, and build its model.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "discretization/model/model.hpp"
#include "discretization/time/schedule.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {

// The bytes that a step must move beside its iterations; see min_traffic.hpp.
struct StepTraffic {
  Count cells = 0;
  double bytes_per_cell = 0;
  Phase phase = Phase::solve;  // the timer's phase in which they are moved
};

struct RunPlan {
  std::string scheme{};
  SolverStats solver{};  // with `auto` resolved as far as is known before there is a matrix
  StepTraffic traffic{};
  std::vector<std::string> warnings{};
  std::vector<TableRow> facts{};           // extra rows for `check` and the report
  std::optional<double> step{};            // a fixed step that the model has chosen
  std::string own_steps{};                 // describes the steps, where no schedule does
  std::optional<double> tolerance{};       // if steps are chosen by their error
  std::optional<double> steady{};          // the change still to come at which the run ends
  bool has_end = true;                     // false if only a steady state ends the run
  std::optional<double> error_estimate{};  // where the error is known before the run
  std::optional<std::string> refusal{};    // why that error is too large to run the case

  // The driver fills in the schedule and the size of the receivers' gathers.
  std::optional<Schedule> schedule{};
  double gather_bytes = 0;
};

// The numbers that a frame holds for each cell.
struct FrameValues {
  int changing = 0;
  int constant = 0;
  bool has_material = false;  // whether one of the constant ones is the field `material`

  int all() const { return changing + constant; }
};

// The memory that one rank needs, in bytes.
struct MemoryUse {
  std::size_t model = 0;  // in the back end's memory; the others are on the host
  std::size_t frame = 0;
  std::size_t checkpoint = 0;
};

// A rough guess at a run's time, which decides whether a GPU would repay its start, and how many threads
// help. `heptad bench runs --sweep` shows how well the models' figures choose.
struct Workload {
  Count cells;
  double steps;
  double cpu_seconds;  // for each cell and step, on one thread
  double gpu_seconds;  // for each step of a grid so small that launches and waits are all its time
};

// The orders of accuracy that a method has on smooth problems.
struct Orders {
  int space = 2;
  int time = 2;
};

struct ConvergenceTraits {
  Orders orders{};
  std::optional<Orders> orders_of_time{};  // lowest and highest order when only steps are refined
  bool takes_own_steps = false;            // the model takes steps although the case has no `time`
  bool accepts_thin_cells = false;         // thin cells do not shorten the model's steps
  bool results_share_a_scale = true;       // results and fields have comparable magnitudes
};

// One level of a convergence study, whose grid has already been split.
struct LevelRefinement {
  int cell_parts = 1;
  int step_parts = 1;
  std::optional<double> step{};  // this level's step, if steps are equal
  SourceLocation location{};

  // Lowers the tolerance, and raises the iteration limit in proportion to the cells along an axis.
  void tighten(StoppingRule& rule, double tolerance) const;
  void require_accepted_steps(double steps) const;
};

class AnyProblem {
 public:
  virtual ~AnyProblem() = default;

  virtual const Grid& grid() const = 0;
  virtual AxisLabels axis_labels() const {
    return {grid().names(), !grid().is_cylindrical || !grid().axes[1].given};
  }

  // Whether the solid has a surface of its own within the grid, which frames then hold too.
  virtual bool has_own_surface() const { return false; }

  virtual FrameValues frame_values() const = 0;

  // `steps` is the least number that the case asks for. Without a guess, a run takes the GPU and all threads.
  virtual std::optional<Workload> workload(double /*steps*/) const { return std::nullopt; }

  // `keeps_fields` says whether anything will ask the model for its fields.
  virtual MemoryUse memory(const Context& context, bool keeps_fields) const = 0;

  // The model shares the problem's data. It holds the state at t = 0, and refers to the context.
  virtual std::unique_ptr<Model> build(Context& context, bool keeps_fields) const = 0;

  // `built` is null, or a model of this problem from which the plan may take what is already computed.
  virtual RunPlan plan(Context& context, const Model* built) const = 0;

  // For `check`: finds on the CPU the input errors that only building the model would find. Returns the
  // warnings, or nothing if the grid is too large to check quickly.
  virtual std::optional<std::vector<std::string>> validate(
      const Communicator& /*comm*/, const std::vector<ResultRequest>& /*results*/) const {
    return std::vector<std::string>();
  }

  virtual void require_matrix_to_export() const {
    throw InputError("only the model heat assembles a matrix to export");
  }

  virtual ConvergenceTraits convergence() const = 0;

  // Refining changes the problem's data, so call it before building any model.
  virtual void refine(const LevelRefinement& level) = 0;

  // Repeats the choices of the run that left this checkpoint, of which it reads only numbers. Call it before
  // building any model, as also `share_shots`, which says how many shots of a survey fall to a rank.
  virtual void resume_from(const Archive& /*of_model*/) {}
  virtual void share_shots(int /*most*/) {}

  // The longest stable step, where a fixed step may exceed it.
  virtual std::optional<double> stability_limit(Context& /*context*/) const { return std::nullopt; }

 protected:
  // Counts what `build` allocates, and what a checkpoint of that model holds, in a dry run.
  MemoryUse count_memory(const Context& context) const;
};

// A problem whose input is the plain struct `Data`, which has a `grid`.
template <class Data>
class ProblemOf : public AnyProblem {
 public:
  explicit ProblemOf(Data data) : data_(std::make_shared<Data>(std::move(data))) {}

  const Grid& grid() const final { return data_->grid; }
  std::shared_ptr<const Data> data() const { return data_; }

 protected:
  std::shared_ptr<Data> data_;
};

// Throws std::bad_cast if the problem is of another model.
template <class Data>
std::shared_ptr<const Data> data_of(const AnyProblem& problem) {
  return dynamic_cast<const ProblemOf<Data>&>(problem).data();
}

}  // namespace heptad
