"""What only a real API server can show."""

import base64
import signal

import yaml

from control_plane import DEPLOY, collection_of
from pki import certify
from users import LEASE, ZONE, eventually


def holder(site):
    return site.call("GET", LEASE)["spec"]["holderIdentity"]


def test_one_of_two_replicas_schedules_and_one_that_has_lost_the_lease_binds_nothing(site):
    site.node("a")
    first = site.start(elects=True)
    first.says("scheduling")
    second = site.start(elects=True)
    site.bound(site.pod("early", 4))
    assert "scheduling" not in second.output()

    # It wakes up to a pod that it would have room for, had it not missed the second one's work.
    first.send_signal(signal.SIGSTOP)
    site.pod("low", 4)
    site.pod("high", 4, priority=10)
    site.bound("high")
    first.send_signal(signal.SIGCONT)
    first.says("the lease is lost")
    site.waits("low", "free cpu")

    before = holder(site)
    second.terminate()
    assert second.wait(30) == 0 and holder(site) != before
    site.remove("early")
    site.bound("low")


def test_a_client_certificate_signs_in(site, server):
    name = "/CN=system:serviceaccount:kube-system:canopy"
    certificate, key = certify(server.folder, "canopy", name, issuer="clients")
    site.node("a")
    site.start(user={"client-certificate": str(certificate),
                     "client-key-data": base64.b64encode(key.read_bytes()).decode()})
    site.bound(site.pod("p"))


def test_the_sample_gang_is_valid_and_is_bound(site):
    job = yaml.safe_load((DEPLOY / "gang.yaml").read_text())
    site.call("POST",
              collection_of(job, site.namespace) + "?fieldValidation=Strict&dryRun=All", job)
    site.node("a", {"cpu": "300m"}, {ZONE: "one"})
    site.node("b", {"cpu": "400m"}, {ZONE: "two"})
    names = [f"p{i}" for i in range(job["spec"]["parallelism"])]
    for name in names:
        site.create(f"{site.core}/pods", name, **job["spec"]["template"])
    scheduler = site.start(elects=True)
    assert site.bound(*names) == ["b"] * 4
    eventually(lambda: len(site.events("Scheduled")) == 4)
    assert "cannot" not in scheduler.output()
