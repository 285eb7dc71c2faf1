"""Whether a project says that the server guards its branches. No file can show that it does."""

import re
from itertools import chain

from fencelint.prose.guides import guides_of
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.text import Source
from fencelint.workspace.layout import paths_by_name
from fencelint.workspace.project import Project, analysis

_NAME = deferred(r"branch[ -]protection|\brulesets?\b|repository rules")
_AS_CODE = deferred(
    r"(?:^|/)branch[-_]protections?\.tf$|^\.github/(?:rulesets/[^/]+|branch[-_]protections?)\.(?:json|ya?ml)$"
)
_PARTS_OF_NAMES = ("protection", "ruleset", "repository rules")
_OF_GIT = deferred(r"branch|push|github|repository|\bmain\b|\bmaster\b")
_IN_FORCE = deferred(
    r"\b(?:has|have|enforce[sd]?|enabled|active|rejects?|blocks?|prevents?|require[sd]|protected|prs only)\b"
)
_IN_DOUBT = deferred(
    r"\b(?:not|cannot|none|no effect|no longer|disabled|removed|off|todo|should|must be enabled|if|whether|once|yet"
    r"|recommend\w*|optional)\b|n't|\[ \]"
)
# After the name, these mostly tell what it stops: "no force pushes".
_STILL_TO_DO = deferred(
    r"\b(?:no|without)\b|^[\W\d]{0,20}(?:set up|configure|enable|add|turn on|check|verify|ensure)\b"
)


@analysis
def speaks_of_branch_protection(project: Project) -> bool:
    if any(project.files.once(_says_so, file.source) for file in project.instructions):
        return True
    if any(project.files.once(_says_so, guide) for guide in guides_of(project)):
        return True
    return project.files.kept(_declares_it)


def _declares_it(files: Files) -> bool:
    """Whether the server's rules are kept as code."""
    return any(map(_AS_CODE.search, chain.from_iterable(files.kept(paths_by_name).values())))


def _says_so(source: Source) -> bool:
    text = source.text.lower().replace("\N{NO-BREAK SPACE}", " ")
    return any(word in text for word in _PARTS_OF_NAMES) and any(map(_is_said, re.split(r"[.;\n—]", text)))


def _is_said(clause: str) -> bool:
    name = _NAME.search(clause)
    if name is None or _IN_DOUBT.search(clause) or _STILL_TO_DO.search(clause[: name.start()]):
        return False
    return bool(_OF_GIT.search(clause) and _IN_FORCE.search(clause))
