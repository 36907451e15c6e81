// Rectilinear grids with cell data (.vtr), listed by a ParaView collection (.pvd). Several ranks write a
// piece each, and a .pvtr that joins them. A cylindrical grid is a structured one (.vts), and the true
// surface is polygons (.vtp).
#include <fmt/format.h>
#include <vtkAOSDataArrayTemplate.h>
#include <vtkBase64OutputStream.h>
#include <vtkBase64Utilities.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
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

#include <list>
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

// VTK's own stream encodes three bytes at a time, on one thread, which takes five times as long as the disk.
class ThreadedBase64 final : public vtkBase64OutputStream {
 public:
  static constexpr std::size_t block_bytes = std::size_t{12} << 20;

  int Write(const void* data, std::size_t length) override {
    std::span bytes(static_cast<const unsigned char*>(data), length);
    const std::size_t to_fill = std::min<std::size_t>((3 - BufferLength) % 3, length);
    if (vtkBase64OutputStream::Write(bytes.data(), to_fill) == 0) return 0;
    bytes = bytes.subspan(to_fill);

    constexpr std::size_t share = 1 << 16;
    const std::size_t triplets = bytes.size() / 3;
    text_.resize(4 * triplets);
#pragma omp parallel for schedule(dynamic) if (triplets > 4 * share)
    for (std::size_t n = 0; n < triplets; n += share)
      vtkBase64Utilities::Encode(&bytes[3 * n], 3 * std::min(share, triplets - n), &text_[4 * n]);
    if (!Stream->write(reinterpret_cast<const char*>(text_.data()), std::ssize(text_))) return 0;
    return vtkBase64OutputStream::Write(bytes.data() + 3 * triplets, bytes.size() % 3);
  }

 private:
  std::vector<unsigned char> text_;
};

// VTK's objects count their references, and are made by `new`.
template <class Object>
vtkSmartPointer<Object> make_object() {
  const auto object = vtk::TakeSmartPointer(new Object);
  object->InitializeObjectBase();
  return object;
}

template <class Writer>
struct Threaded final : Writer {
  Threaded() {
    this->SetDataStream(make_object<ThreadedBase64>());
    this->SetBlockSize(ThreadedBase64::block_bytes);
  }
};

// Borrows the values, which the writer only reads. VTK puts a name into its XML just as it is given.
template <class Number = double>
vtkSmartPointer<vtkDataArray> array_of(std::string_view name,
                                       std::span<const std::type_identity_t<Number>> values,
                                       int components = 1) {
  auto array = vtkSmartPointer<vtkAOSDataArrayTemplate<Number>>::New();
  array->SetName(xml_text(name).c_str());
  array->SetNumberOfComponents(components);
  array->SetArray(const_cast<Number*>(values.data()), values.size(), /*save=*/1);
  return array;
}

// Floats must hold a field's values, and tell apart 10,000 levels within its range.
bool fits_floats(const std::vector<double>& values, const Communicator& comm) {
  double low = Interval{}.to;
  double high = Interval{}.from;
#pragma omp parallel for simd reduction(min : low) reduction(max : high)
  for (std::size_t n = 0; n < values.size(); ++n) {  // NOLINT(modernize-loop-convert): OpenMP needs the index
    low = values[n] < low ? values[n] : low;
    high = values[n] > high ? values[n] : high;
  }
  low = -comm.largest(-low);
  high = comm.largest(high);
  const double size = std::max(-low, high);
  return size <= 0 || (size > 1e-30 && size < 1e30 && (low == high || high - low > 1e-3 * size));
}

// The cell data of a frame, with the narrowed values that its arrays borrow. All ranks choose the same types.
class CellArrays {
 public:
  CellArrays(const Frame& frame, VtkNumbers numbers, const Communicator& comm) {
    for (const NamedField* field : frame.all_fields()) {
      if (numbers == VtkNumbers::doubles || !fits_floats(field->values, comm)) {
        add<double>("Float64", *field, field->values);
      } else if (field == frame.constant_fields.data() && field->name == "material") {
        add<std::int16_t>("Int16", *field, labels_ = converted<std::int16_t>(field->values));
      } else {
        add<float>("Float32", *field, floats_.emplace_back(converted<float>(field->values)));
      }
    }
  }

  const std::vector<vtkSmartPointer<vtkDataArray>>& arrays() const { return arrays_; }
  const std::string& declarations() const { return declarations_; }  // for a list of pieces

 private:
  template <class Number>
  void add(const char* type, const NamedField& field, const std::vector<Number>& values) {
    arrays_.push_back(array_of<Number>(field.name, values, field.components));
    declarations_ += fmt::format("      <PDataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                                 type, xml_text(field.name), field.components);
  }

  std::vector<std::int16_t> labels_;
  std::list<std::vector<float>> floats_;
  std::vector<vtkSmartPointer<vtkDataArray>> arrays_;
  std::string declarations_;
};

vtkSmartPointer<vtkPoints> points_at(std::span<const double> coordinates) {
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetData(array_of("Points", coordinates, 3));
  return points;
}

template <class Writer>
bool write_data_set(const std::filesystem::path& path, vtkDataSet* data, const double& time,
                    const CellArrays& cells, int shown) {
  // By this name, a frame that is opened without the index still knows its time.
  data->GetFieldData()->AddArray(array_of("TimeValue", {&time, 1}));
  for (vtkDataArray* array : cells.arrays()) data->GetCellData()->AddArray(array);
  data->GetCellData()->SetActiveAttribute(shown, vtkDataSetAttributes::SCALARS);
  const auto writer = make_object<Threaded<Writer>>();
  writer->SetInputData(data);
  writer->SetFileName(path.c_str());
  // ParaView finds no cells in VTK's default, appended, form. Compression would take six times as long.
  writer->SetDataModeToBinary();
  writer->SetHeaderTypeToUInt64();
  writer->SetCompressorTypeToNone();
  // On a full disk, Write still returns 1.
  return writer->Write() == 1 && writer->GetErrorCode() == vtkErrorCode::NoError;
}

bool write_cells(const std::filesystem::path& path, const Grid& grid, const Box& cells, double time,
                 const CellArrays& arrays) {
  std::array extent{cells.lo.i, cells.hi.i, cells.lo.j, cells.hi.j, cells.lo.k, cells.hi.k};
  if (grid.is_cylindrical) {
    const std::vector<double> corners = corners_of(grid, cells);
    vtkNew<vtkStructuredGrid> data;
    data->SetExtent(extent.data());
    data->SetPoints(points_at(corners));
    return write_data_set<vtkXMLStructuredGridWriter>(path, data, time, arrays, 0);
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
  return write_data_set<vtkXMLRectilinearGridWriter>(path, data, time, arrays, 0);
}

// A surface is small beside its cells, so the root gathers and writes all of it.
std::string write_surface(OutputFolder& folder, const Grid& grid, const Frame& frame) {
  const Communicator& comm = folder.comm();
  std::vector<double> corners;
  for (const Point& corner : comm.allgatherv(frame.surface->corners))
    std::ranges::copy(drawn_at(grid, corner), std::back_inserter(corners));
  Frame whole;
  for (const NamedField& field : frame.surface->fields)
    whole.fields.push_back({field.name, comm.allgatherv(field.values)});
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
      return write_data_set<vtkXMLPolyDataWriter>(temporary, data, frame.time,
                                                  CellArrays(whole, VtkNumbers::doubles, {}), 1);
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

std::string list_of_pieces(const Grid& grid, const Partition& partition, int ranks, const Frame& frame,
                           const CellArrays& arrays) {
  const auto extent = [](const Box& box) {
    return fmt::format("{} {} {} {} {} {}", box.lo.i, box.hi.i, box.lo.j, box.hi.j, box.lo.k, box.hi.k);
  };
  std::string pieces;
  for (int rank = 0; rank < ranks; ++rank) {
    pieces += fmt::format("    <Piece Extent=\"{}\" Source=\"{}\"/>\n", extent(partition.block(rank)),
                          std::filesystem::path(piece_name(grid, frame, rank)).filename().string());
  }
  return fmt::format(list_text, grid.is_cylindrical ? "PStructuredGrid" : "PRectilinearGrid",
                     extent(partition.whole()), arrays.arrays().front()->GetName(), arrays.declarations(),
                     grid.is_cylindrical ? points_element : coordinates_element, pieces);
}

std::string write_frame(OutputFolder& folder, const Grid& grid, const Frame& frame, VtkNumbers numbers) {
  const Communicator& comm = folder.comm();
  const CellArrays arrays(frame, numbers, comm);
  const Partition partition = grid.partition(comm);
  const auto write_own = [&](const auto& temporary) {
    return write_cells(temporary, grid, partition.own(), frame.time, arrays);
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
  if (comm.is_root()) write_text(path, list_of_pieces(grid, partition, comm.count(), frame, arrays));
  return name;
}

std::string index_entry(const std::string& file, const Frame& frame) {
  return fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"/>\n", frame.time, file);
}

}  // namespace

std::unique_ptr<Series> make_vtk_series(OutputFolder& folder, const Grid& grid, VtkNumbers numbers,
                                        std::optional<FilePrefix> earlier) {
  vtkObject::GlobalWarningDisplayOff();
  const auto write = [&folder, &grid, numbers](const Frame& frame) {
    return index_entry(write_frame(folder, grid, frame, numbers), frame);
  };
  return std::make_unique<Series>(folder, SeriesFormat{vtk_names.index, index_head, index_tail, write},
                                  earlier);
}

std::unique_ptr<Series> make_surface_series(OutputFolder& folder, const Grid& grid,
                                            std::optional<FilePrefix> earlier) {
  const auto write = [&folder, &grid](const Frame& frame) {
    return index_entry(write_surface(folder, grid, frame), frame);
  };
  return std::make_unique<Series>(folder, SeriesFormat{surface_names.index, index_head, index_tail, write},
                                  earlier);
}

}  // namespace heptad
