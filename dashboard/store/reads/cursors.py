"""Cursors: a position in a list, as a word that is safe in a URL."""

import base64
from typing import TypeVar

import msgspec

from dashboard.store.errors import BadCursor

T = TypeVar("T")


def encode_cursor(position: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(position)).decode().rstrip("=")


def decode_cursor(cursor: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=shape)
    except (ValueError, msgspec.DecodeError):
        raise BadCursor from None
