"""Works out a viewer from the cluster's RBAC: one question for the whole cluster, then one per namespace."""

import asyncio
from collections.abc import Iterable

from dashboard.model.access import Viewer
from dashboard.web.access.identity import Identity
from dashboard.web.access.reviews import Reviews, Right

StoredKind = tuple[str, str, str]
"""A namespace, and the API version and kind of some job in it."""


def job_right(namespace: str, api_version: str = "", kind: str = "") -> Right:
    """A job known only from its log has no kind, and counts as an MPIJob."""
    if not (api_version and kind):
        return Right("get", "mpijobs", namespace, "kubeflow.org")
    return Right("get", kind.lower() + "s", namespace, api_version.rpartition("/")[0])


def log_right(namespace: str) -> Right:
    return Right("get", "pods", namespace, subresource="log")


def exec_right(namespace: str) -> Right:
    return Right("create", "pods", namespace, subresource="exec")


async def _held(reviews: Reviews, who: Identity, rights: Iterable[Right]) -> set[Right]:
    asked = list(set(rights))
    answers = await asyncio.gather(*(reviews.allows(who, right) for right in asked))
    return {right for right, allowed in zip(asked, answers, strict=True) if allowed}


async def viewer_of(reviews: Reviews, who: Identity, stored: Iterable[StoredKind]) -> Viewer:
    present = {entry: job_right("", *entry[1:]) for entry in stored}
    # An empty store must not make everyone a viewer of all namespaces.
    everywhere = set(present.values()) or {job_right("")}
    held = await _held(reviews, who, [log_right(""), *everywhere])
    in_doubt = {entry: job_right(*entry) for entry, right in present.items() if right not in held}
    held |= await _held(reviews, who, in_doubt.values())

    hidden = {(space, kind) for (space, _, kind), right in in_doubt.items() if right not in held}
    seen = {(space, kind) for space, _, kind in present} - hidden
    with_hidden_jobs = {space for space, _ in hidden}
    spaces = {space for space, _ in seen}
    logs = None
    if log_right("") not in held:
        logs = frozenset(right.namespace for right in await _held(reviews, who, map(log_right, spaces)))
    return Viewer(
        name=who.name,
        jobs=None if everywhere <= held else frozenset(spaces - with_hidden_jobs),
        logs=logs,
        kinds=frozenset(pair for pair in seen if pair[0] in with_hidden_jobs),
    )
