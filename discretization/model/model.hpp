// A model is the state of a problem on one back end. This is all that the driver and the results know of it.
// The driver owns time and output, and the model owns its fields.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "discretization/model/quantities.hpp"
#include "discretization/time/step_controller.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/matrix/host_csr.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad {

// A field's values in this rank's block, on the host, stored [z][y][x][component].
struct NamedField {
  std::string name;
  std::vector<double> values;
  int components = 1;  // or 3
};

struct SolverStats {
  std::string method;          // "pcg", "direct", "adi", "lod", "leapfrog" or an option's scheme
  std::string preconditioner;  // "none" unless it iterates
  std::string lines;           // the line methods of adi; empty otherwise
  Count iterations = 0;        // the total of all solves
  double residual = 0;         // the largest true relative residual that an iterative solve ended with
  std::string triangular{};    // the triangular solver of an incomplete factorisation, if any
  std::string reason{};        // why `auto` chose this method
  int order = 0;               // the order in space, if the model offers a choice

  std::vector<ResidualSample> last_solve{};  // residual history, ending with the true residual

  // The size of the finest solve, if the model chooses its own meshes and steps. The box is empty until then.
  std::optional<Box> nodes{};
  Count steps = 0;

  Count nonlinear_iterations = 0;

  void checkpoint(const Archive& archive) {
    archive.text("method", method);
    archive.text("preconditioner", preconditioner);
    archive.text("reason", reason);
    archive.number("iterations", iterations);
    archive.number("residual", residual);
  }
};

// Energies are totals since the start, or rates in a steady state, where nothing is stored.
struct EnergyBalance {
  double stored = 0;
  double from_sources = 0;
  double through_boundaries = 0;

  double supplied() const { return from_sources + through_boundaries; }
  double imbalance() const { return supplied() - stored; }
};

// What each boundary and region amounts to, at the time reached. A rate is positive into the solid.
struct Balance {
  struct Row {
    std::string name;  // empty for the surface that is in no boundary
    std::string field;
    double size;  // an area or a volume
    double rate;
  };

  std::vector<Row> boundaries;
  std::vector<Row> regions;
};

// This rank's polygons of the true surface, with values on each. The corners are in the grid's coordinates.
struct SurfaceMesh {
  std::vector<Point> corners;
  std::vector<int> corner_counts;
  std::vector<Index> cells;
  std::vector<NamedField> fields;  // the first is `boundary`: an index into `boundary_names`, or -1
  std::vector<std::string> boundary_names;
  std::vector<std::string> material_names;  // of the field `material`
};

// The rows of the matrix are the cells, with x running fastest.
struct LinearSystem {
  HostCsr matrix;
  std::vector<double> rhs;
};

// The part of a model that marches in time. A failure is thrown: as a NumericalError, or as an InputError for
// a formula that leaves its range.
class Transient {
 public:
  virtual ~Transient() = default;

  virtual StepLimit limit() const = 0;

  // `enqueue_step` launches a step. `finish_step` waits for the oldest queued step, and checks it. It returns
  // the step's estimated error over what is allowed, or 0 if the limit promised no estimate.
  virtual void enqueue_step(double t, double dt) = 0;
  virtual double finish_step() = 0;

  double advance(double t, double dt) {
    enqueue_step(t, dt);
    return finish_step();
  }

  // Why the last step has an infinite error, if the model knows.
  virtual std::string failure() const { return {}; }

  // Whether the run may end early, because nothing changes any more.
  virtual bool is_steady() const { return false; }

  virtual Forcing forcing() { return {}; }

  // Announces the next output time, before any step toward it. `is_end` says whether the run ends there.
  virtual void head_for(double /*horizon*/, bool /*is_end*/) {}

  // Saves or restores all that the next step depends on. Call it while no step is queued, and restore a
  // stored checkpoint only into a newly built model.
  virtual void checkpoint(const Archive& archive) = 0;

  // `allow_rejection` copies the state within the back end, and `reject_step` returns to that copy.
  void allow_rejection() { checkpoint(Archive::saving(rejection_point_)); }
  void reject_step() { checkpoint(Archive::restoring(rejection_point_)); }

 private:
  Snapshot rejection_point_;
};

// The part of a model that runs a survey. It keeps its set-up, and fires several shots at once if that is
// faster.
class Shots {
 public:
  virtual ~Shots() = default;

  // The most shots that run at once.
  virtual int batch() const = 0;

  // Returns to rest at t = 0, with a source at each of these points.
  virtual void fire(const std::vector<Point>& shots) = 0;

  // Saves what `AnyProblem::resume_from` reads.
  virtual void checkpoint_plan(const Archive& archive) const = 0;

  // The largest magnitude that any shot has left in each cell; empty unless the case asks for it.
  virtual std::vector<double> peak() const = 0;
  virtual void raise_peak(const std::vector<double>& values) = 0;
};

class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  // A model either marches in time, or is solved once: for its steady state, its prices or its properties.
  virtual Transient* transient() { return nullptr; }
  virtual void solve() {}
  virtual Shots* shots() { return nullptr; }

  // The model must outlive its quantities.
  virtual std::unique_ptr<Quantities> quantities() = 0;

  // A frame holds the fields that change with time, followed by those that never do.
  virtual std::vector<NamedField> fields() const = 0;
  virtual std::vector<NamedField> constant_fields() const { return {}; }

  std::vector<NamedField> all_fields() const {
    std::vector<NamedField> all = fields();
    for (NamedField& field : constant_fields()) all.push_back(std::move(field));
    return all;
  }

  // The statistics include a solve that failed.
  virtual const SolverStats& stats() const = 0;

  virtual std::optional<EnergyBalance> energy_balance() const { return std::nullopt; }

  // Every rank must ask for these.
  virtual std::optional<Balance> balance(double /*t*/) { return std::nullopt; }
  virtual std::optional<SurfaceMesh> surface() const { return std::nullopt; }

  // Says why the final results, which are still written, cannot be trusted. Every rank must ask, and the
  // model may add warnings.
  virtual std::optional<std::string> inaccuracy() { return std::nullopt; }

  // The system of the last solve, even if that failed. It is empty if no whole matrix has been assembled.
  virtual std::optional<LinearSystem> last_system() const { return std::nullopt; }

  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 protected:
  void warn(std::string message) { warnings_.push_back(std::move(message)); }

 private:
  std::vector<std::string> warnings_;
};

}  // namespace heptad
