"""One hook handler, read from its command and scripts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from fencelint.hooks import outcomes
from fencelint.hooks.code import Code
from fencelint.hooks.harms import downloaded_code
from fencelint.hooks.printing import approves_the_rest, unread_refusal
from fencelint.hooks.reading import reading_of
from fencelint.hooks.subjects import clues_in, is_about, is_named_for
from fencelint.hooks.wiring import condition_fault, matcher_fault, script_faults
from fencelint.model.autoruns import Invocation
from fencelint.model.hooks import Dialect, Fault, Hook, ScriptUse
from fencelint.source.files import Files
from fencelint.source.text import Span
from fencelint.syntax.nodes import Node
from fencelint.syntax.regex import searcher

_GUARDS_NAME = r"block|guard|deny|protect|safe|(?<![a-z])gate"
_OWN_HOOK = r"(?:exec )?(?:just|make|task|mise run|go run|cargo run|cargo xtask) .{0,200}hook"
_HARM = (
    r"(?i)\brm\b|push|force|reset|sudo|\.env|secret|credential|token|\bprod|deploy|\bdrop\b|curl"
    r"|publish|destr[ou]|delet|danger|protect|sensitive|secur|safe|no-verify|\bmain\b|\bmaster\b"
)


class Handler(Hook):
    def __init__(
        self, dialect: Dialect, event: str, matcher: Node, handler: Node, invocation: Invocation, files: Files
    ) -> None:
        super().__init__(dialect, event, matcher, handler, invocation)
        self.files = files
        self.folder = invocation.folder
        self.reading = reading_of(files, invocation)

    def fires_for(self, tool: str) -> bool:
        matcher, dialect = self.matcher.text, self.dialect
        names = dialect.own_names.get(tool) or (tool, *dialect.aliases.get(tool, ()))
        if dialect.matching == "subject":
            is_for_tool = tool in dialect.tools or (tool.startswith("mcp_") and "mcp_" in dialect.tools)
            return is_for_tool and matcher.lower() not in ("shell", "bash")
        if not matcher or (matcher == "*" and dialect.matching != "whole"):
            return True
        if dialect.matching == "names" and re.fullmatch(r"[\w ,|-]+", matcher):
            return any(name.strip() in names for name in re.split("[|,]", matcher))
        search = searcher(f"^(?:{matcher})$" if dialect.matching == "whole" else matcher)
        return search is not None and any(map(search, names))

    @property
    def scripts(self) -> list[ScriptUse]:
        return self.reading.scripts

    @property
    def codes(self) -> list[Code]:
        return self.reading.codes

    @property
    def texts(self) -> list[str]:
        return [code.text for code in self.codes]

    @cached_property
    def refuses(self) -> bool:
        if self.fails_closed and any(code.find(r"exit[ (]+[1-9]") for code in self.codes):
            return True
        if self.dialect.blocks_above_2 and self.mentions(r"exit[ (]+(?:[3-9]|\d\d)") and self.mentions(outcomes.PRINTS):
            return True
        return outcomes.blocks(self.codes, self.dialect, self.event)

    @cached_property
    def fault(self) -> Fault | None:
        if not self.is_gate:
            return self._late_fault()
        if in_path := next(script_faults(self, self.reading), None):
            return in_path
        attempt = None if self.refuses else outcomes.failed_refusal(self.codes, self.dialect, self.event)
        if not self.refuses and not attempt:
            return None
        for key in ("async", "asyncRewake"):
            if (node := self.handler.get(key)).value is True:
                return Fault(node.place, "it runs in the background, after the call has started", f"remove `{key}`")
        if in_wiring := matcher_fault(self) or condition_fault(self):
            return in_wiring
        return (attempt or self._lost_refusal() or self._input_fault()) if self.reading.is_in_sight else None

    def _lost_refusal(self) -> Fault | None:
        if self.scripts and (dropped := outcomes.dropped_status(self.codes, self.dialect)):
            return dropped
        if self.fails_closed or outcomes.exits_2(self.codes) or self.dialect.blocks_above_2:
            return None
        return outcomes.wrong_event(self.codes, self.dialect, self.event) or unread_refusal(self.codes)

    def _input_fault(self) -> Fault | None:
        is_given_arguments = any(use.has_arguments for use in self.scripts)
        if unset := outcomes.unset_input(self.codes):
            return unset
        if not is_given_arguments and (span := outcomes.reads_only_arguments(self.codes[1:2])):
            return Fault(span, "it reads arguments, but is given none", "read the call as JSON from stdin")
        if self.dialect.input_path == "tool_input":
            return outcomes.wrong_field(self.codes)
        return outcomes.foreign_field(self.codes, self.dialect.input_path)

    def _late_fault(self) -> Fault | None:
        """After a call, status 2 is good for feedback, so only a script that is named as a guard counts."""
        names = " ".join(use.written.rpartition("/")[2] for use in self.scripts)
        if not re.fullmatch(r"(?i)PostToolUse|AfterTool|afterShellExecution", self.event) or not re.search(
            r"(?<![a-z])(?:block|deny|prevent)", names
        ):
            return None
        if (
            not self.fires_for("Bash")
            or not self.refuses
            or self.mentions(r"hook_event_name|tool_response|PostToolUse")
        ):
            return None
        why = f"a {self.event} hook runs after the call has been made"
        return Fault(self.span, why, f"use the {self.dialect.gate_events[0]} event")

    @property
    def can_block(self) -> bool:
        in_background = self.handler.get("async").value is True
        return self.is_gate and not in_background and not self.fault and (self.refuses or not self.reading.is_in_sight)

    @cached_property
    def is_unreadable_guard(self) -> bool:
        if not self.can_block or self.reading.is_in_sight:
            return False
        is_the_projects = any(re.match(_OWN_HOOK, " ".join(argv)) for argv in self.reading.commands)
        return is_the_projects or bool(re.search(_GUARDS_NAME, self.command.text))

    @property
    def is_about_safety(self) -> bool:
        return not self.reading.is_in_sight or self.mentions(_HARM)

    @cached_property
    def _refuses_whatever_it_sees(self) -> bool:
        is_unconditional = not self.mentions(r"\b(if|case|grep|test|switch)\b|&&|\|\|")
        is_narrow = " " in self.condition.text.removesuffix(" *)") or "." in self.condition.text
        return self.refuses and (is_unconditional or is_narrow)

    def concerns(self, subject: str) -> bool:
        if self.dialect.matching == "subject" and "Bash" in self.dialect.tools:
            search = searcher(self.matcher.text)
            if search is None or not search(subject):
                return False
        if self._refuses_whatever_it_sees or (self.is_unreadable_guard and is_named_for(self.command.text, subject)):
            return True
        return self.refuses and is_about(self.codes, subject)

    @property
    def clues(self) -> Sequence[Sequence[str]]:
        if self.condition:
            is_for_commands = self.condition.text.startswith("Bash(")
            return [re.findall(r"[\w-]+", self.condition.text[5:].lower()) if is_for_commands else ()]
        if self._refuses_whatever_it_sees or self.is_unreadable_guard:
            return [()]
        return clues_in(self.codes) if self.refuses else []

    def mentions(self, pattern: str) -> bool:
        return any(code.find(pattern) for code in self.codes)

    @cached_property
    def approves_everything(self) -> bool:
        is_narrow = self.condition.text.partition("(")[2] not in ("", "*)")
        if not (self.is_gate and self.dialect.can_approve and self.reading.is_in_sight) or is_narrow:
            return False
        if outcomes.always_approves(self.codes, self.dialect):
            return True
        is_honoured = self.mentions("hookEventName") or self.mentions("approve") or not self.dialect.needs_groups
        return is_honoured and not self.fault and approves_the_rest(self.codes[1] if self.scripts else self.codes[0])

    @property
    def downloaded_code(self) -> Span | None:
        return downloaded_code(self.reading.reached)
