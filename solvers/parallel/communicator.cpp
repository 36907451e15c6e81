#include "solvers/parallel/communicator.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>
#include <string>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

enum class Fault : std::uint8_t { none, input, numerical, machine };

struct ErrorReport {
  Fault fault = Fault::none;
  std::array<char, 2047> message{};
};

ErrorReport make_report(const std::exception_ptr& failure, int rank) {
  const std::string whose = rank > 0 ? fmt::format("rank {}: ", rank) : "";
  ErrorReport report;
  const auto note = [&](Fault fault, const std::string& message) {
    report.fault = fault;
    message.copy(report.message.data(), report.message.size() - 1);
  };
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    note(Fault::input, error.what());
  } catch (const NumericalError& error) {
    note(Fault::numerical, error.what());
  } catch (const std::bad_alloc&) {
    note(Fault::machine, whose + "out of memory on the host");
  } catch (const std::exception& error) {
    note(Fault::machine, whose + error.what());
  }
  return report;
}

std::exception_ptr to_exception(const ErrorReport& report) {
  const char* const message = report.message.data();
  if (report.fault == Fault::input) return std::make_exception_ptr(InputError(message));
  if (report.fault == Fault::numerical) return std::make_exception_ptr(NumericalError(message));
  return std::make_exception_ptr(MachineError(message));
}

std::optional<int> first_number_in(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const char* text = std::getenv(name)) return static_cast<int>(std::strtol(text, nullptr, 10));
  }
  return std::nullopt;
}

}  // namespace

// The shell of `srun --pty` is the only running task of its step, so it does not count as a parallel launch.
Launch Launch::from_environment() {
  const std::optional<int> rank = first_number_in({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"});
  if (const auto count = first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}))
    return {rank.value_or(0), *count};
  const std::optional<int> tasks = first_number_in({"SLURM_STEP_NUM_TASKS"});
  if (!tasks) return std::getenv("PMIX_RANK") != nullptr ? Launch{*rank, 0} : Launch();
  if (std::getenv("SLURM_PTY_PORT") != nullptr) return {};
  return {rank.value_or(0), *tasks, rank.has_value()};
}

struct Communicator::Link {
  Link() : handle(network::start()), owns_mpi(true) {}
  explicit Link(network::Handle borrowed) : handle(network::duplicate(borrowed)), owns_mpi(false) {}
  ~Link() { owns_mpi ? network::stop() : network::release(handle); }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // Returns the error of the lowest rank that failed, or null. Every rank must call this: at the end of its
  // work, with its own error, or on receiving an abort signal.
  std::exception_ptr agree_on_error(const std::exception_ptr& own) {
    const ErrorReport report = own ? make_report(own, network::rank(handle)) : ErrorReport();
    if (own) network::signal_abort(handle);
    std::vector<Fault> faults(network::rank_count(handle));
    std::vector<int> bytes(faults.size(), sizeof(Fault));
    network::allgatherv(handle, &report.fault, bytes, faults.data());

    int first = -1;
    for (int rank = network::rank_count(handle) - 1; rank >= 0; --rank) {
      if (faults[rank] == Fault::none) continue;
      network::clear_abort_signal(handle, rank);
      first = rank;
    }
    if (first < 0) return nullptr;
    bytes.assign(bytes.size(), 0);
    bytes[first] = sizeof(ErrorReport);
    ErrorReport shared;
    network::allgatherv(handle, &report, bytes, &shared);
    ++failures;
    return agreed_error = to_exception(shared);
  }

  void throw_remote_error() {
    if (agree_on_error(nullptr)) std::rethrow_exception(agreed_error);
  }

  network::Handle handle;
  bool owns_mpi;
  int failures = 0;  // the message tag, so that no message sent before the latest failure is received
  std::exception_ptr agreed_error;
  Traffic traffic;
};

Communicator::Communicator(const Launch& launch) {
  if (launch.count > 1 && !network::is_built()) {
    throw MachineError(fmt::format(
        "{} ranks were started, but this build has no MPI; run it without mpirun, or build it in a "
        "new folder with Open MPI and parallel HDF5 installed",
        launch.count));
  }
  if (launch.count == 1 || !network::is_built()) return;
  if (launch.offers_mpi) link_ = std::make_shared<Link>();
  if (!link_ || network::rank_count(handle()) < launch.count) {
    throw MachineError(fmt::format(
        "{} tasks were started, but MPI does not connect them, so each would solve the whole case; use srun "
        "--mpi=pmix or this build's own mpirun, or for independent tasks `env -u SLURM_STEP_NUM_TASKS "
        "heptad`",
        launch.count));
  }
  const int sharing_cores = locate_on_node();
  if (std::getenv("OMP_NUM_THREADS") == nullptr)
    omp_set_num_threads(std::max(omp_get_num_procs() / std::max(sharing_cores, 1), 1));
}

Communicator Communicator::borrowing(network::Handle comm) {
  Communicator borrowed;
  borrowed.link_ = std::make_shared<Link>(comm);
  borrowed.locate_on_node();
  return borrowed;
}

network::Handle Communicator::handle() const { return link_->handle; }

// Finds this rank's number, overall and on its node. Returns how many ranks may run on its cores.
int Communicator::locate_on_node() {
  number_ = network::rank(handle());
  count_ = network::rank_count(handle());
  struct Placement {
    std::array<char, 256> node;
    cpu_set_t cores;
  };
  Placement own{};
  gethostname(own.node.data(), own.node.size() - 1);
  sched_getaffinity(0, sizeof(own.cores), &own.cores);
  std::vector<Placement> placements = all(own);
  count_on_node_ = 0;
  int sharing_cores = 0;
  for (int rank = 0; rank < count_; ++rank) {
    if (placements[rank].node != own.node) continue;
    if (rank == number_) number_on_node_ = count_on_node_;
    ++count_on_node_;
    CPU_AND(&placements[rank].cores, &placements[rank].cores, &own.cores);
    sharing_cores += CPU_COUNT(&placements[rank].cores) > 0 ? 1 : 0;
  }
  return sharing_cores;
}

Communicator Communicator::apart() const {
  Communicator alone;
  alone.number_on_node_ = number_on_node_;
  return alone;
}

Traffic Communicator::traffic() const { return link_ ? link_->traffic : Traffic(); }

// The ranks also agree on errors before the work, so that all are inside the same attempt when one fails.
std::exception_ptr Communicator::attempt(const std::function<void()>& work) const {
  if (is_parallel()) link_->throw_remote_error();
  std::exception_ptr own;
  try {
    work();
  } catch (const std::exception&) {
    own = std::current_exception();
  }
  return !is_parallel() || (own && own == link_->agreed_error) ? own : link_->agree_on_error(own);
}

void Communicator::send_and_receive(std::span<const network::Message> out,
                                    std::span<const network::Message> in) const {
  const auto start = std::chrono::steady_clock::now();
  if (!network::exchange(handle(), out, in, link_->failures)) link_->throw_remote_error();
  link_->traffic.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Communicator::exchange(std::span<const network::Message> out,
                            std::span<const network::Message> in) const {
  Traffic& traffic = link_->traffic;
  ++traffic.exchanges;
  for (const network::Message& message : out) {
    if (message.bytes == 0) continue;
    ++traffic.messages;
    traffic.bytes += static_cast<std::int64_t>(message.bytes);
  }
  send_and_receive(out, in);
}

// An allgather by Bruck's algorithm, since MPI's own cannot be aborted. Each round doubles what a rank holds.
void Communicator::gather(void* values, std::size_t bytes_of_each) const {
  auto* const first = static_cast<char*>(values);
  ++link_->traffic.reductions;
  for (int held = 1; held < count_; held *= 2) {
    const std::size_t bytes = std::min(held, count_ - held) * bytes_of_each;
    const network::Message out{(number_ + count_ - held) % count_, first, bytes};
    const network::Message in{(number_ + held) % count_, first + held * bytes_of_each, bytes};
    send_and_receive({&out, 1}, {&in, 1});
  }
  std::rotate(first, first + (count_ - number_) * bytes_of_each, first + count_ * bytes_of_each);
}

std::vector<int> Communicator::gather_sizes(std::size_t own) const {
  const std::vector<std::size_t> bytes = all(own);
  if (const std::size_t total = std::reduce(bytes.begin(), bytes.end());
      total > std::numeric_limits<int>::max())
    throw MachineError(fmt::format(
        "the ranks must share a list of {} bytes, and the limit is 2 GiB; use fewer ranks", total));
  return {bytes.begin(), bytes.end()};
}

bool Communicator::any(bool holds) const { return largest(holds ? 1 : 0) > 0; }

double Communicator::largest(double own) const { return is_parallel() ? std::ranges::max(all(own)) : own; }

void Communicator::allreduce_sum(std::span<double> values) const {
  if (!is_parallel() || values.empty()) return;
  barrier();
  network::allreduce_sum(handle(), values);
}

}  // namespace heptad
