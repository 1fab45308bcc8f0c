"""The result of `compare`."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from subspan._compare.markup import Cell, Scores, latex, markdown
from subspan._data.parameters import WHOLE, check
from subspan._table import Table, shown
from subspan._types import Dense

STATISTICS: dict[str, Callable[[Any], Any]] = {
    "mean": np.mean,
    "std": np.std,
    "max": np.max,
    "min": np.min,
}


class Comparison(Table):
    """One row for each method on each data set: a list of dicts, which `to_pandas` takes whole.

    The columns are:

    - ``dataset``, which is empty for a plain X, and ``method``, the label in a paper's table.
    - ``representation`` and ``affinity``, the stages' names. A baseline has its name in the first,
      and nothing in the second.
    - With labels, ``accuracy_mean``, ``accuracy_std``, ``accuracy_max`` and ``accuracy_min`` over
      the seeds, and the same for ``nmi`` and ``ari``. Without them, the same for ``quality``.
    - ``stability``, the mean ARI between the labels of successive seeds.
    - ``representation_seconds``, and ``affinity_seconds`` for all that follows it under one seed.
      A baseline's whole time is in the first.
    - ``n_clusters``, the number that was asked for or estimated.
    - ``chosen``, the parameters of `SubspaceClustering` that "auto" settled on, as text.
    - ``error``, which is empty unless the method failed. Its scores are then NaN.

    Printing shows the main columns, best method first, or else methods by data sets.
    """

    @property
    def metric(self) -> str:
        """The column that ranks the methods."""
        return "quality_mean" if self and "quality_mean" in self[0] else "accuracy_mean"

    @property
    def datasets(self) -> list[str]:
        """The names of the data sets."""
        return list(dict.fromkeys(row["dataset"] for row in self))

    def on(self, dataset: str) -> Self:
        """The rows of one data set."""
        if str(dataset) not in self.datasets:
            raise ValueError(f"The data set must be one of {self.datasets}, not {dataset!r}.")
        return type(self)(row for row in self if row["dataset"] == str(dataset))

    @property
    def best(self) -> dict[str, Any]:
        """The row that ranks first on the only data set."""
        if len(self.datasets) > 1:
            raise ValueError("Each data set has its own best row. Ask for on(name).best.")
        return self._ranked()[0]

    @property
    def is_crossed(self) -> bool:
        """Whether the rows are pairs of stages on one data set, with no baseline among them."""
        return len(self.datasets) == 1 and all(row["affinity"] for row in self)

    def grid(self, column: str) -> tuple[list[str], list[str], Dense]:
        """The names of a matrix's rows and columns, and a numeric column as that matrix.

        They are the representations and affinities if `is_crossed`, or the methods and data sets.
        """
        keys = ("representation", "affinity") if self.is_crossed else ("method", "dataset")
        return self._pivot(column, *keys)

    def to_latex(self, metric: str | None = None, digits: int = 1) -> str:
        """A tabular of methods by data sets: mean ± std in percent, with each set's best in bold.

        The deviation is `numpy.std`, and a method that failed has a dash. The LaTeX needs no
        package, unless a name is in a script such as Chinese.

        Parameters
        ----------
        metric : {"accuracy", "nmi", "ari", "quality"}, optional
            The default is the accuracy, or the quality if there were no labels.
        digits : int, default 1
            After the point. Means that round to the best are all bold.
        """
        return latex(self._scores(metric, digits))

    def to_markdown(self, metric: str | None = None, digits: int = 1) -> str:
        """The table of `to_latex` in Markdown."""
        return markdown(self._scores(metric, digits))

    def _pivot(self, column: str, down: str, across: str) -> tuple[list[str], list[str], Dense]:
        if not self:
            raise ValueError("The comparison has no rows.")
        numeric = [name for name, value in self[0].items() if isinstance(value, float)]
        if column not in numeric:
            raise ValueError(f"The metric must be one of {numeric}, not {column!r}.")
        cells = {(row[down], row[across]): row[column] for row in self}
        rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        return rows, columns, np.array([[cells.get((r, c), np.nan) for c in columns] for r in rows])

    def _scores(self, metric: str | None, digits: int) -> Scores:
        digits, name = check("digits", digits, WHOLE), str(metric or self.metric)
        name = name.removesuffix("_mean")
        known = [column[:-5] for row in self[:1] for column in row if column.endswith("_mean")]
        if self and name not in known:
            raise ValueError(f"The metric must be one of {known}, not {metric!r}.")
        methods, datasets, means = self._pivot(f"{name}_mean", "method", "dataset")
        parts = [means, self._pivot(f"{name}_std", "method", "dataset")[2]]
        if all(np.isnan(row["stability"]) for row in self):  # One seed has no deviation.
            parts.pop()
        values = (100 * np.stack(parts, axis=-1)).round(digits) + 0.0  # Adding 0 turns −0 into 0.
        tops = np.fmax.reduce(values[..., 0], axis=0)
        rows = {
            method: [
                Cell([f"{v:.{digits}f}" for v in cell if not np.isnan(v)], cell[0] == top)
                for cell, top in zip(line, tops, strict=True)
            ]
            for method, line in zip(methods, values, strict=True)
        }
        return Scores(["Method", *(dataset or title(name) for dataset in datasets)], rows)

    def _ranked(self) -> list[dict[str, Any]]:
        return sorted(self, key=lambda row: np.inf if row["error"] else -row[self.metric])

    def _lines(self) -> list[list[str]]:
        main = self.metric.removesuffix("_mean")
        if len(self.datasets) > 1:
            headings, rows = self._scores(main, 1)
            return [[f"{title(main)} in %", *map(shown, headings[1:])]] + [
                [shown(method), *(" ± ".join(cell.numbers) or "failed" for cell in cells)]
                for method, cells in rows.items()
            ]
        others = ["nmi_mean", "ari_mean"] if main == "accuracy" else ["stability"]
        columns = ["method", *(f"{main}_{s}" for s in STATISTICS), *others]
        lines = [[c.removesuffix("_mean").removeprefix(f"{main}_") for c in [*columns, "seconds"]]]
        for row in self._ranked():
            seconds = row["representation_seconds"] + row["affinity_seconds"]
            cells = [*(shown(row[column]) for column in columns), f"{seconds:.2f}"]
            lines.append([cells[0], "failed", *[""] * (len(cells) - 2)] if row["error"] else cells)
        return lines

    def _notes(self) -> Iterable[str]:
        for row in self:
            where = f"{row['method']} on {row['dataset']}" if row["dataset"] else row["method"]
            if row["error"]:
                yield shown(f"{where}: {row['error']}")
            elif row["representation"] == "auto" and row["chosen"]:
                yield shown(f"{where} chose {row['chosen']}")


def title(metric: str) -> str:
    """A metric's or a column's name in a heading."""
    name, *rest = metric.split("_")
    return ", ".join([name.upper() if name in ("nmi", "ari") else name.capitalize(), *rest])
