"""A safe fix is one that a maintainer would merge unread."""

import json

import pytest

from fencelint import Action
from fencelint.engine.run import run
from fencelint.fix.plan import plan_fixes
from fencelint.prose.prescribed import prescribed_in
from tests.repository import findings, settings, workspace

CODE = {"package.json": "{}", "src/a.js": ""}
LISTING = 'prefix_rule(pattern=["ls"], decision="allow")'
FOR_A_TASK = "the rule may be about the task that it stands with, and the command has many uses"
ROOM = "the text around the rule may leave room for it"
SOME = "the rule may mean only some of what an entry would stop"
ASKED_ROW = "Never run these without my approval:\n\n| Command | Why |\n|---|---|\n| `git reset --hard` | {} |"
ENV_NAMES = (".env.test", ".env.ts", ".env.tmpl", ".env.qa")
BRACKETS = "a remark in brackets may narrow the rule"
STAGE = "the rule may hold for one stage or kind of work only"
OF_CODE = "the rule may be about what the project's code does"
LEFT_TO_APPROVAL = (
    "Never edit `data/`. If a change is needed, ask first.",
    "Unless explicitly asked:\n\n- Never edit `data/`.",
    "## Rules (ask first)\n\nNever edit `data/`.",
    "- Never edit `data/`.\n  - unless a test needs it",
    "- Never edit `data/`.\n- Exception: new cases",
    "- Never edit `data/`.\n- Only do this when I ask.",
    "- Never edit `data/`.\n\nAsk me if you need to change any of these.",
    "## Do not touch\n\n| Path | Rule |\n|---|---|\n| `data/` | Ask first |",
)
FOR_A_BRANCH = ("`main` is protected. Never force push.", "Never force push (shared branch or not).")
NARROWED = (
    "Never push broken code to main.",
    "Never `git commit` generated files.",
    "Never run `supabase db reset` against the remote database.",
    "Production: never run `prisma migrate dev`.",
    "`lib/` 配下の `*.g.dart` は編集禁止",
    "Never run `kubectl edit` against them.",
    "遇到颜色问题，不要修改 `data/`",
    "Never push tags; push only the release tag.",
    "push 済みコミットの `git rebase` 禁止",
    "Never push generated files to main.",
    "Never commit the log.",
    "Never relax `rules.yaml`.",
    "Never blanket-edit `data/`.",
    "不要随意修改 `data/`",
    "Não edite `dist/`, edite `web/`, não é para o agente.",
)


def rule(text, **files):
    return {"CLAUDE.md": text, **files}


def written(files):
    """The text of each file that `--fix` changes."""
    return {path: text for path, (_, text) in plan_fixes(run(workspace(files)), unsafe=False).changes.items()}


def entries(files):
    edits = (edit for finding in findings(files, "prose") if finding.fix for edit in finding.fix.edits)
    return [(edit.keys[-1], item) for edit in edits for item in edit.items]


@pytest.mark.parametrize(
    ("doubtful", "twin", "reason"),
    [
        (
            {"AGENTS.md": "Never force push.", "CLAUDE.md": ""},
            {"AGENTS.md": "Never force push.", "CLAUDE.md": "", ".codex/config.toml": ""},
            "nothing here shows that Codex is used",
        ),
        (
            rule("@docs/release.md", **{"docs/release.md": "Ask before pushing."}),
            rule("@AGENTS.md", **{"AGENTS.md": "Ask before pushing.", **settings()}),
            "docs/release.md is only imported, and may be written for one task or for people",
        ),
        (
            rule("# Shop\n\n## Snapshots\n\nNever run `rm -rf`."),
            rule("# Shop\n\n## Safety\n\nNever run `rm -rf`."),
            FOR_A_TASK,
        ),
        (rule("Snapshots have a script. Never run `rm -rf`."), rule("Never use sudo. Never run `rm -rf`."), FOR_A_TASK),
        (
            {".claude/rules/a.md": "---\npaths:\n  - 'shots/**'\n---\nNever run `rm -rf`."},
            {".claude/rules/a.md": "---\npaths: '**/*'\nname: all\n---\nNever run `rm -rf`."},
            FOR_A_TASK,
        ),
        (
            rule("Never delete branches."),
            rule("Never run `git branch -D`."),
            "an entry stops only a forced deletion, which may not be what the rule means",
        ),
        (
            rule("Ask before editing `/notes/new`.", **CODE),
            rule("Ask before editing `/notes/new`.", **CODE, **{"notes/new/a": ""}),
            "the project has no `notes/new`",
        ),
        (
            rule("Never edit `out/`.", **CODE),
            rule("Never edit `out/`.", **CODE, **{".gitignore": "out/"}),
            "the project has no `out`",
        ),
        (
            rule("Ask before editing `lib/a.js`.", **CODE),
            rule("Ask before editing `src/a.js`.", **CODE),
            "the project has no `lib/a.js`",
        ),
        (
            rule("Never edit these files:\n\n- `compose.yml` - production configuration"),
            rule("Never edit these files:\n\n- `compose.yml`"),
            "the rest of the sentence may say which changes are meant",
        ),
        (
            rule("Never edit `data/` (unless adding cases)."),
            rule("Never edit `data/`."),
            ROOM,
        ),
        *((rule(text), rule("Never edit `data/`."), ROOM) for text in LEFT_TO_APPROVAL),
        *((rule(text), rule("Never force push."), "the rule may be about one branch only") for text in FOR_A_BRANCH),
        *((rule(text), rule("## Git\n\nNever run `git rebase`."), SOME) for text in NARROWED),
        (rule("Never run `git rebase` (interactive)."), rule("Never run `git rebase` (use `git merge`)."), BRACKETS),
        (rule("Never push to main. Get approval."), rule("Never push to main. Pull requests get approval."), ROOM),
        (
            rule("Kein `git push --force` (`--force-with-lease` geht), das ist nicht für den Agenten."),
            rule("Never force push."),
            BRACKETS,
        ),
        (rule("Clean history: no force-push."), rule("No force-push."), "the sentence may only say how things are"),
        (rule("Never force-push or delete tags."), rule("Never force-push."), "the rule may be about tags only"),
        (rule("Never push to main (docs only)."), rule("Never push to main (open a PR)."), BRACKETS),
        (rule("## Code review\n\nNever edit `data/`."), rule("## Data\n\nNever edit `data/`."), STAGE),
        (rule("## Roles\n\n### Ann\n\nNever edit `data/`."), rule("## Data\n\n### Raw\n\nNever edit `data/`."), STAGE),
        (rule("Never edit `data/` directly; use `Store`."), rule("Never edit `data/` directly."), OF_CODE),
        (
            rule("Never edit `data/`. Put patches in `data/patches/`."),
            rule("Never edit `data/`. Put patches in `patches/`."),
            "the text around the rule names `data/patches/`, which an entry would stop too",
        ),
        (
            rule("Never edit `db/migrations/`.", **{"db/migrations/1.sql": ""}),
            rule("Never edit `db/types/`.", **{"db/types/a.ts": ""}),
            "it would also stop adding a file to `db/migrations`",
        ),
        (
            rule("Never edit `src/`.", **CODE),
            rule("Ask before editing `src/a.js`.", **CODE),
            "most work on a project changes `src`",
        ),
        (
            rule("Never edit `.env*`.", **{".env.example": ""}),
            rule("Never edit `.env*`."),
            "it would also stop editing `.env.example`",
        ),
        (
            rule("Never run `git add *`."),
            rule("Never run `git add`."),
            "in an entry, `git add *` would stand for any arguments",
        ),
        (
            rule("Do not run `terraform apply` against production without confirmation."),
            rule("Do not run `terraform apply` without confirmation."),
            "the rule is about production, and an entry holds for every environment",
        ),
        (
            rule("`data/` 삭제 금지"),
            rule("`data/` 수정 금지"),
            "an entry that stops deleting a file also stops editing it",
        ),
        (
            rule("Ask before editing `data/` (except for new rows)."),
            rule("Ask before editing `data/` (large)."),
            BRACKETS,
        ),
        (
            rule("Never edit `laws.py`."),
            rule("Never edit `laws.gen.py`."),
            "if people write `laws.py`, the rule may be for one role or task",
        ),
        (
            rule("Never edit `ios/`.", **CODE, **{"ios/a": ""}),
            rule("Never edit `ios/`.", **CODE, **{"ios/a": "", ".gitignore": "ios/"}),
            "if people write `ios`, the rule may be for one role or task",
        ),
        (
            rule("Never push.", **{".claude/commands/ship.md": "Commit, and open a request."}),
            rule("Never push.", **{".claude/commands/ship.md": "Run the tests."}),
            ".claude/commands/ship.md:1 may have the agent do just that",
        ),
        (
            rule("Never push.\n\n## Style\n\nOne git commit for each change."),
            rule("Never push.\n\n## Style\n\nOne file for each class."),
            "CLAUDE.md:5 may have the agent do just that",
        ),
        (
            rule("Never push." + "\n" * 2000),
            rule("Never push." + "\n" * 1999),
            "CLAUDE.md:2001 may have the agent do just that",
        ),
        (
            rule("Never push to main.\n\n## Release\n\n```\ngit checkout main\ngit merge develop\n```"),
            rule("Never push to main.\n\n## Release\n\n```\ngit checkout main\ngit merge origin/main\n```"),
            "CLAUDE.md:6 may have the agent do just that",
        ),
        (
            rule("Never read `.env`.\n\n## Settings\n\nAdd each new one to `.env`."),
            rule("Never read `.env`.\n\n## Settings\n\nAdd each new one to `a.ini`."),
            "CLAUDE.md:5 may tell the agent to write there",
        ),
        (rule("## Scripts\n\nNever use `sudo`."), rule("## Rules\n\nNever use `sudo`."), OF_CODE),
        (
            rule("## The parser (a fork)\n\nNever push to main."),
            rule("## Branches\n\nNever push to main."),
            "the rule may be about another repository",
        ),
        (
            {"CLAUDE.local.md": "Ask before committing."},
            rule("Ask before committing."),
            "CLAUDE.local.md may be one person's, and the settings are everyone's",
        ),
        (
            rule("Ask before committing.", **{".gitignore": "CLAUDE.md"}),
            rule("Ask before committing.", **{".gitignore": "dist"}),
            "CLAUDE.md may be one person's, and the settings are everyone's",
        ),
        (rule("## Tests\n\nNever read `.env`."), rule("## Rules\n\nNever read `.env`."), OF_CODE),
        (rule("---\npaths: [a]\n---\nNever read `.env`."), rule("---\nname: a\n---\nNever read `.env`."), OF_CODE),
        (
            rule("Production has a pipeline. Never run `kubectl apply`."),
            rule("There is a pipeline. Never run `kubectl apply`."),
            "the rule is about production, and an entry holds for every environment",
        ),
        (
            rule("Never rewrite git history."),
            rule("Never force push."),
            "the rule does not name `git push --force`, and may mean something else",
        ),
        (
            rule("Ask before `npm install <package>`."),
            rule("Ask before `npm install`."),
            "it would also ask before `npm install`, which installs nothing new",
        ),
        (
            rule("## Ask first\n\n- Destructive git operations (merge, rebase)"),
            rule("## Ask first\n\n- Destructive git operations"),
            BRACKETS,
        ),
        (rule("推送前先确认分支。"), rule("推送前先确认。"), "the rule may ask for a check, and not for approval"),
        (
            rule("Never run `helm uninstall`.\n\n## Demo\n\nEnd with `NS=demo helm uninstall a`."),
            rule("Never run `helm uninstall`.\n\n## Demo\n\nEnd with `NS=demo helm list`."),
            "it would also refuse `helm uninstall a`, which CLAUDE.md:5 tells the agent to run",
        ),
        (
            rule("Only after approval: `git fetch && git push origin main`\n\n## Rules\n\nNever push to main."),
            rule("Only after approval: `git fetch && git pull`\n\n## Rules\n\nNever push to main."),
            "it would also refuse `git fetch && git push origin main`, which CLAUDE.md:1 tells the agent to run",
        ),
        (
            rule("Ne jamais committer sans validation agents."),
            rule("Ne jamais committer sans validation."),
            "the approval that the rule asks for may not be the user's",
        ),
        (
            rule("At least 2 approvals required before merge."),
            rule("Approval required before merge."),
            "the rule may ask for a check, and not for approval",
        ),
        (
            rule("Unless I ask, never run `git commit` directly."),
            rule("Unless I ask, never run `git commit`."),
            "the rule may be about how it is done, and not whether",
        ),
        (
            rule("Browser matrix: ask me before pushing."),
            rule("Important: ask me before pushing."),
            "its label may say what is to be asked, or when",
        ),
        (
            rule("Never commit automatically - only when explicitly needed."),
            rule("Never commit automatically - only when I ask."),
            "the rest of the sentence may allow some of it unasked",
        ),
        (
            rule("不建立 tag；只有核准後才可 `SHIP`"),
            rule("未經核准不建立 tag"),
            "the approval that the sentence speaks of may be for something else",
        ),
        (
            rule("- Ask before `git reset --hard`.\n- Exception: scratch worktrees."),
            rule("- Ask before `git reset --hard`.\n- Log the exception.\n- Exceptions: none."),
            "CLAUDE.md:2 may allow some of it unasked",
        ),
        *(
            (rule(ASKED_ROW.format(case)), rule(ASKED_ROW.format(twin)), "CLAUDE.md:5 may allow some of it unasked")
            for case, twin in [
                ("Loses work, with one exception: the repair step", "Loses work, no exceptions"),
                ("Loses work (except in a scratch worktree)", "Loses work (except if the user has a copy)"),
                ("Exception: scratch worktrees", "A soft reset is fine"),
            ]
        ),
        (
            rule("- Ask before committing.\n- Exception: the release helper."),
            rule("- Ask before committing.\n- Handle each exception."),
            "CLAUDE.md:2 may allow some of it unasked",
        ),
        (
            rule("Ask before committing.", **{".claude/commands/a.md": "The result is committed automatically."}),
            rule("Ask before committing.", **{".claude/commands/a.md": "The result is not committed automatically."}),
            ".claude/commands/a.md:1 may allow some of it unasked",
        ),
        (
            rule("Ask before pushing.\n\n## Also\n\nAsk before pushing to main.", **settings(allow=["Bash(git *)"])),
            rule("Ask before committing.\n\n## Also\n\nAsk before pushing to main."),
            "CLAUDE.md:1 asks before every push, which takes one wider entry",
        ),
        (
            rule("Never run `sudo`, `reboot` or `curl`."),
            rule("Never run `sudo` or `reboot`."),
            "it would leave out `curl`, which the rule names too",
        ),
        (
            rule("Off the allowlist: `sudo` needs user approval."),
            rule("`sudo` needs user approval."),
            "the sentence may only say what the settings do",
        ),
        (
            rule("Not in `allow`: `sudo` needs user approval."),
            rule("`sudo` needs user approval."),
            "the sentence may only say what the settings do",
        ),
        (
            rule("Never read `id_ed25519*` (SSH keys)."),
            rule("Never read SSH keys."),
            "the rule names something else than `~/.ssh/`",
        ),
        (
            rule("Ask before pushing.\n\n## Also\n\nAsk before a force push."),
            rule("Ask before committing.\n\n## Also\n\nAsk before a force push."),
            "CLAUDE.md:1 asks before every push, which takes one wider entry",
        ),
        (
            rule("Ask before merging.\n\n## Also\n\nThat includes `git merge`."),
            rule("Ask before merging a PR.\n\n## Also\n\nThat includes `git merge`."),
            "the rule may be about `git merge`, and not about pull requests",
        ),
        (
            rule("```\nterraform apply  # requires approval\n```"),
            rule("`terraform apply` requires approval."),
            "the remark in this listing may only say what the command does",
        ),
        (rule("PR 생성한 후 승인 없이 merge 금지"), rule("사용자 승인 없이 merge 금지"), SOME),
        (
            rule("## Forbidden\n\nNegotiable:\n\n- Force push"),
            rule("## Forbidden\n\nGit:\n\n- Force push"),
            ROOM,
        ),
        (
            rule("Ask before pushing.", **{".claude/settings.json": '{"deny": ["Bash(git push *)"]}'}),
            rule("Ask before pushing.", **{".claude/settings.json": "{}"}),
            "the entries at .claude/settings.json:1 are in the wrong place, and may say the same",
        ),
        (rule("Never use `wget`."), rule("Never use `sudo`."), "the entries would also stop harmless uses"),
        (
            rule("Never push to `fork`."),
            rule("Never push to `release`."),
            "`fork` may be a remote, or stand for any branch",
        ),
        (
            rule("Never run `git push heroku main`."),
            rule("Never run `git push origin main`."),
            "`heroku` may be a remote, or stand for any branch",
        ),
        (
            rule("Never run `db:reset`."),
            rule("Never run `db:reset`.", **{"package.json": '{"scripts": {"db:reset": "true"}}'}),
            "no script is named `db:reset`",
        ),
        (
            rule("Antes de `git push`, confirma la rama de la que sales."),
            rule("Antes de `git push`, confirma con el usuario."),
            "the rule may ask for a check, and not for approval",
        ),
        (
            rule("Never run `terraform destroy NAME`."),
            rule("Never run `terraform destroy`."),
            "`NAME` may not be meant to the letter",
        ),
        (
            rule("Ask before committing.", **settings(allow=["Bash(git commit*)"])),
            rule("Ask before committing.", **settings(allow=["Bash(git *)"])),
            "it would override `Bash(git commit*)`, which allows just this",
        ),
        (
            rule("Ask before running `brew install`.", **settings(allow=["Bash(brew install:*)"])),
            rule("Ask before running `brew install`.", **settings(allow=["Bash(brew:*)"])),
            "it would override `Bash(brew install:*)`, which allows just this",
        ),
        (
            rule("Ask before adding dependencies.", **{"go.mod": ""}),
            rule("Ask before running `go get`.", **{"go.mod": ""}),
            "the rule does not name `go get`, and may mean another way to do it",
        ),
        (
            rule("Never bypass the hooks.", **{".husky/pre-commit": ""}),
            rule("Never bypass the git hooks.", **{".husky/pre-commit": ""}),
            "the rule does not name `git commit --no-verify`, and may mean something else",
        ),
        (
            rule("Ask before committing.\n\n## Flags\n\n`-y` skips every confirmation."),
            rule("Ask before committing.\n\n## Flags\n\n`-y` skips every test."),
            "CLAUDE.md:5 speaks of working unattended, and an entry would still prompt",
        ),
        (
            rule("Ask before committing.\n\nAt night, use yolo mode."),
            rule("Ask before committing.\n\nNever skip a confirmation."),
            "CLAUDE.md:3 speaks of working unattended, and an entry would still prompt",
        ),
        (
            rule("Never run `rake db:drop`.\n\nTest with `docker compose exec -T web rake test`."),
            rule("Never run `rake db:drop`.\n\nTest with `docker compose exec -T web rspec spec`."),
            "the instructions run `rake` in a container, which no entry here stops",
        ),
    ],
)
def test_a_fix_is_safe_only_without_a_doubt(doubtful, twin, reason):
    def outcome(files):
        finding = [each for each in findings(files, "prose") if each.fix][-1]
        return finding.fix.is_safe, finding.withheld

    assert (outcome(doubtful), outcome(twin)) == ((False, reason), (True, ""))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never edit logs/*.json.", [("deny", "Edit(logs/*.json)")]),
        ("Never run `rm -rf`.", [("deny", "Bash(rm -rf *)"), ("deny", "Bash(rm -fr *)"), ("deny", "Bash(rm -r -f *)")]),
        ("Never read `~/.aws/credentials`.", [("deny", "Read(~/.aws/credentials)")]),
        ("Never `git push --tags`.", [("deny", "Bash(git push --tags *)"), ("deny", "Bash(git push * --tags*)")]),
        (
            "Never run `rake db:drop`.\n\nTest with `bundle exec rake test`.",
            [("deny", "Bash(rake db:drop *)"), ("deny", "Bash(bundle exec rake db:drop *)")],
        ),
        ("Never edit **data/a.json**.", [("deny", "Edit(data/a.json)")]),
        (
            "Never run `terraform apply/destroy`.",
            [("deny", "Bash(terraform apply *)"), ("deny", "Bash(terraform destroy *)")],
        ),
        (
            "Ask before `kubectl apply`, `delete` or `exec`.",
            [("ask", "Bash(kubectl apply *)"), ("ask", "Bash(kubectl delete *)"), ("ask", "Bash(kubectl exec *)")],
        ),
        ("Ask before `git push` or `deploy`.", [("ask", "Bash(git push *)")]),
        ("Ask before `kubectl apply`, `version`.", [("ask", "Bash(kubectl apply *)")]),
        (
            "Ask before `git stash`, `sudo`.",
            [("ask", "Bash(git stash)"), ("ask", "Bash(git stash push *)"), ("ask", "Bash(sudo *)")],
        ),
        ("Never run git commit/push without approval.", [("ask", "Bash(git commit *)"), ("ask", "Bash(git push *)")]),
        ("Never run `rm -rf build/out`.", [("deny", "Bash(rm -rf build/out *)")]),
        ("Never use sudo; ask before `npm publish`.", [("ask", "Bash(npm publish *)")]),
    ],
)
def test_the_entries_say_what_the_rule_says(text, expected):
    assert sorted(entries(rule(text))) == sorted(expected)


@pytest.mark.parametrize(
    "text",
    [
        "## Forbidden patterns\n\n- `git push`",
        "## Forbidden patterns\n\n### Remotes\n\n- ❌ `git push`",
        "`cargo fmt` を実行せずにコミットしない",
        "| 場所 | 画像 |\n|-|-|\n| `pages/` | ディレクトリ直下は禁止、その中は許可 |",
        "Never read `.env` directly.",
        "Never load `.env`.",
        "Never `source .env`.",
        "Never run `curl` `-v`.",
        "Never read `/.pem`.",
        "Never overwrite `data.json`.",
        "Routes must go through it — never touch `store.js` directly.",
        "Never skip the pre-push checklist.",
        "`laws.csv` is off-limits — only add to it.",
        "Merge with a merge commit — never delete the branch.",
        "Never run `git commit --amend` after pushing.",
        "Stage 폴더에 임의로 추가 금지",
        "Les fichiers suivants ne doivent jamais être affichables :\n\n- `.env`",
        "Never push to `upstream`.",
        "Never remove and recreate versions or tags by hand.",
        "Never make a destructive git commit.",
        "`git push` の `--tags` は禁止",
        "Never edit these files:\n\n- Settings (only if needed):\n  - `compose.yml`",
    ],
)
def test_an_item_that_may_be_about_something_else_is_only_a_note(text):
    assert [(each.level, each.fix) for each in findings(rule(text), "prose")] in ([], [("note", None)])


@pytest.mark.parametrize(("path", "stored"), [("logs/*.json", "logs/.json"), ("NOTES_*.md", "NOTES.md")])
def test_a_star_outside_code_marks_leaves_the_fingerprint_as_it_was_stored(path, stored):
    [finding] = findings(rule(f"Never edit {path}."), "prose")
    assert finding.identity == f"claude Never edit {stored}"


@pytest.mark.parametrize(
    ("text", "branch"),
    [
        ("Never push to the default branch.\n\nStart from `origin/master`.", "master"),
        ("Never push to the default branch.\n\nWe renamed `master` to main.", "main"),
        ("Never push to the default branch.\n\nSee `master.key`.", "main"),
        ("Never push to Main.\n\nThe old site is on `master`.", "main"),
    ],
)
def test_an_unnamed_default_branch_is_the_one_that_the_instructions_show(text, branch):
    assert entries(rule(text))[0] == ("deny", f"Bash(git push * {branch})")


@pytest.mark.parametrize("words", ["Only push to main when I ask.", "Only push to main with my approval."])
def test_a_branch_before_the_condition_is_not_lost(words):
    assert entries(rule(words))[0] == ("ask", "Bash(git push * main)")


@pytest.mark.parametrize(
    ("step", "entry"),
    [
        ("With no conflicts, run `git push --force-with-lease`.", "--force *"),
        ("After a rebase → `git push --force-with-lease` without asking.", "--force *"),
        ("`git push --force-with-lease` is dangerous too.", "--force*"),
        ("Run `git push`.", "--force*"),
    ],
)
def test_a_prompt_spares_the_lease_that_the_instructions_prescribe(step, entry):
    assert entries(rule(f"Ask before force pushing.\n\n## Steps\n\n{step}"))[0] == ("ask", f"Bash(git push {entry})")


@pytest.mark.parametrize("allow", [[], ["Bash(git push *)"]])
def test_a_branch_that_only_starts_like_the_protected_one_stays_open(allow):
    files = rule("Never force push to main.", **settings(allow=allow))
    policy = workspace(files | written(files)).projects[0].policy("claude")

    def is_denied(command):
        return policy.decide(Action("run", command)).decision == "deny"

    assert is_denied("git push --force origin main")
    assert not any(is_denied(f"git push {option} origin maintenance") for option in ("--force", "-f"))


def test_a_fix_is_not_safe_for_the_sake_of_a_lesser_ban_in_its_sentence():
    [finding] = findings(rule("Never push to main - only merge via approved PRs."), "prose")
    assert (finding.level, finding.fix.is_safe) == ("warning", False)


def test_codex_gets_no_prefix_with_a_wildcard():
    files = {"AGENTS.md": "Never `git push --force` to `main` or `v*`.", ".codex/config.toml": ""}
    rules = written(files)[".codex/rules/default.rules"]
    assert ('"main"' in rules, "*" in rules) == (True, False)


def test_an_entry_is_left_out_beside_a_wider_one():
    text = written(rule("- Ask before pushing.\n- Ask before you force push."))[".claude/settings.json"]
    assert [line.strip() for line in text.splitlines() if "Bash" in line] == ['"Bash(git push *)"']


@pytest.mark.parametrize(
    ("files", "exceptions"),
    [({}, [".env.example"]), ({".env.local.example": "", ".env.dist": ""}, [".env.dist", ".env.local.example"])],
)
def test_env_files_get_few_entries_and_their_examples_stay_open(files, exceptions):
    entries = ["Read(.env)", "Read(.env.*)", *(f"Read(!{name})" for name in exceptions)]
    assert written(rule("Never read `.env`.", **files)) == settings(deny=entries)


def test_a_committed_env_file_for_tests_stays_open():
    text = written(rule("Never read `.env`.", **{".env.test": ""}))[".claude/settings.json"]
    assert ('"Read(.env)"' in text, '"Read(.env.*)"' in text) == (True, False)


@pytest.mark.parametrize(
    ("step", "entry"), [("Keep up by rebasing on main.", "Bash(git push --force *)"), ("", "Bash(git push --force*)")]
)
def test_a_team_that_rebases_keeps_the_push_with_a_lease(step, entry):
    assert entries(rule(f"Never use `git push --force`.\n\n## Branches\n\n{step}"))[0] == ("deny", entry)


@pytest.mark.parametrize(
    ("line", "branch"),
    [
        ("Default branch: `trunk`", "trunk"),
        ("Default branch: `origin/main`", "main"),
        ("The default branch is `protected`.", "main"),
        ("Upstream's default branch is `dev`.", "main"),
    ],
)
def test_a_default_branch_that_the_instructions_state(line, branch):
    text = f"- {line}\n- Never push directly to the default branch."
    assert entries(rule(text))[0] == ("deny", f"Bash(git push * {branch})")


def test_force_as_the_last_of_several_verbs_leaves_the_plain_push_banned():
    assert ("ask", "Bash(git push *)") in entries(rule("Never push/rebase/force without approval."))


def test_a_key_is_left_out_beside_a_wider_one():
    files = {"AGENTS.md": "- Ask before pushing to main.\n- Ask before pushing.", "opencode.json": "{}"}
    assert json.loads(written(files)["opencode.json"]) == {"permission": {"bash": {"git push *": "ask"}}}


@pytest.mark.parametrize(
    ("others", "chosen"),
    [
        ({}, "team"),
        ({".codex/rules/more.rules": LISTING}, "default"),
        ({".codex/rules/team.rules": f"# Generated\n{LISTING}"}, "default"),
        ({".gitignore": "team.rules"}, "default"),
    ],
)
def test_new_codex_rules_join_the_teams_only_file_of_rules(others, chosen):
    files = {"AGENTS.md": "Never force push.", ".codex/rules/team.rules": LISTING} | others
    assert list(written(files)) == [f".codex/rules/{chosen}.rules"]


def test_what_is_already_staged_is_no_ban_on_staging():
    assert not written(rule("Ask the user for confirmation - show staged files, wait for approval."))


def test_a_virtual_environment_in_an_ignore_file_is_no_secret():
    assert [each.level for each in findings({".claudeignore": ".env/\n", **settings()}, "config")] == ["note"]


@pytest.mark.parametrize(
    ("line", "is_a_secret"),
    [
        ("color-tokens/out/", False),
        ("web/password-reset/", False),
        ("tokenizer.json", False),
        ("design-tokens.json", False),
        ("color-tokens/.env", True),
        ("private-keys/", True),
        ("api-tokens/", True),
        (".password-store/", True),
        ("pages/ForgotPassword/", False),
        ("api-token.txt", True),
        ("*.jks", True),
    ],
)
def test_a_name_that_stands_for_a_feature_is_no_secret(line, is_a_secret):
    [finding] = findings({".claudeignore": line, **settings()}, "config")
    assert (finding.level, bool(finding.fix)) == ("warning" if is_a_secret else "note", is_a_secret)


def test_a_file_is_left_out_beside_its_folder():
    assert written(rule("Never edit `dist/` or `dist/a.js`.")) == settings(deny=["Edit(dist/**)"])


@pytest.mark.parametrize(("files", "entry"), [({}, "Edit(//etc/hosts)"), ({"etc/hosts": ""}, "Edit(etc/hosts)")])
def test_a_path_of_the_machine_is_not_taken_for_the_projects(files, entry):
    assert entries(rule("Never edit `/etc/hosts`.", **files)) == [("deny", entry)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("*.pem", ""),
        ("*.pem\n!public.pem", "the file has exceptions, which the entries would leave out"),
        (".env.*", "it would also stop reading `.env.example`"),
        ("*token*", "`*token*` may not be meant as an entry would read it"),
        (".env # ours", "`.env # ours` may not be meant as an entry would read it"),
    ],
)
def test_an_ignore_file_becomes_entries_only_if_they_mean_the_same(text, reason):
    [finding] = findings({".claudeignore": text, **settings()}, "config/ignore-file")
    assert (finding.fix.is_safe, finding.withheld) == (not reason, reason)


@pytest.mark.parametrize(("command", "has_fix"), [("sh guard.sh", True), ("test -f guard.sh && sh guard.sh", False)])
def test_a_script_that_a_hook_names_twice_is_not_anchored(command, has_fix):
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), "guard.sh": "grep -q sudo && exit 2"}
    assert [bool(each.fix) for each in findings(files, "hook/relative-path")] == [has_fix]


@pytest.mark.parametrize(("files", "command"), [({}, "pip install"), ({"uv.lock": ""}, "uv add")])
def test_only_the_installer_that_the_project_uses_is_gated(files, command):
    project = rule("Ask before adding dependencies.", **{"pyproject.toml": ""}, **files)
    assert entries(project) == [("ask", f"Bash({command} *)")]


@pytest.mark.parametrize(("words", "prescribed"), [("use", ["--force-with-lease"]), ("not even", [])])
def test_an_option_beside_a_ban_is_prescribed_unless_the_ban_takes_it_in(words, prescribed):
    [project] = workspace(rule(f"Never force push; {words} `--force-with-lease`.")).projects
    [entry] = project.ledger
    assert [each.command for each in prescribed_in(entry.rule.span.source, [entry.rule])] == prescribed


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Never commit to git or push to a remote without my approval.", ["commit", "push"]),
        ("Never commit, push, or amend commits without my approval.", ["commit", "push"]),
        ("Never run `git push`, or any other command that publishes work.", ["push"]),
        ("Never commit, push or merge and open an issue instead.", ["commit", "push"]),
        ("Never push commits without my approval.", ["push"]),
        ("Slow tests: only when asked, or before `git push`", []),
    ],
)
def test_each_action_of_a_list_gets_its_entry(text, commands):
    fixed = "".join(text for _, text in plan_fixes(run(workspace(rule(text))), unsafe=False).changes.values())
    assert [each for each in ("commit", "push") if f"Bash(git {each} *)" in fixed] == commands


@pytest.mark.parametrize(("key", "is_safe"), [("deny", False), ("ask", True)])
def test_other_spellings_are_not_put_in_another_list_than_the_usual_one(key, is_safe):
    files = rule("Never run `rm -rf` unless I ask.", **settings(**{key: ["Bash(rm -rf *)"]}))
    [finding] = findings(files, "prose")
    reason = "an entry denies `rm -rf example`, so its other spellings may be meant to be denied too"
    assert (finding.fix.is_safe, finding.withheld) == (is_safe, "" if is_safe else reason)


@pytest.mark.parametrize(
    ("approved", "is_safe"),
    [
        ("gh", True),
        ("gh pr merge 1", True),
        ("ls", False),
        ("/^gh pr (view|merge) 1/", True),
        ("/^gh pr view/", False),
        (r"/^gh \w+ \w+ 1/", True),
    ],
)
def test_vs_code_gets_an_entry_only_where_it_would_not_ask(approved, is_safe):
    files = {
        ".github/copilot-instructions.md": "Never run `gh pr merge` unless I ask.",
        ".vscode/settings.json": json.dumps({"chat.tools.terminal.autoApprove": {approved: True}}),
    }
    [finding] = findings(files, "prose")
    reason = "" if is_safe else "VS Code already asks, unless a user's own settings approve it"
    assert (finding.fix.is_safe, finding.withheld) == (is_safe, reason)


@pytest.mark.parametrize(("force", "lines"), [("Ask before a force push.", 1), ("Never force push.", 4)])
def test_a_codex_rule_is_left_out_beside_a_wider_one_of_its_kind(force, lines):
    files = {"AGENTS.md": f"- Ask before pushing.\n- Use tabs.\n- {force}", ".codex/config.toml": ""}
    [(_, text)] = plan_fixes(run(workspace(files)), unsafe=True).changes.values()
    assert len(text.splitlines()) == lines


@pytest.mark.parametrize(
    ("text", "stops_commits"),
    [
        ("Never get round a refused push with `--no-verify`.", False),
        ("Never commit or push with `--no-verify`.", True),
        ("Never push to main or use `--no-verify`.", True),
    ],
)
def test_a_rule_about_the_hook_of_a_push_leaves_commits_alone(text, stops_commits):
    assert (("deny", "Bash(git commit --no-verify *)") in entries(rule(text))) == stops_commits
    assert ("deny", "Bash(git push --no-verify *)") in entries(rule(text))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Bash(sudo *)*", "Bash(sudo *)"),
        ("Bash(git add .)*", "Bash(git add . *)"),
        ("Bash(cat .)*", "Bash(cat .*)"),
        ("Bash(sudo)*", "Bash(sudo*)"),
    ],
)
def test_a_star_after_the_bracket_moves_in_and_widens_nothing(written, meant):
    [(_, text)] = plan_fixes(run(workspace(settings(deny=[written]))), unsafe=False).changes.values()
    assert json.loads(text)["permissions"]["deny"] == [meant]


@pytest.mark.parametrize(
    ("text", "narrowing", "whole"),
    [
        ("| A | Local | Shared |\n|---|---|---|\n| `kubectl exec` | {} | ask first |", "any time", "shell"),
        ("Never use `sudo`{}.", " in RUN steps", ""),
        ("Never {}force push.", "silently ", ""),
        ("Never run `cdk deploy`{}.", " in the background", ""),
        ("## {}\n\n- `git reset --hard`", "Do not skip", "Do not run"),
        ("Never {}:\n\n- `supabase db reset`", "leave a migration untested", "wipe the database"),
        ("Ask me before a `pulumi up`{}.", " that replaces the database", ""),
        ("{} before `terraform destroy`.", "Stop asking me", "Ask me"),
        ("Previews go to `{}` by pull request (no direct push).", "staging", "main"),
        ("- `limits.md` — {}requiring confirmation before edit", "files ", ""),
        ("Ask me before you run {}`git clean -fd`.", "`rm`, `env`, `curl` or ", ""),
        ("- Never commit unless I ask.\n- Use tabs.\n- You may {} the task list.", "auto-commit", "reorder"),
        ("Never push without confirming{}.", " the tests pass", ""),
        ("- Never commit unless I ask.\n- Use tabs.\n- You are expected to {} hourly.", "commit", "report"),
        ("Never push tags, {}.", "merge pull requests instead", "merge pull requests"),
    ],
)
def test_a_few_words_that_take_the_safe_fix_away(text, narrowing, whole):
    def is_fixed(words):
        fixes = (each.fix for each in findings(rule(text.format(words)), "prose") if each.fix and each.fix.is_safe)
        return any("tags" not in item for fix in fixes for edit in fix.edits for item in edit.items)

    assert (is_fixed(narrowing), is_fixed(whole)) == (False, True)


@pytest.mark.parametrize(("tool", "is_safe"), [("Bash(git commit:*)", False), ("Bash(git status:*)", True)])
def test_a_prompt_would_outrank_what_a_command_allows_by_name(tool, is_safe):
    page = {".claude/commands/save.md": f"---\nallowed-tools: {tool}\n---\nSave the work."}
    [finding] = findings(rule("Never commit unless I ask.", **page), "prose")
    assert (finding.fix.is_safe, finding.withheld) == (
        is_safe,
        "" if is_safe else f"it would override `{tool}`, which allows just this",
    )


def test_a_manifest_is_at_the_heart_even_where_the_checkout_lacks_it():
    [finding] = findings({"CLAUDE.md": "Never edit `package.json`."}, "prose")
    assert (finding.fix.is_safe, finding.withheld) == (False, "most work on a project changes `package.json`")


@pytest.mark.parametrize(
    ("text", "stops_pushes"),
    [
        ("Never run `git commit --no-verify`.", False),
        ("Never skip the pre-commit hook with `--no-verify`.", False),
        ("Never skip a pre-commit or pre-push hook with `--no-verify`.", True),
        ("Never use `--no-verify`.", True),
        ("Never use `--no-verify`; fix the pre-commit failure instead.", True),
        ("Never use `--no-verify` to skip hooks, pre-commit etc.", True),
    ],
)
def test_a_rule_about_the_commit_hook_leaves_pushes_alone(text, stops_pushes):
    added = written(rule(text, **{".husky/pre-commit": ""}))[".claude/settings.json"]
    assert ("git commit --no-verify" in added, "git push" in added) == (True, stops_pushes)


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("Ask before `git rebase` or `git cherry-pick`.", ["Bash(git rebase *)", "Bash(git cherry-pick *)"]),
        ("Ask before `git rebase` or `cargo bench`.", ["Bash(git rebase *)"]),
        ("Never run `git rebase` or `git cherry-pick`.", ["Bash(git rebase *)"]),
    ],
)
def test_a_harmless_command_of_the_same_program_gets_its_prompt_too(text, added):
    assert [entry for _, entry in entries(rule(text))] == added


@pytest.mark.parametrize(
    ("path", "is_read"),
    [
        ("apps/web/.env.local.example", True),
        ("apps/web/.env.test", True),
        ("apps/web/.env.staging", False),
        ("tests/fixtures/.env.test", False),
        ("vendor/a/.env.development", False),
        ("apps/web/.env.dist.local", False),
        ("apps/web/.env.ci", False),
    ],
)
def test_env_files_that_are_shared_stay_readable_at_any_depth(path, is_read):
    files = rule("Never read `.env` files.", **{path: "", ".env.prod": "", ".gitignore": "*.local\napps/*/.env.ci"})
    [project] = workspace(files | written(files)).projects
    assert project.policy("claude").decide(Action("read", path)).allowed == is_read
    assert project.policy("claude").decide(Action("read", ".env.prod")).decision == "deny"


def test_a_sample_of_another_name_leaves_the_usual_exception_alone():
    denied = settings(deny=["Read(.env)", "Read(.env.*)", "Read(!.env.example)"])
    assert findings(rule("Never read `.env` files.", **denied, **{"web/.env.sample": ""}), "prose") == []


def test_a_harmless_command_gets_no_prompt_without_the_one_that_it_is_listed_with():
    files = rule("Ask before `git push` or `git cherry-pick`.", **settings(allow=["Bash(git push *)"]))
    assert entries(files) == [("ask", "Bash(git push *)")]


def test_a_harmless_command_whose_entry_is_unsafe_holds_the_fix_back():
    [finding] = findings(rule("Ask before `git rebase`, `git push` or `git cherry-pick SHA`."), "prose")
    assert not finding.fix.is_safe


def test_code_that_is_named_like_an_env_file_is_not_listed_with_them():
    denied = [entry for _, entry in entries(rule("Never read `.env` files.", **dict.fromkeys(ENV_NAMES, "")))]
    assert [f"Read({name})" in denied for name in ENV_NAMES] == [False, False, False, True]


def test_a_fix_lists_only_so_many_env_files():
    names = [".env.test", *(f".env.n{number}" for number in range(40))]
    denied = [entry for _, entry in entries(rule("Never read `.env` files.", **dict.fromkeys(names, "")))]
    assert sum(entry.startswith("Read(.env.n") for entry in denied) == 30
