#include "miniapp/case/tiff_file.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <memory>
#include <numeric>
#include <span>

#include "solvers/runtime/context.hpp"

namespace heptad::input {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

template <class T>
T tag(const Tiff& tiff, std::uint32_t name, T absent = {}) {
  T value{};
  return TIFFGetField(tiff.get(), name, &value) == 1 ? value : absent;
}

[[noreturn]] void refuse_as_damaged(const ArraySource& source, Count page) {
  source.refuse(fmt::format("is cut short or damaged at page {}", page + 1));
}

// libtiff takes a directory that is cut within its link to the next for the last one.
bool has_whole_link(const ArraySource& source, const Tiff& tiff) {
  std::ifstream stream(source.file, std::ios::binary);
  stream.ignore(2);
  const bool is_big = stream.get() + stream.get() == TIFF_VERSION_BIG;
  stream.seekg(static_cast<std::streamoff>(TIFFCurrentDirOffset(tiff.get())));
  std::array<char, 8> count{};
  stream.read(count.data(), is_big ? 8 : 2);
  const auto entries = static_cast<std::streamoff>(
      number_at(count.data(), *number_type_of(is_big ? "u8" : "u2"), TIFFIsByteSwapped(tiff.get()) != 0));
  stream.seekg(is_big ? 20 * entries : 12 * entries, std::ios::cur);
  return static_cast<bool>(stream.read(count.data(), is_big ? 8 : 4));
}

// Calls visit(tiff, page) for each page that is no thumbnail or mask, and returns their number.
template <class Visit>
Count for_each_page(const ArraySource& source, Visit visit) {
  TIFFSetErrorHandler(nullptr);
  TIFFSetWarningHandler(nullptr);
  const Tiff tiff(TIFFOpen(source.file.c_str(), "rm"), TIFFClose);
  if (!tiff) refuse_as_damaged(source, 0);
  for (Count pages = 0;;) {
    if ((tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      visit(tiff, pages++);
    if (TIFFLastDirectory(tiff.get()) != 0 && has_whole_link(source, tiff)) return pages;
    if (TIFFLastDirectory(tiff.get()) != 0 || TIFFReadDirectory(tiff.get()) != 1)
      refuse_as_damaged(source, pages);
  }
}

// How the pixels of a page are stored.
struct Pixels {
  Extents shape;
  int bits;
  int samples;
  int colours;              // the first samples, which must agree
  std::optional<int> type;  // none: unsigned, and packed without regard to bytes

  double sample(const char* row, Count n) const {
    if (type) return number_at(row + n * (bits / 8), *type, false);
    unsigned value = 0;
    for (Count bit = n * bits; bit < (n + 1) * bits; ++bit)
      value = 2 * value + ((static_cast<unsigned char>(row[bit / 8]) >> (7 - bit % 8)) & 1U);
    return value;
  }
};

[[noreturn]] void refuse_as_coloured(const ArraySource& source, Count page) {
  source.refuse(
      fmt::format("has RGB colours or several channels on page {}; expected one number for each "
                  "pixel: save it as grey levels or with a palette (in tifffile, with "
                  "photometric='minisblack')",
                  page + 1));
}

Pixels pixels_of(const ArraySource& source, const Tiff& tiff, Count page) {
  const int bits = tag<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  const int samples = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  const int format = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const int look = tag<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_planar = tag<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  if (look > PHOTOMETRIC_MASK || (samples > 1 && is_planar)) refuse_as_coloured(source, page);
  if (tag<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    source.refuse("holds a volume within one page; save it with a page for each slice");
  if (const auto scheme = tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
      TIFFIsCODECConfigured(scheme) == 0) {
    source.refuse(
        fmt::format("has TIFF compression {}, which libtiff lacks here; use LZW or deflate", scheme));
  }

  const char kind = format <= SAMPLEFORMAT_VOID ? "?uifu"[format] : '?';
  const auto type = bits % 8 == 0 ? number_type_of(fmt::format("{}{}", kind, bits / 8)) : std::nullopt;
  if (!type && (kind != 'u' || bits < 1 || bits > 15)) {
    source.refuse(
        fmt::format("has {}-bit samples of TIFF format {}; expected whole numbers of 1 to 16, 32 or 64 "
                    "bits, or real ones of 32 or 64",
                    bits, format));
  }
  std::uint16_t extras = 0;
  const std::uint16_t* extra = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &extra);
  const bool has_alpha = samples > 1 && extras == 1 && extra[0] != EXTRASAMPLE_UNSPECIFIED;
  return {{tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH), tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)},
          bits,
          samples,
          has_alpha ? samples - 1 : samples,
          type};
}

using Positions = std::span<const Count>;

// Which of the positions, by their places in the list, lie in [first, first + count).
std::pair<Count, Count> places_within(Positions positions, Count first, Count count) {
  return {std::ranges::lower_bound(positions, first) - positions.begin(),
          std::ranges::lower_bound(positions, first + count) - positions.begin()};
}

// A strip is a tile as wide as the page. A tile with nothing selected is decoded only if it seems to pass
// the end of the file, so that every selection gets the same verdict on a file that is cut short.
void read_page(const ArraySource& source, const Tiff& tiff, Count page, Positions rows, Positions columns,
               double* values) {
  const Pixels pixels = pixels_of(source, tiff, page);
  const Count height = pixels.shape[0];
  const Count width = pixels.shape[1];
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const Count tile_width = is_tiled ? tag<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : width;
  const Count tile_height = std::min<Count>(
      height, tag<std::uint32_t>(tiff, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, UINT32_MAX));
  const auto row_bytes = divide_up<Count>(tile_width * pixels.samples * pixels.bits, 8);
  const Count tile_bytes = is_tiled ? TIFFTileSize(tiff.get()) : TIFFStripSize(tiff.get());
  if (tile_bytes <= 0 || tile_width == 0 || tile_height == 0 ||
      (tile_bytes > 1 << 28 && static_cast<std::size_t>(tile_bytes) > available_host_bytes() / 2))
    refuse_as_damaged(source, page);

  const std::uint64_t file_bytes = TIFFGetSizeProc(tiff.get())(TIFFClientdata(tiff.get()));
  std::vector<char> bytes;
  const Count across = divide_up(width, tile_width);
  for (Count tile = 0; tile < across * divide_up(height, tile_height); ++tile) {
    const Count top = tile / across * tile_height;
    const Count left = tile % across * tile_width;
    const auto [first_row, end_row] = places_within(rows, top, tile_height);
    const auto [first_column, end_column] = places_within(columns, left, tile_width);
    if ((first_row == end_row || first_column == end_column) &&
        TIFFGetStrileOffset(tiff.get(), tile) + TIFFGetStrileByteCount(tiff.get(), tile) <= file_bytes)
      continue;
    bytes.resize(tile_bytes);
    const auto decode = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    if (decode(tiff.get(), tile, bytes.data(), tile_bytes) < std::min(tile_height, height - top) * row_bytes)
      refuse_as_damaged(source, page);
    for (Count j = first_row; j < end_row; ++j) {
      const char* const row = &bytes[(rows[j] - top) * row_bytes];
      for (Count i = first_column; i < end_column; ++i) {
        const Count n = (columns[i] - left) * pixels.samples;
        const double value = values[j * std::ssize(columns) + i] = pixels.sample(row, n);
        for (int colour = 1; colour < pixels.colours; ++colour) {
          if (pixels.sample(row, n + colour) != value) refuse_as_coloured(source, page);
        }
      }
    }
  }
}

std::vector<double> read_pages(const ArraySource& source, Count pages, const Extents& shape,
                               Selection selection) {
  if (selection.empty()) {
    for (const Count extent : {pages, shape[0], shape[1]}) {
      std::vector<Count>& all = selection.emplace_back(extent);
      std::iota(all.begin(), all.end(), Count{0});
    }
  }
  if (selection.size() == 2) selection.insert(selection.begin(), std::vector<Count>{0});
  const std::size_t page_size = selection[1].size() * selection[2].size();
  std::vector<double> values(selection[0].size() * page_size);
  for_each_page(source, [&](const Tiff& tiff, Count page) {
    if (page >= pages || pixels_of(source, tiff, page).shape != shape)
      source.refuse("changed while it was read");
    const auto [place, end] = places_within(selection[0], page, 1);
    read_page(source, tiff, page, place < end ? selection[1] : Positions{}, selection[2],
              values.data() + place * page_size);
  });
  return values;
}

// From the description that ImageJ or OME gives a stack.
Count stated(std::string_view description, std::string_view key) {
  Count count = 1;
  if (const std::size_t at = description.find(key); at != std::string_view::npos)
    std::from_chars(description.data() + at + key.size(), description.data() + description.size(), count);
  return count;
}

void require_one_dimension(const ArraySource& source, std::string_view description) {
  const Count channels = std::max(stated(description, "\nchannels="), stated(description, " SizeC=\""));
  const Count slices = std::max(stated(description, "\nslices="), stated(description, " SizeZ=\""));
  const Count frames = std::max(stated(description, "\nframes="), stated(description, " SizeT=\""));
  if (std::ranges::count_if(std::array{channels, slices, frames}, [](Count n) { return n > 1; }) < 2) return;
  source.refuse(
      fmt::format("is a hyperstack of {} channels, {} slices and {} frames; save one channel of one frame",
                  channels, slices, frames));
}

}  // namespace

bool starts_as_tiff(std::string_view start) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](std::string_view signature) { return start.starts_with(signature); });
}

ArrayFile open_tiff(const ArraySource& source) {
  Extents shape;
  Count images = 1;
  std::optional<RawLayout> plain;
  std::size_t offset = 0;
  const Count pages = for_each_page(source, [&](const Tiff& tiff, Count page) {
    const Pixels pixels = pixels_of(source, tiff, page);
    if (page > 0 && pixels.shape != shape) {
      source.refuse(
          fmt::format("has pages of unequal size: page 1 is {} by {} pixels, and page {} is {} by {}",
                      shape[1], shape[0], page + 1, pixels.shape[1], pixels.shape[0]));
    }
    if (page > 0) return;
    shape = pixels.shape;
    const std::string_view description = tag<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
    require_one_dimension(source, description);
    if (description.starts_with("ImageJ=")) images = stated(description, "\nimages=");
    const auto* const strips = tag<const std::uint64_t*>(tiff, TIFFTAG_STRIPOFFSETS);
    if (pixels.type && pixels.samples == 1 && strips != nullptr && TIFFIsTiled(tiff.get()) == 0 &&
        tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE) {
      plain = {*pixels.type, TIFFIsBigEndian(tiff.get()) != 0, {images, shape[0], shape[1]}};
      offset = strips[0];
    }
  });
  if (pages == 0) source.refuse("holds only thumbnails or masks");

  if (images > pages) {
    // ImageJ describes only the first page of a large stack, and the others follow it directly.
    if (pages > 1 || !plain ||
        static_cast<double>(offset) + bytes_of(*plain) > static_cast<double>(file_size(source.file)))
      source.refuse(fmt::format("is cut short: it lacks some of the {} images that it announces", images));
    return {plain->shape, false, [&source, plain, offset](const Selection& selection) {
              return read_numbers(source, *plain, offset, selection);
            }};
  }
  const auto read = [&source, shape, pages](const Selection& selection) {
    return read_pages(source, pages, shape, selection);
  };
  return {pages > 1 ? Extents{pages, shape[0], shape[1]} : shape, false, read};
}

}  // namespace heptad::input
