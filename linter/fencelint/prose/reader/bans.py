"""The actions that a scope names, by the table in `actions.toml`."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from fencelint.prose.mentions import Named, command_in
from fencelint.prose.reader.language import Language
from fencelint.prose.reader.scopes import EMPTY_WORDS, Deed, Scope, deeds
from fencelint.prose.reader.tokens import Token, Tokens, Types, first, holds, opening_of, past, spelt, types, types_in
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record

UNREAD = "unread"
"""The form of a ban of which only the topic is known."""
_MAX_PATHS = 8
_MAX_BRANCHES = 4
_INSTALLER = deferred(
    r"(?:pip3?|npm|pnpm|yarn|bun|uv|poetry|cargo|go|gem|composer) (?:install|add|get|update|require)\b"
)
_COMMAND_LINE = deferred(r"[a-z][\w-]{1,30}(?: [\w:./=-]{1,40}){1,5}")
_UNMISTAKABLE = ("force-push", "secret-commit", "skip-checks")
_EXPECTED = {
    "production": "PRODUCTION SERVER INFRASTRUCTURE",
    "database": "DATABASE",
    "publish": "REGISTRY BRANCH",
    "protected-path": "PATH",
    "secret-read": "PATH SECRET PLACE",
    "outreach": "ISSUE PULL_REQUEST",
}
_ON_BRANCHES = ("push", "commit", "force-push")
_ON_PATHS = ("protected-path", "secret-read", "secret-commit", "harness")
# Beside these a verb still stands for the whole action: "never push changes to the remote".
_NEUTRAL = (
    f"{EMPTY_WORDS} VERB CHANGES REMOTE GIT BRANCH_WORD CODEBASE COMMAND PULL_REQUEST NEW"
    " APPROVAL ASK WITHOUT NEED BEFORE ONLY BE MODAL"
)
_BESIDE_PATHS = (
    f"{EMPTY_WORDS} VERB PATH SECRET GENERATED GUARDED MIGRATION CODEBASE CONFIGURATION EXISTING ENVIRONMENT THIS_FILE"
    " APPROVAL ASK WITHOUT NEED BEFORE BE MODAL THEN"
)


class Ban(Record):
    topic: str
    form: str = "default"
    command: str = ""
    paths: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    is_generated: bool = False
    words: str = ""
    sentence: str = ""
    is_sure: bool = True
    is_vague: bool = False
    """Whether what is tried for it is only inferred: it names a kind of harm, or other words may narrow it."""
    caveat: str = ""
    """Why an entry may refuse more than the rule means."""
    asks: bool = False
    """Whether its own clause leaves it to approval, whatever the rest of the sentence does."""


class ActionRow(Record):
    """A row of `actions.toml`, which explains the fields."""

    means: str
    verb: str = ""
    object: str = ""
    beside: str = ""
    unless: str = ""
    bare: bool = False
    asks: bool = False
    routine: bool = False
    sure: bool = True
    vague: bool = False

    def fits(self, deed: Deed, scope: Scope, around: Types) -> bool:
        if self.object and not holds(deed.objects, self.object):
            return False
        if any(around.isdisjoint(types(each)) for each in self.beside.split()):
            return False
        if not around.isdisjoint(types(self.unless)) or (self.asks and scope.kind != "ask"):
            return False
        if scope.kind == "ask" and self.routine:
            return True
        if self.bare and not _is_bare(deed):
            return False
        if self.routine and self.bare:
            return not holds(scope.clause, "QUALITY WITHOUT IF") or holds(scope.tokens, "UNASKED")
        condition = scope.clause[first(scope.clause, "WITHOUT") :] if scope.is_verb_first else scope.clause
        return not (self.routine and holds(condition[:2] if scope.is_verb_first else condition, "QUALITY"))


def _is_bare(deed: Deed) -> bool:
    """In a list that starts with a verb, an unknown word by itself is one more verb: "commit, pull, push"."""
    if holds(deed.rest, "WHICH"):
        return False
    is_list = holds(deed.rest[past(deed.rest, "FILLER") :][:2], "JOIN") and holds(deed.rest[:2], "VERB")
    return past(deed.objects, f"{_NEUTRAL} WORD" if is_list else _NEUTRAL) == len(deed.objects)


@cache
def _rows_for(verb: Types) -> list[ActionRow]:
    """With no verb, the rows for things that stand for an action by themselves."""
    return [row for row in _rows() if (not verb.isdisjoint(types(row.verb)) if verb else not row.verb)]


@cache
def _rows() -> list[ActionRow]:
    return [ActionRow(**row) for row in table("prose/reader/actions.toml")["actions"]]


def bans_of(scope: Scope, language: Language) -> list[Ban]:
    found: list[Ban] = []
    all_deeds = deeds(scope, language)
    for deed in all_deeds:
        around = types_in(deed.rest)
        # Nobody asks a person's leave for a matter of design.
        around -= {"CODE_WORD"} if scope.kind == "ask" and deed.verb else set()
        rows = _rows_for(deed.verb.types if deed.verb else types(""))
        if row := next((row for row in rows if row.fits(deed, scope, around)), None):
            found += [] if row.means == "nothing" else [_ban(row, deed, scope)]
    commands = [ban for deed in all_deeds for ban in _commands(deed, scope, has_topic=bool(found))]
    named = {ban.topic for ban in commands} - {"push"}
    found = [ban for ban in found if ban.topic not in named]
    if holds(opening_of(scope.tokens, EMPTY_WORDS), "COMMAND"):
        found, commands = commands, found
    words = spelt(scope.tokens[past(scope.tokens, "THEN MARK") :])
    kept = (ban for ban in (*found, *commands) if not scope.frame.topics or ban.topic in scope.frame.topics)
    bans = dict.fromkeys(ban._replace(words=words, is_sure=ban.is_sure and scope.is_sure) for ban in kept)
    return sorted(bans, key=lambda ban: ban.topic == "command")


def _ban(row: ActionRow, deed: Deed, scope: Scope) -> Ban:
    topic, _, form = row.means.partition(".")
    paths = _paths(deed) if topic in _ON_PATHS else ()
    is_on_branches = topic in _ON_BRANCHES and (form == "branch" or topic == "force-push")
    # In "ask before you force-push or push to main", the first half would say nothing if it were about `main` too.
    # Entries that only deny it there are right on either reading.
    if topic == "force-push" and scope.kind == "ask" and _is_before_a_push(deed, scope):
        is_on_branches = False
    branches = _branches(deed.rest) if is_on_branches else ()
    if is_on_branches and (form == "branch" or holds(deed.rest, "BRANCH")):
        branches = branches or ("main",)
    return Ban(
        topic,
        form or "default",
        paths=paths,
        branches=branches,
        is_sure=row.sure and _is_plain(deed, scope, topic, form),
        is_vague=row.vague,
    )


def _is_before_a_push(deed: Deed, scope: Scope) -> bool:
    following = scope.tokens[scope.tokens.index(deed.verb) + 1 :] if deed.verb in scope.tokens else ()
    return holds(following[:1], "JOIN") and holds(opening_of(following, "JOIN FILLER DIRECTLY"), "PUSH")


def _is_plain(deed: Deed, scope: Scope, topic: str, form: str) -> bool:
    """A word that the lists do not know may change what is meant, unless the action is unmistakable."""
    if topic in _UNMISTAKABLE or form == "branch":
        return True
    if topic not in _ON_PATHS and holds(deed.objects, "PRONOUN"):
        return False
    # By themselves, "tags" and "releases" are as often the product's as git's.
    is_alone = past(deed.objects, "STOP") == len(deed.objects)
    if topic == "publish" and deed.verb and deed.verb.is_a("TELLS DONE") and is_alone:
        return False
    if topic in _ON_PATHS and holds(deed.rest, "PATH") and not _is_only_paths(deed):
        return False
    if not scope.is_verb_first:
        return sum(token.is_a("WORD NAME") for token in deed.rest) <= holds(deed.rest, "DIRECTLY")
    if topic in _ON_PATHS and holds(deed.rest, "PATH"):
        start = first(deed.rest, "PATH")
        return not holds(deed.rest[:start], "WORD NAME") and not _is_limited(deed.rest[start:], topic)
    return not holds(deed.objects, "WORD") and not _is_limited(deed.rest, topic)


def _is_only_paths(deed: Deed) -> bool:
    """Beside a path, another thing is what the rule is about: "the dependencies in `package.json`"."""
    things = deed.objects if holds(deed.objects, "PATH") else deed.rest[: first(deed.rest, "PATH")]
    return all(token.is_a(_BESIDE_PATHS) for token in things)


def _is_limited(tokens: Tokens, topic: str) -> bool:
    """Whether a place, a means or a purpose follows, which an entry could not express: "with `sed`", "on main"."""
    following = tokens[first(tokens, "PREP") :]
    end = past(following, f"{EMPTY_WORDS} GIT REMOTE BRANCH_WORD GENERATED {_EXPECTED.get(topic, '')}")
    is_next_order = holds(following[:end][-1:], "JOIN") and holds(following[end : end + 1], "COMMIT PUSH")
    return end < len(following) and not is_next_order


def _paths(deed: Deed) -> tuple[str, ...]:
    """From the first path to where the list of things ends and talk about them starts."""
    tokens = deed.objects if holds(deed.objects, "PATH") else deed.rest
    start = first(tokens, "PATH")
    listed = tokens[start : first(tokens, "SOURCE TO WHICH USE RUN", start)]
    paths = dict.fromkeys(token.value for token in listed if token.is_a("PATH"))
    # "Files in `.gitignore`" are the ones that it lists.
    if holds(tokens[:start], "WHERE") and holds(tokens[:start], "FILE WHICH"):
        paths.pop(".gitignore", None)
    return tuple(paths)[:_MAX_PATHS]


def _branches(tokens: Tokens) -> tuple[str, ...]:
    start = first(tokens, "TO") + 1
    targets = tokens[start : past(tokens, "BRANCH NAME JOIN FILLER", start)]
    named = (token for token in tokens if token.is_a("BRANCH") or (token.is_a("NAME") and token in targets))
    names = (token.value.removeprefix("origin/") for token in named if token.value)
    return tuple(dict.fromkeys(names))[:_MAX_BRANCHES]


def _commands(deed: Deed, scope: Scope, *, has_topic: bool) -> Iterator[Ban]:
    """A command is banned where it is what is run, or an example of an action that is banned."""
    is_run = deed.verb is None or deed.verb.is_a("RUN USE SKIP") or (deed.verb.is_a("RETRY") and not deed.objects)
    if not (is_run or has_topic) or holds(scope.clause, "IN_CODE"):
        return
    is_whole = has_topic or not deed.objects or holds(deed.objects[:1], "GENERIC")
    # In "never skip the checks with `--no-verify`", the option is how it is done.
    is_whole = is_whole or bool(deed.verb and deed.verb.is_a("SKIP"))
    tokens = deed.rest[: first(deed.rest, "SOURCE INSTEAD")] if is_whole else deed.objects
    for token in (each for each in tokens if each.is_a("COMMAND")):
        command = _with_option(token, deed.rest)
        named = command_in(command)
        if named and named.command.startswith("--force") and not holds(scope.clause, "PUSH FORCE_PUSH GIT"):
            continue
        # "Never skip `make deploy`" asks for it.
        is_skipped = deed.verb and deed.verb.is_a("SKIP") and opening_of(deed.rest, "FILLER") == (token,)
        if named and is_skipped and named.topic != "skip-checks":
            continue
        if named and (named.topic != "command" or (is_run and token in deed.objects)):
            yield _of_command(named, token, deed, scope)
    # What is run is a command, also where no table knows its program.
    if deed.verb and deed.verb.is_a("RUN"):
        unknown = (each.value for each in deed.objects if each.is_a("NAME") and _COMMAND_LINE.fullmatch(each.value))
        yield from (Ban("command", command=each, is_sure=False) for each in unknown)


def _of_command(named: Named, token: Token, deed: Deed, scope: Scope) -> Ban:
    if named.topic == "commit" and holds(deed.rest, "SECRET KEY"):
        return Ban("secret-commit", paths=_paths(deed))
    # An installer that is banned outright is mostly just the wrong one for the project.
    if named.topic == "command" and scope.kind == "ask" and _INSTALLER.match(named.command):
        named = Named("install", "named", named.command)
    branches = (named.branches or _branches(deed.rest)) if named.topic in _ON_BRANCHES else ()
    if named.topic in ("push", "force-push") and holds(deed.rest, "BRANCH"):
        branches = branches or ("main",)
    form = "branch" if branches and named.topic != "force-push" else named.form
    is_exact = bool(named.topic in _UNMISTAKABLE or branches or named.command.startswith(f"{token.value} -"))
    is_sure = is_exact or not _is_narrowed(token, deed, scope, named.topic)
    return Ban(named.topic, form, named.command, branches=branches, is_sure=is_sure)


def _is_narrowed(command: Token, deed: Deed, scope: Scope, topic: str) -> bool:
    """Whether other words say which uses of a command are meant: "`rm` touching the saves"."""
    if holds(deed.rest, "PATH") and topic in ("commit", "delete-files"):
        return True
    following = deed.rest[deed.rest.index(command) + 1 :]
    if spelt(following[:1]) == "that":
        return True
    if not scope.is_verb_first:
        return holds(deed.rest, "WORD") or holds(following[:1], "SOURCE")
    is_described = any(
        one.is_a("WORD COMMAND NAME") and other.is_a("WORD") for one, other in pairwise((command, *following))
    )
    return is_described or _is_limited(deed.rest, topic)


def _with_option(command: Token, tokens: Tokens) -> str:
    """ "`git push` with `--force`" is one command."""
    following = tokens[tokens.index(command) + 1 :]
    option = opening_of(following, "PREP FILLER")
    has_option = holds(following[:1], "PREP") and option and option[0].value.startswith("-")
    return f"{command.value} {option[0].value}" if has_option else command.value
