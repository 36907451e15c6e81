#include "discretization/formula/separation.hpp"

#include <bit>

namespace heptad {
namespace {

using Products = std::vector<Product>;

// Separating a formula takes time as the square of its length.
constexpr std::size_t longest_to_separate = 1000;

bool is_number(const Formula& formula, double value) { return formula.is_constant() && formula() == value; }

Formula times(const Formula& a, const Formula& b) {
  if (is_number(a, 1)) return b;
  return is_number(b, 1) ? a : Formula::of(Operation::multiply, {a, b});
}

Product times(const Product& a, const Product& b) {
  return {times(a[0], b[0]), times(a[1], b[1]), times(a[2], b[2])};
}

Product along_its_axis(const Formula& formula) {
  Product product{1, 1, 1};
  product[formula.axes() == 0 ? 0 : std::countr_zero(formula.axes())] = formula;
  return product;
}

// Two sums are never multiplied out, since their terms could cancel.
Products times(Products a, Products b) {
  if (b.size() > 1) std::swap(a, b);
  if (b.size() != 1) return {};
  for (Product& term : a) term = times(term, b[0]);
  return a;
}

// For a function that takes a product to the product of its values.
template <class Function>
Products of_each_factor(Products products, Function function) {
  if (products.size() != 1) return {};
  for (Formula& factor : products[0]) factor = is_number(factor, 1) ? factor : function(factor);
  return products;
}

Products where_true(const Formula& condition) {
  return of_each_factor(separate(condition),
                        [](const Formula& factor) { return Formula::of(Operation::not_equal, {factor, 0}); });
}

Products exponential_of(const Products& exponent) {
  Product sums{0, 0, 0};
  for (const auto& [x, y, z] : exponent) {
    const Formula term = times(times(x, y), z);
    if (count_axes(term.axes()) > 1) return {};
    Formula& sum = sums[term.axes() == 0 ? 0 : std::countr_zero(term.axes())];
    sum = is_number(sum, 0) ? term : Formula::of(Operation::add, {sum, term});
  }
  for (Formula& sum : sums) sum = Formula::of(Operation::exp, {sum});
  return exponent.empty() ? Products{} : Products{sums};
}

}  // namespace

std::vector<Product> separate(const Formula& formula) {
  if (count_axes(formula.axes()) <= 1) return {along_its_axis(formula)};
  if (formula.code().size() > longest_to_separate) return {};
  const std::vector<Formula> a = formula.operands();
  const Products minus_one{{-1, 1, 1}};
  switch (const Operation operation = formula.code().back().operation) {
    case Operation::negate:
      return times(separate(a[0]), minus_one);
    case Operation::add:
    case Operation::subtract: {
      Products sum = separate(a[0]);
      const Products more = operation == Operation::add ? separate(a[1]) : times(separate(a[1]), minus_one);
      if (sum.empty() || more.empty()) return {};
      sum.insert(sum.end(), more.begin(), more.end());
      return sum;
    }
    case Operation::multiply:
      return times(separate(a[0]), separate(a[1]));
    case Operation::divide:
      return times(separate(a[0]), of_each_factor(separate(a[1]), [](const Formula& factor) {
                     return Formula::of(Operation::divide, {1, factor});
                   }));
    case Operation::exp:
      return exponential_of(separate(a[0]));
    case Operation::logical_and:
      return times(where_true(a[0]), where_true(a[1]));
    case Operation::select:
      return is_number(a[2], 0) ? times(where_true(a[0]), separate(a[1])) : Products{};
    default:
      return {};
  }
}

}  // namespace heptad
