"""Pods and nodes come and go at random while the scheduler is killed. No rule is ever broken."""

import os
import random
from collections import Counter, defaultdict

import pytest

from users import GPU, HOST, NODES, RACK, REQUIRED, eventually, gang, pods_with


class Churn:
    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.nodes, self.pods, self.count = {}, {}, 0

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def add_node(self, rack=None, cpu=None):
        rack = rack or self.random.choice("abc")
        name = self.name(f"{rack}-")
        self.nodes[name] = {
            "cpu": cpu or self.random.choice([4, 8]), GPU: cpu or self.random.choice([0, 4])}
        self.site.node(name, {key: str(each)
                              for key, each in self.nodes[name].items()}, {RACK: rack})

    def add_pods(self):
        choose = self.random.choice
        group, size, apart = self.name("g"), choose([1, 1, 2,
                                                     3]), choose([None, None, "port", "term"])
        marks = gang(group, size, **choose([{}, {"required": RACK}, {"preferred": RACK}]))
        marks["labels"]["app"] = apart or "none"
        if apart == "port":
            marks["ports"] = [{"containerPort": 80, "hostPort": 80}]
        if apart == "term":
            marks["affinity"] = {"podAntiAffinity": {REQUIRED: [pods_with("term", HOST)]}}
        marks.update(choose([{}, {"activeDeadlineSeconds": choose([60, 6000])}]),
                     priority=choose([0, 0, 0, 10]))
        for _ in range(size):
            cpu, gpus = choose([1, 2, 4]), choose([0, 0, 1, 2])
            name = self.site.pod(self.name("p"), cpu, {GPU: str(gpus)}, **marks)
            self.pods[name] = {
                "cpu": cpu, GPU: gpus, "group": group, "apart": apart,
                "in one rack": "kueue.x-k8s.io/podset-required-topology" in marks["annotations"]}

    def audit(self):
        held, apart, racks = defaultdict(Counter), Counter(), defaultdict(set)
        places, evicted = self.site.places(), self.site.evicted()
        for name, node in places.items():
            pod = self.pods[name]
            held[node].update({"cpu": pod["cpu"], GPU: pod[GPU]})
            apart[node, pod["apart"]] += bool(pod["apart"])
            if pod["in one rack"] and name not in evicted:
                racks[pod["group"]].add(node[0])
        assert all(not amounts - Counter(self.nodes[node]) for node, amounts in held.items())
        assert max(apart.values(), default=0) <= 1
        assert all(len(each) == 1 for each in racks.values())

    def end_gang(self, names):
        """Only this frees room, so to audit before it is to audit always."""
        self.audit()
        group = self.pods[self.random.choice(names)]["group"]
        for name in [name for name, pod in self.pods.items() if pod["group"] == group]:
            self.site.remove(name)
            del self.pods[name]

    def change_node(self):
        name = self.random.choice(list(self.nodes))
        if self.random.random() < 0.5:
            self.site.succeeds("PATCH", f"{NODES}/{name}",
                               {"spec": {"unschedulable": self.random.random() < 0.5}})
        elif name not in self.site.places().values():
            self.site.succeeds("DELETE", f"{NODES}/{name}")


@pytest.mark.parametrize("seed", range(int(os.environ.get("CANOPY_SEEDS", 2))))
def test_no_rule_is_broken_and_all_gangs_start_in_the_end(site, seed):
    churn = Churn(site, seed)
    for _ in range(5):
        churn.add_node()
    site.node("probe", unschedulable=True)
    scheduler = site.start()
    for step in range(150):
        if step % 50 == 49:
            scheduler.kill()
            scheduler.wait()
            scheduler = site.start()
        # A pod that asks for nothing shows that the scheduler keeps up.
        if step % 5 == 0:
            site.bound(
                site.pod(f"probe{step}", nodeSelector={HOST: "probe"},
                         tolerations=[{"operator": "Exists"}]))
            site.remove(f"probe{step}")
        placed = list(site.places())
        action = churn.random.choices(["pods", "end", "node", "change"], [5, 4, 0.5, 1])[0]
        if action == "pods":
            churn.add_pods()
        elif action == "node":
            churn.add_node()
        elif action == "change":
            churn.change_node()
        elif placed:
            churn.end_gang(site.evicted() or placed)

    for rack in "abc" * 3:
        churn.add_node(rack, cpu=16)
    while churn.pods:
        def whole_gangs():
            placed = site.places()
            broken = {pod["group"] for name, pod in churn.pods.items() if name not in placed}
            return site.evicted() or [
                name for name in placed if churn.pods[name]["group"] not in broken]
        churn.end_gang(eventually(whole_gangs))
