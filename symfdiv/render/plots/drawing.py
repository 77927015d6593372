"""A sketch as a matplotlib figure, at the width of a page. Nothing here touches pyplot or the user's settings."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, groupby
from math import ceil
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from matplotlib.tri import Triangulation

from symfdiv.render.plots import framing
from symfdiv.render.plots.shapes import Array, Curve, Label, Mark, Panel, Role, Sketch, Surface

WIDTH = 6.5
"""Inches."""
_STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "symfdiv",
    **{f"{axis}tick.{key}": size for axis in "xy" for key, size in (("labelsize", 8.5), ("major.width", 0.6))},
}
_UNDATED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
# The palette of Okabe and Ito, which readers with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1.2, 1.2)), (0, (8, 1.5)), (0, (4, 1, 1, 1, 1, 1)))
_CHORDS = ({"color": "#000000", "marker": "o", "ls": "-"}, {"color": "#B0306A", "marker": "s", "ls": (0, (3, 1.5))})
_SHORT_KEY = 22
"""Characters. A longer key would cross the curves of a narrow panel."""
_FAINT = "#BBBBBB"
_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
_INSET = np.array([0.22, 0.26])
_CLOSE = 0.035
"""Two means that are closer than this share of the view get a magnified inset."""


@contextmanager
def styled() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def image(sketch: Sketch, format: str) -> bytes:
    """`png`, `svg` or `pdf`. The same sketch gives the same bytes."""
    return saved(figure_of(sketch), format)


def saved(figure: Figure, format: str) -> bytes:
    file = io.BytesIO()
    with styled():
        figure.savefig(file, format=format, dpi=200, metadata=_UNDATED[format])
    return file.getvalue()


def figure_of(sketch: Sketch) -> Figure:
    rows = _rows(sketch.panels)
    width = WIDTH if len(sketch.panels) > 1 else 3.6
    longest = max((len(label.text) for label in sketch.legend), default=0)
    lines = max(1, ceil(len(sketch.legend) / max(1, int(width / (0.7 + 0.055 * longest)))))
    across = ceil(len(sketch.legend) / lines)
    listed = any(isinstance(panel, Panel) for panel in sketch.panels) and bool(sketch.legend)
    below = 0.22 * lines + 0.1 if listed else 0
    with styled():
        figure = Figure((width, sum(map(_height, rows)) + below), layout="constrained")
        blocks = [list(block) for _, block in groupby(rows, len)]  # rows of one length line up
        grid = figure.add_gridspec(len(blocks), 1, height_ratios=[sum(map(_height, block)) for block in blocks])
        for n, block in enumerate(blocks):
            cells = grid[n].subgridspec(len(block), len(block[0]))
            for place, panel in enumerate(chain(*block)):
                axes = figure.add_subplot(cells[place], title=_text(panel.title))
                if isinstance(panel, Panel):
                    _panel(axes, panel)
                else:
                    _surface(axes, panel)
        if listed:
            handles = [Line2D([], [], **pen(n, n)) for n in range(len(sketch.legend))]
            texts = [_text(label) for label in sketch.legend]
            figure.legend(handles, texts, loc="outside lower center", ncols=across, handlelength=2.8, fontsize=9.5)
    return figure


def _height(row: Sequence[Panel | Surface]) -> float:
    return (2.8, 2.35, 2.1)[len(row) - 1]


def _rows(panels: Sequence[Panel | Surface]) -> list[Sequence[Panel | Surface]]:
    """Rows of three, and then of two. The two panels of a witness have the last row to themselves."""
    count, rows = len(panels), list[Sequence[Panel | Surface]]()
    paired = panels[-1].name.startswith("chords")
    while count:
        size = count if count <= 3 else 2 if count == 4 or (paired and count == 6) else 3
        rows.append(panels[len(panels) - count :][:size])
        count -= size
    return rows


def pen(colour: int, dash: int) -> dict[str, Any]:
    return {"color": _COLOURS[colour % len(_COLOURS)], "linestyle": _DASHES[dash % len(_DASHES)]}


@lru_cache(maxsize=256)
def _text(label: Label) -> str:
    """Only our own LaTeX is typeset, and only if matplotlib knows its commands."""
    if label.latex is not None:
        latex = label.latex.replace("\\le ", "\\leq ").replace("\\ge ", "\\geq ").replace("\\ne ", "\\neq ")
        latex = latex.replace("\\sum", "\\Sigma").replace("\\prod", "\\Pi")
        latex = re.sub(r"\\[lr](?=[vV]ert)", r"\\", latex)
        latex = re.sub(r"(?<=[\w})]) (?=\\(log|exp|max|min|sin|cos|tan))", r"\\,", latex)
        try:
            MathTextParser("path").parse(latex)
        except ValueError:
            pass
        else:
            return latex
    return label.text.replace("$", "\\$")


def _panel(axes: Axes, panel: Panel) -> None:
    slack = 0.02 * (panel.x_range[1] - panel.x_range[0])
    axes.set(xlim=(panel.x_range[0] - slack, panel.x_range[1] + slack), ylim=panel.y_range)
    axes.set(xlabel=_text(panel.x_label), ylabel=_text(panel.y_label))
    for axis, (lo, hi) in ((axes.xaxis, panel.x_range), (axes.yaxis, panel.y_range)):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        if not 1e-2 < hi - lo <= 2 * max(abs(lo), abs(hi)) < 1e4:  # only a power of ten is worth the slow typesetter
            axis.set_major_formatter(ScalarFormatter(useMathText=True))
    axes.axhline(0, color="#E2E2E2", linewidth=0.6, zorder=0)
    if panel.x_range[0] < 0:
        axes.axvline(0, color="#E2E2E2", linewidth=0.6, zorder=0)
    lines = [_curve(axes, panel, curve) for curve in panel.curves]
    keys = [(line, curve.label) for line, curve in zip(lines, panel.curves, strict=True) if panel.keyed]
    keys += _marks(axes, panel.marks)
    means = np.array([mark.points[0] for mark in panel.marks if mark.role is Role.MEAN])
    if not len(means) and not (_is_narrow(axes) and any(len(label.text) > _SHORT_KEY for _, label in keys)):
        _legend(axes, keys, "best")
        return
    (lo, hi), columns = panel.y_range, 2 - _is_narrow(axes)
    for line, curve in zip(lines, panel.curves, strict=True):
        line.set_data(panel.x, np.where(curve.y <= hi, line.get_ydata(), np.nan))
    axes.set_ylim(lo, hi + 0.14 * len(keys) / columns * (hi - lo))  # room for the legend
    _legend(axes, keys, "upper center", ncols=columns, borderaxespad=0, columnspacing=1.2, labelspacing=0.2)
    if len(means):
        axes.vlines(means[0, 0], lo, hi, color=_FAINT, linewidth=0.6, linestyle=":", zorder=0)
        _magnified(axes, panel, means)


def _is_narrow(axes: Axes) -> bool:
    place = axes.get_subplotspec()
    return place is not None and place.get_gridspec().ncols > 2


def _curve(axes: Axes, panel: Panel, curve: Curve) -> Line2D:
    (lo, hi), ink = panel.y_range, pen(curve.colour, curve.dash)
    seen = np.where(np.isfinite(curve.y), np.clip(curve.y, lo - 100 * (hi - lo), hi + 100 * (hi - lo)), np.nan)
    for wall in curve.walls:
        foot = next((dot.y for dot in curve.dots if dot.x == wall), lo)
        top = lo if -np.inf in curve.y and foot > lo else hi
        axes.vlines(wall, foot, top, color=ink["color"], linewidth=0.7, linestyle=":")
    for dot in curve.dots:
        face = ink["color"] if dot.filled else "white"
        axes.plot(dot.x, dot.y, "o", color=ink["color"], markerfacecolor=face, markersize=3.8, mew=0.9, zorder=3)
    return axes.plot(panel.x, seen, **ink)[0]


def _marks(
    axes: Axes, marks: Sequence[Mark], frame: Array | None = None, clipped: bool = False
) -> list[tuple[Line2D, Label]]:
    """Draws them, and gives their keys. `frame` maps a mark's coordinates to the plane."""
    keys = []
    for mark in marks:
        points = mark.points if frame is None else mark.points @ frame
        if mark.role is Role.GUIDE:
            axes.plot(*points.T, color=_FAINT, linewidth=0.6, zorder=0)
        elif mark.role is Role.MEAN:
            (line,) = axes.plot(*points.T, "D", color=_CHORDS[mark.colour]["color"], markersize=3.2, zorder=5)
            keys += [(line, mark.label)] if mark.label else []
        elif mark.role is Role.POINT:
            axes.plot(*points.T, "o", color="black", markersize=3.2, zorder=5)
            if mark.label:
                axes.annotate(_text(mark.label), points[0], (7, -1), textcoords="offset points", fontsize=8.5)
        elif mark.label:
            path = np.vstack([points, points[:1]]) if len(points) > 2 else points
            look: dict[str, Any] = {"lw": 0.9, "ms": 4, "mfc": "white", "mew": 0.9, "zorder": 4, **_CHORDS[mark.colour]}
            keys.append((axes.plot(*path.T, **look, clip_on=clipped)[0], mark.label))
    return keys


def _legend(axes: Axes, keys: Sequence[tuple[Line2D, Label]], place: Any, **options: Any) -> None:
    if keys:
        axes.legend([line for line, _ in keys], [_text(label) for _, label in keys], loc=place, **options)


def _magnified(axes: Axes, panel: Panel, means: Array) -> None:
    gap, height = np.ptp(means[:, 1]), panel.y_range[1] - panel.y_range[0]
    if not 1e-12 * height < gap < _CLOSE * height:
        return
    (x, y), reach = means.mean(axis=0), 1.5 * gap
    width = reach * (panel.x_range[1] - panel.x_range[0]) / height
    inset = axes.inset_axes((*_free_corner(axes, panel), *_INSET), xticks=[], yticks=[])
    inset.set(xlim=(x - width, x + width), ylim=(y - reach, y + reach))
    inset.spines[:].set(visible=True, color="#888888")
    _marks(inset, panel.marks, clipped=True)
    line = {"arrowstyle": "-", "color": "#888888", "linewidth": 0.5, "shrinkA": 0}
    axes.annotate("", (x, y), (0.5, 0.5), textcoords=inset.transAxes, arrowprops=line)


def _free_corner(axes: Axes, panel: Panel) -> Array:
    """The lower left corner of the inset that is furthest from all lines, as shares of the axes."""
    paths = [*panel.strokes(panel.curves[0]), *(mark.points for mark in panel.marks)]
    ink = np.vstack([np.linspace(path[:-1], path[1:], 20).reshape(-1, 2) for path in paths])
    limits = np.array([axes.get_xlim(), axes.get_ylim()]).T
    corners = np.array([(x, y) for y in np.linspace(0.04, 0.58, 10) for x in np.linspace(0.04, 0.74, 15)])
    apart = np.abs((ink - limits[0]) / (limits[1] - limits[0]) - (corners + _INSET / 2)[:, None]) - _INSET / 2
    return corners[apart.max(axis=2).min(axis=1).argmax()]


def _surface(axes: Axes, surface: Surface) -> None:
    frame = _TRIANGLE if len(surface.axes) == 3 else np.eye(2)
    values, finite = surface.values, np.isfinite(surface.values)
    mesh = Triangulation(*(surface.points @ frame).T)
    mesh.set_mask(~finite[mesh.triangles].all(axis=1))
    levels = _levels(surface)
    slack = 1e-9 * (levels[-1] - levels[0])  # a plateau that lies on a level would be left blank
    cut = int(values[finite].min() < levels[0] - slack) + 2 * int(values[finite].max() > levels[-1] + slack)
    shown = np.where(finite, values, 0)
    shown = np.clip(shown, levels[0] + slack if cut % 2 == 0 else None, levels[-1] - slack if cut < 2 else None)
    shades = {"cmap": "YlGnBu_r" if not surface.marks else "Blues_r", "extend": ("neither", "min", "max", "both")[cut]}
    filled = axes.tricontourf(mesh, shown, levels, alpha=0.45 if surface.marks else 1, **shades)
    if np.ptp(shown[finite]) > 0:
        axes.tricontour(mesh, shown, levels[1:-1], colors="white", linewidths=0.4, linestyles="-")
    axes.set_aspect("equal")
    bar = axes.figure.colorbar(
        filled, cax=axes.inset_axes((1.05, 0.12, 0.045, 0.76)), ticks=levels[:: len(levels) // 4]
    )
    bar.ax.tick_params(length=2)
    if len(surface.axes) == 2:
        axes.set(xlabel=_text(surface.axes[0]), ylabel=_text(surface.axes[1]))
        axes.spines[:].set_visible(True)
        return
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.12, 0.99))
    axes.set_axis_off()
    axes.fill(*_TRIANGLE.T, fill=False, linewidth=0.6)
    for corner, label, offset in zip(_TRIANGLE, surface.axes, ((0, -8), (0, -8), (0, 7)), strict=True):
        words = _text(Label(f"{label.text} = 1", label.latex and f"{label.latex[:-1]} = 1$"))
        axes.annotate(words, corner, offset, textcoords="offset points", ha="center", va="center", fontsize=8.5)
    _legend(
        axes,
        _marks(axes, surface.marks, frame),
        "upper center",
        bbox_to_anchor=(0.6, 0),
        ncols=1 if _is_narrow(axes) else 3,
        columnspacing=0.8,
        handletextpad=0.3,
        handlelength=1.7,
    )


def _levels(surface: Surface) -> Array:
    finite = surface.values[np.isfinite(surface.values)]
    lo, hi = framing.reach(finite, np.array([np.median(finite)]))
    if len(surface.axes) == 3 and len(finite) == len(surface.values):
        lo, hi = finite.min(), finite.max()
    elif len(surface.axes) == 3:
        lo, hi = np.quantile(finite, 0.1), finite.max()
    if hi - lo <= 1e-12 * abs(hi):
        lo, hi = lo - 0.5, hi + 0.5
    return np.asarray(MaxNLocator(12, steps=[1, 2, 2.5, 5, 10]).tick_values(round(lo, 14), round(hi, 14)))
