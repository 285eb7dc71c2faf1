"""Controls outside the agent: ignore files, git hooks and secret scanners."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from fencelint.patterns.ignore import ignored_by
from fencelint.prose.paths import shows_its_files
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.workspace.project import Project, analysis

_GIT_HOOK_FILES = (
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
)
_GIT_HOOK_FOLDERS = (".husky", ".githooks", "githooks", ".hooks", "scripts/hooks", "scripts/git-hooks")
SCANNER = (
    r"gitleaks|trufflehog|detect-secrets|ggshield|gitguardian|git[- ]secrets\b"
    r"|secretlint|talisman|ripsecrets|Secret-Detection"
)
_BRANCH_GUARD = (
    r"no-commit-to-branch|(?:symbolic-ref|--abbrev-ref|--show-current|remote_ref)"
    r"(?=[\s\S]{0,600}\b(?:main|master)\b[\s\S]{0,600}exit 1)"
)


class Control(Record):
    span: Span
    what: str
    is_git_hook: bool = False


class OutsideControls:
    def __init__(self, files: Files) -> None:
        self.files = files

    def _sources(self, paths: list[str]) -> list[Source]:
        return [source for path in paths if (source := self.files.source(path, optional=True))]

    @cached_property
    def git_hooks(self) -> list[Source]:
        scripts = [
            f"{folder}/{name}" for folder in _GIT_HOOK_FOLDERS for name in ("pre-commit", "pre-push", "commit-msg")
        ]
        return self._sources([*_GIT_HOOK_FILES, *scripts])

    @cached_property
    def lacks_git_hooks(self) -> bool:
        """Whether the repository shows its tooling, and no git hook among it."""
        if not shows_its_files(self.files):
            return False
        manifest = self.files.source("package.json", optional=True)
        return not (self.git_hooks or (manifest and re.search(r"husky|git-hooks|lefthook|lint-staged", manifest.text)))

    @staticmethod
    def _mentions(sources: list[Source], pattern: str) -> Iterator[Span]:
        for source in sources:
            for match in re.finditer(pattern, source.text, re.IGNORECASE):
                span = source.span(*match.span())
                if "#" not in source.line_span(span.line).text[: span.column]:
                    yield span

    @cached_property
    def scanner(self) -> Control | None:
        workflows = self._sources([*self.files.walk(".github/workflows", deep=False), ".gitlab-ci.yml"])
        if span := next(self._mentions(workflows, SCANNER), None):
            return Control(span, "a secret scanner runs in CI")
        span = next(self._mentions(self.git_hooks, SCANNER), None)
        return Control(span, "a secret scanner runs as a git hook", is_git_hook=True) if span else None

    def branch_guard(self, operation: str) -> Control | None:
        """`operation` is `commit` or `push`."""
        other = (
            "pre-push" if operation == "commit" else ("pre-commit", ".pre-commit-config.yaml", ".pre-commit-config.yml")
        )
        span = next(self._mentions([s for s in self.git_hooks if not s.path.endswith(other)], _BRANCH_GUARD), None)
        return Control(span, "a git hook guards the branch", is_git_hook=True) if span else None

    def ignoring(self, path: str) -> Control | None:
        line = ignored_by(self.files, posixpath.normpath(path).replace("*", ""), is_folder=path.endswith("/"))
        return Control(line, ".gitignore keeps it out of git") if line else None


@analysis
def outside_controls(project: Project) -> OutsideControls:
    return outside_controls(project.parent) if project.parent else OutsideControls(project.files)
