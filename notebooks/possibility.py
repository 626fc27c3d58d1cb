# %% [markdown]
# # Can unlabelled data make the impossible learnable?
#
# The {doc}`previous chapter <impossibility>` found a ceiling: for a class of finite VC dimension,
# knowing $P(X)$ saves little more than a constant factor in labels. This chapter covers §2.2 of
# {cite:t}`mey2022`, and removes the ceiling three times with one idea. Take a class too rich to learn,
# and a family of marginals under each of which only a small part of the class matters. A learner that
# is told $P(X)$ knows which part. A supervised learner has to be ready for all of them.
#
# ```{admonition} Objectives
# - Build problems that need a bounded number of labels with $P(X)$, and unboundedly many without.
# - Compute both sample complexities exactly, and see which assumption opens the gap.
# - Show that half circles have VC dimension 2 on a known curve, and no finite one on an unknown curve.
# ```
#
# As before, $n_{\mathrm{SL}}(\epsilon,\delta)$ and $n_{\mathrm{SSL}}(\epsilon,\delta)$ are the labels
# needed without and with $P(X)$, and a learner must return a rule of the class. No computation reaches
# infinity. What we can show is one need that keeps growing beside another that has stopped.

# %% tags=["parameters"]
repeats = 2000  # [1000, 1e4] repetitions of each simulation
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from functools import partial
from itertools import product

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.special import bdtr

from sslgen import page, plots
from sslgen.claims import (
    agree,
    at_most,
    frequency_agrees,
    illustrated_if,
    judge,
)
from sslgen.plots import Colour
from sslgen.plots.diagrams import draw_halves
from sslgen.survey import circles, occupancy
from sslgen.survey.projections import Decoys, slowly_decaying
from sslgen.survey.sample_complexity import labels_needed, occam_labels

rng = np.random.default_rng(seed)

# %% [markdown]
# ## Strings of bits
#
# ```{prf:theorem} An unbounded saving: Darnstädt, Simon and Szörényi, the survey's Theorem 3
# :label: possible-strings
# There are a class and a family of marginals for which, with exact labels,
#
# $$
# n_{\mathrm{SSL}}(\epsilon, \delta) = O\!\left(\frac{1}{\epsilon^2} + \frac{1}{\epsilon}\ln\frac{1}{\delta}\right)
# $$
#
# under every marginal of the family, while no finite $n_{\mathrm{SL}}(\epsilon,\delta)$ serves them all
# when $\epsilon < 1/2$ and $\delta < 1$.
# ```
#
# A point is a string of independent bits, of any length. The class holds the constant zero and the
# rules "copy bit $i$". A bit's *rate* is its chance of being one. Block $j = 0, 1, 2, \dots$ has $2^j$
# bits of rate $1/(j+2)$, and all the bits are then shuffled. The family holds every length and every shuffle.
#
# **With $P(X)$.** A bit of rate at most $\epsilon$ is within $\epsilon$ of the constant zero, so drop it.
# Fewer than $2^{1/\epsilon}$ bits are left, however long the string. Return one that fits the labels, or
# zero if none does. A rule with error above $\epsilon$ fits $n$ labels with probability below
# $e^{-\epsilon n}$, so by the union bound
#
# $$
# n = \frac{\ln 2}{\epsilon^2} + \frac{1}{\epsilon}\ln\frac{1}{\delta}
# $$
#
# labels are enough. That is where the theorem's two terms come from. (We read the survey's second
# logarithm as $\ln(1/\delta)$, since the need must grow as $\delta$ falls.)
#
# **Without it.** Let the target be the one fair bit, and call the rest decoys. Each decoy is wrong half
# the time. Block $j$ has $2^j$ of them, and each matches all the labels with probability at least
# $(j+2)^{-n}$. The exponential wins, so for any $n$ a long enough string holds a crowd of perfect
# matches. After the shuffle, nothing tells them from the target.

# %%
# Blocks 0 to 7 make 255 bits, of which the first is the target.
rates = np.repeat(1 / np.arange(2, 10), 2 ** np.arange(8))
strings = rng.random((repeats, 6, len(rates))) < rates
fits = (strings == strings[:, :, :1]).all(axis=1)
chose_decoy = (fits * rng.random(fits.shape)).argmax(axis=1) != 0

# %% tags=["hide-input"]
page.check(
    "With 255 bits and six labels, a decoy is chosen as often as the exact sum says.",
    frequency_agrees(chose_decoy.sum(), repeats, slowly_decaying(7).failure(6)),
    wrong=frequency_agrees(
        chose_decoy.sum(), repeats, slowly_decaying(2).failure(6)
    ),
)

# %% [markdown]
# The library sums over blocks, so it reaches lengths that no simulation could. We also break the
# construction in both directions: with rates that do not fall, and with rates $4^{-j}/2$ that fall fast.

# %%
doublings = np.array([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1000])
blocks = np.arange(1, 1001)
decays = {
    "No decay": np.full(1000, 0.5),
    "Slow decay": slowly_decaying(1000).rates,
    "Fast decay": 0.25**blocks / 2,
}
labels = {}
for name, decay in decays.items():
    family = [Decoys(decay[:k], 2.0 ** blocks[:k]) for k in doublings]
    labels[name] = np.array(
        [
            [
                labels_needed(d.failure, 0.1),
                labels_needed(d.pruned(0.1).failure, 0.1),
            ]
            for d in family
        ]
    ).T
guarantee = occam_labels(2**10, epsilon=0.1, delta=0.1)

# %% tags=["hide-input"]
figure, row = plots.panels(3, height=2.9, sharey=True)
for axes, (name, (supervised, informed)) in zip(
    row, labels.items(), strict=True
):
    axes.loglog(
        doublings + 1,
        supervised,
        color=Colour.SUPERVISED,
        lw=3.5,
        label="without $P(X)$",
    )
    axes.loglog(
        doublings + 1,
        informed,
        color=Colour.SEMI_SUPERVISED,
        label="with $P(X)$",
    )
    axes.set(title=name, xlabel=r"$\log_2$ of the length")
row[1].axhline(guarantee, color=Colour.BOUND, label="union bound")
row[0].set(ylabel="labels needed")
row[2].legend(*row[1].get_legend_handles_labels())
page.figure(
    "possible-lengths",
    figure,
    caption="The gap opens only when the rates fall, and fall slowly. With no decay nothing can be "
    "dropped; with fast decay the rare bits never match, and drop out by themselves. The labels "
    r"needed to find the fair bit at $\epsilon=\delta=0.1$, from exact sums. The union bound covers every target.",
    alt="Three log-log panels. Both curves rise together in the first and stay flat together in the "
    "third. In the middle one, the supervised curve rises while the other levels off.",
)

# %% tags=["remove-input"]
supervised, informed = labels["Slow decay"]
page.claim(
    "mey/theorem-3",
    "Some class can be learnt from boundedly many labels with $P(X)$, and from no bounded number "
    "without it. So Conjecture 1 is false in general.",
    illustrated_if(at_most(informed, guarantee) and supervised[-1] > guarantee),
    evidence=f"With $P(X)$, {guarantee} labels serve every length and target, and the fair bit takes "
    f"{informed[-1]}. Without it the fair bit takes {supervised[3]} at length $2^9$ and "
    f"{supervised[-1]} at $2^{{1001}}$.",
)
page.say(
    f"The gap is unbounded, but it opens slowly. At a length of $2^{{33}}$, some eight billion bits, "
    f"$P(X)$ cuts the labels from {supervised[5]} to {informed[5]}. The example settles a question of "
    "principle, and promises little in practice."
)

# %% [markdown]
# ## Algebraic curves
#
# The second example lives in the plane. An *algebraic set* is where some polynomials vanish, and the
# class holds the rules "positive on this algebraic set, negative off it". It can pick out any finite
# set of points, so its VC dimension is infinite.
#
# ```{prf:theorem} Learning on algebraic sets: Globerson, Livni and Shalev-Shwartz, the survey's Theorem 4
# :label: possible-varieties
# There is a family of marginals, each carried by algebraic sets, under each of which
#
# $$
# n_{\mathrm{SSL}}(\epsilon, \delta) < \frac{2}{\epsilon}\ln\frac{2}{\delta},
# \tag{5}
# $$
#
# while no finite $n_{\mathrm{SL}}(\epsilon,\delta)$ serves the whole family.
# ```
#
# The key is rigidity. An algebraic set either contains an irreducible curve, such as the graph of a
# polynomial, or meets it in finitely many points. So if $P(X)$ is spread over two such curves, every
# rule of the class is constant on each, up to probability zero. Nothing has been assumed about the
# labels: the class itself has collapsed to four rules. That remains so when labels are noisy, which is
# why the example also defeats Conjecture 2.
#
# **With $P(X)$,** one exact label on each curve finishes the job. A curve of mass above $\epsilon/2$ is
# missed with probability below $e^{-n\epsilon/2}$, and a union bound over two curves gives Eq. 5.
#
# **Without it,** the learner must find the positive curve. If that is a random polynomial of degree
# $r$, then $r$ points leave a continuum of candidates, and a wrong candidate misses almost all of it.


# %%
def interpolate(curve, x):
    """The polynomial of least degree, up to the curve's own, through its points above x."""
    return Chebyshev.fit(
        x, curve(x), min(len(x) - 1, curve.degree()), domain=[-1, 1]
    )


def misses_the_curve(degree, labelled):
    curve = Chebyshev(rng.normal(size=degree + 1))
    positives = rng.uniform(-1, 1, rng.binomial(labelled, 0.5))
    return len(positives) == 0 or not np.allclose(
        (interpolate(curve, positives) - curve).coef, 0, atol=1e-4
    )


trials = repeats // 2
misses = sum(misses_the_curve(degree=3, labelled=8) for _ in range(trials))
degrees = 2 ** np.arange(11)
to_trace = [
    labels_needed(lambda n, r=r: bdtr(min(r, n), n, 0.5), 0.1) for r in degrees
]
to_name = labels_needed(partial(occupancy.best_failure, 2, epsilon=0.1), 0.1)

# %% tags=["hide-input"]
page.check(
    "Interpolation misses a cubic exactly as often as eight labels hold at most three positives.",
    frequency_agrees(misses, trials, bdtr(3, 8, 0.5)),
    wrong=frequency_agrees(misses, trials, bdtr(2, 8, 0.5)),
)
upper, lower = (
    Chebyshev([1.2, 0.2, 0, 0.3, 0, 0.5]),
    Chebyshev([-1.2, 0, 0.3, 0, -0.2, 0.4]),
)
x, seen = np.linspace(-1, 1, 200), np.array([-0.85, -0.3, 0.25, 0.8])
figure, (left, right) = plots.panels(2, height=2.9)
left.plot(x, upper(x), color=Colour.POSITIVE, label="positive curve")
left.plot(x, lower(x), "--", color=Colour.NEGATIVE, label="negative curve")
left.plot(
    x,
    interpolate(upper, seen)(x),
    ":",
    color=Colour.SUPERVISED,
    label="supervised guess",
)
left.plot(
    seen,
    upper(seen),
    "o",
    color=Colour.POSITIVE,
    markeredgecolor="black",
    markersize=6,
)
left.set(
    title="Four points of a quintic",
    xlabel="$x_1$",
    ylabel="$x_2$",
    ylim=(-2.2, 4.8),
)
left.legend(loc="upper left")
right.loglog(degrees, to_trace, color=Colour.SUPERVISED, label="without $P(X)$")
right.axhline(20 * np.log(20), color=Colour.BOUND, label="Eq. 5")
right.axhline(to_name, color=Colour.SEMI_SUPERVISED, label="with $P(X)$")
right.set(title="Labels needed", xlabel="degree of the curves")
right.legend()
page.figure(
    "possible-curves",
    figure,
    caption="A guess that fits every label can still miss almost all of the positive curve. A learner "
    "that knows the two curves only has to name them. Exact values for two curves of equal mass, at "
    r"$\epsilon=\delta=0.1$.",
    alt="Left: two wavy curves, and a dotted guess that meets the upper one at four points. Right: the "
    "supervised need rises with the degree, past two flat lines.",
)

# %% tags=["remove-input"]
masses = np.linspace(0.001, 0.999, 999)
worst_ratio = 0.0
for epsilon, delta in product([0.4, 0.1, 0.01], [0.5, 0.1, 0.001]):
    allowed = np.ceil(2 / epsilon * np.log(2 / delta)) - 1
    heavy_curve_missed = (masses > epsilon) * (1 - masses) ** allowed
    worst_ratio = max(
        worst_ratio,
        (heavy_curve_missed + heavy_curve_missed[::-1]).max() / delta,
    )
page.claim(
    "mey/theorem-4",
    "On algebraic curves, Eq. 5 bounds the labels needed with $P(X)$, and nothing bounds them without.",
    illustrated_if(worst_ratio <= 1 and to_trace[-1] > 20 * np.log(20)),
    evidence=f"For two curves of any of {len(masses)} masses, at nine tolerances, the exact failure "
    f"probability under Eq. 5 is at most {worst_ratio:.2f} of $\\delta$. A supervised learner needs "
    f"{to_trace[0]} labels at degree 1 and {to_trace[-1]:,} at degree {degrees[-1]:,}.",
)

# %% [markdown]
# ### More than two curves
#
# The survey pictures the family as mixtures of any finite number $k$ of algebraic sets. Eq. 5 has no
# $k$ in it, and cannot stretch that far: each curve has a label of its own, and an unseen curve is a
# coin toss. The collapsed class has $2^k$ rules, so the union bound gives
# $(k \ln 2 + \ln(1/\delta))/\epsilon$ in its place.

# %%
curve_counts = np.array([2, 5, 10, 20, 50, 100, 200])
exact = np.array(
    [
        labels_needed(partial(occupancy.best_failure, k, epsilon=0.1), 0.1)
        for k in curve_counts
    ]
)
printed = 2 / 0.1 * np.log(2 / 0.1)
corrected = np.array([occam_labels(2.0**k, 0.1, 0.1) for k in curve_counts])

# %% tags=["hide-input"]
figure, axes = plots.panels(height=2.8)
axes.loglog(curve_counts, corrected, color=Colour.BOUND, label="union bound")
axes.loglog(
    curve_counts,
    exact,
    color=Colour.SEMI_SUPERVISED,
    label="best possible learner",
)
axes.axhline(printed, color=Colour.AS_PRINTED, linestyle="--", label="Eq. 5")
axes.set(xlabel="equally likely curves $k$", ylabel="labels needed with $P(X)$")
axes.legend()
page.figure(
    "possible-many-curves",
    figure,
    caption=r"The need grows in proportion to the number of curves. Exact, at $\epsilon=\delta=0.1$.",
    alt="Two rising lines, the lower of which crosses a flat dashed line.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-4-many-curves",
    r"A mixture of $k$ algebraic sets can be learnt too. The bound is not Eq. 5: it must grow with $k$, and "
    r"$(k\ln 2+\ln(1/\delta))/\epsilon$ is enough.",
    judge(at_most(exact, printed), at_most(exact, corrected)),
    evidence=f"At $k=100$ and $\\epsilon=\\delta=0.1$, Eq. 5 allows {printed:.0f} labels, with which "
    f"every learner fails with probability {occupancy.best_failure(100, round(printed), 0.1):.6f}. "
    f"The best needs {exact[-2]}. This touches the commentary, and not the theorem.",
)

# %% [markdown]
# Theorem 4 does not contradict the previous chapter's result that knowing a manifold leaves the rate unchanged.
# There the target was smooth in space, so nearby points told us about each other. Here a rule may be
# positive on a curve and negative right beside it.
#
# ## Half circles
#
# The third example, due to Niyogi (§2.2.3), can be drawn. The features lie on a closed curve that never
# crosses itself. One half of its length is negative. The other half, and the rest of the plane, is
# positive. Unlike the first two, this example *assumes* a link between $P(X)$ and the labels: the curve
# that carries the data is the curve that is halved.

# %% tags=["hide-input"]
turn = np.linspace(0, 2 * np.pi, 400, endpoint=False)
ring = np.column_stack([np.cos(turn), np.sin(turn)])
radius, angle = 1 + 0.2 * np.sin(turn) + 0.5 * np.cos(turn), 4.6 * np.cos(turn)
coil = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
figure, (left, right) = plots.panels(2, height=2.9)
draw_halves(left, ring, title="A plain embedding")
draw_halves(right, coil, title="A coiled embedding")
figure.legend(
    *left.get_legend_handles_labels(), loc="outside lower center", ncols=2
)
page.figure(
    "possible-embeddings",
    figure,
    caption="To a learner that knows the curve, these are the same problem. To one that does not, "
    "nearness in the plane is a poor guide on the right. Our version of the survey's Fig. 3.",
    alt="A circle with an orange upper half and a blue lower half, and a closed spiral band in which "
    "the two colours alternate from the centre outwards.",
    reproduces="mey/figure-3",
)

# %% [markdown]
# ```{prf:proposition} Half circles: §2.2.3
# :label: possible-halves
# On a known curve, the halves have VC dimension 2. Over all curves, their VC dimension is infinite.
# ```
#
# On a known curve, one angle fixes the rule. As it turns, each of $n$ points changes sides twice, so
# there are at most $2n$ labellings, and $2 \cdot 3 < 2^3$. The halves must be exact: arcs with two free
# ends shatter three points.

# %%
angles = rng.uniform(0, 2 * np.pi, 12)
halves, arcs = (
    circles.half_circle_labellings(angles),
    circles.arc_labellings(12),
)
dimensions = circles.vc_dimension(halves), circles.vc_dimension(arcs)

# %% [markdown]
# On an unknown curve, put any number of points in a row, with any labels. Draw the positive half through
# the positive points, stepping over the negative ones. Draw the negative half one unit lower. It passes
# through the negative points, is just as long, and never meets the first. We build the curve for every
# labelling of seven points, and read the labels back from its geometry.

# %%
points = np.column_stack([np.arange(7), np.zeros(7)])
labellings = np.array(list(product([1, -1], repeat=7)))
polygons = [circles.shattering_curve(labelling) for labelling in labellings]
read_back = np.array(
    [circles.half_labels(polygon, points) for polygon in polygons]
)
simple = sum(circles.is_simple(polygon) for polygon in polygons)

# %% tags=["hide-input"]
page.check(
    "Enumeration finds $2n$ labellings by half circles, and $n(n-1)+2$ by arcs.",
    agree([len(halves), len(arcs)], [24, 134]),
    wrong=agree([len(halves), len(arcs)], [134, 134]),
)
page.check(
    "Distance along each curve gives back the labels that it was built for.",
    agree(read_back, labellings),
    wrong=agree([circles.half_labels(polygons[0], points)], labellings),
)
figure, axes = plots.panels(height=2.4)
chosen = 0b0100110
draw_halves(axes, polygons[chosen])
for name, sign, colour, marker in [
    ("positive", 1, Colour.POSITIVE, "o"),
    ("negative", -1, Colour.NEGATIVE, "s"),
]:
    style = {"color": colour, "markersize": 9, "markeredgecolor": "black"}
    axes.plot(
        *points[labellings[chosen] == sign].T,
        marker,
        label=f"{name} points",
        **style,
    )
figure.legend(loc="outside lower center", ncols=4)
page.figure(
    "possible-shattering",
    figure,
    caption="One of the 128 curves that together shatter seven points. The same recipe serves any "
    "number. Our version of the survey's Fig. 4.",
    alt="Seven points in a row, and a closed zigzag whose upper side passes through the round points "
    "and whose lower side passes through the square ones.",
    reproduces="mey/figure-4",
)

# %% tags=["remove-input"]
realised = int((read_back == labellings).all(axis=1).sum())
page.claim(
    "mey/section-2.2.3",
    "Half circles have VC dimension 2 on a known embedding.",
    judge(dimensions[0] == 2),
    evidence=f"On 12 points, exact halves have dimension {dimensions[0]}; arcs with two free ends "
    f"have {dimensions[1]}.",
)
page.claim(
    "mey/section-2.2.3-unknown-embedding",
    "Over all embeddings, half circles have infinite VC dimension.",
    illustrated_if(realised == simple == len(labellings)),
    evidence=f"Of the 128 labellings of seven points, {realised} are realised, and {simple} of the "
    "curves are free of crossings.",
)

# %% [markdown]
# Break the link, so that the data lies on one curve and the labels come from halving another, and the
# labels can again be anything. Knowing the first curve is then worth nothing.
#
# ## Summary
#
# - Unlabelled data can turn an unlearnable class into a learnable one, so Conjectures 1 and 2 are false
#   in general.
# - In each example, $P(X)$ picks a small part of a huge class. In the first two it rules out no target;
#   it only shows which rules are nearly the same.
# - The family of marginals must be chosen with care. Rates that fall too fast or not at all close the
#   gap, and many curves raise the price.
# - Each learner was handed $P(X)$ exactly. The {doc}`discussion <discussion>` shows that no fixed amount
#   of unlabelled data can stand in for that.
#
# The sources are {cite:t}`darnstadt2013`, {cite:t}`globerson2017` and {cite:t}`niyogi2013`, as the
# survey reports them.
#
# ## Exercises
#
# ```{exercise} Derive: why one curve is too easy
# :label: possible-one-curve
# Suppose that $P(X)$ lies on a single irreducible curve, and that the class includes the empty set and
# the whole plane. How many exact labels does a supervised learner need?
# ```

# %% [markdown]
# ```{solution-start} possible-one-curve
# :class: dropdown
# ```
# One. The target is constant on the curve, up to probability zero, so the learner returns the whole plane
# if the label is positive and the empty set if not. It never has to find the curve. The gap needs a second
# curve, with the other label, that the rule must avoid.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: where the guarantee is overtaken
# :label: possible-overtaken
# For strings of bits with blocks 0 to $k$, `slowly_decaying(k).failure(n)` is the chance that the
# supervised learner fails with $n$ labels. Set `crossing` to the least $k$ at which it needs more
# labels than `guarantee`, at $\delta = 0.1$.
# ```

# %% [markdown]
# ```{solution-start} possible-overtaken
# :class: dropdown
# ```
# It needs more exactly when it still fails too often with that many.

# %%
crossing = next(
    k for k in range(1000) if slowly_decaying(k).failure(guarantee) > 0.1
)
crossing

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        labels_needed(slowly_decaying(crossing - 1).failure, 0.1)
        <= guarantee
        < labels_needed(slowly_decaying(crossing).failure, 0.1)
    )
)

# %% [markdown]
# ```{exercise} Extend: two arcs
# :label: possible-two-arcs
# Let the positive set on a known circle be a union of two arcs. Set `two_arc_dimension` to the VC
# dimension, by enumeration on eight points. `circles.arc_labellings` and `circles.vc_dimension` help.
# ```

# %% [markdown]
# ```{solution-start} possible-two-arcs
# :class: dropdown
# ```
# Join every pair of one-arc labellings. Six alternating points would need three arcs.

# %%
one_arc = circles.arc_labellings(8)
two_arc_dimension = circles.vc_dimension(
    (one_arc[:, None] | one_arc).reshape(-1, 8)
)
two_arc_dimension

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
# A checksum keeps the answer hidden.
page.self_check(lambda: pow(7, int(two_arc_dimension), 101) == 41)
