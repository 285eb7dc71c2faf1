"""Steps of a project's own way of working that a new entry would cut off."""

import re
from collections.abc import Iterator
from itertools import islice

from fencelint.prose.lines import LineReader, lines_matching, start_of
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.tokens import holds
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span

_MOST_LINES = 2_000
_STEP_CHARACTERS = 200
_OF_GIT = deferred(r"\bgit (?:commit|push)|\bgh pr ")
_AUTOMATIC = deferred(r"[Aa]uto|自動|自动|자동|втомат")
_MOST_MENTIONS = 200


def other_talk_of(ban: Ban, reader: LineReader, sources: list[Source], ruled: set[tuple[Source, int]]) -> Span | None:
    """For everyday work: a line that is no rule and speaks of it, as "when asked to commit" does."""
    verbs = "MERGE PULL_REQUEST" if ban.topic == "publish" else "COMMIT PUSH"
    lines = (source.line_span(number + 1) for source in sources for number in range(len(source.line_starts)))
    for line in islice(lines, _MOST_LINES):
        if (line.source, line.line) not in ruled and (
            _OF_GIT.search(start_of(line)) or holds(reader.tokens_of(line), verbs)
        ):
            return line
    # What was not looked at may hold one.
    return next(lines, None)


def lines_about_automation(sources: list[Source]) -> Iterator[Span]:
    return islice(lines_matching(_AUTOMATIC, sources), _MOST_MENTIONS)


def local_merge_into(branch: str, sources: list[Source]) -> Span | None:
    """What is merged into a branch on this machine has to be pushed there."""
    name = re.escape(branch)
    steps = re.compile(
        rf"git (?:checkout|switch) {name}(?![\w./-])(?:(?!checkout|switch)[\s\S]){{0,{_STEP_CHARACTERS}}}?"
        rf"git merge (?!(?:--ff-only )?(?:origin|upstream)/{name})|(?i:merge\b.{{0,40}} into `?{name}`? locally)"
    )
    return next((source.span(*match.span()) for source in sources if (match := steps.search(source.text))), None)
