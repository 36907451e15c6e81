#include "heptad/run.hpp"

#include <iostream>

#include "library/embedded_run.hpp"
#include "miniapp/input/yaml.hpp"

namespace heptad {

struct CaseRun::State {
  State(const CaseSource& source, const RunSettings& settings)
      : console({[on_warning = settings.on_warning](std::string_view label, std::string_view message) {
          if (label != "warning") return;
          if (on_warning) return on_warning(std::string(message));
          std::cerr << "warning: " << message << '\n';
        }}),
        run(source, settings, console) {}

  RelayConsole console;
  EmbeddedRun run;
};

CaseRun CaseRun::from_file(const std::filesystem::path& file, const RunSettings& settings) {
  return CaseRun(std::make_unique<State>(
      CaseSource{input::read_bytes(file), file.string(), settings.overrides}, settings));
}

CaseRun CaseRun::from_text(const std::string& yaml, const RunSettings& settings) {
  return CaseRun(std::make_unique<State>(CaseSource{yaml, "case", settings.overrides}, settings));
}

CaseRun::CaseRun(std::unique_ptr<State> state) : state_(std::move(state)) {}
CaseRun::~CaseRun() = default;
CaseRun::CaseRun(CaseRun&& other) noexcept = default;
CaseRun& CaseRun::operator=(CaseRun&& other) noexcept = default;

void CaseRun::advance_to(double t) { state_->run.advance_to(t); }
std::string CaseRun::finish() { return state_->run.finish(); }
double CaseRun::time() const { return state_->run.time(); }

std::map<std::string, double> CaseRun::results() {
  std::map<std::string, double> values;
  for (const ResultValue& result : state_->run.results()) values[result.name] = result.value;
  return values;
}

CellBlock CaseRun::block() const {
  const Box box = state_->run.block();
  return {{box.lo.i, box.lo.j, box.lo.k}, {box.extent(0), box.extent(1), box.extent(2)}};
}

void CaseRun::copy_field(const std::string& name, double* values) {
  if (values == nullptr) throw InputError("values is a null pointer");
  const CellField field = state_->run.field(name);
  field.values.download({values, static_cast<std::size_t>(field.values.size())});
}

}  // namespace heptad
