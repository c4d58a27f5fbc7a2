"""Tests in a real instance of one broker with made-up nodes, wherever `flux` is on the PATH."""
import errno
import json
import os
import shutil
import socket
import subprocess

import pytest

import wire
from stand_in import PROGRAM

pytestmark = pytest.mark.skipif(not shutil.which("flux"), reason="flux is not on the PATH")
MOCK = "--setattr=system.exec.test.run_duration=10m"


class Instance:
    def __init__(self, environment):
        self.environment = environment

    def __call__(self, *words):
        return subprocess.run(["flux", *words], env=self.environment, check=True, timeout=60,
                              stdout=subprocess.PIPE, text=True).stdout.strip()

    def ranks(self, job):
        self("job", "wait-event", job, "start")
        return json.loads(self("job", "info", job, "R"))["execution"]["R_lite"][0]["rank"]


@pytest.fixture
def flux():
    environment = {key: value for key, value in os.environ.items()
                   if not key.startswith(("FLUX_", "PMI", "SLURM_"))}
    environment |= {"FLUX_SCHED_MODULE": "none", "FLUX_PMI_CLIENT_METHODS": "single"}
    # The instance lasts until its input is closed.
    with subprocess.Popen(["flux", "start", "--conf=fake-resources.nnodes=4",
                           "--conf=fake-resources.cores-per-node=4",
                           "--conf=canopy.match-policy=hinode",
                           "sh", "-c", "echo $FLUX_URI; cat; flux cancel --all --quiet"],
                          env=environment, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as start:
        instance = Instance(environment | {"FLUX_URI": start.stdout.readline().strip()})
        instance("jobtap", "load", "alloc-check.so")
        yield instance
    assert start.returncode == 0


def test_the_frames_of_the_stand_in_are_those_of_the_broker(flux):
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.settimeout(60)
        connection.connect(flux.environment["FLUX_URI"].removeprefix("local://"))
        assert stream.read(1) == b"\0"

        def send(message):
            connection.sendall(wire.encode(message))
            return wire.read(stream)

        assert send(wire.Message(wire.REQUEST, "service.add", {"service": "echo"}, 1)).errnum == 0
        payload = {"text": "long " * 100}
        request = send(wire.Message(wire.REQUEST, "echo.it", payload, 2))
        assert (request.kind, request.topic, request.payload) == (wire.REQUEST, "echo.it", payload)
        assert request.routes and request.roles & wire.OWNER
        response = send(request.response("no", errno.EINVAL))
        assert (response.kind, response.tag, response.errnum, response.payload) == (
            wire.RESPONSE, 2, errno.EINVAL, "no")


def test_a_module_takes_over_from_a_client_that_was_killed(flux):
    with subprocess.Popen([PROGRAM], env=flux.environment) as client:
        try:
            holder = flux("submit", MOCK, "-N3", "-t10m", "true")
            assert flux.ranks(holder) == "1-3"
        finally:
            client.kill()
    head = flux("submit", MOCK, "-N2", "-t10m", "true")
    flux("module", "load", "--name=canopy", f"--loader={PROGRAM}", PROGRAM, "match-policy=lonode")
    assert flux.ranks(flux("submit", MOCK, "-n1", "-t1m", "true")) == "0"
    too_wide = flux("submit", MOCK, "-N5", "true")
    assert "Never fits" in flux("job", "wait-event", too_wide, "exception")
    flux("cancel", holder)
    assert flux.ranks(head) == "1-2"
    flux("module", "remove", "canopy")
    assert "canopy" not in flux("module", "list")
    # The instance must also end well with the module in it.
    flux("module", "load", "--name=canopy", f"--loader={PROGRAM}", PROGRAM)
    assert flux.ranks(flux("submit", MOCK, "-N1", "true")) == "3"
