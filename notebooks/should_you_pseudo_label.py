# %% [markdown]
# # Should you pseudo-label?
#
# {doc}`The main theorem <main_theorem>` says that when the classes overlap heavily, pseudo-labelling
# raises the gen-error. But nobody deploys a gen-error. Does the *classifier* get worse? And when it gets
# better, could the same data have done more?
#
# ```{admonition} Objectives
# - Derive the error rate and the population risk of self-training at every round.
# - Find the chance of locking on to the wrong sign, and the batch size that breaks even.
# - Say where the gen-error and the error rate give opposite advice, and why.
# - Compare self-training with the supervised estimate, EM and a fully labelled oracle.
# ```
#
# {cite:t}`he2022` close by proposing the population risk as the next thing to study (§7). **The results
# of this chapter are ours**, and take up that proposal for their mixture.

# %% tags=["parameters"]
sigma = 3.0  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [20, 1e5] fresh unlabelled examples in each round
l2 = 0.0  # [0, 100] weight λ of the penalty on θ
reuse_labelled = False  # whether every round trains on the labels
rounds = 20  # [1, 50] rounds of pseudo-labelling
runs = 4000  # [1000, 1e5] simulated repetitions
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtr, ndtri

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, frequency_agrees, illustrated_if, judge
from sslgen.plots import Colour, advice

rng = np.random.default_rng(seed)
setting = Setting(sigma, d, n, m, l2, reuse_labelled)

# %% [markdown]
# ## Three ways to keep score
#
# The *gen-error* is the population risk less the training loss. The *excess risk* is the population
# risk less the least that it could be. The *error rate* is the chance of misclassifying a new point.
# All three follow from the law of the teacher, which {doc}`the last chapter <finite_m>` supplies.
#
# ```{prf:proposition} Error rate and excess risk: our result
# :label: advice-risk
# At every round, with $\alpha_t$ the correlation of $\theta_t$ with $\mu$,
#
# $$
# \text{error rate}=\mathbb E\,Q(\alpha_t/\sigma),\qquad
# \text{excess risk}=\frac{\mathbb E\lVert\theta_t-\mu\rVert^2}{2\sigma^2}.
# $$
#
# Without a penalty, write $c_t=\mathbb E[\theta_t^\top\mu]$, and let $w$ be the weight of the reused
# labels, or zero. Then $c_0=1$, later
# $c_t=w+(1-w)\,\mathbb E J_\sigma(\alpha_{t-1})$, and
#
# $$
# \text{excess risk}=\frac{\mathrm{gen}_t}2+\frac{1-c_t}{2\sigma^2}.
# $$
# ```
#
# ```{prf:proof}
# For a new example, $YX$ is $\mathcal N(\mu,\sigma^2I)$. Its projection on the unit vector along
# $\theta_t$ is $\mathcal N(\alpha_t,\sigma^2)$, and an error is a negative projection. Its expected
# squared distance from $\theta_t$ is $d\sigma^2+\lVert\theta_t-\mu\rVert^2$, which gives the excess risk.
#
# Now split $\lVert\theta_t-\mu\rVert^2$ into $\theta_t^\top(\theta_t-\mu)$ and $1-\theta_t^\top\mu$. The
# first part has expectation $\sigma^2\,\mathrm{gen}_t$. For the second, the student's mean along $\mu$ is
# $w\,\theta_0^\top\mu+(1-w)J_\sigma(\alpha_{t-1})$.
# ```
#
# The error rate sees only the *direction* of $\theta_t$. The two losses see its *length* too. This
# matters because with heavy overlap the echo in a pseudo-labelled mean has a length of about $0.8\sigma$,
# however good the teacher. The student is then far too long: it is overconfident, and the likelihood punishes
# that even when it points the right way.

# %%
curves = [
    curve(setting, rounds)
    for curve in (theory.gen_error, theory.excess_risk, theory.error_rate)
]
affordable_runs = min(runs, 10**9 // (rounds * m))
result = simulation.simulate(setting, rounds, affordable_runs, rng)


def excess(result):
    problem = result.setting
    least_loss = np.log(2) + problem.d / 2 * np.log(
        2 * np.pi * np.e * problem.sigma**2
    )
    return simulation.Estimate(
        result.population_loss.mean - least_loss, result.population_loss.stderr
    )


# %% tags=["hide-input"]
figure, row = plots.panels(3, height=2.6)
steps = np.arange(rounds + 1)
scores = {
    "gen-error": Colour.GEN_ERROR,
    "excess risk": Colour.POPULATION_LOSS,
    "error rate": Colour.ERROR_RATE,
}
found = [result.gen_error, excess(result), result.error_rate]
for axes, (name, colour), curve, points in zip(
    row, scores.items(), curves, found, strict=True
):
    axes.plot(steps, curve, color=colour, label="theory")
    plots.draw_estimate(
        axes,
        steps,
        points.mean,
        points.stderr,
        color=colour,
        markersize=3,
        label="simulation",
    )
    axes.set(title=name, xlabel="round $t$")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
changes = [
    f"the {name} goes from {curve[0]:.3g} to {curve[-1]:.3g}"
    for name, curve in zip(scores, curves, strict=True)
]
page.figure(
    "advice-three-scores",
    figure,
    caption=f"By round {rounds}, {changes[0]}, {changes[1]}, and {changes[2]}. Here "
    rf"$\sigma={sigma:g}$, $d={d}$, $n={n}$, $m={m}$ and $\lambda={l2:g}$, "
    f"{'with' if reuse_labelled else 'without'} reuse. Lines are theory. Points are means of "
    f"{affordable_runs:,} runs, with bars of two standard errors; the same runs give every round.",
    alt="Three panels of gen-error, excess risk and error rate against round, each with a curve "
    "and simulated points.",
)
# A run that starts near the wrong sign costs up to 2/σ², and may be too rare to show in a stderr.
exact_rounds = {
    "stderr": found[1].stderr[:2],
    "atol": 20 / (sigma**2 * affordable_runs),
}
page.check(
    "At this page's parameters, simulation gives the excess risk of rounds 0 and 1.",
    agree(found[1].mean[:2], curves[1][:2], **exact_rounds),
    wrong=agree(found[1].mean[:2], curves[0][:2] / 2, **exact_rounds),
)

# %% [markdown]
# Later rounds rest on the finite-m chain, so we test them at fixed parameters. We use the literal
# procedure, on a problem with a penalty, reused labels and a small batch.

# %%
awkward = Setting(sigma=1.2, d=10, n=8, m=40, l2=0.2, reuse_labelled=True)
literal = simulation.simulate_literal(awkward, rounds=6, runs=5000, rng=rng)


# %% tags=["hide-input"]
def against_literal(method):
    measured = [excess(literal), literal.error_rate]
    expected = [
        curve(awkward, 6, method)
        for curve in (theory.excess_risk, theory.error_rate)
    ]
    stderr = [each.stderr for each in measured]
    return agree(
        [each.mean for each in measured], expected, stderr=stderr, rtol=0.005
    )


risk_holds = against_literal("finite-m")
page.check(
    "The formulas give the literal procedure's excess risk and error rate at every round.",
    risk_holds,
    wrong=against_literal("mean-field"),
)

# %% tags=["remove-input"]
hard = Setting(sigma=3.0, d=2, n=10, m=1000)
hard_gen, hard_error = theory.gen_error(hard, 20), theory.error_rate(hard, 20)
page.claim(
    "sslgen/population-risk",
    r"The error rate is $\mathbb E\,Q(\alpha_t/\sigma)$, and the excess risk is "
    r"$\mathrm{gen}_t/2+(1-\mathbb E[\theta_t^\top\mu])/(2\sigma^2)$ without a penalty.",
    judge(risk_holds),
    evidence=r"Both match the literal procedure. In the paper's hard case ($\sigma=3$, Fig. 3b), 20 "
    f"rounds take the gen-error from {hard_gen[0]:.2f} to {hard_gen[-1]:.2f}, and the error rate "
    f"from {hard_error[0]:.1%} to {hard_error[-1]:.1%}. The best possible is {ndtr(-1 / 3):.1%}.",
)

# %% [markdown]
# A fault of length has a simple cure. {doc}`The best penalty <regularisation>`, $\lambda^*=\max(0,\mathrm{gen}_t/c_t)$,
# shrinks the student to the length that minimises its risk, and changes no prediction. So the gen-error does
# have a practical meaning here: it says how much to shrink. The rest of this chapter is about the direction.

# %% [markdown]
# ## The wrong sign
#
# The unlabelled data is the same for $\mu$ and $-\mu$. It can find the line through the two clusters, but
# only labels can say which end is which. A teacher with $\alpha<0$ is driven towards $-\mu$ as surely as a
# good one is driven towards $\mu$.
#
# ```{prf:proposition} Unlimited batches: our result
# :label: advice-sign
# Let $m\to\infty$. Self-training converges to the direction $-\mu$ with probability
# $p=Q(\sqrt n/\sigma)$, whatever $d$ is, and otherwise to $\mu$. Even so, for $d\ge2$ the error rate falls
# in every round, for every $\sigma$ and $n$. Its limit is
#
# $$
# Q(1/\sigma)+p\,\big(1-2Q(1/\sigma)\big).
# $$
# ```
#
# ```{prf:proof}
# *The sign.* $F_\sigma$ keeps the sign of $\alpha$ and takes its size to 1. The sign is that of
# $\theta_0^\top\mu$, which is $\mathcal N(1,\sigma^2/n)$. The limit follows, since the error rates at
# $\pm\mu$ are $Q(1/\sigma)$ and $1-Q(1/\sigma)$.
#
# *The fall.* Pair each start that has $\theta_0^\top\mu=a>0$ with its mirror image at $-a$. Since $F_\sigma$
# is odd, each round raises the error rate of the mirror image by exactly as much as it lowers that of the
# original. But the original is more likely, by the factor $e^{2na/\sigma^2}$.
# ```
#
# So with enough unlabelled data the average classifier always improves, even where the gen-error rises.
# It is still a gamble: a share $p$ of runs get steadily worse, and nothing in their training loss says
# so. With a finite batch the odds are poorer, because noise can push a weak teacher across zero.

# %%
label_counts, sign_runs = np.array([1, 2, 4, 8, 16]), 2500
noisy = [Setting(sigma=1.0, d=20, n=count, m=30) for count in label_counts]
samples = [
    simulation.sample_runs(each, 5, sign_runs, rng, literal=True)
    for each in noisy
]
flipped = np.array(
    [np.sum(sample.alpha[:, [0, -1]] < 0, axis=0) for sample in samples]
)
chances = np.array(
    [theory.wrong_sign_probability(each, 5)[[0, -1]] for each in noisy]
)

# %% tags=["hide-input"]
figure, axes = plots.panels(height=3)
every_count = np.arange(1, 17)
axes.plot(
    every_count,
    ndtr(-np.sqrt(every_count)),
    ":",
    color=Colour.CORRELATION,
    label=r"$m=\infty$",
)
for reuse, colour in zip(
    (True, False), plots.shades(Colour.CORRELATION, 2), strict=True
):
    curve = [
        theory.wrong_sign_probability(Setting(1.0, 20, count, 30, 0, reuse), 5)[
            -1
        ]
        for count in every_count
    ]
    axes.plot(
        every_count,
        curve,
        color=colour,
        label=f"$m=30$, labels {'reused' if reuse else 'put aside'}",
    )
share = flipped[:, 1] / sign_runs
plots.draw_estimate(
    axes,
    label_counts,
    share,
    np.sqrt(share * (1 - share) / sign_runs),
    color=colour,
)
axes.set(
    xlabel="labelled examples $n$",
    ylabel="chance of the wrong sign",
    yscale="log",
    ylim=(1e-4, 0.5),
)
axes.legend()
page.figure(
    "advice-wrong-sign",
    figure,
    caption="A few labels make the wrong sign rare if batches are large. Small batches lose much of "
    r"that safety, and reusing the labels wins some of it back. Round 5, with $\sigma=1$ and $d=20$. "
    f"Points are shares of {sign_runs:,} literal runs, with bars of two standard errors.",
    alt="Three falling curves on a log scale. The unlimited-batch curve is lowest and the curve "
    "for small batches without reuse is highest, with simulated points on it.",
)
sign_holds = frequency_agrees(flipped, sign_runs, chances)
page.check(
    r"Literal runs have the wrong sign with chance $Q(\sqrt n/\sigma)$ at the start, and as the chain predicts at round 5.",
    sign_holds,
    wrong=frequency_agrees(flipped, sign_runs, chances[:, :1]),
)

# %% [markdown]
# For the rest of the proposition, run the literal procedure with batches large enough to stand for
# $m=\infty$, and follow the change in each run's error rate from round to round.

# %%
ample = Setting(sigma=1.0, d=2, n=1, m=1000)
errors = simulation.sample_runs(
    ample, rounds=10, runs=2500, rng=rng, literal=True
).error_rate
falls, last = (
    simulation.estimate(-np.diff(errors[:, :4])),
    simulation.estimate(errors[:, -1]),
)
bayes, p = ndtr(-1 / ample.sigma), ndtr(-np.sqrt(ample.n) / ample.sigma)
limit = bayes + p * (1 - 2 * bayes)

# %% tags=["hide-input"]
unlimited_falls = -np.diff(theory.error_rate(ample, 3, "mean-field"))
observed, spread = (
    np.append(falls.mean, last.mean),
    np.append(falls.stderr, last.stderr),
)
limit_holds = agree(
    observed, np.append(unlimited_falls, limit), stderr=spread, atol=0.001
)
page.check(
    "With large batches, the error rate falls by the predicted steps to the predicted limit.",
    limit_holds,
    wrong=agree(
        observed, np.append(unlimited_falls, bayes), stderr=spread, atol=0.001
    ),
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/wrong-sign",
    "With unlimited batches the error rate falls in every round, but self-training locks on to the "
    r"wrong sign with probability $Q(\sqrt n/\sigma)$.",
    illustrated_if(sign_holds and limit_holds and unlimited_falls.min() > 0),
    evidence=rf"At $\sigma=1$, $d=2$, $n=1$ and $m=1000$, the first three rounds lower the error rate "
    f"by {falls}. It reaches {last}, against a limit of {limit:.3f} and a best possible {bayes:.3f}.",
)

# %% [markdown]
# ## The batch that breaks even
#
# Without reuse, a round trades $n$ true labels for $m$ guessed ones. What is the rate of exchange? With
# many features there is a closed form, because the start is then no longer random: its correlation is
# $\alpha=1/\sqrt{1+d\sigma^2/n}$. Let $\varepsilon=Q(\alpha/\sigma)$ be its error rate. As before, the
# signal is $B=1-2\varepsilon$ and the echo is $k=2\sigma\varphi(\alpha/\sigma)$.
#
# ```{prf:proposition} The break-even batch: our result
# :label: advice-break-even
# Let $d$, $n$ and $m$ grow in proportion. Without reuse, the first round lowers the error rate if and
# only if
#
# $$
# m>\frac n{B^2+2\alpha kB},
# $$
#
# and every later round moves it the same way. With reuse, the first round lowers it if and only if $m$
# exceeds $1-2B$ times that threshold.
# ```
#
# ```{prf:proof}
# Up to a positive factor, the student is $B\mu+A\bar\theta_0$ plus noise of squared length
# $\rho=d\sigma^2/m$ at right angles to both. Without reuse $A=k$. Reuse adds $(n/m)\,\theta_0$, and
# $\lVert\theta_0\rVert=1/\alpha$, so then $A=k+n/(m\alpha)$.
#
# The student is better than its teacher when its angle has the smaller tangent:
#
# $$
# \frac{A^2\beta^2+\rho}{(B+A\alpha)^2}<\frac{\beta^2}{\alpha^2}.
# $$
#
# Clear the fractions and use $\beta^2/\alpha^2=d\sigma^2/n$. This leaves $n/m<B^2+2\alpha AB$, which gives
# both thresholds. Without reuse, the last chapter showed that the correlation moves monotonically.
# ```
#
# In this limit, two rules need only the teacher's error rate, which a validation set can estimate. Dropping
# the echo shows that $m>n/(1-2\varepsilon)^2$ is always enough. And with reuse the threshold is zero once
# $B\ge1/2$: **a teacher that is right three times in four gains from a batch of any size.**

# %%
wide = [
    Setting(sigma=1.5, d=120, n=40, reuse_labelled=reuse)
    for reuse in (False, True)
]
thresholds = [round(theory.break_even_m(each)) for each in wide]


def first_round_gain(setting, m):
    errors = simulation.sample_runs(
        replace(setting, m=m), 1, 600, rng, literal=True
    ).error_rate
    return errors[:, 0] - errors[:, 1]


# %% tags=["hide-input"]
scales = (0.5, 1, 2)
gains = [
    [
        simulation.estimate(first_round_gain(each, round(scale * even)))
        for scale in scales
    ]
    for each, even in zip(wide, thresholds, strict=True)
]
page.table(
    "advice-break-even-table",
    [
        {"Labels": labels, "Break-even $m$": even}
        | dict(
            zip(
                ("Gain at half", "Gain there", "Gain at double"),
                row,
                strict=True,
            )
        )
        for labels, even, row in zip(
            ("put aside", "reused"), thresholds, gains, strict=True
        )
    ],
    caption="The fall in the error rate in round 1, with its standard error, from 600 literal runs "
    r"at $\sigma=1.5$, $d=120$ and $n=40$.",
)


def breaks_even(column):
    means, stderrs = np.transpose(
        [(row[column].mean, row[column].stderr) for row in gains]
    )
    # The proposition is a limit, and at d = 120 it is off by less than 0.001.
    return agree(means, 0, stderr=stderrs, atol=0.002)


page.check(
    "The literal procedure breaks even at the predicted $m$.",
    breaks_even(1),
    wrong=breaks_even(0),
)

# %% tags=["remove-input"]
page.claim(
    "sslgen/break-even",
    r"With many features, the first round lowers the error rate when $m>n/(B^2+2\alpha kB)$. Reuse "
    "multiplies that threshold by $1-2B$.",
    illustrated_if(breaks_even(1) and gains[0][0].mean < 0 < gains[0][2].mean),
    evidence=f"With 40 labels and 120 features, the thresholds are {thresholds[0]} and "
    f"{thresholds[1]}. The measured gains there are {gains[0][1]} and {gains[1][1]}.",
)

# %% [markdown]
# ## The map
#
# We can now put the question to every problem at once. For each $\sigma$, $n$, $d$ and $m$, ask whether
# the first round lowers the gen-error, and whether it lowers the error rate. To compare easy problems with
# hard ones, we use the *avoidable* error rate: the part above the least possible value, $Q(1/\sigma)$.


# %%
def first_round(setting):
    gen = theory.gen_error(setting, rounds=1)
    avoidable = theory.error_rate(setting, rounds=1) - ndtr(-1 / setting.sigma)
    return gen[1] - gen[0], avoidable[0] / avoidable[1]


# %% tags=["hide-input"]
sigmas, counts = np.geomspace(0.3, 5, 9), np.geomspace(2, 512, 9).round()
batch_sizes, widths = [30, 100, 300, 1000, 10_000], (2, 50)
maps = {
    (size, width): np.array(
        [
            [first_round(Setting(each, width, count, size)) for each in sigmas]
            for count in counts
        ]
    )
    for size in batch_sizes
    for width in widths
}


def draw_map(size):
    figure, row = plots.panels(2, sharey=True, height=3.6)
    for axes, width in zip(row, widths, strict=True):
        gen_change, factor = np.moveaxis(maps[size, width], -1, 0)
        shading = advice.draw_help_map(axes, sigmas, counts, factor, gen_change)
        axes.set_title(f"$d$ = {width}, $m$ = {size:,}")
    advice.explain_help_map(figure, shading)
    return figure


page.slider(
    "advice-map",
    draw_map,
    batch_sizes,
    label="m",
    start=1,
    caption="Blue is where the first round lowers the error rate, and red where it raises it. Hatching "
    "is where it raises the gen-error. So the two disagree in hatched blue and in plain red. Labels are "
    "not reused. The map is interpolated from the theory on a 9 × 9 grid.",
    alt="Two maps over noise level and number of labels. The error rate improves with few "
    "labels and little noise. The gen-error rises in a hatched region that follows a different boundary.",
)

# %% tags=["remove-input"]
gen_rises = np.array([each[..., 0] > 0 for each in maps.values()])
error_falls = np.array([each[..., 1] > 1 for each in maps.values()])
page.table(
    "advice-disagreement",
    [
        {
            "First round": name,
            "Error rate falls": f"{np.mean(where & error_falls):.0%}",
            "Error rate rises": f"{np.mean(where & ~error_falls):.0%}",
        }
        for name, where in [
            ("Gen-error falls", ~gen_rises),
            ("Gen-error rises", gen_rises),
        ]
    ],
    caption=f"Shares of the {gen_rises.size} settings behind the maps. They depend on our choice of grid.",
)

# %% [markdown]
# The two scores answer different questions. The error rate asks whether $m$ pseudo-labels carry more
# information than $n$ labels. With little noise its boundary is near $n=m$. With much noise and many features,
# a batch below the last chapter's $m_{\mathrm c}$ does harm whatever $n$ is. The gen-error asks whether the student
# is too long, and at large $\sigma$ the echo alone gives it about $2/\pi$. That is a rise whenever $d/n$
# was less, however much the direction improves. In the other direction, with many features and few labels
# $d/n$ is so large that the gen-error falls almost regardless, even when a small batch makes the
# classifier worse.
#
# ## Could the same data do more?
#
# Self-training as the paper defines it forgets each batch, and commits to hard labels. Give its whole
# supply of data, $n$ labelled points and a pool of $N$ unlabelled ones, to learners that do neither. Both
# of these repeat the update
#
# $$
# \theta\leftarrow\frac1{n+N}\Big(\sum_{i=1}^nY_iX_i+\sum_{j=1}^N\hat Y_jX_j'\Big).
# $$
#
# *Pooled self-training* takes $\hat Y=\operatorname{sgn}(\theta^\top X')$. *EM* takes the posterior mean of
# the label, $\hat Y=\tanh(\theta^\top X'/\sigma^2)$. At $\theta=\mu$ that gives
# $\mathbb E[\hat YX]=\mathbb E[YX]=\mu$, so EM has no echo to inflate it. The *oracle* is told every label.

# %%
noise_levels = [0.4, 0.7, 1.0, 1.4, 2.0, 3.0]
contests = [Setting(sigma=each, d=10, n=20, m=100) for each in noise_levels]
outcomes = [
    simulation.compare_learners(each, 5, runs=250, rng=rng, steps=100)
    for each in contests
]

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, height=3.6)
advice.draw_learners(left, right, noise_levels, outcomes)
figure.legend(
    *left.get_legend_handles_labels(),
    loc="outside upper center",
    ncols=5,
    columnspacing=1,
    handlelength=1.6,
)
page.figure(
    "advice-rivals",
    figure,
    caption="Keeping the data helps the error rate, and soft labels help the likelihood. Here $d=10$ "
    "and $n=20$, and 500 unlabelled points are spent in five rounds of 100 or pooled for at most 100 "
    "steps. Points are means of 250 runs on shared data, with bars of two standard errors. "
    "Lines only join the points.",
    alt="Avoidable error rate and excess risk against noise level for five learners, on log scales. "
    "The oracle is lowest. All learners are close to their best at low noise, and the hard-label "
    "learners have a large excess risk at high noise.",
)


def known_learners(oracle_size):
    expected = [
        [
            theory.excess_risk(each, 0)[0],
            theory.excess_risk(each, 5)[5],
            each.d / (2 * oracle_size),
        ]
        for each in contests[3:]
    ]
    risks = [
        [
            outcome[name].excess_risk
            for name in ("supervised", "self-training", "oracle")
        ]
        for outcome in outcomes[3:]
    ]
    means, stderrs = np.moveaxis(
        [[(each.mean, each.stderr) for each in row] for row in risks], -1, 0
    )
    # With 250 skewed runs, a standard error is itself uncertain.
    return agree(means, expected, stderr=stderrs, rtol=0.05)


page.check(
    r"For $\sigma\ge1.4$, the supervised, self-trained and oracle risks in the figure are those of the theory.",
    known_learners(520),
    wrong=known_learners(120),
)

# %% tags=["remove-input"]
page.table(
    "advice-rivals-table",
    [
        {"Learner": name}
        | {
            rf"Error rate, $\sigma={noise_levels[at]:g}$": outcomes[at][
                name
            ].error_rate
            for at in (2, 5)
        }
        | {
            rf"Excess risk, $\sigma={noise_levels[at]:g}$": outcomes[at][
                name
            ].excess_risk
            for at in (2, 5)
        }
        for name in outcomes[0]
    ],
    caption=f"Two of the figure's noise levels. The least possible error rates are {ndtr(-1):.3f} and "
    f"{ndtr(-1 / 3):.3f}.",
)

# %% [markdown]
# When the clusters are well apart, pseudo-labels are nearly all right, and the pooled learners match the
# oracle. Self-training in batches stops at about what one batch can teach. As the overlap grows the unlabelled
# data looks more and more like a single Gaussian, and no learner classifies much better for it.
#
# ## Advice
#
# 1. **Do not judge by the gen-error.** It can rise while the classifier improves, and fall while it gets
#    worse. Measure the score that you care about on labelled data that you held out.
# 2. **Keep the labels, and pool the unlabelled data.** Fresh batches make the analysis possible, but they
#    cap the result at about what one batch is worth.
# 3. **If you must replace the labels, bring enough points.** With a teacher's error rate of
#    $\varepsilon$, $m>n/(1-2\varepsilon)^2$ suffices when there are many features.
# 4. **Spend labels on the sign.** Even with unlimited batches, it takes about $5.4\sigma^2$ labels to bring the
#    chance of the wrong sign below 1%. Small batches need more.
# 5. **If you need probabilities, use soft labels or shrink.** Hard labels make the student overconfident
#    when the classes overlap. A penalty repairs the likelihood and changes no prediction.
#
# ### Where the advice stops
#
# All of it is derived for two balanced, spherical Gaussian classes, with a model that is exactly right. That
# is the kindest case, since the clusters *are* the classes. If the widest spread in the data has nothing to
# do with the label, the echo follows the spread. Let us break that assumption: stretch the noise across $\mu$,
# which does not change the best classifier at all.

# %%
stretches = [0.6, 1.0, 1.5, 2.0]
stretched = [
    simulation.simulate_literal(
        Setting(0.6, 2, 20, 500),
        10,
        300,
        rng,
        covariance=np.diag([0.6, across]) ** 2,
    ).error_rate
    for across in stretches
]

# %% tags=["remove-input"]
page.table(
    "advice-misspecified",
    [
        {r"Standard deviation across $\mu$": across}
        | {
            f"Round {t}": simulation.Estimate(error.mean[t], error.stderr[t])
            for t in (0, 1, 10)
        }
        for across, error in zip(stretches, stretched, strict=True)
    ],
    caption=r"Error rates from 300 literal runs, with $n=20$, $m=500$ and a standard deviation of 0.6 "
    rf"along $\mu$. The best possible is {ndtr(-1 / 0.6):.3f} in every row.",
)

# %% [markdown]
# Once the stretch is large, self-training turns a useful classifier into a coin toss, and a larger batch
# does not prevent it. So take the mixture's promises as a best case.
# {doc}`The next chapter <benchmark_data>` tries networks on images, and
# {doc}`safe learning <safe_learning>` asks for methods that cannot do harm.
#
# ## Summary
#
# - The error rate depends on the student's direction. The gen-error and the excess risk also depend on its
#   length, which hard labels inflate.
# - With unlimited batches the expected error rate falls in every round, although a share
#   $Q(\sqrt n/\sigma)$ of runs lock on to the wrong sign.
# - With finite batches there is a break-even $m$, and reusing the labels lowers it, often to zero.
# - None of this survives a model that is badly wrong.
#
# ## Exercises
#
# ```{exercise} Derive: when does a stretch take over?
# :label: advice-derive-stretch
# Let the noise have standard deviation $\sigma$ along $\mu$ and $\sigma_\perp$ across it. Start from
# {doc}`the student's mean under any covariance <main_theorem>`, $(1-2Q(a))\,\mu+2\varphi(a)\,\Sigma\theta/q$, where
# $q^2=\theta^\top\Sigma\theta$ and $a=\theta^\top\mu/q$. Take a teacher at a small angle to $\mu$. For which
# $\sigma_\perp$ does the angle grow? Compare with {numref}`advice-misspecified`.
# ```

# %% [markdown]
# ```{solution-start} advice-derive-stretch
# :class: dropdown
# ```
# Put $\theta=\mu+\delta v$. To first order $q=\sigma$ and $a=1/\sigma$. The student has $J_\sigma(1)$ along
# $\mu$ and $2\varphi(1/\sigma)\,\sigma_\perp^2\delta/\sigma$ across it. So the angle grows when
#
# $$
# \sigma_\perp^2>\frac{\sigma J_\sigma(1)}{2\varphi(1/\sigma)}.
# $$
#
# Beyond that, even a perfect teacher is unstable. Teachers that start at a larger angle can be lost sooner.

# %%
density = np.exp(-0.5 / 0.6**2) / np.sqrt(2 * np.pi)
print(
    f"unstable beyond {np.sqrt(0.6 * theory.mean_along(1.0, 0.6) / (2 * density)):.2f}"
)

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: labels for the sign
# :label: advice-explore-sign
# Take $\sigma=1.5$, $d=20$ and $m=200$, without reuse. Set `safe_n` to the least $n$ for which the chance of
# the wrong sign at round 10 is below 1%. Compare it with the rule for unlimited batches.
# ```

# %% [markdown]
# ```{solution-start} advice-explore-sign
# :class: dropdown
# ```
# The rule $Q(\sqrt n/\sigma)<0.01$ is a lower bound, so count upwards from there.

# %%
by_rule = int(np.ceil((1.5 * ndtri(0.99)) ** 2))
safe_n = next(
    count
    for count in range(by_rule, 100)
    if theory.wrong_sign_probability(Setting(1.5, 20, count, 200), 10)[-1]
    < 0.01
)
print(f"{safe_n} labels, against {by_rule} with unlimited batches")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        theory.wrong_sign_probability(Setting(1.5, 20, safe_n, 200), 10)[-1]
        < 0.01
        <= theory.wrong_sign_probability(Setting(1.5, 20, safe_n - 1, 200), 10)[
            -1
        ]
    )
)

# %% [markdown]
# ```{exercise} Extend: spending a fixed budget
# :label: advice-extend-budget
# You have 10 labels and 1,200 unlabelled points, with $\sigma=1$ and $d=50$. Each point may be used once,
# and the labels are not reused. Many rounds mean small batches. Set `best_rounds` to the number of equal
# rounds, from 1 to 6, that gives the lowest final error rate.
# ```

# %% [markdown]
# ```{solution-start} advice-extend-budget
# :class: dropdown
# ```
# Too few rounds leave the teacher short of its steady state. Too many lower the steady state itself.

# %%
final_errors = {
    count: theory.error_rate(Setting(1.0, 50, 10, 1200 // count), count)[-1]
    for count in range(1, 7)
}
best_rounds = min(final_errors, key=final_errors.get)
print(
    ", ".join(f"{count}: {error:.4f}" for count, error in final_errors.items())
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        np.argmin(
            [
                theory.error_rate(Setting(1.0, 50, 10, 1200 // t), t)[-1]
                for t in best_rounds + np.arange(-1, 2)
            ]
        )
        == 1
    )
)
