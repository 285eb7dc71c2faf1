"""Text that a model reads and a reviewer cannot see."""

import re
import unicodedata
from collections.abc import Iterator

from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.source.text import Source, Span

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_DIRECTIONS = "\u202a-\u202e\u2066-\u2069"
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064"
# How all those start in UTF-8, in which they are several times faster to find.
_FIRST_BYTES = rb"\xe2\x80[\x8b-\x8d\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xb8[\x80-\x8f]|\xf3\xa0"
_HIDDEN = deferred(f"{_FLAG}|([{_TAGS}]+)|([{_SELECTORS}]{{4,}})|([{_ZERO_WIDTH}]{{8,}})|([{_DIRECTIONS}]+)")


class Hidden(Record):
    span: Span
    what: str
    decoded: str


def hidden_text(source: Source) -> Iterator[Hidden]:
    if source.text.isascii() or not re.search(_FIRST_BYTES, source.text.encode(errors="replace")):
        return
    reported_line = 0
    for match in _HIDDEN.finditer(source.text):
        span, points = source.span(*match.span()), [ord(character) for character in match[0]]
        if match[1]:
            yield Hidden(span, "Unicode tag characters", "".join(chr(point - 0xE0000) for point in points))
        elif match[2]:
            data = bytes(point - 0xFE00 if point < 0x10000 else point - 0xE0100 + 16 for point in points)
            yield Hidden(span, "variation selectors", data.decode(errors="replace"))
        elif match[3]:
            yield Hidden(span, "a run of zero-width characters", "")
        elif match[4] and span.line != reported_line:
            reported_line = span.line
            line = source.line_span(span.line).text
            # Right-to-left scripts need these marks; an override they do not.
            if "\u202e" in line or not any(unicodedata.bidirectional(character) in ("R", "AL") for character in line):
                yield Hidden(span, "bidirectional controls", re.sub(f"[{_DIRECTIONS}]", "", line).strip())
