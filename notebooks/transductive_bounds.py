# %% [markdown]
# # What can be promised about the points in hand?
#
# Often the unlabelled points are the only ones that we shall ever have to classify. Then there is no need for a rule that
# works everywhere, nor even for a distribution. Section 6.1 of {cite:t}`mey2022` collects five bounds for this
# *transductive* problem, and we take each as the survey reports it.
#
# ```{admonition} Objectives
# - State the transductive setting, and see that its only randomness is the split.
# - Find how often each of five bounds on the test error fails, exactly where that is possible.
# - Say where the unlabelled points enter each bound, and at what size it stops being vacuous.
# ```
#
# Fix $N=n+m$ points and their labels. Reveal the labels of $n$ points chosen uniformly at random. A rule $h$ has mean
# error $R_n(h)$ on those *training* points, $R_m(h)$ on the $m$ *test* points, and $R_N=(nR_n+mR_m)/N$ on all. Each bound has the form
#
# $$
# R_m(h) \le R_n(h) + \text{slack},
# $$
#
# and may fail on a fraction $\delta$ of the splits. A bound of 1 or more is *vacuous*: true, and of no use. Since the
# points are known before the split, they may be used freely to choose a class, a prior or a kernel. That is how
# unlabelled data helps here.

# %% tags=["parameters"]
training_points = 50  # [2, 1000] labelled points in the test of Theorem 12
test_points = 50  # [1, 1000] unlabelled points in the test of Theorem 12
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from bisect import bisect_left
from itertools import product

import numpy as np
from scipy.special import rel_entr

from sslgen import page, plots
from sslgen.claims import (
    agree,
    at_most,
    frequency_at_most,
    illustrated_if,
    judge,
)
from sslgen.plots import Colour
from sslgen.survey import (
    transductive,
    transductive_complexity,
    transductive_splits,
)

# %% [markdown]
# ## Counting the splits
#
# Suppose that a fixed rule errs on $k$ of the $N$ points. The number of those that land in the training set is
# hypergeometric, and it settles both $R_n$ and $R_m$. With 16 points we can see this by listing every split. How often is
# the test error more than 0.2 above the training error?

# %%
delta = 0.05
splits = transductive_splits.all_splits(8, 8)
# Column k is a rule with k errors.
is_wrong = np.arange(16)[:, None] < np.arange(17)
gaps = ~splits.is_training @ (is_wrong / 8) - splits.is_training @ (
    is_wrong / 8
)
listed = (gaps > 0.2).mean(axis=0)

# %% tags=["hide-input"]
page.check(
    f"The hypergeometric sum agrees with all {len(gaps):,} splits, at every number of errors.",
    agree(
        transductive_splits.failure_probability(lambda r: r + 0.2, 8, 8),
        listed,
        atol=1e-12,
    ),
    wrong=agree(
        transductive_splits.failure_probability(lambda r: r, 8, 8),
        listed,
        atol=1e-12,
    ),
)

# %% [markdown]
# The gap fluctuates less when errors are rare, so Vapnik's bound measures it in units of $\sqrt{R_N}$.
#
# ```{prf:theorem} Counting the splits: Vapnik, the survey's Theorem 12, corrected
# :label: transductive-vapnik
# Let $H$ be a finite class, chosen before the split. Let $\epsilon$ be the least number for which, whatever $k$ is,
#
# $$
# P\left(\frac{|R_m-R_n|}{\sqrt{R_N}}>\epsilon\right)\le\frac{\delta}{|H|}.
# $$
#
# Put $a=\epsilon m/(2N)$. With probability at least $1-\delta$, every $h\in H$ has
#
# $$
# R_m \le R_n + \epsilon a + \epsilon\sqrt{R_n+a^2}. \tag{39}
# $$
# ```
#
# A union bound covers the class, and solving a quadratic for $R_m$ gives Eq. 39. The survey mentions the uniform bound,
# but has $1-\delta$ where we have $\delta/|H|$. Here are both versions for a single rule.


# %%
def vapnik_failure(n, m, level):
    epsilon = transductive.vapnik_epsilon(n, m, level)
    return transductive_splits.failure_probability(
        lambda error: transductive.vapnik_bound(error, n, m, epsilon), n, m
    )


corrected = vapnik_failure(training_points, test_points, level=delta)
printed = vapnik_failure(training_points, test_points, level=1 - delta)

# %% tags=["hide-input"]
figure, axes = plots.panels()
axes.plot(
    printed, ".", color=Colour.AS_PRINTED, label=r"level $1-\delta$, as printed"
)
axes.plot(corrected, ".", color=Colour.BOUND, label=r"level $\delta$")
axes.axhline(
    delta, color=Colour.REFERENCE, linewidth=1, label=r"promised: $\delta=0.05$"
)
axes.set(
    xlabel="errors $k$ of the rule on all points",
    ylabel="chance that Eq. 39 fails",
)
figure.legend(loc="outside lower center", ncols=3)
page.figure(
    "transductive-vapnik-failure",
    figure,
    caption=f"The bound fails on at most {corrected.max():.1%} of the splits with the corrected level, and on up to "
    f"{printed.max():.1%} with the printed one. Exact, for one rule with $n={training_points}$ and $m={test_points}$.",
    alt="Failure probabilities against the number of errors. Those of the corrected bound lie below a horizontal "
    "line at five per cent.",
)
page.check(
    r"With level $\delta$, Eq. 39 keeps its promise at every number of errors.",
    at_most(corrected, delta, atol=1e-9),
    wrong=at_most(printed, delta, atol=1e-9),
)

# %% [markdown]
# The size of $H$ matters too. The survey takes all $2^N$ labellings. One of them, which we call the *memoriser*, is right
# on every training point and wrong on every test point. No bound that covers it can be less than 1 at zero training
# error. To say anything, we must first make the class small.

# %% tags=["remove-input"]
at_fifty = {
    level: vapnik_failure(50, 50, level).max() for level in (1 - delta, delta)
}
one_rule, every_rule = (
    float(
        transductive.vapnik_bound(
            0, 50, 50, transductive.vapnik_epsilon(50, 50, delta / rules)
        )
    )
    for rules in (1, 2.0**100)
)
page.claim(
    "mey/theorem-12",
    "A hypergeometric tail bounds the test error by the training error.",
    judge(at_fifty[1 - delta] <= delta, at_fifty[delta] <= delta),
    evidence=r"The tail must be at most $\delta/\lvert H\rvert$, not $1-\delta$. For one rule with $n=m=50$ and $\delta=0.05$, the worst "
    f"failure probability is {at_fifty[delta]:.3f} once corrected and {at_fifty[1 - delta]:.3f} as printed. At zero "
    f"training error the bound is {one_rule:.2f} for one rule, and {every_rule:.2f}, which is vacuous, for all labellings.",
)

# %% [markdown]
# ## A prior made from the clusters
#
# Recall that the {doc}`Gibbs classifier <no_assumptions>` $G_q$ draws its rule from a distribution $q$, the *posterior*.
# The next bound charges for the KL divergence from $q$ to a prior $p$.
#
# ```{prf:theorem} PAC-Bayes bound: Derbeko, El-Yaniv and Meir, the survey's Theorem 13
# :label: transductive-pac-bayes
# Let $p$ be chosen before the split. With probability at least $1-\delta$, every $q$ has
#
# $$
# R_m(G_q) \le R_n(G_q) + \frac Nm\left(\sqrt{2R_n(G_q)B}+2B\right), \tag{40}
# $$
#
# where $B=(\mathrm{KL}(q\|p)+\ln(n/\delta))/(n-1)$.
# ```
#
# We read the errors in Eq. 40 as those of $G_q$. The same bound for $G_p$ is the special case $q=p$, which learns nothing
# from the labels.
#
# Suppose that the points form two clusters of equal size, one mostly positive and one mostly negative. Let $p$ be uniform
# on the four rules that give each cluster one label. A split matters only through how many points of each cluster and
# label it reveals, so we can sum over those counts.

# %%
signs = np.array(list(product((1, -1), repeat=2)))  # one row for each rule
# One column for each group of points with the same cluster and label.
errs = signs[:, [0, 0, 1, 1]] != [1, -1, -1, 1]
posteriors = (
    np.array([q for q in product(range(4), repeat=4) if sum(q) == 3]) / 3
)
divergence = rel_entr(posteriors, 0.25).sum(axis=1)


def pac_bayes_failure(n, test_size_in_bound):
    """The chance that Eq. 40 fails for any of the posteriors, with one exception in ten."""
    groups = np.array([180, 20, 180, 20])
    counts, chance = transductive_splits.count_tables(groups, n)
    gibbs = (posteriors @ errs).T
    train, test = counts @ gibbs / n, (groups - counts) @ gibbs / (400 - n)
    bound = transductive.pac_bayes_bound(
        train, divergence, n, test_size_in_bound, delta
    )
    return chance @ (test > bound).any(axis=1)


even, lopsided = pac_bayes_failure(200, 200), pac_bayes_failure(399, 1)

# %% tags=["hide-input"]
pac_bayes_holds = at_most([even, lopsided], delta)
page.check(
    f"Eq. 40 holds at once for {len(posteriors)} posteriors on 400 points, with 200 test points or with one.",
    pac_bayes_holds,
    # Without the factor N/m.
    wrong=at_most(pac_bayes_failure(399, 10**12), delta),
)

# %% [markdown]
# The prior is an assumption, and the bound stays true when the assumption is wrong. It just stops being useful. Compare
# the cluster prior with one that is uniform on all labellings. Under the latter, fitting each training label costs
# $\ln2$ of divergence.

# %% tags=["hide-input"]
impurity = np.linspace(0, 0.5, 51)
by_clusters = transductive.pac_bayes_bound(impurity, np.log(4), 200, 200, delta)
by_memory = float(
    transductive.pac_bayes_bound(0, 200 * np.log(2), 200, 200, delta)
)
figure, axes = plots.panels()
axes.axhspan(1, 3.2, color=Colour.REFERENCE, alpha=0.12, linewidth=0)
axes.text(0.5, 2, "vacuous", ha="right", color=Colour.SUPERVISED)
axes.plot(
    [0, 0.5],
    [by_memory] * 2,
    color=Colour.SUPERVISED,
    label="bound, uniform prior",
)
axes.plot(
    impurity, by_clusters, color=Colour.BOUND, label="bound, cluster prior"
)
axes.plot(
    impurity,
    impurity,
    color=Colour.ERROR_RATE,
    label="mean test error of the cluster rule",
)
axes.set(
    xlabel="share of exceptions in each cluster", ylabel="error", ylim=(0, 3.2)
)
axes.legend(loc="center left", bbox_to_anchor=(0, 0.65))
page.figure(
    "transductive-cluster-prior",
    figure,
    caption="Clusters turn a vacuous bound into a useful one, but only while they are nearly pure. Eq. 40 with "
    r"$n=m=200$ and $\delta=0.05$, at the mean training error of the majority rule.",
    alt="A flat line near three, and a curve that rises from 0.2 to above one as the clusters become impure.",
)

# %% tags=["remove-input"]
page.claim(
    "mey/theorem-13",
    "A PAC-Bayes bound, with a prior that may depend on all the points, certifies a classifier learned from the labels.",
    judge(pac_bayes_holds),
    evidence=f"For two pure clusters with $n=m=200$ it certifies an error of {by_clusters[0]:.2f}. Under a uniform prior it "
    f"gives {by_memory:.2f}, which is vacuous. With "
    f"one exception in ten it fails with probability {even:.0e}, against the 0.05 allowed.",
)

# %% [markdown]
# ## Stable learners
#
# A learner need not come from a small class if its output hardly depends on the split. It is *$\beta$-uniformly stable*
# if swapping one training point with one test point moves none of its real-valued scores by more than $\beta$. Scores
# are judged by the margin loss, which falls linearly from 1 at $yh(x)=0$ to 0 at $yh(x)=\gamma$. Write $R^\gamma$ for its
# mean, which is at least the error.
#
# The survey's Theorem 14 gives a slack of
#
# $$
# \frac\beta\gamma\sqrt{\frac{mn\ln(1/\delta)}{N}}+\sqrt{\left(\frac1m+\frac1n\right)\ln\frac1\delta}. \tag{43}
# $$
#
# We read the two terms as orders of magnitude, and derive constants so that there is something to test.
#
# ```{prf:theorem} Stability bound: El-Yaniv and Pechyony, the survey's Theorem 14, with our constants
# :label: transductive-stability
# For a $\beta$-uniformly stable learner, with probability at least $1-\delta$,
#
# $$
# R_m \le R_n^\gamma + \frac\beta\gamma + \left(\frac{2\beta}\gamma+\frac1n+\frac1m\right)\sqrt{\frac{\nu}{2}\ln\frac1\delta},
# $$
#
# where $\nu=nm/\big((N-\frac12)(1-\frac1{2\max(n,m)})\big)$.
# ```
#
# ```{prf:proof}
# Let $f=R_m^\gamma-R_n^\gamma$. The margin loss has slope at most $1/\gamma$.
#
# 1. *The mean of $f$ is at most $\beta/\gamma$.* Swap a random test point with a random training point. The split is still
#    uniform, the first point is now a training point, and its loss has moved by at most $\beta/\gamma$.
# 2. *A swap moves $f$ by at most $c=2\beta/\gamma+1/n+1/m$.* Each of the two means moves by $\beta/\gamma$ through the
#    scores, and by one term through its membership.
# 3. *So $f$ concentrates.* Say $n\le m$, and reveal the training points one by one. Changing the $i$th amounts to a swap
#    with probability $m/(N-i)$, and otherwise to no change. The conditional mean of $f$ thus moves within an interval of
#    length $cm/(N-i)$. The squares of these lengths sum to at most $c^2\nu$, and Azuma's inequality finishes the proof. If
#    $n>m$, reveal the test points instead.
# ```
#
# Take a kernel smoother, $h(x)=\frac1n\sum_i y_i\,e^{-(x-x_i)^2/2}$, and run it on every split of 16 points on a line.

# %%
places = np.linspace(-4, 4, 16)
similarity = np.exp(-((places[:, None] - places) ** 2) / 2)
labels = np.sign(places)
labels[[2, 9]] *= -1  # two exceptions
gamma = 0.2

scores = (splits.is_training * labels) @ similarity / 8
losses = transductive.margin_loss(scores * labels, gamma)
margin_gap = (losses * np.where(splits.is_training, -1 / 8, 1 / 8)).sum(axis=1)
beta = splits.largest_swap_effect(scores)

# %% tags=["hide-input"]
found = [margin_gap.mean(), splits.largest_swap_effect(margin_gap)]
allowed = [beta / gamma, 2 * beta / gamma + 1 / 8 + 1 / 8]
steps_hold = at_most(found, allowed)
page.check(
    f"Steps 1 and 2 hold: the mean gap is {found[0]:.2f} against {allowed[0]:.2f}, and the largest effect of a swap "
    f"is {found[1]:.2f} against {allowed[1]:.2f}.",
    steps_hold,
    wrong=at_most(found, [0, 1 / 8 + 1 / 8]),  # as if the scores did not move
)

# %% [markdown]
# With so few points the bound is vacuous. For an unstable learner it always is: one swap can turn the nearest-neighbour
# rule's score from $+1$ to $-1$, so $\beta=2$ at any size. But this smoother has $\beta\le2/n$, and more points help.
# Put 2,500 at each of the
# 16 places, give one in ten the opposite label, and draw splits at random.

# %%
half = 20_000
group_labels = np.outer([1, -1], np.sign(places))
group_sizes = np.repeat([[2250], [250]], 16, axis=1)
rng = np.random.default_rng(seed)
seen = rng.multivariate_hypergeometric(
    group_sizes.ravel(), half, size=2000
).reshape(-1, 2, 16)
margins = ((seen * group_labels).sum(axis=1) @ similarity / half)[
    :, None
] * group_labels
margin_risk = (seen * transductive.margin_loss(margins, gamma)).sum(
    axis=(1, 2)
) / half
test_error = ((group_sizes - seen) * (margins <= 0)).sum(axis=(1, 2)) / half
certified = transductive.stability_bound(
    margin_risk, 2 / half, gamma, half, half, delta
)

# %% tags=["remove-input"]
misses = (test_error > certified).sum()
page.claim(
    "mey/theorem-14",
    "A uniformly stable learner's test error is close to its margin risk on the training points.",
    illustrated_if(steps_hold and frequency_at_most(misses, len(seen), delta)),
    evidence=f"We read Eq. 43 up to constants. With ours, a kernel smoother with {half:,} points in each set is certified at "
    f"{certified.mean():.2f} and has test error {test_error.mean():.2f}; the bound fails on {misses} of {len(seen):,} splits. "
    f"At $n=m=8$ the slack is {transductive.stability_bound(0, beta, gamma, 8, 8, delta):.1f}, which is vacuous.",
)

# %% [markdown]
# ## Classes that cannot fit noise
#
# The last two bounds charge a class for how well it can match random signs. The survey does not spell out the
# *transductive Rademacher complexity*. We use
#
# $$
# \mathrm{tRad}(H)=\left(\frac1n+\frac1m\right)\mathbb E\sup_{h\in H}\sum_{i=1}^N s_i\,h(x_i),
# $$
#
# where each $s_i$ is $+1$ or $-1$ with probability $nm/N^2$ apiece, and is otherwise 0.
#
# ```{prf:theorem} Rademacher bound: El-Yaniv and Pechyony, §6.1.3
# :label: transductive-rademacher
# With probability at least $1-\delta$, every $h\in H$ has
#
# $$
# \begin{aligned}
# R_m \le{}& R_n^\gamma + \frac{\mathrm{tRad}(H)}\gamma \\
# &+ \frac{2}{\sqrt{\min(n,m)}}\left(\sqrt{\frac{32\ln(4e)}3}+\sqrt{\frac83\ln\frac1\delta}\right).
# \end{aligned}
# $$
# ```
#
# The second bound lets the learner choose a kernel matrix $K$ on all the points, from a family $\mathcal K$. It
# measures the training points by the *hinge loss*, $\max(0,1-yh(x))$.
#
# ```{prf:theorem} Learning the kernel: Lanckriet and colleagues, the survey's Theorem 15
# :label: transductive-kernel
# Let $m=n$, and let $\mathrm{comp}(\mathcal K)=\mathbb E\max_{K\in\mathcal K}s^\top Ks$ for $2n$ fair signs $s$. With
# probability at least $1-\delta$, every $h=K\alpha$ with $K\in\mathcal K$ and $\alpha^\top K\alpha\le1/\gamma^2$ has
#
# $$
# R_m \le R_n^{\mathrm{hinge}} + \frac1{\sqrt n}\left(4+\sqrt{2\ln\frac1\delta}+\sqrt{\frac{\mathrm{comp}(\mathcal K)}{n\gamma^2}}\right).
# $$
# ```
#
# Return to the two clusters. For the first bound, $H$ is the four rules and $\gamma=1$. For the second, $K_{ij}$ is 1
# within a cluster and 0 across. Then $\mathrm{comp}=\operatorname{tr}K=2n$, and $\gamma=1/\sqrt2$ admits the four rules.
# Both losses are at least the 0–1 loss, and each $h$ predicts like one of the four. So a bound can fail only if one of
# them has $R_m-R_n$ above the slack, and the sum of those four chances is an upper limit.


# %%
def rademacher_slack(n, clusters):
    richness = transductive_complexity.cluster_rademacher(
        [2 * n // clusters] * clusters, n
    )
    return float(transductive.rademacher_bound(0, richness, 1, n, n, delta))


def kernel_slack(n, clusters):
    return float(transductive.kernel_bound(0, 2 * n, clusters**-0.5, n, delta))


def chance_of_gap_above(slack, n):
    total = 0.0
    for errors in errs @ [9, 1, 9, 1] * n // 10:
        counts, chance = transductive_splits.count_tables(
            [errors, 2 * n - errors], n
        )
        total += chance @ ((errors - 2 * counts[:, 0]) / n > slack)
    return total


# %% [markdown]
# We also break the assumption, by making every point a cluster of its own. The class then contains the memoriser, whose
# gap is 1 on every split, and the complexity term alone must save the bound.

# %% tags=["hide-input"]
rows, kept = [], []
for name, slack, size in (
    ("§6.1.3", rademacher_slack, 5000),
    ("Theorem 15", kernel_slack, 1000),
):
    two, singletons = slack(size, 2), slack(size, 2 * size)
    chance = chance_of_gap_above(two, size)
    kept.append(at_most([chance, singletons < 1], delta))
    page.check(
        f"The bound of {name} covers the two clusters, and also the memoriser.",
        kept[-1],
        # The small class's complexity, used for the large one.
        wrong=at_most([chance, two < 1], delta),
    )
    rows.append(
        {
            "Bound": name,
            "$n=m$": size,
            "Slack, two clusters": f"{two:.2f}",
            "Chance of failure, at most": f"{chance:.0e}",
            "Slack, all labellings": f"{singletons:.2f}",
        }
    )
page.table(
    "transductive-complexity-bounds",
    rows,
    caption=r"Both bounds fail far less often than the $\delta=0.05$ that they allow, so they are loose. With all "
    "labellings they are vacuous, as they must be. Exact, with one exception in ten.",
)

# %% tags=["remove-input"]
last_term = float(transductive.rademacher_bound(0, 0, 1, 1, 1, delta))
page.claim(
    "mey/section-6.1.3",
    "Transductive Rademacher complexity bounds the test error of every rule in a class.",
    judge(kept[0]),
    evidence=f"For two clusters with $n=m=5000$ the slack is {rows[0]['Slack, two clusters']}, and it fails with probability "
    rf"at most {rows[0]['Chance of failure, at most']}. At $\delta=0.05$ it is vacuous for every class unless both "
    f"$n$ and $m$ are at least {int(last_term**2) + 1}.",
)
page.claim(
    "mey/theorem-15",
    "The hinge loss and the complexity of a family of kernels bound the test error.",
    judge(kept[1]),
    evidence=f"For a cluster kernel with $n=m=1000$ the slack is {rows[1]['Slack, two clusters']}, and it fails with "
    f"probability at most {rows[1]['Chance of failure, at most']}.",
)

# %% [markdown]
# ### How complex is a family of kernels?
#
# The survey's example is the family $\mathcal K_c^+$ of non-negative combinations of $k$ kernels with trace at most $c$.
# The form $s^\top Ks$ is linear in $K$, so its maximum is at a multiple of one kernel. That maximum is at most the sum
# over the kernels, and each has $\mathbb E\,s^\top K_js=\operatorname{tr}K_j$. It is also limited by the largest eigenvalue
# $\lambda_j$, since $\|s\|^2=2n$. Hence
#
# $$
# \mathrm{comp}(\mathcal K_c^+) \le c\,\min\left(k,\ 2n\max_j\frac{\lambda_j}{\operatorname{tr}K_j}\right).
# $$
#
# The larger family $\mathcal K_c$ allows any weights that leave $K$ positive semi-definite, and
# the eigenvalue argument gives it $2cn$. The survey has $n$
# in place of $2n$ in both. With six points we can average over all the signs.

# %%
patterns = np.array([(1, *rest) for rest in product((1, -1), repeat=5)])
families = {
    "the identity": np.eye(6)[None],
    "two ways to cluster": np.array(
        [np.kron(np.eye(j), np.ones((6 // j,) * 2)) for j in (2, 3)]
    ),
    "one for each pattern of signs": patterns[:, :, None]
    * patterns[:, None, :],
}
exact, ceiling = (
    np.array([measure(kernels, trace=1) for kernels in families.values()])
    for measure in (
        transductive_complexity.kernel_complexity,
        transductive_complexity.kernel_complexity_bound,
    )
)

# %% tags=["hide-input"]
with_n = [
    float(
        min(
            len(K),
            3
            * (
                np.linalg.eigvalsh(K)[:, -1] / np.trace(K, axis1=1, axis2=2)
            ).max(),
        )
    )
    for K in families.values()
]
page.table(
    "transductive-kernel-complexity",
    [
        {
            "Kernels": name,
            "$k$": len(kernels),
            "Complexity": value,
            "Bound with $2n$": ours,
            "Bound as printed": theirs,
        }
        for (name, kernels), value, ours, theirs in zip(
            families.items(), exact, ceiling, with_n, strict=True
        )
    ],
    caption="The complexity of three families and its two bounds. The bound with $2n$ is attained. Exact, with $n=3$ and $c=1$.",
)
ceiling_holds, printed_holds = (
    at_most(exact, top, atol=1e-9) for top in (ceiling, with_n)
)
page.check(
    "The bound with $2n$ covers each family.",
    ceiling_holds,
    wrong=printed_holds,
)

# %% tags=["remove-input"]
page.claim(
    "mey/section-6.1.4-kernel-complexity",
    "The trace, the number of kernels and their largest eigenvalue bound the complexity of their combinations.",
    judge(printed_holds, ceiling_holds),
    evidence=f"The factor $n$ must be $2n$. The identity has complexity {exact[0]:g} against a printed bound of "
    f"{with_n[0]:g}. At $n=3$ and $c=1$, sign kernels reach {exact[2]:g}, which also exceeds the $cn$ given for "
    r"$\mathcal K_c$.",
)

# %% [markdown]
# ## How many points does a promise take?
#
# Give each bound its best case: a training loss of zero, and two clusters or the stable smoother.

# %%
slacks = {
    "Theorem 12": lambda n: transductive.vapnik_bound(
        0, n, n, transductive.vapnik_epsilon(n, n, delta / 4)
    ),
    "Theorem 13": lambda n: transductive.pac_bayes_bound(
        0, np.log(4), n, n, delta
    ),
    "Theorem 14": lambda n: transductive.stability_bound(
        0, 2 / n, gamma, n, n, delta
    ),
    "§6.1.3": lambda n: rademacher_slack(n, 2),
    "Theorem 15": lambda n: kernel_slack(n, 2),
}

# %% tags=["hide-input"]
sizes = np.geomspace(10, 10**4, 19).round().astype(int)
figure, axes = plots.panels(height=3.8)
axes.axhspan(
    1, 10, color=Colour.REFERENCE, alpha=0.12, linewidth=0, label="vacuous"
)
for (name, slack), colour, marker in zip(
    slacks.items(), plots.shades(Colour.BOUND, 5), "os^Dv", strict=True
):
    shown = sizes[sizes <= 500] if name == "Theorem 12" else sizes
    axes.loglog(
        shown,
        [slack(size) for size in shown],
        marker=marker,
        color=colour,
        label=name,
    )
axes.set(xlabel="$n=m$", ylabel="slack at zero training loss", ylim=(None, 10))
figure.legend(loc="outside lower center", ncols=3)
page.figure(
    "transductive-slacks",
    figure,
    caption=r"At zero training loss, Theorems 12 and 13 tighten roughly like $1/n$, and the other three like $1/\sqrt n$. "
    r"Here $\delta=0.05$. Theorem 12 is a sum over $n^2$ outcomes, and is drawn up to $n=500$.",
    alt="Five falling lines on logarithmic axes. Two leave the vacuous region within tens of points, and three "
    "need about a hundred or several hundred.",
)


# %% tags=["hide-input"]
def points_needed(slack, target, most):
    return 10 + bisect_left(
        range(10, most), True, key=lambda size: bool(slack(size) < target)
    )


page.table(
    "transductive-points-needed",
    [
        {
            "Bound": name,
            "Slack below 1": "10 or fewer"
            if slack(10) < 1
            else points_needed(slack, 1, 1000),
            "Slack below 0.1": f"{points_needed(slack, 0.1, 200 if name == 'Theorem 12' else 10**5):,}",
        }
        for name, slack in slacks.items()
    ],
    caption="The number $n=m$ at which each slack in the figure crosses 1, and 0.1.",
)

# %% [markdown]
# ## Summary
#
# - In transduction the only randomness is the split, so failure probabilities can be summed exactly.
# - Unlabelled points help by choosing a small class, a prior or a kernel before the split. The bounds stay true when that
#   choice is bad, and the training error then shows it.
# - The two counting bounds are useful with tens or hundreds of points. The other three cover richer learners, and need
#   thousands.
# - None of them says that a semi-supervised learner beats a supervised one. {doc}`The next chapter <safe_learning>` has
#   guarantees of that kind.
#
# The sources, in order, are {cite:t}`vapnik1998`, {cite:t}`derbeko2004`, {cite:t}`elyaniv2006`, {cite:t}`elyaniv2009` and
# {cite:t}`lanckriet2004`.
#
# ## Exercises
#
# ```{exercise} Derive: from a deviation to a bound
# :label: transductive-quadratic
# Suppose that $R_m-R_n\le\epsilon\sqrt{R_N}$. Derive Eq. 39, and simplify it for $R_n=0$.
# ```

# %% [markdown]
# ```{solution-start} transductive-quadratic
# :class: dropdown
# ```
# Let $g=R_m-R_n$, and assume $g>0$, since otherwise there is nothing to prove. Then $R_N=R_n+mg/N$, so
# $g^2\le\epsilon^2R_n+2\epsilon ag$ with $a=\epsilon m/(2N)$. Completing the square gives
# $(g-\epsilon a)^2\le\epsilon^2(R_n+a^2)$, which is Eq. 39. At $R_n=0$ it reads $R_m\le\epsilon^2m/N$. The square is why this
# bound falls like $1/n$.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: too few test points
# :label: transductive-best-split
# You have 400 points in two pure clusters, and labels are free. Set `best_size` to the $n$ that makes Eq. 40 least, with
# zero training error, $\mathrm{KL}=\ln4$ and $\delta=0.05$. Why is it not 399?
# ```

# %% [markdown]
# ```{solution-start} transductive-best-split
# :class: dropdown
# ```
# One unlucky point among a few test points is a large test error. The slack is nearly proportional to $1/n+1/m$, so the
# smaller set governs it.

# %%
best_size = min(
    range(2, 400),
    key=lambda n: transductive.pac_bayes_bound(0, np.log(4), n, 400 - n, 0.05),
)
best_size

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        np.argmin(
            [
                transductive.pac_bayes_bound(0, np.log(4), n, 400 - n, 0.05)
                for n in (best_size - 1, best_size, best_size + 1)
            ]
        )
        == 1
    )
)

# %% [markdown]
# ```{exercise} Extend: not knowing the number of clusters
# :label: transductive-many-clusterings
# Cluster the points in ten ways, into $1,2,\dots,10$ clusters. Let the prior pick a clustering uniformly, and then a
# label for each cluster. Write `certificate(clusters, train_error)`, the bound of Eq. 40 for one rule of one clustering,
# with $n=m=200$ and $\delta=0.05$. Ignore that a rule may occur in several clusterings. Which is better certified: two
# clusters with training error 0.05, or ten with none?
# ```

# %% [markdown]
# ```{solution-start} transductive-many-clusterings
# :class: dropdown
# ```
# The rule has prior mass at least $2^{-k}/10$, so $\mathrm{KL}\le k\ln2+\ln10$. The ten clusters win, because a training
# error above zero also brings in the square-root term.


# %%
def certificate(clusters, train_error):
    kl = clusters * np.log(2) + np.log(10)
    return float(transductive.pac_bayes_bound(train_error, kl, 200, 200, 0.05))


round(certificate(2, 0.05), 3), round(certificate(10, 0), 3)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        np.isclose(np.exp(certificate(3, 0) * 199 / 4), 80 * 4000)
        and certificate(10, 0) < certificate(2, 0.05)
    )
)
