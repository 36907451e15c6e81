// QuantLib's finite-difference engines, as a peer. They are built into a module of their own where QuantLib
// is installed, so that no other command loads or needs it.
#pragma once

#include <array>
#include <cstdint>

namespace heptad {

enum class PeerOption : std::uint8_t {
  european_put_min,
  american_put_average,
  american_heston_put,
  american_call,
  american_put
};

struct PeerRequest {
  PeerOption option;
  double strike;
  double maturity;
  double rate;
  std::array<double, 2> spots;
  std::array<double, 2> volatilities;
  double correlation;
  std::array<double, 5> heston;  // v0, kappa, theta, xi, rho
  int steps;
  std::array<int, 2> nodes;
  double dividend = 0;  // paid in the middle of each quarter
};

extern "C" double heptad_quantlib_price(const PeerRequest* request);

}  // namespace heptad
