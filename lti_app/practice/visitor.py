"""A small browser without scripts, for playing teachers and students."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlencode, urljoin, urlsplit

import requests
from bs4 import BeautifulSoup, Tag

from lti_app.practice.protocol import is_loopback

MAX_HOPS = 20


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


# True ticks a checkbox; False or None leaves a field out; a list sends several values.
Field = str | float | bool | Sequence[str] | Upload | None


class VisitorError(Exception):
    pass


class Page:
    def __init__(self, response: requests.Response) -> None:
        self.status = response.status_code
        self.url = response.url
        self.headers = response.headers
        self.content = response.content
        self.html = response.text

    @cached_property
    def soup(self) -> BeautifulSoup:
        is_html = "html" in self.headers.get("Content-Type", "")
        return BeautifulSoup(self.html if is_html else "", "html.parser")

    @cached_property
    def text(self) -> str:
        """The words on the page, with single spaces between them."""
        return _words(self.soup) or self.html

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}: {self.text[:500]}>"


class Visitor:
    """Follows redirects, submits forms marked `data-auto-submit`, and enters a page's frame.

    `page` is where it ends up, and `top` is the page around that frame (or `page` itself).
    With `frame_cookies=False` it neither sends nor keeps cookies inside a frame.
    """

    page: Page
    top: Page

    def __init__(self, *, frame_cookies: bool = True, timeout: float = 30) -> None:
        self.session = requests.Session()
        self.session.trust_env = False
        self.frame_cookies = frame_cookies
        self.timeout = timeout
        self.history: list[Page] = []
        self._framed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.session.close()

    def open(self, url: str, *, settle: bool = True) -> Page:
        """Type an address. With `settle=False`, stop at the first page, to go on by `step`."""
        self._framed = False
        self._load("GET", url, None)
        return self._settle() if settle else self.page

    def get(self, url: str) -> Page:
        """Go to an address from this page, staying in its frame."""
        self._load("GET", urljoin(self.page.url, url), self.page)
        return self._settle()

    def post(self, url: str, fields: Mapping[str, str] | None = None) -> Page:
        """Post from this page, as a form that is not on it would."""
        self._load("POST", urljoin(self.page.url, url), self.page, data=fields)
        return self._settle()

    def reload(self) -> Page:
        return self.get(self.page.url)

    def follow(self, text: str) -> Page:
        link = self._find(self.page.soup.select("a[href]"), text, "link")
        self._aim(link.get("target"))
        return self.get(str(link["href"]))

    def submit(
        self, button: str, fields: Mapping[str, Field] | None = None, *, within: str | None = None
    ) -> Page:
        """Fill in fields by name and press a button, sought `within` a CSS selector if given."""
        soup = self.page.soup
        areas = soup.select(within) if within else [soup]
        pressable = "button:not([type=button], [type=reset], [disabled]), input[type=submit]"
        buttons = [each for area in areas for each in area.select(pressable)]
        pressed = self._find(buttons, button, "button")
        form = _form_of(pressed, soup)
        if form is None:
            raise VisitorError(f"The button {button!r} belongs to no form on {self.page!r}")
        self._send(form, pressed, fields or {})
        return self._settle()

    def step(self) -> bool:
        """Take one automatic step, if this page has one."""
        if form := self.page.soup.select_one("form[data-auto-submit]"):
            self._send(form, None, {})
        elif frame := self.page.soup.select_one("iframe[src]:not([hidden])"):
            self._framed = True
            self._load("GET", urljoin(self.page.url, str(frame["src"])), self.page)
        else:
            return False
        return True

    def _settle(self) -> Page:
        for _ in range(MAX_HOPS):
            if not self.step():
                return self.page
        raise VisitorError(f"The pages keep handing over; the last was {self.page!r}")

    def _find(self, candidates: Sequence[Tag], text: str, noun: str) -> Tag:
        labelled = [
            (label, tag)
            for tag in candidates
            for label in (_words(tag) or str(tag.get("value", "")), str(tag.get("aria-label", "")))
            if label
        ]
        exact = [tag for label, tag in labelled if label == text]
        if found := exact or [tag for label, tag in labelled if text in label]:
            return found[0]
        there = [label for label, _ in labelled]
        raise VisitorError(f"No {noun} says {text!r}. There are {there} on {self.page!r}")

    def _aim(self, target: object) -> None:
        if target in ("_top", "_parent", "_blank"):
            self._framed = False

    def _send(self, form: Tag, button: Tag | None, fields: Mapping[str, Field]) -> None:
        def setting(name: str) -> str:
            return str((button.get(f"form{name}") if button else None) or form.get(name) or "")

        values = _fill(form, self.page, fields)
        if button and button.get("name"):
            values.append((str(button["name"]), str(button.get("value", ""))))
        url = urljoin(self.page.url, setting("action"))
        self._aim(setting("target"))
        if setting("method").lower() != "post":
            url = urlsplit(url)._replace(query=urlencode(values)).geturl()
            self._load("GET", url, self.page)
        elif setting("enctype") == "multipart/form-data":
            parts = [
                (name, (value.name, value.content) if isinstance(value, Upload) else (None, value))
                for name, value in values
            ]
            self._load("POST", url, self.page, files=parts)
        else:
            self._load("POST", url, self.page, data=values)

    def _load(self, method: str, url: str, source: Page | None, **body: Any) -> None:
        for _ in range(MAX_HOPS):
            response = self._request(method, url, source, body)
            self.page = Page(response)
            self.history.append(self.page)
            if not response.is_redirect:
                self.top = self.top if self._framed else self.page
                return
            url = urljoin(url, response.headers["Location"])
            if response.status_code not in (307, 308):
                method, body = "GET", {}
        raise VisitorError(f"Too many redirects; the last was to {url}")

    def _request(
        self, method: str, url: str, source: Page | None, body: dict[str, Any]
    ) -> requests.Response:
        if not is_loopback(url):
            raise VisitorError(f"The visitor stays on this computer, and will not go to {url}")
        headers = {
            "Accept": "text/html,*/*;q=0.8",
            "Sec-Fetch-Mode": "navigate",
            "Sec-Fetch-Dest": "iframe" if self._framed else "document",
            "Sec-Fetch-Site": _relation(source.url, url) if source else "none",
        }
        if method == "POST" and source:
            headers["Origin"] = _origin_header(source, url)
        jar = self.session.cookies
        if self._framed and not self.frame_cookies:
            self.session.cookies = requests.cookies.RequestsCookieJar()
        try:
            return self.session.request(
                method, url, headers=headers, allow_redirects=False, timeout=self.timeout, **body
            )
        finally:
            self.session.cookies = jar
            # Browsers count loopback as secure.
            for cookie in jar:
                cookie.secure = False


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text(" ").split())


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _relation(source: str, url: str) -> str:
    if _origin(source) == _origin(url):
        return "same-origin"
    return "same-site" if urlsplit(source).hostname == urlsplit(url).hostname else "cross-site"


def _origin_header(source: Page, url: str) -> str:
    """A page that withholds its referrer has its origin withheld too."""
    policy = source.headers.get("Referrer-Policy")
    foreign = _origin(source.url) != _origin(url)
    withheld = policy == "no-referrer" or (policy == "same-origin" and foreign)
    return "null" if withheld else _origin(source.url)


def _form_of(control: Tag, soup: BeautifulSoup) -> Tag | None:
    if id := control.get("form"):
        return soup.find("form", id=str(id))
    return control.find_parent("form")


def _fill(form: Tag, page: Page, fields: Mapping[str, Field]) -> list[tuple[str, str | Upload]]:
    controls = [
        control
        for control in page.soup.select(":is(input, textarea, select)[name]:not(:disabled)")
        if _form_of(control, page.soup) is form
    ]
    names = {str(control["name"]) for control in controls}
    if unknown := fields.keys() - names:
        raise VisitorError(f"The form has no {sorted(unknown)}. It has {sorted(names)}: {page!r}")
    values: list[tuple[str, str | Upload]] = []
    filled = set()
    for control in controls:
        name = str(control["name"])
        if name not in fields:
            values += [(name, value) for value in _default(control)]
        elif name not in filled:
            filled.add(name)
            values += [(name, value) for value in _typed(control, fields[name])]
    # Browsers send every line break as CRLF.
    return [
        (name, re.sub(r"\r\n?|\n", "\r\n", value) if isinstance(value, str) else value)
        for name, value in values
    ]


def _typed(control: Tag, value: Field) -> Sequence[str | Upload]:
    if value is None or value is False:
        return []
    if value is True:
        return [str(control.get("value", "on"))]
    if isinstance(value, str | Upload):
        return [value]
    return list(value) if isinstance(value, Sequence) else [str(value)]


def _default(control: Tag) -> list[str]:
    if control.name == "textarea":
        return [re.sub(r"\A\r?\n", "", control.get_text())]
    if control.name == "select":
        first = [] if control.has_attr("multiple") else control.select("option")[:1]
        chosen = control.select("option[selected]") or first
        return [str(option.get("value", _words(option))) for option in chosen]
    kind = control.get("type")
    if kind in ("checkbox", "radio"):
        return [str(control.get("value", "on"))] if control.has_attr("checked") else []
    return [] if kind in ("submit", "button", "reset", "file") else [str(control.get("value", ""))]
