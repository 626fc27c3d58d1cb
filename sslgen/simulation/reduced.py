"""Self-training with the same law as the literal procedure, at a cost that does not depend on d.

Let u be the unit teacher and α = uᵀμ. A pseudo-label depends on an example only through its margin
w = Y uᵀX, which is N(α, σ²). Given the margins, the noise across u is still Gaussian, so the mean
of pseudo-label × feature is

    mean(abs w) u + mean(sgn w) (μ − αu) + (σ/√m) g,   g standard normal across u.

Three coordinates then describe a parameter: along μ, along the part of θ₀ across μ, and the length
of the rest. The noise in the other d − 3 directions enters only through its squared length, a χ².
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sslgen.setting import Setting
from sslgen.simulation.margins import margin_means
from sslgen.simulation.results import Array, Runs
from sslgen.simulation.scoring import score

MU = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True)
class ReducedSimulator:
    """The training loss needs ‖X‖² = 1 + 2Yμᵀε + ‖ε‖², where ε is the noise.

    The part of the middle term that moves with θ is kept, and the rest is replaced by its
    expectation. That leaves the mean of the training loss exact, and removes much of its variance.
    """

    setting: Setting

    @property
    def batch_size(self) -> int:
        return int(np.clip(2**19 // self.setting.m, 1, 4096))

    def draws_per_run(self, rounds: int) -> int:
        # A round's own arithmetic takes about as long as a hundred draws.
        return (rounds + 1) * 100 + rounds * self.setting.m

    def play(self, rounds: int, runs: int, rng: np.random.Generator) -> Iterator[Runs]:
        setting = self.setting
        weight, total_variance = setting.labelled_weight, setting.d * setting.sigma**2
        along, across = rng.standard_normal(runs), np.sqrt(_chi_square(rng, setting.d - 1, runs))
        noise = np.column_stack([along, across, np.zeros(runs)]) * setting.sigma / setting.n**0.5
        labelled_mean, labelled_surplus = MU + noise, 2 * noise[:, 0]
        mean, surplus = labelled_mean, labelled_surplus
        yield score(setting, mean, surplus, total_variance, setting.sigma)
        for _ in range(rounds):
            pseudo_mean, pseudo_surplus = self._pseudo_label(mean, rng)
            mean = weight * labelled_mean + (1 - weight) * pseudo_mean
            surplus = weight * labelled_surplus + (1 - weight) * pseudo_surplus
            yield score(setting, mean, surplus, total_variance, setting.sigma)

    def _pseudo_label(self, teacher: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return the mean of pseudo-label × feature over m fresh examples, and their surplus."""
        sigma, d, m, runs = self.setting.sigma, self.setting.d, self.setting.m, len(teacher)
        unit = teacher / np.sqrt(np.einsum("ij,ij->i", teacher, teacher))[:, None]
        alpha = unit[:, 0]
        confidence, agreement, noise_along = margin_means(rng, alpha / sigma, m)

        noise = rng.standard_normal((runs, 3)) * (sigma / m**0.5)
        noise[:, d:] = 0
        noise -= np.einsum("ij,ij->i", noise, unit)[:, None] * unit
        mean = (sigma * confidence - agreement * alpha)[:, None] * unit + noise
        mean[:, 0] += agreement
        mean[:, 2] = np.sqrt(mean[:, 2] ** 2 + sigma**2 / m * _chi_square(rng, d - 3, runs))
        return mean, 2 * (alpha * sigma * noise_along + agreement * noise[:, 0])


def _chi_square(rng: np.random.Generator, degrees: int, size: int) -> Array:
    # Unlike Generator.chisquare, the gamma takes zero degrees of freedom.
    return rng.gamma(max(degrees, 0) / 2, 2, size)
