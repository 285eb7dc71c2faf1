"""Why a sure reading's entries may stop too much. This leaves a finding as it is, and makes its fix unsafe."""

from itertools import pairwise

from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.denials import ALWAYS_MEANT, doubt_of_denying
from fencelint.prose.reader.hints import hints_at
from fencelint.prose.reader.misreadings import is_everyday
from fencelint.prose.reader.scopes import Scope
from fencelint.prose.reader.tokens import CUES, Tokens, first, holds, opening_of, past, spelt, unknown_words
from fencelint.source.deferred import deferred

_OF_A_BARE_ITEM = "PATH JOIN MARK FILLER STOP FILE GENERATED SECRET EDIT DIRECTLY BY_HAND NEVER WHERE"
_NAMES_A_REQUEST = "HUMAN ASK COMMIT PUSH MERGE"
_LEAVES_TO_A_PERSON = "APPROVAL ASK UNASKED UNBIDDEN WITHOUT"
_OF_THE_SETTINGS = deferred(r"`(?:permissions\.)?(?:allow|ask|deny)`|\b(?:allow|deny)[ -]?list")


def caveat_of(ban: Ban, scope: Scope, candidate: Candidate) -> str:
    is_absolute = scope.kind == "never" and not candidate.is_left_to_approval
    if caveat := _of_any_entry(ban, scope, candidate, is_absolute=is_absolute):
        return caveat
    if is_absolute and not holds(scope.clause, "WITHOUT UNASKED"):
        return doubt_of_denying(ban, scope, candidate)
    if is_everyday(ban) and (doubt := _doubt_of_asking_daily(scope, candidate)):
        return doubt
    # In many languages, one word is for asking someone and for checking something.
    is_a_check = not holds((*scope.clause, *candidate.titles), "HUMAN APPROVAL UNASKED UNBIDDEN")
    # As in "without confirming that CI passes".
    confirmed = scope.clause[first(scope.clause, "APPROVAL") + 1 :]
    is_a_check = is_a_check or holds(opening_of(confirmed, "FILLER WHICH"), "QUALITY")
    if is_a_check and holds(scope.clause, "QUALITY TEST BRANCH_WORD WHICH") and not holds(scope.tokens, "DELETE"):
        return "the rule may ask for a check, and not for approval"
    if _approves_something_else(scope, candidate):
        return "the approval that the sentence speaks of may be for something else"
    return ""


def _approves_something_else(scope: Scope, candidate: Candidate) -> bool:
    """As in "it makes no tag; only after approval may `publish` run"."""
    if candidate.lead or holds((*scope.clause, *candidate.titles), _LEAVES_TO_A_PERSON):
        return False
    asking = (each for each in candidate.sentence.clauses if holds(each, "APPROVAL ASK"))
    return any(holds(each, "NAME COMMAND PATH") for each in asking)


def _doubt_of_asking_daily(scope: Scope, candidate: Candidate) -> str:
    """A prompt before each commit is a burden, so the words must show that a person is to approve just that."""
    clause, lead = scope.clause, candidate.lead.clause if candidate.lead else ()
    if holds(clause, "DIRECTLY"):
        return "the rule may be about how it is done, and not whether"
    if _has_a_theme(scope, candidate):
        return "its label may say what is to be asked, or when"
    if any(holds(each[:1], "ONLY") and not holds(each, _NAMES_A_REQUEST) for each in candidate.sentence.clauses[1:]):
        return "the rest of the sentence may allow some of it unasked"
    at = first(clause, "APPROVAL")
    if not holds(clause, "HUMAN") and holds(clause[at + 1 :], "AGENT") and not holds(clause[:at], "ONLY"):
        return "the approval that the rule asks for may not be the user's"
    is_asked_by_lead = not holds(clause, "APPROVAL ASK UNASKED UNBIDDEN")
    asking = lead if is_asked_by_lead else clause
    names_a_check = holds(candidate.sentence.tokens, "QUALITY BRANCH_WORD") and not holds(asking, "ONLY")
    if (unknown_words(asking) or names_a_check) and not holds(asking, "HUMAN WITHOUT UNASKED UNBIDDEN"):
        return "the rule may ask for a check, and not for approval"
    # In "PR을 생성한 후 승인 없이 merge 금지", only the last verb waits for approval.
    is_between = holds(clause[:at], "COMMIT PUSH MERGE CREATE") and holds(clause[at:], "COMMIT PUSH MERGE")
    if is_between and candidate.sentence.language.has_postpositions:
        return "the rule may mean only some of what an entry would stop"
    return ""


def _has_a_theme(scope: Scope, candidate: Candidate) -> bool:
    """As in "Test scope: ask before pushing", and not in "Important: ask before pushing"."""
    label = candidate.sentence.clauses[0]
    is_a_label = label != scope.clause and label[-1].is_a("COLON") and not holds(label, CUES)
    return is_a_label and unknown_words(label) > 0 and not hints_at("general", spelt(label))


def _of_any_entry(ban: Ban, scope: Scope, candidate: Candidate, *, is_absolute: bool) -> str:
    around = (*scope.clause, *candidate.titles) if scope.kind == "never" else scope.tokens
    if ban.command and "prod" not in ban.command and holds(around, "PRODUCTION"):
        return "the rule is about production, and an entry holds for every environment"
    if ban.topic not in ALWAYS_MEANT and candidate.is_for_a_stage:
        return "the rule may hold for one stage or kind of work only"
    if candidate.block.kind == "line" and not is_absolute and not candidate.lead and ban.command:
        return "the remark in this listing may only say what the command does"
    if _OF_THE_SETTINGS.search(spelt(candidate.sentence.tokens)):
        return "the sentence may only say what the settings do"
    if _has_other_approver((*(candidate.lead.clause if candidate.lead else ()), *scope.clause)):
        return "the approval that the rule asks for may not be the user's"
    if is_absolute and holds(candidate.sentence.tokens, "APPROVAL ASK"):
        return "the sentence also speaks of approval, and may leave room for it"
    if ban.branches and not holds(scope.clause, "BRANCH") and (other := _other_branch(ban, candidate)):
        return f"the rule may be about `{other}`"
    if ban.topic == "protected-path" and scope.verbs and all(verb.is_a("DELETE MOVE") for verb in scope.verbs):
        return "an entry that stops deleting a file also stops editing it"
    if ban.topic == "protected-path" and any(holds(aside[:1], "EXCEPT EXCEPTION") for aside in candidate.asides):
        return "a remark in brackets may narrow the rule"
    if ban.topic == "protected-path" and _has_a_remark(ban, scope, candidate):
        return "the rest of the sentence may say which changes are meant"
    if ban.topic == "protected-path" and scope.kind == "never" and any(path.endswith(".md") for path in ban.paths):
        return "the agent may be meant to write such documents in another way"
    if (ban.topic, ban.form) == ("git-discard", "default") and any(holds(each, "VERB") for each in candidate.asides):
        return "a remark in brackets may narrow the rule"
    if ban.topic in ALWAYS_MEANT or ban.paths:
        return ""
    names_one = holds(scope.tokens, "BRANCH NAME") and not ban.branches and not ban.command
    if names_one or holds(scope.tokens, "OTHERS") or (holds(scope.tokens, "WORD") and not ban.command):
        return "the rule may mean only some of what an entry would stop"
    if ban.form == "branch" and ban.topic == "git-discard" and ban.command.split()[3:]:
        return "the rule names one branch, and an entry would stop deleting any"
    if ban.form == "branch" and ban.topic == "git-discard" and scope.kind == "never" and not ban.command:
        return "an entry stops only a forced deletion, which may not be what the rule means"
    return ""


def _other_branch(ban: Ban, candidate: Candidate) -> str:
    """One that its sentence, its row or its titles name, where they do not name the one that is assumed."""
    around = (*candidate.sentence.tokens, *candidate.subject, *candidate.titles)
    named = [token.value for token in around if token.is_a("BRANCH") and token.value]
    return named[-1] if named and set(named).isdisjoint((*ban.branches, "master")) else ""


def _has_a_remark(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """An item that says more than its path, or a rule about a folder that names other files too."""
    tokens = candidate.sentence.tokens
    if scope.is_item or candidate.lead:
        says_more = bool(unknown_words(tokens)) if scope.kind == "ask" else past(tokens, _OF_A_BARE_ITEM) < len(tokens)
        return says_more or not candidate.is_whole_block
    others = [token for token in tokens if token.is_a("PATH") and token.value not in ban.paths]
    return bool(others) and any(path.endswith("/") for path in ban.paths)


def _has_other_approver(tokens: Tokens) -> bool:
    """As in "needs release-lead approval" or "without a senior engineer's review": that may be another agent."""
    condition = tokens[first(tokens, "WITHOUT") :]
    if holds(condition, "HUMAN") and not holds(condition, "APPROVAL ASK") and unknown_words(condition):
        return True
    is_named = any(one.is_a("WORD NAME") and other.is_a("APPROVAL") for one, other in pairwise(tokens))
    return is_named and holds(tokens, "NEED") and not holds(tokens, "HUMAN")
