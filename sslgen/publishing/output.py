"""The output folder: replace our own results whole, and never touch anyone else's files."""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sslgen.publishing.environment import digest
from sslgen.publishing.errors import BuildError

MANIFEST = ".sslgen-files.json"
_SYSTEM_FILES = {".DS_Store", "Thumbs.db"}


def seal(folder: Path, made_from: str = "", leave_out: Collection[Path] = ()) -> None:
    """List a folder's files as ours, with a digest of what they were made from."""
    files = {name: value for name, value in _contents(folder).items() if name not in leave_out}
    listed = {name.as_posix(): value for name, value in files.items()}
    (folder / MANIFEST).write_text(json.dumps({"made_from": made_from, "files": listed}))


def foreign_files(folder: Path) -> list[Path]:
    """The files in a folder that we did not write, or that someone has changed since."""
    _, ours = _manifest(folder)
    return [name for name, value in _contents(folder).items() if ours.get(name) != value]


class Output:
    """``OUT``. Results are sealed folders in it, and work in progress lies in ``OUT/.sslgen``."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.work = self.folder / ".sslgen"

    @contextmanager
    def claimed(self, result: str) -> Iterator[None]:
        """Hold the folder against other builds, once sure that ``result`` can be replaced."""
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.work / "lock").acquire(timeout=0)
        except Timeout:
            raise BuildError(
                f"another build is using {self.folder}. Wait for it, or choose another --out."
            ) from None
        with lock:
            target, previous = self.folder / result, self._previous(result)
            if previous.exists() and not target.exists():
                previous.rename(target)
            self._refuse_foreign(result)
            yield

    def is_current(self, result: str, made_from: str) -> bool:
        recorded, files = _manifest(self.folder / result)
        return recorded == made_from and all((self.folder / result / f).exists() for f in files)

    def publish(self, result: str, built: Path, made_from: str = "") -> Path:
        """Move a finished folder into place. Until then the last good one is untouched."""
        seal(built, made_from)
        self._refuse_foreign(result)
        target, previous = self.folder / result, self._previous(result)
        shutil.rmtree(previous, ignore_errors=True)
        if target.exists():
            target.rename(previous)
        built.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
        return target

    def publish_claims(self) -> None:
        copy = shutil.copyfile(self.folder / "html" / "claims.json", self.work / "claims.json")
        copy.replace(self.folder / "claims.json")

    def scratch(self, name: str) -> Path:
        """An empty folder to build a result in."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir(parents=True)
        return self.work / name

    def _previous(self, result: str) -> Path:
        return self.work / f"previous-{result}"

    def _refuse_foreign(self, result: str) -> None:
        target, claims = self.folder / result, self.folder / "claims.json"
        foreign = [target / name for name in foreign_files(target)]
        if target.is_symlink() or target.is_file():
            foreign = [target]
        if result == "html" and claims.exists() and not _is_ledger(claims):
            foreign.append(claims)
        if foreign:
            others = f" (and {len(foreign) - 1} more)" if len(foreign) > 1 else ""
            raise BuildError(
                f"{foreign[0]}{others} would be lost, and sslgen did not write it as it stands. "
                "Move it away, or choose another --out."
            )


def _contents(folder: Path) -> dict[Path, str]:
    return {
        path.relative_to(folder): digest(path.read_bytes())
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.name not in {MANIFEST, *_SYSTEM_FILES}
    }


def _manifest(folder: Path) -> tuple[str | None, dict[Path, str]]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None, {}
    return manifest["made_from"], {Path(name): value for name, value in manifest["files"].items()}


def _is_ledger(path: Path) -> bool:
    try:
        claims = json.loads(path.read_bytes())
        return isinstance(claims, list) and all({"anchor", "verdict"} <= c.keys() for c in claims)
    except (ValueError, AttributeError):
        return False
