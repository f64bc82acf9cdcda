import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

import eqsat

EXAMPLES = Path(__file__).parents[2] / "examples"
GOOD = [EXAMPLES / "bias_add.mlir", (EXAMPLES / "transposes.mlir").read_text(), EXAMPLES / "requantize.mlir"]


@contextmanager
def dask_cluster():
    from distributed import Client, LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client.get_executor()


@pytest.mark.parametrize(
    "executor",
    [
        nullcontext,
        lambda: ThreadPoolExecutor(4),
        lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")),
        dask_cluster,
    ],
    ids=["serial", "threads", "processes", "dask"],
)
def test_results_come_in_order_and_survive_bad_programs(executor):
    with executor() as running:
        first, garbled, second, missing, third = eqsat.optimize_many(
            [GOOD[0], "not MLIR", eqsat.parse(GOOD[1]), Path("missing.mlir"), GOOD[2]], executor=running
        )
    assert [first.mlir, second.mlir, third.mlir] == [eqsat.optimize(each).mlir for each in GOOD]
    assert str(garbled).startswith("<input 1>:1:")
    assert str(missing).startswith("missing.mlir: No such file")
    assert third.assumptions
    assert "block_scaled_round_trip" in third.explain()


def test_many_threads_agree():
    with ThreadPoolExecutor(6) as threads:
        outputs = list(threads.map(lambda source: eqsat.optimize(source).mlir, GOOD * 4))
    assert outputs == outputs[:3] * 4
