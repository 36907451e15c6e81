#include "solvers/runtime/sorter.hpp"

#include <bit>
#include <numeric>

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#endif

namespace heptad {

PrefixSum::PrefixSum([[maybe_unused]] Context& context, [[maybe_unused]] int most_values) {
#ifdef __CUDACC__
  if (!context.on_gpu()) return;
  std::size_t bytes = 0;
  int* const none = nullptr;
  cub::DeviceScan::ExclusiveSum(nullptr, bytes, none, none, most_values);
  work_ = Buffer<char>(context, static_cast<Count>(bytes));
#endif
}

// NOLINTNEXTLINE(*-to-static): only the GPU needs the work space.
void PrefixSum::operator()([[maybe_unused]] Context& context, int* values, int count) {
#ifdef __CUDACC__
  if (context.on_gpu()) {
    std::size_t bytes = work_.size();
    cub::DeviceScan::ExclusiveSum(work_.data(), bytes, values, values, count, context.stream());
    return device::check_launch();
  }
#endif
  std::exclusive_scan(values, values + count, values, 0);
}

Sorter::Sorter([[maybe_unused]] Context& context, int count) : count_(count) {
#ifdef __CUDACC__
  if (!context.on_gpu()) return;
  std::size_t bytes = 0;
  cub::DeviceRadixSort::SortPairs<int, int>(nullptr, bytes, nullptr, nullptr, nullptr, nullptr, count);
  work_ = Buffer<char>(context, static_cast<Count>(bytes));
#endif
}

// NOLINTNEXTLINE(*-function-const): the GPU writes to the work space.
void Sorter::operator()([[maybe_unused]] Context& context, const int* keys, const int* values, int key_limit,
                        int* sorted_keys, int* sorted_values) {
#ifdef __CUDACC__
  if (context.on_gpu()) {
    std::size_t bytes = work_.size();
    cub::DeviceRadixSort::SortPairs(work_.data(), bytes, keys, sorted_keys, values, sorted_values, count_, 0,
                                    std::bit_width(static_cast<unsigned>(key_limit)), context.stream());
    return device::check_launch();
  }
#endif
  std::vector<int> next(key_limit);
  for (int n = 0; n < count_; ++n) ++next[keys[n]];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  for (int n = 0; n < count_; ++n) {
    const int place = next[keys[n]]++;
    sorted_keys[place] = keys[n];
    sorted_values[place] = values[n];
  }
}

}  // namespace heptad
