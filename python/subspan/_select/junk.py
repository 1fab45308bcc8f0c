"""Finds rows that belong to no cluster: noise, and rows whose entries are shuffled.

Such a row is far from its nearest neighbours, and hardly farther from the next ones. A score says
both. Rows count as junk only if their scores form a group of their own, and that group looks like
rows that were made structureless on purpose. Junk that forms a tight cluster is missed, as uniform
noise is among counts with very many columns.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from subspan._data.arrays import centred, dense, entries, evenly, for_core, unit_rows
from subspan._data.frames import OWN_FEATURES
from subspan._data.layout import layout_for
from subspan._data.preparation import Locator, Preparation, Preparer
from subspan._neighbours import NeighbourIndex
from subspan._protocols import Located
from subspan._runtime.threads import run
from subspan._select import constants
from subspan._select.profile import Profile
from subspan._types import Dense, Flags, Integers, Matrix, Stored

_NEAREST = 4
_ROWS_AT_ONCE = 65_536
_ROWS_TO_TEST = 128
# With two rows for each feature, the least singular value of noise is near 1 − √½ of the typical
# one. Rows whose least is below _THIN times that of shuffled rows lie in a subspace.
_ROWS_PER_FEATURE, _THIN = 2, 0.2


@dataclass(frozen=True, eq=False)
class Screen:
    """Scores each row on its own, by its distances to some fixed rows.

    Attributes
    ----------
    by_cosine : bool
        Whether the score is the negative log of the cosine to the nearest rows. Sparse rows are all
        nearly orthogonal, so their distances hardly differ.
    threshold : float
        A row with a higher score is junk.
    """

    locator: Locator
    index: NeighbourIndex
    n_neighbors: int
    by_cosine: bool
    threshold: float = np.inf

    def distances(self, located: Located, skip_own: bool = False) -> Dense:
        """To each row's neighbours, the nearest first.

        What the axes leave out of two rows is taken to be orthogonal.
        """
        points = self.locator.frame.points(located.values)
        if isinstance(points, np.ndarray):
            points = np.pad(points, ((0, 0), (0, 1)))
        found = self.index.query(points, self.n_neighbors + skip_own)
        squares = found.squared_distances.astype(float)
        if skip_own:
            is_own = found.indices == np.arange(len(squares))[:, None]
            squares = np.sort(np.where(is_own, np.inf, squares), axis=1)[:, :-1]
        distances: Dense = np.sqrt(np.minimum(squares, 1e30) + located.remainders[:, None] ** 2)
        return distances

    def distances_of(self, X: Stored, rows: Integers | None = None) -> Dense:
        """The same for rows in the features of X."""
        return self.distances(
            self.locator.locate(X, np.arange(X.shape[0]) if rows is None else rows)
        )

    def remoteness(self, distances: Dense) -> Dense:
        """The log of the distance to the nearest rows, or the negative log of their cosine."""
        near = distances[:, :_NEAREST].mean(axis=1)
        logs: Dense = (
            -np.log(np.maximum(1 - near**2 / 2, 0.02)) if self.by_cosine else np.log(near + 1e-300)
        )
        return logs

    def scores(self, distances: Dense) -> Dense:
        """Larger is more like junk."""
        return self.remoteness(distances) + (0 if self.by_cosine else _sameness(distances))

    def is_junk(self, X: Stored, rows: Integers) -> Flags:
        """For some rising rows of X, which are not among the fixed ones."""
        blocks = np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE))
        scores = np.concatenate([self.scores(self.distances_of(X, block)) for block in blocks])
        return scores > self.threshold


def find_junk(
    preparer: Preparer, profile: Profile, scores_all: bool
) -> tuple[Screen | None, Integers]:
    """A screen, unless there are too few rows for one, and the members that it takes for junk.

    If a sample of the rows has no junk, the others are scored only with `scores_all`.
    """
    samples, rows = preparer.samples, preparer.subset(constants.TRIAL_ROWS).rows
    if len(rows) < constants.FEWEST_ROWS_TO_SCREEN:
        return None, rows[:0]
    screen, located = _make_screen(preparer, profile)
    distances = screen.distances(located, skip_own=True)
    scores = screen.scores(distances)
    has_directions = profile.n_features > constants.MOST_FEATURES_OF_BOXES
    threshold = _upper_group(scores, constants.JUNK_GAIN if has_directions else constants.BOX_GAIN)
    if threshold is not None and not _are_structureless(
        screen, preparer, rows, distances, scores > threshold
    ):
        threshold = None
    if threshold is None and (scores_all or not profile.is_table):
        probe = preparer.probe[evenly(np.arange(preparer.probe.shape[0]), _ROWS_TO_TEST)]
        shuffled = screen.scores(screen.distances_of(shuffled_along(probe, axis=1)))
        threshold = None if profile.is_table else _shuffled_group(scores, shuffled)
        if threshold is None and scores_all:
            # New rows are junk from halfway between the highest score and that of shuffled rows.
            threshold = scores.max() + max(np.median(shuffled) - scores.max(), scores.std()) / 2
    if threshold is None:
        return None, rows[:0]
    screen = replace(screen, threshold=threshold)
    junk, others = rows[scores > screen.threshold], np.setdiff1d(preparer.members, rows, True)
    if len(others):
        junk = np.union1d(junk, others[screen.is_junk(samples.X, samples.indices[others])])
    # A row that repeats as often as a small cluster has rows is no accident.
    repeats = samples.counts[junk] / np.median(samples.counts[preparer.members])
    return screen, junk[repeats < constants.FEWEST_SEPARATE_NODES]


def _make_screen(preparer: Preparer, profile: Profile) -> tuple[Screen, Located]:
    first, has_directions = (
        profile.scalings[0],
        profile.n_features > constants.MOST_FEATURES_OF_BOXES,
    )
    preparation = Preparation(first, True, profile.directions().n_components)
    if first == "unit" and not has_directions:
        preparation = Preparation(None, True)
    locator, rows = preparer.locator(preparation), preparer.subset(constants.TRIAL_ROWS).rows
    if locator.layout.as_sparse and locator.scaling.gives_directions:
        # Principal axes would fit these rows better than shuffled ones, even if all were junk.
        locator = replace(locator, frame=OWN_FEATURES)
        located = locator.locate(preparer.samples.X, preparer.samples.indices[rows])
        return Screen(locator, NeighbourIndex(located.values), _NEAREST, by_cosine=True), located
    located = preparer.located(preparation, constants.TRIAL_ROWS)
    points = np.column_stack([dense(locator.frame.points(located.values)), located.remainders])
    n_neighbors = int(np.clip(len(points) // 12, 2 * _NEAREST, 40))
    if locator.scaling.gives_directions and entries(preparer.probe).min() < 0:
        points = np.vstack([points, -points])  # A linear subspace holds −x with x.
    return Screen(locator, NeighbourIndex(points), n_neighbors, by_cosine=False), located


def _sameness(distances: Dense) -> Dense:
    """``−log(1 − near / far)``, which is large if the next rows are no farther than the nearest."""
    near, far = distances[:, :_NEAREST], distances[:, distances.shape[1] // 2 :]
    logs: Dense = -np.log(np.maximum(1 - near.mean(axis=1) / (far.mean(axis=1) + 1e-300), 1e-4))
    return logs


def _upper_group(scores: Dense, least_gain: float) -> float | None:
    """The threshold below a minority of high scores, if two normal groups fit better than one."""
    n, ordered = len(scores), np.sort(scores)
    values = np.maximum(ordered, ordered[n // 10])  # Near-copies score low.
    values -= values.mean()
    sizes = np.arange(int((1 - constants.MOST_JUNK) * n), n)
    shares, lower_means = sizes / n, np.cumsum(values)[sizes - 1] / sizes
    between = lower_means**2 * shares / (1 - shares) / max(values.var(), 1e-300)
    # The gain in log likelihood for each row, when the groups have one variance.
    gains = -np.log(np.maximum(1 - between, 1e-12)) / 2 - entr(shares) - entr(1 - shares)
    size = sizes[gains.argmax()]
    threshold = float(ordered[size - 1 : size + 1].mean())
    # Scores that differ only by rounding can leave none above it.
    return threshold if gains.max() > least_gain and threshold < ordered[-1] else None


def _shuffled_group(scores: Dense, shuffled: Dense) -> float | None:
    """The threshold that best parts the rows which score as shuffled ones do, if it does so well.

    Half of such rows would score above the shuffled rows' median, which tells how many there are.
    """
    n_junk = 2 * np.sum(scores > np.median(shuffled))
    if not constants.FEWEST_SEPARATE_NODES <= n_junk <= constants.MOST_JUNK * len(scores):
        return None
    thresholds = np.sort(shuffled)
    n_flagged = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    n_right = np.minimum(n_junk * (1 - np.arange(len(thresholds)) / len(thresholds)), n_flagged)
    f_scores = 2 * n_right / (n_flagged + n_junk)
    return float(thresholds[f_scores.argmax()]) if f_scores.max() > constants.JUNK_F_SCORE else None


def _are_structureless(
    screen: Screen, preparer: Preparer, rows: Integers, distances: Dense, is_suspect: Flags
) -> bool:
    """Whether the suspects get no more remote if each is shuffled, or if their features are.

    A loose, round cluster has independent features too. So the second test counts only where the
    other rows have structure that the suspects lack.
    """
    suspects = evenly(np.flatnonzero(is_suspect), _ROWS_TO_TEST)
    X, remoteness = preparer.samples.read(rows[suspects]), screen.remoteness(distances[suspects])
    if _lie_in_a_subspace(X):
        return False

    def loss_by_shuffle(axis: int) -> float:
        shuffled = screen.remoteness(screen.distances_of(shuffled_along(X, axis)))
        return float(np.median(shuffled) - np.median(remoteness))

    if not screen.by_cosine:
        sameness = _sameness(distances)
        usual = np.quantile(sameness[~is_suspect], constants.SAMENESS_QUANTILE)
        if np.median(sameness[suspects]) <= usual:
            return loss_by_shuffle(1) < constants.TIGHT_TOLERANCE
    return loss_by_shuffle(1) < constants.LOOSE_TOLERANCE or (
        loss_by_shuffle(0) < constants.LOOSE_TOLERANCE and not _vary_together(screen.locator, X)
    )


def _vary_together(locator: Locator, X: Matrix) -> bool:
    """Whether the rows correlate with their nearest far more than once each column is shuffled.

    Among many noisy features, even real clusters hardly change the distances. But the correlations
    that chance gives are then all nearly equal, so a small excess is enough to show them.
    """
    if X.shape[0] <= _NEAREST:
        return False

    def correlations(rows: Matrix) -> Dense:
        scaled = dense(locator.scaling.apply(locator.layout.apply(rows)), np.float64)
        directions = dense(unit_rows(centred(scaled)))
        cosines = np.sort(run(lambda: directions @ directions.T), axis=1)
        nearest: Dense = cosines[:, -_NEAREST - 1 : -1].mean(axis=1)  # The last is the row's own.
        return nearest

    by_chance = correlations(shuffled_along(X, axis=0))
    excess = np.median(correlations(X)) - np.median(by_chance)
    return bool(excess > constants.DEVIATIONS_BEYOND_CHANCE * by_chance.std())


def _lie_in_a_subspace(X: Matrix) -> bool:
    """Whether the rows all but miss a direction, and no longer do once they are shuffled.

    Distances do not show that for a subspace of nearly as many dimensions as there are features.
    """
    kept = layout_for(X, may_be_sparse=True).apply(X)
    if kept.shape[0] < _ROWS_PER_FEATURE * kept.shape[1]:
        return False

    def thinnest(rows: Matrix) -> float:
        columns = dense(unit_rows(np.ascontiguousarray(dense(rows, np.float64).T)))
        return float(np.linalg.svd(columns, compute_uv=False)[-1])

    rows = unit_rows(kept)
    return thinnest(rows) < _THIN * min(thinnest(shuffled_along(rows, axis)) for axis in (0, 1))


def shuffled_along(X: Matrix, axis: int) -> Matrix:
    """X with the entries of each row (axis 1) or each column (axis 0) in another order.

    Only the columns in use take part, so the result does not depend on the container.
    """
    layout = layout_for(X, may_be_sparse=False)
    mixed = np.random.default_rng(0).permuted(dense(layout.apply(X)), axis=axis)
    if layout.columns is None:
        return mixed
    kept = csr_array(mixed)
    return for_core(csr_array((kept.data, layout.columns[kept.indices], kept.indptr), X.shape))
