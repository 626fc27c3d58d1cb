"""Entropy and consistency regularisation (§7.6), on a kernel softmax model."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.utils import check_array, check_random_state

from sslgen.learners.base import Floats, ProbabilisticClassifier, RandomState, Sample
from sslgen.learners.basis import Basis
from sslgen.learners.geometry import at_most, typical_gap
from sslgen.learners.softmax_objectives import (
    Objective,
    log_loss,
    mean_entropy,
    mean_inconsistency,
    plus,
    proportion_drift,
)
from sslgen.validation import integer_in_range, real_in_range

# Features of the unlabelled rows are held in memory: 1.2 GB at this limit.
MAX_STORED_NUMBERS = 150_000_000


class _PenalisedSoftmax(ProbabilisticClassifier):
    weight: float
    ridge: float
    kernel: str
    gamma: float | str
    n_centres: int
    standardise: bool
    max_iter: int
    tol: float
    random_state: RandomState

    @abstractmethod
    def _penalty(self, unlabelled: Floats, random: np.random.RandomState) -> Objective:
        """Return the mean penalty on the unlabelled rows, as a function of the weights."""

    def _fit(self, sample: Sample) -> None:
        weight = real_in_range("weight", self.weight, 0, 1e6)
        ridge = real_in_range("ridge", self.ridge, 1e-6, 1e6) / len(sample.y)
        random = check_random_state(self.random_state)
        self.basis_ = Basis(sample, self, random)
        features = self.basis_(sample.labelled)
        supervised = log_loss(features, sample.one_hot, ridge)
        self.weights_ = np.zeros((self.basis_.size, len(self.classes_)))
        self.n_iter_ = 0
        converged = self._descend(supervised, _preconditioner(features, ridge))
        if weight and len(sample.unlabelled):
            penalty = self._penalty(sample.unlabelled, random)
            penalised = plus(supervised, weight, penalty)
            spread = self.basis_(sample.X[:: -(-len(sample.X) // 1_000)])
            converged = self._descend(penalised, _preconditioner(spread, ridge))
        if not converged:
            self._warn_not_converged("raise max_iter or ridge")

    def _descend(self, objective: Objective, transform: Floats) -> bool:
        """Run L-BFGS on steps ``s`` that move the present weights by ``transform @ s``."""
        start = self.weights_

        def in_steps(steps: Floats) -> tuple[float, Floats]:
            value, slope = objective(start + transform @ steps.reshape(start.shape))
            return value, (transform.T @ slope).ravel()

        options = {
            "maxiter": integer_in_range("max_iter", self.max_iter, 1, 100_000),
            "gtol": real_in_range("tol", self.tol, 1e-12, 1),
            "ftol": 1e-13,
        }
        found = minimize(
            in_steps, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
        )
        self.weights_ = start + transform @ found.x.reshape(start.shape)
        self.n_iter_ = max(self.n_iter_, found.nit, 1)
        return bool(found.success)

    def _stored_features(self, rows: Floats, copies: int) -> Floats:
        if copies * len(rows) * self.basis_.size > MAX_STORED_NUMBERS:
            most = MAX_STORED_NUMBERS // (copies * self.basis_.size)
            raise ValueError(
                f"{type(self).__name__} takes at most {most:,} unlabelled rows with "
                f"{self.basis_.size - 1:,} basis functions, not {len(rows):,}; "
                "pass fewer rows or lower n_centres"
            )
        return self.basis_(rows)

    def _predict_proba(self, X: Floats) -> Floats:
        return softmax(self.basis_.evaluate(X, self.weights_), axis=1)  # type: ignore[no-any-return]


class EntropyRegularisedClassifier(_PenalisedSoftmax):
    """Softmax regression that prefers confident predictions on the unlabelled rows (§7.6).

    It minimises ``mean log loss + ridge · ‖f‖² / n + weight · mean_u entropy(p(u))``, which pushes
    the boundary into regions with few rows. The objective is not convex, and the search starts at
    the supervised fit. With ``weight=0``, or with no unlabelled rows, it is logistic regression.

    Limits: any number of classes. Time and memory are linear in the rows. Unlabelled rows ×
    features (or centres) may not exceed 150 million. The linear kernel takes 5,000 features.

    Parameters
    ----------
    weight : float, default=0.2
        Strength of the entropy penalty.
    keep_proportions : bool, default=True
        Add to the entropy the divergence ``KL(π ‖ mean_u p(u))``, where π is that mean under the
        supervised fit. Entropy alone is also lowered by giving every unlabelled row one class,
        which nothing prevents when there are more features than labels.
    ridge : float, default=0.01
        Strength of the penalty on the kernel norm.
    kernel : {"linear", "rbf"}, default="linear"
        With ``"rbf"`` the boundary can bend, but each wrong label then claims a region of its own.
    gamma, n_centres, standardise
        As for :class:`LaplacianLeastSquares`.
    max_iter : int, default=500
        Most L-BFGS iterations, for the supervised start and again for the penalised fit.
    tol : float, default=1e-4
        Largest entry of the preconditioned gradient at which to stop.
    random_state : int, RandomState or None, default=None
        Chooses the centres.

    Examples
    --------
    >>> X = np.concatenate([np.linspace(-3, -1, 50), np.linspace(1, 3, 50)])[:, None]
    >>> y = np.full(100, -1)
    >>> y[[10, 60]] = 0, 1
    >>> model = EntropyRegularisedClassifier().fit(X, y)
    >>> model.predict([[-0.5], [0.5]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        *,
        weight: float = 0.2,
        keep_proportions: bool = True,
        ridge: float = 0.01,
        kernel: str = "linear",
        gamma: float | str = "auto",
        n_centres: int = 300,
        standardise: bool = True,
        max_iter: int = 500,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.weight = weight
        self.keep_proportions = keep_proportions
        self.ridge = ridge
        self.kernel = kernel
        self.gamma = gamma
        self.n_centres = n_centres
        self.standardise = standardise
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _penalty(self, unlabelled: Floats, random: np.random.RandomState) -> Objective:
        features = self._stored_features(unlabelled, copies=1)
        if not self.keep_proportions:
            return mean_entropy(features)
        return plus(mean_entropy(features), 1.0, proportion_drift(features, self.weights_))


class ConsistencyRegularisedClassifier(_PenalisedSoftmax):
    """Softmax regression that predicts alike for a row and a perturbed copy of it (§7.6).

    It minimises ``mean log loss + ridge · ‖f‖² / n + weight · mean_u ‖p(u) − p(û)‖²``, where ``û``
    is one perturbed copy of the unlabelled row ``u``, drawn once. The objective is not convex, and
    the search starts at the supervised fit. With ``weight=0``, or with no unlabelled rows, it is
    kernel logistic regression.

    Limits: any number of classes. Time and memory are linear in the rows. Unlabelled rows × basis
    functions may not exceed 75 million, which is about 250,000 rows at the defaults.

    Parameters
    ----------
    weight : float, default=10.0
        Strength of the consistency penalty. Large values flatten the probabilities.
    noise : float or "auto", default="auto"
        Standard deviation of the default perturbation, Gaussian noise on the scaled features.
        ``"auto"`` is 0.15, or less if most rows are packed closer together than that.
    perturb : callable or None, default=None
        ``perturb(X, random_state)`` returns changed rows whose classes should be the same, such as
        shifted images, in the units of ``X``. It replaces the noise.
    ridge : float, default=0.003
        Strength of the penalty on the kernel norm.
    kernel, gamma, n_centres, standardise
        As for :class:`LaplacianLeastSquares`.
    max_iter, tol
        As for :class:`EntropyRegularisedClassifier`.
    random_state : int, RandomState or None, default=None
        Chooses the centres and the perturbations.

    Examples
    --------
    Two labels cannot tell which feature matters. Knowing that the second may be negated can.

    >>> X = np.vstack([[[-1, -1], [1, 1]], np.random.default_rng(0).normal(size=(100, 2))])
    >>> model = ConsistencyRegularisedClassifier(kernel="linear", perturb=lambda X, _: X * [1, -1])
    >>> model.fit(X, [0, 1] + [-1] * 100).predict([[-1, 2], [1, -2]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        *,
        weight: float = 10.0,
        noise: float | str = "auto",
        perturb: Callable[[Floats, np.random.RandomState], Floats] | None = None,
        ridge: float = 0.003,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        n_centres: int = 300,
        standardise: bool = True,
        max_iter: int = 500,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.weight = weight
        self.noise = noise
        self.perturb = perturb
        self.ridge = ridge
        self.kernel = kernel
        self.gamma = gamma
        self.n_centres = n_centres
        self.standardise = standardise
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _penalty(self, unlabelled: Floats, random: np.random.RandomState) -> Objective:
        if self.perturb is None:
            spread = self._noise(unlabelled, random) * self.basis_.units.scale
            moved = unlabelled + spread * random.standard_normal(unlabelled.shape)
        else:
            moved = check_array(self.perturb(unlabelled.copy(), random), input_name="perturb(X)")
        if moved.shape != unlabelled.shape:
            raise ValueError(f"perturb must return shape {unlabelled.shape}, not {moved.shape}")
        return mean_inconsistency(*(self._stored_features(u, 2) for u in (unlabelled, moved)))

    def _noise(self, unlabelled: Floats, random: np.random.RandomState) -> float:
        if self.noise != "auto":
            return real_in_range("noise, unless it is 'auto',", self.noise, 0, 100)
        rows = self.basis_.units(at_most(unlabelled, 300, random))
        return min(0.15, typical_gap(rows, neighbour=10) / math.sqrt(rows.shape[1]))


def _preconditioner(features: Floats, ridge: float) -> Floats:
    """A change of variables under which the objective is about equally curved all round."""
    curvature = 0.1 * features.T @ features / len(features) + 2 * ridge * np.eye(features.shape[1])
    return lapack.dtrtri(cholesky(curvature))[0]  # type: ignore[no-any-return]
