"""The ``sslgen`` command, on an editable copy of the whole book."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, best_time
from sslgen.publishing.cache import Cache
from sslgen.publishing.chapter import read_chapters
from sslgen.publishing.source import Book


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        book = Book(Path(scratch))

        def timed(case: str, *words: str, repeats: int = 1) -> Row:
            command = [sys.executable, "-m", "sslgen", *words]
            seconds = best_time(lambda: subprocess.check_output(command, cwd=scratch), repeats)
            return Row(f"`sslgen {' '.join(words)}`{case}", seconds)

        yield timed("", "--help", repeats=5)
        yield timed("", "init", ".")
        yield timed("", "build", "--list")
        yield timed(", cold", "build")
        cache = Cache(book.root / "_build/.sslgen/cache", book)
        for name, chapter in read_chapters(book).items():
            yield Row(f"… of which `{name}`", cache.load(chapter).provenance["seconds"])
        yield timed(", nothing changed", "build")
        for name in ("main_theorem", "comparison"):
            with book.chapters[name].open("a") as chapter:
                chapter.write("\n# %% [markdown]\n# An edit.\n")
            yield timed(f", after an edit to `{name}`", "build")
        yield timed(", after a build", "course")
        yield timed("", "build", "main_theorem", "-p", "sigma=1.5", "-p", "d=20")
