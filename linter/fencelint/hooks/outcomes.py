"""What a hook's code can make the agent do: block, approve, or nothing despite its author's intent."""

import re
from itertools import zip_longest
from typing import NamedTuple

from fencelint.commands.table import base_name
from fencelint.commands.uses import inline_code, unwrapped
from fencelint.hooks.code import Code
from fencelint.source import Span
from fencelint.syntax.shell import parse_shell

_EXIT = r"(?:\bexit[ (] *|\bSystemExit\(|\bexitCode *= *)"
_Q = r"""\\?["']"""
_READS_STDIN = r"stdin|STDIN|\$\(cat\b|\bjq\b(?! +-n)|\bread +-?\w|readFileSync\(0|(?:^|[;&|] *)(?:cat|grep) "
_NEVER_SET = r"(?:CLAUDE_(?:TOOL_\w+|FILE_PATHS?|(?:BASH_)?COMMAND|HOOK_INPUT)|TOOL_(?:INPUT\w*|NAME|ARGS))"
_BLOCK_WORDS = r"(?i)block|den(y|ied)|not allowed|forbid|refus|prohibit|reject|protected|禁止"
_SETUP_ERROR = (
    r"(?i)not (found|installed|set)|command -v|which |except|catch|pars(e|ing)|json|usage|missing|required|\bcd "
)
_DOWNLOADERS = {"curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"}
_RUNS_STDIN = {"sh", "bash", "zsh", "dash", "python", "python3", "node", "perl", "ruby", "iex", "invoke-expression"}


class Fault(NamedTuple):
    """Why a guard lets everything through."""

    span: Span
    why: str
    remedy: str


def _says(codes: list[Code], *patterns: str) -> bool:
    return all(any(code.find(pattern) for code in codes) for pattern in patterns)


def _first(codes: list[Code], pattern: str) -> Span | None:
    return next((code.place(*match.span()) for code in codes if (match := code.find(pattern))), None)


def _exits_2(codes: list[Code]) -> bool:
    return _says(codes, _EXIT + r"2\b") or _says(
        codes, _EXIT + r"\"?[$A-Za-z_]", r"(?:return|=|\?|else|:) *2\b(?![>.])"
    )


def blocks(codes: list[Code], agent: str, event: str) -> bool:
    """Whether the code has a way to refuse a call that the agent honours."""
    if event == "PermissionRequest":
        return _says(codes, "behavior", r"\bdeny\b")
    if _exits_2(codes) and (agent == "claude" or _says(codes, r">&2|stderr|console\.(error|warn)")):
        return True
    refusal = r"\b(deny|ask)\b" if agent == "claude" else r"\bdeny\b"
    return (
        _says(codes, "hookSpecificOutput", "hookEventName", "permissionDecision", refusal)
        or _says(codes, r"\bdecision\b", rf"{_Q}block{_Q}")
        or (agent == "claude" and _says(codes, rf"\bcontinue(?:{_Q})? *: *[Ff]alse"))
    )


def passes_on_status(codes: list[Code]) -> bool:
    """Whether the outcome may come from code that is out of sight."""
    return _says(codes, _EXIT + r"(?:\"?\$|[A-Za-z_][\w.]*[(.)])|(?m:^)[ \t]*exec +[^\d<>]")


def failed_refusal(codes: list[Code], agent: str, event: str) -> Fault | None:
    """For code that cannot block: the place where it tries to."""
    if span := _first(codes, _EXIT + r"2\b\)?"):
        if event == "PermissionRequest":
            return Fault(span, "exit status 2 does not block on PermissionRequest", "use the PreToolUse event")
        return Fault(span, "Codex blocks on exit status 2 only with a reason on stderr", "print the reason to stderr")
    shape = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}'
    attempts = (
        r"permissionDecision\b" if _says(codes, r"\b(deny|ask|block)\b") else "(?!)",
        rf"\b(?:decision|action|permission|result|status)(?:{_Q})? *[:=] *{_Q}(?:deny|block|reject)\w*{_Q}",
        rf"\b(?:block(?:ed)?{_Q} *: *[Tt]rue|(?:allow|allowed|approved?){_Q} *: *[Ff]alse)",
    )
    if span := _first(codes, "|".join(attempts)):
        return Fault(
            span,
            "it prints a decision in a shape that the agent does not act on",
            f"exit with status 2, or print {shape}",
        )
    for code in codes:
        for match in re.finditer(_EXIT + r"1\b\)?", code.text):
            before = "\n".join(code.text[max(0, match.start() - 400) : match.start()].rstrip().split("\n")[-3:])
            tested = re.search(r"\b(grep|test\(|search\(|match|includes|case)\b|=~|==| in ", before)
            if re.search(_BLOCK_WORDS, before) or (
                tested and not re.search(_SETUP_ERROR, re.split(r"\bif\b|\bjq ", before)[-1])
            ):
                why = "it exits with status 1, which only shows an error and lets the call proceed"
                return Fault(code.place(*match.span()), why, "exit with status 2")
    return None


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
    return (
        None
        if _says(codes, _READS_STDIN)
        else _first(codes, r"""(?m)^\w+="?\$\{?[1@*]|sys\.argv\[1|process\.argv\[2""")
    )


def always_approves(codes: list[Code]) -> bool:
    allow = rf"{_Q}allow{_Q}"
    approves = _says(codes, "hookSpecificOutput", "hookEventName", "permissionDecision|behavior", allow)
    approves = approves or _says(codes, rf"\bdecision(?:{_Q})? *: *{_Q}approve{_Q}")
    return approves and not _says(codes, r"\b(if|case|switch|grep|test|deny|select)\b|&&|\|\|| \? ")


def downloaded_code(code: Code) -> Span | None:
    """Where the code runs something straight from the network."""
    if code.language != "shell":
        match = code.find(
            r"\b(?:exec|eval)\(\s*(?:await\s+)?\(?\s*(?:await\s+)?(?:[\w.]*urlopen|requests\.get|fetch)\("
        )
        return code.place(*match.span()) if match else None
    if not code.find(r"(?i)curl|wget|iwr|irm|invoke-"):
        return None
    script = parse_shell(code.text)
    for command, following in zip_longest(script.commands, script.commands[1:]):
        *_, argv = [("",), *unwrapped(command.argv)]
        inline = inline_code(argv)
        if inline and inline[0] == "bash" and downloaded_code(Code(inline[1], code.span, "shell")):
            return code.place(command.start, command.start + len(command.text))
        if base_name(argv[0]) not in _DOWNLOADERS:
            continue
        end = command.start + len(command.text)
        if following and re.fullmatch(r"\s*(2>\S+\s*)?\|\s*", code.text[end : following.start]):
            *_, runner = [("",), *unwrapped(following.argv)]
            takes_stdin = all(word.startswith("-") for word in runner[1:2]) and not {"-c", "-m", "-e"} & set(runner)
            if base_name(runner[0]) in _RUNS_STDIN and takes_stdin:
                return code.place(command.start, following.start + len(following.text))
        opening = code.text[max(0, command.start - 30) : command.start]
        if command.substituted and re.search(
            r"""(?:\beval|sh -c|\bsource|\b(?:ba|z)?sh|(?<!\S)\.) +"?[$<]\($""", opening
        ):
            return code.place(command.start, end)
    return None
