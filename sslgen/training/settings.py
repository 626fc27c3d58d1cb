"""What defines a self-training run, and the two protocols as sets of separate switches."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from sslgen.validation import integer_in_range, real_in_range

#: The value of each switch under each protocol.
PROTOCOLS: dict[str, dict[str, Any]] = {
    "as-written": {
        "select": "last",
        "normalisation": "live",
        "pseudo_labels": "clean",
        "train_loss_on": "clean",
    },
    "as-released": {
        "select": "best-test",
        "normalisation": "frozen",
        "pseudo_labels": "augmented",
        "train_loss_on": "augmented",
    },
}
SWITCHES = tuple(PROTOCOLS["as-written"])

_CHOICES = {
    "network": ("resnet10", "resnet6", "custom"),
    "optimiser": ("sgd", "adam"),
    **{switch: tuple(values[switch] for values in PROTOCOLS.values()) for switch in SWITCHES},
}
_INTEGER_RANGES = {
    "seed": (0, 2**32 - 1),
    "width": (1, 1024),
    "labelled": (2, 10**8),
    "per_round": (1, 10**8),
    "rounds": (1, 10_000),
    "first_batch_size": (2, 65_536),
    "batch_size": (2, 65_536),
}
_REAL_RANGES = {"learning_rate": (1e-12, 1e6), "momentum": (0, 0.9999), "weight_decay": (0, 100)}


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """Everything that decides the outcome of one run. The defaults are ``as-written`` CIFAR-10.

    Parameters
    ----------
    dataset
        A name for the data: ``"cifar10"``, ``"mnist"``, ``"digits"`` or a label of your own.
    classes
        The classes to keep, in label order. Empty means all of them.
    seed
        Seeds the split, the initial weights, the subsets, the batches and the augmentation.
    network, width
        ``"resnet10"``, ``"resnet6"`` or ``"custom"``, and the channels of the first stage.
    labelled, pool, per_round
        Images that keep their labels, images in the unlabelled pool (``None`` for all the
        rest), and images drawn from the pool in each round.
    rounds
        Number of rounds, counting the supervised round 0.
    epochs
        Epochs in rounds 0, 1, 2 and so on. The last entry holds for all later rounds.
    first_batch_size, batch_size
        Batch size in round 0, and in later rounds, where half of each batch is labelled.
    optimiser, learning_rate, momentum, weight_decay
        ``"sgd"`` or ``"adam"``, as in ``torch.optim``. ``momentum`` is Adam's first beta.
    augment
        Whether training images get a random crop (padding 4) and a random horizontal flip.
    select
        The model that a round reports and hands on as teacher: ``"last"``, or ``"best-test"``
        for the epoch of best test accuracy. The latter lets the test set influence the model.
    normalisation
        ``"live"``, or ``"frozen"`` to stop batch statistics after the very first epoch.
    pseudo_labels
        Made once a round on ``"clean"`` images, or on each ``"augmented"`` batch.
    train_loss_on
        Whether the training loss is measured on ``"clean"`` or ``"augmented"`` images.

    Examples
    --------
    >>> settings = RunSettings(classes=("cat", "dog"))
    >>> settings.protocol, settings.under("as-released").select
    ('as-written', 'best-test')
    >>> [settings.epochs_in(t) for t in range(5)]
    [300, 150, 75, 20, 20]
    """

    dataset: str = "cifar10"
    classes: tuple[str, ...] = ()
    seed: int = 0
    network: str = "resnet10"
    width: int = 64
    labelled: int = 500
    pool: int | None = None
    per_round: int = 2500
    rounds: int = 50
    epochs: tuple[int, ...] = (300, 150, 75, 20)
    first_batch_size: int = 64
    batch_size: int = 64
    optimiser: str = "sgd"
    learning_rate: float = 0.05
    momentum: float = 0.9
    weight_decay: float = 0.0
    augment: bool = True
    select: str = "last"
    normalisation: str = "live"
    pseudo_labels: str = "clean"
    train_loss_on: str = "clean"

    def __post_init__(self) -> None:
        for name, value in self._checked().items():
            object.__setattr__(self, name, value)
        if self.batch_size % 2:
            raise ValueError(
                f"batch_size must be even, since half of it is labelled, not {self.batch_size}"
            )

    def _checked(self) -> dict[str, object]:
        """Numbers and sequences in one spelling each, so that equal settings share a name."""
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        if not isinstance(self.dataset, str) or not re.fullmatch(r"[^/\\]+", self.dataset):
            raise ValueError(f"dataset must be a name without slashes, not {self.dataset!r}")
        if not isinstance(self.augment, bool):
            raise ValueError(f"augment must be True or False, not {self.augment!r}")
        if (
            not isinstance(self.classes, tuple | list)
            or not all(isinstance(name, str) for name in self.classes)
            or len(self.classes) == 1
            or len(set(self.classes)) < len(self.classes)
        ):
            raise ValueError(
                f"classes must be two or more different names, or empty, not {self.classes!r}"
            )
        if not isinstance(self.epochs, tuple | list) or not self.epochs:
            raise ValueError(f"epochs must be a sequence such as (300, 20), not {self.epochs!r}")
        checked: dict[str, object] = {
            "classes": tuple(self.classes),
            "epochs": tuple(integer_in_range("epochs", count, 1, 100_000) for count in self.epochs),
        }
        for name, (least, most) in _INTEGER_RANGES.items():
            checked[name] = integer_in_range(name, getattr(self, name), least, most)
        for name, (low, high) in _REAL_RANGES.items():
            checked[name] = real_in_range(name, getattr(self, name), low, high)
        if self.pool is not None:
            checked["pool"] = integer_in_range("pool", self.pool, int(self.per_round), 10**8)
        return checked

    def under(self, protocol: str) -> Self:
        """These settings with all four switches set as ``protocol`` sets them."""
        if protocol not in PROTOCOLS:
            raise ValueError(f"protocol must be one of {', '.join(PROTOCOLS)}, not {protocol!r}")
        return replace(self, **PROTOCOLS[protocol])

    def epochs_in(self, round_number: int) -> int:
        """The number of epochs in a round, counted from 0."""
        return self.epochs[min(round_number, len(self.epochs) - 1)]

    @property
    def protocol(self) -> str:
        """The protocol that the switches spell, or ``"mixed"``."""
        return next((name for name in PROTOCOLS if self.under(name) == self), "mixed")

    @property
    def name(self) -> str:
        """A stable file name without suffix: a readable part, then a hash of every setting."""
        digest = hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()
        data = re.sub(r"[^a-z0-9]+", "-", "-".join([self.dataset, *self.classes]).lower())[:48]
        return f"{data}_{self.protocol}_w{self.width}_s{self.seed}_{digest[:12]}"
