#include "postprocess/output/series.hpp"

#include <gmock/gmock.h>
#include <hdf5.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLRectilinearGridReader.h>
#include <vtkXMLUtilities.h>

#include "heptad/errors.hpp"
#include "tests/scratch.hpp"

namespace heptad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* awkward_name = "Té <a> & \"b\"";

double temperature_at(double x, double y, double z, double t) { return (x + 10 * y + 100 * z + t) / 3; }

std::vector<double> values_of(vtkDataArray* array) {
  std::vector<double> values(array->GetNumberOfTuples());
  for (vtkIdType n = 0; n < array->GetNumberOfTuples(); ++n) values[n] = array->GetTuple1(n);
  return values;
}

struct Dataset {
  std::vector<hsize_t> shape;
  std::vector<double> values;
  std::int64_t time_stamp = 0;
};

Dataset read_dataset(hid_t file, const char* name) {
  const hid_t id = H5Dopen2(file, name, H5P_DEFAULT);
  const hid_t space = H5Dget_space(id);
  Dataset dataset{std::vector<hsize_t>(H5Sget_simple_extent_ndims(space)),
                  std::vector<double>(H5Sget_simple_extent_npoints(space))};
  H5Sget_simple_extent_dims(space, dataset.shape.data(), nullptr);
  H5Dread(id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, dataset.values.data());
  H5G_stat_t status{};
  H5Gget_objinfo(file, name, true, &status);
  dataset.time_stamp = status.mtime;
  H5Sclose(space);
  H5Dclose(id);
  return dataset;
}

double read_attribute(hid_t file, const char* name) {
  double value = -1;
  const hid_t id = H5Aopen(file, name, H5P_DEFAULT);
  H5Aread(id, H5T_NATIVE_DOUBLE, &value);
  H5Aclose(id);
  return value;
}

class FieldSeries : public testing::Test {
 protected:
  FieldSeries() {
    grid.axes[0].faces = {0, 0.1, 0.3, 0.7, 1.5};
    grid.axes[1].faces = {-1, 0, 2, 2.5};
    grid.axes[2].faces = {4, 5, 7};
  }

  Frame frame(Count number) const {
    const double t = number / 3.0;
    std::vector<double> values;
    for (unsigned n = 0; n < grid.cells(); ++n) {
      const Index c = grid.box().cell(n);
      values.push_back(
          temperature_at(grid.axes[0].centre(c.i), grid.axes[1].centre(c.j), grid.axes[2].centre(c.k), t));
    }
    return {number, t, {{"temperature", values}, {awkward_name, std::vector<double>(values.size(), 2)}}};
  }

  // Returns null unless the file is well-formed XML.
  vtkSmartPointer<vtkXMLDataElement> parse(const std::string& name) const {
    return vtk::TakeSmartPointer(
        vtkXMLUtilities::ReadElementFromFile(scratch.path(name).c_str(), VTK_ENCODING_UTF_8));
  }

  void expect_a_full_disk_to_cost_one_frame(Series& series, const SeriesNames& names) {
    series.add(frame(0));
    const auto overfill = [&] {
      const SmallDisk disk(scratch.read(numbered(names.frames, 0)).size() - 8);
      series.add(frame(1));
    };
    EXPECT_THAT(overfill,
                ThrowsMessage<MachineError>(HasSubstr(numbered(names.frames, 1) + ": File too large")));
    EXPECT_THAT(scratch.names(), ElementsAre(".heptad", names.index, numbered(names.frames, 0)));
    EXPECT_TRUE(parse(names.index));
    EXPECT_THAT(scratch.read(names.index), HasSubstr(numbered(names.frames, 0)));
    EXPECT_THAT(scratch.read(names.index), Not(HasSubstr(numbered(names.frames, 1))));
  }

  Scratch scratch;
  OutputFolder folder{scratch.path(), {"fields/frame_#"}};
  Grid grid;
};

TEST_F(FieldSeries, VtkFindsEachValueAtItsCellAndTime) {
  const auto series = make_vtk_series(folder, grid);
  for (int n = 0; n < 2; ++n) series->add(frame(n));

  const auto index = parse("fields.pvd");
  ASSERT_TRUE(index);
  vtkXMLDataElement* collection = index->FindNestedElementWithName("Collection");
  ASSERT_EQ(collection->GetNumberOfNestedElements(), 2);
  vtkXMLDataElement* entry = collection->GetNestedElement(1);
  EXPECT_EQ(std::stod(entry->GetAttribute("timestep")), 1.0 / 3);

  vtkNew<vtkXMLRectilinearGridReader> reader;
  reader->SetFileName(scratch.path(entry->GetAttribute("file")).c_str());
  reader->Update();
  vtkRectilinearGrid* data = reader->GetOutput();
  ASSERT_EQ(data->GetNumberOfCells(), 24);
  EXPECT_EQ(values_of(data->GetYCoordinates()), grid.axes[1].faces);
  EXPECT_TRUE(data->GetCellData()->HasArray(awkward_name));
  const std::vector<double> temperature = values_of(data->GetCellData()->GetScalars());
  for (int n = 0; n < 24; ++n) {
    std::array<double, 6> ends{};
    data->GetCellBounds(n, ends.data());
    const auto centre = [&](int axis) { return 0.5 * (ends[2 * axis] + ends[2 * axis + 1]); };
    EXPECT_DOUBLE_EQ(temperature[n], temperature_at(centre(0), centre(1), centre(2), 1.0 / 3));
  }
}

TEST_F(FieldSeries, Hdf5HoldsZyxArraysFacesAndTime) {
  make_hdf5_series(folder, grid)->add(frame(1));

  const hid_t file = H5Fopen(scratch.path("fields/frame_000001.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  ASSERT_GE(file, 0);
  EXPECT_EQ(read_attribute(file, "format"), 1);
  EXPECT_EQ(read_attribute(file, "time"), 1.0 / 3);
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_EQ(read_dataset(file, axis_names[axis]).values, grid.axes[axis].faces);
  const Dataset temperature = read_dataset(file, "temperature");
  EXPECT_THAT(temperature.shape, ElementsAre(2, 3, 4));
  EXPECT_EQ(temperature.values, frame(1).fields[0].values);
  EXPECT_EQ(temperature.time_stamp, 0);
  H5Fclose(file);
}

TEST_F(FieldSeries, XdmfListsEachFrameWithItsTimeAndShape) {
  const auto series = make_hdf5_series(folder, grid);
  for (int n = 0; n < 2; ++n) series->add(frame(n));

  const auto index = parse("fields.xdmf");
  ASSERT_TRUE(index);
  vtkXMLDataElement* collection = index->GetNestedElement(0)->GetNestedElement(0);
  ASSERT_EQ(collection->GetNumberOfNestedElements(), 2);
  vtkXMLDataElement* entry = collection->GetNestedElement(1);
  EXPECT_EQ(std::stod(entry->FindNestedElementWithName("Time")->GetAttribute("Value")), 1.0 / 3);
  EXPECT_STREQ(entry->FindNestedElementWithName("Topology")->GetAttribute("Dimensions"), "3 4 5");
  vtkXMLDataElement* field = entry->FindNestedElementWithNameAndAttribute("Attribute", "Name", awkward_name);
  ASSERT_NE(field, nullptr);
  EXPECT_STREQ(field->GetNestedElement(0)->GetAttribute("Dimensions"), "2 3 4");
  EXPECT_EQ(field->GetNestedElement(0)->GetCharacterData(),
            std::string("fields/frame_000001.h5:/") + awkward_name);
}

TEST_F(FieldSeries, VtkReportsAFullDiskAndListsOnlyWholeFrames) {
  expect_a_full_disk_to_cost_one_frame(*make_vtk_series(folder, grid), vtk_names);
}

TEST_F(FieldSeries, Hdf5ReportsAFullDiskAndListsOnlyWholeFrames) {
  expect_a_full_disk_to_cost_one_frame(*make_hdf5_series(folder, grid), hdf5_names);
}

}  // namespace
}  // namespace heptad
