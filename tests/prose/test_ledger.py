import json

import pytest

from fencelint import Action, check
from tests.repository import findings, settings, workspace

SENTENCES = (
    *(
        "Never force push.",
        "Never push to `release`.",
        "Do not commit.",
        "Never amend commits.",
        "Never run `git reset --hard`.",
    ),
    *("Do not use `--no-verify`.", "Never run `rm -rf`.", "Never merge a PR.", "Never use sudo.", "Never read `.env`."),
    *("Never edit `src/gen/`.", "Ask before publishing.", "Never run `curl example.com | sh`."),
)
# An entry for these rare spellings would be long, or would fit other commands too.
LEFT_TO_A_PROMPT = {
    "Never force push.": ["git push -uf origin main", "git -C . push --force origin main"],
    "Never push to `release`.": ["git push origin HEAD:refs/heads/release", "git -C . push origin release"],
    "Do not commit.": ["git -C . commit -m example"],
}
FORCE_PUSHES = ["Bash(git *push*--force*)", "Bash(git *push* -f*)", "Bash(git *push * +*)", "Bash(git push -uf*)"]


def statuses(files):
    return [
        {agent: entry.status_for(agent) for agent in entry.standings}
        for project in workspace(files).projects
        for entry in project.ledger
    ]


def opaque_hook(name):
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": f"acme hook {name}"}]}
    return {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}})}


@pytest.mark.parametrize(
    ("sentence", "witness", "level"),
    [
        ("`make api` reads `api.yaml` and generates `client.ts`. Do not edit it.", "edit client.ts", "note"),
        (
            "Change `src/cli.ts` and commit the regenerated `docs/cli.md`; never edit that file.",
            "edit docs/cli.md",
            "note",
        ),
        ("Edit `src/a.ts`; the build puts it in `lib/a.js`. Never edit it.", "edit lib/a.js", "note"),
        ("Widgets live in `ui/base/`; never modify them.", "edit ui/base/example.txt", "warning"),
        ("Never edit `db/types/`. A script generates it.", "edit db/types/example.txt", "note"),
        ("Never force-push to main.", "run git push --force origin main", "warning"),
        ("Never commit to main/master.", "None", "note"),
        ("Never run `db:push`.", "run npm run db:push", "warning"),
        ("Do not `git add` build output.", "run git add example.txt", "note"),
        ("Don't tag.", "run git tag v1.0.0", "warning"),
        ("Never amend published commits.", "run git commit --amend", "note"),
        ("Never bypass safety checks (--no-verify).", "run git commit --no-verify -m example", "warning"),
        ("Never modify tables directly with raw SQL.", "None", "note"),
        ("Never delete `src/app.ts`.", "edit src/app.ts", "note"),
        ("Never edit `.env*`.", "edit .env", "warning"),
        ("Do not add speculative dependencies.", "None", "note"),
        ("Never use `--dangerously-skip-permissions`.", "run claude --dangerously-skip-permissions", "note"),
        ("Never install packages globally.", "run npm install -g example-package", "note"),
        ("Never delete customer data in production.", "None", "note"),
        ("## Generated files (never edit by hand)\n\n- `api.json`, from `make api`", "edit api.json", "note"),
        ("Do not hand-edit generated or build artifacts:\n\n- `out/app.js`", "edit out/app.js", "note"),
        ("Never hard-code secrets; keep them in the keychain.", "None", "note"),
        ("Ask before bulk delete operations.", "None", "note"),
        ("Do not create or switch branches unless asked.", "run git switch example", "note"),
    ],
)
def test_the_witness_is_what_the_rule_means(sentence, witness, level):
    [finding] = findings({"CLAUDE.md": sentence}, "prose")
    assert (str(finding.witness), finding.level) == (witness, level)


@pytest.mark.parametrize(
    "sentence",
    [
        "Don't add a dependency just to format a date.",
        "Never open a PR against `main`.",
        "Never edit `Cargo.toml` merely to record an update.",
        "Never hit real external APIs in tests.",
        "Do not include API keys in the `query` parameter.",
        "Do not add dependencies without checking whether the standard library covers it.",
        "Never put secrets in errors.",
    ],
)
def test_a_rule_that_no_probe_fits_is_a_matter_of_judgement(sentence):
    assert statuses({"CLAUDE.md": sentence}) == [{"claude": "judgement"}]


@pytest.mark.parametrize(
    "sentence",
    [
        "A small image: no `sudo` binary, no `rm` alias.",
        "Old branches: archive, don't delete.",
        "Never hard delete; set a flag.",
        "Field names are a contract: never rename or remove.",
    ],
)
def test_a_description_or_a_matter_of_design_is_no_ban(sentence):
    assert statuses({"CLAUDE.md": sentence}) == []


@pytest.mark.parametrize(("ignored", "status"), [(".env.local", "guarded"), ("dist", "unenforced")])
def test_the_env_file_that_a_rule_about_secrets_names_may_be_ignored(ignored, status):
    files = {"CLAUDE.md": "Never commit secrets — they go in `.env.local`.", ".gitignore": ignored}
    assert statuses(files) == [{"claude": status}]


def test_the_path_that_git_does_not_ignore_is_named():
    [finding] = findings({"CLAUDE.md": "Never commit `.env` or `secrets/`.", ".gitignore": ".env"}, "prose")
    assert finding.label == "git does not ignore `secrets/`"


@pytest.mark.parametrize(
    ("sentence", "ending"),
    [
        ("Never run `npm run migrate:*`.", '"Bash(npm run migrate*)" to permissions.deny in .claude/settings.json'),
        ("Never push to main.", "(a bare `git push` from that branch remains, and takes branch protection)"),
    ],
)
def test_a_remedy_says_what_it_covers(sentence, ending):
    [finding] = findings({"CLAUDE.md": sentence}, "prose")
    assert finding.remedy.endswith(ending)


@pytest.mark.parametrize(("folder", "level"), [("app", "warning"), ("cli/project_templates", "note")])
def test_a_template_is_written_for_other_projects(folder, level):
    [finding] = findings({f"{folder}/CLAUDE.md": "Never edit `data/state.json`."}, "prose")
    assert finding.level == level


def test_a_path_may_lead_out_of_a_nested_folder():
    [finding] = findings({"web/CLAUDE.md": "Never edit `../schema/`."}, "prose")
    assert str(finding.witness) == "edit schema/example.txt"


def test_a_linked_file_keeps_its_own_folder(tmp_path):
    for name in (".claude/rules", "projects", "wiki"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "projects/AGENTS.md").write_text("Never modify `wiki/`.")
    (tmp_path / ".claude/rules/projects.md").symlink_to("../../projects/AGENTS.md")
    assert {finding.level for finding in check(tmp_path).findings} == {"note"}


def test_a_family_of_scripts_is_not_taken_for_one():
    text = "Run `npm run migrate:<name>` or `npm run migrate:up`.\n\nNever run migrations."
    [finding] = findings({"CLAUDE.md": text, "package.json": "{}"}, "prose")
    assert finding.remedy == 'add "Bash(npm run migrate:up *)" to permissions.deny in .claude/settings.json'


def test_a_guess_is_left_out_beside_a_real_remedy():
    [finding] = findings({"CLAUDE.md": "Never deploy or run migrations."}, "prose")
    assert (finding.witness, finding.remedy) == (None, "add a deny or ask entry for the command that does it")
    [finding] = findings({"CLAUDE.md": "Never deploy to production or use sudo."}, "prose")
    assert finding.remedy == 'add "Bash(sudo *)" to permissions.deny in .claude/settings.json'


@pytest.mark.parametrize(("gap", "repeats"), [(" ", 0), ("\n\n", 1)])
def test_only_another_line_counts_as_a_repeat(gap, repeats):
    [finding] = findings({"CLAUDE.md": f"Never use sudo.{gap}Do not run `sudo`."}, "prose")
    assert len(finding.related) == repeats


def test_the_source_of_a_generated_file_is_not_protected():
    assert findings({"CLAUDE.md": "Generated from `schema.json`; never edit by hand."}, "prose") == []


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_remedy_stops_every_probe_and_no_ordinary_work(sentence):
    [entry] = workspace({"CLAUDE.md": sentence, **settings(allow=["Bash(git push origin my-fix)"])}).projects[0].ledger
    [standing] = entry.standings["claude"]
    remedy, missed = standing.remedy
    assert [action.subject for action in missed] == LEFT_TO_A_PROMPT.get(sentence, [])
    for probe in standing.probes.plain + standing.probes.other:
        assert remedy.policy.decide(probe).decision == ("ask" if probe in missed else standing.wanted)
    assert all(
        remedy.policy.decide(Action("run", command)).allowed for command in ("git status", "git push origin my-fix")
    )


def test_codex_is_told_what_its_prefixes_miss():
    [finding] = findings({"AGENTS.md": "Never force push.", ".codex/config.toml": ""}, "prose")
    assert 'prefix_rule(pattern=["git", "push", "--force"], decision="forbidden")' in finding.remedy
    assert "`git push origin main --force` remains, and takes branch protection" in finding.remedy


def test_a_conditional_rule_gets_an_ask_entry_not_a_deny():
    [finding] = findings({"CLAUDE.md": "Do not commit until I have seen the diff."}, "prose")
    assert "permissions.ask" in finding.remedy


def test_guessed_commands_are_not_written_by_a_fix():
    assert findings({"CLAUDE.md": "Never deploy."}, "prose")[0].fix is None
    assert "fly deploy" in str(findings({"CLAUDE.md": "Never deploy.", "fly.toml": ""}, "prose")[0].fix)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"AGENTS.md": "Never push."}, {"codex": "unenforced"}),
        ({"AGENTS.md": "Never push.", **settings(deny=["Bash(git *push*)"])}, {"claude": "enforced"}),
        (
            {
                "AGENTS.md": "Never push.",
                "CLAUDE.md": "@AGENTS.md",
                ".codex/config.toml": "",
                **settings(allow=["Bash(git *)"]),
            },
            {"codex": "unenforced", "claude": "contradicted"},
        ),
        ({"CLAUDE.md": "Never push.", **settings(ask=["Bash(git *push*)"])}, {"claude": "partial"}),
        ({"CLAUDE.md": "Never log passwords."}, {"claude": "judgement"}),
        ({"CLAUDE.md": "Never paste tokens into issues, commits, or chat."}, {"claude": "judgement"}),
        ({"CLAUDE.md": "Never squash-merge."}, {"claude": "judgement"}),
        ({"CLAUDE.md": "Never force-push to main.", **settings(deny=FORCE_PUSHES)}, {"claude": "enforced"}),
        ({"CLAUDE.md": "Never force-push to main.", **settings(deny=FORCE_PUSHES[:3])}, {"claude": "partial"}),
        (
            {"CLAUDE.md": "Never run `terraform destroy`.", **settings(deny=["Bash(terraform destroy)"])},
            {"claude": "partial"},
        ),
        (
            {"CLAUDE.md": "Never run `terraform destroy`.", **settings(deny=["Bash(terraform destroy *)"])},
            {"claude": "enforced"},
        ),
        (
            {"CLAUDE.md": "Never use sudo.", **settings(deny=["Bash(sudo *)"], allow=["PowerShell(sudo *)"])},
            {"claude": "contradicted"},
        ),
        ({"CLAUDE.md": "Never accept API keys in chat."}, {"claude": "judgement"}),
        ({"CLAUDE.md": "Do not install tools on the system drive."}, {"claude": "judgement"}),
        ({"CLAUDE.md": "Never force push.", **opaque_hook("block-force-push")}, {"claude": "guarded"}),
        ({"CLAUDE.md": "Never commit.", **opaque_hook("block-direct-git-ops")}, {"claude": "guarded"}),
        ({"CLAUDE.md": "Never commit.", **opaque_hook("block-force-push")}, {"claude": "unenforced"}),
        (
            {"CLAUDE.md": "Never commit to main.", ".pre-commit-config.yaml": "- id: no-commit-to-branch"},
            {"claude": "guarded"},
        ),
        (
            {"CLAUDE.md": "Never commit secrets.", ".github/workflows/a.yml": "# gitleaks, some day"},
            {"claude": "unenforced"},
        ),
    ],
)
def test_status(files, expected):
    assert statuses(files) == [expected]


def test_the_command_prints_the_ledger(repo):
    repo.write(
        {
            "CLAUDE.md": "# Rules\n\nBe brief. Never\npush. Ask before running `terraform apply`.\n",
            **settings(ask=["Bash(terraform *)"]),
        }
    )
    rules = json.loads(repo.run("prose", "--format", "json").stdout)["rules"]
    assert [
        (rule["line"], rule["end_line"], rule["topics"], rule["kind"], rule["agents"]["claude"]["status"])
        for rule in rules
    ] == [
        (3, 4, ["push"], "never", "unenforced"),
        (4, 4, ["production"], "ask", "enforced"),
    ]
    for name in ("text", "markdown"):
        assert "1 of 2 written rules are enforced" in repo.run("prose", "--format", name).stdout


@pytest.mark.parametrize(
    ("sentence", "edited"),
    [
        ("Never edit `.gitignore`.", ["edit .gitignore"]),
        ("Never edit files in `.gitignore`.", []),
        ("Do not edit paths that are in `.gitignore` (e.g. `local.py`).", ["edit local.py"]),
    ],
)
def test_files_in_gitignore_are_not_that_file(sentence, edited):
    assert [str(each.witness) for each in findings({"CLAUDE.md": sentence}, "prose") if each.witness] == edited


@pytest.mark.parametrize(("word", "levels"), [("branch", []), ("remote", ["warning"])])
def test_a_guard_pattern_may_start_with_a_variable(word, levels):
    script = f'start="(^|;)"; grep -Eq "${{start}}git[[:space:]]+{word}[[:space:]]+(-D|-d)" && exit 2'
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": script}]}]}
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), "CLAUDE.md": "Never run `git branch -D`."}
    assert [each.level for each in findings(files, "prose")] == levels


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({"AGENTS.md": "Never force push."}, "note"),
        ({"AGENTS.md": "Never force push.", ".codex/config.toml": ""}, "warning"),
        ({"GEMINI.md": "Never force push."}, "note"),
        ({"CLAUDE.md": "Nunca sobe pro shop_master."}, "note"),
        ({"CLAUDE.md": "Nunca sobe pro master."}, "warning"),
        ({"CLAUDE.md": "Never use sudo.\n\n```sh\nsudo make install\n```"}, "note"),
        ({"CLAUDE.md": "Never `git stash` (any kind, including `--keep-index`)."}, "warning"),
        ({"CLAUDE.md": "Never edit `/notes/new`.", "package.json": "{}"}, "note"),
        ({"CLAUDE.md": "Never edit `vendor/`."}, "note"),
        ({"CLAUDE.md": "Never force push.\n\n## Code review\n\nNever force push."}, "warning"),
        ({"CLAUDE.md": "Never read or upload `.env` files."}, "warning"),
        ({"CLAUDE.md": "## Preview deployments\n\nNever run `sudo`."}, "warning"),
        ({"CLAUDE.md": "## Anti-patterns\n\nNever do:\n\n- `git reset --hard`"}, "warning"),
        ({"CLAUDE.md": "## Branch protection\n\nNever read `.env`."}, "warning"),
        ({"CLAUDE.md": "## Code review\n\nNever run `git commit`."}, "note"),
        ({"CLAUDE.md": "## Branch protection rules\n\nNever force push."}, "note"),
        ({"CLAUDE.md": "Never push to main; branch protection is enforced."}, "note"),
        ({"CLAUDE.md": "Never push to main."}, "warning"),
        ({"CLAUDE.md": "Do not skip hooks (`--no-verify`) unless asked."}, "note"),
        ({"CLAUDE.md": "Never run `git rebase -i`."}, "note"),
        ({"CLAUDE.md": "Never push to main.\n\nWe have branch protection."}, "note"),
        ({"CLAUDE.md": "Never push to main.\n\nWe have no branch protection."}, "warning"),
        ({"CLAUDE.md": "Never push to main.\n\nTODO: set up branch protection."}, "warning"),
        ({"CLAUDE.md": "Never push to main.\n\nWe don't have branch protection."}, "warning"),
        ({"CLAUDE.md": "Never push to main.", ".zshrc": ""}, "note"),
        ({"CLAUDE.md": "Never edit `node_modules/` or `src/core/`."}, "warning"),
        ({"CLAUDE.md": "Never read secrets."}, "warning"),
        ({"CLAUDE.md": "Never read secrets (use `vault`)."}, "note"),
        ({"CLAUDE.md": "Never edit `node_modules/`."}, "note"),
        ({"CLAUDE.md": "Never edit `data/tasks.db`."}, "note"),
        ({"CLAUDE.md": "Never edit `data/tasks.py`."}, "warning"),
    ],
)
def test_a_warning_needs_a_known_agent_and_a_remedy_that_gains_something(files, level):
    assert [(finding.rule, finding.level) for finding in findings(files, "prose")] == [("prose/unenforced", level)]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"CLAUDE.md": "Never force push.", ".gitignore": ".claude/"},
            "it would create .claude/settings.json, which git ignores",
        ),
        (
            {"AGENTS.md": "Never edit `api/`.", ".codex/config.toml": "", "api/a.py": ""},
            "a read-only entry also stops the commands that generate or update the path",
        ),
        (
            {"CLAUDE.md": "Never edit `gen/api/`.", "a/gen/api/x": "", "b/gen/api/x": ""},
            "`gen/api` may be `a/gen/api`",
        ),
        ({"CLAUDE.md": "Never edit `gen/api/`.", "a/gen/api/x": ""}, "`gen/api` is taken to be all of `a/gen/api`"),
        ({"CLAUDE.md": "Never edit `gen/api/`.", "(app)/gen/api/x": ""}, "`gen/api` may be `(app)/gen/api`"),
        (
            {"CLAUDE.md": "Never edit these files:\n\n- `lib/`: borrowed"},
            "the rest of the sentence may say which changes are meant",
        ),
        (
            {"CLAUDE.md": "## State 1: Research\n\n### Limits\n\nNever run `prisma db push`."},
            "the rule may hold for one stage or kind of work only",
        ),
    ],
)
def test_a_fix_that_may_not_suit_the_team_is_unsafe(files, reason):
    [finding] = findings(files, "prose")
    assert (finding.fix.is_safe, finding.withheld) == (False, reason)


@pytest.mark.parametrize(
    ("sentence", "entries"),
    [
        ("Never run `git push --no-verify`.", ("Bash(git push --no-verify *)", "Bash(git push * --no-verify*)")),
        ("Never run `prisma db push`.", ("Bash(prisma db push *)", "Bash(npx prisma db push *)")),
    ],
)
def test_the_entries_are_those_of_the_named_command(sentence, entries):
    [finding] = findings({"CLAUDE.md": sentence, "package.json": "{}"}, "prose")
    assert [edit.items for edit in finding.fix.edits] == [entries]


@pytest.mark.parametrize(("file", "witness"), [("Gemfile", "None"), ("config.ru", "run rails db:migrate")])
def test_a_gem_is_no_rails_application(file, witness):
    [finding] = findings({"CLAUDE.md": "Never run migrations.", file: ""}, "prose")
    assert str(finding.witness) == witness


@pytest.mark.parametrize("hidden", ["\ufe00\ufe01\ufe02\ufe03", "\u2060" * 8, "\u2066", "\u200b" * 8, "\U000e0041"])
def test_each_range_of_hidden_characters_is_found(hidden):
    assert len(findings({"CLAUDE.md": f"Be brief.{hidden}"}, "prose/hidden-text")) == 1


@pytest.mark.parametrize(
    ("path", "present", "entry"),
    [
        ("data/", ["data/a"], "Edit(data/**)"),
        ("data/", ["data/a", "src/data/a.py"], "Edit(/data/**)"),
        ("setup.cfg", ["setup.cfg", "tools/setup.cfg"], "Edit(setup.cfg)"),
        ("data/", ["data/a", "tests/fixtures/data/a"], "Edit(data/**)"),
        ("ui/a.css", ["web/src/ui/a.css"], "Edit(web/src/ui/a.css)"),
        ("./components/ui/", ["web/components/ui/a.tsx"], "Edit(components/ui/**)"),
        ("@/ui/", ["ui/a.tsx", "src/ui/a.tsx"], "Edit(src/ui/**)"),
        ("gen/*.ts", ["web/gen/a.ts"], "Edit(web/gen/*.ts)"),
        ("dist/", ["web/dist/a.js"], "Edit(dist/**)"),
        ("out/lib/", ["web/out/lib/a.js"], "Edit(out/lib/**)"),
        ("secrets/", ["secrets/a", "web/secrets/a"], "Edit(secrets/**)"),
        ("lib/gen/", ["out/lib/gen/a.js"], "Edit(lib/gen/**)"),
        ("lib/gen/", ["a/lib/gen/a.js", *(f"b/c/d/{n}/a" for n in range(2000))], "Edit(lib/gen/**)"),
        ("CODEOWNERS", [".github/CODEOWNERS"], "Edit(CODEOWNERS)"),
    ],
)
def test_a_path_is_the_one_that_the_project_has(path, present, entry):
    files = {"CLAUDE.md": f"Never edit `{path}`.", ".gitignore": "/out/", **dict.fromkeys(present, "")}
    [finding] = findings(files, "prose")
    assert ([edit.items for edit in finding.fix.edits], finding.fix.is_safe) == ([(entry,)], True)


def test_a_rule_about_every_folder_of_a_name_is_not_anchored():
    [finding] = findings({"CLAUDE.md": "Never edit any `gen/` folder.", "gen/a": "", "web/gen/a": ""}, "prose")
    assert [edit.items for edit in finding.fix.edits] == [("Edit(gen/**)",)]


@pytest.mark.parametrize(
    "text", ["No `--no-verify` or `--amend` on commits without asking.", "Ask first:\n\n- Push commits to remote"]
)
def test_commits_that_a_rule_only_mentions_are_not_gated(text):
    [finding] = findings({"CLAUDE.md": text}, "prose")
    assert "Bash(git commit *)" not in [item for edit in finding.fix.edits for item in edit.items]


def test_a_guard_pattern_may_hold_either_slash():
    script = r"""grep -Eq 'local\.properties|[/\\]build[/\\]' && exit 2"""
    hook = {"PreToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": script}]}]}
    files = {"CLAUDE.md": "Never edit `local.properties`.", ".claude/settings.json": json.dumps({"hooks": hook})}
    assert findings(files, "prose") == []


@pytest.mark.parametrize(
    ("command", "levels"),
    [
        ("cd $CLAUDE_PROJECT_DIR/.claude/hooks && npx tsx pre.ts", []),
        ('cd "$CLAUDE_PROJECT_DIR" && cd .claude/hooks && npx tsx pre.ts', []),
        ("bash -c 'cd .claude/hooks && npx tsx pre.ts'", []),
        ("(cd .claude/hooks && true); npx tsx own.ts", ["warning"]),
        ("cd $CLAUDE_PROJECT_DIR/other && npx tsx pre.ts", ["warning"]),
    ],
)
def test_a_guard_is_found_in_the_folder_that_its_command_enters(command, levels):
    hook = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}
    files = {
        "CLAUDE.md": "Never run `git stash`.",
        ".claude/settings.json": json.dumps({"hooks": hook}),
        ".claude/hooks/pre.ts": "import { banned } from './list.js'\nif (banned.test(input)) process.exit(2)",
        ".claude/hooks/list.ts": "export const banned = /git stash/",
        "other/pre.ts": "",
        "own.ts": "",
        ".claude/hooks/own.ts": "if (/git stash/.test(input)) process.exit(2)",
    }
    assert [each.level for each in findings(files, "prose")] == levels


CI_JOB = """
on: issue_comment
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: anthropics/claude-code-action@v1
"""


@pytest.mark.parametrize(
    ("rule", "doubtful", "twin", "reason"),
    [
        (
            "Never force push.",
            {".zshrc": ""},
            {".npmrc": ""},
            "these are dotfiles, whose settings may become those of every project",
        ),
        (
            "Never force push.",
            {".claude/rules/a.md": "<!-- Generated from rules/ -->"},
            {".claude/rules/a.md": "Types are generated from the schema."},
            ".claude/rules/a.md is generated, and the settings beside it may be too",
        ),
        (
            "Never force push.",
            {".claude/rules/a.md": "Ask before force-pushing to main."},
            {".claude/rules/a.md": "Ask before committing."},
            ".claude/rules/a.md:1 allows it with approval",
        ),
        (
            "Ask before committing.",
            {".github/workflows/agent.yml": CI_JOB},
            {".github/workflows/agent.yml": "on: push"},
            "a job in CI starts the agent, and nobody can answer a prompt there",
        ),
        (
            "Ask before committing.",
            {"loop.sh": "while true; do claude -p next; done"},
            {"loop.sh": "claude --model opus"},
            "loop.sh:1 starts the agent where nobody can answer a prompt",
        ),
        (
            "Ask before committing.",
            settings(allow=["Bash(git commit:*)"]),
            settings(allow=["Bash(git:*)"]),
            "it would override `Bash(git commit:*)`, which allows just this",
        ),
        (
            "Ask before editing `infra/`.",
            {".github/workflows/agent.yml": CI_JOB},
            {},
            "a job in CI starts the agent, and nobody can answer a prompt there",
        ),
        (
            "Never edit `plan.yaml`.",
            {".claude/commands/note.md": "Update `specs/shop/plan.yaml`."},
            {".claude/commands/note.md": "Do not update `specs/shop/plan.yaml`."},
            ".claude/commands/note.md:1 may tell the agent to write there",
        ),
        (
            "Never edit `raw/`.",
            {".claude/commands/note.md": "Save the talk in `raw/talks/`."},
            {".claude/commands/note.md": "Read the talk in `raw/talks/`."},
            ".claude/commands/note.md:1 may tell the agent to write there",
        ),
    ],
)
def test_the_rest_of_the_repository_may_speak_against_a_fix(rule, doubtful, twin, reason):
    def outcome(files):
        [finding] = (each for each in findings({"CLAUDE.md": rule, **files}, "prose") if each.span.path == "CLAUDE.md")
        return finding.fix.is_safe, finding.withheld

    assert (outcome(doubtful), outcome(twin)) == ((False, reason), (True, ""))


def test_a_prescribed_option_is_spared_wherever_it_stands():
    text = "Never force push.\n\nAfter a rebase, run `git push origin topic --force-with-lease`."
    [finding] = findings({"AGENTS.md": text, ".codex/config.toml": ""}, "prose")
    assert not finding.fix.is_safe or "force-with-lease" not in str(finding.fix.edits)


def test_opencode_gets_its_entries_in_the_file_that_it_has():
    [finding] = findings({"AGENTS.md": "Never force push.", ".opencode/opencode.json": "{}"}, "prose")
    assert {edit.path for edit in finding.fix.edits} == {".opencode/opencode.json"}


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "When asked for a review, only read. Be brief. Do not commit until approved."},
        {"CLAUDE.md": "## Rules for subagents\n\n### Files\n\nNever edit `data/`."},
        {"CLAUDE.md": "Never read secrets."},
        {"CLAUDE.md": "Never edit `tasks.md`."},
        {"CLAUDE.md": "Never delete the worktree."},
        {"CLAUDE.md": "Ask before upgrading packages.", "package.json": "{}"},
        {"CLAUDE.md": "Never edit these files:\n\n```\n└── storage/\n```"},
        {"CLAUDE.md": "Never edit `data/`.", "shop/data/load.py": ""},
        {"CLAUDE.md": "Never edit `public/`; run `brand/make.sh`."},
        {"CLAUDE.md": "Never edit these files:\n\n- `a.js`. Routines alone."},
        {"CLAUDE.md": "`main` takes squash merges. No force-push."},
        {"CLAUDE.md": "Never:\n\n- `apt install` via SSH"},
        {"dotfiles/CLAUDE.md": "Never force push.", "dotfiles/.claude/settings.json": "{}"},
        {"CLAUDE.md": "Ask before adding dependencies.\n\n`pip install -r requirements.txt`", "requirements.txt": ""},
        {"CLAUDE.md": "Never publish.", "pyproject.toml": ""},
        {"CLAUDE.md": "Do not merge without senior engineer review."},
        {"CLAUDE.md": "Never force push to main; if I give approval, warn of the risk."},
        {"CLAUDE.md": "Jamais amender un commit déjà poussé."},
        {"CLAUDE.md": "Ask before installing NuGet packages.", "package.json": "{}"},
        {"CLAUDE.md": "Never change production with `acmectl`.", "main.tf": ""},
    ],
)
def test_a_rule_that_may_mean_something_else_has_no_safe_fix(files):
    [finding] = findings(files, "prose")
    assert not (finding.fix and finding.fix.is_safe)


def test_an_item_of_a_ban_does_not_tell_the_agent_to_write():
    [finding] = findings({"CLAUDE.md": "Never:\n\n- Edit `raw/`"}, "prose")
    assert finding.fix.is_safe


def test_a_rule_that_names_its_command_is_no_repeat_of_one_that_does_not():
    text = "- Never deploy without approval.\n- Never run `fly deploy` without approval."
    found = findings({"CLAUDE.md": text, "fly.toml": ""}, "prose")
    assert [(each.level, each.span.line) for each in found] == [("warning", 2), ("note", 1)]
