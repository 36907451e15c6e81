// The samples of a gather: those of every step, or evenly spaced ones that are interpolated between the
// steps.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "discretization/model/quantities.hpp"

namespace heptad {

struct GatherFormats {
  bool hdf5 = true;
  bool segy = false;
};

struct Traces {
  Gather gather;
  std::vector<double> times{};
  std::vector<double> values{};  // [time][receiver]
  int shot = 0;                  // its number in a survey
};

// The number of samples in a trace of a run that takes so many steps to its end.
Count sample_count(const Gather& gather, Count steps, double end);

class TraceRecorder {
 public:
  explicit TraceRecorder(Gather gather) : traces_{std::move(gather)} {}

  // Takes the receivers' values at the end of a step.
  void add(double time, std::span<const double> values);

  std::size_t receivers() const { return traces_.gather.receivers.size(); }

  // At least one step must have been added.
  Traces finish();

 private:
  void interpolate_up_to(double time);

  Traces traces_;
  std::vector<double> step_times_;  // those of the last few steps
  std::deque<std::vector<double>> steps_;
};

// Divides a step's samples, which begin with the receivers of each gather in turn, among their recorders.
void add_samples(std::span<TraceRecorder> recorders, double time, std::span<const double> samples);

}  // namespace heptad
