"""Asks the operator's OpenAI-compatible server for one reply of a given shape."""

import json
import os
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from lti_app.core.settings import ReaderSettings

if TYPE_CHECKING:
    from openai import APIStatusError

# A model that thinks before it replies spends these on that too.
MAX_TOKENS = 2_000
CONNECT_SECONDS = 5
# Ollama and llama.cpp need no key, and the library will not start without one.
NO_KEY = "none"


class Shape(BaseModel):
    """OpenAI's strict mode wants every field required, and no others allowed."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


Reply = TypeVar("Reply", bound=Shape)


class ReaderError(Exception):
    """This request got no usable reply. The message is for the operator, and quotes nothing."""


class ServerError(ReaderError):
    """No other request would have got one either."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    def __init__(self, settings: ReaderSettings) -> None:
        # The library would add keys, headers and logging from these, which are for other programs.
        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            os.environ.pop(name, None)
        import openai

        self.settings = settings
        # Ollama knows only `max_tokens`.
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": MAX_TOKENS}
        self._openai = openai.OpenAI(
            base_url=settings.url,
            api_key=settings.key or NO_KEY,
            timeout=openai.Timeout(settings.timeout, connect=CONNECT_SECONDS),
            max_retries=0,
            # Answers go to the named server alone: by no redirect, and by no proxy that reads them.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=settings.url.lower().startswith("https:")
            ),
        )

    def close(self) -> None:
        self._openai.close()

    def ask(self, instructions: str, material: dict[str, object], shape: type[Reply]) -> Reply:
        import openai

        try:
            body = self._post(instructions, material, shape)
        except openai.APITimeoutError:
            raise ServerError("The server took too long to answer.") from None
        except openai.APIConnectionError:
            raise ServerError("The server cannot be reached.") from None
        except openai.APIStatusError as error:
            raise _explain(error) from error
        return _parse(body, shape)

    def _post(self, instructions: str, material: dict[str, object], shape: type[Shape]) -> bytes:
        import openai

        schema = shape.model_json_schema()
        # llama.cpp and Ollama hold the model to the schema, but do not show it the schema.
        system = f"{instructions}\n\nReply with JSON alone, in this schema: {json.dumps(schema)}"
        # As JSON, an answer cannot end its own quotation. "<|" starts a chat template's own tokens.
        user = json.dumps(material, ensure_ascii=False, indent=1).replace("<|", r"\u003c|")

        def post(options: dict[str, Any]) -> bytes:
            return self._openai.chat.completions.with_raw_response.create(
                model=self.settings.model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": shape.__name__, "strict": True, "schema": schema},
                },
                **options,
            ).content

        options = self._options
        try:
            return post(options)
        except openai.BadRequestError as error:
            if error.param not in {"temperature", "max_tokens"} or error.param not in options:
                raise
        # OpenAI's reasoning models refuse both, and count their thinking in what replaces one.
        body = post(options := {"max_completion_tokens": 4 * MAX_TOKENS})
        self._options = options
        return body


@cache
def client_for(settings: ReaderSettings) -> Client:
    """One for all of a worker's threads, which then share its connections."""
    return Client(settings)


def _explain(error: "APIStatusError") -> ReaderError:
    status = error.status_code
    after = error.response.headers.get("Retry-After", "")
    retry_after = int(after) if after.isdecimal() else 0
    if status == 429:
        return ServerError("The server's own limit or quota is reached (429).", retry_after)
    if status >= 500 or status == 408:
        return ServerError(f"The server failed ({status}).", retry_after)
    if status in {401, 402, 403}:
        return ServerError(f"The server does not accept SHORTMARK_LLM_KEY ({status}).")
    if status < 400 or status in {404, 405}:
        return ServerError(
            f"The server has no such address or model ({status}). Check SHORTMARK_LLM_MODEL, "
            "and that SHORTMARK_LLM_URL is the whole base address, which often ends in /v1."
        )
    return ReaderError(
        f"The server rejected the request ({status}). It may be too long for the model, or the "
        "server may lack structured output."
    )


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    """The library passes on whatever it is sent, such as a proxy's page, so this checks it."""

    choices: list[_Choice]


def _parse(body: bytes, shape: type[Reply]) -> Reply:
    try:
        choice = _Completion.model_validate_json(body).choices[0]
    except (ValidationError, IndexError):
        raise ServerError("The server's reply is not a chat completion.") from None
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ReaderError("The model refused to answer.")
    if choice.finish_reason == "length":
        raise ReaderError("The model's reply was cut off.")
    try:
        return shape.model_validate_json(choice.message.content or "")
    except ValidationError:
        raise ReaderError("The model's reply was not in the form asked for.") from None
