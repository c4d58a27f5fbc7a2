import os

import pytest

from control_plane import ControlPlane
from users import Site
from stand_in import StandIn


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    plane = ControlPlane(os.environ["CONTROL_PLANE"], tmp_path_factory.mktemp("plane"))
    try:
        plane.start()
        yield plane
    finally:
        plane.stop()


@pytest.fixture
def server(request, tmp_path):
    if "CONTROL_PLANE" in os.environ:
        yield request.getfixturevalue("control_plane")
        return
    stand_in = StandIn(tmp_path)
    yield stand_in
    stand_in.stop()


@pytest.fixture
def site(server, tmp_path):
    site = Site(server, tmp_path)
    yield site
    site.close()
