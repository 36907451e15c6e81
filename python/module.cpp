// heptad._core: the compiled part of the Python package. The package converts its arguments, and this module
// checks whatever could make it touch the wrong memory. All long work releases the GIL.
#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "heptad/solvers.hpp"
#include "library/embedded_run.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/input/yaml.hpp"
#include "miniapp/price/price.hpp"

namespace nb = nanobind;

namespace heptad {
namespace {

using HostArray = nb::ndarray<nb::numpy, double>;

// Runs work without the GIL, one call at a time, and lets Python handle its signals meanwhile.
class Unlocked {
 public:
  // An exception of a signal handler or a callback, such as KeyboardInterrupt, replaces any that it has
  // caused.
  template <class Work>
  void run(Work work) {
    if (holder_ == std::this_thread::get_id())
      throw InputError("a signal handler cannot use an object that is at work");
    std::exception_ptr thrown;
    {
      const nb::gil_scoped_release released;
      const std::scoped_lock turn(mutex_);
      holder_ = std::this_thread::get_id();
      last_check_ = Stopwatch();
      try {
        work();
      } catch (...) {
        thrown = std::current_exception();
      }
      holder_ = std::thread::id();
      if (raised_) thrown = std::exchange(raised_, nullptr);
    }
    if (thrown) std::rethrow_exception(thrown);
  }

  template <class Call>
  void call_python(Call call) {
    const nb::gil_scoped_acquire held;
    try {
      if (!raised_) call();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
    }
  }

  // Only the main thread handles signals. Any other would abort the process if it asked for the GIL while
  // Python exits.
  bool is_interrupted() {
    if (last_check_.seconds() > 0.05) {
      if (gettid() == getpid())
        call_python([] {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
        });
      last_check_ = Stopwatch();
    }
    return raised_ != nullptr;
  }

  std::function<void()> poll() {
    return [this] {
      if (is_interrupted()) throw MachineError("interrupted");
    };
  }

  // The console appends its messages to a list, and shows its status through a function unless that is None.
  RelayConsole::Listener listener(const nb::list& messages, const nb::object& on_status) {
    RelayConsole::Listener listener{[this, messages](std::string_view label, std::string_view message) {
      call_python([&] {
        nb::list(messages).append(
            nb::make_tuple(std::string(label), nb::bytes(message.data(), message.size())));
      });
    }};
    if (!on_status.is_none())
      listener.on_status = [this, on_status](std::string_view line) {
        call_python([&] { on_status(std::string(line)); });
      };
    return listener;
  }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
  Stopwatch last_check_;
  std::exception_ptr raised_;
};

// Python keeps the object for as long as any array refers to the capsule.
template <class T>
nb::capsule owner_of(std::unique_ptr<T> object) {
  return {object.release(), [](void* pointer) noexcept { delete static_cast<T*>(pointer); }};
}

HostArray array_of(std::vector<double> values, const std::vector<std::size_t>& shape) {
  auto kept = std::make_unique<std::vector<double>>(std::move(values));
  double* const data = kept->data();
  return {data, shape.size(), shape.data(), owner_of(std::move(kept))};
}

HostArray array_of(std::vector<double> values) {
  const std::size_t size = values.size();
  return array_of(std::move(values), {size});
}

std::vector<std::size_t> shape_of(const Box& box) {
  return {static_cast<std::size_t>(box.extent(2)), static_cast<std::size_t>(box.extent(1)),
          static_cast<std::size_t>(box.extent(0))};
}

class PythonRun {
 public:
  // Without a text, the case is read from the file.
  PythonRun(const std::filesystem::path& file, const std::optional<std::string>& text,
            const std::vector<std::string>& overrides, const std::string& backend,
            const std::optional<std::filesystem::path>& folder, bool overwrite, bool restart,
            std::optional<int> ranks, const nb::list& messages, const nb::object& on_status)
      : console_(unlocked_.listener(messages, on_status)) {
    const RunSettings settings{backend, {},    folder, overwrite,
                               restart, ranks, {},     [this] { return unlocked_.is_interrupted(); }};
    unlocked_.run([&] {
      run_.emplace(CaseSource{text ? *text : input::read_bytes(file), file.string(), overrides}, settings,
                   console_);
    });
  }

  void advance_to(double t) {
    unlocked_.run([&] { run_->advance_to(t); });
  }
  std::string finish() {
    return get([](EmbeddedRun& run) { return run.finish(); });
  }
  double time() {
    return get([](EmbeddedRun& run) { return run.time(); });
  }
  std::string backend() const { return std::string(name_of(run_->context()->backend())); }

  // The name of each result, and the length of one that is a list.
  std::vector<std::pair<std::string, std::optional<std::size_t>>> result_shapes() const {
    std::vector<std::pair<std::string, std::optional<std::size_t>>> shapes;
    for (const ResultRequest& request : run_->the_case().results)
      shapes.emplace_back(request.name,
                          request.is_list ? std::optional<std::size_t>(request.value_count()) : std::nullopt);
    return shapes;
  }

  HostArray values() {
    std::vector<double> values;
    for (const ResultValue& result : get([](EmbeddedRun& run) { return run.results(); }))
      values.push_back(result.value);
    return array_of(std::move(values));
  }

  HostArray history() {
    return array_of(get([](EmbeddedRun& run) { return run.history(); }));
  }

  // The names of the axes, and the faces of this rank's cells along each.
  nb::dict faces() const {
    const Case& the_case = run_->the_case();
    const Box box = run_->block();
    const AxisNames names =
        the_case.grid().is_cylindrical ? the_case.grid().names() : the_case.problem->axis_labels().names;
    nb::dict faces;
    for (int a = 0; a < 3; ++a) {
      const std::vector<double>& all = the_case.grid().axes[a].faces;
      faces[*names[a] != '\0' ? names[a] : axis_names[a]] =
          array_of({all.begin() + box.lo[a], all.begin() + box.hi[a] + 1});
    }
    return faces;
  }

  // Returns the array, and its address.
  std::pair<nb::ndarray<nb::array_api, double>, std::uintptr_t> field(const std::string& name) {
    struct Kept {
      std::shared_ptr<Context> context;
      CellField field;
    };
    auto kept =
        std::make_unique<Kept>(run_->context(), get([&](EmbeddedRun& run) { return run.field(name); }));
    double* const data = kept->field.values.data();
    const std::vector<std::size_t> shape = shape_of(kept->field.box);
    const std::optional<int> gpu = kept->context->on_gpu() ? device::holder_of(data) : std::nullopt;
    return {{data, shape.size(), shape.data(), owner_of(std::move(kept)), nullptr, nb::dtype<double>(),
             gpu ? nb::device::cuda::value : nb::device::cpu::value, gpu.value_or(0)},
            reinterpret_cast<std::uintptr_t>(data)};
  }

  nb::dict frame() {
    nb::dict fields;
    for (NamedField& field : get([](EmbeddedRun& run) { return run.frame(); })) {
      std::vector<std::size_t> shape = shape_of(run_->block());
      if (field.components > 1) shape.push_back(field.components);
      fields[field.name.c_str()] = array_of(std::move(field.values), shape);
    }
    return fields;
  }

  std::vector<std::pair<HostArray, HostArray>> traces() {
    std::vector<std::pair<HostArray, HostArray>> all;
    for (Traces& traces : get([](EmbeddedRun& run) { return run.traces(); })) {
      const std::vector shape{traces.times.size(), traces.gather.receivers.size()};
      all.emplace_back(array_of(std::move(traces.times)), array_of(std::move(traces.values), shape));
    }
    return all;
  }

 private:
  template <class Get>
  std::invoke_result_t<Get, EmbeddedRun&> get(Get from) {
    std::invoke_result_t<Get, EmbeddedRun&> value{};
    unlocked_.run([&] { value = from(*run_); });
    return value;
  }

  Unlocked unlocked_;
  RelayConsole console_;
  std::optional<EmbeddedRun> run_;
};

HostArray download(const nb::ndarray<const double, nb::c_contig, nb::device::cuda>& array) {
  std::vector<double> values(array.size());
  device::copy(nullptr, values.data(), array.data(), array.nbytes());
  device::synchronize(nullptr);
  return array_of(std::move(values), {array.shape_ptr(), array.shape_ptr() + array.ndim()});
}

double within(double value, input::Range range, std::string_view name) {
  if (range.holds(value)) return value;
  throw InputError(
      fmt::format("{}: found {}; expected {}", name, value, input::describe(input::number(range))));
}

// `market` is the text of a file, and its path. Returns the names of the columns, the id and the status of
// each row, the values by row, and the command's exit status.
auto price_text(const std::string& text, const std::optional<std::pair<std::string, std::string>>& market,
                const std::string& backend, std::optional<double> tolerance,
                std::optional<double> relative_tolerance, bool vega_and_rho, const nb::list& messages,
                const nb::object& on_status) {
  PriceOptions options{
      {},
      backend_named(backend),
      within(tolerance.value_or(option::default_tolerance), PriceOptions::tolerances, "tolerance"),
      !vega_and_rho};
  if (relative_tolerance)
    options.relative_tolerance =
        within(*relative_tolerance, option::relative_tolerance_range, "relative_tolerance");
  Unlocked unlocked;
  RelayConsole console(unlocked.listener(messages, on_status));
  BookPrices prices;
  unlocked.run([&] {
    const input::BookDefaults defaults =
        market ? input::parse_market(market->first, market->second) : input::BookDefaults{};
    prices = price_book(input::parse_book(text, "book", defaults), options, console, {}, unlocked.poll());
  });
  const std::vector shape{prices.ids.size(), prices.columns.size()};
  return std::tuple(prices.columns, prices.ids, prices.statuses, array_of(std::move(prices.values), shape),
                    static_cast<int>(prices.status));
}

template <class T>
using Dense = nb::ndarray<T, nb::c_contig>;

// Returns the values of an array of that size in that memory.
template <class T>
T* values_of(const Dense<T>& array, std::size_t size, Memory memory, const char* name) {
  const int type = array.device_type();
  const bool is_there = memory == Memory::host
                            ? type == nb::device::cpu::value || type == nb::device::cuda_host::value
                            : type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  if (!is_there)
    throw InputError(fmt::format("{} is not in {} memory, where the solver works", name,
                                 memory == Memory::host ? "the host's" : "the GPU's"));
  if (array.size() != size)
    throw InputError(fmt::format("{} has {} values; expected {}", name, array.size(), size));
  return array.data();
}

Memory memory_of(bool on_gpu) { return on_gpu ? Memory::cuda : Memory::host; }
CUstream_st* stream_at(std::uintptr_t address) { return std::bit_cast<CUstream_st*>(address); }

// Each thread has its own, so it needs no lock.
class PythonLines {
 public:
  PythonLines(bool on_gpu, std::int64_t outer, std::int64_t length, std::int64_t inner)
      : memory_(memory_of(on_gpu)),
        solver_({memory_}, {outer, length, inner}),
        size_(outer * length * inner) {}

  template <class T>
  void solve(const Dense<const T>& lower, const Dense<const T>& diagonal, const Dense<const T>& upper,
             const Dense<const T>& rhs, const Dense<T>& x, std::uintptr_t stream) {
    const auto in = [&](const auto& array, const char* name) {
      return values_of(array, size_, memory_, name);
    };
    const nb::gil_scoped_release released;
    solver_.set_stream(stream_at(stream));
    solver_.solve(in(lower, "lower"), in(diagonal, "diagonal"), in(upper, "upper"), in(rhs, "rhs"),
                  in(x, "x"));
  }

 private:
  Memory memory_;
  TridiagonalSolver solver_;
  std::size_t size_;
};

class PythonSolver {
 public:
  PythonSolver(bool on_gpu, int preconditioning)
      : memory_(memory_of(on_gpu)), preconditioning_(static_cast<Preconditioning>(preconditioning)) {}

  void factor(int rows, const Dense<const int>& starts, const Dense<const int>& columns,
              const Dense<const double>& values, std::uintptr_t stream) {
    const auto entries =
        static_cast<int>(std::min<std::size_t>(values.size(), std::numeric_limits<int>::max()));
    const CsrMatrix matrix{rows, entries,
                           values_of(starts, rows + 1UL, memory_, "the matrix's array of row starts"),
                           values_of(columns, entries, memory_, "the matrix's array of columns"),
                           values_of(values, entries, memory_, "the matrix's array of values")};
    unlocked_.run([&] {
      rows_ = rows;
      if (!solver_)
        return void(
            solver_.emplace(Place{memory_, stream_at(stream), unlocked_.poll()}, matrix, preconditioning_));
      solver_->set_stream(stream_at(stream));
      solver_->refactor(matrix);
    });
  }

  auto solve(const Dense<const double>& b, const Dense<double>& x, double tolerance, int max_iterations,
             bool starts_from_x, std::uintptr_t stream) {
    Convergence report;
    unlocked_.run([&] {
      solver_.value().set_stream(stream_at(stream));
      report = solver_->solve(values_of(b, rows_, memory_, "b"), values_of(x, rows_, memory_, "the guess"),
                              {tolerance, max_iterations, starts_from_x});
    });
    return std::tuple(report.iterations, report.residual, report.converged, report.method, report.uses_grid);
  }

 private:
  Unlocked unlocked_;
  Memory memory_;
  Preconditioning preconditioning_;
  std::size_t rows_ = 0;
  std::optional<LinearSolver> solver_;
};

void bind(nb::module_& module) {
  using namespace nb::literals;
  // Solvers that the package keeps for reuse may outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<NumericalError> numerical_error(module, "NumericalError", PyExc_ArithmeticError);
  const nb::exception<MachineError> machine_error(module, "MachineError", PyExc_RuntimeError);
  module.attr("version") = HEPTAD_VERSION;

  nb::class_<PythonRun>(module, "Run")
      .def(nb::init<const std::filesystem::path&, const std::optional<std::string>&,
                    const std::vector<std::string>&, const std::string&,
                    const std::optional<std::filesystem::path>&, bool, bool, std::optional<int>,
                    const nb::list&, const nb::object&>(),
           "file"_a, "text"_a.none(), "overrides"_a, "backend"_a, "folder"_a.none(), "overwrite"_a,
           "restart"_a, "ranks"_a.none(), "messages"_a, "on_status"_a.none())
      .def("advance_to", &PythonRun::advance_to)
      .def("finish", &PythonRun::finish)
      .def("time", &PythonRun::time)
      .def("backend", &PythonRun::backend)
      .def("result_shapes", &PythonRun::result_shapes)
      .def("values", &PythonRun::values)
      .def("history", &PythonRun::history)
      .def("faces", &PythonRun::faces)
      .def("field", &PythonRun::field)
      .def("frame", &PythonRun::frame)
      .def("traces", &PythonRun::traces);
  module.def("accepts_array", &input::accepts_array);
  module.def("download", &download);
  module.def("price", &price_text, "text"_a, "market"_a.none(), "backend"_a, "tolerance"_a.none(),
             "relative_tolerance"_a.none(), "vega_and_rho"_a, "messages"_a, "on_status"_a.none());

  // Without conversions, since a converted x would be a copy that nobody reads.
  const auto as_is = nb::arg().noconvert();
  nb::class_<PythonLines>(module, "Lines")
      .def(nb::init<bool, std::int64_t, std::int64_t, std::int64_t>())
      .def("solve_double", &PythonLines::solve<double>, as_is, as_is, as_is, as_is, as_is, as_is)
      .def("solve_single", &PythonLines::solve<float>, as_is, as_is, as_is, as_is, as_is, as_is);
  nb::class_<PythonSolver>(module, "Solver")
      .def(nb::init<bool, int>())
      .def("factor", &PythonSolver::factor, as_is, as_is, as_is, as_is, as_is)
      .def("solve", &PythonSolver::solve, as_is, as_is, nb::arg(), nb::arg(), as_is, as_is);

  module.def("why_no_gpu", [] { return why_no_gpu(); });
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_soft); });
}

}  // namespace
}  // namespace heptad

// NOLINTNEXTLINE: the macro defines the entry point that Python expects
NB_MODULE(_core, module) { heptad::bind(module); }
