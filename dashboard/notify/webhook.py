"""Posts a letter to a URL."""

import hashlib
import hmac
import time
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.parse import urlsplit

import aiohttp
import msgspec

from dashboard.notify.letter import Letter
from dashboard.notify.routes import Route
from dashboard.notify.sender import NotDelivered
from dashboard.notify.slack import slack_payload

_LONGEST_RETRY_AFTER = 3600
_AGENT = f"rankwatch/{version('rankwatch')}"
_PROBLEMS = (
    (aiohttp.ClientSSLError, "TLS failed; check the receiver's certificate"),
    (aiohttp.ClientConnectorError, "no connection to the receiver"),
    (TimeoutError, "the receiver did not answer in time"),
)


class Webhook:
    def __init__(self, route: Route, timeout: float) -> None:
        self._route, self._timeout = route, aiohttp.ClientTimeout(total=timeout)

    async def send(self, letter: Letter) -> None:
        route = self._route
        chat = slack_payload(letter, route.mentions)
        whole = chat if route.format == "slack" else {**msgspec.structs.asdict(letter), "text": chat["text"]}
        body = msgspec.json.encode(whole)
        by_proxy = urlsplit(route.url).hostname not in ("localhost", "127.0.0.1", "::1")
        try:
            # A connection of its own: one kept from an hour ago would only fail. The answer's body is never read.
            async with (
                aiohttp.ClientSession(timeout=self._timeout, trust_env=by_proxy) as session,
                session.post(
                    route.url, data=body, headers=self._headers(letter, body), allow_redirects=False
                ) as answer,
            ):
                status, retry_after = answer.status, answer.headers.get("Retry-After", "")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            problem = next((words for kind, words in _PROBLEMS if isinstance(error, kind)), "the connection failed")
            raise NotDelivered(problem, receiver_down=True) from None
        if not 200 <= status < 300:
            problem = f"HTTP {status}" + "; redirects are not followed" * (300 <= status < 400)
            raise NotDelivered(problem, receiver_down=status not in (400, 413, 422), retry_after=_seconds(retry_after))

    def _headers(self, letter: Letter, body: bytes) -> dict[str, str]:
        stamp = str(int(time.time()))
        headers = {"Content-Type": "application/json", "User-Agent": _AGENT}
        headers |= {"X-Rankwatch-Delivery": letter.id, "X-Rankwatch-Timestamp": stamp}
        if secret := self._route.secret.encode(errors="surrogateescape"):
            digest = hmac.new(secret, f"{stamp}.".encode() + body, hashlib.sha256).hexdigest()
            headers["X-Rankwatch-Signature"] = f"sha256={digest}"
        return headers


def _seconds(retry_after: str) -> float:
    """From a number of seconds or a date. Anything else asks for nothing."""
    try:
        seconds = (
            int(retry_after)
            if retry_after.isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
