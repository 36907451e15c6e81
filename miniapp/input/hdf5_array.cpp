// Reads an HDF5 dataset as an array.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "miniapp/input/hdf5_attributes.hpp"
#include "solvers/base/spelling.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::input {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;

fs::path file_holding(hid_t object) {
  return name_from([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

// Returns the innermost cause of the HDF5 call that has just failed.
std::string last_error() {
  std::string cause;
  const auto take = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take, &cause);
  return cause;
}

void refuse_if_too_new(const ArraySource& source, const std::string& cause) {
  if (cause.find("version") == std::string::npos) return;
  source.refuse(
      fmt::format("is in a format too new for this heptad's HDF5 {}.{} ({}); h5py writes an older one unless "
                  "it is given `libver`",
                  H5_VERS_MAJOR, H5_VERS_MINOR, cause));
}

// Lists the datasets that are not coordinates of others. A dataset that cannot be opened is listed too, so
// that no other is read in its place.
std::vector<std::string> arrays_in(hid_t file) {
  std::vector<std::string> names;
  const auto visit = [](hid_t group, const char* name, const H5L_info_t* link, void* found) {
    const Handle object(H5Oopen(group, name, H5P_DEFAULT));
    if (*object < 0 ? link->type != H5L_TYPE_SOFT
                    : H5Iget_type(*object) == H5I_DATASET && !is_dimension_scale(*object))
      static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + name);
    return herr_t{0};
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &names);
  return names.empty() ? hdf5::datasets_in(file) : names;
}

void refuse_if_external_link(const ArraySource& source, hid_t file, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL) return;
  std::vector<char> packed(link.u.val_size);
  const char* other_file = "";
  const char* object = "";
  H5Lget_val(file, name.c_str(), packed.data(), packed.size(), H5P_DEFAULT);
  H5Lunpack_elink_val(packed.data(), packed.size(), nullptr, &other_file, &object);
  source.refuse(fmt::format("has {} as a link to {} in {}, which cannot be opened; put that file beside it",
                            excerpt(name), object, other_file));
}

// HDF5 1.10 opens the files that a dataset refers to with the default properties, and not with those of its
// own file. It reads a source that it cannot lock as zeros.
hid_t open_without_locks(const fs::path& file) {
#if H5_VERSION_GE(1, 10, 7)
  H5Pset_file_locking(H5P_FILE_ACCESS_DEFAULT, false, true);
#endif
  return hdf5::open(file);
}

hid_t open_dataset(const ArraySource& source) {
  const Handle file(open_without_locks(source.file));
  if (*file < 0) {
    refuse_if_too_new(source, last_error());
    source.refuse("is damaged HDF5, or another program is still writing it");
  }
  const auto held = [&] {
    const std::vector<std::string> names = arrays_in(*file);
    return names.empty() ? "no dataset" : listing({names.begin(), names.end()}, "and");
  };
  const std::vector<std::string> names = source.dataset ? std::vector{*source.dataset} : arrays_in(*file);
  if (names.size() != 1) source.refuse("needs `dataset`; it holds " + held());
  const std::string& name = names[0];
  if (const hid_t dataset = H5Dopen2(*file, name.c_str(), H5P_DEFAULT); dataset >= 0) return dataset;

  const std::string cause = last_error();
  refuse_if_too_new(source, cause);
  refuse_if_external_link(source, *file, name);
  if (H5Lexists(*file, name.c_str(), H5P_DEFAULT) <= 0 ||
      *Handle(H5Gopen2(*file, name.c_str(), H5P_DEFAULT)) >= 0)
    source.refuse(fmt::format("has no dataset {}; it holds {}", excerpt(name), held()));
  source.refuse(fmt::format("has {}, but it is damaged, or a link to nothing ({})", excerpt(name), cause));
}

// Follows a dataset to the files that store its numbers, and refuses it if any are missing.
class Storage {
 public:
  Storage(const ArraySource& source, hid_t dataset) : source_(source) { follow(dataset); }

  const std::vector<fs::path>& other_files() const { return other_files_; }

  // The values that stand in the gaps between the sources of a virtual dataset.
  const std::vector<double>& gap_fill_values() const { return gap_fill_values_; }

 private:
  void add_file(const fs::path& file) {
    std::error_code error;
    if (known_.insert(file).second && !fs::equivalent(file, source_.file, error))
      other_files_.push_back(file);
  }

  void follow(hid_t dataset) {
    const fs::path file = fs::weakly_canonical(file_holding(dataset));
    const std::string name = path_of(dataset);
    const auto [is_done, is_new] = followed_.emplace(std::pair(file, name), false);
    if (!is_new && !is_done->second)
      source_.refuse("is a virtual dataset that is its own source; write it again");
    if (!is_new) return;
    add_file(file);
    const Handle creation(H5Dget_create_plist(dataset));
    const hssize_t count = H5Sget_simple_extent_npoints(*Handle(H5Dget_space(dataset)));
    // A fill value alone makes a constant array, but netCDF gives one to every variable.
    const bool is_constant = chosen_fill_value(dataset) && H5Aexists(dataset, "DIMENSION_LIST") <= 0;
    if (H5Pget_layout(*creation) == H5D_VIRTUAL) {
      follow_sources(dataset, *creation, count);
    } else if (H5Pget_external_count(*creation) > 0) {
      follow_raw_files(dataset, *creation, count);
    } else if (count > 0 && H5Dget_storage_size(dataset) == 0 && !is_constant) {
      source_.refuse(
          fmt::format("has the dataset {}, but nothing was ever written to it; write it again", name));
    }
    is_done->second = true;
  }

  // Opens the source of a virtual dataset as HDF5 will: from the same places, with the same properties.
  static hid_t open_source(hid_t dataset, const fs::path& stated) {
    const fs::path own = file_holding(dataset);
    if (stated == ".") return H5Iget_file_id(dataset);
    const Handle properties(H5Fget_access_plist(*Handle(H5Iget_file_id(dataset))));
    const fs::path relative = stated.is_absolute() ? stated.filename() : stated;
    const Handle access(H5Dget_access_plist(dataset));
    const fs::path prefix =
        name_from([&](char* text, std::size_t size) { return H5Pget_virtual_prefix(*access, text, size); });
    const fs::path first = stated.is_absolute() ? stated : fs::path();
    for (const fs::path& place :
         {first, prefix.empty() ? prefix : prefix / relative, own.parent_path() / relative, relative}) {
      if (std::error_code error; fs::exists(place, error))
        return H5Fopen(place.c_str(), H5F_ACC_RDONLY, *properties);
    }
    return H5I_INVALID_HID;
  }

  // Returns how many numbers a source gives to a virtual dataset, or nothing if the source is too short.
  static std::optional<hssize_t> count_mapped(hid_t creation, std::size_t n, hid_t part) {
    const Handle held(H5Dget_space(part));
    const Handle taken(H5Pget_virtual_srcspace(creation, n));
    const hssize_t mapped = H5Sget_select_npoints(*Handle(H5Pget_virtual_vspace(creation, n)));
    // A mapping without an end takes whatever its source holds.
    if (mapped < 0) return H5Sget_simple_extent_npoints(*held);
    const hdf5::Shape shape = hdf5::shape_of(*held);
    hdf5::Shape first(H5S_MAX_RANK);
    hdf5::Shape last(H5S_MAX_RANK);
    if (H5Sget_select_type(*taken) == H5S_SEL_HYPERSLABS)
      H5Sget_select_bounds(*taken, first.data(), last.data());
    const bool is_held = mapped <= H5Sget_simple_extent_npoints(*held) &&
                         std::equal(shape.begin(), shape.end(), last.begin(), std::greater{});
    return is_held ? std::optional(mapped) : std::nullopt;
  }

  void follow_sources(hid_t dataset, hid_t creation, hssize_t count) {
    std::size_t sources = 0;
    H5Pget_virtual_count(creation, &sources);
    for (std::size_t n = 0; n < sources; ++n) {
      const std::string file = name_from(
          [&](char* text, std::size_t size) { return H5Pget_virtual_filename(creation, n, text, size); });
      const std::string name = name_from(
          [&](char* text, std::size_t size) { return H5Pget_virtual_dsetname(creation, n, text, size); });
      if ((file + name).find("%b") != std::string::npos)
        source_.refuse(
            "is a virtual dataset of a growing series of sources; copy its numbers into a plain dataset");
      const Handle part(H5Dopen2(*Handle(open_source(dataset, file)), name.c_str(), H5P_DEFAULT));
      if (*part < 0) {
        source_.refuse(
            fmt::format("is a virtual dataset whose source, {} in {}, is missing or cannot be opened; put "
                        "that file beside it",
                        name, file));
      }
      follow(*part);
      const std::optional<hssize_t> mapped = count_mapped(creation, n, *part);
      if (!mapped)
        source_.refuse(fmt::format(
            "is a virtual dataset whose source, {} in {}, is cut short; write it again", name, file));
      count -= *mapped;
    }
    if (count <= 0) return;
    const std::optional<double> fill = chosen_fill_value(dataset);
    if (!fill)
      source_.refuse(fmt::format(
          "is a virtual dataset with no source for {} of its numbers; map them too, or give it a fill value",
          count));
    gap_fill_values_.push_back(*fill);
  }

  void follow_raw_files(hid_t dataset, hid_t creation, hssize_t count) {
    const Handle access(H5Dget_access_plist(dataset));
    const fs::path prefix =
        name_from([&](char* text, std::size_t size) { return H5Pget_efile_prefix(*access, text, size); });
    hsize_t left = count * H5Tget_size(*Handle(H5Dget_type(dataset)));
    for (int n = 0; left > 0 && n < H5Pget_external_count(creation); ++n) {
      std::array<char, 4096> name{};
      off_t offset = 0;
      hsize_t bytes = 0;
      H5Pget_external(creation, n, name.size() - 1, name.data(), &offset, &bytes);
      bytes = std::min(bytes, left);
      left -= bytes;
      const fs::path file = fs::absolute(prefix / name.data());
      add_file(file);
      if (std::error_code error; fs::file_size(file, error) < offset + bytes || error) {
        source_.refuse(fmt::format(
            "keeps its numbers in {}, which is {}", file.string(),
            error ? "missing; HDF5 looks for it from the current folder, or from HDF5_EXTFILE_PREFIX"
                  : "cut short; write it again"));
      }
    }
  }

  const ArraySource& source_;
  // Whether each dataset, by its file and its name, has been followed to its end.
  std::map<std::pair<fs::path, std::string>, bool> followed_;
  std::set<fs::path> known_;
  std::vector<fs::path> other_files_;
  std::vector<double> gap_fill_values_;
};

// HDF5 keeps every source of a virtual dataset open, and reads as zeros those beyond the limit on open files.
void allow_open_files(const ArraySource& source, std::size_t count) {
  const rlim_t needed = count + 256;
  rlimit limit{};
  if (count == 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return;
  limit.rlim_cur = needed;
  if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  source.refuse(
      fmt::format("has its numbers in {} files, too many to open at once; raise `ulimit -n` to {}, or copy "
                  "them into a plain dataset",
                  count, needed));
}

// Selects by subtracting each axis's gaps from the whole, since they are far fewer than the blocks between.
bool select_in(hid_t space, const Selection& selection) {
  const hdf5::Shape shape = hdf5::shape_of(space);
  bool good = true;
  for (std::size_t axis = selection.size(); axis-- > 0;) {
    hdf5::Shape start(shape.size());
    hdf5::Shape count = shape;
    const auto cut_before = [&](hsize_t position) {
      count[axis] = position - start[axis];
      if (count[axis] > 0)
        good &=
            H5Sselect_hyperslab(space, H5S_SELECT_NOTB, start.data(), nullptr, count.data(), nullptr) >= 0;
      start[axis] = position + 1;
    };
    std::ranges::for_each(selection[axis], cut_before);
    cut_before(shape[axis]);
  }
  return good;
}

// Reads the selection into the space `to`, at `corner`. An axis with two runs is read one run at a time,
// since HDF5 copies a block out of chunks ten times faster than any other shape. More runs are read together,
// or each chunk would be decoded many times.
bool read_into(hid_t dataset, Selection selection, hid_t to, hdf5::Shape corner, double* values) {
  hdf5::Shape count;
  for (std::size_t axis = 0; axis < selection.size(); ++axis) {
    std::vector<Count>& positions = selection[axis];
    const auto gap = std::ranges::adjacent_find(positions, [](Count a, Count b) { return b > a + 1; });
    if (gap != positions.end() && positions.back() - gap[1] == positions.end() - gap - 2) {
      Selection before = selection;
      before[axis].assign(positions.begin(), gap + 1);
      if (!read_into(dataset, before, to, corner, values)) return false;
      corner[axis] += before[axis].size();
      positions.erase(positions.begin(), gap + 1);
    }
    count.push_back(positions.size());
  }
  const hdf5::Handle from(H5Dget_space(dataset));
  return select_in(*from, selection) &&
         H5Sselect_hyperslab(to, H5S_SELECT_SET, corner.data(), nullptr, count.data(), nullptr) >= 0 &&
         H5Dread(dataset, H5T_NATIVE_DOUBLE, to, *from, H5P_DEFAULT, values) >= 0;
}

bool read_dataset(hid_t dataset, const Selection& selection, double* values) {
  if (selection.empty())
    return H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  hdf5::Shape part;
  for (const std::vector<Count>& positions : selection) part.push_back(positions.size());
  const hdf5::Handle to(H5Screate_simple(static_cast<int>(part.size()), part.data(), nullptr));
  return read_into(dataset, selection, *to, hdf5::Shape(part.size()), values);
}

[[noreturn]] void refuse_as_unreadable(const ArraySource& source, hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int n = 0; n < H5Pget_nfilters(*creation); ++n) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(*creation, n, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    source.refuse(
        fmt::format("is compressed with {} (filter {}), which HDF5 lacks here; save it with gzip, or name "
                    "the folder of the filter's plugin in HDF5_PLUGIN_PATH",
                    excerpt(name.data()), filter));
  }
  const H5T_class_t kind = H5Tget_class(*Handle(H5Dget_type(dataset)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    source.refuse("holds complex numbers, text or records; expected a dataset of real or whole numbers");
  source.refuse("cannot be read: the dataset is damaged");
}

}  // namespace

bool holds_hdf5(const fs::path& file) {
  hdf5::prepare();
  return H5Fis_hdf5(file.c_str()) > 0;
}

ArrayFile open_hdf5(const ArraySource& source) {
  const auto dataset = std::make_shared<Handle>(open_dataset(source));
  const hdf5::Shape shape = hdf5::shape_of(*Handle(H5Dget_space(**dataset)));
  const Extents extents(shape.begin(), shape.end());
  ArrayFile array{extents, false, [&source, dataset, extents](const Selection& selection) {
                    std::vector<double> values = host_vector<double>(selected_count(extents, selection));
                    if (!read_dataset(**dataset, selection, values.data()))
                      refuse_as_unreadable(source, **dataset);
                    return values;
                  }};
  heed_attributes(**dataset, array);
  const Storage storage(source, **dataset);
  array.other_files = storage.other_files();
  allow_open_files(source, array.other_files.size());
  std::ranges::copy(storage.gap_fill_values(), std::back_inserter(array.packing.fill_values));
  return array;
}

}  // namespace heptad::input
