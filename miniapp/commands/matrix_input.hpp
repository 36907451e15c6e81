// The matrix file of `solve`, `inspect`, `graph` or `bench`.
#pragma once

#include <filesystem>
#include <numeric>
#include <string>
#include <string_view>

#include "solvers/io/matrix_file.hpp"

namespace heptad {

struct MatrixInput {
  std::filesystem::path path;
  MatrixFile file;
  double seconds = 0;  // the time taken to read the file

  explicit MatrixInput(std::filesystem::path file_path);

  const HostCsr& matrix() const { return file.matrix; }
  bool is_square() const { return matrix().rows() == matrix().cols; }
  double megabytes_per_second() const { return 1e-6 * static_cast<double>(file.bytes) / seconds; }

  // "Matrix Market, 1.5 MiB read at 180 MB/s".
  std::string reading_phrase() const;

  // "900 x 900, 7,744 entries".
  std::string size_phrase() const;

  void require_real(std::string_view command) const;
  void require_square(std::string_view command) const;

  // Gives up the matrix as a graph's arcs. Repeated arcs keep their least weight, and a zero of a dense array
  // is no arc.
  HostCsr take_graph(std::string_view command);
};

inline double sum_of(const std::vector<double>& values) {
  return static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L));
}

}  // namespace heptad
