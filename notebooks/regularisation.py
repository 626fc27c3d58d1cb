# %% [markdown]
# # Can a penalty rescue a hard problem?
#
# When the classes overlap heavily, {doc}`pseudo-labelling raises the gen-error <main_theorem>`. The usual cure for a
# large gap between training and test loss is to penalise large parameters. Does it work when the gap comes from wrong
# labels, and what exactly does it cure?
#
# ```{admonition} Objectives
# - Prove that a ridge penalty rescales every round's parameter and gen-error by one factor.
# - Explain why it changes no prediction.
# - Find the penalty that minimises the population risk, and say why a larger one is worse.
# ```
#
# This chapter tests Theorem 4 of {cite:t}`he2022`, from §5 and Appendix H, with Figs. 7 and 8. The parameters below set
# the section *The check*, and {numref}`penalty-trade-off`. The default is the paper's hard problem.

# %% tags=["parameters"]
sigma = 3.0  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [1, 1e5] unlabelled examples in each round
l2 = 0.5  # [0, 100] weight λ of the penalty on θ
rounds = 10  # [1, 50] rounds of pseudo-labelling
runs = 4000  # [1000, 1e5] simulated repetitions
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, judge
from sslgen.plots import Colour, mixture

rng = np.random.default_rng(seed)

# %% [markdown]
# ## Why it might work
#
# The student's mean is signal plus an echo of its teacher, and the echo has length $2\sigma\varphi(\alpha/\sigma)$. For large
# $\sigma$ that is about $0.8\,\sigma$, while the true $\mu$ has length 1. The student believes that the classes are much further
# apart than they are. A penalty on its length attacks just this fault.
#
# ## The theorem
#
# Add $\frac\lambda2\lVert\theta\rVert^2$ to the objective of every round. The penalty only steers the fit: we still report the
# training loss, the risk and the gen-error without it.
#
# ```{prf:theorem} Gen-error with a penalty: the paper's Theorem 4
# :label: penalty-theorem
# For any $\sigma>0$, $\lambda\ge0$ and $d$, the penalised procedure has $\theta^{\mathrm{reg}}_t=\theta_t/(1+\sigma^2\lambda)$, and
#
# $$
# \mathrm{gen}^{\mathrm{reg}}_t=\frac{\mathrm{gen}_t}{1+\sigma^2\lambda}. \tag{15}
# $$
# ```
#
# ```{prf:proof}
# *Step 1: one fit.* Let $\bar V$ be the mean of the folded training points. Up to a constant, the objective is
# $\lVert\theta-\bar V\rVert^2/(2\sigma^2)+\lambda\lVert\theta\rVert^2/2$. Its gradient vanishes at $\theta=s\bar V$, where $s=1/(1+\sigma^2\lambda)$.
#
# *Step 2: the same pseudo-labels.* A positive factor does not change $\operatorname{sgn}(\theta^\top x)$. So on the same data the two
# procedures label the first batch alike, and get the same $\bar V$. By induction they do so in every round.
#
# *Step 3: the gap.* By {doc}`the gap identity <gaussian_mixture>`, the gen-error is $\mathbb E[\theta^\top(\bar V-\mu)]/\sigma^2$. Here
# $\bar V$ is unchanged and $\theta$ is multiplied by $s$.
# ```
#
# The paper states this for $t\ge1$, and introduces it for large $m$. The proof needs neither condition: Eq. 15 is exact at
# any $m$, in round 0, and when the labels are reused.
#
# ## The check
#
# To test the theorem without assuming its first step, we minimise the penalised loss by gradient descent. We also measure
# the gap from its definition, for many runs at once.


# %%
def descend(folded, sigma, l2):
    theta = np.zeros_like(folded[:, 0])
    for _ in range(60):
        gradient = (theta - folded.mean(axis=1)) / sigma**2 + l2 * theta
        theta -= 0.5 * gradient
    return theta


def gap(theta, folded, sigma):
    risk = np.sum((theta - [1, 0]) ** 2, axis=1) + 2 * sigma**2
    training = np.sum((folded - theta[:, None]) ** 2, axis=2).mean(axis=1)
    return (risk - training) / (2 * sigma**2)


# %%
gaps, theta = [], None
for size in (5, 20, 20):  # n, then m twice
    # By symmetry, every label is +1.
    x = [1, 0] + 1.5 * rng.standard_normal((3000, size, 2))
    folded = x if theta is None else np.sign(x @ theta[..., None]) * x
    theta = descend(folded, sigma=1.5, l2=0.5)
    gaps.append(gap(theta, folded, sigma=1.5))
descended = simulation.estimate(np.transpose(gaps))
print(descended)

# %%
unpenalised = theory.gen_error(Setting(sigma=1.5, d=2, n=5, m=20), rounds=2)
(unpenalised / (1 + 1.5**2 * 0.5)).round(3)

# %% tags=["hide-input"]
rescales = agree(
    descended.mean, unpenalised / (1 + 1.5**2 * 0.5), stderr=descended.stderr
)
page.check(
    "Self-training by penalised gradient descent has the gen-error of Eq. 15.",
    rescales,
    wrong=agree(
        descended.mean, unpenalised / (1 + 0.5), stderr=descended.stderr
    ),
)

# %% [markdown]
# Next, at this page's parameters, we give the penalised and the plain procedure the same data by giving them the same seed.

# %%
setting = Setting(sigma=sigma, d=d, n=n, m=m, l2=l2)
penalised = simulation.sample_runs(setting, rounds, runs, rng=seed)
plain = simulation.sample_runs(replace(setting, l2=0), rounds, runs, rng=seed)

# %% tags=["hide-input"]
residual = simulation.estimate(
    penalised.gen_error - plain.gen_error / (1 + sigma**2 * l2)
)
wrong = simulation.estimate(
    penalised.gen_error - plain.gen_error / (1 + sigma**2 * l2) ** 2
)
page.check(
    r"In every round, the penalty divides the gen-error by $1+\sigma^2\lambda$.",
    agree(residual.mean, 0, stderr=residual.stderr, atol=1e-12),
    wrong=agree(wrong.mean, 0, stderr=wrong.stderr, atol=1e-12),
)

# %% tags=["remove-input"]
before, after = (
    simulation.estimate(each.gen_error[:, -1]) for each in (plain, penalised)
)
page.say(
    f"With {mixture.describe(setting)}, the divisor is {1 + sigma**2 * l2:.4g}. The gen-error of round "
    f"{rounds} is {before} without the penalty and {after} with it. The error rates are "
    f"{plain.error_rate[:, -1].mean():.2%} and {penalised.error_rate[:, -1].mean():.2%}."
)
page.claim(
    "he/theorem-4",
    r"A penalty $\lambda\lVert\theta\rVert^2/2$ divides the gen-error by $1+\sigma^2\lambda$.",
    judge(rescales),
    evidence=f"With $m$ as small as 20, gradient descent gives {descended[2]} in round 2, against "
    f"{unpenalised[2] / (1 + 1.5**2 * 0.5):.3f} from Eq. 15.",
)

# %% [markdown]
# ## The paper's experiments
#
# Return to $d=2$, $n=10$ and $m=1000$. At $\sigma=3$ even a modest $\lambda$ is multiplied by nine.

# %%
hard = Setting(sigma=3.0, d=2, n=10, m=1000)
family = [replace(hard, l2=weight) for weight in (0, 0.1, 0.5, 2)]
by_round = simulation.simulate_grid(family, rounds=10, runs=4000, rng=rng)
predicted = np.array([theory.gen_error(member, rounds=10) for member in family])

# %% tags=["hide-input"]
means, stderrs = np.swapaxes(
    [[each.gen_error.mean, each.gen_error.stderr] for each in by_round], 0, 1
)
figure, axes = plots.panels()
for k, colour in enumerate(plots.shades(Colour.GEN_ERROR, 4)):
    axes.plot(predicted[k], color=colour, label=rf"$\lambda={family[k].l2:g}$")
    plots.draw_estimate(axes, range(11), means[k], stderrs[k], color=colour)
mixture.label_rounds(axes, "gen-error")
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
page.figure(
    "penalty-by-round",
    figure,
    caption="A larger penalty scales the whole curve down, and the jump at round 1 with it. Lines are "
    f"theory and points are simulation. {mixture.describe(hard)}; 4,000 runs, with bars of two standard "
    "errors. As in Fig. 7 of the paper.",
    alt="Four curves of the same shape, each jumping at round 1 and then nearly flat. Each larger "
    "penalty lies below the last.",
    reproduces="he/figure-7",
)
page.check(
    "Simulation follows all four curves.",
    agree(means, predicted, stderr=stderrs),
    wrong=agree(
        means, predicted[0] / (1 + 3 * np.c_[[0, 0.1, 0.5, 2]]), stderr=stderrs
    ),
)

# %% tags=["remove-input"]
jumps = predicted[:, 1] - predicted[:, 0]
page.claim(
    "he/figure-7",
    r"At $\sigma=3$, a penalty reduces the rise in gen-error that pseudo-labelling causes.",
    judge(np.all(np.diff(jumps) < 0)),
    evidence=rf"The rise is {jumps[0]:.3f} at $\lambda=0$ and {jumps[-1]:.3f} at $\lambda=2$. Round 0 "
    f"shrinks too, so round 1 remains {predicted[-1, 1] / predicted[-1, 0]:.2f} times round 0 at every "
    r"$\lambda$.",
)

# %% [markdown]
# The factor depends on $\sigma^2\lambda$, so one penalty acts far more strongly on the hard problem than on the easy one.

# %% tags=["hide-input"]
weights, marked = np.linspace(0, 2, 101), [0, 0.1, 0.25, 0.5, 1, 1.5, 2]
figure, axes = plots.panels()
ends, rows = {}, []
for level, colour in zip(
    (0.6, 3.0), plots.shades(Colour.GEN_ERROR, 2), strict=True
):
    curve = theory.gen_error(replace(hard, sigma=level), 1)[1] / (
        1 + level**2 * weights
    )
    settings = [replace(hard, sigma=level, l2=weight) for weight in marked]
    points = [
        each.gen_error[1]
        for each in simulation.simulate_grid(settings, 1, 8000, rng)
    ]
    mean, stderr = np.transpose(
        [[point.mean, point.stderr] for point in points]
    )
    axes.plot(weights, curve, color=colour, label=rf"$\sigma={level:g}$")
    plots.draw_estimate(axes, marked, mean, stderr, color=colour)
    ends[level] = curve[0], curve[-1]
    rows.append([mean, stderr, curve[0] / (1 + level**2 * np.array(marked))])
axes.set(
    xlabel=r"penalty $\lambda$", ylabel="gen-error of round 1", ylim=(0, None)
)
axes.legend()
page.figure(
    "penalty-by-weight",
    figure,
    caption="The hard problem's gen-error collapses, and with a large enough penalty it falls below the "
    "easy problem's. Lines are Eq. 15 and points are simulation. $d=2$, $n=10$, $m=1000$; 8,000 runs, "
    "with bars of two standard errors. As in Fig. 8 of the paper.",
    alt="One curve falls steeply from 0.52, and crosses another that falls gently from 0.06.",
    reproduces="he/figure-8",
)

# %% tags=["remove-input"]
mean, stderr, expected = np.swapaxes(rows, 0, 1)
fall = {level: start - end for level, (start, end) in ends.items()}
page.claim(
    "he/figure-8",
    r"Simulation bears out Eq. 15, and the penalty does far more at $\sigma=3$ than at $\sigma=0.6$.",
    judge(agree(mean, expected, stderr=stderr) and fall[3.0] > 5 * fall[0.6]),
    evidence=rf"With $\lambda=2$, $\mathrm{{gen}}_1$ goes from {ends[3.0][0]:.3f} to {ends[3.0][1]:.3f} at "
    rf"$\sigma=3$, and from {ends[0.6][0]:.3f} to {ends[0.6][1]:.3f} at $\sigma=0.6$.",
)
wide, wide_penalised = (
    theory.gen_error(Setting(d=50, l2=weight), 1)[1] for weight in (0, 2)
)
page.claim(
    "he/section-5-decreases-in-lambda",
    r"The gen-error decreases as $\lambda$ increases.",
    judge(wide_penalised < wide, corrected=abs(wide_penalised) < abs(wide)),
    evidence=rf"Its size does. A negative gen-error rises towards zero: at $\sigma=0.6$ and $d=50$, "
    rf"$\lambda=2$ takes $\mathrm{{gen}}_1$ from ${wide:.3f}$ to ${wide_penalised:.3f}$.",
)

# %% [markdown]
# ## Why not an infinite penalty?
#
# That crossing should make you suspicious. The hard problem has not become easier than the easy one. As $\lambda\to\infty$ the
# parameter goes to zero, and a model that ignores its data has no gap at all. What we want is a small *risk*, which by Eq. 2
# is the training loss plus the gen-error. The penalty raises the first while it shrinks the second.
#
# ```{prf:proposition} The best penalty: our result
# :label: penalty-optimum
# The population risk of round $t$ is least at
#
# $$
# \lambda^*=\max\big(0,\ \mathrm{gen}_t/c_t\big),
# $$
#
# where $\mathrm{gen}_t$ and $c_t=\mathbb E[\theta_t^\top\mu]>0$ are taken without the penalty.
# ```
#
# ```{prf:proof}
# A folded test point is $\mathcal N(\mu,\sigma^2I)$, so the excess risk is $\mathbb E\lVert s\theta_t-\mu\rVert^2/(2\sigma^2)$. This is a
# parabola in $s$, least at $s=c_t/\mathbb E\lVert\theta_t\rVert^2$. By the gap identity,
# $\mathbb E\lVert\theta_t\rVert^2=c_t+\sigma^2\,\mathrm{gen}_t$. Now solve $1/s=1+\sigma^2\lambda$. If the answer is negative, the student is
# too short already, and $\lambda=0$ is best.
# ```
#
# So penalise in proportion to how much the training loss flatters.

# %%
best = theory.best_l2(setting, rounds=1)[1]
weights = np.geomspace(0.01, 1000, 61) / sigma**2
sweep = [replace(setting, l2=weight) for weight in weights]
risk = np.array([theory.excess_risk(each, rounds=1)[1] for each in sweep])
gen_error = np.array([theory.gen_error(each, rounds=1)[1] for each in sweep])

# %% tags=["hide-input"]
least, unshrunk = (
    theory.excess_risk(replace(setting, l2=weight), 1)[1]
    for weight in (best, 0)
)
figure, axes = plots.panels()
axes.axhline(0, color=Colour.REFERENCE, linewidth=1)
axes.plot(weights, risk, color=Colour.POPULATION_LOSS, label="population risk")
axes.plot(
    weights, risk - gen_error, color=Colour.TRAINING_LOSS, label="training loss"
)
axes.fill_between(
    weights,
    risk - gen_error,
    risk,
    color=Colour.GEN_ERROR,
    alpha=0.15,
    lw=0,
    label="gen-error",
)
if weights[0] < best < weights[-1]:
    axes.plot(best, least, "o", color=Colour.POPULATION_LOSS)
    axes.annotate(
        r"$\lambda^*$",
        (best, least),
        (0, 7),
        textcoords="offset points",
        ha="center",
    )
axes.set(
    xscale="log",
    xlabel=r"penalty $\lambda$",
    ylabel=r"loss above the risk of $\mu$ (nats)",
)
figure.legend(loc="outside upper center", ncols=3)
page.figure(
    "penalty-trade-off",
    figure,
    caption=rf"The gap closes as $\lambda$ grows, but the risk is least at $\lambda^*$ = {best:.3g}. There "
    f"it is {least:.3g} above that of $\\mu$, against {unshrunk:.3g} with no penalty and "
    f"{1 / (2 * sigma**2):.3g} with an infinite one. Exact theory for round 1 at "
    f"{mixture.describe(setting, omit='l2')}.",
    alt="Population risk and training loss against the penalty, on a logarithmic axis. The shaded "
    "gap between them closes towards the right.",
)

# %% tags=["hide-input"]
best_on_hard = theory.best_l2(hard, rounds=1)[1]
choices = {"none": 0, r"$\lambda^*$": best_on_hard, "very large": 100}
options = [replace(hard, l2=weight) for weight in choices.values()]
measured = [
    simulation.simulate_literal(each, 1, 4000, rng=seed) for each in options
]
floor = np.log(2) + np.log(2 * np.pi * np.e * hard.sigma**2)
excess = [
    simulation.Estimate(
        each.population_loss.mean[1] - floor, each.population_loss.stderr[1]
    )
    for each in measured
]
page.table(
    "penalty-three-choices",
    [
        {
            "Penalty": name,
            r"$\lambda$": f"{each.setting.l2:.3g}",
            "Gen-error": str(each.gen_error[1]),
            "Excess risk": str(above),
            "Error rate": f"{each.error_rate.mean[1]:.2%}",
        }
        for name, each, above in zip(choices, measured, excess, strict=True)
    ],
    caption="The smallest gen-error is not the smallest risk, and the error rate never moves. Round 1 at "
    f"{mixture.describe(hard)}; the same 4,000 literal runs in each row, with one standard error.",
)
expected = np.array([theory.excess_risk(each, 1)[1] for each in options])
mean, stderr = np.transpose([[each.mean, each.stderr] for each in excess])
page.check(
    "The literal simulator has the predicted risk at all three penalties.",
    agree(mean, expected, stderr=stderr),
    wrong=agree(
        mean,
        expected[0] * np.array([each.shrinkage for each in options]),
        stderr=stderr,
    ),
)

# %% tags=["hide-input"]
# The minimum is too flat to locate by eye, so test the slope in s, 2θᵀ(sθ − μ).
points = [1, 0] + 3 * rng.standard_normal((8000, 110, 2))
teachers, batches = points[:, :10].mean(axis=1), points[:, 10:]
students = np.mean(np.sign(batches @ teachers[..., None]) * batches, axis=1)


def flat_at(penalty):
    shrunk = students / (1 + 9 * penalty)
    slope = simulation.estimate(np.sum(students * (shrunk - [1, 0]), axis=1))
    return agree(slope.mean, 0, stderr=slope.stderr)


small_batch = replace(hard, m=100)
best_on_small = theory.best_l2(small_batch, rounds=1)[1]
page.check(
    r"At $\sigma=3$ and $m=100$, the simulated risk has zero slope at $\lambda^*$.",
    flat_at(best_on_small),
    wrong=flat_at(theory.gen_error(small_batch, 1)[1]),
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/best-penalty",
    r"The population risk is least at $\lambda^*=\max(0,\mathrm{gen}_t/\mathbb E[\theta_t^\top\mu])$.",
    judge(flat_at(best_on_small)),
    evidence=rf"At $\sigma=3$ and $m=100$ the formula gives {best_on_small:.2f} for round 1, and "
    f"over {len(students):,} runs the slope of the risk there is within sampling error of zero.",
)
training = expected - [theory.gen_error(each, 1)[1] for each in options]
page.claim(
    "he/section-5-trade-off",
    r"A larger $\lambda$ trades gen-error against training loss, so $\lambda\to\infty$ is not best.",
    judge(np.all(np.diff(training) > 0) and np.argmin(expected) == 1),
    evidence=rf"At $\sigma=3$ the excess risk of round 1 is {expected[0]:.3f} with no penalty, "
    rf"{expected[1]:.3f} at $\lambda={best_on_hard:.2f}$, and {expected[2]:.3f} at $\lambda=100$.",
)

# %% [markdown]
# So the penalty does rescue something. It turns an overconfident model into a cautious one, which describes the data better.
# It cannot correct one pseudo-label, because it never turns the boundary.
#
# That last fact is special to this model. In a neural network, weight decay changes the boundary as well as the confidence,
# and {doc}`the experiments on images <benchmark_data>` have to measure what it does.
#
# ## Summary
#
# - A ridge penalty divides every $\theta_t$ and every $\mathrm{gen}_t$ by $1+\sigma^2\lambda$, exactly.
# - It changes no pseudo-label, no error rate, and no ratio between the gen-errors of two rounds.
# - The gen-error can be made as small as you like, so it is not a thing to minimise. The risk is least at a finite $\lambda^*$,
#   which the gen-error determines.
#
# ## Exercises
#
# ```{exercise} Derive: shrinking the supervised estimate
# :label: penalty-best
# Find $\lambda^*$ in round 0, and the excess risk that it leaves. Show that this is below the excess risk with no
# penalty, and below that with an infinite one.
# ```

# %% [markdown]
# ```{solution-start} penalty-best
# :class: dropdown
# ```
# In round 0, $c_0=1$ and $\mathrm{gen}_0=d/n$, so $\lambda^*=d/n$ and $s=n/(n+d\sigma^2)$. Since
# $\mathbb E\lVert\theta_0\rVert^2=1/s$, the excess risk is
#
# $$
# \frac{s-2s+1}{2\sigma^2}=\frac{d}{2(n+d\sigma^2)}.
# $$
#
# With no penalty it is $d/(2n)$, and with an infinite one $1/(2\sigma^2)$. The reciprocal of the least risk is the sum of
# their reciprocals, so it is below both.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: a fair contest
# :label: penalty-fair-contest
# At $\sigma=3$, $d=2$, $n=10$ and $m=1000$, round 1 has more risk than round 0. Give each round its own best penalty (`theory.best_l2`), and store
# their excess risks in `tuned`, as `[round 0, round 1]`. Does pseudo-labelling still do harm?
# ```

# %% [markdown]
# ```{solution-start} penalty-fair-contest
# :class: dropdown
# ```
# It does not: the two agree to three digits. The harm was in the length of $\theta_1$, and the penalty removes it. The small gain in
# direction only makes up for something that the student discards. A long $\theta_0$ is more likely to point the right way than a
# short one, and pseudo-labels pass on the direction alone.

# %%
problem = Setting(sigma=3.0, d=2, n=10, m=1000)
penalties = theory.best_l2(problem, rounds=1)
tuned = [
    theory.excess_risk(replace(problem, l2=penalties[t]), rounds=1)[t]
    for t in (0, 1)
]
print(
    "no penalty:",
    theory.excess_risk(problem, rounds=1).round(4),
    "tuned:",
    np.round(tuned, 4),
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(np.cumprod(tuned), [3.57e-2, 1.275e-3], rtol=0.01)
)

# %% [markdown]
# ```{exercise} Extend: a penalty that changes predictions
# :label: penalty-lasso
# Replace the penalty by $\lambda\lVert\theta\rVert_1$. Write `lasso_fit(mean, sigma, l1)`, the minimiser when the folded points have the
# mean `mean`. In round 0, with $\mu$ along the first axis, $\sigma=1$, $d=100$ and $n=20$, what does $\lambda=0.4$ do to the
# correlation with $\mu$? Would it do the same for every $\mu$?
# ```

# %% [markdown]
# ```{solution-start} penalty-lasso
# :class: dropdown
# ```
# The objective separates by coordinate, and each is moved towards zero by $\sigma^2\lambda$, stopping there. This removes most of the
# noise when $\mu$ has one large coordinate. When $\mu$ is spread evenly it removes the signal too. A penalty can improve the
# classifier only by knowing something about the direction of $\mu$.


# %%
def lasso_fit(mean, sigma, l1):
    return np.sign(mean) * np.maximum(np.abs(mean) - sigma**2 * l1, 0)


for name, truth in [("sparse", np.eye(100)[0]), ("spread", np.full(100, 0.1))]:
    starts = truth + rng.standard_normal((2000, 100)) / np.sqrt(20)
    for l1 in (0, 0.4):
        fitted = lasso_fit(starts, 1.0, l1)
        cosines = fitted @ truth / (np.linalg.norm(fitted, axis=1) + 1e-12)
        print(f"{name} μ, λ = {l1}: mean correlation {cosines.mean():.2f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(
        lasso_fit(np.array([3.0, -0.5, -2.0]), 2.0, 0.25), [2, 0, -1]
    )
)
