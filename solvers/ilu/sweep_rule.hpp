// A sweep rule is the arithmetic of one cell. It maps the cell's stored inputs and the messages of its three
// predecessors to its outputs, its messages to its three successors, and its terms of some sums. The sweep of
// each back end supplies the order. A rule derives from SweepRule and adds
//
//   Outcome cell(const Inputs&, const Messages&) const;
//
// and, if it needs the total of its sums, `void finish(const Sums&) const`.
#pragma once

#include <array>
#include <cstdint>

#include "solvers/base/reduction.hpp"

namespace heptad {

enum class Direction : std::uint8_t { forward, backward };

inline constexpr int max_message_size = 2;
inline constexpr int max_sweep_sums = 2;

template <int size>
struct alignas(size * sizeof(double)) Message {
  std::array<double, size> value;
  HEPTAD_KERNEL double operator[](int n) const { return value[n]; }
};

template <Direction way, int inputs, int outputs, int message_values = 1, int sums = 1>
struct SweepRule {
  static_assert(message_values <= max_message_size && sums <= max_sweep_sums);
  static constexpr bool backward = way == Direction::backward;
  static constexpr int input_count = inputs;
  static constexpr int output_count = outputs;
  static constexpr int message_size = message_values;

  using Inputs = std::array<double, inputs>;
  using Value = Message<message_values>;
  using Sums = Reduction<sums>;

  // A message from outside the grid is 0.
  struct Messages {
    Value along;
    Value u;
    Value v;
  };

  struct Outcome {
    std::array<double, outputs> out;
    Messages to;
    Sums sum;
  };

  // These arrays are in the tile layout. An output may also be an input.
  std::array<const double*, inputs> in;
  std::array<double*, outputs> out;

  // Loads the rule's scalars from the back end's memory. Returning false skips the sweep.
  HEPTAD_KERNEL bool begin() { return true; }
};

template <class Rule>
concept takes_total = requires(const Rule& rule, const typename Rule::Sums& total) { rule.finish(total); };

}  // namespace heptad
