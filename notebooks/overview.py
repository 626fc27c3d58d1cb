# %% [markdown]
# # When does unlabelled data help?
#
# Labels are expensive and raw data is cheap. So train a model on the few labels that you have, let
# it label the rest, and train again. This is *self-training*, and it looks like something for
# nothing: the model learns from its own guesses. When does it work? And can any method, however
# clever, promise to gain from examples that have no labels?
#
# This book answers with computations that you can repeat. It reproduces the theorems and figures
# of {cite:t}`he2022`, who solved self-training exactly on a small model. It turns the results in
# the survey of {cite:t}`mey2022` into experiments. Where they leave a question open, it goes on.
#
# ## The answer in one figure
#
# Take two Gaussian classes with noise $\sigma$, and a few labels. There are two things to ask of
# self-training. Does the model make fewer mistakes? And does its training loss stay an honest guide
# to its loss on new data? The gap between those two losses is the *generalisation error*, or
# gen-error.

# %% tags=["parameters"]
d = 2  # [1, 1000] number of features
n = 10  # [1, 1e5] labelled examples
m = 1000  # [20, 1e5] fresh unlabelled examples in each round
runs = 4000  # [1000, 1e5] simulated repetitions
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
import numpy as np
from scipy.special import ndtr

from sslgen import Setting, page, plots, simulation, theory
from sslgen.claims import agree

LAST = 5
curve_sigmas, point_sigmas = np.linspace(0.3, 3, 28), np.linspace(0.5, 3, 6)
curve = [Setting(sigma, d, n, m) for sigma in curve_sigmas]
points = [Setting(sigma, d, n, m) for sigma in point_sigmas]
simulated = simulation.simulate_grid(points, rounds=LAST, runs=runs, rng=seed)

figure, (left, right) = plots.panels(2)
panels = [
    (
        left,
        "error_rate",
        plots.Colour.ERROR_RATE,
        "Mistakes beyond the best rule's",
        100,
    ),
    (right, "gen_error", plots.Colour.GEN_ERROR, "Gen-error", 1),
]
for axes, quantity, colour, title, scale in panels:
    predicted = np.array(
        [getattr(theory, quantity)(setting, LAST) for setting in curve]
    )
    estimates = [getattr(result, quantity) for result in simulated]
    mean, stderr = np.array(
        [(each.mean, each.stderr) for each in estimates]
    ).swapaxes(0, 1)
    if quantity == "error_rate":
        predicted -= ndtr(-1 / curve_sigmas)[:, None]
        mean -= ndtr(-1 / point_sigmas)[:, None]
    for t, shade, label in [
        (0, plots.Colour.SUPERVISED, "labels only"),
        (LAST, colour, "self-trained"),
    ]:
        axes.plot(
            curve_sigmas, scale * predicted[:, t], color=shade, label=label
        )
        plots.draw_estimate(
            axes,
            point_sigmas,
            scale * mean[:, t],
            scale * stderr[:, t],
            color=shade,
        )
    axes.set_title(title)
    axes.set(
        xlabel="noise $\\sigma$",
        ylabel="nats" if scale == 1 else "percentage points",
    )
    axes.legend()

page.figure(
    "the-answer",
    figure,
    caption="Whether self-training helps depends on the noise, and on what you measure. "
    f"The model before and after {LAST} rounds, with $d={d}$ features, $n={n}$ labels and "
    f"$m={m}$ unlabelled examples a round. Lines are theory; points are means of {runs:,} "
    "simulated runs, with bars of two standard errors.",
    alt="Two panels against the noise level, for excess error rate and for gen-error. Each compares "
    "a model trained on labels only with a self-trained one, and simulated points lie on the curves.",
)

# %% tags=["remove-input"]
for sigma, noise in [(0.6, "little"), (3.0, "much")]:
    setting = Setting(sigma, d, n, m)
    errors, gaps = (
        theory.error_rate(setting, LAST),
        theory.gen_error(setting, LAST),
    )
    page.say(
        f"With {noise} noise ($\\sigma={sigma:g}$), self-training takes the error rate from "
        f"{errors[0]:.1%} to {errors[-1]:.1%}, where the best possible is {ndtr(-1 / sigma):.1%}. "
        f"It takes the gen-error from {gaps[0]:.3g} to {gaps[-1]:.3g}."
    )

# %% tags=["hide-input"]
# Fixed parameters, at which a wrong-sign start is common enough for a normal error bar.
noisy = Setting(sigma=3.0)
first_round = simulation.simulate(
    noisy, rounds=1, runs=20_000, rng=seed
).gen_error
page.check(
    "At $\\sigma=3$, the theory behind the lines agrees with the simulator behind the points.",
    agree(
        first_round.mean, theory.gen_error(noisy, 1), stderr=first_round.stderr
    ),
    wrong=agree(
        first_round.mean,
        theory.gen_error(Setting(sigma=2.5), 1),
        stderr=first_round.stderr,
    ),
)

# %% [markdown]
# The two questions can have different answers. Pseudo-labels always agree with the model that made
# them, so they flatter the training loss, and the more so the more the classes overlap. That need
# not stop them from turning the decision boundary the right way. What they cannot do is say which
# cluster is which class: only labels can.
#
# The second half of the book makes that last remark general. Unlabelled data shows where examples
# lie. It helps only through an *assumption* that links where they lie to what they are, and the
# stronger the assumption, the larger both the gain when it holds and the harm when it fails.
#
# ## How to read this book
#
# | If you want | Read |
# |---|---|
# | The main theorem, in an afternoon | {doc}`problem_setup`, {doc}`gaussian_mixture` and {doc}`main_theorem` |
# | Advice for a real problem | {doc}`should_you_pseudo_label`, {doc}`benchmark_data` and {doc}`comparison` |
# | What theory says about any semi-supervised method | Part II, from {doc}`impossibility` |
# | To know whether one statement in the papers holds | The {doc}`ledger of claims <../book/ledger>` |
# | To teach from it | The page {doc}`for instructors <../book/instructors>` |
#
# You need probability up to the multivariate normal, linear algebra, and a little NumPy.
# {doc}`../book/notation` lists the symbols. Two kinds of statement recur:
#
# - A **check** holds our code against an independent route, such as simulation against quadrature.
#   If one had failed, this book would not have been built.
# - A **verdict** says whether a claim survived this build's numbers. Where one needs a
#   correction, the chapter gives the correction and the evidence.
#
# In the chapters, a whole number, as in "Fig. 3" or "Theorem 3", is the paper's. This book's own
# figures and results are numbered by chapter, as in "Fig. 3.1".
#
# ## How to re-run it
#
# Every result on these pages was computed when they were built, or drawn from a stored training
# run that the figure names. Each chapter lists its parameters, and you can change them:
#
# ```bash
# sslgen build main_theorem -p sigma=1.5 -p d=20
# ```
#
# The figures, numbers and sentences of the page follow. {doc}`../book/manual/building` has the rest.
