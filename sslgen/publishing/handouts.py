"""Chapters as notebooks that read properly in plain JupyterLab."""

import copy
from functools import cache
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from sslgen import markup
from sslgen.entries import MIME_TYPE
from sslgen.publishing.chapter import Chapter, has_tag


def handout(
    chapter: Chapter, root: Path, *, executed: NotebookNode | None = None, solutions: bool = True
) -> str:
    """The text of an ``.ipynb`` file, with the chapter's values in its parameters cell."""
    notebook = copy.deepcopy(executed) or chapter.notebook()
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    names = {**_citations(root / "book" / "references.bib"), **markup.labelled_directives(prose)}
    cells = notebook.cells if solutions else _without_solutions(notebook.cells)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = markup.plain(cell.source, names)
        if has_tag(cell, "parameters"):
            cell.source = "\n".join(
                f"{name} = {value!r}  # {chapter.parameters[name].meaning}"
                f" ({chapter.parameters[name].allowed})"
                for name, value in chapter.values.items()
            )
        if has_tag(cell, "hide-input") or has_tag(cell, "remove-input"):
            cell.metadata.jupyter = {"source_hidden": True}
        if has_tag(cell, "remove-output") or (has_tag(cell, "self-check") and not solutions):
            cell.outputs, cell.execution_count = [], None
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(MIME_TYPE, None)
    notebook.cells = [cell for cell in cells if cell.source]
    return str(nbformat.writes(notebook))


def _without_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    solution: list[NotebookNode] = []
    for cell in cells:
        if not solution and "{solution-start}" not in cell.source:
            kept.append(cell)
            continue
        solution.append(cell)
        if "{solution-end}" in cell.source:
            has_code = any(part.cell_type == "code" for part in solution)
            kept.append(
                new_code_cell("# Your answer goes here.", id=cell.id)
                if has_code
                else new_markdown_cell("*Your answer goes here.*", id=cell.id)
            )
            solution = []
    return kept


@cache
def _citations(bibliography: Path) -> dict[str, str]:
    from pybtex.database import parse_file

    entries = parse_file(bibliography).entries if bibliography.exists() else {}
    citations = {}
    for key, entry in entries.items():
        people = entry.persons.get("author") or entry.persons.get("editor", [])
        names = [
            " ".join(part.render_as("text") for part in p.rich_prelast_names + p.rich_last_names)
            for p in people
        ]
        authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        citations[key] = f"{authors} ({entry.fields.get('year', 'undated')})"
    return citations
