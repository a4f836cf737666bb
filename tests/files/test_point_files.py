"""Points and matrices as other programs write them: each is read whole, or refused."""

import io
import re
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from scipy.sparse import coo_array, issparse
from scipy.spatial.distance import pdist, squareform

from isorips import _native, read_points

RNG = np.random.default_rng(0)
X = RNG.random((8, 3)).round(4)
D = squareform(pdist(X)).round(4)
IDS = [17, 3, 250, 41, 8, 99, 120, 64]
NAMES = ["Chad", "Cuba", "Fiji", "Iran", "Laos", "Mali", "Oman", "Peru"]
COLOURS = ["#ff0000", "#00ff00", "#123456", "red", "#abcdef", "#000000", "blue", "#e0e0e0"]
LOWER = [row[:i] for i, row in enumerate(D)]
PAIRS = [(a, b, D[i, j]) for i, a in enumerate(NAMES) for j, b in enumerate(NAMES)]


def text(rows, separator=",", top=None, side=None, end=""):
    rows = [[name, *row] for name, row in zip(side, rows, strict=True)] if side else rows
    head = [separator.join(map(str, top)) + "\n"] if top else []
    return "".join([*head, *(separator.join(map(str, row)) + end + "\n" for row in rows)])


def quoted(names):
    return [f'"{name}"' for name in names]


def matlab(**variables):
    savemat(stream := io.BytesIO(), variables)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(contents, name="in", **options):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            found = read_points(path, **options)
        data = found.data
        if issparse(data):
            data = np.maximum(data.toarray(), data.toarray().T)
        return data, found.metric, " ".join(str(warning.message) for warning in caught)

    return read


POINTS = {  # with what must be said of the rest
    "bare": (text(X), ""),
    "closing semicolons": (text(X, " ", end=";"), ""),
    "decimal commas and spaces": (text(X, " ").replace(".", ","), ""),
    "savetxt's header": (text(X, " ", ["# id", *"xyz"], IDS), "'id'"),
    "comments": (text(X, " ", end="  # point 7, of 8"), "comments that end rows"),
    "tight comments": (text(X, end="#7"), "comments that end rows"),
    "comments after a label": (text(X, "\t", end="\toak # 7\t8"), "comments that end rows"),
    "a row commented out": ("# 1,2,3\n#run 5\n" + text(X), "line 1, '# 1,2,3', and 1 more"),
    "colours": (text(X, ",", ["hex", *"rgb"], COLOURS), "'hex'"),
    "colours alone": (text(X, " ", side=COLOURS), "column 1"),
    "dates": (text(X, ",", ["day", *"abc"], [f"2020-01-0{i}" for i in range(1, 9)]), "'day'"),
    "labels between": (text([[a, "oak", b, c] for a, b, c in X]), "column 2"),
    "quoted labels": (text(X, side=quoted(f"{name}, 1" for name in NAMES)), "column 1"),
    "a title of two words": ("My points\n" + text(X, " "), "'My points'"),
    "a count": ("8\n" + text(X, " "), ""),
    "XYZ": ("8\nsome atoms\n" + text(X, " ", side="CCHHHHON"), "column 1"),
    "write.table": (text(X, " ", quoted("xyz"), quoted(IDS)), "column 1"),
    "write.table, unquoted": (text(X, "\t", ["V1", "V2", "V3"], IDS), "column 1"),
    "write.table, no header": (text(X, " ", side=quoted(IDS)), "column 1"),
    "write.table, years": (text(X, " ", quoted([2019, 2020, 2021]), quoted(IDS)), "column 1"),
    "write.csv2": (text(X, ";", quoted(["", *"abc"]), quoted(IDS)).replace(".", ","), "column 1"),
    "pandas' years": (text(X, ",", ["", 2019, 2020, 2021], NAMES), "column 1"),
    "pandas' numbers": (text(X, ",", [0, 1, 2]), "column numbers"),
    "an index saved twice": (
        text(np.c_[IDS, X], ",", ["", "Unnamed: 0", *"abc"], range(8)),
        "'Unnamed: 0'",
    ),
    "an id": (text(X, ",", ["sample_id", *"abc"], IDS), "'sample_id'"),
    "a total": (text(X, ",", ["site", *"abc"], NAMES) + "Total,1,2,3\n", "line 10"),
    "MATLAB": (matlab(X=X), ""),
}


@pytest.mark.parametrize("case", POINTS)
def test_points(read, case):
    contents, said = POINTS[case]
    data, metric, notes = read(contents)
    assert_array_equal(data, X)
    assert metric == "euclidean"
    assert said in notes if said else not notes


LABELS = ["CA ID MT NV OR UT WA WY", "a name class b mean c d total", "ZA NA BW ZM AO MZ ZW None"]
SIDES = [*map(str.split, [*LABELS, "1 2 3 4 5 6 X Y"]), IDS, list(np.arange(2, 10) / 2), COLOURS]
MATRICES = [
    *(text(D, ",", [corner, *side], side) for side in SIDES for corner in ("", "site")),
    *(text(D, " ", quoted(side), quoted(side)) for side in [*SIDES, range(1, 9)]),
    *(text(D, "\t", side, side) for side in SIDES[:5]),
    *(text(D, ",", side) for side in SIDES[:3] + SIDES[4:6]),
    *(text(D, ",", side=side) for side in SIDES[:3] + SIDES[4:]),
    *(text(LOWER, ",", ["", *side], side) for side in (NAMES, IDS)),
    text(
        [[""] * (i + 1) + list(row[i + 1 :]) for i, row in enumerate(D)], ",", ["", *NAMES], NAMES
    ),
    text(D[:, ::-1], ",", ["", *NAMES[::-1]], NAMES),
    *(
        f"{space}8\n" + text(rows, separator, side=side)
        for space, separator in [("", " "), ("    ", "  "), ("\t", "\t"), ("", "\t")]
        for rows in (D, LOWER, [row[: i + 1] for i, row in enumerate(D)])
        for side in (NAMES, IDS)[: 1 + (len(rows[0]) != 1)]
    ),
    "8\n" + text([[*row[:5], "\n ", *row[5:]] for row in D], " ", side=NAMES),
    text(PAIRS, ",", ["Var1", "Var2", "value"]),
    text([pair for pair in PAIRS if pair[0] < pair[1]], "\t"),
    text(PAIRS, " ", quoted(["Var1", "Var2", "value"]), quoted(range(1, 65))),
    text(PAIRS, ",", ["", "a", "b", "km"], range(64)),
    text(PAIRS, ",", ["", "", 0]),
    text(PAIRS, ",", ["a", "b", "km", "note"], end=",measured"),
    text(PAIRS, ",", ["a", "b", "length\n", "", "km"]),
    matlab(D=D),
    matlab(D=coo_array(D)),
]


@pytest.mark.parametrize("contents", MATRICES, ids=range(len(MATRICES)))
def test_matrices(read, contents):
    data, metric, _ = read(contents)
    assert_array_equal(data, D)
    assert metric == "precomputed"


def column(form):
    return text([[a, b, form.format(c)] for a, b, c in X], ",", ["x", "y", "share"])


NUMBERED_PAIRS = text([(IDS[NAMES.index(a)], IDS[NAMES.index(b)], d) for a, b, d in PAIRS])
WHOLE = RNG.integers(-50, 50, size=(8, 3))
DOUBTFUL = [  # with the options that settle it, and what is then read
    *(
        (column(form), "'share'", {"columns": ["x", "y"]}, X[:, :2])
        for form in [
            "{:.1%}",
            "${:.2f}",
            "{:.2f} kg",
            "{:.2f}mm",
            "{:.2f}°C",
            "EUR {:.2f}",
            "<{:.2f}",
        ]
    ),
    *(
        (text(rows, ",", ["country", *top], NAMES), "line 1 may be", {"header": True}, rows)
        for rows in (X, WHOLE)
        for top in ([2019, 2020, 2021], [2021, 1990, 2005])
    ),
    (text(X, ",", ["drug", 0.1, 0.5, 2.5], NAMES), "line 1 may be", {"header": True}, X),
    (text(X, " ", [400, 450, 600]), "line 1 may be", {"header": True}, X),
    (text(X, " ", [8, 0, 0]), "line 1 may be", {"header": True}, X),
    (text(X, ",", ["x", "y", 2020]), "--header", {"header": True}, X),
    (text(WHOLE, " ", "abc", IDS), "line 1 may be a title", {"header": True}, WHOLE),
    *(
        (text(np.c_[ids, X], ",", ["", "X", *"abc"], IDS), "--columns", {"columns": [3, 4, 5]}, X)
        for ids in (range(1, 9), IDS)
    ),
    (text(X, " ", end=" % point 7"), "'%'", {"columns": [1, 2, 3]}, X),
    (NUMBERED_PAIRS, "pairs", {"format": "pairs"}, D),
    (text(PAIRS, end=",0.5"), "pairs", {"format": "pairs", "columns": [1, 2, 3]}, D),
    (matlab(X=X, D=D), "there are X, D", {"columns": ["D"]}, D),
    (matlab(a=X[:, 0], b=X[:, 1:]), "there are a, b", {"columns": ["a", "b"]}, X),
    (matlab(d=squareform(D)), "ambiguous", {"format": "distance"}, D),
]


@pytest.mark.parametrize("case", DOUBTFUL, ids=range(len(DOUBTFUL)))
def test_a_doubt_is_refused_until_an_option_settles_it(read, case):
    contents, message, options, expected = case
    with pytest.raises(ValueError, match=re.escape(message)):
        read(contents)
    assert_array_equal(read(contents, **options)[0], expected)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("".join(f"{row}\n" for row in X.tolist()), "not a plain number"),
        ("".join(f"{tuple(row)}\n" for row in X.tolist()), "not a plain number"),
        (f"{X}\n", "not a"),
        (f"{X.tolist()}\n", "not a plain number"),
        ("9\n" + text(D, " ", side=NAMES), "line 1 counts 9 rows, but 8 follow"),
        (text(X, ",", ["site", *"abc"], NAMES) + "Togo,1,2\n", "line 10"),
        (text(X, ",", ["site", *"abc"], NAMES) + "Togo,1,NA,2\n", "line 10: 'NA'"),
        (text([*PAIRS, ("Chad", "", 1)]), "line 65"),
        (text([("Chad", "Cuba", ""), *PAIRS], ",", "abc"), "line 2"),
        (text([("Chad", "Cuba", "about 1.5"), *PAIRS], ",", "abc"), "line 2"),
        (text([*PAIRS, ("Chad", "Cuba", "")]), "line 65"),
        (text([*PAIRS, ("Chad", "Cuba", "unknown")]), "line 65"),
        ("NA" + text(D)[3:], "line 1"),
        (text(D)[3:], "line 1 may be data or a header"),
        (matlab(X=X)[:-9], "not a .mat file"),
        ("# .PCD v0.7\n" + text(X, " "), "not read"),
    ],
    ids=range(16),
)
def test_refusals(read, contents, message):
    with pytest.raises(ValueError, match=message):
        read(contents)


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize("line", [1, 2, 4])
def test_full_width_digits_make_no_header_and_no_closing_note(read, line, separator):
    rows = [[*pair[:2], "３" if i == line else 4] for i, pair in enumerate(PAIRS[1:5], 1)]
    with pytest.raises(ValueError, match=f"line {line}: '３' is not a number"):
        read(text(rows, separator))


def test_long_rows_with_every_cell_quoted(read):
    wide = np.tile(X, 100)
    assert_array_equal(read(text(map(quoted, wide)))[0], wide)


def test_points_on_a_line_are_not_taken_for_labels(read):
    line = np.abs(np.arange(6.0) - np.arange(6.0)[:, None])
    assert_array_equal(read(text(line))[0], line)


def test_as_the_ripser_command(read):
    data, _, notes = read("0 1 2\n1 1 0.5\n1 2 3\n5 5 1\n", format="sparse")
    assert data.tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]
    assert "line 2" in notes
    data, _, notes = read("0\n1,0\n", format="lower")
    assert data.tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
    assert "--format distance" in notes
    assert read("0\n1,0\n", format="dist")[0].tolist() == [[0, 1], [1, 0]]


PLY = "ply\nformat {} 1.0\nelement vertex 8\nproperty uchar red\n{}end_header\n".format
AXES = "".join(f"property double {axis}\n" for axis in "xyz")
PACKED = b"".join(b"\7" + row.astype("<f8").tobytes() for row in X)
MESHES = [
    ("a.off", "OFF\n8 0 0\n" + text(X, " ")),
    ("a", "OFF\n# a triangle\n8 1 0\n" + text(X, " ") + "3 0 1 2\n"),
    ("a.OFF", "COFF\n8 0 0\n" + text(X, " ", end=" 255 0 0 255")),
    ("a.ply", PLY("ascii", AXES) + text(X, " ", side=IDS)),
    ("b.ply", PLY("binary_little_endian", AXES).encode() + PACKED),
    ("a.obj", text(X, " ", side="v" * 8) + "vn 0 0 1\nvt 0 1\nf 1/1/1 2/1/1 3/1/1\n"),
    ("b.obj", text(X, " ", side="v" * 8, end=" 0.5 0.5 1")),
]


@pytest.mark.parametrize(("name", "contents"), MESHES, ids=range(len(MESHES)))
def test_meshes_give_all_their_vertices(read, name, contents):
    pytest.importorskip("trimesh", reason="trimesh is not installed")
    assert_array_equal(read(contents, name)[0], X)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("OFF\n8 0 0\n" + text(X, " ", end=" 1"), "three dimensions"),
        ("OFF\n7 0 0\n" + text(X, " "), "where 8 are expected"),
        (PLY("ascii", AXES) + text(X[:7], " ", side=IDS[:7]), "where 8 are expected"),
    ],
    ids=range(3),
)
def test_a_mesh_is_not_cut_to_fit(read, contents, message):
    pytest.importorskip("trimesh", reason="trimesh is not installed")
    with pytest.raises(ValueError, match=message):
        read(contents)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_the_fast_parser_is_exact_or_declines(separator):
    def parse(lines):
        return _native.core.parse_table(tuple(lines), separator, np.array([True]), 2)

    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 100)) * 10.0 ** rng.integers(-300, 300, (300, 100))
    values[0, 1], values[1, 2:], values[:, 0] = np.inf, np.nan, np.nan
    lines = [f"{separator} ".join(['"a"', *map(repr, row[row == row].tolist())]) for row in values]
    if (table := parse(lines)) is None:
        pytest.skip("this C++ library has no from_chars for doubles")
    assert_array_equal(table, values)
    for cell in ["1x", "nan", "1-2", "1;2", "1\t\t2 x", "1e999", "\N{MINUS SIGN}1"]:
        assert parse([*lines, f"a{separator}{cell}"]) is None
