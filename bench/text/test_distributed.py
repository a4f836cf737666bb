"""A local Dask cluster, of one worker process a core, beside one process on the same files."""

import shutil
from itertools import cycle, islice

import numpy as np
import pytest
from click.testing import CliRunner

from isorips import persistence_batch
from isorips._running import thread_count
from isorips.cli import main
from isorips.distributed import persistence_files
from isorips.text._jobs.pair_files import PairFile
from local_cluster import local_client

PAIRS = 200_000
CLOUDS, POINTS = 10_000, 100
CONTENDERS = ["isorips on Dask", "one process"]


@pytest.fixture(scope="module")
def client():
    with local_client(workers=thread_count(None), threads=1) as client:
        yield client


def rows_a_part(rows):
    return rows // (4 * thread_count(None))


def fresh(folder):
    """A setup, without which every later round would only resume."""
    return lambda: shutil.rmtree(folder, ignore_errors=True)


@pytest.mark.parametrize("contender", CONTENDERS)
def test_scoring_files(benchmark, client, data_dir, tmp_path, contender):
    """The command, from TSV to TSV. Loading the vectors counts; starting the cluster does not."""
    news = PairFile([data_dir / "text/parallel-wmt-news/en-de.tsv.gz"], source="en", target="de")
    pairs = [pair for batch in news for pair in zip(batch.sources, batch.targets, strict=True)]
    table, folder, single = (tmp_path / name for name in ("pairs.tsv", "parts", "scores.tsv"))
    with table.open("w", encoding="utf-8") as file:
        file.writelines(f"{a}\t{b}\n" for a, b in islice(cycle(pairs), PAIRS))
    en, de = (data_dir / f"text/vectors/{code}.npz" for code in ("en", "de"))
    common = ["score", table, "--no-header", "--source-vectors", en, "--target-vectors", de]
    cluster = ["--scheduler", client.scheduler.address, "--partition-rows", rows_a_part(PAIRS)]

    def run(*more):
        result = CliRunner().invoke(main, [*map(str, [*common, *more])], catch_exceptions=False)
        assert f"of {PAIRS:,} pairs" in result.output

    benchmark.group = f"TSV to TSV, {PAIRS} news pairs"
    if contender == "one process":
        benchmark.pedantic(run, ("-o", single), rounds=2)
        return
    benchmark.pedantic(lambda: run("-o", folder, *cluster), setup=fresh(folder), rounds=2)
    run("-o", single)
    rows = [path.read_bytes().partition(b"\n")[2] for path in sorted(folder.glob("part-*"))]
    assert b"".join(rows) == single.read_bytes().partition(b"\n")[2]


@pytest.mark.parametrize("contender", CONTENDERS)
def test_persistence_files(benchmark, client, tmp_path, contender):
    """From Parquet to Parquet. The one process holds the whole table in memory."""
    pd = pytest.importorskip("pandas")
    points = np.random.default_rng(0).random((CLOUDS * POINTS, 3))
    table, folder = tmp_path / "clouds.parquet", tmp_path / "bars"
    frame = pd.DataFrame(points, columns=list("xyz")).assign(cloud=np.arange(len(points)) // POINTS)
    frame.to_parquet(table, row_group_size=rows_a_part(len(points)))

    def on_dask():
        rows = rows_a_part(len(points))
        persistence_files(table, folder, by="cloud", client=client, partition_rows=rows)

    def one_process():
        read = pd.read_parquet(table)
        offsets = np.flatnonzero(np.diff(read["cloud"], prepend=-1, append=-1))
        batch = persistence_batch(read[list("xyz")].to_numpy(), offsets=offsets)
        folder.mkdir()
        for dimension, (bars, own) in enumerate(zip(batch.diagrams, batch.offsets, strict=True)):
            columns = {"cloud": np.repeat(np.arange(CLOUDS), np.diff(own)), "dimension": dimension}
            columns |= {"birth": bars[:, 0], "death": bars[:, 1]}
            pd.DataFrame(columns).to_parquet(folder / f"{dimension}.parquet")

    benchmark.group = f"Parquet to Parquet, {CLOUDS} clouds of {POINTS} points"
    run = one_process if contender == "one process" else on_dask
    benchmark.pedantic(run, setup=fresh(folder), rounds=2)
    loops = pd.read_parquet(folder).query("dimension == 1")[["birth", "death"]]
    expected = persistence_batch(points.reshape(CLOUDS, POINTS, 3)).diagrams[1]
    np.testing.assert_array_equal(loops, expected)
