"""Prices a book of options. Its columns go through the command's own reader, and so get the same checks."""

import csv
import io
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ._arrays import is_array, is_of, to_host
from ._case import NAME, CaseWriter, plain_text, reword
from ._console import Messages, progress_line, warn
from ._load import InputError, NumericalError, core
from ._simulation import Backend

_BAD_INPUT = 2
_MOST_FAULTS_SHOWN = 10


def _cell(value: object) -> str:
    """A missing value is a blank cell. A line break would start another row."""
    pandas = sys.modules.get("pandas")
    if (
        value is None
        or (isinstance(value, float | np.floating) and np.isnan(value))
        or (pandas and value is pandas.NA)
    ):
        return ""
    return " ".join(plain_text(value).split())


def _columns_of(book: Mapping[str, Any]) -> list[tuple[str, list[Any]]]:
    """A single value stands for a whole column."""
    columns = [
        (
            str(name),
            list(to_host(given, str(name)).flat) if is_array(given) and np.ndim(given) == 1 else given,
        )
        for name, given in book.items()
    ]
    lengths = {name: len(column) for name, column in columns if isinstance(column, list | tuple | range)}
    if len(set(lengths.values())) > 1:
        raise InputError(f"the columns of the book differ in length: {lengths}")
    for name, column in columns:
        if is_array(column) and np.ndim(column) > 1:
            raise InputError(
                f"{name} has the shape {np.shape(column)}; expected one value, or one for each row"
            )
    rows = next(iter(lengths.values()), 1)
    return [(name, list(column) if name in lengths else [column] * rows) for name, column in columns]


def _reword(message: str) -> str:
    """The first line of the text holds the headings. Rows are counted from 0."""
    return re.sub(
        r"\bbook:(\d+): ",
        lambda found: f"row {int(found[1]) - 2}: " if found[1] != "1" else "",
        re.sub(r"give --exercise .*, or add a column", "add a column", reword(message)),
    )


def _market_file(market: Mapping[str, Any] | str | os.PathLike[str]) -> tuple[str, str]:
    """Return the text of the market, and the path from which its own paths start."""
    if isinstance(market, Mapping):
        with CaseWriter(None) as writer:
            return writer.text_of(market), NAME
    try:
        return Path(market).read_text(encoding="utf-8-sig"), os.fspath(market)
    except (OSError, UnicodeError) as error:
        raise InputError(f"market: cannot read {market}: {error}") from error


def price(
    book: Mapping[str, Any] | Any,  # noqa: ANN401
    backend: Backend = "auto",
    *,
    market: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    tolerance: float | None = None,
    relative_tolerance: float | None = None,
    vega_and_rho: bool = True,
    errors: Literal["raise", "warn"] = "raise",
    progress: bool | None = None,
) -> Any:  # noqa: ANN401
    """Return the prices, their error estimates and the Greeks, in the columns that `heptad price` adds.

    The book is a dict of columns, which gives a dict of arrays, or a DataFrame, which gives a DataFrame with
    the same index. A row that is invalid or cannot be priced raises an error. With errors="warn", it gets a
    warning and NaN. The market, which all rows share, is a dict or the path of a file.
    """
    is_frame = is_of(book, "pandas", "DataFrame")
    if not (is_frame or isinstance(book, Mapping)):
        raise InputError(
            f"the book is of the type {type(book).__name__}; expected a dict of columns, or a DataFrame"
        )
    if errors not in ("raise", "warn"):
        raise InputError(f"errors: found {errors!r}; expected raise or warn")
    if tolerance is not None and relative_tolerance is not None:
        raise InputError("give tolerance or relative_tolerance, and not both")
    columns = _columns_of(book)
    ids = {name: np.array(column) for name, column in columns if name.lower() == "id"}
    columns = [(name, column) for name, column in columns if name.lower() != "id"]
    rows = len(columns[0][1]) if columns else 0

    text = io.StringIO()
    sheet = csv.writer(text, lineterminator="\n")
    sheet.writerow(["id", *(_cell(name) for name, _ in columns)])
    sheet.writerows(zip(range(rows), *(map(_cell, column) for _, column in columns), strict=True))
    messages = Messages(_reword)
    with messages.passed_on():
        names, read, statuses, values, status = core.price(
            text.getvalue(),
            None if market is None else _market_file(market),
            str(backend),
            tolerance,
            relative_tolerance,
            bool(vega_and_rho),
            messages.pending,
            progress_line(progress),
        )
        said = messages.take()
    if read != [str(row) for row in range(rows)]:
        raise InputError("the book cannot be read as columns; look for names that are missing or repeated")

    faults = [message for label, message in said if label == "error"]
    for label, message in said:
        # A misspelt column would be left out, and so change the price.
        is_doubt = "columns are not used" in message or "no column gives the exercise" in message
        if label == "warning" or is_doubt or (label == "error" and errors == "warn"):
            warn(message)
    if faults and errors == "raise":
        more = [f"and {len(faults) - _MOST_FAULTS_SHOWN} more"] if len(faults) > _MOST_FAULTS_SHOWN else []
        raise (InputError if status == _BAD_INPUT else NumericalError)(
            "\n".join(faults[:_MOST_FAULTS_SHOWN] + more)
        )
    values[[int(re.findall(r"\d+", fault)[0]) for fault in faults]] = np.nan
    table = ids | dict(zip(names, values.T.copy(), strict=True))
    if statuses:
        table["status"] = np.array(statuses)
    return sys.modules["pandas"].DataFrame(table, index=book.index) if is_frame else table  # type: ignore[union-attr]
