"""Gangs, their topology, and who may pass them. Pods of the same second queue by name."""

import json

import pytest

from control_plane import POD_GROUP_VERSIONS
from users import GPU, HOST, RACK, REQUIRED, ZONE, gang, pods_with

MARKS = {
    "coscheduling": ("scheduling.x-k8s.io", {"scheduling.x-k8s.io/pod-group": "g"}, {}),
    "old": (None, {"pod-group.scheduling.sigs.k8s.io/name": "g",
                   "pod-group.scheduling.sigs.k8s.io/min-available": "2"}, {}),
    "fluence": (None, {"scheduling.x-k8s.io/pod-group": "g", "fluence.group-size": "2"}, {}),
    "volcano": ("scheduling.volcano.sh", {}, {"scheduling.volcano.sh/group-name": "g"}),
    "kai": ("scheduling.run.ai", {}, {"pod-group-name": "g"}),
    "yunikorn": (None, {"applicationId": "g"}, {
        "yunikorn.apache.org/task-group-name": "w",
        "yunikorn.apache.org/task-groups": json.dumps([{"name": "w", "minMember": 2}])})}


def add_racks(site, **sizes):
    for rack, size in sizes.items():
        for i in range(size):
            site.node(f"{rack}-{i}", labels={RACK: rack})


@pytest.mark.parametrize("convention", MARKS)
def test_a_gang_waits_for_its_members_and_those_beyond_its_size_go_singly(site, convention):
    group, labels, annotations = MARKS[convention]
    site.node("a")
    site.pod("p0", 3, labels=labels, annotations=annotations)
    site.start()
    if group:
        site.waits("p0", "has no PodGroup")
        version = f"{group}/{POD_GROUP_VERSIONS[group]}"
        site.create(f"/apis/{version}/namespaces/{site.namespace}/podgroups", "g",
                    apiVersion=version, kind="PodGroup", spec={"minMember": 2})
    site.waits("p0", "lacks 1 of the pods")
    site.bound("p0",
               *(site.pod(f"p{i}", 2, labels=labels, annotations=annotations) for i in (1, 2)))


def test_unlike_members_share_a_rack_even_if_the_tightest_has_no_room_for_the_launcher(site):
    add_racks(site, a=2, b=3)
    marks = gang("g", 3, required=RACK)
    members = site.pods("worker", 2, 8, **marks) + [site.pod("launcher", 1, **marks)]
    site.start()
    assert site.racks(*members) == {"b": 3}


def test_a_member_that_needs_one_node_gets_it(site):
    site.node("a")
    site.node("b")
    site.pod("big", 8, **gang("g", 2))
    site.pod("picky", 1, nodeSelector={HOST: "a"}, **gang("g", 2))
    site.start()
    assert site.bound("big", "picky") == ["b", "a"]


def test_levels_need_not_nest(site):
    for rack in "abc":
        for zone in "xy":
            site.node(f"{rack}-{zone}", labels={RACK: rack, ZONE: zone})
    site.start()
    by_zone = site.pods("z", 3, 4, ports=[{"containerPort": 1, "hostPort": 1}],
                        **gang("z", 3, required=ZONE))
    assert len({node[-1] for node in site.bound(*by_zone)}) == 1
    assert len(site.racks(*site.pods("r", 3, 4, **gang("r", 3, required=RACK)))) == 1
    site.waits(site.pods("w", 4, 4, **gang("w", 4, required=RACK))[0], f"in one domain of {RACK}")


def test_members_that_keep_apart_still_take_the_fewest_racks(site):
    add_racks(site, a=2, b=2, c=4)
    marks = gang("g", 4, preferred=RACK)
    marks["labels"]["app"] = "g"
    members = site.pods("p", 4, 1, affinity={"podAntiAffinity": {REQUIRED: [pods_with("g", HOST)]}},
                        **marks)
    site.start()
    assert sorted(site.bound(*members)) == ["c-0", "c-1", "c-2", "c-3"]


def test_members_are_spread_as_they_ask(site):
    add_racks(site, a=2, b=1)
    marks = gang("g", 4)
    marks["labels"]["app"] = "g"
    spread = [{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **pods_with("g", RACK)}]
    members = site.pods("p", 4, 1, topologySpreadConstraints=spread, **marks)
    site.start()
    assert site.racks(*members) == {"a": 2, "b": 2}


def test_a_half_bound_gang_is_finished_first_and_in_its_rack(site):
    add_racks(site, a=2, b=2)
    site.pods("rival", 3, 8, priority=10, preemptionPolicy="PreemptLowerPriority")
    site.pod("p0", 8, nodeName="a-1", **gang("g", 2, required=RACK))
    site.pod("p1", 8, **gang("g", 2, required=RACK))
    site.start()
    assert site.bound("p1") == ["a-0"]


def test_a_replacement_goes_alone_after_other_members_have_ended(site):
    site.node("a")
    site.start()
    site.bound(*site.pods("p", 3, 1, **gang("g", 3)))
    site.bound(site.pod("seen"))
    site.remove("p0", "p1")
    site.bound(site.pod("again", 1, **gang("g", 3)))


def test_only_a_pod_that_ends_in_time_passes_a_gang(site):
    add_racks(site, a=2)
    site.pod("blocker", 8, nodeName="a-0", activeDeadlineSeconds=3600)
    wide = site.pods("big", 2, 8, **gang("big", 2))
    site.pod("endless", 4)
    site.pod("long", 4, annotations={"canopy/estimate": "2h"})
    site.pod("short", 4, annotations={"canopy/estimate": "30m"})
    site.start()
    site.bound("short")
    site.waits("big0", "It should start by 20")
    site.waits("long", "free cpu")
    site.waits("endless", "free cpu")
    site.remove("blocker", "short")
    site.bound(*wide)


def test_a_head_that_can_never_go_leaves_the_reservation_to_the_next(site):
    add_racks(site, a=2)
    site.node("g", {GPU: "1", "cpu": "0"})
    service = [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "r", "uid": "1"}]
    site.pod("service", needs={GPU: "1"}, nodeName="g", owners=service)
    site.pod("blocker", 8, nodeName="a-0", activeDeadlineSeconds=3600)
    site.pod("after-the-service", needs={GPU: "1"})
    site.pod("too-large", 9)
    site.pods("wide", 2, 8, **gang("wide", 2))
    site.pod("zz-small", 1)
    site.start()
    site.waits("wide0", "It should start by")
    site.waits("zz-small", "free cpu")
    site.remove("service")
    site.bound("after-the-service")


def test_a_gang_is_not_starved_by_pods_that_use_its_port(site):
    add_racks(site, a=2)
    port = [{"containerPort": 80, "hostPort": 80}]
    site.pod("old", 1, nodeName="a-0", ports=port, activeDeadlineSeconds=3600)
    wide = site.pods("wide", 2, 8, ports=port, **gang("wide", 2))
    site.pod("zz-new", 1, ports=port)
    site.start()
    site.waits("wide0", "It should start by")
    site.remove("old")
    site.bound(*wide)


def test_members_that_must_be_near_each_other_find_the_rack_that_holds_them(site):
    add_racks(site, a=1, b=2)
    marks = gang("g", 2)
    marks["labels"]["app"] = "g"
    members = site.pods("p", 2, 8, affinity={"podAffinity": {REQUIRED: [pods_with("g", RACK)]}},
                        **marks)
    site.start()
    assert site.racks(*members) == {"b": 2}


def test_workers_that_must_be_near_their_launcher_go_where_all_fit(site):
    site.node("a", {"cpu": "4"})
    site.node("b")
    marks = gang("g", 3)
    marks["labels"]["app"] = "launcher"
    site.pod("launcher", 1, **marks)
    workers = site.pods("worker", 2, 2, **gang("g", 3),
                        affinity={"podAffinity": {REQUIRED: [pods_with("launcher", HOST)]}})
    site.start()
    assert site.bound("launcher", *workers) == ["b"] * 3


def test_a_new_scheduler_replaces_a_member_although_another_has_ended(site):
    site.node("a")
    site.pods("p", 2, 1, nodeName="a", **gang("g", 4))
    site.start()
    assert site.bound(site.pod("replacement", 1, **gang("g", 4))) == ["a"]
