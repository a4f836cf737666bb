"""Reading large tables of points and distances, beside pandas.

It also runs against version 0.2, whose reader belonged to the command.
"""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import isorips

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def ours(path, threads):
    if hasattr(isorips, "read_points"):
        return isorips.read_points(path, n_jobs=threads).data
    from isorips.cli._rips_files import read_input

    from isorips._running import thread_count

    return read_input(path.read_bytes(), None, threads=thread_count(threads)).data


@pytest.fixture(scope="module", params=["500,000 points", "matrix of 2,000 points"])
def values(request):
    points = np.random.default_rng(0).random((500_000, 3))
    return request.param, cdist(
        points[:2000], points[:2000]
    ) if "matrix" in request.param else points


@pytest.fixture(scope="module", params=["bare", "labelled", "decimal commas"])
def table(request, values, tmp_path_factory):
    """A file, its numbers, and the options with which pandas reads it."""
    title, numbers = values
    names = [f"s{i}" for i in range(len(numbers))]
    frame = pd.DataFrame(numbers.round(6), names, names[: numbers.shape[1]])
    labelled = request.param == "labelled"
    marks = {"sep": ";", "decimal": ","} if request.param == "decimal commas" else {}
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    frame.to_csv(path, header=labelled, index=labelled, **marks)
    options = {"index_col": 0} if labelled else {"header": None}
    yield f"{title}, {request.param}", path, frame.to_numpy(), options | marks
    path.unlink()


@pytest.mark.parametrize("contender", ["isorips", "isorips, one thread", "pandas"])
def test_read(benchmark, table, contender):
    benchmark.group, path, numbers, options = table
    read = {
        "isorips": lambda: ours(path, None),
        "isorips, one thread": lambda: ours(path, 1),
        "pandas": lambda: pd.read_csv(path, **options).to_numpy(),
    }[contender]
    np.testing.assert_allclose(benchmark.pedantic(read, rounds=3), numbers)
