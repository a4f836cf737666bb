import gzip
import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import cdist, pdist

from isorips.cli import main

pytestmark = pytest.mark.filterwarnings("default::UserWarning")

# The corners of a 1.5-by-2 rectangle, which each of the files below holds.
POINTS = np.array([[0.5, 1], [2, 1], [2, 3], [0.5, 3]])
MATRIX = cdist(POINTS, POINTS)
BARS = [[[0, 1.5], [0, 1.5], [0, 2], [0, None]], [[2, 2.5]]]
CSV = "0.5,1\n2,1\n2,3\n0.5,3\n"
FULL = "0,1.5,2.5,2\n1.5,0,2,2.5\n2.5,2,0,1.5\n2,2.5,1.5,0\n"


def labelled(text, labels):
    return "".join(f"{a},{b}\n" for a, b in zip(labels, text.splitlines(), strict=True))


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def run(data, arguments="", status=0):
    Path("in").write_bytes(data if isinstance(data, bytes) else data.encode())
    result = CliRunner().invoke(main, f"barcode in {arguments}", catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


FILES = [
    (CSV, ""),
    ("\ufeffx,y\r\n" + CSV.replace("\n", ",\r\n,,\r\n"), ""),
    (CSV.replace(",", "  ").replace("\n", "\r"), "--format point-cloud"),
    ("sep=;\nSurvey 2024\n\nx;y\n" + CSV.replace(",", ";").replace(".", ","), ""),
    ('"x","y"\n"0,5","1"\n"2","1"\n"2","3"\n"0,5","3"\nSource: a survey\n', ""),
    ("Run,5\nx,y,kind\n" + CSV.replace("\n", ",oak\n") + "x,y,kind\n", ""),
    ("# id x y\n" + labelled(CSV, "7381").replace(",", " "), ""),
    (",0,1\n" + labelled(CSV, "0123"), ""),
    ("0,1\n" + CSV, "--header"),
    ('"x" "y"\n' + labelled(CSV, ['"1"', '"2"', '"3"', '"4"']).replace(",", " "), ""),
    ("site,x,y\n" + labelled(CSV, ["New York", "b", "c", "d"]) + "Total,5,8\n", ""),
    ("t,x,y\n" + labelled(CSV, "9475"), "--columns X,3"),
    ("1,000.5\t-1\n1,002\t\N{MINUS SIGN}1\n1,002\t1\n1,000.5\t1\n", ""),
    ("0,500;1\n2;1\n2;3\n0,500;3\n", "--decimal ,"),
    (CSV.encode("utf-16"), "--encoding utf-16"),
    (gzip.compress(CSV.encode()), ""),
    (npy(POINTS.astype(">f4")), ""),
    (FULL, ""),
    (FULL, "--format lower-distance"),
    (FULL.replace("0", ""), ""),
    (FULL.replace("0", "-"), "--format distance"),
    (",a,b,c,d\n" + labelled(FULL, "abcd"), ""),
    (",0,1,2,3\n" + labelled(FULL, "0123"), ""),
    (",7,3,8,5\n" + labelled(FULL, "7385"), ""),
    ("site,1,2,3,4\n" + labelled(FULL, "1234"), ""),
    ("site,7,3,8,5\n" + labelled(FULL, "7385"), ""),
    (",b,a,c,d\na,1.5,0,2.5,2\nb,0,1.5,2,2.5\nc,2,2.5,0,1.5\nd,2.5,2,1.5,0\n", ""),
    ("d,c,b,a,\n2,2.5,1.5,0,a\n2.5,2,0,1.5,b\n1.5,0,2,2.5,c\n0,1.5,2.5,2,d\n", ""),
    ("0,1,2,3\n" + FULL, ""),
    (labelled(FULL, "1234"), ""),
    ("\n1.5\n2.5,2\n2,2.5,1.5\n", ""),
    ("0,,,\n1.5,0,,\n2.5,2,0,\n2,2.5,1.5,0\n", ""),
    (",a,b,c,d\na,,,,\nb,1.5,,,\nc,2.5,2,,\nd,2,2.5,1.5,\n", ""),
    ("1.5 2.5\n2 2 2.5 1.5", "--format lower-distance"),
    ("1.5,2.5,2\n2,2.5\n1.5\n", "--format upper-distance"),
    (",1.5,2.5,2\n,,2,2.5\n,,,1.5\n", ""),
    ("0,1.5,2.5,2\n,0,2,2.5\n,,0,1.5\n,,,0\n", ""),
    ("0 1 1.5\n2 1 2\n2 3 1.5\n0 3 2\n0 2 2.5\n", "--format sparse"),
    (npy(MATRIX), ""),
    (npy(pdist(POINTS)), "--format distance"),
    (MATRIX[np.tril_indices(4, -1)].astype("<f4").tobytes(), "--format binary"),
    (struct.pack("<3q", 8067171840, 7, 4) + MATRIX.astype("<f8").tobytes(), ""),
]


@pytest.mark.parametrize(("data", "arguments"), FILES, ids=range(len(FILES)))
def test_every_layout_gives_the_same_bars(data, arguments):
    run(data, f"{arguments} -o out.json")
    assert json.loads(Path("out.json").read_text()) == {"version": 1, "diagrams": BARS}


REFUSED = [
    ("", "", "no numbers"),
    ("x,y\n", "", "no numbers"),
    (CSV + "7\n" + CSV, "", "line 5: this row has 1 numbers, where 2"),
    (CSV + "7,\n", "--format point-cloud", "line 5"),
    (",7.5\n" + CSV, "", "line 1"),
    (CSV + "NA,NA\n", "", "line 5: 'NA' is not a number"),
    (CSV + "nan,1\n", "", "line 5: 'nan'"),
    ("#DIV/0!,1\n" + CSV, "", "line 1"),
    ("1.2x,1\n" + CSV, "", "line 1: '1.2x'"),
    (CSV + "inf,1\n", "", "infinite"),
    ("0,1\n" + CSV, "", "--header or --no-header"),
    ("1,500;2\n3;4\n5;6\n", "", "line 1: '1,500' has a comma"),
    ("0 1 1.5\n1 2 2\n0 2 2\n2 3 1\n", "", "or sparse"),
    ("1 2\n3 4\n", "", "ambiguous"),
    ("1 2 3", "", "ambiguous"),
    (FULL[:-12], "", "3 rows and 4 columns"),
    (FULL.replace("2\n", "9\n", 1), "", "not symmetric"),
    ("1\n2,3\n4,5\n", "--format lower-distance", "do not fill a triangle"),
    ("1\n2,3\n4,5,6\n", "--format upper-distance", "laid out as lower-distance"),
    ("0 1 1\n0.5 1 1\n", "--format sparse", "line 2"),
    (CSV, "--columns z", "no column is named"),
    (CSV.encode("utf-16"), "", "encoding"),
    (gzip.compress(CSV.encode())[:-9], "", "damaged gzip"),
    (npy(np.array([{}])), "", "not a .npy file"),
    (npy(POINTS)[:-8], "", "not a .npy file"),
    (struct.pack("<3q", 8067171840, 7, 2**40), "", "cannot have"),
    (b"abcde", "--format binary", "whole number"),
]


@pytest.mark.parametrize(("data", "arguments", "message"), REFUSED, ids=range(len(REFUSED)))
def test_refusals_name_the_cause_and_write_nothing(data, arguments, message):
    assert message in run(data, f"{arguments} -o out.csv", status=1)
    assert [path.name for path in Path().iterdir()] == ["in"]


@pytest.mark.parametrize("arguments", ["-o in", "--modulus 4", "--plot a.txt", "--ratio nan"])
def test_bad_options(arguments):
    run(CSV, arguments, status=2)
    assert Path("in").read_text() == CSV


def test_ripsers_layout_from_standard_input():
    result = CliRunner().invoke(main, "barcode --threshold 2", input=CSV)
    assert result.output == (
        "point cloud with 4 points in dimension 2\n"
        "persistence intervals in dim 0:\n [0,1.5)\n [0,1.5)\n [0,2)\n [0, )\n"
        "persistence intervals in dim 1:\n [2, )\n"
    )


@pytest.mark.parametrize(("ratio", "loop"), [(1.24, "1,2.0,2.5\n"), (1.25, "")])
def test_csv_and_ratio(ratio, loop):
    run(CSV, f"--ratio {ratio} -o out.csv")
    parts = "0,0.0,1.5\n0,0.0,1.5\n0,0.0,2.0\n0,0.0,inf\n"
    assert Path("out.csv").read_text() == f"dimension,birth,death\n{parts}{loop}"


def test_plot():
    pytest.importorskip("matplotlib", reason="Matplotlib is not installed")
    run(CSV, "--plot bars.png")
    assert Path("bars.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("suffix", ["csv", "dipha", "lower_distance_matrix"])
def test_the_projective_plane(data_dir, suffix):
    data = (data_dir / f"rips/formats/projective_plane.{suffix}").read_bytes()
    assert run(data, "--dim 2").count(" [1,2)") == 2
    assert " [1,2)" not in run(data, "--dim 2 --modulus 3")
