"""Bad options, bad frames, strangers and a lost broker; and the life of a module."""
import errno
import struct

import pytest

import wire
from stand_in import jobspec

HEADER = wire.HEADER.pack(0x8E, 1, wire.REQUEST, wire.ROUTED | wire.TOPIC, 0, 1, 0, 0)


@pytest.mark.parametrize("data, cause", [
    (b"GET / HTTP/1.1\r\n", "magic number"),
    (wire.MAGIC + struct.pack(">I", 2**30 + 1), "past the limit"),
    (wire.MAGIC + struct.pack(">I", 2) + b"\x09a", "past its end"),
    (wire.frame_of([]), "no header"),
    (wire.frame_of([b"", b"topic", HEADER[:-1]]), "wrong size"),
    (wire.frame_of([b"", b"topic", b"\x8e\x02" + HEADER[2:]]), "version 1"),
    (wire.frame_of([b"route", b"topic", HEADER]), "routes have no end"),
])
def test_a_bad_frame_ends_the_program(broker, data, cause):
    broker.start()
    broker.socket.sendall(data)
    assert cause in broker.last_words()


@pytest.mark.parametrize("data", [b"", wire.MAGIC + b"\0\0\1"])
def test_a_lost_broker_ends_the_program(broker, data):
    broker.start()
    broker.socket.sendall(data)
    broker.hang_up()
    assert broker.last_words() == "ERROR: the connection to the broker is lost: it has hung up\n"


def test_a_user_who_is_not_admitted_is_told(broker):
    broker.launch()
    broker.socket.sendall(bytes([errno.EPERM]))
    assert "does not admit this user: Operation not permitted" in broker.last_words()


def fails_to_start(broker):
    with pytest.raises((AssertionError, ConnectionError)):
        broker.start()
    return broker.last_words()


def test_it_does_not_start_beside_another_scheduler(broker):
    broker.on_service_add = lambda request: broker.send(request.response(errnum=errno.EEXIST))
    assert "first remove the other scheduler" in fails_to_start(broker)


def test_it_does_not_start_with_a_slip_in_its_configuration(broker):
    broker.config = {"canopy": {"backfil": "easy"}}
    assert "[canopy] in the instance's configuration: unknown option 'backfil'; did you mean" in (
        fails_to_start(broker))


def test_it_does_not_start_without_knowing_what_a_job_holds(broker):
    broker.holding[5] = {"id": 5}
    assert "job.0000.0000.0000.0005.R: cannot learn what the job holds" in fails_to_start(broker)


def test_only_the_owner_is_served(broker):
    broker.start()
    holder, rival = broker.submit(nodes=4), broker.submit(nodes=4)
    for topic, payload in [("sched.free", {"id": holder, "final": True}),
                           ("sched.cancel", {"id": rival}),
                           ("sched.alloc", broker.waiting[rival] | {"id": 1}),
                           ("feasibility.check", {"jobspec": jobspec()})]:
        assert broker.ask(topic, payload, roles=wire.GUEST).errnum == errno.EPERM
    broker.settle()
    assert list(broker.waiting) == [rival]


def test_a_malformed_request_is_refused_and_changes_nothing(broker):
    broker.start()
    holder, rival = broker.submit(nodes=4), broker.submit(nodes=1)
    for topic, payload in [("sched.alloc", "{"), ("sched.cancel", None),
                           ("sched.free", {"id": holder, "final": False}),
                           ("sched.expiration", {"id": holder, "expiration": "soon"})]:
        assert broker.ask(topic, payload).errnum == errno.EPROTO
    assert broker.ask("sched.expiration", {"id": rival, "expiration": 5.0}).errnum == errno.ENOENT
    assert list(broker.waiting) == [rival]


@pytest.mark.parametrize("dismiss", [
    lambda broker: broker.tell("canopy.shutdown", None),
    lambda broker: broker.send(broker.acquire.response("unloaded", errno.ECANCELED))])
def test_a_module_reports_its_states_and_leaves_when_told(broker, dismiss):
    broker.launch_module("match-policy=hinode")
    broker.until(lambda: broker.is_ready)
    assert broker.ranks(broker.submit()) == "3"
    dismiss(broker)
    broker.until(lambda: len(broker.statuses) == 3)
    assert broker.statuses == [{"status": 1}, {"status": 2}, {"status": 3, "errnum": 0}]
    assert broker.process.wait() == 0


def test_a_module_with_a_bad_option_fails_to_load(broker):
    broker.launch_module("--backfill=eazy")
    broker.until(lambda: broker.statuses)
    assert broker.statuses == [{"status": 3, "errnum": errno.EINVAL}]
    assert "did you mean 'easy'" in broker.last_words()
