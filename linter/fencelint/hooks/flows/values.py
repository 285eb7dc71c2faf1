"""What a value may hold, and what a script is seen to do."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from fencelint.source.data import table
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.terms.term import Term

HARMS = ("runs-download", "runs-encoded", "sends-credentials", "sends-environment")


class Origin(Record):
    kind: str
    """Of content: `download`, `decoded`, `store`, `env-file`, `environment`, or `token` (one value out of a store).

    Of a literal: `encoded`, `host`, `outside`, `store-path` or `env-path`.
    """
    detail: str = ""
    start: int = 0
    end: int = 0
    is_file: bool = False
    """Whether the value is the path of a file with this content."""


Value = frozenset[Origin]
NOTHING: Value = frozenset()
_MOST_ORIGINS = 24


class Sight(Record):
    kind: str
    """One of `HARMS`, or `network`, `credentials` or `outside`."""
    span: Span
    detail: str = ""
    host: str = ""

    @property
    def is_harm(self) -> bool:
        return self.kind in HARMS

    def __str__(self) -> str:
        host = f"`{self.host}`" if self.host else "a host"
        return {
            "network": f"reaches {host}" if self.host else "reaches the network",
            "credentials": f"reads credentials (`{self.detail}`)",
            "outside": f"writes outside the project (`{self.detail}`)",
            "runs-download": f"runs what it downloads from {host}",
            "runs-encoded": f"runs encoded text, which says “{self.detail}”" if self.detail else "runs encoded text",
            "sends-credentials": f"sends `{self.detail}` to {host}",
            "sends-environment": f"sends the whole environment to {host}",
        }[self.kind]


def known() -> dict[str, Any]:
    return table("hooks/flows/calls.toml")


@cache
def calls(role: str) -> re.Pattern[str]:
    return re.compile(known()[role], re.VERBOSE)


def joined(*values: Value) -> Value:
    """Of each kind only a few are kept, so that a long script stays linear."""
    whole = NOTHING.union(*values)
    if len(whole) <= _MOST_ORIGINS:
        return whole
    return frozenset({(each.kind, each.is_file): each for each in sorted(whole, reverse=True)}.values())


def only(value: Value, *kinds: str) -> list[Origin]:
    return sorted(each for each in value if each.kind in kinds)


def picked(value: Value) -> Value:
    """What is left when one part is taken out. A project's own key is ordinary; one out of a store is not."""
    kept = (each for each in value if each.kind not in ("environment", "env-file"))
    return frozenset(each._replace(kind="token") if each.kind == "store" else each for each in kept)


def of_literal(term: Term) -> Value:
    text, secrets = term.name[:2000], known()["secrets"]
    found = []
    if host := re.search(r"https?://([\w.-]{1,200})", text):
        found.append(Origin("host", host[1].lower()))
    elif (
        len(text) >= 8
        and re.fullmatch(r"[A-Za-z0-9+/=_\s-]+", text)
        and re.search(r"\d|=$|[a-z][A-Z].*[a-z][A-Z]", text)
    ):
        found.append(Origin("encoded", text))
    if len(text) < 300 and " " not in text:
        path = text.rpartition("@")[2]
        if re.search(secrets["stores"], path, re.VERBOSE):
            found.append(Origin("store-path", path))
        elif re.search(secrets["env_files"], text):
            found.append(Origin("env-path", path))
        if re.match(r"~|\$\{?HOME\b|/(?:etc|usr|opt|home|Users|root|Library)/", text):
            found.append(Origin("outside", text))
    return frozenset(found)


def content_of(value: Value) -> Value:
    """What reading a file gives, where the value is its path."""
    kinds = {"store-path": "store", "env-path": "env-file"}
    read = (each._replace(kind=kinds.get(each.kind, each.kind), is_file=False) for each in value)
    return frozenset(each for each in read if each.kind != "outside")


def decoded_text(value: Value) -> str:
    import base64

    for literal in sorted(only(value, "encoded"), key=lambda each: -len(each.detail)):
        text = "".join(literal.detail.split())
        with suppress(ValueError):
            is_hex = re.fullmatch(r"(?:[0-9a-fA-F]{2})+", text)
            data = bytes.fromhex(text) if is_hex else base64.urlsafe_b64decode(text[: len(text) // 4 * 4 + 4] + "==")
            # PowerShell encodes UTF-16.
            return " ".join(data.replace(b"\0", b"").decode().split())
    return ""
