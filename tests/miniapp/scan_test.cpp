// `model: effective_conductivity`, against exact values and published scans.
#include <tiffio.h>

#include <random>

#include "discretization/geometry/clusters.hpp"
#include "tests/miniapp/case_test.hpp"
#include "tests/reference.hpp"

namespace heptad {
namespace {

constexpr const char* all_pore = R"(model: effective_conductivity
grid: {x: {from: 0, to: 40, cells: 40}, y: {from: 0, to: 40, cells: 40}, z: {from: 0, to: 40, cells: 40}}
voxels: 0
conductivity: {0: 1}
)";

class Scan : public CaseTest {
 protected:
  // Writes 3 pages of 7 by 5 pixels, labelled by column: 1, 1, 0, 1, 1, 1, 1, or 200 on the first page.
  std::string write_stack(const char* mode, int bits, int compression) const {
    const std::string file = scratch.path("stack.tif");
    TIFF* const tiff = TIFFOpen(file.c_str(), mode);
    for (int page = 0; page < 3; ++page) {
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 7);
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 5);
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
      TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 2);
      for (int row = 0; row < 5; ++row) {
        std::vector<std::uint16_t> wide(7, page == 0 ? 200 : 1);
        wide[2] = 0;
        std::vector<std::uint8_t> narrow(wide.begin(), wide.end());
        TIFFWriteScanline(tiff, bits == 8 ? static_cast<void*>(narrow.data()) : wide.data(), row);
      }
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return file;
  }

  void expect_near(const std::string& name, double value, double share) const {
    EXPECT_NEAR(result(name), value, share * value) << name;
  }
};

TEST_P(Scan, AnOpenVolumeHasATortuosityOfOne) {
  ASSERT_THAT(run(all_pore), passes_silently());
  for (const char* name : {"porosity", "tortuosity_x", "tortuosity_y", "tortuosity_z", "conductivity_z"})
    expect_near(name, 1, 1e-12);
}

TEST_P(Scan, LayersConductInSeriesAndInParallel) {
  ASSERT_THAT(run(all_pore, {"voxels=y > 10", "conductivity={0: 1e-3, 1: [5, 5, 7]}"}), passes_silently());
  expect_near("conductivity_x", 0.25e-3 + 0.75 * 5, 1e-10);
  expect_near("conductivity_y", 1 / (0.25e3 + 0.75 / 5), 1e-10);
  expect_near("conductivity_z", 0.25e-3 + 0.75 * 7, 1e-10);
}

TEST_P(Scan, APoreThatStopsShortDoesNotPercolate) {
  ASSERT_THAT(run(all_pore, {"voxels=x > 1 or y > 1 or z > 39", "axes=z"}),
              exits(0, "not percolating along z"));
  EXPECT_EQ(result("conductivity_z"), 0);
  EXPECT_TRUE(summary()["results"]["tortuosity_z"].is_null());
}

TEST_P(Scan, ClosedPoresCountOnlyInThePorosity) {
  ASSERT_THAT(run(all_pore, {"voxels=x > 10 and (x < 20 or abs(z - 20) > 10)", "axes=z"}), passes_silently());
  expect_near("porosity", 0.5, 1e-12);
  expect_near("connected_porosity_z", 0.25, 1e-12);
  expect_near("tortuosity_z", 2, 1e-10);
}

TEST_P(Scan, ATiffStackReadsAlikeHoweverItIsSaved) {
  const char* stack =
      "{model: effective_conductivity, voxels: {file: stack.tif}, conductivity: {1: 1, 100..255: 4}}";
  for (const auto& [mode, bits, compression] : {std::tuple{"wl", 8, COMPRESSION_NONE},
                                                {"wb", 16, COMPRESSION_LZW},
                                                {"w8", 16, COMPRESSION_ADOBE_DEFLATE}}) {
    write_stack(mode, bits, compression);
    ASSERT_THAT(run(stack), exits(0, "not percolating along x"));
    expect_near("conductivity_y", 6.0 / 7 * 2, 1e-10);
    expect_near("conductivity_z", 6.0 / 7 * 3 / 2.25, 1e-10);
  }
  EXPECT_THAT(run(stack, {"conductivity={255: 1}"}), exits(2, "the voxels have 0, 1 and 200"));
  std::filesystem::resize_file(write_stack("wl", 8, COMPRESSION_NONE), 200);
  EXPECT_THAT(run(stack), exits(2, "cut short"));
}

TEST_P(Scan, AConductivityThatMatchesNoVoxelIsRefused) {
  const auto run_mask = [&](const std::string& table) {
    return run(all_pore, {"voxels=255*(y > 10)", "conductivity=" + table, "axes=x"});
  };
  for (const char* table : {"{1: 1}", "{0: 0, 2..9: 1}", "{0: 0.03, 1: 400}"})
    EXPECT_THAT(run_mask(table), exits(2, "the voxels have 0 and 255")) << table;
  ASSERT_THAT(run_mask("{1: 5, 255: 1}"), exits(0, "no voxel has the label 1"));
  expect_near("conductivity_x", 0.75, 1e-10);
}

TEST_P(Scan, PublishedScansAreMatched) {
  const std::filesystem::path folder = reference_folder() / "heat";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  const auto file = [&](const char* name, const std::string& more = "") {
    return "{file: '" + (folder / name).string() + "'" + more + "}";
  };

  const std::string scan = "model: effective_conductivity\nconductivity: {0: 1}\nvoxels: ";
  ASSERT_THAT(run(scan + file("fiberform_100.h5")), passes_silently());
  expect_near("porosity", 0.83286, 1e-5);
  expect_near("tortuosity_x", 1.312885, 1e-5);
  expect_near("tortuosity_y", 1.133706, 1e-5);
  expect_near("tortuosity_z", 1.182935, 1e-5);
  ASSERT_THAT(run(scan + file("electrode_256.h5"), {"axes=z", "solver.tolerance=1e-3"}), passes_silently());
  expect_near("tortuosity_z", 2.0772, 5e-4);

  const std::string rock = "model: effective_conductivity\nconductivity: ";
  ASSERT_THAT(run(rock + file("spe10_model1.h5"), {"spacing=[25, 25, 2.5]"}), passes_silently());
  expect_near("conductivity_x", 119.645626, 1e-6);
  expect_near("conductivity_z", 2.85000822, 1e-6);
  for (const auto& [layer, x, y] :
       {std::tuple{"[0, 2]", 79.9991411, 96.82444}, {"[2, 4]", 69.4695605, 79.6422951}}) {
    ASSERT_THAT(run(rock + file("spe10_model2_layers84_85.h5", ", dataset: /kx"),
                    {"spacing=[20, 10, 2]", std::string("crop.z=") + layer}),
                passes_silently());
    expect_near("conductivity_x", x, 1e-6);
    expect_near("conductivity_y", y, 1e-6);
  }
}

TEST_P(Scan, ClustersAgreeWithAFloodFillOnSeededVolumesNearPercolation) {
  std::mt19937 random(5);
  for (const Box& box : {box_of(130, 9, 8), box_of(64, 20, 3), box_of(5, 6, 70)}) {
    const Layout words = Layout::plain(words_of(box));
    const auto add = [&](std::vector<Word>& set, Index c) {
      words.view(set.data())[c.with(0, c.i / 64)] |= Word{1} << (c.i % 64);
    };
    std::vector<Word> open(words.size());
    for (unsigned n = 0; n < box.size(); ++n) {
      if (random() % 100 < 40) add(open, box.cell(n));
    }
    const Clusters clusters({}, Partition(box), Buffer<Word>(context(), open));
    for (int side = 0; side < 6; ++side) {
      const Box layer = side % 2 == 0 ? box.first_layer(side / 2) : box.last_layer(side / 2);
      std::vector<Index> front(layer.size());
      for (unsigned n = 0; n < layer.size(); ++n) front[n] = layer.cell(n);
      std::vector<Word> reached(words.size());
      while (!front.empty()) {
        const Index c = front.back();
        front.pop_back();
        if (!box.contains(c) || !VoxelSet(box, open.data()).holds(c) ||
            VoxelSet(box, reached.data()).holds(c))
          continue;
        add(reached, c);
        for (int axis = 0; axis < 3; ++axis) front.insert(front.end(), {c - unit(axis), c + unit(axis)});
      }
      EXPECT_EQ(clusters.reaching(1U << side), reached) << side;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Scan, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
