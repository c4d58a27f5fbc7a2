"""A real etcd and API server on 127.0.0.1, with the project's manifest applied."""

import secrets
import socket
import subprocess
from pathlib import Path

import yaml

from pki import certify
from users import Api, eventually

DEPLOY = Path(__file__).parents[2] / "utils/kube/deploy"
POD_GROUP_VERSIONS = {"scheduling.x-k8s.io": "v1alpha1", "scheduling.volcano.sh": "v1beta1",
                      "scheduling.run.ai": "v2alpha2"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def collection_of(manifest, namespace=None):
    version, namespace = manifest["apiVersion"], manifest["metadata"].get("namespace", namespace)
    return "/".join([
        "/apis" if "/" in version else "/api", version,
        *(["namespaces", namespace] if namespace else []), manifest["kind"].lower() + "s"])


class ControlPlane:
    def __init__(self, programs, folder):
        self.folder, self.processes = folder, []
        self.programs, self.port = Path(programs), free_port()
        self.admin_token = secrets.token_hex(16)
        self.authority, _ = certify(folder, "server")
        certify(folder, "clients")
        (folder / "tokens.csv").write_text(f"{self.admin_token},admin,admin,system:masters\n")

    def launch(self, name, **flags):
        arguments = [f"--{key.replace('_', '-')}={value}" for key, value in flags.items()]
        with open(self.folder / f"{name}.log", "w") as log:
            self.processes.append(subprocess.Popen([self.programs / name, *arguments], env={},
                                                   cwd=self.folder, stdout=log, stderr=log))

    def start(self):
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.launch("etcd", data_dir="etcd", listen_client_urls=etcd, advertise_client_urls=etcd,
                    listen_peer_urls=peer, initial_advertise_peer_urls=peer,
                    initial_cluster=f"default={peer}")
        # No controller makes service accounts here, or takes away taints and finalizers.
        unwanted = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"
        self.launch(
            "kube-apiserver", etcd_servers=etcd, bind_address="127.0.0.1",
            advertise_address="127.0.0.1", secure_port=self.port, endpoint_reconciler_type="none",
            service_cluster_ip_range="10.0.0.0/24", tls_cert_file="server.crt",
            tls_private_key_file="server.key", client_ca_file="clients.crt",
            token_auth_file="tokens.csv", authorization_mode="RBAC",
            service_account_issuer="https://127.0.0.1", service_account_key_file="clients.crt",
            service_account_signing_key_file="clients.key", disable_admission_plugins=unwanted)
        api = Api(self)
        eventually(lambda: api.succeeds("GET", "/readyz"), 120)
        for manifest in yaml.safe_load_all((DEPLOY / "canopy.yaml").read_text()):
            api.call("POST", collection_of(manifest) + "?fieldValidation=Strict", manifest)
        self.token = api.call("POST", "/api/v1/namespaces/kube-system/serviceaccounts/canopy/token",
                              {"spec": {}})["status"]["token"]
        for group, version in POD_GROUP_VERSIONS.items():
            schema = {
                "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
            api.call(
                "POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
                    "metadata": {"name": f"podgroups.{group}"}, "spec": {
                        "group": group, "scope": "Namespaced",
                        "names": {"plural": "podgroups", "kind": "PodGroup"}, "versions": [{
                            "name": version, "served": True, "storage": True, "schema": schema}]}})
            eventually(lambda: api.succeeds("GET", f"/apis/{group}/{version}/podgroups"))

    def stop(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()
