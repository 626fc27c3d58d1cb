# %% [markdown]
# # How much unlabelled data does the theorem need?
#
# {doc}`Theorem 3 <main_theorem>` holds "for $m$ large enough". With the paper's two features and
# a thousand points a round, Eq. 13 is a good guide. With fifty features and a hundred points, it can miss not
# only the level of the gen-error but its trend. What is missing, and how large is large enough?
#
# ```{admonition} Objectives
# - Derive the covariance of the student, and from it a Markov chain for the correlation.
# - Predict the gen-error at a finite batch size, with and without reuse of the labels.
# - Derive the batch size below which self-training forgets all that the labels taught it.
# - Tell from $\sigma$, $d$ and $m$ whether Theorem 3 is accurate.
# ```
#
# **The results of this chapter are ours.** They extend Theorem 3 and Corollary 10 of {cite:t}`he2022`,
# and contradict neither: both are statements about $m\to\infty$ at a fixed $d$.

# %% tags=["parameters"]
sigma = 1.5  # [0.05, 20] standard deviation within a class
d = 50  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 100  # [20, 1e5] fresh unlabelled examples in each round
reuse_labelled = False  # whether every round trains on the labels
rounds = 20  # [1, 50] rounds of pseudo-labelling
runs = 4000  # [1000, 1e5] simulated repetitions
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import MaxNLocator
from scipy.special import erf

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, illustrated_if, judge
from sslgen.plots import Colour

rng = np.random.default_rng(seed)
setting = Setting(sigma, d, n, m, reuse_labelled=reuse_labelled)

# %% [markdown]
# ## Three predictions
#
# Recall that the $o(1)$ of Eq. 13 hides two things: the remainder, and the sampling noise in the teachers. The
# `"printed"` method drops both, `"mean-field"` restores the remainder, and `"finite-m"` restores both. The
# first teacher is $\theta_0$, whose law is known, so the last two methods are the same, and exact, at $t=1$.

# %%
methods = ("printed", "mean-field", "finite-m")
predicted = {
    method: theory.gen_error(setting, rounds, method) for method in methods
}
affordable_runs = min(runs, 10**9 // (rounds * m))
simulated = simulation.simulate(setting, rounds, affordable_runs, rng).gen_error

# %% tags=["hide-input"]
STYLES = {
    "printed": {"color": Colour.AS_PRINTED, "linestyle": "--"},
    "mean-field": {"color": Colour.GEN_ERROR, "linestyle": ":"},
    "finite-m": {"color": Colour.GEN_ERROR},
}
figure, axes = plots.panels()
later = np.arange(1, rounds + 1)
for method in methods:
    axes.plot(
        later, predicted[method][1:], marker=".", label=method, **STYLES[method]
    )
plots.draw_estimate(
    axes,
    later,
    simulated.mean[1:],
    simulated.stderr[1:],
    color=Colour.GEN_ERROR,
    label="simulation",
)
axes.set(xlabel="round $t$", ylabel="gen-error")
axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
figure.legend(loc="outside upper center", ncols=4)
misses = {
    method: np.abs(predicted[method] - simulated.mean)[1:].max()
    for method in methods
}
page.figure(
    "finite-three-predictions",
    figure,
    caption="The largest gap from simulation is "
    + ", ".join(f"{gap:.2g} for {method}" for method, gap in misses.items())
    + rf". Here $\sigma={sigma:g}$, $d={d}$, $n={n}$ and $m={m}$, "
    f"{'with' if reuse_labelled else 'without'} reuse. Points are means of {affordable_runs:,} "
    f"runs, with bars of two standard errors. Round 0, at $d/n={d / n:.3g}$, is left out.",
    alt="Three predicted curves of gen-error against round, with simulated points for comparison.",
)

# %% [markdown]
# ## The noise of one round
#
# {doc}`We know <gaussian_mixture>` the mean of a folded point $\hat YX$ under a unit teacher
# $\bar\theta=\alpha\mu+\beta v$. It is signal plus echo:
#
# $$
# M=B\mu+k\bar\theta=J_\sigma(\alpha)\,\mu+K_\sigma(\alpha)\,v,
# $$
#
# where $B=1-2Q(\alpha/\sigma)$ and $k=2\sigma\varphi(\alpha/\sigma)$. The student averages $m$ folded
# points, so next we need their covariance. It takes no integral at all.
#
# ```{prf:proposition} The noise of the student: our result
# :label: finite-covariance
# Given its teacher, and without reuse, $\theta_t$ has mean $M$ and covariance
#
# $$
# \frac1m\big(\sigma^2I+\mu\mu^\top-MM^\top\big).
# $$
# ```
#
# ```{prf:proof}
# A pseudo-label only flips a sign, so $(\hat YX)(\hat YX)^\top=XX^\top$. Its
# expectation is $\sigma^2I+\mu\mu^\top$, whatever the teacher. Subtract $MM^\top$, and divide by $m$,
# since the batch is fresh and its points are independent given the teacher.
# ```
#
# The proof of {doc}`the main theorem <main_theorem>` used only the trace of this matrix, and found that for every $m$,
#
# $$
# \mathrm{gen}_t=\mathbb E\big[g^{(m)}_\sigma(\alpha_{t-1})\big]+\frac{1+d\sigma^2}{m\sigma^2}. \tag{A}
# $$
#
# What it left open is the law of $\alpha_{t-1}$, and for that we need the whole matrix.
#
# To test the covariance, fold a large batch by hand. The teacher is a poor one, so that every entry
# in the plane of $\mu$ and $v$ differs from that of the noise $\sigma^2I$.


# %%
def folded_mean(teacher, sigma):
    margin = teacher[..., :1] / (sigma * np.sqrt(2))
    mu = np.eye(teacher.shape[-1])[0]
    return (
        erf(margin) * mu
        + sigma * np.sqrt(2 / np.pi) * np.exp(-(margin**2)) * teacher
    )


# %%
mu, cosine = np.eye(3)[0], min(sigma, 1) / 2
teacher = np.array([cosine, np.sqrt(1 - cosine**2), 0])
x = rng.choice([-1, 1], (100_000, 1)) * mu + sigma * rng.standard_normal(
    (100_000, 3)
)
mean = folded_mean(teacher, sigma)
deviations = np.sign(x @ teacher)[:, None] * x - mean
measured = simulation.estimate(deviations[:, :, None] * deviations[:, None, :])
covariance = sigma**2 * np.eye(3) + np.outer(mu, mu) - np.outer(mean, mean)

# %% tags=["hide-input"]
covariance_holds = agree(measured.mean, covariance, stderr=measured.stderr)
page.check(
    r"Folded points have covariance $\sigma^2I+\mu\mu^\top-MM^\top$.",
    covariance_holds,
    wrong=agree(measured.mean, sigma**2 * np.eye(3), stderr=measured.stderr),
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/student-covariance",
    r"Given its teacher, the student has covariance $(\sigma^2I+\mu\mu^\top-MM^\top)/m$.",
    judge(covariance_holds),
    evidence=f"All nine entries match those of {len(x):,} pseudo-labelled points in three dimensions.",
)

# %% [markdown]
# The noise does two kinds of damage. It adds about $d/m$ to this round's gen-error, just as $n$ labels
# give $d/n$: the student fits the noise of its own batch. And it tilts the student away from $\mu$, so
# the *next* round has a worse teacher than $F_\sigma$ promised. Theorem 3 iterates $F_\sigma$, and so
# leaves the second effect in its $o(1)$.
#
# ## A chain in place of a map
#
# Make one approximation: treat the average of $m$ folded points as normal. By symmetry only three
# pieces of the student matter. These are its coordinates along $\mu$ and $v$, and the squared length of
# the other $d-2$, where it is pure noise.
#
# ```{prf:algorithm} The finite-m chain: our result
# :label: finite-chain
# Draw $\alpha_0$ from Eq. 7. Given $\alpha_{t-1}$, let $M=(J,K)$, and draw independently
#
# $$
# (a,b)\sim\mathcal N\Big(M,\ \frac{\sigma^2I+\mu\mu^\top-MM^\top}{m}\Big),
# \qquad r\sim\frac{\sigma^2}{m}\chi^2_{d-2}.
# $$
#
# Then $\alpha_t=a/\sqrt{a^2+b^2+r}$. Average Eq. A over
# $\alpha_{t-1}$ to get $\mathrm{gen}_t$.
# ```
#
# The approximation is a mild one. The mean and covariance are exact, and $r$ is exact in law. The first
# thing that we get wrong is the third cumulant of $(a,b)$, which is of order $1/m^2$. Here is a step of
# the chain, applied to many teachers at once.


# %%
def next_alphas(alpha, sigma, d, m):
    mean = folded_mean(np.column_stack([alpha, np.sqrt(1 - alpha**2)]), sigma)
    spread = (
        np.diag([1 + sigma**2, sigma**2]) - mean[:, :, None] * mean[:, None, :]
    )
    noise = np.linalg.cholesky(spread / m) @ rng.standard_normal(
        (len(alpha), 2, 1)
    )
    a, b = (mean + noise[..., 0]).T
    rest = sigma**2 / m * rng.chisquare(d - 2, len(alpha))
    return a / np.sqrt(a**2 + b**2 + rest)


# %%
example = Setting(sigma=1.5, d=50, n=10, m=100)
start = np.eye(50)[0] + 1.5 / np.sqrt(10) * rng.standard_normal((10_000, 50))
chain = [start[:, 0] / np.linalg.norm(start, axis=1)]
for _ in range(10):
    chain.append(next_alphas(chain[-1], sigma=1.5, d=50, m=100))
by_hand = simulation.estimate(np.transpose(chain))

# %% tags=["hide-input"]
page.check(
    "The chain above gives the library's mean correlation, round by round.",
    agree(by_hand.mean, theory.mean_alpha(example, 10), stderr=by_hand.stderr),
    wrong=agree(
        by_hand.mean,
        theory.mean_alpha(example, 10, "mean-field"),
        stderr=by_hand.stderr,
    ),
)

# %% [markdown]
# The library integrates the same chain without a seed to choose. It starts about 33,000 evenly spread
# teachers, and in each round pairs them, in order of $\alpha$, with a fixed lattice of noise (array
# quasi-Monte Carlo). The cost depends on none of $d$, $n$ and $m$.
#
# **With the labels reused**, the same construction works. The student is $w\theta_0$ plus $1-w$ times the folded mean, with
# $w=n/(n+m)$. Since $\theta_0$ returns in every round, the chain must remember it, and must follow one
# more coordinate: the one along the part of $\theta_0$ that lies across $\mu$.
#
# The real test is against the literal procedure, which draws every feature of every example and
# knows nothing of this argument.

# %%
examples = [example, replace(example, reuse_labelled=True)]
literal = [
    simulation.simulate_literal(each, rounds=10, runs=1200, rng=rng)
    for each in examples
]

# %% tags=["hide-input"]
figure, grid = plots.panels(2, 2, sharex=True, sharey="row")
steps = np.arange(11)
for (top, bottom), result in zip(grid.T, literal, strict=True):
    for axes, curve, found, colour, first in [
        (top, theory.mean_alpha, result.alpha, Colour.CORRELATION, 0),
        (bottom, theory.gen_error, result.gen_error, Colour.GEN_ERROR, 1),
    ]:
        for method in methods[1:]:
            line = STYLES[method] | {"color": colour, "label": method}
            axes.plot(
                steps[first:], curve(result.setting, 10, method)[first:], **line
            )
        points = steps[first:], found.mean[first:], found.stderr[first:]
        plots.draw_estimate(axes, *points, color=colour, label="simulation")
    top.set_title(
        "Labels reused" if result.setting.reuse_labelled else "Labels put aside"
    )
    bottom.set_xlabel("round $t$")
grid[0, 0].set_ylabel(r"correlation $\mathbb{E}\,\alpha_t$")
grid[1, 0].set_ylabel("gen-error")
grid[0, 0].legend()
page.figure(
    "finite-chain-test",
    figure,
    caption="The noiseless iteration climbs towards a perfect teacher. The real one stalls, as the "
    r"chain predicts. Here $\sigma=1.5$, $d=50$, $n=10$ and $m=100$. Points are means of 1,200 "
    "runs of the literal procedure, with bars of two standard errors.",
    alt="Four panels in which simulated points follow the solid finite-m curve. The dotted "
    "mean-field curve has far too high a correlation, and without reuse too low a gen-error.",
)


def against_literal(method):
    found = [
        getattr(result, name)
        for result in literal
        for name in ("gen_error", "alpha")
    ]
    curves = (theory.gen_error, theory.mean_alpha)
    expected = [
        curve(each, 10, method) for each in examples for curve in curves
    ]
    stderr = [each.stderr for each in found]
    return agree(
        [each.mean for each in found], expected, stderr=stderr, rtol=0.005
    )


chain_holds = against_literal("finite-m")
page.check(
    "The chain gives the literal procedure's gen-error and correlation, with and without reuse.",
    chain_holds,
    wrong=against_literal("mean-field"),
)

# %% tags=["remove-input"]
at_ten = {
    method: theory.gen_error(example, 10, method)[10] for method in methods
}
page.claim(
    "sslgen/finite-m-chain",
    "A Markov chain for the teacher predicts the gen-error when $d/m$ is not small.",
    judge(chain_holds),
    evidence=r"At $\sigma=1.5$, $d=50$, $n=10$, $m=100$ and $t=10$, the literal procedure gives "
    f"{literal[0].gen_error.mean[10]:.2f} ± {literal[0].gen_error.stderr[10]:.2f}. The chain gives "
    f"{at_ten['finite-m']:.3f}, the noiseless iteration {at_ten['mean-field']:.3f}, and Eq. 13 "
    f"without its $o(1)$ gives {at_ten['printed']:.3f}.",
)

# %% [markdown]
# ## Many features: a ceiling, and a collapse
#
# Why does the correlation stall? Let $d$ and $m$ grow together. The noise in $(a,b)$ vanishes, but $r$
# does not: it settles at $\rho=d\sigma^2/m$. The chain becomes a map again, though not the paper's:
#
# $$
# F_{\sigma,\rho}(\alpha)=\frac{J_\sigma(\alpha)}{\sqrt{J_\sigma^2(\alpha)+K_\sigma^2(\alpha)+\rho}}.
# $$
#
# Each round takes away some of the teacher's error, and adds a fixed amount of its own.
#
# ```{prf:proposition} The steady state: our result
# :label: finite-steady
# For $0<\alpha\le1$, define the *pull*
#
# $$
# H(\alpha)=(1-\alpha^2)\,\frac B\alpha\Big(\frac B\alpha+2k\Big).
# $$
#
# A round raises $\alpha$ if and only if $H(\alpha)>\rho$. The pull falls strictly from
# $H(0^+)=(2/\pi)(2+1/\sigma^2)$ to $H(1)=0$. So from every positive start, the iterates of
# $F_{\sigma,\rho}$ move monotonically to one limit $\alpha^*$. It is the root of $H(\alpha^*)=\rho$ if
#
# $$
# m>m_{\mathrm c}=\frac{\pi\,d\,\sigma^4}{2(1+2\sigma^2)},
# $$
#
# and otherwise it is zero.
# ```
#
# ```{prf:proof}
# *When a round helps.* We have $J=\alpha(B/\alpha+k)$ and $K=\beta k$. Compare the tangents of the
# angles: $F_{\sigma,\rho}(\alpha)>\alpha$ means $(K^2+\rho)/J^2<\beta^2/\alpha^2$. That is
# $\beta^2k^2+\rho<\beta^2(B/\alpha+k)^2$, or $\rho<H(\alpha)$.
#
# *The pull falls.* Each of $1-\alpha^2$, $k$ and $B/\alpha$ is positive and decreasing, the last because
# $B$ is concave and zero at zero. As $\alpha\to0$, $B/\alpha\to\sqrt{2/\pi}/\sigma$ and
# $k\to\sigma\sqrt{2/\pi}$. This gives $H(0^+)$, and $\rho<H(0^+)$ is $m>m_{\mathrm c}$.
#
# *No overshoot.* $J'=2\varphi(\alpha/\sigma)(\sigma+\beta^2/\sigma)$ is positive and $K$ decreases, so
# $F_{\sigma,\rho}$ increases. The iterates of an increasing map cannot cross a fixed point.
# ```
#
# Notice what $\alpha^*$ does not depend on: the labels. They choose its sign and nothing else. A poor
# start is lifted to $\alpha^*$, and a good start is dragged *down* to it. Below $m_{\mathrm c}$ the
# learner ends up tossing a coin, however many labels it began with. For large $\sigma$,
# $m_{\mathrm c}$ is about $\pi d\sigma^2/4$.

# %%
wide = Setting(sigma=1.5, d=4000, n=40_000)
ratios = np.array([0.5, 0.8, 2, 3, 5, 10])
batches = [replace(wide, m=round(ratio * wide.d)) for ratio in ratios]
settled = simulation.simulate_grid(batches, rounds=40, runs=40, rng=rng)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2)
alphas = np.linspace(0, 1, 200)
j, k = theory.mean_along(alphas, 1.5), theory.mean_across(alphas, 1.5)
for ratio, shade in zip(
    [0.5, 3, np.inf], plots.shades(Colour.CORRELATION, 3), strict=True
):
    gain = j / np.sqrt(j**2 + k**2 + 1.5**2 / ratio) - alphas
    left.plot(
        alphas,
        gain,
        color=shade,
        label=f"$m/d={ratio:g}$".replace("inf", r"\infty"),
    )
left.axhline(0, color=Colour.REFERENCE, linewidth=1)
left.set(
    xlabel=r"teacher's $\alpha$", ylabel=r"$F_{\sigma,\rho}(\alpha)-\alpha$"
)
left.set_title("The gain from one round")
left.legend()
dense = np.geomspace(0.4, 12, 200)
limits = [
    theory.steady_alpha(replace(wide, m=round(ratio * wide.d)))
    for ratio in dense
]
right.semilogx(dense, limits, color=Colour.CORRELATION, label=r"$\alpha^*$")
final = np.array(
    [(result.alpha.mean[-1], result.alpha.stderr[-1]) for result in settled]
)
plots.draw_estimate(
    right, ratios, *final.T, color=Colour.CORRELATION, label="round 40"
)
right.axhline(
    settled[0].alpha.mean[0],
    color=Colour.SUPERVISED,
    linestyle=":",
    label="round 0",
)
right.set(
    xlabel="$m/d$",
    ylabel="correlation",
    title="Where it settles",
    ylim=(-0.05, 1),
)
right.set_xticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
right.legend(loc="lower right")
page.figure(
    "finite-collapse",
    figure,
    caption="A finite batch puts a ceiling on the correlation, and below "
    rf"$m={theory.collapse_m(wide) / wide.d:.2f}\,d$ the ceiling is zero. Here $\sigma=1.5$. On the "
    "right, 40 runs start from 40,000 labels in 4,000 dimensions, and small batches throw that "
    "knowledge away. Bars are two standard errors.",
    alt="Left: the gain is positive everywhere for unlimited data, crosses zero for a moderate "
    "batch, and is negative for a small one. Right: the final correlation is zero for small batches "
    "and then rises steeply, meeting its starting value only at the largest batch.",
)

# %% [markdown]
# That simulation was the reduced one, which makes thousands of features cheap. For the literal
# procedure take 200 features and $\sigma=1$. Start it from 50 labels, and from 2,000.

# %%
ceiling = [Setting(sigma=1.0, d=200, n=size, m=300) for size in (50, 2000)]
ends = [
    simulation.simulate_literal(each, rounds=10, runs=40, rng=rng).alpha
    for each in ceiling
]

# %% tags=["hide-input"]
reached, spread = np.transpose([(end.mean[-1], end.stderr[-1]) for end in ends])
steady = theory.steady_alpha(ceiling[0])
# The proposition is a limit, and at d = 200 it is off by a few parts in a thousand.
steady_holds = agree(reached, steady, stderr=spread, atol=0.01)
page.check(
    r"From both starts, the literal procedure settles at $\alpha^*$.",
    steady_holds,
    wrong=agree(reached, (1 + 200 / 300) ** -0.5, stderr=spread, atol=0.01),
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/steady-state",
    "With many features and no reuse, the correlation settles at a level that the labels do not "
    r"affect. That level is zero when $m\le\pi d\sigma^4/(2+4\sigma^2)$.",
    illustrated_if(
        steady_holds and agree(final[:2, 0], 0, stderr=final[:2, 1])
    ),
    evidence=rf"At $\sigma=1$, $d=200$ and $m=300$, the formula gives {steady:.3f}. Literal runs that "
    f"start at {ends[0].mean[0]:.2f} and {ends[1].mean[0]:.2f} end at {reached[0]:.3f} and "
    f"{reached[1]:.3f}. Below the threshold, the runs in the figure end within "
    f"{np.abs(final[:2, 0]).max():.3f} of zero on average.",
)

# %% [markdown]
# ## Where Theorem 3 is good enough
#
# With the chain as a reference, we can map the error of the two simpler formulas. The gen-error can pass
# through zero, so we divide the largest gap over rounds 1 to 8 by the largest size of the gen-error
# over those rounds.


# %%
def relative_gaps(setting):
    reference = theory.gen_error(setting, 8)[1:]
    gaps = [
        theory.gen_error(setting, 8, method)[1:] - reference
        for method in methods[:2]
    ]
    return np.abs(gaps).max(axis=1) / np.abs(reference).max()


# %% tags=["hide-input"]
sigmas, sizes = (
    [0.2, 0.3, 0.45, 0.6, 1, 1.5, 3, 5],
    [30, 100, 300, 10**3, 3000, 10**4, 10**5],
)
error_maps = {
    features: np.array(
        [
            [
                relative_gaps(Setting(each, features, 10, size))
                for each in sigmas
            ]
            for size in sizes
        ]
    )
    for features in (2, 50)
}
figure, grid = plots.panels(2, 2, sharex=True, sharey=True)
levels = [0, 0.01, 0.05, 0.25, 1e9]
colours = ListedColormap(["#F4F4F4", *plots.shades(Colour.HARMED, 3)])
for row, (features, gaps) in zip(grid, error_maps.items(), strict=True):
    for column, axes in enumerate(row):
        shading = {
            "cmap": colours,
            "norm": BoundaryNorm(levels, 4),
            "edgecolors": "white",
        }
        mesh = axes.pcolormesh(
            range(len(sigmas)), range(len(sizes)), gaps[..., column], **shading
        )
        axes.set_title(f"{methods[column]}, $d={features}$")
        axes.set_xticks(
            range(len(sigmas)), [f"{each:g}" for each in sigmas], fontsize=8.5
        )
        grid[1, column].set_xlabel(r"$\sigma$")
    row[0].set_yticks(range(len(sizes)), [f"{size:,}" for size in sizes])
    row[0].set_ylabel("$m$")
bar = figure.colorbar(mesh, ax=grid, label="relative error", shrink=0.7)
bar.set_ticks(levels[1:-1], labels=["1%", "5%", "25%"])
page.figure(
    "finite-error-map",
    figure,
    caption="Equation 13 without its $o(1)$ is least accurate on easy problems, where the gen-error "
    "itself is tiny. The mean-field formula needs far less data, and fails only when "
    "features are many and batches small. Errors are against the finite-m chain, with $n=10$ "
    "and no reuse.",
    alt="Four grids coloured by relative error. The two for the printed formula are dark at small "
    "sigma and small m. The mean-field grids are pale, except for 50 features and small m.",
)


# %% tags=["remove-input"]
def least_adequate_m(features, noise, column):
    good = error_maps[features][:, sigmas.index(noise), column] < 0.05
    return next(
        (f"{size:,}" for at, size in enumerate(sizes) if good[at:].all()),
        "over 100,000",
    )


page.table(
    "finite-least-m",
    [
        {"Formula": methods[column], "$d$": features}
        | {
            rf"$\sigma={noise:g}$": least_adequate_m(features, noise, column)
            for noise in (0.3, 0.6, 1.5, 3)
        }
        for column in (0, 1)
        for features in error_maps
    ],
    caption="The least $m$ on the map's grid from which each formula stays within 5%.",
)
paper = relative_gaps(Setting(sigma=0.6, d=2, n=10, m=1000))
page.say(
    rf"At the paper's own $\sigma=0.6$, $d=2$ and $m=1000$, the printed formula is off by "
    f"{paper[0]:.0%} and the mean-field formula by less than {np.ceil(1000 * paper[1]) / 10:g}%."
)

# %% [markdown]
# The two patterns have two causes. The printed formula omits $(d+1/\sigma^2)/m$, so it needs that to be
# small beside the gen-error itself, and on an easy problem the gen-error is very small. The mean-field
# formula omits the tilt of the teacher, so it is safe when $\alpha^*$ is near 1, which means $m\gg d\sigma^2$.
# It can be right by luck elsewhere, because very different teachers can give a similar gen-error. The
# lower right panel of {numref}`finite-chain-test` is such a case.
#
# ## Break an assumption: tiny batches
#
# The chain leans on the central limit theorem. One folded point is far from normal, since it always
# lies on its teacher's side of the boundary. Try the hand-written chain there, and at larger $m$.

# %%
tiny = []
for size in (1, 3, theory.SMALLEST_M):
    truth = simulation.sample_runs(
        Setting(0.6, 3, 10, size), 8, 20_000, rng, literal=True
    ).alpha
    alpha = truth[:, 0]
    for _ in range(8):
        alpha = next_alphas(alpha, sigma=0.6, d=3, m=size)
    tiny.append(
        (size, simulation.estimate(truth[:, -1]), simulation.estimate(alpha))
    )

# %% tags=["remove-input"]
page.table(
    "finite-tiny",
    [
        {"$m$": size, "Literal procedure": truth, "Chain": ours}
        for size, truth, ours in tiny
    ],
    caption=r"The mean correlation after 8 rounds, with its standard error, at $\sigma=0.6$, $d=3$ "
    "and $n=10$. Each entry is from 20,000 runs.",
)
page.say(
    "The error fades quickly as $m$ grows, but the library takes no chances. "
    f'Below $m={theory.SMALLEST_M}$, `method="finite-m"` gives the gen-error of rounds 0 and 1, which '
    "is exact, and refuses to go further. Simulation is cheap at such sizes."
)

# %% [markdown]
# ## Summary
#
# - Folding leaves second moments alone, so the student's covariance is
#   $(\sigma^2I+\mu\mu^\top-MM^\top)/m$ under any teacher.
# - That noise adds about $d/m$ to the gen-error, and it degrades the next teacher. Theorem 3 puts both
#   effects in its $o(1)$. A Markov chain for $\alpha_t$ restores them.
# - With many features and no reuse, the correlation settles at a level set by $\sigma$ and $m/d$ alone.
#   For $m\le m_{\mathrm c}$ that level is zero.
# - Use Theorem 3 to understand the mechanism, and the chain to predict a number.
#
# The gen-error is still only a gap between two losses. {doc}`The next chapter <should_you_pseudo_label>`
# asks whether the classifier gets better.
#
# ## Exercises
#
# ```{exercise} Derive: the price of nearly perfect pseudo-labels
# :label: finite-derive-ceiling
# Show that for large $m/d$ the steady state has $1-\alpha^{*2}\approx\rho/(B^2+2Bk)$, with $B$ and $k$
# taken at $\alpha=1$. The mean of $N$ labelled points has $1-\alpha^2\approx d\sigma^2/N$. How many
# true labels is endless self-training with batches of $m$ worth, as $\sigma\to0$ and as
# $\sigma\to\infty$?
# ```

# %% [markdown]
# ```{solution-start} finite-derive-ceiling
# :class: dropdown
# ```
# As $\rho\to0$ the root of $H(\alpha)=\rho$ tends to 1, where the factors other than $1-\alpha^2$ tend
# to $B(B+2k)$. So the steady state is worth $N=m\,B(B+2k)$ labels.
#
# As $\sigma\to0$, $B\to1$ and $k\to0$, so $N\to m$: the pseudo-labels are true labels. As
# $\sigma\to\infty$, $B\approx\sqrt{2/\pi}/\sigma$ and $k\approx\sigma\sqrt{2/\pi}$, so $N\to4m/\pi$.
# That exceeds $m$, because the echo carries information from earlier batches. But it is a fixed
# multiple of *one* batch, however many rounds have been run.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: when is the printed formula within 1%?
# :label: finite-explore-printed
# Take $\sigma=0.6$, $d=2$ and $n=10$. Set `enough_m` to the least multiple of 1,000 at which
# `method="printed"` is within 1% of the true $\mathrm{gen}_1$.
# ```

# %% [markdown]
# ```{solution-start} finite-explore-printed
# :class: dropdown
# ```
# The default method is exact at $t=1$, so count upwards and compare.


# %%
def printed_share(size):
    batch = Setting(sigma=0.6, d=2, n=10, m=size)
    return (
        theory.gen_error(batch, 1, "printed")[1] / theory.gen_error(batch, 1)[1]
    )


enough_m = next(
    size for size in range(1000, 10**5, 1000) if printed_share(size) > 0.99
)
enough_m

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        [
            (2 + 1 / 0.36) / size
            < 0.01 * theory.gen_error(Setting(m=size), 1)[1]
            for size in (enough_m - 1000, enough_m)
        ]
        == [False, True]
    )
)

# %% [markdown]
# ```{exercise} Extend: an average of teachers
# :label: finite-extend-average
# The collapse comes from throwing each batch away. Suppose that the teacher is instead the moving
# average $\theta\leftarrow(1-\eta)\theta+\eta\,\theta_{\text{student}}$. With many features,
# $\theta$ is described by its component $a$ along $\mu$ and its length $b$ across. Write
# `averaged_alpha(eta)`, the correlation after 2,000 rounds from $a=b=1$, at $\sigma=1.5$ and $m=d$.
# Treat each batch's noise as having squared length $\rho$, at right angles to $\mu$ and $\theta$.
# Does $\eta=0.1$ escape the collapse?
# ```

# %% [markdown]
# ```{solution-start} finite-extend-average
# :class: dropdown
# ```
# The echo lies in the plane of $\mu$ and $\theta$, so it adds to $b$ directly. The fresh noise is at
# right angles to both, so it adds in squares, and enters as $\eta^2\rho$. The pull enters as $\eta$.
# Averaging therefore acts like a larger batch, and a small enough $\eta$ escapes the collapse.


# %%
def averaged_alpha(eta):
    theta = np.ones(2)
    for _ in range(2000):
        a, b = (1 - eta) * theta + eta * folded_mean(
            theta / np.hypot(*theta), 1.5
        )
        theta = np.array([a, np.hypot(b, eta * 1.5)])
    return theta[0] / np.hypot(*theta)


print(
    f"{averaged_alpha(1.0):.3f} without averaging, {averaged_alpha(0.1):.3f} with it"
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(
        [averaged_alpha(0.7), averaged_alpha(0.5)], [0.18, 0.54], atol=0.01
    )
)
