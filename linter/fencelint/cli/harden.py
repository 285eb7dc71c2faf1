"""The `harden` command."""

import re
from optparse import Option
from typing import Any

from fencelint.cli import options
from fencelint.cli.command import UsageError, command, tell
from fencelint.model.agents import all_agents
from fencelint.patterns.addresses import is_metadata, stranger_under
from fencelint.source.wording import counted


def _hosts(given: list[str]) -> list[str]:
    hosts = [host.lower() for host in given]
    for host in hosts:
        if not re.fullmatch(r"(?:\*\.)?[a-z0-9][a-z0-9.-]*", host):
            raise UsageError(f"{host!r} is no host name; write it as in docs.example.com or *.example.com")
        if stranger_under(host) or is_metadata(host):
            raise UsageError(f"{host!r} would open the boundary; name the hosts that are needed")
    return hosts


@command(
    "[PATH]",
    options.choice("--agent", tuple(all_agents()), repeats=True, help="Default: those in use here."),
    Option("--allow-domain", action="append", metavar="HOST", help="A further host that commands may reach."),
    options.flag("--diff", help="Show the changes as a patch, and write nothing."),
    options.file("--policy", help="Also make the repository comply with this policy."),
    options.COLOUR,
)
def harden(path: str = ".", **given: Any) -> int:
    """Write a boundary that fits this repository: sandbox, hosts, denies and prompts.

    The status is 1 if an agent could not be hardened, if a policy is still not met, or if --diff shows a change.
    """
    from fencelint.fix.write import write_plan
    from fencelint.harden.plan import Hardener
    from fencelint.harden.summary import outcome_of
    from fencelint.report import hardening
    from fencelint.report.escaping import visible
    from fencelint.report.patch import as_patch

    hosts = _hosts(given["allow_domain"] or [])
    hardener = Hardener(options.open_workspace([path], given), given["agent"] or (), hosts)
    for host in (each for each in hosts if not hardener.permits(each)):
        raise UsageError(f"the policy does not list {host}")
    plan = hardener.harden()
    outcomes = [outcome_of(hardener, target) for target in hardener.targets]
    style = options.style_from(given | {"output": None}, hardener.start.root)
    unmet = [each for each in plan.report.findings if each.rule.startswith("policy/") and each.level != "note"]
    left = sum(each.level != "note" for each in plan.report.findings)
    if given["diff"]:
        options.emit(as_patch(plan), None)
    else:
        write_plan(plan)
    lines = [f"Policy not met: {style.place(each.span)}: {visible(each.message)}" for each in unmet]
    files = f"{counted(len(plan.changes), 'file')}: {', '.join(map(style.path, plan.changes))}"
    lines.append(f"{'Would change' if given['diff'] else 'Changed'} {files}." if plan.changes else "Nothing to change.")
    if left:
        lines.append(f"`fencelint check` shows what is left: {counted(left, 'finding')}.")
    summary = hardening.render(outcomes, style, plan.report.masker) + "\n".join(lines)
    if given["diff"]:
        tell(summary)
    else:
        print(summary)
    has_failed = bool(unmet) or any(each.obstacles for each in outcomes)
    return has_failed or bool(given["diff"] and plan.changes)
