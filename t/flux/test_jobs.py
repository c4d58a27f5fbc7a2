"""What jobs get, in which order, and what their users are told."""
import errno
import time

from stand_in import CANCELLED, GRANT, four_nodes, jobspec

TAKEN = "nodes are in use or reserved."


def test_r_has_slots_unix_times_and_no_local_property(broker):
    broker.r = four_nodes(properties={"fast": "1-3", "+debug": "0-3"})
    broker.start()
    before = time.time()
    execution = broker.execution(broker.submit(nodes=2, constraints={"properties": ["+debug"]}))
    start, end = execution.pop("starttime"), execution.pop("expiration")
    assert before - 0.01 <= start <= time.time() + 0.01 and round(end - start, 3) == 600
    assert execution == {"R_lite": [{"rank": "0-1", "children": {"core": "0-3"}}],
                         "nodelist": ["n[0-1]"], "properties": {"fast": "1"}, "nslots": 2}


def test_a_rank_with_only_a_gpu_has_the_key_core(broker):
    broker.r["execution"]["R_lite"][0]["children"]["gpu"] = "0"
    broker.start()
    spec = jobspec()
    spec["resources"][0]["with"][0]["type"] = "gpu"
    (entry,) = broker.execution(broker.submit(spec))["R_lite"]
    assert entry["children"] == {"core": "", "gpu": "0"}


def test_no_job_outlasts_the_instance(broker):
    end = int(time.time()) + 3600
    broker.r = four_nodes(expiration=end)
    broker.start()
    for minutes in 0, 120:
        assert broker.execution(broker.submit(nodes=2, minutes=minutes))["expiration"] == end
    half, whole = broker.submit(nodes=2, queue="a"), broker.submit(nodes=4, queue="b")
    broker.await_annotation(half, t_estimate=end)
    # Only the job without a limit goes on with the instance.
    broker.change(expiration=end + 5000.5)
    broker.await_annotation(whole, t_estimate=end + 5000)
    assert broker.annotations[half]["t_estimate"] == end


def test_jobs_without_a_limit_do_not_starve_a_wide_one(broker):
    broker.start()
    holder, wide = broker.submit(minutes=0), broker.submit(nodes=4, minutes=0)
    broker.until(lambda: wide in broker.annotations)
    assert broker.annotations[wide] == {
        "reason_pending": "Not now; it waits for jobs that have no end. Needs 4 nodes, and 3 of 4 "
                          "fit. 1 node is in use or reserved."}
    time.sleep(1)  # Plans cannot tell apart the ends of jobs that start in one second
    endless = broker.submit(minutes=0)
    broker.start()
    assert broker.ranks(endless) is None
    short = broker.submit()
    assert broker.ranks(short) == "0"
    broker.free(holder)
    broker.free(short)
    assert broker.ranks(wide) == "0-3"


def test_jobs_share_a_node_and_backfill_by_default(broker):
    broker.start()
    assert [broker.ranks(broker.submit(cores=2)) for _ in range(2)] == ["0", "0"]
    head, long, short = (broker.submit(nodes=nodes, minutes=minutes)
                         for nodes, minutes in [(4, 10), (1, 60), (1, 5)])
    assert [broker.ranks(job) for job in (head, long, short)] == [None, None, "1"]


def test_options_come_from_the_configuration_unless_a_flag_gives_them(broker):
    broker.config = {"canopy": {"match-policy": "hinodex", "backfill": "none", "verify": True}}
    broker.start("--backfill", "greedy")
    (entry,) = broker.execution(broker.submit())["R_lite"]
    assert entry == {"rank": "3", "children": {"core": "0-3"}}
    broker.submit(nodes=4)
    assert broker.ranks(broker.submit(minutes=60)) == "2"


def test_the_highest_priority_goes_first_and_may_change(broker):
    broker.start()
    holder = broker.submit(nodes=4)
    low, high, raised = (broker.submit(nodes=4, priority=each) for each in (1, 2**32 - 2, 0))
    broker.tell("sched.prioritize", {"jobs": [[raised, 2**32 - 1], [holder, 5], [77, 5]]})
    for job in raised, high, low:
        broker.free(holder)
        assert broker.ranks(holder := job) == "0-3"


def test_the_shortest_limit_can_go_first(broker):
    broker.start("--queue-order=sjf")
    holder = broker.submit(nodes=4)
    long, short = broker.submit(nodes=4, minutes=9, priority=30), broker.submit(nodes=4, minutes=8)
    broker.free(holder)
    assert (broker.ranks(long), broker.ranks(short)) == (None, "0-3")


def test_under_fair_share_the_user_who_has_used_less_goes_first(broker):
    broker.start("--fair-share=7d")
    holder, again = broker.submit(nodes=4), broker.submit(nodes=4)
    time.sleep(2)  # Usage is counted in whole seconds.
    newcomer = broker.submit(nodes=4, user=2)
    broker.free(holder)
    assert (broker.ranks(again), broker.ranks(newcomer)) == (None, "0-3")


def test_each_queue_has_a_head_of_its_own(broker):
    broker.start("--backfill=none")
    broker.submit(nodes=3, queue="batch")
    jobs = [broker.submit(nodes=nodes, queue=queue)
            for nodes, queue in [(2, "batch"), (1, "batch"), (1, "debug")]]
    assert [broker.ranks(job) for job in jobs] == [None, None, "3"]


def test_a_cancelled_job_makes_way(broker):
    broker.start()
    broker.submit(nodes=3)
    head, follower = broker.submit(nodes=4), broker.submit(nodes=1, minutes=60)
    broker.cancel(head)
    broker.cancel(head)
    assert broker.outcomes[head]["type"] == CANCELLED and broker.ranks(follower) == "3"


def test_a_cancel_that_races_with_a_grant_leaves_the_job_its_nodes(broker):
    broker.start()
    broker.kept_commits = []
    racer, rival = broker.submit(nodes=4), broker.submit(nodes=1)
    broker.cancel(racer)
    assert not broker.outcomes
    (commit,), broker.kept_commits = broker.kept_commits, None
    broker.on_kvs_commit(commit)
    broker.cancel(racer)
    assert broker.outcomes[racer]["type"] == GRANT and broker.ranks(rival) is None
    broker.free(racer)
    assert broker.ranks(rival) == "0"


def test_a_job_whose_r_cannot_be_stored_is_denied_and_holds_nothing(broker):
    broker.start()
    broker.kept_commits = []
    job = broker.submit(nodes=4)
    (commit,), broker.kept_commits = broker.kept_commits, None
    broker.send(commit.response(errnum=errno.ENOSPC))
    assert broker.ranks(broker.submit(nodes=4)) == "0-3"
    assert broker.note(job) == "its R could not be stored: No space left on device"


def test_a_job_that_can_never_run_is_denied_with_the_reason(broker):
    broker.start()
    reason = ("unsatisfiable request. Never fits. Needs 1 slot, and 0 of 4 nodes have room for "
              "one. 4 nodes have too few core (needs 5; the most is 4).")
    assert broker.note(broker.submit(cores=5)) == reason
    assert broker.ask("feasibility.check", {"jobspec": jobspec(cores=5)}).payload == reason
    broker.submit(nodes=4)
    assert broker.ask("feasibility.check", {"jobspec": jobspec(nodes=4)}).errnum == 0
    assert broker.note(broker.submit(nodes=5)).endswith("Needs 5 nodes, and 4 of 4 fit.")


def test_a_bad_jobspec_harms_no_other_job(broker):
    broker.start()
    deep = jobspec()
    for _ in range(500):
        deep = {"attributes": deep}
    for spec, cause in [(jobspec(cores=-1), "count"), (jobspec(minutes=-1), "duration must be"),
                        (jobspec(constraints={'"}': 1}), '"}'), (deep, "limit of 400 levels"),
                        ([], "must be a JSON object")]:
        assert cause in broker.note(broker.submit(spec))
        assert cause in broker.ask("feasibility.check", {"jobspec": spec}).payload
    assert broker.ranks(broker.submit()) == "0"


def test_a_waiting_job_shows_why_and_until_when(broker):
    broker.start()
    holder = broker.submit(nodes=3)
    head, follower = broker.submit(nodes=4, minutes=60), broker.submit(nodes=1, minutes=60)
    end = int(broker.execution(holder)["expiration"])
    # The head's own reservation is not among the things in its way.
    broker.await_annotation(head, t_estimate=end,
                            reason_pending=f"Needs 4 nodes, and 1 of 4 fits. 3 {TAKEN}")
    broker.await_annotation(follower, reason_pending=f"Needs 1 node, and 0 of 4 fit. 4 {TAKEN}")
    assert "t_estimate" not in broker.annotations[follower]
    broker.free(holder)
    assert broker.ranks(head) == "0-3" and broker.annotations[head] == {}


def test_only_the_front_of_a_deep_queue_is_explained(broker):
    jobs = [broker.submit(nodes=4) for _ in range(53)]
    broker.start()
    broker.await_annotation(jobs[51], reason_pending="At least 50 jobs of its queue come first.")
    broker.free(jobs[0])
    broker.await_annotation(jobs[51], reason_pending=f"Needs 4 nodes, and 0 of 4 fit. 4 {TAKEN}")
