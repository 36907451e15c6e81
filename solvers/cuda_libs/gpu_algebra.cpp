// Products are cuBLAS's, and large inverses cuSOLVER's. Both store by columns, so they see the transposes.
//
// The batched inverse of cuBLAS takes 7 ms for even one complex block of 256 rows, at each level of a
// reduction. So blocks of up to 1,024 rows are inverted by Gauss-Jordan elimination in panels: a kernel
// eliminates within a panel of columns, and a product carries that over to the others. Rows stay in place
// until the end.
#include <cusolverDn.h>
#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/blocks/dense_algebra.hpp"
#include "solvers/cuda_libs/cublas_routines.hpp"
#include "solvers/runtime/buffer.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

struct Cusolver {
  cuda_libs::Library library{"cusolver", CUSOLVER_VER_MAJOR};
  decltype(&cusolverDnCreate) create = library["cusolverDnCreate"];
  decltype(&cusolverDnDestroy) destroy = library["cusolverDnDestroy"];
  decltype(&cusolverDnSetStream) set_stream = library["cusolverDnSetStream"];
  decltype(&cusolverDnDgetrf_bufferSize) real_work = library["cusolverDnDgetrf_bufferSize"];
  decltype(&cusolverDnDgetrf) real_factor = library["cusolverDnDgetrf"];
  decltype(&cusolverDnDgetrs) real_solve = library["cusolverDnDgetrs"];
  decltype(&cusolverDnZgetrf_bufferSize) complex_work = library["cusolverDnZgetrf_bufferSize"];
  decltype(&cusolverDnZgetrf) complex_factor = library["cusolverDnZgetrf"];
  decltype(&cusolverDnZgetrs) complex_solve = library["cusolverDnZgetrs"];
  decltype(&cusolverDnCreateSyevjInfo) create_jacobi = library["cusolverDnCreateSyevjInfo"];
  decltype(&cusolverDnDestroySyevjInfo) destroy_jacobi = library["cusolverDnDestroySyevjInfo"];
  decltype(&cusolverDnDsyevjBatched_bufferSize) jacobi_work = library["cusolverDnDsyevjBatched_bufferSize"];
  decltype(&cusolverDnDsyevjBatched) jacobi = library["cusolverDnDsyevjBatched"];
};

const Cusolver& cusolver() {
  static const Cusolver routines;
  return routines;
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
}

cuda_libs::Owned<cusolverDnHandle_t> open_cusolver(const Context& context) {
  cusolverDnHandle_t opened = nullptr;
  check(cusolver().create(&opened));
  cuda_libs::Owned<cusolverDnHandle_t> handle(opened, cusolver().destroy);
  check(cusolver().set_stream(opened, context.stream()));
  return handle;
}

// A thread holds one row of a panel in its registers, so a block of more rows has narrower panels.
constexpr int panel_entries = 8192;
constexpr int most_panel_rows = 1024;

template <class T>
struct Panels {
  int size;
  Strided<T> blocks;
  Strided<T> multipliers;  // size x width
  Strided<T> pivot_rows;   // width x size
  Strided<int> pivots;     // the row of each column's pivot
};

// Returns the row of the largest entry, whose leading bits are enough to compare.
__device__ int row_of_largest(double modulus, bool may_be_pivot, int* of_warps) {
  int key = may_be_pivot ? (__double2hiint(modulus) & 0x7ffffc00) | static_cast<int>(threadIdx.x) : -1;
  for (int distance = 16; distance > 0; distance /= 2) key = max(key, __shfl_xor_sync(~0U, key, distance));
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = key;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) key = max(key, of_warps[warp]);
  return key % most_panel_rows;
}

// A thread takes a column. Within the panel, the product is to give the multipliers themselves.
template <class T, int width>
__device__ void take_out_pivot_rows(const Panels<T>& panels, int first, const int* pivots) {
  const int size = panels.size;
  const int column = static_cast<int>(threadIdx.x);
  const int columns = min(width, size - first);
  T* const block = panels.blocks[blockIdx.x];
  const bool is_in_panel = column >= first && column < first + columns;
  T own[width];
#pragma unroll
  for (int k = 0; k < width; ++k)
    own[k] = k < columns && !is_in_panel ? block[pivots[k] * size + column] : T{};
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (k >= columns) break;
    panels.pivot_rows[blockIdx.x][k * size + column] = column == first + k ? T{1} : own[k];
    block[pivots[k] * size + column] = T{};
  }
  for (int n = column; n < size * columns; n += size) block[n / columns * size + first + n % columns] = T{};
}

// Leaves what completes the panel's steps by  block += multipliers pivot_rows. Each step rotates the thread's
// row, so that the pivot's column is always the first.
template <class T, int width>
__global__ void __launch_bounds__(panel_entries / width) eliminate_panel(Panels<T> panels, int first) {
  __shared__ double2 pivot_row_bytes[width];  // a shared variable may have no initialiser
  T* const pivot_row = reinterpret_cast<T*>(pivot_row_bytes);
  __shared__ int pivots[width];
  __shared__ int of_warps[32];
  __shared__ bool was_pivot[most_panel_rows];
  const int size = panels.size;
  const int row = static_cast<int>(threadIdx.x);
  const int columns = min(width, size - first);
  T* const block = panels.blocks[blockIdx.x];
  follow_last_kernel();
  was_pivot[row] = false;
  __syncthreads();
  if (row < first) was_pivot[panels.pivots[blockIdx.x][row]] = true;
  __syncthreads();
  bool may_be_pivot = row < size && !was_pivot[row];

  T own[width];
#pragma unroll
  for (int j = 0; j < width; ++j) own[j] = row < size && j < columns ? block[row * size + first + j] : T{};
  for (int k = 0; k < columns; ++k) {
    const bool is_pivot = row == row_of_largest(rough_modulus(own[0]), may_be_pivot, of_warps);
    if (is_pivot) {
      may_be_pivot = false;
      pivots[k] = panels.pivots[blockIdx.x][first + k] = row;
#pragma unroll
      for (int j = 0; j < width; ++j) {
        pivot_row[j] = own[j];
        own[j] = j == 0 ? T{-1} : T{};
      }
    }
    __syncthreads();
    const T factor = -1.0 * own[0] * inverse_of(pivot_row[0]);
#pragma unroll
    for (int j = 1; j < width; ++j) own[j - 1] = multiply_add(factor, pivot_row[j], own[j]);
    own[width - 1] = factor;
  }
  if (row >= size) return;

#pragma unroll
  for (int j = 0; j < width; ++j) {
    if (j >= width - columns) panels.multipliers[blockIdx.x][row * width + j - (width - columns)] = own[j];
  }
  take_out_pivot_rows<T, width>(panels, first, pivots);
}

template <class T>
HEPTAD_KERNEL void undo_pivoting(Index c, Panels<T> panels, Strided<T> inverses) {
  const int* const pivots = panels.pivots[c.k];
  inverses[c.k][c.j * panels.size + pivots[c.i]] = panels.blocks[c.k][pivots[c.j] * panels.size + c.i];
}

template <class T>
HEPTAD_KERNEL void set_identity(Index c, int size, Strided<T> blocks) {
  blocks[c.k][Count{c.j} * size + c.i] = c.i == c.j ? T{1} : T{};
}

template <class T>
class GpuAlgebra final : public DenseAlgebra<T> {
 public:
  GpuAlgebra(Context& context, int size, int most)
      : context_(context),
        size_(size),
        cublas_(cuda_libs::open_cublas(context)),
        pivots_(context, Count{most} * size + 1) {
    while (width_ > 8 && width_ * size > panel_entries) width_ /= 2;
    int work = 0;
    if (size > most_panel_rows) {
      cusolver_ = open_cusolver(context);
      check(by_type(cusolver().real_work, cusolver().complex_work)(cusolver_.get(), size, size, nullptr, size,
                                                                   &work));
    }
    work_ = Buffer<T>(context, cusolver_ ? work : Count{2} * most * width_ * size);
  }

  void multiply(int count, double alpha, Strided<T> a, Strided<T> b, double beta, Strided<T> c) override {
    multiply(count, size_, size_, alpha, a, b, beta, c);
  }

  void invert(int count, Strided<T> blocks, Strided<T> spare) override {
    const Box entries = box_of(size_, size_, count);
    for_each<copy_entry<T>>(context_, entries, size_, blocks, spare);
    if (cusolver_) {
      for_each<set_identity<T>>(context_, entries, size_, blocks);
      for (int n = 0; n < count; ++n) solve_by_cusolver(spare[n], blocks[n]);
      return;
    }
    const Count panel = Count{width_} * size_;
    const Panels<T> panels{
        size_, spare, {work_.data(), 2 * panel}, {work_.data() + panel, 2 * panel}, {pivots_.data(), size_}};
    auto kernel = eliminate_panel<T, 32>;
    if (width_ < 32) kernel = width_ == 16 ? eliminate_panel<T, 16> : eliminate_panel<T, 8>;
    for (int first = 0; first < size_; first += width_) {
      launch_kernel(context_, kernel,
                    {static_cast<unsigned>(count), static_cast<unsigned>(divide_up(size_, 32) * 32)}, panels,
                    first);
      multiply(count, std::min(width_, size_ - first), width_, 1, panels.multipliers, panels.pivot_rows, 1,
               spare);
    }
    for_each<undo_pivoting<T>>(context_, entries, panels, blocks);
  }

 private:
  using Scalar = std::conditional_t<std::is_same_v<T, double>, double, cuDoubleComplex>;

  static Scalar* scalars(T* values) { return reinterpret_cast<Scalar*>(values); }

  template <class OfReal, class OfComplex>
  static auto by_type(OfReal of_real, OfComplex of_complex) {
    return std::get<std::is_same_v<T, double> ? 0 : 1>(std::pair(of_real, of_complex));
  }

  // The rows of a have `terms` entries, and lie `pitch` apart.
  void multiply(int count, int terms, int pitch, double alpha, Strided<T> a, Strided<T> b, double beta,
                Strided<T> c) {
    std::array<T, 2> factors{T{alpha}, T{beta}};
    cuda_libs::check(by_type(cuda_libs::cublas().gemm, cuda_libs::cublas().complex_gemm)(
        cublas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, size_, size_, terms, scalars(factors.data()),
        scalars(b.data), size_, b.stride, scalars(a.data), pitch, a.stride, scalars(&factors[1]),
        scalars(c.data), size_, c.stride, count));
  }

  void solve_by_cusolver(T* matrix, T* columns) {
    int* const info = pivots_.data() + size_;
    check(by_type(cusolver().real_factor, cusolver().complex_factor)(
        cusolver_.get(), size_, size_, scalars(matrix), size_, scalars(work_.data()), pivots_.data(), info));
    check(by_type(cusolver().real_solve, cusolver().complex_solve)(cusolver_.get(), CUBLAS_OP_N, size_, size_,
                                                                   scalars(matrix), size_, pivots_.data(),
                                                                   scalars(columns), size_, info));
  }

  Context& context_;
  int size_;
  int width_ = 32;
  cuda_libs::Owned<cublasHandle_t> cublas_;
  cuda_libs::Owned<cusolverDnHandle_t> cusolver_;
  Buffer<int> pivots_;
  Buffer<T> work_;
};

}  // namespace

template <class T>
std::unique_ptr<DenseAlgebra<T>> make_gpu_algebra(Context& context, int size, int most) {
  return std::make_unique<GpuAlgebra<T>>(context, size, most);
}

template std::unique_ptr<DenseAlgebra<double>> make_gpu_algebra(Context&, int, int);
template std::unique_ptr<DenseAlgebra<Complex>> make_gpu_algebra(Context&, int, int);

std::vector<double> diagonalise_on_gpu(Context& context, int size, std::span<double> blocks) {
  const int count = static_cast<int>(blocks.size() / size / size);
  Buffer<double> vectors(context, std::ssize(blocks));
  Buffer<double> values(context, Count{count} * size);
  Buffer<int> infos(context, count);
  vectors.upload(blocks);
  const auto handle = open_cusolver(context);
  syevjInfo_t created = nullptr;
  check(cusolver().create_jacobi(&created));
  const cuda_libs::Owned<syevjInfo_t> settings(created, cusolver().destroy_jacobi);
  int work_size = 0;
  check(cusolver().jacobi_work(handle.get(), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_UPPER, size,
                               vectors.data(), size, values.data(), &work_size, created, count));
  Buffer<double> work(context, work_size + 1);
  check(cusolver().jacobi(handle.get(), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_UPPER, size,
                          vectors.data(), size, values.data(), work.data(), work_size, infos.data(), created,
                          count));
  vectors.download(blocks);
  return values.to_host();
}

}  // namespace heptad
