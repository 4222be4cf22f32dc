"""The probe button, from a signed-in user's request to the stored sample, on a real API server."""

import httpx
import pytest

from tests.support.apiserver import bare_cluster
from tests.support.cluster import rule, wait_for
from tests.support.kubelet import Kubelet
from tests.support.mpijobs import MpiJob
from tests.support.server import serving
from tests.support.tenants import LOGS, MPI_JOBS, bearer

EXEC = rule("", "pods/exec", verbs=["create"])


@pytest.mark.cluster
def test_only_those_who_may_exec_can_probe_and_only_log_readers_see_the_result():
    with bare_cluster() as cluster, Kubelet(cluster) as kubelet:
        cluster.install_crd()
        namespace = cluster.namespace()
        MpiJob(cluster, namespace, "train", kubelet=kubelet).start()
        rights = ([MPI_JOBS, LOGS, EXEC], [MPI_JOBS, LOGS], [MPI_JOBS])
        owner, reader, onlooker = (bearer(cluster.account(namespace, rules)) for rules in rights)
        stranger = bearer(cluster.account(cluster.namespace(), rights[0]))
        flags = ("--kubeconfig", cluster.kubeconfig_with(namespace=namespace), "--probe", "--auth", "token")
        with serving(*flags) as server, httpx.Client(base_url=server.url, timeout=60, trust_env=False) as http:
            page, api = f"/jobs/{namespace}/train", f"/api/v1/jobs/{namespace}/train"

            def pressed():
                looks = http.get(f"{api}/probes", headers=reader).json()["probes"]
                return [look["pod"] for look in looks if look["reason"].startswith("button/")]

            wait_for(lambda: "Probe now" in http.get(page, headers=owner).text)
            assert "Probe now" not in http.get(page, headers=reader).text
            for path in (f"{api}/probes", f"{page}/probe"):
                answers = [http.post(path, headers=who).status_code for who in (reader, onlooker, stranger)]
                assert answers == [403, 403, 404]
            assert http.post(f"{api}/probes?pod=kube-apiserver", headers=owner).status_code == 409

            answer = http.post(f"{page}/probe?pod=train-worker-1&rank=1", headers=owner)
            assert (answer.status_code, answer.headers["location"].partition("?")[0]) == (303, f"{page}/ranks/1")
            assert wait_for(pressed) == ["train-worker-1"]
            assert http.post(f"{api}/probes", headers=owner).json() == {"pods": 2}
            wait_for(lambda: len(pressed()) == 3)

            assert http.get(f"{api}/probes", headers=onlooker).status_code == 403
            assert http.get(f"{api}/metrics", headers=onlooker).json() == {"metrics": []}
            assert "inside-pods" in http.get(page, headers=reader).text
            assert "inside-pods" not in http.get(page, headers=onlooker).text
