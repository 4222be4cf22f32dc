"""Sign-in at a real OIDC provider on loopback, and the checks of an ID token that it would never fail."""

import base64
import hashlib
import time
import uuid
from urllib.parse import parse_qsl

import flask
import httpx
import oidc_provider_mock
import pytest
from ephemeral_port_reserve import reserve
from fastapi import HTTPException
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet, OctKey

from dashboard.settings.web import WebSettings
from dashboard.web.access.oidc import verified_claims
from tests.support.cluster import unique
from tests.support.tenants import namespaces_seen

pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config:DeprecationWarning")  # Inside the provider.

WEB = WebSettings(root_path="/rankwatch", public_url="https://ml.example.com/rankwatch")


@pytest.fixture(scope="module")
def provider():
    with oidc_provider_mock.run_server_in_thread(require_client_registration=True, require_nonce=True) as server:
        redeemed = []

        @server.app.before_request
        def note_form():
            if flask.request.path == "/oauth2/token":
                redeemed.append(flask.request.form.to_dict())

        with httpx.Client(base_url=f"http://localhost:{server.server_port}", trust_env=False) as http:
            http.redeemed = redeemed
            yield http


@pytest.fixture
def start(visit, provider):
    client = provider.post("/oauth2/clients", json={"redirect_uris": [f"{WEB.public_url}/auth/callback"]}).json()
    settings = {
        "auth": "oidc",
        "oidc_issuer": str(provider.base_url),
        "oidc_client_id": client["client_id"],
        "oidc_client_secret": client["client_secret"],
        "session_secret": "s" * 32,
    }
    return lambda **changes: visit(web=WEB, **settings | changes)


async def leave(browser, path="/"):
    """Open a page, and return where the browser is sent to sign in."""
    first = await browser.get(path, headers={"Accept": "text/html"})
    return (await browser.send(first.next_request)).headers["location"]


def approve(provider, address, **claims):
    """Sign in at the provider as someone with these claims, and return where it sends the browser."""
    provider.put(f"/users/{(subject := unique('subject'))}", json=claims).raise_for_status()
    return provider.post(address, data={"sub": subject}).headers["location"]


async def sign_in(browser, provider, **claims):
    return await browser.get(approve(provider, await leave(browser), **claims))


@pytest.mark.cluster
async def test_a_sign_in_begun_at_one_replica_ends_at_another_and_rbac_decides(start, provider, tenants):
    email = unique("user") + "@example.com"
    tenants.let_in("User", f"oidc:{email}", tenants.a.namespace)
    first, second = await start(user_prefix="oidc:"), await start(user_prefix="oidc:")
    address = await leave(first, "/?state=failing")
    second.cookies = first.cookies

    back = await second.get(approve(provider, address, email=email))
    assert back.headers["location"] == "/rankwatch/?state=failing"
    first.cookies = second.cookies
    assert await namespaces_seen(first) == {tenants.a.namespace}

    asked = dict(parse_qsl(address.partition("?")[2]))
    digest = hashlib.sha256(provider.redeemed[-1]["code_verifier"].encode()).digest()
    assert asked["code_challenge"] == base64.urlsafe_b64encode(digest).decode().rstrip("=")

    assert "Signed out" in (await first.post("/auth/sign-out", follow_redirects=True)).text
    assert (await first.get("/api/v1/jobs")).status_code == 401


@pytest.mark.cluster
async def test_claims_prefixes_and_scopes_are_settings(start, provider, tenants):
    tenants.let_in("Group", "sso:" + (team := unique("team")), tenants.b.namespace)
    browser = await start(oidc_user_claim="login", oidc_groups_claim="team", groups_prefix="sso:", oidc_scopes="teams")
    assert "&scope=openid+teams&" in await leave(browser)
    await sign_in(browser, provider, login="someone", team=team)
    caller = (await browser.get("/api/v1/whoami")).json()
    assert (caller["user"], caller["groups"]) == ("someone", [f"sso:{team}", "system:authenticated"])
    assert await namespaces_seen(browser) == {tenants.b.namespace}


@pytest.mark.cluster
async def test_no_claim_makes_someone_a_master(start, provider):
    browser = await start()
    await sign_in(browser, provider, email="user@example.com", groups=["system:masters"])
    assert await namespaces_seen(browser) == set()


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"email": "system:admin"}, "system:"),
        ({"email": "user@example.com", "email_verified": False}, "not verified"),
        ({"name": "no address"}, "no email claim"),
        ({"email": "user@example.com", "groups": [str(uuid.uuid4()) for _ in range(600)]}, "more groups"),
    ],
    ids=["reserved", "unverified", "nameless", "too-many-groups"],
)
async def test_some_claims_sign_nobody_in(start, provider, claims, reason):
    browser = await start()
    refused = await sign_in(browser, provider, **claims)
    assert refused.status_code == 403
    assert reason in refused.text
    assert (await browser.get("/api/v1/jobs")).status_code == 401


@pytest.mark.cluster
async def test_two_hundred_groups_fit_in_cookies_that_a_browser_keeps(start, provider):
    browser, groups = await start(), [str(uuid.uuid4()) for _ in range(200)]
    back = await sign_in(browser, provider, email="user@example.com", groups=groups)
    assert max(map(len, back.headers.get_list("set-cookie"))) < 4096
    assert set((await browser.get("/api/v1/whoami")).json()["groups"]) > set(groups)


@pytest.mark.cluster
async def test_only_the_browser_that_began_a_sign_in_can_finish_it_and_only_once(start, provider):
    browser, other = await start(), await start()
    callback = approve(provider, await leave(browser), email="user@example.com")
    await leave(browser, "/whoami")  # A second tab does not spoil the first.
    await leave(other)
    assert (await other.get(callback)).status_code == 400
    assert (await browser.get(callback.replace("state=", "state=x"))).status_code == 400
    assert (await browser.get(callback)).status_code == 303
    session = browser.cookies["rankwatch-session"]
    assert (await browser.get(callback)).status_code == 303  # The back button.
    assert browser.cookies["rankwatch-session"] == session
    await browser.post("/auth/sign-out")
    reused = await browser.get(callback)
    assert (reused.status_code, "used already" in reused.text, "invalid_grant" in reused.text) == (400, True, False)


@pytest.mark.cluster
async def test_a_refusal_and_a_wrong_secret_are_explained(start, provider):
    browser = await start(oidc_client_secret="wrong")
    denied = provider.post(await leave(browser), data={"action": "deny"}).headers["location"]
    assert "access_denied" in (await browser.get(denied)).text
    assert "invalid_client" in (await sign_in(browser, provider, email="user@example.com")).text


@pytest.mark.cluster
async def test_a_provider_that_is_down_is_named(start):
    browser = await start(oidc_issuer=f"http://127.0.0.1:{reserve()}")
    answer = await browser.get("/auth/sign-in")
    assert answer.status_code == 502
    assert "configuration endpoint cannot be reached." in answer.text
    assert "ssl" not in answer.text.lower()


KEY = ECKey.generate_key(auto_kid=True)
GOOD = {"iss": "https://id.example.com", "aud": ["rankwatch"], "sub": "1", "nonce": "n", "exp": time.time() + 86400}


def verify(changes, key=KEY, algorithm="ES256"):
    claims = {name: value for name, value in (GOOD | changes).items() if value is not None}
    token = jwt.encode({"alg": algorithm, "kid": KEY.kid}, claims, key)
    return verified_claims(token, KeySet([KEY]).as_dict(private=False), GOOD["iss"], "rankwatch", "n")


@pytest.mark.parametrize(
    "changes",
    [
        {"iss": "https://other.example.com"},
        {"aud": "another-client"},
        {"aud": ["rankwatch", "another-client"], "azp": "another-client"},
        {"nonce": "another"},
        {"nonce": None},
        {"exp": 1},
        {"exp": None},
    ],
    ids=str,
)
def test_an_id_token_must_be_for_this_client_and_this_sign_in(changes):
    assert verify({})["sub"] == "1"
    with pytest.raises(HTTPException, match="not valid"):
        verify(changes)


@pytest.mark.parametrize(("key", "algorithm"), [(ECKey.generate_key(), "ES256"), (OctKey.generate_key(256), "HS256")])
def test_an_id_token_must_be_signed_by_the_provider(key, algorithm):
    with pytest.raises(HTTPException, match="not valid"):
        verify({}, key, algorithm)
