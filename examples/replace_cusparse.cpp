// Solves one system twice from the same device arrays: by a usual ILU0-PCG loop of cuSPARSE and cuBLAS, and
// by the heptad::LinearSolver that replaces it. The times include allocation, analysis and factorisation.
#define DISABLE_CUSPARSE_DEPRECATED  // csrilu02 has no successor
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusparse.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <memory>
#include <vector>

#include "heptad/solvers.hpp"

namespace {

constexpr double tolerance = 1e-8;

template <class Status>
void check(Status status) {
  if (static_cast<int>(status) != 0)
    throw std::runtime_error("a CUDA call failed with the status " + std::to_string(status));
}

template <class T>
std::shared_ptr<T> on_gpu(std::size_t count, const T* values = nullptr) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(values != nullptr ? cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyDefault)
                          : cudaMemset(memory, 0, count * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

struct System {
  int rows;
  int entries;
  std::shared_ptr<int> row_starts;
  std::shared_ptr<int> columns;
  std::shared_ptr<double> values;
  std::shared_ptr<double> b;
};

// An implicit step of heat conduction on a cube. The right-hand side makes the solution 1 everywhere.
System heat_step(int side) {
  const int rows = side * side * side;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> b(rows);
  for (int row = 0; row < rows; ++row) {
    for (const int offset : {-side * side, -side, -1, 0, 1, side, side * side}) {
      if (offset != 0 && row / std::abs(offset) % side == (offset < 0 ? 0 : side - 1)) continue;
      columns.push_back(row + offset);
      b[row] += values.emplace_back(offset == 0 ? 7 : -1);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return {rows,
          starts.back(),
          on_gpu(starts.size(), starts.data()),
          on_gpu(columns.size(), columns.data()),
          on_gpu(values.size(), values.data()),
          on_gpu(b.size(), b.data())};
}

int by_heptad(const System& a, double* x) {
  heptad::LinearSolver solver({heptad::Memory::cuda},
                              {a.rows, a.entries, a.row_starts.get(), a.columns.get(), a.values.get()});
  return solver.solve(a.b.get(), x, {tolerance}).iterations;
}

// The rest of this file up to `report` is what by_heptad replaces. For brevity it frees only its memory, and
// leaves its descriptors.
std::shared_ptr<double> ilu0_by_cusparse(cusparseHandle_t sparse, const System& a) {
  auto lu = on_gpu(a.entries, a.values.get());
  cusparseMatDescr_t general = nullptr;
  csrilu02Info_t info = nullptr;
  check(cusparseCreateMatDescr(&general));
  check(cusparseCreateCsrilu02Info(&info));
  const auto call = [&](auto routine, auto... more) {
    check(routine(sparse, a.rows, a.entries, general, lu.get(), a.row_starts.get(), a.columns.get(), info,
                  more...));
  };
  int bytes = 0;
  call(cusparseDcsrilu02_bufferSize, &bytes);
  const auto buffer = on_gpu<char>(bytes);
  call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_NO_LEVEL, buffer.get());
  call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_NO_LEVEL, buffer.get());
  return lu;
}

cusparseSpMatDescr_t matrix_of(const System& a, double* values) {
  cusparseSpMatDescr_t matrix = nullptr;
  check(cusparseCreateCsr(&matrix, a.rows, a.rows, a.entries, a.row_starts.get(), a.columns.get(), values,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  return matrix;
}

struct Vector {
  explicit Vector(int size, const double* given = nullptr) : values(on_gpu(size, given)) {
    check(cusparseCreateDnVec(&descriptor, size, values.get(), CUDA_R_64F));
  }

  std::shared_ptr<double> values;
  cusparseDnVecDescr_t descriptor = nullptr;
};

constexpr double one = 1;
constexpr double zero = 0;

// Analyses a triangle of the factors, and returns the function that solves with it.
auto triangular_solve(cusparseHandle_t sparse, cusparseSpMatDescr_t factors, cusparseFillMode_t part,
                      const Vector& from, const Vector& to) {
  cusparseDiagType_t diagonal =
      part == CUSPARSE_FILL_MODE_LOWER ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
  check(cusparseSpMatSetAttribute(factors, CUSPARSE_SPMAT_FILL_MODE, &part, sizeof part));
  check(cusparseSpMatSetAttribute(factors, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
  cusparseSpSVDescr_t analysis = nullptr;
  check(cusparseSpSV_createDescr(&analysis));
  const auto call = [=](auto routine, auto... more) {
    check(routine(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, factors, from.descriptor, to.descriptor,
                  CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, analysis, more...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const auto buffer = on_gpu<char>(bytes);
  call(cusparseSpSV_analysis, buffer.get());
  return [call, buffer] { call(cusparseSpSV_solve); };
}

int by_cusparse(cusparseHandle_t sparse, cublasHandle_t blas, const System& a, double* x) {
  const int n = a.rows;
  const Vector r(n, a.b.get());
  const Vector y(n);
  const Vector z(n);
  const Vector p(n);
  const Vector q(n);
  const auto lu = ilu0_by_cusparse(sparse, a);
  const auto solve_lower = triangular_solve(sparse, matrix_of(a, lu.get()), CUSPARSE_FILL_MODE_LOWER, r, y);
  const auto solve_upper = triangular_solve(sparse, matrix_of(a, lu.get()), CUSPARSE_FILL_MODE_UPPER, y, z);
  const auto product = [&, matrix = matrix_of(a, a.values.get())](auto routine, auto buffer) {
    check(routine(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, p.descriptor, &zero, q.descriptor,
                  CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  };
  std::size_t bytes = 0;
  product(cusparseSpMV_bufferSize, &bytes);
  const auto buffer = on_gpu<char>(bytes + 1);
  const auto dot = [&](const Vector& u, const Vector& v) {
    double sum = 0;
    check(cublasDdot(blas, n, u.values.get(), 1, v.values.get(), 1, &sum));
    return sum;
  };
  const auto add = [&](double factor, const Vector& from, double* to) {
    check(cublasDaxpy(blas, n, &factor, from.values.get(), 1, to, 1));
  };

  int iterations = 0;
  const double target = tolerance * tolerance * dot(r, r);
  for (double rho = 1; dot(r, r) > target; ++iterations) {
    solve_lower();
    solve_upper();
    const double next_rho = dot(r, z);
    const double beta = next_rho / rho;
    rho = next_rho;
    check(cublasDscal(blas, n, &beta, p.values.get(), 1));
    add(1, z, p.values.get());
    product(cusparseSpMV, buffer.get());
    const double alpha = rho / dot(p, q);
    add(alpha, p, x);
    add(-alpha, q, r.values.get());
  }
  return iterations;
}

// Prints the best time of three solves, and returns whether the solution is right.
template <class Solve>
bool report(const char* name, int rows, Solve solve) {
  double best = 1e300;
  int iterations = 0;
  std::vector<double> found(rows);
  for (int n = 0; n < 3; ++n) {
    const auto x = on_gpu<double>(rows);
    const auto start = std::chrono::steady_clock::now();
    iterations = solve(x.get());
    check(cudaDeviceSynchronize());
    best = std::min(
        best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    check(cudaMemcpy(found.data(), x.get(), rows * sizeof(double), cudaMemcpyDefault));
  }
  std::cout << name << ": " << iterations << " iterations in " << best << " ms\n";
  return std::all_of(found.begin(), found.end(), [](double value) { return std::fabs(value - 1) < 1e-6; });
}

}  // namespace

int main() try {
  const System a = heat_step(95);
  cusparseHandle_t sparse = nullptr;
  cublasHandle_t blas = nullptr;
  check(cusparseCreate(&sparse));
  check(cublasCreate(&blas));
  const bool is_theirs_right =
      report("cuSPARSE", a.rows, [&](double* x) { return by_cusparse(sparse, blas, a, x); });
  const bool is_ours_right = report("heptad", a.rows, [&](double* x) { return by_heptad(a, x); });
  return is_theirs_right && is_ours_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
