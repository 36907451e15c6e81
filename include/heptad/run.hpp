// Runs a case within the caller's program, with the checks of the command. Link with heptad::heptad.
//
// Every fault is thrown as one of the types of heptad/errors.hpp. Only one thread may use a CaseRun at a
// time.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heptad/errors.hpp"

namespace heptad {

struct RunSettings {
  std::string backend = "auto";          // or "cpu", or "cuda" for the current GPU
  std::vector<std::string> overrides{};  // each is KEY.PATH=VALUE, as for --set

  // Without a folder, no file is written. The other two act as --overwrite and --restart.
  std::optional<std::filesystem::path> folder{};
  bool overwrite = false;
  bool restart = false;

  // MPI_Comm_c2f of the ranks that share the grid. They must all make the same calls, and destroy the CaseRun
  // before MPI_Finalize.
  std::optional<int> mpi_communicator{};

  std::function<void(const std::string&)> on_warning{};  // by default, warnings go to standard error

  // If it is set, it is asked often. Once it returns true, a transient case stops after its present step, and
  // can go on later. Any other case is cancelled with a MachineError.
  std::function<bool()> wants_stop{};
};

// The cells of this rank, along x, y and z. Without MPI, they are the whole grid.
struct CellBlock {
  std::array<int, 3> first;
  std::array<int, 3> count;
};

class CaseRun {
 public:
  // Reads and checks a case, and sets it up at t = 0.
  static CaseRun from_file(const std::filesystem::path& file, const RunSettings& settings = {});
  static CaseRun from_text(const std::string& yaml, const RunSettings& settings = {});

  ~CaseRun();
  CaseRun(CaseRun&& other) noexcept;
  CaseRun& operator=(CaseRun&& other) noexcept;

  // Steps to a time between now and the end, or solves a case that has no time. A run with a folder refuses
  // it.
  void advance_to(double t);

  // Runs to the end, and returns the text of summary.json.
  std::string finish();

  double time() const;

  // The results after the last step. The values of a list are named `name_0`, `name_1` and so on.
  std::map<std::string, double> results();

  CellBlock block() const;

  // Copies a field that a result may name, as [z][y][x]. In a run on a GPU, `values` may be in device memory.
  void copy_field(const std::string& name, double* values);

 private:
  struct State;
  explicit CaseRun(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace heptad
