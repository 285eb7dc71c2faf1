"""The lines of a fenced listing, as blocks that can hold a rule or be the item of one."""

from collections.abc import Iterator

from fencelint.source.deferred import deferred
from fencelint.syntax.markdown import Block

_COMMENT = deferred(r"(?:^|\s)(?:#+|//)\s")
_CLOSING_FENCE = deferred(r"[\s>]*(?:```|~~~)")
_PROSE_FENCE = deferred(r"\s*(?:```|~~~)+\s*(?:te?xt|md|markdown|plain\w*)?\s*$")
_SHELL_FENCE = deferred(r"\s*(?:```|~~~)+\s*(?:(?:ba|z)?sh|shell|console|gitignore|env|powershell)\s*$")


def lines_of(listing: Block) -> Iterator[Block]:
    """A listing of source code is an example, and gives no lines. A comment speaks for the lines up to a blank one."""
    source = listing.span.source
    fence = source.line_span(listing.span.line).text
    if not (_PROSE_FENCE.match(fence) or _SHELL_FENCE.match(fence)):
        return
    lead_in = outer = listing.lead_in
    # A fence that nobody closed takes in the rest of the file, which its lead-in is not about.
    is_closed = _CLOSING_FENCE.match(source.line_span(listing.span.end_line).text)
    for number in range(listing.span.line + 1, listing.span.end_line):
        line = source.line_span(number)
        if not line.text.strip():
            lead_in = outer = outer if is_closed else None
            continue
        is_title = line.text.lstrip().startswith("#") or line.text.rstrip().endswith((":", "："))
        block = Block("line", line, heading=listing.heading, lead_in=outer if is_title else lead_in)
        block.text = _as_prose(line.text)
        yield block
        if is_title:
            lead_in = block


def _as_prose(line: str) -> str:
    """As long as the line, with the mark of a comment as a dash."""
    return _COMMENT.sub(lambda mark: ("—" if line[: mark.start()].strip() else "").center(len(mark[0])), line, count=1)
