"""Draws what each arm reached against what it had spent."""

from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from arcloom import files
from arcloom.lab.comparison import Comparison


def draw(found: Comparison, path: str | PathLike[str]) -> None:
    figure = Figure(figsize=(7, 3.6), dpi=120, layout="constrained")
    axes, lines = figure.subplots(), []
    for arm in found.arms:
        amounts, low, mean, high = ([point[part] for point in arm.band] for part in range(4))
        lines += axes.plot(amounts, mean, linewidth=2, drawstyle="steps-post")
        colour = lines[-1].get_color()
        axes.fill_between(amounts, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
    names = [arm.arm + "".join(f" ({mark})" for mark in arm.marks) for arm in found.arms]
    axes.legend(lines, names, loc="upper left", frameon=False)
    axes.set(xlabel=f"{found.axis} for each game", ylabel=f"mean {found.measure}, with 95% band")
    axes.margins(x=0.01)
    # With few seeds a band can be so wide that it would flatten the curves.
    highest = max((point[2] for arm in found.arms for point in arm.band), default=0)
    axes.set_ylim(0, min(axes.get_ylim()[1], 2 * highest) or 1)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.spines[["top", "right"]].set_visible(False)
    with files.drafting(Path(path).expanduser(), rb"\x89PNG") as draft:
        figure.savefig(draft, format="png")
