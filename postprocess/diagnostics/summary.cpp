#include "postprocess/diagnostics/summary.hpp"

#include <nlohmann/json.hpp>

namespace heptad {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_format = 1;

const char* status_of(const Summary& summary) {
  if (summary.error) return "failed";
  return summary.stopped ? "stopped" : "done";
}

Json results_of(const Summary& summary) {
  // The names are distinct, so they are appended. Inserting into an ordered object would search all its keys.
  Json::object_t results;
  auto value = summary.values.begin();
  for (const ResultRequest& request : summary.requests) {
    const auto end = value + request.value_count();
    results.emplace_back(request.name, request.is_list ? Json(std::vector(value, end)) : Json(*value));
    value = end;
  }
  if (summary.error_estimate) results.emplace("error_estimate", *summary.error_estimate);
  return results;
}

Json solver_of(const SolverStats& report) {
  Json solver{{"method", report.method},
              {"preconditioner", report.preconditioner},
              {"iterations", report.iterations},
              {"residual", report.residual}};
  if (!report.reason.empty()) solver["reason"] = report.reason;
  if (report.nonlinear_iterations > 0) solver["nonlinear_iterations"] = report.nonlinear_iterations;
  if (report.order > 0) solver["order"] = report.order;
  if (!report.lines.empty()) solver["lines"] = report.lines;
  if (!report.triangular.empty()) solver["triangular"] = report.triangular;
  return solver;
}

Json stepping_of(const Stepping& stepping) {
  return {{"scheme", stepping.scheme},
          {"tolerance", stepping.tolerance},
          {"rejected", stepping.counts.rejected},
          {"shortest", stepping.counts.shortest},
          {"longest", stepping.counts.longest}};
}

Json energy_of(const EnergyBalance& energy) {
  return {{"from_sources", energy.from_sources},
          {"through_boundaries", energy.through_boundaries},
          {"stored", energy.stored},
          {"imbalance", energy.imbalance()}};
}

Json balance_json(const Balance& balance) {
  Json json{{"boundaries", Json::array()}, {"regions", Json::array()}};
  for (const auto& [name, field, area, flow] : balance.boundaries)
    json["boundaries"].push_back(
        {{"name", name.empty() ? Json() : Json(name)}, {"field", field}, {"area", area}, {"flow", flow}});
  for (const auto& [name, field, volume, power] : balance.regions)
    json["regions"].push_back({{"name", name}, {"field", field}, {"volume", volume}, {"power", power}});
  return json;
}

Json communication_of(const Summary& summary) {
  const auto& [exchanges, messages, bytes, reductions, seconds] = summary.traffic;
  return {{"blocks", {summary.blocks.i, summary.blocks.j, summary.blocks.k}},
          {"exchanges", exchanges},
          {"messages", messages},
          {"bytes", bytes},
          {"reductions", reductions},
          {"seconds", seconds}};
}

Json timings_of(const Summary& summary) {
  Json timings;
  for (std::size_t n = 0; n < phase_names.size(); ++n) timings[phase_names[n]] = summary.phase_seconds[n];
  timings["total"] = summary.total_seconds;
  return timings;
}

}  // namespace

bool says_done(const std::string& json) {
  const Json summary = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  return summary.contains("status") && summary["status"] == "done";
}

std::string json_of(const Summary& summary) {
  Json json;
  json["format"] = summary_format;
  json["status"] = status_of(summary);
  if (summary.error) json["error"] = *summary.error;
  json["backend"] = name_of(summary.backend);
  json["device"] = summary.device;
  json["ranks"] = summary.survey ? summary.survey->ranks : summary.ranks();
  if (summary.survey) json["shots"] = summary.survey->done;
  json["cells"] = summary.cells;
  json["steps"] = summary.steps;
  json["time"] = summary.time;
  if (summary.steady) json["steady"] = *summary.steady;
  if (summary.stepping) json["stepping"] = stepping_of(*summary.stepping);
  if (summary.restarted_at) json["restarted_at"] = *summary.restarted_at;
  json["results"] = results_of(summary);
  json["solver"] = solver_of(summary.solver);
  if (summary.energy) json["energy"] = energy_of(*summary.energy);
  if (summary.balance) json["balance"] = balance_json(*summary.balance);
  json["timings"] = timings_of(summary);
  if (summary.ranks() > 1) json["communication"] = communication_of(summary);
  json["memory_bytes"] = summary.memory_bytes;
  json["warnings"] = summary.warnings;
  // A message may quote a path, and a path need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace heptad
