"""Every learner on every problem, with the problems shared among the cores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from sklearn import config_context
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from sslgen.comparison.trials import Outcome, Split, compare
from sslgen.processes import tied_pool


def compare_all(
    learners: Mapping[str, BaseEstimator],
    problems: Mapping[str, Sequence[Split]],
    *,
    supervised: Mapping[str, BaseEstimator] | None = None,
    keep_models: Collection[str] = (),
) -> dict[str, dict[str, Outcome]]:
    """Run :func:`compare` for each learner on each problem, and return ``[learner][problem]``.

    Each problem runs in a worker process on one thread, so seeded learners give the same numbers
    on any number of cores. A worker takes about a second to start.

    Parameters
    ----------
    learners, problems
        Estimators, and lists of splits, by name.
    supervised
        The counterpart of each learner that is not its own.
    keep_models
        The learners whose fitted models are wanted. The others' ``models`` are empty, because
        models can be large.
    """
    supervised = supervised or {}
    if not learners or not problems:
        raise ValueError("there must be at least one learner and one problem")
    if strangers := sorted({*supervised, *keep_models} - learners.keys()):
        raise ValueError(f"{strangers} are not among the learners, {list(learners)}")
    work = partial(_on_one_problem, learners, supervised, keep_models)
    # Unlike joblib.Parallel, this leaves no idle workers behind in a notebook's kernel.
    with tied_pool(partial(ProcessPoolExecutor, min(cpu_count(), len(problems)))) as pool:
        columns = dict(zip(problems, pool.map(work, problems.values()), strict=True))
    return {name: {task: column[name] for task, column in columns.items()} for name in learners}


def _on_one_problem(
    learners: Mapping[str, BaseEstimator],
    supervised: Mapping[str, BaseEstimator],
    keep_models: Collection[str],
    splits: Sequence[Split],
) -> dict[str, Outcome]:
    outcomes = {}
    # Drawing the splits has already checked their values.
    with threadpool_limits(1), config_context(assume_finite=True):
        for name, learner in learners.items():
            outcome = compare(learner, splits, supervised=supervised.get(name))
            outcomes[name] = outcome if name in keep_models else replace(outcome, models=[])
    return outcomes
