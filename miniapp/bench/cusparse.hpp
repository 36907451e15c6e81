// Owners and status checks for cuSPARSE and cuBLAS.
#pragma once

// csrilu02 is deprecated, and has no successor.
#define DISABLE_CUSPARSE_DEPRECATED

#include <cublas_v2.h>
#include <cusparse.h>
#include <fmt/format.h>

#include <memory>
#include <type_traits>

#include "solvers/runtime/context.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad::library {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuSPARSE failed: {}", cusparseGetErrorString(status)));
}

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuBLAS failed: {}", cublasGetStatusString(status)));
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class Status, class... Parameters, class Destroy, class... Arguments>
Owned<Handle> create(Status (*make)(Handle*, Parameters...), Destroy destroy, Arguments... arguments) {
  Handle handle = nullptr;
  check(make(&handle, arguments...));
  return {handle, destroy};
}

inline Owned<cusparseHandle_t> open_cusparse(const Context& context) {
  auto handle = create(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), context.stream()));
  return handle;
}

}  // namespace heptad::library
