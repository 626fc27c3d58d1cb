"""One chapter: its source, its parameters, and the values that a reader chose for them."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import jupytext
from nbformat import NotebookNode

from sslgen.publishing.errors import BuildError, unknown
from sslgen.publishing.parameters import Parameter, declared
from sslgen.publishing.source import Book

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Chapter:
    name: str
    text: str
    parameters: dict[str, Parameter]
    chosen: dict[str, Any]
    """The values that differ from the defaults."""

    @classmethod
    def parse(cls, name: str, text: str) -> "Chapter":
        cells = [cell.source for cell in _notebook(text).cells if has_tag(cell, "parameters")]
        try:
            return cls(name, text, declared("\n".join(cells)), {})
        except (SyntaxError, ValueError) as error:
            raise BuildError(f"chapter {name}: cannot read its parameters: {error}") from None

    def notebook(self) -> NotebookNode:
        """A fresh, unexecuted notebook."""
        return _notebook(self.text)

    def given(self, texts: Mapping[str, Any]) -> "Chapter":
        """This chapter with those of a reader's values that it declares."""
        try:
            values = {n: p.convert(texts[n]) for n, p in self.parameters.items() if n in texts}
        except ValueError as error:
            raise BuildError(f"chapter {self.name}: {error}") from None
        changed = {n: value for n, value in values.items() if value != self.parameters[n].default}
        return replace(self, chosen=changed)

    @property
    def values(self) -> dict[str, Any]:
        """The values in force."""
        return {name: self.chosen.get(name, p.default) for name, p in self.parameters.items()}

    @property
    def title(self) -> str:
        headings = (line[4:] for line in self.text.splitlines() if line.startswith("# # "))
        return next(headings, self.name)

    @property
    def command(self) -> str:
        """The shell command that builds this chapter with these values."""
        settings = [("-p", f"{name}={as_typed(value)}") for name, value in self.chosen.items()]
        return shlex.join(["sslgen", "build", self.name, *(w for pair in settings for w in pair)])


def read_chapters(book: Book) -> dict[str, Chapter]:
    """Every chapter of a book at its defaults, in reading order."""
    if missing := [str(path) for path in book.chapters.values() if not path.is_file()]:
        raise BuildError(f"_toc.yml lists chapters that do not exist: {', '.join(missing)}")
    return {
        name: Chapter.parse(name, path.read_text(encoding="utf-8-sig"))
        for name, path in book.chapters.items()
    }


def with_values(chapters: list[Chapter], texts: Mapping[str, Any]) -> list[Chapter]:
    """Hand each value to the chapters that declare it. A name that none declares is an error."""
    known = {name for chapter in chapters for name in chapter.parameters}
    place = ", ".join(chapter.name for chapter in chapters) if len(chapters) < 4 else "any chapter"
    for name in texts:
        if name not in known:
            raise unknown(f"parameter for {place}", name, known)
    return [chapter.given(texts) for chapter in chapters]


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def as_typed(value: Any) -> str:
    """A value as a reader would type it after ``-p NAME=``."""
    if isinstance(value, list):
        return f"[{','.join(map(as_typed, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _notebook(text: str) -> NotebookNode:
    notebook: NotebookNode = jupytext.reads(text, fmt="py:percent")
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        # Random ids would make every build's files differ.
        cell.id = f"cell-{number}"
    return notebook
