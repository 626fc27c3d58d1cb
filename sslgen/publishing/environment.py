"""What a result depends on besides its chapter: the library, its dependencies and the machine."""

import hashlib
import platform
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from joblib import cpu_count

PACKAGE = Path(__file__).resolve().parents[1]
_REPORTED = ("sslgen", "numpy", "scipy", "scikit-learn", "matplotlib", "torch")


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    return digest(*(digest(path.name, path.read_bytes()) for path in sorted(paths)))


@cache
def library_digest() -> str:
    """Changes with anything that a chapter can import."""
    builder = (PACKAGE / "publishing", PACKAGE / "_book", PACKAGE / "cli.py")
    modules = [p for p in PACKAGE.rglob("*.py") if not any(map(p.is_relative_to, builder))]
    installed = sorted({f"{each.name}=={each.version}" for each in metadata.distributions()})
    return digest(digest_files(modules), platform.python_version(), *installed)


@cache
def builder_digest() -> str:
    """Changes with anything that turns executed chapters into pages."""
    own = [p for p in (PACKAGE / "publishing").rglob("*.*") if p.suffix in (".py", ".css", ".js")]
    return digest(library_digest(), digest_files(own))


def describe() -> dict[str, str]:
    """The versions and hardware that the provenance page reports."""
    versions = [f"{name} {metadata.version(name)}" for name in _REPORTED]
    return {
        "versions": ", ".join([f"Python {platform.python_version()}", *versions]),
        "hardware": f"{platform.system()} on {platform.machine()}, {cpu_count()} cores",
    }
