"""Learning curves as SVG. Figures are made directly, so no window or global state is involved."""

import io
import textwrap
import warnings
from itertools import cycle

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from depboot.report.document import Curves, Stages
from depboot.report.text import printable

# Okabe and Ito's colours, which readers with any colour vision tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("-", "--", ":", "-.")
_GREY = "#666666"
_WIDTH = 8.6


def svg(chart: Curves | Stages) -> str:
    style = rc_context(
        {
            # The reader's browser sets the text, in whatever script, and `$` means a dollar.
            "svg.fonttype": "none",
            "text.parse_math": False,
            "text.usetex": False,
            "svg.hashsalt": "depboot",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.useoffset": False,
            "grid.color": "#e5e5e5",
            "axes.axisbelow": True,
        }
    )
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = _curves(chart) if isinstance(chart, Curves) else _stages(chart)
        out = io.StringIO()
        figure.savefig(out, format="svg", bbox_inches="tight", metadata={"Date": None})
    return out.getvalue()[out.getvalue().index("<svg") :]


def _label(text: str) -> str:
    return textwrap.fill(printable(text), 40, max_lines=2)


def _axes(height: float) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, height))
    return figure, figure.add_subplot()


def _curves(chart: Curves) -> Figure:
    figure, axes = _axes(3.6)
    lines = [axes.axhline(chart.baseline, color=_GREY, linestyle="--", linewidth=1)]
    looks = cycle((dash, colour) for dash in _DASHES for colour in _COLOURS)
    for points, (dash, colour) in zip(chart.lines.values(), looks, strict=False):
        xs, ys = zip(*points, strict=True)
        lines += axes.plot(xs, ys, dash, color=colour, marker="o", markersize=3, linewidth=1.5)
    axes.set(xlabel="Sentences added to the treebank", ylabel="LAS on dev")
    axes.set_title(_label(chart.title), loc="left")
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")
    names = ["Baseline", *map(_label, chart.lines)]
    axes.legend(
        lines, names, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2
    )
    return figure


def _stages(chart: Stages) -> Figure:
    figure, axes = _axes(0.7 + 0.33 * len(chart.points))
    names, groups, _ = zip(*chart.points, strict=True)
    colours = dict(zip(dict.fromkeys(groups), cycle(_COLOURS)))
    axes.axvline(chart.baseline, color=_GREY, linestyle="--", linewidth=1)
    for row, (_, group, las) in enumerate(chart.points):
        axes.plot(
            [chart.baseline, las], [row, row], color=colours[group], marker="o", markevery=[1]
        )
        side = 1 if las >= chart.baseline else -1
        axes.annotate(
            f"{las:.2f}",
            (las, row),
            (7 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
        )
    axes.set_yticks(range(len(names)), map(_label, names))
    axes.set(xlabel="LAS on dev", ylim=(len(names) - 0.4, -0.6))
    axes.margins(x=0.12)
    axes.grid(axis="x")
    return figure
