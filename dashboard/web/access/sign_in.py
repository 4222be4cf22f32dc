"""Signing in and out in a browser."""

import re
import secrets
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from dashboard.store.errors import Unavailable
from dashboard.web.access.authenticator import authenticator_of
from dashboard.web.access.identity import claimed_identity
from dashboard.web.access.oidc import Flow, Provider, SpentCode
from dashboard.web.access.refusals import not_signed_in_page, own_path
from dashboard.web.access.reviews import Unanswered
from dashboard.web.access.sessions import Session
from dashboard.web.render import render

_FLOW_COOKIE = "rankwatch-sign-in"
_FLOW_PURPOSE = "Flow"
_FLOW_LIFETIME = 900
_LARGEST_FORM = 32_768
_REFUSED = "The cluster does not accept this token. It may have expired, or be cut short."
_NOT_LOCAL_TOKEN = "That is not this server’s token. Each start makes a new one."

BackTo = Annotated[str, Query(alias="next")]

by_token = APIRouter(prefix="/auth", include_in_schema=False)
by_oidc = APIRouter(prefix="/auth", include_in_schema=False)
sign_out = APIRouter(prefix="/auth", include_in_schema=False)


def _go(request: Request, path: str) -> Response:
    return RedirectResponse(request.scope["root_path"] + own_path(path), 303)


def enter(request: Request, session: Session, back_to: str) -> Response:
    response = _go(request, back_to)
    authenticator_of(request).sessions.begin(request, response, session)
    return response


def _token_form(request: Request, back_to: str, status: int = 200, reason: str = "") -> Response:
    local = authenticator_of(request).settings.auth == "local"
    return render(request, "access/sign_in.html", status, back_to=own_path(back_to), reason=reason, local=local)


@by_token.get("/sign-in")
async def token_form(request: Request, back_to: BackTo = "/") -> Response:
    return _token_form(request, back_to)


@by_token.post("/sign-in")
async def take_token(request: Request, back_to: BackTo = "/") -> Response:
    # Anyone may post here, so the body is bounded before it is parsed.
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            raise HTTPException(413, "That is too long to be a token.")
    pasted = parse_qs(body.decode(errors="replace")).get("token", [""])[0]
    token = "".join(pasted.strip().removeprefix("Bearer ").split())
    auth = authenticator_of(request)
    try:
        if not await auth.accepts(token):
            return _token_form(request, back_to, 401, _NOT_LOCAL_TOKEN if auth.settings.auth == "local" else _REFUSED)
    except Unanswered as outage:
        return _token_form(request, back_to, 503, outage.detail)
    return enter(request, await auth.session_for(request, token), back_to)


def _callback(request: Request) -> str:
    seen = f"{request.scope['scheme']}://{request.headers.get('host')}{request.scope['root_path']}"
    return f"{authenticator_of(request).public_url or seen}/auth/callback"


def _provider(request: Request) -> Provider:
    provider: Provider = request.app.state.oidc
    return provider


@by_oidc.get("/sign-in")
async def leave_for_provider(request: Request, back_to: BackTo = "/") -> Response:
    sessions = authenticator_of(request).sessions
    browser = request.cookies.get(_FLOW_COOKIE, "")
    flow = Flow(browser if re.fullmatch("[0-9a-f]{32}", browser) else secrets.token_hex(16), own_path(back_to))
    state = sessions.seal(flow, _FLOW_PURPOSE, _FLOW_LIFETIME)
    try:
        url = await _provider(request).sign_in_url(flow, state, _callback(request))
    except HTTPException as fault:
        return not_signed_in_page(request, fault.status_code, fault.detail, back_to)
    response = RedirectResponse(url, 303)
    sessions.set_cookie(request, response, _FLOW_COOKIE, flow.browser, _FLOW_LIFETIME)
    return response


@by_oidc.get("/callback")
async def return_from_provider(request: Request, state: str = "", code: str = "", error: str = "") -> Response:
    auth = authenticator_of(request)
    sealed = auth.sessions.unseal(state, _FLOW_PURPOSE, Flow)
    back_to = sealed.content.back_to if sealed else "/"
    if not code:
        # Anyone can make this link, so only what looks like an OAuth error code is repeated.
        reason = f"The provider refused the sign-in ({error if re.fullmatch('[a-z_]{1,40}', error) else 'no reason'})."
        return not_signed_in_page(request, 403, reason, back_to)
    browser = request.cookies.get(_FLOW_COOKIE, "")
    if sealed is None or not secrets.compare_digest(sealed.content.browser.encode(), browser.encode()):
        reason = "This sign-in took too long, or began in another browser or at another address."
        return not_signed_in_page(request, 400, reason, back_to)
    try:
        session = await _provider(request).finish(sealed.content, code, _callback(request))
        claimed_identity("oidc", session.user, session.groups, auth.settings)  # Refuses a reserved name.
        return enter(request, session, back_to)
    except HTTPException as fault:
        if isinstance(fault, SpentCode) and await auth.session(request):
            return _go(request, back_to)  # The back button, after a sign-in that worked.
        return not_signed_in_page(request, fault.status_code, fault.detail, back_to)


@sign_out.post("/sign-out")
async def leave(request: Request) -> Response:
    auth = authenticator_of(request)
    try:
        await auth.sign_out(request)
        # Not the job list: the provider would sign the same person straight back in.
        response = _go(request, "/auth/signed-out")
    except Unavailable:
        reason = "This browser is signed out. The database does not answer, so a copy of its cookie would still work."
        response = not_signed_in_page(request, 503, reason)
    auth.sessions.end(request, response)
    return response


@sign_out.get("/signed-out")
async def signed_out(request: Request) -> Response:
    return not_signed_in_page(request, 200, reason="")
