import numpy as np
import pytest
from click.testing import CliRunner

from isorips.cli import main
from local_cluster import local_client


@pytest.fixture(scope="package")
def client():
    with local_client(workers=2, threads=2) as client:
        yield client


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The workers stay where they began, so every relative path is put to the test."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    rng = np.random.default_rng(0)
    np.savez("v.npz", words=list("abcdefghü"), vectors=rng.normal(size=(9, 5)))


@pytest.fixture
def command(client):
    """Runs a line of the command, in which @ stands for the option that names the cluster."""

    def run(line, status=0):
        line = line.replace("@", f"--scheduler {client.scheduler.address}")
        if line.startswith("score"):
            line += " --source-vectors v.npz --target-vectors v.npz"
        result = CliRunner().invoke(main, line, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
