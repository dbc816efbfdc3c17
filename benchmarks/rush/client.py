"""A student's browser, at its cheapest, as it shares the cores with what is measured."""

import asyncio
import re
import time
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from lti_app.web.access import TOKEN_HEADER

_REPLY_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    location: str
    body: str
    sent_at: float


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
        head += ["Accept: application/json"] if path.endswith("/draft") else []
        async with asyncio.timeout(_REPLY_SECONDS):
            reader, writer = await asyncio.open_connection(address.hostname, address.port)
            writer.write("\r\n".join([*head, "", body]).encode())
            sent_at = time.time()
            headers = (await reader.readuntil(b"\r\n\r\n")).decode()
            # Like a browser, it closes without waiting for the server to.
            (length,) = re.findall(r"Content-Length: (\d+)", headers)
            content = (await reader.readexactly(int(length))).decode()
            writer.close()
        if (status := int(headers.split()[1])) not in statuses:
            raise RuntimeError(f"{method} {path} got {status}: {content[:200]!r}")
        return Reply(status, "".join(re.findall(r"Location: (\S+)", headers)), content, sent_at)
