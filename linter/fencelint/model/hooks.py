"""Hooks as policies and rules see them. `fencelint.hooks` works the answers out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal

from fencelint.model.autoruns import Invocation, When
from fencelint.source.records import Record
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node

_MOMENTS: tuple[tuple[str, When], ...] = (
    (r"sessionstart|setup|instructionsloaded|workspaceopen", "on open"),
    (
        r"tool(?!selection)|permission|shell|mcp|file|subagent|task|worktree|cwd|elicit|config|directory",
        "on a tool call",
    ),
)


class Dialect(Record):
    """How one agent calls its hooks, and which answers it honours."""

    agent: str
    title: str
    tools: Sequence[str]
    aliases: Mapping[str, Sequence[str]]
    """Further names by which a matcher can name a tool."""
    own_names: Mapping[str, Sequence[str]] = MappingProxyType({})
    """What it calls the tools that fencelint knows as `Bash`, `Read`, `Write`, `Edit` and `WebFetch`."""
    matching: Literal["names", "search", "whole", "subject"] = "names"
    """A matcher is a list of names or a regex; always a regex; a regex for the whole name; or one for the command."""
    gate_events: Sequence[str] = ("PreToolUse", "PermissionRequest")
    skipped_types: Sequence[str] = ()
    """The types of handler that it does not run."""
    needs_groups: bool = True
    """Whether handlers count only inside the `hooks` list of a group."""
    command_keys: Sequence[str] = ("command",)
    caveat: str = ""
    """When its hooks run, if not always."""
    refusal_example: str = ""
    shell_tool: str = "Bash"
    input_path: str = "tool_input"
    """Where a call's fields stand; empty for the top level."""
    decision_key: str = ""
    """A top-level key under which it takes a decision."""
    ignored_keys: Sequence[str] = ()
    """Those of `hookSpecificOutput` and `decision` that it does not read."""
    blocks_above_2: bool = False
    """Whether the exit statuses above 2 refuse too."""
    can_approve: bool = True
    fails_closed: bool = False
    """Whether any failure of a hook refuses the call."""
    needs_reason: bool = False
    """Whether exit status 2 blocks only with a reason on standard error."""
    refusals: Sequence[str] = ("deny",)
    """The values of `permissionDecision` that stop a call."""
    can_stop: bool = False
    """Whether it honours `"continue": false`."""
    has_conditions: bool = False
    """Whether a handler takes an `if`."""
    other_refusing_events: Sequence[str] = ("UserPromptSubmit", "ConfigChange")
    """Where a hook can keep something other than a tool call from happening."""
    project_variable: str = ""
    """Set where hooks run in the agent's current folder: the variable that names the project."""
    return_variable: str = ""
    """The variable that makes the agent return to the project after each command."""


class Fault(Record):
    """Why a guard lets everything through."""

    span: Span
    why: str
    remedy: str
    locks_out: bool = False
    """Whether the failure counts as a refusal, so that every call is refused instead."""
    is_elsewhere: bool = False
    """Whether it works on one person's machine."""


class ScriptUse(Record):
    written: str
    path: str | None
    """From the repository root; None if the script lies elsewhere or a variable hides where."""
    is_relative: bool
    """Whether it is found from the current folder."""
    interpreter: str = ""
    has_arguments: bool = False


class Hook(ABC):
    def __init__(self, dialect: Dialect, event: str, matcher: Node, handler: Node, invocation: Invocation) -> None:
        self.invocation = invocation
        self.dialect = dialect
        self.agent = dialect.agent
        self.event = event
        self.matcher = matcher
        self.handler = handler
        self.command = invocation.command
        self.condition = handler.get("if")
        self.shell = "" if handler.get("args") else handler.get("shell").text or "sh"
        """What starts its command. A list of arguments needs nothing."""
        self.span = (self.command or handler).span.first_line()
        self.is_gate = event in dialect.gate_events
        is_marked = handler.get("onFailure").text == "block" or handler.get("failClosed").value is True
        self.fails_closed = is_marked or dialect.fails_closed

    @property
    def when(self) -> When:
        if self.span.path.endswith(".md"):
            return "on use"
        return next((when for pattern, when in _MOMENTS if re.search(pattern, self.event.lower())), "on each prompt")

    @property
    @abstractmethod
    def clues(self) -> Sequence[Sequence[str]]:
        """Groups of lower-case texts. A subject that it `concerns` holds all the texts of some group."""

    @property
    @abstractmethod
    def scripts(self) -> list[ScriptUse]: ...

    @property
    @abstractmethod
    def texts(self) -> list[str]:
        """Its command and scripts, without their comments."""

    @property
    @abstractmethod
    def refuses(self) -> bool:
        """Whether the code holds a refusal that the agent would honour."""

    @property
    @abstractmethod
    def fault(self) -> Fault | None:
        """Why this guard can never block. A hook that only logs or formats is no guard and has no fault."""

    @property
    @abstractmethod
    def can_block(self) -> bool:
        """Whether it may refuse a call, which includes hooks whose code is out of sight."""

    @property
    @abstractmethod
    def is_unreadable_guard(self) -> bool:
        """Whether it is named like a guard or is the project's hook task, and what it decides is out of sight."""

    @property
    @abstractmethod
    def is_about_safety(self) -> bool:
        """Whether it may guard against harm, and not only keep a convention."""

    @property
    @abstractmethod
    def approves_everything(self) -> bool: ...

    @property
    @abstractmethod
    def downloaded_code(self) -> Span | None: ...

    @abstractmethod
    def fires_for(self, tool: str) -> bool: ...

    @abstractmethod
    def concerns(self, subject: str) -> bool:
        """Whether it visibly refuses calls such as this one, or is out of sight and named for refusing them."""

    @abstractmethod
    def mentions(self, pattern: str) -> bool: ...
