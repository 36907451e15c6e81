// A model in SEG-Y, read by segyio: each trace is a column of cells, from the top down.
#include <fmt/format.h>
#include <segyio/segy.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "miniapp/input/array_file.hpp"

namespace heptad::input {
namespace {

class SegyFile {
 public:
  explicit SegyFile(const ArraySource& source);

  int traces() const { return traces_; }
  int samples() const { return samples_; }
  int field_of(int trace, int field) const;

  // Appends these samples of the trace.
  void read(int trace, const std::vector<Count>& positions, std::vector<double>& values) const;

 private:
  void read_binary_header(int byte_order);

  const ArraySource& source_;
  std::unique_ptr<segy_file, int (*)(segy_file*)> file_;
  int format_ = 0;
  int samples_ = 0;
  long first_trace_ = 0;
  int trace_bytes_ = 0;
  int traces_ = 0;
};

// The code of the format is a small number, which tells the byte order.
SegyFile::SegyFile(const ArraySource& source)
    : source_(source), file_(segy_open(source.file.c_str(), "rb"), segy_close) {
  if (!file_) source.refuse("cannot be read");
  read_binary_header(SEGY_MSB);
  if (format_ % 256 == 0) read_binary_header(SEGY_LSB);
  if (std::ranges::count(std::array{1, 2, 3, 5, 8}, format_) == 0)
    source.refuse(fmt::format("has the SEG-Y sample format {}; expected 1, 2, 3, 5 or 8", format_));
  trace_bytes_ = segy_trsize(format_, samples_);
  if (samples_ <= 0 || first_trace_ < SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE ||
      segy_traces(file_.get(), &traces_, first_trace_, trace_bytes_) != SEGY_OK || traces_ <= 0) {
    source.refuse(fmt::format(
        "is cut short, or its traces do not all have the {} samples that its header states", samples_));
  }
}

void SegyFile::read_binary_header(int byte_order) {
  std::array<char, SEGY_BINARY_HEADER_SIZE> header{};
  segy_set_format(file_.get(), SEGY_IBM_FLOAT_4_BYTE | byte_order);
  if (segy_binheader(file_.get(), header.data()) != SEGY_OK) source_.refuse("is too short to be SEG-Y");
  format_ = segy_format(header.data());
  samples_ = segy_samples(header.data()) & 0xffff;
  first_trace_ = segy_trace0(header.data());
  segy_set_format(file_.get(), (format_ & 0xff) | byte_order);
}

int SegyFile::field_of(int trace, int field) const {
  std::array<char, SEGY_TRACE_HEADER_SIZE> header{};
  if (segy_traceheader(file_.get(), trace, header.data(), first_trace_, trace_bytes_) != SEGY_OK)
    source_.refuse("is cut short");
  std::int32_t value = 0;
  segy_get_field(header.data(), field, &value);
  return value;
}

void SegyFile::read(int trace, const std::vector<Count>& positions, std::vector<double>& values) const {
  std::vector<char> bytes(trace_bytes_);
  if (segy_readtrace(file_.get(), trace, bytes.data(), first_trace_, trace_bytes_) != SEGY_OK)
    source_.refuse("is cut short");
  segy_to_native(format_, samples_, bytes.data());
  const int size = trace_bytes_ / samples_;
  const bool is_float = format_ == SEGY_IBM_FLOAT_4_BYTE || format_ == SEGY_IEEE_FLOAT_4_BYTE;
  const int type = number_type_of(fmt::format("{}{}", is_float ? 'f' : 'i', size)).value();
  for (const Count n : positions) values.push_back(number_at(&bytes[n * size], type, false));
}

// A volume has its traces sorted by lines, each of which keeps one of its two numbers. Returns the traces in
// a line, and whether that is an inline.
std::pair<int, bool> line_length(const ArraySource& source, const SegyFile& file) {
  const int last = file.traces() - 1;
  const auto changes = [&](int field, int trace) {
    return file.field_of(0, field) != file.field_of(trace, field);
  };
  if (!changes(SEGY_TR_INLINE, last) || !changes(SEGY_TR_CROSSLINE, last)) return {file.traces(), true};
  const int kept = changes(SEGY_TR_INLINE, 1) ? SEGY_TR_CROSSLINE : SEGY_TR_INLINE;
  int length = 1;
  while (!changes(kept, length)) ++length;
  if (length == 1) return {file.traces(), true};
  for (int first = 0; first < file.traces(); first += length) {
    if (first + length > file.traces() ||
        file.field_of(first, kept) != file.field_of(first + length - 1, kept))
      source.refuse(fmt::format(
          "has lines of unequal length; expected each to have {} traces, as the first has", length));
  }
  return {length, kept == SEGY_TR_INLINE};
}

}  // namespace

bool names_segy(const std::filesystem::path& file) {
  return std::ranges::count(Words{".sgy", ".segy", ".SGY", ".SEGY"}, file.extension().string()) > 0;
}

ArrayFile open_segy(const ArraySource& source) {
  const auto file = std::make_shared<SegyFile>(source);
  const auto [length, is_inline] = line_length(source, *file);
  Extents shape{length, file->samples()};
  if (length < file->traces()) shape.insert(shape.begin(), file->traces() / length);
  ArrayFile array{shape, false, [file, shape](Selection selection) {
                    for (std::size_t axis = selection.size(); axis < shape.size(); ++axis) {
                      std::vector<Count>& all = selection.emplace_back(shape[axis]);
                      std::iota(all.begin(), all.end(), 0);
                    }
                    if (selection.size() == 2) selection.insert(selection.begin(), std::vector<Count>{0});
                    std::vector<double> values;
                    for (const Count line : selection[0]) {
                      for (const Count trace : selection[1])
                        file->read(static_cast<int>(line * shape[shape.size() - 2] + trace), selection[2],
                                   values);
                    }
                    return values;
                  }};
  array.holds_traces = true;
  if (shape.size() == 3) array.axes = {{is_inline ? 1 : 0}, {is_inline ? 0 : 1}, {2}};
  return array;
}

}  // namespace heptad::input
