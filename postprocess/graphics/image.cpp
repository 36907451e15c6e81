#include "postprocess/graphics/image.hpp"

#include <png.h>
#include <vtkBase64Utilities.h>

#include <algorithm>
#include <span>

#include "heptad/errors.hpp"

namespace heptad::svg {
namespace {

using Bytes = std::vector<unsigned char>;
using Rgb = std::array<double, 3>;

// The number of shades is odd, so that one is the middle. Grey follows them in the palette.
constexpr int shades = 255;

// These stops sample van der Walt and Smith's viridis.
constexpr std::array<Rgb, 9> rising{{{68, 1, 84},
                                     {71, 45, 123},
                                     {59, 82, 139},
                                     {44, 114, 142},
                                     {33, 145, 140},
                                     {40, 174, 128},
                                     {94, 201, 98},
                                     {173, 220, 48},
                                     {253, 231, 37}}};
constexpr std::array<Rgb, 5> diverging{
    {{5, 48, 128}, {90, 150, 205}, {255, 255, 255}, {230, 125, 100}, {150, 10, 30}}};

Bytes palette_through(std::span<const Rgb> stops) {
  Bytes colours;
  for (int shade = 0; shade < shades; ++shade) {
    const double place = static_cast<double>(shade * (stops.size() - 1)) / (shades - 1);
    const std::size_t n = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    for (int channel = 0; channel < 3; ++channel)
      colours.push_back(std::lround(std::lerp(stops[n][channel], stops[n + 1][channel], place - n)));
  }
  colours.insert(colours.end(), 3, 160);
  return colours;
}

// Tol's pale palette, and a darker grey.
constexpr std::array<std::array<unsigned char, 3>, 7> pale{{{187, 204, 238},
                                                            {238, 238, 187},
                                                            {204, 221, 170},
                                                            {255, 204, 204},
                                                            {204, 238, 255},
                                                            {221, 221, 221},
                                                            {170, 170, 170}}};

Bytes png_of(const Raster& raster, const Bytes& pixels, const Bytes& map) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(raster.columns);
  png.height = static_cast<png_uint_32>(raster.rows);
  png.format = PNG_FORMAT_RGB_COLORMAP;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png.colormap_entries = shades + 1;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Bytes file(size);
  if (png_image_write_to_memory(&png, file.data(), &size, 0, pixels.data(), 0, map.data()) == 0)
    throw MachineError(fmt::format("cannot draw a picture: {}", png.message));
  file.resize(size);
  return file;
}

std::string base64_of(const Bytes& bytes) {
  Bytes letters(2 * bytes.size() + 4);
  letters.resize(vtkBase64Utilities::Encode(bytes.data(), bytes.size(), letters.data()));
  return {letters.begin(), letters.end()};
}

std::string element_of(const Raster& raster, const Bytes& png, const Area& area) {
  const double across = area.right - area.left;
  const double down = area.bottom - area.top;
  // Cells are drawn with sharp edges, unless there are more cells than pixels.
  const bool is_enlarged = raster.columns <= across && raster.rows <= down;
  return fmt::format(
             "<image x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' preserveAspectRatio='none'{} "
             "href='data:image/png;base64,{}'/>\n",
             area.left, area.top, across, down, is_enlarged ? " style='image-rendering:pixelated'" : "",
             base64_of(png)) +
         border(area);
}

}  // namespace

std::string image(const Raster& raster, const Colours& colours, const Area& area) {
  const auto [low, high] = colours.range;
  Bytes pixels(raster.values.size());
  std::ranges::transform(raster.values, pixels.begin(), [low = low, high = high](double value) {
    const double share = (std::clamp(value, low, high) - low) / (high - low);
    return is_drawable(value) ? std::lround(share * (shades - 1)) : shades;
  });
  return element_of(
      raster, png_of(raster, pixels, colours.diverge ? palette_through(diverging) : palette_through(rising)),
      area);
}

std::string image_of_classes(const Raster& raster, const Area& area) {
  Bytes map(3 * (shades + 1), 255);
  for (std::size_t n = 0; n < pale.size(); ++n) std::ranges::copy(pale[n], &map[3 * n]);
  Bytes pixels(raster.values.size());
  std::ranges::transform(raster.values, pixels.begin(), [](double value) {
    return is_drawable(value) ? std::lround(value) % pale.size() : shades;
  });
  return element_of(raster, png_of(raster, pixels, map), area);
}

std::string class_colour(std::size_t n) {
  const auto [red, green, blue] = pale[n % pale.size()];
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

std::string colour_bar(const Colours& colours, const Area& area) {
  const auto [low, high] = colours.range;
  Raster ramp{1, shades, {}};
  for (int n = 0; n < shades; ++n) ramp.values.push_back(std::lerp(high, low, n / (shades - 1.0)));
  return image(ramp, colours, area) + ticks_right({low, high, area.bottom, area.top}, area);
}

}  // namespace heptad::svg
