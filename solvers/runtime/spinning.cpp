// By default OpenMP's idle threads spin for milliseconds, which slows a run severalfold if its cores are
// shared. Only programs link this file, since a library must not change its caller's environment.
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void shorten_spinning() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "5000", 0);
}

}  // namespace
