"""A fit of an array that is too large for memory."""

from typing import NoReturn

from subspan._model.clusters import Clusters
from subspan._model.compact import Compact
from subspan._types import Integers


class Streamed:
    """A fit of some of the rows, whose compact model labels all of them.

    Attributes
    ----------
    some : Clusters
    compact : Compact
    sample_indices, exemplars
        As those of `some`, but among all the rows.
    """

    def __init__(self, some: Clusters, rows: Integers) -> None:
        self.some, self.compact = some, Compact(some.model, some.completion)
        self._rows, self.sample_indices = rows, rows[some.sample_indices]

    @property
    def exemplars(self) -> list[Integers]:
        return [self._rows[rows] for rows in self.some.exemplars]

    def refuse(self, wanted: str) -> NoReturn:
        """Raise for an answer about every row, which only a graph of all of them could give."""
        raise AttributeError(
            f"{wanted} needs every row in the fit, and X was so large that the fit saw only "
            f"{len(self._rows):,}. Use predict_proba or score_samples, or pass max_samples=None."
        )
