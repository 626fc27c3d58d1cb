"""Copies for a reader to edit: the whole book, or its chapters in JupyterLab."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from sslgen.files import atomic_write
from sslgen.publishing.chapter import read_chapters
from sslgen.publishing.errors import BuildError
from sslgen.publishing.handouts import handout
from sslgen.publishing.source import Book


def copy_book(book: Book, folder: Path) -> None:
    """Copy a book's sources. Nothing is written if any file would be overwritten."""
    copies = {folder / path.relative_to(book.root): path.read_bytes() for path in book.files()}
    for path, content in copies.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise BuildError(f"{path} exists and would be overwritten. Choose another folder.")
    _write_missing(copies)


def write_notebooks(book: Book, folder: Path) -> None:
    """Write each chapter as a notebook, keeping any that the reader already has."""
    chapters = read_chapters(book).items()
    _write_missing({folder / f"{n}.ipynb": handout(c, book.root).encode() for n, c in chapters})


def open_lab(book: Book, folder: Path, options: list[str]) -> None:
    if not find_spec("jupyterlab"):
        raise BuildError(
            "JupyterLab is not installed. Add it with: python -m pip install jupyterlab"
        )
    write_notebooks(book, folder)
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", str(folder), *options])


def _write_missing(files: dict[Path, bytes]) -> None:
    for path, content in files.items():
        if not path.exists():
            # An interrupted copy must leave no half file to refuse later.
            with atomic_write(path, durable=False) as file:
                file.write(content)
