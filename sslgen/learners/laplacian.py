"""Manifold regularisation: least squares that varies slowly along a neighbour graph (§7.2)."""

import numpy as np
from scipy.sparse.csgraph import laplacian
from sklearn.utils import check_random_state

from sslgen.learners.base import Floats, RandomState, Sample
from sslgen.learners.basis import Basis
from sslgen.learners.geometry import directed_graph, neighbours, search
from sslgen.learners.penalised_squares import IndicatorClassifier, normal_equations, solve
from sslgen.validation import integer_in_range, real_in_range

# An exact neighbour search is quadratic in many dimensions, so larger samples are dealt at random
# into graphs of this size. The function that is fitted ties them together.
ROWS_PER_GRAPH = 20_000
_SHORTEST = 1e-3


class LaplacianLeastSquares(IndicatorClassifier):
    """Laplacian-regularised least squares, the manifold regulariser of the survey's §7.2.

    For each class indicator it minimises, over functions ``f`` in a kernel's space plus a constant,

    ``mean_i (f(xᵢ) − yᵢ)² + ridge · ‖f‖² + weight · Σ (f(u) − f(v))² / Σ mean_j (uⱼ − vⱼ)²``.

    The sums run over the edges from each row ``u`` to its nearest rows ``v``. Their ratio is a
    squared slope along the data, so ``weight`` need not change with the number of rows. With
    ``weight=0``, or with no unlabelled rows, this is kernel ridge regression. ``predict_proba``
    clips the scores at zero and rescales them; it ranks well but is not calibrated.

    Limits: any number of classes and rows. ``f`` is spanned by at most ``n_centres`` kernel
    functions, and beyond 20,000 rows the graph is built within random groups of at most that size,
    so time and memory are linear in the rows. The linear kernel takes 5,000 features.

    Parameters
    ----------
    weight : float, default=2.0
        Strength of the graph penalty.
    ridge : float, default=0.002
        Strength of the penalty on the kernel norm.
    n_neighbours : int, default=7
        Edges from each row.
    kernel : {"rbf", "linear"}, default="rbf"
        ``exp(−gamma · mean_j (xⱼ − zⱼ)²)`` or ``mean_j xⱼzⱼ``, on the scaled features.
    gamma : float or "auto", default="auto"
        ``"auto"`` makes the kernel about three times as wide as the gaps between its centres.
    n_centres : int, default=300
        Most centres, up to 2,000: the labelled rows first, then random unlabelled ones.
    standardise : bool, default=True
        Scale each feature to unit variance. If false, one common factor brings the mean variance
        to one. That suits features which share a unit, such as pixels, where standardising would
        shrink the very directions in which the clusters lie apart.
    balance_classes : bool, default=True
        Give each class the same share of the loss. Without it, a strong penalty hands every row to
        the class with most labels.
    random_state : int, RandomState or None, default=None
        Chooses the centres and the groups.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, truth = make_moons(400, noise=0.05, random_state=0)
    >>> y = np.where(np.arange(400) < 6, truth, -1)
    >>> LaplacianLeastSquares(random_state=0).fit(X, y).score(X, truth)
    1.0
    """

    def __init__(
        self,
        *,
        weight: float = 2.0,
        ridge: float = 2e-3,
        n_neighbours: int = 7,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        n_centres: int = 300,
        standardise: bool = True,
        balance_classes: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.weight = weight
        self.ridge = ridge
        self.n_neighbours = n_neighbours
        self.kernel = kernel
        self.gamma = gamma
        self.n_centres = n_centres
        self.standardise = standardise
        self.balance_classes = balance_classes
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        weight = real_in_range("weight", self.weight, 0, 1e6)
        degree = integer_in_range("n_neighbours", self.n_neighbours, 1, 1_000)
        random = check_random_state(self.random_state)
        self.basis_ = Basis(sample, self, random)
        matrix, right_side = normal_equations(
            self.basis_(sample.labelled), sample, self.ridge, self.balance_classes
        )
        if weight and len(sample.unlabelled):
            matrix += weight * _roughness(self.basis_, sample.X, degree, random)
        self.weights_ = solve(matrix, right_side)

    def _scores(self, X: Floats) -> Floats:
        return self.basis_.evaluate(X, self.weights_)


def _roughness(basis: Basis, X: Floats, degree: int, random: np.random.RandomState) -> Floats:
    """The matrix of the graph penalty, as a quadratic form in the weights."""
    form, squared_lengths = np.zeros((basis.size, basis.size)), 0.0
    for group in np.array_split(random.permutation(len(X)), -(-len(X) // ROWS_PER_GRAPH)):
        lengths, targets = neighbours(search(basis.units(X[group])), degree)
        edges = directed_graph(targets)
        features = basis(X[group])
        form += features.T @ (laplacian(edges + edges.T).tocsr() @ features)
        squared_lengths += np.sum(lengths**2)
    # Edges between duplicates have no length, and no slope either.
    return form / max(squared_lengths / X.shape[1], _SHORTEST**2 * len(X))
