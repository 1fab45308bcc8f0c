"""The result of `compare`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from subspan._table import Table, shown
from subspan._types import Dense

STATISTICS: dict[str, Callable[[Any], Any]] = {
    "mean": np.mean,
    "std": np.std,
    "max": np.max,
    "min": np.min,
}


class Comparison(Table):
    """One row for each pair: a list of dicts, which `to_pandas` or ``DataFrame(...)`` takes whole.

    The columns are:

    - ``representation`` and ``affinity``, the stages' names.
    - With labels, ``accuracy_mean``, ``accuracy_std``, ``accuracy_max`` and ``accuracy_min`` over
      the seeds, and the same for ``nmi`` and ``ari``. Without them, the same for ``quality``.
    - ``stability``, the mean ARI between the labels of successive seeds.
    - ``representation_seconds``, and ``affinity_seconds`` for all that follows it under one seed.
    - ``error``, which is empty unless the pair failed. Its numbers are then NaN.

    Printing shows the main columns, best pair first.
    """

    @property
    def metric(self) -> str:
        """The column that ranks the pairs."""
        return "quality_mean" if self and "quality_mean" in self[0] else "accuracy_mean"

    @property
    def best(self) -> dict[str, Any]:
        """The row that ranks first."""
        return self._ranked()[0]

    def grid(self, column: str) -> tuple[list[str], list[str], Dense]:
        """The representations, the affinities, and a numeric column as a matrix over them."""
        numeric = [name for name, value in self[0].items() if isinstance(value, float)]
        if column not in numeric:
            raise ValueError(f"The metric must be one of {numeric}, not {column!r}.")
        cells = {(row["representation"], row["affinity"]): row[column] for row in self}
        rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        return rows, columns, np.array([[cells.get((r, c), np.nan) for c in columns] for r in rows])

    def _ranked(self) -> list[dict[str, Any]]:
        return sorted(self, key=lambda row: np.inf if row["error"] else -row[self.metric])

    def _lines(self) -> list[list[str]]:
        main = self.metric.removesuffix("_mean")
        others = ["nmi_mean", "ari_mean"] if main == "accuracy" else ["stability"]
        columns = ["representation", "affinity", *(f"{main}_{s}" for s in STATISTICS), *others]
        lines = [[c.removesuffix("_mean").removeprefix(f"{main}_") for c in [*columns, "seconds"]]]
        for row in self._ranked():
            seconds = row["representation_seconds"] + row["affinity_seconds"]
            cells = [*(shown(row[column]) for column in columns), f"{seconds:.2f}"]
            lines.append(
                [*cells[:2], "failed", *[""] * (len(cells) - 3)] if row["error"] else cells
            )
        return lines

    def _notes(self) -> Iterable[str]:
        failed = (row for row in self if row["error"])
        return [shown(f"{r['representation']} + {r['affinity']}: {r['error']}") for r in failed]
