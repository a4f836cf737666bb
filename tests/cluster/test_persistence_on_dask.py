from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from isorips import persistence
from isorips._io import _parquet
from isorips.distributed import _clouds, persistence_bag, persistence_files
from isorips.distributed._clouds import CloudTable

pd = pytest.importorskip("pandas")
bag = pytest.importorskip("dask.bag")

RNG = np.random.default_rng(0)
CLOUDS = [RNG.normal(size=(n, 3)) for n in RNG.integers(1, 25, 30)]


def long_table(numbers):
    frames = [pd.DataFrame(CLOUDS[i], columns=list("xyz")).assign(cloud=i) for i in numbers]
    return pd.concat(frames, ignore_index=True)


def expected_bars(clouds, maxdim=1, **options):
    return [
        [i, dimension, *bar]
        for i, cloud in enumerate(clouds)
        for dimension, bars in enumerate(persistence(cloud, maxdim, **options).diagrams)
        for bar in bars.tolist()
    ]


def read_bars(paths):
    rows = [line for path in paths for line in path.read_text().splitlines()[1:]]
    return [list(map(float, row.split("\t"))) for row in rows]


def test_a_distance_matrix_is_taken_for_points_only_on_request(command):
    Path("in/1.csv").write_text("cloud,x,y,z\n0,0,3,4\n0,3,0,5\n0,4,5,0\n")
    assert "--format point-cloud" in command("barcode in --by cloud -o out @", 1)
    command("barcode in --by cloud --format point-cloud -o out @")
    points = np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0]])
    assert read_bars(Path("out").glob("part-*")) == expected_bars([points], metric="euclidean")


def test_the_command_gives_each_clouds_bars_and_resumes(command):
    long_table(range(10)).to_csv("in/1.csv")  # with the index that pandas writes
    long_table(range(10, 20)).to_csv("in/2.csv.gz", sep=";", decimal=",", index=False)
    long_table(range(20, 30)).to_parquet("in/3.parquet", row_group_size=50)
    line = "barcode in --by cloud --dim 2 --threshold 2.5 --partition-rows 40 -o out @"
    command(line)
    parts = sorted(Path("out").glob("part-*.tsv"))
    assert len(parts) > 6
    parts[2].unlink()
    assert f"Wrote 1 of {len(parts)} parts" in command(line)
    assert read_bars(parts) == expected_bars(CLOUDS, 2, threshold=2.5)
    assert "changed: threshold" in command(line.replace("2.5", "3"), 1)
    assert "need --scheduler" in command("barcode in/1.csv --by cloud", 2)


def test_a_list_column_keeps_its_precision(client):
    table = long_table(range(30))
    table["vector"] = list(table[list("xyz")].to_numpy(np.float32))
    table[["cloud", "vector"]].assign(label="a").to_parquet("in/a.parquet")
    with pytest.warns(UserWarning, match="left out the column 'label'"):
        persistence_files(
            "in", "out", by="cloud", metric="cosine", partition_rows=99, client=client
        )
    found = pd.read_parquet("out")
    assert found["cloud"].dtype == np.int64
    singles = [cloud.astype(np.float32) for cloud in CLOUDS]
    assert found.to_numpy().tolist() == expected_bars(singles, metric="cosine")


@pytest.mark.parametrize("index", [["time"], ["time", "run"], ["cloud", "time"]])
def test_a_pandas_index_is_no_coordinate(index):
    table = long_table(range(3))
    table = table.assign(**{name: table.index**2 for name in index if name != "cloud"})
    table.set_index(index).to_parquet("a.parquet")
    reader, kept = CloudTable("cloud", None, True, "utf-8").open("a.parquet")
    assert [reader.columns[i] for i in kept] == ["x", "y", "z"]


def test_row_numbers_that_r_saved_twice_are_asked_about():
    Path("a.csv").write_text('"","X","cloud","V1"\n"1",1,"a",0.5\n')
    with pytest.raises(ValueError, match="'X' may be row numbers"):
        CloudTable("cloud", None, True, "utf-8").open("a.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_cloud_may_span_the_blocks_that_are_read(monkeypatch, name):
    monkeypatch.setattr(_clouds, "_ROWS", 7)
    monkeypatch.setattr(_parquet, "_ROWS", 7)
    getattr(long_table(range(30)), f"to_{name[2:]}")(name, index=False)
    table = CloudTable("cloud", None, True, "utf-8")
    groups = table.clouds(*table.open(name), None)
    found = [cloud for group in groups for cloud in np.split(group.values, group.offsets[1:-1])]
    for ours, cloud in zip(found, CLOUDS, strict=True):
        assert_array_equal(ours, cloud)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,1,1\nc,2,2\nb,3,3", r"2\.csv, line 4: the cloud 'b' also stands in \S*2\.csv, line 2"),
        ("a,1,1", r"2\.csv, line 2: the cloud 'a' also stands in \S*1\.csv, line 2"),
        ("b,1,1\nb,,1", r"2\.csv, line 3: x is missing"),
        ("b,1,1\nb,1,inf", r"2\.csv, line 3: y is missing or not finite"),
        ("b,1,1\nb,1,far", r"2\.csv, line 3: the y 'far' is not a number"),
        ("b,1,1\n,1,2", r"2\.csv, line 3: no cloud"),
    ],
)
def test_a_bad_cloud_names_its_file_and_line(client, rows, message):
    Path("in/1.csv").write_text("cloud,x,y\na,0,0\na,0,1\n")
    Path("in/2.csv").write_text(f"cloud,x,y\n{rows}\n")
    with pytest.raises(ValueError, match=message):
        persistence_files("in", "out", by="cloud", client=client)
    assert not Path("out").exists()


def test_a_clouds_name_stays_text(client):
    Path("in/1.csv").write_text("cloud,x\n=1+1,0\n")
    report = persistence_files("in", "out", by="cloud", client=client)
    assert report.files[0].read_text() == "cloud\tdimension\tbirth\tdeath\n'=1+1\t0\t0.0\tinf\n"


def test_a_bag_of_clouds(client):
    clouds = bag.from_sequence(CLOUDS, npartitions=4)
    found = persistence_bag(clouds, 2, coeff=3).compute(scheduler=client)
    for ours, cloud in zip(found, CLOUDS, strict=True):
        for bars, own in zip(ours.diagrams, persistence(cloud, 2, coeff=3).diagrams, strict=True):
            assert_array_equal(bars, own)
    with pytest.raises(ValueError, match="prime"):
        persistence_bag(clouds, coeff=4)
