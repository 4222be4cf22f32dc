"""How patient the diagnosis is, and where a site keeps its own signatures."""

from pathlib import Path

from pydantic import Field

from dashboard.settings.base import Group, Seconds


class DiagnosisSettings(Group):
    stall_after: Seconds = Field(default=900, gt=0, description="The least silence that counts as a stall.")
    startup_grace: Seconds = Field(
        default=90, description="How long a start-up fault that may heal (DNS, ssh, image pull, mount) has to do so."
    )
    wait_grace: Seconds = Field(
        default=300, description="How long a job may wait on the scheduler, an init container or its operator."
    )
    signatures: tuple[Path, ...] = Field(default=(), description="A folder of further log signatures (*.toml).")
