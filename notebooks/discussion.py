# %% [markdown]
# # What does the theory leave open?
#
# The results of Part II form a ladder. With no assumption, knowing $P(X)$ saves
# {doc}`about a constant factor <impossibility>` in labels, unless the class is
# {doc}`too rich to learn at all <possibility>`. A {doc}`weak assumption <weak_assumptions>` shrinks the
# class, and improves the constant. A {doc}`strong one <strong_assumptions>` can change the rate.
#
# ```{admonition} Objectives
# - Judge a constant-factor gain, and what it costs in unlabelled data.
# - Compare trusting an assumption, testing it, and validating the learner that uses it.
# - Explain how one learner can have both an exponential rate and a slow one.
# - Read entropy and consistency regularisation as assumptions that can fail.
# ```
#
# In their §7, {cite:t}`mey2022` step back and ask what that is worth. They offer thought experiments
# and conjectures there, and no theorems, so every verdict in this chapter is at best *illustrated*. We
# run each thought experiment, and look for what it leaves out.

# %% tags=["parameters"]
splits = 12  # [10, 200] samples on which each learner is refitted
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from functools import partial

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import ndtr
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph

from sslgen import page, plots
from sslgen.claims import agree, frequency_agrees, illustrated_if
from sslgen.comparison import compare, draw_splits, problems
from sslgen.learners import (
    ConsistencyRegularisedClassifier,
    EntropyRegularisedClassifier,
    LabelledKFold,
    LaplacianLeastSquares,
)
from sslgen.learners.softmax_objectives import mean_entropy, mean_inconsistency
from sslgen.plots import Colour
from sslgen.survey.clusters import vote_excess_bound, vote_excess_risk
from sslgen.survey.projections import Decoys, slowly_decaying
from sslgen.survey.sample_complexity import labels_needed
from sslgen.survey.thresholds import noiseless_errors

rng = np.random.default_rng(seed)


def errors(learner, samples):
    """The test error rate on each sample."""
    return np.array(
        [1 - learner.fit(s.X, s.y).score(s.X_test, s.y_test) for s in samples]
    )


def stderr(values):
    return np.std(values, axis=-1, ddof=1) / np.sqrt(np.shape(values)[-1])


# %% [markdown]
# ## A constant can be large
#
# "Only a constant" sounds like a dismissal, but the constant belongs to the class $H$, and can grow
# with it. The survey's example (§7.2) is two concentric spheres in $d$ dimensions, one a class. A strong
# enough penalty on changes along the data leaves only the rules that are constant on each sphere. One label from each
# class then suffices in any dimension, while the unpenalised class grows with $d$.
#
# That assumes enough unlabelled data to find the spheres. We take radii 1 and 2, and count the labels
# that *Laplacian least squares* needs, with and without its penalty. This learner is kernel ridge
# regression on the labels. The penalty joins all points, labelled or not, in a graph of near neighbours,
# and charges for the squared difference in prediction along each edge.

# %%
dimensions = [2, 3, 5, 10, 20]
label_counts = [2, 4, 8, 16, 32, 64, 128]


def labels_for_spheres(dimension, unlabelled, weight):
    learner = LaplacianLeastSquares(
        weight=weight, n_centres=130, random_state=seed
    )
    problem = partial(problems.spheres, dimension=dimension)
    for labels in label_counts:
        sizes = {
            "per_class": labels // 2,
            "unlabelled": unlabelled,
            "test": 200,
        }
        if (
            errors(
                learner, draw_splits(problem, **sizes, splits=4, rng=rng)
            ).mean()
            <= 0.1
        ):
            return labels
    return np.inf


def crossing_edges(dimension):
    points, sphere = problems.spheres(600, rng, dimension)
    start, end = kneighbors_graph(points, 7).nonzero()
    return np.mean(sphere[start] != sphere[end])


ridge_need = [
    labels_for_spheres(dimension, 600, weight=0) for dimension in dimensions
]
graph_need = [
    labels_for_spheres(dimension, 600, weight=2) for dimension in dimensions
]
crossing = [crossing_edges(dimension) for dimension in dimensions]


# %% tags=["hide-input"]
def counted(labels):
    return str(labels) if np.isfinite(labels) else f"over {label_counts[-1]}"


page.table(
    "discussion-spheres",
    [
        {
            "Dimension": dimension,
            "Labels, no penalty": counted(ridge),
            "Labels, graph penalty": counted(graph),
            "Edges between the spheres": f"{share:.0%}",
        }
        for dimension, ridge, graph, share in zip(
            dimensions, ridge_need, graph_need, crossing, strict=True
        )
    ],
    caption="The least power of two labels that gives a mean test error of at most 10% on four "
    "samples, with 600 unlabelled points. The graph joins each point to its seven nearest. With the "
    "spheres known, two labels would do in every row.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/section-7.2",
    "A constant-factor gain can be as large as we like, given enough unlabelled data.",
    illustrated_if(graph_need[0] < ridge_need[0] < ridge_need[-1]),
    evidence=f"Against two labels on known spheres, kernel ridge regression needs {counted(ridge_need[0])} "
    f"at $d=2$ and {counted(ridge_need[-1])} at $d=20$. With 600 unlabelled points, the graph penalty "
    f"needs {counted(graph_need[0])} and {counted(graph_need[-1])}.",
)

# %% [markdown]
# The last column is the catch. In many dimensions, random points on the outer sphere are nearly
# perpendicular, and so about $\sqrt{8}$ apart, but only $\sqrt{5}$ from those on the inner one. The graph
# then joins the classes, and the penalty works against the truth. Keeping the spheres apart takes a
# sample that grows exponentially with $d$. The dimension that makes the gain large also makes it dear.
#
# ## No fixed amount of unlabelled data is enough
#
# An unlabelled point is a labelled one with the label thrown away. So if $n$ labelled and $m$ unlabelled
# points serve every distribution of a family, then $n + m$ labelled points do too. The
# {doc}`unlimited gains <possibility>` must therefore use unlimited unlabelled data (§7.3).
#
# Return to the strings of bits. The learner there dropped every bit of rate at most 0.1. Now make it
# estimate the rates, and drop the bits that are one in at most a fifth of $m$ strings. How large must
# $m$ be before, on average, at most one rare bit slips through?

# %%
doublings = np.array([32, 64, 128, 256, 512, 1000])
unlabelled_need, supervised_need = [], []
for length in doublings:
    decoys = slowly_decaying(length)
    rare = Decoys(decoys.rates, decoys.counts * (decoys.rates <= 0.1))
    fives = labels_needed(
        lambda k, rare=rare: rare.expected_survivors(5 * k, cutoff=0.2), 1
    )
    unlabelled_need.append(5 * fives)
    supervised_need.append(labels_needed(decoys.failure, 0.1))

# %% [markdown]
# The cluster assumption has a price too. A vote in known clusters has an excess risk that falls
# exponentially in $n$. Finding the clusters adds an error that falls only as a power of $m$. Even if that
# error is as small as $1/m$, it hides the fast rate unless $m$ grows exponentially with $n$.

# %%
votes = np.arange(10, 201, 10)
vote_risks = np.array(
    [vote_excess_risk(n, [0.5, 0.5], [0.25, -0.25]) for n in votes]
)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, height=2.9)
left.plot(
    doublings + 1,
    unlabelled_need,
    color=Colour.SEMI_SUPERVISED,
    label="unlabelled points",
)
left.plot(
    doublings + 1,
    supervised_need,
    color=Colour.SUPERVISED,
    label="labels, with no help",
)
left.set(
    title="Strings of bits",
    xlabel=r"$\log_2$ of the length",
    ylabel="points needed",
)
for power, shade in zip(
    [2, 4, 6], plots.shades(Colour.SEMI_SUPERVISED, 3), strict=True
):
    right.semilogy(
        votes, vote_risks + 10.0**-power, color=shade, label=f"$m=10^{power}$"
    )
right.semilogy(votes, vote_risks, color=Colour.ORACLE, label="known clusters")
right.set(title="Two clusters", xlabel="labels $n$", ylabel="excess risk")
left.legend()
right.legend(loc="lower left")
page.figure(
    "discussion-unlabelled",
    figure,
    caption="Left: the need for labels has not vanished, but become a need for unlabelled points. "
    "Right: the exact risk of a vote in two equal clusters with 75% pure labels, plus an assumed error "
    "of $1/m$ for finding them.",
    alt="Left: two rising lines, with unlabelled points above labels. Right: a straight falling line, "
    "from which three curves level off, lower for larger m.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/section-7.3",
    "Unlimited gains need unlimited unlabelled data, and exponential rates need exponentially much.",
    illustrated_if(
        np.all(np.diff(unlabelled_need) > 0)
        and 1 / vote_risks[-1] > votes[-1] ** 3
    ),
    evidence=f"Dropping the rare bits takes {unlabelled_need[0]} strings at length $2^{{33}}$ and "
    f"{unlabelled_need[-1]} at $2^{{1001}}$. For $1/m$ to match the vote's risk, $m$ must be "
    f"{1 / vote_risks[4]:,.0f} at $n=50$ and {1e-6 / vote_risks[-1]:.0f} million at $n=200$.",
)

# %% [markdown]
# ## Can an assumption be tested?
#
# An assumption ties the labels to $P(X)$, so only labels can test it. The survey conjectures (§7.4) that
# a test costs as many labels as learning without the assumption.
#
# Here is a case where that is exactly so. Two clusters lie on a line, and a threshold labels them. The
# assumption is that the threshold lies in the gap, and then one label is enough. The alternative is that it
# cuts a sliver of mass $\epsilon$ from one cluster. The two give the same data until a labelled point lands
# in the sliver, so a test that raises no false alarms misses with probability $(1-\epsilon)^n$. That is
# also the failure probability of the {doc}`supervised threshold learner <impossibility>`, which assumes
# nothing. By the time the test has passed, we no longer need it.

# %%
sliver_missed = (rng.random((2000, 30)) > 0.05).all(axis=1)
learner_failed = noiseless_errors(30, repeats=2000, rng=rng).supervised > 0.05
failures = [sliver_missed.sum(), learner_failed.sum()]

# %% tags=["remove-input"]
page.claim(
    "mey/section-7.4",
    "Testing an assumption may cost as many labels as learning without it.",
    illustrated_if(frequency_agrees(failures, 2000, 0.95**30)),
    evidence=f"For a threshold between two clusters, with $n=30$ and $\\epsilon=0.05$, the test fails in "
    f"{failures[0]} of 2,000 runs and the supervised learner in {failures[1]}. The general conjecture is open.",
)

# %% [markdown]
# We could skip the test, and just ask which learner does better. The two moons keep the cluster
# assumption. The crossed bands break it: there are two clear clusters, and the true boundary cuts through
# both. Cross-validation on the labelled rows chooses whether to switch the graph penalty on.

# %%
graph = LaplacianLeastSquares(n_centres=60, random_state=seed)
ridge = LaplacianLeastSquares(weight=0, n_centres=60, random_state=seed)
policies = {
    "Never": ridge,
    "Always": graph,
    "Cross-validate": GridSearchCV(
        graph, {"weight": [0, graph.weight]}, cv=LabelledKFold(3)
    ),
}
policy_errors = {}
for name, problem in {
    "Moons": problems.moons,
    "Crossed bands": problems.crossed_bands,
}.items():
    samples = draw_splits(
        problem, per_class=6, unlabelled=200, test=500, splits=splits, rng=rng
    )
    policy_errors[name] = {
        policy: errors(learner, samples) for policy, learner in policies.items()
    }

# %% tags=["hide-input"]
page.table(
    "discussion-policies",
    [
        {"Use the graph": policy}
        | {
            name: f"{found[policy].mean():.3f} ± {stderr(found[policy]):.3f}"
            for name, found in policy_errors.items()
        }
        for policy in policies
    ],
    caption=f"Test error with 12 labels and 200 unlabelled points: means of {splits} samples, with one "
    "standard error. Cross-validation has three folds, and breaks ties against the graph.",
)

# %% tags=["remove-input"]
moons, bands = policy_errors.values()
regrets = np.array(
    [
        moons["Cross-validate"] - moons["Always"],
        bands["Cross-validate"] - bands["Never"],
    ]
)
added = [f"{regret.mean():+.3f} ± {stderr(regret):.3f}" for regret in regrets]
page.say(
    "Against knowing whether the assumption is true, choosing by cross-validation changes the error by "
    f"{added[0]} on the moons and {added[1]} on the crossed bands. Each fold is judged on only four labels."
)

# %% [markdown]
# ## Weak, strong, and who chooses the problem
#
# Suppose that the clusters are known, and that the best rule is constant on each. That restricts the
# labelling about as far as it can go. It still does not give a fast worst-case rate (§7.5), because we must learn
# which way each cluster leans. Take one cluster, whose labels have mean $\Delta$; this is the $\Delta_i$ of
# {doc}`Theorem 8 <strong_assumptions>`. A wrong vote costs $\Delta$, and has probability about $\Phi(-\Delta\sqrt{n})$.
#
# Fix $\Delta$, and the risk falls exponentially. Let an opponent choose $\Delta$ after seeing $n$, and it
# picks $\Delta$ near $1/\sqrt{n}$, where the risk is of order $1/\sqrt{n}$. To change the worst-case rate too, an
# assumption must bar that choice, by keeping $P(Y \mid X)$ away from one half.

# %%
# Odd sizes, so that no vote is tied.
sizes = 2 * np.unique(np.geomspace(1, 5000, 30).astype(int)) + 1
leans = [0.4, 0.2, 0.1, 0.05, 0.025]
fixed = np.array(
    [[vote_excess_risk(n, [1], [lean]) for n in sizes] for lean in leans]
)
reaches = np.linspace(0.5, 1, 11)
worst = np.array(
    [
        max(vote_excess_risk(n, [1], [c / n**0.5]) for c in reaches)
        for n in sizes
    ]
)
worst_bound = [vote_excess_bound(n, [1 / n**0.5]) for n in sizes]

# %% tags=["hide-input"]
limit = np.max(reaches * ndtr(-reaches))
page.check(
    r"For large $n$, the exact worst risk times $\sqrt{n}$ is the maximum of $c\,\Phi(-c)$.",
    agree(worst[-5:] * np.sqrt(sizes[-5:]), limit, rtol=0.002),
    wrong=agree(
        worst[-5:] * np.sqrt(sizes[-5:]),
        np.max(reaches * ndtr(-2 * reaches)),
        rtol=0.002,
    ),
)
figure, axes = plots.panels()
axes.loglog(
    sizes, worst_bound, color=Colour.BOUND, label="Theorem 8, worst case"
)
axes.loglog(
    sizes, worst, color=Colour.HARMED, lw=2.5, label=r"exact, worst $\Delta$"
)
shades = plots.shades(Colour.ERROR_RATE, len(leans))
for lean, risks, shade in zip(leans, fixed, shades, strict=True):
    axes.loglog(sizes, risks, color=shade, lw=1.2, label=rf"$\Delta={lean}$")
axes.set(xlabel="labels $n$", ylabel="excess risk", ylim=(1e-4, 1))
figure.legend(loc="outside right center")
page.figure(
    "discussion-envelope",
    figure,
    caption="Every single problem is learnt exponentially fast, yet the worst case falls only as "
    r"$1/\sqrt{n}$. Each curve touches the envelope once, and then drops away. Exact binomial sums.",
    alt="Five curves on log-log axes, each of which touches a straight falling line and then plunges.",
)

# %% tags=["remove-input"]
slope = np.polyfit(np.log(sizes[-10:]), np.log(worst[-10:]), 1)[0]
page.claim(
    "mey/section-7.5",
    "Restricting the labelling need not improve the worst-case rate; that takes an assumption on "
    r"$P(Y \mid X)$.",
    illustrated_if(agree(slope, -0.5, atol=0.01)),
    evidence=f"With the cluster known, the worst risk has log-log slope {slope:.3f}.",
)
exponents = np.diff(np.log(fixed[1, -2:])) / np.diff(sizes[-2:])
page.claim(
    "mey/section-7.7",
    "A rate can be exponential for every distribution, and slow uniformly over them.",
    illustrated_if(
        agree(exponents, np.log(1 - 0.2**2) / 2, rtol=0.01) and slope > -0.51
    ),
    evidence=f"At $\\Delta=0.2$ the log risk falls by {-exponents[0]:.4f} a label, near Chernoff's "
    f"{-np.log(1 - 0.2**2) / 2:.4f}. The worst risk stays at {worst[-1] * sizes[-1] ** 0.5:.3f}"
    r"$/\sqrt{n}$.",
)

# %% [markdown]
# Which curve is *the* rate? PAC learning reads the envelope, since one bound must serve all problems.
# *Universal learning* (§7.7) lets the constants depend on the problem, and reads the single curves. A
# practitioner has one problem and so lives on one curve, but does not know whether its plunge comes before
# the labels run out.
#
# ## The penalties of deep learning
#
# Two penalties on unlabelled points dominate practice (§7.6). *Entropy* regularisation asks for confident
# predictions, which pushes the boundary away from the data; the pseudo-labels of Part I are its hard
# version. *Consistency* regularisation asks that a small change to a point should not change the
# prediction. With $p(u)$ the predicted class probabilities and $\hat u$ a perturbed copy of $u$, they are
#
# $$
# \frac{1}{m}\sum_{u \in U} \mathrm{entropy}\big(p(u)\big), \qquad
# \frac{1}{m}\sum_{u \in U} \lVert p(u) - p(\hat u) \rVert^2 .
# $$
#
# Each scores a rule without labels, so up to scale each is the unsupervised loss of a
# {doc}`compatibility <weak_assumptions>`. That reading predicts a gain when the true rule scores well,
# and a bias when it does not. We try both penalties on kernel logistic regression, with four labels. The
# two problems with bands share one $P(X)$, and differ only in whether the classes follow the gap.

# %%
penalised = {
    "entropy": EntropyRegularisedClassifier(
        kernel="rbf", keep_proportions=False, n_centres=40, random_state=seed
    ),
    "consistency": ConsistencyRegularisedClassifier(
        n_centres=40, random_state=seed
    ),
}
tasks = {
    "Moons": problems.moons,
    "Bands": problems.bands,
    "Crossed bands": problems.crossed_bands,
}
multiples = [0.1, 1, 10]
gains = {}
for task, problem in tasks.items():
    samples = draw_splits(
        problem, per_class=2, unlabelled=200, test=500, splits=splits, rng=rng
    )
    for name, learner in penalised.items():
        default = type(learner)().weight
        unpenalised, *found = (
            errors(learner.set_params(weight=multiple * default), samples)
            for multiple in [0, *multiples]
        )
        gains[task, name] = unpenalised - np.array(found)

# %% tags=["hide-input"]
features, weights = rng.normal(size=(2, 30, 4)), rng.normal(size=(4, 3))
objectives = [mean_entropy(features[0]), mean_inconsistency(*features)]
gradients = np.array(
    [objective(weights)[1].ravel() for objective in objectives]
)
differences = [
    approx_fprime(
        weights.ravel(), lambda flat, f=objective: f(flat.reshape(4, 3))[0]
    )
    for objective in objectives
]
page.check(
    "The gradients of both penalties agree with finite differences.",
    agree(gradients, differences, atol=1e-6),
    wrong=agree(gradients / 2, differences, atol=1e-6),
)
figure, row = plots.panels(3, height=2.8, sharey=True)
for axes, task in zip(row, tasks, strict=True):
    axes.axhline(0, color=Colour.SUPERVISED, lw=1)
    for name, marks, shade, nudge in zip(
        penalised,
        ["s:", "o-"],
        plots.shades(Colour.SEMI_SUPERVISED, 2),
        [0.92, 1.08],
        strict=True,
    ):
        gain, style = (
            gains[task, name],
            {"fmt": marks, "color": shade, "label": name},
        )
        plots.draw_estimate(
            axes,
            nudge * np.array(multiples),
            gain.mean(1),
            stderr(gain),
            **style,
        )
    axes.set(title=task, xscale="log", xlabel="weight / default")
row[0].set(ylabel="fall in test error")
row[0].legend(loc="lower left")
page.figure(
    "discussion-penalties",
    figure,
    caption="The gain from each penalty over the same model with weight zero. Four labels and 200 "
    f"unlabelled points; {splits} samples, with bars of two paired standard errors.",
    alt="Three panels of gain against weight. Gains are at or above zero for the moons and the bands, "
    "and at or below zero for the crossed bands.",
)

# %% tags=["remove-input"]
strongest = {key: gain[-1].mean() for key, gain in gains.items()}
page.claim(
    "mey/section-7.6",
    "Entropy and consistency penalties act as compatibility functions: they help when the true rule is "
    "compatible with $P(X)$, and bias the fit when it is not.",
    illustrated_if(
        all(
            strongest["Bands", name] > 0 > strongest["Crossed bands", name]
            for name in penalised
        )
    ),
    evidence="At the largest weight, "
    + "; ".join(
        f"{name} gains {strongest['Bands', name]:+.3f} on the bands and "
        f"{strongest['Crossed bands', name]:+.3f} on the crossed bands"
        for name in penalised
    )
    + ". These are kernel models, and say nothing of networks.",
)

# %% [markdown]
# ## Summary
#
# - A constant factor can be large, but the unlabelled data that buys it may grow much faster.
# - Unlimited gains move the cost from labels to unlabelled points. They do not remove it.
# - Only labels can test an assumption, and labels are what we lack.
# - Fast rates need labels that lean clearly one way, as well as clusters.
#
# Three questions stay open. If we assume nothing and cap $m$, can the gain still be
# large? Is testing an assumption ever much cheaper than doing without it? And how far does a
# consistency penalty shrink a network's class? The {doc}`closing chapter <comparison>` asks a plainer one:
# on ordinary problems, who gains?
#
# ## Exercises
#
# ```{exercise} Derive: the opponent's best move
# :label: discussion-opponent
# For one cluster, Theorem 8 bounds the risk by $2\Delta e^{-n\Delta^2/2}$. Maximise this over $\Delta$.
# What happens if we assume that $\Delta \ge \Delta_0$?
# ```

# %% [markdown]
# ```{solution-start} discussion-opponent
# :class: dropdown
# ```
# The logarithm has derivative $1/\Delta - n\Delta$, so the maximum is $2/\sqrt{en}$, at
# $\Delta = 1/\sqrt{n}$. Once $n > 1/\Delta_0^2$, that choice is barred. The bound decreases beyond it, so
# the worst case is $\Delta_0$ itself, and the rate is exponential uniformly.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: when does the plunge come?
# :label: discussion-plunge
# For $\Delta = 0.1$, set `plunge` to the least odd $n$ at which the vote is wrong with probability at
# most 1%. Compare it with $1/\Delta^2$.
# ```

# %% [markdown]
# ```{solution-start} discussion-plunge
# :class: dropdown
# ```
# The risk is $\Delta$ times that probability. The normal approximation gives $(2.33/\Delta)^2$, or about
# five times $1/\Delta^2$.

# %%
plunge = next(
    n
    for n in range(1, 2000, 2)
    if vote_excess_risk(n, [1], [0.1]) <= 0.1 * 0.01
)
plunge

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        vote_excess_risk(plunge, [1], [0.1])
        <= 0.001
        < vote_excess_risk(plunge - 2, [1], [0.1])
    )
)

# %% [markdown]
# ```{exercise} Extend: a better perturbation
# :label: discussion-perturb
# On the crossed bands, moving a point to the other band keeps its class. Define `swap_bands(X, random)`
# to do that, and pass it as `perturb` to the consistency learner. Does the harm turn into a gain?
# ```

# %% [markdown]
# ```{solution-start} discussion-perturb
# :class: dropdown
# ```
# Negate the second feature. The penalty is the same, but it now encodes something true, which no amount
# of unlabelled data could have told us.


# %%
def swap_bands(X, random):
    return X * [1, -1]


swapped = compare(
    ConsistencyRegularisedClassifier(
        perturb=swap_bands, n_centres=40, random_state=0
    ),
    draw_splits(
        problems.crossed_bands,
        per_class=2,
        unlabelled=200,
        test=500,
        splits=20,
        rng=0,
    ),
)
print(f"gain {swapped.gain:+.3f} ± {swapped.stderr:.3f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (np.sign(swap_bands(np.array([[2.0, 1.0]]), None)) == [1, -1]).all()
)
