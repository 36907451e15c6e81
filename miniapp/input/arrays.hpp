// Arrays that stand for physical values, and how their axes are laid on the grid's.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "discretization/schema/sections.hpp"

namespace heptad::input {

// The data files of a case, by the key that names each.
using DataFiles = std::map<std::string, std::filesystem::path>;

// Reads the data files of a case. Relative paths start from the given folder.
class FileSource final : public DataSource {
 public:
  explicit FileSource(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Makes every path in the tree absolute, and gives each array its values. Given a block, it reads only what
  // lies in that block and in the cells that touch it.
  DataFiles load(Value& root, const Grid& grid, const std::optional<Box>& block,
                 bool accepts_mirror_image) const;

  // Reads the file of an entry of `tables`.
  TimeSeries table(const Value& entry) const;

  std::shared_ptr<const Polyhedron> part(const Value& keys) const override;
  Index extents(const Value& keys) const override;
  Point voxel_proportions(const Value& keys) const override;
  std::vector<Point> points(const std::filesystem::path& file, const Grid& grid, int most,
                            const SourceLocation& location) const override;
  std::vector<Samples> samples(const std::filesystem::path& file, const std::vector<int>& columns,
                               const SourceLocation& location) const override;
  Samples zero_curve(const std::filesystem::path& file, const YearsTo& years_to,
                     const SourceLocation& location) const override;

 private:
  std::filesystem::path folder_;
  mutable std::map<std::string, std::shared_ptr<const Polyhedron>> parts_;  // by the key that describes each
};

}  // namespace heptad::input
