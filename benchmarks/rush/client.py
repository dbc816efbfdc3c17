"""A student's browser, at its cheapest, as it shares the cores with what is measured."""

import asyncio
import re
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from lti_app.web.access import TOKEN_HEADER

_REPLY_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    location: str
    body: str


@dataclass(frozen=True)
class Student:
    # Of the quiz's page, to which `fields` are posted.
    url: str
    token: str
    fields: dict[str, str]

    def path(self, action: str = "take") -> str:
        return urlsplit(self.url).path.replace("/take", f"/{action}")

    async def get(self, path: str, *statuses: int) -> Reply:
        return await self._request("GET", path, statuses or (200,), "")

    async def post(self, path: str, fields: dict[str, str], *statuses: int) -> Reply:
        return await self._request("POST", path, statuses, urlencode(fields))

    async def _request(self, method: str, path: str, statuses: tuple[int, ...], body: str) -> Reply:
        address = urlsplit(self.url)
        head = [f"{method} {path} HTTP/1.1", f"Host: {address.netloc}", "Connection: close"]
        head += [f"{TOKEN_HEADER}: {self.token}", f"Content-Length: {len(body)}"]
        head += ["Content-Type: application/x-www-form-urlencoded"]
        async with asyncio.timeout(_REPLY_SECONDS):
            reader, writer = await asyncio.open_connection(address.hostname, address.port)
            writer.write("\r\n".join([*head, "", body]).encode())
            headers, _, content = (await reader.read()).decode().partition("\r\n\r\n")
            writer.close()
        if (status := int(headers.split()[1])) not in statuses:
            raise RuntimeError(f"{method} {path} got {status}: {content[:200]!r}")
        return Reply(status, "".join(re.findall(r"Location: (\S+)", headers)), content)
