"""Finds the token that signs the user in to a server, and decides whether it is safe to send there."""

import os
from urllib.parse import urlsplit

from dashboard.model.errors import UserError
from dashboard.server.local_token import saved_token
from dashboard.server.socket_owners import listening_users
from dashboard.settings.access import is_loopback, is_private_channel
from dashboard.sources.cluster.client import Client


async def find_token(url: str, challenge: str, cluster: Client) -> str:
    """`challenge` is the server's WWW-Authenticate header. Raises UserError with the reason why there is no token."""
    address = urlsplit(url)
    local, port = is_loopback(address.hostname or ""), address.port or (443 if address.scheme == "https" else 80)
    if local and not listening_users(port) <= {0, os.getuid()}:
        raise UserError(f"Another user of this machine listens on port {port}, so no token of yours is sent there.")
    if 'realm="local"' in challenge:
        if local and (token := saved_token(port)):
            return token
        raise UserError("It admits only the user who started it, by the token in the address that it printed.")
    if not challenge.lower().startswith("bearer"):
        raise UserError("It does not ask for a Kubernetes token, so a proxy may stand before it.")
    if not is_private_channel(url):
        raise UserError("It is not https, so your kubeconfig's token is not sent there.")
    if token := await cluster.bearer_token():
        return token
    raise UserError("Your kubeconfig has no token that says who you are; `kubectl create token ACCOUNT` makes one.")
