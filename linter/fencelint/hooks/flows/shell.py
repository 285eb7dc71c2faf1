"""What shell commands do with values."""

import posixpath
import re
from itertools import pairwise

from fencelint.commands.effects import effects_of
from fencelint.commands.table import base_name, find_program
from fencelint.commands.uses import inline_code, needs_network, unwrapped
from fencelint.hooks.flows.tracer import Tracer
from fencelint.hooks.flows.values import (
    NOTHING,
    Origin,
    Value,
    content_of,
    decoded_text,
    joined,
    known,
    of_literal,
    picked,
)
from fencelint.syntax.terms.term import Term

_LANGUAGES = {"bash": "shell", "python": "python", "node": "javascript"}
_EVALUATES = ("eval", "iex", "invoke-expression")
_HEADERS = ("-H", "--header", "-u", "--user", "--oauth2-bearer", "--netrc-file", "--cert", "--key", "-i")
_UPLOADS = ("-T", "--upload-file", "--post-file", "--body-file")


def _is_whole_value(word: Term) -> bool:
    """Whether a variable or a substitution starts the text, and is not just an argument in it."""
    return word.name.lstrip().startswith(("$", "`", "<("))


class ShellTracer(Tracer):
    has_local_variables = False

    def name(self, term: Term) -> Value:
        return joined(self.load(term.name), self.secret_variable(term.name))

    def assign(self, term: Term, value: Value) -> None:
        if term.name.startswith(">"):
            self._save(term, term.name[1:], value)
        else:
            self.store(term.name, value, "")

    def _save(self, term: Term, path: str, content: Value) -> None:
        variables = (self.load(name) for name in re.findall(r"^\$\{?(\w+)", path))
        self.see_writing(term, joined(of_literal(term._replace(name=path)), *variables))
        if path.startswith("/dev/tcp/"):
            self.send(term, frozenset([Origin("host", path.split("/")[3])]), content)
        elif not path.startswith("/dev/"):
            self.store(
                _key(path), frozenset(each._replace(is_file=True) for each in content if each.kind != "outside"), ""
            )

    def _file(self, word: Term) -> Value:
        return joined(self.value(word), self.load(_key(word.name.rpartition("@")[2])))

    def call(self, term: Term) -> Value:
        fed = joined(*(self.value(each) for each in term.parts if each.kind == "input"))
        own = next((each for each in term.parts if each.kind == "receiver"), term._replace(kind="text", parts=()))
        words = [own._replace(kind="text"), *term.arguments]
        values = [self.value(word) for word in words]
        *_, argv = unwrapped([word.name for word in words])
        words, values = words[-len(argv) :], values[-len(argv) :]
        program, everything = base_name(argv[0]), joined(fed, *values[1:])
        if argv[0] in self.parameters:
            return self.own_function(argv[0], [*[*values[1:], NOTHING, NOTHING][:2], everything])
        self._note_running(term, words, values, fed)
        for path in effects_of(argv).writes if program != "git" else ():
            self._save(term, path, everything if program == "tee" else joined(*map(self._file, words[1:-1])))
        if program in known()["shell"]["downloads"]:
            return self._request(term, words, values, fed)
        if program in known()["shell"]["sends"]:
            hosts = [
                Origin("host", word.rpartition("@")[2].partition(":")[0])
                for word in argv[1:]
                if re.search(r"^[\w@-]+(\.[\w-]+)+(:|$)", word)
            ]
            files = (
                self._file(word) for before, word in pairwise(words) if before.name not in _HEADERS and program == "scp"
            )
            self.send(
                term,
                frozenset(hosts[-1:]),
                joined(fed, *map(content_of, files), *(each for each in values if program != "scp")),
            )
        elif needs_network(argv):
            self.see("network", term.start, term.end)
        return self._output(term, program, words, everything)

    def _output(self, term: Term, program: str, words: list[Term], given: Value) -> Value:
        shell, line = known()["shell"], " ".join(word.name for word in words)
        if line in ("env", "printenv", "set", "export -p", "env -0") or re.search(r"/environ\b", line):
            return frozenset([Origin("environment")])
        if line.startswith(tuple(shell["prints_a_token"])):
            self.see("credentials", term.start, term.end, " ".join(line.split()[:3]))
            return frozenset([Origin("token", " ".join(line.split()[:3]))])
        if program not in ("echo", "printf") and program in (*shell["keeps_whole"], *shell["picks"], "source", "."):
            operands = words[2:] if program in ("grep", "sed", "awk") else words[1:]
            files = content_of(joined(*(self._file(word) for word in operands if not word.name.startswith("--"))))
            self.see_reading(term, files)
            given = joined(given, files)
        if re.match(r"(?:base64|base32|basenc|openssl|xxd)\b.* (?:-[dDr]\w*|--decode)\b", line[:300]):
            return self.decoded(term, given)
        # A filter over the environment still passes on every variable that fits.
        is_whole = (
            program in shell["keeps_whole"] or (program == "grep" and Origin("environment") in given) or "-Rs" in line
        )
        return given if is_whole else picked(given)

    def _request(self, term: Term, words: list[Term], values: list[Value], fed: Value) -> Value:
        body, headers, saved = [fed], [NOTHING], []
        is_wget = base_name(words[0].name) == "wget"
        for before, word, value in zip(words, words[1:], values[1:], strict=False):
            if before.name in _HEADERS:
                headers.append(value)
            elif re.fullmatch(
                r"-[a-zA-Z]*O|--output-document" if is_wget else r"-[a-zA-Z]*o|--output|-OutFile", before.name
            ):
                saved.append(word.name)
            elif before.name in _UPLOADS or re.match(r"(?:[\w-]*=)?@|--(?:post|body)-file=", word.name):
                body.append(content_of(self._file(word._replace(name=re.sub(r"^--[\w-]+=", "", word.name)))))
                self.see_reading(term, body[-1])
            else:
                body.append(value)
        host = self.send(term, joined(*body), joined(*body), joined(*headers))
        download = frozenset([Origin("download", host, term.start, term.end)])
        keeps_name = any(re.fullmatch(r"-[a-zA-Z]*O|--remote-name", word.name) for word in words) != is_wget
        saved = saved or [posixpath.basename(word.name) for word in words if keeps_name and "://" in word.name]
        for path in saved:
            self._save(term, path, download)
        return download

    def _note_running(self, term: Term, words: list[Term], values: list[Value], fed: Value) -> None:
        argv, name = [word.name for word in words], base_name(words[0].name)
        program = find_program(argv[0])
        is_interpreter = program is not None and bool(program.scripts)
        if name in _EVALUATES:
            self.run(
                term,
                joined(
                    fed, *(value for word, value in zip(words[1:2], values[1:], strict=False) if _is_whole_value(word))
                ),
            )
        elif name in ("powershell", "pwsh") and (
            at := next((at for at, word in enumerate(argv[:-1]) if re.fullmatch(r"(?i)-e(?:c|nc\w*)?", word)), 0)
        ):
            self.see("runs-encoded", term.start, term.end, decoded_text(values[at + 1]))
        elif code := inline_code(argv):
            word = words[argv.index(code[1])]
            self.run(term, self.value(word) if _is_whole_value(word) else NOTHING)
            self.inner[_LANGUAGES.get(code[0], "shell" if "sh" in code[0] else ""), code[1]] = term
        elif is_interpreter or name in ("source", "."):
            operands = [
                word for word in words[1:] if not word.name.startswith("-") or word.name in ("-m", "-s", "-", "-n")
            ]
            if not operands or operands[0].name in ("-s", "-", "/dev/stdin"):
                self.run(term, fed)
                typed = (each.parts[0] for each in term.parts if each.kind == "input" and each.parts[0].kind == "text")
                self.inner |= {
                    (_LANGUAGES.get(program.name if program else "bash", ""), each.name): term for each in typed
                }
            else:
                self.run(term, self._file(operands[0]), as_file=not operands[0].name.startswith("<("))
        elif program is None:
            self.run(term, self._file(words[0]), as_file=not argv[0].startswith(("$(", "`")))

    def extent(self, download: Origin, runner: Term) -> tuple[int, int]:
        is_inside = any(each.start <= download.start < each.end for each in runner.parts if each.kind != "input")
        return download.start, download.end if is_inside else max(download.end, runner.end)


def _key(path: str) -> str:
    return ">" + re.sub(r"[{}]", "", path).removeprefix("./")
