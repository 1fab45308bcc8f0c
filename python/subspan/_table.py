"""A small table of results, for terminals, notebooks and pandas."""

import html
from collections.abc import Iterable
from typing import Any


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict with the same keys. ``pandas.DataFrame(table)`` takes it."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return type(self)(found) if isinstance(index, slice) else found

    def to_pandas(self) -> Any:
        """The same rows as a DataFrame. This needs pandas."""
        import pandas

        return pandas.DataFrame(self)

    def _lines(self) -> list[list[str]]:
        """The heading and the rows to show."""
        names = list(self[0]) if self else []
        return [names, *([shown(row[name]) for name in names] for row in self)]

    def _notes(self) -> Iterable[str]:
        return []

    def __repr__(self) -> str:
        lines = [[printable(cell) for cell in line] for line in self._lines()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        text = ["  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines]
        return "\n".join([*text, *map(printable, self._notes())])

    def _repr_html_(self) -> str:
        def element(tag: str, text: str) -> str:
            # Notebooks would read text between dollar signs as maths.
            return f'<{tag} class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</{tag}>'

        rows = [
            "<tr>" + "".join(element("td" if index else "th", cell) for cell in line) + "</tr>"
            for index, line in enumerate(self._lines())
        ]
        notes = [element("p", note) for note in self._notes()]
        return "\n".join(["<table>", *rows, "</table>", *notes])


def shown(value: object) -> str:
    """A value on one line."""
    return f"{value:.3f}" if isinstance(value, float) else " ".join(str(value).split())


def printable(text: str) -> str:
    """Text whose control characters are spelt out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
