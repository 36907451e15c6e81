#include "miniapp/bench/quantlib.hpp"

#include <ql/cashflows/dividend.hpp>
#include <ql/exercise.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/pricingengines/basket/fd2dblackscholesvanillaengine.hpp>
#include <ql/pricingengines/vanilla/fdblackscholesvanillaengine.hpp>
#include <ql/pricingengines/vanilla/fdhestonvanillaengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual360.hpp>
#include <ql/version.hpp>

// Version 1.30 moved dividends from the instrument to the engine.
#if QL_HEX_VERSION < 0x01300000
#include <ql/instruments/dividendvanillaoption.hpp>
#endif

namespace heptad {
namespace {

namespace ql = QuantLib;
using ql::ext::make_shared;

// With years of 360 days, a quarter is a whole number of days.
const ql::Actual360 days;

ql::Date today() { return {1, ql::January, 2025}; }
ql::Date expiry(const PeerRequest& request) { return today() + std::lround(360 * request.maturity); }

ql::Handle<ql::Quote> quote(double value) {
  return ql::Handle<ql::Quote>(make_shared<ql::SimpleQuote>(value));
}

ql::Handle<ql::YieldTermStructure> flat(double rate) {
  return ql::Handle<ql::YieldTermStructure>(make_shared<ql::FlatForward>(today(), rate, days));
}

auto put(const PeerRequest& request) {
  return make_shared<ql::PlainVanillaPayoff>(ql::Option::Put, request.strike);
}
auto american(const PeerRequest& request) {
  return make_shared<ql::AmericanExercise>(today(), expiry(request));
}

double heston_price(const PeerRequest& request) {
  const auto [v0, kappa, theta, xi, rho] = request.heston;
  const auto process = make_shared<ql::HestonProcess>(flat(request.rate), flat(0), quote(request.spots[0]),
                                                      v0, kappa, theta, xi, rho);
  ql::VanillaOption option(put(request), american(request));
  option.setPricingEngine(make_shared<ql::FdHestonVanillaEngine>(
      make_shared<ql::HestonModel>(process), request.steps, request.nodes[0], request.nodes[1]));
  return option.NPV();
}

auto process(const PeerRequest& request, int asset) {
  const ql::Handle<ql::BlackVolTermStructure> volatility(
      make_shared<ql::BlackConstantVol>(today(), ql::NullCalendar(), request.volatilities[asset], days));
  return make_shared<ql::BlackScholesMertonProcess>(quote(request.spots[asset]), flat(0), flat(request.rate),
                                                    volatility);
}

double price_with_dividends(const PeerRequest& request) {
  std::vector<ql::Date> dates;
  for (ql::Date date = today() + 45; date < expiry(request); date += 90) dates.push_back(date);
  const std::vector<double> amounts(dates.size(), request.dividend);
  const auto payoff = make_shared<ql::PlainVanillaPayoff>(
      request.option == PeerOption::american_call ? ql::Option::Call : ql::Option::Put, request.strike);
#if QL_HEX_VERSION < 0x01300000
  ql::DividendVanillaOption option(payoff, american(request), dates, amounts);
  option.setPricingEngine(
      make_shared<ql::FdBlackScholesVanillaEngine>(process(request, 0), request.steps, request.nodes[0]));
#else
  ql::VanillaOption option(payoff, american(request));
  option.setPricingEngine(make_shared<ql::FdBlackScholesVanillaEngine>(
      process(request, 0), ql::DividendVector(dates, amounts), request.steps, request.nodes[0]));
#endif
  return option.NPV();
}

double basket_price(const PeerRequest& request) {
  ql::BasketOption option =
      request.option == PeerOption::european_put_min
          ? ql::BasketOption(make_shared<ql::MinBasketPayoff>(put(request)),
                             make_shared<ql::EuropeanExercise>(expiry(request)))
          : ql::BasketOption(make_shared<ql::AverageBasketPayoff>(put(request), 2), american(request));
  option.setPricingEngine(make_shared<ql::Fd2dBlackScholesVanillaEngine>(
      process(request, 0), process(request, 1), request.correlation, request.nodes[0], request.nodes[1],
      request.steps));
  return option.NPV();
}

}  // namespace

double heptad_quantlib_price(const PeerRequest* request) {
  ql::Settings::instance().evaluationDate() = today();
  if (request->option >= PeerOption::american_call) return price_with_dividends(*request);
  return request->option == PeerOption::american_heston_put ? heston_price(*request) : basket_price(*request);
}

}  // namespace heptad
