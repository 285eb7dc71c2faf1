"""The exceptions that a policy file grants to repositories, each with a reason and a last day."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

from fencelint.engine.catalogue import all_rules
from fencelint.model.findings import Finding
from fencelint.patterns.wildcards import star_match
from fencelint.source.errors import FencelintError
from fencelint.syntax.nodes import Node


class Exceptions:
    def __init__(self, entries: list[Node], root: Path) -> None:
        self.entries = [(entry, _last_day(entry.get("expires"))) for entry in entries]
        self.root = root

    @cached_property
    def _names(self) -> list[str]:
        """The folder's name, and `OWNER/NAME` of the remote `origin`. No committed file has a say in these."""
        from fencelint.source.git import git

        try:
            address = git(self.root, "config", "--local", "--get", "remote.origin.url").decode(errors="replace")
        except FencelintError:
            address = ""
        return [self.root.name.removesuffix(".git"), *re.findall(r"[/:]([^/:]+/[^/]+?)(?:\.git)?/?$", address.strip())]

    def applied(self, finding: Finding) -> Finding | None:
        """Nothing if an exception holds; otherwise the finding, with word of one that has run out."""
        days = [
            day
            for entry, day in self.entries
            if all_rules()[finding.rule].is_named_by([entry.get("rule").text])
            and entry.get("match").text in f"{finding.identity} {finding.span.text}"
            and any(star_match(entry.get("repository").text.lower(), name.lower()) for name in self._names)
        ]
        if not days:
            return finding
        if max(days) >= date.today():
            return None
        return replace(finding, message=f"{finding.message}; its exception ran out on {max(days)}")


def _last_day(node: Node) -> date:
    try:
        return date.fromisoformat(node.text or node.span.text)
    except ValueError as error:
        raise FencelintError(f"{node.span}: `expires` must be a date such as 2027-03-31") from error
