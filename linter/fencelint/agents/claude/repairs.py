"""Dead permission rules as flaws. One is mended unasked only where that changes its syntax, and guesses no meaning."""

import json
import re
from collections.abc import Iterator

from fencelint.agents.claude.dead import COLON_FOR_SPACE, NO_BRACKETS, NO_TOOL, fault_of
from fencelint.agents.claude.policy import ClaudePolicy
from fencelint.agents.claude.rules import PermissionRule
from fencelint.agents.claude.settings import BEHAVIOUR, Layer
from fencelint.commands.table import find_program
from fencelint.commands.uses import uses_of
from fencelint.model.actions import Verdict
from fencelint.model.edits import Replace
from fencelint.model.policy import Flaw
from fencelint.patterns.regions import Region
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node

_DEEPEST_INDENT = 80
_ORDINARY_FILES = (
    *("README.md", "package.json", "src/index.ts", "src/main.py", "docs/index.md"),
    *("main.go", "src/main.rs", "src/App.tsx", "src/App.vue", "app/index.js", "lib/index.js", "tests/test_main.py"),
    *("src/config.ts", "src/tokenizer.ts"),
    *("~/work/a/README.md", "/Users/a/work/README.md", "/home/a/work/README.md", "/tmp/a.txt"),
)
_OF_GIT = [["git", name] for name in ("add", "checkout", "commit", "merge", "pull", "rebase", "reset", "stash", "tag")]
_PROGRAM = deferred(r"[\w./-]+")
_SECRET = deferred(r"(?i)\.env|secret|credential|\.(?:pem|key|p12|pfx|ssh|aws|gnupg)\b|id_rsa")
_PART_OF_A_NAME = deferred(r"(?:Read|Edit)\((?:\*\*/)?\*[\w-]+\*\)")
_PART_OF_A_SITE = deferred(r"//\*\)|\w/[\w.~-]")
_NO_PATH = deferred(r"(?:Read|Edit)\((?:\.\./|\w{2,20}:)")
_FURTHER_COLON = deferred(r"Bash\([\w-]+:(?!run:)[\w-]+:(?![*-])")
_STAR_AFTER_A_ROOT = deferred(r" (?:/|~/?)\) ?\*$")
# Whoever writes `rm -rf /*` means the shell's star, and not every absolute path.
_SHELL_STAR = deferred(r"Bash\((?:sudo )?rm -\w+ (?:\.?/|\.)\*\)")


def dead_rules(policy: ClaudePolicy, layer: Layer) -> Iterator[Flaw]:
    """None is mended into an entry that is there already, in any list, or that would stop ordinary work."""
    written = [rule for rules in layer.rules.values() for rule in rules.written]
    taken = {rule.text for rule in written}
    for rule in written:
        why, meant = fault_of(rule, policy.files) or ("", [])
        corrected = [each for text in meant for each in _alive(text, rule, policy)]
        if why and not _already_covered(corrected, rule, policy):
            flaw, objection = _dead(rule, why, corrected), ""
            if flaw.is_guard and flaw.edits:
                objection = _objection(corrected, taken, rule, policy) or _guess(rule, why, corrected)
            taken.update(corrected)
            yield flaw._replace(edits=(), withheld=objection) if objection else flaw


def _in_place_of(rule: PermissionRule, text: str) -> PermissionRule:
    return PermissionRule(Node(text, rule.span), rule.decision, rule.roots)


def _alive(text: str, dead: PermissionRule, policy: ClaudePolicy) -> list[str]:
    """A rule may have two faults, as `Write .env` has."""
    _, again = fault_of(_in_place_of(dead, text), policy.files) or ("", [])
    return again or [text]


def _guess(dead: PermissionRule, why: str, corrected: list[str]) -> str:
    text = dead.text.strip()
    tool, _, inner = corrected[0].removesuffix(")").partition("(")
    words = inner.removesuffix(":*").removesuffix("*").split()
    if why in (NO_TOOL, NO_BRACKETS) and tool == "Bash" and not (words and _is_a_command(words)):
        return f"`{text}` may be no command"
    if why == COLON_FOR_SPACE and _FURTHER_COLON.match(text):
        return f"the other colons in `{text}` may stand for spaces too, or be part of a name"
    if why == NO_BRACKETS and tool != "Bash" and len(words) > 1:
        return f"`{text}` may be a sentence"
    if why == NO_TOOL and tool == "Read" and not _SECRET.search(text):
        return f"`{text}` may be no path, or one that the agent may still read"
    if _STAR_AFTER_A_ROOT.search(text):
        return f"`{text}` may be meant for that folder alone, or for every path that starts so"
    if dead.tool in ("Grep", "Glob") and dead.decision == "deny" and not _SECRET.search(text):
        return f"`{corrected[0]}` would stop reading too, and not only searching"
    if dead.decision == "deny" and (loose := next(filter(_PART_OF_A_NAME.fullmatch, corrected), None)):
        return f"`{loose}` may also fit the names of source files"
    if tool == "WebFetch" and _PART_OF_A_SITE.search(text):
        return f"`{corrected[0]}` would stop more than those addresses"
    return next((f"`{each}` would not match either" for each in corrected if _NO_PATH.match(each)), "")


def _is_a_command(words: list[str]) -> bool:
    """As `git push` is, and "find secrets" is not."""
    if words[:2] in _OF_GIT or (_PROGRAM.fullmatch(words[0]) and any(word.startswith("-") for word in words[1:])):
        return True
    is_known = find_program(words[0]) or words[0] in table(BEHAVIOUR)["read_only"]["with_any_arguments"]
    # In `bash git push`, the first word is meant as the tool.
    if not is_known or words[0] == "bash":
        return False
    is_a_subcommand = any(found.use.subcommand for found in uses_of(words[:3], open_ended=True))
    return len(words) == 1 or is_a_subcommand or not words[1].isalpha()


def _objection(corrected: list[str], taken: set[str], dead: PermissionRule, policy: ClaudePolicy) -> str:
    if taken.issuperset(corrected):
        return f"`{corrected[0]}` is in one of the lists already"
    wide = (text for text in corrected if _stops_work(text, dead, policy))
    return next((f"`{text}` would also stop work on ordinary files" for text in wide), "")


def _stops_work(text: str, dead: PermissionRule, policy: ClaudePolicy) -> bool:
    """`Write(*.md)` may be meant for new files alone, and `Glob(*)` for that one tool."""
    meant = _in_place_of(dead, text)
    if meant.tool not in ("Read", "Edit"):
        return False
    return any(meant.paths.matches(policy.absolute(path)) for path in _ORDINARY_FILES)


def _dead(rule: PermissionRule, why: str, corrected: list[str]) -> Flaw:
    entries = [json.dumps(text, ensure_ascii=False) for text in corrected]
    quoted = ", ".join(entries)
    is_guard = rule.decision != "allow"
    in_json = rule.span.path.endswith(".json")
    # An entry that starts with a wildcard also fits a commit message or a search, so a person has to choose it.
    is_anchored = not any(text.startswith("Bash(*") for text in corrected) or rule.pattern.startswith(("*", ".*"))
    means_a_star = (rule.tool == "Bash" and "/*:*" in rule.text) or any(map(_SHELL_STAR.fullmatch, corrected))
    # A set of characters, or a `:*` further in, would leave the corrected entry as dead as before.
    stays_dead = any(re.match(r"Bash\((?::|.*\[\w-\w|.*:\*[^)*])", text) for text in corrected)
    is_fixable = corrected and in_json and is_anchored and not means_a_star and not stays_dead
    edits = (Replace(rule.span, _separator(rule.span).join(entries)),) if is_fixable else ()
    message = f"the {rule.decision} rule `{rule.text}` never matches: {why}"
    remedy = "write it with `*` as its only wildcard" if stays_dead else f"write {quoted}" if corrected else "remove it"
    return Flaw("dead", rule.span, message, remedy, is_guard, (), edits, not is_guard)


def _separator(entry: Span) -> str:
    """Between the entries that take its place: they get lines of their own if it has one."""
    text = entry.source.text
    layout = re.search(r"\r?\n[ \t]*\Z", text[max(0, entry.start - _DEEPEST_INDENT) : entry.start])
    return f",{layout[0] if layout else ' '}"


def _already_covered(corrected: list[str], rule: PermissionRule, policy: ClaudePolicy) -> bool:
    """Whether other rules do what this one meant to, so that it is only clutter."""

    def falls_short(verdict: Verdict) -> bool:
        if rule.decision == "allow":
            return verdict.decision == "ask"
        return verdict.basis != "rule" or not verdict.meets(rule.decision)

    def covered(text: str) -> bool:
        meant = _in_place_of(rule, text)
        if meant.tool not in ("Bash", "Read", "Edit") or meant.is_blanket:
            return policy.permissions.blanket_rule(rule.decision, meant.tool) is not None
        kind = {"Bash": "run", "Read": "read", "Edit": "write"}[meant.tool]
        return policy.never(kind, Region((meant.commands if kind == "run" else meant.paths,)), falls_short)

    return bool(corrected) and all(map(covered, corrected))
