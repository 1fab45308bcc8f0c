"""All that answers for new rows without any samples."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from subspan._data.arrays import take_rows
from subspan._data.completion import Completion, has_gaps
from subspan._data.samples import map_blocks
from subspan._model.model import Model
from subspan._types import Dense, Integers, Matrix, Stored


class Answers(Protocol):
    """What a fit and its compact form both offer for checked rows, which may have gaps."""

    @property
    def model(self) -> Model: ...
    @property
    def completion(self) -> Completion: ...

    def filled(self, X: Stored) -> Stored:
        """X as the model takes it."""

    def predict(self, X: Stored) -> Integers: ...
    def predict_proba(self, X: Stored) -> Dense: ...


@dataclass(frozen=True, eq=False)
class Compact:
    """It is never changed, so any number of threads may ask it."""

    model: Model
    completion: Completion

    def filled(self, X: Stored) -> Stored:
        return self.completion.fill(X)

    def predict(self, X: Stored) -> Integers:
        return self.model.predict(self.filled(X))

    def predict_proba(self, X: Stored) -> Dense:
        chances = self.model.predict_proba(self.filled(X))
        return tempered(chances, self.model, self.completion, X) if has_gaps(X) else chances

    def updated(self, X: Stored) -> Compact:
        """With the rows of X taken in, but for junk."""
        model, healthy = self.model.updated(self.filled(X))
        if len(healthy) == 0:
            return self
        return Compact(model, self.completion.updated(take_rows(X, healthy)))


def tempered(chances: Dense, model: Model, completion: Completion, X: Stored) -> Dense:
    """The chances of filled rows, drawn towards even ones if other likely fills say otherwise."""
    if not completion.gaussians:
        return chances

    def trust_in(rows: Matrix, place: slice) -> Dense:
        best, trust = chances[place].argmax(axis=1), np.zeros(rows.shape[0])
        for weights, filled in completion.likely_fills(rows):
            trust += weights * (model.predict_proba(filled).argmax(axis=1) == best)
        return trust

    trust = np.concatenate(map_blocks(trust_in, X, np.arange(X.shape[0]), "Other fills"))
    even = 1 / chances.shape[1]
    kept = np.clip((trust - even) / max(1 - even, 1e-9), 0.01, 1)[:, None]
    drawn: Dense = kept * chances + (1 - kept) * even
    return drawn
