"""Takes secrets and bulk out of Kubernetes objects."""

from functools import lru_cache
from typing import Any

from dashboard.logtext.logs import LogCleaner
from dashboard.logtext.secrets import REDACTED, redact, redact_arguments, redact_variable
from dashboard.model.objects import Condition, Container, Pod

_MAX_ANNOTATION = 1024
_MAX_CACHED = 2048
_MAX_SHARED = 256
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_TOKEN_VOLUME = "kube-api-access-"
"""Kubernetes adds it under a random name, which alone would make the containers of a job's workers differ."""
_IDENTIFIERS = frozenset({"name", "namespace", "uid", "labels"})

# The pods of one job repeat the same values, and every change to a pod repeats them again.
_known_variable = lru_cache(maxsize=4096)(redact_variable)
# Manifests have most of their words in common, and so get to hold one copy of each.
_known_text = lru_cache(maxsize=4096)(redact)
_known_key = lru_cache(maxsize=4096)(str)


@lru_cache(maxsize=512)
def _known_arguments(arguments: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(redact_arguments(arguments))


def _variable(name: str, value: str) -> str:
    return _known_variable(name, value) if len(value) < _MAX_CACHED else redact_variable(name, value)


def _key(key: str) -> str:
    return _known_key(key) if len(key) < _MAX_SHARED else key


def clean_message(message: str) -> str:
    """An event's or a status's message, which may hold the end of a container's log."""
    return _known_message(message) if len(message) < _MAX_CACHED else _known_message.__wrapped__(message)


@lru_cache(maxsize=2048)
def _known_message(message: str) -> str:
    return LogCleaner().clean(message.encode()).decode()


def clean_annotations(annotations: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _variable(key.rpartition("/")[2], value) if isinstance(value, str) else clean_tree(value)
        for key, value in annotations.items()
        if key != _LAST_APPLIED and len(str(value)) <= _MAX_ANNOTATION
    }


def clean_conditions(conditions: tuple[Condition, ...]) -> None:
    for entry in conditions:
        if entry.message:
            entry.message = clean_message(entry.message)


def clean_pod(pod: Pod) -> None:
    for container in pod.spec.containers + pod.spec.init_containers:
        _clean_container(container)
        container.volume_mounts = tuple(m for m in container.volume_mounts if not m.name.startswith(_TOKEN_VOLUME))
    pod.spec.volumes = tuple(volume for volume in pod.spec.volumes if not volume.name.startswith(_TOKEN_VOLUME))
    status = pod.status
    if status.message:
        status.message = clean_message(status.message)
    clean_conditions(status.conditions)
    for entry in status.container_statuses + status.init_container_statuses:
        for phase in (entry.state.waiting, entry.state.terminated, entry.last_state.terminated):
            if phase and phase.message:
                phase.message = clean_message(phase.message)


def _clean_container(container: Container) -> None:
    line, split = container.command + container.args, len(container.command)
    line = _known_arguments(line) if sum(map(len, line)) < 8 * _MAX_CACHED else tuple(redact_arguments(line))
    container.command, container.args = line[:split], line[split:]
    for variable in container.env:
        if variable.value:
            variable.value = _variable(variable.name, variable.value)
    if container.readiness_probe and "tcpSocket" not in container.readiness_probe:
        container.readiness_probe = clean_tree(container.readiness_probe)


def clean_tree(node: Any) -> Any:
    """A redacted copy of any part of a manifest, whatever its shape."""
    if isinstance(node, str):
        return _known_text(node) if len(node) < _MAX_SHARED else redact(node)
    if isinstance(node, list):
        return [clean_tree(item) for item in node]
    if not isinstance(node, dict):
        return node
    cleaned = {_key(key): _clean_field(key, value) for key, value in node.items() if key != "managedFields"}
    name, value = node.get("name"), node.get("value")
    if isinstance(name, str) and value is not None and _variable(name, str(value)) == REDACTED:
        cleaned["value"] = REDACTED
    lists = [key for key in ("command", "args") if isinstance(node.get(key), list)]
    line = iter(redact_arguments([str(item) for key in lists for item in node[key]]) if lists else ())
    for key in lists:
        # An item that is no string keeps its type, so that the mistake can still be reported.
        pairs = zip(cleaned[key], line, strict=False)
        cleaned[key] = [text if isinstance(item, str) or text == REDACTED else item for item, text in pairs]
    return cleaned


def _clean_field(key: str, value: Any) -> Any:
    if key in _IDENTIFIERS:
        return value
    if key == "annotations" and isinstance(value, dict):
        return clean_annotations(value)
    if key == "env" and isinstance(value, dict):  # A common mistake: Kubernetes wants a list.
        return {name: _variable(name, str(text)) for name, text in value.items()}
    return clean_message(value) if key == "message" and isinstance(value, str) else clean_tree(value)
