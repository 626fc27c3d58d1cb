"""The survey's semi-supervised methods, as scikit-learn estimators.

In ``y``, ``-1`` marks an unlabelled row for a classifier and NaN marks one for a regressor.
"""

from sslgen.learners.mixtures import EMLinearDiscriminant, MixtureThenLabel
from sslgen.learners.splitting import LabelledKFold

__all__ = [
    "EMLinearDiscriminant",
    "LabelledKFold",
    "MixtureThenLabel",
]
