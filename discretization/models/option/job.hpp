// The state machine that prices one option: it hands out the next solves, and takes their solutions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "discretization/models/option/barrier_parity.hpp"
#include "discretization/models/option/pricer.hpp"
#include "discretization/models/option/refinement.hpp"

namespace heptad::option {

// The largest solve that refinement may ask for.
struct Limits {
  Count nodes;
  Count steps;
  double work;  // nodes times steps

  static Limits of(Backend backend);
};

class Job {
 public:
  // Tasks point into the job, so it must outlive them.
  Job(const Problem& problem, Limits limits, bool keep_surfaces);

  // Returns no tasks once the quote is complete.
  std::vector<Task> next_tasks() const;
  void take(std::span<const Task> tasks, std::span<Solution> solutions);

  bool is_done() const { return stage_ == Stage::done; }
  Quote& quote() { return quote_; }

 private:
  enum class Stage : std::uint8_t { refining, shifting, closing_up, done };

  struct Sensitivity {
    int place;
    Shift shift;
    double size;  // the shift's magnitude
  };

  Task task_for(std::size_t leg, int level) const;
  Greeks sum_over_legs(std::span<const Solution> solutions) const;
  std::vector<Sensitivity> sensitivities() const;
  std::vector<int> levels_to_shift() const;

  void take_level(std::span<const Task> tasks, std::span<Solution> solutions);
  void keep_surfaces(std::span<const Task> tasks, std::span<Solution> solutions);
  void take_sensitivities(std::span<const Solution> solutions);
  void check_greeks();
  void begin_close_up();
  void take_close_up(std::span<const Solution> solutions);
  bool may_refine_to(int level, double share_of_work = 1) const;
  double least_error() const;
  bool should_refine(double error) const;
  void conclude(double error);
  bool is_exercised() const;
  void finish();
  void refuse_if_meaningless();

  const Problem& problem_;
  Limits limits_;
  bool keeps_surfaces_;
  std::vector<Leg> legs_;
  std::vector<Mesh> meshes_;  // one per leg, unless the grid is given
  Refinement refinement_;
  Boundary boundary_;  // from the last solve
  std::optional<CloseUp> close_up_;
  Stage stage_ = Stage::refining;
  Quote quote_;
};

}  // namespace heptad::option
