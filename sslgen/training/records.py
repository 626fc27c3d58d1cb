"""The record of a finished run: one small, versioned JSON file. Reading needs no torch."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sslgen.files import atomic_write
from sslgen.training.settings import RunSettings
from sslgen.validation import integer_in_range, real_in_range

FORMAT = 1
_LARGEST = float(np.finfo(np.float64).max)


class RecordError(ValueError):
    """A record or checkpoint on disk cannot be used."""


@dataclass(frozen=True, kw_only=True)
class RoundResult:
    """What one round's reported model achieved. Losses are cross-entropies in nats.

    The training figures are means over the labelled images and the round's pseudo-labelled
    images together, against the labels that the model was trained on. ``pseudo_label_accuracy``
    is ``None`` in round 0. ``epoch`` is the reported epoch, counted from 1.
    """

    test_loss: float
    test_accuracy: float
    train_loss: float
    train_accuracy: float
    pseudo_label_accuracy: float | None
    epoch: int

    def __post_init__(self) -> None:
        for name in ("test_loss", "train_loss"):
            real_in_range(name, getattr(self, name), 0, _LARGEST)
        for name in ("test_accuracy", "train_accuracy"):
            real_in_range(name, getattr(self, name), 0, 1)
        if self.pseudo_label_accuracy is not None:
            real_in_range("pseudo_label_accuracy", self.pseudo_label_accuracy, 0, 1)
        integer_in_range("epoch", self.epoch, 1, 100_000)

    @property
    def gen_error(self) -> float:
        """Test loss minus training loss."""
        return self.test_loss - self.train_loss


@dataclass(frozen=True, kw_only=True)
class Record:
    """One finished run.

    Attributes
    ----------
    settings
        What was run, with its seed.
    diverged
        Whether the loss stopped being finite. It then did so in round ``len(rounds)``.
    rounds
        One result for each completed round.
    confusion
        Test counts of the last completed round: row ``i``, column ``j`` counts images of class
        ``i`` that were called ``j``. Empty if no round was completed.
    data_digest, versions, device, precision
        The data's content hash, the software, the hardware, and ``"float32"`` or ``"bfloat16"``.
    seconds, finished
        Wall time, during which other runs may have shared the device, and the UTC time of the end.
    """

    settings: RunSettings
    diverged: bool
    rounds: tuple[RoundResult, ...]
    confusion: tuple[tuple[int, ...], ...]
    data_digest: str
    versions: dict[str, str]
    device: str
    precision: str
    seconds: float
    finished: str

    def __post_init__(self) -> None:
        kinds = {"diverged": bool, "versions": dict}
        kinds |= dict.fromkeys(("data_digest", "device", "precision", "finished"), str)
        for name, kind in kinds.items():
            if not isinstance(getattr(self, name), kind):
                raise ValueError(f"{name} must be a {kind.__name__}, not {getattr(self, name)!r}")
        real_in_range("seconds", self.seconds, 0, _LARGEST)
        done, planned = len(self.rounds), self.settings.rounds
        if done > planned or self.diverged != (done < planned):
            raise ValueError(f"it holds {done} of {planned} rounds with diverged={self.diverged}")
        if bool(self.confusion) != bool(done) or any(
            len(row) != len(self.confusion) or any(type(n) is not int or n < 0 for n in row)
            for row in self.confusion
        ):
            raise ValueError("confusion must be a square table of counts")

    @property
    def collapsed(self) -> bool:
        """Whether the run finished with a model that gives every test image the same class."""
        return not self.diverged and sum(map(any, zip(*self.confusion, strict=True))) == 1

    def curve(self, quantity: str) -> NDArray[np.float64]:
        """One value for each planned round, with NaN where there is none.

        ``quantity`` is ``"gen_error"`` or a field of :class:`RoundResult`.
        """
        allowed = ["gen_error", *(field.name for field in fields(RoundResult))]
        if quantity not in allowed:
            raise ValueError(f"quantity must be one of {', '.join(allowed)}, not {quantity!r}")
        values = np.full(self.settings.rounds, np.nan)
        values[: len(self.rounds)] = [getattr(result, quantity) for result in self.rounds]
        return values


def record_path(folder: str | Path, settings: RunSettings) -> Path:
    """Where the record of a run with these settings lies in ``folder``."""
    return Path(folder) / f"{settings.name}.json"


def write_record(folder: str | Path, record: Record) -> Path:
    """Write ``record`` into ``folder`` atomically, and return its path."""
    content = {"format": FORMAT, **asdict(record)}
    # A column for each quantity keeps the file a third of the size of a row for each round.
    rounds = content.pop("rounds")
    content["rounds"] = {f.name: [row[f.name] for row in rounds] for f in fields(RoundResult)}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    path = record_path(folder, record.settings)
    with atomic_write(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    return path


def _parse(content: dict[str, Any]) -> Record:
    # A missing setting must not fall back on its default, which would describe another run.
    settings = content.pop("settings")
    if odd := set(settings) ^ {field.name for field in fields(RunSettings)}:
        raise ValueError(f"missing or unknown settings: {', '.join(sorted(odd))}")
    columns = content.pop("rounds")
    rows = zip(*columns.values(), strict=True)
    return Record(
        settings=RunSettings(**settings),
        rounds=tuple(RoundResult(**dict(zip(columns, row, strict=True))) for row in rows),
        confusion=tuple(map(tuple, content.pop("confusion"))),
        **content,
    )


def read_record(path: str | Path) -> Record:
    """Read one record, or raise :class:`RecordError` naming the file, the fault and the remedy."""
    try:
        content = json.loads(Path(path).read_bytes())
        version = integer_in_range("format", content.pop("format"), 1, 10**6)
        if version == FORMAT:
            return _parse(content)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise RecordError(
            f"The record {path} is damaged ({fault}). Restore it, or delete it and train again."
        ) from error
    raise RecordError(
        f"The record {path} has format {version}, and this sslgen reads format {FORMAT}. "
        "Upgrade sslgen."
    )


def read_records(folder: str | Path) -> dict[RunSettings, Record]:
    """Every record in ``folder``, by its settings. A folder that does not exist holds none."""
    paths = sorted(Path(folder).glob("[!.]*.json"))
    return {record.settings: record for record in map(read_record, paths)}
