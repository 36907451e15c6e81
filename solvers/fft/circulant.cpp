#include "solvers/fft/circulant.hpp"

#include <bit>

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void times_conjugate(Count n, double scale, const Complex* symbol, Complex* spectrum) {
  spectrum[n] = scale * spectrum[n] * conjugate(symbol[n]);
}

}  // namespace

Circulant::Circulant(Context& context, Box box, std::span<const double> weights)
    : transform_(make_transform(context, Layout::plain(box))),
      values_(context, Layout::plain(box)),
      spectrum_(context, transform_->spectrum_size()),
      symbol_(context, transform_->spectrum_size()) {
  context.copy(values_.data(), weights.data(), weights.size_bytes());
  transform_->forward(values_.data(), symbol_.data());
}

void Circulant::multiply(Context& context) {
  const double scale = 1.0 / static_cast<double>(values_.box().first_layer(2).size());
  transform_->forward(values_.data(), spectrum_.data());
  for_each<times_conjugate>(context, spectrum_.size(), scale, symbol_.data(), spectrum_.data());
  transform_->backward(spectrum_.data(), values_.data());
}

int fast_length(int least) {
  const auto power = static_cast<int>(std::bit_ceil<unsigned>(std::max(least, 8)));
  return 3 * power / 4 >= least ? 3 * power / 4 : power;
}

}  // namespace heptad
