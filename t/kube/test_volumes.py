"""The tests play the volume controller and the provisioner."""

from users import HOST, ZONE, eventually, gang

SELECTED = "volume.kubernetes.io/selected-node"
VOLUMES = "/api/v1/persistentvolumes"


def add_class(site, provisioner, **more):
    site.create("/apis/storage.k8s.io/v1/storageclasses", "late", provisioner=provisioner,
                volumeBindingMode="WaitForFirstConsumer", **more)


def add_claim(site, name, size="1Gi", mode="ReadWriteOnce"):
    """Gives the arguments of a pod that mounts it."""
    site.create(
        f"{site.core}/persistentvolumeclaims", name, spec={
            "storageClassName": "late", "accessModes": [mode],
            "resources": {"requests": {"storage": size}}})
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]}


def add_volume(site, name, key, value, size="1Gi", mode="ReadWriteOnce"):
    rule = {"key": key, "operator": "In", "values": [value]}
    site.create(VOLUMES, name, spec={
        "storageClassName": "late", "accessModes": [mode], "capacity": {"storage": size},
        "csi": {"driver": "disks.example.org", "volumeHandle": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}})
    site.call("PATCH", f"{VOLUMES}/{name}/status", {"status": {"phase": "Available"}})


def change_claim(site, name, annotations, **spec):
    site.call("PATCH", f"{site.core}/persistentvolumeclaims/{name}",
              {"metadata": {"annotations": annotations}, "spec": spec})


def complete(site, claim, volume):
    change_claim(site, claim, {"pv.kubernetes.io/bind-completed": "yes"}, volumeName=volume)


def selected_for(site, claim):
    path = f"{site.core}/persistentvolumeclaims/{claim}"
    return eventually(
        lambda: site.call("GET", path)["metadata"].get("annotations", {}).get(SELECTED))


def test_a_gang_is_bound_once_all_its_volumes_are_made(site):
    site.node("west", labels={ZONE: "west"})
    site.node("east", labels={ZONE: "east"})
    add_class(site, "disks.example.org",
              allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": ["west"]}]}])
    for name in "ab":
        site.pod(name, 4, **add_claim(site, name), **gang("g", 2))
    site.start()
    assert [selected_for(site, name) for name in "ab"] == ["west", "west"]
    for name in "ab":
        site.waits(site.pod(f"rival-{name}", 1, nodeSelector={HOST: "west"}), "free cpu")
        assert site.places() == {}
        add_volume(site, name, ZONE, "west")
        complete(site, name, name)
    assert site.bound("a", "b") == ["west", "west"]


def test_another_node_is_selected_when_the_provisioner_gives_up(site):
    site.node("a")
    site.node("b")
    add_class(site, "disks.example.org")
    site.pod("p", **add_claim(site, "data"))
    site.start()
    assert selected_for(site, "data") == "a"
    change_claim(site, "data", {SELECTED: None})
    assert selected_for(site, "data") == "b"
    add_volume(site, "made", HOST, "b")
    complete(site, "data", "made")
    assert site.bound("p") == ["b"]


def test_each_claim_gets_the_smallest_local_volume_that_is_left(site):
    site.node("a")
    site.node("b")
    add_class(site, "kubernetes.io/no-provisioner")
    for name, size in ("tiny", "1Gi"), ("right", "3Gi"), ("vast", "9Gi"):
        add_volume(site, name, HOST, "b", size)
    site.start()
    for claim, volume in ("first", "right"), ("second", "vast"):
        site.pod(claim, **add_claim(site, claim, "2Gi"))
        kept = eventually(lambda: site.call("GET", f"{VOLUMES}/{volume}")["spec"].get("claimRef"))
        assert kept["name"] == claim
    site.waits(site.pod("third", **add_claim(site, "third", "2Gi")), "no way to its volumes")
    complete(site, "first", "right")
    assert site.bound("first") == ["b"]


def test_attachments_are_limited_and_a_claim_can_be_for_one_pod(site):
    site.node("a")
    site.create("/apis/storage.k8s.io/v1/csinodes", "a", spec={"drivers": [
        {"name": "disks.example.org", "nodeID": "a", "allocatable": {"count": 2}}]})
    mounts = {}
    for name, mode in ("shared", "ReadWriteOnce"), ("own", "ReadWriteOncePod"), ("extra",
                                                                                 "ReadWriteOnce"):
        mounts[name] = add_claim(site, name, mode=mode)
        add_volume(site, name, HOST, "a", mode=mode)
        complete(site, name, name)
    site.start()
    site.bound(site.pod("owner", **mounts["own"]), *site.pods("sharer", 2, **mounts["shared"]))
    site.waits(site.pod("envious", **mounts["own"]), "another pod has to itself")
    site.waits(site.pod("third", **mounts["extra"]), "as many volumes as allowed")
    site.remove("envious", "owner")
    site.bound("third")
