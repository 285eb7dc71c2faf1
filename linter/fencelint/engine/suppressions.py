"""Suppressions: comments beside a finding, and `[[suppress]]` entries for formats that have no comments."""

import re
from collections.abc import Iterable, Iterator

from fencelint.engine.catalogue import Rule
from fencelint.model.findings import Finding
from fencelint.patterns.wildcards import PathPattern
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import Node

_COMMENT = deferred(
    r"(?<!`)(?:#|//|/\*|<!--)[ \t]{0,8}fencelint:[ \t]{0,8}ignore\b(?:\[([^\]\r\n]{0,200})\])?([^\r\n]{0,500})"
)


class Suppression(Record):
    span: Span
    rule: str
    reason: str
    path: str
    line: int | None = None
    """The line that a comment speaks for; None for an entry in the configuration."""
    match: str = ""

    def covers(self, rule: Rule, finding: Finding) -> bool:
        span = finding.span
        if not self.reason or not rule.is_named_by([self.rule]):
            return False
        if self.line is not None:
            return span.path == self.path and span.line <= self.line <= span.end_line
        return PathPattern(self.path).covers(span.path) and (self.match in span.text or self.match in finding.identity)


def inline_suppressions(sources: Iterable[Source]) -> Iterator[Suppression]:
    for source in sources:
        for match in _COMMENT.finditer(source.text) if "fencelint:" in source.text else ():
            span = source.span(*match.span())
            stands_alone = span.column < 200 and not source.text[span.start - span.column + 1 : span.start].strip()
            reason = re.split(r"-->|\*/", match[2])[0].strip(" \t:-")
            for name in (match[1] or "").split(","):
                yield Suppression(span, name.strip(), reason, source.path, span.line + stands_alone)


def configured_suppressions(root: Node) -> Iterator[Suppression]:
    for entry in root.get("suppress").elements:
        rule, reason, path, match = (entry.get(key) for key in ("rule", "reason", "path", "match"))
        yield Suppression(rule.place, rule.text, reason.text.strip(), path.text, None, match.text)
