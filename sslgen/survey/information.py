"""What unlabelled data says about a model's parameters (Sections 2.1.1 and 2.1.2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax, xlog1py, xlogy

from sslgen.survey.counting import Floats
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["FisherInformation", "fisher_information", "posterior_shifts"]

MAX_TERMS = 20_000_000


def posterior_shifts(prior: ArrayLike, labelled: int, unlabelled: int) -> Floats:
    r"""How far unlabelled data moves the posterior of θ, for every possible sample.

    The feature and the label are bits, with :math:`P(X=1)=\mu` and :math:`P(Y=X)=\theta`.

    Parameters
    ----------
    prior
        Positive weights, rows for μ and columns for θ. With ``k`` rows, μ takes the midpoints of
        ``k`` equal parts of the unit interval, and likewise θ.
    labelled, unlabelled
        The sample sizes. The result's size times the prior's may be at most 20 million.

    Returns
    -------
    ndarray
        The total variation between :math:`P(\theta \mid S)` and :math:`P(\theta \mid S, U)`. It is
        indexed by the ones among labelled features, the labels that equal their feature, and
        the ones among unlabelled features.

    Examples
    --------
    >>> bool(posterior_shifts(np.outer([1, 2], [3, 1]), labelled=3, unlabelled=5).max() < 1e-14)
    True
    """
    weights = np.asarray(prior, dtype=np.float64)
    if weights.ndim != 2 or weights.size == 0 or not np.all(np.isfinite(weights) & (weights > 0)):
        raise ValueError("prior must be a table of positive, finite weights")
    labelled = integer_in_range("labelled", labelled, 0, MAX_TERMS)
    unlabelled = integer_in_range("unlabelled", unlabelled, 0, MAX_TERMS)
    terms = (labelled + 1) ** 2 * (unlabelled + 1) * weights.size
    if terms > MAX_TERMS:
        raise ValueError(
            f"these sample sizes and prior need {terms:,} terms; the limit is {MAX_TERMS:,}"
        )

    rows, columns = weights.shape
    supervised = (
        np.log(weights)
        + _bit_log_likelihoods(labelled, rows)[:, None, None, :, None]
        + _bit_log_likelihoods(labelled, columns)[None, :, None, None, :]
    )
    semi_supervised = supervised + _bit_log_likelihoods(unlabelled, rows)[:, :, None]
    before, after = (
        softmax(joint, axis=(-2, -1)).sum(axis=-2) for joint in (supervised, semi_supervised)
    )
    return np.asarray(np.abs(after - before).sum(axis=-1) / 2)


def _bit_log_likelihoods(trials: int, grid_size: int) -> Floats:
    ones = np.arange(trials + 1)[:, None]
    rates = (np.arange(grid_size) + 0.5) / grid_size
    return np.asarray(xlogy(ones, rates) + xlog1py(trials - ones, -rates))


@dataclass(frozen=True)
class FisherInformation:
    """The Fisher information in one labelled example, and in one unlabelled example."""

    labelled: float
    unlabelled: float


def fisher_information(
    log_density: Callable[[Floats, Floats, float], Floats], parameter: float
) -> FisherInformation:
    """The information about one real parameter, by quadrature over a real feature.

    Parameters
    ----------
    log_density
        ``log_density(x, y, parameter)``, up to a constant, for a column of features and the row
        of labels -1 and +1. It must be smooth, with all its mass between -40 and 40 and no
        detail finer than 0.05.
    parameter
        Where to take the derivative.

    Examples
    --------
    >>> information = fisher_information(lambda x, y, mean: -((x - y * mean) ** 2) / 2, 1.0)
    >>> round(information.labelled, 3), round(information.unlabelled, 3)
    (1.0, 0.734)
    """
    parameter = real_in_range("parameter", parameter, -1e3, 1e3)
    features, labels = np.linspace(-40, 40, 4001)[:, None], np.array([-1.0, 1.0])
    step = 1e-5

    def normalised(value: float) -> Floats:
        table = np.broadcast_to(log_density(features, labels, value), (len(features), 2))
        return np.asarray(table - logsumexp(table))

    def variance_of_score(below: Floats, at: Floats, above: Floats) -> float:
        return float(np.sum(np.exp(at) * ((above - below) / (2 * step)) ** 2))

    joint = [normalised(parameter + shift) for shift in (-step, 0, step)]
    if not (np.isfinite(joint).all() and np.exp(joint[1][[0, -1]]).sum() < 1e-12):
        raise ValueError("log_density must be finite, with all its mass between -40 and 40")
    marginal = [np.logaddexp(*table.T) for table in joint]
    return FisherInformation(variance_of_score(*joint), variance_of_score(*marginal))
