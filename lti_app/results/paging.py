"""Long lists, a page at a time. `pager` in parts.html shows the links."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

from flask import request

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    number: int
    last: int
    total: int


def requested_page(items: Sequence[Item], size: int = 50) -> Page[Item]:
    last = max(ceil(len(items) / size), 1)
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    return Page(items[(number - 1) * size : number * size], number, last, len(items))
