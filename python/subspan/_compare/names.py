"""What a comparison calls its methods."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sklearn.pipeline import Pipeline

from subspan import affinity, representation
from subspan._table import shown

_CLASSES = {name.lower(): name for name in (*representation.__all__, *affinity.__all__)}
_IN_PAPERS = {
    "FSCNN": "FSC-NN",
    "KernelLSR": "KLSR",
    "L0SSC": "L0-SSC",
    "OMP": "SSC-OMP",
    "SCUFS": "SC-UFS",
    "SCUFS(laplacian=True)": "SC-UFS(L)",
    "auto": "Auto",
}


class Entry(NamedTuple):
    """A stage or a clusterer, with its name in the caller's code and its label in a table."""

    name: str
    label: str
    given: object


def entries(given: object) -> list[Entry]:
    """Of one thing, of several, or of a dict whose keys name them. No two have the same name."""
    if isinstance(given, Mapping):
        found = [Entry(str(key), str(key), value) for key, value in given.items()]
    else:
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        listed = list(given) if is_several else [given]  # type: ignore[call-overload]
        found = [Entry(name := _name_of(item), _in_papers(name), item) for item in listed]
    named: dict[str, Entry] = {}
    for entry in found:
        name = unused(entry.name, named)
        named[name] = Entry(name, entry.label + name.removeprefix(entry.name), entry.given)
    return list(named.values())


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    number, found = len(taken), name
    while found in taken:
        number += 1
        found = f"{name} #{number}"
    return found


def label_of(name: str) -> str:
    """A stage's name in lower case as papers write it. Any other text stays as it is."""
    return _in_papers(name) if name.islower() else name


def _name_of(item: object) -> str:
    if isinstance(item, Pipeline):
        return " + ".join(_name_of(step) for _, step in item.steps)
    has_own_text = isinstance(item, str) or type(item).__repr__ is not object.__repr__
    return shown(item).removesuffix("()") if has_own_text else type(item).__name__


def _in_papers(name: str) -> str:
    name = _CLASSES.get(name, name)
    return _IN_PAPERS.get(name) or re.sub(r"^\w+(?=\()", lambda m: _IN_PAPERS.get(m[0], m[0]), name)
