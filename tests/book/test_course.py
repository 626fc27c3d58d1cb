import json
import re
import subprocess
import sys

import nbformat
import pytest

from sslgen.publishing.chapter import has_tag, read_chapters
from sslgen.publishing.source import shipped_book

pytestmark = pytest.mark.book
CHAPTERS = read_chapters(shipped_book())
del CHAPTERS["overview"]

# A notebook's cells in order, with nothing drawn: the build has already drawn the same figures.
RUN = """
import json, sys
from sslgen import page
said = []
page.display = lambda bundle, **_: said.append(bundle["text/plain"])
page.figure = page.slider = lambda *_, **__: None
names = {"__name__": "__main__"}
for source in json.load(sys.stdin):
    exec(source, names)
print(json.dumps([text for text in said if text.startswith("Self-check")]))
"""


def read(build, reader, name):
    return nbformat.read(build / "course" / reader / f"{name}.ipynb", 4)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_students_notebook_runs_anywhere_and_says_not_yet(build, tmp_path, name):
    cells = read(build, "students", name).cells
    code = json.dumps([cell.source for cell in cells if cell.cell_type == "code"])
    output = subprocess.check_output([sys.executable, "-c", RUN], input=code.encode(), cwd=tmp_path)
    reports = json.loads(output.splitlines()[-1])
    assert len(reports) == sum(has_tag(cell, "self-check") for cell in cells) > 0
    assert all("not yet" in report for report in reports)


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_solution_and_no_myst_markup_is_left(build, name):
    students = "\n".join(cell.source for cell in read(build, "students", name).cells)
    solutions = re.findall(
        r"\{solution-start\}(.*?)\{solution-end\}", CHAPTERS[name].text, re.DOTALL
    )
    assert len(solutions) == students.count("Your answer goes here") >= 3
    taught = re.sub(
        r"\{solution-start\}.*?\{solution-end\}", "", CHAPTERS[name].text, flags=re.DOTALL
    )
    lines = [line.lstrip("# ") for solution in solutions for line in solution.splitlines()]
    assert [
        line for line in lines if len(line) > 20 and line in students and line not in taught
    ] == []

    for cell in read(build, "instructor", name).cells:
        shown = [o.data.get("text/markdown", "") for o in cell.get("outputs", []) if "data" in o]
        prose = "\n".join([cell.source] if cell.cell_type == "markdown" else shown)
        assert re.findall(r"\{[a-z:-]+\}`|```\{|^:(?:label|class):", prose, re.MULTILINE) == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_objectives_and_three_kinds_of_exercise(name):
    text = CHAPTERS[name].text
    assert "{admonition} Objectives" in text
    assert set(re.findall(r"\{exercise\} (\w+):", text)) == {"Derive", "Explore", "Extend"}
    assert all(
        p.meaning and p.limits[1] < 1e18
        for p in CHAPTERS[name].parameters.values()
        if type(p.default) in (int, float)
    )
