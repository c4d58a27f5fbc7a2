"""What the users, kubelets and administrators of a cluster do, and what they can see."""

import http.client
import json
import os
import ssl
import subprocess
import time
import uuid
from collections import Counter
from urllib.parse import quote

GPU = "nvidia.com/gpu"
HOST = "kubernetes.io/hostname"
RACK, ZONE = "example.org/rack", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
NODES = "/api/v1/nodes"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/canopy"


def timestamp(seconds_from_now=0):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds_from_now))


def eventually(find, seconds=40):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def gang(name, size, required=None, preferred=None):
    """The marks of a member, as arguments of Site.pod."""
    notes = {"pod-group-total-count": str(size), "podset-required-topology": required,
             "podset-preferred-topology": preferred}
    return {
        "labels": {"kueue.x-k8s.io/pod-group-name": name},
        "annotations": {f"kueue.x-k8s.io/{key}": value
                        for key, value in notes.items() if value}}


def pods_with(app, key):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


class Api:
    def __init__(self, server):
        tls = ssl.create_default_context(cafile=server.authority)
        self.connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=tls,
                                                      timeout=30)
        self.token = server.admin_token

    def call(self, method, path, body=None):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self.connection.request(method, path, body and json.dumps(body).encode(),
                                {"Authorization": f"Bearer {self.token}", "Content-Type": kind})
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status >= 300:
            raise OSError(f"{method} {path}: {reply.status} {text}")
        return json.loads(text) if text.startswith(b"{") else text

    def succeeds(self, *request):
        try:
            return self.call(*request)
        except OSError:
            self.connection.close()
            return None


class Scheduler(subprocess.Popen):
    def __init__(self, folder, *arguments):
        self.file = folder / f"{uuid.uuid4()}.log"
        with open(self.file, "w") as log:
            super().__init__([os.environ["RESOURCE_KUBE"], *arguments], stdout=log, stderr=log)

    def output(self):
        return self.file.read_text()

    def says(self, words):
        eventually(lambda: words in self.output())


class Site(Api):
    def __init__(self, server, folder):
        super().__init__(server)
        self.server, self.folder = server, folder
        self.namespace = f"n{uuid.uuid4().hex[:8]}"
        self.core = f"/api/v1/namespaces/{self.namespace}"
        self.made, self.schedulers = [], []
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": self.namespace}})

    def create(self, collection, name, metadata={}, **fields):
        self.made.append(f"{collection}/{quote(name, safe='')}")
        return self.call("POST", collection, {"metadata": {"name": name, **metadata}, **fields})

    def kubeconfig(self, cluster={}, user=None):
        cluster = {"server": f"https://127.0.0.1:{self.server.port}",
                   "certificate-authority": str(self.server.authority), **cluster}
        file = self.folder / f"{uuid.uuid4()}.json"
        file.write_text(json.dumps({
            "current-context": "here", "clusters": [{"name": "c", "cluster": cluster}],
            "contexts": [{"name": "here", "context": {"cluster": "c", "user": "u"}}],
            "users": [{"name": "u", "user": user or {"token": self.server.token}}]}))
        return file

    def start(self, *options, elects=False, **config):
        self.schedulers.append(
            Scheduler(self.folder, "--kubeconfig", self.kubeconfig(**config), "--verify",
                      f"--leader-elect={str(elects).lower()}", *options))
        return self.schedulers[-1]

    def close(self):
        """No scheduler may have died by itself, or have shown a credential."""
        for each in self.schedulers:
            each.terminate()
        outcomes = [(each.wait(30), each.output()) for each in self.schedulers]
        for path in reversed([LEASE] + self.made):
            self.succeeds("DELETE", f"{path}?gracePeriodSeconds=0")
        for status, output in outcomes:
            print(output)
            assert status in (0, -9, -15) and self.server.token not in output

    def node(self, name, has={}, labels={}, **spec):
        self.create(NODES, name, {"labels": {HOST: name, **labels}}, spec=spec,
                    status={"allocatable": {"cpu": "8", "memory": "16Gi", "pods": "50", **has}})

    def pod(self, name, cpu=0, needs={}, labels={}, annotations={}, priority=0, ports=[], owners=[],
            **spec):
        if priority:
            spec.update(priority=priority, priorityClassName=f"p{priority}")
            self.succeeds("POST", "/apis/scheduling.k8s.io/v1/priorityclasses",
                          {"metadata": {"name": f"p{priority}"}, "value": priority})
        container = {"name": "main", "image": "none", "ports": ports,
                     "resources": {"requests": {"cpu": str(cpu), **needs}, "limits": needs}}
        self.create(f"{self.core}/pods", name,
                    {"labels": labels, "annotations": annotations, "ownerReferences": owners},
                    spec={"schedulerName": "canopy", "containers": [container], **spec})
        return name

    def pods(self, prefix, count, *arguments, **more):
        return [self.pod(f"{prefix}{i}", *arguments, **more) for i in range(count)]

    def budget(self, app, allowed):
        path = f"/apis/policy/v1/namespaces/{self.namespace}/poddisruptionbudgets"
        self.create(path, app, spec={"selector": {"matchLabels": {"app": app}}, "minAvailable": 0})
        self.call("PATCH", f"{path}/{app}/status", {"status": {"disruptionsAllowed": allowed}})

    def remove(self, *names):
        for name in names:
            self.call("DELETE", f"{self.core}/pods/{name}?gracePeriodSeconds=0")

    def all_pods(self):
        return {
            each["metadata"]["name"]: each
            for each in self.call("GET", f"{self.core}/pods")["items"]}

    def places(self):
        return {name: each["spec"]["nodeName"] for name, each in self.all_pods().items()
                if "nodeName" in each["spec"]}

    def bound(self, *names):
        """Waits for them, and gives their nodes."""
        eventually(lambda: set(names) <= set(self.places()))
        return list(map(self.places().get, names))

    def racks(self, *names):
        """Of nodes that are named like a-0."""
        return Counter(node.partition("-")[0] for node in self.bound(*names))

    def reason(self, name):
        pod = self.all_pods()[name]
        assert "nodeName" not in pod["spec"], f"{name} should wait"
        return "".join(
            each.get("message", "") for each in pod.get("status", {}).get("conditions", []))

    def waits(self, name, words):
        """Until the pod has been told that."""
        try:
            eventually(lambda: words in self.reason(name), 20)
        finally:
            print(name, "is told:", self.reason(name))

    def evicted(self):
        return sorted(name for name, each in self.all_pods().items()
                      if "deletionTimestamp" in each["metadata"])

    def events(self, reason, namespace=None):
        return [
            each["message"] for each in self.call(
                "GET", f"/api/v1/namespaces/{namespace or self.namespace}/events")["items"]
            if each["reason"] == reason]
