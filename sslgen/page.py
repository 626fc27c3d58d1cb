"""What a chapter puts on its page: sentences, figures, tables, checks and claims.

Each call makes a notebook output that reads well in Jupyter and carries an entry for the book.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from IPython.display import display
from matplotlib.figure import Figure

from sslgen import markup
from sslgen.claims import CheckFailedError, Comparison, Verdict
from sslgen.entries import MIME_TYPE, Entry
from sslgen.plots import export

__all__ = [
    "check",
    "claim",
    "figure",
    "runs_folder",
    "say",
    "self_check",
    "shipped_records",
    "slider",
    "table",
]

COMPUTED = "Computed in this build."
Value = TypeVar("Value")


def say(text: str) -> None:
    """Add Markdown prose. Every sentence that quotes a result is written this way."""
    _show({"kind": "prose", "text": text}, text)


def figure(
    name: str,
    drawing: Figure,
    *,
    caption: str,
    alt: str,
    reproduces: str | None = None,
    origin: str = COMPUTED,
) -> None:
    """Add a numbered figure, with its plotted data as CSV.

    ``name`` is its label in the whole book. ``reproduces`` is a source such as ``he/figure-3``.
    ``origin`` says where the numbers come from, and at what scale.
    """
    described = {"caption": caption, "alt": alt, "reproduces": reproduces, "origin": origin}
    _show_frames({"name": name, "label": None, **described}, {"": drawing}, start=0)


def slider(
    name: str,
    draw: Callable[[Value], Figure],
    values: Sequence[Value],
    *,
    label: str,
    start: int = 0,
    caption: str,
    alt: str,
) -> None:
    """Add a figure with a slider over ``draw(value)``. Print and Jupyter show ``values[start]``."""
    frames = {f"{label} = {value:g}": draw(value) for value in values}
    described = {"caption": caption, "alt": alt, "reproduces": None, "origin": COMPUTED}
    _show_frames({"name": name, "label": label, **described}, frames, start % len(frames))


def table(
    name: str,
    rows: Sequence[Mapping[str, object]],
    *,
    caption: str,
    reproduces: str | None = None,
    origin: str = COMPUTED,
) -> None:
    """Add a numbered table. Keys are headings, and floats get four significant digits."""
    headings = list(rows[0])
    markdown = markup.table(headings, ([row[key] for key in headings] for row in rows))
    described = {"caption": caption, "reproduces": reproduces, "origin": origin}
    _show(
        {"kind": "table", "name": name, "markdown": markdown, **described},
        f"{markdown}\n\n*{name}*: {caption} {origin}",
    )


def check(statement: str, comparison: Comparison, *, wrong: Comparison) -> None:
    """Hold our code against an independent route, and raise ``CheckFailedError`` if it fails.

    ``wrong`` is the same comparison with a deliberately wrong formula. The book's tests require
    that it fails at the default parameters, which shows that the check has teeth.
    """
    if not comparison:
        raise CheckFailedError(f"{statement} ({comparison.detail})")
    entry = {
        "kind": "check",
        "statement": statement,
        "detail": comparison.detail,
        "random": comparison.random,
        "rejects_wrong_formula": not wrong,
    }
    _show(entry, f"**Check passed.** {statement} ({comparison.detail})")


def claim(source: str, statement: str, verdict: Verdict, *, evidence: str) -> None:
    """Enter a claim in the ledger. ``source``, such as ``he/theorem-3``, is unique in the book."""
    verdict = Verdict(verdict)
    entry = {"source": source, "statement": statement, "verdict": verdict, "evidence": evidence}
    _show({"kind": "claim", **entry}, f"**Verdict on {source}: {verdict}.** {statement} {evidence}")


def self_check(answer_is_right: Callable[[], object]) -> None:
    """Tell a student whether an exercise is solved. A missing or broken answer stops nothing."""
    try:
        solved, reason = bool(answer_is_right()), "the answer is not the expected one"
    except Exception as error:
        solved, reason = False, f"`{type(error).__name__}: {error}`"
    text = "Self-check: **passed**." if solved else f"Self-check: **not yet** ({reason})."
    _show({"kind": "self-check", "solved": solved}, text)


def runs_folder() -> Path:
    """Where a chapter keeps the training runs that it makes, so that a later build resumes."""
    return Path(os.environ.get("SSLGEN_RUNS", "_build/runs")).resolve()


def shipped_records() -> Path:
    """The training records of the book in the current folder, or else of the installed book."""
    from sslgen.publishing.source import find_book

    return find_book().records


def _show_frames(entry: Entry, frames: Mapping[str, Figure], start: int) -> None:
    images = {position: export.png(drawing) for position, drawing in frames.items()}
    data = export.plotted_data(frames)
    entry = {
        "kind": "figure",
        "frames": list(images.items()),
        "start": start,
        "data": data,
        **entry,
    }
    position, image = entry["frames"][start]
    bundle: dict[str, Any] = {MIME_TYPE: entry, "image/png": image, "text/plain": entry["alt"]}
    display(bundle, raw=True, metadata={"image/png": {"width": 700, "alt": entry["alt"]}})
    shown = f" Shown here: {position}." if position else ""
    _show(
        {"kind": "notebook-only"}, f"*{entry['name']}*: {entry['caption']}{shown} {entry['origin']}"
    )


def _show(entry: Entry, markdown: str) -> None:
    markdown = markup.plain(markdown)
    display({MIME_TYPE: entry, "text/markdown": markdown, "text/plain": markdown}, raw=True)
