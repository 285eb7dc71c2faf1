"""Code that runs what it downloads or decodes, or that sends credentials away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from fencelint.hooks.code import Code
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Span

if TYPE_CHECKING:
    from fencelint.hooks.flows.values import Sight

# Each harm starts or ends at one of these, and most scripts have none.
_TELLING = deferred(
    r"curl|wget|\biwr\b|\birm\b|invoke-|fetch|urlopen|urlretrieve|requests|httpx|axios|https?\.|\bgot\b|sock|\bnc(?:at)?\b|netcat"
    r"|socat|scp |/dev/tcp|dig |nslookup|mail |base(?:64|32)|b\d\ddecode|atob|hex|xxd|openssl|codecs"
    r"|zlib|charcode|powershell|pwsh|import\("
)


def harms_in(codes: Iterable[Code], files: Files | None = None) -> Iterator[Sight]:
    for code in (each for each in codes if _TELLING.search(each.text.lower())):
        from fencelint.hooks.flows.sights import sights_in

        sights = sights_in(code)
        if sights is None and files:
            files.note_gap(code.span.first_line(), "it is run unasked, and is too large, too deep or not valid")
        yield from (sight for sight in sights or () if sight.is_harm)


def downloaded_code(codes: Iterable[Code]) -> Span | None:
    return next((each.span for each in harms_in(codes) if each.kind == "runs-download"), None)
