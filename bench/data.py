"""The benchmark data, from the folder that SUBSPAN_DATA names."""

import os
from functools import cache
from pathlib import Path

import numpy as np

SUBSETS = {"yaleb10": ("yaleb", 10), "ar20": ("ar", 20)}


def open_archive(name):
    if "SUBSPAN_DATA" not in os.environ:
        raise SystemExit("Set SUBSPAN_DATA to the folder with the data (see docs/benchmarks.md).")
    return np.load(Path(os.environ["SUBSPAN_DATA"]) / f"{name}.npz")


@cache
def load(name):
    """X in float64, and y."""
    archive, classes = SUBSETS.get(name, (name, np.inf))
    with open_archive(archive) as data:
        kept = data["y"] < classes
        return data["X"][kept].astype(float), data["y"][kept]


def first_usps_digits():
    """The first 100 images of each digit, with unit rows."""
    X, y = load("usps")
    rows = np.concatenate([np.flatnonzero(y == digit)[:100] for digit in range(10)])
    return unit(X[rows]), y[rows]


def hopkins():
    """X and y of each motion sequence."""
    with open_archive("hopkins155") as data:
        names = [key.removesuffix("/X") for key in data.files if key.endswith("/X")]
        return [(data[f"{name}/X"].astype(float), data[f"{name}/y"]) for name in names]


def unit(X):
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)
