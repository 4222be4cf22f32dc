"""What the probe and the metrics sources measure inside workers."""

from datetime import datetime

import msgspec


class ProbeSample(msgspec.Struct, tag="probe", omit_defaults=True):
    at: datetime
    namespace: str
    pod: str
    pod_uid: str


class MetricSample(msgspec.Struct, tag="metric", omit_defaults=True):
    at: datetime
    namespace: str
    pod: str
    pod_uid: str = ""
    cpu_cores: float | None = None
    memory_bytes: float | None = None
    memory_limit_bytes: float | None = None
    gpu_percent: float | None = None
    gpu_memory_bytes: float | None = None


class ProbeWant(msgspec.Struct, frozen=True):
    """A look inside one pod that the diagnosis would like. Each `reason` is served once per pod."""

    namespace: str
    pod: str
    pod_uid: str
    container: str
    reason: str


class PodSamples(msgspec.Struct, omit_defaults=True):
    """The bounded share of one pod's samples that the diagnosis keeps."""

    probes: list[ProbeSample] = []
    metrics: list[MetricSample] = []
