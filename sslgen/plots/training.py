"""Panels of self-training runs. A line is a mean over seeds, and its band is their range."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sslgen.plots.style import Colour, panels
from sslgen.training.summaries import Condition

Pair = tuple[str, str]

_LOOKS: dict[str, dict[str, Any]] = {
    "gen_error": {"label": "gen-error", "color": Colour.GEN_ERROR},
    "test_loss": {"label": "test loss", "color": Colour.POPULATION_LOSS, "linewidth": 1},
    "train_loss": {"label": "training loss", "color": Colour.TRAINING_LOSS, "linewidth": 1},
    "test_accuracy": {"label": "test accuracy", "color": Colour.ERROR_RATE},
    "train_accuracy": {"label": "training accuracy", "color": Colour.TRAINING_LOSS, "ls": ":"},
    "pseudo_label_accuracy": {
        "label": "pseudo-label accuracy",
        "color": Colour.CORRELATION,
        "lw": 1,
    },
}


def draw_seed_band(axes: Axes, condition: Condition, quantity: str, **options: Any) -> None:
    """Draw one quantity against the round."""
    if not condition.finished:
        return
    curves, look = condition.curves(quantity), _LOOKS[quantity] | options
    rounds = np.arange(curves.shape[1])
    axes.plot(rounds, curves.mean(axis=0), **look)
    axes.fill_between(rounds, curves.min(0), curves.max(0), color=look["color"], alpha=0.18, lw=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def draw_run(losses: Axes, accuracies: Axes, condition: Condition) -> None:
    """Draw the losses with their gap on one panel, and the accuracies on another."""
    for quantity in _LOOKS:
        draw_seed_band(accuracies if quantity.endswith("accuracy") else losses, condition, quantity)
    losses.set_ylabel("cross-entropy (nats)")
    accuracies.set(xlabel="round", ylabel="accuracy")
    accuracies.yaxis.set_major_formatter(PercentFormatter(1))
    if not condition.finished:
        draw_absence(losses, "every run diverged")
        draw_absence(accuracies, "every run diverged")


def draw_late_means(axes: Axes, conditions: Mapping[str, Condition], quantity: str) -> None:
    """Draw each seed's late mean, and their mean, for each condition in turn."""
    if not conditions:
        draw_absence(axes, "not on record")
        return
    colour, ticks = _LOOKS[quantity]["color"], []
    for place, (label, condition) in enumerate(conditions.items()):
        values = list(condition.by_seed(quantity).values())
        if values:
            axes.plot([place] * len(values), values, "o", color=colour, mfc="white", label=label)
            axes.plot(
                place, np.mean(values), "_", color=colour, ms=18, mew=2, label=f"{label} mean"
            )
        mishaps = {
            "diverged": len(condition.records) - len(values),
            "collapsed": sum(record.collapsed for record in condition.records),
        }
        ticks.append(label + "".join(f"\n{n}\n{what}" for what, n in mishaps.items() if n))
    axes.set_xticks(range(len(ticks)), ticks, fontsize=8)
    axes.set(xlim=(-0.5, len(ticks) - 0.5), ylabel=f"late {_LOOKS[quantity]['label']}")
    if quantity.endswith("accuracy"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_pairs(
    axes: Axes, distance: Mapping[Pair, float], error: Mapping[Pair, float], named: Sequence[Pair]
) -> None:
    """Draw each pair's test error against its colour distance, and label the named ones."""
    if not error:
        draw_absence(axes, "not on record")
        return
    points = {pair: (distance[pair], error[pair]) for pair in error}
    axes.plot(*zip(*points.values(), strict=True), "o", color=Colour.ERROR_RATE, mfc="white")
    for pair in named:
        if pair in points:
            name = "–".join(pair)
            axes.plot(*points[pair], "o", color=Colour.ERROR_RATE, ms=7, label=name)
            axes.annotate(name, points[pair], (6, 3), textcoords="offset points", fontsize=9)
    axes.set(xlabel="distance between mean colours", ylabel="test error")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def title(name: str, condition: Condition | None) -> str:
    """A panel's title, with the scale of its runs."""
    return f"{name}, {condition.scale_name}" if condition else name


def draw_absence(axes: Axes, reason: str) -> None:
    """Say why a panel is empty."""
    axes.text(0.5, 0.5, reason, ha="center", va="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def add_legend(figure: Figure, columns: int) -> None:
    """Put one legend under the figure, for the labelled lines of all its panels."""
    lines = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if lines:
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns)


def protocol_panels(conditions: Mapping[str, Condition | None], plateau: float | None) -> Figure:
    """One task, with a column for each protocol: losses above, and accuracies below.

    The paper's ``plateau`` is drawn beside full-size runs only.
    """
    figure, grid = panels(len(conditions), 2, sharex="col", squeeze=False)
    for (protocol, condition), (losses, accuracies) in zip(conditions.items(), grid.T, strict=True):
        if condition is None:
            losses.set_title(protocol)
            draw_absence(losses, "not on record")
            draw_absence(accuracies, "not on record")
            continue
        draw_run(losses, accuracies, condition)
        losses.set_title(f"{title(protocol, condition)}\n{condition.describe_seeds()}")
        if plateau is not None and condition.scale == "paper" and condition.finished:
            losses.axhline(plateau, color=Colour.AS_PRINTED, ls="--", lw=1, label="paper's plateau")
    add_legend(figure, columns=4)
    return figure
