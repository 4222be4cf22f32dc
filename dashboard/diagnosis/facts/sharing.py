"""Lets objects that are alike hold one copy of what they have in common."""

import sys
from typing import Any

import msgspec
from msgspec.structs import astuple


def share(new: Any, like: Any) -> Any:
    """A value equal to `new`, made of the parts of `like` wherever those are equal. Structs are changed in place."""
    return like if new == like else _share_parts(new, like)


def _share_parts(new: Any, like: Any) -> Any:
    if type(new) is not type(like):
        return new
    if isinstance(new, msgspec.Struct):
        for name, own, other in zip(new.__struct_fields__, astuple(new), astuple(like), strict=True):
            if own is not other:
                setattr(new, name, other if own == other else _share_parts(own, other))
    elif isinstance(new, tuple):
        return (*map(share, new, like), *new[len(like) :])
    elif isinstance(new, dict):
        return {sys.intern(key): share(value, like.get(key)) for key, value in new.items()}
    return new
