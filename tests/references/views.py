"""The real sets with several views, and a way to take samples out of views."""

import numpy as np
from scipy.sparse import issparse
from tests.references.data import open_archive


def load_views(name):
    with open_archive(f"views/{name}") as data:
        return [data[f"X{index}"] for index in range(len(data.files) - 1)], data["y"]


def with_absent_samples(views, share=0.3, seed=0):
    """Dense copies, in each of which that share of the rows is NaN. Every sample keeps a view."""
    rng, n = np.random.default_rng(seed), views[0].shape[0]
    is_absent = np.zeros((len(views), n), bool)
    for index, flags in enumerate(is_absent):
        may_go = ~is_absent[:-1].all(axis=0) | (index < len(views) - 1)
        flags[rng.choice(np.flatnonzero(may_go), int(share * n), replace=False)] = True
    return [
        np.where(flags[:, None], np.nan, X.toarray() if issparse(X) else X)
        for X, flags in zip(views, is_absent, strict=True)
    ]
