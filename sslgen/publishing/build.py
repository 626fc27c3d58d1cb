"""From a request to a finished result: the site, the PDF or the course pack."""

import shutil
import subprocess
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sslgen.publishing.cache import Cache, Execution
from sslgen.publishing.chapter import Chapter, read_chapters, with_values
from sslgen.publishing.errors import BuildError
from sslgen.publishing.handouts import handout
from sslgen.publishing.output import Output
from sslgen.publishing.site import Site
from sslgen.publishing.source import Book

CELL_SECONDS = 900


@dataclass(frozen=True)
class Request:
    """What a reader asked for. No ``names`` means every chapter."""

    book: Book
    out: Output
    names: Sequence[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    profile: str | None = None
    timeout: int | None = None
    report: Callable[[str], None] = print

    @cached_property
    def chapters(self) -> dict[str, Chapter]:
        """Every chapter of the book, at its defaults."""
        return read_chapters(self.book)

    def selected(self) -> list[Chapter]:
        """The chapters to run, with their values. Every mistake in the request shows here."""
        names = dict.fromkeys(map(self.book.chapter_named, self.names)) or self.chapters
        selected = [self.chapters[name] for name in names]
        values = dict(self.values)
        if self.profile and any("profile" in chapter.parameters for chapter in selected):
            values["profile"] = self.profile
        return with_values(selected, values)


def build_html(request: Request) -> Path:
    """Write ``OUT/html`` and ``OUT/claims.json``, and return the front page."""
    out = request.out
    with _executed(request, "html") as chapters:
        site = Site(request.book, chapters, out.work)
        if not out.is_current("html", site.digest):
            request.report("Writing the pages")
            out.publish("html", site.render("html"), site.digest)
        out.publish_claims()
    return out.folder / "html" / "index.html"


def build_pdf(request: Request) -> Path:
    """Write the whole book as one PDF."""
    if missing := [tool for tool in ("latexmk", "xelatex") if not shutil.which(tool)]:
        raise BuildError(
            f"the PDF needs TeX, and {' and '.join(missing)} cannot be found. Install TeX Live or "
            "MacTeX; on Debian or Ubuntu: apt install latexmk texlive-xetex texlive-latex-extra "
            "fonts-freefont-otf"
        )
    with _executed(request, "pdf") as chapters:
        request.report("Typesetting")
        tex = Site(request.book, chapters, request.out.work).render("latex")
        command = [
            "latexmk",
            "-xelatex",
            "-interaction=nonstopmode",
            "-halt-on-error",
            "sslgen.tex",
        ]
        if subprocess.run(command, cwd=tex, capture_output=True, check=False).returncode:
            log = (tex / "sslgen.log").read_text(errors="replace")
            raise BuildError(
                f"TeX stopped:{log[log.find(chr(10) + '!') :][:500]}\nSee {tex / 'sslgen.log'}"
            )
        built = request.out.scratch("pdf")
        shutil.move(tex / "sslgen.pdf", built)
        return request.out.publish("pdf", built) / "sslgen.pdf"


def build_course(request: Request) -> Path:
    """Write executed notebooks for students, without solutions, and for the instructor."""
    with _executed(request, "course") as chapters:
        built = request.out.scratch("course")
        wanted = {chapter.name for chapter in request.selected()}
        for reader, solutions in (("students", False), ("instructor", True)):
            (built / reader).mkdir()
            for run in chapters:
                if isinstance(run, Execution) and run.chapter.name in wanted:
                    text = handout(
                        run.chapter, request.book.root, executed=run.notebook, solutions=solutions
                    )
                    (built / reader / f"{run.chapter.name}.ipynb").write_text(
                        text, encoding="utf-8"
                    )
        return request.out.publish("course", built)


@contextmanager
def _executed(request: Request, result: str) -> Iterator[list[Execution | Chapter]]:
    """Every chapter in order: freshly run, or as it last ran, or else not run."""
    selected = request.selected()
    with request.out.claimed(result):
        cache = Cache(request.out.work / "cache", request.book)
        chapters = request.chapters
        runs = {name: run for name, chapter in chapters.items() if (run := cache.load(chapter))}
        due = [c for c in selected if c.name not in runs or runs[c.name].chapter.chosen != c.chosen]
        request.report(f"Chapters to run: {len(due)}. Up to date: {len(selected) - len(due)}.")
        with closing(_execute(request, due)) as finished:
            for number, run in enumerate(finished, start=1):
                cache.store(run)
                runs[run.chapter.name] = run
                seconds = run.provenance["seconds"]
                request.report(f"[{number}/{len(due)}] {run.chapter.name} ({seconds} s)")
        yield [runs.get(name, chapter) for name, chapter in chapters.items()]


def _execute(request: Request, chapters: list[Chapter]) -> Generator[Execution, None, None]:
    if not chapters:
        return
    from sslgen.publishing.execution import Runner

    trains = any(chapter.values.get("profile", "quick") != "quick" for chapter in chapters)
    timeout = request.timeout or (None if trains else CELL_SECONDS)
    runner = Runner(request.book.root, request.out.folder / "runs", timeout, request.report)
    yield from runner.run(chapters)
