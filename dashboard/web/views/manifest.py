"""A manifest as lines of YAML, with the field that a piece of evidence names picked out."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

_MOST_LINES = 1500
_MOST_CHARACTERS = 40_000
_KEY = re.compile(r"([ -]*)([\w./-]+:(?= |$))?(.*)")
_STEP = re.compile(r"[^.\[\]\"']+")


@dataclass(frozen=True)
class Listing:
    lines: list[tuple[str, str, str]]
    """Each as its indent, its key and the rest."""
    picked: range
    cut: bool


def _child(node: yaml.Node, step: str) -> tuple[yaml.Node, yaml.Node] | None:
    """The node where that key or item starts, and its value. An item is named by its index, name or type."""
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in node.value if key.value == step), None)
    for index, item in enumerate(node.value if isinstance(node, yaml.SequenceNode) else ()):
        names = [found[1].value for key in ("name", "type") if (found := _child(item, key))]
        if step == str(index) or step.rpartition("=")[2] in names:
            return item, item
    return None


def _template(job: yaml.Node, role: str) -> yaml.Node | None:
    """The pod template of that role. Every kind that has one keeps it at spec.<any>.<role>.template."""
    spec = _child(job, "spec")
    for _, group in spec[1].value if spec and isinstance(spec[1], yaml.MappingNode) else ():
        replicas = _child(group, role) or _child(group, role.capitalize())
        if replicas and (template := _child(replicas[1], "template")):
            return template[1]
    return None


def _lines_of(text: str, field: str, role: str) -> range:
    """The lines of the field, or of as much of its path as the manifest has."""
    job = yaml.compose(text, yaml.SafeLoader)
    assert job is not None
    node, picked = (role and _template(job, role)) or job, range(0)
    for step in _STEP.findall(field):
        if not (found := _child(node, step)):
            break
        node, first = found[1], found[0].start_mark.line
        picked = range(first, max(first + 1, node.end_mark.line))
    return picked


def show_manifest(manifest: dict[str, Any], field: str, role: str = "") -> Listing:
    """With a role, the field is one of a pod of that role."""
    text = yaml.safe_dump(manifest, sort_keys=False, allow_unicode=True, width=10**6)
    lines = text[:_MOST_CHARACTERS].removesuffix("\n").split("\n")
    cut = len(text) > _MOST_CHARACTERS or len(lines) > _MOST_LINES
    parts = [(found[1], found[2] or "", found[3]) for line in lines[:_MOST_LINES] if (found := _KEY.match(line))]
    return Listing(parts, _lines_of(text, field, role) if field else range(0), cut)
