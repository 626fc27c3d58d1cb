"""A chapter's notebook as the book shows it."""

import copy
import json
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from sslgen.entries import MIME_TYPE
from sslgen.publishing import environment
from sslgen.publishing.chapter import Chapter, has_tag


def present(chapter: Chapter, notebook: NotebookNode, provenance: dict[str, Any]) -> NotebookNode:
    """Show the values in force once, in place of the parameters cell, and hide the self-checks."""
    notebook = copy.deepcopy(notebook)
    place = 1
    for number, cell in enumerate(notebook.cells):
        if has_tag(cell, "parameters"):
            place = number
        if has_tag(cell, "parameters") or has_tag(cell, "self-check"):
            cell.metadata.tags.append("remove-cell")
        for output in cell.get("outputs", []):
            if MIME_TYPE in output.get("data", {}):
                output.data = {MIME_TYPE: output.data[MIME_TYPE]}
    facts = json.dumps({"text": chapter.text, "chosen": chapter.chosen, "provenance": provenance})
    notebook.cells.insert(place, _markdown(f"```{{chapter-controls}}\n{facts}\n```"))
    return notebook


def not_run(chapter: Chapter) -> NotebookNode:
    """The page of a chapter that this build left out."""
    notebook = chapter.notebook()
    note = f"This build did not run this chapter. To add it, run `{chapter.command}`."
    notebook.cells = [_markdown(f"# {chapter.title}\n\n{note}")]
    return notebook


def read_for_jupyter_book(text: str) -> NotebookNode:
    """The reader of ``.py`` chapters in a plain ``jupyter-book build``, which executes them."""
    chapter = Chapter.parse("", text)
    return present(chapter, chapter.notebook(), environment.describe())


def _markdown(source: str) -> NotebookNode:
    cell: NotebookNode = new_markdown_cell(source, id="generated")
    return cell
