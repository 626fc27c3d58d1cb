# %% [markdown]
# # What does it mean for self-training to generalise?
#
# You have ten labelled examples and thousands of unlabelled ones. An obvious plan is to fit a
# classifier to the ten, let it label some of the rest, fit a new classifier to those, and repeat.
# This is *self-training*, and the labels that it invents are *pseudo-labels*. A model that is marked
# on its own answers will look good to itself. How much of that is real?
#
# ```{admonition} Objectives
# - Carry out self-training by hand, and write it in a dozen lines of NumPy.
# - Define the training loss, the population risk and the gen-error of a round.
# - Explain why the gen-error of self-training need not vanish with unlimited unlabelled data.
# - Tell the gen-error from the error rate.
# ```
#
# This chapter follows §2 of {cite:t}`he2022`, with its Fig. 1 and Eqs. 1 and 2. Throughout Part I,
# "the paper" is that one, and numbered equations carry its numbers. The parameters below set
# {numref}`setup-decomposition`; the other examples state their own.

# %% tags=["parameters"]
sigma = 0.6  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [1, 1e5] unlabelled examples in each round
rounds = 10  # [1, 50] rounds of pseudo-labelling
runs = 4000  # [1000, 1e5] simulated repetitions
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
import numpy as np
from scipy.special import ndtr

from sslgen import Setting, page, plots, simulation
from sslgen.claims import agree, judge
from sslgen.plots import Colour, mixture

rng = np.random.default_rng(seed)

# %% [markdown]
# ## The procedure
#
# An example is a pair $Z=(X,Y)$ of features and a label, drawn from an unknown distribution $P_Z$.
# We hold a labelled set $S_\mathrm{l}$ of $n$ examples, and $\tau$ separate batches
# $S_{\mathrm{u},1},\dots,S_{\mathrm{u},\tau}$ of $m$ examples whose labels we never see. Typically
# $m$ is much larger than $n$. A parameter $\theta$ gives a classifier $f_\theta$, and a loss
# $l(\theta,Z)$ says how badly $\theta$ fits an example.
#
# ```{prf:algorithm} Self-training
# :label: setup-algorithm
# 1. **Round 0.** Fit $\theta_0$ to the labelled set.
# 2. **Round $t=1,\dots,\tau$.** Give each $X'$ in batch $t$ the pseudo-label
#    $\hat Y'=f_{\theta_{t-1}}(X')$. Fit $\theta_t$ to these pairs and, if you wish, to the labelled set too.
# ```
#
# In each round we call $\theta_{t-1}$ the *teacher* and $\theta_t$ the *student*.

# %% tags=["hide-input"]
figure, axes = plots.panels(height=2.7)
axes.set(xlim=(-0.75, 6.1), ylim=(-1.75, 1.4))
axes.axis("off")


def box(x, y, text, colour):
    frame = {
        "boxstyle": "round,pad=0.4",
        "facecolor": colour + "30",
        "edgecolor": colour,
    }
    return axes.text(
        x, y, text, ha="center", va="center", bbox=frame
    ).get_bbox_patch(), (x, y)


def arrow(source, target, text=""):
    (tail, start), (head, end) = source, target
    style = {
        "arrowstyle": "-|>",
        "color": "black",
        "patchA": tail,
        "patchB": head,
    }
    axes.annotate("", end, start, arrowprops=style)
    axes.text(
        (start[0] + end[0]) / 2 + 0.07,
        (start[1] + end[1]) / 2 + 0.05,
        text,
        fontsize=9,
    )


student = box(0, -1.4, r"$\theta_0$", Colour.SEMI_SUPERVISED)
arrow(
    box(0, -0.15, "labelled\n$n$ pairs $(X, Y)$", Colour.SUPERVISED),
    student,
    "fit",
)
for t in (1, 2):
    teacher, student = (
        student,
        box(2.2 * t, -1.4, rf"$\theta_{t}$", Colour.SEMI_SUPERVISED),
    )
    pairs = box(
        2.2 * t,
        -0.15,
        "pseudo-labelled\n$m$ pairs $(X', \\hat Y\\,')$",
        Colour.POSITIVE,
    )
    arrow(
        box(
            2.2 * t,
            1.05,
            f"unlabelled batch {t}\n$m$ points $X'$",
            Colour.UNLABELLED,
        ),
        pairs,
    )
    arrow(teacher, pairs)
    axes.text(2.2 * t - 1.2, -1.05, "label", fontsize=9)
    arrow(pairs, student, "fit")
arrow(student, box(5.9, -0.5, r"$\cdots$", "#FFFFFF"))
page.figure(
    "setup-procedure",
    figure,
    caption="Each round's model labels a fresh batch, and the next model is fitted to the result. "
    "Unless the labelled set is reused, the true labels reach later rounds only through this chain "
    "of teachers. After Fig. 1 of the paper.",
    alt="A flow chart. Labelled pairs give the first parameter, which labels unlabelled batch 1. "
    "Those pairs give the second parameter, which labels batch 2, and so on.",
    reproduces="he/figure-1",
)

# %% [markdown]
# Every round takes a *fresh* batch. That keeps the teacher independent of the points that it labels,
# and nearly every calculation in Part I rests on this.
#
# ## Watching it learn
#
# Our running example has two Gaussian classes. The label $Y$ is $\pm1$ with equal chance, and
# $X=Y\mu+\sigma\times\text{standard normal noise}$, where $\mu$ is a unit vector. The model says that
# class $y$ is centred on $y\theta$. So the loss is the scaled squared distance from that centre,
#
# $$
# l(\theta,(x,y))=\frac{\lVert x-y\theta\rVert^2}{2\sigma^2}+\text{constant},
# $$
#
# the best fit to a data set is its mean of $yx$, and the classifier is
# $f_\theta(x)=\operatorname{sgn}(\theta^\top x)$. {doc}`The next chapter <gaussian_mixture>` derives
# all three. Here are the data, the loss and the fit in code, with $\mu$ along the first axis.


# %%
def draw(size, d, sigma):
    y = rng.choice([-1.0, 1.0], size)
    x = sigma * rng.standard_normal((size, d))
    x[:, 0] += y
    return x, y


def loss(theta, x, y, sigma):
    return np.mean(np.sum((x - y[:, None] * theta) ** 2, axis=1)) / (
        2 * sigma**2
    )


def fit(x, y):
    return y @ x / len(y)


# %% [markdown]
# To give the procedure something to do, we start it from a poor teacher, 75° away from $\mu$. It
# will see no true label. Before you move the slider, decide whether the students should be any
# better than their teachers.

# %%
theta = np.array([np.cos(np.radians(75)), np.sin(np.radians(75))])
history = {}
for t in range(1, 7):
    x, _ = draw(500, d=2, sigma=1.0)  # the true labels are thrown away
    teacher, theta = theta, fit(x, np.sign(x @ theta))
    history[t] = x, teacher, theta


# %% tags=["hide-input"]
def error_rate(theta):
    return ndtr(-theta[0] / np.linalg.norm(theta))


def draw_round(t):
    x, teacher, student = history[t]
    figure, axes = plots.panels(height=3.6)
    mixture.draw_classes(axes, x, np.sign(x @ teacher), reach=3.6)
    for name, vector, style, colour in [
        ("teacher", teacher, "--", Colour.SUPERVISED),
        ("student", student, "-", "black"),
        ("best possible", np.array([1.0, 0.0]), ":", Colour.ORACLE),
    ]:
        mixture.draw_boundary(
            axes, vector, style, colour, f"{name}: {error_rate(vector):.1%}"
        )
    axes.set_title(f"Round {t}")
    axes.legend(
        title="boundary: error rate",
        loc="center left",
        bbox_to_anchor=(1.02, 0.5),
    )
    return figure


page.slider(
    "setup-boundary",
    draw_round,
    list(history),
    label="round",
    caption=f"With no true labels, the error rate goes from {error_rate(history[1][1]):.1%} to "
    f"{error_rate(history[6][2]):.1%} in six rounds. Points are coloured by their pseudo-labels. "
    r"One run with $\sigma=1$, $d=2$, $m=500$.",
    alt="A cloud of points, wider than it is tall, cut in two by the teacher's line. The student's "
    "line is turned from it towards the vertical, which is the best boundary.",
)

# %% [markdown]
# A student can beat its teacher because it does not copy the teacher's boundary. It finds the
# *centres* of the two halves. The cloud is stretched along $\mu$, so a slanted cut leaves halves whose
# centres are shifted along $\mu$, and the new boundary turns. The unlabelled data supply the axis; the
# first teacher only says which end is which.
#
# ## Three numbers for each round
#
# What we care about is the *population risk*, or population loss: the expected loss on a fresh example
# with its true label,
#
# $$
# L_{P_Z}(\theta)=\mathbb E_{Z\sim P_Z}\,l(\theta,Z).
# $$
#
# What we can measure is the *training loss*. Let $L_{S_\mathrm{l}}$ be the mean loss on the labelled
# set, and $L_{\hat S_{\mathrm{u},t}}$ the mean loss on batch $t$ *with its pseudo-labels*. Round $t$
# minimises a blend of the two:
#
# $$
# L_{S_\mathrm{l},\hat S_{\mathrm{u},t}}(\theta)=w\,L_{S_\mathrm{l}}(\theta)+(1-w)\,L_{\hat S_{\mathrm{u},t}}(\theta). \tag{1}
# $$
#
# Round 0 has $w=1$. In later rounds $w=0$ sets the labelled examples aside, and $w=n/(n+m)$ counts
# every example once. The third number is the difference between the other two.
#
# ```{prf:definition} Gen-error
# :label: setup-gen-error
# The *generalisation error*, or *gen-error*, of round $t$ is
#
# $$
# \mathrm{gen}_t=\mathbb E\big[L_{P_Z}(\theta_t)-L_{S_\mathrm{l},\hat S_{\mathrm{u},t}}(\theta_t)\big],
# $$
#
# where the expectation is over the labelled set and all the batches.
# ```
#
# Rearranged, the definition says that what we want is what we see plus the gen-error:
#
# $$
# \mathbb E\,L_{P_Z}(\theta_t)=\mathbb E\,L_{S_\mathrm{l},\hat S_{\mathrm{u},t}}(\theta_t)+\mathrm{gen}_t. \tag{2}
# $$
#
# Some books use "generalisation error" for the population risk itself. Here it is always the gap:
# *how far the training loss flatters the model*.
#
# ## A round by hand
#
# Take one feature, with $\mu=1$ and $\sigma=1$, and drop the constant from the loss. Then
# $l=(x-y\theta)^2/2$, and the population risk is $\big(1+(\theta-1)^2\big)/2$. Here are two labelled
# examples and a batch of four. Any positive $\theta_0$ labels a point by its sign.

# %%
x_labelled, y_labelled = np.array([[1.0], [-0.2]]), np.array([1.0, -1.0])
x_batch = np.array([[-2.0], [-0.6], [0.8], [2.2]])

theta_0 = fit(x_labelled, y_labelled)
y_pseudo = np.sign(x_batch @ theta_0)

# %% [markdown]
# The minimiser of Eq. 1 is the same blend of the two fits. We try all three weights.

# %%
by_hand = []
for w in (1, 2 / 6, 0):
    theta = w * theta_0 + (1 - w) * fit(x_batch, y_pseudo)
    on_labelled = loss(theta, x_labelled, y_labelled, sigma=1)
    on_batch = loss(theta, x_batch, y_pseudo, sigma=1)
    training, risk = (
        w * on_labelled + (1 - w) * on_batch,
        (1 + (theta[0] - 1) ** 2) / 2,
    )
    by_hand.append(
        (w, theta[0], on_labelled, on_batch, training, risk, risk - training)
    )

# %% tags=["hide-input"]
headings = [
    "$w$",
    r"$\theta$",
    "Labelled loss",
    "Batch loss",
    "Eq. 1",
    "Risk",
    "Gap",
]
page.table(
    "setup-by-hand",
    [
        {
            heading: f"{value:.3f}"
            for heading, value in zip(headings, row, strict=True)
        }
        for row in by_hand
    ],
    caption="One round on six points, with the labelled examples alone, all examples equally, and "
    "the batch alone.",
)
pooled = (
    np.vstack([x_labelled, x_batch]),
    np.concatenate([y_labelled, y_pseudo]),
)
pooled_loss = loss(fit(*pooled), *pooled, sigma=1)
_, _, on_labelled, on_batch, blended, _, _ = by_hand[1]
is_plain_average = agree(blended, pooled_loss, atol=1e-12)
page.check(
    "With $w=n/(n+m)$, Eq. 1 is the loss of one fit to the pooled examples.",
    is_plain_average,
    wrong=agree((on_labelled + on_batch) / 2, pooled_loss, atol=1e-12),
)

# %% tags=["remove-input"]
best_seen, best_in_truth = (
    min(by_hand, key=lambda row: row[k]) for k in (4, 5)
)
page.say(
    f"The training loss is least at $w={best_seen[0]:.2g}$, and the risk at "
    f"$w={best_in_truth[0]:.2g}$. Choosing a model by its training loss would mislead, and the last "
    "column says by how much. That column is the gap for *these* six points. The gen-error is its "
    "average over all the data sets that we might have drawn."
)
page.claim(
    "he/equation-1",
    "The weight $w=n/(n+m)$ makes Eq. 1 the plain average over all training examples.",
    judge(is_plain_average),
    evidence=f"Both are {pooled_loss:.4f} on a worked example.",
)

# %% [markdown]
# ## Averaging over data sets
#
# To estimate the gen-error, repeat the whole experiment many times. This function is
# {prf:ref}`setup-algorithm` with $w=0$. It measures the risk as a practitioner would, on a test set.


# %%
def one_run(sigma, d, n, m, rounds):
    test, (x, y) = draw(200, d, sigma), draw(n, d, sigma)
    losses = []
    for _ in range(rounds + 1):
        theta = fit(x, y)
        losses.append([loss(theta, x, y, sigma), loss(theta, *test, sigma)])
        x, _ = draw(m, d, sigma)
        y = np.sign(x @ theta)
    return losses


# %%
repeats = np.array(
    [one_run(sigma=1.0, d=2, n=5, m=50, rounds=2) for _ in range(1500)]
)
plain = simulation.estimate(repeats[..., 1] - repeats[..., 0])
print(plain)

# %% [markdown]
# Those are $\mathrm{gen}_0$, $\mathrm{gen}_1$ and $\mathrm{gen}_2$, each with its standard error.
# The library has two simulators, and we use them from now on. The *literal* one draws every feature of
# every example, as we did. The *reduced* one, `simulate`, draws only each point's position along the teacher
# and the sum of the noise across it. That has the same law, and its cost does not grow with $d$.

# %%
small = simulation.simulate(
    Setting(sigma=1.0, d=2, n=5, m=50), rounds=2, runs=50_000, rng=rng
)
print(small.gen_error)

# %% [markdown]
# Two routes to one number should agree, and the book *checks* that they do each time it is built. A
# failed check stops the build. What a paper says is a *claim*, and gets a verdict from the numbers.

# %% tags=["hide-input"]
training, test = (
    simulation.estimate(repeats[..., 0]),
    simulation.estimate(repeats[..., 1]),
)
difference_stderr = np.hypot(plain.stderr, small.gen_error.stderr)
decomposes = agree(
    test.mean, training.mean + small.gen_error.mean, stderr=difference_stderr
)
page.check(
    "The plain loop's test loss is its training loss plus the library's gen-error.",
    decomposes,
    wrong=agree(test.mean, training.mean, stderr=difference_stderr),
)

# %% tags=["remove-input"]
page.claim(
    "he/equation-2",
    "The expected population risk is the expected training loss plus the gen-error.",
    judge(decomposes),
    evidence=f"In round 2 a plain loop has test loss {test[2]} and training loss {training[2]}, "
    f"and an independent simulation has gen-error {small.gen_error[2]}.",
)

# %% [markdown]
# Now follow the terms of Eq. 2 through the rounds, at the parameters of this page. No parameter has
# less risk than $\mu$ itself, so we measure both losses from $L_{P_Z}(\mu)$. Risk measured in this way is
# the *excess risk*.

# %%
setting = Setting(sigma=sigma, d=d, n=n, m=m)
result = simulation.simulate(setting, rounds, runs, rng)
# The risk of μ is the entropy of (X, Y).
least_risk = np.log(2) + d / 2 * np.log(2 * np.pi * np.e * sigma**2)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, width_ratios=[3, 2])
t = np.arange(rounds + 1)
risk, seen = (
    result.population_loss.mean - least_risk,
    result.training_loss.mean - least_risk,
)
left.axhline(0, color=Colour.REFERENCE, linewidth=1)
left.fill_between(
    t, seen, risk, color=Colour.GEN_ERROR, alpha=0.15, lw=0, label="gen-error"
)
for values, source, colour, marker, label in [
    (
        risk,
        result.population_loss,
        Colour.POPULATION_LOSS,
        "o",
        "population risk",
    ),
    (seen, result.training_loss, Colour.TRAINING_LOSS, "s", "training loss"),
]:
    plots.draw_estimate(
        left, t, values, source.stderr, color=colour, fmt=marker, label=label
    )
mixture.label_rounds(left, r"loss above the risk of $\mu$ (nats)")
figure.legend(loc="outside upper center", ncols=3)
right.axhline(ndtr(-1 / sigma), color=Colour.REFERENCE, linewidth=1)
errors = result.error_rate
plots.draw_estimate(
    right, t, errors.mean, errors.stderr, color=Colour.ERROR_RATE
)
mixture.label_rounds(right, "error rate")
page.figure(
    "setup-decomposition",
    figure,
    caption=f"The gen-error, shaded, is {result.gen_error[0]} in round 0 and "
    f"{result.gen_error[-1]} in round {rounds}. Grey lines mark what $\\mu$ itself achieves. "
    f"{mixture.describe(setting)}; {runs:,} runs, with bars of two standard errors.",
    alt="Left: population risk and training loss by round, with the gap between them shaded. "
    "Right: the error rate by round, over a line for the least possible error rate.",
)

# %% tags=["remove-input"]
supervised = simulation.simulate(
    Setting(sigma=sigma, d=d, n=m), 0, runs, rng
).gen_error[0]
page.say(
    f"By round {rounds} the model is fitted to {m:,} pseudo-labelled examples, and its gen-error is "
    f"{result.gen_error[-1]}. Fitted to the same number of *true* labels, it would have a gen-error "
    f"of {supervised}."
)

# %% [markdown]
# Those numbers can differ because self-training has two sources of optimism, where supervised learning has one.
#
# - **Overfitting.** The student is scored on the points to which it was fitted. This fades as $m$ grows.
# - **Wrong labels.** The student is trained on pseudo-labels and tested on true ones. Pseudo-labelled
#   classes never overlap, since a boundary made them, so they can look tidier than the real classes.
#   More unlabelled data does nothing to this.
#
# The right-hand panel of {numref}`setup-decomposition` shows a fourth number, the *error rate*: the chance of misclassifying a fresh
# example. Keep it apart from the others. The gen-error says whether the training loss can be trusted,
# the risk says whether the model fits, and the error rate says whether it classifies well. We shall
# meet problems in which they move in opposite directions.
#
# ## Summary
#
# - Self-training passes the labels' information down a chain of teachers, with a fresh batch at each link.
# - The gen-error is the expected gap between the population risk and the training loss, and the
#   training loss is measured against pseudo-labels.
# - Part of that gap comes from wrong labels, and survives however large the batches are.
#
# The rest of Part I asks how $\mathrm{gen}_t$ moves with $t$. We begin with
# {doc}`a single round <gaussian_mixture>`.
#
# ## Exercises
#
# ```{exercise} Derive: a gap that never closes
# :label: setup-limit
# Take one feature, $\mu=1$, a positive teacher, $w=0$ and $m\to\infty$. Show that
# $\theta_1=\mathbb E|X|$, and that the gap between its risk and its training loss is
# $\theta_1(\theta_1-1)/\sigma^2$. Why is this positive for every $\sigma$?
# ```

# %% [markdown]
# ```{solution-start} setup-limit
# :class: dropdown
# ```
# The pseudo-label is $\operatorname{sgn}X$, so $\hat YX=|X|$, whose mean is $\theta_1$. Expand the square
# in the loss, using $\mathbb E[YX]=1$ for true labels and $\mathbb E[\hat YX]=\theta_1$ for pseudo-labels:
#
# $$
# \frac{\mathbb EX^2-2\theta_1+\theta_1^2}{2\sigma^2}-\frac{\mathbb EX^2-2\theta_1^2+\theta_1^2}{2\sigma^2}
# =\frac{\theta_1(\theta_1-1)}{\sigma^2}.
# $$
#
# Now $|X|\ge YX$, strictly so whenever an example lies on the wrong side of zero. Hence $\theta_1>1$.
# The teacher here is the best classifier there is, and the student still overestimates how far apart the
# classes are.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: buying more unlabelled data
# :label: setup-more-data
# With $\sigma=1$, $d=2$ and $n=100$, simulate $\mathrm{gen}_1$ for $m=10$, 100, 1,000 and 10,000. Store
# the four means in `gen_by_m`. Does the last tenfold increase buy as much as the first?
# ```

# %% [markdown]
# ```{solution-start} setup-more-data
# :class: dropdown
# ```
# It buys almost nothing. Overfitting falls like $1/m$, and what remains is close to the gap of the
# previous exercise.

# %%
sizes = [
    Setting(sigma=1.0, d=2, n=100, m=size) for size in (10, 100, 1000, 10_000)
]
grid = simulation.simulate_grid(sizes, rounds=1, runs=4000, rng=0)
gen_by_m = [each.gen_error.mean[1] for each in grid]
np.round(gen_by_m, 3)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(
        np.cumsum(gen_by_m), [0.36, 0.57, 0.77, 0.96], atol=0.04
    )
)

# %% [markdown]
# ```{exercise} Extend: keep only the confident labels
# :label: setup-confident
# Practitioners often discard the points near the teacher's boundary. Write
# `confident_fit(x, teacher, margin)`, which pseudo-labels the rows of `x` that lie further than `margin`
# from the boundary and fits to those alone. With $\sigma=1$ and the perfect teacher $\mu$, does a margin
# bring the student closer to $\mu$?
# ```

# %% [markdown]
# ```{solution-start} setup-confident
# :class: dropdown
# ```
# It moves the student further away. More of the kept labels are right, but the kept points are the outer
# ones, so the classes look further apart still. The direction, and so the classifier, is unharmed.


# %%
def confident_fit(x, teacher, margin):
    distance = x @ teacher / np.linalg.norm(teacher)
    kept = np.abs(distance) > margin
    return fit(x[kept], np.sign(distance[kept]))


cloud, _ = draw(100_000, d=2, sigma=1.0)
np.round(
    [
        confident_fit(cloud, np.array([1.0, 0.0]), margin)
        for margin in (0, 0.5, 1)
    ],
    2,
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
probe = np.array([[2.0, 1.0], [0.4, 9.0], [-4.0, 3.0]])
page.self_check(
    lambda: np.allclose(
        confident_fit(probe, np.array([5.0, 0.0]), 1.0), [3, -1]
    )
)
