"""Self-training as the paper states it (Eqs. 4–6): every example is drawn and labelled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sslgen.setting import Setting
from sslgen.simulation.results import Array, Runs
from sslgen.simulation.scoring import score

BLOCK = 2**16
"""Features held at a time by one thread."""


@dataclass(frozen=True, eq=False)
class LiteralSimulator:
    """X = Y μ + ``factor`` × standard normal noise, where μ is the first axis and None means σI."""

    setting: Setting
    factor: Array | None = None

    @property
    def batch_size(self) -> int:
        return int(np.clip(BLOCK // (self.setting.m * self.setting.d), 1, 2048))

    def draws_per_run(self, rounds: int) -> int:
        return (self.setting.n + rounds * self.setting.m) * self.setting.d

    def play(self, rounds: int, runs: int, rng: np.random.Generator) -> Iterator[Runs]:
        weight = self.setting.labelled_weight
        labelled_mean, labelled_power = self._summarise(self.setting.n, runs, rng, teacher=None)
        mean, power = labelled_mean, labelled_power
        yield self._score(mean, power)
        for _ in range(rounds):
            # The penalty only rescales θ, so the unshrunk mean gives the same pseudo-labels.
            pseudo_mean, pseudo_power = self._summarise(self.setting.m, runs, rng, teacher=mean)
            mean = weight * labelled_mean + (1 - weight) * pseudo_mean
            power = weight * labelled_power + (1 - weight) * pseudo_power
            yield self._score(mean, power)

    def _summarise(
        self, count: int, runs: int, rng: np.random.Generator, teacher: Array | None
    ) -> tuple[Array, Array]:
        """Draw ``count`` examples a run, and return their means of label × X and of ‖X‖²."""
        d = self.setting.d
        total, power = np.zeros((runs, d)), np.zeros(runs)
        step = max(1, BLOCK // (runs * d))
        for start in range(0, count, step):
            size = min(step, count - start)
            labels = 2 * rng.integers(2, size=(runs, size), dtype=bool).view(np.int8) - 1
            features = rng.standard_normal((runs, d, size))
            if self.factor is None:
                features *= self.setting.sigma
            else:
                features = self.factor @ features
            features[:, 0] += labels
            if teacher is not None:
                labels = 2 * (np.einsum("rd,rdi->ri", teacher, features) > 0).view(np.int8) - 1
            total += np.einsum("ri,rdi->rd", labels, features)
            power += np.einsum("rdi,rdi->r", features, features)
        return total / count, power / count

    def _score(self, mean: Array, power: Array) -> Runs:
        spread: Array | float = self.setting.sigma
        total_variance = self.setting.d * self.setting.sigma**2
        if self.factor is not None:
            spread = np.linalg.norm(mean @ self.factor, axis=1) / np.linalg.norm(mean, axis=1)
            total_variance = float(np.sum(self.factor**2))
        return score(self.setting, mean, power - 1 - total_variance, total_variance, spread)


def covariance_factor(covariance: ArrayLike, d: int) -> Array:
    """Return the Cholesky factor, or raise ``ValueError`` saying why there is none."""
    matrix = np.asarray(covariance, dtype=float)
    if matrix.shape != (d, d):
        raise ValueError(f"covariance must have shape {(d, d)} to match d, not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("covariance must hold only finite numbers")
    if np.abs(matrix - matrix.T).max() > 1e-10 * np.abs(matrix).max():
        raise ValueError("covariance must be symmetric")
    try:
        return np.asarray(np.linalg.cholesky(matrix), dtype=float)
    except np.linalg.LinAlgError:
        raise ValueError("covariance must be positive definite") from None
