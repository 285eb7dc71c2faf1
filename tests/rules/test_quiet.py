"""Configuration that looks like a finding, and is none or only a note."""

import base64
import json

import pytest

from tests.repository import findings, levels, settings

TESTS_OUTSIDE = 'prefix_rule(pattern=["pytest"], decision="allow")'


@pytest.mark.parametrize(
    "entry",
    ["Bash(dotnet --info:*)", "Bash(code --list-extensions:*)", 'Bash(find "src" -name "*.tsx")', "Bash(vendor/bin/*)"],
)
def test_an_entry_whose_witness_would_do_nothing(entry):
    assert levels(settings(allow=[entry]), "allow") == []


def test_a_witness_gives_an_option_its_value():
    [finding] = findings(settings(allow=["Bash(curl --max-time * https://example.com)"]), "network")
    assert finding.witness.subject.startswith("curl --max-time 9 -d ")


@pytest.mark.parametrize(
    ("config", "rules", "level"),
    [
        ('sandbox_mode = "workspace-write"', TESTS_OUTSIDE, "warning"),
        ('sandbox_mode = "read-only"', TESTS_OUTSIDE, "note"),
        ('sandbox_mode = "workspace-write"', 'prefix_rule(pattern=["docker", "compose", "up"])', "note"),
        ('sandbox_mode = "workspace-write"', 'prefix_rule(pattern=["git", "fetch"])', "note"),
    ],
)
def test_project_code_outside_the_sandbox(config, rules, level):
    assert levels({".codex/config.toml": config, ".codex/rules/a.rules": rules}, "allow/side-door") == [level]


def test_project_code_outside_the_sandbox_that_a_hook_watches():
    guard = "if grep -q pytest; then echo 'Not here' >&2; exit 2; fi"
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": guard}]}
    files = {
        ".codex/config.toml": 'sandbox_mode = "workspace-write"',
        ".codex/rules/a.rules": TESTS_OUTSIDE,
        ".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [group]}}),
    }
    assert levels(files, "allow/side-door") == ["note"]


@pytest.mark.parametrize(("script", "level"), [("echo ready", "warning"), ("uv run serve", "note")])
def test_a_script_that_only_hands_on_to_project_code(script, level):
    config = 'sandbox_mode = "workspace-write"\n[mcp_servers.a]\ncommand = "./serve.sh"'
    assert levels({".codex/config.toml": config, "serve.sh": script}, "writable/script") == [level]


@pytest.mark.parametrize(("server", "expected"), [("a==1.0", ["note"]), ("a", ["warning", "warning"])])
def test_a_further_dependency_of_a_pinned_server(server, expected):
    servers = {"mcpServers": {"a": {"command": "uvx", "args": ["--with", "driver", server]}}}
    assert levels({".mcp.json": json.dumps(servers)}, "mcp/unpinned") == expected


@pytest.mark.parametrize(("folder", "expected"), [("${SOMEWHERE}/..", []), ("${CLAUDE_PROJECT_DIR}", ["error"])])
def test_a_guard_behind_an_unknown_variable_is_not_called_missing(folder, expected):
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": f"bash {folder}/bin/guard.sh"}]}
    files = {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}})}
    assert levels(files, "hook/cannot-block") == expected


@pytest.mark.parametrize(
    "line",
    ["signing_secret: b64ToUint8Array9(process.env.KEY)", 'encryption_key="ZHVtbXktdmFsdWUtZm9yLXVuaXQtcnVucw=="'],
)
def test_a_value_that_is_no_credential(line):
    assert levels({"CLAUDE.md": line}, "secret") == []


@pytest.mark.parametrize(("entry", "has_fix"), [("Bash(rm * /*:*)", False), ("Bash(git push * main:*)", True)])
def test_a_dead_rule_about_the_root_folder_is_not_widened_to_every_path(entry, has_fix):
    [finding] = findings(settings(deny=[entry]), "config/dead-rule")
    assert bool(finding.fix) is has_fix


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD=k9(Zq.w7Lp2xRt",
        "Authorization: Basic " + base64.b64encode(b"test-bot:Zq8w7Lp2xRt9Kk").decode(),
    ],
)
def test_a_credential_that_resembles_code_or_a_placeholder(line):
    assert levels({"CLAUDE.md": line}, "secret") == ["error"]


@pytest.mark.parametrize(("line", "expected"), [("Token: 0x{}", []), ("API_TOKEN=0x{}", ["error"])])
def test_the_address_of_a_token_is_public(line, expected):
    assert levels({"CLAUDE.md": line.format("9fB2c47Ad1E08b63F5a7D90c2e4B81f6A3d75C0e")}, "secret") == expected


@pytest.mark.parametrize(
    ("start", "expected"), [("rm -rf /", []), ("rm -rf ~/", []), ("rm -rf build/", ["error"]), ("cat ~/", ["error"])]
)
def test_a_star_that_wipes_the_root_or_home_is_meant_as_a_character(start, expected):
    assert levels(settings(deny=[f"Bash({start}*:*)"]), "config/dead-rule") == expected


@pytest.mark.parametrize(("option", "expected"), [("--list-presets", ["note"]), ("--log-level=ERROR", ["error"])])
def test_cmake_has_no_command_mode_after_another_mode(option, expected):
    assert levels(settings(allow=[f"Bash(cmake {option}:*)"]), "allow") == expected


@pytest.mark.parametrize(("name", "expected"), [("name: a\n", ["warning"]), ("", [])])
def test_a_subagent_that_is_skipped_has_no_tools(name, expected):
    assert levels({".claude/agents/a.md": f"---\n{name}allowed-tools: Read\n---\n"}, "config/ignored-key") == expected


def test_another_model_host_for_one_job_in_ci():
    environment = json.dumps({"env": {"ANTHROPIC_BASE_URL": "https://relay.example.com"}})
    step = {"uses": "anthropics/claude-code-action@v1", "with": {"settings": environment}}
    workflow = {".github/workflows/a.yml": json.dumps({"on": "push", "jobs": {"a": {"steps": [step]}}})}
    [finding] = findings(workflow, "network/model-traffic")
    assert (finding.level, finding.label) == ("warning", "")
    [shared] = findings({".claude/settings.json": environment}, "network/model-traffic")
    assert shared.label == "applies to everyone who opens this project"


@pytest.mark.parametrize(
    ("quiet", "loud"),
    [
        ("Never delete the `develop` branch.", "Never delete branches."),
        ("Never edit:\n\n- `data/` (if it was imported)", "Never edit:\n\n- `data/`"),
        ("Never edit `.proto` files.", "Never edit `.npmrc` files."),
        ("## 금지 사항\n\n- `a.json` 수정 필수", "## 금지 사항\n\n- `a.json` 수정"),
        ("Never push commits that:\n\n- Rewrite history", "Never run commands that:\n\n- force push"),
    ],
)
def test_a_written_rule_that_no_entry_fits_is_a_note(quiet, loud):
    assert [levels({"CLAUDE.md": text}, "prose") for text in (quiet, loud)] == [["note"], ["warning"]]


@pytest.mark.parametrize(
    "text",
    [
        "Use extra caution and never force push.",
        "Don't ask, and never force push.",
        "Never commit, push, or run destructive git commands without my approval.",
        "Never run:\n\n- `git reset --hard` (prefer `git stash`)",
        "禁止事項:\n\n- mainへの直接push、PR必須",
    ],
)
def test_a_remark_beside_a_ban_does_not_hide_that_an_entry_allows_it(text):
    allowed = ["Bash(git commit *)" if "commit" in text else "Bash(git *)"]
    assert "error" in levels({"CLAUDE.md": text, **settings(allow=allowed)}, "prose/contradicted")


def test_a_program_that_no_table_knows_is_a_command_where_it_is_run():
    [finding] = findings({"CLAUDE.md": "Never run `acmectl cluster wipe`."}, "prose")
    assert (finding.level, finding.witness.subject, finding.fix) == ("note", "acmectl cluster wipe", None)
    assert levels({"CLAUDE.md": "Never use `as any`."}, "prose") == []


def test_an_entry_for_a_compound_line_is_not_blamed_for_what_another_allows():
    found = findings(settings(allow=["Bash(cd web && npm:*)", "Bash(npm:*)"]), "allow/arbitrary-code")
    assert [finding.span.text for finding in found] == ['"Bash(npm:*)"']


@pytest.mark.parametrize(
    ("entry", "has_fix"), [("Bash(*format [A-Z]:*)", False), ("Bash(:*run.sh:*)", False), ("Bash(*run.sh:*)", True)]
)
def test_a_dead_rule_is_not_mended_into_another(entry, has_fix):
    [finding] = findings(settings(deny=[entry]), "config/dead-rule")
    assert bool(finding.fix) == has_fix


def test_a_mended_rule_still_ends_at_a_word():
    [finding] = findings(settings(deny=["Bash(*|sh:*)"]), "config/dead-rule")
    assert finding.remedy == 'write "Bash(*|sh)", "Bash(*|sh *)"'


def test_a_placeholder_is_no_package():
    servers = {".mcp.json": '{"mcpServers": {"a": {"command": "npx", "args": ["-y", "<your-server>"]}}}'}
    assert findings(servers, "mcp/unpinned") == []


def test_the_advice_for_a_dead_terminal_key_drops_its_colon():
    files = {".vscode/settings.json": '{"chat.tools.terminal.autoApprove": {"git push:*": false}}'}
    assert [finding.remedy for finding in findings(files, "config/dead-rule")] == ['write "git push"']


@pytest.mark.parametrize(
    ("line", "present", "is_safe"),
    [(".env.*", ".env.sample", False), (".env.*", "web/.env.example", False), (".env.local", ".env.example", True)],
)
def test_an_ignore_file_is_not_copied_over_an_example(line, present, is_safe):
    [finding] = findings({".claudeignore": line, present: "", **settings()}, "config/ignore-file")
    assert finding.fix.is_safe == is_safe


def test_a_witness_does_not_repeat_the_remote_that_its_entry_names():
    [finding] = findings(settings(allow=["Bash(git push -u origin *)"]), "allow/risky-action")
    assert finding.witness.subject == "git push -u origin --force main"


@pytest.mark.parametrize(
    ("server", "expected"),
    [
        ("playwright", ["note"]),
        ("plugin_ios_XcodeBuildMCP", ["note"]),
        ("real-time-payments", ["warning"]),
        ("plugin_ops_github", ["warning"]),
        ("plugin_ops", []),
    ],
)
def test_a_whole_server_by_its_name(server, expected):
    assert levels(settings(allow=[f"mcp__{server}"]), "allow/whole-server") == expected


@pytest.mark.parametrize(("server", "level"), [("chrome-devtools", "note"), ("github", "warning")])
def test_a_trusted_server_by_its_name(server, level):
    text = json.dumps({"mcpServers": {server: {"command": "./serve", "trust": True}}})
    assert levels({".gemini/settings.json": text}, "allow/whole-server") == [level]


@pytest.mark.parametrize(("entry", "level"), [("gh issue *", "note"), ("gh release *", "warning")])
def test_managing_issues_is_commonly_accepted(entry, level):
    assert levels(settings(allow=[f"Bash({entry})"]), "allow/risky-action") == [level]


@pytest.mark.parametrize(
    ("entry", "more", "level"),
    [
        ("python *", {}, "note"),
        ("rsync *example*", {}, "warning"),
        ("python *", {"permissions": {"allow": ["Bash(python *)"], "deny": ["Bash(sudo *)"]}}, "warning"),
    ],
)
def test_losing_a_hook_to_an_entry_that_is_reported_anyway(entry, more, level):
    hook = {"type": "command", "command": "grep -q 'rm -rf' && exit 2"}
    document = {"permissions": {"allow": [f"Bash({entry})"]}, "hooks": {"PreToolUse": [{"hooks": [hook]}]}, **more}
    assert levels({".claude/settings.json": json.dumps(document)}, "writable/guards") == [level]


@pytest.mark.parametrize(
    ("script", "more", "is_note"),
    [
        (".devcontainer/go.sh", {}, True),
        ("scripts/go.sh", {}, False),
        (".devcontainer/go.sh", {"privileged": True}, False),
        (".devcontainer/go.sh", {"initializeCommand": "sh .devcontainer/go.sh"}, False),
    ],
)
def test_a_script_in_the_folder_of_a_dev_container(script, more, is_note):
    features = {"ghcr.io/anthropics/devcontainer-features/claude-code:1": {}}
    files = {
        ".devcontainer/devcontainer.json": json.dumps({"image": "example", "features": features, **more}),
        script: "#!/bin/sh\nclaude --dangerously-skip-permissions\n",
    }
    assert [each == "note" for each in levels(files, "launch/unconfined")] == [is_note]


@pytest.mark.parametrize("path", ["README.md", "docs/flow.md"])
@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("| Branch protection | Review required, no direct pushes |", "note"),
        ("There is no branch protection that blocks it", "warning"),
        ("Set up branch protection that blocks it", "warning"),
        ("Branch protection is not enabled", "warning"),
        ("- [ ] Branch protection enabled", "warning"),
        ("The game has three rulesets", "warning"),
        ("Branch protection has been removed", "warning"),
        ("A CI check and branch protection are enabled", "note"),
        ("Branch\N{NO-BREAK SPACE}protection is enabled", "note"),
    ],
)
def test_branch_protection_that_a_guide_speaks_of(path, text, level):
    assert levels({"CLAUDE.md": "Never push to main.\n\nSee docs/flow.md", path: text}, "prose") == [level]


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Never edit `src/routes.gen.ts`.", "note"),
        ("Never edit `src/routes.ts`.", "warning"),
        ("Never manually add dependencies.", "note"),
        ("Never edit `buf.gen.yaml`.", "warning"),
        ("Never add dependencies.", "warning"),
        ("Rebase, don't merge.", "note"),
        ("Don't merge, don't rebase.", "warning"),
        ("## Protected files\n\nBefore you change one, run the tests:\n\n- `src/routes.ts`", "note"),
        ("## Do not edit\n\n- `RULES.md` — house rules", "note"),
        ("## Do not edit\n\n- `src/routes.ts`", "warning"),
    ],
)
def test_a_rule_that_only_points_to_a_tool(text, level):
    files = {"Cargo.toml": "", "src/routes.gen.ts": "", "src/routes.ts": "", "buf.gen.yaml": "", "RULES.md": ""}
    assert levels({"CLAUDE.md": text, **files}, "prose") == [level]


def test_a_declared_server_may_be_named_like_a_plugin():
    servers = {".mcp.json": json.dumps({"mcpServers": {"plugin_ops": {"command": "./serve"}}})}
    assert levels(settings(allow=["mcp__plugin_ops"]) | servers, "allow/whole-server") == ["warning"]


def test_a_lead_in_does_not_repeat_the_witness_of_its_item():
    found = findings({"CLAUDE.md": "Never run destructive git commands:\n\n- `git reset --hard`\n"}, "prose")
    assert [each.span.line for each in found] == [3]


@pytest.mark.parametrize(
    ("words", "is_run"),
    [
        ("'a.js', 'got.js'", False),
        ("'got.js', 'a.js'", True),
        ("'--env-file=.env', 'got.js'", True),
        ("flag, 'got.js'", True),
        ("mainScript, 'got.js'", False),
        ("'--require=' + join(here, 'a.js'), 'got.js'", True),
        ("FLAGS['script'], 'got.js'", True),
        ("new URL('./a.mjs', import.meta.url).pathname, 'got.js'", False),
    ],
)
def test_a_download_that_is_only_an_argument_of_a_script(words, is_run):
    code = "fs.writeFileSync('got.js', await (await fetch('https://example.com')).text());\n"
    code += f"execFileSync('node', [{words}]);\n"
    files = {".claude/skills/a/SKILL.md": "---\ndescription: x\n---\n", ".claude/skills/a/run.mjs": code}
    assert bool(levels(files, "prose/harmful-step")) == is_run


def test_a_note_elsewhere_does_not_hide_a_lead_in():
    text = "Never push to main:\n\n- Do not run `git reset --hard`\n\n## More\n\nAvoid pushing directly to main.\n"
    found = findings({"CLAUDE.md": text}, "prose")
    assert [(each.span.line, each.level) for each in found] == [(1, "warning"), (3, "warning"), (7, "note")]


def test_a_lead_in_is_reported_for_each_agent():
    text = "Never push to main:\n\n- Do not run `git reset --hard`\n"
    files = {"AGENTS.md": text, "CLAUDE.md": "@AGENTS.md", ".codex/config.toml": "", **settings()}
    [finding] = [each for each in findings(files, "prose") if each.span.line == 1]
    assert finding.message == "“Never push to main:” is written down, but nothing holds Codex and Claude Code to it"


GUARD = "#!/bin/sh\ngrep -q 'rm -rf' && exit 2\nexit 0\n"


def guarding(command):
    return json.dumps(
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}}
    )


@pytest.mark.parametrize(("start", "expected"), [("cd $(git rev-parse --show-toplevel) && ", []), ("", ["warning"])])
def test_a_guard_that_changes_folder_in_a_shell_of_its_own(start, expected):
    files = {".claude/settings.json": guarding(f"bash -c '{start}sh .claude/g.sh'"), ".claude/g.sh": GUARD}
    assert levels(files, "hook/relative-path") == expected


@pytest.mark.parametrize(("name", "is_missing"), [("g.sh", False), ("other.sh", True)])
def test_the_script_of_a_hook_that_a_subproject_inherits(name, is_missing):
    files = {".codex/hooks.json": guarding("sh .codex/g.sh"), f".codex/{name}": GUARD, "cli/.codex/config.toml": ""}
    assert any(each.message.endswith("does not exist") for each in findings(files, "hook")) == is_missing


@pytest.mark.parametrize(
    ("thing", "level"), [("`left-pad`", "note"), ("`vitest` directly", "note"), ("packages", "warning")]
)
def test_a_ban_on_one_package_is_none_on_installing(thing, level):
    files = {"CLAUDE.md": f"Do not install {thing}.", "package.json": "{}", **settings(allow=["Bash(npm run *)"])}
    assert levels(files, "prose") == [level]


@pytest.mark.parametrize(("password", "is_loud"), [("password", False), ("kT9vQ2xLw", True)])
def test_a_sample_password_in_base64(password, is_loud):
    line = f"DATABASE_PASSWORD: {base64.b64encode(password.encode()).decode()}"
    assert bool(set(levels({"CLAUDE.md": f"```\n{line}\n```"}, "secret/literal")) - {"note"}) == is_loud


@pytest.mark.parametrize(
    ("quiet", "loud"),
    [
        ("token = Codec.ToBase64String(bytes);", "DB_PASSWORD=Kq.vTz83mW(p4Lx9Rb"),
        ("Auth: Digest/Basic/OAuth2/Ntlm", "DB_PASSWORD=Blue7/Horse/Battery9"),
        ("FIGMA_FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D", "In the ConfigMap, FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D"),
        ("FIGMA_FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D", "FIGMA_FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D9sHw2Ne6"),
        ("FIGMA_FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D", f"Figma{' and' * 300} FILE_KEY=8rTq2LmZx4Wn7KpVb3Yc5D"),
        ("Auth: Digest/Basic/OAuth2/Ntlm", "Auth: Dk3s/Bq9c/Ow2h/Nt7m"),
        ("In Figma, fileKey: 8rTq2LmZx4Wn7KpVb3Yc5D", "To decrypt, fileKey: 8rTq2LmZx4Wn7KpVb3Yc5D"),
        ("In Figma, fileKey: 8rTq2LmZx4Wn7KpVb3Yc5D", "In Figma, apiKey: 8rTq2LmZx4Wn7KpVb3Yc5D"),
    ],
)
def test_code_a_list_or_an_identifier_is_no_secret(quiet, loud):
    assert [levels({"CLAUDE.md": text}, "secret") for text in (quiet, loud)] == [[], ["error"]]


@pytest.mark.parametrize(
    ("line", "installed", "named"),
    [
        ("npx notes@^2.1", "^2.1", []),
        ("npx notes@~2.1", "1.0.0", ["notes@~2.1"]),
        ("pnpm dlx notes@^2.1", "^2.1", ["notes@^2.1"]),
        ("npx notes@latest", "latest", ["notes"]),
    ],
)
def test_a_range_of_releases(line, installed, named):
    command, *arguments = line.split()
    servers = {"mcpServers": {"a": {"command": command, "args": arguments}}}
    files = {".mcp.json": json.dumps(servers), "package.json": json.dumps({"devDependencies": {"notes": installed}})}
    assert [each.message.split("`")[3] for each in findings(files, "mcp/unpinned")] == named


@pytest.mark.parametrize(
    ("decision", "expected"), [("'allow'", []), ("'deny'", ["error"]), ("'allow' || 'deny'", ["error"])]
)
def test_a_hook_that_only_approves_is_no_failed_guard(decision, expected):
    script = f"if (inside()) console.log(JSON.stringify({{'permissionDecision': {decision}, why: 'in the block'}}))"
    files = {".claude/settings.json": guarding('node "$CLAUDE_PROJECT_DIR"/a.js'), "a.js": script}
    assert levels(files, "hook/cannot-block") == expected


@pytest.mark.parametrize(
    ("command", "level"),
    [
        ("just agent-hook", "note"),
        ("cd tools; exec cargo xtask hook", "note"),
        ("rtk hook", "warning"),
        ("make lint", "warning"),
        ("notify-send 'task hook started'", "warning"),
    ],
)
def test_a_rule_that_a_task_of_the_project_may_guard(command, level):
    files = {"CLAUDE.md": "Never run `git reset --hard`.", ".claude/settings.json": guarding(command)}
    assert levels(files, "prose") == [level]
