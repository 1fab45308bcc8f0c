"""The compiled core. Matrices are contiguous float arrays, or CSR with float64 and int32."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

from subspan._data.coefficients import Factored
from subspan._types import Dense, Integers, Matrix, Sparse

type _Coefficients = Matrix | Factored

# Results with several parts are namespaces with these attributes.
@type_check_only
class Factors(Protocol):
    left: Dense
    right: Dense
    zero_diagonal: bool

@type_check_only
class History(Protocol):
    objective: Dense  # After each iteration.
    converged: bool

@type_check_only
class Solution[Coef](History, Protocol):
    @property
    def coef(self) -> Coef: ...

@type_check_only
class LatLRRSolution(Solution[Factors], Protocol):
    latent: Dense

@type_check_only
class FSCNNSolution(Solution[Factors], Protocol):
    selected: Integers

@type_check_only
class CIL2Solution(Solution[Dense | Factors], Protocol):
    weights: Dense

@type_check_only
class SCUFSSolution(Solution[Dense | Factors], Protocol):
    dictionary: Dense
    weights: Dense
    feature_norms: Dense
    feature_scores: Dense
    gamma: float

# The runtime
def merge_histories(solutions: Iterable[History]) -> History: ...
def default_thread_count() -> int: ...
def add_per_thread_blas_setter(address: int) -> None: ...
def is_computing() -> bool: ...
def call_with_runtime[Result](
    call: Callable[[], Result],
    threads: int,
    tick: Callable[[int, int], None],
    set_blas_threads: Callable[[int], None],
) -> Result: ...

# Rows
@type_check_only
class Summaries(Protocol):
    hashes: NDArray[np.uint64]
    keys: Dense
    peaks: Dense

@type_check_only
class Bulk(Protocol):
    centre: Dense
    spread: float
    radius: float
    distances: Dense

@type_check_only
class Coordinates(Protocol):
    values: Dense
    remainders: Dense

def summarise(x: Matrix) -> Summaries: ...
def unit_rows(x: Matrix) -> Matrix: ...
def find_bulk(x: Matrix, unit: float) -> Bulk: ...
def tame_rows(x: Matrix, centre: Dense, limit: float) -> Matrix: ...
def leading_axes(x: Matrix, unit: float, centre: Dense, limit: float, count: int) -> Dense: ...
def project(x: Matrix, unit: float, centre: Dense, limit: float, axes: Dense) -> Coordinates: ...
def near_copies(x: Matrix, order: Integers, is_unit: bool, fewest_groups: int) -> Integers: ...

# Linear algebra
@type_check_only
class Axes(Protocol):
    axes: Dense
    values: Dense

def principal_axes(x: Dense, count: int) -> Axes: ...
def top_k(coef: _Coefficients, count: int, by_magnitude: bool, skip_diagonal: bool) -> Sparse: ...
def permuted(graph: Sparse, order: Integers) -> Sparse: ...

# Neighbours
@type_check_only
class FoundNeighbours(Protocol):
    indices: NDArray[np.int32]
    squared_distances: NDArray[np.float32]
    is_exact: bool

@type_check_only
class BuiltIndex(Protocol):
    arrays: dict[str, NDArray[np.generic]]
    needs_samples: bool

def nearest_neighbours(x: Matrix, count: int, exact: bool) -> FoundNeighbours: ...
def neighbour_index(x: Matrix) -> BuiltIndex: ...
def query_index(
    arrays: dict[str, NDArray[np.generic]], x: Matrix, queries: Matrix, count: int
) -> FoundNeighbours: ...

# Representations
def lsr(x: Matrix, lam: float, zero_diagonal: bool, affine: bool) -> Dense | Factors: ...
def kernel_lsr(x: Matrix, lam: float, width: float) -> Dense: ...
def local_kernel_lsr(
    x: Matrix, neighbours: NDArray[np.int32], lam: float, width: float
) -> Sparse: ...
def sparse_lsr_core(x: Sparse, lam: float) -> Dense: ...
def sparse_lsr_top_k(
    x: Sparse, core: Dense, zero_diagonal: bool, count: int, by_magnitude: bool
) -> Sparse: ...
def smr(x: Dense, lam: float, neighbors: int, epsilon: float) -> Factors: ...
def lrr(
    x: Dense, lam: float, symmetric: bool, dictionary_rank: int, max_iter: int, tol: float
) -> Solution[Factors]: ...
def published_lrrsc(
    x: Dense, lam: float, dictionary_rank: int, max_iter: int, tol: float
) -> Solution[Factors]: ...
def published_ssc(
    x: Dense,
    alpha: float,
    coherence: float,
    outliers: float | None,
    affine: bool,
    max_iter: int,
    tol: float,
) -> Solution[Sparse]: ...
def ssc_admm(
    x: Dense, l1: float, l2: float, ridge: float, affine: bool, max_iter: int, tol: float
) -> Solution[Sparse]: ...
def affine_newton(
    x: Dense, lam: float, ridge: float, max_iter: int, tol: float
) -> Solution[Sparse]: ...
def lrsc(
    x: Dense, tau: float, alpha: float, gamma: float, max_iter: int, tol: float
) -> Solution[Factors]: ...
def latlrr(x: Dense, lam: float, max_iter: int, tol: float) -> LatLRRSolution: ...
def fscnn(x: Dense, lam: float, features: int, max_iter: int, tol: float) -> FSCNNSolution: ...
def cil2(x: Dense, lam: float, by_row: bool, max_iter: int, tol: float) -> CIL2Solution: ...
def scufs(
    x: Dense,
    gamma: float | None,
    lam: float | None,
    beta: float,
    neighbors: int,
    learn_l: bool,
    learn_r: bool,
    max_iter: int,
    tol: float,
) -> SCUFSSolution: ...

# Per-sample solvers
def coherences(x: Matrix) -> Dense: ...
def elastic_net(
    x: Matrix,
    begin: int,
    size: int,
    cache_bytes: float,
    threshold: float,
    relative: bool,
    ridge: float,
    affine: bool,
    max_iter: int,
    tol: float,
) -> Solution[Sparse]: ...
def omp(
    x: Matrix, begin: int, size: int, cache_bytes: float, atoms: int, tol: float, shortlist: bool
) -> Solution[Sparse]: ...
def l0_ssc(
    x: Matrix,
    begin: int,
    size: int,
    cache_bytes: float,
    lam: float,
    start_lam: float,
    step: float,
    max_iter: int,
    tol: float,
) -> Solution[Sparse]: ...

# Affinities
@type_check_only
class SvdmGraph(Protocol):
    graph: Matrix
    converged: bool

def sm(coef: _Coefficients) -> Matrix: ...
def scaled_sm(kept: _Coefficients, scale: int) -> Sparse: ...
def snn(kept: Sparse, neighbors: int) -> Sparse: ...
def l1_share(coef: _Coefficients, rho: float) -> Matrix: ...
def svdm(
    coef: _Coefficients,
    max_rank: int,
    right_side: bool,
    exponent: float,
    clip: bool,
    neighbors: int,
) -> SvdmGraph: ...
def ipm(
    coef: _Coefficients, norms: Dense, exponent: float, clip: bool, neighbors: int
) -> Matrix: ...

# Cuts
@type_check_only
class EigenRows(Protocol):
    values: Dense
    vectors: Dense
    converged: bool

@type_check_only
class KMeans(Protocol):
    labels: Integers
    centres: Dense
    cost: float

@type_check_only
class Cut(Protocol):
    labels: Integers
    objective: float
    toll: float

def spectral_embedding(graph: Matrix, count: int, self_loops: bool) -> EigenRows: ...
def cluster_directions(embedding: Dense, clusters: int, restarts: int, seed: int) -> Integers: ...
def kmeans(
    points: Dense, clusters: int, weights: Dense | None, restarts: int, seed: int
) -> KMeans: ...
def refined_cut(
    graph: Sparse,
    clusters: int,
    lengths: Dense | None,
    counts: Dense | None,
    effort: int,
    toll: float,
    seed: int,
) -> Cut: ...
def conductances(graph: Sparse, labels: Integers) -> Dense: ...
def split_conductances(graph: Sparse, labels: Integers) -> Dense: ...
def communities(graph: Sparse, resolution: float, counts: Dense | None, seed: int) -> Integers: ...
def modularity(
    graph: Sparse, labels: Integers, resolution: float, counts: Dense | None
) -> float: ...
def edge_lengths(graph: Sparse, x: Matrix, is_unit: bool) -> Dense: ...

@type_check_only
class Hierarchy(Protocol):
    labels: Integers
    resolutions: Dense
    shares: Dense

def merge_communities(
    graph: Sparse, counts: Dense | None, finest: int, coarsest: int, seed: int
) -> Hierarchy: ...

# The model
@type_check_only
class Subspaces(Protocol):
    centres: list[Dense]
    bases: list[Dense]
    residuals: Dense

def rand_indices(partitions: Integers) -> Dense: ...
def coding_rates(x: Dense, labels: Integers, precisions: Dense) -> Dense: ...
def vote(links: Sparse, labels: Integers) -> Integers: ...
def vote_margins(
    links: Matrix, labels: Integers, own_labels: Integers, skip_diagonal: bool
) -> Dense: ...
def fit_subspaces(
    x: Matrix, labels: Integers, is_eligible: Integers, is_affine: bool
) -> Subspaces: ...

# Mixtures of low-rank Gaussians
@type_check_only
class Gaussian(Protocol):
    @property
    def centre(self) -> Dense: ...
    @property
    def loadings(self) -> Dense: ...
    @property
    def noise(self) -> Dense: ...

@type_check_only
class ObservedMixture(Protocol):
    gaussians: list[Gaussian]
    labels: Integers
    evidence: float

@type_check_only
class PackedParts(Protocol):
    @property
    def vectors(self) -> Dense: ...
    @property
    def offsets(self) -> Dense: ...
    @property
    def starts(self) -> Integers: ...
    @property
    def clusters(self) -> Integers: ...
    @property
    def constants(self) -> Dense: ...
    @property
    def precisions(self) -> Dense: ...

@type_check_only
class NearestParts(Protocol):
    log_densities: Dense
    misfits: Dense
    parts: Integers

@type_check_only
class Flat(Protocol):
    axes: Dense
    offsets: Dense
    constant: float

@type_check_only
class FoundFlats(Protocol):
    flats: list[Flat]
    labels: Integers
    evidence: float
    certainty: float
    is_clear: bool

def find_flats(
    x: Dense,
    fewest: int,
    most: int,
    patience: int,
    gap: float,
    thickness: float,
    bend: float,
    seed: int,
) -> FoundFlats: ...
def fit_flats(x: Dense, labels: Integers) -> list[Flat]: ...
def flat_evidence(x: Dense, labels: Integers) -> float: ...
def fit_gaussians(x: Dense, labels: Integers, count: int, rank: int) -> list[Gaussian]: ...
def absorb(
    x: Dense, labels: Integers, gaussians: Sequence[Gaussian], counts: Dense, rank: int
) -> list[Gaussian]: ...
def nearest_parts(x: Dense, packed: PackedParts, n_clusters: int) -> NearestParts: ...
def observed_log_densities(x: Dense, gaussians: Sequence[Gaussian]) -> Dense: ...
def likeliest(x: Dense, gaussians: Sequence[Gaussian], counts: Dense) -> Integers: ...
def complete(x: Dense, gaussians: Sequence[Gaussian], labels: Integers) -> Dense: ...
def cluster_and_complete(
    x: Dense,
    filled: Dense,
    labels: Integers,
    guide: Dense,
    rank: int,
    turns: int,
    max_iterations: int,
    tolerance: float,
    least_noise: float,
    pooling: float,
) -> ObservedMixture: ...
