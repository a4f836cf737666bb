import pytest

from isorips import _native, _settings

Route = _native.core.Route
ROUTES = {
    "default": 0,
    "links-dense": Route.LINKS | Route.DENSE | Route.TILES,
    "links-sparse": Route.LINKS | Route.SPARSE | Route.TREE,
    "loops-dense": Route.LOOPS | Route.DENSE | Route.TILES,
    "loops-sparse": Route.LOOPS | Route.SPARSE | Route.TILES,
    "loops-tree-bits": Route.LOOPS | Route.DENSE | Route.TREE,
    "loops-tree-links": Route.LOOPS | Route.SPARSE | Route.TREE,
    "loops-marks": Route.LOOPS | Route.MARKS | Route.TILES | Route.FOLLOW | Route.ROUNDED,
    "loops-tree-marks": Route.LOOPS | Route.MARKS | Route.TREE | Route.FOLLOW,
    "triangles": Route.LOOPS | Route.TRIANGLES | Route.TREE | Route.FOLLOW,
    "triangles-then-bits": Route.LOOPS | Route.TRIANGLES | Route.DENSE | Route.TILES,
    "loops-rounded": Route.LOOPS | Route.SET_ASIDE | Route.TILES | Route.ROUNDED,
    "set-aside": Route.LOOPS | Route.SET_ASIDE | Route.DENSE | Route.TILES,
    "set-aside-tree": Route.LOOPS | Route.SET_ASIDE | Route.TREE,
}


@pytest.fixture(params=ROUTES)
def route(request, monkeypatch):
    """Runs a test once on each route through the engine."""
    monkeypatch.setattr(_settings, "route", ROUTES[request.param])
    return request.param


@pytest.fixture
def every_route(monkeypatch):
    """A generator that puts each route in force in turn, for tests with a costly oracle."""

    def routes():
        for name, flags in ROUTES.items():
            monkeypatch.setattr(_settings, "route", flags)
            yield name

    return routes
