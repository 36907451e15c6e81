#include "postprocess/gather_files.hpp"

#include <png.h>
#include <vtkBase64Utilities.h>

#include <algorithm>
#include <cmath>

#include "postprocess/hdf5_file.hpp"
#include "postprocess/svg.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

constexpr int file_format = 1;
constexpr std::size_t most_pixels = 1200;  // along a side

// The picture's edges.
constexpr double left = 80;
constexpr double right = svg::width - 130;
constexpr double top = 44;
constexpr double bottom = 644;

struct Raster {
  std::size_t columns;
  std::size_t rows;
  std::vector<double> values;
};

// A pixel shows the strongest sample that falls in it, so that no arrival is lost.
Raster raster_of(const LoggedGather& gather) {
  const std::size_t receivers = gather.receivers.size();
  const std::size_t times = gather.log.rows();
  Raster raster{std::min(receivers, most_pixels), std::min(times, most_pixels), {}};
  raster.values.resize(raster.columns * raster.rows);
  gather.log.read(gather.column, receivers, [&](std::size_t first, std::span<const double> samples) {
    for (std::size_t time = 0; time < samples.size() / receivers; ++time) {
      double* const row = &raster.values[(first + time) * raster.rows / times * raster.columns];
      for (std::size_t n = 0; n < receivers; ++n) {
        double& pixel = row[receivers == raster.columns ? n : n * raster.columns / receivers];
        const double sample = samples[time * receivers + n];
        pixel = std::fabs(sample) > std::fabs(pixel) ? sample : pixel;
      }
    }
  });
  return raster;
}

double clip_of(std::vector<double> values) {
  for (double& value : values) value = std::fabs(value);
  const auto rank = values.begin() + static_cast<std::ptrdiff_t>(values.size() * 99 / 100);
  std::ranges::nth_element(values, rank);
  const double clip = std::max(*rank, 1e-3 * std::ranges::max(values));
  return clip > 0 ? clip : 1;
}

// From blue through white to red.
std::vector<unsigned char> colours_of(const std::vector<double>& values, double clip) {
  constexpr std::array<double, 3> blue{5, 48, 128};
  constexpr std::array<double, 3> red{150, 10, 30};
  std::vector<unsigned char> colours;
  for (const double value : values) {
    for (const double full : value < 0 ? blue : red)
      colours.push_back(
          static_cast<unsigned char>(std::lerp(255, full, std::min(std::fabs(value) / clip, 1.0))));
  }
  return colours;
}

std::string image(const Raster& raster, double clip, double x, double across) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(raster.columns);
  png.height = static_cast<png_uint_32>(raster.rows);
  png.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::vector<unsigned char> bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, colours_of(raster.values, clip).data(), 0,
                                nullptr) == 0)
    throw MachineError(fmt::format("cannot draw a gather: {}", png.message));

  std::vector<unsigned char> letters(2 * size + 4);
  letters.resize(vtkBase64Utilities::Encode(bytes.data(), size, letters.data()));
  return fmt::format(
      "<image x='{}' y='{}' width='{}' height='{}' preserveAspectRatio='none' "
      "href='data:image/png;base64,{}'/>\n"
      "<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='black'/>\n",
      x, top, across, bottom - top, std::string(letters.begin(), letters.end()), x, top, across,
      bottom - top);
}

// Round values between two ends, which may be in either order.
std::vector<double> ticks(double from, double to) {
  if (from == to) return {};
  const double rough = std::fabs(to - from) / 8;
  double step = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
  std::vector<double> values;
  const double first = std::ceil(std::min(from, to) / step - 1e-9);
  for (int n = 0; n < 10 && (first + n - 1e-9) * step <= std::max(from, to); ++n)
    values.push_back((first + n) * step);
  return values;
}

// Labelled with the coordinate that changes most.
std::string receiver_scale(const std::vector<Point>& receivers) {
  const Point& first = receivers.front();
  const Point& last = receivers.back();
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int a) { return std::fabs(last[a] - first[a]); });
  const double margin = 0.5 * (right - left) / static_cast<double>(receivers.size());
  std::string scale = svg::text((left + right) / 2, bottom + 38, "middle", axis_names[axis]);
  for (const double tick : ticks(first[axis], last[axis])) {
    const double x =
        std::lerp(left + margin, right - margin, (tick - first[axis]) / (last[axis] - first[axis]));
    scale += svg::rectangle(x, bottom, 1, 5, "black") +
             svg::text(x, bottom + 16, "middle", fmt::format("{:g}", tick));
  }
  return scale;
}

std::string time_scale(double end) {
  std::string scale = svg::text(20, (top + bottom) / 2, "middle", "t");
  for (const double tick : ticks(0, end)) {
    const double y = std::lerp(top, bottom, tick / end);
    scale += svg::rectangle(left - 5, y, 5, 1, "black") +
             svg::text(left - 8, y, "end", fmt::format("{:g}", tick + 0.0));
  }
  return scale;
}

std::string colour_scale(double clip) {
  Raster ramp{1, 101, {}};
  for (int n = 50; n >= -50; --n) ramp.values.push_back(clip * n / 50);
  std::string scale = image(ramp, clip, right + 20, 16);
  for (const int sign : {1, 0, -1})
    scale += svg::text(right + 42, std::lerp(bottom, top, 0.5 + 0.5 * sign), "start",
                       fmt::format("{:.2g}", sign * clip));
  return scale;
}

}  // namespace

bool write_gather(const std::filesystem::path& path, const LoggedGather& gather) {
  hdf5::Writer file(path, file_format);
  const auto copy = [&](const char* name, const hdf5::Shape& shape, std::size_t column, std::size_t count) {
    file.reserve(name, shape);
    gather.log.read(column, count, [&](std::size_t row, auto values) { file.fill(name, row, values); });
  };
  copy("pressure", {gather.log.rows(), gather.receivers.size()}, gather.column, gather.receivers.size());
  copy("time", {gather.log.rows()}, 0, 1);
  std::vector<double> coordinates(gather.receivers.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(gather.receivers, coordinates.begin(), [&](const Point& at) { return at[axis]; });
    file.dataset(axis_names[axis], coordinates);
  }
  return file.close();
}

std::string gather_svg(const LoggedGather& gather) {
  const Raster raster = raster_of(gather);
  const double clip = clip_of(raster.values);
  double end = 0;
  gather.log.read(0, 1, [&](std::size_t /*row*/, auto times) { end = times.back(); });
  return svg::document(fmt::format("Pressure at {} receivers", gather.receivers.size()), bottom + 56,
                       image(raster, clip, left, right - left) + receiver_scale(gather.receivers) +
                           time_scale(end) + colour_scale(clip));
}

}  // namespace heptad
