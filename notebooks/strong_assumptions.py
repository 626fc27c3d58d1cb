# %% [markdown]
# # When does unlabelled data change the rate?
#
# A {doc}`weak assumption <weak_assumptions>` discards some rules and leaves the labels to search the
# rest. A *strong* one lets the unlabelled data do nearly all of the work. It finds the pieces of
# the problem, and the labels only have to name them. Naming is a choice among a few options, and
# the chance of choosing wrongly can fall exponentially.
#
# ```{admonition} Objectives
# - Show that known clusters make the excess risk fall exponentially in the number of labels.
# - Say how much unlabelled data it takes to find the clusters, and when finding them pays.
# - Learn in a metric that follows the density, and use validation to guard against a wrong one.
# ```
#
# This chapter covers §5 of {cite:t}`mey2022`, where the pieces are in turn the components of a
# mixture, clusters, decision sets and manifolds. Results are credited as the survey reports them;
# the arguments and examples are ours. The *Bayes rule* is the best of all rules, and the *excess risk*
# of another is its risk less the Bayes rule's.

# %% tags=["parameters"]
separation = 0.5  # [0.1, 3.0] distance of each class mean from zero, in standard deviations
repeats = 2000  # [1000, 1e4] repetitions of each simulation
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import astuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

from sslgen import page, plots
from sslgen.claims import (
    agree,
    at_most,
    frequency_agrees,
    illustrated_if,
    judge,
)
from sslgen.learners import (
    ClusterThenVote,
    DecisionSetRegressor,
    DensitySensitiveRegressor,
    MixtureThenLabel,
)
from sslgen.plots import Colour
from sslgen.simulation import estimate
from sslgen.survey import clusters, decision_sets, metric_regression, mixtures

rng = np.random.default_rng(seed)


def error_rate(learner, X, truth, labelled):
    """Show as many labels of each class, and score the learner on the other rows."""
    shown = np.concatenate(
        [np.flatnonzero(truth == k)[: labelled // 2] for k in (0, 1)]
    )
    y = np.full(len(X), -1)
    y[shown] = truth[shown]
    return np.mean((learner.fit(X, y).transduction_ != truth)[y < 0])


# %% [markdown]
# ## Naming the components of a mixture
#
# Let class 1 have probability $\eta$ and density $f_1$, and the other class probability
# $\bar\eta = 1 - \eta$ and density $f_2$. Assume that the mixture $\eta f_1 + \bar\eta f_2$ is
# *identifiable*: within the model, no other pair of components gives the same density. Unlimited
# unlabelled data then reveals both components and their weights. One bit remains unknown, namely
# which component is which class.
#
# ```{prf:theorem} The exponential value of labels: Castelli and Cover, Eq. 26
# :label: strong-mixture
# If a likelihood-ratio test on $n$ labelled examples names the components, then the expected
# excess risk is at most
#
# $$
# \exp\Big(n \ln\Big(2\sqrt{\eta\bar\eta} \int \sqrt{f_1(x) f_2(x)}\,dx\Big) + o(n)\Big). \tag{26}
# $$
# ```
#
# ```{prf:proof}
# Let $\Lambda$ be the likelihood of the wrong naming over that of the right one. The test errs only
# if $\Lambda \ge 1$, which by Markov's inequality has probability at most
# $\mathbb{E}\sqrt{\Lambda}$. This is a product over the examples. In each factor, either label
# contributes $\int \sqrt{\eta f_1 \, \bar\eta f_2}\,dx$. The right naming gives the Bayes rule, and
# the wrong one costs at most 1.
# ```
#
# So the upper bound needs no $o(n)$. That term matters for the converse, which is that the exponent
# is exact. For classes $N(\pm\mu, 1)$ the integral is $e^{-\mu^2/2}$, and the test is one line.

# %%
eta, few = 0.3, np.array([1, 2, 4, 8])
signs = np.where(rng.random((repeats, 8)) < eta, 1, -1)
x = separation * signs + rng.normal(size=signs.shape)
evidence = np.cumsum(
    signs * (np.log(eta / (1 - eta)) + 2 * separation * x), axis=1
)
swaps = np.sum(evidence[:, few - 1] < 0, axis=0)

# %% [markdown]
# Given the number of labels of each class, the evidence is normal. The chance of a swap is
# therefore a binomial sum, which we can follow far beyond the reach of simulation.

# %%
counts = np.unique(np.geomspace(1, 10_000, 25).astype(int))
log_swaps = {
    prior: np.array(
        [mixtures.log_swap_probability(n, separation, prior) for n in counts]
    )
    for prior in (0.5, eta)
}
exponents = {
    prior: mixtures.swap_exponent(separation, prior) for prior in log_swaps
}

# %% tags=["hide-input"]
exact = np.exp([mixtures.log_swap_probability(n, separation, eta) for n in few])
page.check(
    "The simulated test swaps the classes as often as the binomial sum says.",
    frequency_agrees(swaps, repeats, exact),
    wrong=frequency_agrees(swaps, repeats, np.exp(few * exponents[eta])),
)
page.check(
    "Eq. 26 bounds the exact chance of a swap at every $n$, with no $o(n)$.",
    at_most(log_swaps[eta], counts * exponents[eta]),
    wrong=at_most(log_swaps[eta], 2 * counts * exponents[eta]),
)
figure, (left, right) = plots.panels(2, height=2.9)
for prior, colour in zip(
    log_swaps, plots.shades(Colour.ERROR_RATE, 2), strict=True
):
    early = counts <= 50
    cost = 1 - 2 * mixtures.bayes_error(separation, prior)
    excess = cost * np.exp(log_swaps[prior][early])
    left.semilogy(
        counts[early], excess, color=colour, label=rf"$\eta = {prior}$"
    )
    left.semilogy(
        counts[early],
        np.exp(counts[early] * exponents[prior]),
        "--",
        color=colour,
    )
    right.semilogx(counts, log_swaps[prior] / counts, color=colour)
    right.axhline(exponents[prior], color=colour, ls="--")
left.set(
    xlabel="labelled examples $n$",
    ylabel="expected excess risk",
    title="An exponential fall",
)
right.set(
    xlabel="labelled examples $n$",
    ylabel=r"$\ln P(\mathrm{swap}) / n$",
    title="Its exponent",
)
left.legend()
page.figure(
    "strong-swaps",
    figure,
    caption=rf"Exact values (solid) and Eq. 26 without its $o(n)$ (dashed), for $\mu={separation:g}$. "
    "Unequal classes are easier to name, because the label frequencies are evidence too.",
    alt="Straight falling lines on a logarithmic axis; and two curves that rise to meet their "
    "dashed limits.",
)

# %% [markdown]
# Two things were assumed: unlimited unlabelled data, and components that *are* the classes.
# `MixtureThenLabel` runs the procedure on a finite sample. We give it two round clusters, centred
# at $(\pm 2, 0)$, and then relabel the same points by the sign of their second coordinate.

# %%
component = rng.integers(2, size=(4, 1000))
blobs = rng.normal(size=(4, 1000, 2)) + np.multiply.outer(
    2 * component - 1, [2, 0]
)
labellings = {
    "the components": component,
    "across the components": (blobs[..., 1] > 0) * 1,
}
namer = MixtureThenLabel(n_init=5, tol=1e-4, random_state=0)
mixture_errors = {
    name: [
        np.mean(
            [
                error_rate(namer, *pair, n)
                for pair in zip(blobs, truths, strict=True)
            ]
        )
        for n in (4, 200)
    ]
    for name, truths in labellings.items()
}

# %% tags=["remove-input"]
right_model, wrong_model = mixture_errors.values()
page.say(
    f"When the components are the classes, its error is {right_model[0]:.3f} with 4 labels and "
    f"{right_model[1]:.3f} with 200, against a Bayes error of {mixtures.bayes_error(2, 0.5):.3f}. "
    f"When the classes cut across them it is {wrong_model[0]:.2f} and {wrong_model[1]:.2f}, although "
    "a straight line would make no errors. (Means of four samples of 1,000 points, so they can dip below the Bayes error.) One bit is all "
    "that the labels are allowed to say."
)
limit = {prior: values[-1] / counts[-1] for prior, values in log_swaps.items()}
page.claim(
    "mey/equation-26",
    "Once an identifiable mixture is known, the excess risk falls exponentially, with exponent "
    r"$\ln(2\sqrt{\eta\bar\eta}\int\sqrt{f_1 f_2}\,dx)$.",
    illustrated_if(
        agree(list(limit.values()), list(exponents.values()), atol=1e-3)
    ),
    evidence=f"At $n={counts[-1]}$ the exact exponents are {limit[0.5]:.4f} and {limit[eta]:.4f} for "
    rf"$\eta=0.5$ and ${eta}$, against {exponents[0.5]:.4f} and {exponents[eta]:.4f}.",
)

# %% [markdown]
# ## Voting in clusters
#
# We can drop the parametric model. Assume instead that there are disjoint clusters $C_i$, and that
# the Bayes rule is constant on each. The labels in a cluster need not be pure. What matters is the
# amount by which the majority outweighs the minority:
#
# $$
# \Delta_i = \int_{C_i} |2P(Y=1 \mid x) - 1| \, dP(x). \tag{27}
# $$
#
# This lies between 0 and the cluster's mass $P(C_i)$, and reaches that mass when the cluster is pure.
# (The survey writes $\delta_i$. We keep $\delta$ for a chance of failure.)
#
# ```{prf:theorem} Majority votes in known clusters: Rigollet, the survey's Theorem 8
# :label: strong-theorem-8
# Give each cluster the majority label of the examples that fall in it. The excess risk on the
# clusters, $\mathcal{E}_C$, satisfies
#
# $$
# \mathbb{E}\,\mathcal{E}_C \le 2 \sum_i \Delta_i \, e^{-n\Delta_i^2/2}. \tag{29}
# $$
# ```
#
# ```{prf:proof}
# Score an example $+1$ if it falls in $C_i$ with the Bayes label, $-1$ if it falls there with the
# other, and 0 otherwise. The scores have mean $\Delta_i$, and the vote is wrong only if their sum is
# at most zero. By Hoeffding's inequality that has probability at most $e^{-n\Delta_i^2/2}$, and a
# wrong vote costs $\Delta_i$. The factor 2 is spare.
# ```
#
# The left side is again a binomial sum. We check the sum against simulated votes, with every tie
# going the wrong way, and then hold it against the bound over a grid of masses, purities and $n$.

# %%
voters = np.array([1, 5, 20, 60])
ballots = rng.multinomial(voters[:, None], [0.3, 0.1, 0.6], size=(4, repeats))
wrong_votes = np.sum(ballots[..., 0] <= ballots[..., 1], axis=1)

cases = [
    (n, mass, -mass * purity)
    for n in (1, 2, 5, 10, 30, 100, 300, 1000)
    for mass in (0.01, 0.1, 0.3, 0.6, 1.0)
    for purity in (0.02, 0.1, 0.3, 0.6, 1.0)
]
vote_risks = np.array([clusters.vote_excess_risk(*case) for case in cases])
vote_bounds = np.array(
    [clusters.vote_excess_bound(n, imbalance) for n, _, imbalance in cases]
)

# %% tags=["hide-input"]
chances = {
    sign: [clusters.vote_excess_risk(n, 0.4, sign * 0.2) / 0.2 for n in voters]
    for sign in (-1, 1)
}
page.check(
    "Simulated votes go wrong as often as the binomial sum says.",
    frequency_agrees(wrong_votes, repeats, chances[-1]),
    wrong=frequency_agrees(wrong_votes, repeats, chances[1]),
)
voted = at_most(vote_risks, vote_bounds)
page.check(
    "Eq. 29 bounds the exact excess risk in every case.",
    voted,
    wrong=at_most(
        vote_risks, [-2 * d * np.exp(n * d / 2) for n, _, d in cases]
    ),
)

ns = np.arange(10, 301, 10)
imbalances = [0.2, -0.2]
figure, axes = plots.panels(height=2.7)
axes.axhline(0.4, color=Colour.REFERENCE, ls=":", label="every vote wrong")
axes.semilogy(
    ns,
    [clusters.vote_excess_bound(n, imbalances) for n in ns],
    color=Colour.BOUND,
    label="Eq. 29",
)
axes.semilogy(
    ns,
    [clusters.vote_excess_risk(n, [0.5, 0.5], imbalances) for n in ns],
    color=Colour.ERROR_RATE,
    label="exact",
)
axes.set(xlabel="labelled examples $n$", ylabel="excess risk on the clusters")
axes.legend(loc="lower left")
page.figure(
    "strong-votes",
    figure,
    caption="The risk and its bound both fall exponentially. Where the bound lies above the dotted "
    r"line it is vacuous. Exact, for two clusters of mass one half with $\Delta_i = 0.2$.",
    alt="Two nearly straight falling lines on a logarithmic axis. The upper one starts above a "
    "flat dotted line.",
)

# %% [markdown]
# The bound says nothing about a cluster until $n > 2\ln 2/\Delta_i^2$. So for any $n$ some problems
# are still hard, and the {doc}`discussion <discussion>` shows that the worst case stays at $1/\sqrt{n}$.
#
# The clusters must also be found. A *density level set* is where the density exceeds some level.
# `ClusterThenVote` takes the clusters to be its connected pieces. We try it on two
# moons, first with a fixed level, and then with the level chosen by leave-one-out, which may also
# choose to use no clusters. To break the assumption, we label the moons by left and right.

# %%
moons = [
    make_moons(600, noise=0.06, random_state=int(rng.integers(2**31)))
    for _ in range(5)
]
problems = {
    "by moon": moons,
    "by side": [(X, (X[:, 0] > 0.5) * 1) for X, _ in moons],
}
levels = {
    "Nearest label": 1.0,
    "Vote, fixed level": 0.05,
    "Vote, chosen level": "auto",
}
moon_errors = {
    (name, n, heading): [
        error_rate(ClusterThenVote(level=level), *pair, n) for pair in samples
    ]
    for name, samples in problems.items()
    for n in (4, 60)
    for heading, level in levels.items()
}

# %% tags=["hide-input"]
page.table(
    "strong-moons",
    [
        {"Labelled": name, "$n$": n}
        | {
            heading: "{:.3f} ± {:.3f}".format(
                *astuple(estimate(np.transpose(moon_errors[name, n, heading])))
            )
            for heading in levels
        }
        for name in problems
        for n in (4, 60)
    ],
    caption="Error rates on the unlabelled part of 600 points: the mean of five samples, and its "
    "standard error. Labelled by side, a third of each moon belongs to its minority, and "
    "a vote per moon must get that part wrong.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-8",
    r"Majority votes in known clusters have expected excess risk at most "
    r"$2\sum_i \Delta_i e^{-n\Delta_i^2/2}$ on the clusters.",
    judge(voted),
    evidence=f"In {len(cases)} exact cases the risk is at most "
    f"{np.max(vote_risks / vote_bounds):.3f} of the bound.",
)

# %% [markdown]
# ## Gaps, overlaps and decision sets
#
# Clusters may overlap. Let each have a smooth density on its own support and its own smooth label
# function. Then everything is smooth except at the edge of a cluster. Cutting the space along all
# such edges gives the *decision sets*. Each edge shows in the unlabelled data, as a gap or as a
# jump in the density. The *margin* $\gamma$ is the width of the gap, or minus that of the overlap.
#
# Our clusters are two wavy bands, with mean labels $+1$ and $-1$ and noise of standard deviation
# 0.2. In an overlap the mean label is 0.


# %%
def bands(size, margin):
    """Return points, their noisy labels, and their mean labels, which also name their sets."""
    side = rng.choice([-1, 1], size)
    along, across = rng.random(size), side * rng.uniform(margin / 2, 0.5, size)
    X = np.c_[along, across + 0.1 * np.sin(2 * np.pi * along)]
    return (
        X,
        side + 0.2 * rng.normal(size=size),
        np.where(abs(across) < -margin / 2, 0, side),
    )


def find_sets(unlabelled, margin):
    X, y, _ = bands(unlabelled + 1, margin)
    y[1:] = np.nan  # the sets depend on the unlabelled rows alone
    return DecisionSetRegressor(standardise=False, random_state=0).fit(X, y)


# %% tags=["hide-input"]
figure, grid = plots.panels(2, 2, height=4.4, sharex=True, sharey=True)
palette = np.array(
    [Colour.NEGATIVE, Colour.POSITIVE, Colour.ORACLE, Colour.UNLABELLED]
)
for (top, bottom), margin, name in zip(
    grid.T, (0.1, -0.25), ("A gap", "An overlap"), strict=True
):
    X, _, level = bands(1500, margin)
    top.scatter(*X.T, s=4, linewidths=0, c=palette[[2, 1, 0]][level])
    top.set(
        title=rf"{name}, $\gamma = {margin}$",
        ylabel="true sets" if margin > 0 else None,
    )
    found = find_sets(16_000, margin).apply(X)
    # Colour the three largest sets as the true ones are: the lowest, the highest, the middle.
    largest = sorted(
        np.argsort(-np.bincount(found))[:3],
        key=lambda s: X[found == s, 1].mean(),
    )
    shade = dict(zip(largest[:1] + largest[:0:-1], range(3), strict=False))
    bottom.scatter(
        *X.T, s=4, linewidths=0, c=palette[[shade.get(s, 3) for s in found]]
    )
    bottom.set(xlabel="$x_1$", ylabel="estimated sets" if margin > 0 else None)
page.figure(
    "strong-margins",
    figure,
    caption="A positive margin gives two decision sets and a negative one gives three. Below are "
    "the sets that `DecisionSetRegressor` finds from 16,000 unlabelled points, with any beyond the "
    "three largest in grey. Our version of the survey's Fig. 5.",
    alt="Two wavy bands of points with a gap, and two that overlap in a denser third band. The "
    "estimated sets beneath them look much the same.",
    reproduces="mey/figure-5",
)

# %% [markdown]
# ```{prf:theorem} Learning the decision sets: Singh, Nowak and Zhu, the survey's Theorem 9
# :label: strong-theorem-9
# Suppose that a learner which knows the decision sets has expected excess risk at most
# $\mathcal{E}_{\mathrm{known}}(n)$, and that no excess risk $\mathcal{E}$ exceeds $\mathcal{E}_{\max}$. With $d$
# features, put
# $r = \kappa_0 ((\ln m)^2/m)^{1/d}$. If $|\gamma| > 6\sqrt{d}\,r$, some semi-supervised learner has
#
# $$
# \mathbb{E}\,\mathcal{E} \le \mathcal{E}_{\mathrm{known}}(n) +
# \mathcal{E}_{\max}\Big(\frac{1}{m} + 2C\sqrt{d}\,(n+1)\,r\Big). \tag{31}
# $$
#
# Here $\kappa_0$ sets the grid of a density estimate, and $C \ge 1$ depends on how smooth the edges
# are.
# ```
#
# A cell of side $r$ holds about $(\ln m)^2$ unlabelled points, which is enough to estimate its
# density. Except with probability $1/m$, the sets are then right outside a strip of width about
# $r$ along their edges. If none of the $n$ labelled points, nor the test point, falls in that
# strip, the learner does just what one that knows the sets would do. Hence the factor $n + 1$.
#
# Labels see the same edges at the coarser scale $n^{-1/d}$. So unlabelled data should help when the
# margin is too fine for the labels and coarse enough for $m$. To test this we average the five
# nearest labels, and change only the sets within which we look for them.


# %%
def local_average(distances, y, test_sets, label_sets):
    """Average the five nearest labels in a point's own set, or overall if it has none."""
    same = test_sets[:, None] == label_sets
    same[~same.any(axis=1)] = True
    closest = np.argpartition(np.where(same, distances, np.inf), 4, axis=1)[
        :, :5
    ]
    return np.average(
        y[closest], weights=np.take_along_axis(same, closest, axis=1), axis=1
    )


margins, labelled, draws = (
    [-0.3, -0.2, -0.1, -0.03, 0.005, 0.02, 0.05, 0.12, 0.25],
    100,
    12,
)
set_risks = {}
for margin in margins:
    X, y, level = bands(draws * (labelled + 200), margin)
    partitions = {"one set": 0 * level, "true sets": level}
    partitions |= {m: find_sets(m, margin).apply(X) for m in (2000, 16_000)}
    for rows in np.arange(len(X)).reshape(draws, -1):
        train, test = rows[:labelled], rows[labelled:]
        distances = cdist(X[test], X[train])
        for name, sets in partitions.items():
            guess = local_average(distances, y[train], sets[test], sets[train])
            set_risks.setdefault((name, margin), []).append(
                np.mean((guess - level[test]) ** 2)
            )

# %% tags=["hide-input"]
figure, axes = plots.panels()
light, dark = plots.shades(Colour.SEMI_SUPERVISED, 2)
for name, colour, marker, label in (
    ("one set", Colour.SUPERVISED, "s", "supervised"),
    (2000, light, "^", "sets from $m=2{,}000$"),
    (16_000, dark, "o", "sets from $m=16{,}000$"),
    ("true sets", Colour.ORACLE, ".", "true sets"),
):
    mean, stderr = astuple(
        estimate(np.transpose([set_risks[name, margin] for margin in margins]))
    )
    plots.draw_estimate(
        axes, margins, mean, stderr, fmt=marker + ":", color=colour, label=label
    )
axes.set(
    xlabel=r"margin $\gamma$: overlap to the left, gap to the right",
    ylabel="excess risk",
)
axes.set(ylim=(0, None))
axes.legend(loc="upper right")
page.figure(
    "strong-margin-sweep",
    figure,
    caption="Unlabelled data helps in a window of margins, which more of it widens. A wide gap "
    "needs no help, and a very narrow one cannot be found. An overlap is harder to find than a gap. "
    f"Each point has one unlabelled sample and {draws} samples of {labelled} labels; bars are two "
    "standard errors over the latter.",
    alt="For overlaps and tiny gaps the estimated sets do little better than none. As the gap "
    "widens their curves drop to that of the true sets, sooner with more unlabelled data.",
)

# %% tags=["remove-input"]
at_gap = {
    name: np.mean(set_risks[name, 0.05])
    for name in ("one set", 16_000, "true sets")
}
informative = next(
    10**k
    for k in range(3, 20)
    if decision_sets.excess_penalty(labelled, 10**k, 2) < 1
)
page.say(
    r"The theorem explains this picture but does not certify it. With $\kappa_0 = C = 1$ and "
    f"$m=16{{,}}000$ it asks for a margin of {decision_sets.margin_needed(16_000, 2):.2f}, and it adds "
    rf"${decision_sets.excess_penalty(labelled, 16_000, 2):.0f}\,\mathcal{{E}}_{{\max}}$ to the risk, so "
    f"it is vacuous. The first power of ten at which it says anything for {labelled} labels is "
    f"$m=10^{{{np.log10(informative):.0f}}}$. Its penalty falls only as a power of $m$, so to keep an "
    "exponential rate in $n$ it needs exponentially many unlabelled points."
)
page.claim(
    "mey/theorem-9",
    "If the margin exceeds the resolution of the unlabelled sample, a semi-supervised learner does "
    "almost as well as one that knows the decision sets.",
    illustrated_if(
        at_gap[16_000] - at_gap["true sets"]
        < (at_gap["one set"] - at_gap["true sets"]) / 2
    ),
    evidence=f"At a gap of 0.05 the excess risk is {at_gap['one set']:.3f} without sets, "
    f"{at_gap[16_000]:.3f} with estimated sets and {at_gap['true sets']:.3f} with the true ones. The "
    "bound has unspecified constants, and with both set to 1 it is vacuous at these sizes.",
)

# %% [markdown]
# ## Distances that follow the density
#
# Decision sets cut the space outright. A gentler idea is to make travel cheap where the data is
# dense. With $p_\sigma$ the density smoothed at scale $\sigma$, the *exponential metric* is the cost
# of the cheapest path $g$ between two points, taken at unit speed:
#
# $$
# D(x_1, x_2) = \inf_g \int e^{-\alpha p_\sigma(g(s))} \, ds. \tag{33}
# $$
#
# At $\alpha = 0$ this is the Euclidean distance. As $\alpha$ grows, points on one strand of the data
# draw together, and the space between strands stays as wide as it was. The estimator averages the
# labels within a distance $\tau$ (Eq. 34). `DensitySensitiveRegressor` finds the paths on a
# neighbour graph, uses a Gaussian window, and chooses $\alpha$ and $\tau$ by leave-one-out.

# %%
turn = np.sqrt(rng.uniform(0.04, 1, 1200))
spiral = (
    turn[:, None] * np.c_[np.cos(5 * np.pi * turn), np.sin(5 * np.pi * turn)]
)
spiral += 0.01 * rng.normal(size=spiral.shape)
y = np.where(np.arange(1200) < 25, turn**2, np.nan)
fits = [
    DensitySensitiveRegressor(alphas=[0]).fit(spiral, y),
    DensitySensitiveRegressor().fit(spiral, y),
]

# %% tags=["hide-input"]
figure, panels = plots.panels(2, sharey=True)
for axes, fit, name in zip(
    panels, fits, ("Euclidean", "Validated"), strict=True
):
    dots = axes.scatter(
        *spiral.T, c=fit.predict(spiral), s=6, linewidths=0, vmin=0, vmax=1
    )
    axes.scatter(
        *spiral[:25].T, c=y[:25], s=30, edgecolors=Colour.HARMED, vmin=0, vmax=1
    )
    title = rf"{name}, $\alpha={fit.alpha_:g}$: $R^2={fit.score(spiral, turn**2):.2f}$"
    axes.set(title=title, xlabel="$x_1$", aspect="equal")
panels[0].set(ylabel="$x_2$")
figure.colorbar(dots, ax=panels, label="prediction", shrink=0.8)
page.figure(
    "strong-spiral",
    figure,
    caption="The target grows with the distance along a spiral. Euclidean averages leak from one "
    "turn to the next. One sample of 1,200 points, of which the 25 ringed ones are labelled.",
    alt="Two spirals coloured by prediction. The left one is patchy, and the right one changes "
    "smoothly from the centre outwards.",
)

# %% [markdown]
# ```{prf:theorem} Regression in the exponential metric: Azizyan and colleagues, the survey's Theorem 10
# :label: strong-theorem-10
# Let $|Y| \le M$, and let the regression function be $L$-Lipschitz in $D$. Suppose that the
# estimate of $p_\sigma$ is off by $\epsilon_m$ or more with probability at most $1/m$. With
# $\mathcal{N}(r)$ the number of balls of radius $r$ in $D$ that it takes to cover the data, the
# expected *excess* squared risk is at most
#
# $$
# L^2 \tau^2 e^{2\alpha\epsilon_m}
# + \frac{M^2}{n}\Big(2 + \frac{1}{e}\Big)\,\mathcal{N}\Big(\frac{\tau}{2} e^{-\alpha\epsilon_m}\Big)
# + \frac{4M^2}{m}. \tag{35}
# $$
# ```
#
# ```{prf:proof}
# Take the marginal as known, so that $\epsilon_m = 0$ and the last term drops. Let the ball of
# radius $\tau$ around the test point have mass $q$, and hold $K$ labels. If $K > 0$, their mean has
# bias at most $L\tau$ and variance at most $M^2/K$, and $\mathbb{E}[1/K; K > 0] \le 2/(nq)$. If
# $K = 0$ we predict 0 and lose at most $M^2$, with probability $(1-q)^n \le 1/(enq)$. Finally
# $\mathbb{E}[1/q] \le \mathcal{N}(\tau/2)$, since each point's ball contains the whole of its own
# piece of the cover. An error $\epsilon_m$ in the density stretches distances by at most
# $e^{\alpha\epsilon_m}$, which gives the general form.
# ```
#
# ```{prf:corollary} The rate: the survey's Corollary 1
# :label: strong-corollary-1
# If $\mathcal{N}(r) \le (C/r)^\xi$, $m$ is large enough and $\tau$ is of order $n^{-1/(2+\xi)}$, the
# expected excess risk is of order $n^{-2/(2+\xi)}$ at most (Eq. 36).
# ```
#
# The rate depends on the dimension $\xi$ of the data in the metric, and not on that of the space.
# For an exact test we put the data on two parallel unit segments, a thin gap apart, where Eq. 33
# has a closed form. Travel along a segment costs $e^{-\alpha p_\sigma}$ per unit, which we call the
# `toll`. The *matched* target has opposite signs on the two segments. The *mismatched* one is the
# same on both, so keeping them apart only halves the labels in each average.


# %%
def segments(points):
    wave = 0.3 * np.sin(2 * np.pi * (np.arange(points) + 0.5) / points)
    return {
        "matched": np.r_[wave + 0.5, -wave - 0.5],
        "mismatched": np.tile(3 * wave, 2),
    }


noise, gap, toll = 0.5, 0.0125, 0.005
target = segments(200)["matched"]
metric = metric_regression.two_line_distances(200, gap, toll)
euclidean = metric_regression.two_line_distances(200, gap, 1.0)

sizes = np.array([10, 30, 100, 300, 1000, 3000, 10_000])
widths = 0.4 * sizes ** (-1 / 3)  # measured along a segment
settings = [
    (target, noise, toll * width, n)
    for width, n in zip(widths, sizes, strict=True)
]
metric_risks = np.array(
    [metric_regression.excess_risk(metric, *setting) for setting in settings]
)
metric_bounds = np.array(
    [metric_regression.excess_bound(metric, *setting) for setting in settings]
)
plain_risks = [
    min(
        metric_regression.excess_risk(euclidean, target, noise, tau, n)
        for tau in (0.006, 0.012, 0.03, 0.1, 0.3, 1)
    )
    for n in sizes
]

# %% [markdown]
# We compute the bound with $\mathbb{E}[1/q]$ in place of the covering number, which can only make
# it smaller and the test stricter.

# %% tags=["hide-input"]
bounded = at_most(metric_risks, metric_bounds)
with_noise = at_most(metric_risks + noise**2, metric_bounds)
page.check(
    "Eq. 35 bounds the exact excess risk at every $n$.",
    bounded,
    wrong=with_noise,
)

figure, axes = plots.panels(height=3.0)
axes.loglog(sizes, metric_bounds, color=Colour.BOUND, label="Eq. 35")
axes.loglog(
    sizes,
    plain_risks,
    color=Colour.SUPERVISED,
    label=r"Euclidean, best of six $\tau$",
)
axes.loglog(
    sizes,
    metric_risks,
    color=Colour.SEMI_SUPERVISED,
    label="exponential metric",
)
axes.axhline(noise**2, color=Colour.REFERENCE, ls=":", label="noise variance")
axes.set(xlabel="labelled examples $n$", ylabel="expected excess risk")
axes.legend(loc="lower left")
page.figure(
    "strong-metric-rate",
    figure,
    caption=r"With $\tau \propto n^{-1/3}$, the risk and its bound fall as $n^{-2/3}$. The Euclidean "
    "average mixes the segments until it has enough labels to use a window narrower than the gap. "
    f"Exact, for the matched target on 400 points, a gap of {gap} and noise $\\pm{noise}$.",
    alt="Two parallel falling lines on logarithmic axes, and a Euclidean curve that stays flat "
    "before it begins to fall.",
)

# %% tags=["remove-input"]
slope = np.polyfit(np.log(sizes[-4:]), np.log(metric_risks[-4:]), 1)[0]
useful = sizes[metric_bounds < np.mean(target**2)][0]
page.say(
    f"Eq. 35 is {np.min(metric_bounds / metric_risks):.0f} to "
    f"{np.max(metric_bounds / metric_risks):.0f} times the true value. Below $n={useful}$ on our grid "
    "it is vacuous, in that always predicting 0 does better than it promises."
)
page.claim(
    "mey/theorem-10",
    "The risk of the local average in the exponential metric is at most Eq. 35.",
    judge(with_noise, bounded),
    evidence=f"The survey's $R$ must be read as the excess risk. At $n={sizes[-1]}$, with a known "
    f"marginal, the bound is {metric_bounds[-1]:.3f} and the excess risk {metric_risks[-1]:.4f}, but "
    f"the risk itself cannot fall below the noise variance, {noise**2}.",
)
page.claim(
    "mey/corollary-1",
    r"If the data has dimension $\xi$ in the metric, the excess risk falls as $n^{-2/(2+\xi)}$.",
    illustrated_if(slope < -0.6),
    evidence=rf"For $\xi=1$ the exact excess risk has slope {slope:.2f} from $n={sizes[-4]}$ to "
    f"${sizes[-1]}$, against $-2/3$.",
)

# %% [markdown]
# With a fixed gap the Euclidean average also reaches $n^{-2/3}$ in the end, once the labels
# resolve the gap, so the gain does not last. A difference in worst-case rate needs a
# gap that shrinks as $n$ grows, just as it did for decision sets.
#
# ### When the metric is wrong
#
# Now for the weak point of all strong assumptions: we do not know which target we face. The
# remedy is to treat $\alpha$ like any other tuning parameter.
#
# ```{prf:theorem} Validation protects: Azizyan and colleagues, the survey's Theorem 11
# :label: strong-theorem-11
# Train the estimator for each of $J$ settings $\theta = (\tau, \alpha, \sigma)$, and keep the one
# with the least squared error on $n$ further labelled points. For a constant $0 < a < 1$ that depends
# on the problem,
#
# $$
# \mathbb{E}\,\mathcal{E}(\hat h) \le \frac{1}{1-a}\Big(\min_\theta \mathbb{E}\,\mathcal{E}(h_\theta)
# + O\Big(\frac{\ln(nJ)}{n}\Big)\Big).
# $$
# ```
#
# For the squared loss, the variance of a candidate's validation score, taken relative to the truth,
# is at most a multiple of its excess risk. Good candidates are thus scored precisely, and
# Bernstein's inequality gives a penalty of order $1/n$ and not $1/\sqrt{n}$. A union bound over the
# candidates adds $\ln J$. (The survey's Eq. 38 spells out the penalty with a second constant, and
# treats $J$ as fixed. The last exercise shows why we keep it.) If $\alpha = 0$ is a candidate, a
# wrong assumption costs no more than a constant factor and this penalty.

# %%
tolls, reaches = [1.0, 0.05, toll], np.geomspace(0.01, 0.5, 6)
balls = [
    metric_regression.two_line_distances(50, gap, each) <= each * reach
    for each in tolls
    for reach in reaches
]
validated, runs_each = np.array([20, 60, 200, 600, 2000]), repeats // 5
selections = {
    name: [
        metric_regression.validate(
            balls, f, noise, n, repeats=runs_each, rng=rng
        )
        for n in validated
    ]
    for name, f in segments(50).items()
}

# %% tags=["hide-input"]
coarse = (
    metric_regression.two_line_distances(50, gap, toll),
    segments(50)["matched"],
    noise,
)
simulated, stderr = astuple(
    estimate(np.transpose([s.candidates[:, -3] for s in selections["matched"]]))
)
predicted = np.array(
    [
        metric_regression.excess_risk(*coarse, toll * reaches[-3], n)
        for n in validated
    ]
)
page.check(
    "The simulated excess risk of a local average agrees with the exact sum.",
    agree(simulated[2:], predicted[2:], stderr=stderr[2:]),
    wrong=agree(simulated[2:], predicted[1:-1], stderr=stderr[2:]),
)
figure, panels = plots.panels(2, height=3.0, sharey=True)
regrets = {}
for axes, (name, results) in zip(panels, selections.items(), strict=True):
    means = np.array([s.candidates.mean(axis=0) for s in results])
    axes.loglog(
        validated,
        means[:, :6].min(axis=1),
        "s:",
        color=Colour.SUPERVISED,
        label=r"best with $\alpha=0$",
    )
    axes.loglog(
        validated,
        means[:, -6:].min(axis=1),
        "^:",
        color=Colour.ORACLE,
        label=r"best with large $\alpha$",
    )
    chosen, stderr = astuple(
        estimate(np.transpose([s.chosen for s in results]))
    )
    plots.draw_estimate(
        axes,
        validated,
        chosen,
        stderr,
        color=Colour.SEMI_SUPERVISED,
        label="validated",
    )
    axes.set(xlabel="labelled examples $n$", title=f"The {name} target")
    regrets[name] = (
        (chosen - means.min(axis=1))
        * validated
        / np.log(validated * len(balls))
    )
panels[0].set(ylabel="expected excess risk")
panels[0].legend(loc="lower left")
page.figure(
    "strong-validation",
    figure,
    caption=f"Validation among {len(balls)} settings follows whichever metric suits the target. It "
    "uses $n$ further labels, and the dotted curves are given their best window for nothing. "
    f"{runs_each} runs a point; bars are two standard errors.",
    alt="Two panels of falling curves. In each the validated points lie close to the lower of the "
    "two dotted curves, which is a different one in each panel.",
)

# %% tags=["remove-input"]
worst_regret = max(values.max() for values in regrets.values())
page.claim(
    "mey/theorem-11",
    r"Choosing $\alpha$ on a validation set costs a constant factor and a term of order $\ln(n)/n$, "
    "whether or not the assumption is true.",
    illustrated_if(worst_regret < 1),
    evidence=f"For both targets and $n$ from {validated[0]} to {validated[-1]}, the validated excess "
    rf"risk exceeds the best setting's by at most ${worst_regret:.2f}\,\ln(nJ)/n$. The theorem's "
    "constants are unspecified.",
)

# %% [markdown]
# ## Summary
#
# - If unlabelled data reveals the pieces and each piece has one best label, the excess risk falls
#   exponentially in $n$. That is a statement about a fixed problem, and not about the worst case.
# - Finding the pieces has an error that falls only as a power of $m$. It pays when they are too
#   fine for the labels to see, and coarse enough for the unlabelled data.
# - A learner that trusts a wrong strong assumption has an error that more labels never remove.
# - A learner that keeps the supervised method among its candidates, and validates, loses little.
#
# The sources are {cite:t}`castelli1995`, {cite:t}`rigollet2007`, {cite:t}`singh2008` and
# {cite:t}`azizyan2013`.
#
# ## Exercises
#
# ```{exercise} Derive: pure clusters
# :label: strong-pure
# Suppose that there are $k$ pure clusters of mass $1/k$, and that a cluster with no label is given
# the wrong one. Find the exact expected excess risk. How many labels bring it down to $\epsilon$,
# and how many does Eq. 29 ask for?
# ```

# %% [markdown]
# ```{solution-start} strong-pure
# :class: dropdown
# ```
# A pure cluster is wrong only if it is empty, so the excess risk is $(1 - 1/k)^n \le e^{-n/k}$, and
# $k \ln(1/\epsilon)$ labels are enough. With $\Delta_i = 1/k$, Eq. 29 is $2e^{-n/(2k^2)}$ and asks for
# $2k^2\ln(2/\epsilon)$. Hoeffding's inequality ignores that the scores of a small cluster are
# nearly all zero, which costs a factor of $k$.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: naming classes that look alike
# :label: strong-alike
# `mixtures.log_swap_probability(n, mu, eta)` is the log of the chance of a swap. With $\mu = 0.1$,
# set `labels_to_name` to the least $n$ that brings the chance down to 1%, for $\eta = 0.5$, $0.3$
# and $0.1$. The components nearly coincide, so why can they ever be named quickly?
# ```

# %% [markdown]
# ```{solution-start} strong-alike
# :class: dropdown
# ```
# The exponent of Eq. 26 is $\ln(2\sqrt{\eta\bar\eta}) - \mu^2/2$. Its first term needs no features
# at all: the more common label belongs to the heavier component.

# %%
labels_to_name = [
    next(
        n
        for n in range(1, 1000)
        if mixtures.log_swap_probability(n, 0.1, share) <= np.log(0.01)
    )
    for share in (0.5, 0.3, 0.1)
]
labels_to_name

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: np.dot(labels_to_name, [3, 11, 37]) == 2141)

# %% [markdown]
# ```{exercise} Extend: too many candidates
# :label: strong-candidates
# Let $Y = \pm 1$ be a fair coin, whatever $X$ is, so that the best prediction is 0. The candidates
# are the zero function and $J - 1$ functions that predict $\pm\tfrac12$ at random, independently at
# every point. Write `selected_excess(J)`, which estimates from 200 runs the expected excess risk of
# the candidate that does best on 20 validation points. What happens as $J$ grows?
# ```

# %% [markdown]
# ```{solution-start} strong-candidates
# :class: dropdown
# ```
# A random candidate has excess risk $1/4$. If it has the right sign at $k$ of the 20 points, its
# validation error is $(k/4 + 9(20-k)/4)/20$, which beats the zero function's 1 when $k > 12$. With
# enough candidates one of them does. The same happens for any $n$ once $J$ is exponentially large,
# while the best candidate's excess risk stays 0. So the penalty must grow with $J$.


# %%
def selected_excess(J):
    right_signs = np.random.default_rng(0).binomial(20, 0.5, size=(200, J - 1))
    return float(np.mean(np.any(right_signs > 12, axis=1)) / 4)


[selected_excess(J) for J in (1, 2, 10, 100)]

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        selected_excess(2)
        < 0.07
        < selected_excess(10)
        < selected_excess(100)
        < 0.26
    )
)
