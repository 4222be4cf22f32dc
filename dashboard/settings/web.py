"""Where the server listens, and the address by which people reach it."""

import re
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from dashboard.settings.base import Group


class WebSettings(Group):
    host: str = Field(default="127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(default=8080, ge=0, le=65535, description="The port to listen on.")
    root_path: str = Field(
        default="", description="The sub-path at which a proxy serves rankwatch, such as /rankwatch."
    )
    public_url: str = Field(
        default="", description="The address that people open, sub-path included. Shared and notified links use it."
    )

    @field_validator("root_path")
    @classmethod
    def _plain_path(cls, value: str) -> str:
        parts = [part for part in value.split("/") if part]
        if not all(re.fullmatch(r"[\w.~-]+", part, re.ASCII) and part.strip(".") for part in parts):
            raise ValueError(f"{value!r} is not a path such as /rankwatch")
        return "".join(f"/{part}" for part in parts)

    @field_validator("public_url")
    @classmethod
    def _web_address(cls, value: str) -> str:
        address = urlsplit(value)
        if value and (address.scheme not in ("http", "https") or not address.hostname or set(value) & set("?# ")):
            raise ValueError(f"{value!r} is not an address such as https://example.com/rankwatch")
        return value.rstrip("/")

    @property
    def base_url(self) -> str:
        """Where links made outside any request start. It has no trailing slash."""
        if self.public_url:
            return self.public_url if urlsplit(self.public_url).path else self.public_url + self.root_path
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{self.root_path}"
