import threading

import pytest

from isorips._threads import ordered_starmap

each_count = pytest.mark.parametrize("threads", [1, 3])


def test_results_keep_their_order_when_a_later_task_ends_first():
    second_done = threading.Event()

    def work(i):
        assert second_done.wait(30) if i == 0 else not second_done.set()
        return i

    assert list(ordered_starmap(work, zip(range(9)), 2)) == list(range(9))


@each_count
def test_few_tasks_are_taken_ahead_and_none_past_a_barrier(threads):
    results = []

    def tasks():
        for i in range(40):
            if i == 25:
                yield None
                assert len(results) == i
            assert i - len(results) <= 2 * threads
            yield (i,)

    for result in ordered_starmap(abs, tasks(), threads):
        results.append(result)  # the tasks watch it grow
    assert results == list(range(40))


@each_count
@pytest.mark.parametrize(("second", "error"), [("x", ValueError), ("2", OSError)])
def test_the_earliest_error_is_raised(threads, second, error):
    def tasks():
        yield from zip(["1", second])
        raise OSError

    with pytest.raises(error):
        list(ordered_starmap(int, tasks(), threads))
