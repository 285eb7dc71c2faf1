import json
import shutil

import pytest

from tests.conftest import BIN
from tests.lsp.client import Editor
from tests.repository import settings

PATH = ".claude/settings.json"
WIDE = settings(allow=["Bash(git status)", "Bash(python *)"])[PATH]


@pytest.fixture
def editor(repo):
    repo.write(settings(allow=["Bash(git status)"]))
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    opened = Editor(repo.root, repo.environment, watching)
    yield opened
    assert opened.close() == 0


def codes(diagnostics):
    return [each["code"] for each in diagnostics if each["severity"] < 3]


def applied(text, edit):
    lines = text.splitlines(keepends=True)
    start, end = (
        sum(map(len, lines[: at["line"]])) + at["character"] for at in map(edit["range"].get, ("start", "end"))
    )
    return text[:start] + edit["newText"] + text[end:]


def test_unsaved_text_is_judged_and_the_disk_again_once_it_is_closed(editor):
    editor.open(PATH, WIDE)
    [error] = [each for each in editor.wait_for(PATH) if each["severity"] == 1]
    assert error["code"] == "allow/arbitrary-code"
    assert error["range"] == {"start": {"line": 4, "character": 6}, "end": {"line": 4, "character": 22}}
    editor.tell("textDocument/didClose", textDocument={"uri": editor.uri(PATH)})
    assert codes(editor.wait_for(PATH)) == []


def test_columns_count_utf_16_units(editor):
    editor.open("CLAUDE.md", "😀 Be brief. Never push.")
    assert editor.shown("CLAUDE.md")[0]["range"]["start"] == {"line": 0, "character": 13}
    assert "unenforced" in editor.hover("CLAUDE.md", 0, 13)
    assert editor.hover("CLAUDE.md", 0, 12) is None


def test_a_related_file_refreshes_it_from_a_buffer_and_from_disk(editor, repo):
    editor.open("CLAUDE.md", "Never push.")
    assert codes(editor.shown("CLAUDE.md")) == ["prose/unenforced"]
    assert [each["method"] for each in editor.requests] == ["client/registerCapability"]
    repo.write(settings(allow=["Bash(git push *)"]))
    editor.tell("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri(PATH), "type": 2}])
    assert codes(editor.wait_for("CLAUDE.md")) == ["prose/contradicted"]
    editor.open(PATH, settings(deny=["Bash(git *push*)"])[PATH])
    assert editor.shown("CLAUDE.md") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_is_an_edit_and_nothing_is_written(editor, repo, newline):
    on_disk, text = repo.read(PATH), WIDE.replace("\n", newline)
    editor.open(PATH, text)
    [action] = editor.actions(PATH, 4)
    [edit] = action["edit"]["documentChanges"][0]["edits"]
    assert (action["title"], action["isPreferred"]) == ('Remove "Bash(python *)"', False)
    assert applied(text, edit) == on_disk.replace("\n", newline)
    assert repo.read(PATH) == on_disk


def test_fix_all_makes_the_file_that_it_needs(editor, repo):
    shutil.rmtree(repo.root / ".claude")
    editor.open("CLAUDE.md", "Never use sudo.")
    [action] = editor.actions("CLAUDE.md", 0, only=["source.fixAll"])
    create, change = action["edit"]["documentChanges"]
    assert (create["kind"], create["uri"]) == ("create", editor.uri(PATH))
    assert json.loads(applied("", change["edits"][0]))["permissions"]["deny"] == ["Bash(sudo *)"]


@pytest.mark.parametrize(("allowed", "offers"), [("Bash(npm test)", 0), ("Bash(ls)", 1)])
def test_a_repair_that_refuses_allowed_work_is_not_offered(editor, allowed, offers):
    editor.open(PATH, json.dumps({"permissions": {"allow": [allowed], "deny": ["Shell(npm)"]}}))
    assert len(editor.actions(PATH, 0)) == offers


def test_a_fix_that_fails_its_checks_is_not_offered(editor, repo):
    (repo.root / PATH).unlink()
    repo.write({"~/outside.json": "{}"})
    (repo.root / PATH).symlink_to(repo.home / "outside.json")
    editor.open("CLAUDE.md", "Never use sudo.")
    assert codes(editor.shown("CLAUDE.md")) == ["prose/unenforced"]
    assert editor.actions("CLAUDE.md", 0) == []


def test_hover_says_what_an_entry_lets_through(editor):
    editor.open(PATH, WIDE)
    assert "It can run any Python code\\: `python -c 'print(1)'`" in editor.hover(PATH, 4, 10)
    assert "No harmful use" in editor.hover(PATH, 3, 10)
    assert editor.hover(PATH, 99, 99) is None


def test_hover_and_diagnostics_mask_credentials(editor):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    editor.open(PATH, settings(allow=[f"Bash(TOKEN={token} node *)"])[PATH])
    said = editor.hover(PATH, 3, 10) + json.dumps(
        [editor.shown(PATH), [each["title"] for each in editor.actions(PATH, 3)]]
    )
    assert "node" in said
    assert token not in said


def test_half_typed_files_never_stop_it(editor):
    texts = {
        PATH: WIDE,
        ".codex/config.toml": 'sandbox_mode = "read-only"\n[a]\n',
        "CLAUDE.md": "| a |\n|-|\n| Never `x` |\n```",
    }
    for path, text in texts.items():
        editor.open(path, "")
        for length in range(0, len(text), 3):
            editor.type(path, text[:length])
            editor.hover(path, 3, 8)
            assert not any("was not checked:" in each["message"] for each in editor.shown(path))
        editor.type(path, text)
    assert codes(editor.shown(PATH)) == ["allow/arbitrary-code"]


def test_a_broken_configuration_is_no_clean_result(editor):
    editor.open(PATH, WIDE)
    editor.open("fencelint.toml", "ignore = [")
    assert editor.shown(PATH)[0]["message"].startswith("This repository was not checked: fencelint.toml:1")
    editor.type("fencelint.toml", "ignore = []")
    assert codes(editor.shown(PATH)) == ["allow/arbitrary-code"]


def test_nothing_in_the_workspace_is_run(editor, repo):
    marker = repo.home / "ran"
    repo.write({"~/keep": "", "pygls.py": f"open({str(marker)!r}, 'w')"}).commit()
    repo.git("config", "core.fsmonitor", f"touch {marker}")
    second = Editor(repo.root, repo.environment)
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}}
    second.open(PATH, json.dumps(hook))
    second.shown(PATH)
    assert (second.close(), marker.exists()) == (0, False)


NEOVIM = """
local root = vim.fn.getcwd()
vim.cmd("edit .claude/settings.json")
local id = vim.lsp.start_client({ cmd = { vim.env.FENCELINT, "lsp" }, root_dir = root })
vim.lsp.buf_attach_client(0, id)
vim.wait(30000, function() return vim.lsp.get_client_by_id(id).initialized end)
vim.api.nvim_buf_set_lines(0, 3, 3, false, { '      "Bash(python *)",' })
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
vim.wait(30000, function() return #errors() > 0 end)
local found = errors()[1]
local underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local params = vim.lsp.util.make_range_params(0, "utf-16")
params.context = { diagnostics = {} }
local action = vim.lsp.buf_request_sync(0, "textDocument/codeAction", params, 30000)[id].result[1]
vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
vim.wait(30000, function() return #errors() == 0 end)
io.stdout:write(vim.json.encode({ underlined, #errors(), vim.fn.getline(1, "$") }))
"""


@pytest.mark.skipif(shutil.which("nvim") is None, reason="needs Neovim on PATH")
def test_in_neovim(repo):
    repo.write(settings(allow=["Bash(git status)"]) | {"~/check.lua": NEOVIM})
    done = repo.call(
        *("nvim", "--headless", "--clean", "-n", "-c", f"luafile {repo.home / 'check.lua'}", "-c", "qall!"),
        env={"FENCELINT": str(BIN / "fencelint")},
    )
    assert json.loads(done.stdout) == ['"Bash(python *)"', 0, repo.read(PATH).splitlines()], done.stderr


@pytest.mark.parametrize("folder", ["my app", "José", "C#"])
def test_a_path_that_needs_quoting(editor, repo, folder):
    path = f"{folder}/{PATH}"
    repo.write({path: "{}"})
    editor.open(path, WIDE)
    assert (codes(editor.shown(path)), len(editor.actions(path, 4))) == (["allow/arbitrary-code"], 1)


def test_a_bom_in_the_buffer_counts_as_a_column(editor):
    text = "\ufeff" + json.dumps(json.loads(WIDE))
    editor.open(PATH, text)
    assert editor.shown(PATH)[0]["range"]["start"]["character"] == text.index('"Bash(python')


def test_a_link_out_of_the_repository_is_judged_where_it_stands(editor, repo):
    (repo.write({"~/outside.json": WIDE}).root / PATH).unlink()
    (repo.root / PATH).symlink_to(repo.home / "outside.json")
    (repo.root / "loop").symlink_to("loop")
    editor.open("loop", "")
    editor.open(PATH, WIDE)
    assert codes(editor.shown(PATH)) == ["allow/arbitrary-code"]


def test_a_stray_file_starts_no_search(editor, repo):
    repo.write({"~/notes.md": "", f"~/project/{PATH}": WIDE})
    editor.open(repo.home / "notes.md", "Hello.")
    assert editor.shown(repo.home / "notes.md") == []
    assert editor.diagnostics == {}
