"""The error that stops a build, and the wording of "did you mean"."""

from collections.abc import Iterable
from difflib import get_close_matches


class BuildError(RuntimeError):
    """The book cannot be built. The message is complete, and meant for the reader."""


def unknown(what: str, name: str, known: Iterable[str]) -> BuildError:
    """An error that suggests the nearest name and lists the others."""
    known = sorted(set(known))
    nearest = "".join(
        f" Did you mean {match!r}?" for match in get_close_matches(name, known, 1, 0.4)
    )
    return BuildError(f"unknown {what}: {name!r}.{nearest} Known: {', '.join(known) or 'none'}.")
