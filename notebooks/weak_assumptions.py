# %% [markdown]
# # What does a weak assumption buy?
#
# {doc}`Without assumptions <no_assumptions>`, unlabelled data did little. Now we bring a belief:
# that the boundary avoids crowded places, say, or that two descriptions of an example lead to the
# same label. Unlabelled data can tell which rules fit such a belief, and the labels then have fewer
# rules to choose from.
#
# ```{admonition} Objectives
# - Write an assumption as a compatibility between a rule and the unlabelled data.
# - Prove that a compatibility constraint saves labels, and measure the bias that it adds when it is wrong.
# - Bound the cost of the two-view assumption by a conditional mutual information.
# ```
#
# In §4, {cite:t}`mey2022` call such assumptions *weak*. They shrink the constant in front of the
# worst-case rate $1/\sqrt{n}$ and leave the rate alone. Results are credited as the survey reports
# them. The proofs and examples are ours, and use finite classes, so every risk is an exact sum.

# %% tags=["parameters"]
label_noise = 0.1  # [0.0, 0.3] chance that a label is flipped
repeats = 2000  # [1000, 1e4] repetitions of each simulation
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
import numpy as np

from sslgen import page, plots
from sslgen.claims import agree, at_most, frequency_at_most, judge
from sslgen.learners import CompatibleRiskMinimiser, CoRegularisedLeastSquares
from sslgen.plots import Colour
from sslgen.survey import compatibility, views

rng = np.random.default_rng(seed)


def learnt(problem, labelled, threshold, unlabelled=100_000):
    return problem.learnt_risks(
        labelled, unlabelled, threshold, repeats=repeats, rng=rng
    )


def draw_means(axes, x, rows, **style):
    stderr = np.std(rows, axis=1, ddof=1) / np.sqrt(repeats)
    plots.draw_estimate(axes, x, np.mean(rows, axis=1), stderr, **style)


# %% [markdown]
# ## Compatibility
#
# ```{prf:definition} Compatibility and unsupervised loss: Eqs. 19 and 20
# :label: weak-compatibility
# A *compatibility* $\chi(h, x) \in [0, 1]$ says how well the rule $h$ suits the point $x$, with no
# reference to its label. The *unsupervised loss* is
# $R_{\mathrm{unl}}(h) = 1 - \mathbb{E}\,\chi(h, X)$, and $H(t)$ is the set of rules in $H$ whose
# unsupervised loss is at most $t$.
# ```
#
# Because $R_{\mathrm{unl}}$ is a mean over $X$ alone, unlabelled data estimates it. A hat marks such an
# estimate: $\hat R_{\mathrm{unl}}$ on the unlabelled sample, and the *empirical risk* $\hat R$ on the
# labelled one.
#
# Our example has 32 points in a row, in four clusters with thin gaps between them. A rule predicts 1 on one
# interval. It is incompatible with a point that lies right beside one of its boundaries, so
# $R_{\mathrm{unl}}$ is the mass that the boundaries touch.
#
# We use two targets. The *matched* one changes label in the gaps, as we believe. The *mismatched*
# one is as simple, but changes label in the middle of a cluster. Their unlabelled data is the same.

# %%
points = np.arange(32)
in_gap = np.isin(points, [7, 8, 15, 16, 23, 24])
marginal = np.where(in_gap, 0.002, (1 - 0.002 * in_gap.sum()) / (~in_gap).sum())


def interval_problem(first, last, flips):
    chance_of_one = np.where(
        (first <= points) & (points <= last), 1 - flips, flips
    )
    return compatibility.intervals(
        marginal[:, None] * np.c_[1 - chance_of_one, chance_of_one]
    )


targets = {"matched": (8, 23), "mismatched": (12, 27)}
problems = {
    name: interval_problem(*ends, label_noise) for name, ends in targets.items()
}
matched, mismatched = problems.values()

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(2, height=2.8)
left.bar(points, marginal, color=Colour.UNLABELLED)
for height, name, colour in zip(
    (0.048, 0.043),
    targets,
    (Colour.SEMI_SUPERVISED, Colour.HARMED),
    strict=True,
):
    left.plot(
        np.add(targets[name], [-0.5, 0.5]),
        [height] * 2,
        "|-",
        color=colour,
        label=name,
    )
    problem = problems[name]
    order = np.argsort(problem.unlabelled_losses)
    best_so_far = np.minimum.accumulate(problem.risks[order]) - label_noise
    right.step(
        problem.unlabelled_losses[order],
        best_so_far,
        where="post",
        color=colour,
        label=name,
    )
left.set(
    xlabel="point", ylabel="probability", title="The marginal and two targets"
)
right.set(
    xlabel="threshold $t$",
    ylabel="least excess risk in $H(t)$",
    title="The bias",
)
right.legend()
page.figure(
    "weak-intervals",
    figure,
    caption="Left: four clusters, and the interval on which each target is 1. Right: a small "
    "threshold already admits the matched target. The mismatched one enters only when the "
    f"constraint has stopped excluding anything. Exact, with label noise {label_noise:g}.",
    alt="Bars in four blocks with two intervals above them; and two step curves, one falling to "
    "zero at once and the other only at the right end.",
)

# %% [markdown]
# The learner takes two steps. It discards the rules whose loss on the unlabelled sample is too
# large, and returns the survivor with the fewest labelled errors.

# %%
drawn = rng.choice(64, size=2030, p=matched.joint.ravel())
x, y = drawn // 2, drawn % 2
errors = np.mean(matched.predictions[:, x[:30]] != y[:30], axis=1)
losses = np.mean(matched.incompatibility[:, x[30:]], axis=1)

admitted = np.flatnonzero(losses <= 0.03)
choice = admitted[errors[admitted].argmin()]

# %% [markdown]
# `CompatibleRiskMinimiser` does the same for any finite class. It takes each rule's *score*, whose
# sign is the prediction and whose size here marks the points beside a boundary.

# %%
scores = (2 * matched.predictions - 1) * np.where(
    matched.incompatibility, 0.5, 2
)
model = CompatibleRiskMinimiser(
    lambda X: scores.T[X[:, 0].astype(int)], margin=1, threshold=0.03
)
model = model.fit(x[:, None], np.where(np.arange(len(x)) < 30, y, -1))

# %% tags=["hide-input"]
page.check(
    "The estimator finds the same unsupervised losses, and a rule with as few errors.",
    agree(
        [*model.unlabelled_losses_, errors[model.choice_]],
        [*losses, errors[choice]],
        atol=1e-12,
    ),
    wrong=agree(model.unlabelled_losses_, 1 - losses, atol=1e-12),
)

# %% [markdown]
# ## Fewer rules, fewer labels
#
# ```{prf:theorem} Compatibility-constrained learning: Balcan and Blum, the survey's Theorem 6
# :label: weak-theorem-6
# Let $h_t^*$ have the least risk in $H(t)$, and let $\hat h$ minimise the empirical risk subject to
# $\hat R_{\mathrm{unl}}(h) \le t + \epsilon_2$. With $V$ the larger of the VC dimensions of $H$ and of
# the functions $\chi(h, \cdot)$, suppose that
#
# $$
# \begin{aligned}
# m &\ge \frac{64}{\epsilon_2^2}\Big(2V \ln\frac{1}{\epsilon_2} + \ln\frac{1}{\delta}\Big), \\
# n &\ge \frac{32}{\epsilon^2}\Big(\mathrm{VC}\big(H(t + 2\epsilon_2)\big) + \ln\frac{2}{\delta}\Big).
# \end{aligned}
# \tag{21}
# $$
#
# Then $R(\hat h) \le R(h_t^*) + \epsilon$ with probability at least $1 - \delta$. For a finite
# class it is enough that
#
# $$
# m \ge \frac{\ln(4|H|/\delta)}{2\epsilon_2^2}, \qquad
# n \ge \frac{2\ln(4|H(t + 2\epsilon_2)|/\delta)}{\epsilon^2}.
# $$
# ```
#
# The size of the whole class is paid for with unlabelled data. Labels pay only for the compatible
# part of it. (We read the slack in the survey's constraint as $\epsilon_2$, the accuracy of the
# unlabelled sample, which is what the proof needs.)
#
# ```{prf:proof}
# We prove the finite form. By Hoeffding's inequality and a union bound over $H$, with probability
# $1 - \delta/2$ every $\hat R_{\mathrm{unl}}(h)$ is within $\epsilon_2$ of $R_{\mathrm{unl}}(h)$. The
# admitted rules then include all of $H(t)$, and so $h_t^*$, and lie within $H(t + 2\epsilon_2)$.
#
# That last set is fixed before any label is drawn. A second union bound, over it alone, puts each
# of its empirical risks within $\epsilon/2$ of the true risk, with probability $1 - \delta/2$. Hence
# $R(\hat h) \le \hat R(\hat h) + \epsilon/2 \le \hat R(h_t^*) + \epsilon/2 \le R(h_t^*) + \epsilon$.
# ```
#
# We run the learner at both sets of sample sizes, with $\epsilon = 0.1$, $\epsilon_2 = 0.01$ and
# $\delta = 0.05$, and with $t$ the unsupervised loss of the matched target. Intervals have VC
# dimension 2, and so do the compatible ones. The incompatible points of a rule form at most two
# runs, so $V \le 4$. We also try the constraint without its slack $\epsilon_2$.

# %%
epsilon, slack, delta = 0.1, 0.01, 0.05
t = matched.unlabelled_losses[matched.risks.argmin()] + 1e-12
rules, compatible = (
    len(matched.risks),
    int(np.sum(matched.unlabelled_losses <= t + 2 * slack)),
)
sizes = {
    "Eq. 21": compatibility.vc_sizes(4, 2, epsilon, slack, delta),
    "finite class": compatibility.finite_class_sizes(
        rules, compatible, epsilon, slack, delta
    ),
}

rows = []
for form, (labelled, unlabelled) in sizes.items():
    for name, problem in problems.items():
        goal = problem.risks[problem.unlabelled_losses <= t].min() + epsilon
        risks = learnt(problem, labelled, t + slack, unlabelled)
        tight = learnt(problem, labelled, t, unlabelled)
        misses = [np.sum(risks > goal), np.sum(tight > goal)]
        rows.append(
            (
                form,
                name,
                labelled,
                unlabelled,
                *misses,
                risks.mean() - label_noise,
            )
        )

# %% tags=["hide-input"]
page.table(
    "weak-coverage",
    [
        {
            "Sizes": form,
            "Target": name,
            "$n$": f"{labelled:,}",
            "$m$": f"{unlabelled:,}",
            "Misses": missed,
            "Misses with no slack": missed_tight,
            "Excess risk": f"{abs(excess):.3f}",
        }
        for form, name, labelled, unlabelled, missed, missed_tight, excess in rows
    ],
    caption=rf"Runs out of {repeats:,} that end more than $\epsilon$ above the best rule in $H(t)$. "
    rf"The theorem allows {delta * repeats:.0f} on average. The last column is the mean excess risk "
    "over the best rule in all of $H$.",
)
covered = frequency_at_most([row[4] for row in rows], repeats, delta)
page.check(
    r"At either set of sample sizes, the learner misses with probability at most $\delta$.",
    covered,
    wrong=frequency_at_most([row[5] for row in rows], repeats, delta),
)

# %% [markdown]
# The slack is needed. Without it, the best compatible rule sits on the edge of the constraint and
# is thrown out in about half of all samples, however large they are.
#
# Notice also that the theorem is just as true for the mismatched target. It promises to come near
# the best *compatible* rule, and says nothing about how good that rule is. To see both sides we
# compare the learner with its supervised twin, which is the same learner with $t = 1$.

# %%
labels = [5, 10, 20, 40, 80, 160]
curves = {
    (name, threshold): np.array([learnt(problem, n, threshold) for n in labels])
    - label_noise
    for name, problem in problems.items()
    for threshold in (1.0, t + slack)
}

# %% tags=["hide-input"]
figure, panels = plots.panels(2, sharey=True)
for axes, name, colour in zip(
    panels, problems, (Colour.SEMI_SUPERVISED, Colour.HARMED), strict=True
):
    draw_means(
        axes,
        labels,
        curves[name, 1.0],
        color=Colour.SUPERVISED,
        ls=":",
        label="all rules",
    )
    draw_means(
        axes,
        labels,
        curves[name, t + slack],
        color=colour,
        ls=":",
        label="compatible rules",
    )
    axes.set(
        xscale="log", xlabel="labelled examples $n$", title=f"The {name} target"
    )
    axes.legend()
panels[0].set(ylabel="excess risk")
page.figure(
    "weak-bias-variance",
    figure,
    caption="The constraint saves labels when the belief is right. When it is wrong, the risk "
    f"stops at the bias, and more labels do not help. Label noise {label_noise:g}, "
    f"$m=100{{,}}000$, {repeats:,} runs a point; bars are two standard errors.",
    alt="Two panels of falling curves. On the left the constrained learner falls faster. On the "
    "right it levels off while the supervised learner reaches zero.",
)


# %% tags=["remove-input"]
def enough_labels(curve):
    enough = [
        n
        for n, runs in zip(labels, curve, strict=True)
        if np.mean(runs > epsilon) <= delta
    ]
    return str(enough[0]) if enough else f"more than {labels[-1]}"


whole = compatibility.finite_class_sizes(
    rules, rules, epsilon, slack, delta
).labelled
page.say(
    f"The constraint leaves {compatible} of {rules} rules. The finite bound falls from {whole:,} "
    f"labels to {sizes['finite class'].labelled:,}, because it sees only the logarithm of that "
    "count. Eq. 21 promises no saving here at all, since both classes have VC dimension 2. Both "
    f"are far from tight: on the matched target, {enough_labels(curves['matched', t + slack])} "
    rf"labels reach $\epsilon={epsilon}$ with probability {1 - delta}, and solved for $\epsilon$, "
    f"Eq. 21 is vacuous below {compatibility.vc_sizes(4, 2, 1, slack, delta).labelled} labels. The real "
    f"saving is plain all the same. With {labels[2]} labels the mean excess risk is "
    f"{abs(curves['matched', t + slack][2].mean()):.3f} with the constraint and "
    f"{curves['matched', 1.0][2].mean():.3f} without."
)
page.claim(
    "mey/theorem-6",
    r"With enough unlabelled data, risk minimisation under $\hat R_{\mathrm{unl}} \le t+\epsilon_2$ "
    r"comes within $\epsilon$ of the best rule in $H(t)$, from a number of labels set by "
    r"$H(t+2\epsilon_2)$ alone.",
    judge(covered),
    evidence=f"On intervals, {sum(row[4] for row in rows)} of {len(rows) * repeats:,} runs miss, at "
    f"the survey's sample sizes and at those for a finite class. A wrong compatibility leaves an "
    f"excess risk of {rows[1][6]:.2f}, which the theorem does not count.",
)

# %% [markdown]
# ## Two views
#
# Suppose that each example comes in two parts, $X = (X^1, X^2)$, such as a photograph and its
# caption. If either part is enough to tell the label, then good rules for the two parts must
# usually agree, and agreement can be measured without labels. The assumption need only be nearly
# true. We ask that, once one view is known, the other adds at most $\epsilon_{\mathrm{info}}$ nats:
#
# $$
# I(Y; X^2 \mid X^1) \le \epsilon_{\mathrm{info}}, \qquad
# I(Y; X^1 \mid X^2) \le \epsilon_{\mathrm{info}}. \tag{22, 23}
# $$
#
# Here $I(Y; X^2 \mid X^1)$ is the conditional mutual information, and superscripts name views.
# Write $\beta_*$ for the least risk of any rule that sees both views, the *Bayes risk*, and
# $\beta_*^v$ for the least from view $v$.
#
# ```{prf:lemma} One view is nearly enough
# :label: weak-one-view
# For any loss with values in $[0, 1]$, $\beta_*^v - \beta_* \le \sqrt{\epsilon_{\mathrm{info}}/2}$.
# ```
#
# ```{prf:proof}
# A learner that sees only $X^1$ can invent the other view. It draws $\tilde X^2$ from
# $P(X^2 \mid X^1)$ and applies the best two-view rule to $(X^1, \tilde X^2)$. The divergence from the
# law of $(X^1, X^2, Y)$ to that of $(X^1, \tilde X^2, Y)$ is $I(Y; X^2 \mid X^1)$. By Pinsker's
# inequality their total variation is at most $\sqrt{\epsilon_{\mathrm{info}}/2}$, and the mean of a
# loss in $[0, 1]$ can change by no more than that.
# ```
#
# For a table of probabilities, both sides are finite sums. We try random tables with three values
# in each view, half of them close to the uniform table, where Pinsker's inequality is sharpest.

# %%
tables = np.vstack(
    [rng.dirichlet(np.full(18, c), 1000) for c in (0.1, 0.5, 10, 100)]
)
tables = tables.reshape(-1, 3, 3, 2)
information = views.private_information(tables)
both, *single = views.bayes_errors(tables)
gaps = single - both

# %% tags=["hide-input"]
lemma = at_most(gaps, np.sqrt(information / 2), atol=1e-7)
page.check(
    r"In every table, each view's Bayes error is within $\sqrt{I/2}$ of that of both views.",
    lemma,
    wrong=at_most(gaps, information, atol=1e-7),
)
figure, axes = plots.panels(height=2.9)
roots = np.sqrt([0, np.log(2)])
axes.plot(
    np.sqrt(information[0, ::4]),
    gaps[0, ::4],
    ".",
    color=Colour.ERROR_RATE,
    ms=2,
    label="a table",
)
axes.plot(roots, roots / np.sqrt(2), color=Colour.BOUND, label=r"$\sqrt{I/2}$")
axes.plot(
    roots,
    roots,
    "--",
    color=Colour.AS_PRINTED,
    label=r"$\sqrt{I}$, as in Eq. 25",
)
axes.set(
    xlabel=r"$\sqrt{I}$, where $I = I(Y; X^2 \mid X^1)$ in nats",
    ylabel=r"$\beta_*^1 - \beta_*$",
)
axes.legend()
page.figure(
    "weak-one-view-gap",
    figure,
    caption="What is lost by ignoring the second view, against the information that it holds. "
    f"A quarter of the {len(tables):,} random tables are shown; each point is exact.",
    alt="A cloud of points that lies under the lower of two straight lines.",
)

# %% [markdown]
# The learner now picks a *pair* of rules, one from each view's class. It minimises the sum of their
# empirical risks (Eq. 24), subject to their disagreeing on at most a share $t$ of the unlabelled
# data. This is {prf:ref}`weak-theorem-6` with $\chi = 1 - d$, where $d \in [0,1]$ measures the
# disagreement.
#
# ```{prf:theorem} Co-regularisation: Sridharan and Kakade, the survey's Theorem 7
# :label: weak-theorem-7
# Let the loss lie in $[0, 1]$, and let each view's class hold a rule within
# $\epsilon_{\mathrm{bayes}}$ of $\beta_*^v$. There is a threshold $t$ such that, given enough labels
# to learn the admitted pairs to accuracy $\epsilon$, with probability at least $1 - \delta$
#
# $$
# \frac{R(\hat h^1) + R(\hat h^2)}{2} \le
# \beta_* + \epsilon + \epsilon_{\mathrm{bayes}} + \sqrt{\epsilon_{\mathrm{info}}}. \tag{25}
# $$
# ```
#
# ```{prf:proof}
# Take $t$ just large enough to admit the pair made of each view's best rule. The learner comes
# within $\epsilon$ of that pair's mean risk, and {prf:ref}`weak-one-view` bounds this by
# $\beta_* + \epsilon_{\mathrm{bayes}} + \sqrt{\epsilon_{\mathrm{info}}/2}$.
# ```
#
# As stated, $t = 1$ would do, and would save nothing. The theorem is useful when the best rules
# seldom disagree, so that $t$ can be small. In our example a hidden fair bit decides the label, up
# to label noise. Each view shows that bit beside an irrelevant one of its own, and each class holds
# all 16 rules on its view's four values. To break the assumption, we corrupt the second view's copy
# of the bit.


# %%
def two_views(corruption, flips):
    def copy(error):  # P(copy | hidden bit)
        return np.array([[1 - error, error], [error, 1 - error]])

    first, second = np.tile(copy(0), 2) / 2, np.tile(copy(corruption), 2) / 2
    return np.einsum("za,zb,zy->aby", first, second, copy(flips)) / 2


corruptions = np.array([0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5])
family = [two_views(corruption, label_noise) for corruption in corruptions]
pairs = [views.lookup_pairs(table) for table in family]
best_error = views.bayes_errors(family)[0]
info = views.private_information(family).max(axis=0)

# %% [markdown]
# The best two rules disagree exactly when the copy is corrupted, so the theorem's threshold is the
# corruption rate, plus slack. A practitioner does not know that rate, so we also run a learner that
# always insists on $t = 0.05$.

# %%
missed, missed_without_info = [], []
for problem, corruption, beta, nats in zip(
    pairs, corruptions, best_error, info, strict=True
):
    kept = int(np.sum(problem.unlabelled_losses <= corruption + 2 * slack))
    need = compatibility.finite_class_sizes(
        len(problem.risks), kept, epsilon, slack, delta
    )
    risks = learnt(problem, need.labelled, corruption + slack, need.unlabelled)
    missed.append(np.sum(risks > beta + epsilon + np.sqrt(nats / 2)))
    missed_without_info.append(np.sum(risks > beta + epsilon))

few = 6
thresholds = {
    "separate": np.ones(7),
    "adapted": corruptions + slack,
    "fixed": np.full(7, 0.05),
}
mean_risks = {
    name: [
        learnt(problem, few, value)
        for problem, value in zip(pairs, values, strict=True)
    ]
    for name, values in thresholds.items()
}

# %% tags=["hide-input"]
paired = frequency_at_most(missed, repeats, delta)
page.check(
    r"At the sample sizes for a finite class, Eq. 25 holds with $\sqrt{\epsilon_{\mathrm{info}}/2}$.",
    paired,
    wrong=frequency_at_most(missed_without_info, repeats, delta),
)
figure, (left, right) = plots.panels(2, sharey=True)
for name, colour, label in (
    ("separate", Colour.SUPERVISED, "no constraint"),
    ("adapted", Colour.SEMI_SUPERVISED, "the theorem's $t$"),
    ("fixed", Colour.HARMED, "$t = 0.05$"),
):
    draw_means(
        left, corruptions, mean_risks[name], color=colour, ls=":", label=label
    )
left.set(
    ylabel="mean risk of the two views",
    title=f"With {few} labels",
    ylim=(0, None),
)
right.plot(
    corruptions,
    best_error + np.sqrt(info),
    "--",
    color=Colour.AS_PRINTED,
    label="Eq. 25",
)
right.plot(
    corruptions,
    best_error + np.sqrt(info / 2),
    color=Colour.BOUND,
    label="the lemma",
)
right.plot(
    corruptions,
    [p.risks.min() for p in pairs],
    color=Colour.ORACLE,
    label="the best pair",
)
right.set(title="With unlimited labels", ylim=(0, 0.98))
for axes in (left, right):
    axes.set(xlabel="corruption of the second view")
    axes.legend(loc="upper left")
page.figure(
    "weak-two-views",
    figure,
    caption="Agreement helps most when both views are sufficient. Once they are not, insisting on "
    "it leaves only constant rules, whose risk is one half. "
    f"Label noise {label_noise:g}; {repeats:,} runs a point, with bars of two standard errors. "
    "The right panel is exact.",
    alt="On the left, one curve starts lowest and joins the unconstrained one, and another jumps "
    "to one half. On the right, two bounds rise steeply above a straight line.",
)

# %% tags=["remove-input"]
clean = pairs[0]
as_defined = clean.risks[1 - clean.unlabelled_losses <= 0.05].min()
as_meant = clean.risks[clean.unlabelled_losses <= 0.05].min()
vacuous = corruptions[best_error + np.sqrt(info) >= 0.5]
page.say(
    f"With clean views, {np.sum(clean.unlabelled_losses <= slack)} of {len(clean.risks)} pairs "
    f"agree, and the mean risk from {few} labels falls from "
    f"{np.mean(mean_risks['separate'][0]):.3f} to {np.mean(mean_risks['adapted'][0]):.3f}. "
    r"The square root makes the bound rise fast: even with $\epsilon=0$, Eq. 25 is no better than "
    f"guessing by the time that the corruption is {vacuous[0]:g}."
)
page.claim(
    "mey/theorem-7",
    "For some threshold, co-regularised risk minimisation has a mean risk of at most "
    r"$\beta_* + \epsilon + \epsilon_{\mathrm{bayes}} + \sqrt{\epsilon_{\mathrm{info}}}$.",
    judge(lemma and paired),
    evidence=rf"It holds with the smaller term $\sqrt{{\epsilon_{{\mathrm{{info}}}}/2}}$. Over "
    f"{len(tables):,} tables the loss from using one view reaches "
    f"{np.max(gaps / np.sqrt(information / 2 + 1e-12)):.2f} of that, and {sum(missed)} of "
    f"{len(missed) * repeats:,} learning runs miss.",
)
page.claim(
    "mey/section-4.2-compatibility",
    r"Taking the disagreement $d$ as the compatibility $\chi$, a bound on the unsupervised loss "
    "keeps the pairs that agree.",
    judge(as_defined <= label_noise + 1e-9, as_meant <= label_noise + 1e-9),
    evidence=rf"Eq. 20 needs $\chi = 1 - d$. With clean views and $t=0.05$, the best admitted pair "
    rf"has mean risk {as_defined:.2f} under $\chi = d$ and {as_meant:.2f} under $\chi = 1 - d$.",
)

# %% [markdown]
# ## With continuous features
#
# Pairs of real-valued rules cannot be enumerated. `CoRegularisedLeastSquares` uses the squared loss
# and turns the constraint into a penalty with a `weight`, which leaves one linear system. Here each
# view has ten Gaussian features, and there are 10 labels and 500 unlabelled rows. In the second
# problem the second view is pure noise.

# %%
truth = np.arange(510) % 2
shown = np.where(np.arange(510) < 10, truth, -1)
weights, accuracy = [0, 1, 100], {}
for name, strength in {
    "both views informative": 0.6,
    "second view is noise": 0.0,
}.items():
    means = np.outer(2 * truth - 1, np.repeat([0.6, strength], 10))
    samples = means + rng.normal(size=(20, 510, 20))
    for weight in weights:
        learner = CoRegularisedLeastSquares(weight=weight, kernel="linear")
        guesses = [learner.fit(X, shown).transduction_ for X in samples]
        accuracy[name, f"`weight={weight}`"] = np.mean(
            np.equal(guesses, truth)[:, 10:], axis=1
        )
    separate = CoRegularisedLeastSquares(weight=0, kernel="linear")
    guesses = [
        separate.fit(X, shown).view_scores(X)[0].argmax(axis=1) for X in samples
    ]
    accuracy[name, "First view alone"] = np.mean(
        np.equal(guesses, truth)[:, 10:], axis=1
    )

# %% tags=["hide-input"]
page.table(
    "weak-coregularised",
    [
        {"Problem": name}
        | {
            heading: f"{values.mean():.3f} ± {values.std(ddof=1) / np.sqrt(len(values)):.3f}"
            for (row, heading), values in accuracy.items()
            if row == name
        }
        for name in dict.fromkeys(name for name, _ in accuracy)
    ],
    caption="Accuracy on the unlabelled rows: the mean of 20 samples, and its standard error. A "
    "weight of 0 fits the views separately and averages them. A useless view is better "
    "left out than given any of these weights.",
)

# %% [markdown]
# ## Summary
#
# - A weak assumption is a compatibility. Unlabelled data turns it into a smaller class of rules.
# - Labels then pay for the smaller class only. The rate in $\epsilon$ is unchanged.
# - The guarantee is relative to the best compatible rule. A wrong belief costs a bias that no
#   number of labels removes, and that unlabelled data cannot reveal.
# - For two views that bias is at most $\sqrt{\epsilon_{\mathrm{info}}/2}$, provided that the
#   threshold is loose enough for the problem at hand.
#
# The two theorems are from {cite:t}`balcan2010` and {cite:t}`sridharan2008`.
# {doc}`The next chapter <strong_assumptions>` makes assumptions that change the rate.
#
# ## Exercises
#
# ```{exercise} Derive: how often the best rules disagree
# :label: weak-disagreement
# With the 0–1 loss, suppose that $|2P(Y=1 \mid X^1, X^2) - 1| \ge \kappa$ everywhere. Show that the
# Bayes rules of the two views disagree with probability at most
# $\sqrt{2\epsilon_{\mathrm{info}}}/\kappa$. This is what allows a small $t$.
# ```

# %% [markdown]
# ```{solution-start} weak-disagreement
# :class: dropdown
# ```
# Wherever a rule departs from the two-view Bayes rule, it adds at least $\kappa$ to the conditional
# risk. By {prf:ref}`weak-one-view`, each view's Bayes rule therefore departs from it with
# probability at most $\sqrt{\epsilon_{\mathrm{info}}/2}/\kappa$. The two can disagree only if one of
# them departs, so add the two probabilities.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: the price of a wrong belief
# :label: weak-worst-target
# Keep the marginal, remove the label noise, and let $t = 0.03$. Among all targets that are
# intervals, find the one that $H(t)$ approximates worst. Set `worst_bias` to the least risk in
# $H(t)$ for that target. The rows of `matched.predictions` list the intervals.
# ```

# %% [markdown]
# ```{solution-start} weak-worst-target
# :class: dropdown
# ```
# Without noise, the risk of a rule is the mass on which it differs from the target. A target
# with both ends in the middle of a cluster loses half a cluster at each. A single point in a gap
# is slightly worse, because the smallest admitted interval is a whole cluster.

# %%
allowed = matched.predictions[matched.unlabelled_losses <= 0.03]
differences = (matched.predictions[:, None] != allowed) @ marginal
worst_bias = differences.min(axis=1).max()
round(float(worst_bias), 3)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: pow(7, round(500 * worst_bias), 1009) == 631)

# %% [markdown]
# ```{exercise} Extend: let the labels choose the threshold
# :label: weak-hedge
# A learner can hedge. Write `hedge(errors, losses, n)`, which returns the index of the rule that
# minimises its empirical risk plus $\sqrt{\ln k / (2n)}$, where $k$ counts the rules whose
# unsupervised loss is no larger than its own. Why does it escape the bias as $n$ grows?
# ```

# %% [markdown]
# ```{solution-start} weak-hedge
# :class: dropdown
# ```
# This is structural risk minimisation over the nested classes $H(t)$. The penalty is at most
# $\sqrt{\ln|H|/(2n)}$, so it vanishes as $n$ grows, and the labels overrule the belief. With few
# labels it favours compatible rules.


# %%
def hedge(errors, losses, n):
    ranks = np.searchsorted(np.sort(losses), losses, side="right")
    return int(np.argmin(errors + np.sqrt(np.log(ranks) / (2 * n))))


# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        [
            hedge(np.array([0.1, 0.3, 0.2]), np.array([0.9, 0, 0.1]), n)
            for n in (5, 500)
        ]
        == [1, 0]
    )
)
