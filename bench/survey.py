"""Every stage through Python and C++: python -m bench.survey [--cpp SUBSPAN_BENCH] [--plot FILE]

Times are for the stage alone. Memory is how far it raises the process's peak. Accuracy is that of
the whole pipeline: a representation with its default affinity, or an affinity on LSR.
"""

import argparse
import json
import subprocess
from functools import partial

from bench.large_sets import planted
from bench.measure import (
    graph_accuracy,
    in_new_process,
    settle,
    timed,
)
from bench.report import header, row
from tests.references.affinities import unit
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering, affinity
from subspan import representation as methods
from subspan.datasets import make_subspaces

SHAPES = {"small": (100, 30), "tall": (3000, 60), "wide": (400, 2000)}  # As in cpp/harness.hpp.
STAGES = {
    **{
        name.lower(): getattr(methods, name)()
        for name in methods.__all__
        if name != "Representation"
    },
    "kernellsr_local": methods.KernelLSR(n_neighbors=60),
    "ssc_affine": methods.SSC(800, affine=True),
    "ssc_outliers": methods.SSC(None, 20),
    "cil2_row": methods.CIL2(form="row"),
    "scufs_l": methods.SCUFS(laplacian=True),
    "sm": affinity.SM(),
    "ssm": affinity.SSM(),
    "snn": affinity.SNN(),
    "l1share": affinity.L1Share(0.7),
    "svdm": affinity.SVDM(),
    "ipm": affinity.IPM(),
}


def measure(name, shape):
    X, y = make_subspaces(*SHAPES[shape], 5, 6, noise=0.2, shuffle=False, random_state=0)
    X, stage = unit(X), STAGES[name]
    is_affinity = hasattr(stage, "build")
    call = (
        partial(stage.build, methods.LSR().fit(X).coef_, X, 5)
        if is_affinity
        else partial(stage.fit, X)
    )
    before = peak_gigabytes()
    seconds, result = timed(call)
    memory = peak_gigabytes() - before
    if seconds < 0.3:
        settle()
        seconds, result = timed(call, 3 if seconds > 0.05 else 20)
    graph = result if is_affinity else stage.default_affinity().build(stage.compact_coef_, X, 5)
    return seconds, memory, graph_accuracy(y, graph)


def run_cpp(program):
    options = ["--benchmark_format=json", "--benchmark_min_time=0.1"]
    runs = json.loads(subprocess.check_output([program, *options]))["benchmarks"]
    return {run["name"].removesuffix("/real_time"): run for run in runs}


def print_kernels(cpp):
    header("Kernels in float64", "Kernel", "Rate", "Share of the limit")
    for kind, limit, symbol in ("flops", "gemm", "GFLOP/s"), ("bytes", "copy", "GB/s"):
        prefix = f"kernel/{kind}/"
        for name, run in cpp.items():
            if name.startswith(prefix):
                share = run["rate"] / cpp[prefix + limit]["rate"]
                row(name.removeprefix(prefix), f"{run['rate'] / 1e9:.0f} {symbol}", f"{share:.0%}")


def plot_scaling(path):
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6, 4), layout="constrained").subplots()
    for name, largest in ("auto", 1_000_000), ("lsr", 32_000), ("omp", 32_000), ("ensc", 32_000):
        sizes = [n for n in (500, 2000, 8000, 32_000, 128_000, 1_000_000) if n <= largest]
        stages = {"representation": name, "affinity": "auto" if name == "auto" else "ssm"}
        model = SubspaceClustering(20, **stages, random_state=0)
        data = (planted(n)[0] for n in sizes)
        axes.loglog(sizes, [timed(partial(model.fit, X))[0] for X in data], "o-", label=name)
    axes.set(
        xlabel="Samples", ylabel="Seconds for a whole fit", title="20 subspaces in 50 dimensions"
    )
    axes.legend(title="representation")
    axes.grid(alpha=0.3)
    axes.figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpp", help="the subspan_bench program")
    parser.add_argument("--plot", help="where to save the scaling plot")
    options = parser.parse_args()
    cpp = run_cpp(options.cpp) if options.cpp else {}
    columns = [f"{shape}, {n:,} x {d:,}" for shape, (n, d) in SHAPES.items()]
    header("Python ms / C++ ms, memory in MB, accuracy in %", "Stage", *columns)
    for name in STAGES:
        cells = []
        for shape in SHAPES:
            seconds, memory, score = in_new_process(measure, name, shape)
            times = [1e3 * seconds]
            if f"{name}/{shape}" in cpp:
                times.append(cpp[f"{name}/{shape}"]["real_time"])
            shown = " / ".join(f"{t:,.{1 if t < 10 else 0}f}" for t in times)
            cells.append(f"{shown}, {1e3 * memory:.0f} MB, {score:.0f}%")
        row(name, *cells)
    if cpp:
        print_kernels(cpp)
    if options.plot:
        plot_scaling(options.plot)


if __name__ == "__main__":
    main()
