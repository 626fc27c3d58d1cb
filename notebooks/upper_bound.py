# %% [markdown]
# # How good is the information bound?
#
# An information bound usually stands alone, because the quantity that it bounds is unknown. The Gaussian mixture is a
# rare case where both can be computed. How far apart are they, and do they at least move together?
#
# ```{admonition} Objectives
# - Compute the divergence between pseudo-labelled and true data in any dimension.
# - Give Theorem 7 explicit constants, and set it beside the exact gen-error.
# - Tell which trends a loose bound predicts, and which it gets wrong.
# - Trace the looseness to one step, and avoid that step.
# ```
#
# Appendices D and E of {cite:t}`he2022` apply
# {doc}`Theorem 2.A <general_results>` to the mixture. This chapter reproduces their Theorem 7, Remarks 8 and 9 and Figs. 13–15,
# and then draws the bound in 50 dimensions, which the paper found too costly to integrate.

# %% tags=["parameters"]
sigma = 0.6  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [1, 1e6] unlabelled examples in each round
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from itertools import product

import numpy as np
from scipy.special import ndtr

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, at_most, judge
from sslgen.plots import Colour

# %% [markdown]
# ## The price of a pseudo-label
#
# With fresh data in each round, the bound has two ingredients. The information that $\theta_t$ holds about one example
# fades as $m$ grows. What remains is the divergence of the pseudo-labelled law from the true one,
#
# $$
# G_\sigma(\alpha) = D\left(P_{X,\hat Y}\,\|\,P_{X,Y}\right), \tag{45}
# $$
#
# where $\hat Y=\operatorname{sgn}(\theta^\top X)$ and the teacher $\theta$ has correlation $\alpha$ with $\mu$. The
# paper writes $G$ as an integral over $\mathbb R^d$. It turns out to depend on the teacher only through
# {doc}`the function <gaussian_mixture>` $J_\sigma(\alpha)=\mathbb E[\hat Y\mu^\top X]$, and not on $d$ at all.
#
# ```{prf:proposition} G in any dimension: our result
# :label: upper-g-formula
# With $z\sim\mathcal N(1,\sigma^2)$,
#
# $$
# \begin{aligned}
# G_\sigma(\alpha) &= G_\sigma(1) + \frac{J_\sigma(1)-J_\sigma(\alpha)}{\sigma^2}, \\
# G_\sigma(1) &= \mathbb E\log\left(1+e^{-2|z|/\sigma^2}\right).
# \end{aligned}
# $$
# ```
#
# ```{prf:proof}
# The two laws share the marginal of $X$, and $\hat Y$ is a function of $X$. So the divergence is the mean surprise of
# the pseudo-label under the true posterior, $G=\mathbb E[-\log P(Y=\hat Y\mid X)]$. That posterior is logistic:
#
# $$
# -\log P(y\mid x) = \log\left(2\cosh\frac{\mu^\top x}{\sigma^2}\right) - \frac{y\,\mu^\top x}{\sigma^2}.
# $$
#
# The first term does not involve the teacher, and the second has mean $J_\sigma(\alpha)/\sigma^2$. At $\alpha=1$ we have
# $\hat Y\mu^\top X=|\mu^\top X|$, which is distributed as $|z|$.
# ```
#
# The first line of the proof is easy to try, here in ten dimensions.

# %%
rng = np.random.default_rng(seed)
mu = np.eye(10)[0]
teacher = 0.9 * mu + np.sqrt(1 - 0.9**2) * np.eye(10)[1]
x = rng.choice([-1, 1], size=(100_000, 1)) * mu + 0.6 * rng.normal(
    size=(100_000, 10)
)
surprise = simulation.estimate(
    np.logaddexp(0, -2 * np.sign(x @ teacher) * (x @ mu) / 0.6**2)
)

# %% tags=["hide-input"]
page.check(
    rf"At $\sigma=0.6$, the mean surprise {surprise.mean:.4f} agrees with "
    f"$G(0.9)={theory.pseudo_label_kl(0.9, 0.6):.4f}$.",
    agree(
        surprise.mean, theory.pseudo_label_kl(0.9, 0.6), stderr=surprise.stderr
    ),
    wrong=agree(
        surprise.mean, theory.pseudo_label_kl(1, 0.6), stderr=surprise.stderr
    ),
)

# %% [markdown]
# A sharper test is the paper's own integral, its Eq. 56. Measure $X-\mu$ in units of $\sigma$, along the teacher
# and across it. Let $p$ and $q$ be the densities of the classes $+1$ and $-1$. The teacher says $+1$ where
# the first coordinate exceeds $-\alpha/\sigma$, and $G$ is the integral of $(p+q)\log(1+q/p)$ over that half-plane.


# %%
def panels_from(low, high):
    """Gauss–Legendre nodes and weights, on panels of at most unit width."""
    nodes, weights = np.polynomial.legendre.leggauss(14)
    edges = np.linspace(low, high, int(high - low) + 2)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (
        half * weights
    ).ravel()


def double_integral(alpha, sigma):
    along, across = 2 * alpha / sigma, 2 * np.sqrt(1 - alpha**2) / sigma
    (u, du), (v, dv) = (
        panels_from(-alpha / sigma, 9 + abs(along)),
        panels_from(-9 - across, 9),
    )
    log_p = -(u[:, None] ** 2 + v**2) / 2
    log_q = -((u[:, None] + along) ** 2 + (v + across) ** 2) / 2
    integrand = (np.exp(log_p) + np.exp(log_q)) * np.logaddexp(0, log_q - log_p)
    return du @ integrand @ dv / (2 * np.pi)


# %% tags=["hide-input"]
probes = np.array([-1, -0.5, 0, 0.5, 0.9, 0.999, 1 - 1e-9, 1])
by_the_paper = [double_integral(alpha, sigma) for alpha in probes]
by_formula = theory.pseudo_label_kl(probes, sigma)
formula_is_right = agree(by_formula, by_the_paper, atol=1e-9)
page.check(
    r"The formula equals the double integral from $\alpha=-1$ to $\alpha=1$.",
    formula_is_right,
    wrong=agree(by_formula / np.log(2), by_the_paper, atol=1e-9),  # in bits
)

# %% tags=["hide-input"]
alphas = np.linspace(-1, 1, 401)
spreads = [0.3, 0.5, 0.7, 1.0, 2.0]
curves = np.array(
    [theory.pseudo_label_kl(alphas, spread) for spread in spreads]
)
figure, (whole, near_one) = plots.panels(2)
for spread, curve, colour in zip(
    spreads, curves, plots.shades(Colour.BOUND, 5), strict=True
):
    whole.plot(alphas, curve, color=colour, label=rf"$\sigma={spread:g}$")
    near_one.plot(alphas[alphas >= 0.2], curve[alphas >= 0.2], color=colour)
whole.set(
    title="All teachers",
    xlabel=r"$\alpha$",
    ylabel=r"$G_\sigma(\alpha)$ (nats)",
)
near_one.set(title="Good teachers", xlabel=r"$\alpha$", ylim=(0, 1))
whole.legend()
page.figure(
    "upper-divergence",
    figure,
    caption=r"A better teacher always costs less. Well-separated classes punish a bad teacher most and a good one "
    r"least, so the curves cross. This is the paper's Fig. 15, with our choice of $\sigma$.",
    alt="Five falling curves. The one for the smallest sigma is highest at alpha equal to minus one and lowest "
    "at alpha equal to one.",
    reproduces="he/figure-15",
)

# %% [markdown]
# The paper makes two remarks on these curves. Remark 8 says that more noise costs more once the teacher is good, and
# that the average of $\sqrt G$ over the supervised start therefore rises with $\sigma$. Remark 9 says that the best
# teacher still pays something, and that the worst pays a finite amount. {prf:ref}`upper-g-formula` proves Remark 9: the
# integrand of $G_\sigma(1)$ is positive, and $G_\sigma(-1)=G_\sigma(1)+2J_\sigma(1)/\sigma^2$.


# %%
def mean_root_divergence(setting):
    alpha, chance = theory.alpha_quadrature(setting)
    return chance @ np.sqrt(theory.pseudo_label_kl(alpha, setting.sigma))


noise = np.geomspace(0.1, 10, 41)
floors = np.array([theory.pseudo_label_kl(1, spread) for spread in noise])
in_two, in_fifty = (
    np.array(
        [
            mean_root_divergence(Setting(spread, features, n=10))
            for spread in noise
        ]
    )
    for features in (2, 50)
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/divergence-in-any-dimension",
    r"In every dimension, $G_\sigma(\alpha)=G_\sigma(1)+(J_\sigma(1)-J_\sigma(\alpha))/\sigma^2$.",
    judge(formula_is_right),
    evidence=f"It differs from the paper's double integral by at most {np.abs(by_formula - by_the_paper).max():.0e}.",
)
page.claim(
    "he/figure-15",
    r"$G_\sigma$ falls with $\alpha$, and near $\alpha=1$ the curves are ordered by $\sigma$.",
    judge(
        (np.diff(curves) < 0).all()
        and (np.diff(curves[:, alphas >= 0.9], axis=0) > 0).all()
    ),
    evidence=r"Tested on five curves from $\sigma=0.3$ to 2, whose order is compared for $\alpha\ge0.9$.",
)
page.claim(
    "he/remark-8",
    r"For $d=2$, both $G_\sigma$ near $\alpha=1$ and $\mathbb E\sqrt{G_\sigma(\alpha)}$ increase with $\sigma$.",
    judge((np.diff(floors) > 0).all() and (np.diff(in_two) > 0).all()),
    evidence=rf"Tested at {len(noise)} values of $\sigma$ from 0.1 to 10, with $n=10$. The remark does not extend to "
    rf"$d=50$, where the average peaks near $\sigma={noise[in_fifty.argmax()]:.1f}$.",
)
worst, best = theory.pseudo_label_kl([-1, 1], 0.6)
page.claim(
    "he/remark-9",
    r"The divergence stays positive at $\alpha=1$ and finite at $\alpha=-1$.",
    judge((floors > 0).all() and np.isfinite(curves[:, 0]).all()),
    evidence=rf"At $\sigma=0.6$ it is {best:.4f} and {worst:.2f} nats, where the teachers mislabel "
    f"{ndtr(-1 / 0.6):.1%} and {ndtr(1 / 0.6):.1%} of the points.",
)

# %% [markdown]
# ## The theorem and its constants
#
# Theorem 2.A needs a sub-Gaussian loss. Ours is $\|X-Y\theta\|^2/(2\sigma^2)$ plus a constant, and a squared Gaussian
# has too heavy a tail. The paper therefore confines the data to the box $\|X-Y\mu\|_\infty\le r$, and the parameter to
# the box $\|\theta-\mu\|_\infty\le c$. Inside both, the loss lies in an interval of length
#
# $$
# c_2-c_1=\frac{d\,(c+r)^2}{2\sigma^2},
# $$
#
# and so has $R=(c_2-c_1)/2$.
#
# ```{prf:theorem} The bound on the mixture: the paper's Theorem 7
# :label: upper-theorem
# Fix $\epsilon>0$, and boxes that hold the data and the parameters with probability $1-\delta$. Then
#
# $$
# |\mathrm{gen}_0| \le \frac{c_2-c_1}{2}\sqrt{d\log\frac{n}{n-1}}, \tag{46}
# $$
#
# and for $t\ge1$ and $m$ large enough,
#
# $$
# |\mathrm{gen}_t| \le \frac{c_2-c_1}{\sqrt2}\,
# \mathbb E\sqrt{G_\sigma\left(F_\sigma^{(t-1)}(\alpha)\right)+\epsilon}. \tag{47}
# $$
# ```
#
# The argument has three steps. In round 0, revealing one example shrinks the variance of $\theta_0$ by the factor
# $(n-1)/n$ in each coordinate, so the information is $\frac d2\log\frac n{n-1}$. In later rounds the information falls below
# $\epsilon$ for large $m$, and the divergence is $G$. Lastly, the teacher's correlation tends to the iterate
# $F_\sigma^{(t-1)}(\alpha)$.
#
# The paper says that the bounds hold "with probability $1-\delta$". The gen-error is an expectation and not a random
# variable, so we read $\delta$ as the chance of the events that the truncation sets aside, and we test the inequalities
# as they stand.
#
# The paper gives $c$ and $r$ no values. We take the least that its Appendix E allows, with $\delta=0.05$:
#
# - $r$ lets $X$ leave its box with probability $\delta/3$.
# - $c$ is the larger of $r/\sqrt n$, which does the same for $\theta_0$, and the constant $\tilde c_1$ of Eq. 50, which
#   covers the mean of every later parameter. One $c$ serves all rounds.
# - $\epsilon$ is 0 where we redraw the paper's figures. Elsewhere it is $\frac d2\log\frac m{m-1}$, the information that
#   a Gaussian mean of $m$ examples would hold.

# %%
setting = Setting(sigma, d, n, m)
box = theory.truncation(setting, delta=0.05)
bound = theory.gen_error_bound(setting, rounds=1)
exact = theory.gen_error(setting, rounds=1)

# %% tags=["remove-input"]
# The mean of one example reveals it completely, which is infinite information.
in_words = [f"{each:,.2f}" if each < np.inf else "infinite" for each in bound]
page.say(
    f"At the parameters of this page, $c={box.c:.2f}$ and $r={box.r:.2f}$, so the interval is {box.width:,.1f} nats long. "
    f"The bound is {in_words[0]} in round 0 and {in_words[1]} in round 1. "
    f"The exact gen-errors are {exact[0]:.3g} and {exact[1]:.3g}."
)

# %% [markdown]
# ## More labels
#
# The bound for round 0 falls to zero like $1/\sqrt n$. The bound for round 1 falls only to a floor, which $G_\sigma(1)$
# sets. So they must cross.

# %%
labels = np.unique(np.geomspace(2, 200, 45).round().astype(int))
by_labels = {
    spread: np.array(
        [
            theory.gen_error_bound(Setting(spread, n=k), 1, epsilon=0)
            for k in labels
        ]
    )
    for spread in (0.3, 0.6)
}

# %% tags=["hide-input"]
figure, panels = plots.panels(2, sharey=True)
for axes, (spread, pair) in zip(panels, by_labels.items(), strict=True):
    axes.semilogx(
        labels, pair[:, 0], color=Colour.SUPERVISED, label="bound, $t=0$"
    )
    axes.semilogx(labels, pair[:, 1], color=Colour.BOUND, label="bound, $t=1$")
    axes.set(title=rf"$\sigma={spread:g}$", xlabel="labelled examples $n$")
panels[0].set_ylabel("nats")
panels[0].set_ylim(bottom=0)
panels[1].legend()
page.figure(
    "upper-by-labels",
    figure,
    caption=r"With few labels, a round of pseudo-labelling lowers the bound, and by more when $\sigma$ is small. With "
    r"many, and enough noise, it raises the bound. This is the paper's Fig. 13, with $d=2$, $\epsilon=0$ and our choice of $\sigma$.",
    alt="Two panels. In each, one bound falls steadily and the other levels off. They cross "
    "only in the right panel.",
    reproduces="he/figure-13",
)

# %% tags=["remove-input"]
gain = {spread: pair[:, 0] / pair[:, 1] for spread, pair in by_labels.items()}
crossing = next(
    k
    for k in range(2, 200)
    if np.diff(theory.gen_error_bound(Setting(n=k), 1, epsilon=0))[0] > 0
)
page.claim(
    "he/figure-13",
    r"The bound at $t=1$ falls with $n$. It starts below the bound at $t=0$, by more for small $\sigma$, and overtakes it.",
    judge(
        all((np.diff(pair[:, 1]) < 0).all() for pair in by_labels.values())
        and (gain[0.3] > gain[0.6]).all()
        and gain[0.6][0] > 1 > gain[0.6][-1]
    ),
    evidence=rf"At $\sigma=0.6$ the bounds cross at $n={crossing}$. The gen-errors themselves cross at "
    f"$n={theory.crossover_n(Setting())}$.",
)

# %% [markdown]
# ## More rounds
#
# The paper's Fig. 14(a) sets a bound for $d=2$ beside a simulation with $d=50$. We draw the same pair, and add the bound
# that belongs to that simulation. For Fig. 14(b) it uses $d=2$ with a larger $n$ and $\sigma$, and we choose $n=20$ and
# $\sigma=3$.

# %%
paper, wide, noisy = Setting(), Setting(d=50), Setting(sigma=3, n=20)
t = np.arange(21)
bounds = {
    s: theory.gen_error_bound(s, 20, epsilon=0) for s in (paper, wide, noisy)
}
truths = {s: theory.gen_error(s, 20) for s in bounds}
simulated = {
    s: simulation.simulate(s, 20, runs=2000, rng=rng).gen_error
    for s in (wide, noisy)
}

# %% tags=["hide-input"]
figure, panels = plots.panels(2, height=3.8)
for axes, (case, estimate) in zip(panels, simulated.items(), strict=True):
    axes.semilogy(t, bounds[case], color=Colour.BOUND, label="Theorem 7")
    axes.plot(
        t,
        np.abs(truths[case]),
        color=Colour.GEN_ERROR,
        label="size of the gen-error",
    )
    plots.draw_estimate(
        axes,
        t,
        np.abs(estimate.mean),
        estimate.stderr,
        color=Colour.GEN_ERROR,
        label="simulation",
    )
    axes.set(
        title=rf"$\sigma={case.sigma:g}$, $d={case.d}$, $n={case.n}$",
        xlabel="round $t$",
    )
    axes.set_xticks(t[::5])
panels[0].plot(
    t, bounds[paper], "--", color=Colour.AS_PRINTED, label="Theorem 7 for $d=2$"
)
panels[0].set_ylabel("nats")
figure.legend(
    *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2
)
page.figure(
    "upper-by-round",
    figure,
    caption="The bound has the right outline, a fall on the left and a jump on the right, but lies far above the "
    r"gen-error. This is the paper's Fig. 14, with $m=1000$, $\epsilon=0$ and 2,000 runs. Bars are two standard errors.",
    alt="Two panels with a logarithmic vertical axis. In each, the bound runs parallel to the simulated gen-error, "
    "one to three decades above it.",
    reproduces="he/figure-14",
)

# %% tags=["remove-input"]
steps = -np.diff(bounds[paper])
page.claim(
    "he/figure-14",
    r"At small $\sigma$ the bound falls with $t$ and has almost settled by $t=2$, as the gen-error does. At larger $n$ and $\sigma$ both rise.",
    judge(
        (steps >= -1e-12).all()
        and steps[2:].sum() < 0.01 * steps.sum()
        and abs(truths[wide][2] - truths[wide][-1]) < 0.01 * truths[wide][0]
        and all(
            (curve[1:] > curve[0]).all()
            for curve in (bounds[noisy], truths[noisy])
        )
    ),
    evidence=f"For $d=2$ the bound is {bounds[paper][0]:.2f}, {bounds[paper][1]:.2f} and {bounds[paper][2]:.2f} in rounds "
    f"0 to 2, and {bounds[paper][-1]:.2f} in round 20. The outline misses one feature: at $d=50$ the gen-error "
    f"of round 1 is negative, {truths[wide][1]:.3f}.",
)

# %% [markdown]
# ## How loose is it, and why?
#
# The interval $c_2-c_1$ allows for the worst $X$ and the worst $\theta$ in all $d$ coordinates at once. Yet most of the
# loss plays no part in the gen-error. Pseudo-labelling does not move $X$, so $\|X\|^2$ cancels between training and
# test. What remains is linear in $YX$, and is exactly Gaussian with no truncation.
#
# ```{prf:proposition} A bound without boxes: our result
# :label: upper-untruncated
# For every $m$ and $t\ge1$, with $J$, $K$ and $G$ taken at the correlation of the teacher $\theta_{t-1}$,
#
# $$
# |\mathrm{gen}_t| \le \frac{\mathbb E\sqrt{2(J^2+K^2)\,G}}{\sigma} + \frac{1+d\sigma^2}{m\sigma^2}.
# $$
# ```
#
# ```{prf:proof}
# Fix the teacher, and recall that $M=\mathbb E[\hat YX]$ has $\|M\|^2=J^2+K^2$. By
# {doc}`the previous chapter <general_results>`, the shift term is $M^\top(M-\mu)/\sigma^2$. That is the change in the
# mean of $f=M^\top YX/\sigma^2$ when true labels give way to pseudo-labels. Under the true law $f$ is Gaussian with
# standard deviation $R=\|M\|/\sigma$, so the Donsker–Varadhan step bounds the change by $\sqrt{2R^2G}$. The overfitting
# term lies between 0 and $(1+d\sigma^2)/(m\sigma^2)$.
# ```
#
# In round 1 the teacher's law is known exactly. For later rounds the library uses the iterates of $F$, as Theorem 7 does.

# %% tags=["hide-input"]
page.table(
    "upper-looseness",
    [
        {
            r"$\sigma$": case.sigma,
            "$d$": case.d,
            "$t$": round_,
            "gen-error": float(f"{truths[case][round_]:.3g}"),
            "Theorem 7": f"{bounds[case][round_]:,.1f}",
            "ratio": f"{bounds[case][round_] / abs(truths[case][round_]):,.0f}",
            "ours": f"{theory.untruncated_bound(case, round_)[-1]:.2f}"
            if round_
            else "–",
        }
        for case, round_ in product(bounds, (0, 1, 20))
    ],
    caption=r"Theorem 7 with $\epsilon=0$, its ratio to the size of the gen-error, and the bound without boxes. "
    r"Here $m=1000$, with $n=10$ at $\sigma=0.6$ and $n=20$ at $\sigma=3$.",
)

# %% [markdown]
# Theorem 7 grows at least in proportion to $d$, while the shift that it bounds settles at a value that does not depend
# on $d$. The last column has the same information inequality and no boxes, so most of the gap comes
# from the boxes.
#
# Looseness does not make a bound safe from every shortcut. The figures drop $\epsilon$, but well-separated classes have
# $G\approx0$, and then the gen-error is nearly all overfitting, which only $\epsilon$ covers. We test both bounds over a
# grid of settings that includes this case.

# %%
grid = [
    Setting(*values)
    for values in product((0.1, 0.3, 0.6, 1, 3), (1, 2, 50), (2, 10, 100))
]
size = np.abs([theory.gen_error(s, 3, method="mean-field") for s in grid])
with_epsilon = np.array([theory.gen_error_bound(s, 3) for s in grid])
no_epsilon = np.array([theory.gen_error_bound(s, 3, epsilon=0) for s in grid])
ours = np.array([theory.untruncated_bound(s, 3) for s in grid])
literal = simulation.simulate_literal(
    Setting(sigma=3, m=50), 1, runs=20_000, rng=rng
).gen_error

# %% tags=["hide-input"]
theorem_holds = at_most(
    np.r_[size.ravel(), np.abs(exact)], np.r_[with_epsilon.ravel(), bound]
)
page.check(
    "Theorem 7 covers the gen-error on the grid, and at this page's parameters.",
    theorem_holds,
    wrong=at_most(size, no_epsilon),
)
ours_holds = at_most(
    np.r_[size[:, 1:].ravel(), abs(exact[1])],
    np.r_[ours[:, 1:].ravel(), theory.untruncated_bound(setting, 1)[1]],
)
sampling = np.array([[(1 / s.sigma**2 + s.d) / s.m] for s in grid])
page.check(
    "So does the bound without boxes.",
    ours_holds,
    wrong=at_most(size[:, 1:], ours[:, 1:] - sampling),
)
tight = theory.untruncated_bound(Setting(sigma=3, m=50), 1)[1]
page.check(
    rf"It also covers a literal simulation at $\sigma=3$ and $m=50$: {literal.mean[1]:.3f} against {tight:.3f}.",
    at_most(literal.mean[1], tight, stderr=literal.stderr[1]),
    wrong=at_most(literal.mean[1], tight / 3, stderr=literal.stderr[1]),
)

# %% tags=["remove-input"]
clean = grid.index(Setting(sigma=0.1))
page.say(
    rf"At $\sigma=0.1$, $d=2$, $n=10$ and $m=1000$, the gen-error of round 2 is {size[clean, 2]:.4f}. The bound is "
    rf"{with_epsilon[clean, 2]:.1f} with $\epsilon$, and {no_epsilon[clean, 2]:.0e} without it."
)
page.claim(
    "he/theorem-7",
    "On the mixture, Eqs. 46 and 47 bound the size of the gen-error.",
    judge(theorem_holds),
    evidence=rf"Tested in {len(grid)} settings with $\delta=0.05$ and $m=1000$, where the bound is at least "
    rf"{(with_epsilon / size).min():.0f} times the gen-error. At $\sigma=0.6$, $n=10$ and $t=20$ it is "
    f"{bounds[paper][-1] / truths[paper][-1]:.0f} times too large for $d=2$, and "
    rf"{bounds[wide][-1] / truths[wide][-1]:,.0f} times for $d=50$, even with $\epsilon=0$.",
)
page.claim(
    "sslgen/bound-without-boxes",
    "The same divergence bounds the gen-error with no truncation, and with no factor $d$ on the shift.",
    judge(ours_holds),
    evidence=rf"At $\sigma=0.6$, $n=10$ and $t=20$ it is {theory.untruncated_bound(paper)[-1] / truths[paper][-1]:.1f} "
    f"times the gen-error for $d=2$, and {theory.untruncated_bound(wide)[-1] / truths[wide][-1]:.1f} times for $d=50$.",
)

# %% [markdown]
# ## Summary
#
# - The divergence $G$ is an affine function of $J$, in any dimension. It is positive even for the best teacher.
# - Theorem 7 holds, and predicts the broad trends in $t$ and the crossing in $n$. Its size says little about the gen-error.
# - The looseness comes from forcing the whole loss into an interval. Bounding only the part that does not cancel
#   removes most of it.
#
# ## Exercises
#
# ```{exercise} Derive: the slope of G
# :label: upper-slope
# From $J_\sigma(\alpha)=1-2Q(\alpha/\sigma)+2\sigma\alpha\,\varphi(\alpha/\sigma)$, where $\varphi$ is the standard normal
# density, show that $G_\sigma$ is strictly decreasing. Deduce that the bound in Eq. 47 never rises with $t$ for a start
# with $\alpha>0$.
# ```

# %% [markdown]
# ```{solution-start} upper-slope
# :class: dropdown
# ```
# Since $Q'=-\varphi$ and $\varphi'(x)=-x\varphi(x)$,
#
# $$
# G_\sigma'(\alpha) = -\frac{J_\sigma'(\alpha)}{\sigma^2}
# = -\frac{2\,(1-\alpha^2+\sigma^2)}{\sigma^3}\,\varphi\!\left(\frac\alpha\sigma\right) < 0.
# $$
#
# For $\alpha>0$ the iterates $F_\sigma^{(t)}(\alpha)$ never decrease, so $G$ never increases along them. A start with
# $\alpha<0$ moves the other way.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: is the confidence to blame?
# :label: upper-confidence
# With $\sigma=0.6$, $d=2$, $n=10$ and $\epsilon=0$, set `saving` to the bound in round 1 at $\delta=0.5$, divided by the bound at
# $\delta=0.001$. Could a bolder $\delta$ make the bound tight?
# ```

# %% [markdown]
# ```{solution-start} upper-confidence
# :class: dropdown
# ```
# No. The radius $r$ grows only like $\sqrt{\log(1/\delta)}$, and $c$ does not depend on $\delta$ here.

# %%
bold, cautious = (
    theory.gen_error_bound(Setting(), 1, delta=p, epsilon=0)
    for p in (0.5, 0.001)
)
saving = bold[1] / cautious[1]
print(f"{saving:.2f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        abs(
            saving
            - theory.truncation(paper, 0.5).width
            / theory.truncation(paper, 0.001).width
        )
        < 0.01
    )
)

# %% [markdown]
# ```{exercise} Extend: labels drawn at random
# :label: upper-soft-labels
# Suppose that the best teacher draws each pseudo-label at random, with
# $P(\hat Y=1\mid x)=1/(1+e^{-2\mu^\top x/(T\sigma^2)})$. Hard labels are the limit $T\to0$. Write
# `tempered_divergence(T)`, the divergence of this law from the true one at $\sigma=0.6$, to within 0.002. Which $T$
# escapes Remark 9?
# ```

# %% [markdown]
# ```{solution-start} upper-soft-labels
# :class: dropdown
# ```
# The divergence is the mean, over $z=\mu^\top X$, of the divergence between two coins. At $T=1$ they are the same coin, so
# it is zero. The floor in Remark 9 is the price of hard labels, and not of self-training as such.

# %%
from scipy.special import expit, ndtri, rel_entr


def tempered_divergence(T):
    z = 1 + 0.6 * ndtri((np.arange(10_000) + 0.5) / 10_000)
    log_odds = 2 * np.array([z, -z]) / 0.6**2
    return float(
        rel_entr(expit(log_odds / T), expit(log_odds)).sum(axis=0).mean()
    )


{T: round(tempered_divergence(T), 4) for T in (0.001, 0.5, 1, 2)}

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: np.allclose(
        [tempered_divergence(0.001), tempered_divergence(2)],
        [theory.pseudo_label_kl(1, 0.6), 0.0770],
        atol=0.002,
    )
)
