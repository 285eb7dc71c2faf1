"""The folders that are other repositories."""

import re

from fencelint.source.files import Files


def is_in_a_submodule(files: Files, path: str) -> bool:
    source = files.source(".gitmodules", optional=True)
    folders = re.findall(r"(?m)^[ \t]*path *= *(\S+)", source.text) if source else []
    return any(path.startswith(f"{folder}/") for folder in folders)
