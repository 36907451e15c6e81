#include "discretization/geometry/polyhedron.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

namespace heptad {
namespace {

constexpr Count triangles_in_a_leaf = 4;

// Filled holes may make up this share of the area.
constexpr double largest_holes = 0.1;

Bounds bounds_of(std::span<const SurfaceTriangle> triangles) {
  Bounds bounds = no_bounds;
  for (const SurfaceTriangle& triangle : triangles) {
    for (const Point& corner : triangle) bounds = hull_of(bounds, bounds_at(corner));
  }
  return bounds;
}

double volume_within(std::span<const SurfaceTriangle> triangles) {
  double sum = 0;
  for (const SurfaceTriangle& triangle : triangles)
    sum += dot(area_vector(triangle), triangle[0] - triangles[0][0]);
  return sum / 6;
}

double area_of(std::span<const SurfaceTriangle> triangles) {
  double sum = 0;
  for (const SurfaceTriangle& triangle : triangles) sum += length_of(area_vector(triangle));
  return sum / 2;
}

void turn_over(std::vector<SurfaceTriangle>& triangles) {
  for (SurfaceTriangle& triangle : triangles) std::swap(triangle[1], triangle[2]);
}

// Disjoint sets in which each element also knows whether it is reversed relative to its root.
class OrientedSets {
 public:
  explicit OrientedSets(std::size_t count) : parent_(count), is_reversed_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::pair<int, bool> root_of(int n) {
    bool is_reversed = false;
    for (; parent_[n] != n; n = parent_[n]) {
      is_reversed_[n] ^= is_reversed_[parent_[n]];
      parent_[n] = parent_[parent_[n]];
      is_reversed = is_reversed != (is_reversed_[n] != 0);
    }
    return {n, is_reversed};
  }

  void unite(int a, int b, bool are_opposed = false) {
    const auto [root_a, reversed_a] = root_of(a);
    const auto [root_b, reversed_b] = root_of(b);
    if (root_a == root_b) return;
    parent_[std::max(root_a, root_b)] = std::min(root_a, root_b);
    is_reversed_[std::max(root_a, root_b)] = (reversed_a != reversed_b) != are_opposed ? 1 : 0;
  }

 private:
  std::vector<int> parent_;
  std::vector<std::uint8_t> is_reversed_;
};

// Triangles that share their corners. Corners are one if they agree to 2^-21 of the part's size.
class WeldedSurface {
 public:
  explicit WeldedSurface(const std::vector<SurfaceTriangle>& triangles) {
    const Bounds box = bounds_of(triangles);
    const double size = std::max({box[0].length(), box[1].length(), box[2].length(), 1e-300});
    const int bits = std::bit_width(4 * triangles.size());
    std::vector<int> table(std::size_t{1} << bits, -1);  // a hash table with linear probing
    std::vector<std::uint64_t> keys;
    const auto vertex_at = [&](const Point& p) {
      std::uint64_t key = 0;
      for (int a = 0; a < 3; ++a)
        key = key << 21U | static_cast<std::uint64_t>((p[a] - box[a].from) / size * 2097150 + 0.37);
      std::size_t slot = key * 0x9e3779b97f4a7c15U >> (64 - bits);
      while (table[slot] >= 0 && keys[table[slot]] != key) slot = (slot + 1) % table.size();
      if (table[slot] < 0) {
        table[slot] = static_cast<int>(keys.size());
        keys.push_back(key);
        vertices_.push_back(p);
      }
      return table[slot];
    };
    faces_.reserve(triangles.size());
    for (const SurfaceTriangle& triangle : triangles) {
      const Face face{vertex_at(triangle[0]), vertex_at(triangle[1]), vertex_at(triangle[2])};
      if (face[0] != face[1] && face[1] != face[2] && face[2] != face[0]) faces_.push_back(face);
    }
    list_edges();
  }

  // Turns the minority of each patch, in which every edge joins two triangles, to agree with the majority.
  void orient() {
    OrientedSets patches(faces_.size());
    visit_edges([&](std::span<const Edge> same) {
      if (same.size() == 2) patches.unite(same[0].face, same[1].face, same[0].direction == same[1].direction);
    });
    std::vector<int> votes(faces_.size());
    for (int n = 0; n < std::ssize(faces_); ++n) {
      const auto [root, is_reversed] = patches.root_of(n);
      votes[root] += is_reversed ? 1 : -1;
    }
    bool has_turned = false;
    for (int n = 0; n < std::ssize(faces_); ++n) {
      const auto [root, is_reversed] = patches.root_of(n);
      if (is_reversed == (votes[root] > 0)) continue;
      std::swap(faces_[n][1], faces_[n][2]);
      has_turned = true;
    }
    if (has_turned) list_edges();
  }

  // Closes each simple loop of open edges by a fan around its centre. Returns the number of loops.
  int fill_holes(std::vector<SurfaceTriangle>& fans) {
    std::multimap<int, int> open;  // from one corner to the next around a hole
    visit_edges([&](std::span<const Edge> same) {
      int excess = 0;
      for (const Edge& edge : same) excess += edge.direction;
      for (int n = 0; n < std::abs(excess); ++n)
        open.emplace(same[0].ends[excess > 0 ? 1 : 0], same[0].ends[excess > 0 ? 0 : 1]);
    });
    int holes = 0;
    std::vector<int> path;
    std::vector<bool> is_on_path(vertices_.size());
    while (!open.empty()) {
      const auto edge = path.empty() ? open.begin() : open.find(path.back());
      if (path.empty()) is_on_path[path.emplace_back(edge->first)] = true;
      const int next = open.extract(edge).mapped();
      if (!is_on_path[next]) {
        is_on_path[path.emplace_back(next)] = true;
        continue;
      }
      const auto start = std::ranges::find(path | std::views::reverse, next).base() - 1;
      add_fan({start, path.end()}, fans);
      ++holes;
      const auto rest = start == path.begin() ? start : start + 1;
      for (auto corner = rest; corner != path.end(); ++corner) is_on_path[*corner] = false;
      path.erase(rest, path.end());
    }
    if (holes > 0) list_edges();
    return holes;
  }

  std::vector<std::vector<SurfaceTriangle>> shells() const {
    OrientedSets joined(faces_.size());
    visit_edges([&](std::span<const Edge> same) {
      for (const Edge& edge : same.subspan(1)) joined.unite(same[0].face, edge.face);
    });
    std::vector<std::vector<SurfaceTriangle>> shells;
    std::vector<std::size_t> sizes(faces_.size());
    for (int n = 0; n < std::ssize(faces_); ++n) ++sizes[joined.root_of(n).first];
    std::vector<std::size_t> shell_of(faces_.size());
    for (int n = 0; n < std::ssize(faces_); ++n) {
      const int root = joined.root_of(n).first;
      if (root == n) shell_of[n] = shells.size();
      if (root == n) shells.emplace_back().reserve(sizes[n]);
      if (const SurfaceTriangle t = triangle_of(faces_[n]); length_of(area_vector(t)) > 0)
        shells[shell_of[root]].push_back(t);
    }
    std::erase_if(shells, [](const auto& shell) { return shell.empty(); });
    return shells;
  }

 private:
  using Face = std::array<int, 3>;

  struct Edge {
    std::array<int, 2> ends;  // the lower number first
    int face;
    int direction;  // 1 if the face runs from the first end to the second, or else -1
  };

  SurfaceTriangle triangle_of(const Face& face) const {
    return {vertices_[face[0]], vertices_[face[1]], vertices_[face[2]]};
  }

  void add_fan(std::span<const int> loop, std::vector<SurfaceTriangle>& fans) {
    Point centre{};
    for (const int corner : loop) centre = centre + (1.0 / loop.size()) * vertices_[corner];
    vertices_.push_back(centre);
    for (std::size_t n = 0; n < loop.size(); ++n)
      fans.push_back(triangle_of(faces_.emplace_back(
          Face{loop[n], loop[(n + 1) % loop.size()], static_cast<int>(vertices_.size()) - 1})));
  }

  // A counting sort by the first end leaves only a few edges to be sorted by the second.
  void list_edges() {
    std::vector<std::size_t> next(vertices_.size() + 1);
    for (const Face& face : faces_) {
      for (int n = 0; n < 3; ++n) ++next[std::min(face[n], face[(n + 1) % 3]) + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    edges_.resize(next.back());
    for (int f = 0; f < std::ssize(faces_); ++f) {
      for (int n = 0; n < 3; ++n) {
        const auto [lower, upper] = std::minmax(faces_[f][n], faces_[f][(n + 1) % 3]);
        edges_[next[lower]++] = {{lower, upper}, f, lower == faces_[f][n] ? 1 : -1};
      }
    }
#pragma omp parallel for if (vertices_.size() > 10000)
    for (std::size_t v = 0; v < vertices_.size(); ++v) {
      std::sort(edges_.begin() + (v == 0 ? 0 : next[v - 1]), edges_.begin() + next[v],
                [](const Edge& a, const Edge& b) { return a.ends[1] < b.ends[1]; });
    }
  }

  // Calls `use` with the edges of all the triangles that share two corners.
  template <class Use>
  void visit_edges(Use use) const {
    for (auto first = edges_.begin(); first != edges_.end();) {
      const auto last =
          std::find_if(first, edges_.end(), [&](const Edge& edge) { return edge.ends != first->ends; });
      use(std::span(std::exchange(first, last), last));
    }
  }

  std::vector<Point> vertices_;
  std::vector<Face> faces_;
  std::vector<Edge> edges_;
};

}  // namespace

Polyhedron::Polyhedron(std::vector<SurfaceTriangle> triangles, const SourceLocation& location) {
  WeldedSurface surface(triangles);
  triangles = {};
  surface.orient();
  std::vector<SurfaceTriangle> fans;
  filled_holes_ = surface.fill_holes(fans);
  std::vector<std::vector<SurfaceTriangle>> shells = surface.shells();
  for (std::vector<SurfaceTriangle>& shell : shells) {
    if (volume_within(shell) < 0) turn_over(shell);
  }
  turn_cavities(shells);
  if (shells.size() == 1) std::swap(triangles_, shells.front());
  for (const std::vector<SurfaceTriangle>& shell : shells)
    triangles_.insert(triangles_.end(), shell.begin(), shell.end());
  const double whole_area = area();
  if (area_of(fans) > largest_holes * whole_area) {
    location.refuse(
        fmt::format("the surface is open: holes make up {:.0f} % of it, and at most {:.0f} % are filled; "
                    "export the part as a closed solid",
                    100 * area_of(fans) / whole_area, 100 * largest_holes));
  }
  if (!(volume() > 1e-9 * std::pow(whole_area, 1.5)))
    location.refuse("the triangles enclose no volume; export the part as a closed solid");
  build_hierarchy();
}

double Polyhedron::volume() const { return volume_within(triangles_); }
double Polyhedron::area() const { return area_of(triangles_); }

// A shell that lies wholly within an odd number of others is a cavity.
void Polyhedron::turn_cavities(std::vector<std::vector<SurfaceTriangle>>& shells) {
  if (shells.size() < 2) return;
  std::vector<Bounds> boxes(shells.size());
  std::ranges::transform(shells, boxes.begin(), [](const auto& shell) { return bounds_of(shell); });
  const auto fits_within = [&](std::size_t inner, std::size_t outer) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int a) {
      return boxes[inner][a].from > boxes[outer][a].from && boxes[inner][a].to < boxes[outer][a].to;
    });
  };
  std::vector<bool> is_cavity(shells.size());
  for (std::size_t outer = 0; outer < shells.size(); ++outer) {
    std::optional<Polyhedron> solid;
    for (std::size_t inner = 0; inner < shells.size(); ++inner) {
      if (!fits_within(inner, outer)) continue;
      if (!solid) solid = Polyhedron(shells[outer]);
      if (std::ranges::all_of(shells[inner],
                              [&](const SurfaceTriangle& t) { return solid->view().contains(t[0]); }))
        is_cavity[inner].flip();
    }
  }
  for (std::size_t n = 0; n < shells.size(); ++n) {
    if (is_cavity[n]) turn_over(shells[n]);
  }
}

// Each node halves its triangles along the axis on which their centroids spread most.
void Polyhedron::build_hierarchy() {
  const Count count = std::ssize(triangles_);
  const auto leaves = static_cast<Count>(std::bit_ceil<std::size_t>(divide_up(count, triangles_in_a_leaf)));
  std::vector<std::pair<std::array<float, 3>, int>> centroids(count);
  for (Count n = 0; n < count; ++n) {
    const Point sum = triangles_[n][0] + triangles_[n][1] + triangles_[n][2] - 3 * triangles_[0][0];
    centroids[n] = {{static_cast<float>(sum[0]), static_cast<float>(sum[1]), static_cast<float>(sum[2])},
                    static_cast<int>(n)};
  }
  for (Count width = 1; width < leaves; width *= 2) {
#pragma omp parallel for if (count > 10000)
    for (Count n = 0; n < width; ++n) {
      const auto at = [&](Count half) { return centroids.begin() + count * (2 * n + half) / (2 * width); };
      Bounds box = no_bounds;
      for (auto each = at(0); each < at(2); ++each)
        box = hull_of(box, bounds_at({each->first[0], each->first[1], each->first[2]}));
      const int axis = axis_of(side_along({box[0].length(), box[1].length(), box[2].length()}));
      std::nth_element(at(0), at(1), at(2),
                       [=](const auto& a, const auto& b) { return a.first[axis] < b.first[axis]; });
    }
  }
  const std::vector<SurfaceTriangle> unsorted = triangles_;
  nodes_.resize(2 * leaves);
#pragma omp parallel for if (count > 10000)
  for (Count leaf = 0; leaf < leaves; ++leaf) {
    const Count first = count * leaf / leaves;
    const Count last = count * (leaf + 1) / leaves;
    for (Count n = first; n < last; ++n) triangles_[n] = unsorted[centroids[n].second];
    nodes_[leaves + leaf] = bounds_of(std::span(triangles_).subspan(first, last - first));
  }
  for (Count node = leaves - 1; node > 0; --node)
    nodes_[node] = hull_of(nodes_[2 * node], nodes_[2 * node + 1]);
}

}  // namespace heptad
