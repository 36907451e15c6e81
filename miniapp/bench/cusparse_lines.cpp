#include <algorithm>
#include <array>

#include "miniapp/bench/measure.hpp"
#include "miniapp/bench/random_stencil.hpp"
#include "solvers/vendor/libraries.hpp"

namespace heptad {

double cusparse_line_solves_ms(Context& context, int size) {
  using vendor::check;
  const vendor::Cusparse& cusparse = vendor::cusparse();
  constexpr int thomas = 0;  // the fastest of the interleaved algorithms
  const int batch = size * size;
  const auto handle = vendor::open_cusparse(context);

  // The solvers overwrite their bands, so each repeat lays one random plane out anew.
  std::mt19937_64 random(1);
  const std::array<Buffer<double>, 4> planes{Buffer<double>(context, random_values(batch, -1, -0.1, random)),
                                             Buffer<double>(context, random_values(batch, 4.5, 5, random)),
                                             Buffer<double>(context, random_values(batch, -1, -0.1, random)),
                                             Buffer<double>(context, random_values(batch, -1, 1, random))};
  std::array<Buffer<double>, 4> bands;
  for (auto& band : bands) band = Buffer<double>(context, Count{size} * batch);
  const auto refill = [&] {
    for (std::size_t n = 0; n < bands.size(); ++n) {
      for (Count k = 0; k < size; ++k)
        context.copy(bands[n].data() + k * batch, planes[n].data(), batch * sizeof(double));
    }
  };
  const auto call = [&](auto routine, auto... rest) {
    check(routine(handle.get(), size, bands[0].data(), bands[1].data(), bands[2].data(), bands[3].data(),
                  batch, rest...));
  };
  const auto by_thomas = [](auto routine) {
    return [=](cusparseHandle_t library, auto... rest) { return routine(library, thomas, rest...); };
  };

  std::size_t strided_bytes = 0;
  std::size_t interleaved_bytes = 0;
  call(cusparse.strided_bytes, size, &strided_bytes);
  call(by_thomas(cusparse.interleaved_bytes), &interleaved_bytes);
  Buffer<char> work(context, static_cast<Count>(std::max(strided_bytes, interleaved_bytes)) + 1);

  const double contiguous = median_ms(context, [&] { call(cusparse.strided, size, work.data()); }, refill);
  const double interleaved =
      median_ms(context, [&] { call(by_thomas(cusparse.interleaved), work.data()); }, refill);
  return contiguous + 2 * interleaved;
}

}  // namespace heptad
