"""The real data, from the folder that SUBSPAN_DATA names. X keeps its stored type and layout."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

SUBSETS = {"yaleb10": ("yaleb", 10), "ar20": ("ar", 20)}


def folder():
    if "SUBSPAN_DATA" not in os.environ:
        raise SystemExit("Set SUBSPAN_DATA to the folder with the data (see docs/benchmarks.md).")
    return Path(os.environ["SUBSPAN_DATA"])


def open_archive(name):
    return np.load(folder() / f"{name}.npz")


@cache
def load(name):
    """X and y of a set such as "usps", "yaleb10" or "fields/text_cora"."""
    if name in SUBSETS:
        whole, n_classes = SUBSETS[name]
        X, y = load(whole)
        return X[y < n_classes], y[y < n_classes]
    with open_archive(name) as data:
        if "indptr" in data:
            arrays = data["data"], data["indices"], data["indptr"]
            return csr_array(arrays, shape=tuple(data["shape"])), data["y"]
        return data["X"], data["y"]


def fields():
    """The names, for `load`, of the sets from fields other than vision's standard ones."""
    return [f"fields/{path.stem}" for path in sorted(folder().glob("fields/*.npz"))]


def hopkins():
    """X and y of each motion sequence."""
    with open_archive("hopkins155") as data:
        names = [key.removesuffix("/X") for key in data.files if key.endswith("/X")]
        return [(data[f"{name}/X"], data[f"{name}/y"]) for name in names]
