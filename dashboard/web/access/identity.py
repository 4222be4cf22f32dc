"""A user as Kubernetes knows them, and how a provider's or a proxy's words become one."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from fastapi import HTTPException

from dashboard.settings.access import AccessSettings

_RESERVED = "system:"

Method = Literal["token", "proxy", "oidc"]


class Identity(msgspec.Struct, frozen=True, omit_defaults=True):
    method: Method
    name: str
    groups: tuple[str, ...] = ()
    uid: str = ""
    extra: tuple[tuple[str, tuple[str, ...]], ...] = ()


def claimed_identity(method: Method, name: str, groups: Iterable[str], settings: AccessSettings) -> Identity:
    """The user that something outside the cluster vouches for.

    Names under `system:` belong to the cluster: `system:masters` passes every check, and a service account's name
    carries its rights. No claim may give one.
    """
    name = settings.user_prefix + name
    if name.startswith(_RESERVED):
        raise HTTPException(403, "A name that starts with system: can only be proved by a Kubernetes token.")
    prefixed = {settings.groups_prefix + group for group in groups if group}
    allowed = sorted(group for group in prefixed if not group.startswith(_RESERVED))
    # The API server puts everyone who signs in into this group, and roles are bound to it.
    return Identity(method, name, (*allowed, "system:authenticated"))
