"""The ways in which an agent runs."""

from typing import NamedTuple

from fencelint.model.launches import Start
from fencelint.model.policy import Policy
from fencelint.syntax.nodes import MISSING, Node


class Session(NamedTuple):
    """One way in which an agent runs: with the project's settings, or with something on top of them."""

    policy: Policy
    origin: str
    """`settings`, `skill`, `manual skill` (one that only a person can invoke), `launch` or `runtime`."""
    start: Start | None = None

    @property
    def layer(self) -> Node:
        """What a launcher or a skill puts on top of the settings."""
        if self.start:
            return self.start.layer
        return self.policy.own_layer if self.is_skill else MISSING

    @property
    def path(self) -> str:
        """The file that puts something on top of the settings."""
        if self.start:
            return self.start.span.path
        return "" if self.origin == "settings" else self.policy.own_layer.span.path

    @property
    def is_dormant(self) -> bool:
        """Whether that file came with a skill that has a licence of its own, and lies where its agent does not look."""
        names = self.path.split("/")[:-1]
        start = next((at for at, name in enumerate(names) if name in ("skills", "plugins")), len(names))
        hidden = {name for name in names[:start] if name.startswith(".")}
        if not hidden or not hidden.isdisjoint(self.policy.declaration.folders):
            return False
        folders = ("/".join(names[: depth + 1]) for depth in range(start + 1, len(names)))
        return any(name.startswith("LICENSE") for folder in folders for name in self.policy.files.names_in(folder))

    @property
    def is_skill(self) -> bool:
        return self.origin.endswith("skill")
