"""The file of a compact model. Later versions must read the format of docs/model-file.md."""

import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subspan._data.completion import Completion, Standardizer
from subspan._data.frames import PrincipalFrame
from subspan._data.gaussians import Gaussian
from subspan._data.layout import Layout
from subspan._data.scaling import SCALING_NAMES, NamedScaling
from subspan._model.calibration import Calibration
from subspan._model.compact import Compact
from subspan._model.mixture import Mixture, Shape
from subspan._model.model import Model, Space
from subspan._model.novelty import Novelty
from subspan._types import Dense

# A change to the arrays or to their meaning raises this, and adds a migration to `load_model`.
# tests/files keeps a file of each version with the answers that it gave.
FORMAT_VERSION = 1

type _Arrays = dict[str, Any]


class Saved(NamedTuple):
    """What a file holds."""

    compact: Compact
    n_features: int
    feature_names: NDArray[Any] | None


def save_model(saved: Saved, path: str | os.PathLike[str]) -> None:
    """The archive is written beside the path, and takes its place in one step."""
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    arrays = _to_arrays(saved)
    try:
        with open(partial, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            np.savez_compressed(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def load_model(path: str | os.PathLike[str]) -> Saved:
    """Every array is checked, as the core trusts their shapes."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                reader = _Reader(archive)
                version = reader.integer("subspan_format", least=1)
                if version <= FORMAT_VERSION:
                    return _from_arrays(reader)
        except _DAMAGE as error:
            raise ValueError(
                f"{os.fspath(path)} is damaged, or is no file of SubspaceModel.save: {error}"
            ) from error
    raise ValueError(
        f"{os.fspath(path)} has the format version {version}, and this subspan reads up to "
        f"{FORMAT_VERSION}. Upgrade subspan to open it."
    )


# What zipfile and NumPy raise for a file that is cut short, or has a byte changed.
_DAMAGE = ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


def _to_arrays(saved: Saved) -> _Arrays:
    model, completion = saved.compact.model, saved.compact.completion
    space, mixture, scores = model.space, model.mixture, completion.standardizer
    return {
        "subspan_format": FORMAT_VERSION,
        "n_features": saved.n_features,
        "n_clusters": mixture.n_clusters,
        "feature_names": np.array(_or_empty(saved.feature_names), str),
        "columns": np.array(_or_empty(space.layout.columns), np.int32),
        "is_sparse": bool(space.layout.as_sparse),
        "scaling": space.scaling.name or "",
        "knee": space.scaling.knee,
        "divisors": np.array(_or_empty(space.scaling.divisors), float),
        "unit": space.frame.unit,
        "centre": space.frame.centre,
        "limit": space.frame.limit,
        "axes": space.frame.axes,
        "variances": space.frame.variances,
        "center": space.center,
        "normalize": space.normalize,
        **_gaussian_arrays("part", mixture.gaussians, mixture.counts, space.frame.axes.shape[1]),
        "part_clusters": mixture.clusters,
        "shape_sizes": np.array(mixture.shape[:3]),
        "shape_noises": np.array(mixture.shape[3:5]),
        "whitens": mixture.shape.whitens,
        "calibration": np.array(model.calibration),
        "novelty_means": model.novelty.means,
        "novelty_deviations": model.novelty.deviations,
        "junk_distance": model.junk_distance,
        "score_columns": scores.columns.astype(np.int32),
        "score_centres": scores.centres,
        "score_scales": scores.scales,
        "takes_roots": scores.takes_roots,
        "is_non_negative": scores.is_non_negative,
        **_gaussian_arrays("fill", completion.gaussians, completion.counts, sum(scores.scales > 0)),
        "fill_damping": completion.damping,
        "unseen_columns": completion.unseen.astype(np.int32),
    }


def _or_empty(values: NDArray[Any] | None) -> Any:
    return [] if values is None else values


def _gaussian_arrays(kind: str, gaussians: tuple[Gaussian, ...], counts: Dense, d: int) -> _Arrays:
    none = np.zeros((0, d))
    return {
        f"{kind}_counts": counts,
        f"{kind}_ranks": np.array([len(g.loadings) for g in gaussians], np.int32),
        f"{kind}_centres": np.vstack([none, *(g.centre for g in gaussians)]),
        f"{kind}_noises": np.vstack([none, *(g.noise for g in gaussians)]),
        f"{kind}_loadings": np.vstack([none, *(g.loadings for g in gaussians)], dtype=np.float32),
    }


class _Reader:
    """Gives arrays that have the right kind, shape and range. A length of None is any."""

    def __init__(self, archive: Mapping[str, Any]) -> None:
        self._archive = archive

    def array(self, name: str, kinds: str, *shape: int | None) -> NDArray[Any]:
        if name not in self._archive:
            raise ValueError(f"it has no array {name!r}.")
        values = np.asarray(self._archive[name])
        fits = values.ndim == len(shape) and values.dtype.kind in kinds
        if not fits or any(n not in (None, m) for n, m in zip(shape, values.shape, strict=True)):
            raise ValueError(f"its array {name!r} has the wrong shape or type.")
        return values

    def numbers(
        self, name: str, *shape: int | None, least: float = -1.8e308, most: float = 1.79e308
    ) -> Dense:
        values = np.array(self.array(name, "iuf", *shape), float, order="C")
        if not np.all((least <= values) & (values <= most) & (values > -np.inf)):
            raise ValueError(f"its array {name!r} has values out of range.")
        return values

    def integers(self, name: str, count: int | None, least: int, below: int) -> NDArray[np.int32]:
        return self.numbers(name, count, least=least, most=below - 1).astype(np.int32)

    def columns(self, name: str, n_features: int) -> NDArray[np.int32]:
        values = self.integers(name, None, 0, n_features)
        if np.any(np.diff(values) <= 0):
            raise ValueError(f"its array {name!r} does not rise.")
        return values

    def integer(self, name: str, least: int) -> int:
        return int(self.numbers(name, least=least, most=2**31 - 1))

    def positive(self, name: str, most: float = 1.79e308) -> float:
        return float(self.numbers(name, least=5e-324, most=most))

    def flag(self, name: str) -> bool:
        return bool(self.array(name, "b"))

    def optional(self, name: str, kinds: str, length: int) -> bool:
        """Whether a list is there. One that is not is stored empty."""
        return len(self.array(name, kinds, None)) > 0 and len(self.array(name, kinds, length)) > 0

    def gaussians(self, kind: str, d: int) -> tuple[tuple[Gaussian, ...], Dense]:
        counts = self.numbers(f"{kind}_counts", None, least=5e-324)
        ranks = self.integers(f"{kind}_ranks", len(counts), 0, d + 1)
        centres = self.numbers(f"{kind}_centres", len(counts), d)
        noises = self.numbers(f"{kind}_noises", len(counts), d, least=0)
        loadings = np.split(self.numbers(f"{kind}_loadings", int(ranks.sum()), d), ranks.cumsum())
        return tuple(map(Gaussian, centres, loadings[:-1], noises, strict=True)), counts


def _from_arrays(read: _Reader) -> Saved:
    d, k = read.integer("n_features", least=1), read.integer("n_clusters", least=1)
    space = _read_space(read, d)
    gaussians, counts = read.gaussians("part", space.frame.axes.shape[1])
    if not gaussians:
        raise ValueError("it has no clusters.")
    sizes, noises = (
        read.integers("shape_sizes", 3, 1, 2**31),
        read.numbers("shape_noises", 2, least=0),
    )
    shape = Shape._make([*sizes.tolist(), *noises.tolist(), read.flag("whitens")])
    clusters = read.integers("part_clusters", len(counts), 0, k)
    model = Model(
        space,
        Mixture(gaussians, counts, clusters, k, shape),
        Calibration(*read.numbers("calibration", 3, least=0).tolist()),
        Novelty(
            read.numbers("novelty_means", k, 4),
            read.numbers("novelty_deviations", k, 4, least=5e-324),
        ),
        float(read.numbers("junk_distance", least=0, most=np.inf)),
    )
    columns = read.columns("score_columns", d)
    scores = Standardizer(
        columns,
        read.numbers("score_centres", len(columns)),
        read.numbers("score_scales", len(columns), least=0),
        read.flag("takes_roots"),
        read.flag("is_non_negative"),
    )
    fills = read.gaussians("fill", int(np.sum(scores.scales > 0)))
    damping = float(read.numbers("fill_damping", least=0))
    completion = Completion(scores, *fills, read.columns("unseen_columns", d), damping)
    names = read.array("feature_names", "U", d) if read.optional("feature_names", "U", d) else None
    return Saved(Compact(model, completion), d, None if names is None else names.astype(object))


def _read_space(read: _Reader, n_features: int) -> Space:
    columns = read.columns("columns", n_features)
    width = len(columns) or n_features
    name: Any = str(read.array("scaling", "U")) or None
    if name not in SCALING_NAMES:
        raise ValueError(f"its scaling {name!r} is unknown.")
    divisors = None
    if read.optional("divisors", "f", width):
        divisors = read.numbers("divisors", width, least=5e-324, most=np.inf)
    variances = read.numbers("variances", None)
    frame = PrincipalFrame(
        read.positive("unit"),
        read.numbers("centre", width),
        read.positive("limit", most=np.inf),
        read.numbers("axes", width, len(variances), least=-2, most=2).astype(np.float32),
        variances,
    )
    layout = Layout(columns if len(columns) else None, read.flag("is_sparse"))
    scaling = NamedScaling(name, read.positive("knee"), divisors)
    return Space(layout, scaling, frame, read.flag("center"), read.flag("normalize"))
