// A small file of each format, and ways to read a text as a file.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "heptad/errors.hpp"
#include "solvers/io/matrix_file.hpp"
#include "tests/scratch.hpp"

namespace heptad::samples {

struct Sample {
  const char* name;
  const char* format;
  const char* text;
};

// Each sample holds `path_graph`.
inline constexpr std::array all{
    Sample{"a.mtx", "Matrix Market",
           "%%MatrixMarket matrix coordinate real symmetric\n% a path\n3 3 2\n2 1 4\n3 2 5.0e0\n"},
    Sample{"array.mtx", "Matrix Market",
           "%%MatrixMarket matrix array complex hermitian\n3 3\n0 0\n4 1\n0 0\n0 0\n5 -1\n0 0\n"},
    Sample{"a.rsa", "Harwell-Boeing",
           "A path\n 4 1 1 1 1\nRSA 3 3 2 0\n(4I2) (2I1) (1P,2D8.2) (3F4.1)\nF 1\n"
           " 1 2 3 3\n23\n4.00D+005.00D+00\n 1.0 2.0 3.0\n"},
    Sample{"a.graph", "METIS", "% a path\n3 2 011 1\n9 2 4\n9 1 4 3 5\n9 2 5\n"},
    Sample{"a.gr", "DIMACS", "c a path\np sp 3 4\na 1 2 4\na 2 1 4\na 2 3 5\na 3 2 5\n"},
    Sample{"a.col", "DIMACS", "p edge 3 2\nn 1 7\ne 1 2 4\ne 2 3 5\n"},
    Sample{"a.txt", "edge list", "# a path\n0 1 4\n1 0 4\n1\t2\t5\n2 1 5\n"},
    Sample{"a.csv", "edge list", "source,target,weight\n0,1,4\n1,0,4\n1,2,5\n2,1,5\n"},
};

using Dense = std::vector<std::vector<double>>;

inline const Dense path_graph{{0, 4, 0}, {4, 0, 5}, {0, 5, 0}};

inline Dense dense(const HostCsr& a) {
  Dense full(a.rows(), std::vector<double>(a.cols));
  for (int i = 0; i < a.rows(); ++i) {
    for (int n = a.starts[i]; n < a.starts[i + 1]; ++n) full[i][a.columns[n]] = a.values[n];
  }
  return full;
}

inline MatrixFile read_as(const std::string& name, const std::string& text) {
  return read_matrix_file(Scratch().write(name, text));
}

inline Dense dense_as(const std::string& name, const std::string& text) {
  return dense(read_as(name, text).matrix);
}

// Reads the text as a file of this name, and returns the message of the InputError.
inline std::string refusal_as(const std::string& name, const std::string& text) {
  try {
    read_as(name, text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

struct Fault {
  std::string text;
  std::string message;  // from just after the file's name
};

inline void expect_refusals(const std::string& name, const std::vector<Fault>& faults) {
  for (const auto& [text, message] : faults) {
    EXPECT_THAT(refusal_as(name, text), testing::HasSubstr(name + message)) << text;
  }
}

}  // namespace heptad::samples
