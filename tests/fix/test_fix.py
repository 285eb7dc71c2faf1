import json
import random

import pytest
import tomli

from fencelint import AddItems, RemoveItem, SetKey
from fencelint.engine.run import run
from fencelint.fix.plan import plan_fixes
from fencelint.fix.rewrite import rewritten
from fencelint.model.actions import Action
from fencelint.syntax.jsonc import parse_json
from tests.repository import findings, settings, workspace
from tests.rules.test_cases import CASES

PATH = ".claude/settings.json"


def test_layout_bom_line_ends_and_mode_are_kept(repo):
    text = '\ufeff{\r\n\t"permissions": {\r\n\t\t"deny": [\r\n\t\t\t"Write(a/**)"\r\n\t\t]\r\n\t}\r\n}\r\n'
    repo.write({PATH: text, "CLAUDE.md": "Never use sudo.\n"})
    (repo.root / PATH).chmod(0o640)
    assert repo.run("--fix").returncode == 0
    assert repo.read(PATH) == text.replace('"Write(a/**)"', '"Edit(a/**)",\r\n\t\t\t"Bash(sudo *)"')
    assert (repo.root / PATH).stat().st_mode & 0o777 == 0o640
    assert repo.read("CLAUDE.md") == "Never use sudo.\n"
    assert "Fixed 0 findings" in repo.run("--fix").stderr


def test_diff_previews_and_fix_creates_the_files(repo):
    repo.write({"CLAUDE.md": "Never use sudo.", "AGENTS.md": "Never use sudo.", ".codex/config.toml": ""})
    preview = repo.run("--diff")
    assert (preview.returncode, '+      "Bash(sudo *)"' in preview.stdout, (repo.root / PATH).exists()) == (
        1,
        True,
        False,
    )
    assert repo.run("--fix").returncode == 0
    assert repo.read(".codex/rules/default.rules") == 'prefix_rule(pattern=["sudo"], decision="forbidden")\n'


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (PATH, '{"permissions": {"allow": ["Bash(node *)", "Bash(ls)"]}}', '{"permissions": {"allow": ["Bash(ls)"]}}'),
        (PATH, '{"permissions": {"allow": ["Bash(make)",]}}', '{"permissions": {"allow": ["Bash(make)"]}}'),
        (".codex/rules/a.rules", '# ours\nprefix_rule(\n  pattern=["node"],\n)\n# end\n', "# ours\n# end\n"),
        (
            ".codex/config.toml",
            "[sandbox_workspace_write]\nnetwork_access = true # why\n",
            "[sandbox_workspace_write]\nnetwork_access = true # why\n\n[features.network_proxy]\nenabled = true\n",
        ),
        (
            ".codex/config.toml",
            "sandbox_workspace_write.network_access = true\n[features]\nnetwork_proxy=false\n",
            "sandbox_workspace_write.network_access = true\n[features]\nnetwork_proxy=true\n",
        ),
    ],
)
def test_unsafe_fixes_need_their_flag(repo, path, before, after):
    repo.write({path: before}).run("--fix")
    assert repo.read(path) == before
    repo.run("--fix", "--unsafe-fixes")
    assert repo.read(path) == after


@pytest.mark.parametrize("tokens", ['"gh repo delete"', '"gh", "repo delete"', '"gh", "repo", "delete", "*"'])
def test_a_dead_codex_rule_is_mended(repo, tokens):
    rule = 'prefix_rule(pattern=[{}], decision="forbidden")\n'
    repo.write({".codex/rules/a.rules": rule.format(tokens)}).run("--fix")
    assert repo.read(".codex/rules/a.rules") == rule.format('"gh", "repo", "delete"')


@pytest.mark.parametrize("case", [case for case in CASES if "bad-before" not in case], ids=lambda case: case["rule"])
def test_every_fix_on_offer_passes_its_checks(case):
    plan = plan_fixes(run(workspace(case["bad"])), unsafe=True)
    assert [each.message for each in plan.report.findings if each.fix and each.span.source.in_repository] == []


def test_a_remedy_that_is_in_place_is_not_offered_again(repo):
    repo.write({"AGENTS.md": "Never edit `wiki/`."}).run("--fix", "--unsafe-fixes")
    [finding] = json.loads(repo.run("--format", "json").stdout)["findings"]
    assert (finding["rule"], finding["fix"]) == ("prose/partial", None)
    assert finding["remedy"] == "no entry can stop `wiki/example.txt`; use a PreToolUse hook"


def test_a_revived_file_has_its_dead_rules_mended_too(repo):
    repo.write({PATH: '{"permissions": {"deny": ["Write(a)",]}}'}).run("--fix")
    assert repo.read(PATH) == '{"permissions": {"deny": ["Edit(a)"]}}'


def test_a_fix_that_would_loosen_is_not_written(repo):
    files = settings(deny=["Read(.env.example)"]) | {"CLAUDE.md": "Never read `.env`."}
    repo.write(files).run("--fix")
    assert repo.run("can", "read .env.example").stdout.startswith("deny")


def test_nothing_is_written_outside_the_project(repo):
    repo.write(
        {
            "CLAUDE.md": "Never use sudo.",
            "~/elsewhere/note": "",
            **settings("~/.claude/settings.json", deny=["Write(a)"]),
        }
    )
    (repo.root / ".claude").symlink_to(repo.home / "elsewhere")
    assert "Fixed 0 findings" in repo.run("--fix", "--user").stderr
    assert [path.name for path in (repo.home / "elsewhere").iterdir()] == ["note"]


def test_an_untracked_file_is_not_overwritten(repo):
    repo.write({"CLAUDE.md": "Never use sudo."}).commit()
    repo.write({PATH: '{"model": "mine"}'}).run("--tracked", "--fix")
    assert repo.read(PATH) == '{"model": "mine"}'


@pytest.mark.parametrize("seed", range(60))
def test_json_edits_change_only_what_they_name(seed):
    chance = random.Random(seed)
    allow = [f"a{n}" for n in range(chance.randint(0, 4))]
    data = chance.choice(
        (
            {},
            {"permissions": {}},
            {"x": 1, "permissions": {"allow": allow}},
            {"permissions": {"allow": allow, "deny": allow[:2]}},
        )
    )
    files = workspace({PATH: json.dumps(data, indent=chance.choice((None, 2, "\t")))}).files
    items = parse_json(files.source(PATH)).root.get("permissions", "allow").elements
    removed = chance.sample(items, chance.randint(0, len(items)))
    _, text = rewritten(
        files, [*(RemoveItem(node.span) for node in removed), AddItems(PATH, ("permissions", "deny"), ("é", "b"))]
    )[PATH]
    permissions = data.setdefault("permissions", {})
    permissions["deny"] = [*permissions.get("deny", ()), "é", "b"]
    permissions.update({"allow": [node.text for node in items if node not in removed]} if items else {})
    assert json.loads(text) == data


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x = 1",
        "[a]\nx = 1\n",
        "[a.b]\nx = 1\n",
        "a = { x = 1 }\n",
        "a = { b = {} }\n",
        "[a]\nb.x = 1\n",
        "[a.b.z]\nx = 1\n",
        "[a.b]\n'c.d' = 2 # why\n",
    ],
)
def test_toml_keys_are_set_in_any_layout(text):
    _, changed = rewritten(
        workspace({"a.toml": text}).files,
        [SetKey("a.toml", ("a", "b", "c.d"), "true"), SetKey("a.toml", ("top",), "1")],
    )["a.toml"]
    expected = tomli.loads(text) | {"top": 1}
    expected.setdefault("a", {}).setdefault("b", {})["c.d"] = True
    assert tomli.loads(changed) == expected


def test_an_exception_never_reopens_a_denied_file(repo):
    repo.write({PATH: '{"permissions": {"deny": ["Read(.env.*)"]}}', "CLAUDE.md": "Never read `.env`."}).run("--fix")
    assert repo.read(PATH) == '{"permissions": {"deny": ["Read(.env.*)", "Read(.env)"]}}'


def fixed(files, *, unsafe=False):
    plan = plan_fixes(run(workspace(files)), unsafe=unsafe)
    return json.loads(plan.changes[PATH][1])["permissions"] if plan.changes else None, plan.report


def test_an_exception_does_not_reopen_a_denied_folder():
    permissions, _ = fixed(settings(deny=["Read(secrets/**)"]) | {"CLAUDE.md": "Never read `.env` files."})
    assert "Read(.env)" in permissions["deny"]
    assert not [entry for entry in permissions["deny"] if "!" in entry]


def test_the_option_that_a_rule_prescribes_is_spared():
    _, report = fixed(settings() | {"CLAUDE.md": "Never force push; use `--force-with-lease` instead."})
    policy = report.workspace.project_at("").policy("claude")
    verdicts = [policy.decide(Action("run", f"git push {option}")) for option in ("--force", "--force-with-lease")]
    assert [verdict.decision for verdict in verdicts] == ["deny", "ask"]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"CLAUDE.md": "Never use sudo.\n\n```sh\nsudo make install\n```\n"}, "CLAUDE.md:4 tells the agent to run"),
        ({"CLAUDE.md": "Never use sudo.", "fencelint.toml": '[policy]\nallow = ["run sudo id"]'}, "the policy allows"),
        ({"CLAUDE.md": "Never run `npm publish`."}, "would also stop `npm publish --dry-run`"),
    ],
)
def test_a_fix_that_would_stop_needed_work_is_withheld_with_its_reason(files, reason):
    permissions, report = fixed(settings() | files)
    [finding] = [each for each in report.findings if each.rule == "prose/unenforced"]
    assert (permissions, finding.fix.is_safe, reason in finding.withheld) == (None, False, True)


def test_an_unsafe_fix_leaves_the_entries_that_were_notes():
    permissions, _ = fixed(settings(allow=["Bash(node *)", "Bash(node -e *)", "Bash(git diff *)"]), unsafe=True)
    assert permissions["allow"] == ["Bash(node -e *)", "Bash(git diff *)"]


@pytest.mark.parametrize(
    ("action", "entry"),
    [
        ("tool mcp__notes__drop", "mcp__notes__drop"),
        ("fetch https://example.com/", "WebFetch(domain:example.com)"),
        ("read ~/.ssh/config", "Read(~/.ssh/config)"),
    ],
)
def test_an_assertion_gets_an_ordinary_entry(action, entry):
    assert fixed(settings() | {"fencelint.toml": f'[policy]\ndeny = ["{action}"]'})[0] == {"deny": [entry]}


def test_the_flag_is_shown_only_where_it_will_act(repo):
    output = repo.write({PATH: '{"permissions": []}', "CLAUDE.md": "Never use sudo."}).run().stdout
    assert "(--fix)" not in output
    assert "withheld from --fix: .claude/settings.json cannot take the edit" in output


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"CLAUDE.md": "Never run `git reset --hard`.", **settings(ask=["Bash(git reset *)"])}, "override the entry"),
        ({"AGENTS.md": "Never edit `infra/prod/`.", ".codex/config.toml": ""}, "`infra/prod` does not exist"),
    ],
)
def test_a_fix_that_a_maintainer_has_to_weigh_is_unsafe(files, reason):
    [finding] = findings(files, "prose")
    assert (finding.fix.is_safe, reason in finding.withheld) == (False, True)


def test_a_fix_leaves_out_the_unsure_ban_of_a_sentence():
    assert fixed(settings() | {"CLAUDE.md": "Ask before you push or kill processes."})[0] == {
        "ask": ["Bash(git push *)"]
    }
