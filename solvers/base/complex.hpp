// A complex number for kernels, in which std::complex does not work. Both have the same layout.
#pragma once

#include <cmath>
#include <complex>

#include "solvers/base/kernel.hpp"

namespace heptad {

struct alignas(16) Complex {
  double re = 0;
  double im = 0;

  static Complex of(std::complex<double> z) { return {z.real(), z.imag()}; }
  std::complex<double> standard() const { return {re, im}; }
};

HEPTAD_KERNEL Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HEPTAD_KERNEL Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HEPTAD_KERNEL Complex operator*(double s, Complex a) { return {s * a.re, s * a.im}; }
HEPTAD_KERNEL Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// The rest serve code that takes either doubles or complex numbers.

// sum + a b, in fused operations
HEPTAD_KERNEL double multiply_add(double a, double b, double sum) { return sum + a * b; }
HEPTAD_KERNEL Complex multiply_add(double a, Complex b, Complex sum) { return sum + a * b; }
HEPTAD_KERNEL Complex multiply_add(Complex a, Complex b, Complex sum) {
  return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

HEPTAD_KERNEL double conjugate(double a) { return a; }
HEPTAD_KERNEL Complex conjugate(Complex a) { return {a.re, -a.im}; }
HEPTAD_KERNEL double squared_modulus(double a) { return a * a; }
HEPTAD_KERNEL double squared_modulus(Complex a) { return a.re * a.re + a.im * a.im; }

// The sum of the parts' magnitudes, which neither overflows nor needs a root.
HEPTAD_KERNEL double rough_modulus(double a) { return std::fabs(a); }
HEPTAD_KERNEL double rough_modulus(Complex a) { return std::fabs(a.re) + std::fabs(a.im); }

HEPTAD_KERNEL double inverse_of(double a) { return 1 / a; }
HEPTAD_KERNEL Complex inverse_of(Complex a) {
  const double scale = 1 / rough_modulus(a);
  return (scale / squared_modulus(scale * a)) * (scale * conjugate(a));
}

}  // namespace heptad
