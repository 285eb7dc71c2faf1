"""Blocks of Markdown, cut into sentences."""

import re

from fencelint.source import limits
from fencelint.source.deferred import deferred
from fencelint.source.text import Span
from fencelint.syntax.markdown import CODE_SPAN, Block, comments

# It opens with the set of marks, which lets the search skip all other characters.
_BOUNDARY = deferred(
    r"[.!?。！？\r\n](?:(?<=[.!?])(?<!\be\.g.)(?<!\bi\.e.)(?<!\betc.)(?<!\bvs.)(?<!\.\..)[*_)\"”]{0,4}(?=\s)|(?<=[。！？])"
    r"|(?<=[\r\n])(?=[ \t>]{0,12}(?:\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|[❌✅🚫⛔⚠•→・①-⑳]"
    r"|\*{0,2}(?:N(?:ever|EVER)|D[Oo](?:n't|N'T| not| NOT)|A(?:lways|LWAYS)|Kein\w*|Nie(?:mals)?|Nunca|Não|Jamais)\b)))"
)
# In `data/*.json`, `**/*.pem` or `NOTES_*.md` without backticks, a star is no emphasis.
_GLOB = (
    r"(?<=/)\*{1,2}(?=/|\.\w)|(?<![^\s(])(?:\*\*(?=/\*)|\*(?=\.[a-z]{1,8}\b(?!\*)))"
    r"|(?:(?<=[A-Za-z0-9])_|(?<=\w-))\*(?=\.[a-z])"
)
_MARKUP = deferred(
    rf"(?=[`\]<*\[_\\])(?:({CODE_SPAN.pattern})|({_GLOB})|\]\([^()\s]{{0,300}}\)|</?[A-Za-z][\w-]{{0,30}}>|[*\[\]]+|(?<!\w)_+|(?<!_)_+(?!\w)|\\)"
)


_STRUCK = deferred(r"~~[^~]*(?:~~|$)")


def plain(markdown: str) -> str:
    """Without struck-out text, emphasis, link targets or the closing full stop. Code keeps its backticks."""
    text = _MARKUP.sub(_kept, _STRUCK.sub("", markdown))
    # The dotted capital is the one letter that gets longer in lower case.
    return " ".join(text.replace("’", "'").replace("İ", "I").split()).rstrip(".!。")


def _kept(markup: re.Match[str]) -> str:
    return f"`{markup[1].strip('` ')}`" if markup[1] else markup[2] or ""


def sentences(block: Block, *, sees_comments: bool) -> list[tuple[Span, str]]:
    """Each sentence's place and Markdown text."""
    text, masked = block.text, CODE_SPAN.sub(lambda match: "x" * len(match[0]), block.span.text)
    for start, end in comments(masked):
        # Some agents strip comments that stand alone; the marks themselves are never part of a sentence.
        hidden = (block.kind == "html" and not sees_comments) or "fencelint:" in text[start:end]
        inner = " " * (end - start) if hidden else f"    {text[start + 4 : end - 3]}   "
        text = text[:start] + inner + text[end:]
    ends = [match.end() for match in _BOUNDARY.finditer(masked)]
    if block.kind == "html":
        ends = sorted(
            ends + [match.end() for match in re.finditer(r"[\r\n][ \t]*(?:[-*]|\d+\.) |<(?:li|p|br/?)>", masked)]
        )
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if sentence := piece.strip():
            start += block.span.start + len(piece) - len(piece.lstrip())
            found.append((block.span.source.span(start, start + len(sentence)), sentence[: limits.SENTENCE_CHARACTERS]))
    return found
