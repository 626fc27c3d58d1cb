"""The claims of a whole book, gathered from the entries of its chapters."""

import re
from collections.abc import Mapping

from sslgen.claims import Verdict
from sslgen.entries import Entry

AUTHORS = {"he": "He, Yan & Tan", "mey": "Mey & Loog", "sslgen": "This book"}


def anchor(entry: Entry) -> str:
    """The label of a claim, figure or table."""
    return str(entry.get("name") or "claim-" + re.sub(r"\W+", "-", entry["source"]))


def cite(source: str) -> tuple[str, str]:
    """The authors and the place that a source such as ``he/section-4.3-monotone`` names."""
    authors, _, place = source.partition("/")
    numbered = re.fullmatch(r"([a-z]+)-(\d[\d.]*[a-k]?|[a-h])(?:-(\d+))?(?:-(.+))?", place)
    if not numbered:
        return AUTHORS.get(authors, authors), place.replace("-", " ").capitalize()
    kind, number, last, words = numbered.groups()
    number = number if kind == "figure" else re.sub(r"(?<=\d)(?=[a-z])", ".", number).upper()
    span = f"{number}–{last}" if last else number
    topic = f" ({words.replace('-', ' ')})" if words else ""
    return AUTHORS.get(authors, authors), f"{kind.capitalize()} {span}{topic}"


def claims(chapters: Mapping[str, list[Entry]]) -> list[Entry]:
    """The rows of ``claims.json``: every claim, and every figure or table without its own claim."""
    placed = [(name, entry) for name, entries in chapters.items() for entry in entries]
    rows = [_row(name, entry) for name, entry in placed if entry["kind"] == "claim"]
    sources = {row["source"] for row in rows}
    for name, entry in placed:
        if entry["kind"] in ("figure", "table"):
            source = entry["reproduces"] or f"sslgen/{entry['kind']}-{entry['name']}"
            if source not in sources:
                sources.add(source)
                shown = {"statement": entry["caption"], "evidence": entry["origin"]}
                rows.append(
                    _row(name, {**entry, **shown, "source": source, "verdict": Verdict.ILLUSTRATED})
                )
    return sorted(rows, key=lambda row: list(chapters).index(row["chapter"]))


def _row(chapter: str, entry: Entry) -> Entry:
    kept = {key: entry[key] for key in ("source", "statement", "verdict", "evidence", "kind")}
    return {**kept, "chapter": chapter, "anchor": anchor(entry)}
