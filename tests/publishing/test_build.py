import json
import os
import subprocess
import sys

import nbformat
from bs4 import BeautifulSoup


def test_a_build_gives_pages_claims_and_data(built_once):
    claims = {claim["source"]: claim for claim in built_once.claims()}
    assert claims["example/equation-12"]["verdict"] == "holds"
    assert claims["sslgen/figure-mean-gaps"]["chapter"] == "example"
    assert "The gen-error of the sample mean" in built_once.page("book/ledger")
    assert "Most runs overfit little" in built_once.page("book/figures")
    assert (built_once.html / "index.html").exists()
    (data,) = built_once.html.rglob("mean-gaps.csv")
    assert len(data.read_text().splitlines()) == 1 + 4000


def test_only_what_changed_runs_again(built):
    before = built.snapshot()
    assert "Chapters to run: 0" in built.run("build")
    assert built.snapshot() == before

    chapter = built.path / "notebooks/example.py"
    chapter.write_text(chapter.read_text().replace("The gen-error of the sample", "Edited: the"))
    assert "[1/1] example" in built.run("build")
    assert "Edited: the mean" in built.page("book/ledger")


def test_values_reach_the_kernel_and_stay_text(built, tmp_path):
    title = '"; raise SystemExit # <b id="x">$x$ {doc}`y` | ```'
    spec = tmp_path / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["false"], "display_name": "other", "language": "python"}))
    values = ["n=1e3", "reuse_labelled=false", "sigmas=[0.5,1]", f"title={title}"]
    built.run(
        "build",
        "toy",
        *(word for value in values for word in ("-p", value)),
        env={**os.environ, "JUPYTER_PATH": str(tmp_path), "MPLBACKEND": "Agg"},
    )
    page = BeautifulSoup(built.page("notebooks/toy"), "html.parser")
    assert f"values: 1000 [0.5, 1.0] False {len(title)} True" in page.text
    assert title in [cell.text for cell in page.select(".controls td")]
    assert "n = 10" not in page.text
    assert "The mean gap is 0.1" in built.page("notebooks/example")

    (download,) = built.html.rglob("toy.ipynb")
    names = {}
    exec(nbformat.read(download, 4).cells[1].source, names)
    assert (names["n"], names["title"]) == (1000, title)


def test_a_chapter_left_out_says_so(fresh):
    fresh.run("build", "toy")
    assert "did not run this chapter" in fresh.page("notebooks/example")
    assert fresh.claims() == []


def test_plain_jupyter_book_gives_the_same_claims(fresh, built_once):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    subprocess.run([*command, "build", ".", "-W", "-n", "-q"], cwd=fresh.path, check=True)
    assert json.loads((fresh.html / "claims.json").read_bytes()) == built_once.claims()
    fresh.run("build", "toy")


def test_a_missing_tex_is_explained(fresh):
    assert "needs TeX" in fresh.run("pdf", fails=True, env={**os.environ, "PATH": ""})
