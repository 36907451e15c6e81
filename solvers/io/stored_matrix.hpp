// A matrix as its file lists it: in any order, with duplicates, perhaps one triangle only. It takes memory in
// proportion to its entries, whatever its rows and columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "solvers/io/lines.hpp"
#include "solvers/io/matrix_file.hpp"

namespace heptad::io {

enum class Symmetry : std::uint8_t {
  general,
  symmetric,   // a(j, i) = a(i, j)
  skew,        // a(j, i) = -a(i, j)
  hermitian,   // a(j, i) = conj a(i, j)
  undirected,  // as symmetric, but (i, j) and (j, i) may both be listed, and are then repeats of one edge
};

// Counted from 0.
struct Position {
  int row;
  int column;
};

struct StoredMatrix {
  int rows = 0;
  int cols = 0;
  std::size_t size_line = 0;  // the line of the file that gives the size
  Symmetry symmetry = Symmetry::general;
  bool is_complex = false;
  bool is_pattern = false;
  bool is_array = false;
  std::vector<Position> positions;
  std::vector<double> real;
  std::vector<double> imaginary;
  std::vector<double> rhs;

  // Consumes the numbers of rows and columns, once `symmetry` is known.
  void read_size(Lines& lines);

  // A header may lie, so this reserves no more than the unread text can fill at `entry_bytes` per entry.
  void reserve(const Lines& lines, std::int64_t declared, int entry_bytes);

  void add(const Lines& lines, Position at, double real_part, double imaginary_part = 0);
};

// Throws a MachineError if the host lacks the memory, rather than be killed once the pages are touched.
void require_memory(std::string_view file, std::size_t bytes);

// Rows and columns may outnumber a file's entries by this much. Each empty row costs memory, but no text.
inline constexpr int max_surplus = 1 << 24;

// Converts to CSR by counting sorts, in linear time. It fills all members but `format` and `bytes`.
MatrixFile assemble(StoredMatrix stored, std::string_view file);

// Finds an entry of a square matrix whose transposed entry is absent or has another value.
std::optional<Position> find_asymmetry(const HostCsr& matrix);

// The reader and the detector of each matrix format. Each starts from a cursor before the first line.
bool is_matrix_market(Lines lines);
bool is_harwell_boeing(Lines lines);
bool is_dimacs(Lines lines);

MatrixFile read_matrix_market(Lines lines);
MatrixFile read_harwell_boeing(Lines lines);
MatrixFile read_dimacs(Lines lines);
MatrixFile read_metis(Lines lines);
MatrixFile read_edge_list(Lines lines);

// Reads the entries without assembling them, which a vector does not need.
StoredMatrix read_matrix_market_entries(Lines lines);

}  // namespace heptad::io
