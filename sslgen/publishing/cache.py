"""The last execution of each chapter, kept while what it depended on is unchanged."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from sslgen.publishing import environment
from sslgen.publishing.chapter import Chapter
from sslgen.publishing.source import Book


@dataclass(frozen=True)
class Execution:
    chapter: Chapter
    notebook: NotebookNode
    provenance: dict[str, Any]


class Cache:
    def __init__(self, folder: Path, book: Book) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        files = book.files()
        beside_chapters = {f for f in files if f.is_relative_to(book.root / "notebooks")}
        self._helpers = environment.digest_files(beside_chapters - {*book.chapters.values()})
        self._records = environment.digest_files(f for f in files if f.is_relative_to(book.records))

    def load(self, chapter: Chapter) -> Execution | None:
        """The last execution of this source, with whatever values it had, if it is still good."""
        path = self.folder / chapter.name
        seal, _, body = path.read_bytes().partition(b"\n") if path.exists() else (b"", b"", b"")
        # The seal covers the body too, so a damaged file is simply out of date.
        if seal != self._seal(chapter, body):
            return None
        stored = json.loads(body)
        chapter = replace(chapter, chosen=stored["chosen"])
        return Execution(chapter, nbformat.from_dict(stored["notebook"]), stored["provenance"])

    def store(self, execution: Execution) -> None:
        chapter = execution.chapter
        stored = {"notebook": execution.notebook, "provenance": execution.provenance}
        body = json.dumps({"chosen": chapter.chosen, **stored}).encode()
        (self.folder / chapter.name).write_bytes(self._seal(chapter, body) + b"\n" + body)

    def _seal(self, chapter: Chapter, body: bytes) -> bytes:
        records = self._records if "shipped_records" in chapter.text else ""
        inputs = (chapter.text, environment.library_digest(), self._helpers, records)
        return environment.digest(*inputs, body).encode()
