#include "miniapp/commands/matrix_input.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "miniapp/driver/stopwatch.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {

MatrixInput::MatrixInput(std::filesystem::path file_path) : path(std::move(file_path)) {
  const Stopwatch stopwatch;
  file = read_matrix_file(path);
  seconds = stopwatch.seconds();
}

std::string MatrixInput::reading_phrase() const {
  return fmt::format("{}, {} read at {:.0f} MB/s", file.format, bytes_text(file.bytes),
                     megabytes_per_second());
}

std::string MatrixInput::size_phrase() const {
  return fmt::format("{} x {}, {} {}", fmt::group_digits(matrix().rows()), fmt::group_digits(matrix().cols),
                     fmt::group_digits(matrix().entries()), matrix().entries() == 1 ? "entry" : "entries");
}

void MatrixInput::require_real(std::string_view command) const {
  if (file.is_complex)
    throw InputError(fmt::format("{}: the matrix is complex; {} takes a real one", path.string(), command));
}

void MatrixInput::require_square(std::string_view command) const {
  if (is_square()) return;
  throw InputError(fmt::format("{}: the matrix is rectangular, {} x {}; {} takes a square one", path.string(),
                               matrix().rows(), matrix().cols, command));
}

HostCsr MatrixInput::take_graph(std::string_view command) {
  require_real(command);
  require_square(command);
  HostCsr all = std::move(file.matrix);
  if (!file.least.empty()) all.values = std::move(file.least);
  if (!file.is_array) return all;
  HostCsr arcs;
  arcs.cols = all.cols;
  std::vector<std::pair<int, double>> row;
  for (int tail = 0; tail < all.rows(); ++tail) {
    row.clear();
    for (int n = all.starts[tail]; n < all.starts[tail + 1]; ++n) {
      if (all.values[n] != 0) row.emplace_back(all.columns[n], all.values[n]);
    }
    arcs.add_row(row);
  }
  return arcs;
}

}  // namespace heptad
