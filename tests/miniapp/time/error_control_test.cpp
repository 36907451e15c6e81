// Chosen steps against the exact solution in time of the same grid, which its eigenvectors give.
#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <random>

#include "miniapp/driver/simulation.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A load that is linear between its points, and jumps where a time is repeated.
struct Polyline {
  std::vector<std::array<double, 2>> points{{0, 0}};

  // The value and the slope on the piece that holds t.
  std::array<double, 2> at(double t) const {
    const auto next = std::ranges::find_if(points, [&](const auto& point) { return point[0] > t; });
    if (next == points.end()) return {points.back()[1], 0};
    const double slope = ((*next)[1] - next[-1][1]) / ((*next)[0] - next[-1][0]);
    return {next[-1][1] + slope * (t - next[-1][0]), slope};
  }

  std::string as_formula() const {
    std::string formula = "0";
    for (std::size_t n = 1; n < points.size(); ++n) {
      const auto [from, first] = points[n - 1];
      const auto [to, last] = points[n];
      formula += to > from ? fmt::format(" + {}*min(max((t - {})/{}, 0), 1)", last - first, from, to - from)
                           : fmt::format(" + if(t < {}, 0, {})", to, last - first);
    }
    return formula;
  }
};

// A unit square of 6 x 5 cells with a block of another material. A flux enters at x = 0, a film lies at x =
// 1, and the block holds a source.
class RandomPlate {
 public:
  static constexpr int nx = 6;
  static constexpr int ny = 5;

  explicit RandomPlate(int seed) : random_(seed) {
    for (Polyline& load : loads_) {
      for (int event = 0; event < 2 && random_() % 4 > 0; ++event) {
        const double start = load.points.back()[0] + end_ * decades(-1.5, -0.4);
        const double length = end_ * decades(-4, -0.7);
        const double before = load.points.back()[1];
        const double level = decades(-1, 2) * (random_() % 3 == 0 ? -1 : 1);
        load.points.push_back({start, before});
        if (random_() % 2 == 0) {
          load.points.push_back({start + length, level});
        } else {
          load.points.insert(load.points.end(),
                             {{start, level}, {start + length, level}, {start + length, before}});
        }
      }
    }
    assemble();
  }

  std::string text(const std::string& time) const {
    return fmt::format(R"yaml(model: heat
grid: {{x: {{from: 0, to: 1, cells: 6}}, y: {{from: 0, to: 1, cells: 5}}}}
materials:
  plain: {{conductivity: 1, density: 1, specific_heat: 1}}
  block: {{conductivity: {}, density: {}, specific_heat: 1}}
regions: [{{material: plain}}, {{material: block, x: [0, 0.5], y: [0.2, 0.6], source: "{}"}}]
boundaries:
  heater: {{side: x_min, flux: "{}"}}
  air: {{side: x_max, convection: {{h: {}, ambient: "{}"}}}}
initial: {}*y
time: {{end: {}, {}}}
)yaml",
                       k_, capacity_, loads_[0].as_formula(), loads_[1].as_formula(), h_,
                       loads_[2].as_formula(), tilt_, end_, time);
  }

  // Each mode obeys a' = -lambda a + b, where b is linear between the points of the loads.
  VectorXd exact(double until) const {
    std::vector<double> times{0, until};
    for (const Polyline& load : loads_) {
      for (const auto [time, value] : load.points) times.push_back(std::min(time, until));
    }
    std::ranges::sort(times);
    Eigen::ArrayXd a = modes_.transpose() * (mass_.asDiagonal() * initial_);
    for (std::size_t n = 1; n < times.size(); ++n) {
      Eigen::ArrayXd value = 0 * a;
      Eigen::ArrayXd slope = 0 * a;
      for (int load = 0; load < 3; ++load) {
        const Eigen::ArrayXd shape = modes_.transpose() * shapes_.col(load);
        value += shape * loads_[load].at(times[n - 1])[0];
        slope += shape * loads_[load].at(times[n - 1])[1];
      }
      const double dt = times[n] - times[n - 1];
      const Eigen::ArrayXd decayed = -(-lambda_ * dt).expm1();
      a += (value / lambda_ - a) * decayed + slope / lambda_ * (dt - decayed / lambda_);
    }
    return modes_ * a.matrix();
  }

 private:
  double decades(double from, double to) {
    return std::pow(10, std::uniform_real_distribution(from, to)(random_));
  }

  void assemble() {
    const auto is_block = [](int n) { return n % nx < 3 && n / nx >= 1 && n / nx < 3; };
    const auto k = [&](int n) { return is_block(n) ? k_ : 1; };
    MatrixXd stiffness = MatrixXd::Zero(nx * ny, nx * ny);
    const auto join = [&](int n, int m, double aspect) {
      const double g = aspect * 2 / (1 / k(n) + 1 / k(m));
      stiffness({n, m}, {n, m}) += g * Eigen::Matrix2d{{1, -1}, {-1, 1}};
    };
    for (int n = 0; n < nx * ny; ++n) {
      const int row = n / nx;
      mass_[n] = (is_block(n) ? capacity_ : 1) / (nx * ny);
      initial_[n] = tilt_ * (row + 0.5) / ny;
      if (n % nx > 0) join(n, n - 1, 1.0 * nx / ny);
      if (row > 0) join(n, n - nx, 1.0 * ny / nx);
      shapes_(n, 0) = is_block(n) ? 1.0 / (nx * ny) : 0;
      shapes_(n, 1) = n % nx == 0 ? 1.0 / ny : 0;
      shapes_(n, 2) = n % nx == nx - 1 ? 1 / (ny * (1 / h_ + 0.5 / nx)) : 0;
      stiffness(n, n) += shapes_(n, 2);
    }
    const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> solver(stiffness, mass_.asDiagonal());
    lambda_ = solver.eigenvalues();
    modes_ = solver.eigenvectors();
  }

  std::mt19937 random_;
  double end_ = decades(-2, 2);
  double k_ = decades(-3, 4);
  double capacity_ = decades(-2, 2);
  double h_ = decades(-1, 4);
  double tilt_ = random_() % 2 == 0 ? 0 : decades(-2, 1);
  std::array<Polyline, 3> loads_;
  VectorXd mass_{nx * ny};
  VectorXd initial_{nx * ny};
  MatrixXd shapes_{nx * ny, 3};
  Eigen::ArrayXd lambda_;
  MatrixXd modes_;
};

// Follows the largest error of any cell after any step, and the range of the exact solution.
struct ErrorWatch final : Observer {
  void on_progress(double t) override {
    const VectorXd exact = plate->exact(t);
    const std::vector<double> found = simulation->field("temperature").values.to_host();
    error = std::max(
        error, (Eigen::Map<const VectorXd>(found.data(), exact.size()) - exact).lpNorm<Eigen::Infinity>());
    range = {std::min(range.from, exact.minCoeff()), std::max(range.to, exact.maxCoeff())};
  }

  const RandomPlate* plate = nullptr;
  const Simulation* simulation = nullptr;
  double error = 0;
  Interval range = no_range;
};

class ErrorControl : public CaseTest {
 protected:
  void expect_errors_within_three_tolerances(const std::string& scheme, double tolerance, int seeds) {
    double worst = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const RandomPlate plate(seed);
      const std::string text = plate.text(fmt::format("scheme: {}, tolerance: {}", scheme, tolerance));
      ErrorWatch watch;
      Simulation simulation(context(), parse_case(text, "plate.yaml"), &watch);
      watch.plate = &plate;
      watch.simulation = &simulation;
      watch.on_progress(0);
      const Outcome outcome = simulation.run();
      ASSERT_EQ(outcome.status, ExitStatus::done) << text << outcome.summary.error.value_or("");
      const double allowed = tolerance * (watch.range.to - watch.range.from);
      EXPECT_LE(watch.error, 3 * allowed) << text;
      worst = std::fmax(worst, watch.error / allowed);
    }
    EXPECT_GT(worst, 0.1) << "the steps are needlessly short";
  }
};
INSTANTIATE_TEST_SUITE_P(On, ErrorControl, each_backend(), backend_label);

TEST_P(ErrorControl, HoldsOnSeededPulsesRampsAndContrasts) {
  expect_errors_within_three_tolerances("auto", 1e-2, 10);
  expect_errors_within_three_tolerances("auto", 1e-3, 30);
  expect_errors_within_three_tolerances("auto", 1e-5, 6);
}

TEST_P(ErrorControl, HoldsWithANamedSchemeAndNoStep) {
  for (const char* scheme : {"crank_nicolson", "backward_euler", "adi"})
    expect_errors_within_three_tolerances(scheme, 1e-3, 5);
}

}  // namespace
}  // namespace heptad
