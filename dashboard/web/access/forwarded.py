"""Makes a request look as the browser sent it, whatever a proxy did on the way."""

from collections.abc import Sequence
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.datastructures import MutableHeaders
from starlette.types import Scope


class Proxies:
    def __init__(self, networks: Sequence[str]) -> None:
        self._networks = [ip_network(network) for network in networks]

    def include(self, host: str) -> bool:
        try:
            address = ip_address(host)
        except ValueError:
            return False
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._networks)

    def adopt_headers(self, scope: Scope) -> bool:
        """Take the scheme, host and client from the headers if a trusted proxy sent them, and say whether one did."""
        if not (scope.get("client") and self.include(scope["client"][0])):
            return False
        headers = MutableHeaders(scope=scope)

        def values(name: str) -> list[str]:
            return [value.strip() for line in headers.getlist(name) for value in line.split(",") if value.strip()]

        # Proxies append, so whatever the client made up stands first.
        if (schemes := values("x-forwarded-proto")) and schemes[-1] in ("http", "https"):
            scope["scheme"] = schemes[-1]
        if hosts := values("x-forwarded-host"):
            headers["host"] = hosts[-1]
        if clients := values("x-forwarded-for"):
            scope["client"] = (next((hop for hop in reversed(clients) if not self.include(hop)), clients[0]), 0)
        return True


def place_under(root: str, scope: Scope) -> str:
    """Put back the sub-path if the proxy stripped it, and return the path below it."""
    path: str = scope["path"]
    below = (path.removeprefix(root) or "/") if f"{path}/".startswith(f"{root}/") else path
    scope["root_path"], scope["path"] = root, root + below
    return below
