"""Two-view co-regularisation: one predictor per view, made to agree on unlabelled rows (§4.2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from sklearn.utils import check_random_state, gen_batches

from sslgen.learners.base import Codes, Floats, RandomState, Sample
from sslgen.learners.basis import BATCH_ROWS, Basis
from sslgen.learners.penalised_squares import IndicatorClassifier, normal_equations, solve
from sslgen.validation import real_in_range


class CoRegularisedLeastSquares(IndicatorClassifier):
    """Least squares on two views of each row, with a penalty where the views disagree (§4.2).

    This is Eq. 24 with the squared loss, and with its constraint moved into the objective:

    ``Σ_v [mean_i (f_v(xᵢ) − yᵢ)² + ridge · ‖f_v‖²] + weight · mean_u (f₁(u) − f₂(u))²``.

    The scores are ``(f₁ + f₂) / 2``. With ``weight=0``, or with no unlabelled rows, the views are
    fitted separately by ridge regression. It helps when either view alone is enough to tell
    the class, and can harm when one of them is not.

    Limits: any number of classes and rows, and at least two features. Time is linear in the rows,
    and the unlabelled ones are read in batches. The linear kernel takes 5,000 features a view.

    Parameters
    ----------
    views : pair of lists or None, default=None
        The columns of each view, by position or, for a data frame, by name. ``None`` takes the
        first half of the columns and the rest.
    weight : float, default=1.0
        Strength of the penalty on disagreement.
    kernel : {"linear", "rbf"}, default="linear"
        Flexible views can agree in many more ways, so ``"rbf"`` needs more labels to gain.
    ridge, gamma, n_centres, standardise, balance_classes, random_state
        As for :class:`LaplacianLeastSquares`, applied to each view.

    Examples
    --------
    >>> truth = np.arange(200) % 2
    >>> X = 3 * truth[:, None] + np.random.default_rng(0).normal(size=(200, 4))
    >>> model = CoRegularisedLeastSquares(views=([0, 2], [1, 3]), random_state=0)
    >>> model.fit(X, np.where(np.arange(200) < 4, truth, -1)).score(X, truth) > 0.95
    True
    """

    def __init__(
        self,
        *,
        views: tuple[Sequence[int | str], Sequence[int | str]] | None = None,
        weight: float = 1.0,
        ridge: float = 2e-3,
        kernel: str = "linear",
        gamma: float | str = "auto",
        n_centres: int = 300,
        standardise: bool = True,
        balance_classes: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.views = views
        self.weight = weight
        self.ridge = ridge
        self.kernel = kernel
        self.gamma = gamma
        self.n_centres = n_centres
        self.standardise = standardise
        self.balance_classes = balance_classes
        self.random_state = random_state

    def view_scores(self, X: ArrayLike) -> Floats:
        """Return each view's own scores, as an array of shape 2 × rows × classes."""
        return self._view_scores(self._new_rows(X))

    def _fit(self, sample: Sample) -> None:
        weight = real_in_range("weight", self.weight, 0, 1e6)
        random = check_random_state(self.random_state)
        self.views_ = self._columns()
        views = [replace(sample, X=sample.X[:, columns]) for columns in self.views_]
        self.bases_ = [Basis(view, self, random) for view in views]
        equations = [
            normal_equations(features, sample, self.ridge, self.balance_classes)
            for features in self._features(sample.labelled)
        ]
        matrix = block_diag(*(left for left, _ in equations))
        if weight and (m := len(sample.unlabelled)):
            for batch in gen_batches(m, BATCH_ROWS):
                first, second = self._features(sample.unlabelled[batch])
                disagreement = np.hstack([first, -second])
                matrix += weight / m * (disagreement.T @ disagreement)
        weights = solve(matrix, np.vstack([right for _, right in equations]))
        self.weights_ = np.split(weights, [self.bases_[0].size])

    def _columns(self) -> list[Codes]:
        count = self.n_features_in_
        if count < 2:
            raise ValueError("Two views need at least two features, but X has 1 feature(s)")
        if self.views is None:
            return np.array_split(np.arange(count), 2)
        positions: dict[int | str, int] = {column: column for column in range(count)}
        positions |= {name: i for i, name in enumerate(getattr(self, "feature_names_in_", ()))}
        try:
            columns = [np.array([positions[column] for column in view]) for view in self.views]
        except (KeyError, TypeError):
            columns = []
        if len(columns) != 2 or not all(map(len, columns)):
            raise ValueError(
                f"views must be two non-empty lists of columns, each a position from 0 to "
                f"{count - 1} or a data frame's column name, not {self.views!r}"
            )
        return columns

    def _features(self, X: Floats) -> list[Floats]:
        return [basis(X[:, view]) for basis, view in zip(self.bases_, self.views_, strict=True)]

    def _view_scores(self, X: Floats) -> Floats:
        parts = zip(self.bases_, self.views_, self.weights_, strict=True)
        return np.stack([basis.evaluate(X[:, view], weights) for basis, view, weights in parts])

    def _scores(self, X: Floats) -> Floats:
        return self._view_scores(X).mean(axis=0)  # type: ignore[no-any-return]
