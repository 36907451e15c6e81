// What heptad's solvers are timed against.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "miniapp/bench/plain_csr.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

// Another ILU0-PCG, with its matrix, right-hand side and work space already in place.
class IluPeer {
 public:
  IluPeer() = default;
  IluPeer(const IluPeer&) = delete;
  IluPeer& operator=(const IluPeer&) = delete;
  virtual ~IluPeer() = default;

  virtual std::string name() const = 0;

  // Analysis and factorisation, in one of the ways on offer.
  virtual int set_up_ways() const = 0;
  virtual void set_up(int way) = 0;

  virtual void apply() = 0;                          // x = M^-1 b
  virtual void solve(const StoppingRule& rule) = 0;  // x = A^-1 b
  virtual std::vector<double> x() const = 0;
};

#ifdef HEPTAD_CUDA
std::unique_ptr<IluPeer> make_cusparse_ilu(Context& context, const HostCsr& matrix,
                                           const std::vector<double>& b);

// The three line solves of an ADI step on a cube, with bands already stored in the layouts that cuSPARSE
// wants.
double cusparse_line_solves_ms(Context& context, int size);
#endif

}  // namespace heptad
