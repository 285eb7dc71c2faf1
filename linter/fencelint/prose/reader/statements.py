"""Reading one sentence, with what stands around it to supply a verb or an object that it leaves out."""

from fencelint.prose.reader.bans import Ban, bans_of
from fencelint.prose.reader.context import Context
from fencelint.prose.reader.frames import Frame
from fencelint.prose.reader.language import Language
from fencelint.prose.reader.parser import Sentence
from fencelint.prose.reader.scopes import EMPTY_WORDS, Scope, asks, scopes
from fencelint.prose.reader.tokens import GIVES_AN_ORDER, Token, Tokens, first, holds, opening_of, past, spelt, types
from fencelint.source.records import Record

_THINGS = "PATH SECRET KEY HOOK HARNESS MIGRATION MESSAGE OTHERS GENERATED GUARDED"
# With no object of their own, these verbs act on whatever was named just before: "`dist/`: never commit".
_TRANSITIVE = "COMMIT STAGE DELETE MERGE PUSH"
_TOUCH = Token("touch ", types("VERB EDIT"))
_FILES = "PATH FILE GENERATED GUARDED SECRET MIGRATION DATABASE SCHEMA PRODUCTION INFRASTRUCTURE"
_OF_GIT_WORK = f"{_FILES} COMMAND BRANCH BRANCH_WORD TAG PULL_REQUEST REMOTE PREP NEVER"
_ONLY_ASKING = "ASK APPROVAL NEED GET HUMAN FILLER MARK STOP THEN"
_LABEL_LENGTH = 4
_NO_FRAME = Frame("", "WORD", examples=())


class Reading(Record):
    scope: Scope
    bans: list[Ban]


def readings(sentence: Sentence, context: Context) -> list[Reading]:
    """At most one frame reads each clause: the first that finds a ban."""
    found: list[Reading] = []
    if _is_sample(sentence):
        return found
    for at, clause in enumerate(sentence.clauses):
        fitting: list[Reading] = []
        for scope in scopes(clause, sentence.language):
            if fitting and scope.frame is not fitting[0].scope.frame:
                break
            if _is_excused(sentence.clauses[max(0, at - 1) : at + 2]):
                scope = scope._replace(kind="ask")
            if reading := _completed(scope, sentence, at, context):
                fitting.append(reading)
        found += fitting
    return found


def loose_scope(tokens: Tokens, kind: str) -> Scope:
    return Scope(tokens, _NO_FRAME, kind, is_verb_first=False, clause=tokens, is_sure=False)


def loose_readings(sentence: Sentence) -> list[Reading]:
    """The actions that each clause names, in any order and whatever it says of them."""
    loose = (loose_scope(clause, "ask") for clause in sentence.clauses)
    return [reading for scope in loose if (reading := _read(scope, sentence.language))]


def _is_sample(sentence: Sentence) -> bool:
    opening = sentence.clauses[0][:3] if sentence.clauses else ()
    return holds(opening[:2], "SAMPLE") and holds(opening, "COLON")


def _is_excused(neighbours: list[Tokens]) -> bool:
    """Whether a clause nearby is only an exception, such as "unless I ask" or "ask first"."""
    return any(_is_exception(clause) and not holds(clause, "NEVER") for clause in neighbours)


def _is_exception(clause: Tokens) -> bool:
    if holds(clause, "ASK APPROVAL") and past(clause, _ONLY_ASKING) == len(clause):
        return True
    # "Only through an approved pull request" is the other way, and no exception.
    if holds(clause[first(clause, "APPROVAL") :][:2], "PULL_REQUEST"):
        return False
    return asks(clause) and holds((*clause[:2], *clause[-3:]), "WITHOUT ONLY")


def _read(scope: Scope, language: Language) -> Reading | None:
    bans = bans_of(scope, language)
    return Reading(scope, bans) if bans else None


def _completed(scope: Scope, sentence: Sentence, at: int, context: Context) -> Reading | None:
    language, clauses = sentence
    if context.listed and not scope.frame.verb and (reading := _read(_with_object(scope, context.listed), language)):
        return reading
    if "SAME" in scope.frame.cue:
        earlier = context.earlier[0]
        is_rule = holds(earlier, "NEVER MUST_NOT FORBIDDEN") or asks(earlier)
        return _read(scope._replace(kind="ask" if asks(earlier) else "never"), language) if is_rule else None
    nearby = [each for each in (scope.before, *reversed(clauses[:at]), context.subject) if each]
    if not scope.is_open:
        if reading := _read(scope, language):
            return reading
        after = clauses[at + 1] if clauses[at + 1 :] and holds(scope.clause[-1:], "COLON") else ()
        if holds(after[:1], "PATH") and holds(scope.tokens, "FILE"):
            return _read(_with_object(scope, after)._replace(is_sure=False), language)
        secrets = tuple(token for each in nearby[:2] for token in each if token.is_a("SECRET"))
        if secrets and scope.lacks_object:
            return _read(_with_object(scope, secrets), language)
        return _of_earlier_secrets(scope, secrets, context, language)
    titled = scope._replace(before=nearby[0] if nearby else ())
    if scope.clause[-1].is_a("COLON") and (listed := item_reading(titled, Sentence(language, clauses[at + 1 :]))):
        return listed
    if not scope.verbs and not holds(scope.tokens, "PLACE PRONOUN"):
        # A verdict by itself, as in "`git push`: forbidden".
        named = next((each for each in nearby if past(each, EMPTY_WORDS) < len(each)), ())
        is_verdict = scope.frame.cue.isdisjoint(types("NO NOT AVOID CROSS")) and not holds(scope.tokens, "PREP")
        return item_reading(scope, Sentence(language, [named])) if named and is_verdict else None
    antecedents = [each for each in (*nearby, *context.earlier) if _referents(each)][:2]
    for words in antecedents:
        is_pointed_at = _is_pointed_at(words, scope, is_nearest=words == (*nearby, *context.earlier)[0])
        completed = _with_object(scope, _referents(words))._replace(is_sure=scope.is_sure and is_pointed_at)
        if reading := _read(completed, language):
            return reading
    labels = [each for each in nearby if len(each) <= _LABEL_LENGTH]
    is_taken = antecedents or holds(scope.tokens, "PRONOUN") or any(holds(each, "NAME SEVERITY") for each in labels)
    if is_taken and scope.kind != "ask" and all(verb.is_a(_TRANSITIVE) for verb in scope.verbs):
        return None
    if reading := _read(scope, language):
        return reading
    following = context.following[past(context.following, "FILLER POINTER FILE EXAMPLE STOP") :]
    if holds(following[:1], "PATH") and holds(scope.tokens, "POINTER FILE"):
        return _read(_with_object(scope, _referents(following))._replace(is_sure=False), language)
    return None


def _of_earlier_secrets(scope: Scope, nearby: Tokens, context: Context, language: Language) -> Reading | None:
    """After a sentence on secrets, an order that names only places is about them: "Not in logs or commits"."""
    if past(scope.tokens, f"{EMPTY_WORDS} VERB PLACE PULL_REQUEST AWAY REAL") < len(scope.tokens):
        return None
    secret = next((token for token in (*nearby, *context.earlier[0]) if token.is_a("SECRET")), None)
    if secret is None:
        return None
    completed = _with_object(scope, (secret._replace(text=f"{secret.text} "),))
    return _read(completed._replace(is_sure=False), language)


def _is_pointed_at(words: Tokens, scope: Scope, *, is_nearest: bool) -> bool:
    """Whether some words leave no doubt about which thing a later verb acts on."""
    start = past(words, "FILLER MARK")
    is_subject = holds(words[start : start + 1], _THINGS)
    if not holds(words, "PATH"):
        return is_subject or holds(scope.tokens, "PRONOUN")
    if is_subject:
        return is_nearest and not holds(words[past(words, f"{_THINGS} JOIN MARK", start) :], "PATH COMMAND")
    return is_nearest and holds(scope.tokens, "PRONOUN") and len(_referents(words)) == 1 and not holds(words, "NAME")


def _with_object(scope: Scope, things: Tokens) -> Scope:
    end = past(scope.tokens, "VERB JOIN FILLER DIRECTLY")
    return scope._replace(tokens=scope.tokens[:end] + things + scope.tokens[end:])


def _referents(earlier: Tokens) -> Tokens:
    """What "it" can stand for. Of several paths, that is what is generated, and not what it is generated from."""
    made: list[Token] = []
    others: list[Token] = []
    role = ""
    for at, token in enumerate(earlier):
        if token.is_a(_THINGS):
            is_source = role == "SOURCE" or holds(earlier[at + 1 : at + 2], "IS_SOURCE")
            if not (token.is_a("PATH") and (is_source or earlier[0].is_a("IF"))):
                (made if role == "OUTPUT" else others).append(token._replace(text=f"{token.text} "))
        elif not token.is_a("FILLER JOIN") or token.is_a("OUTPUT"):
            role = "SOURCE" if token.is_a("SOURCE EDIT RUN READ USE") else "OUTPUT" if token.is_a("OUTPUT") else ""
    return tuple(made or others)


def item_reading(lead: Scope, item: Sentence) -> Reading | None:
    """An item of a list under a prohibition. It is read from its start, and then after a label such as "Shell:"."""
    for at, clause in enumerate([] if _is_sample(item) else item.clauses[:2]):
        if (
            holds(clause, "ALLOW")
            or holds(clause[:3], "NO_RULE")
            or holds(opening_of(clause, "FILLER MARK"), "INSTEAD")
            or holds(opening_of(clause, "MARK"), "INSTEAD")
        ):
            return None
        if holds(clause[:1], "USE RUN") and spelt(clause[-1:]) == "instead":
            return None
        # A duty is sometimes listed among the bans.
        is_a_duty = holds(clause[-2:], "NEED") and not holds(clause, "JOIN") and not asks(clause)
        if is_a_duty and item.language.has_postpositions and lead.kind == "never":
            return None
        if holds(clause[:1], "WHICH") or (at and holds(clause[:1], "WORD")):
            return None
        kind = "ask" if lead.kind == "ask" or asks(clause) or _is_excused(item.clauses[at + 1 : at + 2]) else "never"
        tokens = clause[past(clause, "MARK") : first(clause, "WITHOUT IF NEVER NOT", 1)]
        if item.language.has_postpositions and asks(clause) and holds(clause[:-2], "WITHOUT"):
            tokens = clause[first(clause, "WITHOUT") + 1 :]  # The exception comes before the action.
        scope = lead._replace(kind=kind, clause=clause, tokens=tokens, is_verb_first=False, is_item=True)
        if reading := _item(scope, lead, item.language):
            return reading
        if at == 0 and not (clause[-1].is_a("COLON") and len(clause) <= _LABEL_LENGTH):
            break
    return None


def _example(command: Scope, lead: Scope, language: Language) -> Reading | None:
    """A command under a ban is an example of it, unless it is what may not be skipped, or the way to do it right."""
    if holds(lead.verbs, "SKIP"):
        return None
    reading = _read(command, language)
    if reading is None or lead.is_open:
        return reading
    topics = {ban.topic for ban in bans_of(lead, language)}
    is_related = any(ban.topic in topics for ban in reading.bans)
    return reading if is_related else _read(command._replace(is_sure=False), language)


def _item(scope: Scope, lead: Scope, language: Language) -> Reading | None:
    tokens = scope.tokens
    opening = opening_of(tokens, "FILLER")
    is_on_others = holds(lead.verbs, "EDIT") and not holds(tokens[: past(tokens, "FILLER") + 2], _FILES)
    if is_on_others or (lead.verbs and not lead.is_open and not holds(opening, "PATH COMMAND SECRET")):
        return None
    # "Never delete files" is whole by itself, so that only files can be its items, and no step of a procedure.
    if lead.verbs and holds(lead.tokens, "FILE") and not holds(tokens[: past(tokens, "FILLER") + 1], _FILES):
        return None
    # "Commit only when asked" is whole too. What stands under it explains, unless it is a thing.
    if lead.kind == "ask" and holds(lead.verbs, "COMMIT PUSH MERGE") and not holds(opening, _OF_GIT_WORK):
        return None
    if holds(opening, "PATH") and holds(tokens, "BE MODAL"):
        return None
    if lead.verbs:
        places = lead.tokens[first(lead.tokens, "PREP") :] if lead.is_verb_first else lead.tokens
        verbs = tuple(each for verb in lead.verbs for each in (verb, Token("", types("JOIN"))))[:-1]
        places = tuple(token for token in places if token.is_a("PREP PLACE"))
        worded = scope._replace(tokens=verbs + tokens + places, is_verb_first=True)
        return _read(worded, language) or (_example(scope, lead, language) if holds(opening, "COMMAND") else None)
    if holds(opening, "PATH") and past(tokens, "PATH JOIN FILLER STOP MARK FILE GENERATED") == len(tokens):
        is_sure = scope.is_sure and holds((*lead.before, *lead.clause), "FILE UNTOUCHABLE")
        if not is_sure and (lead.kind == "ask" or holds(tokens, "STOP")):
            return None
        # Under "These files must never be indexed", the verb that no list knows is what is banned.
        is_sure = is_sure and not holds(lead.clause[first(lead.clause, GIVES_AN_ORDER) :][:_LABEL_LENGTH], "WORD")
        return _read(scope._replace(tokens=(_TOUCH, *tokens), is_verb_first=True, is_sure=is_sure), language)
    # In "amending published commits", only the first word is the action.
    if holds(opening, "DOING") and (reading := _read(scope._replace(is_verb_first=True), language)):
        return reading
    return _read(scope, language)
