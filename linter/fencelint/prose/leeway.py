"""Whether a project's instructions make an exception to a ban.

No list holds every wording of one. But most grant something near the ban, or name its action once more.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile

from fencelint.prose.guides import guides_of
from fencelint.prose.lines import LineReader, start_of
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.extract import Statement
from fencelint.prose.reader.hints import hints_at
from fencelint.prose.reader.misreadings import is_everyday
from fencelint.prose.reader.scopes import allows_only_adding
from fencelint.prose.reader.tokens import GIVES_AN_ORDER, Tokens, first, holds, opening_of, spelt
from fencelint.prose.routines import lines_about_automation, local_merge_into, other_talk_of
from fencelint.source.deferred import deferred
from fencelint.source.text import Source, Span
from fencelint.workspace.project import Project

_LINES_BEFORE = 4
_LINES_AFTER = 8
_LONGEST_LIST = 30
_MOST_LINES = 200
_MOST_MENTIONS = 20
_MOST_STATEMENTS = 4
_OPENING = 4
_PARTS = deferred(r"[()（）。|]|(?<=[.!?]) ")
_SENTENCES = deferred(r"。|(?<=[.!?]) ")
_REMARK = deferred(r"[(（]([^()（）]{1,200})[)）]")
_ITEM = deferred(r"\s{0,8}(?:[-*+|]|\d{1,2}[.)]) ")
_STEP = deferred(r"\s{0,8}\d{1,2}[.)] `")
_NO_LEEWAY = deferred(r"\b(?:(?:no|without|zero) exceptions?|(?:it|this|they|that|which) may|this rule is)\b")
_VERBS = {
    "push.default": "PUSH",
    "commit.default": "COMMIT",
    "publish.merge": "MERGE",
    "force-push.default": "FORCE FORCE_PUSH",
    "skip-checks.default": "BYPASS",
    "git-discard.amend": "AMEND",
    "git-discard.rebase": "REBASE",
}
_KEYWORDS = {"force-push": "force", "skip-checks": "no-verify"}


class Leeway:
    def __init__(self, project: Project, statements: Mapping[Source, Sequence[Statement]], reader: LineReader) -> None:
        self._project = project
        self._statements = statements
        self._reader = reader

    def exception_to(self, ban: Ban) -> Span | None:
        """The first line that may hold one."""
        rules = self._rules_on(ban)
        near = (line for rule in rules for line in _lines_near(rule) if self._softens(ban, line, rule))
        far = (line for line in self._lines_with(ban, self._instructions) if self._grants(ban, line))
        above = (
            line for rule in rules for line in _introduction(rule) if holds(self._reader.tokens_of(line), "EXCEPT")
        )
        if found := next(chain(near, above, far, self._listed_exceptions(ban), self._narrowings(ban)), None):
            return found
        return next((line for line in self._lines_with(ban, self._guides) if self._allows(ban, line)), None)

    def routine_against(self, ban: Ban) -> Span | None:
        """A step of the project's own work that is the very thing which the ban forbids."""
        sources = [*self._instructions, *self._project.pages]
        if is_everyday(ban):
            return other_talk_of(ban, self._reader, sources, self._ruled)
        merges = (local_merge_into(branch, sources) for branch in ban.branches if ban.topic == "push")
        return next(filter(None, merges), None)

    def exception_to_asking(self, ban: Ban) -> Span | None:
        lines = (line for rule in self._rules_on(ban) for line in _lines_near(rule) if self._excepts(line, rule))
        return next(lines, None)

    def _excepts(self, line: Span, rule: Span) -> bool:
        """The rule's own line may do so anywhere, and another must open with it. "Except if I say so" does not."""
        if line.line == rule.line:
            return any(_excepts_a_case(each.tokens) for each in self._reader.parts_of(line, _PARTS))
        return _opens_with_an_exception(self._reader.tokens_of(line))

    def grant_beside(self, ban: Ban) -> Span | None:
        """For a rule that asks first: a line that lets the agent do some of it by itself."""
        lines = (line for rule in self._rules_on(ban) for line in _lines_near(rule) if line.line != rule.line)
        for line in lines:
            for clause in self._clauses_naming(ban, line):
                is_unasked = holds(clause, "UNASKED") or (holds(clause, "AGENT") and not holds(clause, "APPROVAL ASK"))
                if is_unasked and _gives_leave(clause):
                    return line
        return next(self._automatic_steps(ban), None) if is_everyday(ban) else None

    def _automatic_steps(self, ban: Ban) -> Iterator[Span]:
        """Lines anywhere that are no rule, and have it done unasked."""
        for line in lines_about_automation([*self._instructions, *self._project.pages]):
            clauses = () if (line.source, line.line) in self._ruled else self._clauses_naming(ban, line)
            if any(holds(each, "UNASKED") and not holds(each, "NO NOT APPROVAL ASK") for each in clauses):
                yield line

    def _listed_exceptions(self, ban: Ban) -> Iterator[Span]:
        """The lines that name its action or its branch under a title such as "Exceptions"."""
        for line in self._lines_with(ban, self._instructions):
            title = _title_over(line)
            if title and _keyword(ban) in start_of(line).lower() and hints_at("of_exceptions", start_of(title).lower()):
                yield line

    def _narrowings(self, ban: Ban) -> Iterator[Span]:
        """For a path: a line beside the rule, or one that names the path, which leaves adding to it open."""
        if ban.topic == "protected-path" and ban.paths:
            near = (line for rule in self._rules_on(ban) for line in _lines_near(rule))
            named = islice(self._reader.lines_with(_keyword(ban), self._instructions), _MOST_MENTIONS)
            for line in chain(near, named):
                clauses = (each for part in self._reader.parts_of(line, _PARTS) for each in part.clauses)
                if any(map(allows_only_adding, clauses)):
                    yield line

    @cached_property
    def _instructions(self) -> list[Source]:
        return [file.source for file in self._project.instructions]

    @cached_property
    def _guides(self) -> list[Source]:
        return [*guides_of(self._project), *self._project.pages]

    @cached_property
    def _stated(self) -> dict[tuple[object, ...], list[Span]]:
        found: dict[tuple[object, ...], list[Span]] = {}
        for rule in (rule for rules in self._statements.values() for rule in rules):
            for ban in rule.bans:
                found.setdefault(action_of(ban), []).append(rule.span)
        return found

    def _rules_on(self, ban: Ban) -> list[Span]:
        return self._stated.get(action_of(ban), [])[:_MOST_STATEMENTS]

    @cached_property
    def _ruled(self) -> set[tuple[Source, int]]:
        spans = (rule.span for rules in self._statements.values() for rule in rules if rule.is_sure)
        return {(span.source, number) for span in spans for number in range(span.line, span.end_line + 1)}

    def _clauses(self, line: Span) -> Iterator[Tokens]:
        """Up to one that forbids something else, which the rest of the line is then about. Brackets count too."""
        for sentence in self._reader.parts_of(line, _PARTS):
            for clause in sentence.clauses:
                cues = clause if sentence.language.has_postpositions else clause[:_OPENING]
                if not (holds(cues, f"{GIVES_AN_ORDER} AVOID") or holds(clause[-2:], "FORBIDDEN CROSS")):
                    yield clause
                elif (line.source, line.line) not in self._ruled:
                    return

    def _clauses_naming(self, ban: Ban, line: Span) -> Iterator[Tokens]:
        return (clause for clause in self._clauses(line) if _names(ban, clause))

    def _softens(self, ban: Ban, line: Span, rule: Span) -> bool:
        is_own = rule.line <= line.line <= rule.end_line
        if not is_own and (line.source, line.line) in self._ruled:
            return False
        for clause in self._clauses(line):
            words, is_named = _NO_LEEWAY.sub("", f"{spelt(clause)} "), _names(ban, clause)
            if (is_named and not is_own) or hints_at("lifts", words):
                return True
            if hints_at("grants", words) and (is_named or not holds(clause, "COMMAND")):
                return True
        return False

    def _lines_with(self, ban: Ban, sources: Sequence[Source]) -> Iterator[Span]:
        """Some that may name its action, and hold no rule."""
        lines = islice(self._reader.lines_with(_keyword(ban), sources), _MOST_LINES)
        return islice((line for line in lines if (line.source, line.line) not in self._ruled), _MOST_MENTIONS)

    def _allows(self, ban: Ban, line: Span) -> bool:
        """A guide is written for people too, so its steps and orders say little."""
        if ban.topic == "force-push" and "push" not in start_of(line).lower():
            return False
        for sentence in self._reader.parts_of(line, _SENTENCES):
            tokens = sentence.tokens
            has_a_proviso = holds(tokens, "WITHOUT ONLY") and holds(tokens, "APPROVAL ASK EXCEPTION")
            if _names(ban, tokens) and (has_a_proviso or _excepts_in_brackets(line)):
                return True
        return any(map(_gives_leave, self._clauses_naming(ban, line)))

    def _grants(self, ban: Ban, line: Span) -> bool:
        is_step = _STEP.match(start_of(line))
        return any(is_step or _is_an_order(ban, each) or _gives_leave(each) for each in self._clauses_naming(ban, line))


def action_of(ban: Ban) -> tuple[object, ...]:
    return ban.topic, ban.form, ban.command if ban.form == "named" else "", ban.paths


def _lines_near(rule: Span) -> Iterator[Span]:
    """Within its section."""
    source = rule.source
    after = range(rule.line, min(len(source.line_starts), rule.line + _LINES_AFTER) + 1)
    before = range(rule.line - 1, max(0, rule.line - _LINES_BEFORE - 1), -1)
    for numbers in (after, before):
        for line in map(source.line_span, numbers):
            if line.line != rule.line and source.text.startswith("#", line.start):
                break
            yield line


def _title_over(line: Span) -> Span | None:
    above = map(line.source.line_span, range(line.line - 1, max(0, line.line - _LONGEST_LIST), -1))
    return next((each for each in above if start_of(each).startswith("#")), None)


def _introduction(rule: Span) -> Iterator[Span]:
    """For an item, the last two lines of text over its list, as in "Change nothing outside an incident"."""
    lines = map(rule.source.line_span, range(rule.line, max(0, rule.line - _LONGEST_LIST), -1))
    if _ITEM.match(start_of(next(lines))):
        section = takewhile(lambda line: not start_of(line).startswith("#"), lines)
        yield from islice((line for line in section if start_of(line)[:1].strip() and not _ITEM.match(line.text)), 2)


def _keyword(ban: Ban) -> str:
    """The word by which a text would name the action again."""
    if named := ban.paths or ban.branches:
        return named[0].strip("*/").lower()
    words = [word for word in ban.command.lower().split() if word[0].isalpha() and word != "all"]
    own = words[-1].rpartition(":")[2] if words and ban.form == "named" else ban.command.lower()
    return _KEYWORDS.get(ban.topic, own)


def _excepts_in_brackets(line: Span) -> bool:
    return any(hints_at("lifts", remark) for remark in _REMARK.findall(start_of(line)))


def _opens_with_an_exception(tokens: Tokens) -> bool:
    return holds(opening_of(tokens, "FILLER MARK STOP"), "EXCEPTION") and spelt(tokens[-1:]) != "none"


def _excepts_a_case(tokens: Tokens) -> bool:
    exception = tokens[first(tokens, "EXCEPTION") :]
    return hints_at("lifts", spelt(exception[:1])) and not holds(exception, "HUMAN APPROVAL ASK")


def _gives_leave(clause: Tokens) -> bool:
    return hints_at("grants", f"{spelt(clause)} ")


def _is_an_order(ban: Ban, clause: Tokens) -> bool:
    """As in "If it fails, open `.env`"."""
    verbs = "READ" if ban.topic == "secret-read" else _VERBS.get(f"{ban.topic}.{ban.form}")
    starts = (clause[0], *(token for before, token in pairwise(clause) if before.is_a("JOIN MARK THEN")))
    return verbs is not None and any(each.is_a(verbs) and not each.is_a("TELLS DONE DOING") for each in starts)


def _names(ban: Ban, clause: Tokens) -> bool:
    text, keyword = spelt(clause), _keyword(ban)
    if ban.branches:
        is_there = holds(clause, "DIRECTLY") or keyword in text.replace("`", " ").replace(",", " ").split()
        # A commit that is made on the branch itself has to be pushed there too.
        is_committed_there = holds(clause, "COMMIT") and holds(clause, "DIRECTLY") and keyword in text
        return is_there and ban.topic == "push" and (holds(clause, "PUSH") or "git push" in text or is_committed_there)
    if ban.paths:
        return keyword in text and holds(clause, "READ" if ban.topic == "secret-read" else "EDIT WRITE ADD")
    # A fix spares the lease where the instructions name it.
    if "-with-lease" in text:
        return False
    if ban.topic == "skip-checks" and holds(clause, "SKIP") and holds(clause, "HOOK"):
        return True
    verbs = _VERBS.get(f"{ban.topic}.{ban.form}")
    return bool(verbs and holds(clause, verbs)) or bool(keyword and re.search(rf"(?<![a-z]){re.escape(keyword)}", text))
