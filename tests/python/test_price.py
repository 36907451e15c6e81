"""heptad.price, against the formula of Black and Scholes."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import heptad


def book(**changes):
    return {
        "payoff": ["call", "put", "call"],
        "strike": np.array([90.0, 100, 110]),
        "spot": 100,
        "vol": 0.2,
        "rate": 0.05,
        "maturity": 1,
    } | changes


def exact_calls(strikes):
    d = (np.log(100 / strikes) + 0.07) / 0.2
    return 100 * norm.cdf(d) - strikes * np.exp(-0.05) * norm.cdf(d - 0.2), norm.cdf(d)


def test_columns_of_any_library_give_prices_and_greeks(backend, library):
    strikes = np.random.default_rng(27).uniform(70, 140, 20)
    priced = heptad.price(book(payoff="call", strike=library.array(strikes)), backend)
    np.testing.assert_allclose([priced["price"], priced["delta1"]], exact_calls(strikes), atol=1e-3)


def test_a_frame_gives_a_frame_with_its_index_and_blanks_take_defaults():
    frame = pd.DataFrame(
        book(id=["# a", "b", "c"], exercise=[None, "american", pd.NA], dividend_yield=[np.nan, 0, 0]),
        index=[7, 3, 5],
    )
    priced = heptad.price(frame)
    assert list(priced.index) == [7, 3, 5]
    assert list(priced["id"]) == ["# a", "b", "c"]
    assert priced["price"][7] == pytest.approx(exact_calls(90)[0], abs=1e-3)
    # The American put has this value in many publications, such as by a binomial tree of 10,000 steps.
    assert priced["price"][3] == pytest.approx(6.0903, abs=1e-3)


def test_a_bad_row_is_named_or_left_blank():
    with pytest.raises(heptad.InputError, match=r"^row 1: vol.*percentage"):
        heptad.price(book(vol=[0.2, 20, 0.2]))
    with pytest.warns(heptad.HeptadWarning, match="row 2: strike"):
        priced = heptad.price(book(strike=[90, 100, np.nan]), errors="warn")
    assert list(np.isnan(priced["price"])) == [False, False, True]


def test_an_unused_column_is_a_warning():
    with pytest.warns(heptad.HeptadWarning, match="not used: 'desk'"):
        heptad.price(book(desk="north,\nsouth"))


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (book(spot=[1, 2]), {}, "differ in length"),
        (book(spot=np.ones((3, 2))), {}, "spot has the shape"),
        ({"strike": [1]}, {}, "payoff is missing"),
        ([1], {}, "expected a dict"),
        (book(), {"tolerance": -1}, "tolerance"),
        (book(), {"backend": "gpu"}, "expected auto, cpu or cuda"),
    ],
)
def test_bad_books_are_named(given, options, message):
    with pytest.raises(heptad.InputError, match=message):
        heptad.price(given, **options)


def test_a_market_with_dates_gives_implied_volatilities():
    market = {
        "date": datetime.date(2027, 1, 4),
        "rate": {"zero": {np.datetime64("2028-01-04"): 0.05}},
        "assets": [{"spot": 100}],
    }
    chain = {"expiry": np.array(["2028-01-04"] * 2, "datetime64[ns]"), "quote": [10.450584, 1]}
    found = heptad.price(chain | {"payoff": "call", "strike": 100, "exercise": "european"}, market=market)
    assert found["implied_volatility"][0] == pytest.approx(0.2, abs=1e-4)
    assert list(found["status"]) == ["ok", "below_lower_bound"]
