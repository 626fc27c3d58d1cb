"""The pages that are generated from all chapters: ledger, figure index, provenance, objectives."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sslgen.claims import Verdict
from sslgen.entries import Entry
from sslgen.markup import escape, one_line, table
from sslgen.publishing import ledger

_SENTENCE_END = re.compile(r"(?<=\.)(?<!Fig\.)(?<!Figs\.)(?<!Eq\.)(?<!Eqs\.)(?<!App\.) ")


@dataclass
class Findings:
    """What one built chapter contributes."""

    entries: list[Entry] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    objectives: str = ""

    @property
    def machine(self) -> str:
        return f"{self.provenance['hardware']}; {self.provenance['versions']}"


Chapters = Mapping[str, Findings]


def claims(chapters: Chapters) -> list[Entry]:
    return ledger.claims({name: findings.entries for name, findings in chapters.items()})


def _link(chapter: str) -> str:
    return f"{{doc}}`/notebooks/{chapter}`"


def _counts(chapters: Chapters) -> str:
    rows = [row for row in claims(chapters) if row["kind"] == "claim"]
    counts = Counter((ledger.cite(row["source"])[0], row["verdict"]) for row in rows)
    authors = list(dict.fromkeys(name for name, _ in counts))
    lines = [[verdict, *(counts[name, verdict] for name in authors)] for verdict in Verdict]
    return table(["Verdict", *authors], lines) if rows else ""


def _ledger(chapters: Chapters) -> str:
    sections = []
    rows = [row for row in claims(chapters) if row["kind"] == "claim"]
    for name in dict.fromkeys(row["chapter"] for row in rows):
        lines = [
            [
                f"{{ref}}`{', '.join(ledger.cite(row['source']))} <{row['anchor']}>`",
                row["statement"],
                f"{{verdict}}`{row['verdict']}`",
            ]
            for row in rows
            if row["chapter"] == name
        ]
        sections.append(f"**{_link(name)}**\n\n{table(['Source', 'Statement', 'Verdict'], lines)}")
    return "\n\n".join(sections)


def _figures(chapters: Chapters) -> str:
    lines = [
        [
            f"{{numref}}`{entry['name']}`",
            _SENTENCE_END.split(one_line(entry["caption"]))[0],
            ", ".join(ledger.cite(entry["reproduces"])) if entry["reproduces"] else "",
            entry["origin"],
        ]
        for findings in chapters.values()
        for entry in findings.entries
        if entry["kind"] in ("figure", "table")
    ]
    return table(["Here", "Finding", "Reproduces", "Numbers"], lines)


def _provenance(chapters: Chapters) -> str:
    machines = list(dict.fromkeys(findings.machine for findings in chapters.values()))
    lines = [
        [
            _link(name),
            escape(str(findings.values.get("profile", "any"))),
            findings.values.get("seed", "none"),
            sum(entry["kind"] == "check" for entry in findings.entries),
            findings.provenance.get("seconds", "not timed"),
            1 + machines.index(findings.machine),
        ]
        for name, findings in chapters.items()
    ]
    listed = "\n".join(f"{number}. {machine}" for number, machine in enumerate(machines, start=1))
    headings = ["Chapter", "Profile", "Seed", "Checks passed", "Seconds", "Machine"]
    return f"{table(headings, lines)}\n\nThe machines:\n\n{listed}"


def _objectives(chapters: Chapters) -> str:
    return "\n\n".join(
        f"**{_link(name)}**\n\n{findings.objectives}"
        for name, findings in chapters.items()
        if findings.objectives
    )


SUMMARIES: dict[str, Callable[[Chapters], str]] = {
    "counts": _counts,
    "ledger": _ledger,
    "figures": _figures,
    "provenance": _provenance,
    "objectives": _objectives,
}
