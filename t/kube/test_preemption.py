from users import HOST, REQUIRED, eventually, gang, pods_with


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
    site.budget("db", 1)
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


def test_small_pods_share_what_one_victim_frees(site):
    for name in "abcd":
        site.node(name)
        site.pod(f"low-{name}", 8, nodeName=name)
    small = site.pods("small", 4, 3, priority=10)
    site.start()
    site.waits("small3", "free cpu")
    victims = eventually(lambda: len(site.evicted()) > 1 and site.evicted())
    site.remove(*victims)
    site.bound(*small)
    assert len(victims) == 2 and site.evicted() == []


def test_a_pod_gets_the_room_that_it_has_cleared_although_the_head_could_reserve_it(site):
    site.node("a")
    site.node("b")
    site.pod("low", 8, nodeName="a")
    site.pod("peer", 8, nodeName="b", priority=10, activeDeadlineSeconds=3600)
    site.pods("head", 2, 8, priority=10, **gang("head", 2))
    site.start()
    site.remove(*victims_for(site, site.pod("middle", 8, priority=5)))
    assert site.bound("middle") == ["a"]


def test_a_member_beyond_the_size_waits_while_its_gang_is_only_nominated(site):
    site.node("a")
    site.node("b", {"cpu": "1"})
    site.pod("low", 8, nodeName="a")
    members = site.pods("p", 2, 4, priority=10, **gang("g", 2))
    members.append(site.pod("p2", priority=10, **gang("g", 2)))
    site.start()
    victims_for(site, "p1")
    site.waits("p2", "other members first")
    site.remove("low")
    site.bound(*members)
