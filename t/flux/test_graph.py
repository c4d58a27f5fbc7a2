"""An instance whose R has a graph under `scheduling`."""
from stand_in import resource_set

MEMORY = [{"type": "memory", "count": 1}]


def with_graph(r, racks=2, nodes=2, cores=4):
    """Each node has its cores in one socket, and one pool of memory."""
    vertices, edges = [], []

    def add(parent, kind, number, rank=-1, basename=None):
        name = f"{basename or kind}{number}"
        path = (parent["metadata"]["paths"]["containment"] if parent else "") + "/" + name
        vertices.append({"id": str(len(vertices)), "metadata": {
            "type": kind, "basename": basename or kind, "name": name, "id": number, "rank": rank,
            "paths": {"containment": path}}})
        if parent:
            edges.append({"source": parent["id"], "target": vertices[-1]["id"]})
        return vertices[-1]

    cluster = add(None, "cluster", 0)
    for index in range(racks):
        rack = add(cluster, "rack", index)
        for rank in range(index * nodes, (index + 1) * nodes):
            node = add(rack, "node", rank, rank, "n")
            add(node, "memory", 0, rank)
            socket = add(node, "socket", 0, rank)
            for core in range(cores):
                add(socket, "core", core, rank)
    return r | {"scheduling": {"graph": {"nodes": vertices, "edges": edges}}}


def test_a_job_can_be_packed_or_spread(broker):
    broker.r = with_graph(broker.r)
    broker.start()
    broker.submit(nodes=1)
    packed = broker.submit(nodes=2, topology={"level": "rack", "prefer": "pack"})
    broker.free(packed)
    spread = broker.submit(nodes=2, topology={"level": "rack", "prefer": "spread"})
    assert (broker.ranks(packed), broker.ranks(spread)) == ("2-3", "1-2")


def test_memory_stays_held_over_a_restart(broker):
    broker.r = with_graph(broker.r)
    broker.start()
    broker.submit(inside=MEMORY)
    broker.start()
    assert (broker.ranks(broker.submit(inside=MEMORY)), broker.ranks(broker.submit())) == ("1", "0")


def test_a_node_that_only_the_graph_has_is_not_used(broker):
    broker.r, broker.up = with_graph(resource_set("1-3", "n[1-3]", cores="1-3")), "1-3"
    broker.start()
    assert "Never fits" in broker.note(broker.submit(nodes=4))
    assert broker.execution(broker.submit(nodes=3))["R_lite"] == [
        {"rank": "1-3", "children": {"core": "1-3"}}]


def test_a_nested_instance_has_ranks_and_cores_of_its_own(broker):
    broker.r = with_graph(broker.r)
    broker.start()
    for shape in {"nodes": 3}, {"cores": 2}:
        broker.submit(**shape)
    given = broker.stored_r(broker.submit(cores=2, inside=MEMORY))
    assert given["execution"]["R_lite"] == [{"rank": "3", "children": {"core": "2-3"}}]
    broker.holding.clear()
    broker.r, broker.up = given | resource_set("0", "n3", cores="0-1"), "0"
    broker.start()
    assert broker.execution(broker.submit(cores=2, inside=MEMORY))["R_lite"] == [
        {"rank": "0", "children": {"core": "0-1"}}]


def test_a_wide_job_stores_just_its_nodes_and_is_taken_up_again(broker):
    broker.r = with_graph(resource_set("0-99", "n[0-99]", cores="0-103"), 4, 25, 104)
    broker.up = "0-99"
    broker.start()
    wide = broker.submit(nodes=99)
    assert len(broker.stored_r(wide)["scheduling"]["graph"]["nodes"]) == 1 + 4 + 99
    broker.free(wide, "7")
    broker.start()
    assert [broker.ranks(broker.submit(nodes=1)) for _ in range(3)] == ["7", "99", None]
