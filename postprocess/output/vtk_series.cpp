// Rectilinear grids with cell data (.vtr), listed by a ParaView collection (.pvd). Several ranks write a
// piece each, and a .pvtr that joins them. A cylindrical grid is a structured one (.vts), and the true
// surface is polygons (.vtp).
#include <fmt/format.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkFieldData.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkSmartPointer.h>
#include <vtkStructuredGrid.h>
#include <vtkXMLPolyDataWriter.h>
#include <vtkXMLRectilinearGridWriter.h>
#include <vtkXMLStructuredGridWriter.h>

#include <span>

#include "postprocess/files/escape.hpp"
#include "postprocess/output/series.hpp"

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

vtkSmartPointer<vtkPoints> points_at(std::span<const double> coordinates) {
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetData(array_of("Points", coordinates, 3));
  return points;
}

template <class Writer>
bool write_data_set(const std::filesystem::path& path, vtkDataSet* data, const double& time,
                    const std::vector<NamedField>& fields, int shown) {
  // By this name, a frame that is opened without the index still knows its time.
  data->GetFieldData()->AddArray(array_of("TimeValue", {&time, 1}));
  for (const NamedField& field : fields)
    data->GetCellData()->AddArray(array_of(field.name, field.values, field.components));
  data->GetCellData()->SetActiveAttribute(shown, vtkDataSetAttributes::SCALARS);
  vtkNew<Writer> writer;
  writer->SetInputData(data);
  writer->SetFileName(path.c_str());
  // ParaView finds no cells in VTK's default, appended, form. Compression would take six times as long.
  writer->SetDataModeToBinary();
  writer->SetHeaderTypeToUInt64();
  writer->SetCompressorTypeToNone();
  // On a full disk, Write still returns 1.
  return writer->Write() == 1 && writer->GetErrorCode() == vtkErrorCode::NoError;
}

bool write_cells(const std::filesystem::path& path, const Grid& grid, const Box& cells, const Frame& frame) {
  std::array extent{cells.lo.i, cells.hi.i, cells.lo.j, cells.hi.j, cells.lo.k, cells.hi.k};
  if (grid.is_cylindrical) {
    const std::vector<double> corners = corners_of(grid, cells);
    vtkNew<vtkStructuredGrid> data;
    data->SetExtent(extent.data());
    data->SetPoints(points_at(corners));
    return write_data_set<vtkXMLStructuredGridWriter>(path, data, frame.time, frame.fields, 0);
  }
  const auto faces = [&](int axis) {
    return array_of(axis_names[axis],
                    std::span(grid.axes[axis].faces).subspan(cells.lo[axis], cells.extent(axis) + 1));
  };
  vtkNew<vtkRectilinearGrid> data;
  data->SetExtent(extent.data());
  data->SetXCoordinates(faces(0));
  data->SetYCoordinates(faces(1));
  data->SetZCoordinates(faces(2));
  return write_data_set<vtkXMLRectilinearGridWriter>(path, data, frame.time, frame.fields, 0);
}

// A surface is small beside its cells, so the root gathers and writes all of it.
std::string write_surface(OutputFolder& folder, const Grid& grid, const Frame& frame) {
  const Communicator& comm = folder.comm();
  std::vector<double> corners;
  for (const Point& corner : comm.allgatherv(frame.surface->corners))
    std::ranges::copy(drawn_at(grid, corner), std::back_inserter(corners));
  std::vector<NamedField> fields;
  for (const NamedField& field : frame.surface->fields)
    fields.push_back({field.name, comm.allgatherv(field.values)});
  vtkNew<vtkCellArray> polygons;
  for (vtkIdType next = 0; const int count : comm.allgatherv(frame.surface->corner_counts)) {
    polygons->InsertNextCell(count);
    for (int n = 0; n < count; ++n) polygons->InsertCellPoint(next++);
  }
  vtkNew<vtkPolyData> data;
  data->SetPoints(points_at(corners));
  data->SetPolys(polygons);
  std::string name = numbered(surface_names.frames, frame.number);
  const std::filesystem::path path = folder.claim(name);
  if (comm.is_root())
    write_whole(path, [&](const auto& temporary) {
      return write_data_set<vtkXMLPolyDataWriter>(temporary, data, frame.time, fields, 1);
    });
  return name;
}

constexpr const char* list_text = R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="{0}" version="1.0" header_type="UInt64">
  <{0} WholeExtent="{1}" GhostLevel="0">
    <PCellData Scalars="{2}">
{3}    </PCellData>
{4}{5}  </{0}>
</VTKFile>
)";

constexpr const char* coordinates_element = R"(    <PCoordinates>
      <PDataArray type="Float64" Name="x"/>
      <PDataArray type="Float64" Name="y"/>
      <PDataArray type="Float64" Name="z"/>
    </PCoordinates>
)";

constexpr const char* points_element = R"(    <PPoints>
      <PDataArray type="Float64" Name="Points" NumberOfComponents="3"/>
    </PPoints>
)";

std::string piece_name(const Grid& grid, const Frame& frame, int rank) {
  return numbered(numbered(vtk_files_of(grid).pieces, frame.number), rank, 1);
}

std::string list_of_pieces(const Grid& grid, const Partition& partition, int ranks, const Frame& frame) {
  const auto extent = [](const Box& box) {
    return fmt::format("{} {} {} {} {} {}", box.lo.i, box.hi.i, box.lo.j, box.hi.j, box.lo.k, box.hi.k);
  };
  std::string fields;
  for (const NamedField& field : frame.fields) {
    fields += fmt::format("      <PDataArray type=\"Float64\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                          xml_text(field.name), field.components);
  }
  std::string pieces;
  for (int rank = 0; rank < ranks; ++rank) {
    pieces += fmt::format("    <Piece Extent=\"{}\" Source=\"{}\"/>\n", extent(partition.block(rank)),
                          std::filesystem::path(piece_name(grid, frame, rank)).filename().string());
  }
  return fmt::format(list_text, grid.is_cylindrical ? "PStructuredGrid" : "PRectilinearGrid",
                     extent(partition.whole()), xml_text(frame.fields.front().name), fields,
                     grid.is_cylindrical ? points_element : coordinates_element, pieces);
}

std::string write_frame(OutputFolder& folder, const Grid& grid, const Frame& frame) {
  const Communicator& comm = folder.comm();
  const Partition partition = grid.partition(comm);
  const auto write_own = [&](const auto& temporary) {
    return write_cells(temporary, grid, partition.own(), frame);
  };
  std::string name =
      numbered(comm.is_parallel() ? vtk_files_of(grid).lists : vtk_files_of(grid).frames, frame.number);
  const std::filesystem::path path = folder.claim(name);
  if (!comm.is_parallel()) {
    write_whole(path, write_own);
    return name;
  }
  for (int rank = 0; rank < comm.count(); ++rank) folder.claim(piece_name(grid, frame, rank));
  comm.barrier();
  const std::filesystem::path piece = folder.path() / piece_name(grid, frame, comm.number());
  write_whole(piece, write_own);
  // The root forces a checkpoint's frames to the disk, but cannot flush the caches of other nodes.
  if (comm.span_nodes()) force_to_disk({piece});
  comm.barrier();
  if (comm.is_root()) write_text(path, list_of_pieces(grid, partition, comm.count(), frame));
  return name;
}

std::string index_entry(const std::string& file, const Grid& /*grid*/, const Frame& frame) {
  return fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"/>\n", frame.time, file);
}

}  // namespace

std::unique_ptr<Series> make_vtk_series(OutputFolder& folder, const Grid& grid,
                                        std::optional<FilePrefix> earlier) {
  vtkObject::GlobalWarningDisplayOff();
  return std::make_unique<Series>(
      folder, grid, SeriesFormat{vtk_names.index, index_head, index_tail, write_frame, index_entry}, earlier);
}

std::unique_ptr<Series> make_surface_series(OutputFolder& folder, const Grid& grid,
                                            std::optional<FilePrefix> earlier) {
  return std::make_unique<Series>(
      folder, grid, SeriesFormat{surface_names.index, index_head, index_tail, write_surface, index_entry},
      earlier);
}

}  // namespace heptad
