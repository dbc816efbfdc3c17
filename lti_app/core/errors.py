"""Refusals that a person can act on. The message is shown to them as it is."""


class Refusal(Exception):
    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    """Someone else changed the same thing first."""

    status = 409


class TooMany(Refusal):
    status = 429


class BadField(Refusal):
    """A refusal that a form can point at: the field's name, and which of several."""

    def __init__(self, message: str, field: str, index: int = 0) -> None:
        super().__init__(message)
        self.field, self.index = field, index
