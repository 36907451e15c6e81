"""Rewrites the manual's tables of validation and of performance from what heptad prints.

    python3 scripts/tables.py validation               # runs build/heptad verify cases
    python3 scripts/tables.py validation verify.txt    # or reads what that printed elsewhere
    python3 scripts/tables.py performance bench.json   # of heptad bench all --json

A table stands between two markers in its page, and all else there is left as it is.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BEGIN = "<!-- begin: written by scripts/tables.py -->\n"
END = "<!-- end -->\n"

# The rows of the benchmarks that the README repeats.
HEADLINES = {
    "ilu.short_solve.95": "Set-up and 10 iterations of ILU0-PCG, 95^3",
    "ilu.csr_short_solve.95": "The same matrix as plain CSR",
    "ilu.apply.95": "One ILU0 application, 95^3 grid",
    "ilu.iteration.256": "One ILU0-PCG iteration, 256^3",
    "lines.contiguous.256x65536": "65,536 tridiagonal lines of 256 rows",
    "lines.contiguous.300x90000": "90,000 lines of 300 rows",
    "adi.uniform.512": "A whole ADI step, 512^3 in one material, against three line solves alone",
    "wave.leapfrog.512": "A wave step of order 8, 512^3",
    "poisson.multigrid.256": "Poisson's equation on 256^3 to 1e-8, by multigrid with its set-up",
    "flow.taylor_green.256": "A three-stage step of flow, 256^3",
    "options.merton_american": "An American option on two assets with jumps, to 1e-3",
}

BenchRow = dict[str, Any]


class Page:
    """A Markdown file with one table between the markers."""

    def __init__(self, name: str) -> None:
        self.path = ROOT / name
        self.before, _, rest = self.path.read_text(encoding="utf-8").partition(BEGIN)
        self.table, end, self.after = rest.partition(END)
        if not end:
            sys.exit(f"error: {name} lacks the lines {BEGIN.strip()} and {END.strip()}")

    def rows(self) -> list[list[str]]:
        lines = [line for line in self.table.splitlines() if line.startswith("|")]
        return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines[2:]]

    def rewrite(self, caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        head, *body = (f"|{'|'.join(f' {c} ' if c else ' ' for c in row)}|\n" for row in (headings, *rows))
        table = f"{caption}\n\n{head}{'|---' * len(headings)}|\n{''.join(body)}\n"
        self.path.write_text(self.before + BEGIN + table + END + self.after, encoding="utf-8")
        print(f"wrote {len(body)} rows to {self.path.relative_to(ROOT)}")


def escaped(text: str) -> str:
    return text.replace("|", r"\|")


@dataclass(frozen=True)
class ResultValue:
    """A line of `heptad verify`, in its own digits."""

    case: str
    name: str
    value: str
    expected: str
    off_by: str
    within: str
    verdict: str

    def result(self) -> str:
        return re.sub(r"_\d+$", "", self.name)


def run_cases() -> str:
    program = ROOT / "build/heptad"
    if not program.is_file():
        sys.exit(f"error: there is no {program}; scripts/build makes it")
    command = [str(program), "verify", "cases"]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=False).stdout


def result_values_in(report: str) -> list[ResultValue]:
    """Those that have an `expect`, in order of their cases."""
    results, case = [], ""
    for line in report.splitlines():
        if heading := re.fullmatch(r"(?:\S.*/)?cases/(.+\.ya?ml)", line):
            case = heading[1]
        elif line.endswith(("  ok", "  MISSED")):
            results.append(ResultValue(case, *line.strip().rsplit(maxsplit=5)))
    return sorted(results, key=lambda value: value.case)


def result_cells(values: list[ResultValue]) -> list[str]:
    """A list is shown by the value that is furthest off."""
    worst = max(values, key=lambda value: (value.verdict != "ok", abs(float(value.off_by))))
    name = f"`{worst.name}`" if len(values) == 1 else f"`{worst.result()}`, worst of {len(values)}"
    off_by = worst.off_by if worst.verdict == "ok" else f"**{worst.off_by}, missed**"
    return [escaped(name), worst.value, worst.expected, off_by, worst.within]


def opening_comment(case: str) -> str:
    lines = (ROOT / "cases" / case).read_text(encoding="utf-8").splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("#"), lines)
    return escaped(" ".join(line.lstrip("# ") for line in comment if "$schema" not in line))


def write_validation(saved: Path | None) -> None:
    page = Page("docs/validation.md")
    report = saved.read_text(encoding="utf-8") if saved else run_cases()
    totals = re.search(r"^\d+ cases? on .+: \d+ passed, (\d+) missed, 0 failed$", report, re.MULTILINE)
    if not totals:
        sys.exit("error: the table needs a run of heptad verify that came to its end, with no case failed")

    sources = {row[0]: row[-1] for row in page.rows()}
    rows = []
    for case, results in itertools.groupby(result_values_in(report), lambda value: value.case):
        link = f"[{case.rpartition('.')[0]}](../cases/{case})"
        source = sources.get(link) or opening_comment(case)
        for _, values in itertools.groupby(results, ResultValue.result):
            rows.append([link, *result_cells(list(values)), source])
            link = source = ""
    page.rewrite(
        f"{totals[0]}.", ["Case", "Result", "Measured", "Expected", "Off by", "Within", "Source"], rows
    )
    if totals[1] != "0":
        sys.exit("error: the table shows results that missed")


def figure(value: float | None) -> str:
    """To three digits, without an exponent."""
    return "" if value is None else f"{float(f'{value:.3g}'):,.10g}"


def bench_cells(row: BenchRow) -> list[str]:
    return [
        f"`{row['name']}`",
        figure(row["ms"]),
        figure(row["floor_ms"]),
        escaped(row["peer"] or ""),
        figure(row["peer_ms"]),
        figure(row["speed_up"]),
        "" if row["error"] is None else f"{row['error']:.2g}",
    ]


def write_performance(saved: Path) -> None:
    page, readme = Page("docs/performance.md"), Page("README.md")
    try:
        bench = json.loads(saved.read_text(encoding="utf-8"))
        caption = f"Milliseconds on {bench['device']}."
        rows = {row["name"]: row for row in bench["rows"]}
        cells = [bench_cells(row) for row in bench["rows"]]
    except (ValueError, KeyError, TypeError):
        sys.exit(f"error: {saved} is not what heptad bench all --json prints")
    page.rewrite(caption, ["Row", "Time", "Floor", "Peer", "Its time", "Speed-up", "Error"], cells)

    if missing := [name for name in HEADLINES if name not in rows]:
        print(f"warning: README.md keeps its figures, since this run has no {missing[0]}", file=sys.stderr)
        return
    headlines = [[work, figure(rows[n]["ms"]), figure(rows[n]["peer_ms"])] for n, work in HEADLINES.items()]
    readme.rewrite(caption, ["Work", "heptad", "cuSPARSE"], headlines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rewrite a table of the manual.")
    tables = parser.add_subparsers(dest="table", required=True)
    validation = tables.add_parser("validation", help="that of docs/validation.md")
    validation.add_argument(
        "file", type=Path, nargs="?", help="what heptad verify printed; or else it is run"
    )
    performance = tables.add_parser("performance", help="those of docs/performance.md and README.md")
    performance.add_argument("file", type=Path, help="what heptad bench all --json printed")
    arguments = parser.parse_args()
    try:
        (write_validation if arguments.table == "validation" else write_performance)(arguments.file)
    except (OSError, UnicodeError) as fault:
        sys.exit(f"error: {fault}")


if __name__ == "__main__":
    main()
