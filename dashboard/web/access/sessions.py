"""Keeps a sign-in in the browser, sealed, so that any replica can read it and none has to store it."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from joserfc import jwe
from joserfc.errors import JoseError
from joserfc.jwk import OctKey

from dashboard.settings.access import AccessSettings

Content = TypeVar("Content", bound=msgspec.Struct)

_HEADER = {"alg": "dir", "enc": "A256GCM", "zip": "DEF"}
# Browsers drop a cookie past 4 KB, and someone in a few hundred groups needs more.
_COOKIE_SUFFIXES = ("", "-2", "-3")
_COOKIE_SIZE = 3_800
_PURPOSE = "Session"
"""Part of the cookie's key: changing it signs everyone out."""
_LOCAL_LIFETIME = 400 * 86400
"""The longest that browsers keep a cookie. A local sign-in ends with the server's run."""


class Session(msgspec.Struct, omit_defaults=True):
    """A pasted token, which is reviewed again as it is used, or what the OIDC provider said."""

    token: str = ""
    user: str = ""
    groups: tuple[str, ...] = ()
    local_user: int | None = None
    """With `--auth local`: the user of this machine who signed in. The cookie works for no other."""


@dataclass(frozen=True)
class Unsealed(Generic[Content]):
    content: Content
    expires_at: datetime
    digest: str
    """The same for every copy of one cookie, however it is spelled, and for no other."""


class Sessions:
    def __init__(self, settings: AccessSettings, public_url: str, port: int) -> None:
        given = settings.session_secret
        self._secret = given.get_secret_value() if given else secrets.token_hex(32)
        self._scope = (settings.auth, settings.oidc_issuer, settings.oidc_client_id)
        local = settings.auth == "local"
        self._lifetime = _LOCAL_LIFETIME if local else settings.session_lifetime
        # Cookies know no ports, and one user may run a replay beside a server.
        name = f"rankwatch-local-{port}" if local else "rankwatch-session"
        self._cookies = [name + suffix for suffix in _COOKIE_SUFFIXES]
        self._https = public_url.startswith("https:")

    def _key(self, purpose: str) -> OctKey:
        """One key per purpose and per provider, so that what was sealed for one opens for no other."""
        material = msgspec.json.encode([self._secret, purpose, *self._scope])
        return OctKey.import_key(hashlib.sha256(material).digest())

    def seal(self, content: msgspec.Struct, purpose: str, lifetime: float) -> str:
        payload = msgspec.json.encode([time.time() + lifetime, content])
        return jwe.encrypt_compact(dict(_HEADER), payload, self._key(purpose))

    def unseal(self, text: str, purpose: str, shape: type[Content]) -> Unsealed[Content] | None:
        """None for anything that this server did not seal, or whose time is up."""
        try:
            payload = jwe.decrypt_compact(text, self._key(purpose), algorithms=list(_HEADER.values())).plaintext or b""
            expires, content = msgspec.json.decode(payload, type=tuple[float, Any])
            if time.time() >= expires:
                return None
            digest = hashlib.sha256(payload).hexdigest()
            return Unsealed(msgspec.convert(content, shape), datetime.fromtimestamp(expires, UTC), digest)
        except (JoseError, ValueError, TypeError, LookupError, msgspec.MsgspecError):
            return None

    def set_cookie(self, request: Request, response: Response, name: str, value: str, lifetime: float) -> None:
        response.set_cookie(
            name,
            value,
            max_age=round(lifetime),
            path=request.scope["root_path"] or "/",
            secure=self._https or request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",
        )

    def read(self, request: Request) -> Unsealed[Session] | None:
        text = "".join(request.cookies.get(name, "") for name in self._cookies)
        return self.unseal(text, _PURPOSE, Session) if text else None

    def begin(self, request: Request, response: Response, session: Session) -> None:
        text = self.seal(session, _PURPOSE, self._lifetime)
        if len(text) > _COOKIE_SIZE * len(self._cookies):
            raise HTTPException(403, "You are in more groups than a browser's cookies can hold.")
        self._write(request, response, text)

    def end(self, request: Request, response: Response) -> None:
        self._write(request, response, "")

    def _write(self, request: Request, response: Response, text: str) -> None:
        for index, name in enumerate(self._cookies):
            part = text[index * _COOKIE_SIZE : (index + 1) * _COOKIE_SIZE]
            if part or name in request.cookies:
                self.set_cookie(request, response, name, part, self._lifetime if part else 0)
