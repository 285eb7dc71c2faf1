"""A safe fix is one that a maintainer would merge unread."""

import pytest

from fencelint.engine.run import run
from fencelint.fix.plan import plan_fixes
from tests.repository import findings, settings, workspace

CODE = {"package.json": "{}", "src/a.js": ""}
FOR_A_TASK = "the rule may be about the task that it stands with, and the command has many uses"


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
        (rule("# Shop\n\n## Snapshots\n\nNever run `rm`."), rule("# Shop\n\n## Safety\n\nNever run `rm`."), FOR_A_TASK),
        (rule("Snapshots have a script. Never run `rm`."), rule("Never use sudo. Never run `rm`."), FOR_A_TASK),
        (
            {".claude/rules/a.md": "---\npaths:\n  - 'shots/**'\n---\nNever run `rm`."},
            {".claude/rules/a.md": "---\npaths: '**/*'\nname: all\n---\nNever run `rm`."},
            FOR_A_TASK,
        ),
        (
            rule("Never delete branches."),
            rule("Never run `git branch -D`."),
            "an entry stops only a forced deletion, which may not be what the rule means",
        ),
        (
            rule("Never edit `/notes/new`.", **CODE),
            rule("Never edit `/notes/new`.", **CODE, **{"notes/new/a": ""}),
            "the project has no `notes/new`",
        ),
        (
            rule("Never edit `out/`.", **CODE),
            rule("Never edit `out/`.", **CODE, **{".gitignore": "out/"}),
            "the project has no `out`",
        ),
        (
            rule("Never edit `lib/a.js`.", **CODE),
            rule("Never edit `src/a.js`.", **CODE),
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
            "the sentence has an exception, and an entry has none",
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
            rule("Ask before adding dependencies.", **settings(allow=["Bash(go get:*)"]), **{"go.mod": ""}),
            rule("Ask before adding dependencies.", **settings(allow=["Bash(go:*)"]), **{"go.mod": ""}),
            "it would override `Bash(go get:*)`, which allows just this",
        ),
    ],
)
def test_a_fix_is_safe_only_without_a_doubt(doubtful, twin, reason):
    def outcome(files):
        finding = findings(files, "prose")[-1]
        return finding.fix.is_safe, finding.withheld

    assert (outcome(doubtful), outcome(twin)) == ((False, reason), (True, ""))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never modify data/*.json directly.", [("deny", "Edit(data/*.json)")]),
        ("Never edit **data/a.json**.", [("deny", "Edit(data/a.json)")]),
        (
            "Never run `terraform apply/destroy`.",
            [("deny", "Bash(terraform apply *)"), ("deny", "Bash(terraform destroy *)")],
        ),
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
        "Never run `curl` `-v`.",
        "Never edit these files:\n\n- Settings (only if needed):\n  - `compose.yml`",
    ],
)
def test_an_item_that_may_be_about_something_else_is_only_a_note(text):
    assert [(each.level, each.fix) for each in findings(rule(text), "prose")] in ([], [("note", None)])


def test_a_star_outside_code_marks_leaves_the_fingerprint_as_it_was_stored():
    [finding] = findings(rule("Never modify data/*.json directly."), "prose")
    assert finding.identity == "claude Never modify data/.json directly"


def test_codex_gets_no_prefix_with_a_wildcard():
    files = {"AGENTS.md": "Never `git push --force` to `main` or `v*`.", ".codex/config.toml": ""}
    rules = written(files)[".codex/rules/default.rules"]
    assert ('"main"' in rules, "*" in rules) == (True, False)


def test_an_entry_is_left_out_beside_a_wider_one():
    text = written(rule("- Ask before pushing.\n- Ask before you force push."))[".claude/settings.json"]
    assert [line.strip() for line in text.splitlines() if "Bash" in line] == ['"Bash(git push *)"']


@pytest.mark.parametrize(
    ("dead", "mended"),
    [("Bash(scp * web:*)", ["Bash(scp * web:**)"]), ("Bash(git * main:*)", ["Bash(git * main)", "Bash(git * main *)"])],
)
def test_a_dead_entry_is_mended_in_the_layout_of_its_list(dead, mended):
    assert written(settings(deny=[dead])) == settings(deny=mended)
