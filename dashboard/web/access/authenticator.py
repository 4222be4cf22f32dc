"""Tells who sent a request, and hands routes their viewer."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from dashboard.model.access import UNRESTRICTED, KindInNamespace, Viewer
from dashboard.server.socket_owners import connecting_user
from dashboard.settings.access import AccessSettings
from dashboard.store.ended_sessions import end_session, has_ended
from dashboard.store.errors import Unavailable
from dashboard.store.store import Store
from dashboard.web.access.identity import Identity, claimed_identity
from dashboard.web.access.reviews import Reviews, Unanswered
from dashboard.web.access.rights import exec_right, viewer_of
from dashboard.web.access.sessions import Session, Sessions

VIA_PROXY = "rankwatch.via_proxy"
"""The key of the ASGI scope that says whether the peer is a trusted proxy."""
_LOCAL_USER = "rankwatch.local_user"


class NotSignedIn(HTTPException):
    def __init__(self, detail: str, challenge: str = "Bearer") -> None:
        super().__init__(401, detail, {"WWW-Authenticate": challenge})


@dataclass(frozen=True)
class Authenticator:
    settings: AccessSettings
    public_url: str
    sessions: Sessions
    reviews: Reviews | None
    """None with no cluster, which only `--auth local` and `none` allow."""
    job_kinds: Callable[[], Iterable[KindInNamespace]]
    store: Store
    local_token: str = field(repr=False)
    """With `--auth local`, the one token that gets in."""

    async def identify(self, request: Request) -> Identity | None:
        """None for a caller who sees all that the server does. Raises for a caller who must sign in."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if self.settings.auth == "local":
            await self._require_local_token(request, token)
            return None
        # A proxy may pass on a token that means nothing to the cluster, so a refused one is not the last word.
        who = await self.owner_of(token) or await self._signed_in(request)
        if who or self.settings.auth == "none":
            return who
        if token:
            raise NotSignedIn("The cluster does not accept this token. It may have expired.")
        if self.settings.auth != "proxy":
            raise NotSignedIn("Sign in, or send a Kubernetes token as `Authorization: Bearer TOKEN`.")
        if request.scope[VIA_PROXY]:
            raise NotSignedIn(f"The proxy did not name one user in {self.settings.proxy_user_header}.")
        peer = request.client.host if request.client else "an unknown address"
        raise NotSignedIn(f"This request came from {peer}, which is not a trusted proxy, and has no bearer token.")

    async def session(self, request: Request) -> Session | None:
        """The cookie's session, unless someone has signed out of it."""
        if (cookie := self.sessions.read(request)) is None:
            return None
        try:
            return None if await run_in_threadpool(has_ended, self.store.database, cookie.digest) else cookie.content
        except Unavailable:
            raise Unanswered("Its database, which knows who has signed out, does not answer.") from None

    async def session_for(self, request: Request, token: str) -> Session:
        return Session(token, local_user=await _local_user(request) if self.settings.auth == "local" else None)

    async def sign_out(self, request: Request) -> None:
        if cookie := self.sessions.read(request):
            await self.store.write(end_session, self.store.database, cookie.digest, cookie.expires_at)

    async def _require_local_token(self, request: Request, bearer: str) -> None:
        if self.is_local_token(bearer) or self.is_local_token(request.query_params.get("token", "")):
            return
        session = await self.session(request)
        # Browsers send a cookie to every port of a host, so another user's server may have been given a copy.
        if not (session and self.is_local_token(session.token) and session.local_user == await _local_user(request)):
            raise NotSignedIn(
                "Only the user who started this server gets in. Open the address that `rankwatch serve` printed, "
                "or send its token as `Authorization: Bearer TOKEN`.",
                challenge='Bearer realm="local"',
            )

    def is_local_token(self, token: str) -> bool:
        return bool(token) and secrets.compare_digest(token.encode(errors="replace"), self.local_token.encode())

    async def accepts(self, token: str) -> bool:
        """Whether a pasted token signs its holder in."""
        if self.settings.auth == "local":
            return self.is_local_token(token)
        return await self.owner_of(token) is not None

    async def owner_of(self, token: str) -> Identity | None:
        try:
            return await self.reviews.owner_of(token) if self.reviews else None
        except Unanswered:
            if self.settings.auth == "none":
                return None  # The same request would pass without its token.
            raise

    async def _signed_in(self, request: Request) -> Identity | None:
        if self.settings.auth == "proxy":
            return self._named_by_proxy(request) if request.scope[VIA_PROXY] else None
        session = await self.session(request)
        if session is None:
            return None
        if session.token:
            return await self.owner_of(session.token)
        return claimed_identity("oidc", session.user, session.groups, self.settings)

    def _named_by_proxy(self, request: Request) -> Identity | None:
        def lines(header: str) -> list[str]:
            return [line.encode("latin-1").decode(errors="replace").strip() for line in request.headers.getlist(header)]

        # Two names mean that the proxy added its own to the client's instead of replacing it.
        users = lines(self.settings.proxy_user_header)
        if len(users) != 1 or not users[0]:
            return None
        groups = [group.strip() for line in lines(self.settings.proxy_groups_header) for group in line.split(",")]
        return claimed_identity("proxy", users[0], groups, self.settings)

    async def viewer(self, who: Identity | None) -> Viewer:
        if who is None or self.reviews is None:
            return UNRESTRICTED
        return await viewer_of(self.reviews, who, *await run_in_threadpool(self._what_to_ask_about))

    def _what_to_ask_about(self) -> tuple[Iterable[KindInNamespace], set[str]]:
        with self.store.database.snapshot():
            return self.job_kinds(), self.store.out_of_sight()

    async def may_exec(self, who: Identity | None, namespace: str) -> bool:
        return who is None or self.reviews is None or await self.reviews.allows(who, exec_right(namespace))

    async def may_scrape(self, who: Identity | None) -> bool:
        """Metrics count every tenant's jobs."""
        if who is None or self.reviews is None:
            return True
        return await self.reviews.allows(who, "/metrics") or (await self.viewer(who)).jobs is None


async def _local_user(request: Request) -> int | None:
    """Whose process made the connection. Looked up once, since a request is checked several times."""
    scope = request.scope
    if _LOCAL_USER not in scope:
        ends = scope["client"], scope["server"]
        direct = all(ends) and not scope[VIA_PROXY]
        scope[_LOCAL_USER] = await run_in_threadpool(connecting_user, *ends) if direct else None
    user: int | None = scope[_LOCAL_USER]
    return user


def authenticator_of(request: Request) -> Authenticator:
    auth: Authenticator = request.app.state.authenticator
    return auth


async def current_viewer(request: Request) -> Viewer:
    """Checks the credentials and rights anew on each call, so a stream that keeps calling ends when they do."""
    auth = authenticator_of(request)
    return await auth.viewer(await auth.identify(request))


async def may_exec(request: Request, namespace: str) -> bool:
    """Whether the caller could run commands in that namespace's pods themselves."""
    auth = authenticator_of(request)
    return await auth.may_exec(await auth.identify(request), namespace)


async def progress_reader(request: Request) -> Viewer:
    """Whose progress a scraper gets: that of the jobs whose logs it may read, or of all if it was granted that."""
    auth = authenticator_of(request)
    who = await auth.identify(request)
    granted = who is not None and auth.reviews is not None and await auth.reviews.allows(who, "/metrics/progress")
    return UNRESTRICTED if granted else await auth.viewer(who)


CurrentViewer = Annotated[Viewer, Depends(current_viewer)]
