"""All that answers for new rows without any samples."""

from dataclasses import dataclass
from typing import Protocol

from subspan._data.completion import Completion
from subspan._model.model import Model
from subspan._types import Dense, Integers, Stored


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
        return self.model.predict_proba(self.filled(X))

    def updated(self, X: Stored) -> "Compact":
        """With more rows taken in."""
        return Compact(self.model.updated(self.filled(X)), self.completion.updated(X))
