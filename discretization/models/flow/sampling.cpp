#include "discretization/models/flow/sampling.hpp"

#include "discretization/conduction/output.hpp"
#include "discretization/models/flow/cell_values.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::flow {
namespace {

HEPTAD_KERNEL double value_anywhere(Index c, const FlowView& flow, Quantity quantity, double t) {
  const bool is_shown = quantity == Quantity::temperature || flow.mesh.is_fluid(flow.mesh.at(c));
  return is_shown ? Cell{flow, c, t}.value(quantity) : 0;
}

HEPTAD_KERNEL void blend(Index c, const FlowView& flow, Quantity quantity, double t, double share,
                         Out values) {
  const double value = value_anywhere(c, flow, quantity, t);
  values[c] = share == 1 ? value : values[c] + share * (value - values[c]);
}

HEPTAD_KERNEL void sample_wall_pressure(Index c, const FlowView& flow, double t, Out values) {
  values[c] =
      flow.mesh.fluid_share(flow.mesh.at(c)) > 0 ? CellOf<false>{flow, c, t}.value(Quantity::pressure) : 0;
}

template <class Source>
NamedField vector_field(const std::string& name, Quantity first, Source source) {
  NamedField field{name, {}, 3};
  for (int a = 0; a < 3; ++a) {
    const std::vector<double> values = source(component_of(first, a));
    if (a == 0) field.values = host_vector<double>(3 * values.size());
#pragma omp parallel for schedule(static) if (std::ssize(values) >= domain::threaded_size)
    for (std::size_t n = 0; n < values.size(); ++n) field.values[3 * n + a] = values[n];
  }
  return field;
}

}  // namespace

Sampler::Sampler(Context& context, const StaggeredGrid& mesh, const Problem& problem)
    : mesh_(mesh), problem_(problem) {
  for (int n = 0; n <= static_cast<int>(Quantity::pressure) && problem.timing.average_from; ++n)
    averages_.emplace_back(context, mesh.box().size());
}

void Sampler::add_to_averages(Context& context, const FlowView& flow, double t, double dt) {
  const double duration = std::min(dt, t - problem_.timing.average_from.value_or(t));
  if (duration <= 0) return;
  averaged_time_ += duration;
  for (std::size_t n = 0; n < averages_.size(); ++n) {
    for_each<blend>(context, mesh_.box(), flow, static_cast<Quantity>(n), t, duration / averaged_time_,
                    Layout::plain(mesh_.box()).view(averages_[n].data()));
  }
}

void Sampler::checkpoint(Context& context, const Archive& archive) {
  archive.number("averaged_time", averaged_time_);
  for (std::size_t n = 0; n < averages_.size(); ++n) {
    archive.cells(context, "average" + std::to_string(n), mesh_.grid().box(), mesh_.box(),
                  Layout::plain(mesh_.box()), averages_[n].data());
  }
}

std::vector<NamedField> Sampler::fields(Context& context, const FlowView& flow, const ConjugateHeat* heat,
                                        double t) const {
  const Box box = mesh_.box();
  Buffer<double> sampled(context, box.size());
  const auto now = [&](Quantity quantity) {
    for_each<blend>(context, box, flow, quantity, t, 1.0, Layout::plain(box).view(sampled.data()));
    return sampled.to_host();
  };
  // Every frame has the same fields, so until averaging starts the means are the current values.
  const auto averaged = [&](Quantity quantity) {
    return averaged_time_ > 0 ? averages_[static_cast<std::size_t>(quantity)].to_host() : now(quantity);
  };

  std::vector<NamedField> fields;
  const auto add_primary = [&](const std::string& prefix, auto source) {
    fields.push_back({prefix + "pressure", source(Quantity::pressure)});
    fields.push_back(vector_field(prefix + "velocity", Quantity::velocity_x, source));
    if (flow.is_thermal) fields.push_back({prefix + "temperature", source(Quantity::temperature)});
  };
  add_primary("", now);
  fields.push_back(vector_field("vorticity", Quantity::vorticity_x, now));
  fields.push_back({"q", now(Quantity::q)});
  if (!averages_.empty()) add_primary("mean_", averaged);
  if (problem_.turbulence) fields.push_back({"eddy_viscosity", now(Quantity::eddy_viscosity)});
  if (heat != nullptr && !problem_.obstacles.empty()) show_solids(context, *heat, fields);
  return fields;
}

// A cell shows the fluid if that fills most of it.
std::vector<NamedField> Sampler::shape_fields(const ConjugateHeat* heat) const {
  std::vector<NamedField> fields;
  if (problem_.obstacles.empty()) return fields;
  const Box box = mesh_.box();
  const std::vector<NamedField> solids =
      heat != nullptr ? heat->model().constant_fields() : std::vector<NamedField>();
  std::vector<double> material = host_vector<double>(box.size());
  std::vector<double> fraction = host_vector<double>(box.size());
  visit_cells(box, [&](Index c) {
    const Count n = box.number(c);
    fraction[n] = mesh_.body().solid_share(c);
    if ((mesh_.flags_of(c) & mostly_solid) != 0)
      material[n] = !solids.empty() && solids[0].values[n] > 0 ? solids[0].values[n] : -1;
  });
  fields.push_back({"material", std::move(material)});
  fields.push_back({"fluid_fraction", std::move(fraction)});
  return fields;
}

// The conduction model knows the temperatures of cut cells and obstacles. An obstacle has no average.
void Sampler::show_solids(Context& context, const ConjugateHeat& heat,
                          std::vector<NamedField>& fields) const {
  std::vector<NamedField> solved = conduction::solved_fields_of(context, heat.model().state());
  fields.insert(fields.end(), solved.begin() + 1, solved.end());
  NamedField& temperature = *std::ranges::find(fields, "temperature", &NamedField::name);
  temperature.values = std::move(solved.front().values);
  if (averages_.empty()) return;
  NamedField& mean = *std::ranges::find(fields, "mean_temperature", &NamedField::name);
  const std::vector<NamedField> shapes = shape_fields(&heat);
  for (std::size_t n = 0; n < mean.values.size(); ++n) {
    if (shapes[0].values[n] < 0) mean.values[n] = temperature.values[n];
  }
}

// A solid's surface takes the temperature of the cell behind it, unless the solid holds the cell's own node.
SurfaceMesh Sampler::surface(Context& context, const FlowView& flow, const ConjugateHeat* heat,
                             double t) const {
  const Box box = mesh_.box();
  Buffer<double> sampled(context, box.size());
  for_each<sample_wall_pressure>(context, box, flow, t, Layout::plain(box).view(sampled.data()));
  const std::vector<double> pressure = sampled.to_host();
  SurfaceMesh mesh;
  mesh.fields = {{"boundary", {}}, {"pressure", {}}};
  mesh.material_names = {"fluid"};
  for (std::size_t n = 0; n < problem_.boundaries.size(); ++n) {
    mesh.boundary_names.push_back(problem_.boundaries[n].name);
    if (n >= problem_.named_boundaries()) mesh.material_names.push_back(problem_.boundaries[n].name);
  }
  const Field<>* const field = heat != nullptr ? &heat->model().state().temperature : nullptr;
  const std::vector<double> stored = field != nullptr ? field->storage_to_host() : std::vector<double>();
  if (field != nullptr) mesh.fields.push_back({"temperature", {}});
  const auto temperature_of = [&](const Facet& facet) {
    const Boundary& boundary = problem_.boundaries[facet.boundary];
    if (boundary.holds_temperature) return boundary.heat(facet.centroid, t);
    const bool looks_behind = facet.boundary >= static_cast<int>(problem_.named_boundaries()) &&
                              mesh_.body().solid_share(facet.cell) > 0.3 &&
                              mesh_.body().neighbour(facet.cell, facet.side);
    return field->layout().view(stored.data())[looks_behind ? facet.cell + outward(facet.side) : facet.cell];
  };
  mesh_.body().visit_facets([&](std::span<const Facet> facets) {
    for (const Facet& facet : facets) {
      const std::vector<Point> outline = mesh_.body().outline_of(facet);
      if (outline.size() < 3 || facet.boundary == std::ssize(problem_.boundaries)) continue;
      mesh.corners.insert(mesh.corners.end(), outline.rbegin(), outline.rend());
      mesh.corner_counts.push_back(static_cast<int>(outline.size()));
      mesh.cells.push_back(facet.cell);
      mesh.fields[0].values.push_back(facet.boundary);
      mesh.fields[1].values.push_back(pressure[box.number(facet.cell)]);
      if (field != nullptr) mesh.fields[2].values.push_back(temperature_of(facet));
    }
  });
  return mesh;
}

}  // namespace heptad::flow
