# %% [markdown]
# # What can unlabelled data do without assumptions?
#
# The {doc}`impossibility results <impossibility>` say that $P(X)$ need not tell us anything about
# $P(Y \mid X)$. Yet risk is an average over $P(X)$, so the marginal does tell us which mistakes are expensive.
# This chapter follows §3 of {cite:t}`mey2022` through two methods that use nothing more. Both work on a
# finite feature space here, where every quantity can be computed exactly. There are $n$ labelled and $m$
# unlabelled examples.
#
# ```{admonition} Objectives
# - Split the variance of a fitted model into the part that the marginal can remove and the part that it cannot.
# - Choose among hypotheses that fit the labels by measuring their disagreement on unlabelled data.
# - Explain why both methods improve a constant and leave the rate alone.
# ```

# %% tags=["parameters"]
repeats = 2000  # [1000, 1e4] repetitions of each simulation
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from itertools import combinations

import numpy as np
from scipy.special import expit, softmax

from sslgen import page, plots
from sslgen.claims import (
    agree,
    at_most,
    frequency_at_most,
    illustrated_if,
    judge,
)
from sslgen.plots import Colour
from sslgen.survey.reweighting import FiniteLogistic
from sslgen.survey.version_space import (
    centre,
    centre_risk_bound,
    disagreement,
    intervals,
)

rng = np.random.default_rng(seed)

# %% [markdown]
# ## Reweighting by the marginal
#
# A labelled sample is unrepresentative in two ways: some inputs turn up too often, and the labels at each
# input are noisy. If we know $P(X)$ we can undo the first. Pollsters do this when they weight respondents
# to match a census. Here two equally common groups answer yes with probabilities 0.1 and 0.9, and we
# estimate the overall share from 100 answers.

# %%
group_sizes = rng.multinomial(100, [0.5, 0.5], size=repeats)
yes = rng.binomial(group_sizes, [0.1, 0.9])
plain = yes.sum(axis=1) / 100
weighted = (yes / group_sizes) @ [0.5, 0.5]

# %% tags=["remove-input"]
page.say(
    f"The plain average has a standard deviation of {plain.std():.3f}, and the weighted one "
    f"{weighted.std():.3f}. Had both groups answered alike, their sizes would not have mattered."
)

# %% [markdown]
# The same weights apply to any model $p(y \mid x, \theta)$ with loss $\ell = -\ln p(y \mid x, \theta)$. If the
# input $x$ occurs $n_x$ times among the labelled examples, the supervised fit minimises the plain sum of
# losses (Eq. 7), and the reweighted fit is
#
# $$
# \theta^{\mathrm{SSL}} = \arg\min_\theta \sum_{i=1}^n \frac{P(x_i)}{n_{x_i}} \, \ell(x_i, y_i \mid \theta). \tag{8}
# $$
#
# ```{prf:theorem} Variance after reweighting: Sokolovska, Cappé and Yvon, the survey's Theorem 5
# :label: reweighting-variance
# Assume that the feature space is finite, that $P(X)$ is known, and that the expected loss is smooth with a
# unique minimiser $\theta^*$. At $\theta^*$, let $J = \mathbb{E}[\nabla^2 \ell]$, let
# $I = \mathbb{E}[\nabla \ell \, \nabla \ell^\top]$ and let $H = \mathbb{E}[\operatorname{Cov}(\nabla \ell \mid X)]$. As $n \to \infty$,
#
# $$
# \begin{aligned}
# \sqrt{n} \, (\theta^{\mathrm{SL}} - \theta^*) &\to \mathcal{N}(0, J^{-1} I J^{-1}), \\
# \sqrt{n} \, (\theta^{\mathrm{SSL}} - \theta^*) &\to \mathcal{N}(0, J^{-1} H J^{-1}).
# \end{aligned}
# $$
# ```
#
# The result is due to {cite:t}`sokolovska2008`, as reported by the survey. We keep its letters, so in this
# section alone $H$ is a matrix and not a class.
#
# ```{prf:proof}
# We give the idea. To first order, either fit misses $\theta^*$ by $-J^{-1}$ times its weighted average of
# gradients. Write each gradient as $g(x) = \mathbb{E}[\nabla \ell \mid X = x]$ plus label noise. The law of total
# variance gives $I = H + \operatorname{Cov} g(X)$. Under the weights of Eq. 8 the $g$ terms add up to
# $\sum_x P(x) g(x)$, which is exactly zero at $\theta^*$. Only the noise is left, and its covariance is $H$.
# ```
#
# So reweighting never raises the limiting variance, and it lowers it just when $g$ is not zero everywhere.
# A correct model is at its best at every $x$ separately, and then $g = 0$. **The marginal helps only a
# wrong model**, which has to trade errors at one input against errors at another.
#
# We fit logistic regression on five points, once to probabilities that no logistic curve can follow and once to
# the curve that comes closest to them.

# %%
features = np.column_stack([np.ones(5), np.linspace(-1, 1, 5)])
five_masses = np.array([0.15, 0.25, 0.2, 0.25, 0.15])
wrong_model = FiniteLogistic(features, five_masses, [0.05, 0.1, 0.9, 0.95, 0.4])
right_model = FiniteLogistic(
    features, five_masses, expit(features @ wrong_model.best)
)


# %% tags=["hide-input"]
def scaled_errors(problem, size):
    """n times the squared error of the supervised and the reweighted fit, in each sample."""
    fits = problem.simulate(size, repeats=repeats, rng=rng)
    return size * (
        (np.array([fits.supervised, fits.reweighted]) - problem.best) ** 2
    ).sum(axis=2)


def limiting_traces(problem):
    limit = problem.asymptotic_covariances()
    return np.array([limit.supervised.trace(), limit.reweighted.trace()])


sizes = [200, 500, 2000, 10_000, 100_000]
errors = np.array(
    [
        [scaled_errors(p, size) for size in sizes]
        for p in (wrong_model, right_model)
    ]
)
observed, spread = errors.mean(axis=-1), errors.std(axis=-1) / np.sqrt(repeats)
limits = np.array([limiting_traces(wrong_model), limiting_traces(right_model)])

figure, axes = plots.panels(2, sharey=True)
for model, title in enumerate(["Wrong model", "Correct model"]):
    for fit, (name, colour) in enumerate(
        [
            ("supervised", Colour.SUPERVISED),
            ("reweighted", Colour.SEMI_SUPERVISED),
        ]
    ):
        axes[model].axhline(
            limits[model, fit], color=colour, linewidth=3 - 1.7 * fit
        )
        plots.draw_estimate(
            axes[model],
            np.multiply(sizes, 1.1**fit),
            observed[model, :, fit],
            spread[model, :, fit],
            color=colour,
            label=name,
        )
    axes[model].set(title=title, xscale="log", xlabel="labelled examples $n$")
axes[0].set(ylabel=r"$n \, \|\theta - \theta^*\|^2$", ylim=(0, None))
axes[1].legend(loc="lower right")
page.figure(
    "reweighting-limits",
    figure,
    caption="Reweighting lowers the variance of a wrong model, and does nothing for a correct one. Lines are the "
    f"traces of the limits in Theorem 5. Points are means of {repeats:,} samples, with bars of two standard errors.",
    alt="Two panels of scaled squared error against sample size. In the first, reweighted points settle on a "
    "lower line than supervised points. In the second, both settle on one line.",
)

# %% tags=["hide-input"]
near_limit = agree(observed[:, -1], limits, stderr=spread[:, -1])
page.check(
    "At $n = 10^5$, all four simulated variances match their limits.",
    near_limit,
    wrong=agree(observed[:, -1], limits[:, :1], stderr=spread[:, -1]),
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-5",
    "Reweighting by the true marginal changes the limiting covariance from $J^{-1}IJ^{-1}$ to "
    "$J^{-1}HJ^{-1}$, which is smaller only if the model is wrong.",
    illustrated_if(near_limit and limits[0, 1] < limits[0, 0]),
    evidence=f"For a wrong logistic model the traces tend to {limits[0, 0]:.2f} and {limits[0, 1]:.2f}; "
    f"at $n = 10^5$ we measure {observed[0, -1, 0]:.2f} ± {spread[0, -1, 0]:.2f} and "
    f"{observed[0, -1, 1]:.2f} ± {spread[0, -1, 1]:.2f}. For a correct model both are {limits[1, 0]:.2f}. "
    "We do not test the further statement that no estimator does better.",
)

# %% [markdown]
# ### When the marginal is wrong
#
# The gain is a constant factor on an error that shrinks like $1/n$. If the unlabelled data comes from another
# population, the reweighted fit converges to the best model for *that* population, and its error stops shrinking.

# %%
other_population = FiniteLogistic(
    features, [0.25, 0.25, 0.2, 0.2, 0.1], wrong_model.positive
)
squared_bias = np.sum((other_population.best - wrong_model.best) ** 2)

# %% tags=["remove-input"]
page.say(
    f"Moving a tenth of the mass leaves a squared error of {squared_bias:.2f} however many labels we collect. "
    f"That outweighs the saving in variance from about $n = {(limits[0, 0] - limits[0, 1]) / squared_bias:.0f}$ "
    "onwards. The method assumes nothing about the labels, but it does assume that both samples share a marginal."
)

# %% [markdown]
# ## The centre of the version space
#
# Now assume that the labels come without noise from some $h_0$ in our class. The *version space* $H_0$ holds
# the hypotheses that fit the labelled examples. The labels cannot tell its members apart, but unlabelled
# data can say how far apart they are:
#
# $$
# d(f, g) = P(f(X) \ne g(X)). \tag{14}
# $$
#
# Its estimate $\hat d$ is the share of the $m$ unlabelled examples on which $f$ and $g$ differ (Eq. 15). The risk of
# $h$ is $d(h, h_0)$, and all we know of $h_0$ is that it lies in $H_0$. The cautious choice is to stand in the middle:
#
# $$
# h^{\mathrm{SSL}} = \arg\min_{h \in H_0} \max_{g \in H_0} \hat d(h, g). \tag{17}
# $$
#
# Take the intervals on the points 0 to 11, of which the higher are the more common. Point 5 is labelled
# positive, and points 1 and 11 negative. With $P(X)$ known, these are the points that the centre calls positive.

# %%
rules = intervals(12)
marginal = np.arange(1, 13) / 78
fitting = rules[(rules[:, [1, 5, 11]] == [False, True, False]).all(axis=1)]
distances = (fitting[:, None] != fitting) @ marginal
middle = distances.max(axis=1).argmin()
np.flatnonzero(fitting[middle])

# %% [markdown]
# ```{prf:theorem} Risk of the centre: Kääriäinen, the survey's Eq. 16, corrected, and Eq. 18
# :label: centre-risk
# Assume that $h_0$ is in the class. Every $h$ in $H_0$ has
#
# $$
# R(h) \le \max_{g \in H_0} \hat d(h, g) + \max_{f, g \in H_0} (d - \hat d)(f, g). \tag{16}
# $$
#
# Let $\mathcal{G}$ hold the indicators of $f(x) \ne g(x)$ for $f, g \in H_0$, and let
# $\operatorname{empRad}(\mathcal{G}) = \mathbb{E}_s \max_{u \in \mathcal{G}} \frac{2}{m} \sum_i s_i u(x_i)$ for random signs $s_i$.
# This *Rademacher complexity* measures how well $\mathcal{G}$ can match pure noise.
# With probability at least $1 - \delta$ over the unlabelled sample,
#
# $$
# \begin{aligned}
# R(h^{\mathrm{SSL}}) \le{}& \min_{h \in H_0} \max_{g \in H_0} \hat d(h, g) \\
# &+ \operatorname{empRad}(\mathcal{G}) + 3 \sqrt{\frac{\ln(2/\delta)}{2m}}.
# \end{aligned} \tag{18}
# $$
# ```
#
# The bound is from {cite:t}`kaariainen2005`, as reported by the survey. The survey leaves the scaling of
# $\operatorname{empRad}$ unstated, and we use the one that the proof needs.
#
# ```{prf:proof}
# Write $R(h) = \hat d(h, h_0) + (d - \hat d)(h, h_0)$, and replace each term by its largest value over $H_0$.
# That is Eq. 16. The set $H_0$ depends only on the labelled sample, so the usual Rademacher bound applies to the
# second term, and gives Eq. 18.
# ```
#
# As $m$ grows, the bound falls to the *radius* of $H_0$, the distance from its centre to its furthest member. Any
# other member has a risk of at most the *diameter*, the largest distance between two members, and the triangle
# inequality makes that at most twice the radius. To see how much of this factor
# of two is real, we try every set of three labelled points and every target. The supervised rival is the
# shortest interval that fits.

# %%
cases = []
for points in combinations(range(12), 3):
    for labels in np.unique(rules[:, points], axis=0):
        space = rules[(rules[:, points] == labels).all(axis=1)]
        worst_risks = ((space[:, None] != space) @ marginal).max(axis=1)
        found = centre(space, marginal)
        shortest = space.sum(axis=1).argmin()
        cases.append(
            [
                found.radius,
                found.diameter,
                *worst_risks[[found.index, shortest]],
                worst_risks.min(),
            ]
        )
radius, diameter, centre_worst, shortest_worst, least_worst = np.transpose(
    cases
)

# %% tags=["hide-input"]
page.check(
    "In every version space, no hypothesis that fits has a lower worst-case risk than the centre.",
    agree([centre_worst, radius], least_worst, atol=1e-12),
    wrong=agree(shortest_worst, least_worst, atol=1e-12),
)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2)
for row, rule in enumerate(fitting):
    ends = np.flatnonzero(rule)[[0, -1]] + np.array([-0.4, 0.4])
    colour = Colour.SUPERVISED if rule.sum() == 1 else Colour.UNLABELLED
    name = (
        "centre" if row == middle else "shortest" if rule.sum() == 1 else None
    )
    left.plot(
        ends,
        [row, row],
        color=Colour.SEMI_SUPERVISED if row == middle else colour,
        linewidth=3,
        label=name,
    )
left.plot(
    [1, 11],
    [-2, -2],
    "_",
    color=Colour.NEGATIVE,
    markersize=10,
    markeredgewidth=2,
)
left.plot(
    [5], [-2], "+", color=Colour.POSITIVE, markersize=10, markeredgewidth=2
)
left.set(
    title="One version space",
    xlabel="point",
    yticks=[],
    xticks=range(12),
    ylim=(-3.5, 28),
)
left.legend(loc="upper center", ncols=2, borderpad=0)
right.plot(radius, shortest_worst, ".", color=Colour.SUPERVISED, markersize=2.5)
right.plot([0, 0.65], [0, 0.65], color=Colour.SEMI_SUPERVISED, label="no gain")
right.plot([0, 0.5], [0, 1], color=Colour.BOUND, label="factor of two")
right.set(
    title="Worst-case risk in all of them",
    xlabel="centre",
    ylabel="shortest interval",
)
right.legend()
page.figure(
    "version-space-centre",
    figure,
    caption="The centre gains at most a factor of two in the worst case. Left: the intervals that fit three labels. "
    f"Right: all {len(cases):,} version spaces that three labels on twelve points can leave, with $P(X)$ known.",
    alt="Left, a stack of intervals with the centre and the shortest marked. Right, a cloud of points between "
    "lines of slope one and two.",
)

# %% tags=["remove-input"]
ratios = shortest_worst[radius > 0] / radius[radius > 0]
target_risks = disagreement(fitting, marginal)[
    [middle, fitting.sum(axis=1).argmin()]
]
page.say(
    "The gain is in the worst case only. In the example on the left, the shortest interval beats the centre for "
    f"{np.sum(target_risks[1] < target_risks[0] - 1e-12)} of the {len(fitting)} possible targets."
)
page.claim(
    "mey/section-3.2-factor-two",
    "With the marginal known, the centre of the version space improves the worst-case risk by at most a factor of two.",
    judge(
        at_most(
            [radius, shortest_worst, diameter],
            [shortest_worst, diameter, 2 * radius],
            atol=1e-12,
        )
    ),
    evidence=f"Over {len(cases):,} version spaces, the factor runs from {ratios.min():.2f} to "
    f"{ratios.max():.2f}, with a median of {np.median(ratios):.2f}.",
)

# %% [markdown]
# ### With finitely many unlabelled examples
#
# We return to the example, estimate $d$ from $m$ unlabelled examples, and let the target be whichever member of
# $H_0$ is worst for the centre that results. The survey prints the remainder of Eq. 16 as $\hat d - d$, so we
# evaluate both signs.

# %%
unlabelled_sizes, draws, delta = [10, 30, 100, 300, 1000, 10_000], 100, 0.05
trials = []
for size in unlabelled_sizes:
    for counts in rng.multinomial(size, marginal, size=draws):
        found = centre(fitting, counts)
        remainder = distances - disagreement(fitting, counts)
        bound = centre_risk_bound(fitting, counts, delta, rng=rng)
        trials.append(
            [
                distances[found.index].max(),
                found.radius,
                remainder.max(),
                -remainder.min(),
                bound,
            ]
        )
risk, estimated_radius, remainder, printed_remainder, bound = np.transpose(
    trials
).reshape(5, -1, draws)

# %% tags=["hide-input"]
covered = frequency_at_most((risk > bound).sum(axis=1), draws, delta)
page.check(
    r"Eq. 18 fails no more often than $\delta$ allows, at every $m$.",
    covered,
    wrong=frequency_at_most(
        (risk > estimated_radius + 1e-12).sum(axis=1), draws, delta
    ),
)
figure, axes = plots.panels()
axes.plot(
    unlabelled_sizes, bound.mean(axis=1), color=Colour.BOUND, label="Eq. 18"
)
axes.axhline(
    distances.max(),
    color=Colour.SUPERVISED,
    label="diameter: holds for any rule that fits",
)
axes.axhline(distances[middle].max(), color=Colour.ORACLE, label="radius")
plots.draw_estimate(
    axes,
    unlabelled_sizes,
    risk.mean(axis=1),
    risk.std(axis=1) / np.sqrt(draws),
    color=Colour.SEMI_SUPERVISED,
    label="worst-case risk of the empirical centre",
)
axes.set(
    xscale="log",
    xlabel="unlabelled examples $m$",
    ylabel="risk",
    ylim=(0, None),
)
axes.legend()
page.figure(
    "centre-bound",
    figure,
    caption="The centre is found long before the bound can vouch for it. "
    rf"Means of {draws} unlabelled samples with $\delta = {delta}$; bars are two standard errors.",
    alt="The bound falls from above two towards the radius as the sample grows, while the measured risk lies "
    "close to the radius throughout.",
)

# %% tags=["remove-input"]
printed_misses = risk > estimated_radius + printed_remainder + 1e-12
corrected_misses = risk > estimated_radius + remainder + 1e-12
mean_bound = bound.mean(axis=1)
page.claim(
    "mey/equation-16",
    "The risk of a hypothesis that fits is at most its largest estimated disagreement, plus the largest "
    r"error of that estimate. The error must be $d - \hat d$, not $\hat d - d$.",
    judge(not printed_misses.any(), not corrected_misses.any()),
    evidence=f"In {risk.size} samples the printed sign fails {printed_misses.sum()} times, and the corrected "
    f"sign {corrected_misses.sum()} times. Eq. 18 is unaffected, since it bounds either sign.",
)
page.claim(
    "mey/equation-18",
    "With high probability, the risk of the empirical centre is at most the empirical radius plus a term that "
    "vanishes as the unlabelled sample grows.",
    judge(covered),
    evidence=f"It fails in {np.sum(risk > bound)} of {risk.size} samples. On the sizes tried it is vacuous up to "
    f"$m = {np.max(np.extract(mean_bound > 1, unlabelled_sizes)):,}$, and first beats the diameter at "
    f"$m = {np.min(np.extract(mean_bound < distances.max(), unlabelled_sizes)):,}$.",
)

# %% [markdown]
# ### When the target is not in the class
#
# The radius is computed without looking at a single further label, so it cannot notice that the class is
# wrong. This target fits the same three labels, but it is not an interval.

# %%
stranger = np.isin(np.arange(12), [0, 2, 3, 5, 10])
stranger_risk = (fitting[middle] != stranger) @ marginal

# %% tags=["remove-input"]
page.say(
    f"The centre's risk is now {stranger_risk:.2f}, although the radius promises at most "
    f"{distances[middle].max():.2f}."
)

# %% [markdown]
# ## Bounds without a perfect hypothesis
#
# With noisy labels there is no $h_0$ to measure distances from. Any classifier whose risk we can bound will
# do in its place. A good anchor is a *Gibbs classifier* $G$, which draws a fresh hypothesis from a distribution
# $q$ for each prediction, because its risk has {doc}`good bounds <transductive_bounds>`, called PAC-Bayesian.
#
# ```{prf:proposition} Borrowing a bound: §3.2.2
# :label: gibbs-anchor
# For any distribution of $(X, Y)$, any $q$ and any classifier $f$,
#
# $$
# R(f) \le R(G) + \mathbb{E}_{g \sim q} \, d(f, g).
# $$
# ```
#
# ```{prf:proof}
# Where $f$ is wrong, either $g$ is wrong too or the two disagree. Average over the data and over $g$.
# ```
#
# The last term needs no labels. We test every interval $f$ on random problems with arbitrary label noise, where $q$
# favours the intervals that make few errors on 30 labels.

# %%
positive = rng.beta(0.3, 0.3, size=(repeats, 12))
seen = rng.multinomial(30, marginal, size=repeats)
seen_positive = rng.binomial(seen, positive)
q = softmax(
    -(seen_positive @ ~rules.T + (seen - seen_positive) @ rules.T), axis=1
)
risks = (positive * marginal) @ ~rules.T + ((1 - positive) * marginal) @ rules.T
gibbs_risk = (q * risks).sum(axis=1, keepdims=True)
to_gibbs = q @ disagreement(rules, marginal)

# %% tags=["hide-input"]
anchored = at_most(risks, gibbs_risk + to_gibbs, atol=1e-12)
page.check(
    "No interval exceeds the borrowed bound on any problem.",
    anchored,
    wrong=at_most(risks, gibbs_risk + to_gibbs / 2, atol=1e-12),
)

# %% tags=["remove-input"]
favourite = np.arange(repeats), q.argmax(axis=1)
page.claim(
    "mey/section-3.2.2",
    "A classifier's risk is at most that of a randomised classifier plus their disagreement.",
    judge(anchored),
    evidence=f"We tried {risks.size:,} pairs of a problem and an interval. For the interval with the fewest "
    f"training errors, the mean risk is {risks[favourite].mean():.2f} and the mean bound is "
    f"{(gibbs_risk + to_gibbs)[favourite].mean():.2f}.",
)

# %% [markdown]
# This certifies a classifier, but it does not produce a better one.
#
# ## Summary
#
# - Reweighting removes the variance that comes from an unrepresentative sample of inputs. Only a wrong model has any in the limit.
# - The centre of the version space has the least worst-case risk of the hypotheses that fit, and gains at most a factor of two.
# - Disagreement on unlabelled data carries a bound from one classifier to another, even with noisy labels.
# - None of these changes how fast the error falls with $n$. A {doc}`weak assumption <weak_assumptions>` buys a
#   better constant, and it takes a {doc}`strong one <strong_assumptions>` to change the rate.
#
# `MarginalReweighting` and `VersionSpaceCentre` in `sslgen.learners` apply the two methods to your own data.
#
# ## Exercises
#
# ```{exercise} Derive: an estimated marginal
# :label: reweighting-finite-pool
# Replace $P(x)$ in Eq. 8 by the share of $x$ among all $n + m$ inputs. What takes the place of $H$ in
# {prf:ref}`reweighting-variance` when $m/n$ is held fixed? How many unlabelled examples give 90% of the gain?
# ```

# %% [markdown]
# ```{solution-start} reweighting-finite-pool
# :class: dropdown
# ```
# The $g$ terms now add up to the mean of $g(X)$ over $n + m$ inputs, whose covariance is $(I - H)/(n + m)$. The label noise
# is uncorrelated with it and unchanged to first order. So $H$ becomes
#
# $$
# H + \frac{n}{n + m} (I - H),
# $$
#
# and $m = 9n$ gives 90% of the gain.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: less noise, more gain
# :label: reweighting-less-noise
# Keep `features` and `five_masses`, and let $P(Y = 1 \mid x)$ be $(e, e, 1 - e, 1 - e, e)$. Set `variance_ratios` to the
# supervised trace over the reweighted trace for $e = 0.3$, $0.1$ and $0.01$, using the method `asymptotic_covariances`
# of `FiniteLogistic`. Is there a limit to the gain?
# ```

# %% [markdown]
# ```{solution-start} reweighting-less-noise
# :class: dropdown
# ```
# There is none. $H$ is proportional to $e(1 - e)$, while the misfit in $I - H$ remains as $e \to 0$.

# %%
variance_ratios = []
for e in (0.3, 0.1, 0.01):
    noisy = FiniteLogistic(features, five_masses, [e, e, 1 - e, 1 - e, e])
    both = noisy.asymptotic_covariances()
    variance_ratios.append(both.supervised.trace() / both.reweighted.trace())
np.round(variance_ratios, 1)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: abs(np.dot(variance_ratios, [9, 4, 1]) - 42.57) < 0.1)

# %% [markdown]
# ```{exercise} Extend: a centre outside the class
# :label: centre-outside-class
# Let the version space be the twelve hypotheses that each call exactly one point positive, under a uniform marginal.
# Search all $2^{12}$ labellings, and set `outside_radius` to the least worst-case risk that any of them has. Compare it with the
# radius. Can leaving the class beat half the diameter?
# ```

# %% [markdown]
# ```{solution-start} centre-outside-class
# :class: dropdown
# ```
# Any two of the hypotheses differ on two points, so the radius equals the diameter. The rule that calls every point negative
# halves it. Nothing can do better, because the triangle inequality holds for rules outside the class too.

# %%
from sslgen.survey.safety import all_labellings

singletons = np.eye(12, dtype=bool)
outside_radius = (
    (all_labellings(12)[:, None] != singletons).mean(axis=2).max(axis=1).min()
)
float(outside_radius), centre(singletons, np.ones(12)).radius

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: pow(7, round(120 * outside_radius), 101) == 65)
