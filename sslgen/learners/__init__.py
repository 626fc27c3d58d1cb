"""The survey's semi-supervised methods, as scikit-learn estimators.

In ``y``, ``-1`` marks an unlabelled row for a classifier and NaN marks one for a regressor.
"""

from sslgen.learners.coregularisation import CoRegularisedLeastSquares
from sslgen.learners.laplacian import LaplacianLeastSquares
from sslgen.learners.mixtures import EMLinearDiscriminant, MixtureThenLabel
from sslgen.learners.penalised_softmax import (
    ConsistencyRegularisedClassifier,
    EntropyRegularisedClassifier,
)
from sslgen.learners.pessimistic import PessimisticLinearDiscriminant, ProjectedLeastSquares
from sslgen.learners.splitting import LabelledKFold

__all__ = [
    "CoRegularisedLeastSquares",
    "ConsistencyRegularisedClassifier",
    "EMLinearDiscriminant",
    "EntropyRegularisedClassifier",
    "LabelledKFold",
    "LaplacianLeastSquares",
    "MixtureThenLabel",
    "PessimisticLinearDiscriminant",
    "ProjectedLeastSquares",
]
