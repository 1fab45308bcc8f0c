"""Fu et al.'s study as one call: every representation with every affinity."""

import time
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from tqdm.auto import tqdm

from subspan._auto import Judge, Trial, estimate_count
from subspan._compare.comparison import STATISTICS, Comparison
from subspan._data.labels import encode_labels
from subspan._data.parameters import COUNT, FLAG, JOBS, check, draw_seed
from subspan._estimator import SubspaceClustering
from subspan._pipeline import Pipeline
from subspan._samples import Samples
from subspan._stages import Recipe, make_affinity, make_representation
from subspan._table import shown
from subspan._types import Integers, MatrixLike, Seed
from subspan.metrics import clustering_accuracy

_AGAINST_LABELS = {
    "accuracy": clustering_accuracy,
    "nmi": normalized_mutual_info_score,
    "ari": adjusted_rand_score,
}


def compare(
    X: MatrixLike,
    y: ArrayLike | None = None,
    n_clusters: int | None = None,
    *,
    representations: Any = ("lsr", "smr", "lrrsc", "ssc"),
    affinities: Any = ("sm", "ssm", "svdm", "ipm"),
    n_seeds: int = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
    **options: Any,
) -> Comparison:
    """Cluster X with each pair of a representation and an affinity, under several seeds.

    Each representation is solved once, and each graph's eigenvectors too. A pair that fails is
    reported in its row, and the others go on.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,), optional
        The true classes. Without them, pairs are scored by `subspan.metrics.cluster_quality`.
    n_clusters : int, optional
        The default is the number of classes in y, or else an estimate.
    representations, affinities : sequence or dict
        Whatever `SubspaceClustering` takes, including "auto" and stages of your own. A dict's keys
        name them. The defaults are Fu et al.'s.
    n_seeds : int, default 5
        The seeds are `random_state` and the integers that follow it.
    random_state : int, RandomState or Generator, default 0
    n_jobs : int, optional
        joblib's workers, each of which takes whole representations. By default there is one, and
        it uses all cores, unless `joblib.parallel_config` says otherwise.
    verbose : bool, default True
        Shows a progress bar.
    **options
        Other parameters of `SubspaceClustering`, such as `normalize` and `n_components`.

    Returns
    -------
    Comparison
    """
    for name, value, rule in [
        ("n_seeds", n_seeds, COUNT),
        ("n_jobs", n_jobs, JOBS),
        ("verbose", verbose, FLAG),
    ]:
        check(name, value, rule)
    if {"representation", "affinity"} & set(options):
        raise ValueError("compare takes its stages as representations and affinities.")
    firsts = _named("representations", representations, make_representation)
    seconds = _named("affinities", affinities, make_affinity)
    seeds = range(start := draw_seed(random_state), start + n_seeds)
    model = SubspaceClustering("auto" if n_clusters is None else n_clusters, **options)
    given = model._given()
    samples = model._samples(X)
    truth = None if y is None else encode_labels(y, "y", len(samples.positions))
    if n_clusters is None:
        model.n_clusters = _count(model, samples, truth)
    scorer = Judge(samples, int(model.n_clusters)) if truth is None else truth

    tasks = (
        delayed(_run)(model, samples, given._replace(representation=stage), seconds, seeds, scorer)
        for stage in firsts.values()
    )
    parts = Parallel(n_jobs, return_as="generator")(tasks)
    bar = tqdm(parts, "Representations", len(firsts), disable=not verbose)
    rows = (
        {"representation": name, **row}
        for name, part in zip(firsts, bar, strict=True)
        for row in part
    )
    return Comparison(rows)


def _named(parameter: str, stages: Any, make: Any) -> dict[str, Any]:
    if isinstance(stages, Mapping):
        pairs = list(stages.items())
    else:
        listed = (
            stages if isinstance(stages, Iterable) and not isinstance(stages, str) else [stages]
        )
        pairs = [(_name_of(stage), stage) for stage in listed]
    if not pairs:
        raise ValueError(f"{parameter} is empty.")
    named: dict[str, Any] = {}
    for name, stage in pairs:
        unique = str(name) if str(name) not in named else f"{name} #{len(named) + 1}"
        named[unique] = make(stage)
    return named


def _name_of(stage: object) -> str:
    has_own_text = isinstance(stage, str) or type(stage).__repr__ is not object.__repr__
    return shown(stage).removesuffix("()") if has_own_text else type(stage).__name__


def _count(model: SubspaceClustering, samples: Samples, truth: Integers | None) -> int:
    if truth is not None:
        return int(truth.max()) + 1
    return estimate_count(Trial(samples, model._given(), model.max_clusters, len(samples)))[0]


def _run(
    model: SubspaceClustering,
    shared: Samples,
    given: Recipe,
    affinities: dict[str, Any],
    seeds: range,
    scorer: Judge | Integers,
) -> list[dict[str, Any]]:
    """The rows of one representation."""
    samples, rows = copy(shared), []
    metrics = ["quality"] if isinstance(scorer, Judge) else _AGAINST_LABELS
    columns = [f"{metric}_{statistic}" for metric in metrics for statistic in STATISTICS]
    columns += ["stability", "representation_seconds", "affinity_seconds"]
    for name, affinity in affinities.items():
        row = {"affinity": name, **dict.fromkeys(columns, np.nan), "error": ""}
        try:
            row |= _run_pair(model, samples, given._replace(affinity=affinity), seeds, scorer)
        except Exception as error:  # A user's stage may raise anything.
            row["error"] = f"{type(error).__name__}: {error}"
        rows.append(row)
    return rows


def _run_pair(
    model: SubspaceClustering,
    samples: Samples,
    given: Recipe,
    seeds: range,
    scorer: Judge | Integers,
) -> dict[str, float]:
    start, solving = time.perf_counter(), samples.solver_seconds
    pipeline = Pipeline(samples, given, model, seeds[0])
    runs = [pipeline.label(seeds[0]).labels]
    rest = time.perf_counter() - start - (samples.solver_seconds - solving)
    runs += [pipeline.label(seed).labels for seed in seeds[1:]]
    if isinstance(scorer, Judge):
        scores = {"quality": [scorer.quality(labels) for labels in runs]}
    else:
        whole = [labels[samples.positions] for labels in runs]
        scores = {name: [f(scorer, w) for w in whole] for name, f in _AGAINST_LABELS.items()}
    agreements = [adjusted_rand_score(a, b) for a, b in pairwise(runs)]
    return {
        **{f"{m}_{s}": float(f(v)) for m, v in scores.items() for s, f in STATISTICS.items()},
        "stability": float(np.mean(agreements)) if agreements else np.nan,
        "representation_seconds": pipeline.seconds,
        "affinity_seconds": rest,
    }
