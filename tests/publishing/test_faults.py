import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import sslgen


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("still waiting after a minute")


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def start_hanging(book, *words):
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    build = book.start(
        *("build", "-p", "action=hang", *words),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pid = book.path / "kernel.pid"
    wait_until(lambda: pid.exists() and pid.read_text().endswith("\n"))
    return build, psutil.Process(int(pid.read_text()))


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("raise", "ZeroDivisionError: division by zero"),
        ("check", "a check failed: One is two."),
        ("warn", "a cell gave a warning:\noverflow"),
        ("die", "its kernel died"),
    ],
)
def test_a_failing_chapter_is_named_and_the_last_book_survives(built, action, cause):
    before = built.snapshot()
    assert f"chapter toy: {cause}" in built.run("build", "-p", f"action={action}", fails=True)
    assert built.snapshot() == before


def test_a_hanging_kernel_is_stopped(built):
    build, kernel = start_hanging(built, "--timeout", "2")
    assert "chapter toy: a cell ran for more than 2 s" in build.communicate(timeout=60)[0]
    assert is_gone(kernel)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_build_leaves_no_kernel_and_can_be_run_again(built, stop):
    before = built.snapshot()
    build, kernel = start_hanging(built)
    assert "another build is using" in built.run("build", fails=True)
    build.send_signal(stop)
    output, _ = build.communicate(timeout=60)
    assert build.returncode != 0
    assert "Traceback" not in output
    assert ("sslgen: stopped" in output) == (stop == signal.SIGINT)
    wait_until(lambda: is_gone(kernel))
    assert built.snapshot() == before
    assert "Done" in built.run("build")


def test_a_build_killed_between_its_two_renames_recovers(built):
    before = built.snapshot()
    built.html.rename(built.path / "_build/.sslgen/previous-html")
    assert "Writing" not in built.run("build")
    assert built.snapshot() == before


def test_a_sphinx_warning_fails_every_time(built):
    before = built.snapshot()
    with (built.path / "book/figures.md").open("a") as page:
        page.write("\n```{no-such-directive}\n```\n")
    for _ in range(2):
        assert "no-such-directive" in built.run("build", fails=True)
    assert built.snapshot() == before


def test_a_damaged_cache_is_made_again(built):
    claims = built.claims()
    work = built.path / "_build/.sslgen"
    for path in [work / "cache/example", *work.rglob("*.doctree"), *work.rglob("*.png")]:
        path.write_bytes(path.read_bytes().replace(b"holds", b"fails")[:-9])
    (built.html / "index.html").unlink()
    assert "[1/1] example" in built.run("build")
    assert built.claims() == claims
    assert (built.html / "index.html").exists()


# In a process of its own: Sphinx inspects every live object, and trips on what other tests leave.
ON_A_FULL_DISK = """
import errno, pathlib, sys
from sslgen.cli import main

real_open = pathlib.Path.open

def open_on_full_disk(path, mode="r", *args, **options):
    file = real_open(path, mode, *args, **options)
    if "w" in mode and path.name == sys.argv[1]:
        file.close()
        raise OSError(errno.ENOSPC, "No space left on device", str(path))
    return file

pathlib.Path.open = open_on_full_disk
main(["build", "toy", "-p", "n=3"])
"""


@pytest.mark.parametrize("full_at", ["toy", "toy.ipynb", "claims.json"])
def test_a_full_disk_is_reported_and_nothing_is_lost(built, full_at):
    before = built.snapshot()
    command = [sys.executable, "-c", ON_A_FULL_DISK, full_at]
    result = subprocess.run(command, cwd=built.path, capture_output=True, text=True, check=False)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "No space left on device" in result.stderr
    assert built.snapshot() == before
    built.run("build", "toy", "-p", "n=3")
    assert "values: 3 " in built.page("notebooks/toy")


@pytest.mark.parametrize("name", ["html/CNAME", "html/index.html", "claims.json"])
def test_a_readers_file_in_the_output_is_never_replaced(built, name):
    theirs = built.path / "_build" / name
    theirs.write_text("mine")
    assert f"{theirs} would be lost" in built.run("build", "-p", "n=3", fails=True)
    assert theirs.read_text() == "mine"


def test_a_read_only_install_builds_its_own_book_anywhere(fresh, tmp_path):
    package = shutil.copytree(Path(sslgen.__file__).parent, tmp_path / "site" / "sslgen")
    shutil.copytree(fresh.path, package / "_book")
    fresh.path = tmp_path / "an empty folder"
    fresh.path.mkdir()
    installed = sorted(package.rglob("*"))
    for path in installed:
        path.chmod(0o555)

    # The superuser ignores permissions, so the listing below is what shows that nothing is written.
    variables = {**os.environ, "PYTHONPATH": str(package.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    fresh.run("build", env=variables)
    fresh.run("init", "copy", env=variables)
    assert sorted(package.rglob("*")) == installed
    assert "example/equation-12" in [claim["source"] for claim in fresh.claims()]
    assert (fresh.path / "copy/notebooks/toy.py").stat().st_mode & stat.S_IWUSR
