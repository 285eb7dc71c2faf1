"""The folders that are other repositories."""

import re

from fencelint.source.files import Files


def submodule_folders(files: Files) -> list[str]:
    source = files.source(".gitmodules", optional=True)
    return re.findall(r"(?m)^[ \t]*path *= *(\S+)", source.text) if source else []
