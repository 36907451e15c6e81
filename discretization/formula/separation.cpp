#include "discretization/formula/separation.hpp"

#include <bit>

namespace heptad {
namespace {

using Products = std::vector<Product>;

// Separating a formula takes time as the square of its length.
constexpr std::size_t longest_to_separate = 1000;

Product times(const Product& a, const Product& b) {
  return {times(a[0], b[0]), times(a[1], b[1]), times(a[2], b[2])};
}

// A formula of time alone goes with x.
int sole_axis_of(const Formula& formula) {
  return formula.axes() == 0 ? 0 : std::countr_zero(formula.axes());
}

Product along_its_axis(const Formula& formula) {
  Product product{1, 1, 1};
  product[sole_axis_of(formula)] = formula;
  return product;
}

// Two sums are never multiplied out, since their terms could cancel.
Products times(Products a, Products b) {
  if (b.size() > 1) std::swap(a, b);
  if (b.size() != 1) return {};
  for (Product& term : a) term = times(term, b[0]);
  return a;
}

Products reciprocal_of(Products products) {
  if (products.size() != 1) return {};
  for (Formula& factor : products[0]) factor = Formula::of(Operation::divide, {1, factor});
  return products;
}

// Each factor is chosen on its own, since it may have no value where the condition fails.
Products only_where(const Formula& condition, Products products) {
  const Products holds = separate(condition);
  if (holds.size() != 1) return {};
  for (Product& term : products) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!holds[0][axis].is(1)) term[axis] = Formula::of(Operation::select, {holds[0][axis], term[axis], 0});
    }
  }
  return products;
}

Products plus(Products a, const Products& b) {
  if (a.empty() || b.empty()) return {};
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Products exponential_of(const Products& exponent) {
  Product sums{0, 0, 0};
  for (const auto& [x, y, z] : exponent) {
    const Formula term = times(times(x, y), z);
    if (count_axes(term.axes()) > 1) return {};
    Formula& sum = sums[sole_axis_of(term)];
    sum = sum.is(0) ? term : Formula::of(Operation::add, {sum, term});
  }
  for (Formula& sum : sums) sum = Formula::of(Operation::exp, {sum});
  return exponent.empty() ? Products{} : Products{sums};
}

}  // namespace

Formula times(const Formula& a, const Formula& b) {
  if (a.is(1)) return b;
  return b.is(1) ? a : Formula::of(Operation::multiply, {a, b});
}

std::vector<Product> separate(const Formula& formula) {
  if (count_axes(formula.axes()) <= 1) return {along_its_axis(formula)};
  if (formula.code().size() > longest_to_separate) return {};
  const std::vector<Formula> a = formula.operands();
  const Products minus_one{{-1, 1, 1}};
  switch (formula.code().back().operation) {
    case Operation::negate:
      return times(separate(a[0]), minus_one);
    case Operation::add:
      return plus(separate(a[0]), separate(a[1]));
    case Operation::subtract:
      return plus(separate(a[0]), times(separate(a[1]), minus_one));
    case Operation::multiply:
      return times(separate(a[0]), separate(a[1]));
    case Operation::divide:
      return times(separate(a[0]), reciprocal_of(separate(a[1])));
    case Operation::exp:
      return exponential_of(separate(a[0]));
    case Operation::logical_and:
      return only_where(a[0], only_where(a[1], {{1, 1, 1}}));
    case Operation::select:
      if (a[2].is(0)) return only_where(a[0], separate(a[1]));
      return plus(only_where(a[0], separate(a[1])),
                  only_where(Formula::of(Operation::logical_not, {a[0]}), separate(a[2])));
    default:
      return {};
  }
}

}  // namespace heptad
