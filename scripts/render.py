"""Draws one frame of a heptad series as a PNG, with ParaView.

    pvpython scripts/render.py out/heat_sink/fields.pvd heat_sink.png --hide 0

On a machine without a display, put `xvfb-run -a -s -noreset` in front.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from paraview import simple

# ParaView makes its classes at run time, so they have no static types.
Proxy = Any

INK = [0.15, 0.15, 0.18]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Draw one frame of a heptad series as a PNG.")
    parser.add_argument("series", type=Path, help="fields.pvd, fields.xdmf or surface.pvd")
    parser.add_argument("picture", type=Path, help="the PNG to write")
    parser.add_argument("--field", default="temperature", help="what to colour by")
    parser.add_argument("--time", type=float, help="draw the nearest frame; the last by default")
    parser.add_argument(
        "--hide",
        type=int,
        nargs="+",
        default=[],
        metavar="MATERIAL",
        help="materials to leave out, counted from 0 in the order of the case",
    )
    parser.add_argument("--only", type=int, metavar="BOUNDARY", help="of a surface, counted from 0")
    parser.add_argument(
        "--streamlines", type=Path, metavar="SERIES", help="of this series' velocity, from x_min"
    )
    parser.add_argument("--range", type=float, nargs=2, metavar=("LOW", "HIGH"), help="of the colours")
    parser.add_argument("--square", action="store_true", help="stretch the axes to one length")
    parser.add_argument("--label", help="the title of the colour bar; the field's name by default")
    parser.add_argument("--size", type=int, nargs=2, default=[1400, 900], metavar=("W", "H"))
    return parser.parse_args()


def open_series(path: Path) -> Proxy:
    if not path.is_file():
        sys.exit(f"error: {path} is not a file")
    name = str(path.resolve())
    return simple.XDMFReader(FileNames=[name]) if path.suffix == ".xdmf" else simple.PVDReader(FileName=name)


def nearest_time(series: Proxy, requested: float | None) -> float:
    values = series.TimestepValues
    times: list[float] = [values] if isinstance(values, float) else list(values) or [0.0]
    return times[-1] if requested is None else min(times, key=lambda time: abs(time - requested))


def require_field(series: Proxy, name: str) -> None:
    names = series.CellData.keys()
    if name not in names:
        sys.exit(f"error: the series has no field {name}; it has {', '.join(names)}")


def without_material(source: Proxy, material: int) -> Proxy:
    return simple.Threshold(
        Input=source,
        Scalars=["CELLS", "material"],
        LowerThreshold=material - 0.5,
        UpperThreshold=material + 0.5,
        Invert=1,
    )


def only_boundary(source: Proxy, boundary: int) -> Proxy:
    return simple.Threshold(
        Input=source, Scalars=["CELLS", "boundary"], LowerThreshold=boundary, UpperThreshold=boundary
    )


def add_streamlines(view: Proxy, series: Proxy, field: str, time: float) -> None:
    """Draws tubes from a lattice of points near x_min, in the colours of the field."""
    series.UpdatePipeline(time)
    x0, x1, y0, y1, z0, z1 = series.GetDataInformation().GetBounds()
    x, dy, dz = x0 + 0.01 * (x1 - x0), 0.07 * (y1 - y0), 0.2 * (z1 - z0)
    seeds = simple.Plane(
        Origin=[x, y0 + dy, z0 + dz],
        Point1=[x, y1 - dy, z0 + dz],
        Point2=[x, y0 + dy, z1 - 2 * dz],
        XResolution=13,
        YResolution=1,
    )
    lines = simple.StreamTracerWithCustomSource(
        Input=simple.CellDatatoPointData(Input=series),
        SeedSource=seeds,
        Vectors=["POINTS", "velocity"],
        MaximumStreamlineLength=3 * (x1 - x0),
    )
    display = simple.Show(simple.Tube(Input=lines, Radius=0.003 * (y1 - y0)), view)
    simple.ColorBy(display, ("POINTS", field))
    display.Ambient = 0.3


def squared(source: Proxy) -> Proxy:
    bounds = source.GetDataInformation().GetBounds()
    stretched = simple.Transform(Input=source)
    stretched.Transform.Scale = [1 / (bounds[2 * axis + 1] - bounds[2 * axis]) for axis in range(3)]
    return stretched


def make_view(size: list[int], time: float) -> Proxy:
    view = simple.CreateRenderView(ViewSize=size, OrientationAxesVisibility=0)
    # The scene would put the view back to its own time before each picture.
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.AnimationTime = view.ViewTime = time
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    return view


def colour_by(view: Proxy, source: Proxy, field: str, label: str, *, lit: bool) -> None:
    display = simple.Show(source, view, Representation="Surface")
    simple.ColorBy(display, ("CELLS", field))
    display.Ambient, display.Diffuse = (0.3, 0.8) if lit else (1.0, 0.0)

    colours = simple.GetColorTransferFunction(field)
    colours.ApplyPreset("Plasma (matplotlib)", True)
    values = source.CellData[field]
    colours.RescaleTransferFunction(*values.GetRange(-1 if values.GetNumberOfComponents() > 1 else 0))

    display.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.ComponentTitle = label, ""
    bar.TitleColor = bar.LabelColor = INK
    bar.TitleFontSize = bar.LabelFontSize = view.ViewSize[1] // 40
    bar.RangeLabelFormat = "%.4g"
    bar.WindowLocation = "Any Location"
    bar.Position, bar.ScalarBarLength = [0.88, 0.2], 0.6


def aim_camera(view: Proxy, flat_axis: int | None) -> None:
    """Looks straight at a grid that is one cell thick, and at any other from above a corner."""
    view.CameraFocalPoint = [0, 0, 0]
    view.CameraViewUp = [0, 1, 0] if flat_axis == 2 else [0, 0, 1]
    view.CameraPosition = {0: [1, 0, 0], 1: [0, -1, 0], 2: [0, 0, 1], None: [1, -1.7, 1.1]}[flat_axis]
    view.CameraParallelProjection = int(flat_axis is not None)
    view.ResetCamera(True)
    # Leave the right of the picture to the colour bar.
    view.GetActiveCamera().SetWindowCenter(0.12, 0)
    view.GetActiveCamera().Zoom(0.9)


def flat_axis_of(series: Proxy) -> int | None:
    extent = series.GetDataInformation().GetExtent()
    return next((axis for axis in (2, 1, 0) if extent[2 * axis + 1] - extent[2 * axis] == 1), None)


def main() -> None:
    arguments = parse_arguments()
    series = open_series(arguments.series)
    time = nearest_time(series, arguments.time)
    series.UpdatePipeline(time)
    require_field(series, arguments.field)

    shown = series if arguments.only is None else only_boundary(series, arguments.only)
    for material in arguments.hide:
        require_field(series, "material")
        shown = without_material(shown, material)
    shown.UpdatePipeline(time)
    if shown.GetDataInformation().GetNumberOfCells() == 0:
        sys.exit("error: every cell is hidden")

    if arguments.square:
        shown = squared(shown)
        shown.UpdatePipeline(time)

    flat_axis = flat_axis_of(series)
    view = make_view(arguments.size, time)
    colour_by(view, shown, arguments.field, arguments.label or arguments.field, lit=flat_axis is None)
    if arguments.streamlines:
        add_streamlines(view, open_series(arguments.streamlines), arguments.field, time)
    if arguments.range:
        simple.GetColorTransferFunction(arguments.field).RescaleTransferFunction(*arguments.range)
    simple.Render(view)
    aim_camera(view, flat_axis)
    simple.SaveScreenshot(str(arguments.picture), view)


if __name__ == "__main__":
    main()
