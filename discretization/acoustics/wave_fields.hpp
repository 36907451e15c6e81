// Operations on whole fields of either precision, ghosts included. Only kernel sources may include this.
#pragma once

#include "solvers/runtime/archive.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {

template <class To, class From>
HEPTAD_KERNEL void convert(Count n, const From* from, To* to) {
  to[n] = static_cast<To>(from[n]);
}

template <class To, class From>
Field<To> converted(Context& context, const Field<From>& from) {
  Field<To> to(context, from.layout());
  for_each<convert<To, From>>(context, from.layout().size(), from.data(), to.data());
  return to;
}

// A checkpoint holds doubles. A snapshot only counts the memory of one, since waves reject no step.
template <class Real>
void checkpoint_field(Context& context, const Archive& archive, const std::string& name, const Box& whole,
                      Field<Real>& field) {
  if constexpr (std::is_same_v<Real, double>) {
    archive.field(context, name, whole, field);
  } else {
    Field<> doubles = converted<double>(context, field);
    archive.field(context, name, whole, doubles);
    for_each<convert<Real, double>>(context, field.layout().size(), doubles.data(), field.data());
    context.synchronize();
  }
}

template <class Real>
HEPTAD_KERNEL void spread(Count n, double ratio, Real* before, Real* after) {
  const double mean = 0.5 * (static_cast<double>(after[n]) + before[n]);
  const double half = 0.5 * (static_cast<double>(after[n]) - before[n]) * ratio;
  before[n] = static_cast<Real>(mean - half);
  after[n] = static_cast<Real>(mean + half);
}

// Multiplies the difference of two fields by `ratio`, and keeps their mean.
template <class Real>
void spread_apart(Context& context, double ratio, Field<Real>& before, Field<Real>& after) {
  for_each<spread<Real>>(context, after.layout().size(), ratio, before.data(), after.data());
}

}  // namespace heptad::acoustics
