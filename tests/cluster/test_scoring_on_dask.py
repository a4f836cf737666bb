import csv
import gzip
import json
import os
import shutil
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import pearsonr

from isorips._io import TableReader, _decoding
from isorips.distributed import _parts, _runs, score_files, score_frame
from isorips.distributed._folder import Folder
from isorips.text import Combination, Embeddings, score_pairs

pd = pytest.importorskip("pandas")
dd = pytest.importorskip("dask.dataframe")
HEADER = ["source", "target", "z"]


def make_rows(count, seed=0):
    """With unknown words, quotation marks, and cells whose later lines look like rows."""
    rng = np.random.default_rng(seed)
    words = [*"abcdefghü", "unknown", '"a', "b\nc", "=d", "e,f,g\nh"]
    sides = [[" ".join(rng.choice(words, rng.integers(1, 9))) for _ in range(count)] for _ in "st"]
    return list(zip(*sides, rng.normal(size=count).round(4).tolist(), strict=True))


def save(path, rows, header=HEADER, encoding="utf-8", **dialect):
    dialect = {"delimiter": "," if ".csv" in path else "\t"} | dialect
    with (gzip.open if path.endswith(".gz") else open)(
        path, "wt", encoding=encoding, newline=""
    ) as file:
        csv.writer(file, **dialect).writerows([header, *rows])


def joined(folder):
    """The parts as one table."""
    parts = [path.read_bytes().partition(b"\n") for path in sorted(Path(folder).glob("part-*"))]
    assert len({header for header, _, _ in parts}) == 1
    return b"".join([parts[0][0], b"\n", *(rows for _, _, rows in parts)])


def alone(rows, *methods, **options):
    table = Embeddings.load("v.npz")
    sources, targets, *_ = zip(*rows, strict=True)
    return score_pairs(sources, targets, table, table, methods, **options)


@pytest.fixture
def run(client):
    def run(inputs="in", output="out", vectors="v.npz", methods="opd0", **options):
        options = {"partition_rows": 10, "client": client} | options
        return score_files(inputs, output, vectors, vectors, methods, **options)

    return run


def test_parts_and_report_equal_those_of_one_process(command):
    rows = make_rows(150)
    save("all.tsv", [*rows[:70], [], HEADER, *rows[70:]])
    save("in/p2.tsv", [*rows[:20], [], HEADER, *rows[20:60]])
    save("in/p10.csv.gz", [row[::-1] for row in rows[60:120]], HEADER[::-1])
    save("in/p11.tsv", [])
    pd.DataFrame(rows[120:], columns=HEADER).to_parquet("in/p12", row_group_size=7)
    Path("in/_metadata").write_text("no data")
    options = "--gold z --fit opd0,isdm --source-stopwords en --save-combination"
    expected = command(f"score all.tsv -o one.tsv {options} one.json")
    report = command(f"score in -o out @ --partition-rows 20 {options} many.json")
    assert report == "Wrote 9 of 9 parts.\n" + expected
    assert joined("out") == Path("one.tsv").read_bytes()
    one, many = Combination.load("one.json"), Combination.load("many.json")
    for ours, theirs in zip(astuple(many), astuple(one), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-9)
    again = command(f"score in -o out @ {options} many.json")
    assert again == "Wrote 0 of 9 parts; 9 were there already.\n" + expected


def test_parquet_keeps_its_types_on_a_cluster_and_off_it(run, command):
    rows = make_rows(45)
    rows[3] = (None, "a", 1.0)
    frame = pd.DataFrame(rows, columns=HEADER).assign(id=range(45), tags=[[1, 2]] * 45)
    frame.to_parquet("in/a.parquet", row_group_size=16)
    report = run(gold="z")
    command("score in/a.parquet -m opd0 --gold z -o one.parquet")
    expected = alone(rows, "opd0")
    for found in pd.read_parquet("out"), pd.read_parquet("one.parquet"):
        assert_array_equal(found["opd0"], expected["opd0"])
        pd.testing.assert_frame_equal(found[frame.columns], pd.read_parquet("in/a.parquet"))
    assert (len(report.files), report.pairs, report.empty) == (5, 45, expected.empty)
    assert report.source_coverage == expected.source_coverage
    scored = np.isfinite(expected["opd0"])
    r = pearsonr(-expected["opd0"][scored], frame["z"][scored])[0]
    assert report.correlations["opd0"].r == pytest.approx(r)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.tsv", {}),
        ("a.csv", {"encoding": "utf-8-sig"}),
        ("a.csv.gz", {"lineterminator": "\n"}),
        ("a.tsv", {"encoding": "utf-16"}),
        ("a.csv", {"encoding": "cp1252", "delimiter": ";"}),
        ("a.tsv", {"lineterminator": "\r"}),
    ],
)
def test_a_file_cut_anywhere_gives_the_same_rows(monkeypatch, name, saved):
    monkeypatch.setattr(_parts, "_BLOCK", 100)
    monkeypatch.setattr(_decoding, "BLOCK", 100)
    rows = make_rows(200)
    if saved.get("lineterminator") == "\r":
        rows = [(s.replace("\n", " "), t.replace("\n", " "), z) for s, t, z in rows]
    save(name, rows, **saved)
    encoding = saved.get("encoding", "utf-8").removesuffix("-sig")

    def reader():
        return TableReader(name, [HEADER], encoding=encoding)

    whole = list(reader())
    parts = _parts.cut(0, reader(), [line for line, _ in whole[1:]], encoding)
    assert [row for part in parts for row in _parts.rows_of(reader(), part, encoding)] == whole
    seeks = not (".gz" in name or encoding == "utf-16" or saved.get("lineterminator") == "\r")
    assert len(whole) == 200
    assert len(parts) == (200 if seeks else 29)
    if seeks:
        assert all(part.first - part.lines_before < 30 for part in parts)


def test_a_wildcard_enters_no_hidden_folder(tmp_path):
    top = tmp_path / "_work"
    for name in "a.tsv", "_y=1/b.tsv", "_temporary/0/a.tsv", "x/_temporary/c.tsv", "x/.old/d.tsv":
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()

    def found(pattern):
        sources = _parts.find_sources(top / pattern, tmp_path / "out")
        return {os.path.relpath(source.path, top) for source in sources}

    assert found("**/*.tsv") == found("**") == found("") == {"a.tsv", "_y=1/b.tsv"}
    assert found("_temp*/*/*.tsv") == {"_temporary/0/a.tsv"}


def test_a_decimal_comma_is_settled_by_the_whole_file(run):
    save("in/a.tsv", [("a b", "b c", "0,5"), ("a c", "a b c", "1,250")])
    assert run(gold="z", partition_rows=1).pairs == 2


def test_a_killed_worker_changes_nothing(run, client, command):
    save("in/a.tsv", make_rows(60))
    command("score in/a.tsv -m opd0 -o one.tsv")
    flag = os.path.abspath("killed")

    def arm():
        """The first part to be written is flushed to its draft, and then its worker dies."""
        import os
        import signal

        from isorips.text._jobs.score_tables import ScoreTable

        write = ScoreTable.write

        def dying(self, file, *arguments, **options):
            summary = write(self, file, *arguments, **options)
            file.flush()
            try:
                os.link(os.readlink(f"/proc/self/fd/{file.fileno()}"), flag)
            except FileExistsError:
                return summary
            os.kill(os.getpid(), signal.SIGKILL)

        ScoreTable.write, ScoreTable.original = dying, write

    def disarm():
        from isorips.text._jobs.score_tables import ScoreTable

        ScoreTable.write = getattr(ScoreTable, "original", ScoreTable.write)

    before = set(client.run(os.getpid).values())
    client.run(arm)
    try:
        report = run()
    finally:
        client.wait_for_workers(2, timeout=60)
        client.run(disarm)
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert Path(flag).read_text(encoding="utf-8").startswith("opd0\t")
    assert os.stat(flag).st_nlink == 1  # the draft has been cleared away
    assert report.pairs == 60
    assert joined("out") == Path("one.tsv").read_bytes()


def test_a_second_run_computes_only_what_is_missing(run):
    save("in/a.tsv", make_rows(50))
    first = run(gold="z")
    whole = joined("out")
    first.files[1].unlink()
    next(Path("out/_isorips").glob("*/00003.json")).unlink()  # killed just after the rename
    Path("out/.isorips-0123456789ab.part").write_text("half a part")
    Path("out/notes.txt").write_text("mine")
    stamps = {p: p.stat().st_mtime_ns for p in Path("out").rglob("*") if p.is_file()}
    steps = []
    second = run(gold="z", partition_rows=7, progress=lambda *step: steps.append(step))
    assert (second.computed, steps) == (2, [(4, 5), (5, 5)])
    changed = {
        p.name for p, then in stamps.items() if not p.exists() or p.stat().st_mtime_ns != then
    }
    assert changed == {"part-00003.tsv", "00001.json", ".isorips-0123456789ab.part", "_SUCCESS"}
    assert joined("out") == whole
    assert str(second).splitlines()[1:] == str(first).splitlines()[1:]


def test_parts_of_two_versions_are_never_mixed(run):
    save("in/a.tsv", make_rows(5))
    part = run().files[0]
    path = Path("out/_isorips/manifest.json")
    manifest = json.loads(path.read_text())
    manifest["job"]["isorips"] = "0.0.1"
    path.write_text(json.dumps(manifest))
    assert run().computed == 0
    part.unlink()
    with pytest.raises(ValueError, match=r"begun by isorips 0\.0\.1"):
        run()


def test_another_job_is_never_mixed_in(run):
    save("in/a.tsv", make_rows(5))
    part = run().files[0]
    written = part.read_bytes()
    table = Embeddings.load("v.npz")
    combination = Combination({"opd0": 1}, {"opd0": 0}, {"opd0": 1})
    for changed, options in {
        "methods": {"methods": "opd1"},
        "source vectors": {"vectors": Embeddings(table.words, table.vectors[::-1])},
        "target stop words": {"stopwords": (None, ["a"])},
        "metric": {"metric": "cosine"},
        "raw_positions": {"raw_positions": True},
        "sequence_edges": {"sequence_edges": True},
        "combination": {"combination": combination},
        "source": {"source": "target"},
        "gold": {"gold": "z"},
        "keep": {"keep": []},
        "format": {"format": "parquet"},
    }.items():
        with pytest.raises(ValueError, match=f"another job .changed: {changed}"):
            run(**options)
    assert run(vectors=table, n_jobs=2, metric="euclidean").computed == 0
    save("in/b.tsv", make_rows(5))
    with pytest.raises(ValueError, match=r"changed: \S*b.tsv\)"):
        run()
    os.utime("in/a.tsv", ns=(0, 0))
    with pytest.raises(ValueError, match=r"changed: \S*a.tsv\)"):
        run("in/a.tsv")
    manifest = Path("out/_isorips/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 2}))
    with pytest.raises(ValueError, match="not a manifest of version 1"):
        run()
    assert part.read_bytes() == written


def test_the_users_files_are_left_alone(run):
    save("in/a.tsv", make_rows(5))
    Path("mine").mkdir()
    Path("mine/part-00000.tsv").write_text("mine")
    for inputs, output, message in [
        ("in", "mine", "not empty"),
        ("in", "v.npz", "is a file"),
        ("in", "in/out", "inside the input"),
        ("in/*.tsv", "in", "lies in the output"),
        (["in", "in/a.tsv"], "out", "twice"),
        ("none/*.tsv", "out", "found no file"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(inputs, output)
    assert os.listdir("mine") == ["part-00000.tsv"]
    run().files[0].write_text("edited")
    with pytest.raises(ValueError, match="has changed since it was written"):
        run()
    assert Path("out/part-00000.tsv").read_text() == "edited"


def test_a_task_that_outlives_its_run_writes_nothing(run):
    save("in/a.tsv", make_rows(5))
    run()
    token = json.loads(Path("out/_isorips/manifest.json").read_text())["token"]
    shutil.rmtree("out")
    written = run(methods="isdm").files[0].read_bytes()
    with pytest.raises(ValueError, match="cannot find"):
        Folder(Path("out"), token, "tsv", 1).write(0, lambda file: file.write("stale"))
    assert joined("out") == written


def test_an_input_that_changes_during_the_run_is_refused(run, monkeypatch):
    save("in/a.tsv", make_rows(5))
    monkeypatch.setattr(Folder, "record", lambda *_: save("in/a.tsv", make_rows(6)))
    with pytest.raises(ValueError, match="has changed since the run began"):
        run()
    assert os.listdir("out") == ["_isorips"]


def test_bad_input_is_named_before_anything_is_written(command):
    rows = [("a b", "b c", 1)] * 30
    save("in/a.tsv", rows)
    for row, message in [
        (("a", "b", 1, 2), "b.tsv, line 32: 4 cells"),
        (("a", "b", "good"), "b.tsv, line 32: the gold score 'good'"),
    ]:
        save("in/b.tsv", [*rows, row])
        assert message in command("score in --gold z -o out @", 1)
    save("in/b.tsv", rows, ["source", "target", "y"])
    assert "--keep" in command("score in -o out @", 1)
    Path("in/b.tsv").unlink()
    assert "nothing" in command("score in --metric nothing -o out @", 1)
    Path("in/c.parquet").write_bytes(b"PAR1 cut short")
    assert "c.parquet: not a whole Parquet file" in command("score in -o out @", 1)
    assert "a folder to write" in command("score in @", 2)
    assert "is an input" in command(
        "score in -o out @ --weights opd0=1 --save-combination in/a.tsv", 2
    )
    assert "is a directory" in command("score in", 2)
    assert not Path("out").exists()


def test_a_run_that_met_a_long_sentence_goes_on_with_skip_long(run):
    save("in/a.tsv", [("a b", "b c", 1)] * 25 + [("a " * 1001, "b", 1)])
    with pytest.raises(ValueError, match=r"a\.tsv, line 27: a sentence has 1,001"):
        run()
    assert not Path("out/_SUCCESS").exists()
    with pytest.raises(ValueError, match="has not finished"):
        run("out", "further")
    assert run(skip_long=True).too_long == 1
    with pytest.raises(ValueError, match="give it again"):
        run()


def test_workers_map_the_vectors_once_and_tasks_do_not_carry_them(run, client, monkeypatch):
    save("in/a.tsv", make_rows(80))
    words = [*"abcdefghü", *map(str, range(5000))]
    table = Embeddings(words, np.random.default_rng(1).normal(size=(len(words), 50)))
    sizes, submit = [], client.submit

    def measuring(function, arguments, **options):
        sizes.append(len(arguments))
        return submit(function, arguments, **options)

    def maps_opened():
        from isorips.text._embeddings.static import _open_once

        return _open_once.cache_info().misses

    monkeypatch.setattr(client, "submit", measuring)
    monkeypatch.setattr(_runs, "_IN_FLIGHT", 3)
    before = client.run(maps_opened)
    assert run(vectors=table).computed == 8
    assert max(sizes) < 5000
    assert max(count - before[worker] for worker, count in client.run(maps_opened).items()) == 1
    assert len(list(Path("out").rglob("*.isovec"))) == 1
    table.save("own.isovec")
    run(output="mapped", vectors="own.isovec")
    assert not list(Path("mapped").rglob("*.isovec"))
    assert joined("mapped") == joined("out")


def test_a_task_takes_one_thread_of_ours_and_of_blas():
    from threadpoolctl import threadpool_info, threadpool_limits

    from isorips import _running
    from isorips.text._numeric import neighbours as _neighbours
    from isorips.text._scoring import pairs as _scoring

    seen = []

    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def spy(n_jobs):
        seen.append((_running.thread_count(n_jobs), blas_threads()))
        return 1

    frame = dd.from_pandas(pd.DataFrame(make_rows(4), columns=HEADER), npartitions=2)
    scored = score_frame(frame, "v.npz", "v.npz", "opd0", scratch="scratch")
    _neighbours._blas.cache_clear()  # it knows only the libraries loaded before its first call
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2, "blas"):
        _neighbours._let_other_threads_set_blas()
        patch.delenv("OMP_NUM_THREADS", raising=False)
        patch.setattr(_scoring, "thread_count", spy)
        before = blas_threads()
        scored.compute(scheduler="threads")
        assert blas_threads() == before
    assert seen == [(1, before and {1})] * 2


def test_a_data_frame_gains_columns(client):
    rows = [*make_rows(40), (None, "a", 0.5)]
    frame = pd.DataFrame(rows, columns=["en", "de", "z"], index=range(100, 141))
    combination = Combination({"opd0": 1, "z": -1}, {"opd0": 0, "z": 0}, {"opd0": 1, "z": 2})
    lazy = dd.from_pandas(frame, npartitions=4)
    lazy = lazy.map_partitions(lambda rows: rows.loc[115:])  # which leaves one empty
    options = {"source": "en", "target": "de", "combination": combination}
    scored = score_frame(lazy, "v.npz", "v.npz", "isdm", **options)
    found = client.compute(scored).result()
    assert list(found) == list(scored.columns) == ["en", "de", "z", "isdm", "opd0", "combined"]
    assert list(found.index) == list(range(115, 141))
    expected = alone(rows[15:], "isdm", combination=combination, columns={"z": frame["z"][15:]})
    for name, values in expected.items():
        assert_allclose(found[name], values, rtol=1e-12)
    with pytest.raises(ValueError, match="already has a column 'isdm'"):
        score_frame(scored, "v.npz", "v.npz", "isdm", **options)
    with pytest.raises(ValueError, match="no column is named 'source'"):
        score_frame(lazy, "v.npz", "v.npz")
