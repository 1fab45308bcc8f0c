"""Ten noisy subspaces in a file of 4 GB, as a memory map and on Dask: python -m bench.on_disk

The file has just been written, so it is in the system's cache if that has room.
"""

import os
import signal
import tempfile
import threading
from pathlib import Path

import dask
import dask.array as da
import numpy as np
from bench.measure import (
    accuracy,
    in_new_process,
    timed,
)
from bench.report import header, row
from distributed import Client, LocalCluster
from tests.references.memory import peak_gigabytes

from subspan import SubspaceClustering
from subspan.datasets import make_subspaces

ROWS_ON_DISK, PIECE = 20_000_000, 500_000


def write_rows(path):
    """Each piece is the same points of ten subspaces, under noise of its own."""
    clean, y = make_subspaces(PIECE, 50, 10, 5, random_state=0)
    rng = np.random.default_rng(0)
    with open(path, "wb") as file:
        for _ in range(ROWS_ON_DISK // PIECE):
            (clean.astype("f4") + 0.03 * rng.standard_normal(clean.shape, "f4")).tofile(file)
    return y


def fit_from_disk(path):
    X = np.memmap(path, np.float32, "r").reshape(-1, 50)
    seconds, model = timed(lambda: SubspaceClustering(10, random_state=0).fit(X))
    return seconds, model.labels_, peak_gigabytes()


def read_piece(path, index):
    return np.fromfile(path, np.float32, 50 * PIECE, offset=200 * PIECE * index).reshape(-1, 50)


def main():
    header("20,000,000 x 50 in float32", "How", "Seconds", "Accuracy", "GB", "Labels that differ")
    with tempfile.TemporaryDirectory() as folder:
        y = np.tile(write_rows(path := Path(folder, "rows")), ROWS_ON_DISK // PIECE)
        seconds, labels, gigabytes = in_new_process(fit_from_disk, path)
        row("Memory map", f"{seconds:.1f}", f"{accuracy(y, labels):.2f}", f"{gigabytes:.2f}", "")
        pieces = [dask.delayed(read_piece)(path, i) for i in range(ROWS_ON_DISK // PIECE)]
        X = da.concatenate([da.from_delayed(piece, (PIECE, 50), "f4") for piece in pieces])
        options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
        with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
            fitting, model = timed(lambda: SubspaceClustering(10, random_state=0).fit(X))
            for title in "Two Dask workers", "One of them killed":
                if "killed" in title:
                    victim = next(iter(client.run(os.getpid).values()))
                    threading.Timer(1.5, os.kill, (victim, signal.SIGKILL)).start()
                seconds, found = timed(model.labels_.compute)
                row(title, f"{fitting + seconds:.1f}", "", "", np.count_nonzero(found != labels))


if __name__ == "__main__":
    main()
