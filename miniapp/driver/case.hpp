// A case file as plain data. A fault in it is an InputError that reads
// "file:line: key.path: what was found; what is accepted".
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "discretization/model/model_type.hpp"
#include "miniapp/input/arrays.hpp"
#include "postprocess/output/traces.hpp"

namespace heptad {

struct OutputRequest {
  std::optional<double> every;
  bool vtk = true;
  bool hdf5 = true;
  bool checkpoints = true;
  double checkpoint_seconds = 0;
  GatherFormats gathers{};
};

struct Case {
  std::string name;  // the file's stem
  std::shared_ptr<AnyProblem> problem;
  std::optional<TimeSpan> time;        // none: steady, or the model takes its own steps
  std::vector<ResultRequest> results;  // in the file's order
  std::vector<Gather> gathers;
  std::vector<Point> shots;  // those of a survey
  OutputRequest output;
  PlannedSteps planned_steps;  // set by a convergence study
  input::DataFiles data_files;
  std::string resolved;  // YAML that reads back to this case, with defaults filled in and overrides applied
  SourceLocation grid_location;
  Communicator comm;       // the ranks that share the grid; each reads only the array values near its block
  Communicator shot_comm;  // the ranks that share the shots instead, each with the whole grid

  // Whether this rank takes part in the case. A model that is not distributed runs on the root alone.
  bool occupies(const Communicator& launched) const {
    return comm.is_parallel() || shot_comm.is_parallel() || launched.is_root();
  }

  const Grid& grid() const { return problem->grid(); }
};

// Each override is KEY.PATH=VALUE, with the value in YAML.
Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides = {},
               const Communicator& comm = {});
Case parse_case(const std::string& text, const std::string& file_name,
                const std::vector<std::string>& overrides = {}, const Communicator& comm = {});

namespace input {

// Checks a case against the keys of its model. It opens no data file but through `read`.
Value read_values(const std::string& text, const std::string& file_name,
                  const std::vector<std::string>& overrides, const SampleReader& read = {});

// Whether any model takes an array at the end of this path of keys. An item of a list has an empty key.
bool accepts_array(const std::vector<std::string>& path);

// The texts of docs/case-keys.md, which ends with the columns of a book, and of cases/schema.json.
std::string key_reference(const Type& book_row);
std::string case_schema();

}  // namespace input

}  // namespace heptad
