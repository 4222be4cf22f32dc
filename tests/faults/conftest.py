import pytest

from tests.support.apiserver import ApiServer
from tests.support.cluster import Cluster
from tests.support.kubelet import Kubelet
from tests.support.receiver import receiving

pytest.register_assert_rewrite("tests.faults.scenario", "tests.faults.training")


@pytest.fixture(scope="package")
def api_server():
    """Not the shared one, since it gets restarted."""
    with ApiServer() as server:
        yield server


@pytest.fixture
def cluster(api_server):
    with Cluster(api_server.kubeconfig) as opened:
        opened.install_crd()
        yield opened


@pytest.fixture
def kubelet(cluster):
    with Kubelet(cluster) as started:
        yield started


@pytest.fixture
def receiver():
    with receiving() as started:
        yield started
