"""The sources of a book: where they are, and which chapters they hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from sslgen.publishing.errors import BuildError, unknown

PARTS = ("_config.yml", "_toc.yml", "book", "notebooks")


@dataclass(frozen=True)
class Book:
    """A folder with ``_config.yml``, ``_toc.yml``, ``book/`` and ``notebooks/``."""

    root: Path

    @property
    def records(self) -> Path:
        return self.root / "book" / "records"

    @cached_property
    def chapters(self) -> dict[str, Path]:
        """The source of each chapter by name, in reading order."""
        try:
            contents = yaml.safe_load((self.root / "_toc.yml").read_bytes())
        except yaml.YAMLError as error:
            raise BuildError(f"_toc.yml is not valid YAML: {error}") from None
        pages = [Path(page.removesuffix(".py")) for page in _pages(contents)]
        return {p.name: self.root / f"{p}.py" for p in pages if p.parent == Path("notebooks")}

    def chapter_named(self, typed: str) -> str:
        """The chapter that a reader means by ``main-theorem`` or ``notebooks/main_theorem.py``."""
        for name in self.chapters:
            if name.replace("-", "_") == Path(typed).stem.replace("-", "_"):
                return name
        raise unknown("chapter", typed, self.chapters)

    def files(self) -> list[Path]:
        """Every source file, without what editors and Python leave beside them."""
        found = [
            path for part in PARTS for path in [self.root / part, *(self.root / part).rglob("*")]
        ]
        return sorted(
            path
            for path in found
            if path.is_file()
            and not any(
                p.startswith((".", "__pycache__", "_build"))
                for p in path.relative_to(self.root).parts
            )
        )


def shipped_book() -> Book:
    """The book inside the installed package, or around it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return Book(package / "_book" if (package / "_book").is_dir() else package.parent)


def find_book() -> Book:
    """The book in the current folder if there is one, otherwise the shipped one."""
    # Jupyter runs a chapter in the folder of its file.
    here = Path.cwd().parent if Path.cwd().name == "notebooks" else Path.cwd()
    return Book(here) if (here / "_toc.yml").is_file() else shipped_book()


def _pages(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("root", "file") if key in node)
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _pages(child)
