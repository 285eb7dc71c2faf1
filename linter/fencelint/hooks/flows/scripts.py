"""What the calls of Python and JavaScript do with values."""

import re
import shlex

from fencelint.commands.table import find_program
from fencelint.hooks.flows.tracer import Tracer
from fencelint.hooks.flows.values import NOTHING, Origin, Value, calls, content_of, joined, only, picked
from fencelint.source.deferred import deferred
from fencelint.syntax.terms.term import Term

_ENVIRONMENTS = ("os.environ", "process.env", "Bun.env")
_SCRIPT_PATH = deferred(
    r"""(?:new URL|(?:os\.)?(?:path\.)?(?:join|resolve))\((?:\w{1,40}, )?"""
    r"""["'][\w.][\w./-]{0,100}\.(?:py|[cm]?[jt]s|sh)["']"""
    r"(?:, import\.meta\.url)?\)(?:\.pathname)?"
)
_SCRIPT = deferred(r"[\w./][\w./-]*\.(?:py|[cm]?[jt]s|sh)|\w*(?i:script)")
_NOT_SENT = ("env", "timeout", "signal", "verify", "cert", "agent", "context", "proxies")


def _is_whole_value(term: Term) -> bool:
    """Whether it is computed as a whole, and is not a command with a value put into it."""
    first = term.parts[0] if term.kind == "join" and term.parts else term
    return first.kind != "text" or first.name.startswith("$")


class ScriptTracer(Tracer):
    def name(self, term: Term) -> Value:
        if term.name in _ENVIRONMENTS:
            return frozenset([Origin("environment")])
        owner, _, attribute = term.name.partition(".")
        if term.name.endswith((".HOME", ".USERPROFILE")):
            return frozenset([Origin("outside", "~")])
        value = self.load(owner)
        return joined(picked(value), self.secret_variable(term.name.rpartition(".")[2])) if attribute else value

    def value(self, term: Term) -> Value:
        value = super().value(term)
        return NOTHING if term.kind == "keyword" and term.name in _NOT_SENT else value

    def call(self, term: Term) -> Value:
        name, arguments = term.name[-100:], term.arguments
        owner = joined(*(self.value(each) for each in term.parts if each.kind == "receiver"))
        self._feed_callbacks(arguments, owner)
        values = list(map(self.value, arguments))
        given = joined(owner, *values)
        if (own := name.removeprefix("self.").removeprefix("this.")) in self.parameters:
            return self.own_function(own, values)
        if calls("downloads").fullmatch(name):
            return self._request(term, values)
        if calls("builds_request").fullmatch(name):
            self._request(term, values)
            return frozenset(only(given, "host"))
        if calls("decodes").fullmatch(name) or (
            name == "Buffer.from" and {"base64", "hex"} & {each.name for each in arguments[1:]}
        ):
            return self.decoded(term, given)
        if calls("finds_home").fullmatch(name):
            return joined(
                given,
                NOTHING if only(given, "outside") or "expanduser" in name else frozenset([Origin("outside", "~")]),
            )
        self._note_running(term, values)
        if calls("writes").fullmatch(name) or (
            name.endswith("open") and any(re.fullmatch(r"[wa]b?\+?", each.name) for each in arguments[1:])
        ):
            return self._writing(term, owner, values)
        if calls("reads").fullmatch(name):
            self.see_reading(term, content := content_of(joined(owner, *values[:1])))
            return content
        if name.endswith((".append", ".push", ".update", ".extend")):
            self.store(name.partition(".")[0], given)
        variable = (
            self.secret_variable(arguments[0].name) if arguments and re.search(r"env(?:iron\.get)?$", name) else NOTHING
        )
        return given if calls("keeps_whole").fullmatch(name) else joined(picked(given), variable)

    def _feed_callbacks(self, arguments: list[Term], value: Value) -> None:
        for callback in (each for each in arguments if each.kind == "function"):
            for parameter in callback.name.split()[1:]:
                self.store(parameter, value)
        for handler in (each for each in arguments if each.kind == "name" and each.name == "eval"):
            self.run(handler, value)

    def _request(self, term: Term, values: list[Value]) -> Value:
        def is_header(option: Term) -> bool:
            return option.kind == "keyword" and option.name in ("headers", "auth")

        options = [
            each for argument in term.arguments for each in (argument.parts if argument.kind == "join" else [argument])
        ]
        headers = joined(*(self.value(each) for each in options if is_header(each)))
        body = joined(*(self.value(each) for each in options if not is_header(each)))
        host = self.send(term, frozenset(only(joined(*values[:1]), "host") or only(body, "host")), body, headers)
        download = frozenset([Origin("download", host, term.start, term.end)])
        self._feed_callbacks(term.arguments, download)
        if calls("saves_download").fullmatch(term.name):
            self._save(term.arguments[1:2], download)
        return download

    def _save(self, paths: list[Term], content: Value) -> None:
        saved = frozenset(each._replace(is_file=True) for each in only(content, "download", "decoded"))
        for term in (each for path in paths for each in path.walk() if each.kind in ("name", "text")):
            self.store(term.name.partition(".")[0] if term.kind == "name" else f">{term.name}", saved)

    def _writing(self, term: Term, owner: Value, values: list[Value]) -> Value:
        """An open file remembers its path, so that what is written to it can be traced there."""
        takes_path = bool(re.search(r"File|mkdirSync|makedirs|^open$", term.name))
        paths = term.arguments[:1] if takes_path else [each for each in term.parts if each.kind == "receiver"]
        self.see_writing(term, joined(*values[:1]) if takes_path else owner)
        if term.name.endswith("open"):
            return frozenset(Origin("handle", each.name, is_file=each.kind == "text") for each in paths)
        paths += [Term("text" if each.is_file else "name", each.detail, (), 0, 0) for each in only(owner, "handle")]
        self._save(paths[-1:] if only(owner, "handle") else paths, joined(*values))
        if requests := only(owner, "download"):
            self.send(term, frozenset(Origin("host", each.detail) for each in requests if each.detail), joined(*values))
        return NOTHING

    def _note_running(self, term: Term, values: list[Value]) -> None:
        name, arguments = term.name[-100:], term.arguments
        if not arguments:
            return
        first = arguments[0]
        by_shell = any(each.name == "shell" for each in arguments) or calls("runs_shell").fullmatch(name)
        if by_shell or calls("evaluates").fullmatch(name):
            self.run(term, joined(*values) if name == "Function" else values[0] if _is_whole_value(first) else NOTHING)
            if first.kind == "text":
                self.inner[
                    "shell" if by_shell or (name == "exec" and self.code.language != "python") else self.code.language,
                    first.name,
                ] = term
        if name == "import" and first.kind == "text" and (hosts := only(values[0], "host")):
            self.see("runs-download", term.start, term.end, host=hosts[0].detail)
        elif calls("runs_program").fullmatch(name) or by_shell:
            self._note_program(
                term,
                [
                    each
                    for argument in arguments[:2]
                    for each in (argument.parts if argument.kind == "join" else [argument])
                ],
            )

    def _note_program(self, term: Term, words: list[Term]) -> None:
        if not words:
            return
        program = find_program(words[0].name.partition(" ")[0]) if words[0].kind == "text" else None
        is_interpreter = words[0].name in ("sys.executable", "process.execPath") or bool(program and program.scripts)
        # What follows the script is only its argument.
        is_script_first = len(words) > 2 and (
            _SCRIPT.fullmatch(words[1].name) or _SCRIPT_PATH.fullmatch(self.code.text, words[1].start, words[1].end)
        )
        for word in words[: (2 if is_script_first else 3) if is_interpreter else 1]:
            self.run(term, joined(self.value(word), self.load(f">{word.name.rpartition(' ')[2]}")), as_file=True)
        if is_interpreter and len(words) > 2 and words[1].name in ("-c", "-e") and _is_whole_value(words[2]):
            self.run(term, self.value(words[2]))
        if is_interpreter and len(words) < 3:
            self.run(term, joined(*(self.value(each) for each in term.arguments if each.name == "input")))
        if len(words) > 1 and program:
            self.inner[
                "shell",
                shlex.join(word.name if word.kind == "text" else "$_" for word in words if word.kind != "keyword"),
            ] = term

    def extent(self, download: Origin, runner: Term) -> tuple[int, int]:
        if runner.start <= download.start < runner.end:
            return runner.start, self.code.text.find("(", download.start, runner.end) + 1 or runner.end
        return runner.start, runner.end
