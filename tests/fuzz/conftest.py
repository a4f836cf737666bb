import pytest

from fuzz.fuzzing import fuzz, mutated_bytes


@pytest.fixture
def fuzz_file(request, tmp_path):
    """Has `read` read mutants of some files' contents."""

    def run(samples, read, rounds, name="input", mutate=mutated_bytes):
        path = tmp_path / name

        def case(rng):
            data = mutate(rng, rng.choice(samples))
            path.unlink(missing_ok=True)  # it may still be mapped
            path.write_bytes(data.encode() if isinstance(data, str) else data)
            read(path)

        def refused(error):
            return isinstance(error, ValueError) and str(path) in str(error)

        fuzz(request.node.name, rounds, case, refused)

    return run
