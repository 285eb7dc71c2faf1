"""One difference between two revisions."""

from fencelint.model.actions import Action
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source, Span


class Change(Record):
    kind: str
    """`loosened`, `guard-removed`, `new-server`, `new-exemption`, `unjudged` or `tightened`."""
    message: str
    span: Span
    label: str = ""
    action: Action | None = None


def place_in(files: Files, span: Span) -> Span:
    """Where to report something from another revision: at the top of its file, if that is still there."""
    source = files.source(span.path, optional=True)
    return source.line_span(1) if source else Source(span.path, "").span()
