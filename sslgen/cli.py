"""The ``sslgen`` command. Each subcommand imports what it needs, so that ``--help`` is instant."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sslgen import __version__

_RESULTS = {
    "build": "execute the chapters and write the book to OUT/html, and OUT/claims.json",
    "pdf": "write the book to OUT/pdf/sslgen.pdf (needs TeX)",
    "course": "write students' and instructor's notebooks to OUT/course",
}


def main(words: Sequence[str] | None = None) -> None:
    words = sys.argv[1:] if words is None else words
    arguments = _parser(with_training=words[:1] == ["train"]).parse_args(words)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.run(arguments)
    except KeyboardInterrupt:
        print("sslgen: stopped. Finished work is kept; run again to go on.", file=sys.stderr)
        sys.exit(130)
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"sslgen: error: {error}")


def _parser(with_training: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sslgen", description="An executable book on when unlabelled data helps."
    )
    parser.add_argument("--version", action="version", version=f"sslgen {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    for name, purpose in _RESULTS.items():
        _add_build_arguments(add(name, purpose))

    init = add("init", "make an editable copy of the book, for a course or a fork")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(run=_init)

    lab = add("lab", "open the chapters in JupyterLab")
    lab.add_argument(
        "--out",
        type=Path,
        default=Path("sslgen-notebooks"),
        metavar="DIR",
        help="where the notebooks are kept (default: %(default)s)",
    )
    lab.add_argument("options", nargs="*", metavar="-- OPTION", help="passed on to JupyterLab")
    lab.set_defaults(run=_lab)

    train = add("train", "self-train a network: one run, or a named set of runs")
    if with_training:
        from sslgen.training import command

        command.add_arguments(train)
        train.set_defaults(run=command.run)
    return parser


def _add_build_arguments(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("chapters", nargs="*", metavar="CHAPTER", help="run only these (default: all)")
    option(
        "-p",
        "--parameter",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a parameter in every chapter that has it",
    )
    option(
        "-f",
        "--parameters-file",
        type=Path,
        metavar="FILE",
        help="read parameters from YAML; -p overrides them",
    )
    option(
        "--profile",
        choices=["quick", "laptop", "desktop", "paper"],
        help="how much to train (default: quick)",
    )
    option("--out", type=Path, default=Path("_build"), metavar="DIR", help="default: %(default)s")
    option(
        "--timeout",
        type=int,
        metavar="SECONDS",
        help="longest time for one cell (default: 900; unlimited when training)",
    )
    option("--list", action="store_true", help="list the chapters and their parameters, and stop")
    parser.set_defaults(run=_build)


def _build(arguments: argparse.Namespace) -> None:
    from sslgen.publishing import build, parameters
    from sslgen.publishing.chapter import as_typed
    from sslgen.publishing.output import Output
    from sslgen.publishing.source import find_book
    from sslgen.validation import integer_in_range

    # Sphinx holds millions of objects, and by default spends a third of its time rescanning them.
    gc.set_threshold(200_000)
    file, timeout = arguments.parameters_file, arguments.timeout
    request = build.Request(
        find_book(),
        Output(arguments.out),
        arguments.chapters,
        (parameters.read_file(file) if file else {})
        | parameters.read_assignments(arguments.parameter),
        arguments.profile,
        None if timeout is None else integer_in_range("--timeout", timeout, 1, 10**7),
        report=partial(print, flush=True),
    )
    if arguments.list:
        for chapter in request.selected():
            print(f"{chapter.name}: {chapter.title}")
            for name, parameter in chapter.parameters.items():
                setting = f"{name}={as_typed(chapter.values[name])}"
                print(f"    {setting:<28} {parameter.meaning} ({parameter.allowed})")
        return
    make = {"build": build.build_html, "pdf": build.build_pdf, "course": build.build_course}
    print(f"Done: {make[arguments.command](request)}")


def _init(arguments: argparse.Namespace) -> None:
    from sslgen.publishing.source import shipped_book
    from sslgen.publishing.workspace import copy_book

    copy_book(shipped_book(), arguments.folder)
    print(f"Done. Edit the chapters in {arguments.folder}, and run `sslgen build` there.")


def _lab(arguments: argparse.Namespace) -> None:
    from sslgen.publishing.source import find_book
    from sslgen.publishing.workspace import open_lab

    open_lab(find_book(), arguments.out, arguments.options)
