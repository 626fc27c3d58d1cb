"""The Sphinx extension behind both ``sslgen build`` and a plain ``jupyter-book build``."""

import json
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole

from sslgen import markup
from sslgen.publishing import output, rendering, summaries
from sslgen.publishing.chapter import Chapter, as_typed
from sslgen.publishing.handouts import handout
from sslgen.publishing.source import Book
from sslgen.publishing.summaries import Findings

_TAG = re.compile(r"\\tag\*?\{[^{}]*\}")
_ROWS_ON_ONE_PAGE = 12
_logger = logging.getLogger(__name__)


class ChapterControls(SphinxDirective):
    """A chapter's parameters, its command and its notebook. The body is written by the builder."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        facts = json.loads(self.content[0])
        name = Path(self.env.docname).name
        chapter = replace(Chapter.parse(name, facts["text"]), chosen=facts["chosen"])
        prose = "\n\n".join(c.source for c in chapter.notebook().cells if c.cell_type == "markdown")
        objectives = "".join(markup.directive_bodies(prose, "Objectives"))
        objectives = re.sub(r"(\{doc\}`[^`]*<)(?=\w)", r"\1/notebooks/", objectives)
        _findings(self.env)[self.env.docname] = Findings(
            [], chapter.values, facts["provenance"], objectives
        )

        rows = [[f"`{p.name}`", "", p.meaning, p.allowed] for p in chapter.parameters.values()]
        table = markup.table(["Parameter", "Value", "Meaning", "Allowed"], rows) if rows else ""
        title = "Parameters of this page" + (
            " (changed from the defaults)" if chapter.chosen else ""
        )
        folded = "" if chapter.chosen else "dropdown"
        box, *_ = self.parse_text_to_nodes(
            f"````{{admonition}} {title}\n:class: controls {folded}\n\n"
            f"{table}\n\nRe-run it with this command, adding `-p NAME=VALUE` to change a value:\n\n"
            f"```bash\n{chapter.command}\n```\n````"
        )
        # A reader's text goes in as a node, so that it is never parsed as markup.
        for row, value in zip(
            list(box.findall(nodes.row))[1:], chapter.values.values(), strict=True
        ):
            row[1] = nodes.entry("", nodes.paragraph("", "", nodes.literal("", as_typed(value))))
        notebook = handout(chapter, Path(self.env.srcdir)).encode()
        renderer = self.state.document["nb_renderer"]
        saved = renderer.write_file(["handouts", f"{name}.ipynb"], notebook, overwrite=True)
        link = rendering.download(saved, "Download this chapter as a notebook")
        return [box, nodes.paragraph("", "", link, classes=["web-only"])]


class BookSummary(SphinxDirective):
    """One of the tables generated from all chapters, such as ``ledger``."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()
        return self.parse_text_to_nodes(summaries.SUMMARIES[self.arguments[0]](_chapters(self.env)))


class VerdictRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        return [nodes.inline("", self.text, classes=["verdict", self.text])], []


def _findings(env: BuildEnvironment) -> dict[str, Findings]:
    findings: dict[str, Findings] = vars(env).setdefault("sslgen_findings", {})
    return findings


def _chapters(env: BuildEnvironment) -> dict[str, Findings]:
    pages = {name: f"notebooks/{name}" for name in Book(Path(env.srcdir)).chapters}
    return {name: _findings(env)[page] for name, page in pages.items() if page in _findings(env)}


def _forget(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    _findings(env).pop(page, None)


def _read_chapters_first(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    pages.sort(key=lambda page: not page.startswith("notebooks/"))


def _finish_page(app: Sphinx, document: nodes.document) -> None:
    entries = rendering.lift_entries(document)
    if app.env.docname in _findings(app.env):
        _findings(app.env)[app.env.docname].entries = entries
    for block in document.findall(nodes.math_block):
        # Sphinx would wrap the formula in `split`, inside which TeX forbids \tag.
        formula = block.astext().strip()
        if len(tags := _TAG.findall(formula)) == 1 and not block.get("nowrap"):
            whole = rf"\begin{{equation*}}{_TAG.sub('', formula).strip()}{tags[0]}\end{{equation*}}"
            block[:], block["nowrap"] = [nodes.Text(whole)], True


def _fit_for_print(app: Sphinx, document: nodes.document, page: str) -> None:
    if app.builder.format != "latex":
        return
    for node in [n for n in document.findall(nodes.Element) if "web-only" in n["classes"]]:
        node.parent.remove(node)
    for table in document.findall(nodes.table):
        # TeX wraps the cells of a table that spans pages only if it is given their widths.
        rows = list(table.findall(nodes.row))
        if len(rows) > _ROWS_ON_ONE_PAGE:
            table["classes"] = ["colwidths-given", "longtable"]
            for number, column in enumerate(table.findall(nodes.colspec)):
                lengths = [len(row[number].astext()) for row in rows]
                column["colwidth"] = round(max(lengths) ** 0.7) + 3


def _drop_repeated_scripts(app: Sphinx, page: str, template: str, context: Any, *_: Any) -> None:
    # Sphinx writes Thebe's inline script twice, and the second copy is a JavaScript error.
    scripts = {s.filename or s.attributes["body"]: s for s in context["script_files"]}
    context["script_files"] = list(scripts.values())


def _start(app: Sphinx) -> None:
    app.config.html_static_path.append(str(Path(__file__).parent / "static"))
    # For the kernels of a plain `jupyter-book build`, which start beside the chapters.
    os.environ.setdefault("SSLGEN_RUNS", str(Path(app.outdir).parent / "runs"))
    foreign = output.foreign_files(Path(app.outdir))

    def finish(app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        claims = summaries.claims(_chapters(app.env))
        for source, count in Counter(claim["source"] for claim in claims).items():
            if count > 1:
                _logger.warning("the source %s is judged %d times", source, count)
        text = json.dumps(claims, indent=1, ensure_ascii=False) + "\n"
        Path(app.outdir, "claims.json").write_text(text, encoding="utf-8")
        # So that `sslgen build` may later replace what a plain `jupyter-book build` wrote.
        output.seal(Path(app.outdir), leave_out=foreign)

    app.connect("build-finished", finish, priority=900)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("chapter-controls", ChapterControls)
    app.add_directive("book-summary", BookSummary)
    app.add_role("verdict", VerdictRole())
    app.add_css_file("sslgen.css", priority=900)
    app.add_js_file("sslgen.js", loading_method="defer")
    app.connect("builder-inited", _start)
    app.connect("env-purge-doc", _forget)
    app.connect("env-before-read-docs", _read_chapters_first)
    app.connect("doctree-read", _finish_page, priority=100)
    app.connect("doctree-resolved", _fit_for_print)
    app.connect("html-page-context", _drop_repeated_scripts, priority=900)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
