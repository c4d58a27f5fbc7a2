"""The client against a server that fails, and its credentials. Only the stand-in can play these."""

import json
import sys
import urllib.request

import pytest

from control_plane import free_port
from pki import certify
from users import GPU, NODES, Scheduler, eventually, gang


def requests_for(server, word):
    return [path for _, path, _ in server.requests if word in path]


@pytest.mark.parametrize("fault", [429, 500, 410, "cut"])
def test_lists_and_watches_are_tried_again(site, server, fault):
    site.node("a")
    site.pods("theirs", 7, 1, nodeName="a")
    server.fail("GET", "continue=1", fault)
    server.fail("GET", "/nodes?watch", fault)
    site.start()
    site.waits(site.pod("ours", 2), "the most free is 1)")
    eventually(lambda: not server.faults)
    site.node("b")
    assert site.bound("ours") == ["b"]


def test_a_watch_resumes_where_it_was_cut_and_lists_only_when_that_is_too_old(site, server):
    site.node("a")
    site.pod("old", 8, nodeName="a")
    site.start()
    site.waits(site.pod("new", 8), "free cpu")
    server.cut_watches()
    site.bound(site.pod("seen"))
    assert len(requests_for(server, "/nodes?limit")) == 1

    with server.store.changed:
        del server.store.objects["", "pods"][site.namespace, "old"]
        server.store.oldest = len(server.store.history) + 1
    server.cut_watches()
    site.node("b", unschedulable=True)
    assert site.bound("new") == ["a"]


@pytest.mark.parametrize("faults", [[429], [500, 503], ["cut"] * 3, [403], [409]])
def test_a_binding_is_tried_again(site, server, faults):
    site.node("a")
    server.fail("POST", "binding", *faults)
    site.start()
    site.bound(site.pod("p"))
    assert not server.faults


def test_a_pod_whose_reply_is_lost_keeps_its_room(site, server):
    site.node("a")
    site.start().says("scheduling")
    server.fail("POST", "binding", "lose the reply")
    site.pod("first", 8)
    site.waits(site.pod("second", 8), "free cpu")
    assert site.places() == {"first": "a"}


def test_a_member_that_is_refused_keeps_its_room_and_stops_no_other_pod(site, server):
    site.node("a")
    server.fail("POST", "p1/binding", *[403] * 1000)
    site.pods("p", 2, 4, **gang("g", 2))
    site.start()
    site.bound("p0", site.pod("free"))
    site.waits(site.pod("rival", 4), "free cpu")
    eventually(
        lambda: any("could not be bound" in each for each in site.events("FailedScheduling")))
    server.faults.clear()
    site.bound("p1")


def test_a_binding_that_waits_is_dropped_if_its_node_is_cordoned(site, server):
    site.node("a")
    site.node("b")
    server.fail("POST", "binding", 429)
    site.pod("p")
    site.start()
    eventually(lambda: not server.faults)
    site.call("PATCH", f"{NODES}/a", {"spec": {"unschedulable": True}})
    assert site.bound("p") == ["b"]


def test_a_binding_that_waits_is_dropped_if_its_node_loses_the_devices(site, server):
    site.node("a", {GPU: "8"})
    server.fail("POST", "binding", 429)
    site.pod("p", needs={GPU: "8"})
    site.start()
    eventually(lambda: not server.faults)
    site.call("PATCH", f"{NODES}/a/status", {"status": {"allocatable": {GPU: "0"}}})
    site.waits("p", f"No node has {GPU}")


@pytest.mark.parametrize("slow_checks", [0, 3])
def test_a_gang_is_called_off_whole_if_none_of_it_is_bound(site, server, slow_checks):
    site.node("a")
    site.node("b")
    server.fail("POST", "binding", 429, 429)
    site.pods("p", 2, 8, **gang("g", 2))
    site.start()
    eventually(lambda: not server.faults)
    server.fail("GET", "pods/p1", *[500] * slow_checks)
    site.call("PATCH", f"{NODES}/b", {"spec": {"unschedulable": True}})
    site.waits("p0", "Needs 2")
    site.waits("p1", "Needs 2")


def test_a_member_that_is_refused_twice_is_not_bound_without_its_sibling(site, server):
    site.node("a")
    site.node("b")
    server.fail("POST", "p0/binding", 403, 403)
    server.fail("POST", "p1/binding", 403)
    site.pods("p", 2, 8, **gang("g", 2))
    server.fail("GET", "pods/p1", *[500] * 4)
    site.start()
    eventually(lambda: not server.faults)
    site.call("PATCH", f"{NODES}/b", {"spec": {"unschedulable": True}})
    site.waits("p0", "Needs 2")
    site.waits("p1", "Needs 2")


def test_a_scheduler_that_is_stopped_still_sends_a_binding_that_waits(site, server):
    site.node("a")
    server.fail("POST", "p1/binding", 429)
    site.pods("p", 2, 1, **gang("g", 2))
    scheduler = site.start()
    eventually(lambda: not server.faults)
    scheduler.terminate()
    scheduler.wait(30)
    assert site.places() == {"p0": "a", "p1": "a"}


def test_an_eviction_is_tried_again_and_has_not_spent_its_budget(site, server):
    for name in "ab":
        site.node(name)
    site.budget("db", 1)
    site.pod("db", 8, labels={"app": "db"}, nodeName="a")
    site.pod("middle", 8, nodeName="b", priority=5)
    server.fail("PATCH", "db/status", 409)
    site.pod("urgent", 8, priority=10)
    site.start()
    assert eventually(site.evicted) == ["db"] and not server.faults


def test_a_pod_that_was_still_being_bound_is_evicted_once_it_is(site, server):
    site.node("a")
    server.fail("POST", "binding", 429)
    site.pod("low", 8)
    site.start()
    eventually(lambda: not server.faults)
    site.pod("urgent", 8, priority=10)
    assert eventually(site.evicted) == ["low"]


def test_odd_objects_stop_nobody_and_names_stay_text(site):
    site.node("odd", {"memory": "lots"})
    site.node("closed")
    site.node('a "b"/c')
    site.pod("unreadable", "many", nodeName="closed")
    site.pod("deep", annotations={"x": json.loads("[" * 401 + "]" * 401)})
    site.pod("broken", "-1")
    site.start()
    assert site.bound(site.pod("a?b#c/../d e")) == ['a "b"/c']
    site.waits("broken", "'-1' is no quantity")
    assert "'lots' is no quantity" in eventually(lambda: site.events("Unusable", "default"))[0]


def test_the_certificate_is_verified_unless_the_kubeconfig_says_otherwise(site, server, tmp_path):
    stranger = {"certificate-authority": str(certify(tmp_path, "stranger")[0])}
    for cluster in stranger, {"certificate-authority": ""}, {"tls-server-name": "other.test"}:
        site.start(cluster=cluster).says("SSL peer certificate")
    assert not server.requests
    site.start(cluster={"tls-server-name": "api.test"}).says("scheduling")
    site.start(cluster={**stranger, "insecure-skip-tls-verify": True}).says("scheduling")


def test_a_token_is_read_again_when_it_is_refused(site, server, tmp_path):
    (tmp_path / "token").write_text("stale\n")
    scheduler = site.start(user={"tokenFile": "token"})
    scheduler.says("HTTP 401")
    (tmp_path / "token").write_text(server.token + "\r\n")
    scheduler.says("scheduling")


def test_a_plugin_gives_the_token_and_is_asked_again_when_that_expires(site, server, tmp_path):
    program = """if True:
        import json, os, sys
        assert json.loads(os.environ["KUBERNETES_EXEC_INFO"])["kind"] == "ExecCredential"
        print(".", end="", file=open(sys.argv[1], "a"))
        status = {"token": os.environ["WORD"], "expirationTimestamp": "2020-01-01T01:00:00.5+01:00"}
        print(json.dumps({"status": status}))"""
    calls = tmp_path / "$(calls) file"
    site.node("a")
    site.start(
        user={
            "exec": {
                "apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable,
                "args": ["-c", program, str(calls)], "env": [{
                    "name": "WORD", "value": server.token}]}})
    site.bound(site.pod("p"))
    eventually(lambda: len(calls.read_text()) > 1)


@pytest.mark.parametrize("user, words", [
    ({"exec": {"apiVersion": "v1", "command": "echo", "args": ['{"status": "hunter2"}']}
      }, "no ExecCredential"), ({"exec": {"apiVersion": "v1", "command": "false"}}, "has failed"),
    ({"token": "hunter2\nX-Header: 1"}, "the token holds a blank"),
    ({"username": "a", "password": "hunter2"}, "username is not supported"),
    ({"client-key-data": "hunter2!"}, "not base64"), ("hunter2", "user must be a map")])
def test_bad_credentials_are_named_and_not_shown(site, tmp_path, user, words):
    scheduler = Scheduler(tmp_path, "--kubeconfig", site.kubeconfig(user=user))
    assert scheduler.wait(30) == 1
    assert words in scheduler.output() and "hunter2" not in scheduler.output()


def test_metrics_health_and_a_clean_stop(site):
    def get(path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}{path}") as reply:
            return reply.read().decode()

    address = f"127.0.0.1:{free_port()}"
    site.node("a")
    scheduler = site.start("--metrics-address", address, elects=True)
    site.bound(site.pod("p", 8))
    site.waits(site.pod("q", 8), "cpu")
    assert get("/healthz") == get("/readyz") == "ok\n"
    assert {"canopy_leader 1", "canopy_bindings_total 1", "canopy_waiting_pods 1"} <= set(
        get("/metrics").split("\n"))
    scheduler.terminate()
    assert scheduler.wait(30) == 0


def test_a_leader_that_cannot_renew_stops_binding(site, server):
    site.node("a")
    scheduler = site.start(elects=True)
    site.bound(site.pod("before"))
    server.fail("PUT", "leases", *[500] * 100)
    scheduler.says("the lease is lost")
    site.pod("after")
    seen = len(requests_for(server, "leases"))
    eventually(lambda: len(requests_for(server, "leases")) > seen)
    assert "after" not in site.places()
    server.faults.clear()
    site.bound("after")
