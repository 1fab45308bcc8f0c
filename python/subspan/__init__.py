"""Subspace clustering: a representation, an affinity and a spectral step, on a C++ core."""

from subspan import _runtime  # noqa: F401 (It loads the core, and so comes first.)

# isort: split
from subspan import affinity, datasets, metrics, representation, spectral
from subspan._compact import SubspaceModel
from subspan._compare.comparison import Comparison
from subspan._compare.study import compare
from subspan._data.coefficients import Factored
from subspan._estimator import SubspaceClustering
from subspan._multiview import MultiViewSubspaceClustering
from subspan._runtime.memory import TooLargeError

__version__ = "0.2.0"

__all__ = [
    "Comparison",
    "Factored",
    "MultiViewSubspaceClustering",
    "SubspaceClustering",
    "SubspaceModel",
    "TooLargeError",
    "affinity",
    "compare",
    "datasets",
    "metrics",
    "representation",
    "spectral",
]
