"""The two optional ways to see inside workers: the probe and metrics."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from dashboard.settings.base import Group, Seconds


class ProbeSettings(Group):
    probe: bool = Field(
        default=False,
        description="Look inside workers with a fixed, read-only script. Needs the right to create pods/exec.",
    )


class InsideSettings(ProbeSettings):
    metrics_api: bool = Field(default=True, description="Read CPU and memory from metrics.k8s.io when it is served.")
    prometheus_url: str = Field(default="", description="A Prometheus that holds cAdvisor's and DCGM's series.")
    prometheus_token_file: Path | None = Field(default=None, description="A file with a bearer token for Prometheus.")
    metrics_interval: Seconds = Field(default=30, ge=1, description="The time between two readings of the metrics.")

    @field_validator("prometheus_url")
    @classmethod
    def _base_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if url and not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            raise ValueError("give a URL such as http://prometheus.monitoring:9090")
        if parts.query or parts.fragment:
            raise ValueError("give the server's base URL, with no ? or #")
        return url.rstrip("/")

    @field_validator("prometheus_token_file")
    @classmethod
    def _present(cls, path: Path | None) -> Path | None:
        if path and not path.is_file():
            raise ValueError(f"{path} is not a file")
        return path

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        if self.prometheus_token_file and urlsplit(self.prometheus_url).username is not None:
            raise ValueError("give Prometheus either a user in --prometheus-url or --prometheus-token-file, not both")
        return self
