import pytest

from tests.support.cluster import unique
from tests.support.tenants import namespaces_seen

pytestmark = pytest.mark.cluster

PROXY = {"auth": "proxy", "trusted_proxy": ["10.0.4.0/24"], "peer": "10.0.4.9"}


@pytest.fixture(scope="module")
def user(tenants):
    tenants.let_in("User", name := unique("usér"), tenants.a.namespace)
    return name.encode()


@pytest.fixture(scope="module")
def group(tenants):
    tenants.let_in("Group", "sso:" + (name := unique("group")), tenants.b.namespace)
    return name


async def test_kubeflows_header_names_the_user_whatever_token_comes_with_it(visit, tenants, user):
    browser = await visit(**PROXY, proxy_user_header="kubeflow-userid")
    headers = {"kubeflow-userid": user, "Authorization": "Bearer the-providers-own"}
    assert await namespaces_seen(browser, headers=headers) == {tenants.a.namespace}


async def test_the_header_is_worth_nothing_from_another_address(visit, user):
    browser = await visit(**PROXY | {"peer": "10.0.5.9"})
    answer = await browser.get("/api/v1/jobs", headers={"X-Forwarded-User": user, "X-Forwarded-For": "10.0.4.9"})
    assert answer.status_code == 401
    assert "10.0.5.9" in answer.json()["detail"]


@pytest.mark.parametrize("names", [[], [""], ["from-the-client", "from-the-proxy"]])
async def test_the_proxy_must_name_exactly_one_user(visit, names):
    browser = await visit(**PROXY)
    assert (await browser.get("/", headers=[("X-Forwarded-User", name) for name in names])).status_code == 401


async def test_groups_count_only_when_their_header_is_named(visit, tenants, group):
    headers = {"X-Forwarded-User": "someone", "X-Forwarded-Groups": f"other, {group}"}
    assert await namespaces_seen(await visit(**PROXY, groups_prefix="sso:"), headers=headers) == set()
    browser = await visit(**PROXY, groups_prefix="sso:", proxy_groups_header="X-Forwarded-Groups")
    assert await namespaces_seen(browser, headers=headers) == {tenants.b.namespace}


async def test_no_header_gives_a_name_that_belongs_to_the_cluster(visit, tenants):
    browser = await visit(**PROXY, proxy_groups_header="X-Forwarded-Groups")
    headers = {"X-Forwarded-User": "someone", "X-Forwarded-Groups": "system:masters"}
    assert await namespaces_seen(browser, headers=headers) == set()
    assert (await browser.get("/", headers={"X-Forwarded-User": tenants.admin.user})).status_code == 403
