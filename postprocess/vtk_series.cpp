// Rectilinear grids with cell data (.vtr), listed by a ParaView collection (.pvd).
#include <fmt/format.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkFieldData.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkSmartPointer.h>
#include <vtkXMLRectilinearGridWriter.h>

#include <span>

#include "postprocess/escape.hpp"
#include "postprocess/file_series.hpp"

namespace heptad {
namespace {

constexpr const char* index_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="Collection" version="1.0">
  <Collection>
)";

constexpr const char* index_tail = R"(  </Collection>
</VTKFile>
)";

// Borrows the values, which the writer only reads. VTK puts a name into its XML just as it is given.
vtkSmartPointer<vtkDoubleArray> array_of(std::string_view name, std::span<const double> values,
                                         int components = 1) {
  auto array = vtkSmartPointer<vtkDoubleArray>::New();
  array->SetName(xml_text(name).c_str());
  array->SetNumberOfComponents(components);
  array->SetArray(const_cast<double*>(values.data()), values.size(), /*save=*/1);
  return array;
}

vtkSmartPointer<vtkRectilinearGrid> data_set_of(const Grid& grid, const Frame& frame) {
  const auto& [x, y, z] = grid.axes;
  auto data = vtkSmartPointer<vtkRectilinearGrid>::New();
  data->SetDimensions(x.cells() + 1, y.cells() + 1, z.cells() + 1);
  data->SetXCoordinates(array_of("x", x.faces));
  data->SetYCoordinates(array_of("y", y.faces));
  data->SetZCoordinates(array_of("z", z.faces));
  // By this name, a frame that is opened without the index still knows its time.
  data->GetFieldData()->AddArray(array_of("TimeValue", {&frame.time, 1}));
  for (const NamedField& field : frame.fields)
    data->GetCellData()->AddArray(array_of(field.name, field.values, field.components));
  data->GetCellData()->SetActiveAttribute(0, vtkDataSetAttributes::SCALARS);
  return data;
}

bool write_frame(const std::filesystem::path& path, const Grid& grid, const Frame& frame) {
  vtkNew<vtkXMLRectilinearGridWriter> writer;
  writer->SetInputData(data_set_of(grid, frame));
  writer->SetFileName(path.c_str());
  // ParaView finds no cells in VTK's default, appended, form. Compression would take six times as long.
  writer->SetDataModeToBinary();
  writer->SetHeaderTypeToUInt64();
  writer->SetCompressorTypeToNone();
  // On a full disk, Write still returns 1.
  return writer->Write() == 1 && writer->GetErrorCode() == vtkErrorCode::NoError;
}

std::string index_entry(const std::string& file, const Grid& /*grid*/, const Frame& frame) {
  return fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"/>\n", frame.time, file);
}

}  // namespace

std::unique_ptr<Series> make_vtk_series(OutputFolder& folder, const Grid& grid,
                                        std::optional<Extent> earlier) {
  vtkObject::GlobalWarningDisplayOff();
  return std::make_unique<FileSeries>(
      folder, grid, SeriesFormat{vtk_names, index_head, index_tail, write_frame, index_entry}, earlier);
}

}  // namespace heptad
