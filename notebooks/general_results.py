# %% [markdown]
# # What makes self-training overfit, in any model?
#
# The Gaussian mixture gave a gen-error that does not vanish, however much unlabelled data there is. Is that an
# accident of the model? Section 3 and Appendix A of {cite:t}`he2022` show that it is not. Their three theorems make
# assumptions about the loss and none about the model, and each has one term for ordinary overfitting and another for training on the wrong distribution.
#
# ```{admonition} Objectives
# - Split the gen-error of a round into overfitting and the shift that pseudo-labels cause (Theorem 2.B).
# - Bound each part by mutual information and KL divergence (Theorems 2.A and 5).
# - Find the step of the proof that reused labels break, and repair it.
# - Say which parts vanish on the Gaussian mixture as the data grow.
# ```
#
# Mutual information is hard to estimate, so a simulation would be a weak test of these theorems. We use a problem so
# small that every possible training set can be listed. Its numbers are exact, up to rounding.

# %% tags=["parameters"]
label_weight = 0.5  # [0, 1] weight w of the labels in the two-bit problem
sigma = 0.6  # [0.05, 20] standard deviation within a class of the mixture
d = 2  # [1, 1000] number of features of the mixture
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.special import rel_entr

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, at_most, illustrated_if, judge
from sslgen.plots import Colour

# %% [markdown]
# ## A problem that can be listed
#
# The feature $X$ and the label $Y$ are single bits, with the joint law below ($x$ by row). There are $n=2$ labelled
# examples, and $m=2$ fresh unlabelled ones in each round. Round $t$ minimises the weighted loss of the paper's Eq. 1,
#
# $$
# \frac{w}{n}\sum_{i=1}^n l(\theta, Z_i) + \frac{1-w}{m}\sum_{i=1}^m l(\theta, \hat Z_i),
# $$
#
# where $Z_i=(X_i,Y_i)$ is a labelled example, and $\hat Z_i=(X_i', \hat Y_i')$ is one that $\theta_{t-1}$ has
# pseudo-labelled. Round 0 has $w=1$. Under the 0–1 loss the minimiser is a weighted vote at each $x$, and we give ties to
# the label 0.

# %%
joint = np.array([[0.35, 0.15], [0.20, 0.30]])
cells = list(product((0, 1), repeat=2))


def vote(weighted_examples):
    tally = np.zeros((2, 2), dtype=object)
    for weight, cell in weighted_examples:
        tally[cell] += weight
    return tally.argmax(axis=1)


# %% [markdown]
# Round 1 can see $4^2$ labelled samples and $2^2$ unlabelled ones. For each, subtract the training error from the
# population error, and weigh the difference by the chance of that case.

# %%
# An exact weight, so that a tie is a tie.
w = Fraction(label_weight).limit_denominator(10**9)
listed_gen_error = 0.0
for labelled, features in product(
    product(cells, repeat=2), product((0, 1), repeat=2)
):
    teacher = vote([(1, cell) for cell in labelled])
    training = [(w / 2, cell) for cell in labelled]
    training += [((1 - w) / 2, (x, teacher[x])) for x in features]
    student = vote(training)
    gap = sum(joint[x, y] for x, y in cells if student[x] != y)
    gap -= sum(weight for weight, (x, y) in training if student[x] != y)
    chance = np.prod(
        [joint[cell] for cell in labelled] + [joint[x].sum() for x in features]
    )
    listed_gen_error += chance * gap

# %% [markdown]
# The library does the same for any small table and number of rounds. It keeps the whole joint law of the parameters and
# one training example, which is what the theorems need.

# %%
voting = theory.enumerate_self_training(
    joint, n=2, m=2, weight=label_weight, rounds=2
)

# %% tags=["hide-input"]
page.check(
    f"The library's gen-error in round 1 equals the listed one, {listed_gen_error:.4f}.",
    agree(voting[1].gen_error, listed_gen_error, atol=1e-12),
    wrong=agree(voting[0].gen_error, listed_gen_error, atol=1e-12),
)

# %% [markdown]
# ## An exact decomposition
#
# Think of testing $\theta_t$ on three kinds of example: a fresh one with its true label, a fresh one labelled by the
# teacher $\theta_{t-1}$, and one that $\theta_t$ was trained on. The drop in loss from the first to the second is the
# *shift* that pseudo-labelling causes. The drop from the second to the third is ordinary *overfitting*.
#
# When the loss is a negative log-likelihood, $l(\theta,z)=-\log p_\theta(z)$, each of these mean losses is a
# cross-entropy $h(P,p_\theta)=\mathbb E_P[-\log p_\theta]$. Write $\Delta h(P\|P'\,|\,p)=h(P,p)-h(P',p)$ and
# $\theta^{(t)}=(\theta_0,\dots,\theta_t)$. Our learners ignore the order of their examples, so every term of the paper's
# sums over $i$ is the same, and we write one.
#
# ```{prf:theorem} Exact gen-error: the paper's Theorem 2.B
# :label: general-identity
# For the negative log-likelihood loss and every $t$,
#
# $$
# \mathrm{gen}_t = \mathbb E\left[w\,\Delta h + (1-w)\left(\Delta h' + \widetilde{\Delta h}{}'\right)\right], \tag{3}
# $$
#
# where
#
# $$
# \begin{aligned}
# \Delta h &= \Delta h\left(P_Z \,\|\, P_{Z_i|\theta_t} \,|\, p_{\theta_t}\right), \\
# \Delta h' &= \Delta h\left(P_Z \,\|\, P_{\hat Z_i|\theta^{(t-1)}} \,|\, p_{\theta_t}\right), \\
# \widetilde{\Delta h}{}' &= \Delta h\left(P_{\hat Z_i|\theta^{(t-1)}} \,\|\, P_{\hat Z_i|\theta^{(t)}} \,|\, p_{\theta_t}\right).
# \end{aligned}
# $$
# ```
#
# ```{prf:proof}
# The population risk of $\theta_t$ is $h(P_Z,p_{\theta_t})$. Given $\theta_t$, the mean loss on a labelled training
# example is $h(P_{Z_i|\theta_t},p_{\theta_t})$, which gives the first term. Given $\theta^{(t)}$, the mean loss on a
# pseudo-labelled one is $h(P_{\hat Z_i|\theta^{(t)}},p_{\theta_t})$. Add and subtract the cross-entropy under
# $P_{\hat Z_i|\theta^{(t-1)}}$ to get the other two.
# ```
#
# To test it we need a likelihood. Let $p_\theta$ be the weighted table of training frequencies, mixed with a tenth of
# the uniform law so that no loss is infinite. It pseudo-labels by the same vote as before.

# %%
weights = sorted({0.0, 0.5, 1.0, label_weight})
likelihood = {
    weight: theory.enumerate_self_training(
        joint, 2, 2, weight, 2, theory.smoothed_likelihood
    )
    for weight in weights
}
laws = [law for run in likelihood.values() for law in run]
terms = [theory.cross_entropy_terms(law) for law in laws]

# %% tags=["hide-input"]
direct = np.array([law.gen_error for law in laws])
summed = np.array(
    [term.gen_error(law.weight) for term, law in zip(terms, laws, strict=True)]
)
shift_part = np.array(
    [(1 - law.weight) * t.shift for t, law in zip(terms, laws, strict=True)]
)
page.table(
    "general-terms",
    [
        {
            "$t$": index % 3,
            "$w$": law.weight,
            r"$\Delta h$": term.labelled,
            r"$\Delta h'$": round(term.shift, 12) + 0.0,
            r"$\widetilde{\Delta h}{}'$": round(term.overfit, 12) + 0.0,
            "Eq. 3": summed[index],
            "gen-error": direct[index],
        }
        for index, (law, term) in enumerate(zip(laws, terms, strict=True))
        if index == 0 or index % 3
    ],
    caption="The expected terms of Theorem 2.B, in nats. Their weighted sum is the gen-error, which is computed "
    "from its definition. Exact, for the two-bit problem with $n=m=2$.",
)
identity = agree(summed, direct, atol=1e-12)
page.check(
    "Eq. 3 equals the gen-error at every weight and round.",
    identity,
    wrong=agree(summed - shift_part, direct, atol=1e-12),
)

# %% tags=["remove-input"]
page.claim(
    "he/theorem-2b",
    "Under a log-likelihood loss, the gen-error is a weighted sum of three differences of cross-entropies.",
    judge(identity),
    evidence=f"On an enumerated problem the two sides differ by at most {np.abs(summed - direct).max():.0e}, "
    "for $w$ from 0 to 1 and $t$ from 0 to 2.",
)

# %% [markdown]
# The proof uses nothing about the logarithm. The same split holds for any loss, with mean losses in place of
# cross-entropies.
#
# ## From information to a bound
#
# A parameter can fit its training example better than a fresh one only if it knows something about that example. The
# bound makes this quantitative. It conditions on the past $U=\theta^{(t-1)}$ and does not average over it, which the
# paper calls *disintegration* (its Definition 1):
#
# $$
# \begin{aligned}
# I_U &= D\left(P_{\theta_t,Z_i|U}\,\|\,P_{\theta_t|U}\otimes P_{Z_i|U}\right), &
# D_U &= D\left(P_{Z_i|U}\,\|\,P_Z\right).
# \end{aligned}
# $$
#
# Here $D$ is the KL divergence. So $I_U$ is the mutual information between $\theta_t$ and a labelled example, and
# $D_U$ says how far that example is from a fresh draw, once the past is known.
# Let $I'_U$ and $D'_U$ be the same for a pseudo-labelled example $\hat Z_i$. A loss is *$R$-sub-Gaussian* if its
# cumulant generating function $\Lambda_\theta(\eta)=\log\mathbb E\,e^{\eta(l(\theta,Z)-\mathbb E\,l(\theta,Z))}$ is
# at most $\eta^2R^2/2$ for every $\theta$. A loss with values in an interval of length $2R$ is one example.
#
# ```{prf:theorem} Information bound: the paper's Theorem 2.A, corrected
# :label: general-bound
# If the loss is $R$-sub-Gaussian under $P_Z$, then
#
# $$
# \begin{aligned}
# |\mathrm{gen}_t| \le{}& w\,\mathbb E\sqrt{2R^2(I_U+D_U)} \\
# &+ (1-w)\,\mathbb E\sqrt{2R^2(I'_U+D'_U)}.
# \end{aligned}
# $$
#
# The paper's statement omits $D_U$. That term is zero when $t=0$, and has no weight when $w=0$.
# ```
#
# ```{prf:proof}
# Fix $U$. Let $P$ be the joint law of $\theta_t$ and one training example, and let $P'=P_{\theta_t|U}\otimes P_Z$ be the
# joint law of $\theta_t$ and a test example. Let $f$ be the loss less its population mean, so that the example's share of
# the gen-error is $-\mathbb E_P f$.
#
# 1. The Donsker–Varadhan inequality gives $\eta\,\mathbb E_P f\le D(P\|P')+\log\mathbb E_{P'} e^{\eta f}$ for every
#    real $\eta$.
# 2. The last term is at most $\eta^2R^2/2$. The best $\eta$ of each sign gives
#    $|\mathbb E_P f|\le\sqrt{2R^2D(P\|P')}$.
# 3. By the chain rule, $D(P\|P')=I_U+D_U$ for a labelled example, and $I'_U+D'_U$ for a pseudo-labelled one.
#
# Average over $U$ and apply the weights.
# ```
#
# The paper takes step 3 in full for the pseudo-labelled examples. For the labelled ones it sets $P_{Z_i|U}=P_Z$. That is
# true of a test example, but $\theta_0$ was fitted to $Z_i$, so knowing $U$ changes what $Z_i$ is likely to be. The
# extreme case shows the cost. With $w=1$ nothing is ever learned from pseudo-labels, and $\theta_1=\theta_0$. Given
# $\theta_0$ it is a constant, so $I_U=0$ and the printed bound is 0. Yet $\theta_1$ overfits exactly as much as
# $\theta_0$ did.

# %%
frozen = theory.enumerate_self_training(joint, n=2, m=2, weight=1)[1]
reused, _ = theory.disintegrate(frozen)

# %% tags=["hide-input"]
page.table(
    "general-disintegration",
    [
        {
            r"$\theta_0$ at $x=0,1$": "{}, {}".format(
                *losses.reshape(2, 2).argmin(axis=1)
            ),
            "chance": reused.probability[past],
            "$I_U$": round(reused.information[past], 12),
            "$D_U$": reused.divergence[past],
        }
        for losses, past in zip(frozen.losses, frozen.past, strict=True)
    ],
    caption="At $w=1$ and $t=1$, all that the parameter knows about a labelled example sits in $D_U$. "
    "Exact, in nats, for the vote with $n=m=2$.",
)

# %% [markdown]
# ## Beyond sub-Gaussian losses
#
# Step 2 works with any bound on $\Lambda_\theta$, and the two signs of $\eta$ may be treated apart.
#
# ```{prf:theorem} Cumulant bound: the paper's Theorem 5, corrected
# :label: general-cumulant-bound
# Suppose $\Lambda_\theta(\pm\eta)\le\psi_\pm(\eta)$ for all $\theta$ and $0\le\eta<b$, where each $\psi$ is
# convex with $\psi(0)=\psi'(0)=0$. Put $\psi^{*-1}(y)=\inf_{0<\eta<b}\,(y+\psi(\eta))/\eta$. Then
#
# $$
# \begin{aligned}
# \pm\,\mathrm{gen}_t \le{}& w\,\mathbb E\,\psi_\mp^{*-1}(I_U+D_U) \\
# &+ (1-w)\,\mathbb E\,\psi_\mp^{*-1}(I'_U+D'_U).
# \end{aligned}
# $$
#
# Again, $D_U$ is our addition.
# ```
#
# The choice $\psi(\eta)=\eta^2R^2/2$ gives back {prf:ref}`general-bound`. On a finite problem we can make the
# best choice, $\psi_\pm(\eta)=\max_\theta\Lambda_\theta(\pm\eta)$. Here are both theorems in round 1, at every
# weight and under both losses.


# %%
def bounds(law, printed):
    """Theorem 2.A's bound, then Theorem 5's lower and upper limits."""
    low, high = theory.cumulant_bounds(law, printed=printed)
    return theory.sub_gaussian_bound(law, printed=printed), low, high


grid = np.linspace(0, 1, 21)
learners = {
    "0–1 loss": theory.majority_vote,
    "log-likelihood": theory.smoothed_likelihood,
}
sweep = [
    theory.enumerate_self_training(joint, 2, 2, weight, 1, learner)[1]
    for learner in learners.values()
    for weight in grid
]
truth = np.array([law.gen_error for law in sweep])
printed, corrected = (
    np.array([bounds(law, flag) for law in sweep]) for flag in (True, False)
)

# %% tags=["hide-input"]
figure, panels = plots.panels(2, height=3.6)
for axes, title, part in zip(
    panels, learners, np.split(np.arange(len(sweep)), 2), strict=True
):
    dark = plots.shades(Colour.BOUND, 2)[-1]
    axes.plot(
        grid,
        corrected[part, 0],
        color=Colour.BOUND,
        label="Theorem 2.A, corrected",
    )
    axes.plot(
        grid, corrected[part, 2], color=dark, label="Theorem 5, corrected"
    )
    axes.plot(
        grid,
        printed[part, 0],
        "--",
        color=Colour.AS_PRINTED,
        label="Theorem 2.A, as printed",
    )
    axes.plot(
        grid, truth[part], "o-", color=Colour.GEN_ERROR, label="gen-error"
    )
    axes.set(
        title=title, xlabel="weight $w$ of the labelled data", ylim=(0, None)
    )
panels[0].set_ylabel("gen-error in round 1")
figure.legend(
    *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2
)
page.figure(
    "general-bounds-by-weight",
    figure,
    caption="The corrected bounds stay above the gen-error at every weight, within a factor of "
    f"{np.ceil(10 * np.max(corrected[:, 0] / truth)) / 10:g}. The printed Theorem 2.A "
    "agrees with the corrected one at $w=0$, and falls to zero at $w=1$. Exact, for the two-bit problem with $n=m=2$.",
    alt="Two panels of gen-error against weight. A dashed line falls through the gen-error curve to zero, "
    "while two solid lines stay above it.",
)

# %% [markdown]
# One table could be a lucky one. So draw problems at random, with two or three feature values, up to three examples of
# each kind, either loss, and three rounds each.

# %%
rng = np.random.default_rng(seed)
drawn = []
for trial in range(36):
    table = rng.dirichlet(np.ones(2 * rng.integers(2, 4))).reshape(-1, 2)
    weight = (0.0, rng.uniform(), 1.0)[trial % 3]
    learner = list(learners.values())[trial % 2]
    drawn += theory.enumerate_self_training(
        table, *rng.integers(1, 4, size=2), weight, 2, learner
    )

# %% tags=["hide-input"]
cases = sweep + drawn + voting
gen = np.array([law.gen_error for law in cases])
as_printed, repaired = (
    np.vstack([known, [bounds(law, flag) for law in cases[len(sweep) :]]]).T
    for known, flag in ((printed, True), (corrected, False))
)
# Later rounds have more than one past, and only they can reuse a label.
reuses = np.array([law.weight > 0 and law.past.max() > 0 for law in cases])


def covers(limits):
    return at_most([limits[1], gen], [gen, limits[2]], atol=1e-6)


bound_2a = at_most(np.abs(gen), repaired[0], atol=1e-6)
printed_2a = at_most(np.abs(gen), as_printed[0], atol=1e-6)
page.check(
    "The corrected Theorem 2.A covers every enumerated case.",
    bound_2a,
    wrong=printed_2a,
)
page.check(
    "So does the corrected Theorem 5.",
    covers(repaired),
    wrong=covers(as_printed),
)

# %% tags=["remove-input"]
broken_2a = np.abs(gen) > as_printed[0] + 1e-6
broken_5 = (gen < as_printed[1] - 1e-6) | (gen > as_printed[2] + 1e-6)
half = len(grid) // 2
page.say(
    f"Of {len(cases)} rounds in all, {reuses.sum()} reuse labels. The printed Theorem 2.A fails in "
    f"{(broken_2a & reuses).sum()} of those, and in {(broken_2a & ~reuses).sum()} of the rest. "
    "The paper applies it only at $t=0$ or $w=0$, so none of its results on the mixture is affected."
)
page.claim(
    "he/theorem-2a",
    "For a sub-Gaussian loss, disintegrated information and a KL divergence bound the gen-error.",
    judge(printed_2a, bound_2a),
    evidence="It is right as printed for $t=0$ or $w=0$. Reused labels need a divergence term of their own: "
    f"in an enumerated round with $w=1/2$ the gen-error is {truth[half]:.3f}, the printed bound "
    f"{printed[half, 0]:.3f} and the corrected one {corrected[half, 0]:.3f}.",
)
page.claim(
    "he/theorem-5",
    "The same quantities bound the gen-error from each side, for any loss whose cumulant generating function has a convex bound.",
    judge(covers(as_printed), covers(repaired)),
    evidence=f"It needs the same term as Theorem 2.A. As printed it fails in {broken_5.sum()} of {len(cases)} "
    f"enumerated rounds, {(broken_5 & ~reuses).sum()} of them without reuse. The corrected form covers them all.",
)

# %% [markdown]
# The same point touches a remark in the paper's §3, which links the two theorems. A cross-entropy is an entropy plus a
# divergence, so
#
# $$
# \begin{aligned}
# \mathbb E\,\Delta h ={}& I(\theta_t;Z_i) + \mathbb E\,D(P_Z\|p_{\theta_t}) \\
# &- \mathbb E\,D(P_{Z_i|\theta_t}\|p_{\theta_t}).
# \end{aligned}
# $$
#
# This holds in expectation, and with the unconditional information, where the paper writes $I_U$. At $w=1$ the two are
# easy to tell apart, since $\theta_1=\theta_0$.

# %%
first, second = likelihood[1.0][:2]
model = np.exp(-second.losses)
posterior = second.labelled / second.probability[:, None]
divergences = rel_entr(second.population, model) - rel_entr(posterior, model)
left_over = theory.cross_entropy_terms(
    second
).labelled - second.probability @ divergences.sum(1)

# %% tags=["remove-input"]
unconditional = theory.disintegrate(first)[0].information[0]
given_past = theory.disintegrate(second)[0].information.max()
page.claim(
    "he/section-3-cross-entropy",
    r"$\Delta h$ is a mutual information plus a difference of two divergences.",
    judge(
        agree(left_over, given_past, atol=1e-9),
        agree(left_over, unconditional, atol=1e-9),
    ),
    evidence=f"At $w=1$ and $t=1$ the divergences leave {left_over:.4f} nats on average. The unconditional "
    f"information is {unconditional:.4f}, and the disintegrated one {given_past:.4f}.",
)

# %% [markdown]
# ## The terms on the Gaussian mixture
#
# Now return to {doc}`the mixture <gaussian_mixture>`, where $w=0$. Its loss is
# $(\|\theta\|^2-2\theta^\top YX+\|X\|^2)/(2\sigma^2)$ plus a constant. Pseudo-labelling leaves $X$ alone, so a difference
# of cross-entropies depends only on the mean of $YX$ under each law. That mean is $\mu$ for a true example. For a fresh
# pseudo-labelled one it is $M=J\mu+Kv$, with $J$ and $K$ taken at the teacher's correlation.
# For a training example it is $\theta_t$ itself, by symmetry among the examples.
# Hence $\mathbb E\,\Delta h=d/n$ in round 0, and later
#
# $$
# \begin{aligned}
# \mathbb E\,\Delta h' &= \mathbb E\,\frac{J^2+K^2-J}{\sigma^2}, \\
# \mathbb E\,\widetilde{\Delta h}{}' &= \mathbb E\,\frac{1+d\sigma^2-J^2-K^2}{m\sigma^2}.
# \end{aligned}
# $$
#
# Their sum is {doc}`Theorem 3 <main_theorem>` with its remainder.


# %%
def mixture_terms(setting):
    """The expected shift and overfitting terms of round 1."""
    alpha, chance = theory.alpha_quadrature(setting)
    along = theory.mean_along(alpha, setting.sigma)
    squared = chance @ (
        along**2 + theory.mean_across(alpha, setting.sigma) ** 2
    )
    overfit = (1 + setting.d * setting.sigma**2 - squared) / setting.m
    return np.array([squared - chance @ along, overfit]) / setting.sigma**2


# %% [markdown]
# To measure the two terms apart, let the teacher label a second batch that the student never sees.

# %%
small = Setting(sigma=0.8, d=3, n=5, m=20)
mu, repeats = np.eye(small.d)[0], 20_000
teachers = mu + small.sigma / np.sqrt(small.n) * rng.normal(
    size=(repeats, 1, small.d)
)
# Three batches of YX.
true, unseen, seen = mu + small.sigma * rng.normal(
    size=(3, repeats, small.m, small.d)
)
unseen, seen = (
    v * np.sign((v * teachers).sum(2, keepdims=True)) for v in (unseen, seen)
)
students = seen.mean(axis=1, keepdims=True)
losses = [
    ((v - students) ** 2).sum(2).mean(1) / (2 * small.sigma**2)
    for v in (true, unseen, seen)
]
measured = simulation.estimate(-np.diff(losses, axis=0).T)

# %% tags=["hide-input"]
page.check(
    r"At $\sigma=0.8$, $d=3$, $n=5$ and $m=20$, the measured shift and overfitting terms, "
    f"{measured.mean[0]:.3f} and {measured.mean[1]:.3f}, agree with the formulas.",
    agree(measured.mean, mixture_terms(small), stderr=measured.stderr),
    wrong=agree(
        measured.mean, [mixture_terms(small).sum(), 0], stderr=measured.stderr
    ),
)

# %% tags=["hide-input"]
sizes = np.unique(np.geomspace(2, 10**5, 40).round().astype(int))
growing = np.array(
    [mixture_terms(Setting(sigma, d, size, size)) for size in sizes]
)
figure, (vanishing, lasting) = plots.panels(2)
vanishing.loglog(
    sizes,
    d / sizes,
    color=Colour.SUPERVISED,
    linewidth=0.8,
    label=r"$\Delta h$, round 0",
)
vanishing.loglog(
    sizes,
    growing[:, 1],
    ":",
    color=Colour.GEN_ERROR,
    linewidth=2.5,
    label=r"$\widetilde{\Delta h}'$, round 1",
)
vanishing.set(title="Overfitting", xlabel="$n=m$", ylabel="nats")
lasting.semilogx(
    sizes, growing[:, 0], color=Colour.GEN_ERROR, label=r"$\Delta h'$, round 1"
)
limit = float(theory.gen_error_given_alpha(1.0, sigma))
lasting.axhline(
    limit, color=Colour.REFERENCE, linestyle=":", label="with a perfect teacher"
)
lasting.axhline(0, color=Colour.REFERENCE, linewidth=1)
lasting.set(title="Shift", xlabel="$n=m$")
vanishing.legend(), lasting.legend()
page.figure(
    "general-terms-on-the-mixture",
    figure,
    caption="Both overfitting terms fall like the reciprocal of the sample size. The shift tends to its value under "
    rf"the best possible teacher, once $n$ is well above $d\sigma^2$. Quadrature, with $\sigma={sigma:g}$ and $d={d}$.",
    alt="On the left, two nearly equal lines fall steadily on logarithmic axes. On the right, a curve levels off "
    "at a horizontal line.",
)

# %% tags=["remove-input"]
shift, overfit = mixture_terms(Setting(sigma=0.6, d=2, n=10**5, m=10**5))
floor = float(theory.gen_error_given_alpha(1.0, 0.6))
page.claim(
    "he/section-3-vanishing-terms",
    "As $n$ and $m$ grow, the overfitting terms vanish and the shift does not.",
    illustrated_if(overfit < 1e-3 * shift and abs(shift / floor - 1) < 1e-3),
    evidence=rf"On the mixture with $\sigma=0.6$, $d=2$ and $n=m=10^5$, overfitting in round 1 is {overfit:.0e}. "
    f"The shift is {shift:.4f}, and its limit {floor:.4f}.",
)

# %% [markdown]
# Even the best classifier shifts the data. It gives every point its likelier label, so its pseudo-labelled classes do not
# overlap, while the true ones do. The student is scored on an easier problem than the one it will meet.
#
# ## Summary
#
# - The gen-error of a round is overfitting plus a shift. The split is exact.
# - Information bounds the overfitting, and a KL divergence bounds the shift.
# - A label that trained an earlier round is no longer a fresh draw given that round. It needs a divergence term too.
# - More data remove the overfitting but not the shift. {doc}`The next chapter <upper_bound>` computes the bound on the
#   mixture.
#
# ## Exercises
#
# ```{exercise} Derive: another repair
# :label: general-other-repair
# Show that the labelled term of {prf:ref}`general-bound` may be replaced by $w\sqrt{2R^2I(\theta_t;Z_i)}$, with no
# conditioning at all. Then show that $I(\theta_t;Z_i)\le\mathbb E[I_U+D_U]$. Does it follow that the new bound is smaller?
# ```

# %% [markdown]
# ```{solution-start} general-other-repair
# :class: dropdown
# ```
# The labelled and pseudo-labelled parts of the gen-error are separate expectations, so we may condition in one and not in
# the other. Without conditioning, $Z_i$ does follow $P_Z$, and step 3 gives $D(P\|P')=I(\theta_t;Z_i)$.
#
# Next, $\mathbb E\,I_U=I(\theta_t;Z_i\mid U)$ and $\mathbb E\,D_U=I(U;Z_i)$. By the chain rule they add up to
# $I(U,\theta_t;Z_i)$, which is at least $I(\theta_t;Z_i)$.
#
# That does not order the bounds. The disintegrated one averages outside the square root, and Jensen's inequality
# favours it.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: the usual weight
# :label: general-usual-weight
# Pooling the examples gives $w=n/(n+m)$. For the vote with $n=2$, set `rescuing_m` to the least $m$ at which the printed
# Theorem 2.A does cover the gen-error of round 1. Why does a large $m$ hide the fault?
# ```

# %% [markdown]
# ```{solution-start} general-usual-weight
# :class: dropdown
# ```
# The missing term has weight $w$, which shrinks as $m$ grows. The slack in the pseudo-labelled term then makes up for it.


# %%
def printed_bound_covers(size):
    law = theory.enumerate_self_training(joint, 2, size, 2 / (2 + size))[1]
    return law.gen_error <= theory.sub_gaussian_bound(law, printed=True)


rescuing_m = next(filter(printed_bound_covers, range(1, 50)))
rescuing_m

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        [
            law.gen_error <= theory.sub_gaussian_bound(law, printed=True)
            for size in range(1, min(rescuing_m, 50) + 1)
            for law in theory.enumerate_self_training(
                joint, 2, size, 2 / (2 + size)
            )[1:]
        ]
        == [False] * (rescuing_m - 1) + [True]
    )
)

# %% [markdown]
# ```{exercise} Extend: a learner that cannot overfit
# :label: general-stubborn
# A learner for `theory.enumerate_self_training` maps a stack of frequency tables to a stack of loss tables of the
# same shape, each with $x$ by row and $y$ by column. Write `stubborn`, which ignores its data and
# returns the 0–1 losses of the best rule, $y=x$. With $w=0$, predict its gen-error and its three terms in round 1, and
# then compute them.
# ```

# %% [markdown]
# ```{solution-start} general-stubborn
# :class: dropdown
# ```
# The parameter knows nothing about any example, so both overfitting terms are zero. It agrees with all its own
# pseudo-labels, so its training error is zero too. The gen-error is all shift, and equals the rule's true error.


# %%
def stubborn(frequencies):
    return np.broadcast_to(1 - np.eye(2), frequencies.shape)


theory.cross_entropy_terms(
    theory.enumerate_self_training(joint, 2, 2, 0, 1, stubborn)[1]
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
probe = np.array([[[0.1, 0.6], [0.3, 0.0]], [[0.0, 0.0], [0.5, 0.5]]])
page.self_check(lambda: np.array_equal(stubborn(probe), [[[0, 1], [1, 0]]] * 2))
