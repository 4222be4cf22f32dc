"""Stands before every route, so that one added later is closed until it is listed here."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dashboard.settings.access import is_loopback
from dashboard.web.access.authenticator import VIA_PROXY, Authenticator
from dashboard.web.access.forwarded import Proxies, place_under
from dashboard.web.access.refusals import from_browser, page_address, refuse
from dashboard.web.access.sign_in import enter

_PROBES = ("/healthz", "/readyz")
_SIGN_IN = ("/auth/sign-in", "/auth/callback", "/auth/sign-out", "/auth/signed-out")


def _host_name(header: str) -> str:
    name = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]
    return name.lower()


def _is_cross_site(request: Request, public_url: str) -> bool:
    """Browsers say where a request began, and a page cannot change that. A program says nothing, and passes."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    ours = {request.headers.get("host"), urlsplit(public_url).netloc or None}
    return origin is not None and origin.partition("://")[2] not in ours


class AuthMiddleware:
    def __init__(self, app: ASGIApp, auth: Authenticator, root_path: str) -> None:
        self._app, self._auth, self._root = app, auth, root_path
        settings = auth.settings
        self._proxies = Proxies(settings.trusted_proxy)
        # With no sign-in, any web page could point its own name at 127.0.0.1 and read everything.
        self._checks_host = bool(settings.allowed_host) or (
            settings.auth in ("local", "none") and not settings.allow_unauthenticated
        )
        self._hosts = {*settings.allowed_host, urlsplit(auth.public_url).hostname}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        host = _host_name(Request(scope).headers.get("host", ""))
        scope[VIA_PROXY] = self._proxies.adopt_headers(scope)
        path = place_under(self._root, scope)
        request, answer = Request(scope), self._app
        try:
            await self._check(request, host, path)
            token = request.query_params.get("token", "")
            if request.method == "GET" and from_browser(request) and self._auth.is_local_token(token):
                # The printed address. Its token moves into a cookie, so that no copied link holds it.
                answer = enter(request, await self._auth.session_for(request, token), page_address(request))
        except HTTPException as refusal:
            answer = refuse(request, refusal)

        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        await answer(scope, receive, send if path.startswith("/static/") else send_uncached)

    async def _check(self, request: Request, host: str, path: str) -> None:
        if path in _PROBES:
            return
        if self._checks_host and not is_loopback(host) and host not in self._hosts:
            raise HTTPException(400, "rankwatch does not answer to this host name. See --allowed-host.")
        if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site(request, self._auth.public_url):
            raise HTTPException(403, "This request came from another site. If it did not, set --public-url.")
        if path in _SIGN_IN or path == "/docs" or path.startswith(("/static/", "/docs/")):
            return
        who = await self._auth.identify(request)
        if path.rstrip("/") == "/metrics" and not await self._auth.may_scrape(who):
            raise HTTPException(403, "Metrics need the right to get jobs in all namespaces, or the URL /metrics.")
