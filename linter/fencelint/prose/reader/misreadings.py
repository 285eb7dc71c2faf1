"""Signs that a frame has read less than a sentence says, or something else."""

from itertools import pairwise

from fencelint.prose.mentions import BRANCHES, command_in, is_an_extension
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.denials import ALWAYS_MEANT, has_many_uses
from fencelint.prose.reader.hints import any_is, hints_at
from fencelint.prose.reader.scopes import Scope, allows_only_adding
from fencelint.prose.reader.tokens import GIVES_AN_ORDER, Tokens, first, holds, opening_of, unknown_words
from fencelint.source.deferred import deferred

_MOST_UNKNOWN_WORDS = 3
_ROLE = deferred(r"(?!Never|Docker|Remember|Reminder|Danger)[A-Z][a-z]{2,20}(?:er|or|ist| [Aa]gent)[:：]")
_MODULE = deferred(r"\.(?:py|[jt]sx?|go|rs|rb)$")
_DOCUMENT = deferred(r"[^*]+\.md")
_SUFFIX = deferred(r"\.(?!env$|git$|aws$|ssh$)\w{1,3}")
# Most projects do these every day, so that a misread ban on one stops all work.
_EVERYDAY = ("commit.default", "commit.stage", "push.default", "publish.merge", "publish.pull-request")
_REMOTES = frozenset(("origin", "upstream"))
_OF_A_RELEASE = "REGISTRY VERSION DEPENDENCY TAG"


def is_whole(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """A subcommand whose tool is named nowhere cannot be tried, and `.esp` may be a file or a kind of file."""
    if _may_describe(scope, candidate) or _may_be_about_something_else(ban, scope, candidate):
        return False
    named = command_in(ban.command) if ban.command else None
    if (named and not named.has_program) or _may_name_a_kind_of_file(ban, scope):
        return False
    # Under "Never push commits that:", an item says which ones are meant.
    if scope.is_item and candidate.lead and candidate.lead.verbs and holds(candidate.lead.clause[-2:], "WHICH"):
        return False
    # Under "Don't", "wait for me to merge" may leave the merge to the agent.
    is_denied = candidate.lead and candidate.lead.kind == "never" and holds(candidate.lead.clause, "NEVER")
    if is_denied and not scope.is_item and holds(candidate.sentence.tokens[:1], "ASK GET"):
        return False
    # Under "Secrets must not be written to:", a folder is no more than a place where they may not go.
    if ban.topic == "protected-path" and candidate.lead and holds(candidate.lead.clause, "SECRET"):
        return holds(scope.clause, "SECRET")
    # "Reviewer: do not edit `src/`" binds one of several agents, and a question is a check to make.
    if _ROLE.match(candidate.text) or candidate.text.rstrip('"”').endswith(("?", "？")):
        return False
    # What the sentence names is what it means, and not the usual command for such a harm.
    if ban.is_vague and not ban.paths and holds(scope.tokens, "COMMAND NAME"):
        return False
    if is_everyday(ban) and not _is_plainly_everyday(ban, scope, candidate):
        return False
    if ban.topic == "git-discard" and ban.form != "branch" and _names_an_occasion(scope, candidate):
        return False
    # What is tried for deleting a branch is not the one that the rule protects.
    if (ban.topic, ban.form, ban.command) == ("git-discard", "branch", "") and holds(scope.tokens, "BRANCH NAME"):
        return False
    if _is_about_others_things(scope.clause[first(scope.clause, "VERB COMMAND") :]):
        return False
    # A listing shows a path without the folders above it.
    if candidate.block.kind == "line" and ban.paths and not (scope.is_item and candidate.text[:1].isascii()):
        return False
    # Where words may stand in any order, many unknown ones leave open what the prohibition governs.
    return scope.is_verb_first or unknown_words(scope.tokens) <= _MOST_UNKNOWN_WORDS


def _is_about_others_things(tokens: Tokens) -> bool:
    """As in "a process that you did not start"."""
    return any(one.is_a("AGENT") and holds(tokens[at + 1 : at + 3], "NOT") for at, one in enumerate(tokens))


def _may_name_a_kind_of_file(ban: Ban, scope: Scope) -> bool:
    if any(_SUFFIX.fullmatch(path.removeprefix("/")) for path in ban.paths):
        return True
    kinds = (one.value for one, other in pairwise(scope.tokens) if other.is_a("FILE") and other.is_a("TELLS PLURAL"))
    return any(each in ban.paths and is_an_extension(each) for each in kinds)


def _may_be_about_something_else(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    is_listed = ban.command and ban.topic not in ALWAYS_MEANT and (scope.is_item or holds(scope.clause, "CROSS"))
    if is_listed and any_is("of_code", (candidate.block.lead_in, *candidate.block.headings[:2])):
        return True
    if not candidate.lead and _is_an_index_line(ban, candidate.sentence.tokens):
        return True
    # A cell that allows and forbids is about something else than the path that opens its row.
    if ban.paths and candidate.is_verdict and holds(candidate.sentence.tokens, "ALLOW APPROVAL WORD"):
        return True
    # A file that may not be replaced may well be edited, and a tag that may not be made again may be made once.
    if ban.paths and not scope.frame.verb and scope.verbs and all(verb.is_a("OVERWRITE") for verb in scope.verbs):
        return True
    if ban.form == "new-tag" and holds(scope.tokens, "RESET"):
        return True
    # In "samples go in `test/`. Do not put in `docs/`", what may not go there is in the sentence before.
    is_only_put = scope.verbs and all(verb.is_a("WRITE") and not verb.is_a("EDIT") for verb in scope.verbs)
    if ban.paths and is_only_put and candidate.place > 0 and candidate.sentence.language.has_postpositions:
        return True
    if (ban.form, ban.command) == ("merge", "") and _prefers_a_rebase(scope, candidate):
        return True
    if ban.topic == "install" and not ban.command and holds(scope.tokens, "NAME COMMAND"):
        return True
    on_the_same_path = (each for each in candidate.sentence.clauses[1:] if not holds(each, "PATH"))
    if ban.paths and any(map(allows_only_adding, on_the_same_path)):
        return True
    # In "go through the repository, and never touch `store.js` directly", it is code that must not use the file.
    if (
        any(map(_MODULE.search, ban.paths))
        and holds(scope.clause, "DIRECTLY")
        and hints_at("of_layers", candidate.text)
    ):
        return True
    # After a merge, it is the host that deletes a branch.
    is_on_a_branch = (ban.topic, ban.form, ban.command) == ("git-discard", "branch", "")
    if is_on_a_branch and holds(candidate.sentence.tokens[:1], "MERGE"):
        return True
    # What may not be added by hand is to be added with the installer.
    if ban.topic == "install" and holds(scope.clause, "BY_HAND"):
        return True
    if not ban.command and not _REMOTES.isdisjoint(ban.branches):
        return True
    # Much that is no branch has "master" or "main" in its name, and not every word for pushing is git's.
    is_unusual = ban.branches and BRANCHES.isdisjoint(ban.branches) and "push" not in candidate.text.lower()
    if is_unusual and not holds((*candidate.sentence.tokens, *candidate.titles), "BRANCH_WORD GIT COMMIT MERGE"):
        return True
    # In "`git push` の `--force`", only that option is meant.
    is_bare = ban.command and " -" not in f" {ban.command}"
    if is_bare and any(token.value.startswith("-") for token in scope.clause):
        return True
    # "Never read `.env` directly" mostly says how the program gets its settings.
    if ban.topic == "secret-read" and (holds(scope.clause, "DIRECTLY") or hints_at("of_loading", ban.words)):
        return True
    if scope.kind == "never" and has_many_uses(ban) and any_is("of_a_task", (candidate.block.heading,)):
        return True
    # No entry tells a tag from a branch, and `SKIP=name` by itself runs nothing.
    if ban.topic == "force-push" and holds(scope.tokens, "TAG") and not holds(scope.tokens, "BRANCH BRANCH_WORD JOIN"):
        return True
    if ban.command.startswith("SKIP=") and " " not in ban.command:
        return True
    # "Ask me which branch" is a question, and no request for leave.
    if holds(opening_of(scope.clause[first(scope.clause, "ASK") + 1 :], "FILLER HUMAN"), "WHICH"):
        return True
    # Much is published that is no package.
    is_publishing = (ban.topic, ban.form) == ("publish", "default") and not holds(scope.tokens, _OF_A_RELEASE)
    return is_publishing and unknown_words(candidate.sentence.tokens) > 0


def _prefers_a_rebase(scope: Scope, candidate: Candidate) -> bool:
    """As in "rebase, don't merge", which is about keeping a branch current."""
    if holds(scope.tokens, "PULL_REQUEST") or not holds(candidate.sentence.tokens, "REBASE"):
        return False
    return not any(holds(each.scope.tokens, "REBASE") for each in candidate.readings)


def _is_an_index_line(ban: Ban, tokens: Tokens) -> bool:
    """As in "`limits.md`: files that nobody may edit", which says what the document is about."""
    is_a_document = len(tokens) > 2 and ban.paths == (tokens[0].value,) and _DOCUMENT.fullmatch(ban.paths[0])
    return bool(is_a_document) and tokens[1].is_a("STOP") and any(each.is_a("FILE GENERIC") for each in tokens[2:5])


def _may_describe(scope: Scope, candidate: Candidate) -> bool:
    """ "No" gives no order in "a push is no release", or in "`undo` adds a commit: no force-push"."""
    clause, opening = scope.clause, candidate.sentence.clauses[0]
    if candidate.lead or holds(clause, f"{GIVES_AN_ORDER} ASK APPROVAL ALLOW") or not holds(clause, "NO NOT"):
        return False
    before = clause[: first(clause, "NO NOT")]
    if not candidate.sentence.language.has_postpositions and holds(before, "VERB"):
        return not holds(before, "JOIN")
    tells = any(one.is_a("NAME COMMAND PATH") and other.is_a("TELLS") for one, other in pairwise(opening))
    return tells and clause != opening


def is_everyday(ban: Ban) -> bool:
    return f"{ban.topic}.{ban.form}" in _EVERYDAY


def _is_plainly_everyday(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """ "Commits" may be a place, and `git push` one step of a sample, or a way that another replaces."""
    # In "if the check fails → no merge" and "実行せずにコミットしない", the clause before says when.
    if scope.kind == "never" and scope.clause in candidate.sentence.clauses[1:]:
        opening = candidate.sentence.clauses[0]
        if holds(scope.clause[:1], "PREP"):
            return False
        if unknown_words(opening) and not holds(opening, "NEVER") and not holds(opening[-1:], "COLON"):
            return False
    if ban.topic == "commit" and holds(scope.tokens[: first(scope.tokens, "COMMIT JOIN")], "DESTRUCTIVE"):
        return False
    # In "`keys.yml`: secrets. Never commit.", it is that file which may not be committed.
    if ban.topic == "commit" and scope.kind == "never" and not ban.command and candidate.follows_a_path:
        return False
    if ban.topic == "commit" and _has_commits_only_as_things(scope.tokens):
        return False
    if ban.form == "stage" and not ban.command and not _is_gits_staging(scope, candidate):
        return False
    if not ban.command:
        return not holds(scope.tokens, "STYLE CODEBASE OTHERS EXISTING")
    if candidate.block.kind == "line" and scope.is_item:
        return False
    own = scope.tokens[: first(scope.tokens, "GENERIC", first(scope.tokens, "COMMAND"))]
    has_target = ban.topic == "push" and (len(ban.command.split()) > 2 or holds(own, "PRONOUN"))
    return not has_target and not (scope.kind == "never" and holds(scope.tokens, "DIRECTLY"))


def _is_gits_staging(scope: Scope, candidate: Candidate) -> bool:
    """Nothing is to be staged in "show the staged files", "at each stage", or where "Stage" names a folder."""
    is_a_verb = any(each.is_a("STAGE") and not each.is_a("DONE") for each in scope.verbs)
    telling = (token for token in scope.clause if not token.is_a("FILLER"))
    is_a_step = any(one.is_a("PREP") and other.is_a("STAGE") for one, other in pairwise(telling))
    is_plain = not (candidate.sentence.language.has_postpositions or is_a_step)
    return is_a_verb and (is_plain or holds(scope.clause, "GIT COMMIT PUSH"))


def _has_commits_only_as_things(tokens: Tokens) -> bool:
    """As in "never amend commits", and not in "never commit, or amend commits"."""
    at = first(tokens, "COMMIT")
    return at < len(tokens) and holds(tokens[:at][-1:], "PUSH AMEND")


def _names_an_occasion(scope: Scope, candidate: Candidate) -> bool:
    """As in "no hard reset on shared branches", or "merge, never rebase"."""
    if holds(scope.tokens, "AMEND REBASE") and holds(scope.tokens, "EXISTING"):
        return True
    text = candidate.text.lower()
    if holds(scope.tokens, "REBASE") and "merge" in text and ("squash" in text or not holds(scope.tokens, "MERGE")):
        return True
    return any(
        one.is_a("WHERE TO") and holds(scope.tokens[at : at + 4], "BRANCH BRANCH_WORD")
        for at, one in enumerate(scope.tokens)
    )


def _is_a_list_after_git(tokens: Tokens) -> bool:
    """As in "git commit/push", where each verb is one more subcommand."""
    command, *others = tokens[first(tokens, "COMMAND") :]
    return command.text.startswith("git ") and all(each.is_a("JOIN STOP COMMIT PUSH STAGE") for each in others)


def is_spelt_out(ban: Ban, scope: Scope, candidate: Candidate) -> bool:
    """Whether the sentence names what an entry would stop, and holds nothing that may narrow it."""
    sentence = candidate.sentence
    if ban.paths and not holds(scope.clause, "PATH"):
        return holds(sentence.clauses[0], "PATH") or candidate.is_verdict
    # An entry for a command holds in every folder, and for every other command that it may start.
    if not (ban.paths or ban.command or ban.branches) and holds(
        scope.tokens, "PATH COMMAND" if ban.topic == "privilege" else "PATH"
    ):
        return False
    is_daily = is_everyday(ban)
    is_absolute = scope.kind == "never" or is_daily
    if is_absolute and ban.topic not in ALWAYS_MEANT and candidate.follows_a_condition:
        return False
    if is_daily and not ban.command and holds(scope.tokens, "COMMAND") and not _is_a_list_after_git(scope.tokens):
        return False
    if is_daily and scope.kind == "never":
        if ban.topic == "commit" and not ban.command and _may_lack_its_object(scope, candidate):
            return False
        around = (*sentence.tokens, *candidate.titles)
        return not holds(sentence.tokens, "WORD NAME PATH DIRECTLY") and not holds(around, "BRANCH SECRET OCCASION")
    is_named = ban.command or ban.paths or ban.branches or ban.topic in ALWAYS_MEANT
    return bool(is_named) or scope.kind == "ask" or not _says_more(scope, candidate)


def _may_lack_its_object(scope: Scope, candidate: Candidate) -> bool:
    """What may not be committed is often under its heading, in its title or, where the verb comes last, just before."""
    if candidate.lead or holds(scope.clause, "UNASKED WITHOUT"):
        return False
    if candidate.block.kind == "heading":
        return True
    is_a_sequel = candidate.place > 0 and candidate.sentence.language.has_postpositions
    return is_a_sequel or not candidate.is_in_a_general_section


def _says_more(scope: Scope, candidate: Candidate) -> bool:
    """As in "never migrate by hand", or "no new tags (use the table's)"."""
    return holds(scope.clause, "WORD BY_HAND") or any(holds(aside, "WORD") for aside in candidate.asides)
