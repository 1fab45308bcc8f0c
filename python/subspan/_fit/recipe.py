"""Everything that decides how rows become labels."""

from dataclasses import dataclass
from enum import Enum

from subspan._data.preparation import Preparation
from subspan._protocols import GraphBuilder, Solver


class Cut(Enum):
    """How a graph becomes labels. A value is the estimator's `cut` and `refine`."""

    SPECTRAL = "normalized", False
    REFINED = "normalized", True
    MODULARITY = "modularity", True
    COMPACT = "compact", True
    FLAT = "flat", True


@dataclass(frozen=True)
class Recipe:
    """A whole pipeline. Its stages are unfitted, and are never changed."""

    preparation: Preparation
    representation: Solver
    affinity: GraphBuilder
    cut: Cut
    effort: int  # The starts that the cut combines.

    def parameters(self) -> dict[str, object]:
        """The estimator's parameters that name this recipe."""
        return {
            "representation": self.representation.as_given(),
            "affinity": self.affinity.as_given(),
            "cut": self.cut.value[0],
            "refine": self.cut.value[1],
            "n_init": self.effort,
            "preparation": self.preparation.scaling,
            "center": self.preparation.center,
            "n_components": self.preparation.n_components,
            "normalize": self.preparation.normalize,
        }
