"""The compiled core. Matrices are contiguous float arrays, or CSR with float64 and int32."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias, TypeVar, type_check_only

from subspan._data.coefficients import Factored
from subspan._types import Dense, Integers, Matrix, Sparse

_Result = TypeVar("_Result")
_Coef_co = TypeVar("_Coef_co", covariant=True)
_Coefficients: TypeAlias = Matrix | Factored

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
class Solution(History, Protocol[_Coef_co]):
    @property
    def coef(self) -> _Coef_co: ...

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

# The runtime
def merge_histories(solutions: Iterable[History]) -> History: ...
def default_thread_count() -> int: ...
def add_per_thread_blas_setter(address: int) -> None: ...
def is_computing() -> bool: ...
def call_with_runtime(
    call: Callable[[], _Result],
    threads: int,
    tick: Callable[[int, int], None],
    set_blas_threads: Callable[[int], None],
) -> _Result: ...

# Linear algebra
def first_copies(x: Matrix, /) -> Integers: ...
def principal_axes(x: Dense, count: int, /) -> tuple[Dense, Dense]: ...
def gram(x: Matrix, /) -> Dense: ...
def nearest_neighbours(atoms: Dense, queries: Dense, count: int, skip_own: bool, /) -> Sparse: ...
def top_k(c: _Coefficients, count: int, by_magnitude: bool, skip_diagonal: bool, /) -> Sparse: ...

# Representations
def lsr(x: Matrix, lam: float, zero_diagonal: bool, affine: bool, /) -> Dense | Factors: ...
def lsr_from_gram(gram: Dense, lam: float, zero_diagonal: bool, affine: bool, /) -> Dense: ...
def kernel_lsr(gram: Dense, lam: float, width: float, /) -> Dense: ...
def local_kernel_lsr(x: Dense, neighbors: int, lam: float, width: float, /) -> Sparse: ...
def sparse_lsr_core(x: Sparse, lam: float, /) -> Dense: ...
def sparse_lsr_top_k(
    x: Sparse, core: Dense, zero_diagonal: bool, count: int, by_magnitude: bool, /
) -> Sparse: ...
def smr(x: Dense, lam: float, neighbors: int, epsilon: float) -> Factors: ...
def lrr(
    x: Dense, lam: float, symmetric: bool, dictionary_rank: int, max_iter: int, tol: float
) -> Solution[Factors]: ...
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
    gamma: float,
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
def sm(c: _Coefficients, /) -> Matrix: ...
def scaled_sm(c: _Coefficients, scale: int, /) -> Sparse: ...
def snn(c: Sparse, neighbors: int, /) -> Sparse: ...
def l1_share(c: _Coefficients, rho: float, /) -> Matrix: ...
def svdm(
    c: _Coefficients, rank: int, right_side: bool, exponent: float, clip: bool, neighbors: int, /
) -> Matrix: ...
def ipm(
    c: _Coefficients, norms: Dense, exponent: float, clip: bool, neighbors: int, /
) -> Matrix: ...

# The spectral step
def spectral_embedding(
    graph: Matrix, count: int, self_loops: bool, /
) -> tuple[Dense, Dense, bool]: ...
def cluster_directions(
    embedding: Dense, clusters: int, restarts: int, seed: int, /
) -> Integers: ...
def edge_products(graph: Sparse, x: Matrix, /) -> Dense: ...
def refine_labels(
    graph: Sparse, lengths: Dense, labels: Dense, cycles: int, seed: int, /
) -> Integers: ...
