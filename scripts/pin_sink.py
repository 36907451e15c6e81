"""Writes the round-pin heat sink of cases/heat/pin_sink.yaml as a binary STL, in millimetres.

python3 scripts/pin_sink.py cases/heat/pin_sink.stl
"""

import math
import struct
import sys
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]

PINS = 4  # along each side
PITCH = 10.0
RADIUS = 2.0
BASE = 4.0
TOP = 29.0
SEGMENTS = 32  # around a pin; a multiple of 8, so that the corners of its tile are among the directions


def quad(a: Point, b: Point, c: Point, d: Point) -> list[Triangle]:
    return [(a, b, c), (a, c, d)]


def tile(x: float, y: float) -> Iterator[Triangle]:
    """Yields the pin at (x, y) and its square of the base, anticlockwise as seen from outside."""

    def on_pin(angle: float, z: float) -> Point:
        return (x + RADIUS * math.cos(angle), y + RADIUS * math.sin(angle), z)

    def on_edge(angle: float, z: float) -> Point:
        reach = PITCH / 2 / max(abs(math.cos(angle)), abs(math.sin(angle)))
        return (round(x + reach * math.cos(angle), 6), round(y + reach * math.sin(angle), 6), z)

    for a, b in pairwise(2 * math.pi * (n % SEGMENTS) / SEGMENTS for n in range(SEGMENTS + 1)):
        yield ((x, y, TOP), on_pin(a, TOP), on_pin(b, TOP))
        yield from quad(on_pin(a, BASE), on_pin(b, BASE), on_pin(b, TOP), on_pin(a, TOP))
        yield from quad(on_edge(a, BASE), on_edge(b, BASE), on_pin(b, BASE), on_pin(a, BASE))
        first, second = on_edge(a, 0), on_edge(b, 0)
        yield ((x, y, 0), second, first)
        if any(first[axis] == second[axis] and first[axis] in (0, PINS * PITCH) for axis in (0, 1)):
            yield from quad(first, second, on_edge(b, BASE), on_edge(a, BASE))


def main() -> None:
    centres = [(n + 0.5) * PITCH for n in range(PINS)]
    triangles = [triangle for x, y in product(centres, centres) for triangle in tile(x, y)]
    header = struct.pack("<80sI", b"heptad's round-pin heat sink, in millimetres", len(triangles))
    records = (struct.pack("<12fH", 0, 0, 0, *a, *b, *c, 0) for a, b, c in triangles)
    Path(sys.argv[1]).write_bytes(header + b"".join(records))


if __name__ == "__main__":
    main()
