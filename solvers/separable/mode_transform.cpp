#include "solvers/separable/mode_transform.hpp"

#include <cmath>
#include <numbers>

#include "solvers/fft/transform.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/separable/dense.hpp"

namespace heptad {
namespace {

// Views a box as a stack of matrices, optionally swapping y and z. One row gets a stride that cuBLAS accepts.
template <class T>
View<T> as_matrices(View<T> values, const Box& box, bool exchanged) {
  const Count row = exchanged ? values.plane : values.row;
  return {&values[box.lo], 0, std::max<Count>(row, box.extent(0)), exchanged ? values.row : values.plane};
}

class DenseTransform final : public ModeTransform {
 public:
  DenseTransform(Context& context, const Box& box, int axis, Modes modes)
      : box_(box),
        axis_(axis),
        eigenvalues_(std::move(modes.eigenvalues)),
        by_mode_(context, modes.vectors),
        multiply_(make_multiplier(context, static_cast<double>(box.size()) * box.extent(axis))) {
    const std::size_t n = eigenvalues_.size();
    std::vector<double> transposed(n * n);
    for (std::size_t at = 0; at < n * n; ++at) transposed[at] = modes.vectors[at % n * n + at / n];
    by_cell_ = Buffer<double>(context, transposed);
  }

  const std::vector<double>& eigenvalues() const override { return eigenvalues_; }
  void forward(Context& /*context*/, In values, Out modes) override {
    multiply(axis_ == 0 ? by_cell_ : by_mode_, values, modes);
  }
  void backward(Context& /*context*/, In modes, Out values) override {
    multiply(axis_ == 0 ? by_mode_ : by_cell_, modes, values);
  }

 private:
  // Along x the matrix stands on the right of each plane, and otherwise on its left.
  void multiply(const Buffer<double>& matrix, In from, Out to) const {
    const int n = box_.extent(axis_);
    const bool exchanged = axis_ == 2 || box_.extent(1) == 1;
    const In shared{matrix.data(), 0, n, 0};
    const In planes = as_matrices(from, box_, exchanged);
    multiply_({box_of(box_.extent(0), box_.extent(exchanged ? 2 : 1), box_.extent(exchanged ? 1 : 2)), n,
               axis_ == 0 ? planes : shared, axis_ == 0 ? shared : planes, as_matrices(to, box_, exchanged)});
  }

  Box box_;
  int axis_;
  std::vector<double> eigenvalues_;
  Buffer<double> by_mode_;
  Buffer<double> by_cell_;
  Multiplier multiply_;
};

// Rows presents the lines of a box as the rows of a real FFT. A cosine transform takes the even cells and
// then the odd ones backwards, and rotates frequency m by pi m / (2 n) (Makhoul, 1980).
struct Rows {
  Box box;
  int axis;
  Ends ends;
  double* values;
  Complex* spectrum;
  Count pitch;
  const Complex* turns;

  HEPTAD_KERNEL int length() const { return box.extent(axis); }
  HEPTAD_KERNEL Count line(Index c) const {
    const int first = axis == 0 ? 1 : 0;
    return c[first] + Count{box.extent(first)} * c[axis == 2 ? 1 : 2];
  }
  HEPTAD_KERNEL double& value(Index c) const {
    const int i = c[axis];
    const int shuffled = i % 2 == 0 ? i / 2 : length() - 1 - i / 2;
    return values[line(c) * length() + (ends == Ends::periodic ? i : shuffled)];
  }
  HEPTAD_KERNEL double sign(Index c) const { return ends == Ends::held && c[axis] % 2 == 1 ? -1 : 1; }
  HEPTAD_KERNEL Complex& frequency(Index c) const { return spectrum[line(c) * pitch + c[axis]]; }
};

HEPTAD_KERNEL void fill_rows(Index c, Rows rows, double scale, In x) {
  rows.value(c) = rows.sign(c) * scale * x[c];
}
HEPTAD_KERNEL void empty_rows(Index c, Rows rows, Out x) { x[c] = rows.sign(c) * rows.value(c); }

// Frequency m holds the modes m and n - m.
HEPTAD_KERNEL void take_modes(Index c, Rows rows, Out modes) {
  const int m = c[rows.axis];
  const Complex value = rows.frequency(c);
  const Complex turn = rows.turns[m];
  modes[c] = turn.re * value.re + turn.im * value.im;
  if (m > 0 && 2 * m < rows.length())
    modes[c.with(rows.axis, rows.length() - m)] = turn.im * value.re - turn.re * value.im;
}

HEPTAD_KERNEL void give_modes(Index c, Rows rows, In modes) {
  const int m = c[rows.axis];
  const bool alone = m == 0 || (2 * m == rows.length() && rows.ends == Ends::periodic);
  const double first = modes[c];
  const double second = alone ? 0 : modes[c.with(rows.axis, rows.length() - m)];
  const Complex turn = rows.turns[m];
  rows.frequency(c) = {turn.re * first + turn.im * second, turn.im * first - turn.re * second};
}

class FourierTransform final : public ModeTransform {
 public:
  FourierTransform(Context& context, const Box& box, int axis, const AxisStencil& stencil)
      : eigenvalues_(even_eigenvalues(stencil)),
        scale_(1 / (stencil.size() * stencil.widths[0])),
        values_(context, box.size()) {
    const int n = stencil.size();
    const Ends ends = stencil.ends();
    const Box lines = box_of(n, 1, static_cast<int>(box.size() / n));
    fft_ = make_transform(context, Layout::plain(lines));
    spectrum_ = Buffer<Complex>(context, fft_->spectrum_size());
    std::vector<Complex> turns;
    for (int m = 0; m <= n / 2; ++m) {
      const double angle = ends == Ends::periodic ? 0 : std::numbers::pi * m / (2.0 * n);
      turns.push_back({std::cos(angle), std::sin(angle)});
    }
    turns_ = Buffer<Complex>(context, turns);
    rows_ = {box,          axis, ends, values_.data(), spectrum_.data(), spectrum_.size() / lines.extent(2),
             turns_.data()};
  }

  const std::vector<double>& eigenvalues() const override { return eigenvalues_; }

  void forward(Context& context, In values, Out modes) override {
    for_each<fill_rows>(context, rows_.box, rows_, scale_, values);
    fft_->forward(rows_.values, rows_.spectrum);
    for_each<take_modes>(context, frequencies(), rows_, modes);
  }

  void backward(Context& context, In modes, Out values) override {
    for_each<give_modes>(context, frequencies(), rows_, modes);
    fft_->backward(rows_.spectrum, rows_.values);
    for_each<empty_rows>(context, rows_.box, rows_, values);
  }

 private:
  Box frequencies() const { return rows_.box.with(rows_.axis, 0, rows_.length() / 2 + 1); }

  std::vector<double> eigenvalues_;
  double scale_;
  Buffer<double> values_;
  std::unique_ptr<Transform> fft_;
  Buffer<Complex> spectrum_;
  Buffer<Complex> turns_;
  Rows rows_{};
};

}  // namespace

std::unique_ptr<ModeTransform> make_mode_transform(Context& context, const Box& box, int axis,
                                                   const AxisStencil& stencil) {
  // A dense transform is compute bound. It wins up to 768 cells on a GPU with half-rate doubles.
  const int longest_dense = context.on_gpu() ? std::max(64, 2 * 768 / context.single_to_double_ratio()) : 128;
  if (stencil.size() > longest_dense && stencil.ends() != Ends::other)
    return std::make_unique<FourierTransform>(context, box, axis, stencil);
  return std::make_unique<DenseTransform>(context, box, axis, modes_of(stencil));
}

}  // namespace heptad
