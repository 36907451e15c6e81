#include <nlohmann/json.hpp>

#include "tests/miniapp/invoke.hpp"

namespace heptad {
namespace {

using BenchCommand = CommandTest;

TEST_P(BenchCommand, EveryRowIsNamedAndAgreesWithItsReference) {
  const Reply reply = heptad({"bench", "all", "--grid", "21", "--json"});
  ASSERT_THAT(reply, exits(0));
  const auto report = nlohmann::json::parse(reply.out);
  EXPECT_EQ(report["device"], context().device_name());
  Words names;
  for (const auto& row : report["rows"]) {
    names.push_back(row["name"]);
    EXPECT_LT(row["error"].get<double>(), 1e-12);
    for (const char* key : {"ms", "peer", "peer_ms", "floor_ms"}) EXPECT_TRUE(row.contains(key)) << key;
  }
  EXPECT_THAT(names, testing::ElementsAre("ilu.apply.21", "ilu.iteration.21", "ilu.short_solve.21",
                                          "adi.uniform.21", "adi.variable.21"));
}

TEST_P(BenchCommand, RefusesAnUnknownSuiteOrSize) {
  EXPECT_THAT(heptad({"bench", "ilo"}), exits(2, "ilu"));
  EXPECT_THAT(heptad({"bench", "ilu", "--grid", "0"}), exits(2, "--grid"));
}

INSTANTIATE_TEST_SUITE_P(On, BenchCommand, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
