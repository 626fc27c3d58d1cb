"""The self-training problem on the binary Gaussian mixture (He, Yan & Tan, §4.1)."""

from dataclasses import dataclass

from sslgen.validation import integer_in_range, real_in_range


@dataclass(frozen=True)
class Setting:
    """Labels are ±1 with equal chance, and X given Y is N(Yμ, σ²I) with ‖μ‖ = 1.

    Parameters
    ----------
    sigma
        Standard deviation within a class, from 0.01 to 100.
    d
        Number of features, from 1 to 100,000.
    n
        Number of labelled examples, from 1 to 10⁷.
    m
        Number of fresh unlabelled examples in each round, from 1 to 10⁹.
    l2
        Weight λ of the penalty (λ/2)‖θ‖², from 0 to 10⁶. Reported losses exclude the penalty.
    reuse_labelled
        Whether later rounds train on the labelled examples too, with weight n/(n+m).

    Examples
    --------
    >>> Setting(sigma=2.0, l2=0.25).shrinkage
    0.5
    """

    sigma: float = 0.6
    d: int = 2
    n: int = 10
    m: int = 1000
    l2: float = 0.0
    reuse_labelled: bool = False

    def __post_init__(self) -> None:
        if self.reuse_labelled not in (True, False):
            raise ValueError(f"reuse_labelled must be True or False, not {self.reuse_labelled!r}")
        checked = {
            "sigma": real_in_range("sigma", self.sigma, 0.01, 100),
            "d": integer_in_range("d", self.d, 1, 10**5),
            "n": integer_in_range("n", self.n, 1, 10**7),
            "m": integer_in_range("m", self.m, 1, 10**9),
            "l2": real_in_range("l2", self.l2, 0, 1e6),
            "reuse_labelled": bool(self.reuse_labelled),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def labelled_weight(self) -> float:
        """The weight w of Eq. 1 in rounds t ≥ 1: n/(n+m) with reuse, otherwise 0."""
        return self.n / (self.n + self.m) if self.reuse_labelled else 0.0

    @property
    def shrinkage(self) -> float:
        """The factor 1/(1+σ²λ) by which the penalty scales θ and the gen-error (Theorem 4)."""
        return 1 / (1 + self.sigma**2 * self.l2)
