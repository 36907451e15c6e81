#include "miniapp/input/tiff_file.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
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

// libtiff mistakes a directory for the last one if the file is truncated within its link to the next.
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

Tiff open(const ArraySource& source) {
  Tiff tiff(TIFFOpen(source.file.c_str(), "rm"), TIFFClose);
  if (!tiff) refuse_as_damaged(source, 0);
  return tiff;
}

struct Pixels {
  Extents shape;
  int bits;
  int samples;
  int colours;              // the number of leading samples that must agree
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

// Returns the range of indices of the positions that lie in [first, first + count).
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

// libtiff passes the length of the text too, unless it knows the tag.
std::optional<double> gdal_no_data(const Tiff& tiff) {
  constexpr std::uint32_t name = 42113;
  const TIFFField* const field = TIFFFindField(tiff.get(), name, TIFF_ASCII);
  if (field == nullptr) return std::nullopt;
  std::uint32_t length = 0;
  const char* text = nullptr;
  if (TIFFFieldPassCount(field) == 0) text = tag<const char*>(tiff, name);
  if (TIFFFieldPassCount(field) != 0) TIFFGetField(tiff.get(), name, &length, &text);
  if (text == nullptr) return std::nullopt;
  return std::strtod((length > 0 ? std::string(text, length) : std::string(text)).c_str(), nullptr);
}

int orientation_of(const Tiff& tiff) {
  return tag<std::uint16_t>(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
}

void read_first_tags(const Tiff& tiff, TiffFile& file) {
  const Pixels pixels = pixels_of(file.source, tiff, 0);
  file.shape = pixels.shape;
  file.samples = pixels.samples;
  file.type = pixels.type ? number_type_names[*pixels.type] : fmt::format("uint{}", pixels.bits);
  file.orientation = orientation_of(tiff);
  file.description = tag<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
  file.resolution = {tag<float>(tiff, TIFFTAG_YRESOLUTION), tag<float>(tiff, TIFFTAG_XRESOLUTION)};
  file.is_per_centimetre = tag<std::uint16_t>(tiff, TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER;
  file.no_data = gdal_no_data(tiff);
  const auto* const strips = tag<const std::uint64_t*>(tiff, TIFFTAG_STRIPOFFSETS);
  if (pixels.type && pixels.samples == 1 && strips != nullptr && TIFFIsTiled(tiff.get()) == 0 &&
      tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE) {
    file.plain = {*pixels.type, TIFFIsBigEndian(tiff.get()) != 0, pixels.shape};
    file.plain_offset = strips[0];
  }
}

void require_like_the_first(const Tiff& tiff, const TiffFile& file) {
  const Count page = std::ssize(file.pages);
  if (const Extents shape = pixels_of(file.source, tiff, page).shape; shape != file.shape) {
    file.source.refuse(
        fmt::format("has pages of unequal size: page 1 is {} by {} pixels, and page {} is {} by {}",
                    file.shape[1], file.shape[0], page + 1, shape[1], shape[0]));
  }
  if (orientation_of(tiff) != file.orientation) {
    file.source.refuse(
        fmt::format("has the orientation tag {} on page 1, and {} on page {}; save all pages with the same",
                    file.orientation, orientation_of(tiff), page + 1));
  }
}

}  // namespace

TiffFile inspect_tiff(const ArraySource& source) {
  TIFFSetErrorHandler(nullptr);
  TIFFSetWarningHandler(nullptr);
  const Tiff tiff = open(source);
  TiffFile file{.source = source};
  for (Count directory = 0;; ++directory) {
    if ((tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      file.pages.empty() ? read_first_tags(tiff, file) : require_like_the_first(tiff, file);
      file.pages.push_back({directory, TIFFCurrentDirOffset(tiff.get())});
    }
    if (TIFFLastDirectory(tiff.get()) != 0 && has_whole_link(source, tiff)) break;
    if (TIFFLastDirectory(tiff.get()) != 0 || TIFFReadDirectory(tiff.get()) != 1)
      refuse_as_damaged(source, std::ssize(file.pages));
  }
  if (file.pages.empty()) source.refuse("holds only thumbnails or masks");
  return file;
}

std::vector<double> read_slices(const std::vector<TiffSlice>& slices, const Selection& selection) {
  const std::size_t page_size = selection[1].size() * selection[2].size();
  std::vector<double> values = host_vector<double>(selection[0].size() * page_size);
  // Each thread reads a run of slices through a handle of its own. The first fault in their order is
  // reported.
  constexpr Count runs = 32;
  std::array<std::exception_ptr, runs> faults;
#pragma omp parallel for schedule(dynamic) if (values.size() > 100000)
  for (Count run = 0; run < runs; ++run) {
    try {
      Tiff tiff(nullptr, TIFFClose);
      for (Count n = run * std::ssize(slices) / runs; n < (run + 1) * std::ssize(slices) / runs; ++n) {
        const auto& [file, page] = slices[n];
        if (!tiff || file != slices[n - 1].file) tiff = open(file->source);
        if (TIFFSetSubDirectory(tiff.get(), file->pages[page].offset) != 1 ||
            pixels_of(file->source, tiff, page).shape != file->shape)
          file->source.refuse("changed while it was read");
        const auto [place, end] = places_within(selection[0], n, 1);
        read_page(file->source, tiff, page, place < end ? selection[1] : Positions{}, selection[2],
                  values.data() + place * page_size);
      }
    } catch (const std::exception&) {
      faults[run] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
  return values;
}

}  // namespace heptad::input
