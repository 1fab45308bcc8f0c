"""Chooses, without labels, how gaps are filled: by one Gaussian, or by each cluster's own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan import _core
from subspan._data.arrays import dense, row_lengths
from subspan._data.completion import FAR_SCORE, Completion, without_gaps
from subspan._data.gaussians import Gaussian, as_gaussians
from subspan._data.overlap import warn_of_separate_groups
from subspan._data.preparation import SHARED_AXES, Preparation, Preparer
from subspan._data.samples import Samples, hashes_with_gaps, map_blocks, read
from subspan._data.scaling import ScalingName
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.workspace import Workspace
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._select.scores import fit_standardizer
from subspan._types import Dense, Flags, Integers, Matrix, Stored
from subspan.affinity import SSM
from subspan.representation import LSR

_MOST_ENTRIES, _FEWEST_ROWS, ROWS_PER_CLUSTER = 2**23, 400, 150
_LEAST_NOISE, _POOLING, _TOLERANCE = 1e-9, 10.0, 1e-3
# The most turns, and the steps of the Gaussians' fit in each.
_PART_STEPS = 6, 3
# A step costs rows × features × rank². These keep the whole near the cost of a few searches.
_WORK_FOR_A_ROW, _WORK_FOR_ALL_STEPS = 3.3e6, 3e8


def rows_to_learn_from(n_features: int, n_clusters: int | None) -> int:
    """How many rows a mixture over the features is fitted to."""
    wanted = max(constants.TRIAL_ROWS, ROWS_PER_CLUSTER * (n_clusters or 0))
    return min(wanted, max(_MOST_ENTRIES // n_features, _FEWEST_ROWS))


def filled(X: Stored, n_clusters: int | None) -> tuple[Stored, Completion, NDArray[np.uint64]]:
    """X as it is clustered, what filled it, and its rows' hashes. X must have gaps."""
    hashes = hashes_with_gaps(X)
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    completion = fit_completion(X, n_clusters, first)
    whole = completion.fill(X)
    if isinstance(whole, np.ndarray):
        # A fill's rounding depends on a row's place in its block, and copies must stay copies.
        copies = np.flatnonzero(first[inverse] != np.arange(len(whole)))
        whole[copies] = whole[first[inverse[copies]]]
    return whole, completion, hashes


def fit_completion(
    X: Stored, n_clusters: int | None, distinct: Integers | None = None
) -> Completion:
    """Fitted to a few thousand rows, whichever order they came in. X need not have gaps.

    `distinct` has the first copy of each row, in the order of their hashes.
    """
    if distinct is None:
        distinct = np.unique(hashes_with_gaps(X), return_index=True)[1]
    n, d = X.shape
    counts = sum(map_blocks(lambda rows, _: _gap_counts(rows), X, np.arange(n), "Reading"))
    unseen = np.flatnonzero(counts == n)
    if len(unseen) == d:
        raise ValueError("X has no observed entry: all are NaN or masked.")
    chosen = distinct[: rows_to_learn_from(d, n_clusters)]
    rows = read(X, np.sort(chosen))[np.argsort(np.argsort(chosen))]
    standardizer = fit_standardizer(X, rows, counts < n)
    scores = standardizer.scores(rows)
    if len(standardizer.columns):  # A feature that is constant ties no rows together.
        warn_of_separate_groups(~np.isnan(scores), "feature")
    elif 2 * _gap_counts(rows, axis=1).max() >= d:  # With fewer gaps, any two rows overlap.
        warn_of_separate_groups(~np.isnan(dense(rows)), "feature")
    scores = scores[np.fmax.reduce(np.abs(scores), axis=1, initial=np.nan) < FAR_SCORE]
    if scores.size == 0:
        return Completion(standardizer, (), np.zeros(0), unseen)
    best = _best_mixture(scores, n_clusters)
    return Completion(standardizer, best.gaussians, np.bincount(best.labels).astype(float), unseen)


def doubtful_rows(X: Stored, whole: Stored, completion: Completion) -> Flags:
    """The rows whose gaps are filled far less truly than the others', such as very dark images.

    One Gaussian gives all of them much the same fill, so they would look like a cluster. A row's
    doubt is its share of gaps, times the share of its observed energy that the Gaussian leaves.
    """
    standardizer, n = completion.standardizer, X.shape[0]
    if len(completion.gaussians) != 1 or X.shape[1] < constants.FEWEST_ALIKE_FEATURES:
        return np.zeros(n, bool)
    (centre, loadings, _), varies = completion.gaussians[0], standardizer.scales > 0
    axes = run(lambda: np.linalg.qr(loadings.T)[0])
    origin = standardizer.centres[varies] / standardizer.scales[varies]

    def doubts_of(block: Matrix, place: slice) -> Dense:
        is_seen = ~np.isnan(standardizer.scores(block))
        scores = standardizer.scores(read(whole, np.arange(n)[place]))
        left = (scores - centre) - run(lambda: (scores - centre) @ axes @ axes.T)
        shares = row_lengths(is_seen * left) / (row_lengths(is_seen * (scores + origin)) + 1e-300)
        doubts: Dense = (1 - is_seen.mean(axis=1)) * np.minimum(shares, 1) ** 2
        return doubts

    doubts = np.concatenate(map_blocks(doubts_of, X, np.arange(n), "Filling"))
    usual = np.median(doubts[doubts > 0]) if doubts.any() else 0
    return doubts > max(constants.DOUBT_RATIO * usual, constants.LEAST_DOUBT)


def _gap_counts(rows: Matrix, axis: int = 0) -> Integers:
    if isinstance(rows, np.ndarray):
        counts: Integers = np.isnan(rows).sum(axis=axis)
        return counts
    places = rows.tocoo().row if axis else rows.indices
    return np.bincount(places[np.isnan(rows.data)], minlength=rows.shape[1 - axis])


class _Mixture(NamedTuple):
    """Gaussians, each row's own, the rows that they fill, and the evidence for each entry."""

    gaussians: tuple[Gaussian, ...]
    labels: Integers
    rows: Dense
    evidence: float

    @property
    def noise(self) -> float:
        """The mean variance that the loadings leave."""
        means = np.array([gaussian.noise.mean() for gaussian in self.gaussians])
        return float(means[self.labels].mean())


def _by_turns(
    scores: Dense, guess: Dense, labels: Integers, guide: Dense, rank: int, steps: tuple[int, int]
) -> _Mixture:
    # Many features are of one kind, as pixels are, and a noise for each would only be overfitted.
    pooling = _POOLING if scores.shape[1] < constants.FEWEST_ALIKE_FEATURES else 1e9
    options = rank, *steps, _TOLERANCE, _LEAST_NOISE, pooling
    found = run(
        lambda: _core.cluster_and_complete(scores, guess, labels, guide, *options), "Completion"
    )
    rows = run(lambda: _core.complete(scores, found.gaussians, found.labels))
    evidence = found.evidence / np.count_nonzero(scores == scores)
    return _Mixture(as_gaussians(found.gaussians), found.labels, rows, evidence)


def _best_mixture(scores: Dense, n_clusters: int | None) -> _Mixture:
    """One Gaussian for all rows, unless several explain the observed entries clearly better.

    The one Gaussian is fitted by variational Bayes, which drops the directions that the data does
    not support. Its fill is cut into parts. Then, by turns, each part gets a Gaussian of its own
    and each row moves to its likeliest part. If the clusters together span all the features, one
    Gaussian says little, so the turns start from the features' means.
    """
    (n, d), zeros = scores.shape, dense(without_gaps(scores))
    # A row's entries must outnumber its coordinates.
    most = max(min(int(0.6 * np.count_nonzero(scores == scores) / n), d // 2, n // 4), 1)
    rank = max(min(constants.WHOLE_RANK, int(np.sqrt(_WORK_FOR_A_ROW / d)), most), 1)
    iterations = int(np.clip(_WORK_FOR_ALL_STEPS / (n * d * rank**2), 8, 100))
    whole = _by_turns(scores, zeros, np.zeros(n, np.int32), zeros[:0], rank, (1, iterations))

    # A cut into too many parts rarely mixes clusters, and the turns empty the parts that are spare.
    count = int(constants.PARTS_PER_CLUSTER * (n_clusters or constants.UNKNOWN_CLUSTERS)) + 1
    count, total = min(count, n // constants.FEWEST_PART_ROWS), np.nanmean(scores**2)
    is_thin, is_useful = whole.noise < total * np.array(constants.NOISE_SHARES)
    # If the clusters fill the space together, one Gaussian knows nothing, and zeros mislead less.
    guess, guide, passes = (whole.rows, zeros[:0], 1) if is_useful else (zeros, zeros[:0], 4)
    # Among many noisy features, parts would gain so much from a guide that wrong ones would win.
    if is_thin or (is_useful and d < constants.FEWEST_ALIKE_FEATURES):
        axes = run(lambda: np.linalg.qr(whole.gaussians[0].loadings.T)[0])
        guide, passes = np.ascontiguousarray(axes.T), 2

    supported = min(n // max(count, 1) // constants.ROWS_PER_DIRECTION, rank)
    best, rank = whole, min(max(constants.PART_RANK, supported), max(d // 2, 1))
    for index in range(passes if count > 1 else 0):
        found = _by_turns(
            scores, guess, _quick_cut(guess, count, is_thin), guide, rank, _PART_STEPS
        )
        gain = found.evidence - best.evidence
        best = found if gain > constants.LEAST_EVIDENCE_GAIN * (best is whole) else best
        has_settled = index > 0 and found.noise < constants.NOISE_SHARES[0] * total
        if has_settled or (gain < constants.LEAST_EVIDENCE_GAIN and (index or is_useful)):
            break
        guess, count = found.rows, len(found.gaussians)
        if np.median([len(gaussian.loadings) for gaussian in found.gaussians]) == rank:
            rank = max(min(2 * rank, most), rank)
    return best


def _quick_cut(rows: Dense, count: int, is_thin: bool) -> Integers:
    """One recipe, for noisy linear subspaces or for nearly noiseless affine ones."""
    axes = SHARED_AXES if min(rows.shape) > SHARED_AXES else None
    solver, affinity = LSR(1.0, relative=True), SSM(7, norm="l1")
    if is_thin:
        solver = LSR(5e-4, zero_diagonal=False, affine=True, relative=True)
        affinity = SSM(10, True, "l1")
    scaling: ScalingName = None if is_thin else "unit"
    recipe = Recipe(
        Preparation(scaling, is_thin, axes, not is_thin), solver, affinity, Cut.REFINED, 1
    )
    samples = Samples(rows)
    workspace = Workspace(Preparer(samples, np.arange(len(samples))))
    labeller = workspace.labeller(recipe, len(samples), count, self_loops=False)
    of_nodes = labeller.labels(recipe.effort, seed=0).astype(np.int32)
    return of_nodes[labeller.graph.nodes.of_subset][samples.positions]
