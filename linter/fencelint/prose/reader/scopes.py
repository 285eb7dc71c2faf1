"""The words that a prohibition governs, and the verbs among them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from fencelint.prose.reader.frames import Frame, Match
from fencelint.prose.reader.language import Language
from fencelint.prose.reader.tokens import Token, Tokens, first, holds, opening_of, past, types, types_in

# Words that add nothing to an action: a scope with no others needs its object from elsewhere.
EMPTY_WORDS = "FILLER JOIN MARK STOP PRONOUN POINTER GENERIC PREP DIRECTLY UNASKED LIGHT AGENT HUMAN FILE EXAMPLE TITLE"
_NO_OBJECT = f"{EMPTY_WORDS} VERB PLACE APPROVAL ASK WITHOUT NEED BEFORE IF BE"
_ENDS_ORDER = "WITHOUT IF BEFORE ONLY NEVER NOT AVOID MUST_NOT PURPOSE NO_RULE"
_BEFORE_VERB = "FILLER DIRECTLY UNASKED AGENT"
_MODIFIERS = "DEPENDENCY INSTALL DEPLOY DATABASE NETWORK INFRASTRUCTURE"
_MAX_VERBS = 12
_OPENING = 3


class Scope(NamedTuple):
    tokens: Tokens
    frame: Frame
    kind: str
    is_verb_first: bool
    """If not, a verb may stand anywhere, and its object on either side."""
    clause: Tokens
    before: Tokens = ()
    """What precedes it in its clause, where a pronoun may point."""
    is_sure: bool = True
    is_item: bool = False

    @property
    def is_open(self) -> bool:
        """Whether it names nothing to act on."""
        return past(self.tokens, _NO_OBJECT) == len(self.tokens)

    @property
    def lacks_object(self) -> bool:
        """Whether only a place follows the verb, as in "never hardcoded in templates"."""
        rest = self.tokens[past(self.tokens, "VERB JOIN FILLER DIRECTLY PRONOUN") :]
        return bool(self.verbs) and holds(rest[:1], "PREP")

    @property
    def verbs(self) -> Tokens:
        return tuple(token for token in self.tokens if token.is_a("VERB") and not token.is_a("LIGHT GENERIC"))


def asks(tokens: Tokens) -> bool:
    """Whether some words leave room for a person's consent."""
    if holds(tokens, "UNBIDDEN") or holds(tokens[first(tokens, "WITHOUT") :][:5], "HUMAN"):
        return True
    return holds(tokens, "APPROVAL ASK") and holds(tokens, "WITHOUT BEFORE ONLY NEED")


def waives_approval(clause: Tokens) -> bool:
    """As in "don't stop to ask", "no confirmation needed" and "approval is not required"."""
    at = first(clause, "APPROVAL")
    after = clause[past(clause, "APPROVAL BE", at) :]
    is_needless = holds(after[:1], "NOT") and holds(after[1:2], "NEED")
    if is_needless or (holds(opening_of(clause[:at][::-1], "HUMAN WORD GENERIC"), "NO") and holds(after[:1], "NEED")):
        return True
    denied = clause[first(clause, "NEVER NOT MUST_NOT") + 1 :]
    denied = denied[past(denied, "KILL JOIN TO") :] if holds(denied[:1], "KILL") else denied
    return holds(opening_of(denied, "THEN TO"), "ASK") or (holds(denied[:1], "GET") and holds(denied[:4], "APPROVAL"))


def allows_only_adding(clause: Tokens) -> bool:
    return holds(clause, "ONLY") and holds(clause, "ADD")


def scopes(clause: Tokens, language: Language) -> Iterator[Scope]:
    present = types_in(clause)
    for frame in language.frames:
        if frame.cue.isdisjoint(present) or not frame.may_fit(present):
            continue
        for match in frame.matches(clause):
            if scope := _scope(clause, frame, match):
                yield scope


def _scope(clause: Tokens, frame: Frame, match: Match) -> Scope | None:
    slots = match.slots
    tokens = slots.get("order", ()) + slots.get("verb", ())
    is_verb_first = "phrase" not in slots
    # After an order's verb, such a word only ends it.
    if holds(clause[: match.start + _OPENING] if "order" in slots else clause, "NO_RULE"):
        return None
    if slots.get("order") and holds(opening_of(tokens, _BEFORE_VERB), "TELLS DONE"):
        return None
    is_about_asking = frame.kind == "ask" or (holds(tokens[:1], "ASK") and past(tokens, "ASK STOP") == len(tokens))
    if is_about_asking and waives_approval(clause):
        return None
    tokens = _before_the_alternative(tokens[: first(tokens, _ENDS_ORDER)])
    if frame.verb:
        verb, *things = frame.verb.split()
        implied = (Token("", types(thing)) for thing in things)
        tokens = (Token(f"{verb.lower()} ", types(f"VERB {verb}")), *implied, *tokens)
    if "object" in slots:
        end = past(tokens, "VERB JOIN FILLER DIRECTLY")
        tokens = tokens[:end] + _subject_of(slots["object"]) + tokens[end:]
    tokens += slots.get("phrase", ())
    before = clause[: match.start]
    # In "push only when asked and never force-push", the condition belongs to the first half.
    if "order" in slots and holds(before, "ONLY") and holds(before[-1:], "JOIN"):
        clause = clause[match.start :]
    kind = "ask" if frame.kind == "ask" or asks(clause) else "never"
    # A word that may mean "verify" as well as "ask" needs a person beside it.
    is_sure = frame.is_sure and (holds(clause, "HUMAN") or not holds(clause, "CHECKING"))
    return Scope(tokens, frame, kind, is_verb_first, clause, before, is_sure)


def _before_the_alternative(tokens: Tokens) -> Tokens:
    """In "don't merge it, open an issue instead", what follows the last comma is no ban."""
    if not any(token.is_a("STOP") and token.is_a("INSTEAD") and token.text[0] != "," for token in tokens[-1:]):
        return tokens
    commas = [at for at, token in enumerate(tokens[:-1]) if token.text[:1] == "," and tokens[at + 1].is_a("VERB")]
    is_a_list = commas and holds(tokens[commas[-1] + 1 :], "JOIN")
    return tokens[: commas[-1]] if commas and not is_a_list else tokens


def _subject_of(tokens: Tokens) -> Tokens:
    """In "`ui/` holds the widgets and must not be changed", only the path is what must not be changed."""
    end = past(tokens, "FILLER MARK PATH FILE")
    is_described = holds(tokens[:end], "PATH") and holds(tokens[end : end + 1], "TELLS BE")
    return tokens[:end] if is_described and holds(tokens[-1:], "JOIN") else tokens


class Deed(NamedTuple):
    """One verb of a scope with what it acts on."""

    verb: Token | None
    objects: Tokens
    rest: Tokens
    """The objects, and the places and means that go with them."""


def deeds(scope: Scope, language: Language) -> list[Deed]:
    tokens = _with_force_as_a_verb(_heads_of(scope.tokens))
    if scope.is_verb_first:
        return list(_in_order(tokens))[:_MAX_VERBS]
    found = _in_any_order(tokens, language.has_postpositions)
    if language.has_postpositions and scope.frame.kind == "never":
        # The verb comes last, so one that other words follow belongs to another phrase.
        backwards = tokens[::-1]
        closing = backwards[: first(backwards, "WORD", past(backwards, "WORD") if scope.is_item else 0)]
        if scope.is_item:
            closing += tuple(token for token, after in pairwise(tokens) if after.text.startswith((",", "、")))
        return [deed for deed in found if closing and (deed.verb is None or deed.verb in closing)]
    return found


def _in_any_order(tokens: Tokens, has_postpositions: bool = False) -> list[Deed]:
    objects = _without_places(tokens, has_postpositions)
    # In "edit applied migrations", the second verb only says which.
    saying_which = [after for one, after in pairwise(tokens) if one.is_a("EDIT DELETE") and after.is_a("EXISTING DONE")]
    skipped = () if has_postpositions else saying_which[:_MAX_VERBS]
    verbs = [token for token in tokens if token.is_a("VERB") and token not in skipped][:_MAX_VERBS]
    return [Deed(verb, tuple(each for each in objects if each is not verb), tokens) for verb in (*verbs, None)]


def _without_places(tokens: Tokens, has_postpositions: bool) -> Tokens:
    """In "no network calls in `models/`", the folder is where the rule holds, and not what it protects."""
    kept: list[Token] = []
    is_place = False
    for token in reversed(tokens) if has_postpositions else tokens:
        is_place = token.is_a("WHERE") or (is_place and token.is_a("PATH JOIN FILLER"))
        if not (is_place and token.is_a("PATH") and holds(tokens, "WORD CODE_WORD NETWORK CALL")):
            kept.append(token)
    return tuple(reversed(kept) if has_postpositions else kept)


def _in_order(tokens: Tokens) -> Iterator[Deed]:
    """A verb stands at the front or after a joiner, and verbs in a row share the object after the last."""
    start = past(tokens, _BEFORE_VERB)
    if holds(tokens[start : start + 1], "COMMAND"):
        yield Deed(None, tokens[start : first(tokens, "PREP", start)], tokens)
    for at in _heads(tokens):
        verb, rest = tokens[at], tokens[_after_verbs(tokens, at) :]
        objects = rest[: first(rest, "PREP WHICH EXCEPT", past(rest, "FILLER DIRECTLY TO WHERE"))]
        if objects and objects[0].text.startswith(",") and holds(objects[1:2], "WORD"):
            objects = ()  # What follows is a remark: "Never push, whatever happens".
        yield Deed(verb, objects, rest)
        # "Make schema changes" has its action in the object, and "use deleted branches" has none.
        if verb.is_a("LIGHT"):
            for deed in (each for each in _in_any_order(objects) if not _is_adjective(each.verb)):
                yield deed._replace(
                    objects=deed.objects or (rest[len(objects) :] if deed.verb and deed.verb.is_a("EDIT") else ()),
                    rest=rest,
                )


def _is_adjective(verb: Token | None) -> bool:
    return verb is not None and verb.is_a("DONE") and not verb.is_a("HARDCODE")


def _heads_of(tokens: Tokens) -> Tokens:
    """In "library code" and "deployment scripts", the first word only says which."""
    following = (*tokens[1:], None)
    return tuple(
        token._replace(types=types("WORD"))
        if after and token.is_a(_MODIFIERS) and after.is_a("CODEBASE CONFIGURATION")
        else token
        for token, after in zip(tokens, following, strict=False)
    )


def _with_force_as_a_verb(tokens: Tokens) -> Tokens:
    """In "push/rebase/force", the last is one more action, and does not say how the push is made."""
    is_listed = holds(tokens[-3:-2], "VERB") and holds(tokens[-2:-1], "JOIN") and holds(tokens[-1:], "FORCE")
    if is_listed and holds(tokens[:1], "PUSH") and not tokens[-1].value:
        return (*tokens[:-1], tokens[-1]._replace(types=types("VERB FORCE_PUSH")))
    return tokens


def _heads(tokens: Tokens) -> Iterator[int]:
    is_in_place = False
    for start, token in enumerate((None, *tokens[:-1])):
        is_in_place = is_in_place or (token is not None and token.is_a("PREP WHICH"))
        if token is None or token.is_a("JOIN"):
            at = past(tokens, _BEFORE_VERB, start)
            # In "in comments, commits or logs", the word "commits" is one more place.
            is_noun = is_in_place and (holds(tokens[at : at + 1], "TELLS PLACE") or at + 1 >= len(tokens))
            if holds(tokens[at : at + 1], "VERB" if token else "VERB WORD") and not is_noun:
                yield at


def _after_verbs(tokens: Tokens, at: int) -> int:
    end = at + 1
    while holds(tokens[end : end + 1], "JOIN") and not tokens[end].is_a("BRACKET"):
        following = past(tokens, "JOIN FILLER", end)
        word = tokens[following : following + 1]
        # An unknown word is a verb if the list goes on after it, or if "or" and not a comma stands before it.
        is_after_comma = tokens[following - 1].text.startswith(",")
        is_listed = holds(tokens[following + 1 : following + 2], "JOIN") or not is_after_comma
        if not (holds(word, "VERB") or (holds(word, "WORD") and is_listed)):
            break
        end = following + 1
    return end
