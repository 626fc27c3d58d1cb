"""The survey's semi-supervised methods, as scikit-learn estimators.

In ``y``, ``-1`` marks an unlabelled row for a classifier and NaN marks one for a regressor.
"""

from sslgen.learners.cluster_vote import ClusterThenVote
from sslgen.learners.compatibility import CompatibleRiskMinimiser
from sslgen.learners.coregularisation import CoRegularisedLeastSquares
from sslgen.learners.decision_sets import DecisionSetClassifier, DecisionSetRegressor
from sslgen.learners.density_sensitive import DensitySensitiveRegressor
from sslgen.learners.laplacian import LaplacianLeastSquares
from sslgen.learners.mixtures import EMLinearDiscriminant, MixtureThenLabel
from sslgen.learners.penalised_softmax import (
    ConsistencyRegularisedClassifier,
    EntropyRegularisedClassifier,
)
from sslgen.learners.pessimistic import PessimisticLinearDiscriminant, ProjectedLeastSquares
from sslgen.learners.reweighting import MarginalReweighting
from sslgen.learners.splitting import LabelledKFold
from sslgen.learners.svm import S3VM, S4VM
from sslgen.learners.version_space import VersionSpaceCentre

__all__ = [
    "S3VM",
    "S4VM",
    "ClusterThenVote",
    "CoRegularisedLeastSquares",
    "CompatibleRiskMinimiser",
    "ConsistencyRegularisedClassifier",
    "DecisionSetClassifier",
    "DecisionSetRegressor",
    "DensitySensitiveRegressor",
    "EMLinearDiscriminant",
    "EntropyRegularisedClassifier",
    "LabelledKFold",
    "LaplacianLeastSquares",
    "MarginalReweighting",
    "MixtureThenLabel",
    "PessimisticLinearDiscriminant",
    "ProjectedLeastSquares",
    "VersionSpaceCentre",
]
