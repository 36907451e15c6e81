// y = A x, with A converted to one of several storage formats. Vectors are plain arrays on the back end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "solvers/matrix/csr.hpp"
#include "solvers/matrix/grid_matrix.hpp"

namespace heptad {

enum class Format : std::uint8_t { coo, csr, ellpack, sliced_ellpack, block_csr, hybrid, stencil };

inline constexpr std::array format_names{"coo",       "csr",    "ellpack", "sliced_ellpack",
                                         "block_csr", "hybrid", "stencil"};

inline const char* name_of(Format format) { return format_names[static_cast<std::size_t>(format)]; }

struct Storage {
  Count values = 0;  // padding included
  Count indices = 0;

  Count bytes() const { return values * Count{sizeof(double)} + indices * Count{sizeof(int)}; }
};

class Product {
 public:
  Product() = default;
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;
  virtual ~Product() = default;

  virtual void apply(Context& context, const double* x, double* y) = 0;
  virtual Storage storage() const = 0;
};

std::unique_ptr<Product> make_coo(Context& context, const HostCsr& matrix);

// The product reads `stored`, which must outlive it. `starts` is the host's copy of its row starts.
std::unique_ptr<Product> make_csr(Context& context, const std::vector<int>& starts, const Csr& stored);

// Slices of `height` rows are padded to their longest row, and stored by columns. One slice is plain ELLPACK.
inline constexpr int slice_height = 32;
std::unique_ptr<Product> make_sliced(Context& context, const HostCsr& matrix, int height);

// Aligned square blocks with at least `least_entries` are stored dense; the other entries stay in CSR.
inline constexpr int largest_block = 8;
std::unique_ptr<Product> make_blocked(Context& context, const HostCsr& matrix, int block_size,
                                      int least_entries);

std::unique_ptr<Product> make_stencil(Context& context, const GridMatrix& matrix);

// cuSPARSE's product in CSR, on a GPU only. `matrix` must outlive the product.
std::unique_ptr<Product> make_cusparse_product(Context& context, const Csr& matrix);

}  // namespace heptad
