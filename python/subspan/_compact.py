"""A fit without its samples."""

from os import PathLike
from typing import NoReturn, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from subspan._answers import Answering
from subspan._data import large
from subspan._data.checks import check_stored
from subspan._data.parameters import JOBS, check
from subspan._model.compact import Compact
from subspan._model.storage import Saved, load_model, save_model
from subspan._runtime.threads import settings
from subspan._types import MatrixLike


class SubspaceModel(Answering):
    """A preparation and a mixture of low-rank Gaussians, with no samples.

    It comes from `SubspaceClustering.compact` or from `load`, and has the same label numbers as the
    fit. Its calls may be made from several threads at once, but only one of them may update it.

    Every X may be dense or sparse, may have NaN or masked entries, and may be a memory map or a
    Dask array. A Dask array gets a lazy result.

    Parameters
    ----------
    n_jobs : int, optional
        As in `SubspaceClustering`.

    Attributes
    ----------
    n_clusters_, n_features_in_ : int
    feature_names_in_ : ndarray
        If a DataFrame was fitted.
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> NoReturn:
        """Raise, as only `SubspaceClustering` can find clusters."""
        raise TypeError(
            "A SubspaceModel cannot find clusters. Make one with "
            "SubspaceClustering().fit(X).compact(), and give it more rows with partial_fit."
        )

    def partial_fit(self, X: MatrixLike, y: object = None) -> Self:
        """Let each row of X join its likeliest cluster, and update the clusters.

        The label numbers, the scaling and the principal axes stay as they are, and no cluster is
        added. The model's size is bounded, however many rows it sees. As in a fit, junk is left
        out. That is a row which `score_samples` puts below -4, and which is far from every cluster.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        """
        compact = self._answers("partial_fit")
        with settings(self.n_jobs):
            if large.is_outside_memory(X):
                validate_data(self, X, reset=False, skip_check_array=True)
                for slab in large.each_slab(large.with_known_shape(X)):
                    compact = compact.updated(check_stored(slab, allow_missing=True))
            else:
                compact = compact.updated(self._checked(X))
        self._compact = compact
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write a NumPy ``.npz`` archive with no pickle in it, under exactly this name.

        A file that is already there is replaced only once the new one is complete.
        """
        compact = self._answers("save")
        save_model(Saved(compact, self.n_features_in_, vars(self).get("feature_names_in_")), path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote, in this version or an earlier one."""
        return cls.from_parts(load_model(path))

    @classmethod
    def from_parts(cls, saved: Saved, n_jobs: int | None = None) -> Self:
        """For `compact` and `load`."""
        model = cls(n_jobs=n_jobs)
        model._compact, model.n_features_in_ = saved.compact, saved.n_features
        model.n_clusters_ = saved.compact.model.mixture.n_clusters
        if saved.feature_names is not None:
            vars(model)["feature_names_in_"] = np.array(saved.feature_names, object)
        return model

    def _answers(self, wanted: str) -> Compact:
        if "n_clusters_" not in vars(self):
            advice = "This %(name)s is empty. Get one from SubspaceClustering.compact or from load."
            check_is_fitted(self, "n_clusters_", msg=advice)
        check("n_jobs", self.n_jobs, JOBS)
        return self._compact
