"""Hand executed chapters to Jupyter Book, with warnings as errors."""

import json
import shutil
from pathlib import Path

from sslgen.publishing import environment
from sslgen.publishing.cache import Execution
from sslgen.publishing.chapter import Chapter
from sslgen.publishing.errors import BuildError
from sslgen.publishing.presentation import not_run, present
from sslgen.publishing.source import Book


class Site:
    """The staged sources of a book, with each chapter as an executed notebook."""

    def __init__(self, book: Book, chapters: list[Execution | Chapter], work: Path) -> None:
        self._work = work
        self._files = {
            path.relative_to(book.root): path.read_bytes()
            for path in book.files()
            if path not in book.chapters.values() and not path.is_relative_to(book.records)
        }
        self._files[Path("_toc.yml")] = self._files[Path("_toc.yml")].replace(b".py", b"")
        for each in chapters:
            if isinstance(each, Chapter):
                name, notebook = each.name, not_run(each)
            else:
                name, notebook = (
                    each.chapter.name,
                    present(each.chapter, each.notebook, each.provenance),
                )
            self._files[Path("notebooks", f"{name}.ipynb")] = json.dumps(notebook).encode()

    @property
    def digest(self) -> str:
        names = map(str, self._files)
        return environment.digest(environment.builder_digest(), *names, *self._files.values())

    def render(self, builder: str) -> Path:
        """Build with Sphinx's ``html`` or ``latex`` builder, and return the folder written."""
        from jupyter_book.sphinx import build_sphinx
        from sphinx.util import console

        if not console.color_terminal():
            console.nocolor()

        folder = self._work / f"sphinx-{builder}"
        source, built, stamp = folder / "source", folder / builder, folder / "stamp"
        # Sphinx warns only about pages that it reads anew, so its memory of unchanged pages is
        # used only after a clean build, and only if no byte of it has changed since.
        if not stamp.exists() or stamp.read_bytes() != _state(folder):
            shutil.rmtree(folder, ignore_errors=True)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(built, ignore_errors=True)
        self._stage(source)
        status = build_sphinx(
            source,
            built,
            noconfig=True,
            path_config=source / "_config.yml",
            confoverrides={
                "external_toc_path": (source / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "nb_execution_mode": "off",
                "nitpicky": True,
            },
            builder=builder,
            force_all=True,
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
        if isinstance(status, KeyboardInterrupt):
            raise status
        if status:
            cause = status if isinstance(status, Exception) else "see the warnings above"
            raise BuildError(f"Jupyter Book stopped: {cause}")
        stamp.write_bytes(_state(folder))
        return built

    def _stage(self, source: Path) -> None:
        """Write only what changed, since Sphinx goes by modification times."""
        for path in source.rglob("*"):
            if path.is_file() and path.relative_to(source) not in self._files:
                path.unlink()
        for name, content in self._files.items():
            path = source / name
            if not path.exists() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def _state(folder: Path) -> bytes:
    kept = [p for name in (".doctrees", "jupyter_execute") for p in (folder / name).rglob("*.*")]
    files = environment.digest_files(filter(Path.is_file, kept))
    return environment.digest(environment.builder_digest(), files).encode()
