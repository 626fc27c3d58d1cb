# %% [markdown]
# # Can unlabelled data be made safe?
#
# A smaller risk bound does not mean a better classifier on the data at hand. This chapter follows §6.2 of
# {cite:t}`mey2022` in asking for more: a learner that is no worse than its supervised counterpart *on this sample*, whatever
# the missing labels turn out to be. The setting is {doc}`transductive <transductive_bounds>`, with $n$ labelled
# and $m$ unlabelled points. For small $m$ we can try all $2^m$ labellings, so these guarantees can be tested exactly.
#
# ```{admonition} Objectives
# - Turn "never worse than the supervised learner" into a max-min problem.
# - Test three guarantees against every possible labelling, with EM and self-training as controls.
# - Say exactly what each guarantee leaves unprotected.
# ```

# %% tags=["parameters"]
splits = 60  # [10, 200] samples on which each learner is refitted
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from itertools import combinations

import numpy as np

from sslgen import page, plots
from sslgen.claims import agree, at_most, judge
from sslgen.learners import (
    S3VM,
    S4VM,
    EMLinearDiscriminant,
    PessimisticLinearDiscriminant,
    ProjectedLeastSquares,
)
from sslgen.plots import Colour
from sslgen.survey.safety import (
    accuracy_gains,
    all_labellings,
    safest_labelling,
)

rng = np.random.default_rng(seed)
CLASS_COLOURS = np.array([Colour.NEGATIVE, Colour.POSITIVE])

# %% [markdown]
# ## The danger
#
# We {doc}`have seen <impossibility>` EM improve linear discriminant analysis (LDA) when each class is one Gaussian hump.
# Now take *crossed bands*: the points form an upper and a lower band, but the classes are the left and the right half.


# %%
def crossed_bands(size, generator):
    X = generator.normal(size=(size, 2)) * [1, 0.25]
    X[:, 1] += generator.choice([-1, 1], size)
    return X, (X[:, 0] > 0).astype(int)


def hide(truth, per_class):
    """Keep the first few labels of each class, and mark the other rows with -1."""
    y = np.full_like(truth, -1)
    for label in (0, 1):
        y[np.flatnonzero(truth == label)[:per_class]] = label
    return y


# %% tags=["hide-input"]
X, truth = crossed_bands(400, np.random.default_rng(1))
y = hide(truth, 5)
known = y >= 0
models = {
    "Supervised": EMLinearDiscriminant().fit(X[known], y[known]),
    "EM": EMLinearDiscriminant().fit(X, y),
    "Pessimistic": PessimisticLinearDiscriminant().fit(X, y),
}
figure, axes = plots.panels(3, height=2.5, sharey=True)
for panel, (name, model) in zip(axes, models.items(), strict=True):
    panel.scatter(
        *X.T, c=CLASS_COLOURS[model.predict(X)], s=5, alpha=0.5, linewidths=0
    )
    panel.scatter(
        *X[known].T, c=CLASS_COLOURS[y[known]], s=28, edgecolors="black"
    )
    panel.axvline(0, color=Colour.REFERENCE, linewidth=1)
    panel.set(
        title=f"{name}: {1 - model.score(X[~known], truth[~known]):.0%} wrong",
        xlabel="$x_1$",
    )
axes[0].set(ylabel="$x_2$")
page.figure(
    "safe-danger",
    figure,
    caption="EM follows the clusters and abandons the labels. Colours are predictions, large points are the ten labels, and "
    "the vertical line is the true boundary. One fixed sample of 400 points; a later table averages over many.",
    alt="Three copies of two horizontal bands of points. The supervised and pessimistic fits divide them into left and "
    "right, and EM divides them into top and bottom.",
)

# %% [markdown]
# The cure has the same shape in all three methods below. Score a solution by its *gain over the supervised one*,
# let an adversary choose the missing labels, and maximise the worst case. Keeping the supervised solution gains exactly zero,
# so the maximum cannot be negative, provided that keeping it is allowed.
#
# ## Hedging over wide margins
#
# A support vector machine (SVM) takes the boundary with the widest margin to the labelled points. A semi-supervised one
# (S3VM) also keeps clear of the unlabelled points, and so looks for a gap in the data. There may be several
# such gaps. The S4VM of {cite:t}`li2011`, as reported by the survey, collects their labellings, the *candidates*, in a set $Y_p$ and
# hedges among them. Let $J(h, Y)$ be the number of points that $h$ gets right and the supervised SVM gets wrong, less the
# number for which the reverse is true, when the truth is $Y$ (Eqs. 44–45).
#
# ```{prf:theorem} Safety of S4VM: Li and Zhou, the survey's Theorem 16, corrected
# :label: s4vm-safety
# Assume that the true labelling is in $Y_p$. Let
#
# $$
# h^{\mathrm{SSL}} = \arg\max_{h \in \{\pm 1\}^m} \min_{Y \in Y_p} J(h, Y). \tag{46}
# $$
#
# Then $h^{\mathrm{SSL}}$ labels at least as many of the unlabelled points correctly as the SVM does.
# ```
#
# ```{prf:proof}
# The SVM's own labelling is one of the options, and has $J = 0$ for every $Y$. So the maximiser has $J \ge 0$ for every
# $Y$ in $Y_p$, of which the truth is one.
# ```
#
# The idea is sound. But the survey's Eq. 46 maximises over the candidates only, and then the proof's first sentence can be
# false. Two points are enough to show it. Rows below are the candidate that we output, and columns are the one that is true.

# %%
svm, candidates = [1, 1], [[1, 0], [0, 1]]
accuracy_gains(candidates, candidates, baseline=svm)

# %% [markdown]
# Whichever candidate we pick, the other may be the truth, and we then do worse than the SVM. To see how common this is, we take six
# points and every set of three candidates. By symmetry the SVM's labelling can be fixed.

# %%
cube = all_labellings(6)
gains = accuracy_gains(cube, cube, baseline=cube[0])
triples = np.array(list(combinations(range(64), 3)))
worst_gains = gains[:, triples].min(axis=2)  # output × set of candidates
corrected = worst_gains.max(axis=0)
printed = np.take_along_axis(worst_gains, triples.T, axis=0).max(axis=0)

# %% tags=["hide-input"]
some = rng.choice(len(triples), 100, replace=False)
solved = [
    accuracy_gains(
        [safest_labelling(cube[triple], cube[0])], cube[triple], cube[0]
    ).min()
    for triple in triples[some]
]
page.check(
    "On 100 of these sets, the integer program inside `S4VM` finds the enumerated maximum.",
    agree(solved, corrected[some]),
    wrong=agree(solved, printed[some]),
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-16",
    "If the true labelling is a candidate, S4VM is at least as accurate as the SVM on the unlabelled points. Eq. 46 must "
    "maximise over all labellings, or at least admit the SVM's.",
    judge(printed.min() >= 0, corrected.min() >= 0),
    evidence=f"Of all {len(triples):,} sets of three candidates on six points, the printed rule can lose to the SVM in "
    f"{np.mean(printed < 0):.0%}. The corrected rule can lose in {np.sum(corrected < 0)}, and is sure to gain in "
    f"{np.mean(corrected > 0):.0%}.",
)

# %% [markdown]
# In practice the candidates come from restarting the S3VM search. These three strips leave two gaps, and the two labels fit both.

# %%
strip = np.repeat([-2, 0, 2], 70)
clusters = np.random.default_rng(0).uniform([-0.3, -2], [0.3, 2], size=(210, 2))
clusters[:, 0] += strip
X = np.vstack([[[-2, -1.8], [2, 1.8]], clusters])
y = np.r_[0, 1, np.full(210, -1)]
options = {"C": 10, "unlabelled_weight": 10, "balance": 0.2, "random_state": 0}
s3vm = S3VM(**options).fit(X, y)
s4vm = S4VM(**options).fit(X, y)

# %% tags=["hide-input"]
outputs = {
    "SVM": s4vm.supervised_labels_,
    "S3VM": s3vm.transduction_[2:],
    "S4VM": s4vm.transduction_[2:],
}
figure, axes = plots.panels(3, height=2.5, sharey=True)
for panel, (name, labelling) in zip(axes, outputs.items(), strict=True):
    panel.scatter(
        *clusters.T, c=CLASS_COLOURS[labelling], s=7, alpha=0.6, linewidths=0
    )
    panel.scatter(*X[:2].T, c=CLASS_COLOURS, s=36, edgecolors="black")
    panel.set(title=name, xlabel="$x_1$")
axes[0].set(ylabel="$x_2$")
page.figure(
    "safe-gaps",
    figure,
    caption="S3VM stakes everything on one search, which here ends in a poor local minimum. S4VM repairs the outer strips, where its "
    "candidates agree, and leaves the middle one to the SVM. One fixed sample; the "
    "large points are the two labels.",
    alt="Three copies of three upright strips of points, coloured by the labels that each method gives.",
)
truths = {
    "the left gap": strip >= 0,
    "the right gap": strip > 0,
    "the SVM's own boundary": s4vm.supervised_labels_,
}
page.table(
    "safe-gap-errors",
    [
        {
            "If the truth is": name,
            "A candidate?": "yes"
            if (s4vm.candidates_ == truth).all(axis=1).any()
            else "no",
            **{
                method: int(np.sum(labelling != truth))
                for method, labelling in outputs.items()
            },
        }
        for name, truth in truths.items()
    ],
    caption="Errors on the 210 unlabelled points. The last row breaks the assumption, and S4VM loses.",
)

# %% [markdown]
# The last row is no accident. Any output that differs from the SVM's loses when the SVM is right, so **a guarantee on accuracy
# always needs an assumption**. Here it is that the classes are separated by one of the gaps that the search found.
#
# ## Pessimistic likelihood
#
# To drop the assumption, change the measure. Give each unlabelled point a soft label $q_i$, a distribution over the classes, and let
#
# $$
# \begin{aligned}
# L(\theta, q) ={}& \sum_{i \le n} \ln p(x_i, y_i \mid \theta) \\
# &+ \sum_{i > n} \sum_k q_{ik} \ln p(x_i, k \mid \theta).
# \end{aligned} \tag{47}
# $$
#
# ```{prf:theorem} Safety of the pessimistic likelihood: Loog, the survey's Theorem 17
# :label: pessimistic-safety
# Let $\theta^{\mathrm{SL}}$ maximise the likelihood of the labelled points, and let
#
# $$
# \theta^{\mathrm{SSL}} = \arg\max_\theta \min_q \, [L(\theta, q) - L(\theta^{\mathrm{SL}}, q)]. \tag{49}
# $$
#
# Whatever the true labels $Y$ are, $L(\theta^{\mathrm{SSL}}, Y) \ge L(\theta^{\mathrm{SL}}, Y)$.
# ```
#
# ```{prf:proof}
# The choice $\theta = \theta^{\mathrm{SL}}$ makes the bracket zero for every $q$, and the true labels are one $q$.
# ```
#
# This is due to {cite:t}`loog2016`, as reported by the survey. The proof would be just as valid if $\theta^{\mathrm{SSL}}$
# never moved. For LDA it does move, because some facts need no labels: the class means must average to the mean of all
# points, and the covariances within and between classes must add up to the total. A supervised fit almost always
# contradicts them, so it can be improved under every labelling at once.
#
# ## Projected least squares
#
# A discriminative model has no such facts to check, and for a linear rule with a decreasing loss
# {doc}`no safe gain exists <impossibility>`.
# The squared loss escapes, because it also punishes a prediction for being too large. The survey mentions this result of
# {cite:t}`krijthe2017` in passing; here is a statement and a proof.
#
# ```{prf:proposition} Safety of the projection
# :label: projection-safety
# Code the classes as 0 and 1, and let $X$ hold all $n + m$ points. Let $\Theta$ be the set of least-squares weights that arise as the
# missing labels range over $[0, 1]^m$. Let $w^{\mathrm{SSL}}$ be the point of $\Theta$ nearest to the supervised weights
# $w^{\mathrm{SL}}$ in the norm $\|Xw\|$. Whatever the true labels $Y$ are,
# $\|Xw^{\mathrm{SSL}} - Y\|^2 \le \|Xw^{\mathrm{SL}} - Y\|^2$.
# ```
#
# ```{prf:proof}
# Let $w^*$ be the least-squares fit to $Y$. By Pythagoras, $\|Xw - Y\|^2 = \|X(w - w^*)\|^2 + \|Xw^* - Y\|^2$. The set $\Theta$ is
# convex and contains $w^*$, and projecting onto a convex set brings a point no further from any of its members.
# ```
#
# ## Trying every labelling
#
# Take eight labelled and ten unlabelled points. Both measures are sums over points, so a table of each point's merit under each class
# gives the totals under all 1,024 labellings. The controls are EM for the likelihood, and one round of self-training for the squared loss.


# %%
def log_likelihoods(model, X):
    return model.predict_joint_log_proba(X)


def negative_squared_errors(model, X):
    return -(
        ((X @ model.coef_[1] + model.intercept_[1])[:, None] - [0, 1]) ** 2
    )


def gains_by_labelling(X, y):
    """Each learner's gain over its supervised counterpart, under every labelling."""
    known = y >= 0
    labellings = np.tile(y, (2 ** np.sum(~known), 1))
    labellings[:, ~known] = all_labellings(np.sum(~known))
    lda = EMLinearDiscriminant().fit(X[known], y[known])
    line = ProjectedLeastSquares().fit(X[known], y[known])
    contests = [
        (log_likelihoods, lda, PessimisticLinearDiscriminant().fit(X, y)),
        (log_likelihoods, lda, EMLinearDiscriminant().fit(X, y)),
        (negative_squared_errors, line, ProjectedLeastSquares().fit(X, y)),
        (
            negative_squared_errors,
            line,
            ProjectedLeastSquares().fit(X, np.where(known, y, line.predict(X))),
        ),
    ]
    return [
        (merit(new, X) - merit(old, X))[np.arange(len(y)), labellings].sum(
            axis=1
        )
        for merit, old, new in contests
    ]


# %% tags=["hide-input"]
y = np.r_[[0, 1] * 4, np.full(10, -1)]
samples = rng.normal(size=(splits, 18, 2)) + np.arange(18)[:, None] % 2
every_gain = np.array([gains_by_labelling(X, y) for X in samples])
worst_case = every_gain.min(axis=2)
names = ["pessimistic LDA", "EM", "projected least squares", "self-training"]

figure, axes = plots.panels(2)
for index, name in enumerate(names):
    axes[index // 2].plot(
        np.linspace(0, 1, splits),
        np.sort(worst_case[:, index]),
        "o",
        markersize=3,
        color=Colour.HARMED if index % 2 else Colour.SEMI_SUPERVISED,
        label=name,
    )
for panel, title in zip(
    axes, ["Log-likelihood (nats)", "Squared loss"], strict=True
):
    panel.axhline(0, color=Colour.SUPERVISED, linewidth=1)
    panel.set_yscale("symlog", linthresh=1)
    panel.autoscale_view()
    panel.set(title=title, xlabel="quantile over samples")
    panel.legend(loc="upper left")
axes[0].set(ylabel="gain under the worst labelling")
page.figure(
    "safe-every-labelling",
    figure,
    caption=f"The safe learners never fall below zero. Each point is one of {splits} samples from two Gaussians, with $n = 8$ and "
    "$m = 10$, and shows the least gain over all 1,024 labellings. The scale is linear between −1 and 1 and logarithmic beyond.",
    alt="Two panels of sorted worst-case gains. The safe learners stay at or above zero, while EM and self-training are "
    "often below it.",
)

# %% tags=["hide-input"]
likelihood_safe = at_most(0, worst_case[:, 0], atol=1e-8)
squares_safe = at_most(0, worst_case[:, 2], atol=1e-8)
page.check(
    "No labelling lowers the likelihood of pessimistic LDA below the supervised fit's.",
    likelihood_safe,
    wrong=at_most(0, worst_case[:, 1], atol=1e-8),
)
page.check(
    "No labelling raises the loss of projected least squares above the supervised fit's.",
    squares_safe,
    wrong=at_most(0, worst_case[:, 3], atol=1e-8),
)

# %% tags=["remove-input"]
wins, losses = (
    np.sum(worst_case > 1e-8, axis=0),
    np.sum(worst_case < -1e-8, axis=0),
)
page.claim(
    "mey/theorem-17",
    "The pessimistic estimate's likelihood on the fully labelled sample is at least the supervised estimate's, whatever the labels.",
    judge(likelihood_safe),
    evidence=f"Over {splits} samples and all 1,024 labellings of each, the least gain for LDA is {worst_case[:, 0].min():.2g} nats, and "
    f"the gain is strict in {wins[0]} samples. EM loses under some labelling in {losses[1]}.",
)
page.claim(
    "mey/section-6.2.2-projected-least-squares",
    "Projected least squares has no larger a squared loss on the fully labelled sample than the supervised fit, whatever the labels.",
    judge(squares_safe),
    evidence=f"It can lose in {losses[2]} of {splits} samples, and is sure to gain in {wins[2]}. "
    f"Self-training can lose in {losses[3]}.",
)

# %% [markdown]
# The library's solvers are iterative, and the guarantees do not rest on their convergence. At each step they compute the exact worst
# case, which takes one pass over the points, and they keep a model only if that beats the supervised one.
#
# ## What safety costs, and what it leaves out
#
# Neither guarantee mentions the error rate. We measure it on the crossed bands, where the clusters mislead, and on two Gaussian classes in ten
# dimensions, where the model is exactly right.


# %%
def gaussians(size, generator):
    truth = generator.integers(2, size=size)
    return generator.normal(size=(size, 10)) + truth[:, None], truth


def error_rates(learner, draw, per_class):
    """The error on 400 points without and with their features in the fit, in each sample."""
    rates = []
    for split in range(splits):
        X, truth = draw(
            400 + 2 * per_class, np.random.default_rng([seed, split])
        )
        y = hide(truth, per_class)
        alone = learner().fit(X[y >= 0], y[y >= 0]).predict(X)
        together = learner().fit(X, y).transduction_
        rates.append(
            np.mean([alone != truth, together != truth], axis=1, where=y < 0)
        )
    return np.transpose(rates)


# %% tags=["hide-input"]
rows = []
for problem, draw, per_class in [
    ("Crossed bands", crossed_bands, 5),
    ("Gaussians", gaussians, 10),
]:
    for name, learner in [
        ("EM", EMLinearDiscriminant),
        ("Pessimistic LDA", PessimisticLinearDiscriminant),
        ("Projected least squares", ProjectedLeastSquares),
    ]:
        alone, together = 100 * error_rates(learner, draw, per_class)
        change = together - alone
        rows.append(
            {
                "Problem": problem,
                "Learner": name,
                "Supervised error": f"{alone.mean():.1f}",
                "Change": f"{change.mean():+.2f} ± {change.std(ddof=1) / np.sqrt(splits):.2f}",
                "Worst change": f"{change.max():+.1f}",
                "Samples harmed": int(np.sum(change > 0)),
            }
        )
page.table(
    "safe-error-rates",
    rows,
    caption=f"Error rates in per cent on 400 unlabelled points, over {splits} samples, with one standard error. The bands have 10 labels "
    "and the Gaussians 20.",
)

# %% tags=["remove-input"]
page.say(
    f"EM changes the error by {rows[3]['Change']} points when its model is right and by {rows[0]['Change']} when it is wrong. "
    f"Pessimistic LDA changes it by {rows[4]['Change']} and {rows[1]['Change']}. Its likelihood cannot fall, yet its "
    f"error rate rose in {rows[1]['Samples harmed'] + rows[4]['Samples harmed']} of the {2 * splits} samples."
)

# %% [markdown]
# ## Summary
#
# | Learner | Never worse in | Measured on | Assumes |
# |---|---|---|---|
# | `S4VM` | accuracy | the unlabelled points | the truth is a candidate |
# | `PessimisticLinearDiscriminant` | joint log-likelihood | all $n + m$ points | nothing |
# | `ProjectedLeastSquares` | squared loss | all $n + m$ points | nothing |
#
# Safety comes from comparing with the supervised solution and being allowed to keep it. It covers one measure on one sample, and
# says nothing about new points. A learner that refuses to bet on the clusters also forgoes most of the winnings when the bet is good.
#
# ## Exercises
#
# ```{exercise} Derive: the worst labelling without a search
# :label: safe-worst-labelling
# Fix $\theta$. Show that the minimum over $q$ in Eq. 49 is reached at hard labels, and can be found in time linear in $m$.
# ```

# %% [markdown]
# ```{solution-start} safe-worst-labelling
# :class: dropdown
# ```
# Let $G_{ik} = \ln p(x_i, k \mid \theta) - \ln p(x_i, k \mid \theta^{\mathrm{SL}})$. The bracket is
# $\sum_{i \le n} G_{i y_i} + \sum_{i > n} \sum_k q_{ik} G_{ik}$. Each $q_i$ occurs in one term, an average of that point's $G_{ik}$, which is
# least when all the weight is on the smallest. The minimum is
#
# $$
# \sum_{i \le n} G_{i y_i} + \sum_{i > n} \min_k G_{ik},
# $$
#
# which the estimator reports as `worst_case_gain_`.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: how far out must a point be?
# :label: safe-far-point
# Label $x = 0$ as class 0 and $x = 1$ as class 1, and add one unlabelled point. Set `sure_gains` to the `worst_case_gain_` of
# `ProjectedLeastSquares` with that point at 0.5, 0.9, 2 and 5. Where does the gain begin, and why?
# ```

# %% [markdown]
# ```{solution-start} safe-far-point
# :class: dropdown
# ```
# The supervised line is $f(x) = x$. Inside $[0, 1]$ the adversary can use $f(x)$ itself as the soft label, and the line is then a perfect fit. Outside, no label is that
# large, so flattening the line helps for certain.

# %%
sure_gains = [
    ProjectedLeastSquares().fit([[0], [1], [x]], [0, 1, -1]).worst_case_gain_
    for x in (0.5, 0.9, 2, 5)
]
np.round(sure_gains, 2)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: abs(np.dot(sure_gains, [7, 5, 3, 1]) - 36.24) < 0.05)

# %% [markdown]
# ```{exercise} Extend: a truth near a candidate
# :label: safe-near-candidate
# Suppose that the truth differs from some candidate on at most $k$ points. Show that the gain of $h^{\mathrm{SSL}}$ is at least its worst
# gain over the candidates, less $2k$. Then take `near_candidates = [[0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]]` with an SVM that says 1 everywhere, and set
# `least_gains` to the least gain of `safest_labelling` over all such truths, for $k = 0, 1, 2$.
# ```

# %% [markdown]
# ```{solution-start} safe-near-candidate
# :class: dropdown
# ```
# Changing one true label turns at most one gain into a loss, which lowers $J$ by 2. Here the bound is reached.

# %%
near_candidates = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]])
hedge = safest_labelling(near_candidates, np.ones(6))
hedge_gains = accuracy_gains([hedge], cube, np.ones(6))[0]
steps_away = (cube[:, None] != near_candidates).sum(axis=2).min(axis=1)
least_gains = [int(hedge_gains[steps_away <= k].min()) for k in range(3)]
least_gains

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: np.dot(least_gains, [31, 17, 7]) == 48)
