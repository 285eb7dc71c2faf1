"""The protocol: which requests are answered, and when diagnostics are sent."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from fencelint.fix.checks import Withheld, tried, with_doubts
from fencelint.fix.plan import plan_fixes
from fencelint.lsp.buffers import OpenRepository, root_of
from fencelint.lsp.hover import explanation
from fencelint.lsp.messages import Translator
from fencelint.model.edits import RemoveItem, Replace
from fencelint.model.findings import Finding
from fencelint.report.escaping import markdown, visible
from fencelint.secrets.masking import Masker
from fencelint.source.late_dataclasses import replace
from fencelint.source.wording import shortened
from fencelint.version import __version__

_PAUSE_SECONDS = 0.1
_FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.fencelint"
_MOST_ACTIONS = 20


def _file(uri: str) -> Path | None:
    """A link that leads out of its folder stays where it is, since the repository that holds it has a finding there."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    if not path or "\0" in path:
        return None
    own, real = Path(os.path.realpath(Path(path).parent), Path(path).name), Path(os.path.realpath(path))
    return real if real.is_relative_to(own.parent) else own


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("fencelint", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.repositories: dict[Path, OpenRepository] = {}
        self.roots: dict[Path, Path | None] = {}
        """For each file that has been open, its repository's root, if it has one."""
        self.stale: set[Path] = set()
        self.published: dict[Path, set[str]] = {}
        self.timer: asyncio.TimerHandle | None = None

    @property
    def open_uris(self) -> dict[Path, str]:
        return {file: each.uri for each in self.workspace.text_documents.values() if (file := _file(each.uri))}

    def repository_of(self, uri: str) -> OpenRepository | None:
        if (file := _file(uri)) is None:
            return None
        if file not in self.roots:
            folders = [*(each.uri for each in self.workspace.folders.values()), self.workspace.root_uri or ""]
            self.roots[file] = root_of(file, [each.resolve() for each in map(_file, folders) if each])
        if (root := self.roots[file]) is None:
            return None
        if root not in self.repositories:
            self.repositories[root] = OpenRepository(root)
        return self.repositories[root]

    def translator(self, repository: OpenRepository) -> Translator:
        return Translator(repository.root, self.workspace.position_encoding or "utf-16", self.open_uris)

    def note_change(self, uri: str) -> None:
        """Diagnostics follow after a pause in the typing."""
        if file := _file(uri):
            self.stale |= {root for root in self.repositories if file.is_relative_to(root)}
        if self.timer:
            self.timer.cancel()
        self.timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self.catch_up)

    def catch_up(self) -> None:
        while self.stale:
            self._refresh(self.repositories[self.stale.pop()])

    def _refresh(self, repository: OpenRepository) -> None:
        uris = {file: uri for file, uri in self.open_uris.items() if self.roots.get(file) == repository.root}
        found: dict[str, list[types.Diagnostic]] = {}
        try:
            repository.refresh({file: self.workspace.get_text_document(uri).source for file, uri in uris.items()})
        except Exception as error:
            # Most often the project's own fencelint.toml is half typed. Silence would read as a clean result.
            repository.report.findings = []
            start = types.Range(types.Position(0, 0), types.Position(0, 0))
            message = visible(Masker().text(f"This repository was not checked: {error}"))
            failure = types.Diagnostic(start, message, types.DiagnosticSeverity.Warning, source="fencelint")
            found = {uri: [failure] for uri in uris.values()}
        translator = self.translator(repository)
        for finding in repository.report.findings:
            if finding.span.path and finding.span.source.in_repository:
                found.setdefault(translator.uri(finding.span.path), []).append(translator.diagnostic(finding))
        for uri in {*self.published.get(repository.root, ()), *found, *uris.values()}:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found.get(uri, [])))
        self.published[repository.root] = set(found)


server = Server()


@server.feature(types.INITIALIZED)
def watch_files(ls: Server, _: types.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def changed_in_editor(ls: Server, params: Any) -> None:
    ls.repository_of(params.text_document.uri)
    ls.note_change(params.text_document.uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        if "/.git/" not in change.uri and "/node_modules/" not in change.uri:
            ls.note_change(change.uri)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    ls.catch_up()
    repository, file = ls.repository_of(params.text_document.uri), _file(params.text_document.uri)
    if repository is None or file is None:
        return None
    report, translator, path = repository.report, ls.translator(repository), repository.path_of(file)
    source = report.workspace.files.sources.get(path)
    found = source and explanation(report.workspace, path, translator.offset(source, params.position))
    if not found:
        return None
    report.masker.learn(found[0].source)
    text = "\n\n".join(markdown(report.masker.text(paragraph)) for paragraph in found[1])
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), translator.range(found[0]))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix, _FIX_ALL]))
def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    ls.catch_up()
    if (repository := ls.repository_of(params.text_document.uri)) is None:
        return []
    translator, kinds = ls.translator(repository), params.context.only or [types.CodeActionKind.QuickFix]
    actions = list(_quick_fixes(repository, translator, params)) if types.CodeActionKind.QuickFix in kinds else []
    if (
        any(_FIX_ALL.startswith(kind) for kind in kinds)
        and (plan := plan_fixes(repository.report, unsafe=False)).changes
    ):
        actions.append(types.CodeAction("Apply fencelint's safe fixes", _FIX_ALL, edit=translator.edit(plan.changes)))
    return actions


def _quick_fixes(
    repository: OpenRepository, translator: Translator, params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    """Each passes the same checks as `--fix`."""
    first, last = params.range.start.line + 1, params.range.end.line + 1
    file = _file(params.text_document.uri)
    nearby = [
        finding
        for finding in repository.report.findings
        if finding.fix
        and finding.span.line <= last
        and first <= finding.span.end_line
        and repository.root / finding.span.path == file
    ]
    offered = with_doubts(replace(repository.report, findings=nearby[:_MOST_ACTIONS])).findings
    for finding in (each for each in offered if each.fix):
        try:
            changes, _ = tried(repository.report.workspace, [finding])
        except Withheld:
            continue
        is_safe = bool(finding.fix and finding.fix.is_safe)
        yield types.CodeAction(
            visible(shortened(_title(finding), 120)),
            types.CodeActionKind.QuickFix,
            diagnostics=[translator.diagnostic(finding)],
            is_preferred=is_safe,
            edit=translator.edit(changes),
        )


def _title(finding: Finding) -> str:
    """An entry's remedy may offer narrower entries, but its fix only removes it."""
    edits = finding.fix.edits if finding.fix else ()
    if all(isinstance(edit, RemoveItem) or (isinstance(edit, Replace) and not edit.text) for edit in edits):
        return f"Remove {finding.span.first_line().text}"
    return finding.remedy[:1].upper() + finding.remedy[1:]
