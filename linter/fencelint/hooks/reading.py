"""A command line, with the repository's code that it leads to."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from fencelint.commands.table import base_name
from fencelint.commands.uses import script_of
from fencelint.hooks import outcomes
from fencelint.hooks.code import Code
from fencelint.hooks.scripts import after_any_cd, or_found_in, read_script, scripts_along
from fencelint.hooks.tasks import tasks_of
from fencelint.model.agents import variables
from fencelint.model.autoruns import Invocation
from fencelint.model.hooks import ScriptUse
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Source
from fencelint.source.tree import Kind
from fencelint.syntax.shell import parse_shell, past_limits

_PLAIN_TOOLS = {
    *("[", "[[", "bash", "cat", "cd", "echo", "exit", "grep", "jq", "node", "printf", "python", "python3", "read"),
    *("sh", "test", "true"),
}
_STARTS_PROGRAMS = deferred(r"subprocess|os\.(?:system|exec|popen)|runpy|child_process|Bun\.spawn|execa|Deno\.Command")
_SCRIPT_NAME = deferred(r"[\w./-]{1,200}\.(?:sh|bash|py|[cm]?[jt]s|ps1)\b")
_DATA_NAME = deferred(r"[\w./-]{1,200}\.(?:txt|json|ya?ml|toml|conf|list|regex)\b")
_MAX_REACHED = 60


class Reading:
    def __init__(self, files: Files, invocation: Invocation) -> None:
        self.files = files
        self.invocation = invocation
        self.folder = invocation.folder
        command, words = invocation.command, [word.text for word in invocation.arguments.strings]
        text = command.text
        if invocation.arguments:
            # Variables in these words are still expanded, so they take double quotes.
            text = " ".join(each if re.fullmatch(r"[\w./@:=-]+", each) else _quoted(each) for each in (text, *words))
        self.line = Code(text, command.span, "shell")
        self.commands = [each.argv for each in parse_shell(text).commands if each.words]
        self.unread: list[str] = []
        """The scripts that it runs and that could not be read. It is complete once `reached` is known."""

    @cached_property
    def scripts(self) -> list[ScriptUse]:
        found = [self._placed(use) for use in scripts_along(self.commands, self.files, self.folder)]
        found = [use if self._can_locate(use) else use._replace(path=None, is_relative=False) for use in found]
        return after_any_cd(found, self.commands)

    def _placed(self, use: ScriptUse) -> ScriptUse:
        """A hook that a subproject inherits is written for the folder that holds its own configuration."""
        own = posixpath.dirname(posixpath.dirname(self.invocation.command.span.path))
        is_inherited = self.folder != own and f"{self.folder}/".startswith(f"{own}/".lstrip("/"))
        return or_found_in(use, own, self.files) if is_inherited else use

    def _can_locate(self, use: ScriptUse) -> bool:
        """A plugin's or a user's command runs in projects other than the one that holds it."""
        source = self.invocation.command.span.source
        if self.invocation.in_plugin or any(name in use.written for name in variables("plugin")):
            return self.invocation.in_plugin and any(name in use.written for name in variables("plugin"))
        if not source.in_repository:
            return (use.path or "").startswith("~/")
        is_doubtful = source.path.endswith(".md") and use.is_relative
        return not is_doubtful or self.files.kind(use.path or "") is Kind.FILE

    @cached_property
    def _deciding(self) -> tuple[list[Code], bool]:
        codes, complete = [self.line], bool(self.invocation.command)
        printed = [argv[1] for argv in self.commands if argv[0] == "cat" and argv[1:2] and argv[1].endswith(".json")]
        for path in printed:
            if source := self.files.source(f"{self.folder}/{path}".lstrip("/"), optional=True):
                codes.append(Code(source.text, source.span(), "javascript"))
        for use in self.scripts:
            found, whole = read_script(self.files, use.path) if use.path else ([], False)
            codes, complete = codes + found, complete and whole
            if not found:
                self.unread.append(use.path or use.written)
        for code in codes:
            if code.language == "shell" and (cause := past_limits(code.text)):
                self.files.note_gap(code.span.first_line(), cause)
        runs_others = not self.scripts and any(base_name(argv[0]) not in _PLAIN_TOOLS for argv in self.commands[-1:])
        return codes, complete and not runs_others and not outcomes.passes_on_status(codes)

    @property
    def codes(self) -> list[Code]:
        """The line, its scripts, and what they include."""
        return self._deciding[0]

    @property
    def is_in_sight(self) -> bool:
        """Whether all the code that decides its exit status was read."""
        return self._deciding[1]

    @cached_property
    def reached(self) -> list[Code]:
        """`codes`, and the scripts and tasks that they start in turn."""
        found = {code.span: code for code in self.codes}
        queue = list(found.values())
        for code in queue:
            for called in self._called_by(code):
                if called.span in found:
                    continue
                if len(found) >= _MAX_REACHED:
                    self.unread.append(called.span.path)
                else:
                    found[called.span] = called
                    queue.append(called)
        return queue

    def _called_by(self, code: Code) -> Iterator[Code]:
        if code.language != "shell":
            names = _SCRIPT_NAME.findall(" ".join(code.strings)) if _STARTS_PROGRAMS.search(code.text) else []
        else:
            parts = parse_shell(code.text).commands
            commands = [each.argv for each in parts if each.words]
            yield from (task for argv in commands for task in tasks_of(argv, self.files, self.folder))
            names = [name for argv in commands if (name := script_of(argv))]
            # A path is often kept in a variable first.
            names += _SCRIPT_NAME.findall(
                " ".join(word.raw.partition("=")[2] for each in parts for word in each.assignments)
            )
        for name in dict.fromkeys(names):
            if path := self._near(code, name):
                codes = read_script(self.files, path)[0]
                yield from codes
                if not codes and path not in self.unread:
                    self.unread.append(path)

    def _near(self, code: Code, name: str) -> str | None:
        """The file that a path may name, whatever folder a variable at its start stands for."""
        tail = re.sub(r"^.*(?:[)}]|\$\w+)/", "", name[-300:].replace("\\", "/"))
        own = posixpath.dirname(code.span.path)
        if tail.startswith("~") or (not code.span.source.in_repository and not own.startswith("~/")):
            return None
        bases = (own, self.folder, posixpath.dirname(own)) if code.span.source.in_repository else (own,)
        paths = (posixpath.normpath(posixpath.join(base, tail.lstrip("/"))) for base in bases)
        return next((path for path in paths if self.files.kind(path) is Kind.FILE), None)

    @property
    def data(self) -> list[Source]:
        """The lists and tables beside its scripts that they name."""
        found: list[Source] = []
        for code in self.reached[1:]:
            paths = (self._near(code, name) for name in dict.fromkeys(_DATA_NAME.findall(code.text)))
            beside = (path for path in paths if path and "/" in path and "settings" not in path)
            found += filter(None, (self.files.source(path, optional=True) for path in beside))
        return found


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\`]|\$(?=\())', r"\\\1", word) + '"'


def reading_of(files: Files, invocation: Invocation) -> Reading:
    return files.kept(Reading, invocation)
