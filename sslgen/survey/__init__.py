"""The bounds of Mey and Loog's survey, and the exact enumerations that test them."""

from sslgen.survey import (
    circles,
    clusters,
    curve_regression,
    information,
    margin_losses,
    occupancy,
    projections,
    reweighting,
    safety,
    sample_complexity,
    thresholds,
    transductive,
    transductive_complexity,
    transductive_splits,
    version_space,
)

__all__ = [
    "circles",
    "clusters",
    "curve_regression",
    "information",
    "margin_losses",
    "occupancy",
    "projections",
    "reweighting",
    "safety",
    "sample_complexity",
    "thresholds",
    "transductive",
    "transductive_complexity",
    "transductive_splits",
    "version_space",
]
