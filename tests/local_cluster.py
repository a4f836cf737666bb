"""A real Dask cluster of worker processes, which listens only on loopback."""

from contextlib import contextmanager

import pytest


@contextmanager
def local_client(workers, threads):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",  # the scheduler's health page, which is always served
            scheduler_kwargs={"dashboard": False},
            silence_logs=100,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client
