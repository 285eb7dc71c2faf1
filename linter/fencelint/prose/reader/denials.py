"""Whether a deny entry is all that a ban can mean. It has to be shown: a wrong one stops work, and nobody is asked."""

from collections.abc import Iterator
from itertools import pairwise

from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.hints import any_is, hints_at
from fencelint.prose.reader.scopes import EMPTY_WORDS, Scope
from fencelint.prose.reader.tokens import GIVES_AN_ORDER, Tokens, first, holds, opening_of, past, spelt, unknown_words

ALWAYS_MEANT = ("force-push", "skip-checks", "secret-commit", "secret-read")
"""Nobody allows these on one occasion and forbids them on another."""
_WITH_MANY_USES = ("commit", "push", "git-discard", "delete-files", "network", "privilege", "outreach")
_OF_ANY_BAN = (
    f"{EMPTY_WORDS} NEVER MUST_NOT NO NOT NOBODY FORBIDDEN UNTOUCHABLE CROSS AWAY ALONE KEEP VERB BE MODAL THEN"
    " SEVERITY GIT BRACKET COMMAND PULL_REQUEST CHANGES"
)
_NARROWING = "QUALITY EXISTING NEW OTHERS PRODUCTION TEST"
_LEAVES_ROOM = "ASK WITHOUT EXCEPTION EXCEPT"


def doubt_of_denying(ban: Ban, scope: Scope, candidate: Candidate) -> str:
    if any(_leaves_room(tokens) for tokens in _around(candidate)) or unknown_words(candidate.label):
        return "the text around the rule may leave room for it"
    if ban.topic == "force-push" and not ban.branches and _speaks_of_a_branch(candidate):
        return "the rule may be about one branch only"
    if not (scope.is_item or holds(scope.clause, GIVES_AN_ORDER) or _opens_with_no(ban, scope, candidate)):
        return "the sentence may only say how things are"
    if any(_narrows(aside, ban) for aside in candidate.asides):
        return "a remark in brackets may narrow the rule"
    block = candidate.block
    if ban.branches and any_is("of_another_repository", (block.lead_in, block.heading)):
        return "the rule may be about another repository"
    if not ban.branches and (any_is("of_a_task", (block.lead_in, block.heading)) or any_is("of_roles", block.headings)):
        return "the rule may hold for one stage or kind of work only"
    if _may_be_about_code(ban, candidate):
        return "the rule may be about what the project's code does"
    if hints_at("soft", spelt(scope.clause) if ban.topic in ALWAYS_MEANT else candidate.text):
        return "the rule may mean only some of what an entry would stop"
    if ban.topic == "secret-read" and (any_is("of_tests", (block.heading,)) or candidate.is_for_some_files):
        return "the rule may be about what the project's code does"
    if ban.command and ban.topic in ("production", "database") and holds(candidate.remarks[0], "PRODUCTION"):
        return "the rule is about production, and an entry holds for every environment"
    if ban.topic in ALWAYS_MEANT:
        return "the rule may be about tags only" if ban.topic == "force-push" and holds(scope.tokens, "TAG") else ""
    if part := _excepted_part(ban, candidate):
        return f"the text around the rule names `{part}`, which an entry would stop too"
    if not _is_plain(ban, scope, candidate):
        return "the rule may mean only some of what an entry would stop"
    if has_many_uses(ban) and not candidate.is_said_in_general:
        return "the rule may be about the task that it stands with, and the command has many uses"
    return ""


def _around(candidate: Candidate) -> Iterator[Tokens]:
    """The words by which a ban may be left to approval, or given an exception."""
    yield from (*candidate.asides, *candidate.remarks, candidate.titles)
    yield tuple(token for token in candidate.sentence.tokens if token.is_a("WITHOUT EXCEPTION"))
    # The next item is mostly another rule, which may well ask for approval of something else.
    for tokens in candidate.neighbours:
        names_nothing = past(tokens, f"{EMPTY_WORDS} ASK APPROVAL NEED GET THEN IF WORD") == len(tokens)
        is_exception = holds(opening_of(tokens, "FILLER MARK"), "ONLY") and holds(tokens, "PRONOUN POINTER")
        yield tokens if names_nothing or is_exception else opening_of(tokens, "FILLER MARK ASK")


def _opens_with_no(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """ "No force pushes" is an order by itself. After other words, only one about a branch surely is."""
    is_first = scope.clause == candidate.sentence.clauses[0]
    return holds(opening_of(scope.clause, "FILLER MARK"), "NO") and (is_first or bool(ban.branches))


def _leaves_room(tokens: Tokens) -> bool:
    # A pull request needs approval however it is that the branch is protected.
    needs_approval = holds(tokens, "APPROVAL") and not holds(tokens, "PULL_REQUEST")
    return needs_approval or holds(tokens, _LEAVES_ROOM)


def _may_be_about_code(ban: Ban, candidate: Candidate) -> bool:
    """As in "never write to `data/` directly; use `Store`"."""
    tokens, block = candidate.sentence.tokens, candidate.block
    if ban.command and ban.topic not in ALWAYS_MEANT and any_is("of_scripts", (block.lead_in, block.heading)):
        return True
    return bool(ban.paths) and holds(tokens, "DIRECTLY") and holds(tokens, "NAME CODE_WORD")


def _excepted_part(ban: Ban, candidate: Candidate) -> str:
    folders = tuple(path.partition("*")[0] for path in ban.paths if path.endswith("/") or "/*" in path)
    near = (token for tokens in (candidate.sentence.tokens, *candidate.remarks) for token in tokens)
    paths = (token.value for token in near if token.is_a("PATH") and token.value not in ban.paths)
    return next((path for path in paths if path.startswith(folders)), "")


def _speaks_of_a_branch(candidate: Candidate) -> bool:
    own = (token for tokens in (candidate.sentence.tokens, *candidate.asides) for token in tokens)
    return holds(own, "BRANCH BRANCH_WORD") or candidate.is_about_a_branch


def _narrows(aside: Tokens, ban: Ban) -> bool:
    """Brackets may give examples of what is banned, or the way to do it instead."""
    if ban.topic in ALWAYS_MEANT or ban.branches:
        return holds(aside, "ALLOW ONLY") or any("with-lease" in token.value for token in aside)
    return past(aside, "FILLER JOIN MARK GENERATED EXAMPLE") < len(aside) and not holds(aside[:1], "USE RUN EXAMPLE")


def _is_plain(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """Whether its clause, and what leads into that, holds the ban and nothing else."""
    clause = scope.clause
    if holds(clause, _NARROWING) or _turns_to_the_alternative(clause):
        return False
    if ban.branches:
        return not holds(scope.tokens, "GENERATED SECRET PATH")
    if _has_a_preamble(scope, candidate) or holds(candidate.sentence.tokens, "ONLY"):
        return False
    if ban.paths:
        return _is_a_list_of_paths(clause)
    # As in "against them", or "`sudo` for `gem install`".
    if holds(clause[first(clause, "PREP", first(clause, "COMMAND")) :], "PRONOUN COMMAND"):
        return False
    things = "GENERATED OUTLET FILE" if ban.command else "GENERATED OUTLET"
    things += " PUSH" if ban.topic == "git-discard" else ""
    return past(clause, _OF_ANY_BAN) == len(clause) and not holds(clause, things)


def _has_a_preamble(scope: Scope, candidate: Candidate) -> bool:
    """Whether a label, the first cell of its row, or a clause that runs on into it says where or when it holds."""
    opening, *later = candidate.sentence.clauses
    is_later = scope.clause in later
    if is_later and opening[-1].text.startswith((",", "，", "、")) and not holds(opening, "PATH COMMAND"):
        return True
    label = opening if is_later and opening[-1].is_a("COLON") else candidate.subject
    return holds(label, f"{_NARROWING} BRANCH OCCASION IF")


def _is_a_list_of_paths(clause: Tokens) -> bool:
    """In "`lib/` 配下の `*.g.dart`", one path only says where the other lies."""
    listed = clause[: len(clause) - first(clause[::-1], "PATH")]
    return all(other.is_a("JOIN STOP") for one, other in pairwise(listed) if one.is_a("PATH"))


def _turns_to_the_alternative(clause: Tokens) -> bool:
    """As in "never edit `dist/`, edit `src/`": one more verb, with a thing of its own."""
    rest = clause[first(clause, "PATH COMMAND") + 1 :]
    verb = first(rest, "VERB")
    return holds(rest[:verb], "JOIN") and holds(rest[verb + 1 :], "PATH COMMAND")


def has_many_uses(ban: Ban) -> bool:
    if ban.branches:
        return False
    return ban.topic in _WITH_MANY_USES or (ban.topic == "publish" and ban.form in ("merge", "pull-request", "new-tag"))
