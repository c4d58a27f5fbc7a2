import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def broker():
    from stand_in import StandIn

    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as folder:
        stand_in = StandIn(Path(folder))
        with stand_in.listener:
            yield stand_in
            has_died = stand_in.process and stand_in.process.poll()
            stand_in.stop()
    assert not has_died
