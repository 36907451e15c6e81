// heptad eigen and heptad quadratic: two problems of matrices in files, which block cyclic reduction solves.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "heptad/errors.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/matrix_input.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/blocks/eigenvalues.hpp"
#include "solvers/blocks/endless_reduction.hpp"
#include "solvers/matrix/structure.hpp"

namespace heptad {
namespace {

MatrixInput read_square(const std::filesystem::path& path, std::string_view command, const MatrixInput* first,
                        Console& console) {
  MatrixInput input(path);
  input.require_square(command);
  if (first != nullptr && input.matrix().rows() != first->matrix().rows())
    throw InputError(fmt::format("{}: the matrix has {}, but {} has {}; expected one size", path.string(),
                                 count_text(input.matrix().rows(), "row"), first->path.string(),
                                 first->matrix().rows()));
  if (input.file.is_pattern) console.warn(path.string() + " has no values, so each entry counts as 1");
  return input;
}

// Loading the GPU's libraries takes as long as the CPU does for about this many operations.
Backend backend_for_work(std::optional<Backend> asked, double operations, Console& console) {
  return choose_backend(!asked && operations < 1e10 ? Backend::cpu : asked, console);
}

// An entry counts if either of its parts does.
HostCsr moduli_of(const MatrixFile& file) {
  HostCsr moduli = file.matrix;
  for (std::size_t n = 0; n < file.imaginary.size(); ++n)
    moduli.values[n] = std::hypot(moduli.values[n], file.imaginary[n]);
  return moduli;
}

// The pencil is scaled to a mass of about 1. Rounding can move the eigenvalues of an unsymmetric pencil
// arbitrarily far, and it moves those of the transposed one elsewhere.
template <class T>
Eigenpairs checked_eigenvalues(Context& context, const MatrixFile& a, const MatrixFile* b,
                               const EigenRequest& request) {
  auto left = HostRows<T>::of(a.matrix, a.imaginary);
  auto right = b != nullptr ? HostRows<T>::of(b->matrix, b->imaginary) : HostRows<T>::identity(left.rows());
  std::vector<double> factors(left.rows(), 1);
  for (int row = 0; row < left.rows() && b != nullptr; ++row) {
    if (const double mass = std::fabs(entry(b->matrix, row, row).value_or(0)); mass > 0)
      factors[row] = std::exp2(-std::round(std::log2(mass) / 2));
  }
  left.scale(factors);
  right.scale(factors);
  Eigenpairs found = nearest_eigenvalues(context, left, right, request);
  const auto distances = [&](const Eigenpairs& pairs) {
    std::vector<double> all;
    all.reserve(pairs.values.size());
    for (const std::complex<double> value : pairs.values) all.push_back(std::abs(value - request.near));
    std::ranges::sort(all);
    return all;
  };
  const std::vector<double> own = distances(found);
  const double size = std::abs(request.near) + own.back();
  if (!std::is_same_v<T, double> || b != nullptr || !is_symmetric(a.matrix)) {
    EigenRequest again = request;
    again.first_nudge = 1e-3 * own.back();
    const std::vector<double> other =
        distances(nearest_eigenvalues(context, left.transposed(), right.transposed(), again));
    const double rounding = 1e-12 * scale_of_eigenvalues(left, right);
    for (std::size_t n = 0; n < own.size(); ++n) {
      if (std::abs(own[n] - other[n]) <= 1e-6 * size + rounding) continue;
      throw NumericalError(fmt::format(
          "the eigenvalues are too sensitive for double precision: those of the transposed pencil differ by "
          "{:.2g}; {}scale the rows and columns so that the matrix is nearer to symmetric",
          std::abs(own[n] - other[n]),
          b != nullptr ? "if B is singular, there may be fewer finite ones than --count; otherwise " : ""));
    }
  }
  for (std::complex<double>& value : found.values)
    value.imag(std::abs(value.imag()) > 1e-11 * size ? value.imag() : 0);
  // The two of a conjugate pair differ in their real parts by rounding.
  for (std::size_t n = 1; n < found.values.size(); ++n) {
    if (std::abs(found.values[n] - std::conj(found.values[n - 1])) < 1e-9 * size &&
        found.values[n].imag() < 0)
      std::swap(found.values[n], found.values[n - 1]);
  }
  return found;
}

// The minimal solution is the corner of the inverse, times A.
HostCsr times_sparse(const std::vector<double>& dense, const HostCsr& a) {
  const int size = a.rows();
  HostCsr product{size, std::vector<int>(size + 1), std::vector<int>(dense.size()),
                  std::vector<double>(dense.size())};
#pragma omp parallel for schedule(static) if (size > 100)
  for (int row = 0; row < size; ++row) {
    const Count first = Count{row} * size;
    product.starts[row + 1] = (row + 1) * size;
    for (int k = 0; k < size; ++k) {
      product.columns[first + k] = k;
      for (int n = a.starts[k]; n < a.starts[k + 1]; ++n)
        product.values[first + a.columns[n]] += dense[first + k] * a.values[n];
    }
  }
  return product;
}

}  // namespace

ExitStatus eigen_command(const EigenOptions& options, Console& console) {
  const MatrixInput a = read_square(options.matrix, "eigen", nullptr, console);
  const auto b =
      options.mass ? std::optional(read_square(*options.mass, "eigen", &a, console)) : std::nullopt;
  const int rows = a.matrix().rows();
  const int count = options.count.value_or(std::min(6, rows));
  if (count > rows)
    throw InputError(
        fmt::format("--count: found {}, but the matrix has only {}", count, count_text(rows, "row")));
  const std::array patterns{moduli_of(a.file), moduli_of(b ? b->file : a.file)};
  const int block = checked_block(std::array{patterns.data(), &patterns[1]}, options.block);
  const EigenRequest request{{block, options.compression}, count, options.near};

  Context context(backend_for_work(options.backend, (10.0 * block * block + 2e4 * count) * rows, console));
  const MatrixFile* const mass = b ? &b->file : nullptr;
  const Eigenpairs found = a.file.is_complex || (b && b->file.is_complex)
                               ? checked_eigenvalues<Complex>(context, a.file, mass, request)
                               : checked_eigenvalues<double>(context, a.file, mass, request);
  nlohmann::ordered_json json{{"status", "done"},
                              {"backend", name_of(context.backend())},
                              {"rows", rows},
                              {"block", block},
                              {"solves", found.solves}};
  std::vector<TableRow> table{{"real", "imaginary"}};
  for (const std::complex<double> value : found.values) {
    json["real"].push_back(value.real());
    json["imaginary"].push_back(value.imag());
    table.push_back({fmt::format("{:.12g}", value.real()), fmt::format("{:.12g}", value.imag())});
  }
  console.print(options.json ? json.dump(2) + '\n'
                             : fmt::format("{}: {} nearest to {:g}, from {} with blocks of {}\n{}",
                                           a.path.string(), count_text(count, "eigenvalue"), options.near,
                                           count_text(found.solves, "solve"), count_text(block, "row"),
                                           table_text(table, ">>")));
  return ExitStatus::done;
}

ExitStatus quadratic_command(const QuadraticOptions& options, Console& console) {
  constexpr int most_rows = 16384;
  constexpr double most_residual = 1e-9;
  if (options.solution && !options.json && is_standard_output(*options.solution)) {
    console.be_quiet();
  } else if (options.solution) {
    require_writable(*options.solution, "--solution",
                     {options.matrices[0], options.matrices[1], options.matrices[2]});
  }
  const MatrixInput a = read_square(options.matrices[0], "quadratic", nullptr, console);
  const MatrixInput b = read_square(options.matrices[1], "quadratic", &a, console);
  const MatrixInput c = read_square(options.matrices[2], "quadratic", &a, console);
  for (const MatrixInput* input : {&a, &b, &c}) input->require_real("quadratic");
  const int size = a.matrix().rows();
  if (size > most_rows)
    throw InputError(fmt::format("{}: the matrix has {} rows; quadratic takes at most {}", a.path.string(),
                                 size, most_rows));

  using Rows = HostRows<double>;
  const Rows zero{std::vector<int>(size + 1), {}, {}};
  const Rows diagonal = Rows::identity(size).plus(-1, Rows::of(b.matrix()));
  Context context(backend_for_work(options.backend, 100 * std::pow(size, 3), console));
  const auto found = invert_endless<double>(context, {diagonal, zero.plus(-1, Rows::of(a.matrix())), diagonal,
                                                      zero.plus(-1, Rows::of(c.matrix()))});
  if (!found || !(found->residual <= most_residual))
    throw NumericalError(
        "cyclic reduction does not converge: the equation has no real minimal solution, or I - B becomes "
        "singular on the way");

  const HostCsr x = times_sparse(found->corner, a.matrix());
  double trace = 0;
  for (int row = 0; row < size; ++row) trace += x.values[Count{row} * (size + 1)];
  const double sum = sum_of(x.values);
  if (options.solution) write_matrix_market(*options.solution, x);
  const nlohmann::ordered_json json{{"status", "done"},
                                    {"backend", name_of(context.backend())},
                                    {"rows", size},
                                    {"trace", trace},
                                    {"sum", sum},
                                    {"steps", found->steps},
                                    {"residual", found->residual}};
  console.print(options.json ? json.dump(2) + '\n'
                             : table_text({{"trace", fmt::format("{:.12g}", trace)},
                                           {"sum", fmt::format("{:.12g}", sum)},
                                           {"steps", std::to_string(found->steps)},
                                           {"residual", fmt::format("{:.3g}", found->residual)}},
                                          "<<"));
  return ExitStatus::done;
}

}  // namespace heptad
