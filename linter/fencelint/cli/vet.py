"""The `vet` command."""

from typing import Any

from fencelint.cli import options
from fencelint.cli.command import command


@command("[PATH]", *options.output("text", "markdown", "json"), *options.SCOPES)
def vet(path: str = ".", **given: Any) -> int:
    """List what runs, or is sent, when an agent opens this checkout.

    The repository's own exemptions do not count. The status is 1 if an item has a warning or an error.
    """
    from fencelint.report.vet import render
    from fencelint.vet import items

    workspace = options.open_workspace([path], given | {"exemptions": False})
    result = items.vet(workspace)
    options.emit(render(result, given["format"], options.style_from(given, workspace.root)), given["output"])
    return items.fails(result)
