import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sslgen.publishing.source import shipped_book

ROOT = shipped_book().root
# Its cell does what the `action` parameter says, so one small chapter can stage every fault.
TOY = """\
# %% [markdown]
# # A toy

# %% tags=["parameters"]
n = 10  # [1, 1e4] examples
sigmas = [0.5, 3.0]  # [0.1, 5] noise levels
reuse_labelled = True  # whether to reuse
action = "none"  # {none, raise, check, warn, die, hang} what goes wrong
title = "plain"  # any text

# %%
import os, sys, time
print("values:", n, sigmas, reuse_labelled, len(title), sys.prefix == %r)
if action == "raise":
    1 / 0
if action == "check":
    from sslgen import claims, page
    page.check("One is two.", claims.agree(1, 2), wrong=claims.agree(1, 3))
if action == "warn":
    print("overflow", file=sys.stderr)
if action == "die":
    os._exit(1)
if action == "hang":
    with open("kernel.pid", "w") as file:
        print(os.getpid(), file=file)
    time.sleep(600)
""".replace("%r", repr(sys.prefix))


class Folder:
    """A small book, driven through the real command."""

    def __init__(self, path):
        self.path = path
        self.html = path / "_build" / "html"

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, "-m", "sslgen", *map(str, words)]
        return subprocess.Popen(command, cwd=self.path, **pipes, **options)

    def run(self, *words, fails=False, **options):
        process = self.start(*words, **options)
        output, _ = process.communicate(timeout=300)
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output
        return output

    def page(self, name):
        return (self.html / f"{name}.html").read_text(encoding="utf-8")

    def claims(self):
        return json.loads((self.path / "_build" / "claims.json").read_bytes())

    def snapshot(self):
        files = [*self.html.rglob("*.*"), self.path / "_build" / "claims.json"]
        return {path: path.read_bytes() for path in files if path.is_file()}


def write_book(path: Path) -> Folder:
    (path / "notebooks").mkdir(parents=True)
    (path / "book").mkdir()
    pages = ["ledger", "figures", "provenance", "bibliography"]
    for name in ["_config.yml", "book/references.bib", *(f"book/{page}.md" for page in pages)]:
        shutil.copyfile(ROOT / name, path / name)
    manual = (ROOT / "book/manual/chapters.md").read_text(encoding="utf-8")
    example = re.search(r"````python\n(.*?)````", manual, re.DOTALL)[1]
    (path / "notebooks/example.py").write_text(example, encoding="utf-8")
    (path / "notebooks/toy.py").write_text(TOY, encoding="utf-8")
    files = ["notebooks/toy", *(f"book/{page}" for page in pages)]
    listed = "".join(f"- file: {file}\n" for file in files)
    (path / "_toc.yml").write_text(f"format: jb-book\nroot: notebooks/example\nchapters:\n{listed}")
    return Folder(path)


@pytest.fixture
def fresh(tmp_path):
    return write_book(tmp_path / "my book")


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    book = write_book(tmp_path_factory.mktemp("built") / "my book")
    book.run("build")
    return book


@pytest.fixture
def built(built_once, tmp_path):
    return Folder(shutil.copytree(built_once.path, tmp_path / "my book"))
