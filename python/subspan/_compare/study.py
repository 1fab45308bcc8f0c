"""A paper's study as one call: every method on every data set."""

from collections.abc import Iterator, Mapping, Sequence
from operator import call
from typing import Any

from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from subspan._compare.comparison import Comparison
from subspan._compare.methods import Methods, Names, parse_methods
from subspan._compare.problems import Problem, make_problems
from subspan._compare.runs import Runs, run_baseline, run_representation
from subspan._compare.scorers import figures
from subspan._data.parameters import COUNT, FLAG, JOBS, WHOLE, check, draw_seed
from subspan._runtime.workers import map_on_workers
from subspan._types import MatrixLike, Seed

type _Pair = tuple[MatrixLike, ArrayLike | None]


def compare(
    X: MatrixLike | Mapping[Any, MatrixLike | _Pair] | Sequence[_Pair],
    y: ArrayLike | None = None,
    n_clusters: int | Mapping[Any, int] | None = None,
    *,
    representations: object = None,
    affinities: object = None,
    baselines: object = None,
    n_seeds: int = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
    **options: Any,
) -> Comparison:
    """Cluster each data set with each pair of a representation and an affinity, under some seeds.

    Each representation is solved once, and each graph's eigenvectors too. A method that fails is
    reported in its row, and the others go on.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features), or dict
        A dict holds several data sets by name, each as a pair (X, y) or as X alone. A list of
        pairs serves too, as does one pair. NaN and masked entries are missing, and reach a baseline
        as NaN. Either all data sets have labels, or none.
    y : array-like of shape (n_samples,), optional
        The true classes. Without them, methods are scored by `subspan.metrics.cluster_quality`.
    n_clusters : int or dict, optional
        A dict gives it by data set. The default is the number of classes, or else an estimate.
    representations : sequence, dict or "all", optional
        Whatever `SubspaceClustering` takes, including "auto" and stages of your own. A dict's keys
        name them. "all" is every built-in one, and "auto". The default is Fu et al.'s four.
    affinities : sequence, dict or "all", optional
        The same for affinities. "own" is each representation's default affinity. The default is Fu
        et al.'s four, or "own" for ``representations="all"``. With "precomputed", X is a graph, and
        needs its y.
    baselines : sequence or dict, optional
        Clusterers or pipelines with ``fit_predict``, which get X as it is. Each gets the seeds as
        its `random_state`, and the number of clusters unless its own differs from its default.
        Their label -1 is scored as one more cluster. Pass ``representations=[]`` to run only these.
    n_seeds : int, default 5
        The seeds are `random_state` and the integers that follow it.
    random_state : int, RandomState or Generator, default 0
    n_jobs : int, optional
        joblib's workers, each of which takes whole representations or baselines. By default there
        is one, and it uses all cores, unless `joblib.parallel_config` says otherwise.
    verbose : bool, default True
        Shows a progress bar.
    **options
        Other parameters of `SubspaceClustering`, such as `normalize` and `n_components`.

    Returns
    -------
    Comparison
    """
    n_seeds, n_jobs = check("n_seeds", n_seeds, COUNT), check("n_jobs", n_jobs, JOBS)
    check("verbose", verbose, FLAG | WHOLE)
    if {"representation", "affinity"} & set(options):
        raise ValueError("compare takes its stages as representations and affinities.")
    methods = parse_methods(representations, affinities, baselines, options)
    seeds = range(start := draw_seed(random_state), start + n_seeds)
    problems = make_problems(X, y, n_clusters, methods, options)

    rows = []
    total = len(problems) * (len(methods.pairs) + len(methods.baselines))
    with tqdm(desc="Methods", total=total, disable=not verbose) as bar:
        while problems:  # A data set's prepared rows are freed before the next one's are made.
            problem, found = problems.pop(0), dict[Names, Runs]()
            for part in map_on_workers(call, _tasks(problem, methods, seeds), n_jobs):
                found |= part
                bar.update()
            # Scoring comes last and stays here, so the quality's graphs are made once for all.
            rows += [_row(problem, names, runs) for names, runs in found.items()]
    return Comparison(rows)


def _tasks(problem: Problem, methods: Methods, seeds: range) -> Iterator[tuple[Any, ...]]:
    """Each is a function that runs some methods, and its arguments."""
    for solver, affinities in methods.pairs:
        yield run_representation, seeds, affinities, *problem.start(solver)
    for names, clusterer in methods.baselines.items():
        yield run_baseline, seeds, names, clusterer, problem.baseline_X, problem.n_clusters


def _row(problem: Problem, names: Names, runs: Runs) -> dict[str, object]:
    return {
        "dataset": problem.name,
        **names._asdict(),
        **figures(problem.scorer, runs.labels),
        "representation_seconds": runs.representation_seconds,
        "affinity_seconds": runs.affinity_seconds,
        "n_clusters": problem.n_clusters,
        "chosen": runs.chosen,
        "error": runs.error,
    }
