"""Whether a project says that the server guards its branches. No file can show that it does."""

import re

from fencelint.prose.guides import guides_of
from fencelint.source.deferred import deferred
from fencelint.source.text import Source
from fencelint.workspace.project import Project, analysis

_NAME = deferred(r"branch[ -]protection|\brulesets?\b|repository rules")
_PARTS_OF_NAMES = ("protection", "ruleset", "repository rules")
_IN_FORCE = deferred(
    r"\b(?:has|have|enforce[sd]?|enabled|active|rejects?|blocks?|prevents?|require[sd]|protected|prs only)\b"
)
_IN_DOUBT = deferred(r"\b(?:not|none|disabled|todo|should|if|once|yet|recommend\w*|optional)\b|n't|\[ \]")
# After the name, these mostly tell what it stops: "no force pushes".
_STILL_TO_DO = deferred(r"\b(?:no|without|set up|configure|enable|add|turn on|check|verify|ensure)\b")


@analysis
def speaks_of_branch_protection(project: Project) -> bool:
    if any(_says_so(file.source) for file in project.instructions):
        return True
    return any(map(_says_so, guides_of(project)))


def _says_so(source: Source) -> bool:
    text = source.text.lower()
    for clause in re.split(r"[.;\n—]", text) if any(word in text for word in _PARTS_OF_NAMES) else ():
        name = _NAME.search(clause)
        is_said = name and _IN_FORCE.search(clause) and not _STILL_TO_DO.search(clause, 0, name.start())
        if is_said and not _IN_DOUBT.search(clause):
            return True
    return False
