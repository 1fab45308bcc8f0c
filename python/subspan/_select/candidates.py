"""What the search tries. A family is the recipes that share one representation of the same rows."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from subspan._data.preparation import SHARED_AXES, Preparation
from subspan._data.scaling import ScalingName
from subspan._fit.recipe import Cut, Recipe
from subspan._fit.request import Request
from subspan._protocols import GraphBuilder, Solver
from subspan._select import constants
from subspan._select.profile import Profile
from subspan.affinity import SNN, SSM, SVDM
from subspan.representation import LSR, SCUFS, EnSC, KernelLSR

# The first two recipes of a family are its scouts: they show whether the others are worth trying.
SCOUTS = 2
type Family = list[Recipe]
# The steps that follow a representation.
type _Ending = tuple[GraphBuilder, Cut]

_REFINED, _MODULARITY, _SPECTRAL = Cut.REFINED, Cut.MODULARITY, Cut.SPECTRAL
# Equal stages are one object, so a workspace recognises work that it has done before.
_LSR, _KernelLSR, _EnSC, _SCUFS = cache(LSR), cache(KernelLSR), cache(EnSC), cache(SCUFS)
_SNN, _SSM, _SVDM = cache(SNN), cache(SSM), cache(SVDM)


class Candidates:
    """The families for one problem, under all that the caller has fixed.

    A family's graphs differ in their numbers of neighbours, and its cuts in how much they favour
    clusters of equal size. So its recipes agree only where the data really has clusters.
    """

    def __init__(self, profile: Profile, request: Request, n_clusters: int, size: int) -> None:
        self._profile, self._request = profile, request
        self._n_clusters, self._size = n_clusters, size
        self._seen: set[Recipe] = set()
        self._positions: list[ScalingName] = [
            s for s in profile.scalings if s in (None, "standardize")
        ]
        self._has_positions_only = profile.n_features <= constants.MOST_FEATURES_OF_POSITIONS
        reach = max(size // n_clusters, 4)  # No graph should reach beyond a typical cluster.
        wide = _SNN(min(20, reach), min(20, reach), True)
        shared, far = _SNN(min(8, reach), 12, True), _SNN(min(15, reach), 5, True)
        narrow, signed, far_signed = (
            _SSM(7, True, "l1"),
            _SSM(7, norm="l1"),
            _SNN(min(15, reach), 7),
        )
        self._local: list[_Ending] = [
            *((wide, _REFINED), (shared, _MODULARITY)),
            *((wide, _MODULARITY), (shared, _REFINED), (narrow, _REFINED), (narrow, _MODULARITY)),
        ]
        self._positive: list[_Ending] = [
            *((shared, _REFINED), (narrow, _MODULARITY)),
            *((narrow, _REFINED), (shared, _MODULARITY), (far, _REFINED)),
        ]
        self._signed: list[_Ending] = [
            *((far_signed, _MODULARITY), (signed, _REFINED)),
            *((far_signed, _REFINED), (signed, _MODULARITY), (signed, _SPECTRAL)),
        ]
        self._detailed: list[_Ending] = [
            *((shared, _REFINED), (signed, _REFINED), (narrow, _REFINED), (far, _REFINED)),
        ]
        # Within a nearly noiseless subspace, a narrow graph would fall apart.
        self._thin: list[_Ending] = [
            (_SVDM(clip=True, n_neighbors=count), _SPECTRAL) for count in (30, 60, 15)
        ]

    def exact(self) -> list[Family]:
        """On noiseless independent subspaces, the closest fit is block-diagonal."""
        profile = self._profile
        if profile.low_rank is None and profile.n_features >= min(self._size, SHARED_AXES):
            return []
        closest = _LSR(1e-7, zero_diagonal=False, relative=True)
        # As unit rows, the samples of a line would all be copies of one.
        return self._families([(Preparation(), closest, [(_SSM(30, norm="l1"), _MODULARITY)])])

    def planted(self) -> list[Family]:
        """Noisy linear subspaces, in which x and −x belong together."""
        return self._families([(self._profile.directions(), _lsr(1.0), self._signed)])

    def noisy(self) -> list[Family]:
        """The same fit, with graphs that span much of a cluster and so average its noise out."""
        reach = min(self._size // self._n_clusters, constants.MOST_NOISY_TIES)
        endings: list[_Ending] = [
            (_SSM(max(reach // part, 2), norm="l1"), _SPECTRAL) for part in (4, 2, 1)
        ]
        return self._families([(self._profile.directions(), _lsr(1.0), endings)])

    def local(self) -> list[Family]:
        """Curved and compact clusters, under each scaling that suits the data."""
        profile, k = self._profile, self._n_clusters
        first, positions = profile.scalings[0], self._positions
        kernel = _KernelLSR(n_neighbors=constants.KERNEL_NEIGHBORS)
        axes = profile.axes(min(max(constants.KERNEL_AXES, k), SHARED_AXES))
        with_compact = [*self._local, (self._local[0][0], Cut.COMPACT)]
        sources: list[tuple[Preparation, Solver, list[_Ending]]] = [
            (Preparation(scaling, True, axes), kernel, with_compact) for scaling in positions
        ]
        if self._has_positions_only:
            return self._families(sources)

        sources += [
            (Preparation(scaling, True, axes, True), kernel, with_compact)
            for scaling in profile.scalings
            if scaling == first or scaling not in positions
        ]
        if first != "standardize":
            sources.append((Preparation(first, False, axes, True), kernel, with_compact))
        few = max(constants.DENOISED_AXES_PER_CLUSTER * k, constants.FEWEST_DENOISED_AXES)
        if few < 0.7 * min(axes or profile.n_features, self._size):
            sources.append((Preparation(first, True, few, True), kernel, with_compact))
        return self._families(sources)

    def linear(self) -> list[Family]:
        """Flat clusters: coarse fits suit noisy ones, and fine fits those that differ little."""
        profile, positions = self._profile, self._positions
        if self._has_positions_only:
            return []
        sources = [(profile.directions(), _lsr(lam), self._positive) for lam in (10.0, 0.15, 0.02)]
        if positions and profile.n_features <= SHARED_AXES:
            affine = Preparation(positions[0], True)
            sources.append((affine, _LSR(0.05, affine=True, relative=True), self._positive))
        return self._families(sources)

    def motion(self) -> list[Family]:
        """Nearly noiseless affine subspaces of a few dimensions, such as rigid motions."""
        if not self._profile.is_thin(self._n_clusters):
            return []
        close = _LSR(5e-4, zero_diagonal=False, affine=True, relative=True)
        rows = Preparation(None, True, self._profile.axes(SHARED_AXES))
        return self._families([(rows, close, self._thin)])

    def flat(self, n_axes: int) -> list[Family]:
        """Flats that cross. The graph only describes the fit, as the cut works on the rows."""
        scaling = self._positions[0] if self._positions else None
        rows = Preparation(scaling, True, self._profile.axes(n_axes))
        kernel = _KernelLSR(n_neighbors=constants.KERNEL_NEIGHBORS)
        return self._families([(rows, kernel, [(self._local[0][0], Cut.FLAT)])])

    def detailed(self) -> list[Family]:
        """Linear fits on more axes. Faces differ in detail that the leading axes leave out."""
        if self._profile.n_features <= SHARED_AXES:
            return []
        rows = self._profile.directions(constants.DETAIL_AXES)
        sources = [(rows, _lsr(lam), self._detailed) for lam in (0.02, 0.15)]
        return self._families(sources, constants.DETAIL_EFFORT)

    def unequal(self) -> list[Family]:
        """Sparse coefficients, which a large cluster does not draw away from a small one."""
        graph = _SSM(4, norm="l2")
        endings: list[_Ending] = [
            (graph, _SPECTRAL),
            (_SSM(6, norm="l2"), _SPECTRAL),
            (graph, _MODULARITY),
        ]
        return self._families([(self._profile.directions(), _EnSC(), endings)])

    def robust(self) -> list[Family]:
        """A fit that gross errors in single entries do not sway."""
        near, far = _SVDM(1, side="v", n_neighbors=8), _SVDM(1, side="v", n_neighbors=16)
        endings: list[_Ending] = [(near, _SPECTRAL), (far, _REFINED), (near, _REFINED)]
        return self._families([(Preparation(normalize=True), _SCUFS(10.0), endings)])

    def named(self, solver: Solver) -> list[Family]:
        """Graphs for the caller's representation, besides its own."""
        own = self._request.plain_recipe(solver)
        endings = [self._signed[:3], [self._positive[i] for i in (0, 2, 4)]]
        if self._profile.is_thin(self._n_clusters):
            endings.append(self._thin)
        rows = [replace(own.preparation, normalize=flag) for flag in solver.normalizations()]
        return self._families([(some, solver, ending) for some in rows for ending in endings])

    def _families(
        self,
        sources: Iterable[tuple[Preparation, Solver, list[_Ending]]],
        effort: int = constants.TRIAL_EFFORT,
    ) -> list[Family]:
        """The caller's choices can make recipes equal, and then only the first is kept."""
        families, request = [], self._request
        for preparation, solver, endings in sources:
            if request.local_only and request.representation is None and not solver.is_local():
                continue
            family = []
            for affinity, cut in endings:
                if cut is _SPECTRAL and self._n_clusters > constants.MOST_EIGENVECTORS:
                    cut = _REFINED
                is_kmeans = cut is Cut.COMPACT and not preparation.normalize
                starts = constants.COMPACT_EFFORT if is_kmeans else effort
                recipe = request.applied_to(Recipe(preparation, solver, affinity, cut, starts))
                if recipe not in self._seen:
                    self._seen.add(recipe)
                    family.append(recipe)
            families += [family] if family else []
        return families


def _lsr(lam: float) -> LSR:
    return _LSR(lam, relative=True)
