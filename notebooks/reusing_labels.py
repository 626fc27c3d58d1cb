# %% [markdown]
# # Should the labelled examples stay in the training set?
#
# On the mixture, every round after round 0 has so far thrown away the only labels that we know to be right. That looks
# wasteful. What changes if we keep them?
#
# ```{admonition} Objectives
# - Extend the correlation map and the gen-error formula to training that reuses the labelled set.
# - Find, by computation, the two corrections that the paper's Corollary 10 needs.
# - Say when reuse matters, and why an $o(1)$ term can reverse a comparison.
# ```
#
# This chapter tests Corollary 10 of {cite:t}`he2022`, from Appendices F and G, with Figs. 16 and 17. It builds on
# {doc}`the main theorem <main_theorem>`. The parameters below set the section *When does reuse matter?*

# %% tags=["parameters"]
sigma = 0.6  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
rounds = 10  # [1, 50] rounds of pseudo-labelling
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, judge
from sslgen.plots import Colour, mixture

rng = np.random.default_rng(seed)

# %% [markdown]
# ## An anchor
#
# Count every example once, so that $w=n/(n+m)$ in Eq. 1. The mean of the folded points is then a blend of the labelled
# set's mean, which is $\theta_0$, and the batch's:
#
# $$
# \theta_t=w\,\theta_0+(1-w)\,\frac1m\sum_{i=1}^m\operatorname{sgn}(\theta_{t-1}^\top X_i')\,X_i'.
# $$
#
# Every round is pulled back towards the first estimate. Note that the anchor is $\theta_0$ and not $\mu$: it is the same $n$
# examples each time, with the same errors. With $n=10$ and $m=1000$ its weight is 1%, so we should expect very little.
#
# As before, replace the batch's mean by its expectation $M=J_\sigma(x)\mu+K_\sigma(x)v$, where $x$ is the teacher's correlation. The
# first teacher is $\theta_0$, so every student stays in the plane of $\mu$ and $\theta_0$, with the same $v$. Its two components are
#
# $$
# \begin{aligned}
# a(x)&=w\Big(1+\frac{\sigma\xi_0}{\sqrt n}\Big)+(1-w)J_\sigma(x),\\
# b(x)&=w\,\frac{\sigma\lVert\mu^\perp\rVert}{\sqrt n}+(1-w)K_\sigma(x),
# \end{aligned}
# $$
#
# and its correlation with $\mu$ is
#
# $$
# \tilde F(x)=\frac{a(x)}{\sqrt{a(x)^2+b(x)^2}}.
# $$
#
# Unlike $F_\sigma$, this map is random: each labelled set has its own. The paper's Eq. 57 writes it as $(1+b^2/a^2)^{-1/2}$, which
# is its absolute value. Appendix G defines the map as the correlation itself, so the sign is surely intended. We also take
# $b$ from that appendix, in both panels below.

# %%
example = Setting(sigma=0.5, n=10, m=1000, reuse_labelled=True)
x = np.linspace(-1, 1, 801)
signed, unsigned = (
    [
        theory.next_correlation_with_reuse(
            x, example, rounds=t, printed=printed
        )
        for t in (1, 2)
    ]
    for printed in (False, True)
)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, sharey=True)
mixture.draw_iterates(left, x, signed)
mixture.draw_iterates(right, x, unsigned)
left.set_title("With the sign")
right.set(title="Eq. 57 as printed", ylabel="")
left.legend()
page.figure(
    "reuse-iterates",
    figure,
    caption="With its sign, the map is almost that without reuse. Without it, a teacher with the classes the "
    r"wrong way round would have an excellent student. $\sigma=0.5$, $\xi_0=0$, $\lVert\mu^\perp\rVert=1$, "
    "$n=10$, $m=1000$, as in Fig. 16 of the paper.",
    alt="Left: two S-shaped curves from minus 1 to 1. Right: the same curves with their negative "
    "halves reflected upwards, which makes a V.",
    reproduces="he/figure-16",
)

# %% [markdown]
# Which is right? Give a teacher of correlation $-0.5$ a real batch, and look at its student.

# %%
mu, theta_0 = np.array([1.0, 0.0]), np.array([1, 0.5 / np.sqrt(10)])
teacher = np.array([-0.5, np.sqrt(0.75)])
# By symmetry, every label is +1.
batches = mu + 0.5 * rng.standard_normal((400, 1000, 2))
folded = np.sign(batches @ teacher)[..., None] * batches
students = (10 * theta_0 + folded.sum(axis=1)) / 1010
observed = simulation.estimate(
    students[:, 0] / np.linalg.norm(students, axis=1)
)
print(observed)

# %% tags=["hide-input"]
with_sign, as_printed = (
    theory.next_correlation_with_reuse(-0.5, example, printed=printed)
    for printed in (False, True)
)
# The map ignores the student's sampling noise, which moves a correlation by O(1/m).
is_signed, is_unsigned = (
    agree(observed.mean, value, stderr=observed.stderr, atol=1 / example.m)
    for value in (with_sign, as_printed)
)
page.check(
    "Simulated students follow the map with its sign.",
    is_signed,
    wrong=is_unsigned,
)

# %% tags=["remove-input"]
page.claim(
    "he/equation-57",
    "With reuse, Eq. 57 gives the student's correlation from the teacher's.",
    judge(is_unsigned, corrected=is_signed),
    evidence=f"It needs the sign of the component along $\\mu$. From $-0.5$, simulation gives "
    f"${observed.mean:.3f}$, the signed map ${with_sign:.3f}$ and Eq. 57 ${as_printed:.3f}$.",
)
shift = np.abs(signed[0] - theory.next_correlation(x, 0.5)).max()
page.claim(
    "he/figure-16",
    r"The iterates of the map with reuse behave like those of $F_\sigma$.",
    judge(shift < 0.05),
    evidence=f"With the sign kept, the two maps differ by at most {shift:.3f} at the figure's parameters.",
)

# %% [markdown]
# ## The corollary
#
# Write $N=n+m$, and define
#
# $$
# \tilde g=\frac{m(m-1)(J_\sigma^2+K_\sigma^2)-m(m-n)J_\sigma-nm}{N^2\sigma^2}.
# $$
#
# ```{prf:corollary} Gen-error with reuse: the paper's Corollary 10, corrected
# :label: reuse-corollary
# Fix $\sigma$, $d$ and $n$. For each $t\ge1$, as $m\to\infty$,
#
# $$
# \mathrm{gen}_t=\mathbb E\Big[\tilde g\big(\tilde F^{(t-1)}(\alpha)\big)\Big]+o(1).
# $$
# ```
#
# The paper's Eq. 58 has $\tilde F(\alpha)$ where we have $\tilde F^{(t-1)}(\alpha)$, so that its right-hand side does not depend on $t$. The
# text around it discusses the iterates, and its Appendix G uses $\alpha$ itself at $t=1$, so the iterate is surely what was meant.
#
# ```{prf:proof}
# *Step 1: the gap identity.* The parameter is still the weighted mean of the folded points, so
# $\sigma^2\,\mathrm{gen}_t=\mathbb E\lVert\theta_t\rVert^2-\mathbb E[\theta_t^\top\mu]$.
#
# *Step 2: condition on the labelled set and the teacher.* A folded point has mean $M$, with $M^\top\mu=J$ and
# $\lVert M\rVert^2=J^2+K^2$, taken at the teacher's correlation $\alpha_{t-1}$. The batch is fresh, and $N\theta_t$ is $n\theta_0$ plus the sum
# of $m$ folded points. Hence $N\,\mathbb E[\theta_t^\top\mu]=n\,\theta_0^\top\mu+mJ$, and
#
# $$
# \begin{aligned}
# N^2\,\mathbb E\lVert\theta_t\rVert^2={}&n^2\lVert\theta_0\rVert^2+2nm\,\theta_0^\top M\\
# &+m(m-1)(J^2+K^2)+m(1+d\sigma^2).
# \end{aligned}
# $$
#
# *Step 3: average.* Use $\mathbb E\theta_0=\mu$ and $\mathbb E\lVert\theta_0\rVert^2=1+d\sigma^2/n$, and split $\theta_0^\top M=J+(\theta_0-\mu)^\top M$. With no
# approximation, $\mathrm{gen}_t=\mathbb E\,\tilde g(\alpha_{t-1})+R$, where the remainder is
#
# $$
# R=\frac{m(1+d\sigma^2)+nd\sigma^2+2nm\,\mathbb E[(\theta_0-\mu)^\top M]}{N^2\sigma^2}.
# $$
#
# *Step 4: let $m$ grow.* The vector $M$ is bounded, so $R=O(1/m)$. The teacher follows the map, as in the main theorem.
# ```
#
# The last term of $R$ is new. The labelled set now enters twice, as training data and as the source of the teacher, and the two
# are correlated: an error in $\theta_0$ is echoed in $M$. Appendix G leaves this term out, and has $nd$ for $nd\sigma^2$. Neither
# affects the limit. Both matter if you want the exact value that it gives for $t=1$.
#
# ## The check
#
# We compute each version from its definition, by sampling the labelled set. First, the limit: does Eq. 58 need its two corrections
# when $m$ is large?


# %%
def reuse_formulas(setting, t, signed=True, samples=100_000):
    """For each sampled θ₀: g at the t-th iterate, and (θ₀ − μ)·M."""
    sigma, d, n, m, w = (
        setting.sigma,
        setting.d,
        setting.n,
        setting.m,
        setting.labelled_weight,
    )
    along = 1 + sigma / np.sqrt(n) * rng.standard_normal(samples)
    across = sigma / np.sqrt(n) * np.sqrt(rng.chisquare(d - 1, samples))
    a, b = along, across
    for _ in range(t + 1):
        alpha = a / np.hypot(a, b)
        j, k = theory.mean_along(alpha, sigma), theory.mean_across(alpha, sigma)
        a, b = w * along + (1 - w) * j, w * across + (1 - w) * k
        a = a if signed else np.abs(a)
    g = (m * (m - 1) * (j**2 + k**2) - m * (m - n) * j - n * m) / (
        (n + m) * sigma
    ) ** 2
    return g, (along - 1) * j + across * k


# %% tags=["hide-input"]
large = Setting(m=20_000, reuse_labelled=True)
cases = [
    (replace(large, d=50), 1),
    (replace(large, d=50), 3),
    (replace(large, sigma=3.0), 2),
]
simulated = [
    simulation.simulate(case, t, 2000, rng).gen_error[t] for case, t in cases
]
literal_reading = [
    reuse_formulas(case, 1, signed=False)[0].mean() for case, _ in cases
]
corrected = [
    theory.gen_error(case, t, method="printed")[t] for case, t in cases
]
page.table(
    "reuse-readings",
    [
        {
            r"$\sigma$": f"{case.sigma:g}",
            "$d$": case.d,
            "$t$": t,
            "Simulation": str(estimate),
            "Corrected": f"{ours:.3f}",
            "Eq. 58 as printed": f"{theirs:.3f}",
        }
        for (case, t), estimate, ours, theirs in zip(
            cases, simulated, corrected, literal_reading, strict=True
        )
    ],
    caption="The first two rows need the iterate, and the third needs the sign. Both formulas drop the "
    "$o(1)$. $n=10$, $m=20{,}000$; 2,000 runs, with one standard error.",
)
mean, stderr = np.transpose([[each.mean, each.stderr] for each in simulated])
# Without reuse the o(1) is (1 + dσ²)/(mσ²); allow twice that, for the other terms of R.
small = [
    2 * (1 + case.d * case.sigma**2) / (case.m * case.sigma**2)
    for case, _ in cases
]
holds_corrected, holds_as_printed = (
    agree(mean, formula, stderr=stderr, atol=small)
    for formula in (corrected, literal_reading)
)
page.check(
    "At large $m$, simulation agrees with the corrected corollary.",
    holds_corrected,
    wrong=holds_as_printed,
)

# %% tags=["remove-input"]
page.claim(
    "he/corollary-10",
    r"With the labels reused, $\mathrm{gen}_t$ is Eq. 58 up to a term that vanishes as $m$ grows.",
    judge(holds_as_printed, corrected=holds_corrected),
    evidence=r"It needs the $(t-1)$th iterate of the map, and the map needs its sign. At $\sigma=0.6$, "
    f"$d=50$ and $m=20{{,}}000$, round 1 has gen-error ${mean[0]:.3f}$ in simulation, "
    f"${corrected[0]:.3f}$ once corrected, and ${literal_reading[0]:.3f}$ as printed.",
)

# %% [markdown]
# Second, the remainder. At $t=1$ our formula is exact for any $m$, so we test it where $R$ is large, with the simulator that draws
# every example.


# %%
def exact_first_round(setting):
    sigma, d, n, m = setting.sigma, setting.d, setting.n, setting.m
    g, echo = reuse_formulas(setting, t=0)
    remainder = m * (1 + d * sigma**2) + n * d * sigma**2 + 2 * n * m * echo
    return simulation.estimate(g + remainder / ((n + m) * sigma) ** 2)


tiny = Setting(sigma=1.5, d=5, n=10, m=20, reuse_labelled=True)
exact = exact_first_round(tiny)
literal = simulation.simulate_literal(tiny, 1, 50_000, rng).gen_error[1]
print(f"formula {exact}, simulation {literal}")

# %% tags=["hide-input"]
appendix_g = (
    theory.gen_error(tiny, 1, method="printed")[1]
    + (tiny.m * (1 + tiny.d * tiny.sigma**2) + tiny.n * tiny.d)
    / ((tiny.n + tiny.m) * tiny.sigma) ** 2
)
stderr = np.hypot(exact.stderr, literal.stderr)
is_exact = agree(
    literal.mean, [exact.mean, theory.gen_error(tiny, 1)[1]], stderr=stderr
)
appendix_is_exact = agree(literal.mean, appendix_g, stderr=stderr)
page.check(
    "The literal simulator agrees with step 3 of the proof, and with the library.",
    is_exact,
    wrong=appendix_is_exact,
)

# %% tags=["remove-input"]
page.claim(
    "he/corollary-10-first-round",
    r"Appendix G's formula for $\mathrm{gen}_1$ with reuse is exact.",
    judge(appendix_is_exact, corrected=is_exact),
    evidence=f"It needs the remainder $R$ above. At {mixture.describe(tiny)}, simulation gives "
    f"{literal}, the formula with $R$ gives {exact}, and Appendix G gives {appendix_g:.3f}.",
)

# %% [markdown]
# ## The paper's experiment
#
# With $\sigma=0.6$, $d=2$ and $n=10$, the paper compares $m=100$ with $m=1000$. Smaller batches should overfit more.

# %%
pair = [
    Setting(sigma=0.6, d=2, n=10, m=size, reuse_labelled=True)
    for size in (100, 1000)
]
results = simulation.simulate_grid(pair, rounds=10, runs=8000, rng=rng)
predicted = np.array([theory.gen_error(each, 10) for each in pair])
dropped = np.array(
    [theory.gen_error(each, 10, method="printed") for each in pair]
)

# %% tags=["hide-input"]
discarded = np.array(
    [theory.gen_error(replace(each, reuse_labelled=False), 10) for each in pair]
)
figure, row = plots.panels(2, sharey=True)
for k, axes in enumerate(row):
    mixture.draw_gen_error(axes, predicted[k], dropped[k], results[k].gen_error)
    axes.plot(
        discarded[k],
        color=Colour.REFERENCE,
        linewidth=1,
        label="no reuse",
        zorder=1,
    )
    axes.set(title=f"$m={pair[k].m}$", ylim=(0, 0.215))
row[1].set(ylabel="")
row[1].legend()
page.figure(
    "reuse-by-round",
    figure,
    caption="Smaller batches give the higher plateau, though the corollary without its $o(1)$ says the "
    r"opposite. At $m=1000$ reuse makes almost no difference. $\sigma=0.6$, $d=2$, $n=10$; 8,000 runs, "
    "with bars of two standard errors. As in Fig. 17 of the paper.",
    alt="Two panels in which the gen-error drops from 0.2 to a plateau. On the left the plateau is a "
    "little higher, and a dashed curve lies far below it.",
    reproduces="he/figure-17",
)
means, stderrs = np.swapaxes(
    [[each.gen_error.mean, each.gen_error.stderr] for each in results], 0, 1
)
page.check(
    "Simulation follows the theory at both batch sizes.",
    agree(means, predicted, stderr=stderrs),
    wrong=agree(means, dropped, stderr=stderrs),
)

# %% tags=["remove-input"]
settles = np.all(predicted[:, 1] < predicted[:, 0]) and agree(
    predicted[:, 2:], predicted[:, -1:], rtol=0.01
)
page.claim(
    "he/figure-17",
    "With reuse the gen-error drops in round 1 and then settles, higher at $m=100$ than at $m=1000$.",
    judge(settles and np.all(predicted[0, 1:] > predicted[1, 1:])),
    evidence=f"In round 10, simulation gives {results[0].gen_error[-1]} and {results[1].gen_error[-1]}. "
    f"The order lies in the $o(1)$: without it, the corrected Eq. 58 gives {dropped[0, -1]:.3f} and {dropped[1, -1]:.3f}.",
)
page.claim(
    "he/section-4.3-reuse",
    "When $m/n$ is large, reusing the labels hardly changes the gen-error.",
    judge(agree(predicted[1], discarded[1], rtol=0.02)),
    evidence=f"At $m/n=100$ the plateau is {predicted[1, -1]:.4f} with reuse and {discarded[1, -1]:.4f} "
    "without.",
)

# %% [markdown]
# The reversal is a lesson in reading asymptotic formulas. The function $\tilde g$ keeps some terms of order $1/m$, which are negative,
# and leaves the positive ones in the $o(1)$. Any conclusion about $m$ is a conclusion about exactly those terms, so it needs all of them.
#
# ## When does reuse matter?
#
# The anchor's weight is $n/(n+m)$, so its effect fades as the batch outgrows the labelled set. Here is the last
# round, at this page's parameters, as the batch grows.

# %%
sizes = np.geomspace(20, 5000, 12).round()
curves = {}
for reuse in (False, True):
    settings = [
        Setting(sigma=sigma, d=d, n=n, m=size, reuse_labelled=reuse)
        for size in sizes
    ]
    curves[reuse] = [
        [measure(each, rounds)[-1] for each in settings]
        for measure in (theory.gen_error, theory.error_rate)
    ]

# %% tags=["hide-input"]
figure, row = plots.panels(2)
measures = [
    ("gen-error", Colour.GEN_ERROR, 1),
    ("error rate (%)", Colour.ERROR_RATE, 100),
]
for k, (axes, (name, colour, unit)) in enumerate(
    zip(row, measures, strict=True)
):
    without, with_reuse = (
        unit * np.array(curves[reuse][k]) for reuse in (False, True)
    )
    axes.plot(sizes, with_reuse, color=colour, label="labels reused")
    axes.plot(
        sizes, without, color=Colour.REFERENCE, linewidth=1, label="no reuse"
    )
    axes.set(xscale="log", xlabel="batch size $m$", ylabel=name)
    axes.legend()
page.figure(
    "reuse-by-batch",
    figure,
    caption=f"At $m=20$, reuse takes the gen-error from {curves[False][0][0]:.3g} to "
    f"{curves[True][0][0]:.3g}, and the error rate from {curves[False][1][0]:.2%} to "
    f"{curves[True][1][0]:.2%}. At $m=5000$ it takes the gen-error from {curves[False][0][-1]:.3g} to "
    f"{curves[True][0][-1]:.3g}. Theory for round {rounds} at {mixture.describe(Setting(sigma, d, n), omit='m')}.",
    alt="Gen-error and error rate against the batch size, each with and without reuse of the labels.",
)

# %% [markdown]
# With small batches the anchor does a second job. Without it, each round's sampling noise is handed to the next, and the direction
# wanders until it forgets the labels altogether. The second exercise measures this.
#
# ## Summary
#
# - Reuse pulls every round towards $\theta_0$ with weight $n/(n+m)$. When $m$ is much larger than $n$, the main theorem's conclusions stand.
# - Corollary 10 holds once its map keeps the sign and is applied $t-1$ times.
# - To compare batch sizes, keep the remainder. Dropping it reverses the order.
#
# ## Exercises
#
# ```{exercise} Derive: reuse with no wrong labels
# :label: reuse-separated
# Let $\sigma$ be so small that $J=1$, $K=0$ and $M=\mu$. Show that $\mathbb E\,\tilde g+R=d/(n+m)$, and explain the answer. What does
# $\tilde g$ give alone?
# ```

# %% [markdown]
# ```{solution-start} reuse-separated
# :class: dropdown
# ```
# The numerator of $\tilde g$ is $m(m-1)-m(m-n)-nm=-m$. The last term of $R$ vanishes because $\mathbb E\theta_0=\mu$, which leaves the numerator
# $m+Nd\sigma^2$. The sum is $Nd\sigma^2/(N^2\sigma^2)=d/N$: supervised learning on $n+m$ examples. Alone, $\tilde g=-m/(N\sigma)^2$, which is
# negative and rises with $m$ once $m>n$. That is the reversal of {numref}`reuse-by-round`.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: forgetting the labels
# :label: reuse-forgetting
# Take $\sigma=2$, $d=2$, $n=30$ and $m=20$, and simulate 200 rounds. Store the last round's mean error rate over 2,000 runs, without and with reuse, in
# `late_errors`. Compare both with round 0.
# ```

# %% [markdown]
# ```{solution-start} reuse-forgetting
# :class: dropdown
# ```
# Without reuse the error rate drifts towards one half. Noise carries the teacher across $\alpha=0$ again and again, and unlabelled data cannot
# say which side is right. With reuse it stays close to where it began.

# %%
drifting = [
    Setting(sigma=2.0, d=2, n=30, m=20, reuse_labelled=flag)
    for flag in (False, True)
]
long_runs = simulation.simulate_grid(drifting, rounds=200, runs=2000, rng=0)
late_errors = [each.error_rate.mean[-1] for each in long_runs]
print(
    "round 0:",
    long_runs[0].error_rate.mean[0].round(3),
    "round 200:",
    np.round(late_errors, 3),
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(np.cumsum(late_errors), [0.44, 0.76], atol=0.03)
)

# %% [markdown]
# ```{exercise} Extend: a better weight
# :label: reuse-best-weight
# A true label is worth more than a pseudo-label, so $w=n/(n+m)$ may be too little. Write `best_weight(labelled, pseudo, mu)`, which takes
# arrays of $\theta_0$ and of the batch's mean, with a row for each run. It returns the $w$ that minimises the mean of
# $\lVert w\theta_0+(1-w)\,\text{pseudo}-\mu\rVert^2$. Try it on round 1 with $d=2$, $n=10$ and $m=1000$,
# at $\sigma=0.6$ and at $\sigma=2$.
# ```

# %% [markdown]
# ```{solution-start} reuse-best-weight
# :class: dropdown
# ```
# This is least squares in one unknown. At $\sigma=2$ the labelled set deserves most of the weight, because the batch's mean has
# a bias that does not shrink with $m$. At $\sigma=0.6$ the best weight is slightly *negative*: what remains of the batch's error is
# partly an echo of the error in $\theta_0$, and subtracting a little of $\theta_0$ cancels it.


# %%
def best_weight(labelled, pseudo, mu):
    step = labelled - pseudo
    return np.sum(step * (mu - pseudo)) / np.sum(step**2)


for level in (0.6, 2.0):
    firsts = mu + level * rng.standard_normal((1000, 2)) / np.sqrt(10)
    points = mu + level * rng.standard_normal((1000, 1000, 2))
    seconds = np.mean(np.sign(points @ firsts[..., None]) * points, axis=1)
    print(f"σ = {level}: best weight {best_weight(firsts, seconds, mu):.2f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
probe = (
    np.array([[0.0, 1.0], [1.0, 0.0]]),
    np.array([[2.0, 0.0], [2.0, 0.0]]),
    np.array([1.0, 0.0]),
)
page.self_check(lambda: np.isclose(best_weight(*probe), 0.5))
