"""An engine whose machine and jobs change, and a scheduler that is told of each event."""
import pytest

import canopy
from canopy import Decision

MACHINE = {"version": 1, "machine": {"type": "cluster", "with": [
    {"type": "node", "count": 2, "with": [{"type": "core", "count": 4}]}]}}


def r_of(rank, cores="0-3"):
    ranks = [{"rank": str(rank), "children": {"core": cores}}]
    return {"version": 1, "execution": {"R_lite": ranks, "nodelist": [f"node{rank}"]}}


def third_node():
    def vertex(path, kind, number):
        metadata = {"type": kind, "id": number, "rank": -1 if kind == "cluster" else 2,
                    "uniq_id": 100 * (path.count("/") - 1), "paths": {"containment": path}}
        return {"id": path, "metadata": metadata}

    paths = ["/cluster0", "/cluster0/node2", "/cluster0/node2/core0"]
    return {"graph": {"nodes": list(map(vertex, paths, ["cluster", "node", "core"], [0, 2, 0])),
                      "edges": [{"source": a, "target": b} for a, b in zip(paths, paths[1:])]}}


def free_cores(machine, path=None):
    return {row["name"]: row["core"] for row in machine.free(path)}


@pytest.fixture
def engine():
    return canopy.Engine(MACHINE, policy="lonode", verify=True)


@pytest.fixture
def scheduler():
    return canopy.Scheduler(MACHINE, verify=True)


def test_free_leaves_out_what_is_held_or_down(engine):
    engine.match(shape="slot/core")
    engine.set_status("/cluster0/node0/core3", "down")
    assert free_cores(engine) == {"node0": 2, "node1": 4}

    engine.match(shape="slot/node", duration=10)
    assert free_cores(engine, "node1") == {"node1": 0}
    engine.advance(10)
    engine.set_status("cluster0", "down")
    assert free_cores(engine) == {"node0": 0, "node1": 0}


def test_a_set_is_booked_and_given_back_in_parts(engine):
    assert engine.update(7, r_of(1, "0-1"), duration="1h").verdict == "allocated"
    assert engine.update(8, r_of(1, "0-1"), start="1h", duration=5).verdict == "reserved"
    assert (engine.job(7).end, engine.job(7).nodes) == (3600, ("node1",))
    with pytest.raises(canopy.InputError):
        engine.update(9, r_of(1, "1"))

    job = engine.match(shape="node=2/slot/core").job
    assert engine.partial_cancel(job, r_of(0)) is False
    assert free_cores(engine) == {"node0": 4, "node1": 1}
    assert engine.partial_cancel(job, nodes=engine.job(job).nodes) is True


def test_nodes_join_leave_and_take_properties(engine):
    engine.attach(third_node())
    engine.set_property("node[1-2]", "speed", 3)
    assert engine.properties("node2") == {"speed": "3"}
    with pytest.raises(canopy.InputError, match="names several"):
        engine.properties("node[1-2]")

    engine.remove("node1")
    engine.remove(ranks=0)
    assert free_cores(engine) == {"node2": 1}
    assert engine.match(shape="slot/core", require="speed=3")


def test_a_reservation_waits_for_maintenance_and_says_so(engine):
    engine.maintenance("node[0-1]", 0, "1h")
    job = engine.match(shape="slot/core", duration=60, operation="allocate_orelse_reserve").job

    assert engine.explain(job).at == 3600
    assert engine.explain(job).maintenance == [{"start": 0, "end": 3600}]


def test_a_node_list_is_a_machine_and_is_restored_in_another_format():
    canopy.Engine("graphs/logs/gpu-nodes.csv").save("state")
    engine = canopy.Engine.restore("state", match_format="jgf")

    assert engine.match(shape="slot/gpu=0.5", require="V100").resources["graph"]
    assert sorted(row["gpu"] for row in engine.free("v[0-1]")) == [7.5, 8]


def test_a_short_job_passes_the_head_and_the_head_starts_when_it_may(scheduler):
    scheduler.submit(1, shape="slot/node", duration="1h")
    scheduler.submit(2, shape="slot=2/node", duration="1h")
    scheduler.submit(3, shape="slot/node", duration="2h")
    scheduler.submit(4, shape="slot/node", duration="10m")
    scheduler.submit(5, shape="slot=3/node")

    decisions = scheduler.schedule()
    assert (decisions[0].kind, decisions[0].job) == ("reject", 5)
    assert decisions[1:] == [Decision("start", 1, 0, ("node0",)), Decision("reserve", 2, 3600),
                             Decision("start", 4, 0, ("node1",))]
    assert (scheduler.next_wakeup, scheduler.explain(2).blocking_jobs) == (600, [1, 4])
    assert scheduler.resources(4) == [{"rank": "1", "children": {"core": "0-3"}}]

    scheduler.advance("20m")
    scheduler.end(1)
    assert free_cores(scheduler) == {"node0": 4, "node1": 0}
    scheduler.end(4)
    assert Decision("start", 2, 1200, ("node0", "node1")) in scheduler.schedule()


def test_what_is_free_follows_the_clock(scheduler):
    scheduler.maintenance("node0", 50, 50)
    scheduler.advance(60)
    assert free_cores(scheduler, "cluster0,node0") == {"node0": 0, "node1": 4}
    scheduler.advance(40)
    assert free_cores(scheduler) == {"node0": 4, "node1": 4}


def started(scheduler):
    return {each.job: each.nodes for each in scheduler.schedule() if each.kind == "start"}


def test_each_event_moves_the_queue(scheduler):
    scheduler.adopt(1, r_of(0), end=100)
    scheduler.set_status("node1", "down")
    for job in 2, 3, 4:
        scheduler.submit(job, shape="node/slot/core=4", duration=10)
    scheduler.reprioritise(4, -1)
    scheduler.cancel(2)
    assert started(scheduler) == {}
    scheduler.set_end(1, 50)
    assert scheduler.explain(4).at == 50

    scheduler.release(1, "node0")
    assert started(scheduler) == {4: ("node0",)}
    scheduler.maintenance("node0", 5, 100)
    scheduler.requeue(4)
    scheduler.remove("node1")
    scheduler.attach(third_node())
    scheduler.submit(5, shape="slot/core", duration=10)
    assert started(scheduler) == {5: ("node2",)}
    with pytest.raises(canopy.InputError, match="2"):
        scheduler.end(2)
    with pytest.raises(canopy.InputError, match="holds nothing"):
        scheduler.submit(6, shape="node/core")


def test_fair_share_lets_a_newcomer_go_first():
    scheduler = canopy.Scheduler(MACHINE, fair_share="7d")
    for job, user in enumerate(["ann", "ann", "bob"]):
        scheduler.submit(job, shape="slot=2/node", duration=100, user=user)
    assert list(started(scheduler)) == [0]

    scheduler.advance(100)
    scheduler.end(0)
    assert list(started(scheduler)) == [2]
