#include <complex>
#include <numbers>
#include <random>

#include "solvers/fft/circulant.hpp"
#include "solvers/fft/line_fft.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

using CirculantProduct = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, CirculantProduct, each_backend(), backend_label);

TEST_P(CirculantProduct, EqualsTheDenseOneOnEachPlane) {
  std::mt19937 random(7);
  const auto any = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  for (const Box box : {box_of(24, 1, 3), box_of(12, 8, 2), box_of(6, 5)}) {
    std::vector<double> weights(box.size());
    std::vector<double> x(box.size());
    std::ranges::generate(weights, any);
    std::ranges::generate(x, any);
    Circulant product(context(), box, weights);
    context().copy(product.values().data(), x.data(), x.size() * sizeof(double));
    product.multiply(context());

    const std::vector<double> y = product.values().to_host();
    const Layout layout = Layout::plain(box);
    for (int n = 0; n < box.size(); ++n) {
      const Index c = box.cell(n);
      double sum = 0;
      for (int m = 0; m < box.first_layer(2).size(); ++m) {
        const Index by = box.cell(m).with(2, c.k);
        sum += layout.view(weights.data())[by] *
               layout.view(x.data())[{(c.i + by.i) % box.hi.i, (c.j + by.j) % box.hi.j, c.k}];
      }
      EXPECT_NEAR(y[n], sum, 1e-13);
    }
  }
}

// A build that has FFTW uses KissFFT nowhere else, but its bundle does.
TEST(KissFft, GivesTheSumsOfTheDefinitionAndComesBack) {
  std::mt19937 random(5);
  for (const Box box : {box_of(16, 6, 2), box_of(10, 1, 3), box_of(21, 5)}) {
    std::vector<double> values(box.size());
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
    const auto fft = make_cpu_transform(Layout::plain(box), make_kiss_fft);
    std::vector<Complex> spectrum(fft->spectrum_size());
    fft->forward(values.data(), spectrum.data());

    const Count pitch = fft->spectrum_size() / box.first_layer(0).size();
    const Count plane = box.first_layer(2).size();
    const Box frequencies = box.with(0, 0, box.hi.i / 2 + 1);
    for (int n = 0; n < frequencies.size(); ++n) {
      const Index m = frequencies.cell(n);
      std::complex<double> sum;
      for (int at = 0; at < plane; ++at) {
        const Index c = box.cell(at);
        const double turns = 1.0 * m.i * c.i / box.hi.i + 1.0 * m.j * c.j / box.hi.j;
        sum += values[m.k * plane + at] * std::polar(1.0, -2 * std::numbers::pi * turns);
      }
      const Complex found = spectrum[(m.k * box.hi.j + m.j) * pitch + m.i];
      EXPECT_LT(std::abs(sum - std::complex(found.re, found.im)), 1e-12);
    }
    std::vector<double> back(values.size());
    fft->backward(spectrum.data(), back.data());
    for (std::size_t n = 0; n < values.size(); ++n) EXPECT_NEAR(back[n] / plane, values[n], 1e-14);
  }
}

}  // namespace
}  // namespace heptad
