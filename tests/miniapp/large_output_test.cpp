// Compact frames, the room that output needs, and the choices that make small runs quick.
#include <fmt/format.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkNew.h>
#include <vtkXMLGenericDataObjectReader.h>
#include <zlib.h>

#include <random>
#include <regex>

#include "miniapp/driver/planning.hpp"
#include "tests/miniapp/ranks/mpirun.hpp"

namespace heptad {
namespace {

// It has just enough cells for compact frames.
constexpr const char* two_slabs = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 61}, y: {from: 0, to: 1, cells: 47}, z: {from: 0, to: 1, cells: 35}}
materials:
  stone: {conductivity: 1, density: 1, specific_heat: 1}
  clay: {conductivity: 2, density: 1, specific_heat: 1}
regions: [{material: stone}, {material: clay, z: [0.4, 1]}]
initial: 20 + cos(pi*x)*cos(pi*y)
time: {end: 0.003, step: 0.001, scheme: crank_nicolson}
output: {every: 0.001}
)yaml";

class LargeOutput : public RanksTest {
 protected:
  // These tests need MPI only where they say so.
  void SetUp() override { RestartTest::SetUp(); }  // NOLINT(bugprone-parent-virtual-call)

  // Returns the type of a field in a VTK frame, and expects the HDF5 frame's values as that type rounds them.
  int type_in_vtk(const std::string& name, const std::string& extension = "vtr") const {
    const vtkNew<vtkXMLGenericDataObjectReader> reader;
    reader->SetFileName(scratch.path("out/fields/frame_000003." + extension).c_str());
    reader->Update();
    vtkDataArray& array = *reader->GetOutputAsDataSet()->GetCellData()->GetArray(name.c_str());
    std::vector<double> expected = dataset("out/fields/frame_000003.h5", name);
    std::vector<double> found(array.GetNumberOfTuples());
    for (std::size_t n = 0; n < found.size(); ++n) found[n] = array.GetTuple1(n);
    for (double& value : expected)
      value = array.GetDataType() == VTK_FLOAT ? static_cast<float>(value) : value;
    EXPECT_TRUE(found == expected) << name;
    return array.GetDataType();
  }

  double bytes_in_frame(int number) const {
    return static_cast<double>(scratch.read(fmt::format("out/fields/frame_00000{}.h5", number)).size());
  }

  static constexpr double field_bytes = 8.0 * 61 * 47 * 35;
};
INSTANTIATE_TEST_SUITE_P(On, LargeOutput, each_backend(), backend_label);

TEST_P(LargeOutput, EveryFrameShowsTheMaterialThatIsStoredOnce) {
  ASSERT_THAT(run({"", two_slabs}, "out"), exits(0));
  EXPECT_NEAR(bytes_in_frame(0) / field_bytes, 2, 0.02);
  EXPECT_NEAR(bytes_in_frame(3) / field_bytes, 1, 0.02);
  const std::vector<double> material = dataset("out/fields/frame_000003.h5", "material");
  EXPECT_EQ(std::ranges::count(material, 1), 61 * 47 * 21);
  EXPECT_THAT(scratch.read("out/fields.xdmf"), testing::Not(testing::HasSubstr("frame_000003.h5:/material")));
  EXPECT_EQ(type_in_vtk("temperature"), VTK_FLOAT);
  EXPECT_EQ(type_in_vtk("material"), VTK_SHORT);
}

TEST_P(LargeOutput, VtkKeepsDoublesWhereFloatsWouldLoseTheField) {
  for (const char* initial : {"initial=300 + 1e-5*x", "initial=1e-60*x", "initial=1e60*x"}) {
    ASSERT_THAT(run({"", two_slabs, {initial}}, "out"), exits(0));
    EXPECT_EQ(type_in_vtk("temperature"), VTK_DOUBLE) << initial;
  }
  ASSERT_THAT(run({"", two_slabs, {"output.formats=[vtk]"}}, "alone"), exits(0));
  EXPECT_THAT(scratch.read("alone/fields/frame_000003.vtr"), testing::Not(testing::HasSubstr("Float32")));
}

TEST_P(LargeOutput, ARestartWritesTheSameBytesAndOutlivesTheFirstFrame) {
  ASSERT_THAT(run({"", two_slabs}, "whole"), exits(0));
  ASSERT_THAT(run({"", two_slabs, {"time.end=0.001"}}, "out"), exits(0));
  ASSERT_THAT(run({"", two_slabs}, "out", {"--restart"}), exits(0));
  for (const std::string name : {"fields/frame_000003.h5", "fields/frame_000003.vtr", "fields.xdmf"})
    EXPECT_TRUE(scratch.read("out/" + name) == scratch.read("whole/" + name)) << name;

  std::filesystem::remove(scratch.path("out/fields/frame_000000.h5"));
  ASSERT_THAT(run({"", two_slabs, {"time.end=0.005"}}, "out", {"--restart"}), exits(0));
  EXPECT_TRUE(dataset("out/fields/frame_000005.h5", "material") ==
              dataset("whole/fields/frame_000000.h5", "material"));
}

TEST_P(LargeOutput, RanksAgreeOnTheTypesOfTheirPieces) {
  skip_without_mpi();
  if (IsSkipped()) return;
  // On one of the ranks the range is too narrow for floats.
  const Variant half_flat{"", two_slabs, {"initial=if(x < 0.05, 400, 300)"}};
  ASSERT_THAT(run_on(2, half_flat, "out"), exits(0));
  EXPECT_EQ(type_in_vtk("temperature", "pvtr"), VTK_FLOAT);
  EXPECT_EQ(type_in_vtk("material", "pvtr"), VTK_SHORT);
  EXPECT_NEAR(bytes_in_frame(3) / field_bytes, 1, 0.02);
}

TEST_P(LargeOutput, CheckForetellsTheSizeOnTheDisk) {
  for (const Variant& variant :
       std::vector<Variant>{{"compact", two_slabs},
                            {"vtk", two_slabs, {"output.formats=[vtk]"}},
                            {"flow", block_in_a_stream, {"grid.x.cells=96", "time.end=0.11"}},
                            {"wave", small_shot, {"grid.x.cells=400", "time={end: 0.01}"}}}) {
    ASSERT_THAT(run(variant, variant.name, {"--set", "output.checkpoints=false"}), exits(0));
    double written = 0;
    for (const auto& [name, bytes] : scratch.contents(variant.name))
      written += name.starts_with("fields/frame") ? static_cast<double>(bytes.size()) : 0;
    const Reply reply = heptad({"check", scratch.path(std::string(variant.name) + "/case.yaml")});
    std::smatch size;
    ASSERT_TRUE(std::regex_search(reply.out, size, std::regex("about ([0-9.]+) ([KM])iB on the disk")))
        << reply;
    EXPECT_NEAR(std::stod(size[1]) * (size[2] == "K" ? 0x1p10 : 0x1p20) / written, 1, 0.1) << variant.name;
  }
}

TEST_P(LargeOutput, FramesThatCannotFitAreRefusedBeforeAnyIsWritten) {
  const Variant vast{"", two_slabs, {"time.end=999", "grid.z.cells=350"}};
  if (std::filesystem::space(scratch.path()).available > 10'000'000'000'000) GTEST_SKIP() << "they might fit";
  EXPECT_THAT(run(vast, "out"), exits(4, "output: too large for the disk"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out")));
}

TEST(FilePrefix, IsZlibsChecksumOfATextOfManyShares) {
  std::mt19937 random(7);
  std::string text((9 << 20) + 5, 0);
  for (char& letter : text) letter = static_cast<char>(random());
  FilePrefix prefix;
  prefix.add(std::string_view(text).substr(0, 3));
  prefix.add(std::string_view(text).substr(3));
  EXPECT_EQ(prefix.checksum, crc32_z(0, reinterpret_cast<const unsigned char*>(text.data()), text.size()));
}

TEST(Workload, SendsSmallCasesToFewThreadsAndLargeOnesToTheGpu) {
  for (const char* text : {drilled_plate, small_shot, block_in_a_stream}) {
    const Case small = parse_case(text, "");
    EXPECT_TRUE(is_sooner_on_cpu(small, 16)) << text;
    EXPECT_EQ(useful_threads(small, 16), 1) << text;
    const Case large = parse_case(text, "", {"grid.x.cells=3000", "grid.y.cells=3000"});
    EXPECT_FALSE(is_sooner_on_cpu(large, 16)) << text;
    EXPECT_EQ(useful_threads(large, 16), 16) << text;
  }
}

}  // namespace
}  // namespace heptad
