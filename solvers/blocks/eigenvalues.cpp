#include "solvers/blocks/eigenvalues.hpp"

#include <fmt/format.h>

#include <numeric>
#include <random>

#include "heptad/errors.hpp"
#include "solvers/blocks/row_products.hpp"
#include "solvers/krylov/iteration.hpp"
#include "solvers/runtime/for_each.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void zgees_(const char* vectors, const char* sort, const void* select, const int* n,
            std::complex<double>* matrix, const int* pitch, int* selected, std::complex<double>* values,
            std::complex<double>* turn, const int* turn_pitch, std::complex<double>* work,
            const int* work_size, double* real_work, int* flags, int* info, std::size_t, std::size_t);
void ztrexc_(const char* vectors, const int* n, std::complex<double>* matrix, const int* pitch,
             std::complex<double>* turn, const int* turn_pitch, const int* from, const int* to, int* info,
             std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace heptad {
namespace {

using Number = std::complex<double>;

constexpr int slab_rows = 2048;

int most_locked(int count) { return 2 * count + 8; }
int active_for(int count) { return std::max(2 * count + 10, 24); }

// The basis is stored vector by vector. Each team sums the products of one vector with the last over a slab
// of rows.
HEPTAD_KERNEL void dot_slab(Count thread, int team_size, Count rows, const Complex* basis, int last,
                            Complex* sums) {
  const Team team = Team::of(team_size);
  const Count task = thread / team_size;
  const Count first = task / (last + 1) * slab_rows;
  const Complex* const own = basis + task % (last + 1) * rows;
  Complex sum;
  for (Count n = first + team.member; n < std::min(first + slab_rows, rows); n += team.size)
    sum = multiply_add(conjugate(own[n]), basis[last * rows + n], sum);
  sum = total_of(team, sum);
  if (team.member == 0) sums[task] = sum;
}

// A single result may overwrite one of its terms.
HEPTAD_KERNEL void combine_vectors(Index c, Count rows, const Complex* terms, int count,
                                   const Complex* weights, Complex* results) {
  Complex sum;
  for (int n = 0; n < count; ++n) sum = multiply_add(weights[c.j * count + n], terms[n * rows + c.i], sum);
  results[c.j * rows + c.i] = sum;
}

// Applies (A - shift B)^-1 B, with as many steps of refinement as a trial has needed.
template <class T>
class ShiftInvert {
 public:
  ShiftInvert(Context& context, const HostRows<T>& shifted, const HostRows<T>& b, const BlockLayout& layout)
      : context_(context),
        factors_(context, shifted, layout),
        shifted_(context, shifted),
        b_(context, b),
        rhs_(context, b.rows()),
        residual_(context, b.rows()) {
    factors_.factor(context);
  }

  void apply(Complex* x, Complex* y) {
    b_.apply(context_, as_doubles(x), as_doubles(rhs_.data()));
    factors_.apply(context_, as_doubles(rhs_.data()), as_doubles(y));
    for (int n = 0; n < refinements_; ++n) refine(y);
  }

  // Returns false if the shifted matrix is singular, or a part of it so nearly singular that refining does
  // not help.
  bool tune(Complex* x, Complex* y) {
    constexpr int most_refinements = 8;
    apply(x, y);
    const double norm_of_rhs = norm_of(rhs_.to_host());
    for (; refinements_ <= most_refinements; ++refinements_) {
      const auto [residual, terms] = refine(y);
      if (!(terms < 1e13 * norm_of_rhs)) return false;
      if (residual <= 2e-14 * terms) return true;
    }
    return false;
  }

 private:
  static double norm_of(const std::vector<Complex>& x) {
    return std::sqrt(std::transform_reduce(x.begin(), x.end(), 0.0, std::plus(),
                                           [](Complex z) { return squared_modulus(z); }));
  }

  ResidualNorms refine(Complex* y) {
    double* const r = as_doubles(residual_.data());
    const ResidualNorms before = shifted_.residual(context_, as_doubles(rhs_.data()), as_doubles(y), r);
    factors_.apply(context_, r, r);
    for_each<add_to_solution>(context_, shifted_.size(), r, as_doubles(y));
    return before;
  }

  Context& context_;
  BlockReduction<T, Complex> factors_;
  SparseRows<T, Complex> shifted_;
  SparseRows<T, Complex> b_;
  Buffer<Complex> rhs_;
  Buffer<Complex> residual_;
  int refinements_ = 0;
};

// Keeps  Op V = V H + v h',  where the columns of V are orthonormal, and v is the next. The first columns are
// locked, and their part of H is triangular.
class KrylovSchur {
 public:
  using Operation = std::function<void(Complex*, Complex*)>;

  KrylovSchur(Context& context, int rows, int count)
      : context_(context),
        rows_(rows),
        active_(active_for(count)),
        pitch_(most_locked(count) + active_ + 1),
        basis_(context, Count{rows} * std::min(pitch_, rows + 1)),
        turned_(context, Count{rows} * std::min(active_, rows)),
        sums_(context, Count{pitch_} * divide_up(rows, slab_rows)),
        weights_(context, Count{pitch_} * active_),
        h_(static_cast<std::size_t>(pitch_) * pitch_) {}

  int locked() const { return locked_; }
  int solves() const { return solves_; }
  double residual() const { return residual_; }
  Number value(int n) const { return h_[n * (pitch_ + 1)]; }
  Complex* vector(int n) { return basis_.data() + Count{n} * rows_; }

  void start_afresh() {
    size_ = locked_;
    std::fill(h_.begin() + Count{size_} * pitch_, h_.end(), 0);
    set_at_random(size_);
  }

  // Locks up to `wanted` more of the largest eigenvalues. It stops once the next is clearly smaller than
  // `least`.
  void lock(const Operation& operation, int wanted, double least) {
    constexpr int most_restarts = 400;
    const int goal = std::min(locked_ + wanted, rows_);
    for (int restarts = 0; restarts < most_restarts; ++restarts) {
      expand(operation);
      const std::vector<Number> turn = sorted_schur_form();
      const int active = size_ - locked_;
      const auto error = [&](int n) { return std::abs(h(size_, size_ - 1) * turn[(n + 1) * active - 1]); };
      const double largest = std::max(std::abs(value(0)), std::abs(value(locked_)));
      int found = 0;
      while (locked_ + found < goal &&
             error(found) <= 1e-11 * std::abs(value(locked_ + found)) + 1e-16 * largest)
        ++found;
      if (const double next = std::abs(value(locked_)); error(0) < 1e-5 * next && 1.001 * next < least)
        return;
      for (int n = 0; n < found; ++n)
        residual_ = std::fmax(residual_, error(n) / std::abs(value(locked_ + n)));
      restart(turn, found, size_ == rows_ ? found : std::min(active - 1, (active + goal - locked_) / 2));
      if (locked_ == goal) return;
    }
    throw NumericalError(
        "the eigenvalues did not converge; they lie too close together for their distance, so ask for those "
        "near a value among them");
  }

 private:
  Number& h(int row, int column) { return h_[column * pitch_ + row]; }

  void combine(int first, int count, const std::vector<Number>& weights, Complex* results) {
    context_.copy(weights_.data(), weights.data(), weights.size() * sizeof(Number));
    for_each<combine_vectors>(context_, box_of(rows_, static_cast<int>(weights.size()) / count), Count{rows_},
                              vector(first), count, weights_.data(), results);
  }

  std::vector<Number> products_with(int last) {
    const int team_size = team_for_rows(context_, slab_rows);
    std::vector<Complex> sums(Count{last + 1} * divide_up(rows_, slab_rows));
    for_each<dot_slab>(context_, Tasks{std::ssize(sums) * team_size}, team_size, Count{rows_}, basis_.data(),
                       last, sums_.data());
    sums_.download(sums);
    std::vector<Number> products(last + 1);
    for (std::size_t n = 0; n < sums.size(); ++n) products[n % products.size()] += sums[n].standard();
    return products;
  }

  // Orthogonalises a vector twice against those before it. Returns its coefficients, and last its length,
  // which is 0 if only rounding is left.
  std::vector<Number> orthonormalise(int last) {
    std::vector<Number> coefficients(last + 1);
    double first_square = 0;
    for (const bool is_second : {false, true}) {
      std::vector<Number> weights = products_with(last);
      double square = weights[last].real();
      first_square = std::max(first_square, square);
      for (int n = 0; n < last; ++n) {
        coefficients[n] += weights[n];
        square -= std::norm(weights[n]);
      }
      if (is_second && !(square > 1e-28 * first_square)) return coefficients;
      const double length = is_second ? std::sqrt(square) : 1;
      if (is_second) coefficients[last] = length;
      weights[last] = -1;
      for (Number& weight : weights) weight /= -length;
      combine(0, last + 1, weights, vector(last));
    }
    return coefficients;
  }

  void set_at_random(int n) {
    std::vector<Complex> values(rows_);
    for (Complex& entry : values) entry.re = std::ldexp(static_cast<double>(random_()), -32) - 0.5;
    context_.copy(vector(n), values.data(), values.size() * sizeof(Complex));
    orthonormalise(n);
  }

  void expand(const Operation& operation) {
    for (; size_ < std::min(locked_ + active_, rows_); ++size_, ++solves_) {
      operation(vector(size_), vector(size_ + 1));
      std::ranges::copy(orthonormalise(size_ + 1), &h(0, size_));
      if (size_ + 1 == rows_) h(size_ + 1, size_) = 0;
      if (size_ + 1 < rows_ && h(size_ + 1, size_) == 0.0) set_at_random(size_ + 1);
    }
  }

  // Makes the active part of H triangular, with the largest eigenvalue first. Returns the unitary matrix that
  // does so.
  std::vector<Number> sorted_schur_form() {
    const int active = size_ - locked_;
    const int work_size = 4 * active;
    std::vector<Number> turn(static_cast<std::size_t>(active) * active);
    std::vector<Number> values(active);
    std::vector<Number> work(work_size);
    std::vector<double> real_work(active);
    int info = 0;
    int selected = 0;
    Number* const part = &h(locked_, locked_);
    if (std::ranges::all_of(h_, [](Number entry) { return std::isfinite(std::abs(entry)); }))
      zgees_("V", "N", nullptr, &active, part, &pitch_, &selected, values.data(), turn.data(), &active,
             work.data(), &work_size, real_work.data(), nullptr, &info, 1, 1);
    else
      info = 1;
    if (info != 0) throw NumericalError("the eigenvalues are beyond double precision; scale the matrices");
    for (int to = 1; to < active; ++to) {
      int from = to;
      for (int n = to + 1; n <= active; ++n)
        from = std::abs(value(locked_ + n - 1)) > std::abs(value(locked_ + from - 1)) ? n : from;
      ztrexc_("V", &active, part, &pitch_, turn.data(), &active, &from, &to, &info, 1);
    }
    return turn;
  }

  // Keeps the first Schur vectors, and locks those that are found. The rows of locked vectors in H bear on no
  // eigenvalue, and are not kept up.
  void restart(std::vector<Number> turn, int found, int kept) {
    const int active = size_ - locked_;
    const int size = locked_ + kept;
    const Number length = h(size_, size_ - 1);
    turn.resize(static_cast<std::size_t>(active) * kept);
    combine(locked_, active, turn, turned_.data());
    context_.copy(vector(locked_), turned_.data(), sizeof(Complex) * rows_ * kept);
    if (size < size_) context_.copy(vector(size), vector(size_), sizeof(Complex) * rows_);
    std::fill(h_.begin() + Count{size} * pitch_, h_.end(), 0);
    for (int n = 0; n < kept; ++n) h(size, locked_ + n) = n < found ? 0 : length * turn[(n + 1) * active - 1];
    size_ = size;
    locked_ += found;
  }

  Context& context_;
  int rows_;
  int active_;  // the most vectors beside the locked ones
  int pitch_;
  Buffer<Complex> basis_;
  Buffer<Complex> turned_;
  Buffer<Complex> sums_;
  Buffer<Complex> weights_;
  std::vector<Number> h_;
  std::mt19937 random_{1};  // NOLINT(*-msc32-c,*-msc51-cpp): results must repeat
  int locked_ = 0;
  int size_ = 0;
  int solves_ = 0;
  double residual_ = 0;
};

// The locked vectors in the order of their eigenvalues' distance from `near`, with those values.
std::vector<std::pair<Number, int>> by_distance(const KrylovSchur& space, double shift, double near) {
  std::vector<std::pair<Number, int>> all;
  all.reserve(space.locked());
  for (int n = 0; n < space.locked(); ++n)
    all.emplace_back(shift + 1.0 / (space.value(n) == 0.0 ? 1e-300 : space.value(n)), n);
  std::ranges::stable_sort(all, {}, [&](const auto& entry) { return std::abs(entry.first - near); });
  return all;
}

// Returns false if the nudge leaves too many eigenvalues in doubt.
bool lock_nearest(KrylovSchur& space, const KrylovSchur::Operation& operation, int rows,
                  const EigenRequest& request, double shift) {
  space.lock(operation, request.count, 0);
  while (space.locked() < rows) {
    const int before = space.locked();
    if (before == most_locked(request.count)) return false;
    const double reach =
        std::abs(by_distance(space, shift, request.near)[request.count - 1].first - request.near) +
        std::abs(shift - request.near);
    space.start_afresh();
    space.lock(operation, 1, 1 / reach);
    if (space.locked() == before || std::abs(space.value(before)) * reach < 1 + 1e-9) break;
  }
  return true;
}

}  // namespace

double EigenRequest::bytes(Count rows, std::size_t of_an_entry) const {
  return layout.bytes(rows, of_an_entry) +
         static_cast<double>(rows * sizeof(Complex)) * (most_locked(count) + 2 * active_for(count) + 4);
}

// An eigenvalue far nearer to the shift than the others would leave them few digits, so the shift is then
// moved away from it.
template <class T>
Eigenpairs nearest_eigenvalues(Context& context, const HostRows<T>& a, const HostRows<T>& b,
                               const EigenRequest& request) {
  constexpr int most_shifts = 7;
  constexpr double widest_spread = 1e6;
  const int rows = a.rows();
  require_bytes(context, request.bytes(rows, sizeof(T)));
  const double scale = scale_of_eigenvalues(a, b) + std::abs(request.near);
  Eigenpairs found;
  double nudge = request.first_nudge;
  for (int tried = 0; tried < most_shifts && std::isfinite(scale + nudge); ++tried) {
    const double shift = request.near + nudge;
    ShiftInvert<T> inverse(context, a.plus(T{-shift}, b), b, request.layout);
    const auto timed = context.timers().time(Phase::solve);
    KrylovSchur space(context, rows, request.count);
    space.start_afresh();
    if (!inverse.tune(space.vector(0), space.vector(1))) {
      nudge = -std::max(100 * std::abs(nudge), 1e-8 * scale);
      continue;
    }
    const bool is_complete =
        lock_nearest(space, std::bind_front(&ShiftInvert<T>::apply, &inverse), rows, request, shift);
    found.solves += space.solves();
    found.residual = space.residual();
    auto nearest = by_distance(space, shift, request.near);
    nearest.resize(request.count);
    const double farthest = std::abs(nearest.back().first - shift);
    const bool swamps =
        std::abs(nudge) > 1e3 * (std::abs(nearest.back().first) + std::abs(request.near)) + 1e-3 * scale;
    if (!is_complete || swamps || std::abs(space.value(0)) * farthest > widest_spread) {
      nudge = is_complete && !swamps ? -1e-3 * farthest * (1 + 0.37 * tried) : nudge / 30;
      continue;
    }
    std::ranges::sort(nearest, {}, [](const auto& entry) { return entry.first.real(); });
    for (const auto& [value, n] : nearest) {
      found.values.push_back(value);
      if (request.keeps_vectors)
        context.download(found.vectors.emplace_back(rows).data(), space.vector(n), rows * sizeof(Complex));
    }
    return found;
  }
  throw NumericalError(fmt::format(
      "no shift near {:g} gives {} eigenvalues: there may be fewer finite ones, the pencil may be singular{}",
      request.near, request.count,
      request.layout.compression > 0 ? ", or the compression too coarse" : ", or beyond double precision"));
}

template Eigenpairs nearest_eigenvalues(Context&, const HostRows<double>&, const HostRows<double>&,
                                        const EigenRequest&);
template Eigenpairs nearest_eigenvalues(Context&, const HostRows<Complex>&, const HostRows<Complex>&,
                                        const EigenRequest&);

}  // namespace heptad
