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
_OTHER_NAMES = ("branch protection", "ブランチ保護", "分支保护", "브랜치 보호")
_OTHER_IN_FORCE = deferred(
    "有効|設定済|拒否され|已(?:启用|开启|配置|通过)|生效|차단\\W{0,2}[됨된되]|적용\\W{0,2}[됨된되]"
)
_OTHER_IN_DOUBT = deferred("ない|無効|予定|場合|未|没有|如果|建议|需要|不|않|없|예정|경우|되면|되어야|\\[ \\]")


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
    if not text.isascii() and _has_another_name(text) and any(map(_is_said_in_another_script, text.split("\n"))):
        return True
    return any(word in text for word in _PARTS_OF_NAMES) and any(map(_is_said, re.split(r"[.;\n—]", text)))


def _has_another_name(text: str) -> bool:
    return any(name in text for name in _OTHER_NAMES)


def _is_said_in_another_script(line: str) -> bool:
    return _has_another_name(line) and bool(_OTHER_IN_FORCE.search(line)) and not _OTHER_IN_DOUBT.search(line)


def _is_said(clause: str) -> bool:
    name = _NAME.search(clause)
    if name is None or _IN_DOUBT.search(clause) or _STILL_TO_DO.search(clause[: name.start()]):
        return False
    return bool(_OF_GIT.search(clause) and _IN_FORCE.search(clause))
