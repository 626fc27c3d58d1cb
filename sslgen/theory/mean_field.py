"""Theorem 3 and Corollary 10: every teacher after θ₀ is replaced by its conditional mean."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sslgen.setting import Setting
from sslgen.theory.maps import Array, dot, pseudo_labelled_mean, unit
from sslgen.theory.moments import Moments, sampling_variance, start_moments
from sslgen.theory.start import Starts, start_quadrature


def _starts(setting: Setting) -> Starts:
    return start_quadrature(setting, keep_length=setting.reuse_labelled)


def _iterate(setting: Setting, starts: Starts, rounds: int) -> Iterator[tuple[Array, Array]]:
    """Yield (J, K) and the mean of θ_t at every node, for t = 1, …, rounds."""
    weight = setting.labelled_weight
    student, anchor = starts.theta, weight * starts.theta
    for _ in range(rounds):
        mean = pseudo_labelled_mean(unit(student), setting.sigma)
        student = anchor + (1 - weight) * mean
        yield mean, student


def moments(setting: Setting, rounds: int) -> Moments:
    starts = _starts(setting)
    even, odd = starts.weight + starts.mirrored_weight, starts.weight - starts.mirrored_weight
    rows = [start_moments(setting)]
    for mean, student in _iterate(setting, starts, rounds):
        variance = sampling_variance(setting, even @ dot(mean, mean))
        rows.append((even @ dot(student, student) + variance, odd @ student[0]))
    return Moments(*np.array(rows).T)


def correlations(setting: Setting, rounds: int) -> Iterator[tuple[Array, Array]]:
    """Yield nodes and weights for α_t, for t = 0, …, rounds."""
    starts = _starts(setting)
    weights = np.r_[starts.weight, starts.mirrored_weight]
    students = (student for _, student in _iterate(setting, starts, rounds))
    for student in chain([starts.theta], students):
        alpha = unit(student)[0]
        yield np.r_[alpha, -alpha], weights


def printed_gen_error(setting: Setting, rounds: int) -> Array:
    """Eq. 58 without its o(1). With no labels reused it is Eq. 13."""
    starts = _starts(setting)
    even, odd = starts.weight + starts.mirrored_weight, starts.weight - starts.mirrored_weight
    m, n = setting.m, setting.n if setting.reuse_labelled else 0
    curve = [setting.d / setting.n]
    for mean, _ in _iterate(setting, starts, rounds):
        numerator = m * (m - 1) * (even @ dot(mean, mean)) - m * (m - n) * (odd @ mean[0]) - n * m
        curve.append(numerator / ((n + m) * setting.sigma) ** 2)
    return setting.shrinkage * np.array(curve)
