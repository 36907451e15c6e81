// Runs of the program on several ranks, and their comparison with runs of one process.
#pragma once

#include <cstdlib>

#include "miniapp/input/array_file.hpp"
#include "postprocess/files/hdf5_file.hpp"
#include "solvers/parallel/network.hpp"
#include "tests/miniapp/process.hpp"
#include "tests/miniapp/restart/restart_cases.hpp"

namespace heptad {

// The ranks talk through shared memory. Where the test may make a network of its own, mpirun has only
// loopback to listen on.
inline Arguments mpirun(int ranks, const Arguments& options = {}) {
  static const bool isolates = std::system("unshare -n ip link set lo up 2>/dev/null") == 0;
  Arguments words = isolates
                        ? Arguments{"unshare", "-n", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"}
                        : Arguments();
  words.insert(words.end(), {"mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                             "--timeout", "60", "-np", std::to_string(ranks)});
  for (const auto& [name, value] : {std::pair{"pml", "ob1"},
                                    {"btl", "self,vader"},
                                    {"oob_tcp_if_include", "lo"},
                                    {"btl_vader_single_copy_mechanism", "none"},
                                    {"mpi_yield_when_idle", "1"},
                                    {"odls_base_sigkill_timeout", "0"}})
    words.insert(words.end(), {"--mca", name, value});
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

class RanksTest : public RestartTest {
 protected:
  void SetUp() override {
    RestartTest::SetUp();
    skip_without_mpi();
  }

  static void skip_without_mpi() {
    if (!network::is_built()) GTEST_SKIP() << "this build has no MPI";
    static const bool has_mpirun = std::system("command -v mpirun >/dev/null") == 0;
    if (!has_mpirun) GTEST_SKIP() << "mpirun is not installed";
  }

  Process launch(int ranks, Arguments words, const Arguments& wrapper = {}) const {
    words.insert(words.end(), {"--backend", std::string(name_of(GetParam()))});
    return {words, scratch.path("log"), mpirun(ranks, wrapper)};
  }

  // The reply's `err` holds both output streams, without the notices that mpirun puts between dashed lines.
  Reply on_ranks(int ranks, const Arguments& words, const Arguments& wrapper = {}) const {
    const int status = launch(ranks, words, wrapper).wait();
    std::string log = scratch.read("log");
    const std::string rule = std::string(74, '-') + '\n';
    for (std::size_t from = 0; (from = log.find(rule)) != std::string::npos;)
      log.erase(from, std::min(log.find(rule, from + 1), log.size()) + rule.size() - from);
    return {status, "", log};
  }
  Reply run_on(int ranks, const Variant& variant, const std::string& folder,
               const Arguments& more = {}) const {
    return on_ranks(ranks, command(variant, folder, more));
  }

  std::vector<double> dataset(const std::string& file, const std::string& name) const {
    return input::open_array({scratch.path(file), name, {}, {}}).read();
  }

  // The tolerance is `share` times the largest expected magnitude.
  static void expect_close(const std::vector<double>& found, const std::vector<double>& expected,
                           double share) {
    ASSERT_EQ(found.size(), expected.size());
    double largest = 0;
    double error = 0;
    for (std::size_t n = 0; n < found.size(); ++n) {
      ASSERT_EQ(std::isnan(found[n]), std::isnan(expected[n])) << n;
      largest = std::fmax(largest, std::fabs(expected[n]));
      error = std::fmax(error, std::fabs(found[n] - expected[n]));
    }
    EXPECT_LE(error, share * (1 + largest));
  }

  std::vector<double> history(const std::string& folder) const {
    std::string text = scratch.read(folder + "/history.csv");
    std::ranges::replace(text, ',', '\n');
    std::istringstream numbers(text.substr(scratch.read(folder + "/history.csv").find('\n')));
    std::vector<double> values;
    for (std::string word; numbers >> word;) values.push_back(std::strtod(word.c_str(), nullptr));
    return values;
  }

  // Compares the history, and every dataset of every frame and gather.
  void expect_same_numbers(const std::string& first, const std::string& second, double share) const {
    expect_close(history(first), history(second), share);
    EXPECT_EQ(summary(first)["warnings"], summary(second)["warnings"]);
    for (const std::string& file : scratch.names(second)) {
      if (!file.ends_with(".h5") || file == "checkpoint.h5") continue;
      const std::filesystem::path path = std::filesystem::path(second) / file;
      for (const std::string& name : hdf5::datasets_in(*hdf5::Handle(hdf5::open(scratch.path(path))))) {
        SCOPED_TRACE(file + name);
        expect_close(dataset(std::filesystem::path(first) / file, name), dataset(path, name), share);
      }
    }
  }
};

}  // namespace heptad
