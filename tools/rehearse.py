"""Run one chapter without Jupyter or Sphinx: print its page, and save its figures.

python tools/rehearse.py main_theorem -p sigma=1.5 --figures _build/png
python tools/rehearse.py main_theorem --seeds 20    # checks only, on seeds 0 to 19
"""

import argparse
import base64
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import jupytext

from sslgen import page
from sslgen.entries import MIME_TYPE, Entry
from sslgen.publishing import parameters

ROOT = Path(__file__).resolve().parents[1]


def execute(path: Path, given: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    page.display = lambda bundle, **_: entries.append(bundle[MIME_TYPE])
    names = {"__name__": "__main__"}
    for number, cell in enumerate(jupytext.read(path).cells):
        if cell.cell_type != "code":
            continue
        start = time.process_time()
        exec(compile(cell.source, f"<cell {number}: {cell.source[:40]!r}>", "exec"), names)
        if (seconds := time.process_time() - start) > 1:
            print(f"slow: cell {number} took {seconds:.1f} s: {cell.source[:50]!r}")
        if "parameters" in cell.metadata.get("tags", []):
            declared = parameters.declared(cell.source)
            names |= {name: declared[name].convert(text) for name, text in given.items()}
    return entries


def faults(entries: list[Entry]) -> list[str]:
    return [
        f"a wrong formula passes: {entry['statement']}"
        for entry in entries
        if entry.get("rejects_wrong_formula") is False
    ] + ["a self-check fails" for entry in entries if entry.get("solved") is False]


def show(entries: list[Entry], figures: Path | None) -> None:
    fields = ("source", "verdict", "name", "statement", "evidence", "detail", "caption", "text")
    for entry in entries:
        if entry["kind"] not in ("notebook-only", "self-check"):
            print(f"[{entry['kind']}]", " | ".join(entry[key] for key in fields if key in entry))
        if entry["kind"] == "table":
            print(entry["markdown"])
        if entry["kind"] == "figure" and figures:
            figures.mkdir(parents=True, exist_ok=True)
            for number, (position, image) in enumerate(entry["frames"]):
                name = f"{entry['name']}-{number}" if position else entry["name"]
                (figures / f"{name}.png").write_bytes(base64.b64decode(image))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chapter")
    parser.add_argument("-p", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--figures", type=Path, help="folder to save the figures in")
    parser.add_argument("--seeds", type=int, help="run only the checks, on this many seeds")
    arguments = parser.parse_args()
    path = ROOT / "notebooks" / f"{arguments.chapter}.py"
    given = parameters.read_assignments(arguments.p)
    # A warning fails the real build, so it should not wait for it.
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", DeprecationWarning)

    if arguments.seeds:
        page.figure = page.slider = lambda *_, **__: None
        seeds = [{**given, "seed": str(seed)} for seed in range(arguments.seeds)]
        entries = [entry for seeded in seeds for entry in execute(path, seeded)]
        verdicts = Counter((e["source"], e["verdict"]) for e in entries if e["kind"] == "claim")
        for (source, verdict), count in sorted(verdicts.items()):
            if count < arguments.seeds:
                print(f"{source}: {verdict} on {count} seeds")
    else:
        entries = execute(path, given)
        show(entries, arguments.figures)
    checks = sum(entry["kind"] == "check" for entry in entries)
    print(f"{checks} checks passed in {time.process_time():.1f} CPU seconds")
    sys.exit("\n".join(faults(entries)) or None)


if __name__ == "__main__":
    main()
