"""JSON from an LMS can hold NUL and lone surrogates, which databases and pages cannot."""

import re
from typing import Any

from flask import request

from lti_app.core.errors import Refusal

_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Text, or JSON at any depth, without them."""
    if isinstance(value, str):
        return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value.replace("\0", ""))
    if isinstance(value, list):
        return [storable(item) for item in value]
    if isinstance(value, dict):
        return {storable(name): storable(item) for name, item in value.items()}
    return value


def refuse_nul_parameters() -> None:
    for name, value in request.values.items(multi=True):
        if "\0" in value:
            raise Refusal(f"The parameter {name!r} holds a NUL character, which is not allowed.")
