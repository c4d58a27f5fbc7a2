"""A stand-in for the API server: it stores any object, and can be told to fail.

t/kube/live runs the same tests against the real one, which keeps this one honest.
"""

import copy
import json
import socket
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from pki import certify
from users import timestamp

PAGE = 4


def merge(target, patch):
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        elif key == "conditions":
            kinds = {each["type"] for each in value}
            target[key] = [each
                           for each in target.get(key, []) if each["type"] not in kinds] + value
        elif isinstance(value, dict):
            merge(target.setdefault(key, {}), value)
        else:
            target[key] = value


def has_ended(item):
    return item.get("status", {}).get("phase") in ("Succeeded", "Failed")


class Refusal(Exception):
    pass


class Store:
    def __init__(self):
        self.objects = {}  # by collection, and then by namespace and name
        self.history = []  # the event of each version
        self.oldest = 0  # that a watch can start from
        self.changed = threading.Condition()

    def note(self, kind, collection, item):
        item["metadata"]["resourceVersion"] = str(len(self.history) + 1)
        self.history.append((collection, kind, copy.deepcopy(item)))
        self.changed.notify_all()
        return item

    def create(self, collection, namespace, item):
        key = namespace, item["metadata"]["name"]
        if key in self.objects.setdefault(collection, {}):
            raise Refusal(409)
        item["metadata"].update(uid=str(uuid.uuid4()), creationTimestamp=timestamp())
        if namespace:
            item["metadata"]["namespace"] = namespace
        self.objects[collection][key] = item
        return self.note("ADDED", collection, item)

    def change(self, method, collection, key, part, body, query):
        item = self.objects.get(collection, {}).get(key)
        if item is None:
            raise Refusal(404)
        if method == "GET":
            return item
        own = item["metadata"]
        wanted = body.get("metadata") or body.get("preconditions") or {}
        if any(wanted.get(field, own[field]) != own[field] for field in ("uid", "resourceVersion")):
            raise Refusal(409)
        is_bound = "nodeName" in item.get("spec", {})
        if part == "binding":
            if is_bound or "deletionTimestamp" in own:
                raise Refusal(409)
            item["spec"]["nodeName"] = body["target"]["name"]
        elif method != "DELETE":
            merge(item, body)
        elif is_bound and query.get("gracePeriodSeconds") != "0":
            own["deletionTimestamp"] = timestamp(30)
        else:
            return self.note("DELETED", collection, self.objects[collection].pop(key))
        return self.note("MODIFIED", collection, item)

    def page(self, collection, namespace, query):
        version, _, last = query.get("continue", f"{len(self.history)} ").partition(" ")
        items = sorted(("/".join(key), item)
                       for key, item in self.objects.get(collection, {}).items()
                       if namespace in ("", key[0]) and "/".join(key) > last
                       and not ("fieldSelector" in query and has_ended(item)))
        metadata = {"resourceVersion": version}
        if "limit" in query and len(items) > PAGE:
            items = items[:PAGE]
            metadata["continue"] = f"{version} {items[-1][0]}"
        return {"items": [item for _, item in items], "metadata": metadata}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body, headers=()):
        text = json.dumps(body).encode()
        self.send_response(status)
        for header in [("Content-Length", str(len(text))), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text)

    def cut(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)

    def serve(self):
        server = self.server.stand_in
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        fault = None
        if token != server.admin_token:
            server.requests.append((self.command, self.path, token))
            fault = server.take_fault(self.command, self.path) if token == server.token else 401
        if fault == "cut":
            return self.cut()
        if isinstance(fault, int):
            return self.reply(fault, {"message": "as the test wants"},
                              [("Retry-After", "1")] if fault == 429 else [])
        try:
            result = self.carry_out(server.store, body)
        except Refusal as refusal:
            return self.reply(refusal.args[0], {"message": "refused"})
        self.cut() if fault == "lose the reply" or result is None else self.reply(200, result)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def carry_out(self, store, body):
        url = urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        words = [unquote(word) for word in url.path.split("/")[1:]]
        group, words = (words[1], words[3:]) if words[0] == "apis" else ("", words[2:])
        namespace = ""
        if words[0] == "namespaces" and len(words) > 2:
            namespace, words = words[1], words[2:]
        kind, name, part = (words + ["", ""])[:3]
        collection = group, kind
        if kind == "podgroups" and group not in self.server.stand_in.pod_group_apis:
            raise Refusal(404)
        if "watch" in query:
            return self.watch(store, collection, int(query["resourceVersion"]))
        with store.changed:
            if name:
                result = store.change(self.command, collection, (namespace, name), part, body,
                                      query)
            elif self.command == "POST":
                result = store.create(collection, namespace, body)
            else:
                result = store.page(collection, namespace, query)
            return copy.deepcopy(result)

    def watch(self, store, collection, version):
        server = self.server.stand_in
        epoch = server.watch_epoch
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        events = [("ERROR", {"code": 410})] if version < store.oldest else []
        while epoch == server.watch_epoch:
            for kind, item in events:
                line = json.dumps({"type": kind, "object": item}).encode() + b"\n"
                for piece in line[:len(line) // 2], line[len(line) // 2:]:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
                if kind == "ERROR":
                    return None
            with store.changed:
                store.changed.wait_for(
                    lambda: len(store.history) > version or epoch != server.watch_epoch)
                events = [("DELETED" if has_ended(item) else kind, item)
                          for own, kind, item in store.history[version:] if own == collection]
                version = len(store.history)
        return None


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up all the time here."""


class StandIn:
    admin_token, token = "admin", "secret-of-the-scheduler"
    pod_group_apis = "scheduling.x-k8s.io", "scheduling.volcano.sh", "scheduling.run.ai"

    def __init__(self, folder):
        self.store, self.faults, self.requests, self.watch_epoch = Store(), [], [], 0
        self.authority, key = certify(folder, "server")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.authority, key)
        self.http = Server(("127.0.0.1", 0), Handler)
        self.http.socket = tls.wrap_socket(self.http.socket, server_side=True,
                                           do_handshake_on_connect=False)
        self.http.stand_in = self
        self.port = self.http.server_port
        threading.Thread(target=self.http.serve_forever, args=[0.02], daemon=True).start()

    def fail(self, method, word, *faults):
        """The scheduler's next such requests get these: a status, "cut" or "lose the reply"."""
        self.faults += [(method, word, fault) for fault in faults]

    def take_fault(self, method, path):
        with self.store.changed:
            for each in self.faults:
                if each[0] == method and each[1] in path:
                    self.faults.remove(each)
                    return each[2]
        return None

    def cut_watches(self):
        with self.store.changed:
            self.watch_epoch += 1
            self.store.changed.notify_all()

    def stop(self):
        self.cut_watches()
        self.http.shutdown()
        self.http.server_close()
