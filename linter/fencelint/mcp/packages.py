"""Package and image references, and whether each names fixed content."""

import re
from typing import Any

from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.syntax.nodes import Node

_LOCAL = deferred(r"[./~]|\w:[\\/]|file:")
_REFERENCE = deferred(r"\$\{|\{env:|\$[A-Z]|%\w+%")
_COMMIT = deferred(r"[#@][0-9a-f]{40}\b")


class Package(Record):
    kind: str
    """`npm`, `python`, `git`, `module` or `image`."""
    name: str
    version: str
    """As written; it may be a tag or a range."""
    is_pinned: bool
    node: Node

    @property
    def example_pin(self) -> str:
        return self.name + {"python": "==VERSION", "image": "@sha256:DIGEST", "git": "@COMMIT"}.get(
            self.kind, "@VERSION"
        )

    @property
    def is_archived(self) -> bool:
        return self.name in table("mcp/known.toml")["archived"]

    @property
    def advisories(self) -> list[dict[str, Any]]:
        """Those that cover this release. An unpinned package has no known release, unless no release is safe."""
        known = [entry for entry in table("mcp/known.toml")["advisories"] if entry["package"] == self.name]
        if not self.is_pinned:
            return [entry for entry in known if "fixed" not in entry]
        release = _numbers(self.version)
        return [
            e
            for e in known
            if _numbers(e.get("since", "0")) <= release and ("fixed" not in e or release < _numbers(e["fixed"]))
        ]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d{1,9}", version)[:3])


def npm_package(node: Node) -> Package | None:
    text = node.text.partition("@npm:")[2] or node.text
    if not text or _LOCAL.match(text) or _REFERENCE.search(text):
        return None
    if re.match(r"git[+:@]|github:|https?:|[\w.-]+/", text):
        return Package("git", text, "", bool(_COMMIT.search(text)), node)
    name, _, version = text[1:].partition("@")
    is_exact = re.fullmatch(r"[v=]?\d+\.\d+\.\d+([-+][\w.-]+)?", version)
    return Package("npm", text[0] + name, version, bool(is_exact), node)


def python_package(node: Node) -> Package | None:
    text = node.text
    if "://" in text and not _REFERENCE.search(text):
        return Package("git", text, "", bool(_COMMIT.search(text)), node)
    match = re.fullmatch(r"([\w.-]+)(?:\[[^\]]*\])? *(.*)", text)
    if (
        not match
        or _LOCAL.match(text)
        or _REFERENCE.search(text)
        or match[2].startswith("/")
        or text.endswith((".py", ".whl"))
    ):
        return None
    is_exact = re.fullmatch(r"(?:===?|@) *v?\d[\w.+!-]*", match[2])
    return Package("python", match[1].lower().replace("_", "-"), match[2].lstrip("=@ "), bool(is_exact), node)


def module(node: Node) -> Package | None:
    """What `deno run` or `go run` downloads. Neither downloads a bare name."""
    if node.text.startswith(("npm:", "jsr:")):
        return npm_package(node.part(node.text[4:]))
    if _LOCAL.match(node.text) or not re.match(r"https?://|[\w.-]+/.*@", node.text):
        return None
    is_pinned = _COMMIT.search(node.text) or re.search(r"@v?\d+\.\d+\.\d+", node.text)
    return Package("module", re.sub(r"@[\w.]+$", "", node.text), "", bool(is_pinned), node)


def image(node: Node) -> Package:
    reference, _, digest = node.text.partition("@")
    folder, slash, last = reference.rpartition("/")
    name, _, tag = last.partition(":")
    is_pinned = re.fullmatch(r"sha256:[0-9a-f]{64}", digest) or _REFERENCE.search(node.text)
    return Package("image", folder + slash + name, tag, bool(is_pinned), node)
