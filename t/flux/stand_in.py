"""As much of a Flux broker as a scheduler sees: its resources, job manager and key-value store."""
import base64
import errno
import itertools
import json
import os
import socket
import subprocess
import time

import wire

PROGRAM = os.environ["RESOURCE_FLUX"]
PATIENCE = 30
GRANT, ANNOTATE, DENY, CANCELLED = range(4)
FIRST_ID = 2**60 + 1  # A double cannot tell such ids apart


def resource_set(ranks, hosts, cores="0-3", **more):
    return {"version": 1, "execution": {"R_lite": [{"rank": ranks, "children": {"core": cores}}],
                                        "nodelist": [hosts], **more}}


def four_nodes(**more):
    return resource_set("0-3", "n[0-3]", **more)


def jobspec(nodes=0, cores=1, minutes=10, inside=(), **system):
    """Whole nodes, or else one slot."""
    top = {"type": "slot", "count": 1, "label": "task",
           "with": [{"type": "core", "count": cores}, *inside]}
    if nodes:
        top = {"type": "node", "count": nodes, "exclusive": True, "with": [top]}
    return {"version": 1, "resources": [top],
            "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
            "attributes": {"system": {"duration": 60 * minutes, **system}}}


def key_of(job, name):
    return ".".join(["job", *(f"{job:016x}"[at:at + 4] for at in range(0, 16, 4)), name])


class StandIn:
    def __init__(self, folder):
        self.path = str(folder / "socket")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        self.listener.settimeout(PATIENCE)
        self.r, self.up, self.config = four_nodes(), "0-3", {}
        self.kvs = {}
        self.waiting = {}  # The payload of each job's sched.alloc
        self.holding = {}  # What sched-hello says of each job
        self.outcomes, self.annotations = {}, {}
        self.responses = {}
        self.kept_commits = None  # While this is a list, commits get no answer
        self.statuses = []
        self.ids, self.tags = itertools.count(FIRST_ID), itertools.count(1)
        self.process = self.socket = None

    def launch(self, *options):
        self.spawn(options, FLUX_URI=f"local://{self.path}")
        self.attach(self.listener.accept()[0])

    def launch_module(self, *args):
        ours, theirs = socket.socketpair()
        with theirs:
            self.spawn(["path"], [theirs.fileno()], FLUX_MODULE_URI=f"fd://{theirs.fileno()}")
        self.attach(ours)
        self.socket.sendall(b"\0")
        self.tell("welcome", {"name": "canopy", "args": list(args) or None, "conf": self.config})

    def spawn(self, options, descriptors=(), **variables):
        environment = {key: value for key, value in os.environ.items() if "FLUX_" not in key}
        self.process = subprocess.Popen([PROGRAM, *options], env=environment | variables, text=True,
                                        stderr=subprocess.PIPE, pass_fds=descriptors)

    def attach(self, connection):
        self.socket, self.stream = connection, connection.makefile("rb")
        self.socket.settimeout(PATIENCE)
        self.is_ready = False

    def start(self, *options):
        """Starts a scheduler, in place of any that runs."""
        self.stop()
        self.launch(*options)
        self.socket.sendall(b"\0")
        self.until(lambda: self.is_ready)
        self.settle()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.hang_up()
        self.process = None
        self.annotations.clear()

    def hang_up(self):
        self.stream.close()
        self.socket.close()

    def last_words(self):
        """The message of a scheduler that is to fail."""
        text = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == 1
        self.process = None
        return text

    def send(self, message):
        self.socket.sendall(wire.encode(message))

    def tell(self, topic, payload):
        self.send(wire.Message(wire.REQUEST, topic, payload, flags=wire.NO_RESPONSE))

    def ask(self, topic, payload, roles=wire.OWNER):
        tag, routes = next(self.tags), (b"broker", b"client" * 50)
        self.send(wire.Message(wire.REQUEST, topic, payload, tag, routes=routes, roles=roles))
        self.until(lambda: tag in self.responses)
        assert (self.responses[tag].topic, self.responses[tag].routes) == (topic, routes)
        return self.responses[tag]

    def until(self, condition):
        while not condition():
            message = wire.read(self.stream)
            if message.kind == wire.REQUEST:
                getattr(self, "on_" + message.topic.replace(".", "_").replace("-", "_"))(message)
            elif message.tag:
                self.responses[message.tag] = message
            else:
                self.on_alloc_response(message)

    def settle(self):
        """Three round trips outlast a pass, the commit that it makes and the grants after that."""
        for _ in range(3):
            assert self.ask("sched.nothing", {}).errnum == errno.ENOSYS

    def on_config_get(self, request):
        self.send(request.response(self.config))

    def on_service_add(self, request):
        self.send(request.response())

    def on_module_status(self, request):
        self.statuses.append(request.payload)
        if not request.flags & wire.NO_RESPONSE:
            self.send(request.response())

    def on_resource_acquire(self, request):
        self.acquire = request
        self.send(request.response({"resources": self.r, "up": self.up}))

    def on_job_manager_sched_hello(self, request):
        for job in self.holding.values():
            self.send(request.response(job))
        self.send(request.response(errnum=errno.ENODATA))

    def on_job_manager_sched_ready(self, request):
        self.send(request.response({"count": len(self.waiting)}))
        self.is_ready = True
        for job in self.waiting:
            self.send_alloc(job)

    def on_kvs_lookup(self, request):
        if (value := self.kvs.get(request.payload["key"])) is None:
            return self.send(request.response(errnum=errno.ENOENT))
        data = base64.b64encode(value.encode()).decode()
        self.send(request.response({"val": {"ver": 1, "type": "val", "data": data}}))

    def on_kvs_commit(self, request):
        if self.kept_commits is not None:
            return self.kept_commits.append(request)
        for op in request.payload["ops"]:
            self.kvs[op["key"]] = base64.b64decode(op["dirent"]["data"], validate=True).decode()
        self.send(request.response({"rootseq": 1}))

    def on_alloc_response(self, response):
        assert response.errnum == 0
        answer = response.payload
        job = answer["id"]
        assert job in self.waiting, "a job has been answered twice"
        shown = self.annotations.get(job, {}) | answer.get("annotations", {}).get("sched", {})
        self.annotations[job] = {key: value for key, value in shown.items() if value is not None}
        if answer["type"] == ANNOTATE:
            return
        del self.waiting[job]
        self.outcomes[job] = answer
        if answer["type"] == GRANT:
            assert self.stored_r(job)["execution"] == answer["R"]["execution"]
            self.holding[job] = {"id": job, "priority": 16, "userid": 1, "t_submit": 1.5}

    def send_alloc(self, job):
        self.send(wire.Message(wire.REQUEST, "sched.alloc", self.waiting[job], routes=(b"jm",)))

    def submit(self, spec=None, priority=16, user=1, **shape):
        job = next(self.ids)
        self.waiting[job] = {"id": job, "priority": priority, "userid": user,
                             "t_submit": time.time(),
                             "jobspec": jobspec(**shape) if spec is None else spec}
        if self.process:
            self.send_alloc(job)
            self.settle()
        return job

    def change(self, **update):
        self.send(self.acquire.response({key.replace("_", "-"): update[key] for key in update}))
        self.settle()

    def cancel(self, job):
        self.tell("sched.cancel", {"id": job})
        self.settle()

    def free(self, job, ranks=None):
        """All of the job, or for now just these ranks."""
        r = resource_set(ranks, f"n[{ranks}]") if ranks else self.outcomes[job]["R"]
        if ranks:
            freed = self.holding[job].get("free")
            self.holding[job]["free"] = f"{freed},{ranks}" if freed else ranks
        else:
            del self.holding[job]
        if self.process:
            self.tell("sched.free", {"id": job, "R": r, "final": not ranks})
            self.settle()

    def stored_r(self, job):
        return json.loads(self.kvs[key_of(job, "R")])

    def execution(self, job):
        return self.outcomes[job]["R"]["execution"]

    def ranks(self, job):
        """None while the job waits."""
        if job not in self.waiting:
            return ",".join(entry["rank"] for entry in self.execution(job)["R_lite"])

    def note(self, job):
        assert self.outcomes[job]["type"] == DENY
        return self.outcomes[job]["note"]

    def await_annotation(self, job, **wanted):
        self.until(lambda: wanted.items() <= self.annotations.get(job, {}).items())
