"""The commands that describe the rules."""

from typing import Any

from fencelint.cli import options
from fencelint.cli.command import command
from fencelint.engine.catalogue import all_rules
from fencelint.engine.configuration import check_rule_name
from fencelint.report import catalogue


@command("", *options.output("text", "json", "markdown"))
def rules(**given: Any) -> int:
    """List the rules."""
    render = {"text": catalogue.as_text, "json": catalogue.as_json, "markdown": catalogue.as_markdown}[given["format"]]
    options.emit(render(all_rules().values()), given["output"])
    return 0


@command("RULE")
def explain(name: str) -> int:
    """Print the page of a rule, or those of a family."""
    check_rule_name(name)
    options.emit("\n".join(catalogue.page(rule) for rule in all_rules().values() if rule.is_named_by([name])), None)
    return 0
