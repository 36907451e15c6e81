// Values on a box in natural order, with up to four ghost layers. Kernels use views, in global indices.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

template <class T>
struct View {
  T* data = nullptr;
  Count offset = 0;
  Count row = 0;
  Count plane = 0;

  HEPTAD_KERNEL T& operator[](Index c) const { return data[offset + c.j * row + c.k * plane + c.i]; }

  bool has_ghosts_along(int axis) const { return axis == 0 || (axis == 1 ? row : plane) != 0; }

  // Returns a view of these values in which `origin` has the index (0, 0, 0).
  View from(Index origin) const {
    return {data, offset + origin.j * row + origin.k * plane + origin.i, row, plane};
  }
};

using In = View<const double>;
using Out = View<double>;

// Rows start on multiples of four values, and long ones on sixteen, a line of a GPU's cache. Along y or z,
// a box one cell thick stores no ghosts: its stride is 0, so that a cell is its own neighbour and differences
// across that axis vanish.
class Layout {
 public:
  Layout() = default;
  // Along the axes that `thick` names, ghosts are stored even beside a single cell.
  explicit Layout(Box box, int ghosts = 1, std::array<bool, 3> thick = {}) : box_(box) {
    const Count alignment = box.extent(0) < 384 ? 4 : 16;
    const auto is_flat = [&](int axis) { return box.extent(axis) == 1 && !thick[axis]; };
    const auto stored = [&](int axis) { return is_flat(axis) ? 1 : box.extent(axis) + 2 * ghosts; };
    const Count pitch = divide_up<Count>(box.extent(0) + 2 * ghosts, alignment) * alignment;
    row_ = is_flat(1) ? 0 : pitch;
    plane_ = is_flat(2) ? 0 : pitch * stored(1);
    offset_ = alignment - box.lo.i + (ghosts - box.lo.j) * row_ + (ghosts - box.lo.k) * plane_;
    size_ = alignment + pitch * stored(1) * stored(2);
  }

  // A layout without ghosts or padding, which numbers the cells as a general matrix does.
  static Layout plain(Box box) {
    Layout layout(box);
    layout.row_ = box.extent(0);
    layout.plane_ = layout.row_ * box.extent(1);
    layout.offset_ = -(box.lo.i + box.lo.j * layout.row_ + box.lo.k * layout.plane_);
    layout.size_ = box.size();
    return layout;
  }

  // The same storage, with the roles of y and z swapped.
  Layout exchanged() const {
    Layout layout = *this;
    std::swap(layout.box_.lo.j, layout.box_.lo.k);
    std::swap(layout.box_.hi.j, layout.box_.hi.k);
    std::swap(layout.row_, layout.plane_);
    return layout;
  }

  const Box& box() const { return box_; }

  // The number of values stored, ghosts and padding included.
  Count size() const { return size_; }
  Count row() const { return row_; }
  Count plane() const { return plane_; }

  template <class T>
  View<T> view(T* data) const {
    return {data, offset_, row_, plane_};
  }

 private:
  Box box_;
  Count offset_ = 0;
  Count row_ = 0;
  Count plane_ = 0;
  Count size_ = 0;
};

// Downloads the cells of a box, without ghosts or padding, in the order [z][y][x].
template <class T>
std::vector<T> cells_to_host(Context& context, const Box& box, View<const T> stored) {
  std::vector<T> values = host_vector<T>(box.size());
  const int width = box.extent(0);
  context.download_rows(
      values.data(), values.empty() ? 0 : values.size() / width, width * sizeof(T),
      [&](std::size_t row) { return &stored[box.cell(static_cast<unsigned>(row * width))]; });
  return values;
}

template <class T = double>
class Field {
 public:
  Field() = default;
  Field(Context& context, const Layout& layout) : layout_(layout), values_(context, layout_.size()) {}
  Field(Context& context, Box box) : Field(context, Layout(box)) {}
  Field(Context& context, Box box, std::span<const T> cells) : Field(context, box) {
    std::vector<T> stored(layout_.size());
    for (unsigned n = 0; n < box.size(); n += box.extent(0))
      std::copy_n(&cells[n], box.extent(0), &layout_.view(stored.data())[box.cell(n)]);
    values_.upload(stored);
  }

  explicit operator bool() const { return values_.data() != nullptr; }
  const Layout& layout() const { return layout_; }
  const Box& box() const { return layout_.box(); }

  View<const T> in() const { return layout_.view(values_.data()); }
  View<T> out() { return layout_.view(values_.data()); }

  // The whole storage, for solvers that see flat vectors.
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  void clear() { values_.clear(); }

  std::vector<T> storage_to_host() const { return values_.to_host(); }

  std::vector<T> to_host() const { return cells_to_host(values_.context(), box(), in()); }

 private:
  Layout layout_;
  Buffer<T> values_;
};

}  // namespace heptad
