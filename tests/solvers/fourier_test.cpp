#include <random>

#include "solvers/fourier/circulant.hpp"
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

}  // namespace
}  // namespace heptad
