"""The commands by which a project deploys, migrates, publishes or installs, judged from its own files."""

import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from fencelint.commands.table import find_program
from fencelint.model.policy import Policy
from fencelint.prose.mentions import command_in
from fencelint.source.deferred import deferred
from fencelint.source.text import Source
from fencelint.workspace.manifests import package_json

_COMMAND = deferred(r"(?m)(?:`|^[ \t]{0,8}(?:\$ )?)((?:\./)?[a-z][\w-]{0,20} [\w:./=-]{1,40}(?: [\w:./=-]{1,40}){0,3})")
_TASK = deferred(r"\w+:[\w:*-]+")
_RUN_THROUGH = deferred(
    r"((?:pnpm (?:exec )?|yarn |bunx |bundle exec |(?:uv|poetry) run (?:python )?|bin/))([a-z][\w.-]{1,30}) "
)
_IN_A_CONTAINER = deferred(
    r"docker(?:[ -]compose)? (?:exec|run) (?:--?[a-zA-Z]{1,4} ){0,3}\w[\w.-]{0,40} ([a-z][\w.-]{1,30}) "
)
_REBASES = deferred(r"(?i)\brebas(?:e|ed|ing) (?:\w{1,10} ){0,2}on(?:to)? |git rebase (?:origin/|main|master|develop)")
_MASTER = deferred(r"(?:`|origin[/ ]|checkout |switch |--base )master(?![\w./-])")
_STATED_BRANCH = deferred(
    r"(?im)^\W{0,6}(?:the |our )?(?:default|main) branch(?: is|\W{0,2}:\W{0,2}) "
    r"`(main|master|develop|dev|trunk|release|stable)`"
)
_THROUGH_NPX = ("prisma", "drizzle-kit", "wrangler", "sst", "cdk")
_NODE_RUNNERS = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock", "npm": "package.json"}
_WITHOUT_PIP = frozenset(("uv.lock", "poetry.lock"))
_ECOSYSTEMS = {
    r"\bnpm\b": tuple(_NODE_RUNNERS),
    r"\b(?:pypi|pip|python)\b": ("pip", "uv", "poetry", "twine"),
    r"\bnuget\b": ("dotnet",),
    r"\bcrates?\b": ("cargo",),
    r"\b(?:ruby)?gems?\b": ("gem", "bundle"),
}
_MAX_COMMANDS = 4
_MAX_RUNNERS = 2


def of_named_ecosystem(commands: list[str], words: str) -> list[str]:
    """ "Never publish to npm" says nothing of other registries."""
    programs = [name for pattern, names in _ECOSYSTEMS.items() if re.search(pattern, words) for name in names]
    return [command for command in commands if not programs or command.partition(" ")[0] in programs]


class Toolchain:
    def __init__(self, policy: Policy, instructions: list[Source]) -> None:
        self.policy = policy
        self._instructions = instructions
        self._names = policy.files.names_in(policy.folder)
        self._found: dict[int, list[str]] = {}

    @cached_property
    def _shown(self) -> list[str]:
        """The commands that the instructions and the allow entries show."""
        written = (match[1] for source in self._instructions for match in _COMMAND.finditer(source.text))
        commands = dict.fromkeys((*written, *(grant.pattern for grant in self.policy.grants)))
        return [command for command in commands if find_program(command.partition(" ")[0])]

    @cached_property
    def _programs(self) -> set[str]:
        return {command.removeprefix("npx ").partition(" ")[0] for command in self._shown}

    @cached_property
    def _runner(self) -> str | None:
        return next(
            (name for name, file in _NODE_RUNNERS.items() if name in self._programs or file in self._names), None
        )

    @cached_property
    def _runners_of(self) -> dict[str, list[str]]:
        """For each program, the words that the instructions put before it, such as `bundle exec `."""
        found: dict[str, dict[str, None]] = {}
        for match in (match for source in self._instructions for match in _RUN_THROUGH.finditer(source.text)):
            found.setdefault(match[2], {})[match[1]] = None
        return {program: list(runners) for program, runners in found.items()}

    @cached_property
    def default_branch(self) -> str:
        texts = [source.text for source in self._instructions]
        if stated := next(filter(None, map(_STATED_BRANCH.search, texts)), None):
            return stated[1]
        is_master = any(map(_MASTER.search, texts)) and not any(re.search(r"\bmain\b", text) for text in texts)
        return "master" if is_master else "main"

    @cached_property
    def rebases(self) -> bool:
        """Whether the instructions have the agent rebase, after which it needs a push with a lease."""
        return any(_REBASES.search(source.text) for source in self._instructions)

    @cached_property
    def contained_programs(self) -> set[str]:
        """Those that the instructions run in a container."""
        return {program for source in self._instructions for program in _IN_A_CONTAINER.findall(source.text)}

    def spellings(self, command: str) -> list[str]:
        """`db:push` is a task's name, and no program. A project's tool is mostly run through another."""
        if not _TASK.fullmatch(command):
            runners = self._runners_of.get(command.partition(" ")[0], [])
            usual = ["npx "] if command.startswith(_THROUGH_NPX) and "package.json" in self._names else []
            usual += ["python "] if command.startswith("manage.py ") else []
            return [f"{runner}{command}" for runner in dict.fromkeys(("", *usual, *runners[:_MAX_RUNNERS]))]
        return [f"rails {command}" if "Gemfile" in self._names else f"{self._runner or 'npm'} run {command}"]

    def has_task(self, command: str) -> bool:
        """False for what reads as the name of a task, and is none of the project's."""
        if not _TASK.fullmatch(command) or "Gemfile" in self._names:
            return True
        scripts = package_json(self.policy.files, self.policy.folder).get("scripts").entries
        return any(fnmatchcase(name, command) for name in scripts)

    def commands(self, topic: str, form: dict[str, Any]) -> list[str]:
        if id(form) not in self._found:
            self._found[id(form)] = self._find(topic, form)
        return self._found[id(form)]

    def _find(self, topic: str, form: dict[str, Any]) -> list[str]:
        # If deny or ask entries already name commands of this topic, those are the commands that the rule means.
        gated = [
            each for each in self.policy.gated_commands if (named := command_in(each)) and named[:2] == (topic, "named")
        ]
        if gated and "operand" not in form:
            return gated[:_MAX_COMMANDS]
        runner = self._runner
        tools = self.own_tools(form)
        names = list(package_json(self.policy.files, self.policy.folder).get("scripts").entries)
        names += [
            command.split()[2]
            for command in self._shown
            if re.match(rf"{runner} run \S*\w(?: |$)", command) and "*" not in command
        ]
        names = [name for name in names if not re.search(r"dry|check|status|list", name)]
        scripts = [
            f"{runner} run {name}" for name in dict.fromkeys(names) if re.match(form.get("scripts", "(?!)"), name)
        ]
        return list(dict.fromkeys(tools + scripts[:_MAX_COMMANDS]))

    def own_tools(self, form: dict[str, Any]) -> list[str]:
        tools = [tool["command"] for tool in form["tools"] if self._uses(tool)]
        if "operand" in form:
            tools = [tool for tool in tools if tool.partition(" ")[0] not in _NODE_RUNNERS.keys() - {self._runner}]
        if "operand" in form and "pip" not in self._programs and not _WITHOUT_PIP.isdisjoint(self._names):
            tools = [tool for tool in tools if tool != "pip install"]
        return [f"npx {tool}" if tool.startswith(_THROUGH_NPX) else tool for tool in tools]

    def _uses(self, tool: dict[str, str]) -> bool:
        program = tool["command"].partition(" ")[0]
        is_shown = program in self._programs and program not in ("python", "php")
        # Instructions in any ecosystem show npm, to install a tool or build a site.
        is_shown = is_shown and tool["command"] != "npm publish"
        return is_shown or any(fnmatchcase(name, tool["when"]) for name in self._names)
