"""Finding the conduct rules in an instruction file."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fencelint.prose.mentions import command_in, with_tool
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.context import Context
from fencelint.prose.reader.leads import Leads
from fencelint.prose.reader.listings import lines_of
from fencelint.prose.reader.parser import NEARBY_CHARACTERS, Parser, Sentence
from fencelint.prose.reader.sentences import plain, sentences
from fencelint.prose.reader.statements import Reading, item_reading, readings
from fencelint.prose.reader.tokens import holds, past
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span
from fencelint.syntax.markdown import Block

_WAIVER = deferred(r"<!--\s{0,8}fencelint:\s{0,8}enforced-by\b[\s:]{0,8}(\w[^<>]{0,300})-->")
# Spec Kit lists what each feature was built with, as in "Go 1.22, no new dependencies (004-export)".
_FEATURE_NOTE = deferred(r"\(\d{3}-[\w-]+\)\s*$")
_SUBCOMMAND = deferred(r"`([a-z]+ [a-z][^`]{0,80})`")
_SUFFIX = deferred(r"\.(?!env$|git$|aws$|ssh$)\w{1,3}")


class Statement(NamedTuple):
    span: Span
    text: str
    kind: str
    bans: tuple[Ban, ...]
    is_conditional: bool = False
    """Whether it holds only until or unless something, which a person has to judge."""
    is_qualified: bool = False
    """Whether it is meant only for some role, occasion or purpose."""
    waiver: tuple[Span, str] | None = None
    """A comment beside the rule that says where else it is enforced."""
    frame: str = ""
    """The name of the frame that read it."""

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(ban.topic for ban in self.bans))

    @property
    def is_sure(self) -> bool:
        return any(ban.is_sure for ban in self.bans)


class Extractor:
    def __init__(self, source: Source, exists: Callable[[str], bool], *, sees_comments: bool) -> None:
        self.source = source
        self.sees_comments = sees_comments
        self.parser = Parser(source.text, exists)
        self.leads = Leads(self.parser)
        self._items: dict[Block | None, list[Block]] = {}

    def rules(self, blocks: list[Block]) -> list[Statement]:
        for block in blocks:
            if block.kind in ("item", "code"):
                self._items.setdefault(block.lead_in or block.heading, []).append(block)
        found = {block: rules for block in self._with_listings(blocks) if (rules := list(self._rules_of(block)))}
        # "Never commit:" is no rule of its own where its items are.
        titles = {block.lead_in or block.heading for block in found if block.kind in ("item", "line")}
        for title in titles & found.keys():
            if title and self.leads.of(title):
                found[title].pop()
        return [rule for rules in found.values() for rule in rules]

    def _with_listings(self, blocks: list[Block]) -> Iterator[Block]:
        for block in blocks:
            if block.kind != "code":
                yield block
            elif (block.lead_in and self.leads.of(block.lead_in)) or (
                self.parser.has_cue(block) and not self._is_quoted(block)
            ):
                yield from lines_of(block)

    def _is_quoted(self, listing: Block) -> bool:
        """Whether it is shown as an example or a template."""
        titles = (self.parser.ending_of(title)[-1:] for title in (listing.lead_in, listing.heading) if title)
        return any(holds(sentence.tokens, "EXAMPLE SAMPLE") for last in titles for sentence in last)

    def _rules_of(self, block: Block) -> Iterator[Statement]:
        lead = self.leads.over(block)
        if not (lead or self.parser.has_cue(block)) or _FEATURE_NOTE.search(block.text[-NEARBY_CHARACTERS:]):
            return
        found = sentences(block, sees_comments=self.sees_comments)
        texts = [markdown for _, markdown in found]
        for at, (span, markdown) in enumerate(found):
            is_item = lead is not None and at == 0
            if not is_item and not self.parser.is_cued(markdown):
                continue
            text = plain(markdown)
            sentence = self.parser.parse(self._with_tools(text, block))
            read = readings(sentence, Context(self.parser, block, texts, at, self._items.get(block, ())))
            if lead and is_item and not read and (listed := item_reading(lead, sentence)):
                read = [listed]
            if read and not (at == len(found) - 1 and self._awaits_items(block, read[-1])):
                if read[0].scope.is_item and block.before and not lead and len(sentence.clauses) == 1:
                    # A verdict in a table's cell is about the first cell of its row.
                    span, markdown = sentences(block.first_cell, sees_comments=True)[0]
                    text = plain(markdown)
                yield self._statement(span, text, sentence, read, block)

    def _awaits_items(self, block: Block, reading: Reading) -> bool:
        """ "Never commit" over a list forbids what is listed, and not committing."""
        items = self._items.get(block)
        if not items or not reading.scope.is_open or not reading.scope.verbs:
            return False
        if block.text.rstrip("*_ ").endswith((":", "：")):
            return True
        return block.kind == "heading" and not self.parser.is_cued(items[0].span.text)

    def _with_tools(self, text: str, block: Block) -> str:
        """A bare subcommand belongs to the tool that its sentence or its section names."""

        def completed(code: re.Match[str]) -> str:
            titles = (each.text[:NEARBY_CHARACTERS] for each in (block.lead_in, block.heading) if each)
            return f"`{with_tool(code[1], ' '.join((text, *titles)))}`"

        return _SUBCOMMAND.sub(completed, text)

    def _statement(self, span: Span, text: str, sentence: Sentence, read: list[Reading], block: Block) -> Statement:
        scope = read[0].scope
        titles = tuple(
            token
            for title in (block.lead_in, block.heading)
            if title
            for token in self.parser.parse(plain(title.text[-NEARBY_CHARACTERS:])).tokens
        )
        line = self.parser.parse(plain(self.source.line_span(span.end_line).text[:1000])).tokens
        is_generated = holds((*sentence.tokens, *titles, *line), "GENERATED BY_HAND OUTPUT")
        bans = (
            ban._replace(
                sentence=text.lower(),
                is_generated=is_generated and ban.topic == "protected-path",
                # A listing shows a path without the folders above it.
                is_sure=ban.is_sure
                and _is_whole(ban)
                and not (block.kind == "line" and ban.paths and not scope.is_item),
            )
            for each in read
            for ban in each.bans
        )
        has_condition = holds(scope.clause, "WITHOUT IF BEFORE")
        # "Never commit automatically" leaves room for a commit that someone asks for.
        is_conditional = has_condition or holds(scope.clause, "UNASKED")
        # A fix spares the option that a rule about force pushes offers in its place.
        has_exception = holds((*sentence.tokens, *line), "EXCEPTION") and read[0].bans[0].topic != "force-push"
        is_qualified = (has_exception and scope.kind == "never") or (
            (has_condition and scope.kind == "never")
            or holds(scope.clause, "OCCASION PURPOSE")
            or holds(titles, "OCCASION")
            or any(holds(clause[past(clause, "FILLER MARK") :][:1], "IF PREFER") for clause in sentence.clauses[:2])
        )
        ordered = tuple(sorted(dict.fromkeys(bans), key=lambda ban: ban.topic == "command"))
        waiver = self._waiver(span, block)
        return Statement(span, text, scope.kind, ordered, is_conditional, is_qualified, waiver, scope.frame.name)

    def _waiver(self, span: Span, block: Block) -> tuple[Span, str] | None:
        """A waiver stands on the rule's own lines, or alone on the line above its block."""
        source = self.source
        above = source.line_span(max(1, block.span.line - 1))
        start = above.start if above.text.lstrip().startswith("<!--") else source.line_span(span.line).start
        match = _WAIVER.search(
            source.text, max(start, span.start - 1000), min(source.line_span(span.end_line).end, span.end + 1000)
        )
        return (source.span(*match.span()), match[1].strip()) if match else None


def _is_whole(ban: Ban) -> bool:
    """A subcommand whose tool is named nowhere cannot be tried, and `.esp` may be a file or a kind of file."""
    named = command_in(ban.command) if ban.command else None
    return (named is None or named.has_program) and not any(map(_SUFFIX.fullmatch, ban.paths))
