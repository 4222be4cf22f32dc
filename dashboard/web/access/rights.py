"""Works out a viewer from the cluster's RBAC: one question for the whole cluster, then one per namespace."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from dashboard.model.access import Viewer
from dashboard.web.access.identity import Identity
from dashboard.web.access.reviews import Reviews, Right

StoredKind = tuple[str, str, str]
"""A namespace, and the API version and kind of some job in it."""


class _Kind(NamedTuple):
    group: str
    name: str

    def right(self, namespace: str) -> Right:
        return Right("get", self.name.lower() + "s", namespace, self.group)


_MPI_JOB = _Kind("kubeflow.org", "MPIJob")


def _kind(api_version: str, name: str) -> _Kind:
    """A job known only from its log has no kind, and counts as an MPIJob."""
    return _Kind(api_version.rpartition("/")[0], name) if api_version and name else _MPI_JOB


def log_right(namespace: str) -> Right:
    return Right("get", "pods", namespace, subresource="log")


def exec_right(namespace: str) -> Right:
    return Right("create", "pods", namespace, subresource="exec")


async def _held(reviews: Reviews, who: Identity, rights: Iterable[Right]) -> set[Right]:
    asked = list(set(rights))
    answers = await asyncio.gather(*(reviews.allows(who, right) for right in asked))
    return {right for right, allowed in zip(asked, answers, strict=True) if allowed}


async def viewer_of(reviews: Reviews, who: Identity, stored: Iterable[StoredKind]) -> Viewer:
    present = {(namespace, name, _kind(version, name)) for namespace, version, name in stored}
    # An empty store must not make everyone a viewer of all namespaces.
    kinds = {kind for _, _, kind in present} or {_MPI_JOB}
    held = await _held(reviews, who, [log_right(""), *(kind.right("") for kind in kinds)])
    everywhere = {kind for kind in kinds if kind.right("") in held}
    held |= await _held(reviews, who, (kind.right(space) for space, _, kind in present if kind not in everywhere))

    seen = {(space, name) for space, name, kind in present if kind in everywhere or kind.right(space) in held}
    with_hidden_jobs = {space for space, name, _ in present if (space, name) not in seen}
    spaces = {space for space, _ in seen}
    logs = None
    if log_right("") not in held:
        logs = frozenset(right.namespace for right in await _held(reviews, who, map(log_right, spaces)))
    return Viewer(
        name=who.name,
        jobs=None if everywhere == kinds else frozenset(spaces - with_hidden_jobs),
        logs=logs,
        kinds=frozenset(pair for pair in seen if pair[0] in with_hidden_jobs),
    )
