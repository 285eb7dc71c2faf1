"""Headings and lead-ins that make rules of their items, such as "Never:" and "Ask first"."""

import re
from itertools import product
from typing import NamedTuple

from fencelint.prose.language import Language, english
from fencelint.prose.scopes import scopes
from fencelint.prose.sentences import EMPTY, Text, sentences
from fencelint.syntax.markdown import Block

MAX_LENGTH = 240
_SHORT_LABEL = 40
_ALLOWED_CELL = re.compile(r"(?i)\W{0,9}(?:yes|ok|allow|always|free|auto)|\s{0,9}[✅✓✔]")
_BRACKETS = r"[(（]([^()（）]*)[)）]"


class Lead(NamedTuple):
    language: Language
    kind: str
    verb: Text = EMPTY
    """The verb for the items, if the lead has one: "Never commit these:"."""


def may_allow(label: str) -> bool:
    """Whether a label within a list of bans may introduce the opposite. One in another language always may."""
    return not label.isascii() or english()["allows"].search(label.lower()) is not None


class Leads:
    def __init__(self, languages: list[Language]) -> None:
        self.languages = languages
        self._known: dict[Block, Lead | None] = {}

    def over(self, block: Block) -> Lead | None:
        """The lead that governs an item or a cell."""
        lead_in = block.lead_in
        if block.kind not in ("item", "cell"):
            return None
        if lead_in and ((lead := self.of(lead_in)) or lead_in.kind != "paragraph"):
            return lead
        is_relabelled = lead_in and len(lead_in.text) < _SHORT_LABEL and may_allow(lead_in.text)
        return self.of(block.heading) if block.heading and not is_relabelled else None

    def beside(self, block: Block) -> Lead | None:
        """The lead that a cell is for the first in its row, as in "| Force-push | Never |"."""
        earlier = block.before
        # Beside "Yes" or "Allowed", a verdict holds for one role or place only.
        is_verdict = earlier and not (earlier.before and _ALLOWED_CELL.match(earlier.text))
        verdict = Text.of(block.text[:_SHORT_LABEL]).lowered if is_verdict else ""
        kinds = (kind for kind in ("never", "ask") if verdict and english()[f"{kind}_cell"].fullmatch(verdict))
        return next((Lead(english(), kind) for kind in kinds), None)

    def of(self, block: Block) -> Lead | None:
        if block not in self._known:
            self._known[block] = self._read(block)
        return self._known[block]

    def _cued(self, lowered: str) -> list[Language]:
        return [language for language in self.languages if language.has_cue(lowered)]

    def _read(self, block: Block) -> Lead | None:
        if not self._cued(block.text[-MAX_LENGTH:].lower().replace("’", "'")):
            return None
        found = [markdown for _, markdown in sentences(block, sees_comments=True)]
        if len(found) > 1 and english()["pointer"].fullmatch(found[-1].lower()):
            found.pop()
        if not found or len(found[-1]) > MAX_LENGTH:
            return None
        # "Generated files (do not edit)" has its order in the brackets.
        parts = map(Text.of, (re.sub(_BRACKETS, "", found[-1]), *re.findall(_BRACKETS, found[-1])[-1:]))
        opens_list = block.kind == "heading" or found[-1].rstrip("*_ ").endswith((":", "：", "。"))
        leads = (self._as_title(text, block) or (self._as_order(text) if opens_list else None) for text in parts)
        return next(filter(None, leads), None)

    def _as_title(self, text: Text, block: Block) -> Lead | None:
        # In a section about a hook, "Protected files:" says what the hook does.
        if block.kind == "paragraph" and block.heading and re.search(r"(?i)\bhook\b|\.sh\b", block.heading.text):
            return None
        titles = [re.sub(r"^[\W\d]+|\W+$", "", part) for part in (text.masked, *re.split(r" [-–—/] |: ", text.masked))]
        for language, kind in product(self._cued(text.masked), ("ask", "never")):
            if any(language[f"{kind}_heading"].search(title) for title in titles):
                return Lead(language, kind)
        return None

    def _as_order(self, text: Text) -> Lead | None:
        # English would take the words after "⛔" for its verb whatever their language, so it comes late.
        for language in sorted(self._cued(text.masked), key=lambda language: language.is_verb_first):
            for scope in scopes(text, language):
                verb = re.match(r"(?:\w+ly )?[\w-]*(?: in\b)?", scope.text.masked)
                end = verb.end() if verb and language.is_verb_first else 0
                if language["dangling"].search(scope.text.cut(end).masked):
                    return Lead(language, scope.kind, scope.text.cut(0, end) if language.is_verb_first else scope.text)
        return None
