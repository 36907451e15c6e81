#include "postprocess/output/gather_files.hpp"

#include <segyio/segy.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "postprocess/files/hdf5_file.hpp"
#include "postprocess/graphics/image.hpp"

namespace heptad {
namespace {

constexpr int gather_format = 1;
constexpr std::size_t most_pixels = 1200;  // along a side

constexpr svg::Area area{80, 44, svg::width - 130, 644};

// A pixel shows the strongest sample that falls in it, so that no arrival is lost.
svg::Raster raster_of(const Traces& traces) {
  const std::size_t receivers = traces.gather.receivers.size();
  const std::size_t times = traces.times.size();
  svg::Raster raster{std::min(receivers, most_pixels), std::min(times, most_pixels), {}};
  raster.values.resize(raster.columns * raster.rows);
  for (std::size_t time = 0; time < times; ++time) {
    double* const row = &raster.values[time * raster.rows / times * raster.columns];
    for (std::size_t n = 0; n < receivers; ++n) {
      double& pixel = row[receivers == raster.columns ? n : n * raster.columns / receivers];
      const double sample = traces.values[time * receivers + n];
      pixel = std::fabs(sample) > std::fabs(pixel) ? sample : pixel;
    }
  }
  return raster;
}

double clip_of(std::vector<double> values) {
  for (double& value : values) value = std::fabs(value);
  const auto rank = values.begin() + static_cast<std::ptrdiff_t>(values.size() * 99 / 100);
  std::ranges::nth_element(values, rank);
  const double clip = std::max(*rank, 1e-3 * std::ranges::max(values));
  return clip > 1e-290 && svg::is_drawable(clip) ? clip : 1;
}

std::string receiver_ticks(const std::vector<Point>& receivers) {
  const Point& first = receivers.front();
  const Point& last = receivers.back();
  const int axis = axis_of_most_change(receivers);
  if (first[axis] == last[axis]) return "";
  const double margin = 0.5 * (area.right - area.left) / static_cast<double>(receivers.size());
  return svg::ticks_below({first[axis], last[axis], area.left + margin, area.right - margin}, area,
                          axis_names[axis]);
}

// A place as SEG-Y gives it: two horizontal coordinates, and the depth. A grid without y has 0 there.
Point on_the_map(const Gather& gather, const Point& point) {
  const int down = gather.depth.axis;
  return {down > 0 ? point[0] : 0, down == 2 && gather.depth.has_y ? point[1] : 0,
          gather.depth.sign * point[down]};
}

// Coordinates are whole multiples of one over this power of ten.
int coordinate_divisor(const Gather& gather) {
  double largest = gather.source ? length_of(on_the_map(gather, *gather.source)) : 0;
  for (const Point& point : gather.receivers)
    largest = std::max(largest, length_of(on_the_map(gather, point)));
  int divisor = 10000;
  while (divisor > 1 && largest * divisor > 2e9) divisor /= 10;
  return divisor;
}

std::string text_header(const Traces& traces) {
  const std::array<std::string, 4> lines{fmt::format("PRESSURE COMPUTED BY HEPTAD, SHOT {}", traces.shot + 1),
                                         "SOURCE X, Y, DEPTH IN BYTES 73, 77, 49",
                                         "RECEIVER X, Y, ELEVATION IN BYTES 81, 85, 41",
                                         "SCALARS IN BYTES 69 AND 71"};
  std::string text;
  for (std::size_t n = 0; n < 38; ++n)
    text += fmt::format("C{:2} {:76}", n + 1, n < lines.size() ? lines[n] : "");
  return text + fmt::format("C39 {:76}C40 {:76}", "SEG Y REV1", "END TEXTUAL HEADER");
}

std::array<char, SEGY_TRACE_HEADER_SIZE> trace_header(const Traces& traces, int n, int divisor,
                                                      int microseconds) {
  const Gather& gather = traces.gather;
  const Point source = gather.source ? on_the_map(gather, *gather.source) : Point{};
  const Point receiver = on_the_map(gather, gather.receivers[n]);
  const double offset =
      std::copysign(std::hypot(receiver[0] - source[0], receiver[1] - source[1]), receiver[0] - source[0]);
  std::array<char, SEGY_TRACE_HEADER_SIZE> header{};
  for (const auto& [field, value] : std::initializer_list<std::pair<int, double>>{
           {SEGY_TR_SEQ_LINE, n + 1},
           {SEGY_TR_SEQ_FILE, n + 1},
           {SEGY_TR_FIELD_RECORD, traces.shot + 1},
           {SEGY_TR_NUMBER_ORIG_FIELD, (gather.channels.empty() ? n : gather.channels[n]) + 1},
           {SEGY_TR_ENERGY_SOURCE_POINT, traces.shot + 1},
           {SEGY_TR_TRACE_ID, 1},
           {SEGY_TR_OFFSET, gather.source ? offset : 0},
           {SEGY_TR_RECV_GROUP_ELEV, -receiver[2] * divisor},
           {SEGY_TR_SOURCE_DEPTH, source[2] * divisor},
           {SEGY_TR_ELEV_SCALAR, -divisor},
           {SEGY_TR_SOURCE_GROUP_SCALAR, -divisor},
           {SEGY_TR_SOURCE_X, source[0] * divisor},
           {SEGY_TR_SOURCE_Y, source[1] * divisor},
           {SEGY_TR_GROUP_X, receiver[0] * divisor},
           {SEGY_TR_GROUP_Y, receiver[1] * divisor},
           {SEGY_TR_CDP_X, 0.5 * (source[0] + receiver[0]) * divisor},
           {SEGY_TR_CDP_Y, 0.5 * (source[1] + receiver[1]) * divisor},
           {SEGY_TR_COORD_UNITS, 1},
           {SEGY_TR_SAMPLE_COUNT, static_cast<double>(traces.times.size())},
           {SEGY_TR_SAMPLE_INTER, microseconds}})
    segy_set_field(header.data(), field, static_cast<std::int32_t>(std::lround(value)));
  return header;
}

}  // namespace

bool write_gather_hdf5(const std::filesystem::path& path, const Traces& traces) {
  const std::vector<Point>& receivers = traces.gather.receivers;
  hdf5::Writer file(path, gather_format);
  file.dataset("pressure", traces.values, {traces.times.size(), receivers.size()});
  file.dataset("time", traces.times);
  std::vector<double> coordinates(receivers.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(receivers, coordinates.begin(), [&](const Point& at) { return at[axis]; });
    file.dataset(axis_names[axis], coordinates);
  }
  if (traces.gather.source) file.dataset("source", *traces.gather.source);
  return file.close();
}

bool write_gather_segy(const std::filesystem::path& path, const Traces& traces) {
  std::unique_ptr<segy_file, int (*)(segy_file*)> file(segy_open(path.c_str(), "w+b"), segy_close);
  if (!file) return false;
  const int receivers = static_cast<int>(traces.gather.receivers.size());
  const int samples = static_cast<int>(traces.times.size());
  const int microseconds = static_cast<int>(std::lround(traces.gather.every.value() * 1e6));
  std::array<char, SEGY_BINARY_HEADER_SIZE> header{};
  for (const auto& [field, value] :
       std::initializer_list<std::pair<int, int>>{{SEGY_BIN_TRACES, std::min(receivers, 32767)},
                                                  {SEGY_BIN_INTERVAL, microseconds},
                                                  {SEGY_BIN_SAMPLES, samples},
                                                  {SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE},
                                                  {SEGY_BIN_SORTING_CODE, 1},
                                                  {SEGY_BIN_MEASUREMENT_SYSTEM, 1},
                                                  {SEGY_BIN_SEGY_REVISION, 0x100},
                                                  {SEGY_BIN_TRACE_FLAG, 1}})
    segy_set_bfield(header.data(), field, value);
  bool is_good = segy_write_textheader(file.get(), 0, text_header(traces).c_str()) == SEGY_OK &&
                 segy_write_binheader(file.get(), header.data()) == SEGY_OK;

  const long first = segy_trace0(header.data());
  const int bytes = segy_trace_bsize(samples);
  const int divisor = coordinate_divisor(traces.gather);
  std::vector<float> trace(samples);
  for (int n = 0; n < receivers && is_good; ++n) {
    for (Count time = 0; time < samples; ++time)
      trace[time] = static_cast<float>(traces.values[time * receivers + n]);
    segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, samples, trace.data());
    is_good = segy_write_traceheader(file.get(), n, trace_header(traces, n, divisor, microseconds).data(),
                                     first, bytes) == SEGY_OK &&
              segy_writetrace(file.get(), n, trace.data(), first, bytes) == SEGY_OK;
  }
  return is_good && segy_close(file.release()) == SEGY_OK;
}

std::string gather_svg(const Traces& traces) {
  const Gather& gather = traces.gather;
  const svg::Raster raster = raster_of(traces);
  const double clip = clip_of(raster.values);
  const svg::Colours colours{{-clip, clip}, true};
  const double end = std::max(traces.times.back(), gather.every.value_or(0));
  return svg::document(
      fmt::format("Pressure at {} receivers", gather.receivers.size()), area.bottom + 56,
      svg::image(raster, colours, area) + receiver_ticks(gather.receivers) +
          svg::ticks_left({0, end, area.top, area.bottom}, area, "t") +
          svg::colour_bar(colours, {area.right + 20, area.top, area.right + 36, area.bottom}));
}

}  // namespace heptad
