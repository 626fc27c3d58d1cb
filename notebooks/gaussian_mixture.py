# %% [markdown]
# # What does one round of pseudo-labelling do?
#
# In {doc}`the last chapter <problem_setup>` a poor teacher produced a better student, with no new label.
# Was that luck? On a mixture of two Gaussians we can say exactly what a round does, and the answer
# depends on the teacher through a single number.
#
# ```{admonition} Objectives
# - Derive the self-training updates for the Gaussian mixture, and the law of the first teacher.
# - Derive the mean of the student, and from it the correlation map $F_\sigma$.
# - Show that a round amplifies the teacher's correlation with the truth, whatever its sign.
# - Read the gen-error of a round from the position of the student.
# ```
#
# This chapter follows §4.1, §4.2 and Appendix C of {cite:t}`he2022`: Eqs. 4–11, 32 and 40, and
# Figs. 2, 11 and 12. The paper's figures keep the paper's parameters.

# %% tags=["parameters"]
sigma = 0.6  # [0.05, 20] standard deviation within a class
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree, frequency_agrees, judge
from sslgen.plots import Colour, mixture

rng = np.random.default_rng(seed)

# %% [markdown]
# ## The model
#
# Fix a unit vector $\mu\in\mathbb R^d$ and a noise level $\sigma$. The label $Y$ is $\pm1$ with equal
# chance, and $X$ given $Y$ is $\mathcal N(Y\mu,\sigma^2I)$. Small $\sigma$ gives two separate clouds and
# large $\sigma$ one blur. The learner knows $\sigma$ and the form of the model, and must find $\mu$. Its
# loss is the negative log-likelihood of the same model with $\theta$ in place of $\mu$:
#
# $$
# l(\theta,(x,y))=\frac{\lVert x-y\theta\rVert^2}{2\sigma^2}+\log\!\big(2(2\pi\sigma^2)^{d/2}\big).
# $$
#
# Since $y^2=1$, we have $\lVert x-y\theta\rVert=\lVert yx-\theta\rVert$. So *fold* the data: multiply each
# point by its label, which reflects one class on to the other. The loss is then the squared distance
# from $\theta$ to the folded points, and their mean minimises it. Round 0 gives
#
# $$
# \theta_0=\frac1n\sum_{i=1}^nY_iX_i. \tag{4}
# $$
#
# The likelier label for $x$ under $\theta$ is $\operatorname{sgn}(\theta^\top x)$. With the labelled set put
# aside ($w=0$), round $t$ minimises the mean loss on its pseudo-labelled batch (Eq. 5), and gives
#
# $$
# \theta_t=\frac1m\sum_{i=1}^m\operatorname{sgn}(\theta_{t-1}^\top X_i')\,X_i'. \tag{6}
# $$


# %%
def draw(size, d, sigma):
    y = rng.choice([-1.0, 1.0], size)
    x = sigma * rng.standard_normal((size, d))
    x[:, 0] += y  # μ is the first axis
    return x, y


def fold(x, teacher):
    return np.sign(x @ teacher)[:, None] * x


# %% tags=["hide-input"]
def numerical_fit(x, y):
    return minimize(
        lambda theta: np.mean((x - np.outer(y, theta)) ** 2),
        np.zeros(3),
        tol=1e-9,
    ).x


(x, y), (batch, _) = draw(10, 3, 1.0), draw(200, 3, 1.0)
first = numerical_fit(x, y)
searched = [first, numerical_fit(batch, np.sign(batch @ first))]
minimises = agree(
    [y @ x / 10, fold(batch, first).mean(axis=0)], searched, atol=1e-6
)
page.check(
    "A numerical search for the least loss finds Eqs. 4 and 6.",
    minimises,
    wrong=agree([x.mean(axis=0), batch.mean(axis=0)], searched, atol=1e-6),
)

# %% tags=["remove-input"]
page.claim(
    "he/equation-6",
    "Each round's training loss is least at the mean of label × feature (Eqs. 4–6).",
    judge(minimises),
    evidence="A numerical minimiser finds the same parameters.",
)

# %% [markdown]
# ## The first teacher
#
# Folded with their true labels, the points are $\mathcal N(\mu,\sigma^2I)$. So
# $\theta_0\sim\mathcal N(\mu,\sigma^2I/n)$. Split its noise into a part along $\mu$ and a part across:
#
# $$
# \theta_0=\Big(1+\frac{\sigma}{\sqrt n}\xi_0\Big)\mu+\frac{\sigma}{\sqrt n}\mu^\perp.
# $$
#
# Here $\xi_0$ is standard normal, and $\mu^\perp$ is an independent standard normal vector in the $d-1$
# directions across $\mu$. Pseudo-labels ignore the teacher's length, and the noise has no preferred
# direction. All that matters is the cosine of the angle between $\theta_0$ and $\mu$, the *correlation*
#
# $$
# \alpha=\frac{1+\sigma\xi_0/\sqrt n}{\sqrt{(1+\sigma\xi_0/\sqrt n)^2+\sigma^2\lVert\mu^\perp\rVert^2/n}}. \tag{7}
# $$
#
# With $\beta=\sqrt{1-\alpha^2}$ and $v=\mu^\perp/\lVert\mu^\perp\rVert$, the teacher's direction is
#
# $$
# \bar\theta_0=\alpha\mu+\beta v. \tag{8}
# $$
#
# A teacher with $\alpha=1$ is the best classifier there is, one with $\alpha=0$ is a coin toss, and one
# with $\alpha<0$ has the classes the wrong way round. Equation 7 involves only a normal variable and a
# $\chi^2_{d-1}$ variable, so an average over the start is a two-dimensional integral, whatever $d$ is.

# %%
examples = [
    Setting(sigma=0.6, d=2),
    Setting(sigma=0.6, d=50),
    Setting(sigma=3.0, d=2),
]
starts = [
    simulation.sample_runs(
        each, rounds=0, runs=10_000, rng=rng, literal=True
    ).alpha[:, 0]
    for each in examples
]

# %% tags=["hide-input"]
figure, row = plots.panels(3, height=2.5, sharey=True)
interior = np.cos(np.linspace(np.pi - 0.04, 0.04, 300))
for axes, example, sample in zip(row, examples, starts, strict=True):
    axes.hist(
        sample,
        np.linspace(-1, 1, 41),
        density=True,
        color=Colour.CORRELATION,
        alpha=0.3,
    )
    axes.plot(
        interior,
        theory.alpha_density(interior, example),
        color=Colour.CORRELATION,
    )
    axes.set(
        title=rf"$\sigma={example.sigma:g}$, $d={example.d}$",
        xlabel=r"correlation $\alpha$",
    )
row[0].set(ylabel="density", ylim=(0, 8))
page.figure(
    "mixture-start",
    figure,
    caption="Ten labels give an excellent teacher in an easy problem, a mediocre one in 50 "
    f"dimensions, and one with the wrong sign in {np.mean(starts[2] < 0):.0%} of runs when the "
    "classes overlap heavily. Lines are the density of Eq. 7, cut off at the top; bars are 10,000 "
    "runs with $n=10$.",
    alt="Three histograms of the correlation. The first is a spike at 1, the second a bump near "
    "0.6, and the third is spread from minus 1 to 1 with a peak at 1.",
)
sampled = simulation.estimate(np.transpose(starts))
integrated = [
    weights @ nodes for nodes, weights in map(theory.alpha_quadrature, examples)
]
without_xi = [
    (1 + each.sigma**2 * (each.d - 1) / each.n) ** -0.5 for each in examples
]
follows_law = agree(sampled.mean, integrated, stderr=sampled.stderr)
page.check(
    "The mean correlation of simulated teachers is that of Eq. 7.",
    follows_law,
    wrong=agree(sampled.mean, without_xi, stderr=sampled.stderr),
)

# %% tags=["remove-input"]
nodes, weights = theory.alpha_quadrature(Setting(sigma=sigma, d=d, n=n))
wrong_sign = ndtr(-np.sqrt(n) / sigma)
page.say(
    rf"At this page's $\sigma={sigma:g}$, $d={d}$ and $n={n}$, the mean of $\alpha$ is "
    f"{weights @ nodes:.3f}, and the chance that it is negative is "
    f"{f'{wrong_sign:.2g}' if wrong_sign > 1e-6 else 'less than one in a million'}."
)
page.claim(
    "he/equation-7",
    r"The correlation of $\theta_0$ with $\mu$ has the law of Eq. 7.",
    judge(follows_law),
    evidence="Its means in the three settings of the figure are "
    f"{', '.join(f'{value:.4f}' for value in integrated)}; simulation gives {sampled}.",
)

# %% [markdown]
# ## The student
#
# Equation 6 folds the batch with the *teacher's* labels. Every point on the negative side of the
# boundary is reflected through the origin, and the student is the mean of the result.

# %% tags=["hide-input"]
x, y = draw(700, 2, 0.6)
teacher, mu = np.array([0.5, np.sqrt(0.75)]), np.array([1.0, 0.0])
figure, (left, right) = plots.panels(2, sharey=True)
mixture.draw_classes(left, x, y, reach=2.4)
mixture.draw_classes(
    right, fold(x, teacher), np.sign(x @ teacher) * y, reach=2.4
)
for axes in (left, right):
    mixture.draw_boundary(
        axes, teacher, "--", Colour.SUPERVISED, "teacher's boundary"
    )
    mixture.draw_vector(axes, teacher, r"$\bar\theta_0$", Colour.SUPERVISED)
mixture.draw_vector(left, mu, r"$\mu$")
mixture.draw_vector(right, fold(x, teacher).mean(axis=0), r"$\theta_1$")
left.set_title("The batch, by true label")
right.set(title="Folded by the teacher", ylabel="")
page.figure(
    "mixture-folding",
    figure,
    caption=r"The student $\theta_1$ points closer to $\mu$ than its teacher did. On the right, "
    r"correctly labelled points (circles) gather round $\mu$, and wrongly labelled ones (triangles) "
    r"land in the tail of a cloud round $-\mu$. One batch with $\sigma=0.6$, $\alpha=0.5$, $m=700$.",
    alt="Left: two overlapping clouds cut by a slanted line. Right: all points reflected to one "
    "side of the line, with an arrow to their mean that lies between the teacher and the truth.",
)

# %% [markdown]
# The student is a compromise between the truth and its teacher. To find the proportions, write $\varphi$
# for the standard normal density, and $Q(a)$ for the chance that a standard normal variable exceeds $a$.
#
# ```{prf:proposition} The mean of the student: the paper's Eqs. 32 and 40
# :label: mixture-student
# A teacher with direction $\bar\theta=\alpha\mu+\beta v$ mislabels a fraction $Q(\alpha/\sigma)$ of the
# points, and gives each pseudo-label with probability $1/2$. The mean of a folded point is
#
# $$
# \begin{aligned}
# M=\mathbb E[\hat YX]&=\big(1-2Q(\alpha/\sigma)\big)\,\mu+2\sigma\varphi(\alpha/\sigma)\,\bar\theta\\
# &=J_\sigma(\alpha)\,\mu+K_\sigma(\alpha)\,v,
# \end{aligned} \tag{40}
# $$
#
# where, with the paper's letter $x$ for a correlation,
#
# $$
# J_\sigma(x)=1-2Q(x/\sigma)+2\sigma x\,\varphi(x/\sigma), \tag{10}
# $$
#
# $$
# K_\sigma(x)=2\sigma\sqrt{1-x^2}\,\varphi(x/\sigma). \tag{11}
# $$
# ```
#
# ```{prf:proof}
# *Symmetry.* $X$ and $-X$ have one distribution and opposite pseudo-labels, so each pseudo-label has
# probability $1/2$. They also fold to the same point, so we may suppose that $Y=+1$.
#
# *Split the noise along the teacher.* Write $X=\mu+\sigma h\bar\theta+\sigma h^\perp$, where $h$ is standard
# normal and $h^\perp$ is independent noise across $\bar\theta$. Then
# $\hat Y=\operatorname{sgn}(\alpha+\sigma h)$ depends on $h$ alone, and is wrong when $h<-\alpha/\sigma$.
#
# *Average the three terms of $\hat YX$.* The first gives
# $\mathbb E[\hat Y]\,\mu=(1-2Q(\alpha/\sigma))\,\mu$. The second gives $\sigma\,\mathbb E[\hat Yh]\,\bar\theta$, and
#
# $$
# \mathbb E[\hat Yh]=\int_{-\alpha/\sigma}^\infty h\varphi(h)\,dh-\int_{-\infty}^{-\alpha/\sigma}h\varphi(h)\,dh=2\varphi(\alpha/\sigma),
# $$
#
# because $h\varphi(h)=-\varphi'(h)$. The third vanishes, since $h^\perp$ is independent of $\hat Y$. Finally,
# substitute $\bar\theta=\alpha\mu+\beta v$.
# ```
#
# The first line of Eq. 40 is worth remembering. Its first term is **signal**: the truth, scaled by the
# share of right labels less the share of wrong ones. Its second term is an **echo** of the teacher. Folding
# pushes every point to the teacher's side, so even pure noise would give a student that agrees with it.
# The echo is what practitioners call *confirmation bias*, and it grows with $\sigma$.
#
# To test the formula, fold one large batch with many teachers. A third feature stands for all the
# directions in which the mean should be zero.

# %%
x, _ = draw(100_000, 3, sigma)
alphas = np.linspace(-1, 1, 11)
teachers = np.column_stack([alphas, np.sqrt(1 - alphas**2), np.zeros(11)])
folded = [simulation.estimate(fold(x, teacher)) for teacher in teachers]

predicted = np.column_stack(
    [
        theory.mean_along(alphas, sigma),
        theory.mean_across(alphas, sigma),
        np.zeros(11),
    ]
)

# %% tags=["hide-input"]
means, stderrs = np.array(
    [[each.mean, each.stderr] for each in folded]
).transpose(1, 0, 2)
grid = np.linspace(-1, 1, 401)
figure, row = plots.panels(2, height=2.7)
for k, (function, name) in enumerate(
    [
        (theory.mean_along, r"$J_\sigma$, along $\mu$"),
        (theory.mean_across, r"$K_\sigma$, across"),
    ]
):
    row[k].plot(
        grid, function(grid, sigma), color=Colour.CORRELATION, label="Eq. 40"
    )
    plots.draw_estimate(
        row[k],
        alphas,
        means[:, k],
        stderrs[:, k],
        color=Colour.CORRELATION,
        label="simulation",
    )
    row[k].set(title=name, xlabel=r"teacher's correlation $\alpha$")
row[0].set(ylabel="mean of the student")
row[0].legend()
page.figure(
    "mixture-j-and-k",
    figure,
    caption=r"The student's component along $\mu$ takes the sign of $\alpha$. Its component across "
    r"$\mu$ is all echo, and is largest for a teacher that knows nothing. "
    rf"$\sigma={sigma:g}$; 100,000 points, with bars of two standard errors.",
    alt="Left: an increasing odd curve. Right: a hump that is zero at both ends. Simulated points "
    "lie on both curves.",
)
mean_is_right = agree(means, predicted, stderr=stderrs)
signal_alone = np.outer(1 - 2 * ndtr(-alphas / sigma), [1, 0, 0])
page.check(
    "The mean of the folded points is Eq. 40, for eleven teachers.",
    mean_is_right,
    wrong=agree(means, signal_alone, stderr=stderrs),
)
positives = np.sum(x @ teachers.T > 0, axis=0)
balanced = frequency_agrees(positives, len(x), 0.5)
page.check(
    "Every teacher calls half of the points positive.",
    balanced,
    wrong=frequency_agrees(positives, len(x), ndtr(alphas / sigma)),
)

# %% tags=["remove-input"]
page.claim(
    "he/equation-32",
    "Pseudo-labels are balanced, however poor the teacher.",
    judge(balanced),
    evidence=f"Eleven teachers called from {positives.min() / len(x):.1%} to "
    f"{positives.max() / len(x):.1%} of 100,000 points positive.",
)
page.claim(
    "he/equation-40",
    r"Given its teacher, the student's mean is $J_\sigma(\alpha)\mu+K_\sigma(\alpha)v$.",
    judge(mean_is_right),
    evidence=rf"At $\sigma={sigma:g}$, simulation is within {np.abs(means - predicted).max():.2g} "
    f"of it, with standard errors of up to {stderrs.max():.2g}.",
)

# %% [markdown]
# ## The correlation map
#
# When $m$ is large the student is close to its mean. Its own correlation with $\mu$ is then
# $F_\sigma(\alpha)$, where
#
# $$
# F_\sigma(x)=\frac{J_\sigma(x)}{\sqrt{J_\sigma^2(x)+K_\sigma^2(x)}}. \tag{9}
# $$
#
# The student becomes the next teacher, so after $t$ rounds the correlation is $F^{(t)}_\sigma(\alpha)$, the
# map applied $t$ times. A random process in $d$ dimensions has become the iteration of one curve.
#
# ```{prf:proposition} A round amplifies the correlation
# :label: mixture-amplifies
# $F_\sigma$ is odd, and $F_\sigma(x)>x$ for $0<x<1$. So $F^{(t)}_\sigma(x)$ tends to $1$ if $x>0$, and to $-1$ if $x<0$.
# ```
#
# ```{prf:proof}
# $J_\sigma$ is odd and $K_\sigma$ is even. For $0<x<1$, Eq. 40 adds a positive multiple of $\mu$ to a positive
# multiple of $\bar\theta$, and such a sum points strictly between the two. The iterates therefore increase to a
# fixed point of the continuous map $F_\sigma$, and the only one in $(0,1]$ is $1$.
# ```

# %% tags=["hide-input"]
once, twice = (theory.next_correlation(grid, 0.5, rounds) for rounds in (1, 2))
figure, axes = plots.panels(height=3)
mixture.draw_iterates(axes, grid, [once, twice])
axes.legend()
page.figure(
    "mixture-iterates",
    figure,
    caption=r"Each round pushes the correlation away from 0, and two rounds take most starts close "
    r"to $\pm1$. $F^{(t)}_\sigma(x)$ at $\sigma=0.5$, as in Fig. 2 of the paper.",
    alt="The diagonal and two S-shaped curves through the origin, the second nearly a step.",
    reproduces="he/figure-2",
)

# %% tags=["remove-input"]
inside = (np.abs(grid) > 0) & (np.abs(grid) < 1)
steps = np.diff([grid, once, twice], axis=0) * np.sign(grid)
page.claim(
    "he/figure-2",
    "Each round raises a positive correlation and lowers a negative one.",
    judge(np.all(steps[:, inside] > 0)),
    evidence=rf"At $\sigma=0.5$ this is so at all {inside.sum()} starts tried, other than the fixed "
    f"points 0 and ±1. A start of 0.2 becomes {theory.next_correlation(0.2, 0.5):.3f} and then "
    f"{theory.next_correlation(0.2, 0.5, 2):.3f}.",
)

# %% [markdown]
# Self-training has no way to tell $\mu$ from $-\mu$, because the unlabelled data look the same under
# both. It perfects a teacher that is better than chance, and perfects the *mistake* of one that is worse.
# The noise decides how fast.

# %% tags=["hide-input"]
figure, axes = plots.panels(height=3)
axes.plot(grid, grid, ":", color=Colour.REFERENCE, label="no change")
for level, colour in zip(
    (0.3, 0.5), plots.shades(Colour.CORRELATION, 2), strict=True
):
    axes.plot(
        grid,
        theory.next_correlation(grid, level),
        color=colour,
        label=rf"$\sigma={level}$",
    )
axes.set(
    xlabel="teacher's correlation $x$",
    ylabel=r"student's correlation $F_\sigma(x)$",
)
axes.legend()
page.figure(
    "mixture-map-by-noise",
    figure,
    caption="With less noise, one round goes further. As in Fig. 11 of the paper.",
    alt="Two S-shaped curves. The one for the smaller noise is the steeper.",
    reproduces="he/figure-11",
)

# %% tags=["remove-input"]
levels = np.geomspace(0.1, 20, 200)
sizes = np.abs([theory.next_correlation(grid, level) for level in levels])
exceptions = np.sum(np.diff(sizes, axis=0) > 1e-15)
page.claim(
    "he/figure-11",
    r"A smaller $\sigma$ gives a larger $\lvert F_\sigma(x)\rvert$.",
    judge(exceptions == 0),
    evidence=rf"There are {exceptions} exceptions among {sizes.size:,} pairs of $x$ and $\sigma$, "
    r"with $\sigma$ from 0.1 to 20.",
)

# %% [markdown]
# The slider goes on into heavier noise. On the right, a staircase follows one start: go up to the curve
# to find the student, across to the diagonal to make it the teacher, and repeat.


# %% tags=["hide-input"]
def draw_map(level):
    figure, (left, right) = plots.panels(2)
    mixture.draw_iterates(
        left, grid, [theory.next_correlation(grid, level, t) for t in (1, 2, 3)]
    )
    left.set_title(rf"$\sigma={level:g}$")
    left.legend(loc="upper left")
    path = np.repeat(
        [theory.next_correlation(0.1, level, t) for t in range(11)], 2
    )
    half = grid[grid >= 0]
    right.plot(half, half, ":", color=Colour.REFERENCE)
    right.plot(
        half, theory.next_correlation(half, level), color=Colour.CORRELATION
    )
    right.plot(
        path[:-1], path[1:], color="black", linewidth=1, label="ten rounds"
    )
    right.set(
        xlabel="teacher",
        ylabel="student",
        title=f"Ten rounds: 0.1 to {path[-1]:.2f}",
    )
    return figure


page.slider(
    "mixture-map",
    draw_map,
    [0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0],
    label="σ",
    start=4,
    caption=r"As $\sigma$ grows, the echo drowns the signal and the map flattens on to the diagonal. "
    "Each round still gains, but by less and less.",
    alt="Left: the first three iterates of the correlation map. Right: a staircase that climbs "
    "between the map and the diagonal.",
)

# %% [markdown]
# ## The gen-error of a round
#
# We know where the student goes. How far does its training loss flatter it? The loss is quadratic,
# so one identity answers this for every variant of the procedure in Part I.
#
# ```{prf:lemma} The gap identity
# :label: mixture-gap-identity
# Let $\bar V$ be the mean of label × feature over a round's training data, weighted as in Eq. 1 and with
# pseudo-labels where they are used. However $\theta$ is computed from the data, its gen-error is
#
# $$
# \mathrm{gen}=\frac{\mathbb E\big[\theta^\top(\bar V-\mu)\big]}{\sigma^2}.
# $$
# ```
#
# ```{prf:proof}
# Up to its constant, $2\sigma^2\,l(\theta,(x,y))=\lVert x\rVert^2-2\theta^\top(yx)+\lVert\theta\rVert^2$. Subtract
# the training average from the population average. The last term cancels. The first cancels in
# expectation, because labelling a point does not change its length. In the middle term $yx$ averages
# to $\mu$ in the population, and to $\bar V$ in training.
# ```
#
# In our procedure $\theta=\bar V$. With unlimited data both equal $M=J_\sigma\mu+K_\sigma v$, so a teacher of
# correlation $x$ leaves its student with the gen-error
#
# $$
# g_\sigma(x)=\frac{J_\sigma^2(x)+K_\sigma^2(x)-J_\sigma(x)}{\sigma^2}.
# $$
#
# There is no overfitting in this limit: $g_\sigma$ is the effect of wrong labels alone. It has a picture.
# The product $\theta^\top(\theta-\mu)$ is zero on the circle whose diameter runs from $0$ to $\mu$, positive
# outside it, and negative inside.
#
# ```{note}
# The paper plots $g^{(m)}_\sigma$, which has $(1-1/m)(J_\sigma^2+K_\sigma^2)$ in place of
# $J_\sigma^2+K_\sigma^2$, and we do the same on the left below. We scale it as it appears in the paper's
# Theorem 3. The formula in the text after that theorem is $m$ times as large, which changes no comparison.
# ```

# %% tags=["hide-input"]
plotted = [0.6, 0.8, 1.0, 2.0, 3.0]
figure, (left, right) = plots.panels(2, height=3.4)
left.axhline(0, color=Colour.REFERENCE, linewidth=1)
turn = np.linspace(0, np.pi, 100)
right.fill(
    (1 + np.cos(turn)) / 2,
    np.sin(turn) / 2,
    color=Colour.UNLABELLED,
    alpha=0.5,
    lw=0,
)
positive = np.cos(turn / 2)
for level, colour in zip(
    plotted, plots.shades(Colour.GEN_ERROR, 5), strict=True
):
    curve = theory.gen_error_given_alpha(grid, level, m=1000)
    left.plot(grid, curve, color=colour, label=rf"$\sigma={level:g}$")
    path = (
        theory.mean_along(positive, level),
        theory.mean_across(positive, level),
    )
    right.plot(*path, color=colour, marker="o", markevery=[0], clip_on=False)
left.set(
    xlabel="teacher's correlation $x$",
    ylabel=r"$g^{(m)}_\sigma(x)$",
    title="Gen-error",
)
left.legend()
right.text(0.5, 0.12, "$g<0$", ha="center", fontsize=9)
right.set(xlim=(0, 2.65), ylim=(0, 2.65), aspect="equal", title="The student")
right.set(xlabel=r"$J_\sigma$, along $\mu$", ylabel=r"$K_\sigma$, across $\mu$")
page.figure(
    "mixture-gap",
    figure,
    caption="Left: for a teacher better than chance, more noise means more gen-error among these "
    r"values of $\sigma$ ($m=1000$, as in Fig. 12 of the paper). Right: the student's mean as $x$ "
    r"goes from 0 to 1 (dots). It always ends beyond $\mu=(1,0)$, and at $\sigma=0.6$ it passes "
    "through the grey disc, where the gen-error is negative.",
    alt="Left: five curves that are high for negative correlations, cross at zero, and are ordered "
    "by noise for positive ones. Right: five arcs round the origin, of which the smallest cuts "
    "through a half disc.",
    reproduces="he/figure-12",
)

# %% [markdown]
# Three features of this figure explain most of the next chapter.
#
# - **A perfect teacher leaves a gap.** $J_\sigma(1)>1$, because folding moves the tail of the cloud that
#   crosses the boundary back to the near side. The student overshoots $\mu$, and $g_\sigma(1)>0$.
# - **The gap can be negative.** On well-separated classes, a mediocre teacher mixes the two clouds. Its
#   pseudo-labelled classes are then *harder* to fit than the real ones, and the training loss is pessimistic.
# - **A teacher with the wrong sign is costly.** Its student fits the pseudo-labels well and the true labels
#   very badly.

# %% tags=["remove-input"]
positive = grid[grid > 0]
ordered = np.diff(
    [theory.gen_error_given_alpha(positive, s, m=1000) for s in plotted], axis=0
)
page.claim(
    "he/figure-12",
    r"For $x>0$, $g^{(m)}_\sigma(x)$ increases with $\sigma$ over the plotted values, 0.6 to 3.",
    judge(np.all(ordered > 0)),
    evidence=f"The least step from one curve to the next is {ordered.min():.2g}.",
)
levels = np.arange(5, 2001) / 100
curves = [
    theory.gen_error_given_alpha(positive, level, m=1000) for level in levels
]
falls = np.any(np.diff(curves, axis=0) < 0, axis=1)
threshold = levels[1:][falls].max(initial=levels[0])
quiet, noisy = (
    theory.gen_error_given_alpha(0.5, level, m=1000) for level in (0.2, 0.3)
)
page.claim(
    "he/section-4.3-g-increases-in-sigma",
    r"For $x>0$, $g^{(m)}_\sigma(x)$ increases with $\sigma$, for all $\sigma$.",
    judge(not falls.any(), corrected=threshold <= min(plotted)),
    evidence=rf"It does for $\sigma$ from {threshold:.2f} to 20, at $m=1000$. With less noise, few "
    f"labels are wrong and a negative $g$ returns towards zero: at $x=0.5$ it is ${quiet:.2f}$ for "
    rf"$\sigma=0.2$ and ${noisy:.2f}$ for $\sigma=0.3$.",
)

# %% [markdown]
# ## Summary
#
# - Fitting is folding and averaging. A teacher matters only through its correlation $\alpha$ with $\mu$.
# - The student's mean is signal plus an echo of the teacher, with components $J_\sigma(\alpha)$ and $K_\sigma(\alpha)$.
# - With large batches, the correlation follows the map $F_\sigma$ to $+1$ or $-1$, by the sign of the start.
# - The gen-error is $\mathbb E[\theta^\top(\bar V-\mu)]/\sigma^2$, and wrong labels contribute $g_\sigma(\alpha)$ to it.
#
# {doc}`The main theorem <main_theorem>` puts these together.
#
# ## Exercises
#
# ```{exercise} Derive: the chance and the speed of going wrong
# :label: mixture-slope
# Show that the first teacher has the wrong sign with probability $Q(\sqrt n/\sigma)$, whatever $d$ is. Then
# show that $F_\sigma'(0)=1+1/\sigma^2$. About how many rounds does a small correlation need to double when
# $\sigma$ is large?
# ```

# %% [markdown]
# ```{solution-start} mixture-slope
# :class: dropdown
# ```
# The sign of $\alpha$ is that of $1+\sigma\xi_0/\sqrt n$, which is negative when $\xi_0<-\sqrt n/\sigma$.
#
# To first order in $x$, $1-2Q(x/\sigma)=2\varphi(0)x/\sigma$. So $J_\sigma(x)=2\varphi(0)(1/\sigma+\sigma)x$ and
# $K_\sigma(x)=2\sigma\varphi(0)$, and $F_\sigma(x)\approx J_\sigma/K_\sigma=(1+1/\sigma^2)x$. Doubling takes
# $\log2/\log(1+1/\sigma^2)\approx\sigma^2\log2$ rounds.
#
# The slope is the variance of $X$ along $\mu$ divided by its variance across. Near $\alpha=0$, self-training is
# the power method for the leading eigenvector of the data's covariance.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: how many rounds?
# :label: mixture-rounds
# Write `rounds_needed(sigma)`, the number of rounds that take a correlation of 0.1 above 0.99 when the
# batches are unlimited. How does it grow as $\sigma$ goes through 1, 2, 4 and 8?
# ```

# %% [markdown]
# ```{solution-start} mixture-rounds
# :class: dropdown
# ```
# It approaches a fourfold increase each time that $\sigma$ doubles, as the slope at zero suggests.


# %%
def rounds_needed(sigma):
    correlation, count = 0.1, 0
    while correlation <= 0.99:
        correlation, count = (
            theory.next_correlation(correlation, sigma),
            count + 1,
        )
    return count


[rounds_needed(level) for level in (1, 2, 4, 8)]

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: all(
        theory.next_correlation(0.1, level, rounds_needed(level) - 1)
        <= 0.99
        < theory.next_correlation(0.1, level, rounds_needed(level))
        for level in (0.7, 2.5)
    )
)

# %% [markdown]
# ```{exercise} Extend: soft pseudo-labels
# :label: mixture-soft
# Under the model with parameter $\theta$, the expected label of $x$ is $\tanh(\theta^\top x/\sigma^2)$. Write
# `soft_fit(x, teacher, sigma)`, which folds with this in place of the sign. It is one step of the EM
# algorithm. With $\sigma=1$ and the teacher $\mu$, does the student still overshoot?
# ```

# %% [markdown]
# ```{solution-start} mixture-soft
# :class: dropdown
# ```
# It does not. With the teacher $\mu$ the soft label is $\mathbb E[Y\mid X]$, and
# $\mathbb E\big[\mathbb E[Y\mid X]\,X\big]=\mathbb E[YX]=\mu$. The overshoot comes from rounding an uncertain label to $\pm1$.


# %%
def soft_fit(x, teacher, sigma):
    return np.tanh(x @ teacher / sigma**2) @ x / len(x)


cloud, _ = draw(200_000, 2, 1.0)
truth = np.array([1.0, 0.0])
print(
    "soft:",
    soft_fit(cloud, truth, 1.0).round(2),
    "hard:",
    fold(cloud, truth).mean(0).round(2),
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
probe = np.array([[2.0, 1.0], [-1.0, 3.0]])
page.self_check(
    lambda: np.allclose(
        soft_fit(probe, np.array([1.0, 0.0]), 2.0), [0.5846, -0.1363], atol=1e-3
    )
)
