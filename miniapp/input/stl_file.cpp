#include "miniapp/input/stl_file.hpp"

#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/Importer.hpp>
#include <numbers>

#include "postprocess/files/files.hpp"

namespace heptad::input {
namespace {

// A binary file has 84 bytes, and then 50 for each triangle. No triangle takes fewer in ASCII.
constexpr std::uintmax_t max_stl_bytes = 84 + 50 * max_triangles;

std::vector<SurfaceTriangle> read_triangles(const std::filesystem::path& file,
                                            const SourceLocation& location) {
  std::error_code fault;
  const std::uintmax_t size = std::filesystem::file_size(file, fault);
  if (fault) location.refuse(fmt::format("cannot read {}: {}", file.string(), fault.message()));
  if (size > max_stl_bytes) {
    location.refuse(
        fmt::format("{} has {} bytes; at most {} are accepted, which hold {} triangles in binary, so export "
                    "the part more coarsely",
                    file.string(), size, max_stl_bytes, max_triangles));
  }
  const std::string bytes = read_text(file);
  Assimp::Importer importer;
  const aiScene* const scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "stl");
  std::vector<SurfaceTriangle> triangles;
  for (const aiMesh* mesh :
       scene != nullptr ? std::span(scene->mMeshes, scene->mNumMeshes) : std::span<aiMesh*>()) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      SurfaceTriangle& triangle = triangles.emplace_back();
      for (unsigned n = 0; n < std::min(face.mNumIndices, 3U); ++n) {
        const aiVector3D& corner = mesh->mVertices[face.mIndices[n]];
        triangle[n] = {corner.x, corner.y, corner.z};
      }
    }
  }
  if (triangles.empty())
    location.refuse(
        fmt::format("{} holds no triangles, or is cut short or damaged; expected a binary or ASCII STL file",
                    file.string()));
  return triangles;
}

// Quarter turns are exact, so that faces along the axes stay there.
std::array<double, 2> cosine_and_sine(double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  if (std::fmod(degrees, 90) == 0) return {std::round(std::cos(angle)), std::round(std::sin(angle))};
  return {std::cos(angle), std::sin(angle)};
}

}  // namespace

std::shared_ptr<const Polyhedron> read_part(const std::filesystem::path& file, const Value& keys) {
  const auto vector_of = [&](std::string_view key) {
    const Value* const list = keys.find(key);
    return list != nullptr ? Point{list->items[0].number(), list->items[1].number(), list->items[2].number()}
                           : Point{};
  };
  const Point angles = vector_of("rotate");
  const std::array turns{cosine_and_sine(angles[0]), cosine_and_sine(angles[1]), cosine_and_sine(angles[2])};
  const Point shift = vector_of("translate");
  const double scale = keys["scale"].number();

  const SourceLocation& location = keys["file"].location;
  std::vector<SurfaceTriangle> triangles = read_triangles(file, location);
  for (SurfaceTriangle& triangle : triangles) {
    for (Point& corner : triangle) {
      for (int axis = 0; axis < 3; ++axis) {
        double& u = corner[(axis + 1) % 3];
        double& v = corner[(axis + 2) % 3];
        const auto [cosine, sine] = turns[axis];
        std::tie(u, v) = std::pair(cosine * u - sine * v, sine * u + cosine * v);
      }
      for (int a = 0; a < 3; ++a) corner[a] = scale * corner[a] + shift[a];
      if (!(heptad::length_of(corner) < 1e30))
        location.refuse(file.string() +
                        " has a corner that is not finite, or lies beyond 1e30; export it again");
    }
  }
  return std::make_shared<Polyhedron>(std::move(triangles), location);
}

}  // namespace heptad::input
