# %% [markdown]
# # Does it carry over to neural networks?
#
# On the Gaussian mixture, pseudo-labelling lowers the gen-error when the classes overlap little, and raises it
# when they overlap a lot. Section 6 of {cite:t}`he2022` looks for the same pattern in residual networks, on three
# pairs of classes from CIFAR-10 {cite:p}`krizhevsky2009` and on MNIST {cite:p}`lecun1998`. This chapter repeats
# its Tables 1 and 2 and its Figs. 9 and 10.
#
# ```{admonition} Objectives
# - Measure the gen-error of a self-trained network, round by round.
# - Test whether easy and hard pairs of images behave like the mixture at small and large noise.
# - See how details of a training protocol change the answer, and judge a claim from three seeds.
# ```
#
# The `quick` profile trains a small network now, and draws the rest from records that ship with the book. `laptop`
# trains narrow networks briefly on the real data, `desktop` trains them until they overfit, and `paper` trains at full
# size on a GPU. Each figure says which it shows.

# %% tags=["parameters"]
profile = "quick"  # {quick, laptop, desktop, paper} how much to train
digit_labels = 100  # [20, 500] labelled images in the live run on digits
seed = 0  # [0, 1e9] seed of every simulation

# %% tags=["hide-input"]
from dataclasses import replace
from itertools import combinations

import numpy as np

from sslgen import page, plots, training
from sslgen.claims import Verdict, agree, illustrated_if, judge
from sslgen.plots import training as draw
from sslgen.training import colours, findings
from sslgen.training.experiments import SCALES
from sslgen.training.findings import PAIRS, PLATEAUS, TITLES, SeedMean
from sslgen.training.settings import PROTOCOLS, SWITCHES

# %% [markdown]
# ## The procedure, on small digits
#
# Round 0 fits the labelled images. Each later round draws a subset of the unlabelled pool, labels it with the last
# round's model, and fits the labelled and pseudo-labelled images together. The gen-error of a round is estimated as
#
# $$
# \widehat{\mathrm{gen}}_t = \text{test loss} - \text{training loss},
# $$
#
# where the loss is the cross-entropy, and the training loss uses the labels that the model was given, right or wrong.
# So the gap can close in two ways: the test loss can fall, or the training loss can rise. The figures show both.
#
# Here is the whole procedure for the mixture's own learner, which keeps one mean for each class.

# %%
digits = training.load_dataset("digits")
x, x_test = (
    images.reshape(len(images), -1) / 255
    for images in (digits.train_images, digits.test_images)
)
y, y_test = digits.train_labels, digits.test_labels
rng = np.random.default_rng(seed)
known = np.concatenate(
    [
        rng.permutation(np.flatnonzero(y == k))[: digit_labels // 10]
        for k in range(10)
    ]
)
pool = np.setdiff1d(np.arange(len(y)), known)


def nearest_mean(means, images):
    return ((images[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)


seen, labels, accuracy = known, y[known], []
for _ in range(6):
    means = np.stack([x[seen][labels == k].mean(axis=0) for k in range(10)])
    accuracy.append(np.mean(nearest_mean(means, x_test) == y_test))
    subset = rng.choice(pool, 400, replace=False)
    seen, labels = (
        np.r_[known, subset],
        np.r_[y[known], nearest_mean(means, x[subset])],
    )

# %% tags=["remove-input"]
page.say(
    f"With {len(known)} labels, its test accuracy goes from {accuracy[0]:.1%} in round 0 to "
    f"{accuracy[-1]:.1%} in round 5. The library does the same with a residual network, whose "
    "weights carry over from round to round."
)

# %%
small = training.RunSettings(
    dataset="digits",
    network="resnet6",
    width=16,
    augment=False,
    labelled=digit_labels,
    per_round=400,
    rounds=6,
    epochs=(60, 6),  # enough to fit the training images in every round
    seed=seed,
)
three_seeds = [replace(small, seed=seed + offset) for offset in range(3)]
live = training.Condition(
    tuple(training.sweep(three_seeds, page.runs_folder(), workers=1).values())
)

# %% tags=["hide-input"]
figure, (losses, accuracies) = plots.panels(2)
draw.draw_run(losses, accuracies, live)
losses.set_xlabel("round")
draw.add_legend(figure, columns=3)
page.figure(
    "self-training-digits",
    figure,
    caption=(
        f"A ResNet-6 on scikit-learn's 8×8 digits, with {digit_labels} labels and "
        f"{small.per_round} pseudo-labels a round. From round 0 to the late rounds its gen-error "
        f"changes by {SeedMean.of(live.change('gen_error')):+.2f}. Lines are means and bands are "
        f"ranges, over {live.describe_seeds()}."
    ),
    alt="Test loss, training loss and their gap against the round, beside three accuracies.",
    origin=f"Trained on this machine, at width {small.width}.",
)

# %% [markdown]
# Throughout, the *late rounds* are the last ten, or the last half of a shorter run. A number after $\pm$ is the
# half-width of a 95% $t$ interval over seeds, and differences are taken seed by seed.
#
# ## Two protocols
#
# The paper's text leaves out most training settings, and the scripts that its authors released depart from the
# text. So every experiment here is run twice. `as-written` follows the text, and fills its gaps with the scripts'
# hyperparameters and ordinary practice. `as-released` follows the scripts. They differ in four switches.
#
# | Switch | `as-written` | `as-released` |
# |---|---|---|
# | `select`: the model reported, and the next teacher | The last epoch | The epoch of best test accuracy |
# | `normalisation`: batch statistics | Updated at every step | Frozen after the very first epoch |
# | `pseudo_labels` | Made once a round, on clean images | Made on each augmented batch |
# | `train_loss_on` | Clean images | Augmented images |
#
# The first switch lets the test set choose the model, so the test loss under `as-released` is no longer an unbiased
# estimate of the population loss. To see the difference, scramble the test labels and train again.

# %%
scrambled = replace(
    digits, test_labels=np.random.default_rng(0).permutation(y_test)
)
brief = replace(
    small, width=8, labelled=50, rounds=2, epochs=(30, 2), per_round=200, seed=0
)


def training_is_unchanged(settings):
    first, second = (
        training.train(settings, data) for data in (digits, scrambled)
    )
    return agree(first.curve("train_loss"), second.curve("train_loss"))


# %% tags=["hide-input"]
page.check(
    "Under `as-written`, scrambling the test labels leaves every training loss exactly as it was.",
    training_is_unchanged(brief),
    wrong=training_is_unchanged(replace(brief, select="best-test")),
)

# %% [markdown]
# The released scripts also use other settings for some tasks: Adam for horse–ship and MNIST, twice the labels for
# cat–dog, and larger subsets for cat–dog and MNIST. We read some of these from the names of runs in the authors'
# plotting script, so `as-released` is our best reconstruction, and may not be what made the paper's figures.
#
# ## The runs

# %% tags=["hide-input", "progress", "remove-output"]
if profile == "quick":
    records = training.read_records(page.shipped_records())
    class_colours = colours.read_colours(page.shipped_records())
else:
    records = training.sweep(
        training.planned_settings(profile),
        page.runs_folder(),
        device="cuda" if profile == "paper" else "cpu",
        report=print,
    )
    class_colours = colours.measure_colours(training.load_dataset("cifar10"))

# %% tags=["hide-input"]
SOURCE = (
    "Drawn from shipped records"
    if profile == "quick"
    else "Trained on this machine"
)
BANDS = "Lines are means over seeds and bands are their ranges; runs that diverged are left out."
DOTS = "Circles are seeds and bars are their means."


def main_run(task, protocol, scale=None):
    return training.on_record(
        records, "main", protocol, labels=[task], scale=scale
    ).get(task)


def origin(conditions):
    scales = [
        f"{name} at {condition.describe_scale()}"
        if condition
        else f"{name} not on record"
        for name, condition in conditions.items()
    ]
    return f"{SOURCE}: {'; '.join(scales)}."


def any_of(conditions):
    return next(iter(conditions.values()), None)


def verdicts(source, statement, find, *arguments):
    for protocol in PROTOCOLS:
        verdict, evidence = find(records, protocol, *arguments)
        page.claim(
            f"{source}-{protocol}",
            f"{statement} (`{protocol}`).",
            verdict,
            evidence=evidence,
        )


def start_and_late(condition, quantity, spec):
    if not condition.finished:
        return "none"
    start, late = (
        SeedMean.of(condition.by_seed(quantity, rounds))
        for rounds in ([0], None)
    )
    return f"{start.mean:{spec}} → {late.mean:{spec}}".replace("-", "−")


def show_task(task, panel, accuracy_panel):
    conditions = {protocol: main_run(task, protocol) for protocol in PROTOCOLS}
    changes = " and ".join(
        f"{start_and_late(condition, 'gen_error', '.2f')} under `{protocol}` "
        f"({condition.scale_name})"
        for protocol, condition in conditions.items()
        if condition and condition.finished
    )
    finding = (
        f" From round 0 to the late rounds the gen-error goes {changes}."
        if changes
        else ""
    )
    page.figure(
        f"self-training-{task}",
        draw.protocol_panels(conditions, PLATEAUS.get(task)),
        caption=(
            f"Self-training on {TITLES[task]}, as in the paper's Figs. 9({panel}) and "
            f"9({accuracy_panel}).{finding} {BANDS} Where the training loss is near "
            "zero, the gen-error lies under the test loss."
        ),
        alt=f"Losses and accuracies on {TITLES[task]} against the round, under each protocol.",
        reproduces=f"he/figure-9{panel}",
        origin=origin(conditions),
    )


def judge_task(task, panel, accuracy_panel, direction):
    name, verb = (
        TITLES[task],
        "falls" if direction < 0 else "rises rather than falls",
    )
    statement = f"On {name}, the gen-error {verb} over the rounds"
    verdicts(
        f"he/figure-9{panel}",
        statement,
        findings.trend,
        task,
        "gen_error",
        direction,
    )
    if task in PLATEAUS:
        statement = f"On {name}, the gen-error settles around {PLATEAUS[task]}"
        verdicts(
            f"he/figure-9{panel}-plateau", statement, findings.plateau, task
        )
    statement = f"On {name}, test accuracy rises over the rounds"
    verdicts(
        f"he/figure-9{accuracy_panel}",
        statement,
        findings.trend,
        task,
        "test_accuracy",
        1,
    )


overview = [
    {
        "Task": TITLES[task],
        "Protocol": protocol,
        "Scale": condition.scale_name,
        "Runs": condition.describe_seeds(),
        "Gen-error": start_and_late(condition, "gen_error", ".2f"),
        "Test accuracy": start_and_late(condition, "test_accuracy", ".1%"),
    }
    for scale in reversed(SCALES)
    for task in TITLES
    for protocol in PROTOCOLS
    if (condition := main_run(task, protocol, scale))
]
if not overview:
    raise RuntimeError(
        f"{page.shipped_records()} holds none of this chapter's runs; restore it."
    )
page.table(
    "self-training-overview",
    overview,
    caption="Every run behind the paper's Fig. 9(a)–(j), as round 0 → the mean of the late rounds.",
    reproduces="he/figure-9",
    origin=f"{SOURCE}.",
)

# %% tags=["remove-input"]
for scale in reversed(SCALES):
    planned = training.planned_settings(scale)
    present = [records[settings] for settings in planned if settings in records]
    if present:
        page.say(
            f"Of the {len(planned)} runs in the `{scale}` set, {len(present)} are on record. Of those, "
            f"{sum(record.diverged for record in present)} diverged and "
            f"{sum(record.collapsed for record in present)} collapsed."
        )
    elif scale == "paper":
        page.say(
            "**No full-size run is on record here**, so nothing below confirms "
            "or refutes the paper's Figs. 9 and 10 at their own scale."
        )

# %% [markdown]
# A run has *diverged* if its loss is no longer finite, and *collapsed* if it ends by giving every test image the
# same class.
#
# ### What a smaller scale can show
#
# The `desktop` and `laptop` scales narrow the network and shorten its training, so that a CPU can run them. That
# changes the experiment. A network that has not fitted its labels has little gen-error to lose, so its curve can rise
# where a larger one's falls. One that fits round 0's few images, but not the many of later rounds, shows a fall that
# a larger one need not. The table shows how well each scale fits, and what its gen-error then does.

# %% tags=["hide-input"]
by_scale = [
    (task, condition)
    for task in PAIRS[:2]
    for scale in reversed(SCALES)
    if (condition := main_run(task, "as-written", scale)) and condition.finished
]
if by_scale:
    page.table(
        "scales-compared",
        [
            {
                "Task": TITLES[task],
                "Scale": condition.scale_name,
                "Width": condition.settings.width,
                "Rounds": condition.settings.rounds,
                "Epochs": ", ".join(map(str, condition.settings.epochs)),
                "Training accuracy": start_and_late(
                    condition, "train_accuracy", ".0%"
                ),
                "Change in gen-error": f"{SeedMean.of(condition.change('gen_error')):+.2f}",
            }
            for task, condition in by_scale
        ],
        caption=(
            "Two `as-written` tasks at each scale on record. Epochs are by round, and the last "
            "number repeats. Changes run from round 0 to the late rounds."
        ),
        origin=f"{SOURCE}.",
    )

# %% [markdown]
# Each panel below uses the largest scale at which it has runs, so compare two panels only if their scales agree.
# A claim `holds` or `fails` only at full size, with
# three finished seeds, and when the 95% interval lies wholly on one side. Otherwise it is `inconclusive`. Narrow
# networks cannot settle a claim about full-size ones, so at a smaller scale it is at best `illustrated`. We take a
# plateau "around" a value to mean within a quarter of it. With this many intervals, one may mislead by chance.
#
# ## Which pairs are hard?
#
# The paper needs a stand-in for the mixture's $\sigma$. Its Table 1 offers the distance between two classes' average
# colours, under the headings "RGB-mean $\ell_2$ distance" and "RGB-variance $\ell_2$ distance". We recompute both
# from the test images, with pixels scaled to $[0,1]$.


# %%
def squared_distance(pair, statistic):
    first, second = (getattr(class_colours[name], statistic) for name in pair)
    return float(np.sum((first - second) ** 2))


pairs = [tuple(pair.split("-")) for pair in PAIRS]
of_means = np.array([squared_distance(pair, "mean") for pair in pairs])
of_deviations = np.array([squared_distance(pair, "std") for pair in pairs])
of_variances = np.array(
    [
        np.linalg.norm(class_colours[a].std ** 2 - class_colours[b].std ** 2)
        for a, b in pairs
    ]
)

# %% tags=["hide-input"]
printed_means, printed_variances = (
    [0.0180, 0.0038, 0.0007],
    [3.90e-5, 7.06e-5, 4.95e-5],
)
readings = {
    "Means, as printed": (printed_means, ".4f"),
    "Means, distance": (np.sqrt(of_means), ".4f"),
    "Means, squared distance": (of_means, ".4f"),
    "Variances, as printed": (printed_variances, ".2e"),
    "Variances, distance": (of_variances, ".2e"),
    "Standard deviations, squared distance": (of_deviations, ".2e"),
}
COLOUR_SOURCE = (
    "Computed from shipped colour statistics of all 10,000 test images."
    if profile == "quick"
    else "Computed in this build from all 10,000 test images."
)
page.table(
    "colour-distances",
    [
        {"Reading": name}
        | {TITLES[p]: f"{v:{spec}}" for p, v in zip(PAIRS, values, strict=True)}
        for name, (values, spec) in readings.items()
    ],
    caption="The paper's Table 1, beside the distances that its headings name and their squares.",
    reproduces="he/table-1",
    origin=COLOUR_SOURCE,
)


# %% tags=["remove-input"]
def rounds_to_table(first_column, second_column):
    return agree(
        [*first_column, *second_column],
        [*printed_means, *printed_variances],
        atol=[5e-5] * 3 + [5e-8] * 3,
    )


table_verdict = judge(
    rounds_to_table(np.sqrt(of_means), of_variances),
    rounds_to_table(of_means, of_deviations[[1, 0, 2]]),
)
if table_verdict == Verdict.HOLDS_CORRECTED:
    page.say(
        "All six printed numbers appear, to every printed digit, once the table is read in three "
        "ways. The distances are *squared*. The second column compares each channel's *standard "
        "deviation*, not its variance. And the first two rows of that column are exchanged. None "
        "of this changes the order of the pairs by mean colour, which is what the paper uses."
    )
page.claim(
    "he/table-1",
    "The three pairs' RGB means and variances lie at the printed distances.",
    table_verdict,
    evidence=(
        f"Squared distances are {', '.join(f'{value:.4f}' for value in of_means)} between means and "
        f"{', '.join(f'{value:.2e}' for value in of_deviations)} between standard deviations."
    ),
)

# %% [markdown]
# The paper's Table 2 quotes the mistakes of a supervised ten-class network from {cite:t}`liu2018`. We quote it in
# turn, beside our own two-class networks. They have far fewer labels and no other class to err towards, so compare the
# order of the pairs, not the counts.

# %% tags=["hide-input"]
quoted = dict(zip(PAIRS, [(17, 3), (61, 64), (93, 137)], strict=True))
by_protocol = {
    name: training.on_record(records, "main", name, labels=PAIRS)
    for name in PROTOCOLS
}


def mistakes(condition, label):
    counts = (
        [run.confusion[label][1 - label] for run in condition.finished]
        if condition
        else []
    )
    if counts:
        return f"{np.mean(counts):.0f} ({condition.describe_seeds()})"
    return condition.describe_seeds() if condition else "not on record"


page.table(
    "pair-mistakes",
    [
        {
            "Mistake": f"{pair[label]} → {pair[1 - label]}",
            "Quoted": quoted[task][label],
        }
        | {
            protocol: mistakes(found.get(task), label)
            for protocol, found in by_protocol.items()
        }
        for task, pair in zip(PAIRS, pairs, strict=True)
        for label in (0, 1)
    ],
    caption="Test images misclassified out of 1,000: the paper's Table 2, and our last round's mean.",
    reproduces="he/table-2",
    origin=origin(
        {protocol: any_of(found) for protocol, found in by_protocol.items()}
    ),
)

# %% tags=["remove-input"]
verdicts(
    "he/table-2",
    "Horse–ship, automobile–truck and cat–dog are in order of difficulty",
    findings.pairs_grow_harder,
)

# %% [markdown]
# ## The easier tasks
#
# In the paper, each pair has 500 labelled images and a pool of 9,500, and trains a ResNet-10. MNIST has 1,000 labels and a pool of
# 50,000, and trains a ResNet-6. If these tasks are like the mixture at small $\sigma$, the gen-error should drop in
# the first rounds and then level off, while accuracy rises.

# %% tags=["hide-input"]
show_task("horse-ship", "a", "e")

# %% tags=["remove-input"]
judge_task("horse-ship", "a", "e", direction=-1)

# %% tags=["hide-input"]
show_task("automobile-truck", "b", "f")

# %% tags=["remove-input"]
judge_task("automobile-truck", "b", "f", direction=-1)

# %% tags=["hide-input"]
show_task("mnist", "c", "g")

# %% tags=["remove-input"]
judge_task("mnist", "c", "g", direction=-1)

# %% [markdown]
# ## The hard pair
#
# Cat–dog stands for large $\sigma$. The paper reports that its gen-error does not fall, although its accuracy
# rises. The two are compatible: accuracy counts mistakes, and the cross-entropy also charges for the confidence
# with which they are made.

# %% tags=["hide-input"]
show_task("cat-dog", "d", "h")

# %% tags=["remove-input"]
judge_task("cat-dog", "d", "h", direction=1)

# %% [markdown]
# A rising gen-error need not mean overfitting. Suppose that a run collapses, so that its teacher calls every image a
# cat. Half of each batch is then pseudo-labelled cats, and the other half is labelled and balanced. A network that
# ignores its input does best to say "cat" with probability $3/4$. Its loss is $\log\frac43$ on the $m$ pseudo-labelled
# images, and $\frac12\log\frac43+\frac12\log4$ on the $n$ labelled ones and on the test set. So it has learnt nothing, yet
#
# $$
# \widehat{\mathrm{gen}} = \frac{m}{n+m}\cdot\frac{\log 3}{2}.
# $$
#
# Collapsed runs stay in every mean here, and the panels count them.


# %%
def collapsed_gen_error(settings):
    share = settings.per_round / (settings.labelled + settings.per_round)
    return share * np.log(3) / 2


# %% tags=["remove-input"]
misses = [
    abs(run.rounds[-1].gen_error - collapsed_gen_error(settings))
    for settings, run in records.items()
    if run.collapsed and len(run.confusion) == 2
]
if misses:
    page.say(
        f"At the paper's sizes this is {collapsed_gen_error(training.RunSettings()):.2f}. Over the "
        f"two-class runs on record that collapsed ({len(misses)}), the last gen-error is a median "
        f"of {np.median(misses):.2f} from the formula, and at most {max(misses):.2f}."
    )

# %% [markdown]
# ## Weight decay
#
# On the mixture, an $\ell_2$ penalty {doc}`shrinks the gen-error <regularisation>`. The paper tries its counterpart,
# a weight decay of 0.0005, on cat–dog. It reports a smaller rise in gen-error, and a gain of 0.6% in accuracy.

# %% tags=["hide-input"]
show_task("cat-dog-decay", "i", "j")

# %% tags=["remove-input"]
verdicts(
    "he/figure-9i",
    "Weight decay lessens the rise in cat–dog's gen-error",
    findings.decay_slows_the_rise,
)
verdicts(
    "he/figure-9j",
    "Weight decay raises cat–dog's test accuracy",
    findings.decay_raises_accuracy,
)

# %% [markdown]
# The paper's Fig. 9(k) varies the decay. Its text names only 0 and 0.0005, so the other values are ours. We add the
# accuracy, because strong decay can also close the gap by keeping the network from learning.

# %% tags=["hide-input"]
decays = {
    protocol: training.on_record(records, "decay", protocol)
    for protocol in PROTOCOLS
}
figure, grid = plots.panels(2, 2, sharex="col")
for (protocol, found), (gaps, accuracies) in zip(
    decays.items(), grid.T, strict=True
):
    draw.draw_late_means(gaps, found, "gen_error")
    draw.draw_late_means(accuracies, found, "test_accuracy")
    gaps.set_title(draw.title(protocol, any_of(found)))
    accuracies.set_xlabel("weight decay")
page.figure(
    "weight-decay-sweep",
    figure,
    caption=f"Cat–dog's late rounds against the weight decay, as in the paper's Fig. 9(k). {DOTS}",
    alt="Gen-error and test accuracy at four weight decays, under each protocol.",
    reproduces="he/figure-9k",
    origin=origin(
        {protocol: any_of(found) for protocol, found in decays.items()}
    ),
)

# %% tags=["remove-input"]
verdicts(
    "he/figure-9k",
    "Cat–dog's gen-error falls as weight decay grows",
    findings.decay_lowers_gen_error,
)

# %% [markdown]
# ## The whole pool at once
#
# A fresh subset in each round gives the model less chance to memorise its own mistakes. The paper's Fig. 10 labels all
# 9,500 horse–ship images in every round instead, and reports a higher gen-error. An epoch is then longer too, so the
# comparison changes the number of steps as well as the data.

# %% tags=["hide-input"]
pools = {
    protocol: training.on_record(records, "whole-pool", protocol)
    for protocol in PROTOCOLS
}
figure, columns = plots.panels(2)
for (protocol, found), axes in zip(pools.items(), columns, strict=True):
    axes.set(
        title=draw.title(protocol, any_of(found)),
        xlabel="round",
        ylabel="gen-error",
    )
    if not found:
        draw.draw_absence(axes, "not on record")
        continue
    draw.draw_seed_band(
        axes, found["subset"], "gen_error", label="a subset each round"
    )
    look = {"color": plots.Colour.SUPERVISED, "linestyle": "-."}
    draw.draw_seed_band(
        axes, found["whole-pool"], "gen_error", label="the whole pool", **look
    )
    axes.set_xlim(0, found["whole-pool"].settings.rounds - 1)
draw.add_legend(figure, columns=2)
page.figure(
    "whole-pool",
    figure,
    caption=f"Horse–ship with subsets and with the whole pool, as in the paper's Fig. 10. {BANDS}",
    alt="Two gen-error curves against the round, under each protocol.",
    reproduces="he/figure-10",
    origin=origin(
        {protocol: found.get("whole-pool") for protocol, found in pools.items()}
    ),
)

# %% tags=["remove-input"]
verdicts(
    "he/figure-10",
    "Labelling the whole pool gives a higher gen-error than subsets do",
    findings.whole_pool_is_worse,
)

# %% [markdown]
# ## Which switch matters?
#
# On automobile–truck the protocols differ in their four switches and in nothing else. So start from `as-written`,
# and throw one switch at a time. Two of them can lower the measured gap without improving the learner. Augmented
# images can be harder than clean ones, which would raise the training loss, and choosing an epoch on the test set flatters
# the test figures.

# %% tags=["hide-input"]
ablation = training.on_record(
    records, "ablation", labels=["as-written", *SWITCHES, "as-released"]
)
figure, (gaps, accuracies) = plots.panels(1, 2, sharex=True)
draw.draw_late_means(gaps, ablation, "gen_error")
draw.draw_late_means(accuracies, ablation, "test_accuracy")
gaps.set_title(draw.title("automobile–truck", any_of(ablation)))
page.figure(
    "protocol-ablation",
    figure,
    caption=f"`as-written`, each switch thrown alone, and all four together. {DOTS}",
    alt="Gen-error and test accuracy for the two protocols and the four single switches.",
    origin=origin({"the ablation": any_of(ablation)}),
)

# %% tags=["hide-input"]
effects = {
    name: {
        quantity: findings.late_difference(
            ablation[name], ablation["as-written"], quantity
        )
        for quantity in (
            "gen_error",
            "test_loss",
            "train_loss",
            "test_accuracy",
        )
    }
    for name in list(ablation)[1:]
}
if effects:
    page.table(
        "switch-effects",
        [
            {
                "Change": f"`{name}`" if name in SWITCHES else "all four",
                "Gen-error": f"{effect['gen_error']:+.3f}",
                "Test loss": f"{effect['test_loss']:+.3f}",
                "Training loss": f"{effect['train_loss']:+.3f}",
                "Test accuracy": f"{effect['test_accuracy']:+.1%}",
                "Runs": ablation[name].describe_seeds(),
            }
            for name, effect in effects.items()
        ],
        caption="What each change adds to the late rounds of `as-written`.",
        origin=origin({"the ablation": any_of(ablation)}),
    )

# %% tags=["remove-input"]
verdict, evidence = findings.largest_switch(records)
page.claim(
    "sslgen/protocol-ablation",
    "One switch explains more than half of the gap in gen-error between the protocols.",
    verdict,
    evidence=evidence,
)
# Shares of a gap that may be zero would mean nothing.
if effects and (gap := effects["as-released"]["gen_error"]).sign:
    shares = {
        name: effects[name]["gen_error"].mean / gap.mean
        for name in SWITCHES
        if ablation[name].finished
    }
    listed = ", ".join(
        f"`{name}` {shares[name]:.0%}"
        for name in sorted(shares, key=shares.get, reverse=True)
    ).replace(" -", " −")
    page.say(
        f"Thrown alone, the switches make these shares of the mean gap: {listed}. "
        "The shares need not add up to 100%, since two switches can remove the "
        "same overfitting, and they are as uncertain as the table's intervals."
    )
if ablation and any_of(ablation).settings.epochs[-1] == 1:
    page.say(
        "At this scale the later rounds have one epoch each, so `select` has "
        "nothing to choose from in them. It may matter more at full size."
    )
full_size = [
    main_run("automobile-truck", protocol, "paper") for protocol in PROTOCOLS
]
if (
    ablation
    and any_of(ablation).scale != "paper"
    and all(run and run.finished for run in full_size)
):
    page.say(
        "At full size, all four together change the gen-error by "
        f"{findings.late_difference(*full_size[::-1], 'gen_error'):+.3f}. The single switches are "
        "not all on record at that size, and need not share it out in the same way."
    )

# %% [markdown]
# ## Does colour predict difficulty?
#
# Three pairs fall into the right order by chance one time in six. CIFAR-10 has 45, so train a narrow network on
# each. Pairs that share a class are not independent, so the test of their correlation permutes the ten classes, not
# the 45 pairs.

# %%
all_pairs = training.on_record(records, "pairs")
error = {
    run.settings.classes: 1 - run.curves("test_accuracy")[:, -1].mean()
    for run in all_pairs.values()
    if run.finished
}
distance = {pair: np.sqrt(squared_distance(pair, "mean")) for pair in error}
complete = len(error) == len(list(combinations(class_colours, 2)))
if complete:
    correlation, p_value = colours.pair_correlation(distance, error, rng=seed)

# %% tags=["hide-input"]
figure, axes = plots.panels()
draw.draw_pairs(axes, distance, error, named=pairs)
page.figure(
    "colour-against-error",
    figure,
    caption=(
        f"Test error after self-training against colour distance, for {len(error)} pairs with one "
        f"`as-written` run each ({len(all_pairs) - len(error) or 'none'} diverged). The paper's "
        "three pairs are filled."
    ),
    alt="A scatter of test error against the distance between two classes' mean colours.",
    origin=origin({"the pairs": any_of(all_pairs)}),
)

# %% tags=["remove-input"]
verdict, evidence = (
    Verdict.NOT_RUN,
    "Not all 45 pairs have a finished run on record.",
)
if complete:
    verdict = illustrated_if(p_value < 0.05 and correlation < 0)
    misordered = np.mean(
        [
            (distance[a] - distance[b]) * (error[a] - error[b]) > 0
            for a, b in combinations(error, 2)
        ]
    )
    evidence = (
        f"At {any_of(all_pairs).describe_scale()}, Spearman's correlation between colour distance "
        f"and test error is ${correlation:.2f}$ ($p={p_value:.2g}$). Asked which of two pairs is "
        f"harder, colour is wrong {misordered:.0%} of the time."
    )
page.claim(
    "he/section-6-colour",
    "Classes that are closer in mean colour are harder to tell apart.",
    verdict,
    evidence=evidence,
)

# %% [markdown]
# ## Summary

# %% tags=["hide-input"]
WORDS = {-1: "falls", 1: "rises", 0: "undecided"}
page.table(
    "self-training-summary",
    [
        {
            "Task": name,
            "Protocol": protocol,
            "Scale": condition.scale_name,
            "Gen-error": WORDS[SeedMean.of(condition.change("gen_error")).sign],
            "Test accuracy": WORDS[
                SeedMean.of(condition.change("test_accuracy")).sign
            ],
        }
        for task, name in TITLES.items()
        for protocol in PROTOCOLS
        if (condition := main_run(task, protocol))
    ],
    caption=(
        "What self-training did, by the 95% intervals. In the paper, at full size, the gen-error "
        "falls on every task but cat–dog, and test accuracy rises."
    ),
    origin=f"{SOURCE}.",
)

# %% [markdown]
# A network's gen-error is a property of its whole protocol: which epoch is reported, and on which images the training
# loss is taken. Report those with the number, together with the accuracy and the spread over seeds.
# {doc}`The manual <../book/manual/training>` shows how to run the missing full-size experiments, or your own images.
#
# ## Exercises
#
# ```{exercise} Derive: loss and accuracy can rise together
# :label: loss-and-accuracy
# A two-class model gives probability $p>1/2$ to whichever class it predicts, and is right on a share $a$ of the test
# set. Find its cross-entropy, and the best $p$. Can the loss rise while $a$ goes from $0.70$ to $0.75$?
# ```

# %% [markdown]
# ```{solution-start} loss-and-accuracy
# :class: dropdown
# ```
# The loss is $-a\log p-(1-a)\log(1-p)$. Its derivative vanishes at $p=a$, and it grows without bound as $p\to1$
# whenever $a<1$. At $a=p=0.7$ it is $0.61$; at $a=0.75$ and $p=0.99$ it is $1.16$. Training on one's own hard labels
# pushes $p$ towards 1, so this is what self-training risks.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Explore: the best of twenty epochs
# :label: best-of-twenty
# Twenty epochs give models whose true accuracy is 85%, and whose mistakes on 2,000 test images are independent. Set
# `optimism` to the expected amount by which the best test accuracy exceeds 0.85.
# ```

# %% [markdown]
# ```{solution-start} best-of-twenty
# :class: dropdown
# ```
# Simulate it. Real epochs share most of their mistakes, so their optimism is smaller.

# %%
scores = np.random.default_rng(0).binomial(2000, 0.85, size=(10_000, 20)) / 2000
optimism = float(scores.max(axis=1).mean() - 0.85)
round(optimism, 4)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: abs(optimism / np.sqrt(0.85 * 0.15 / 2000) - 1.87) < 0.1
)

# %% [markdown]
# ```{exercise} Extend: a gap that only measurement closes
# :label: measured-on-augmented
# Turn augmentation on in the settings `brief`, and train on `digits` twice: with the training loss taken on clean
# images, and on augmented ones. Set `twins` to the two records, in that order. What differs between them?
# ```

# %% [markdown]
# ```{solution-start} measured-on-augmented
# :class: dropdown
# ```
# The networks are the same, and so are their test losses. Only the training loss differs, and with it the gen-error.

# %%
twins = [
    training.train(replace(brief, augment=True, train_loss_on=images), digits)
    for images in ("clean", "augmented")
]
[round(twin.rounds[-1].gen_error, 3) for twin in twins]

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["self-check"]
page.self_check(
    lambda: (
        twins[0].rounds[-1].test_loss == twins[1].rounds[-1].test_loss
        and twins[0].rounds[-1].train_loss != twins[1].rounds[-1].train_loss
    )
)
