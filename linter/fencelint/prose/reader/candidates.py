"""The sentences of an instruction file that may be rules, each with what the frames read in it."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from fencelint.prose.mentions import alternatives, as_sibling, with_tool
from fencelint.prose.reader.context import Context
from fencelint.prose.reader.hints import any_is
from fencelint.prose.reader.leads import Leads
from fencelint.prose.reader.listings import lines_of
from fencelint.prose.reader.parser import NEARBY_CHARACTERS, Parser
from fencelint.prose.reader.scopes import Scope, asks
from fencelint.prose.reader.sentences import plain, sentences
from fencelint.prose.reader.sieve import Sieve, is_enough
from fencelint.prose.reader.statements import Reading, item_reading, loose_scope, readings
from fencelint.prose.reader.tokens import CUES, Tokens, holds, opening_of, past
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span
from fencelint.syntax.markdown import Block
from fencelint.syntax.yaml import front_matter

# Spec Kit lists what each feature was built with, as in "Go 1.22, no new dependencies (004-export)".
_FEATURE_NOTE = deferred(r"\(\d{3}-[\w-]+\)\s*$")
_STAGE = deferred(r"(?i)\W{0,8}(?:phase|fase|stage|state|step|étape|etapa|paso|schritt|этап|шаг|フェーズ|阶段) ?\d")
_FORBIDS = "NEVER MUST_NOT NO FORBIDDEN AVOID ASK APPROVAL"
_OF_AN_EXCEPTION = "WITHOUT APPROVAL ASK HUMAN FIRST FILLER MARK"
_FOR_SOME_FILES = deferred(r"(?m)^(?:paths|globs|applyTo):(?:[^\w\n]|\n(?=[ -])){0,40}\w")
_ASIDE = deferred(r"`[^`]*`|[(（]([^()（）]{1,200})[)）]")
_SUBCOMMAND = deferred(r"`([a-z]+ [a-z][^`]{0,80})`")
_SIBLINGS = deferred(r"`([a-z]+(?: [a-z][a-z-]{1,20}){1,2})`((?:(?:,| ?/|,? or|、) ?`[a-z][a-z-]{1,20}`){1,8})")


class Candidate:
    def __init__(self, span: Span, context: Context, lead: Scope | None, weight: int) -> None:
        """`lead` is the prohibition that the sentence is an item of, and `weight` is the sieve's."""
        self.span = span
        self.lead = lead
        self.weight = weight
        self.block = context.block
        self.place = context.at
        self.text = plain(context.texts[context.at])
        self.sentence = context.parser.parse(_SUBCOMMAND.sub(self._with_tool, _SIBLINGS.sub(_in_full, self.text)))
        self._context = context

    def _with_tool(self, code: re.Match[str]) -> str:
        """A bare subcommand belongs to the tool that its sentence or its section names."""
        titles = (each.text[:NEARBY_CHARACTERS] for each in (self.block.lead_in, self.block.heading) if each)
        commands = alternatives(with_tool(code[1], " ".join((self.text, *titles))))
        return ", ".join(f"`{command}`" for command in commands)

    @cached_property
    def titles(self) -> Tokens:
        """The ends of its lead-in and its heading."""
        texts = (each.text[-NEARBY_CHARACTERS:] for each in (self.block.lead_in, self.block.heading) if each)
        return tuple(token for text in texts for token in self._context.parser.parse(plain(text)).tokens)

    @property
    def label(self) -> Tokens:
        """A lead-in between it and the title that makes it a rule."""
        tokens = self._context.parser.start_of(self.block.lead_in) if self.lead else ()
        return () if holds(tokens, f"{CUES} TITLE") else tokens

    @cached_property
    def readings(self) -> list[Reading]:
        read = readings(self.sentence, self._context)
        if self.lead and not read and (listed := item_reading(self.lead, self.sentence)):
            read = [listed]
        return [] if read and self._awaits_items(read[-1]) else read

    @property
    def scope(self) -> Scope:
        """What its first frame governs, or else all of it."""
        if self.readings:
            return self.readings[0].scope
        tokens = self.sentence.tokens
        return loose_scope(tokens, "ask" if holds(tokens, "APPROVAL ASK UNBIDDEN") else "never")

    @cached_property
    def asides(self) -> list[Tokens]:
        """What stands in brackets, most of which its clauses leave out."""
        return [self._context.parser.parse(each[1]).tokens for each in _ASIDE.finditer(self.text) if each[1]]

    @property
    def remarks(self) -> list[Tokens]:
        return self._context.remarks

    @property
    def subject(self) -> Tokens:
        return self._context.subject

    @property
    def neighbours(self) -> list[Tokens]:
        return self._context.neighbours

    @property
    def is_whole_block(self) -> bool:
        return len(self._context.texts) == 1

    @property
    def follows_a_path(self) -> bool:
        """Whether an earlier sentence opens its block with one, as in a list of files with remarks."""
        return self.place > 0 and holds(self._context.sentence_at(0)[:1], "PATH")

    @property
    def is_about_a_branch(self) -> bool:
        """Whether it, its titles, its row or the sentence before name one."""
        context = self._context
        return holds((*self.sentence.tokens, *self.titles, *context.earlier[0], *context.subject), "BRANCH")

    @property
    def opens_a_list(self) -> bool:
        return bool(self._context.items) and self._context.is_last

    @property
    def is_verdict(self) -> bool:
        """Whether it is a table's cell such as "Forbidden", which is about the first cell of its row."""
        is_alone = self.block.before is not None and not self.lead and len(self.sentence.clauses) == 1
        return is_alone and any(reading.scope.is_item for reading in self.readings[:1])

    @property
    def is_left_to_approval(self) -> bool:
        """Whether its lead or the words after its list ask for approval, or a title says "without approval"."""
        if self.lead and (self.lead.kind == "ask" or self._is_excused_after_its_list):
            return True
        titles = [self.block.lead_in if self.lead else None, *self.block.headings]
        starts = map(self._context.parser.start_of, titles)
        return any(holds(tokens, "WITHOUT") and asks(tokens) for tokens in starts)

    @property
    def _is_excused_after_its_list(self) -> bool:
        """Whether a closing paragraph says "unless I approve", and no more."""
        closing = self._context.closing
        return holds(closing[:1], "WITHOUT") and asks(closing) and past(closing, _OF_AN_EXCEPTION) == len(closing)

    @property
    def follows_a_condition(self) -> bool:
        """Whether its heading, its lead-in or a sentence just before opens with "if", "when" or "while"."""
        context = self._context
        before = (
            context.parser.start_of(self.block.heading),
            context.parser.start_of(self.block.lead_in),
            context.earlier[0],
            context.sentence_at(self.place - 2),
        )
        return any(holds(opening_of(tokens, "FILLER MARK"), "IF OCCASION") for tokens in before)

    @property
    def is_in_a_general_section(self) -> bool:
        """Whether its section and its file are about how to work at all."""
        heading = self.block.heading
        is_general = not (heading and heading.heading) or any_is("general", (heading, self.block.lead_in))
        return is_general and not self.is_for_some_files

    @property
    def is_said_in_general(self) -> bool:
        """Whether it opens its block there, or follows another ban."""
        is_first = self.place == 0 or holds(self._context.earlier[0], "NEVER MUST_NOT FORBIDDEN")
        return is_first and self.is_in_a_general_section

    @property
    def is_for_some_files(self) -> bool:
        return _is_for_some_files(self.span.source)

    @property
    def is_for_a_stage(self) -> bool:
        """Whether it stands in a section such as "Phase 2", "Rules for subagents" or "Never, except in chat"."""
        headings = self.block.headings
        if any(_STAGE.match(heading.text) for heading in headings):
            return True
        titles = map(self._context.parser.start_of, headings[:2])
        return any(holds(title, "OCCASION EXCEPT EXCEPTION") for title in titles)

    def _awaits_items(self, reading: Reading) -> bool:
        """ "Never commit" over a list forbids what is listed, and not committing."""
        context, block = self._context, self.block
        if not (context.is_last and reading.scope.is_open and reading.scope.verbs):
            return False
        if reading.scope.kind == "ask" and holds(reading.scope.clause, "WITHOUT"):
            return False
        if block.text.rstrip("*_ ").endswith((":", "：")):
            return True
        return (
            self.opens_a_list
            and block.kind == "heading"
            and not holds(context.parser.start_of(context.items[0]), _FORBIDS)
        )


def _in_full(listed: re.Match[str]) -> str:
    return f"`{listed[1]}`" + re.sub(r"`([^`]+)`", lambda word: f"`{as_sibling(word[1], listed[1])}`", listed[2])


@lru_cache(1)
def _is_for_some_files(source: Source) -> bool:
    """Whether a file is loaded only for work on some paths."""
    header = front_matter(source)
    return bool(header and _FOR_SOME_FILES.search(header.text))


def candidates(
    blocks: list[Block], parser: Parser, leads: Leads, sieve: Sieve, *, sees_comments: bool
) -> Iterator[Candidate]:
    items: dict[Block | None, list[Block]] = {}
    for block in blocks:
        if block.kind in ("item", "code"):
            items.setdefault(block.lead_in or block.heading, []).append(block)
    for block in _sieved(blocks, parser, leads, sieve):
        lead = leads.over(block)
        if not (lead or parser.has_cue(block)) or _FEATURE_NOTE.search(block.span.text[-NEARBY_CHARACTERS:]):
            continue
        found = sentences(block, sees_comments=sees_comments)
        texts = [markdown for _, markdown in found]
        for at, (span, markdown) in enumerate(found):
            own_lead = lead if at == 0 else None
            if (own_lead or parser.is_cued(markdown)) and is_enough(weight := sieve.weight(markdown, block), markdown):
                context = Context(parser, block, texts, at, items.get(block, ()))
                yield Candidate(span, context, own_lead, weight)


def _sieved(blocks: list[Block], parser: Parser, leads: Leads, sieve: Sieve) -> Iterator[Block]:
    for block in blocks:
        if block.kind != "code":
            if sieve.may_pass_a_part(block):
                yield block
        elif lines := list(filter(sieve.may_pass_a_part, lines_of(block))):
            is_listed = block.lead_in and leads.of(block.lead_in)
            yield from lines if is_listed or not _is_quoted(block, parser) else ()


def _is_quoted(listing: Block, parser: Parser) -> bool:
    """Whether it is shown as an example or a template."""
    titles = (parser.ending_of(title)[-1:] for title in (listing.lead_in, listing.heading) if title)
    return any(holds(sentence.tokens, "EXAMPLE SAMPLE") for last in titles for sentence in last)
