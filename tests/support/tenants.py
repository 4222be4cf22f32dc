"""Two teams on one cluster, and recorded jobs moved into their namespaces."""

import gzip
import json
from pathlib import Path

from tests.support.cluster import RBAC, rule, unique, wait_for

CASES = Path(__file__).parents[1] / "cases"

MPI_JOBS = rule("kubeflow.org", "mpijobs", verbs=["get"])
TRAIN_JOBS = rule("trainer.kubeflow.org", "trainjobs", verbs=["get"])
LOGS = rule("", "pods/log", verbs=["get"])
REVIEWS = [
    rule("authentication.k8s.io", "tokenreviews", verbs=["create"]),
    rule("authorization.k8s.io", "subjectaccessreviews", verbs=["create"]),
]


class Tenants:
    def __init__(self, cluster):
        self.cluster = cluster
        self.a = cluster.account(cluster.namespace("alpha"), [MPI_JOBS, TRAIN_JOBS, LOGS])
        self.b = cluster.account(cluster.namespace("bravo"), [MPI_JOBS, LOGS])
        self.a_without_logs = cluster.account(self.a.namespace, [MPI_JOBS, TRAIN_JOBS])
        home = cluster.namespace("home")
        self.admin = cluster.account(home, [MPI_JOBS, TRAIN_JOBS, LOGS], cluster_wide=True)
        self.reviewer = cluster.account(home, REVIEWS, cluster_wide=True)

    def let_in(self, kind, name, namespace):
        """Let a User or a Group get MPIJobs there. Returns once that holds."""
        roles, metadata = f"{RBAC}/namespaces/{namespace}/role", {"name": unique("viewer")}
        self.cluster.create(f"{roles}s", {"metadata": metadata, "rules": [MPI_JOBS]})
        binding = {"subjects": [{"kind": kind, "name": name}], "roleRef": {"kind": "Role", **metadata}}
        self.cluster.create(f"{roles}bindings", {"metadata": metadata, **binding})
        asked = {"group": "kubeflow.org", "resource": "mpijobs", "verb": "get", "namespace": namespace}
        review = {"spec": {"user": name, "groups": [name], "resourceAttributes": asked}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        wait_for(lambda: self.cluster.call("POST", path, review)["status"]["allowed"])


def bearer(account):
    return {"Authorization": f"Bearer {account.token}"}


async def namespaces_seen(browser, **request):
    answer = await browser.get("/api/v1/jobs", **request)
    assert answer.status_code == 200, answer.text
    return {job["namespace"] for job in answer.json()["jobs"]}


def moved_case(case, folder, namespace, edit=lambda text: text):
    """Copy a case below `folder`, as if it had happened in that namespace. `edit` gets each file's text."""
    source, target = CASES / case, folder / f"{namespace}-{case}"
    was = json.loads((source / "expected.json").read_text()).get("namespace", "ml-team")
    target.mkdir(parents=True)
    if (timeline := source / "timeline.jsonl.gz").exists():
        files = {"timeline.jsonl": gzip.decompress(timeline.read_bytes()).decode()}
    else:
        files = {path.name: path.read_text() for path in (source / "snapshot").iterdir()}
    for name, text in files.items():
        (target / name).write_text(edit(text.replace(was, namespace)))
