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
    # Where they are in the whole list. To page a query, page `range(count)` and slice it by this.
    rows: slice
    number: int
    last: int
    total: int
    # The page number's name in the address, so that two lists can share a page.
    parameter: str


def requested_page(items: Sequence[Item], size: int = 50, parameter: str = "page") -> Page[Item]:
    last = max(ceil(len(items) / size), 1)
    number = min(max(request.args.get(parameter, 1, type=int), 1), last)
    rows = slice((number - 1) * size, number * size)
    return Page(items[rows], rows, number, last, len(items), parameter)
