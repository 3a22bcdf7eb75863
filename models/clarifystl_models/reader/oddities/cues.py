"""What the checks ask of an item."""

from __future__ import annotations

from clarifystl_models.reader.framing.items import Item


def has_time(item: Item, kind: str) -> bool:
    return any(time.kind == kind and time.high for time in item.times)


def guard_key(item: Item) -> str:
    return item.joint.guard.key if item.joint.guard else ""


def guard_kind(item: Item) -> str:
    return item.joint.guard.value if item.joint.guard else ""


def is_timeless(item: Item) -> bool:
    return not (item.times or item.ending)
