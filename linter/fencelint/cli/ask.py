"""The commands that answer a question and always exit with 0."""

import sys
from optparse import Option
from typing import Any

from fencelint.cli import options
from fencelint.cli.command import UsageError, command, tell
from fencelint.engine.records import rows_of
from fencelint.engine.workspace import Workspace
from fencelint.model.actions import Action
from fencelint.model.agents import all_agents
from fencelint.report.escaping import visible


def _action(text: str) -> Action:
    try:
        return Action.parse(text)
    except ValueError as error:
        raise UsageError(str(error)) from error


@command(
    "[ACTION] [SUBJECT]...",
    options.choice("--agent", tuple(all_agents()), help="Default: each agent that is configured here."),
    options.flag("--batch", help="Read ACTION SUBJECT lines from standard input; write one line for each."),
    Option("-C", "--project", default=".", metavar="FOLDER", help="Where the agent starts."),
    *options.output("text", "json"),
    *options.SCOPES,
    options_first=True,
)
def can(*words: str, **given: Any) -> int:
    """Say whether an agent may do something, and which entry decides it.

    ACTION is run, read, write, edit, fetch, connect, tool, command-read or command-write. Options go before it.

    Example: fencelint can run git push -f
    """
    from fencelint.report import verdicts

    if given["batch"] and (words or not given["agent"]):
        raise UsageError("--batch needs --agent, and takes its actions from standard input")
    actions = [_action(line) for line in sys.stdin if line.strip()] if given["batch"] else [_action(" ".join(words))]
    workspace = Workspace.open([given["project"]], options.options_from(given))
    project = workspace.project_at(workspace.targets[0])
    agents = [given["agent"]] if given["agent"] else [each for each in all_agents() if project.is_configured(each)]
    style, masker, answers = options.style_from(given, workspace.root), workspace.masker, []
    for policy in map(project.policy, agents or all_agents()):
        for action in actions:
            verdict = policy.decide(action)
            if given["format"] == "json":
                answers.append(verdicts.as_json(policy.agent, action, verdict, masker))
            else:
                answers.append(
                    verdicts.as_line(verdict, style, masker)
                    if given["batch"]
                    else verdicts.as_text(policy.title, verdict, style, masker)
                )
        problems = [(flaw.span, flaw.message) for flaw in policy.flaws if flaw.kind == "rejected"]
        for span, message in problems + [(span, f"not read: {cause}") for span, cause in workspace.files.gaps.values()]:
            tell(f"warning: {style.place(span)}: {visible(masker.text(message))}")
    options.emit("".join(f"{answer}\n" for answer in answers), given["output"])
    return 0


@command("[PATHS]...", *options.output("text", "markdown", "json"), *options.SCOPES)
def prose(*paths: str, **given: Any) -> int:
    """List every written rule, and what enforces it."""
    from fencelint.report import ledger

    workspace = options.open_workspace(paths, given)
    rows, style = rows_of(workspace), options.style_from(given, workspace.root)
    for span, cause in workspace.files.gaps.values():
        tell(f"warning: {style.place(span)}: not read: {visible(cause)}")
    if given["format"] == "text":
        options.emit(ledger.as_text(rows, style), given["output"])
    else:
        options.emit(ledger.as_json(rows) if given["format"] == "json" else ledger.as_markdown(rows), given["output"])
    return 0
