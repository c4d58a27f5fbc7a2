"""Where one pod may go, where it would like to, and what it is told."""

import time
from collections import Counter

from users import GPU, HOST, NODES, PREFERRED, REQUIRED, ZONE, Site, eventually, pods_with


def test_amounts_are_exact_to_the_byte_and_the_millicore(site):
    site.node("a", {"cpu": "2999m", "memory": "1000001"})
    site.pod("first", "2998m")
    site.start()
    site.waits(site.pod("too-much", "2m"), "too few free cpu (needs 0.002; the most free is 0.001)")
    site.bound(site.pod("last", "1m"), site.pod("bytes", needs={"memory": "1000001"}))
    site.waits(site.pod("a-byte", needs={"memory": "1"}), "free memory")


def test_a_reason_counts_the_nodes_by_what_is_wrong_with_them(site):
    site.node("tainted", {GPU: "8"}, {"pool": "x"}, taints=[{"key": "k", "effect": "NoSchedule"}])
    site.node("other-pool", {GPU: "8"})
    site.node("small", {GPU: "2"}, {"pool": "x"})
    site.node("busy", {GPU: "8"}, {"pool": "x"})
    site.pod("blocker", needs={GPU: "7"}, nodeName="busy", activeDeadlineSeconds=600)
    site.start()
    site.waits(site.pod("p", needs={GPU: "4"}, nodeSelector={"pool": "x"}), "start")
    for words in ("Needs 1 node, and 0 of 4 fit", "1 node has a taint",
                  "1 node fails its node selector", f"too few {GPU} (needs 4; the most is 2)",
                  f"too few free {GPU}"):
        assert words in site.reason("p")
    assert eventually(lambda: site.events("FailedScheduling")) == [site.reason("p")]


def test_what_cannot_be_honoured_waits_and_stops_nobody(site):
    site.node("a")
    site.pod("device", resourceClaims=[{"name": "gpu", "resourceClaimName": "some"}])
    site.pod("typo", annotations={"canopy/estimate": 'two "hours"\n'})
    site.pod("vast", "1e15")
    site.pod("rare", needs={"example.org/fpga": "1"})
    site.start()
    site.bound(site.pod("plain", 8))
    site.waits("device", "resourceClaims are not supported")
    site.waits("typo", "canopy/estimate")
    site.waits("vast", "too few cpu")
    site.waits("rare", "No node has example.org/fpga")


def test_preferences_guide_the_choice_and_give_way_when_the_nodes_are_full(site):
    site.node("a", taints=[{"key": "k", "effect": "PreferNoSchedule"}])
    site.node("b")
    site.node("c", labels={"disk": "fast"})
    wish = {"nodeAffinity": {PREFERRED: [{"weight": 5, "preference": {
        "matchExpressions": [{"key": "disk", "operator": "In", "values": ["fast"]}]}}]}}
    site.start()
    assert [site.bound(site.pod(f"p{i}", 8, affinity=wish))[0] for i in range(3)] == ["c", "b", "a"]


def test_pods_prefer_to_be_near_some_and_away_from_others(site):
    for name in "abc":
        site.node(name)
    site.pod("cache", labels={"app": "cache"}, nodeName="b")
    site.start()
    near, away = ({kind: {PREFERRED: [{"weight": 1, "podAffinityTerm": pods_with(app, HOST)}]}}
                  for kind, app in (("podAffinity", "cache"), ("podAntiAffinity", "web")))
    assert site.bound(site.pod("client", affinity=near)) == ["b"]
    webs = site.pods("web", 6, labels={"app": "web"}, affinity=away)
    assert Counter(site.bound(*webs)) == {"a": 2, "b": 2, "c": 2}


def test_a_pod_goes_once_the_one_that_it_needs_has_come(site):
    site.node("a")
    site.node("b")
    site.start()
    site.waits(site.pod("client", affinity={"podAffinity": {REQUIRED: [pods_with("db", HOST)]}}),
               "pod affinity")
    site.pod("db", labels={"app": "db"}, nodeName="b", schedulerName="other")
    assert site.bound("client") == ["b"]


def test_a_pod_that_is_barred_does_not_hold_back_one_that_differs_only_in_labels(site):
    site.node("a")
    site.pod("quiet", nodeName="a",
             affinity={"podAntiAffinity": {REQUIRED: [pods_with("noisy", HOST)]}})
    site.pod("head", 9)
    site.pod("noisy", 1, labels={"app": "noisy"})
    site.pod("polite", 1, labels={"app": "polite"})
    site.start()
    site.bound("polite")
    site.waits("noisy", "anti-affinity")
    site.call("PATCH", f"{site.core}/pods/noisy", {"metadata": {"labels": {"app": "tamed"}}})
    site.bound("noisy")


def test_a_spread_counts_missing_domains_as_empty(site):
    for name in "ab":
        site.node(name, labels={ZONE: name})
    spread = [{
        "maxSkew": 1, "minDomains": 3, "whenUnsatisfiable": "DoNotSchedule",
        **pods_with("web", ZONE)}]
    webs = site.pods("web", 3, labels={"app": "web"}, topologySpreadConstraints=spread)
    site.start()
    site.waits("web2", "topology spread")
    site.node("c", labels={ZONE: "c"})
    assert sorted(site.bound(*webs)) == ["a", "b", "c"]


def test_an_overfull_node_takes_no_pod_until_it_is_not(site):
    site.node("a")
    site.pods("theirs", 3, 3, nodeName="a", schedulerName="other")
    site.start()
    site.waits(site.pod("ours", 1), "overfull")
    site.remove("theirs0")
    site.bound("ours")
    site.call("PATCH", f"{NODES}/a/status", {"status": {"allocatable": {"cpu": "4"}}})
    site.node("b", {"example.org/mark": "1"})
    site.bound(site.pod("seen", needs={"example.org/mark": "1"}))
    assert site.bound(site.pod("late", 1)) == ["b"]


def test_room_that_another_scheduler_has_promised_is_kept(site):
    site.node("a")
    site.pod("theirs", 6, schedulerName="other")
    site.call("PATCH", f"{site.core}/pods/theirs/status", {"status": {"nominatedNodeName": "a"}})
    site.start()
    site.waits(site.pod("ours", 4), "free cpu")
    site.remove("theirs")
    site.bound("ours")


def test_a_dry_run_shows_what_it_would_do_and_writes_nothing(site):
    site.node("a")
    site.pod("low", 4, nodeName="a")
    site.node("b", {"cpu": "2"})
    site.pod("urgent", 8, priority=10)
    site.pod("small", 2, nodeSelector={HOST: "b"})
    before = site.all_pods()
    scheduler = site.start("--dry-run", elects=True)
    for verb, rest in ("bind", "small to b"), ("evict", "low"), ("tell", "urgent"):
        scheduler.says(f"would {verb} {site.namespace}/{rest}")
    assert site.all_pods() == before and not site.call("GET", f"{site.core}/events")["items"]
    assert all(method == "GET" and "leases" not in path
               for method, path, _ in getattr(site.server, "requests", []))


def test_a_pod_that_is_only_nominated_meets_no_affinity(site):
    site.node("a")
    site.node("b")
    site.pod("db", 1, labels={"app": "db"}, schedulerName="default-scheduler")
    site.call("PATCH", f"{site.core}/pods/db/status", {"status": {"nominatedNodeName": "b"}})
    site.pod("web", 1, affinity={"podAffinity": {REQUIRED: [pods_with("db", HOST)]}})
    site.start()
    site.waits("web", "pod affinity")
    site.call("POST", f"{site.core}/pods/db/binding",
              {"metadata": {"name": "db"}, "target": {"name": "b"}})
    assert site.bound("web") == ["b"]


def test_under_fair_share_the_namespace_that_has_used_less_goes_first(site, server, tmp_path):
    other = Site(server, tmp_path)
    site.node("a")
    site.start("--fair-share", "7d")
    site.bound(site.pod("first", 8))
    site.waits(site.pod("second", 8), "free cpu")
    time.sleep(2)  # Usage is counted in whole seconds.
    other.waits(other.pod("newcomer", 8), "free cpu")
    site.remove("first")
    other.bound("newcomer")
    other.remove("newcomer")
