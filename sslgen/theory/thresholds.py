"""Where the first round of pseudo-labelling stops lowering the gen-error (Figs. 5 and 6)."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from sslgen.setting import Setting
from sslgen.theory.curves import Method, gen_error


def _first_round_change(setting: Setting, method: Method | Literal["printed"]) -> float:
    before, after = gen_error(setting, rounds=1, method=method)
    return float(after - before)


def critical_sigma(
    setting: Setting, method: Method | Literal["printed"] = "finite-m"
) -> float | None:
    """σ₀ of Fig. 5: the least σ at which gen₁ rises through gen₀. ``setting.sigma`` is ignored.

    The result is ``None`` if there is no such crossing for σ from 0.01 to 100. The search looks at
    steps of 10% in σ and then refines.

    Examples
    --------
    >>> print(f"{critical_sigma(Setting(d=2, n=10, m=1000)):.3f}")
    1.038
    """
    # Imported here because it would double the time that importing the package takes.
    from scipy.optimize import brentq

    def change(sigma: float) -> float:
        return _first_round_change(replace(setting, sigma=sigma), method)

    scan = ((sigma, change(sigma)) for sigma in np.geomspace(0.01, 100, 97))
    for (low, at_low), (high, at_high) in pairwise(scan):
        if at_low < 0 <= at_high:
            return float(brentq(change, low, high))
    return None


def crossover_n(setting: Setting, method: Method | Literal["printed"] = "finite-m") -> int | None:
    """The n of Fig. 6: the least n at which gen₀ < gen₁. ``setting.n`` is ignored.

    The result is ``None`` if there is none up to 10⁷. The search looks at steps of 20% in n and
    then refines.

    Examples
    --------
    >>> crossover_n(Setting(sigma=0.6, d=2, m=1000))
    30
    """

    def rises(n: int) -> bool:
        # With small σ and reuse the two agree to rounding, which must not count as a rise.
        return _first_round_change(replace(setting, n=n, l2=0), method) > 1e-14 / setting.sigma**2

    scan = np.unique(np.geomspace(1, 10**7, 90).round().astype(int))
    for low, high in pairwise([0, *scan]):
        if rises(high):
            return bisect_left(range(high), True, lo=low + 1, key=rises)
    return None
