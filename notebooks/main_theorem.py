# %% [markdown]
# # When does pseudo-labelling lower the gen-error?
#
# Self-training swaps a small, clean training set for a large, partly mislabelled one. More data means
# less overfitting, and wrong labels mean a new kind of optimism. Which effect wins, and does it pay to
# go round again?
#
# ```{admonition} Objectives
# - State and prove the paper's formula for the gen-error of every round.
# - Test it by simulation, and say when its $o(1)$ term may be dropped.
# - Predict from $\sigma$, $d$ and $n$ whether pseudo-labelling lowers the gen-error.
# - Explain why a lower gen-error and a better classifier are different things.
# ```
#
# This chapter tests Theorem 3 of {cite:t}`he2022` and the remarks that follow it in §4.3, with Eq. 14 and
# Figs. 3–6. The parameters below set the sections *Theory against simulation* and *Turning the dials*. The
# paper's figures and claims keep the paper's parameters.

# %% tags=["parameters"]
sigma = 0.6  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [20, 1e5] unlabelled examples in each round
l2 = 0.0  # [0, 100] weight λ of the penalty on θ
reuse_labelled = False  # whether every round trains on the labels
rounds = 10  # [1, 50] rounds of pseudo-labelling
runs = 4000  # [1000, 1e5] simulated repetitions
sigmas = [0.3, 0.6, 0.8, 1.0, 1.5, 2.0, 3.0]  # [0.05, 20] slider stops for σ
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, illustrated_if, judge
from sslgen.plots import Colour, mixture

rng = np.random.default_rng(seed)

# %% [markdown]
# ## A guess first
#
# Round 0 fits $d$ numbers to $n$ true labels, so it should overfit by about $d/n$, however noisy the data.
# A later round fits them to $m$ pseudo-labels. It overfits by only about $d/m$, but
# {doc}`the last chapter <gaussian_mixture>` showed that wrong labels add $g_\sigma(\alpha)$, where $\alpha$ is the
# teacher's correlation with $\mu$. So the first round trades $d/n$ for roughly $g_\sigma$: a good trade when
# labels are scarce for the number of features, or the classes are well apart. With ample labels and
# overlapping classes it is a poor one. After that, nothing changes but $\alpha$.
#
# ## The theorem
#
# Recall that a teacher of correlation $x$ has a student with mean $J_\sigma(x)$ along $\mu$ and $K_\sigma(x)$
# across it, whose own correlation is $F_\sigma(x)$.
#
# ```{prf:theorem} Gen-error of self-training: the paper's Theorem 3
# :label: main-theorem
# Fix $\sigma>0$ and $d$, and let $w=0$. Then
#
# $$
# \mathrm{gen}_0=\frac dn. \tag{12}
# $$
#
# Let $\alpha$ be the correlation of $\theta_0$ with $\mu$. For each $t\ge1$, as $m\to\infty$,
#
# $$
# \mathrm{gen}_t=\mathbb E\Big[g^{(m)}_\sigma\big(F_\sigma^{(t-1)}(\alpha)\big)\Big]+o(1), \tag{13}
# $$
#
# where
#
# $$
# g^{(m)}_\sigma=\frac{(m-1)(J_\sigma^2+K_\sigma^2)}{m\sigma^2}-\frac{J_\sigma}{\sigma^2}.
# $$
# ```
#
# Read Eq. 13 from the inside: draw the first teacher, improve it $t-1$ times, and charge for the gap that it
# leaves its student. The paper derives this from an information-theoretic identity, which we meet in
# {doc}`a later chapter <general_results>`. The gap identity of the last chapter gives a shorter road.
#
# ```{prf:proof}
# In every round $\theta_t$ is the mean of the folded training points, so the gap identity reads
#
# $$
# \mathrm{gen}_t=\frac{\mathbb E\lVert\theta_t\rVert^2-\mathbb E[\theta_t^\top\mu]}{\sigma^2}.
# $$
#
# *Step 1: round 0.* Since $\theta_0\sim\mathcal N(\mu,\sigma^2I/n)$, the two expectations are $1+d\sigma^2/n$ and $1$.
# That is Eq. 12.
#
# *Step 2: one round, given its teacher.* Let the teacher have correlation $\alpha_{t-1}$, and write $J$ and $K$ for
# the values there. The batch is fresh, so the $m$ folded points are independent, each with mean $J\mu+Kv$.
# Folding keeps lengths, so each has mean square $\mathbb E\lVert X\rVert^2=1+d\sigma^2$. Their average therefore has
# $\mathbb E[\theta_t^\top\mu]=J$ and
#
# $$
# \mathbb E\lVert\theta_t\rVert^2=J^2+K^2+\frac{1+d\sigma^2-J^2-K^2}{m}.
# $$
#
# Substitute these, and average over the teacher. With no approximation,
#
# $$
# \mathrm{gen}_t=\mathbb E\big[g^{(m)}_\sigma(\alpha_{t-1})\big]+\frac{1+d\sigma^2}{m\sigma^2}. \tag{A}
# $$
#
# *Step 3: follow the teacher.* As $m\to\infty$ each student tends to its mean, by the law of large numbers.
# $F_\sigma$ is continuous, so by induction $\alpha_{t-1}\to F^{(t-1)}_\sigma(\alpha)$. The functions $J_\sigma$ and $K_\sigma$ are
# bounded and continuous, so the expectation converges too. The last term of Eq. A tends to zero.
# ```
#
# The proof shows that the $o(1)$ holds two things. One is the explicit **remainder** $(1+d\sigma^2)/(m\sigma^2)$,
# which the paper's Appendix C also finds. The other is the **teachers' sampling noise**, which step 3 ignores and
# which is absent at $t=1$. This gives three formulas, and `theory.gen_error` offers them all.
#
# | `method` | Remainder | Teachers' noise | In figures |
# |---|---|---|---|
# | `"printed"` | dropped, as in the paper's plots | dropped | dashed line |
# | `"mean-field"` | kept | dropped | where stated |
# | `"finite-m"`, the default | kept | kept, in {doc}`our own extension <finite_m>` | solid line |
#
# ## The theorem in NumPy
#
# Equation 13 is short to compute. Here it is at the paper's parameters, with the average over $\alpha$ taken
# by sampling $\theta_0$.


# %%
def equation_13(sigma, d, n, m, rounds, samples):
    theta = np.eye(d)[0] + sigma / np.sqrt(n) * rng.standard_normal(
        (samples, d)
    )
    alpha = theta[:, 0] / np.linalg.norm(theta, axis=1)
    for _ in range(rounds):
        j, k = theory.mean_along(alpha, sigma), theory.mean_across(alpha, sigma)
        yield ((1 - 1 / m) * (j**2 + k**2) - j) / sigma**2
        alpha = j / np.hypot(j, k)


sampled = simulation.estimate(
    np.transpose(list(equation_13(0.6, 2, 10, 1000, 2, 100_000)))
)
print(sampled)

# %% [markdown]
# Those are rounds 1 and 2. The library takes the same average by quadrature, and starts its answer at $t=0$.

# %%
paper = Setting(sigma=0.6, d=2, n=10, m=1000)
by_quadrature = theory.gen_error(paper, rounds=2, method="printed")
by_quadrature.round(5)

# %% tags=["hide-input"]
page.check(
    "Quadrature and sampling give the same value of Eq. 13.",
    agree(sampled.mean, by_quadrature[1:], stderr=sampled.stderr, atol=1e-6),
    wrong=agree(
        sampled.mean, by_quadrature[2], stderr=sampled.stderr, atol=1e-6
    ),
)

# %% [markdown]
# ## Theory against simulation
#
# The simulator uses none of these formulas. It draws data, pseudo-labels them and measures the gap.

# %%
setting = Setting(
    sigma=sigma, d=d, n=n, m=m, l2=l2, reuse_labelled=reuse_labelled
)
predicted = theory.gen_error(setting, rounds)
printed = theory.gen_error(setting, rounds, method="printed")
result = simulation.simulate(setting, rounds, runs, rng)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, width_ratios=[3, 2])
mixture.draw_gen_error(left, predicted, printed, result.gen_error)
figure.legend(loc="outside upper center", ncols=3)
error_rate, errors = theory.error_rate(setting, rounds), result.error_rate
right.plot(error_rate, color=Colour.ERROR_RATE)
plots.draw_estimate(
    right,
    range(rounds + 1),
    errors.mean,
    errors.stderr,
    color=Colour.ERROR_RATE,
)
mixture.label_rounds(right, "error rate")
right.set_ylim(np.array([-0.03, 1.15]) * max(0.01, errors.mean.max()))
page.figure(
    "main-curve",
    figure,
    caption=f"The first round of pseudo-labelling {'lowers' if predicted[1] < predicted[0] else 'does not lower'} "
    f"the gen-error: it goes from {predicted[0]:.3g} to {predicted[1]:.3g}. "
    f"{mixture.describe(setting)}; {runs:,} runs, with bars of two standard errors.",
    alt="Left: gen-error by round, from theory and from simulation. Right: the error rate by round.",
)

# %% tags=["remove-input"]
extensions = [
    "With the labels reused, Corollary 10 takes the place of Eq. 13. "
    * reuse_labelled,
    f"The penalty multiplies every gen-error by {setting.shrinkage:.3g} (Theorem 4). "
    * (l2 > 0),
]
page.say(
    f"{''.join(extensions)}In round {rounds}, simulation gives a gen-error of "
    f"{result.gen_error[-1]} and the theory gives {predicted[-1]:.3g}. Dropping the $o(1)$ gives "
    f"{printed[-1]:.3g}. The error rate is {errors.mean[0]:.2%} in round 0 and {errors.mean[-1]:.2%} "
    f"in round {rounds}; no classifier can do better than {ndtr(-1 / sigma):.2%}."
)

# %% [markdown]
# Two statements are exact at any parameters, so we check them here. The theory has no approximation in
# rounds 0 and 1. And when the labels are not reused, Eq. A holds in every round, if we give it each run's
# actual teacher.

# %% tags=["hide-input"]
first_runs = 20_000
first = simulation.simulate(setting, 1, first_runs, rng).gen_error
# Starts too rare to be sure of appearing are missed by the standard error too, so allow for them.
nodes, weights = theory.alpha_quadrature(setting)
given_start = setting.shrinkage * theory.gen_error_given_alpha(nodes, sigma, m)
departure = np.abs(given_start - weights @ given_start)
worst = np.argsort(-departure)
unseen = (
    np.diff(np.minimum(np.cumsum(weights[worst]), 15 / first_runs), prepend=0)
    @ departure[worst]
)
page.check(
    "Simulation agrees with the theory in rounds 0 and 1.",
    agree(first.mean, predicted[:2], stderr=first.stderr, atol=[0, unseen]),
    wrong=agree(first.mean, printed[:2], stderr=first.stderr, atol=[0, unseen]),
)

each = simulation.sample_runs(
    replace(setting, reuse_labelled=False), rounds, runs, rng
)
given_teacher = setting.shrinkage * theory.gen_error_given_alpha(
    each.alpha[:, :-1], sigma, m
)
excess = simulation.estimate(
    np.mean(each.gen_error[:, 1:] - given_teacher, axis=1)
)
remainder = setting.shrinkage * (1 + d * sigma**2) / (m * sigma**2)
page.check(
    r"Without reuse, the gap exceeds $g^{(m)}_\sigma$ of the teacher by the remainder of Eq. A.",
    agree(excess.mean, remainder, stderr=excess.stderr),
    wrong=agree(excess.mean, 0, stderr=excess.stderr),
)

# %% [markdown]
# ## An easy problem and a hard one
#
# From here until *Turning the dials* we use the paper's $d=2$, $n=10$ and $m=1000$. It compares $\sigma=0.6$,
# where the clouds barely touch, with $\sigma=3$, where they look like one. Both start from $d/n=0.2$. Which way
# will each go?

# %%
pair = [paper, replace(paper, sigma=3.0)]
easy, hard = (theory.gen_error(problem, 20) for problem in pair)
easy_runs, hard_runs = simulation.simulate_grid(
    pair, rounds=20, runs=5000, rng=rng
)

# %% tags=["hide-input"]
easy_printed, hard_printed = (
    theory.gen_error(problem, 20, "printed") for problem in pair
)
figure, (left, right) = plots.panels(2)
mixture.draw_gen_error(left, easy, easy_printed, easy_runs.gen_error)
mixture.draw_gen_error(right, hard, hard_printed, hard_runs.gen_error)
left.set(title=r"(a) $\sigma=0.6$", ylim=(0, None))
right.set(title=r"(b) $\sigma=3$", ylim=(0, 0.58))
left.legend()
page.figure(
    "main-easy-and-hard",
    figure,
    caption="Pseudo-labelling lowers the gen-error of the easy problem and raises that of the hard "
    "one, and the first round does nearly all of it. $d=2$, $n=10$, $m=1000$; 5,000 runs, with bars "
    "of two standard errors. As in Fig. 3 of the paper.",
    alt="Two curves start at 0.2. The left drops to about 0.07 and stays there. The right jumps to "
    "about 0.52 and stays near there.",
    reproduces="he/figure-3",
)
simulated = np.array([easy_runs.gen_error.mean, hard_runs.gen_error.mean])
stderr = np.array([easy_runs.gen_error.stderr, hard_runs.gen_error.stderr])
matches = agree(simulated, [easy, hard], stderr=stderr)
matches_as_printed = agree(
    simulated, [easy_printed, hard_printed], stderr=stderr
)
page.check(
    "Simulation follows both solid curves.", matches, wrong=matches_as_printed
)

# %% [markdown]
# The guess was right, and the theorem tracks the simulation. On the left, though, the dashed line runs
# a little below the points. If that is the $o(1)$, it should shrink tenfold whenever $m$ grows tenfold.

# %% tags=["hide-input"]
sizes = [replace(paper, m=size) for size in (100, 1000, 10_000)]
measured = [
    each.gen_error[3] for each in simulation.simulate_grid(sizes, 3, 6000, rng)
]
dropped, kept = (
    np.array([theory.gen_error(size, 3, method)[3] for size in sizes])
    for method in ("printed", "mean-field")
)
page.table(
    "main-remainder",
    [
        {
            "$m$": f"{size.m:,}",
            "Simulation": str(estimate),
            "With the remainder": f"{with_it:.4f}",
            "$o(1)$ dropped": f"{without:.4f}",
        }
        for size, estimate, with_it, without in zip(
            sizes, measured, kept, dropped, strict=True
        )
    ],
    caption=r"The remainder accounts for the shortfall. $\mathrm{gen}_3$ at $\sigma=0.6$, $d=2$, "
    "$n=10$; 6,000 runs, with one standard error. The third column is the mean-field method.",
)

# %% tags=["remove-input"]
means, stderrs = np.transpose(
    [[estimate.mean, estimate.stderr] for estimate in measured]
)
start = easy_runs.gen_error[0]
page.claim(
    "he/theorem-3",
    r"$\mathrm{gen}_0=d/n$, and $\mathrm{gen}_t$ is Eq. 13 up to a term that vanishes as $m$ grows.",
    judge(
        agree(start.mean, 0.2, stderr=start.stderr)
        and agree(means, kept, stderr=stderrs)
    ),
    evidence=f"Round 0 gives {start} against 0.2. In round 3, simulation exceeds Eq. 13 by "
    f"{', '.join(f'{gap:.4f}' for gap in means - dropped)} as $m$ goes through 100, 1,000 and 10,000.",
)
shortfall = easy[-1] - easy_printed[-1]
page.claim(
    "he/figure-3",
    "With its $o(1)$ dropped, Eq. 13 matches simulation at $m=1000$.",
    judge(matches_as_printed, corrected=matches),
    evidence=rf"It is a good rule of thumb, as the paper says, but at $\sigma=0.6$ it is low by "
    f"{shortfall:.4f}, or {shortfall / easy[-1]:.0%} of the plateau. With the remainder restored, "
    "the difference is within sampling error.",
)

# %% [markdown]
# Now look more closely at the two curves. Both have a shape that "decreases" and "increases" do not quite
# capture.

# %% tags=["remove-input"]
page.claim(
    "he/section-4.3-easy-problem",
    r"At $\sigma=0.6$ the gen-error drops in round 1, then quickly settles at a non-zero constant.",
    judge(
        easy[1] < easy[0] / 2
        and easy[-1] > 0
        and agree(easy[2:], easy[-1], rtol=0.01)
    ),
    evidence=f"It goes {easy[0]:.4f}, {easy[1]:.4f}, {easy[2]:.4f}, and is {easy[-1]:.4f} in round 20.",
)
page.claim(
    "he/section-1.2-decreases-in-t",
    "When the noise is small, the gen-error decreases with the number of rounds.",
    judge(np.all(np.diff(easy) < 1e-6), corrected=np.all(easy[1:] < easy[0])),
    evidence=rf"At $\sigma=0.6$ every later round is below round 0, but the lowest is round "
    f"{np.argmin(easy)}. Simulation gives {easy_runs.gen_error[1]} in round 1 and "
    f"{easy_runs.gen_error[2]} in round 2.",
)
page.claim(
    "he/section-4.3-increases-in-t",
    r"At $\sigma=3$ the gen-error increases with the number of rounds.",
    judge(np.all(np.diff(hard) > 0), corrected=np.all(hard[1:] > hard[0])),
    evidence=f"Every later round is above round 0, but the highest is round {np.argmax(hard)}. It "
    f"jumps from {hard[0]:.3f} to {hard[1]:.3f}, and is {hard[-1]:.3f} in round 20.",
)
trusted = [
    weights @ (nodes > 0.9)
    for nodes, weights in map(theory.alpha_quadrature, pair)
]
page.claim(
    "he/section-4.3-alpha-near-one",
    r"The first teacher's correlation $\alpha$ is close to 1 with high probability.",
    judge(min(trusted) > 0.9, corrected=trusted[0] > 0.9),
    evidence=rf"This needs $\sigma^2d/n$ to be small. The chance that $\alpha>0.9$ is about "
    rf"{trusted[0]:.2f} at $\sigma=0.6$ and {trusted[1]:.1f} at $\sigma=3$.",
)

# %% [markdown]
# Why should the easy problem's gen-error *rise* from round 1 to round 2, while the teacher improves? At
# $\sigma=0.6$ the function $g_\sigma$ is increasing near 1. An imperfect teacher mixes the classes a little,
# which offsets the student's overshoot, and a perfect teacher does not.
#
# And does the hard problem's larger gen-error mean that pseudo-labelling did harm? That depends on what
# the model is for.

# %% tags=["hide-input"]
page.table(
    "main-three-scores",
    [
        {
            r"$\sigma$": f"{problem.sigma:g}",
            "Round": t,
            "Gen-error": f"{curve[t]:.3f}",
            "Excess risk": f"{risk[t]:.3f}",
            "Error rate": f"{error[t]:.2%}",
        }
        for problem, curve in zip(pair, (easy, hard), strict=True)
        for risk, error in [
            (theory.excess_risk(problem, 20), theory.error_rate(problem, 20))
        ]
        for t in (0, 1, 20)
    ],
    caption="On the hard problem, self-training gives a worse estimate of $\\mu$ and a slightly "
    "better classifier. Theory at $d=2$, $n=10$, $m=1000$.",
)

# %% [markdown]
# The echo makes the student far too *long*, which the loss punishes. Its *direction* still improves on
# average, and that is all that a classifier uses. {doc}`The next chapter <regularisation>` repairs the length.
#
# ## How much noise is too much?
#
# Between $\sigma=0.6$ and $\sigma=3$ there must be a level $\sigma_0$ at which the first round breaks even.

# %%
levels = np.linspace(0.1, 3, 59)
by_noise = np.array(
    [theory.gen_error(replace(paper, sigma=level), 1)[1] for level in levels]
)
sigma_0 = theory.critical_sigma(paper)


# %% tags=["hide-input"]
def first_round(settings):
    """Eq. 13 at t = 1 for each setting."""
    return np.array(
        [theory.gen_error(each, 1, "printed")[1] for each in settings]
    )


def draw_first_round(axes, x, settings):
    grid = simulation.simulate_grid(settings, rounds=1, runs=10_000, rng=rng)
    mean, stderr = np.transpose(
        [[each.gen_error.mean[1], each.gen_error.stderr[1]] for each in grid]
    )
    plots.draw_estimate(
        axes, x, mean, stderr, color=Colour.GEN_ERROR, label="simulation"
    )


printed_by_noise = first_round(replace(paper, sigma=level) for level in levels)
figure, axes = plots.panels()
mixture.draw_gen_error(axes, by_noise, printed_by_noise, x=levels)
draw_first_round(
    axes, levels[::6], [replace(paper, sigma=level) for level in levels[::6]]
)
axes.axhline(
    0.2, color=Colour.SUPERVISED, linewidth=1.2, label="round 0: $d/n$"
)
axes.axvline(sigma_0, color=Colour.REFERENCE, linewidth=1, linestyle=":")
axes.text(sigma_0 + 0.03, 0.47, r"$\sigma_0$")
axes.set(xlabel=r"noise $\sigma$", ylabel="gen-error of round 1")
axes.legend(loc="lower right")
page.figure(
    "main-by-noise",
    figure,
    caption=rf"The first round lowers the gen-error below $\sigma_0={sigma_0:.3f}$ and raises it "
    "above. $d=2$, $n=10$, $m=1000$; 10,000 runs, with bars of two standard errors. As in Fig. 5 of "
    "the paper.",
    alt="An increasing curve crosses the horizontal line at 0.2 near a noise of 1. A dashed curve "
    "follows it, but plunges below zero at the smallest noise.",
    reproduces="he/figure-5",
)

# %% tags=["remove-input"]
page.say(
    rf"At the left edge the $o(1)$ is everything. With $\sigma=0.1$ no point is mislabelled, so round "
    f"1 is supervised learning on $m$ examples, and its gen-error is $d/m={by_noise[0]:.3f}$. Dropping "
    rf"the remainder gives ${printed_by_noise[0]:.3f}$. Drop it only when it is small beside the gen-error itself."
)
page.claim(
    "he/figure-5",
    r"There is a $\sigma_0$ below which $\mathrm{gen}_1<\mathrm{gen}_0$, and above which the order reverses.",
    judge(np.all((by_noise < 0.2) == (levels < sigma_0))),
    evidence=rf"$\sigma_0={sigma_0:.3f}$, or {theory.critical_sigma(paper, 'printed'):.3f} with the "
    "$o(1)$ dropped.",
)
late = [
    theory.gen_error(replace(paper, sigma=level), 10, "printed")[1:]
    for level in levels
]
rises = np.all(np.diff(late, axis=0) > 0)
quieter, noisier = first_round(Setting(sigma=s, d=50) for s in (0.3, 0.6))
page.claim(
    "he/section-4.3-increases-in-sigma",
    r"Eq. 13 increases with $\sigma$.",
    judge(rises and quieter < noisier, corrected=rises),
    evidence=r"It does at the paper's $d=2$, $n=10$ and $m=1000$, in rounds 1 to 10, at "
    rf"{len(levels)} values of $\sigma$ from 0.1 to 3. The paper's argument needs $\alpha$ near 1, "
    rf"and so does the result: at $d=50$, round 1 goes from ${quieter:.3f}$ at $\sigma=0.3$ to "
    rf"${noisier:.3f}$ at $\sigma=0.6$.",
)
highest = max(
    theory.gen_error(Setting(sigma=s, d=20), 1)[1]
    for s in np.geomspace(0.01, 100, 40)
)
page.claim(
    "he/section-1.2-critical-sigma",
    r"A critical $\sigma_0$ exists for any fixed number of examples.",
    judge(theory.critical_sigma(replace(paper, d=20)), corrected=sigma_0),
    evidence=r"It needs $d/n$ to be within reach of $\mathrm{gen}_1$, which levels off near "
    rf"$2/\pi+d/m$. At $d=20$ and $n=10$, $\mathrm{{gen}}_0=2$, and $\mathrm{{gen}}_1$ stays below "
    rf"{highest + 0.005:.2f} for $\sigma$ from 0.01 to 100.",
)

# %% [markdown]
# ## What do more labels buy?
#
# Without reuse, $n$ enters Eq. 13 only through the first teacher. Expanding Eq. 7 in powers of $1/\sqrt n$ shows
# how quickly that teacher becomes perfect:
#
# $$
# \alpha=1-\frac{\sigma^2}{2n}\lVert\mu^\perp\rVert^2+o\Big(\frac1n\Big). \tag{14}
# $$
#
# At $d=2$ this says that $\alpha\approx1-y^2$, where $y$ (here not a label) is normal with variance $\sigma^2/(2n)$. So for large $m$,
#
# $$
# \mathrm{gen}_1\approx\int_{-\sqrt2}^{\sqrt2}\sqrt{\frac{n}{\pi\sigma^2}}\,e^{-ny^2/\sigma^2}\,g_\sigma(1-y^2)\,dy.
# $$

# %% tags=["hide-input"]
y = np.linspace(-1.414, 1.414, 4001)
expansion = []
for count in (3, 10, 100, 1000):
    nodes, weights = theory.alpha_quadrature(replace(paper, n=count))
    density = np.sqrt(count / np.pi) / 0.6 * np.exp(-count * y**2 / 0.6**2)
    expansion.append(
        {
            "$n$": count,
            r"$\mathbb E[1-\alpha]$": weights @ (1 - nodes),
            "Eq. 14": 0.6**2 / (2 * count),
            r"$\mathrm{gen}_1$": weights
            @ theory.gen_error_given_alpha(nodes, 0.6),
            "The integral": np.trapezoid(
                density * theory.gen_error_given_alpha(1 - y**2, 0.6), y
            ),
        }
    )
page.table(
    "main-expansion",
    expansion,
    caption=r"Both approximations improve with $n$. $\sigma=0.6$, $d=2$, $m\to\infty$.",
)

# %% tags=["remove-input"]
_, deficit, first_order, limit, integral = np.transpose(
    [list(row.values()) for row in expansion]
)
misses = np.abs([first_order / deficit - 1, integral / limit - 1])
page.claim(
    "he/equation-14",
    r"$\alpha$ tends to 1 as in Eq. 14, which gives a one-dimensional integral for $\mathrm{gen}_1$.",
    illustrated_if(
        np.all(np.diff(misses) < 0) and np.all(misses[:, -1] < 0.01)
    ),
    evidence=rf"The relative error in $\mathbb E[1-\alpha]$ is {misses[0, 1]:.1%} at $n=10$ and "
    f"{misses[0, -1]:.2%} at $n=1000$. That of the integral is {misses[1, 1]:.2%} at $n=10$.",
)

# %% [markdown]
# As $n$ grows, $\mathrm{gen}_0=d/n$ falls to zero. But $\mathrm{gen}_1$ tends to $g_\sigma(1)$ plus a term in $1/m$, and
# $g_\sigma(1)$ is positive: even a perfect teacher mislabels the overlap. So the two must cross.

# %%
counts = np.arange(2, 51)
easy_by_n, hard_by_n = (
    np.array(
        [theory.gen_error(replace(problem, n=count), 1)[1] for count in counts]
    )
    for problem in pair
)
crossover = theory.crossover_n(paper)

# %% tags=["hide-input"]
figure, row = plots.panels(2)
marked = [2, 3, 5, 10, 20, 30, 40, 50]
for axes, problem, curve in zip(row, pair, (easy_by_n, hard_by_n), strict=True):
    printed_by_n = first_round(replace(problem, n=count) for count in counts)
    mixture.draw_gen_error(axes, curve, printed_by_n, x=counts)
    draw_first_round(
        axes, marked, [replace(problem, n=count) for count in marked]
    )
    axes.plot(
        counts,
        2 / counts,
        color=Colour.SUPERVISED,
        linewidth=1.2,
        label="round 0: $d/n$",
    )
    axes.set(
        xlabel="labelled examples $n$", title=rf"$\sigma={problem.sigma:g}$"
    )
row[0].set(ylim=(0, 0.2), ylabel="gen-error of round 1")
row[1].set(ylim=(0, 0.7), ylabel="")
row[0].axvline(crossover, color=Colour.REFERENCE, linewidth=1, linestyle=":")
figure.legend(
    *row[0].get_legend_handles_labels(), loc="outside upper center", ncols=4
)
page.figure(
    "main-by-labels",
    figure,
    caption=f"From $n={crossover}$ on, pseudo-labelling raises the gen-error even of the easy "
    "problem. The left panel corresponds to Fig. 6 of the paper; the right is ours. $d=2$, $m=1000$; "
    "10,000 runs, with bars of two standard errors.",
    alt="In each panel the curve d over n falls through a much flatter curve for round 1. The "
    "flatter curve rises gently on the left, and falls gently on the right.",
    reproduces="he/figure-6",
)

# %% tags=["remove-input"]
page.claim(
    "he/figure-6",
    r"At $\sigma=0.6$, $\mathrm{gen}_0$ is below $\mathrm{gen}_1$ once $n$ passes about 30.",
    judge(
        abs(crossover - 30) <= 2
        and np.all((2 / counts < easy_by_n) == (counts >= crossover))
    ),
    evidence=f"The first such $n$ is {crossover}, or {theory.crossover_n(paper, 'printed')} with the "
    "$o(1)$ dropped.",
)
lowest = np.argmin(easy_by_n)
page.claim(
    "he/section-4.3-decreases-in-n",
    r"$\mathrm{gen}_t$ decreases with $n$ in every round.",
    judge(np.all(np.diff([easy_by_n, hard_by_n]) < 0)),
    evidence=rf"At $\sigma=3$, $\mathrm{{gen}}_1$ does go from {hard_by_n[0]:.3f} to {hard_by_n[-1]:.3f} "
    rf"as $n$ goes from 2 to 50. At the paper's $\sigma=0.6$ it goes from {easy_by_n[lowest]:.4f} at "
    f"$n={counts[lowest]}$ up to {easy_by_n[-1]:.4f} at $n=50$.",
)

# %% [markdown]
# The integral shows where the argument for a decrease needs care. A larger $n$ concentrates $\alpha$ at 1, and
# that lowers the average of $g_\sigma$ only if $g_\sigma$ is *decreasing* near 1. It is at $\sigma=3$, and it is not at
# $\sigma=0.6$. This is the same effect as the small rise after round 1.
#
# ## Breaking the assumptions
#
# ### Noise that is not round
#
# The theorem assumes the covariance $\sigma^2I$. The paper also simulates a tilted one,
#
# $$
# \Sigma=\sigma^2\begin{pmatrix}0.6&0.3\\0.3&0.8\end{pmatrix},
# $$
#
# but has no formula for it. Its caption gives no $\sigma$, so we try three. We take $\mu=(1,0)$ and leave the
# learner and its loss unchanged. The gap identity never used the covariance, so only the student's mean is
# needed.
#
# ```{prf:proposition} The student under any covariance: our result
# :label: main-any-covariance
# Let $q=\sqrt{\theta^\top\Sigma\theta}$ and $a=\theta^\top\mu/q$. The teacher $\theta$ has a student with mean
#
# $$
# \big(1-2Q(a)\big)\,\mu+2\varphi(a)\,\frac{\Sigma\theta}{q}.
# $$
# ```
#
# ```{prf:proof}
# Take $Y=+1$ as before, and let $\varepsilon$ be the noise. Then $h=\theta^\top\varepsilon/q$ is standard normal,
# $\hat Y=\operatorname{sgn}(a+h)$, and $\varepsilon$ is $h\Sigma\theta/q$ plus a part independent of $h$. The averages of $\hat Y$ and
# $\hat Yh$ are those of Eq. 40.
# ```
#
# The echo now points along $\Sigma\theta$, so the noise itself turns the student. We iterate this map, as Eq. 13 does,
# and keep the remainder, with $\operatorname{tr}\Sigma$ in place of $d\sigma^2$.

# %%
shape = np.array([[0.6, 0.3], [0.3, 0.8]])
tilted = {}
for level in (0.6, 1.0, 3.0):
    problem, covariance = replace(paper, sigma=level), level**2 * shape
    curve = theory.gen_error_with_covariance(problem, covariance, rounds=12)
    literal = simulation.simulate_literal(
        problem, 12, 2000, rng, covariance=covariance
    )
    tilted[level] = curve, literal.gen_error

# %% tags=["hide-input"]
round_noise = [
    theory.gen_error(replace(paper, sigma=level), 12, "mean-field")
    for level in tilted
]
figure, row = plots.panels(3, height=2.9)
for axes, level, reference in zip(row, tilted, round_noise, strict=True):
    mixture.draw_gen_error(axes, tilted[level][0], simulated=tilted[level][1])
    axes.plot(
        reference,
        color=Colour.REFERENCE,
        linewidth=1,
        label=r"theory for $\sigma^2I$",
    )
    axes.set(
        title=rf"$\sigma={level:g}$",
        ylim=(0, None),
        ylabel="",
        xticks=[0, 4, 8, 12],
    )
row[0].set(ylabel="gen-error")
figure.legend(
    *row[0].get_legend_handles_labels(), loc="outside upper center", ncols=3
)
page.figure(
    "main-tilted",
    figure,
    caption="With a tilted covariance the noisier problems take longer to settle. The points "
    "correspond to Fig. 4 of the paper, and the mean-field theory is ours. $d=2$, $n=10$, $m=1000$; "
    "2,000 runs, with bars of two standard errors.",
    alt="Three panels of gen-error by round, with points on the curves. The first is flat from "
    "round 2, the second dips and recovers, and the third climbs for about six rounds.",
    reproduces="he/figure-4",
)
curves, means, stderrs = np.swapaxes(
    [[c, e.mean, e.stderr] for c, e in tilted.values()], 0, 1
)
page.check(
    "The literal simulator follows the theory for a tilted covariance.",
    agree(means, curves, stderr=stderrs),
    wrong=agree(means, round_noise, stderr=stderrs),
)

# %% tags=["remove-input"]
slower, usual = (
    np.array(
        [
            1 + np.flatnonzero(np.abs(curve / curve[-1] - 1) > 0.02).max()
            for curve in group
        ]
    )
    for group in (curves, round_noise)
)
page.claim(
    "he/figure-4",
    "With a non-diagonal covariance, the gen-error takes more rounds to reach its plateau.",
    judge(np.all(slower >= usual) and np.any(slower > usual)),
    evidence=rf"At $\sigma=0.6$, 1 and 3, it stays within 2% of its value in round 12 from rounds "
    f"{', '.join(map(str, slower))}. With round noise those rounds are {', '.join(map(str, usual))}.",
)

# %% [markdown]
# ### Many features
#
# The theorem fixes $d$ and lets $m$ grow. Here are two problems with 50 features.

# %% tags=["hide-input"]
wide = [replace(paper, d=50), Setting(sigma=1.5, d=50, n=10, m=100)]
wide_runs = simulation.simulate_grid(wide, rounds=8, runs=4000, rng=rng)
wide_printed = [theory.gen_error(problem, 8, "printed") for problem in wide]
figure, row = plots.panels(2)
for axes, problem, dashed, each in zip(
    row, wide, wide_printed, wide_runs, strict=True
):
    later = slice(1, None)
    solid = theory.gen_error(problem, 8)
    mixture.draw_gen_error(
        axes, solid[later], dashed[later], each.gen_error[later], x=range(1, 9)
    )
    axes.axhline(0, color=Colour.REFERENCE, linewidth=1)
    mixture.label_rounds(axes, "gen-error")
    axes.set_title(rf"$\sigma={problem.sigma:g}$, $m={problem.m}$")
row[0].legend(loc="lower right")
page.figure(
    "main-many-features",
    figure,
    caption=f"Left: the gen-error of round 1 is negative, {wide_runs[0].gen_error[1]}. Right: when "
    f"$d/m=1/2$, dropping the $o(1)$ gives {wide_printed[1][-1]:.2f} in round 8, and simulation gives "
    f"{wide_runs[1].gen_error[-1]}. $d=50$, $n=10$; round 0, at 5, is not shown. 4,000 runs, with bars "
    "of two standard errors.",
    alt="Left: a curve that starts below zero and rises to a plateau. Right: points and a solid "
    "curve near 1, far above a dashed curve.",
)

# %% [markdown]
# On the left the first teacher is mediocre, so its student lands in the disc where $g_\sigma<0$. A gen-error
# that is small, or negative, is no sign of a good model. On the right $m$ is not large against $d$, and Eq. 13
# needs both parts of its $o(1)$. {doc}`The chapter on finite batches <finite_m>` supplies them.
#
# ## Turning the dials
#
# Each slider changes one parameter, and keeps the others at this page's values. Faint lines show the other
# stops, and a dashed line that is far too low falls out of the picture. Before you move one,
# predict what will happen to round 0 and to the plateau.


# %% tags=["hide-input"]
def dial(field, symbol, label, stops):
    options = {
        stop: replace(setting, **{field: stop}) for stop in sorted(stops)
    }
    solid = {
        stop: theory.gen_error(option, rounds)
        for stop, option in options.items()
    }
    dashed = {
        stop: theory.gen_error(option, rounds, "printed")
        for stop, option in options.items()
    }
    values = np.array(list(solid.values()))
    span = np.ptp(values) + 1e-9
    lowest = np.min(list(dashed.values()))
    bottom = np.clip(lowest, values.min() - 2 * span, values.min())
    limits = bottom - 0.05 * span, values.max() + 0.05 * span

    def draw(stop):
        figure, axes = plots.panels(height=2.9)
        axes.plot(values.T, color=Colour.UNLABELLED, linewidth=0.7)
        mixture.draw_gen_error(axes, solid[stop], dashed[stop])
        axes.set(title=f"${symbol}={stop:g}$", ylim=limits)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return figure

    def change(t):
        first, last = (f"{solid[stop][t]:.3g}" for stop in (low, high))
        return (
            f"is {first} at both ends"
            if first == last
            else f"goes from {first} to {last}"
        )

    low, high = min(stops), max(stops)
    distances = np.abs(np.log(list(options)) - np.log(getattr(setting, field)))
    page.slider(
        f"main-dial-{field}",
        draw,
        list(options),
        label=label,
        start=int(np.argmin(distances)),
        caption=f"From ${symbol}={low:g}$ to ${symbol}={high:g}$, the gen-error of round 0 "
        f"{change(0)}, and that of round {rounds} {change(rounds)}. "
        f"Theory at {mixture.describe(setting, omit=field)}.",
        alt=f"Gen-error by round for one value of {label}, among faint curves for the other values.",
    )


dial("sigma", r"\sigma", "σ", sigmas)

# %% tags=["hide-input"]
dial("n", "n", "n", [3, 5, 10, 20, 50, 200])

# %% tags=["hide-input"]
dial("m", "m", "m", [20, 50, 100, 300, 1000, 10_000])

# %% [markdown]
# ## Summary
#
# - Round 0 has gen-error $d/n$. A later round has $g^{(m)}_\sigma$ of its teacher's correlation, plus the remainder
#   $(1+d\sigma^2)/(m\sigma^2)$. Theorem 3 holds; keep the remainder when you want numbers from it.
# - At the paper's parameters the first round does nearly everything. It lowers the gen-error when the plateau
#   is below $d/n$. Overlap raises the plateau, and more labels lower $d/n$.
# - The plateau is the price of wrong labels. Neither a better first teacher nor a larger batch removes it.
# - A better teacher can leave a larger gen-error, and a larger gen-error can come with a better classifier.
#
# Section 4.3 has two more remarks, which have chapters of their own: {doc}`the upper bound <upper_bound>` and
# {doc}`reusing the labels <reusing_labels>`.
#
# ## Exercises
#
# ```{exercise} Derive: the two extremes of noise
# :label: main-extremes
# Use Eq. A to find the limit of $\mathrm{gen}_1$ as $\sigma\to0$, and as $\sigma\to\infty$, with $d$, $n$ and $m$ fixed.
# Explain each answer in a sentence.
# ```

# %% [markdown]
# ```{solution-start} main-extremes
# :class: dropdown
# ```
# As $\sigma\to0$, $J_\sigma\to1$ and $K_\sigma\to0$ faster than any power of $\sigma$. So $g^{(m)}_\sigma\approx-1/(m\sigma^2)$, which
# cancels part of the remainder and leaves $d/m$. No label is wrong, and the round is supervised learning.
#
# As $\sigma\to\infty$, the echo $2\sigma\varphi(0)\bar\theta$ dominates. So $(J_\sigma^2+K_\sigma^2)/\sigma^2\to4\varphi(0)^2=2/\pi$, and
# $J_\sigma/\sigma^2\to0$. The limit is $2/\pi+(d-2/\pi)/m$. The data are one blur, and the student reports two classes
# only because its teacher cut the blur in half.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: a rule for the crossover
# :label: main-crossover-rule
# When $n$ is large the teacher is nearly perfect. Write `crossover_rule(sigma, d, m)`, which returns the real
# number $n$ at which $d/n$ equals Eq. A with $\alpha_0=1$. Compare it with `theory.crossover_n` at $d=2$ and $m=1000$,
# for $\sigma=0.4$, 0.6 and 1.
# ```

# %% [markdown]
# ```{solution-start} main-crossover-rule
# :class: dropdown
# ```
# The rule is within a few labels of the exact answer. It also shows that the crossover grows with $d$.


# %%
def crossover_rule(sigma, d, m):
    plateau = theory.gen_error_given_alpha(1.0, sigma, m) + (
        1 + d * sigma**2
    ) / (m * sigma**2)
    return d / plateau


for level in (0.4, 0.6, 1.0):
    exact = theory.crossover_n(Setting(sigma=level, d=2, m=1000))
    print(
        f"σ = {level}: rule {crossover_rule(level, 2, 1000):.1f}, exact {exact}"
    )

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
many_labels = Setting(sigma=0.8, d=5, n=10**6, m=200)
page.self_check(
    lambda: np.isclose(
        5 / crossover_rule(0.8, 5, 200),
        theory.gen_error(many_labels, 1)[1],
        1e-3,
    )
)

# %% [markdown]
# ```{exercise} Extend: noise that misleads
# :label: main-misleading-noise
# Keep $\mu=(1,0)$, and let the noise have standard deviation 0.6 along $\mu$ and 2.5 across it. With $n=10$ and
# $m=1000$, simulate 400 runs of 15 rounds, and store the mean error rate of rounds 0 to 15 in `misled`. What happens, and why?
# Use {prf:ref}`main-any-covariance`.
# ```

# %% [markdown]
# ```{solution-start} main-misleading-noise
# :class: dropdown
# ```
# The error rate climbs to one half. The echo $\Sigma\theta/q$ magnifies any tilt of the teacher towards the noisy
# feature, until the boundary cuts both classes in two. Self-training finds a direction in which the data are
# spread out. It helps only when that direction is the one that separates the classes.

# %%
stretched = np.diag([0.6**2, 2.5**2])
outcome = simulation.simulate_literal(
    Setting(), rounds=15, runs=400, rng=0, covariance=stretched
)
misled = outcome.error_rate.mean
misled[::3].round(2)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(lambda: len(misled) == 16 and abs(np.sum(misled) - 7.6) < 0.3)
