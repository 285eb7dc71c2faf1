"""What a hook's code can make the agent do: block, approve, or nothing despite its author's intent."""

import re
from collections.abc import Iterator

from fencelint.hooks.code import Code
from fencelint.model.agents import variables
from fencelint.model.hooks import Dialect, Fault
from fencelint.source.text import Span

_EXIT = r"(?:\bexit[ (] *|\bSystemExit\(|\bexitCode *= *)"
_Q = r"""\\?["']"""
_READS_STDIN = (
    r"stdin|STDIN|\$\(cat\b|(?<!\| )\bjq\b(?! +-n)|\bread +-?\w|readFileSync\(0|(?:(?m:^) *|[;&(] *|\|\| "
    r"*|if )(?:cat|grep) "
)
_SHELL_ARGUMENT = r'(?m)^\w+="?\$\{?[1@*]|^(?:if|case|echo) [^\n]{0,20}"\$1"'
_NEVER_SET = "|".join((*variables("never_set"), r"TOOL_(?:INPUT\w*|NAME|ARGS)"))
_BLOCK_WORDS = r"(?i)block|den(y|ied)|not allowed|forbid|refus|prohibit|reject|protected|禁止"
_SETUP_ERROR = (
    r"(?i)not (found|installed|set)|command -v|which |except|catch|pars(e|ing)|json|usage|missing|required|\bcd "
    r"""|uname|unsupported|["'] not in """
)
_OTHER_FAILURE = _EXIT + r"""(?:(?:[3-9]|\d\d+)\b|f?["'][^\n]*)|\b(?:throw new |raise )\w*(?:Error|Exception)\([^\n]*"""
PRINTS = r"\b(?:echo|printf?|console\.\w+|std(?:err|out)\.write|cat|jq)\b"
_OWN_FIELD = r"(?:command|file_path|filePath)"


def _says(codes: list[Code], *patterns: str) -> bool:
    return all(any(code.find(pattern) for code in codes) for pattern in patterns)


def _first(codes: list[Code], pattern: str) -> Span | None:
    return next((code.place(*match.span()) for code in codes if (match := code.find(pattern))), None)


def exits_2(codes: list[Code]) -> bool:
    return _says(codes, _EXIT + r"2\b") or _says(
        codes, _EXIT + r"\"?[$A-Za-z_]", r"(?:return|=|\?|else|:) *2\b(?![>.])"
    )


def blocks(codes: list[Code], dialect: Dialect, event: str) -> bool:
    """Whether the code has a way to refuse a call that the agent honours."""
    if event.lower() == "permissionrequest":
        return _says(codes, "behavior", r"\bdeny\b")
    reason = PRINTS if dialect.blocks_above_2 else r">&2|stderr|console\.(error|warn)"
    says_why = not dialect.needs_reason or _says(codes, reason)
    return (exits_2(codes) and says_why) or _prints_refusal(codes, dialect)


def _prints_refusal(codes: list[Code], dialect: Dialect) -> bool:
    refusal = rf"\b({'|'.join(dialect.refusals)})\b"
    is_nested = _says(codes, "hookSpecificOutput", "permissionDecision", refusal)
    if "hookSpecificOutput" in dialect.ignored_keys:
        is_nested = False
    # Code that serves several agents prints the key once inside `hookSpecificOutput`, and once more at the top.
    keys = sum(len(re.findall(rf"\b{dialect.decision_key}\b", code.text)) for code in codes)
    wrappers = sum(code.text.count("hookSpecificOutput") for code in codes) if "Decision" in dialect.decision_key else 0
    return (
        (is_nested and (bool(dialect.decision_key) or _says(codes, "hookEventName")))
        or (bool(dialect.decision_key) and keys > wrappers and _says(codes, refusal))
        or ("decision" not in dialect.ignored_keys and _says(codes, r"\bdecision\b", rf"{_Q}block{_Q}"))
        or (dialect.can_stop and _says(codes, rf"\bcontinue(?:{_Q})? *: *[Ff]alse"))
    )


def passes_on_status(codes: list[Code]) -> bool:
    """Whether the outcome may come from code that is out of sight."""
    handed_on = _EXIT + r"(?:\"?\$|[A-Za-z_][\w.]*[(.)])|(?m:^)[ \t]*exec +[^\d<>]"
    return any(
        not (match[0].endswith("main(") and _plain_main(code))
        for code in codes
        for match in re.finditer(handed_on, code.text)
    )


def _plain_main(code: Code) -> tuple[int, int] | None:
    """Where a Python `main` stands, if its result is the exit status and it returns only plain numbers."""
    body = code.find(r"(?m)^def main\([^\n]*\n(?:[ \t\r][^\n]*\n|\n)*")
    is_plain = body and code.find(_EXIT + r"main\(") and not re.search(r"\breturn +[^\d\s]", body[0])
    return body.span() if body and is_plain else None


def dropped_status(codes: list[Code], dialect: Dialect) -> Fault | None:
    """The place where the hook's command line throws away the exit status by which its script blocks."""
    line = codes[0]
    dropped = line.find(
        r"(?:\|\||;) *(?:true|:|exit [01]|(?:echo|printf) [^;&|]*) *$|(?<!\|)\| *(?:cat|tee|head|tail)\b[^;&|]*$"
    )
    if not dropped or exits_2([line]) or line.find(r"\$\?|\bexec |pipefail") or _prints_refusal(codes, dialect):
        return None
    why = f"`{dropped[0].strip()}` turns the script's exit status 2 into success"
    return Fault(line.place(*dropped.span()), why, "remove it, and let the script's status through")


def wrong_event(codes: list[Code], dialect: Dialect, event: str) -> Fault | None:
    """A decision counts only under the name of the event that the hook runs for."""
    named = rf"hookEventName(?:{_Q})? *[:=] *{_Q}(\w+){_Q}"
    if _says(codes, rf"\b{event}\b") or _says(codes, rf"{_Q}block{_Q}") or dialect.decision_key:
        return None
    span = _first(codes, named)
    return span and Fault(span, f"it gives its decision for another event than {event}", f'write "{event}"')


def failed_refusal(codes: list[Code], dialect: Dialect, event: str) -> Fault | None:
    """For code that cannot block: the place where it tries to."""
    if span := _first(codes, _EXIT + r"2\b\)?"):
        if event == "PermissionRequest":
            return Fault(span, "exit status 2 does not block on PermissionRequest", "use the PreToolUse event")
        return Fault(
            span, f"{dialect.title} blocks on exit status 2 only with a reason on stderr", "print the reason to stderr"
        )
    shape = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
    remedy = f"exit with status 2, or print {dialect.refusal_example or shape}"
    if event == "PermissionRequest":
        remedy = (
            'print {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'
        )
    attempts = (
        rf"permissionDecision\b(?!(?:{_Q})? *: *{_Q}allow{_Q}\s*[,}}])|\bbehavior{_Q} *:"
        if _says(codes, r"\b(deny|ask|block)\b")
        else "(?!)",
        rf"\b(?:decision|action|permission|result|status)(?:{_Q})? *[:=] *{_Q}(?:deny|block"
        rf"|reject)\w*{_Q}|\bpermission{_Q} *: *{_Q}ask{_Q}",
        rf"\b(?:block(?:ed)?{_Q} *: *[Tt]rue|(?:allow|allowed|approved?){_Q} *: *[Ff]alse)",
    )
    if span := _first(codes, "|".join(attempts)):
        return Fault(
            span,
            "it prints a decision in a shape that the agent does not act on",
            remedy,
        )
    return next((fault for code in codes for fault in _wrong_statuses(code)), None)


def _lines_before(code: Code, at: int) -> str:
    return "\n".join(code.text[max(0, at - 400) : at].rstrip().split("\n")[-3:])


def _wrong_statuses(code: Code) -> Iterator[Fault]:
    returns = re.compile(r"\breturn 1\b").finditer(code.text, *(_plain_main(code) or (0, 0)))
    for match in (*re.finditer(_EXIT + r"1\b\)?", code.text), *returns):
        before = _lines_before(code, match.start())
        tested = re.search(r"\b(grep|test\(|search\(|match|includes|case)\b|=~|==| in ", before)
        if re.search(_BLOCK_WORDS, before) or (
            tested and not re.search(_SETUP_ERROR, re.split(r"\bif\b|\bjq ", before)[-1])
        ):
            why = "it exits with status 1, which only shows an error and lets the call proceed"
            yield Fault(code.place(*match.span()), why, "exit with status 2")
    for match in re.finditer(_OTHER_FAILURE, code.text):
        if re.search(_BLOCK_WORDS, _lines_before(code, match.end())):
            why = "it fails with a status other than 2, which only shows an error and lets the call proceed"
            yield Fault(code.place(*match.span()), why, "exit with status 2")
    if claim := code.find(r"""(?:echo|print\(|console\.\w+\() ?f?["'`]\W{0,4}(?:BLOCKED|Blocked:)"""):
        why = "it says that the call is blocked, but never exits with status 2, so the call proceeds"
        yield Fault(code.place(*claim.span()), why, "exit with status 2")


def wrong_field(codes: list[Code]) -> Fault | None:
    """The place where code looks for the call's input anywhere but under `tool_input`."""
    in_other_case = (
        r"""tool_input(?:\??\.|["']\]?(?:, *\{\})?\)?(?:\[|\.get\()["'])(filePath|filepath|file|filename|cmd)\b"""
    )
    if not _says(codes, r"file_path|\bcommand\b|notebook_path|\.path\b") and (misread := _first(codes, in_other_case)):
        return Fault(misread, "it reads a field that the call does not have", "read `file_path` or `command`")
    if _says(codes, r"tool_input|\.\.\s*\||\.(?:values|items)\(|Object\.(?:values|entries)"):
        return None
    in_jq = rf"""\bjq (?:-\w+ )*\\?["']?(?:\.\w+)*\.{_OWN_FIELD}\b"""
    in_script = rf"""(?:\[|\.get\()["']{_OWN_FIELD}["']|\.{_OWN_FIELD}\b"""
    scripts = [code for code in codes if code.language != "shell" and code.find(r"json\.loads?\(|JSON\.parse\(")]
    # A shell guard that also searches the whole input still works.
    searches_all = _says(codes, r"""\$\{?(?i:input|payload|json)\}?"? *(?:\| *grep|=~|==| in\b)""")
    span = (None if searches_all else _first(codes, in_jq)) or _first(scripts, in_script)
    return span and Fault(span, "it reads a field that the call does not have", "read it from `tool_input`")


def unset_input(codes: list[Code]) -> Fault | None:
    """The place where code takes the tool call from a variable that no agent sets."""
    if _says(codes, _READS_STDIN):
        return None
    for code in codes:
        for match in re.finditer(
            rf"""(?:\$\{{?|env\.|(?:environ(?:\.get)?|getenv|env)[\[(]["'])({_NEVER_SET})\b""", code.text
        ):
            if _says(codes, rf"""(?<![\w."']){match[1]}="""):
                return None
            why = f"it reads `{match[1]}`, which is never set"
            return Fault(
                code.place(*match.span(1)), why, "read the call as JSON from stdin, as in `jq -r .tool_input.command`"
            )
    return None


def reads_only_arguments(codes: list[Code]) -> Span | None:
    if _says(codes, _READS_STDIN):
        return None
    # A program inside a shell script has arguments of its own, unless the script hands on what it was given.
    handed = [code for code in codes if code.language != "shell" or code.find(r"\$\{?[1@*]")]
    return _first(handed, rf"{_SHELL_ARGUMENT}|sys\.argv\[1|process\.argv\[2")


def foreign_field(codes: list[Code], own_path: str) -> Fault | None:
    """For a call without `tool_input`: the place where code takes the command from there, and from nowhere else."""
    if _says(codes, rf"""\btoolArgs\b|(?<!tool_input)(?<!tool_input\?)\.{_OWN_FIELD}\b|["']{_OWN_FIELD}["']"""):
        return None
    span = _first(codes, rf"tool_input\??\.{_OWN_FIELD}\b")
    remedy = f"read it from `{own_path}`" if own_path else "read it from the top level"
    return span and Fault(span, "it reads a field that the call does not have", remedy)


def always_approves(codes: list[Code], dialect: Dialect) -> bool:
    allow = rf"{_Q}allow{_Q}"
    approves = _says(codes, "hookSpecificOutput", "hookEventName", "permissionDecision|behavior", allow)
    approves = approves or _says(codes, rf"\bdecision(?:{_Q})? *: *{_Q}approve{_Q}")
    if dialect.decision_key:
        approves = _says(codes, rf"\b{dialect.decision_key}(?:{_Q})? *: *{allow}")
    return approves and not _says(
        codes, r"\b(if(?! __name__)|case|switch|grep|test|deny|select)\b|(?<!/dev/null )&&|\|\|| \? "
    )
