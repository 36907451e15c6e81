// The routines of cuBLAS, which is loaded on first use.
#pragma once

#include <cublas_v2.h>

#include "solvers/cuda_libs/libraries.hpp"

namespace heptad::cuda_libs {

struct Cublas {
  Library library{"cublas", CUBLAS_VER_MAJOR};
  decltype(&cublasCreate_v2) create = library["cublasCreate_v2"];
  decltype(&cublasDestroy_v2) destroy = library["cublasDestroy_v2"];
  decltype(&cublasSetStream_v2) set_stream = library["cublasSetStream_v2"];
  decltype(&cublasDtrsv_v2) trsv = library["cublasDtrsv_v2"];
  decltype(&cublasDgemmStridedBatched) gemm = library["cublasDgemmStridedBatched"];
  decltype(&cublasZgemmStridedBatched) complex_gemm = library["cublasZgemmStridedBatched"];
  decltype(&cublasSgetrfBatched) factor_batch = library["cublasSgetrfBatched"];
  decltype(&cublasSgetrsBatched) solve_batch = library["cublasSgetrsBatched"];
};

const Cublas& cublas();
void check(cublasStatus_t status);
Owned<cublasHandle_t> open_cublas(const Context& context);

}  // namespace heptad::cuda_libs
