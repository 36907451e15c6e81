#include "solvers/lines/factors.hpp"

#include <cmath>
#include <vector>

namespace heptad {
namespace {

int stored_rows(const LinePlan& plan) {
  return plan.set.bands == Bands::constant && !plan.set.is_distributed()
             ? std::max(plan.piece_rows(), plan.set.length())
             : 0;
}

// Removes the periodic coupling, stores the correction's column as the right-hand side, returns its weight.
double cut_open(std::vector<Row<>>& rows, bool periodic) {
  Row<>& first = rows.front();
  Row<>& last = rows.back();
  for (Row<>& row : rows) row.rhs = 0;
  double weight = 0;
  if (periodic && rows.size() == 1) {
    first.diagonal += first.lower + first.upper;
  } else if (periodic) {
    weight = -first.lower / first.diagonal;
    first.rhs = -first.diagonal;
    last.rhs = last.upper;
    first.diagonal *= 2;
    last.diagonal -= weight * last.upper;
  }
  first.lower = last.upper = 0;
  return weight;
}

// Returns the least power of two such that the product of that many consecutive shares is always negligible.
int reach_of(std::vector<double> shares) {
  constexpr double negligible = 0x1p-64;
  const auto matters = [](double share) { return !(std::fabs(share) < negligible); };
  int reach = 1;
  for (; std::ranges::any_of(shares, matters); reach *= 2) {
    for (int n = 0; n + reach < std::ssize(shares); ++n) shares[n] *= shares[n + reach];
    shares.resize(std::max<Count>(std::ssize(shares) - reach, 0));
  }
  return reach;
}

}  // namespace

FactoredBands::FactoredBands(Context& context, const LinePlan& plan) {
  const int rows = stored_rows(plan);
  if (rows == 0) return;
  down_ = Buffer<Factors::Down>(context, rows);
  up_ = Buffer<Factors::Up>(context, rows);
  share_of_after_ = Buffer<double>(context, rows);
  coupling_ = Buffer<double>(context, rows);
}

void FactoredBands::factor(const LinePlan& plan, std::span<const Row<>> rows) {
  const int length = plan.set.length();
  const int stored = stored_rows(plan);
  const int chunk_rows = stored / plan.chunks;
  const auto place = [&](int n) { return n % chunk_rows * plan.chunks + n / chunk_rows; };
  std::vector<Factors::Down> down(stored);
  std::vector<Factors::Up> up(stored);
  std::vector<double> share_of_after(stored);
  std::vector<double> coupling(stored);

  std::vector open(rows.begin(), rows.end());
  weight_ = cut_open(open, plan.set.periodic);
  UnitRow<> row{};
  for (int n = 0; n < length; ++n) {
    const double inverse = inverse_of_pivot(open[n].diagonal - open[n].lower * row.c, open[n]);
    if (n % chunk_rows == 0) row.a = -1;
    row = without_before(open[n], row);
    down[place(n)] = {inverse, inverse * open[n].lower};
    up[place(n)] = {-row.a, row.c};
    coupling[place(n)] = row.d;
  }
  double share = 0;
  double after = 0;
  for (int n = length - 1; n >= 0; --n) {
    const double c = up[place(n)].c;
    share_of_after[place(n)] = share = -c * ((n + 1) % chunk_rows == 0 ? 1 : share);
    after = coupling[place(n)] -= c * after;
  }
  const double ends = coupling[place(0)] + weight_ * coupling[place(length - 1)];
  const double scale = inverse_of_pivot(1 + ends, Row<>{ends, 1, 0, 0});
  for (double& value : coupling) value *= scale;

  std::vector<double> of_before;
  std::vector<double> of_after;
  for (int first = 0; first < stored; first += chunk_rows) {
    of_before.push_back(up[place(first + chunk_rows - 1)].share_of_before);
    of_after.push_back(share_of_after[place(first)]);
  }
  reach_ = std::min(std::max(reach_of(of_before), reach_of(of_after)), plan.chunks - 1);

  down_.upload(down);
  up_.upload(up);
  share_of_after_.upload(share_of_after);
  coupling_.upload(coupling);
}

}  // namespace heptad
