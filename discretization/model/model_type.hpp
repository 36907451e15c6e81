// How a case names a model, and how that model reads the case. models/registry.cpp lists one for each model.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "discretization/model/any_problem.hpp"
#include "discretization/schema/sections.hpp"

namespace heptad {

struct ModelInput {
  std::shared_ptr<AnyProblem> problem;
  std::vector<ResultRequest> results;  // in the file's order
  std::vector<Gather> gathers{};
  std::optional<double> latest_end{};  // for a transient case without `time.end`
  std::vector<Point> shots{};  // in a survey, the places of its source, each of which has a run of its own
};

// The keys of a model, without those that every case has.
struct KeyTable {
  std::string_view title;    // the heading of its section in the key reference
  std::string_view subject;  // as in "a case of heat"
  std::vector<input::Key> (*keys)();

  // Where a model has several tables, the schema tells them apart by a key that is there or is not.
  std::string_view with{};
  std::string_view without{};

  // The keys that the model adds to `output`, which then has a heading of its own.
  std::vector<input::Key> (*output_keys)() = nullptr;
  std::string_view output_title = "output";
};

struct ModelType {
  std::string_view name;  // the value of `model:`
  std::vector<KeyTable> tables;
  ModelInput (*read)(const input::Value& root, Grid&& grid, const input::DataSource& data,
                     const Communicator& comm);

  // Sees the case before it is checked, may complete it, and returns the index of its table.
  std::size_t (*prepare)(input::Node& root) = nullptr;

  // Gives the grid of a case that has no `grid`.
  Grid (*implied_grid)(const input::Value& root, const input::DataSource& data) = nullptr;

  // Moves faces of the case's grid to where the model needs them.
  void (*align_grid)(const input::Value& root, Grid& grid) = nullptr;

  bool is_distributed = true;         // if false, the root rank solves it alone
  bool accepts_mirror_image = false;  // whether an array may run backward along an axis
};

namespace input {

// The keys of an entry of `results`: the shared keys, then the model's `own`. `field` types a field's name.
Type result_record(std::string_view title, const Type& field, std::string_view integral_help,
                   const std::vector<Key>& own = {});

// The keys of a result for a steady model that always gives certain named results. An entry that measures
// nothing states the expected value of one of those.
Type named_result_record(std::string_view title, const Words& fields);

// The `named` results come first. `if_unknown` begins the message for an entry that names none of them. In a
// survey, each result is a list with the values of each shot in turn. With a `first_length`, the first named
// result is a list so long.
std::vector<ResultRequest> read_results(const Value& root, const Grid& grid,
                                        const std::vector<std::string>& field_names, const Words& named = {},
                                        std::string_view if_unknown = "", int shots = 0,
                                        int first_length = 0);

inline constexpr std::array field_keys{"probe", "profile", "crossing", "minimum", "maximum", "mean"};

void require_before_end(const Value& from, const Value& time);

// Parses a value of the type `integrand`, which may use those fields.
Formula formula_of_fields(const Value& root, const Value& text, const Grid& grid,
                          const std::vector<std::string>& fields);

}  // namespace input
}  // namespace heptad
