"""Why a permission rule can never match, and what its author meant."""

import re
from itertools import islice, product

from fencelint.agents.claude.rules import PATH_TOOLS, SHELL_TOOLS, PermissionRule
from fencelint.agents.claude.settings import BEHAVIOUR
from fencelint.agents.validation import near_miss
from fencelint.commands.table import find_program
from fencelint.commands.uses import ends_in_a_subcommand
from fencelint.patterns.addresses import host_of
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.files import Files

NO_BRACKETS = "what follows the tool's name needs round brackets"
COLON_FOR_SPACE = "a space, and not a colon, comes before a subcommand"
NO_TOOL = "it names no tool"
_SYSTEM_PATH = deferred(r"/(home|Users|root|etc|var|usr|opt|tmp|private|proc|sys|mnt|Library|Volumes|System)/")
# In `rm -rf /*:*`, the first star is meant as a character.
_WIPES_ALL = deferred(r"(?:sudo )?rm -\w+ (?:~|\$HOME|[A-Z]\\?:)?/\*:\*")
# With a star right after it, this would also fit `/tmp/x` or `./x`. For a reader, dotfiles are what is meant.
_ENDS_AT_A_ROOT = deferred(r"(?!cat |less |head |tail )[^*]* [/.]")
_UNBRACKETED = deferred(r"([A-Za-z]{2,20})(?:: ?| |(?=[\[{]))([^\s()][^()]{0,500})")
_WRAPPED = deferred(r"""\[[^][",]+\]|\{[^{},]+\}|"[^"]+"|'[^']+\'""")
_JOINED = deferred(r"([a-z][\w-]{1,30}):([a-z-][\w :-]{0,100}?)((?::?\*)?)")
_WITH_COLONS_IN_TASKS = ("npm", "pnpm", "yarn", "rake", "rails")
_OTHER_SHELL_NAMES = ("Shell", "Terminal", "Command", "Exec", "Run")
_COPY_TO_HOSTS = ("scp ", "rsync ", "docker cp ", "kubectl cp ")
_MAX_ALTERNATIVES = 16


def fault_of(rule: PermissionRule, files: Files) -> tuple[str, list[str]] | None:
    """Why a rule cannot match, and what its author meant."""
    tools: list[str] = table(BEHAVIOUR)["tools"]
    text, tool, specifier = rule.text.strip(), rule.tool, rule.specifier or ""
    if tool.startswith("mcp__") and not rule.is_well_formed:
        return "a rule for an MCP tool takes no arguments", [tool] if specifier in ("", "*") else []
    if text.startswith(("#", "//", "--", "==", "_")) or tool.startswith(("mcp__", "*")):
        return None
    if tool not in tools:
        return _tool_fault(rule, tools)
    if not rule.is_well_formed:
        return "Claude Code drops it as malformed", _well_formed(tool, text.partition("(")[2])
    if tool == "Bash" and specifier:
        return _command_fault(specifier)
    return _path_fault(rule, specifier, files) if tool in PATH_TOOLS and specifier else None


def _tool_fault(rule: PermissionRule, tools: list[str]) -> tuple[str, list[str]] | None:
    text, tool = rule.text.strip(), rule.tool.strip()
    if rule.specifier and (tool in _OTHER_SHELL_NAMES or sorted(rule.tool) == sorted("Bash")):
        # Where it comes from, `Shell(rm)` stands for the program with any arguments.
        is_a_program = tool == "Shell" and rule.specifier.isalpha()
        return "the tool's name is `Bash`", [f"Bash({rule.specifier} *)" if is_a_program else f"Bash({rule.specifier})"]
    if (parts := _UNBRACKETED.fullmatch(text)) and parts[1] in (*SHELL_TOOLS, *PATH_TOOLS, "WebFetch"):
        inner = parts[2][1:-1] if _WRAPPED.fullmatch(parts[2]) else parts[2]
        if inner == "*" and parts[1] not in PATH_TOOLS:
            return NO_BRACKETS, [parts[1]]
        is_a_prefix = parts[1] == "Bash" and "*" not in inner and rule.decision != "allow"
        return NO_BRACKETS, [f"{parts[1]}({inner} *)" if is_a_prefix else f"{parts[1]}({inner})"]
    if meant := tool if tool in tools else near_miss(tool, tools):
        name = meant if meant.lower() == tool.lower() or len(meant) > 6 else None
        return (f"the tool's name is `{name}`", [name + text[len(tool) :].strip()]) if name else None
    if "(" in text:
        return (NO_TOOL, []) if rule.tool[:1].islower() else None
    if find_program(text.partition(" ")[0].removesuffix(":*")) or (" " in text and text[0].islower()):
        return NO_TOOL, [f"Bash({text})" if "*" in text else f"Bash({text} *)"]
    return (NO_TOOL, [f"Read({text})"]) if re.fullmatch(r"[\w*~./-]*[./][\w*./-]*", text[:200]) else None


def _with_further_words(command: str) -> list[str]:
    """A final ` *` also fits the bare command only where it is the one wildcard."""
    if command.endswith("*"):
        return [f"Bash({command})"]
    return [f"Bash({command})", f"Bash({command} *)"] if "*" in command else [f"Bash({command} *)"]


def _well_formed(tool: str, rest: str) -> list[str]:
    inner, _, after = rest.rpartition(")") if ")" in rest else (rest, "", "")
    if tool == "Bash" and inner and after in (":*", " *"):
        return _with_further_words(inner)
    if after.strip() == "*" and not inner.endswith("*"):
        inner += " *" if _ENDS_AT_A_ROOT.fullmatch(inner) else "*"
    if inner in ("", ":*"):
        return [tool]
    if tool == "WebFetch":
        return [f"WebFetch(domain:{host_of(inner.removeprefix('domain:'))})"]
    if tool in PATH_TOOLS:
        return [f"{'Read' if tool in ('Read', 'Glob', 'Grep') else 'Edit'}({inner.replace(':*', '*')})"]
    return [f"{tool}({inner})"]


def _expanded(text: str, group: str, separator: str) -> list[str]:
    pieces = re.split(group, text)
    choices = [piece.split(separator) if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return ["".join(choice) for choice in islice(product(*choices), _MAX_ALTERNATIVES)]


def _command_fault(specifier: str) -> tuple[str, list[str]] | None:
    if "'" in specifier or '"' in specifier:
        return None
    if re.match(
        r"(?:DROP (?:TABLE|DATABASE|SCHEMA|INDEX)|TRUNCATE|DELETE FROM|ALTER TABLE|drop (?:table|database|schema))\b",
        specifier,
    ):
        return "it is SQL, which never starts a command", [f"Bash(*{specifier.rstrip(':* ')}*)"]
    if re.match(r"--[a-z]|>>? ?/", specifier):
        return "no command starts with these words", [f"Bash(* {specifier.rstrip(':* ')}*)"] if specifier[
            0
        ] == "-" else []
    if specifier.startswith("command:"):
        return "`command:` is not part of the syntax", [f"Bash({specifier.removeprefix('command:')})"]
    if (joined := _JOINED.fullmatch(specifier)) and find_program(joined[1]):
        program, rest, end = joined.groups()
        head, space, arguments = rest.partition(" ")
        has_a_task = head.startswith("run:") or program in ("rake", "rails")
        words = re.sub("^run:", "run ", head) if has_a_task else head.replace(":", " ")
        return COLON_FOR_SPACE, [f"Bash({program} {words}{space}{arguments}{end})"]
    if specifier.endswith(" :*"):
        return "`:*` works only with no space before it", _with_further_words(specifier[:-2].strip())
    if specifier.endswith(": *") and _is_a_bare_command(specifier[:-3].split()):
        return "`:*` works only with no space in it", [f"Bash({specifier[:-3]} *)"]
    choice = r"(?<!\$)\(([\w -]+\|[\w |-]+)\)"
    if re.search(choice, specifier[:500]) or re.search(
        r"^\^|\\s[+*]|^\.\*|[a-z]\.\*-|^\w+\.\*\w|^\w+ \.\*[ \w-]", specifier
    ):
        plain = re.sub(r"\\s[+*]?", " ", specifier.strip("^$")).replace(".*", "*")
        texts = _expanded(plain, choice, "|")
        is_whole = specifier.endswith("$")
        meant = [entry for text in texts for entry in ([f"Bash({text})"] if is_whole else _with_further_words(text))]
        return "rules take `*` wildcards, not regular expressions", meant
    if specifier.endswith(":*") and "*" in specifier[:-2] and not _WIPES_ALL.fullmatch(specifier):
        # `:*` stands for whole further words, so that `*|sh:*` must not come to fit `*|show`.
        start = specifier[:-2]
        # The colon after a host is meant to the letter, and a second star makes it so.
        ends_at_a_host = start.startswith(_COPY_TO_HOSTS) and start[-1].isalnum()
        meant = [f"Bash({specifier}*)"] if ends_at_a_host else _with_further_words(start)
        return "before a final `:*`, another `*` is only a character", meant
    if re.match(r"[\w-]+( [\w-]+)?:\*.", specifier) and not specifier.startswith(_WITH_COLONS_IN_TASKS):
        return "`:*` is a wildcard only at the end", [f"Bash({specifier.replace(':*', ' *')})"]
    return None


def _is_a_bare_command(words: list[str]) -> bool:
    """Unlike in `grep TODO: *` or `scp a web: *`, a colon after it cannot be part of an argument."""
    if len(words) == 2 and (words[0] == "git" or words[1].startswith("-")):
        return True
    return len(words) == 1 or ends_in_a_subcommand(words)


def _path_fault(rule: PermissionRule, path: str, files: Files) -> tuple[str, list[str]] | None:
    tool, reasons = rule.tool, []
    if tool not in ("Read", "Edit") and not (path == "*" and rule.decision == "allow"):
        reasons.append(f"paths in `{tool}` rules are never consulted")
        tool = "Read" if tool in ("Glob", "Grep") else "Edit"
    if re.match(r"\$(HOME|\{HOME\})/", path):
        reasons.append("variables are not expanded")
        path = "~/" + path.partition("/")[2]
    system = _SYSTEM_PATH.match(path)
    if system and files.kind(files.shown(rule.roots.anchor + system[0][:-1])) is None:
        reasons.append("one leading slash starts at the project, not at the root of the disk")
        path = f"/{path}"
    paths = _expanded(path, r"\{([^{},]*,[^{}]*)\}", ",")
    if len(paths) > 1:
        reasons.append("braces are not expanded")
    elif ", " in path and all(re.search(r"^\.|[/*]", each) for each in path.split(", ")):
        reasons.append("a rule takes one path")
        paths = path.split(", ")
    return (", and ".join(reasons), [f"{tool}({each})" for each in paths]) if reasons else None
