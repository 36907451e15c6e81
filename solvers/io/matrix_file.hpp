// Matrices, graphs and vectors in common file formats, plain or gzipped; see docs/matrix-files.md. A fault in
// a file is an InputError, and a lack of memory or disk space is a MachineError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

struct MatrixFile {
  HostCsr matrix;                 // real parts, both triangles, duplicates summed and stored zeros kept
  std::vector<double> imaginary;  // one per entry if the file is complex
  std::vector<double> least;      // the least of each entry's duplicates; empty if no entry has any
  bool is_complex = false;
  bool is_array = false;    // the file lists every entry, zeros included
  bool is_pattern = false;  // the file gives no values, and each of its entries counts 1
  std::string format;       // "Matrix Market", "Harwell-Boeing", "METIS", "DIMACS" or "edge list"
  std::vector<double> rhs;  // the first full right-hand side of a Harwell-Boeing file, if any; real parts
  std::size_t bytes = 0;    // size of the text, after decompression
};

MatrixFile read_matrix_file(const std::filesystem::path& path);

// Reads Matrix Market with one column or one row, or plain numbers. Any length but `rows` is an InputError.
std::vector<double> read_vector_file(const std::filesystem::path& path, int rows);

// Both write Matrix Market that reads back exactly, gzipped if the name ends in .gz. A file appears under its
// name only when it is whole; a device, pipe or link is written directly.
void write_matrix_market(const std::filesystem::path& path, const HostCsr& matrix);
void write_vector_file(const std::filesystem::path& path, std::span<const double> values);

// Writes line(0) to line(count - 1), which bring their own line ends, in the same way.
void write_lines(const std::filesystem::path& path, int count, const std::function<std::string(int)>& line);

}  // namespace heptad
