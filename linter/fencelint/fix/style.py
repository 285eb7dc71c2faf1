"""How a project's formatter lays out JSON, so that a fix passes its check."""

import re

from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.records import Record

_CONFIGURATION = deferred(r"\.prettierrc(?:\.\w+)?|prettier\.config\.\w+|biome\.jsonc?")


class Style(Record):
    unit: str = "  "
    """One level of indentation. A file that has one of its own keeps it."""
    width: int = 80
    packs: bool = False
    """Whether a list that fits on one line is put there."""
    newline: str = "\n"


def formatters_style(files: Files) -> Style:
    """That of Prettier or Biome. Their configuration may be a script, so it is only searched."""
    name = next(filter(_CONFIGURATION.fullmatch, sorted(files.names_in(""))), None)
    source = files.source(name, optional=True) if name else None
    if source is None:
        return Style()

    def setting(names: str, default: str) -> str:
        found = re.search(rf"\b(?:{names})\W{{1,8}}(\w{{1,5}})\b", source.text)
        return found[1] if found and found[1].isdecimal() == default.isdecimal() else default

    has_tabs = setting("useTabs|indentStyle", "tab" if source.path.startswith("biome") else "false") in ("true", "tab")
    spaces = min(int(setting("tabWidth|indentWidth", "2")), 8)
    return Style("\t" if has_tabs else " " * (spaces or 2), int(setting("printWidth|lineWidth", "80")), packs=True)
