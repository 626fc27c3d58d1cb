# %% [markdown]
# # Who gains, and who is harmed?
#
# So far each method has met a problem built to show it off, or to break it. In this closing chapter they
# all meet the same six problems: the learners of {cite:t}`mey2022`, the self-training of
# {cite:t}`he2022` from Part I, and scikit-learn's two semi-supervised estimators. This is not a
# leaderboard. The question for each learner is whether it does better with the unlabelled rows than *it*
# does without them.
#
# ```{admonition} Objectives
# - Measure what unlabelled data adds, with a paired design that keeps the test rows out.
# - Trace each gain and each harm to an assumption that held or broke.
# - Tell a guarantee on a loss from a gain in accuracy.
# ```

# %% tags=["parameters"]
splits = 30  # [10, 200] samples on which each learner is refitted
labels_per_class = 5  # [2, 15] labelled rows of each class
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from functools import partial

import numpy as np
from scipy.special import ndtr, stdtrit
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from sslgen import Setting, learners, page, plots, simulation
from sslgen.claims import agree, at_most, illustrated_if, judge
from sslgen.comparison import (
    MeanSelfTraining,
    compare,
    compare_all,
    draw_splits,
    problems,
)
from sslgen.plots import Colour
from sslgen.plots.gains import draw_gains

rng = np.random.default_rng(seed)

# %% [markdown]
# ## The problems
#
# Three problems are synthetic, so we know which assumptions they keep.
#
# | Problem | Gaussian classes | Classes are clusters |
# |---|---|---|
# | Two Gaussians in ten dimensions, as in Part I | yes | they overlap |
# | Two moons | no | yes |
# | Crossed bands | no | no: the boundary cuts both clusters |
#
# Three are real, and ship with scikit-learn. They come from the UCI repository: the Wisconsin breast
# cancer measurements of Wolberg, Street and Mangasarian, and the handwritten digits of Alpaydin and
# Kaynak. From the digits we take 3 against 8, and odd against even, where each class has five clusters.
#
# Every split has a few labelled rows, 200 unlabelled rows, and test rows that no learner sees. Real
# features are centred, and the cancer features also scaled, using the training rows of that split alone.

# %%
pixels, digit = load_digits(return_X_y=True)
pixels, pair = pixels / 8, np.isin(digit, [3, 8])
split = partial(
    draw_splits,
    per_class=labels_per_class,
    unlabelled=200,
    splits=splits,
    rng=rng,
)
centre = StandardScaler(with_std=False)
samples = {
    "Gaussians": split(partial(problems.gaussians, dimension=10), test=500),
    "Moons": split(problems.moons, test=500),
    "Crossed bands": split(problems.crossed_bands, test=500),
    "Cancer": split(
        load_breast_cancer(return_X_y=True),
        test=250,
        preprocess=StandardScaler(),
    ),
    "3 or 8": split((pixels[pair], digit[pair]), test=80, preprocess=centre),
    "Odd or even": split((pixels, digit % 2), test=500, preprocess=centre),
}

# %% tags=["hide-input"]
figure, row = plots.panels(3, height=2.3)
for axes, (name, (first, *_)) in zip(row, samples.items(), strict=False):
    axes.plot(
        *first.X[first.y == -1, :2].T,
        ".",
        color=Colour.UNLABELLED,
    )
    for label, marker, colour in [
        (0, "s", Colour.NEGATIVE),
        (1, "o", Colour.POSITIVE),
    ]:
        style = {"color": colour, "markersize": 6, "markeredgecolor": "black"}
        axes.plot(
            *first.X[first.y == label, :2].T,
            marker,
            **style,
        )
    axes.set(title=name, xticks=[], yticks=[])
page.figure(
    "comparison-problems",
    figure,
    caption="What a learner sees: one split of each synthetic problem, in its first two features. Grey "
    "points are unlabelled, and the others show their class.",
    alt="Three scatter plots: two overlapping blobs, two interlocking arcs, and two horizontal bands "
    "whose labelled points change class from left to right.",
)

# %% [markdown]
# ## The learners
#
# Each learner's *counterpart* is the same estimator, fitted to the labelled rows of the same split. (For
# scikit-learn's self-training it is the logistic regression inside.) Both are scored on the same test
# rows, so the luck of the split largely cancels in their difference.
#
# Nothing is tuned here, since so few labels cannot support much tuning. Our learners run at their defaults,
# except that S4VM makes 25 starts to save time. Part I's learner makes two rounds of 100 rows.
# Label spreading's kernel width grows with the number of
# features, because its fixed default suits only a few. One caution: we chose several of our defaults on
# problems like these, the bundled data included, so they have an advantage that scikit-learn's do not.

# %%
contenders = {
    "Self-training, Part I": MeanSelfTraining(),
    "Self-training, scikit-learn": SelfTrainingClassifier(LogisticRegression()),
    "EM for LDA": learners.EMLinearDiscriminant(),
    "Mixture, then label": learners.MixtureThenLabel(),
    "Label spreading": LabelSpreading(
        lambda a, b: rbf_kernel(a, b, gamma=20 / a.shape[1])
    ),
    "Laplacian least squares": learners.LaplacianLeastSquares(),
    "Cluster, then vote": learners.ClusterThenVote(),
    "Decision sets": learners.DecisionSetClassifier(),
    "Consistency": learners.ConsistencyRegularisedClassifier(),
    "Entropy": learners.EntropyRegularisedClassifier(),
    "S3VM": learners.S3VM(),
    "Compatible rules": learners.CompatibleRiskMinimiser(),
    "Two views": learners.CoRegularisedLeastSquares(),
    "Reweighting": learners.MarginalReweighting(),
    "Version-space centre": learners.VersionSpaceCentre(),
    "S4VM": learners.S4VM(n_starts=25),
    "Pessimistic LDA": learners.PessimisticLinearDiscriminant(),
    "Projected least squares": learners.ProjectedLeastSquares(),
}
counterparts = {"Self-training, scikit-learn": LogisticRegression()}

for learner in contenders.values():
    if "random_state" in learner.get_params(deep=False):
        learner.set_params(random_state=seed)

audited = ["Pessimistic LDA", "Projected least squares", "EM for LDA", "S4VM"]
grid = compare_all(
    contenders, samples, supervised=counterparts, keep_models=audited
)
outcomes = {name: list(row.values()) for name, row in grid.items()}

# %% [markdown]
# Before reading anything into the numbers, we test the harness. On the Gaussians, Part I's learner has an
# error rate that its own simulator can give, by a route that shares no code with this one.

# %% tags=["hide-input"]
gaussian_splits = split(
    partial(problems.gaussians, dimension=10), per_class=5, test=200, splits=300
)
trial = compare(MeanSelfTraining(random_state=seed), gaussian_splits)
observed = np.array([trial.supervised, trial.semi_supervised])
expected = simulation.simulate(
    Setting(sigma=1 / 1.5, d=10, n=10, m=100), rounds=2, runs=20_000, rng=rng
).error_rate
spread = np.hypot(observed.std(axis=1) / np.sqrt(300), expected.stderr[[0, 2]])
page.check(
    "Test errors before and after two rounds agree with the simulator of Part I.",
    agree(observed.mean(axis=1), expected.mean[[0, 2]], stderr=spread),
    wrong=agree(observed.mean(axis=1), ndtr(-1.5), stderr=spread),
)

# %% [markdown]
# ## Who gains
#
# With so many comparisons, some would pass two standard errors by luck. We call a result *decisive* only
# if it passes a paired $t$-test at the 1% level, which still leaves about one false alarm in the grid. On
# the real data, the standard errors describe the choice of split from one fixed data set, and not the
# drawing of a new one. An undecided cell is no evidence that nothing happens, and a larger `splits`
# settles more of them.

# %%
gains = np.array(
    [[outcome.gain for outcome in row] for row in outcomes.values()]
)
stderrs = np.array(
    [[outcome.stderr for outcome in row] for row in outcomes.values()]
)
decisive = np.abs(gains) > stdtrit(splits - 1, 0.995) * stderrs
helped, harmed = decisive & (gains > 0), decisive & (gains < 0)

# %% tags=["hide-input"]
figure, axes = plots.panels(height=5.6)
headings = [
    name.replace(" ", "\n", 1) if len(name) > 9 else name for name in samples
]
draw_gains(
    axes, gains, stderrs, decisive, rows=list(contenders), columns=headings
)
page.figure(
    "comparison-gains",
    figure,
    caption="The fall in test error from 200 unlabelled rows, in percentage points, with one paired "
    f"standard error. Decisive gains are blue and decisive harms orange. {splits} splits, with "
    f"{labels_per_class} labels a class.",
    alt="A grid of learners against problems, with a number in each cell. Blue cells gather under the "
    "problems that suit each learner, and orange cells under the crossed bands.",
)

# %% tags=["remove-input"]
names, tasks = np.array(list(contenders)), np.array(list(samples))
real = np.arange(len(tasks)) >= 3
stopped = sum(each.unconverged for row in outcomes.values() for each in row)


def cell(index):
    learner, task = np.unravel_index(index, gains.shape)
    return f"{100 * abs(gains[learner, task]):.0f} points ({names[learner]}, on {tasks[task]})"


def listed(words):
    return "; ".join(words) or "none"


page.say(
    f"Of the {gains.size} pairings, {helped.sum()} gain decisively and {harmed.sum()} are harmed. On the "
    f"real data alone the counts are {helped[:, real].sum()} and {harmed[:, real].sum()}, out of "
    f"{gains[:, real].size}. The largest gain is {cell(gains.argmax())}, and the largest harm is "
    f"{cell(gains.argmin())}. "
    + (
        f"We scored {stopped} unconverged fits as they stood."
        if stopped
        else "Every fit converged."
    )
    + "\n\n"
    + "\n".join(
        f"- **{task}.** Helped: {listed(names[helped[:, k]])}. Harmed: {listed(names[harmed[:, k]])}."
        for k, task in enumerate(tasks[:3])
    )
)
page.claim(
    "sslgen/no-free-gain",
    "The same learner can gain from unlabelled data on one problem, and be harmed by it on another.",
    illustrated_if((helped.any(axis=1) & harmed.any(axis=1)).any()),
    evidence=f"Of {len(names)} learners on six problems, {(helped.any(axis=1) & harmed.any(axis=1)).sum()} "
    f"do both decisively, and {helped.all(axis=1).sum()} gain on all six.",
)

# %% [markdown]
# The learners are listed by assumption. The first four learners trust a simple model of each class: one mean, or one
# Gaussian. The next eight trust that the boundary avoids the data, which the crossed bands were built to
# betray. The two-view learner needs each half of the features to be enough alone, and no synthetic problem
# here grants that. It can gain all the same, since agreement also damps a half that is only noise.
# The last five assume little, or hedge. A gain of exactly zero means that a learner found
# no structure to use, and fell back on its counterpart.
#
# Not every gain is owed to an assumption. Most of our learners rescale the features inside, and 200 more
# rows give better scales than a handful do. To see how much that is worth, switch the penalty off and keep the
# rows.

# %%
switched_off = {
    "Laplacian least squares": learners.LaplacianLeastSquares(
        weight=0, random_state=seed
    ),
    "Entropy": learners.EntropyRegularisedClassifier(
        weight=0, random_state=seed
    ),
    "S3VM": learners.S3VM(unlabelled_weight=0, random_state=seed),
}
scaling_only = {
    name: compare(learner, samples["3 or 8"])
    for name, learner in switched_off.items()
}


# %% tags=["hide-input"]
def in_points(outcome):
    return f"{100 * outcome.gain:+.1f} ± {100 * outcome.stderr:.1f}"


page.table(
    "comparison-scaling",
    [
        {
            "Learner": name,
            "Penalty off": in_points(outcome),
            "Penalty on": in_points(grid[name]["3 or 8"]),
        }
        for name, outcome in scaling_only.items()
    ],
    caption="Gains on 3 against 8, in percentage points. With the penalty off, the unlabelled rows only "
    "set the scales of the features and, for the first learner, the kernel's width and centres.",
)

# %% [markdown]
# A gain is not a good result by itself, because a poor counterpart leaves more to gain. Here are the error
# rates behind the grid.

# %% tags=["hide-input"]
page.table(
    "comparison-errors",
    [
        {"Learner": name}
        | {
            task: f"{100 * outcome.supervised.mean():.0f} → {100 * outcome.semi_supervised.mean():.0f}"
            for task, outcome in zip(samples, row, strict=True)
        }
        for name, row in outcomes.items()
    ],
    caption=f"Mean test error in per cent, without → with the unlabelled rows, over {splits} splits.",
)

# %% tags=["remove-input"]
before = np.array(
    [
        [outcome.supervised.mean() for outcome in row]
        for row in outcomes.values()
    ]
)
beats_all = before - gains < before.min(axis=0)
page.say(
    f"Of the {helped.sum()} decisive gains, {(helped & beats_all).sum()} end below the best supervised "
    "error in their column. For the rest, a better choice of supervised model would have done as much. "
    "That choice is made with hindsight, so the test is a stern one."
)

# %% [markdown]
# ## Which guarantee held
#
# Three of the learners come with a {doc}`promise <safe_learning>`. None of the promises is about test
# error. Each concerns the training rows, scored with the labels that we hid.
#
# - Pessimistic LDA will not lower the log-likelihood (Theorem 17).
# - Projected least squares will not raise the squared loss.
# - S4VM will not lower the accuracy on the unlabelled rows, *if* one of its candidate labellings is the
#   true one (Theorem 16).
#
# We audit every fit. EM maximises a likelihood too, but promises nothing, so it is the control.


# %%
def log_likelihood(model, sample):
    return model.predict_joint_log_proba(sample.X)[
        np.arange(len(sample.X)), sample.truth
    ].mean()


def minus_squared_loss(model, sample):
    return -np.mean(
        (model.decision_function(sample.X) - (2 * sample.truth - 1)) ** 2
    )


every_sample = [sample for row in samples.values() for sample in row]


def fits(name):
    models = [both for outcome in outcomes[name] for both in outcome.models]
    return zip(models, every_sample, strict=True)


def improvements(name, score):
    return np.array(
        [
            score(new, sample) - score(old, sample)
            for (old, new), sample in fits(name)
        ]
    )


promised = {
    "Pessimistic LDA": improvements("Pessimistic LDA", log_likelihood),
    "Projected least squares": improvements(
        "Projected least squares", minus_squared_loss
    ),
    "EM for LDA": improvements("EM for LDA", log_likelihood),
}
covered, extra_correct = [], []
for (_, model), sample in fits("S4VM"):
    hidden = sample.truth[sample.labelled :]
    covered.append((model.candidates_ == hidden).all(axis=1).any())
    right = model.transduction_[sample.labelled :] == hidden
    extra_correct.append(
        right.sum() - (model.supervised_labels_ == hidden).sum()
    )
promised["S4VM"], covered = np.array(extra_correct), np.array(covered)

# %% tags=["hide-input"]
kept = at_most(
    0,
    [promised["Pessimistic LDA"], promised["Projected least squares"]],
    atol=1e-8,
)
page.check(
    "On every split, the hidden labels bear out both unconditional guarantees.",
    kept,
    wrong=at_most(0, promised["EM for LDA"], atol=1e-8),
)
worse_on_test = {
    name: sum(
        (outcome.semi_supervised > outcome.supervised).sum()
        for outcome in outcomes[name]
    )
    for name in promised
}
measures = [
    "log-likelihood",
    "squared loss",
    "log-likelihood",
    "accuracy on the unlabelled rows",
]
applies = [len(every_sample), len(every_sample), 0, covered.sum()]
page.table(
    "comparison-guarantees",
    [
        {
            "Learner": name,
            "Measure": measure,
            "A guarantee applied": int(count),
            "The measure worsened": int((change < -1e-8).sum()),
            "Test error rose": int(worse_on_test[name]),
        }
        for (name, change), measure, count in zip(
            promised.items(), measures, applies, strict=True
        )
    ],
    caption=f"Counts of fits, out of {len(every_sample)} for each learner.",
)

# %% tags=["remove-input"]
broken = sum((promised[name] < -1e-8).sum() for name in list(promised)[:2])
broken += (promised["S4VM"][covered] < 0).sum()
page.claim(
    "sslgen/guarantees-on-real-data",
    "The guarantees of the safe learners hold on real data and under wrong models.",
    judge(broken == 0),
    evidence=f"They were broken {broken} times in {len(every_sample)} splits, while EM lowered the "
    f"likelihood in {(promised['EM for LDA'] < -1e-8).sum()}. S4VM's condition was met in {covered.sum()}.",
)
page.claim(
    "sslgen/loss-is-not-error",
    "A guarantee on the loss does not keep the test error from rising.",
    illustrated_if(
        worse_on_test["Pessimistic LDA"]
        and worse_on_test["Projected least squares"]
    ),
    evidence=f"It rose in {worse_on_test['Pessimistic LDA']} of {len(every_sample)} splits for "
    f"pessimistic LDA, and in {worse_on_test['Projected least squares']} for projected least squares.",
)

# %% [markdown]
# S4VM's condition asks a candidate to get all 200 hidden labels right. Where it fails, the theorem is
# silent, and whatever safety remains is an observation.
#
# ## Summary
#
# Unlabelled data tells us where the points are. The large gains in this book came from a belief about what
# that implies for the labels, and the large harms came from the same belief being wrong. So, with a problem
# of your own:
#
# 1. Fit the supervised model first, and try more than one.
# 2. Name the assumption that you are willing to make, and choose the learner that makes it.
# 3. If you can name none, use a safe learner, and expect little.
# 4. If you can spare labels for testing, compare in pairs, against the learner's own counterpart.
#
# These are six small two-class problems, at one sample size. They show what can happen, and not how often.
#
# ## Exercises
#
# ```{exercise} Derive: what pairing buys
# :label: comparison-pairing
# Two error rates each have variance $s^2$ across splits, and correlation $\rho$. How many more splits does
# an unpaired comparison need, to reach the standard error of a paired one?
# ```

# %% [markdown]
# ```{solution-start} comparison-pairing
# :class: dropdown
# ```
# The difference has variance $2s^2(1-\rho)$ when paired, and $2s^2$ when not. So the unpaired design needs
# $1/(1-\rho)$ times the splits. The safe learners stay close to their counterparts, so $\rho$ is near one
# and even their small gains can be seen.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: more labels
# :label: comparison-more-labels
# Set `em_gains` to the `gain` that `compare` finds for EM on the ten-dimensional Gaussians, with 5, 20
# and 80 labels a class. Use 200 unlabelled rows and at least 20 splits. When does unlabelled data stop mattering?
# ```

# %% [markdown]
# ```{solution-start} comparison-more-labels
# :class: dropdown
# ```
# The supervised error nears the Bayes error, and leaves nothing to gain.

# %%
blobs = partial(problems.gaussians, dimension=10)
em_gains = [
    compare(
        learners.EMLinearDiscriminant(),
        draw_splits(
            blobs, per_class=count, unlabelled=200, test=500, splits=20, rng=0
        ),
    ).gain
    for count in (5, 20, 80)
]
np.round(em_gains, 3)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: len(em_gains) == 3 and em_gains[0] > 0.02 > abs(em_gains[2])
)

# %% [markdown]
# ```{exercise} Extend: be fair to two views
# :label: comparison-two-views
# Write a problem `two_views(size, rng)` with an even number of features, in which each half alone predicts
# the class, and the halves are independent given the class. How much does the two-view learner gain,
# and does its `kernel` matter?
# ```

# %% [markdown]
# ```{solution-start} comparison-two-views
# :class: dropdown
# ```
# Shift one feature of each half by the class, and add independent noise to them all. Try the default
# linear kernel and a flexible one: agreement rules out more when each view's class is small.


# %%
def two_views(size, rng):
    labels = rng.integers(2, size=size)
    return rng.normal(size=(size, 10)) + 3 * np.outer(
        labels, np.arange(10) % 5 == 0
    ), labels


fair = draw_splits(
    two_views, per_class=5, unlabelled=200, test=500, splits=20, rng=0
)
for kernel in ("linear", "rbf"):
    two_view_learner = learners.CoRegularisedLeastSquares(
        kernel=kernel, random_state=0
    )
    print(kernel, in_points(compare(two_view_learner, fair)))

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: all(
        LogisticRegression().fit(half, y).score(half, y) > 0.8
        for X, y in [two_views(500, np.random.default_rng(0))]
        for half in np.split(X, 2, axis=1)
    )
)
