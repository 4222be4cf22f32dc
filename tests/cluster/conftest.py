import pytest

from tests.support.apiserver import ApiServer, bare_cluster
from tests.support.cluster import Cluster
from tests.support.faulty_proxy import FaultyProxy
from tests.support.kubelet import Kubelet


@pytest.fixture
def cluster():
    """Whichever cluster RANKWATCH_TEST_KUBECONFIG names, bare or full."""
    with Cluster() as named:
        yield named


@pytest.fixture(scope="module")
def bare():
    with bare_cluster() as quiet:
        quiet.install_crd()
        yield quiet


@pytest.fixture(scope="module")
def server():
    """For tests that restart the server, or add and remove CRDs."""
    with ApiServer() as own:
        yield own


@pytest.fixture
def namespace(bare):
    return bare.namespace()


@pytest.fixture
def proxy(bare):
    with FaultyProxy(bare) as faulty:
        yield faulty


@pytest.fixture
def kubelet(bare):
    with Kubelet(bare) as standin:
        yield standin
