"""An admin's hands on a test cluster: namespaces, accounts with given rights, kubeconfigs and CRDs."""

import base64
import contextlib
import json
import os
import secrets
import ssl
import tempfile
import time
from pathlib import Path

import httpx
import yaml

VARIABLE = "RANKWATCH_TEST_KUBECONFIG"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def without(plural):
    """The watcher's rules, less that resource."""
    rules = [{**each, "resources": [name for name in each["resources"] if name != plural]} for each in WATCHER_RULES]
    return [each for each in rules if each["resources"]]


def rule(group, *resources, verbs=("list", "watch")):
    return {"apiGroups": [group], "resources": list(resources), "verbs": list(verbs)}


WATCHER_RULES = [
    rule("", "pods", "events", "configmaps", "services", "nodes", "namespaces"),
    rule("", "pods", "pods/log", verbs=["get"]),
    rule("batch", "jobs"),
    rule("discovery.k8s.io", "endpointslices"),
    rule("kubeflow.org", "mpijobs", "pytorchjobs"),
    rule("trainer.kubeflow.org", "trainjobs"),
    rule("jobset.x-k8s.io", "jobsets"),
    rule("batch.volcano.sh", "jobs"),
    rule("kueue.x-k8s.io", "workloads", "localqueues"),
    rule("scheduling.volcano.sh", "podgroups"),
    rule("scheduling.x-k8s.io", "podgroups"),
    rule("scheduling.run.ai", "podgroups"),
    rule("resource.k8s.io", "resourceclaims"),
    rule("apps", "statefulsets"),
]
"""All that watching needs."""


def unique(prefix):
    return f"{prefix}-{secrets.token_hex(4)}"


def wait_for(condition, seconds=60):
    began = time.monotonic()
    while not (result := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"still false after {seconds} s: {condition}")
        time.sleep(min(0.05 + waited / 10, 0.25))  # Asking takes the processor from what is awaited.
    return result


class Cluster:
    """A context manager that deletes what it made, but for CRDs. The kubeconfig needs a token or a certificate."""

    def __init__(self, kubeconfig=None):
        self.kubeconfig = Path(kubeconfig or os.environ[VARIABLE])
        self._cleanup = contextlib.ExitStack()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rankwatch-cluster-")))
        config = yaml.safe_load(self.kubeconfig.read_text())
        context = _named(config, "context", config["current-context"])
        cluster, user = _named(config, "cluster", context["cluster"]), _named(config, "user", context["user"])
        self.server = cluster["server"]
        self.authority = self._file(cluster, "certificate-authority")
        self.tls = ssl.create_default_context(cafile=self.authority)
        self.tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.user = {"token": user["token"]} if "token" in user else {}
        if certificate := self._file(user, "client-certificate"):
            self.user |= {"client-certificate": certificate, "client-key": self._file(user, "client-key")}
            self.tls.load_cert_chain(certificate, self.user["client-key"])
        headers = {"Authorization": f"Bearer {user['token']}"} if "token" in user else {}
        http = httpx.Client(base_url=self.server, verify=self.tls, headers=headers, timeout=60, trust_env=False)
        self.http = self._cleanup.enter_context(http)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def _file(self, section, key):
        if data := section.get(f"{key}-data"):
            (self.folder / key).write_bytes(base64.b64decode(data))
            return str(self.folder / key)
        return str(self.kubeconfig.parent / section[key]) if key in section else None

    def is_ready(self):
        try:
            return self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def call(self, method, path, body=None, *, allow=()):
        """The decoded answer, or None for a status in `allow`. PATCH is a merge patch."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        answer = self.http.request(method, path, json=body, headers={"Content-Type": media})
        if answer.status_code in allow:
            return None
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json()

    def create(self, path, body):
        """POST an object, and delete it at the end."""
        made = self.call("POST", path, body)
        self._cleanup.callback(self.delete, f"{path}/{made['metadata']['name']}")
        return made

    def delete(self, path):
        self.call("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}, allow=(404, 409))

    def namespace(self, prefix="test"):
        name = self.create("/api/v1/namespaces", {"metadata": {"name": unique(prefix)}})["metadata"]["name"]
        # A bare API server does not empty a deleted namespace, and its jobs would show up in later tests.
        for path in (f"/apis/kubeflow.org/v2beta1/namespaces/{name}/mpijobs", f"/api/v1/namespaces/{name}/pods"):
            self._cleanup.callback(self.delete, path)
        self.call("POST", f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": "default"}}, allow=(409,))
        return name

    def account(self, namespace, rules=(), *, cluster_wide=False):
        account = Account(self, namespace)
        if rules:
            account.grant(rules, cluster_wide=cluster_wide)
        return account

    def kubeconfig_with(self, *, user=None, server=None, authority=None, namespace=None):
        """The path of a kubeconfig that differs from the admin's in what is given. `user` is its user section."""
        cluster = {"server": server or self.server, "certificate-authority": str(authority or self.authority)}
        context = {"cluster": "test", "user": "test", **({"namespace": namespace} if namespace else {})}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user or self.user}],
            "contexts": [{"name": "test", "context": context}],
            "current-context": "test",
        }
        path = self.folder / unique("kubeconfig")
        path.write_text(json.dumps(config))
        return path

    def install_crd(self, group="kubeflow.org", kind="MPIJob", versions=("v2beta1",)):
        """A definition that accepts any content, unless the cluster has one of that name already."""
        plural = kind.lower() + "s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        served = [
            {"name": name, "served": True, "storage": name == versions[0], "schema": schema}
            | {"subresources": {"status": {}}}
            for name in versions
        ]
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": served}
        self.call("POST", CRDS, {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}, allow=(409,))
        wait_for(lambda: self.http.get(f"/apis/{group}/{versions[0]}/{plural}?limit=1").is_success)

    def remove_crd(self, group="kubeflow.org", kind="MPIJob"):
        path = f"{CRDS}/{kind.lower()}s.{group}"
        self.delete(path)
        wait_for(lambda: self.http.get(path).status_code == 404)


def _named(config, what, name):
    return next(entry[what] for entry in config[f"{what}s"] if entry["name"] == name)


class Account:
    """A ServiceAccount. Its kubeconfig's default namespace is its own."""

    def __init__(self, cluster, namespace):
        self._cluster, self.namespace, self.name = cluster, namespace, unique("account")
        self.user = f"system:serviceaccount:{namespace}:{self.name}"
        self._path = f"/api/v1/namespaces/{namespace}/serviceaccounts"
        self._grants = []
        cluster.call("POST", self._path, {"metadata": {"name": self.name}})
        self.token = self.new_token()
        self.kubeconfig = cluster.kubeconfig_with(user={"token": self.token}, namespace=namespace)

    def new_token(self):
        return self._cluster.call("POST", f"{self._path}/{self.name}/token", {"spec": {}})["status"]["token"]

    def grant(self, rules, *, cluster_wide=False, namespace=None):
        """Returns once the rights hold, with a value for `revoke`."""
        name, namespace = unique(self.name), "" if cluster_wide else namespace or self.namespace
        roles = f"{RBAC}/clusterrole" if cluster_wide else f"{RBAC}/namespaces/{namespace}/role"
        # A made-up right that only this role gives shows when the authorizer has caught up.
        marker = rule("rankwatch.test", name, verbs=["get"])
        self._cluster.create(f"{roles}s", {"metadata": {"name": name}, "rules": [*rules, marker]})
        binding = {
            "metadata": {"name": name},
            "subjects": [{"kind": "ServiceAccount", "name": self.name, "namespace": self.namespace}],
            "roleRef": {"kind": "ClusterRole" if cluster_wide else "Role", "name": name},
        }
        self._cluster.create(f"{roles}bindings", binding)
        wait_for(lambda: self._holds(name, namespace))
        self._grants.append(grant := (f"{roles}bindings/{name}", name, namespace))
        return grant

    def revoke(self, grant=None):
        """Take back one grant, or all. Returns once the rights are gone."""
        for path, name, namespace in [grant] if grant else self._grants:
            self._cluster.delete(path)
            wait_for(lambda name=name, namespace=namespace: not self._holds(name, namespace))

    def _holds(self, marker, namespace):
        asked = {"group": "rankwatch.test", "resource": marker, "verb": "get", "namespace": namespace}
        review = {"spec": {"user": self.user, "resourceAttributes": asked}}
        answer = self._cluster.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
        return answer["status"]["allowed"]
