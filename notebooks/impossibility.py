# %% [markdown]
# # When can unlabelled data not help?
#
# Part I followed one algorithm on one model. Part II asks what *any* method can get from unlabelled
# data, and follows the survey of {cite:t}`mey2022`. Theorem, equation and section numbers are now
# the survey's, and so are most symbols: $\mu$, $\alpha$, $\sigma$ and $t$ lose their Part I meanings.
# Results are credited as the survey reports them; the examples and the arguments are our own.
#
# ```{admonition} Objectives
# - Name the link between features and labels that each impossibility result cuts.
# - Compute posteriors, Fisher information and sample complexities with and without unlabelled data.
# - Say what "at most a constant factor" means, and why the constant can be large.
# ```
#
# Unlabelled data reveals $P(X)$, and we want to predict $Y$. Every result in this chapter, which
# covers §2.1, describes a way in which the first can be of little use for the second. Each rests on
# an assumption, and we break each assumption to see the gain come back. The later chapters live in
# those gaps.
#
# A learner sees a sample $S$ of $n$ labelled points and a sample $U$ of $m$ unlabelled ones, and
# returns a rule, or *hypothesis*, $h$ from a class $H$. The *risk* $R(h)$ is the probability of a
# wrong label, which Part I called the error rate. The *sample complexity* is the least $n$ at which,
# with probability $1-\delta$, the risk is within $\epsilon$ of the best in $H$. To ask that one $n$
# serve every problem is *PAC* (probably approximately correct) learning. We write
# $n_{\mathrm{SL}}(\epsilon,\delta)$ for a supervised learner, and
# $n_{\mathrm{SSL}}(\epsilon,\delta)$ for one that is also told the *marginal* $P(X)$, which is all that
# unlabelled data could ever teach. (The survey calls these $m$ and $m^{\mathrm{SSL}}$.)

# %% tags=["parameters"]
repeats = 2000  # [1000, 1e4] repetitions of each simulation
splits = 60  # [10, 200] samples on which each learner is refitted
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import astuple
from functools import partial
from itertools import product

import numpy as np
from scipy.special import log_expit

from sslgen import page, plots
from sslgen.claims import (
    agree,
    at_most,
    frequency_agrees,
    illustrated_if,
    judge,
)
from sslgen.comparison import compare, draw_splits, problems
from sslgen.learners import EMLinearDiscriminant
from sslgen.plots import Colour
from sslgen.plots.diagrams import draw_graph
from sslgen.simulation import estimate
from sslgen.survey import curve_regression, information, occupancy, thresholds
from sslgen.survey.margin_losses import MarginProblem
from sslgen.survey.projections import Decoys
from sslgen.survey.sample_complexity import labels_needed, occam_labels

rng = np.random.default_rng(seed)


# %% [markdown]
# ## The prior keeps them apart
#
# Let one parameter $\mu$ govern the features, and another, $\theta$, the label given the features.
# Unlabelled data teaches us about $\mu$. For that to reach $\theta$, something must join the two.

# %% tags=["hide-input"]
nodes = {
    r"\mu": (1, 1),
    r"\theta": (2, 1),
    "U": (0, 0),
    "X": (1, 0),
    "Y": (2, 0),
}
arrows = [(r"\mu", "U"), (r"\mu", "X"), ("X", "Y"), (r"\theta", "Y")]
figure, (left, right) = plots.panels(2, height=2.1)
draw_graph(
    left, nodes, arrows, observed=["U", "X", "Y"], title="Independent priors"
)
draw_graph(
    right,
    nodes,
    [*arrows, (r"\mu", r"\theta")],
    observed=["U", "X", "Y"],
    title="A coupled prior",
)
page.figure(
    "limits-generation",
    figure,
    caption="Grey nodes are observed. On the left, the only path from the unlabelled data $U$ to "
    r"$\theta$ is blocked at $X$. On the right, the prior opens another. Our version of the "
    "survey's Fig. 1.",
    alt="Two graphs in which mu points to U and X, and X and theta point to Y. The second adds an "
    "arrow from mu to theta.",
    reproduces="mey/figure-1",
)

# %% [markdown]
# ```{prf:proposition} Independent priors: Seeger, §2.1.1
# :label: limits-priors
# If $\mu$ and $\theta$ are independent under the prior, $X \sim P(x \mid \mu)$ and
# $Y \sim P(y \mid x, \theta)$, then $P(\theta \mid S, U) = P(\theta \mid S)$.
# ```
#
# ```{prf:proof}
# The joint density is $P(\mu) \prod_{S, U} P(x \mid \mu)$ times
# $P(\theta) \prod_{S} P(y \mid x, \theta)$. Only the first factor holds $U$, and it cancels when the
# posterior of $\theta$ is normalised.
# ```
#
# Take bits, with $P(X=1)=\mu$ and $P(Y=X)=\theta$, and five values for each parameter. Three
# labelled and five unlabelled points can fall in few enough ways to try them all. We then break the
# assumption with a prior that favours $\theta$ near $\mu$.

# %%
grid = np.linspace(0.1, 0.9, 5)
independent = np.outer([1, 2, 3, 2, 1], [5, 4, 3, 2, 1])
couplings = [0, 1, 10, 100]
shifts = [
    information.posterior_shifts(
        independent * np.exp(-coupling * (grid[:, None] - grid) ** 2),
        labelled=3,
        unlabelled=5,
    ).max()
    for coupling in couplings
]

# %% tags=["hide-input"]
page.table(
    "limits-shifts",
    [
        {
            "Coupling $c$": coupling,
            "Largest change in the posterior": f"{shift:.2g}",
        }
        for coupling, shift in zip(couplings, shifts, strict=True)
    ],
    caption=r"Unlabelled data moves the posterior of $\theta$ only when the prior is multiplied by "
    r"$e^{-c(\mu-\theta)^2}$ with $c>0$. Total variation, maximised over every sample with $n=3$ and "
    "$m=5$.",
)
unmoved = agree(shifts[0], 0, atol=1e-12)
page.check(
    "Bayes' rule on the full grid gives the factorised posterior.",
    unmoved,
    wrong=agree(shifts[1], 0, atol=1e-12),
)

# %% tags=["remove-input"]
page.claim(
    "mey/section-2.1.1",
    "With independent priors, unlabelled data leaves the posterior of the labelling rule unchanged.",
    judge(unmoved),
    evidence=f"Over every sample it moves by {shifts[0]:.0e}, which is rounding error; a coupled "
    f"prior moves it by up to {max(shifts):.2f}.",
)

# %% [markdown]
# This concerns beliefs about $P(Y \mid X)$. The risk also depends on $P(X)$, so unlabelled data can
# still say *where* it matters to be right. {doc}`Learning without assumptions <no_assumptions>`
# uses that opening.
#
# ## The model keeps them apart
#
# The same argument works without a prior. A label-free observation informs a parameter only if the
# model's $P(X)$ depends on it.
#
# ```{prf:proposition} Fisher information: Zhang and Oles, §2.1.2
# :label: limits-fisher
# The sample carries information $n I_{\mathrm{lab}} + m I_{\mathrm{unlab}}$ about $\theta$, where
# $I_{\mathrm{lab}}$ is the variance of $\partial_\theta \ln P(X, Y \mid \theta)$ and
# $I_{\mathrm{unlab}}$ that of $\partial_\theta \ln P(X \mid \theta)$. In a *semi-parametric* model
# $P(X)\,P(Y \mid X, \theta)$, $I_{\mathrm{unlab}} = 0$.
# ```
#
# These derivatives are called *scores*. The larger their variance, the better $\theta$ can be estimated.
# Variances of independent scores add, which gives the sum. Logistic regression is semi-parametric.
# Part I's mixture $X \sim N(Y\theta, 1)$ breaks the assumption: it has a logistic posterior too, but
# $\theta$ also places the two humps of $P(X)$.

# %%
means = np.linspace(0.05, 3, 40)


def mixture(x, y, theta):
    return -((x - y * theta) ** 2) / 2


def logistic(x, y, theta):
    return log_expit(2 * theta * x * y) - x**2 / 2


worth = {}
for model in (mixture, logistic):
    found = [information.fisher_information(model, theta) for theta in means]
    worth[model.__name__] = np.array(
        [each.unlabelled / each.labelled for each in found]
    )
at_one = information.fisher_information(mixture, 1.0)

# %% [markdown]
# As a second route, simulate the score of a whole sample of 10 labelled and 40 unlabelled points at
# $\theta = 1$. A labelled point adds $yx - \theta$, and an unlabelled one $x \tanh(\theta x) - \theta$.

# %%
# Both scores depend on the product y·x alone.
with_label, no_label = np.hsplit(rng.normal(1, 1, (5 * repeats, 50)), [10])
scores = (with_label - 1).sum(1) + (no_label * np.tanh(no_label) - 1).sum(1)
variance, variance_stderr = astuple(estimate(np.transpose(scores**2)))

# %% tags=["hide-input"]
adds_up = agree(
    variance,
    10 * at_one.labelled + 40 * at_one.unlabelled,
    stderr=variance_stderr,
)
page.check(
    "The simulated variance of the score agrees with the information from quadrature.",
    adds_up,
    wrong=agree(variance, 10 * at_one.labelled, stderr=variance_stderr),
)
figure, axes = plots.panels(height=2.7)
axes.plot(
    means,
    worth["mixture"],
    color=Colour.SEMI_SUPERVISED,
    label="Gaussian mixture",
)
axes.plot(
    means,
    worth["logistic"],
    color=Colour.SUPERVISED,
    label="logistic regression",
)
axes.set(
    xlabel=r"$\theta$", ylabel=r"$I_{\mathrm{unlab}}\,/\,I_{\mathrm{lab}}$"
)
axes.legend()
page.figure(
    "limits-information",
    figure,
    caption="What an unlabelled point is worth, in labelled points. To the mixture it is worth "
    "nearly a whole one once the classes separate; to logistic regression, nothing. By quadrature.",
    alt="One curve rises from zero to one as theta grows. The other stays at zero.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/section-2.1.2",
    "Fisher information adds over labelled and unlabelled points, and the unlabelled part is zero in "
    "the semi-parametric model (the survey's text says parametric).",
    judge(
        at_one.unlabelled < 1e-12, adds_up and worth["logistic"].max() < 1e-12
    ),
    evidence=f"The parametric mixture has $I_{{\\mathrm{{unlab}}}}={at_one.unlabelled:.3f}$ at "
    f"$\\theta=1$; the logistic model has none at any of {len(means)} values.",
)

# %% [markdown]
# ## Causation keeps them apart
#
# Which of those two models does nature use? Schölkopf and colleagues (§2.1.3) answer with a
# postulate: the law of a cause, and the mechanism that turns it into an effect, are chosen
# independently. If the features cause the label, $P(X)$ is the law of the cause, and
# {prf:ref}`limits-priors` applies. If the label causes the features, $P(X)$ is a blend of the two
# classes, and bears the mechanism's marks.

# %% tags=["hide-input"]
nodes = {"N_X": (0, 1), "N_Y": (1.3, 1), "X": (0, 0), "Y": (1.3, 0)}
noises = [("N_X", "X"), ("N_Y", "Y")]
figure, (left, right) = plots.panels(2, height=2.1)
draw_graph(
    left,
    nodes,
    [*noises, ("X", "Y")],
    observed=["X", "Y"],
    title="Causal prediction",
)
draw_graph(
    right,
    nodes,
    [*noises, ("Y", "X")],
    observed=["X", "Y"],
    title="Anticausal prediction",
)
page.figure(
    "limits-causes",
    figure,
    caption="Each variable is a function of its parent and of its own noise. Predicting a house's "
    "price from its size is causal; predicting a disease from its symptoms is anticausal. Our "
    "version of the survey's Fig. 2, once for each direction.",
    alt="Two graphs with a noise node above X and above Y. In the first X points to Y, and in the "
    "second Y points to X.",
    reproduces="mey/figure-2",
)

# %% [markdown]
# We build two worlds with the *same* $P(X)$, two Gaussian humps in the plane. In one, the label
# picks the hump. In the other, a logistic mechanism labels the points, and its direction is drawn
# with no regard to the humps. No amount of unlabelled data tells the worlds apart. In each, we fit
# *linear discriminant analysis* (LDA) to ten labels: one Gaussian a class, with a shared covariance.
# *Expectation maximisation* (EM) then adds 200 unlabelled points. It is self-training with soft
# labels: it shares each point among the classes by their probabilities, refits, and repeats.

# %%
worlds = {
    "$Y$ causes $X$": problems.gaussians,
    "$X$ causes $Y$": problems.independent_mechanism,
}
outcomes = {
    name: compare(
        EMLinearDiscriminant(),
        draw_splits(
            world, per_class=5, unlabelled=200, test=500, splits=splits, rng=rng
        ),
    )
    for name, world in worlds.items()
}

# %% tags=["hide-input"]
page.table(
    "limits-worlds",
    [
        {
            "World": name,
            "Supervised error": f"{outcome.supervised.mean():.3f}",
            "Error with EM": f"{outcome.semi_supervised.mean():.3f}",
            "Gain": f"{outcome.gain:+.3f} ± {outcome.stderr:.3f}",
            "Unconverged fits": outcome.unconverged,
        }
        for name, outcome in outcomes.items()
    ],
    caption=f"The same unlabelled data in two worlds. Means of {splits} samples, with one paired "
    "standard error.",
)

# %% tags=["remove-input"]
anticausal, causal = outcomes.values()
page.claim(
    "mey/section-2.1.3",
    "If the features cause the label, their law says nothing about the mechanism; in the other "
    "direction it can.",
    illustrated_if(
        anticausal.gain > 2 * anticausal.stderr
        and causal.gain < 2 * causal.stderr
    ),
    evidence=f"With one $P(X)$, EM gains {anticausal.gain:+.3f} in the anticausal world and "
    f"{causal.gain:+.3f} in the causal one. This is a postulate about nature, so an experiment can "
    "only show what follows from it.",
)

# %% [markdown]
# ## No rule is safe under a decreasing loss
#
# Perhaps we could ask for less: a rule that is never worse than the supervised one, whatever the
# hidden labels are, and sometimes better. Score a linear rule $w$ by a loss $\phi(y\, w \cdot x)$
# summed over all $n + m$ points, with a ridge penalty. Its *gain* is the supervised rule's loss
# minus its own.
#
# ```{prf:proposition} No safe improvement: Krijthe and Loog, §2.1.4
# :label: limits-unsafe
# Let $\phi$ be decreasing, and let the supervised rule be the only minimiser on the labelled points.
# Then every other rule has a negative gain under some labelling of $U$.
# ```
#
# ```{prf:proof}
# On the labelled points the new rule loses, since it is not the minimiser. Label an unlabelled point
# $-1$ if the new rule raised its score, and $+1$ otherwise. No margin has grown, so no loss has fallen.
# ```
#
# The second step alone shows that no gain is guaranteed if we score only $U$, as the survey does.
# The logistic, hinge and exponential losses all decrease. The squared loss $(1 - y\, w \cdot x)^2$
# breaks the assumption: a score of 3 is too large for *either* label, so shrinking it is safe. We
# take four labelled and eight unlabelled points in the plane, and search a grid of rules.

# %%
shown = np.array([[1.0, 0.2], [0.6, -0.3], [-0.8, 0.3], [-0.5, -0.4]])
hidden = 2.5 * np.column_stack([np.cos(np.arange(8)), np.sin(np.arange(8))])
steps = np.linspace(-1.5, 1.5, 61)
offsets = np.stack(np.meshgrid(steps, steps), axis=-1)

games, guarantees = {}, {}
for loss in ("logistic", "squared"):
    games[loss] = MarginProblem(shown, [1, 1, -1, -1], hidden, loss=loss)
    guarantees[loss] = games[loss].guaranteed_gain(
        games[loss].supervised + offsets
    )

# %% tags=["hide-input"]
tried = games["logistic"].supervised + offsets[::6, ::6].reshape(-1, 2)
enumerated = np.array(
    [games["logistic"].gain_by_labelling(rule) for rule in tried]
)
page.check(
    "Choosing each label separately finds the worst of all 256 labellings.",
    agree(
        games["logistic"].guaranteed_gain(tried),
        enumerated.min(axis=1),
        atol=1e-10,
    ),
    wrong=agree(
        games["logistic"].guaranteed_gain(tried),
        enumerated.mean(axis=1),
        atol=1e-10,
    ),
)
figure, pair = plots.panels(2, height=3.0)
for axes, (loss, game) in zip(pair, games.items(), strict=True):
    first, second = game.supervised[:, None] + steps
    mesh = axes.pcolormesh(
        first,
        second,
        guarantees[loss],
        cmap=plots.diverging_map(),
        vmin=-15,
        vmax=15,
    )
    axes.plot(*game.supervised, "k+", markersize=9, label="supervised rule")
    axes.set(
        title=f"{loss.capitalize()} loss",
        xlabel="$w_1$",
        ylabel="$w_2$",
        aspect="equal",
    )
figure.colorbar(
    mesh,
    ax=pair,
    label="gain under the worst labelling",
    extend="min",
    shrink=0.8,
)
page.figure(
    "limits-guarantees",
    figure,
    caption="Under the logistic loss, every step away from the supervised rule (+) can be punished. "
    "Under the squared loss, the blue rules gain whatever the eight hidden labels are.",
    alt="Two maps of the weight plane. The logistic map is orange everywhere but at the supervised "
    "rule. The squared map has a blue island beside it.",
)

# %% tags=["remove-input"]
losing = int((guarantees["logistic"][offsets.any(axis=-1)] < 0).sum())
page.claim(
    "mey/section-2.1.4",
    "Under a decreasing margin loss, no linear rule gains on the supervised one under every labelling.",
    judge(losing == steps.size**2 - 1),
    evidence=f"Of the {steps.size**2 - 1:,} other rules on the grid, {losing:,} lose under some "
    f"labelling with the logistic loss. With the squared loss, one gains at least "
    f"{guarantees['squared'].max():.1f} under all 256.",
)

# %% [markdown]
# Projected least squares, one of the {doc}`safe learners <safe_learning>`, lands on the blue island.
#
# ## Knowing the manifold is not enough
#
# Suppose that the features lie on a manifold of dimension $k$ in a space of far higher dimension.
# Unlabelled data can map the manifold, which looks like a way round the curse of dimensionality. It
# is not needed.
#
# ```{prf:proposition} The same minimax rate: Lafferty and Wasserman, §2.1.5
# :label: limits-manifold
# For smooth regression functions on a smooth manifold, a supervised learner attains the minimax rate
# of the manifold's own dimension. With two derivatives, that rate is $n^{-4/(4+k)}$.
# ```
#
# The *minimax rate* is how fast the best learner's squared error falls on its worst problem.
# A smooth manifold is nearly flat at small scales. A point's nearest neighbours in
# space are then its nearest neighbours on the manifold, so a local method follows the manifold
# without being told of it. We average nearest neighbours on closed curves, where the rate is
# $n^{-4/5}$. To break the smoothness, one curve goes round twice and nearly touches itself, with
# opposite targets on the two laps.

# %%
sizes = np.array([50, 200, 800, 3200, 12800])
curves = {
    "A circle in 2 dimensions": [1.0],
    "A coil in 20 dimensions": [1.0] + [0.4] * 9,
    "Two laps, 0.04 apart": [0.02, 1.0],
}
regression = {
    name: [
        curve_regression.neighbour_errors(radii, size, repeats=12, rng=rng)
        for size in sizes
    ]
    for name, radii in curves.items()
}

# %% tags=["hide-input"]
figure, row = plots.panels(3, height=2.8, sharey=True)
slopes, excess = {}, {}
for axes, (name, errors) in zip(row, regression.items(), strict=True):
    straight, straight_stderr = astuple(
        estimate(np.transpose([each.supervised for each in errors]))
    )
    along, along_stderr = astuple(
        estimate(np.transpose([each.semi_supervised for each in errors]))
    )
    slopes[name] = np.polyfit(np.log(sizes), np.log([straight, along]).T, 1)[0]
    excess[name] = straight / along
    axes.loglog(
        sizes,
        along[-1] * (sizes / sizes[-1]) ** -0.8,
        color=Colour.REFERENCE,
        lw=1,
    )
    style = {
        "color": Colour.SUPERVISED,
        "label": "through space",
        "fmt": "s",
        "markersize": 7,
    }
    plots.draw_estimate(axes, sizes, straight, straight_stderr, **style)
    style = {"color": Colour.SEMI_SUPERVISED, "label": "along the curve"}
    plots.draw_estimate(axes, sizes, along, along_stderr, **style)
    axes.set(title=name, xlabel="labels $n$")
row[0].set(ylabel="mean squared error")
row[0].legend()
page.figure(
    "limits-curves",
    figure,
    caption="Finding neighbours along the curve, and not through space, gains nothing once "
    "neighbourhoods are narrower than the curve's folds. On the right they never are. Lines have "
    "slope $-4/5$; 12 samples a point, with bars of two standard errors.",
    alt="Three log-log panels. In the first two, both learners fall along the same line. In the "
    "third, only the learner that knows the curve improves.",
)

# %% tags=["remove-input"]
(_, coil_slopes, _), (_, coil, laps) = slopes.values(), excess.values()
page.claim(
    "mey/section-2.1.5",
    "Knowing the manifold does not improve the minimax rate of smooth regression.",
    illustrated_if(coil_slopes.max() < -0.75 and coil[-1] < 1.1),
    evidence=f"In 20 dimensions the slopes without and with the curve are {coil_slopes[0]:.2f} and "
    f"{coil_slopes[1]:.2f}, against the rate's -0.80. Not knowing the curve multiplies the error by up "
    f"to {coil.max():.1f}, and by {coil[-1]:.2f} at 12,800 labels. With two close laps that factor is "
    f"{laps[-1]:,.0f}.",
)

# %% [markdown]
# The two laps do not refute the rate: at some enormous $n$, neighbourhoods become narrower than the
# gap. They show how little a rate can say about the $n$ that we have.
#
# ## With no assumption, a constant at most
#
# The results so far restrict the model. Ben-David, Lu and Pál guessed that something similar is true
# of every problem, so long as $P(X)$ rules out no labelling.
#
# ```{prf:remark} Conjectures 1 and 2: §2.1.6
# :label: limits-conjectures
# For every class $H$ there is a constant $c(H)$ such that, for every $P(X)$ and all small enough
# $\epsilon$ and $\delta$,
#
# $$
# \sup n_{\mathrm{SL}}(\epsilon, \delta) \le c(H) \sup n_{\mathrm{SSL}}(\epsilon, \delta).
# $$
#
# In Conjecture 1 (the *realisable* case) the suprema run over noiseless labellings by a rule of $H$.
# In Conjecture 2 (the *agnostic* case) they run over every $P(Y \mid X)$.
# ```
#
# Both are true for thresholds on a line with a continuous $P(X)$, and false in general, as the
# {doc}`next chapter <possibility>` shows. Thresholds make the reason plain. Exact labels trap the
# threshold between the last negative point and the first positive one. A supervised learner can cut
# at the last negative point, and fails if none fell within $\epsilon$ of the threshold: probability
# $(1-\epsilon)^n$. A learner that knows $P(X)$ can halve the probability in the gap, and fails with
# probability about $(1-2\epsilon)^n$. It has saved half of the labels, and little more is possible.
# Two thresholds just over $2\epsilon$ apart look alike until a point falls between them, so every
# learner fails with probability at least $\tfrac12 (1-2\epsilon)^n$ on one of them.

# %%
errors = thresholds.noiseless_errors(30, repeats=repeats, rng=rng)
failures = [
    (errors.supervised > 0.05).sum(),
    (errors.semi_supervised > 0.05).sum(),
]

epsilons = np.geomspace(0.1, 0.001, 7)
enough = np.array(
    [labels_needed(lambda n, e=e: (1 - e) ** n, 0.01) for e in epsilons]
)
necessary = np.array(
    [labels_needed(lambda n, e=e: (1 - 2 * e) ** n / 2, 0.01) for e in epsilons]
)

# %% [markdown]
# With noise, let each label be right with probability $\tfrac12 + \gamma$. The supervised learner
# minimises the training error. Its rival knows $P(X)$ and $\gamma$, and is the Bayes rule for a
# uniformly placed threshold, so nothing does better on average. The hardest $\gamma$ is of order
# $1/\sqrt{n}$: smaller, and mistakes cost nothing; larger, and they are easy to avoid.

# %%
counts = np.array([16, 64, 250, 1000])
noisy = [
    thresholds.noisy_excess_risks(n, 0.85 / n**0.5, repeats=repeats, rng=rng)
    for n in counts
]
plain, plain_stderr = astuple(
    estimate(np.transpose([each.supervised for each in noisy]))
)
informed, informed_stderr = astuple(
    estimate(np.transpose([each.semi_supervised for each in noisy]))
)

# %% tags=["hide-input"]
page.check(
    r"At $n=30$ and $\epsilon=0.05$, simulated failures match $(1-\epsilon)^n$ and $(1-2\epsilon)^n$.",
    frequency_agrees(failures, repeats, [0.95**30, 0.9**30]),
    wrong=frequency_agrees(failures, repeats, [0.95**30, 0.95**30]),
)
figure, (left, right) = plots.panels(2, height=2.9)
left.loglog(
    epsilons, enough, color=Colour.SUPERVISED, label="enough without $P(X)$"
)
left.loglog(
    epsilons, necessary, color=Colour.SEMI_SUPERVISED, label="necessary with it"
)
left.set(
    title="Exact labels",
    xlabel=r"$\epsilon$",
    ylabel=r"labels at $\delta=0.01$",
)
style = {"color": Colour.SUPERVISED, "label": "supervised", "fmt": "s:"}
plots.draw_estimate(right, counts, plain, plain_stderr, **style)
style = {"color": Colour.SEMI_SUPERVISED, "label": "Bayes rule", "fmt": "o:"}
plots.draw_estimate(right, counts, informed, informed_stderr, **style)
right.set(title="Noisy labels", xlabel="labels $n$", ylabel="excess risk")
right.set(xscale="log", yscale="log")
left.legend()
right.legend()
page.figure(
    "limits-thresholds",
    figure,
    caption="For thresholds, knowing $P(X)$ shifts each line and does not tilt it. Left: exact. "
    rf"Right: $\gamma=0.85/\sqrt{{n}}$, {repeats:,} repetitions, bars of two standard errors.",
    alt="Two log-log panels, each with a pair of parallel lines that lie close together.",
)

# %% tags=["remove-input"]
ratios = enough / necessary
page.claim(
    "mey/conjecture-1",
    "With exact labels, knowing $P(X)$ saves at most a constant factor. True for thresholds; false "
    "in general, by Theorem 3.",
    illustrated_if(ratios.max() < 1.2 * ratios.min()),
    evidence=f"For thresholds the factor is at most {ratios.max():.2f} from $\\epsilon=0.1$ to 0.001, "
    "at $\\delta=0.01$.",
)
# The risk falls as one over the root of n, so a ratio of risks squares into a ratio of labels.
factors = (plain / informed) ** 2
page.claim(
    "mey/conjecture-2",
    "With noisy labels, knowing $P(X)$ saves at most a constant factor. True for thresholds; false "
    "in general, by Theorem 4.",
    illustrated_if(factors[-1] < 1.5 * factors[0]),
    evidence=f"For thresholds, in mean excess risk, it is worth {factors.min():.1f} to "
    f"{factors.max():.1f} times the labels from $n=16$ to 1,000.",
)

# %% [markdown]
# ### How large is the constant?
#
# A class *shatters* a set of points if it can label them in every possible way. Its *VC dimension*,
# $\mathrm{VC}(H)$, is the size of the largest such set: 1 for thresholds, and 2 for intervals. It
# plays the part of $\ln |H|$ for an infinite class. If either is finite, a slightly weaker form of
# Conjecture 1 is a theorem.
#
# ```{prf:theorem} A bounded saving: Darnstädt, Simon and Szörényi, the survey's Theorem 1
# :label: limits-constant
# Let $H$ contain both constant rules, and let the labels come from a rule of $H$. For every $P(X)$,
#
# $$
# n_{\mathrm{SL}}(2\epsilon, \delta) \le O(\ln |H|)\; n_{\mathrm{SSL}}(\epsilon, \delta)
# \tag{3}
# $$
#
# if $H$ is finite. If it has finite VC dimension, $O(\mathrm{VC}(H)) \log(1/\epsilon)$ replaces
# $O(\ln |H|)$.
# ```
#
# The most that $P(X)$ can do is to shrink $H$ to a couple of candidates, and a supervised learner
# pays only about $\ln |H|$ for keeping all of them. Here is a problem where it does pay that. The
# features are $d$ independent bits, and $H$ holds the two constants and the $d$ rules "copy bit $i$".
# One bit is fair. The others are *decoys*, which equal one with probability 0.05.
#
# Take $\epsilon = 0.05$. A learner that knows $P(X)$ knows which bit is fair, and can replace every
# decoy by the constant zero. It returns the fair bit if that fits the labels, and otherwise a
# constant: one if every label is one, zero if not. Whatever the target, it fails with probability at
# most $2^{-n} + 0.05^n$. Now let the target be the fair bit. To a supervised learner, any decoy that
# happens to match all $n$ labels looks exactly like it.

# %%
bits = rng.random((repeats, 4, 256)) < np.r_[0.5, np.full(255, 0.05)]
fits = (bits == bits[:, :, :1]).all(axis=1)
chose_decoy = (fits * rng.random(fits.shape)).argmax(axis=1) != 0

doublings = np.array([2, 4, 8, 16, 32, 64])
without = np.array(
    [
        labels_needed(Decoys([0.05], [2.0**k - 1]).failure, 0.1)
        for k in doublings
    ]
)
with_marginal = labels_needed(lambda n: 0.5**n + 0.05**n, 0.1)

# %% tags=["hide-input"]
page.check(
    "With 256 bits and four labels, a decoy is chosen as often as the exact sum says.",
    frequency_agrees(
        chose_decoy.sum(), repeats, Decoys([0.05], [255]).failure(4)
    ),
    wrong=frequency_agrees(
        chose_decoy.sum(), repeats, Decoys([0.5], [255]).failure(4)
    ),
)
occam = np.array([occam_labels(2.0**k + 2, 0.1, 0.1) for k in doublings])
page.table(
    "limits-decoys",
    [
        {
            "Bits $d$": f"$2^{{{k}}}$",
            "Enough with $P(X)$": with_marginal,
            "Necessary without": int(needed),
            "Enough without": int(bound),
        }
        for k, needed, bound in zip(doublings, without, occam, strict=True)
    ],
    caption=r"Labels for error 0.05 with $P(X)$ and 0.1 without it, at $\delta=0.1$. The supervised "
    r"need lies between an exact lower bound and the union bound $(\ln |H| + \ln(1/\delta))/0.1$. "
    r"Both grow as $\ln d$.",
)

# %% tags=["remove-input"]
growth = np.diff(without) / np.diff(doublings)
page.claim(
    "mey/theorem-1",
    r"For a finite class with both constants, knowing $P(X)$ saves at most a factor $O(\ln \lvert H \rvert)$.",
    illustrated_if(
        at_most(without, occam) and agree(growth[-3:], growth[-1], rtol=0.3)
    ),
    evidence=f"With $d$ bits the saving grows as $\\ln d$, from at least "
    f"{without[0] / with_marginal:.1f} times at $d=4$ to at least {without[-1] / with_marginal:.1f} "
    "times at $d=2^{64}$. The hidden constant is not stated, so the bound itself cannot be tested.",
)

# %% [markdown]
# Break the finiteness of $H$, and the factor has no limit. That is the next chapter's first example.
#
# ## When every labelling is allowed, not even that
#
# ```{prf:theorem} No saving: Golovnev, Pál and Szörényi, the survey's Theorem 2
# :label: limits-all-labellings
# Let the domain be finite, and let $H$ hold all of its labellings. Any supervised learner with no
# training error has $n_{\mathrm{SL}}(2\epsilon, 2\delta) \le n_{\mathrm{SSL}}(\epsilon, \delta)$.
# ```
#
# Draw the target at random. Then nothing can be inferred about a point that has not been seen. The
# cleverest learner tosses a coin there, and the most foolish is always wrong. Whenever the foolish
# one errs on more than $2\epsilon$, the clever one errs on more than $\epsilon$ at least half the
# time. That is the whole proof, and it explains both factors of two. On equally likely points, both
# failure probabilities are finite sums.

# %%
settings = list(
    product([4, 8, 12, 20], [0.05, 0.1, 0.15, 0.2], [0.01, 0.05, 0.2])
)


def needs(failure, cells, epsilon, delta):
    return labels_needed(partial(failure, cells, epsilon=epsilon), delta)


clever = np.array(
    [needs(occupancy.best_failure, *setting) for setting in settings]
)
foolish = np.array(
    [
        needs(occupancy.consistent_failure, k, 2 * e, 2 * p)
        for k, e, p in settings
    ]
)
undoubled = np.array(
    [needs(occupancy.consistent_failure, *setting) for setting in settings]
)

# %% tags=["hide-input"]
seen = (rng.integers(20, size=(repeats, 30, 1)) == np.arange(20)).any(axis=1)
too_wrong = ((~seen & (rng.random(seen.shape) < 0.5)).sum(axis=1) > 2).sum()
page.check(
    "On 20 points with 30 labels, a simulated coin-tossing learner fails as often as the sum says.",
    frequency_agrees(too_wrong, repeats, occupancy.best_failure(20, 30, 0.1)),
    wrong=frequency_agrees(
        too_wrong, repeats, occupancy.consistent_failure(20, 30, 0.1)
    ),
)
figure, axes = plots.panels(height=3.0)
axes.axline((0, 0), slope=1, color=Colour.REFERENCE, lw=1)
axes.plot(
    clever,
    undoubled,
    "x",
    color=Colour.HARMED,
    label=r"held to $(\epsilon,\delta)$",
)
axes.plot(
    clever,
    foolish,
    "o",
    color=Colour.SUPERVISED,
    label=r"allowed $(2\epsilon,2\delta)$",
)
axes.set(
    xlabel="labels for the best learner that knows $P(X)$",
    ylabel="labels for the worst",
)
axes.legend(title="Worst learner with no training error", alignment="left")
page.figure(
    "limits-finite-domain",
    figure,
    caption="With both tolerances doubled, the worst learner needs no more labels than the best. "
    f"Exact values for {len(settings)} settings: 4 to 20 points, $\\epsilon$ from 0.05 to 0.2 and "
    "$\\delta$ from 0.01 to 0.2.",
    alt="A scatter plot with a diagonal. Every dot lies on or below it, and every cross above it.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-2",
    "When every labelling of a finite domain is allowed, any consistent learner matches the best "
    r"semi-supervised one, once $\epsilon$ and $\delta$ are doubled.",
    judge(at_most(foolish, clever)),
    evidence=f"It fails in {(foolish > clever).sum()} of {len(settings)} exact settings, and without "
    f"the doubling in {(undoubled > clever).sum()}.",
)
page.say(
    "Now forbid most labellings. If $P(X)$ shows that the 20 points form two equal clusters with one "
    "label each, only two labels are unknown. At $\\epsilon=0.1$ and $\\delta=0.05$, the need falls "
    f"from {needs(occupancy.best_failure, 20, 0.1, 0.05)} labels to "
    f"{needs(occupancy.best_failure, 2, 0.1, 0.05)}."
)

# %% [markdown]
# ## Summary
#
# | Unlabelled data cannot… | so long as… | The way out |
# |---|---|---|
# | move the posterior | the priors are independent | a prior that links them |
# | add Fisher information | the model leaves $P(X)$ free | a generative model |
# | reveal the mechanism | the features cause the label | anticausal problems |
# | guarantee a gain | the loss decreases in the margin | squared loss, or likelihood |
# | improve the rate on a manifold | the target is smooth in space | smoothness along the manifold only |
# | save more than a constant | the class has finite VC dimension | infinite classes, or assumptions |
#
# The sources, in order, are {cite:t}`seeger2000`, {cite:t}`zhang2000`, {cite:t}`scholkopf2012`,
# {cite:t}`krijthe2018`, {cite:t}`lafferty2007`, {cite:t}`bendavid2008`, {cite:t}`darnstadt2013` and
# {cite:t}`golovnev2019`.
#
# ## Exercises
#
# ```{exercise} Derive: the price of a missing label
# :label: limits-missing
# For the mixture $X \sim N(Y\theta, 1)$, show that
# $I_{\mathrm{unlab}} = 1 - E[X^2 \operatorname{sech}^2(\theta X)]$.
# ```

# %% [markdown]
# ```{solution-start} limits-missing
# :class: dropdown
# ```
# The labelled score is $YX - \theta$, with variance 1. The unlabelled score is its mean given $X$,
# because $E[Y \mid X] = \tanh(\theta X)$. By the law of total variance, the two informations differ by
# $E[\operatorname{Var}(YX \mid X)] = E[X^2 (1 - \tanh^2(\theta X))]$. The loss comes from the points
# whose label is in doubt.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: when does the island sink?
# :label: limits-island
# In the `MarginProblem` with the squared loss, multiply `hidden` by 0.1, 0.2, …, 1. Set
# `least_scale` to the least factor at which some rule on the grid has a guaranteed gain above
# $10^{-9}$. Why do small factors fail?
# ```

# %% [markdown]
# ```{solution-start} limits-island
# :class: dropdown
# ```
# Between $-1$ and $1$ the squared loss is decreasing in the margin, so {prf:ref}`limits-unsafe`
# applies. A safe gain needs supervised scores beyond that range.


# %%
def best_guarantee(scale):
    game = MarginProblem(shown, [1, 1, -1, -1], scale * hidden, loss="squared")
    return game.guaranteed_gain(game.supervised + offsets).max()


least_scale = next(
    tenths / 10 for tenths in range(1, 11) if best_guarantee(tenths / 10) > 1e-9
)
least_scale

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: pow(7, round(10 * least_scale), 101) == 41)

# %% [markdown]
# ```{exercise} Extend: learn the noise as well
# :label: limits-noise
# Let $X \sim N(Y, s^2)$, where the mean is known and $s$ is not. Set `noise_worth` to
# $I_{\mathrm{unlab}} / I_{\mathrm{lab}}$ for the parameter $s$, at $s = 1$, using
# `information.fisher_information`.
# ```

# %% [markdown]
# ```{solution-start} limits-noise
# :class: dropdown
# ```
# The density need not be normalised.

# %%
about_noise = information.fisher_information(
    lambda x, y, s: -((x - y) ** 2) / (2 * s**2), 1.0
)
noise_worth = about_noise.unlabelled / about_noise.labelled
round(noise_worth, 3)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: pow(7, round(100 * noise_worth), 101) == 53)
