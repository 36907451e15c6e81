#include "solvers/cuda_libs/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "heptad/errors.hpp"

namespace heptad::cuda_libs {

Library::Library(const char* name, int major_version)
    : file_(fmt::format("lib{}.so.{}", name, major_version)), handle_(dlopen(file_.c_str(), RTLD_LAZY)) {
  for (const std::string folder : {HEPTAD_CUDA_LIBRARIES, "/usr/local/cuda/lib64"}) {
    if (handle_ == nullptr) handle_ = dlopen(fmt::format("{}/{}", folder, file_).c_str(), RTLD_LAZY);
  }
  if (handle_ == nullptr) {
    throw MachineError(
        fmt::format("{} cannot be loaded; put the CUDA Toolkit's libraries on LD_LIBRARY_PATH", file_));
  }
}

Library::Symbol Library::operator[](const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw MachineError(fmt::format("{} is too old: it lacks {}", file_, name));
  return {address};
}

Library::Symbol Library::if_present(const char* name) const { return {dlsym(handle_, name)}; }

const Cusparse& cusparse() {
  static const Cusparse routines;
  return routines;
}

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw MachineError(fmt::format("cuSPARSE failed: {}", cusparse().error_text(status)));
}

Owned<cusparseHandle_t> open_cusparse(const Context& context) {
  auto handle = create(cusparse().create, cusparse().destroy);
  check(cusparse().set_stream(handle.get(), context.stream()));
  return handle;
}

Owned<cusparseSpMatDescr_t> describe(const CsrView& matrix, int cols, int entries) {
  return create(cusparse().create_csr, cusparse().destroy_matrix, matrix.rows, cols, entries,
                const_cast<int*>(matrix.starts), const_cast<int*>(matrix.columns),
                const_cast<double*>(matrix.values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
}

Owned<cusparseDnVecDescr_t> describe(const double* vector, int size) {
  return create(cusparse().create_vector, cusparse().destroy_vector, size, const_cast<double*>(vector),
                CUDA_R_64F);
}

void point_at(const Owned<cusparseDnVecDescr_t>& described, const double* vector) {
  check(cusparse().set_values(described.get(), const_cast<double*>(vector)));
}

}  // namespace heptad::cuda_libs
