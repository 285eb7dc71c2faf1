"""Finding the conduct rules in an instruction file."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from fencelint.prose.bans import Ban, BanFinder
from fencelint.prose.language import Language, english, languages_in
from fencelint.prose.mentions import command_in, paths_in
from fencelint.prose.scopes import Scope, governed, scopes
from fencelint.prose.sentences import EMPTY, Text, sentences
from fencelint.source import Source, Span
from fencelint.syntax.markdown import Block

_WAIVER = re.compile(r"<!--\s{0,8}fencelint:\s{0,8}enforced-by\b[\s:]{0,8}(\w[^<>]{0,300})-->")
_MAX_LEAD_IN = 160
_BRACKETS = r"[(（]([^()（）]*)[)）]"


class WrittenRule(NamedTuple):
    span: Span
    text: str
    kind: str
    bans: tuple[Ban, ...]
    is_conditional: bool = False
    """Whether it holds only until or unless something, which a person has to judge."""
    waiver: tuple[Span, str] | None = None
    """A comment beside the rule that says where else it is enforced."""

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(ban.topic for ban in self.bans))


class _Lead(NamedTuple):
    """A heading or lead-in that makes rules of its items, perhaps with the verb for them."""

    language: Language
    kind: str
    verb: Text = EMPTY


class Extractor:
    def __init__(self, source: Source, exists: Callable[[str], bool], *, sees_comments: bool) -> None:
        self.source = source
        self.exists = exists
        self.sees_comments = sees_comments
        self.languages = languages_in(source.text.lower().replace("’", "'"))
        self._leads: dict[Block, _Lead | None] = {}

    def rules(self, blocks: list[Block]) -> Iterator[WrittenRule]:
        opening = {block.lead_in or block.heading: block for block in reversed(blocks) if block.kind == "item"}
        for block in blocks:
            lead = self._lead_of(block)
            if not lead and not self._has_cue(block.text):
                continue
            found = sentences(block, sees_comments=self.sees_comments)
            if block in opening and self._governs_items(block, opening[block]):
                found = found[:-1]
            context = self._first_cell(block)
            for span, markdown in found:
                text = Text.of(markdown)
                kind, bans = self._bans(text, context, lead)
                if bans:
                    is_conditional = any(language["condition"].search(text.masked) for language in self.languages)
                    yield WrittenRule(span, text.written, kind, tuple(bans), is_conditional, self._waiver(span, block))
                context, lead = text if "`" in text.masked or not context.written else context, None

    def _has_cue(self, text: str) -> bool:
        lowered = text.lower().replace("’", "'")
        return any(language.has_cue(lowered) for language in self.languages)

    def _governs_items(self, block: Block, first_item: Block) -> bool:
        """A heading such as "Never commit" is a rule by itself, unless its items are the verb's objects."""
        lead = self._lead(block)
        if lead and lead.verb.lowered in ("commit", "push"):
            return bool(self._bans(Text.of(first_item.text[:_MAX_LEAD_IN]), EMPTY, lead)[1])
        return lead is not None

    def _first_cell(self, block: Block) -> Text:
        first = block
        while first.before:
            first = first.before
        return EMPTY if first is block else Text.of(first.text[:_MAX_LEAD_IN])

    def _bans(self, text: Text, context: Text, lead: _Lead | None) -> tuple[str, list[Ban]]:
        has_own_cue = False
        for language in self.languages:
            if language.has_cue(text.masked):
                finder = BanFinder(language, self.exists)
                found = [(scope, finder.bans(scope, context, text)) for scope in scopes(text, language)]
                has_own_cue |= any(not scope.before.written for scope, _ in found)
                if kind := next((scope.kind for scope, bans in found if bans), None):
                    bans = [ban for _, each in found for ban in each]
                    return kind, sorted(dict.fromkeys(bans), key=lambda ban: ban.topic == "command")
        if lead is None or has_own_cue:
            return "never", []
        item = governed(text, lead.language, re.match(r"[^\w`.]*", text.masked).end())  # type: ignore[union-attr]
        paths = paths_in(item, self.exists)
        is_path = paths and paths[0][0] == 0 and not command_in(paths[0][1])
        verb = lead.verb if lead.verb.written or not is_path else Text.of("touch")
        language = lead.language if verb is lead.verb else english()
        kind = "ask" if language["approval"].search(text.masked) else lead.kind
        scope = Scope(verb.then(item), EMPTY, kind)
        return kind, BanFinder(language, self.exists).bans(scope, text, text)

    def _lead_of(self, block: Block) -> _Lead | None:
        if block.kind not in ("item", "cell"):
            return None
        if block.lead_in and ((lead := self._lead(block.lead_in)) or block.lead_in.kind != "paragraph"):
            return lead
        is_relabelled = block.lead_in is not None and len(block.lead_in.text) < 40
        return self._lead(block.heading) if block.heading and not is_relabelled else None

    def _lead(self, block: Block) -> _Lead | None:
        if block not in self._leads:
            self._leads[block] = self._read_lead(block)
        return self._leads[block]

    def _read_lead(self, block: Block) -> _Lead | None:
        if not self._has_cue(block.text[-_MAX_LEAD_IN:]):
            return None
        found = sentences(block, sees_comments=True)
        if not found or len(found[-1][1]) > _MAX_LEAD_IN:
            return None
        text = Text.of(re.sub(_BRACKETS, "", found[-1][1]))
        # "Generated files (do not edit)" has its order in the brackets.
        aside = Text.of(" ".join(re.findall(_BRACKETS, found[-1][1])[-1:]))
        text = text if any(language.has_cue(text.masked) for language in self.languages) else aside
        titles = [re.sub(r"^[\W\d]+|\W+$", "", part) for part in (text.masked, *re.split(r" [-–—/] |: ", text.masked))]
        cued = [language for language in self.languages if language.has_cue(text.masked)]
        for language, kind in product(cued, ("ask", "never")):
            if any(language[f"{kind}_heading"].search(title) for title in titles):
                return _Lead(language, kind)
        for language in cued:
            for scope in (
                scopes(text, language)
                if block.kind == "heading" or found[-1][1].rstrip("*_ ").endswith((":", "："))
                else ()
            ):
                verb = re.match(r"(?:\w+ly )?[\w-]*(?: in\b)?", scope.text.masked)
                if not language.is_verb_first and language["dangling"].search(scope.text.masked):
                    return _Lead(language, scope.kind, scope.text)
                if language.is_verb_first and verb and language["dangling"].search(scope.text.cut(verb.end()).masked):
                    return _Lead(language, scope.kind, scope.text.cut(0, verb.end()))
        return None

    def _waiver(self, span: Span, block: Block) -> tuple[Span, str] | None:
        """A waiver stands on the rule's own lines, or alone on the line above its block."""
        source = self.source
        above = source.line_span(max(1, block.span.line - 1))
        start = above.start if above.text.lstrip().startswith("<!--") else source.line_span(span.line).start
        match = _WAIVER.search(
            source.text, max(start, span.start - 1000), min(source.line_span(span.end_line).end, span.end + 1000)
        )
        return (source.span(*match.span()), match[1].strip()) if match else None
