"""fencelint works out what a coding agent can really do. These names are the public API."""

from __future__ import annotations

import os
from collections.abc import Sequence

from fencelint.agents.actions import Action, Verdict
from fencelint.agents.claude.policy import ClaudePolicy
from fencelint.agents.codex.policy import CodexPolicy
from fencelint.agents.policy import Flaw, Policy, Restriction
from fencelint.catalogue import Rule, all_rules, rule
from fencelint.configuration import Options
from fencelint.edits import AddItems, AppendLines, RemoveItem, Replace, SetKey
from fencelint.engine import Report, run
from fencelint.errors import FencelintError
from fencelint.exposures import Exposure, Session
from fencelint.findings import Finding, Fix, Label, Level
from fencelint.project import Project
from fencelint.prose.ledger import Entry
from fencelint.prose.status import Standing
from fencelint.source import Span
from fencelint.syntax.nodes import Node
from fencelint.version import __version__
from fencelint.workspace import Workspace

__all__ = [
    "Action",
    "AddItems",
    "AppendLines",
    "ClaudePolicy",
    "CodexPolicy",
    "Entry",
    "Exposure",
    "FencelintError",
    "Finding",
    "Fix",
    "Flaw",
    "Label",
    "Level",
    "Node",
    "Options",
    "Policy",
    "Project",
    "RemoveItem",
    "Replace",
    "Report",
    "Restriction",
    "Rule",
    "Session",
    "SetKey",
    "Span",
    "Standing",
    "Verdict",
    "Workspace",
    "__version__",
    "all_rules",
    "check",
    "rule",
]


def check(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = ".", options: Options | None = None
) -> Report:
    """Lint files or folders, as `fencelint check` does."""
    return run(Workspace.open([paths] if isinstance(paths, str | os.PathLike) else paths, options))
