"""Fetch a data set's files into the data folder, so that they appear whole or not at all."""

import os
import shutil
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock


@dataclass(frozen=True)
class Source:
    """Where a data set is published, and the subfolder of the data folder that holds it.

    A ``.tar.gz`` among the files must contain that subfolder.
    """

    folder: str
    address: str
    checksums: Mapping[str, str]


def data_folder() -> Path:
    """Return the folder that ``SSLGEN_DATA`` names, or else the user's cache folder."""
    if folder := os.environ.get("SSLGEN_DATA"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("sslgen"))


def fetch(source: Source) -> Path:
    """Return the source's folder. One that is already there is used without a network."""
    root = data_folder()
    folder = root / source.folder
    if _is_filled(folder):
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / f".{source.folder}.lock"):
            if not _is_filled(folder):
                _download(source, root)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not fetch {folder}: {error}\nRun again once that is put right. Or get "
            f"{', '.join(source.checksums)} from {source.address} and put the download in {root}. "
            "Set SSLGEN_DATA to use another folder."
        ) from error
    return folder


def _is_filled(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _download(source: Source, root: Path) -> None:
    import pooch

    # A fixed name, so that the next attempt clears away what a killed one left.
    staging = root / f".{source.folder}.partial"
    shutil.rmtree(staging, ignore_errors=True)
    staged = staging / source.folder
    staged.mkdir(parents=True)
    try:
        for name, checksum in source.checksums.items():
            file = root / name
            if not file.exists():
                downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16)
                address = source.address + name
                file = Path(pooch.retrieve(address, checksum, name, staging, downloader=downloader))
            elif not pooch.hashes.hash_matches(str(file), checksum):
                raise ValueError(f"{file} does not have the publisher's checksum; delete it.")
            if name.endswith(".tar.gz"):
                with tarfile.open(file) as archive:
                    archive.extractall(staging, filter="data")
            else:
                shutil.copyfile(file, staged / name)
        staged.replace(root / source.folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
