// The fixture of every test that runs once per back end. The CUDA instance skips, saying why, without a GPU.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "solvers/runtime/context.hpp"

namespace heptad {

class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda) {
      if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
    }
    context_ = std::make_unique<Context>(GetParam());
  }

  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

// For INSTANTIATE_TEST_SUITE_P(On, Suite, each_backend(), backend_label).
inline auto each_backend() { return testing::Values(Backend::cpu, Backend::cuda); }

inline std::string backend_label(const testing::TestParamInfo<Backend>& info) {
  return std::string(name_of(info.param));
}

}  // namespace heptad
