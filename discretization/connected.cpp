#include "discretization/connected.hpp"

namespace heptad {

void for_each_connected_part(const Grid& grid, std::vector<bool> members,
                             const std::function<void(const std::vector<unsigned>&)>& visit) {
  const Box box = grid.box();
  std::vector<unsigned> part;
  const auto take = [&](Index c) {
    const auto n = static_cast<unsigned>(c.i + box.hi.i * (c.j + Count{box.hi.j} * c.k));
    if (members[n]) part.push_back(n);
    members[n] = false;
  };
  for (unsigned first = 0; first < members.size(); ++first) {
    if (!members[first]) continue;
    part.clear();
    take(box.cell(first));
    for (std::size_t next = 0; next < part.size();) {
      const Index c = box.cell(part[next++]);
      for (int side = 0; side < side_count; ++side) {
        const int axis = side / 2;
        const int length = box.extent(axis);
        const int beyond = c[axis] + (side % 2 == 0 ? -1 : 1);
        if (grid.axes[axis].periodic || (beyond >= 0 && beyond < length))
          take(c.with(axis, (beyond + length) % length));
      }
    }
    visit(part);
  }
}

}  // namespace heptad
