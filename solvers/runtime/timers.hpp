// Seconds spent in each phase of a run. On a GPU they come from stream events, so timing rarely has to wait.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "solvers/runtime/device.hpp"

namespace heptad {

enum class Phase : std::uint8_t { startup, assembly, analysis, factorization, solve, nonlinear, output };

inline constexpr std::array phase_names{"startup", "assembly",  "analysis", "factorization",
                                        "solve",   "nonlinear", "output"};

class Timers {
 public:
  // Without a stream, the host's clock is used.
  explicit Timers(device::Stream stream);
  ~Timers();
  Timers(const Timers&) = delete;
  Timers& operator=(const Timers&) = delete;

  // Charges time to a phase while it lives. An inner scope suspends the outer one, so phases never overlap.
  class Scope {
   public:
    Scope(Timers& timers, Phase phase);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Timers& timers_;
    std::optional<Phase> outer_;
  };

  [[nodiscard]] Scope time(Phase phase) { return {*this, phase}; }

  // Waits for the device. Scopes that are still open are not counted.
  double seconds(Phase phase);

  // Adds time that was measured elsewhere, such as before the device was started.
  void add(Phase phase, double seconds) { seconds_[static_cast<std::size_t>(phase)] += seconds; }
  void reset();

 private:
  struct Mark {
    device::Event event = nullptr;
    std::optional<Phase> begins;
  };

  void switch_to(std::optional<Phase> phase);
  void collect();

  device::Stream stream_;
  std::array<double, phase_names.size()> seconds_{};
  std::optional<Phase> current_;
  double since_ = 0;  // seconds on the host's clock
  std::vector<Mark> marks_;
  std::size_t used_ = 0;
};

}  // namespace heptad
