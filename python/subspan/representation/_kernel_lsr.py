from typing import ClassVar

from subspan import _core
from subspan._data.arrays import centre_and_spread, centred
from subspan._data.coefficients import Coefficients
from subspan._data.parameters import COUNT, NONE, POSITIVE, Rule
from subspan._neighbours import nearest_neighbours
from subspan._types import Matrix
from subspan.affinity import SSM, Affinity
from subspan.representation._base import Representation


class KernelLSR(Representation):
    """LSR in a Gaussian kernel's feature space: ``min ‖φ(X) − Cφ(X)‖² + lam ‖C‖²``.

    It suits clusters that are curved, such as digits and poses. The diagonal is zero, and
    ``φ(X) ≈ coef_ @ φ(X)``. No parameter depends on the scale of X. The method is from Fan et
    al.'s AutoSC.

    Parameters
    ----------
    lam : float, default 0.3
        The regularisation: a larger value fits less closely.
    width : float, default 0.5
        The kernel is ``exp(−‖x − y‖² / (width m))``, with m the mean squared distance between
        samples.
    n_neighbors : int, optional
        Fits each sample on this many nearest neighbours alone. C is then sparse, and the time is
        near-linear in n_samples.

    Attributes
    ----------
    approximate_ : bool
        Whether the search for neighbours passed over some rows, as it does beyond a few thousand.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "lam": POSITIVE,
        "width": POSITIVE,
        "n_neighbors": COUNT | NONE,
    }

    def __init__(
        self, lam: float = 0.3, width: float = 0.5, n_neighbors: int | None = None
    ) -> None:
        self.lam = lam
        self.width = width
        self.n_neighbors = n_neighbors

    def default_affinity(self) -> Affinity:
        return SSM(positive=True, norm="l1")

    def prefers_unit_rows(self) -> bool:
        return False  # Unit rows would hide radius and position.

    def normalizations(self) -> tuple[bool, ...]:
        return False, True

    def is_local(self) -> bool:
        return self.n_neighbors is not None

    def _is_approximate(self) -> bool:
        return self.approximate_

    def _peak_floats(self, n: int, d: int) -> float:
        if self.n_neighbors is None:
            return 3 * n * n
        count = min(self.n_neighbors, n)
        return 4 * n * count + 64 * count * count

    def _solve(self, X: Matrix, unit: float) -> Coefficients:
        centre, spread = centre_and_spread(X)
        width, self.approximate_ = self.width * spread, False
        if self.n_neighbors is None:
            samples = centred(X, centre)
            return self._run(lambda: _core.kernel_lsr(samples, self.lam, width))
        nearest = nearest_neighbours(X, self.n_neighbors)
        self.approximate_ = not nearest.is_exact
        return self._run(lambda: _core.local_kernel_lsr(X, nearest.indices, self.lam, width))
