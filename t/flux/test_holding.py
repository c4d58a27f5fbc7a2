"""Resources stay held until Flux frees them, whatever becomes of ranks, clock and scheduler."""
import json
import time

from stand_in import four_nodes, key_of, resource_set


def test_a_restart_takes_up_running_and_waiting_jobs(broker):
    broker.start()
    leaver, _, _ = broker.submit(nodes=1), broker.submit(nodes=2), broker.submit(cores=3)
    first = broker.submit(nodes=1)
    broker.stop()
    broker.free(leaver)
    second, core = broker.submit(nodes=1), broker.submit(minutes=1)
    broker.start()
    assert (broker.ranks(first), broker.ranks(second)) == ("0", None)
    assert broker.execution(core)["R_lite"] == [{"rank": "3", "children": {"core": "3"}}]


def test_a_job_is_freed_in_steps_across_a_restart(broker):
    broker.start()
    wide = broker.submit(nodes=4)
    jobs = [broker.submit(nodes=1) for _ in range(4)]
    broker.free(wide, "1")
    assert [broker.ranks(job) for job in jobs] == ["1", None, None, None]
    broker.start()
    broker.free(wide, "3")
    assert [broker.ranks(job) for job in jobs] == ["1", "3", None, None]
    broker.free(jobs[0])
    broker.free(wide, "0,2")
    broker.free(wide)
    assert [broker.ranks(job) for job in jobs] == ["1", "3", "1", "0"]


def test_a_job_past_its_limit_keeps_its_nodes_and_is_expected_to_end_soon(broker):
    broker.start()
    late, head = broker.submit(nodes=4, minutes=1 / 60), broker.submit(nodes=4)
    end = broker.execution(late)["expiration"]
    broker.until(lambda: broker.annotations.get(head, {}).get("t_estimate", 0) > end + 1)
    assert broker.annotations[head]["t_estimate"] < time.time() + 15
    broker.start()
    assert broker.ranks(head) is None
    broker.free(late)
    assert broker.ranks(head) == "0-3"


def test_a_changed_limit_moves_the_plan_and_outlasts_a_restart(broker):
    broker.start()
    holder, head = broker.submit(nodes=3), broker.submit(nodes=4)
    filler = broker.submit(nodes=1, minutes=30)
    end = int(time.time()) + 3600
    assert broker.ranks(filler) is None
    assert broker.ask("sched.expiration", {"id": holder, "expiration": end + 0.5}).errnum == 0
    broker.await_annotation(head, t_estimate=end)
    assert broker.ranks(filler) == "3"
    events = [{"name": "memo", "context": {"text": "resource-update", "expiration": 1}},
              {"name": "resource-update", "context": {"expiration": end + 0.5}}]
    broker.kvs[key_of(holder, "eventlog")] = "".join(json.dumps(each) + "\n" for each in events)
    broker.start()
    broker.await_annotation(head, t_estimate=end)


def test_a_rank_that_is_down_keeps_its_job_and_gets_no_other(broker):
    broker.up = "0-2"
    broker.start()
    resident = broker.submit()
    broker.change(down="0")
    wide = broker.submit(nodes=4)
    assert broker.ranks(broker.submit(minutes=60)) == "1"
    broker.until(lambda: wide in broker.annotations)
    assert "2 nodes are down." in broker.annotations[wide]["reason_pending"]
    broker.change(up="0,3")
    for job in set(broker.holding) - {resident}:
        broker.free(job)
    assert broker.ranks(wide) is None
    broker.free(resident)
    assert broker.ranks(wide) == "0-3"


def test_a_lost_rank_no_longer_counts_as_part_of_the_machine(broker):
    broker.start()
    holder, all_four, three = broker.submit(nodes=2), broker.submit(nodes=4), broker.submit(nodes=3)
    broker.change(down="1", shrink="1")
    assert "Needs 4 nodes" in broker.note(all_four) and broker.ranks(three) is None
    broker.free(holder, "1")
    assert broker.ranks(three) is None
    broker.free(holder)
    assert broker.execution(three)["nodelist"] == ["n[0,2-3]"]


def test_a_job_may_hold_ranks_that_have_been_excluded_since(broker):
    broker.start()
    gone, halved = broker.submit(nodes=1), broker.submit(nodes=2)
    broker.r, broker.up = resource_set("2-3", "n[2-3]"), "2-3"
    broker.start()
    job = broker.submit(nodes=2)
    broker.free(gone)
    assert broker.ranks(job) is None
    broker.free(halved)
    assert broker.ranks(job) == "2-3"


def test_properties_come_and_go(broker):
    broker.r = four_nodes(properties={"+batch": "0", "size=big": "0"})
    broker.start()
    batch = {"constraints": {"properties": ["+batch"]}}
    broker.submit(nodes=1, **batch)
    moved = broker.submit(nodes=1, **batch)
    stranded = broker.submit(nodes=1, constraints={"properties": ["size=big"]})
    update = {"property-add": {"+batch": "2"}, "property-remove": {"+batch": "0"}}
    assert broker.ask("sched.property-update", update).errnum == 0
    broker.change(property_remove={"size=big": "0"})
    assert broker.ranks(moved) == "2" and "lack the property size=big" in broker.note(stranded)
