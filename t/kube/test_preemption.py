from users import HOST, REQUIRED, eventually, gang, pods_with


def add_budget(site, app, allowed):
    path = f"/apis/policy/v1/namespaces/{site.namespace}/poddisruptionbudgets"
    site.create(path, app, spec={"selector": {"matchLabels": {"app": app}}, "minAvailable": 0})
    site.call("PATCH", f"{path}/{app}/status", {"status": {"disruptionsAllowed": allowed}})


def victims_for(site, name):
    site.waits(name, "being evicted")
    return site.evicted()


def test_a_gang_evicts_only_if_all_of_it_then_fits_and_keeps_the_room(site):
    for name in "abc":
        site.node(name)
    site.pod("peer", 8, nodeName="a", priority=10)
    site.pod("low-b", 8, nodeName="b")
    site.pods("low-c", 2, 3, nodeName="c")
    wide = site.pods("wide", 3, 6, priority=10, **gang("wide", 3))
    site.start()
    site.waits("wide0", "free cpu")
    assert site.evicted() == []

    site.remove(*wide)
    pair = site.pods("pair", 2, 5, priority=10, **gang("pair", 2))
    assert victims_for(site, "pair1") == ["low-b", "low-c1"]
    pods = site.all_pods()
    assert "DisruptionTarget" in [each["type"] for each in pods["low-b"]["status"]["conditions"]]
    assert pods["pair1"]["status"]["nominatedNodeName"] in "bc"
    site.remove("low-b")
    site.waits(site.pod("thief", 4, activeDeadlineSeconds=1), "Needs 1 node")
    site.remove("low-c1")
    assert sorted(site.bound(*pair)) == ["b", "c"]
    assert len(site.events("Preempted")) == 2


def test_the_lowest_and_then_the_fewest_go(site):
    for name in "abc":
        site.node(name)
    site.pod("middle", 8, nodeName="a", priority=5)
    site.pods("small", 4, 2, nodeName="b")
    site.pod("large", 8, nodeName="c")
    site.start()
    assert victims_for(site, site.pod("urgent", 8, priority=10)) == ["large"]


def test_a_budget_is_spared_where_that_is_possible(site):
    for name in "abc":
        site.node(name)
    add_budget(site, "db", 1)
    site.pod("db-a", 8, labels={"app": "db"}, nodeName="a")
    site.pod("db-b", 8, labels={"app": "db"}, nodeName="b")
    site.pod("middle", 8, nodeName="c", priority=5)
    site.start()
    assert victims_for(site, site.pod("first", 8, priority=10)) == ["db-b"]
    assert victims_for(site, site.pod("second", 8, priority=10)) == ["db-b", "middle"]
    assert victims_for(site, site.pod("third", 8, priority=10)) == ["db-a", "db-b", "middle"]


def test_a_pod_is_evicted_for_a_rule_as_well_as_for_room(site):
    site.node("a")
    site.pod("bystander", 1, nodeName="a")
    site.pod("hermit", 1, nodeName="a",
             affinity={"podAntiAffinity": {REQUIRED: [pods_with("u", HOST)]}})
    site.start()
    assert victims_for(site, site.pod("urgent", 1, labels={"app": "u"}, priority=10)) == ["hermit"]
    site.remove("hermit")
    site.bound("urgent")


def test_after_a_crash_no_further_pod_is_evicted(site):
    for name in "ab":
        site.node(name)
        site.pod(f"low-{name}", 8, nodeName=name)
    scheduler = site.start()
    [victim] = victims_for(site, site.pod("urgent", 8, priority=10))
    scheduler.kill()
    site.start()
    site.waits(site.pod("witness", 1), "being cleared")
    site.remove(victim)
    site.bound("urgent")
    assert site.evicted() == []


def test_the_room_is_given_up_with_the_preemptor(site):
    site.node("a")
    site.pod("low", 6, nodeName="a")
    site.start()
    victims_for(site, site.pod("urgent", 8, priority=10))
    site.remove("urgent")
    site.bound(site.pod("small", 2))
    eventually(lambda: site.events("Scheduled"))
