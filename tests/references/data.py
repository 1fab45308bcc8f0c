"""The real data, from the folder that SUBSPAN_DATA names. X keeps its stored type and layout."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

SUBSETS = {"yaleb10": ("yaleb", 10), "ar20": ("ar", 20)}


def folder():
    if "SUBSPAN_DATA" not in os.environ:
        raise SystemExit("Set SUBSPAN_DATA to the data folder (see docs/results/README.md).")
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


def hopkins(name="hopkins155"):
    """X and y of each motion sequence, also of "missing/kt3dmoseg"."""
    with open_archive(name) as data:
        keys = [key.removesuffix("/X") for key in data.files if key.endswith("/X")]
        return [(data[f"{key}/X"], data[f"{key}/y"]) for key in keys]


def with_random_gaps(X, share, seed=0):
    """X in the narrowest floating type that holds it, with this share of NaN."""
    is_gap = np.random.default_rng(seed).random(X.shape) < share
    return np.where(is_gap, np.nan, X).astype(np.result_type(X.dtype, np.float32))


def occluded(tracks, seed=0):
    """Each track without up to 60% of its frames, at its start or at its end."""
    rng, (n, d) = np.random.default_rng(seed), tracks.shape
    lost = 2 * (rng.uniform(0, 0.6, (n, 1)) * (d // 2)).astype(int)
    places = np.where(rng.random((n, 1)) < 0.5, np.arange(d), np.arange(d)[::-1])
    return np.where(places < lost, np.nan, tracks)
