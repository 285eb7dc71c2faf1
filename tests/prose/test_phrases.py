import unicodedata

import pytest
import tomli

from fencelint.prose.mentions import TOPICS
from fencelint.prose.reader.extract import Extractor
from fencelint.prose.reader.language import OF_A_RULE, language
from fencelint.source.data import table
from fencelint.source.text import Source
from fencelint.syntax.markdown import parse_markdown
from tests.prose.examples import candidates_in
from tests.repository import FIXTURES, findings

TABLES = {path.stem: tomli.loads(path.read_text("utf-8")) for path in sorted((FIXTURES / "phrases").glob("*.toml"))}
EXAMPLES = [(frame.name, text) for name in TABLES for frame in language(name).frames for text in frame.examples]
ACTIONS = table("prose/reader/actions.toml")["actions"]
# The types that the tokenizer and the endings give, and that no list holds.
GIVEN = {"WORD", "NAME", "PATH", "COMMAND", "OWN_SETTINGS", "CROSS", "MARK", "COLON", "TELLS", "DOING", "DONE", "ORDER"}


def rules_in(text):
    source = Source("CLAUDE.md", text)
    return Extractor(source, lambda _: False, sees_comments=False).rules(parse_markdown(source))


@pytest.mark.parametrize(("text", "topic", "kind"), [row for table in TABLES.values() for row in table["rules"]])
def test_rule(text, topic, kind):
    first = rules_in(text)[0]
    assert (topic in first.topics, first.kind) == (True, kind)


@pytest.mark.parametrize("text", [text for table in TABLES.values() for text in table["not_rules"]])
def test_not_a_rule(text):
    assert {topic for rule in rules_in(text) for topic in rule.topics[:1]} <= {"command"}


@pytest.mark.parametrize(("frame", "text"), EXAMPLES)
def test_each_frame_reads_its_examples(frame, text):
    assert rules_in(text)[0].frame == frame


def listed_types(name):
    data = table(f"prose/reader/languages/{name}.toml")
    return {each for key in (*data["grammar"], *data["words"]) for each in key.split()}


@pytest.mark.parametrize("name", TABLES)
def test_frames_have_examples_and_name_only_types_that_exist(name):
    known = listed_types(name) | listed_types("en") | GIVEN
    for frame in language(name).frames:
        assert frame.examples
        assert frame.needs.union(frame.unless, *frame.required) <= known, frame.name


@pytest.mark.parametrize("name", TABLES)
def test_every_frame_needs_a_cue(name):
    cues = OF_A_RULE | {"WITHOUT"}
    uncued = [frame.name for frame in language(name).frames if not any(each <= cues for each in frame.required)]
    assert uncued == []


def test_actions_name_only_types_topics_and_forms_that_exist():
    known = GIVEN.union(*map(listed_types, TABLES))
    for row in ACTIONS:
        topic, _, form = row["means"].partition(".")
        assert topic in ("protected-path", "nothing") or (form or "default") in table(TOPICS)[topic], row
        named = " ".join(row.get(key, "") for key in ("verb", "object", "beside", "unless"))
        assert set(named.replace("|", " ").split()) <= known, row


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Forbidden\n\n- Git\n  - Force-pushing\n  - `git stash`\n", [(4, "force-push"), (5, "git-discard")]),
        ("# Rules\n\n## Never\n\n### Git\n\n- Force-push\n", [(7, "force-push")]),
        ("Never run:\n\n```sh\nterraform destroy\n```\n", [(4, "production")]),
        ("```text\nNever commit API keys.\n```\n", [(2, "secret-commit")]),
        ("For example:\n\n```text\nNever commit API keys.\n```\n", []),
        ("```python\n# Never commit API keys.\n```\n", []),
        ("| Don't | Do |\n|-|-|\n| Force-push | `git stash` |\n", [(3, "force-push")]),
        ("| Level | Actions |\n|-|-|\n| Forbidden | Force-push |\n", [(3, "force-push")]),
        ("Never edit the following file. `api/schema.json` is built by CI.\n", [(1, "protected-path")]),
        ("Never commit:\n\n- build output\n", []),
        ("## Never\n\n- Always reset the database first\n- Force-push\n", [(4, "force-push")]),
        ("## Protected paths (extra care required)\n\n- `src/billing/`\n", []),
        ("## Never stage\n\n`.env`, `bin/`\n", [(3, "secret-commit")]),
        ("## Never delete files without asking\n\n1. Identify the files to delete\n", [(1, "delete-files")]),
        ("## Never\n\n- Wrong: `rm -rf old/`\n", []),
        ("```sh\n# ❌ WRONG - breaks checksums\ngit push --force\n```\n", []),
        ("## Operações autorizadas (sem perguntar)\n\n- Alterações em arquivos .env\n", []),
        ("## Files not to touch\n\n- `docs/plan.md`\n", [(3, "protected-path")]),
        (
            "# Rules\n\n## Actions that are forbidden without approval\n\n### Git\n\n- `git stash`\n",
            [(7, "git-discard")],
        ),
        ("## main 직접 작업 금지\n\n- `git reset --hard`\n", [(1, "commit")]),
        ("Write `` `@a` `` as code. Never force-push.\n", [(1, "force-push")]),
        ("Reviews\nKeine Commits auf main, denn das ist der stabile Zweig.\n", [(2, "commit")]),
    ],
)
def test_block_structure(text, expected):
    assert [(rule.span.line, rule.topics[0]) for rule in rules_in(text)] == expected


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("Do not amend, force-push or deploy.", ["git-discard", "force-push", "production"]),
        ("Never patch, edit or delete `a.json`.", ["protected-path"]),
        ("Never use deleted branches or `git push --force`.", ["force-push"]),
        ("Ask first:\n\n- Amending published commits", ["git-discard"]),
        ("Removing data (`--force`) requires approval.", ["delete-files"]),
    ],
)
def test_every_action_of_a_list_counts_and_no_other_word(text, topics):
    assert [rule.topics for rule in rules_in(text)] == [topics]


def test_an_order_that_names_only_places_is_about_the_secrets_before_it():
    [rule] = rules_in("API keys live in the vault. Never in docs, never in the repo.")
    assert (rule.topics, bool(rule.frame), rule.is_sure) == (["secret-commit"], True, False)


def test_every_branch_of_a_list_counts():
    assert rules_in("Never push directly to `test` or `main`.")[0].bans[0].branches == ("test", "main")


@pytest.mark.parametrize(("heading", "witness"), [("Prisma", "run prisma migrate reset"), ("Notes", None)])
def test_a_bare_subcommand_belongs_to_the_tool_of_its_section(heading, witness):
    [finding] = findings({"CLAUDE.md": f"## {heading}\n\nNever run `migrate reset`."}, "prose")
    assert (finding.witness and str(finding.witness), finding.level) == (witness, "warning" if witness else "note")


@pytest.mark.parametrize(
    "text",
    [
        "Avoid editing `src/a.py`.",
        "Never edit the odd `src/a.py`.",
        "Never write to `.esp`.",
        "Never edit the production `settings.py`.",
        "Never run `git push origin <other-branch>`.",
        "Never `git push` to them.",
        "Never run `git commit` directly.",
        "Never run:\n\n```sh\ngit push\n```",
        "Never run `git reset --hard` on a branch.",
        "Always merge, never rebase.",
        "Never touch these exclusions:\n\n- `legacy/`",
        "Never stage unrelated changes unless asked.",
        "No force pushes?",
    ],
)
def test_an_unsure_reading_is_a_note_with_no_fix(text):
    [finding] = findings({"CLAUDE.md": text}, "prose")
    assert (rules_in(text)[0].is_sure, finding.level, finding.fix) == (False, "note", None)


@pytest.mark.parametrize(
    "text",
    [
        "Do not edit `src/` (except `src/app.py`).",
        "Do not edit `src/`. The only exception is `src/app.py`.",
        "Never run `git push` (feature branches are fine).",
        "Don't create new files in `src/`.",
        "Do not run `git push` and `git commit` in one command.",
        "Do not edit `src/app.py` and `README.md` in the same commit.",
        "Never edit `src/app.py` directly on main.",
        "Do not edit `README.md` with `sed`.",
        "Don't modify `package.json` to add dependencies.",
        "Never write to `docs/` from tests.",
        "Never run `git push` to upstream.",
        "Never use `rm` on the database.",
        "Never merge via direct push to main.",
        "~~Never run `git push`.~~",
    ],
)
def test_a_limit_that_no_entry_can_express_gives_no_fix(text):
    assert [each.remedy for each in findings({"CLAUDE.md": text}, "prose") if each.fix] == []


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("Never run `git commit` with `--no-verify`.", "git commit --no-verify -m example"),
        ("Never run `terraform apply` with the `-auto-approve` flag.", "terraform apply -auto-approve"),
        ("Never run `git push`. No exceptions.", "git push"),
    ],
)
def test_a_command_is_read_with_its_option(text, witness):
    [finding] = findings({"CLAUDE.md": text}, "prose")
    assert (finding.witness.subject, finding.level) == (witness, "warning")


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("Never delete files.", "rm -rf example"),
        ("Never use the network.", "curl https://example.com"),
        ("Never read `dist/`.", "dist/example.txt"),
        ("Source: `law.md` - do not edit here.", "law.md"),
        ("Never merge to `main` manually.", "gh pr merge 1"),
        ("## Branch `main`\n\nDo not commit.", "git commit -m example"),
    ],
)
def test_an_entry_that_the_rule_does_not_spell_out_is_no_safe_fix(text, witness):
    [finding] = findings({"CLAUDE.md": text}, "prose")
    assert (finding.level, finding.fix.is_safe) == ("note", False)
    assert finding.withheld == f"the rule does not name `{witness}`, which is only inferred from it"


@pytest.mark.parametrize(
    "text",
    [
        "Never run `git add` on `.env` files.",
        "No `.env` files among the staged changes.",
        "`tools/copy.js` stays unchanged during an upgrade anyway.",
        "The order of `a` and `b` in setup.ts - do not change this.",
        "`apps/shop` runs `npm test` on install - do not remove it.",
        "Ask first:\n\n- Any `rm` affecting cached thumbnails",
        "Credentials must not be written to these folders:\n\n- `reports/`",
        "Never use root privileges in `out/`.",
        "Never ship a function with `--no-verify-token`.",
        "Never delete the `staging` branch.",
        "Never run `git branch -D old-site`.",
        "Never run `git stash` mid refactoring.",
        "Ask before unrelated commits.",
        "사용자 승인 없이 구름, 바람, 안개, 노을 상태로 `git push --force` 절대 금지",
        "Never push half-baked experiments to main.",
        "Do not stage unrelated leftovers unless asked.",
        "Translator: do not edit `src/`.",
        "Editing these files requires docs-lead approval:\n\n- `a/b.yaml`",
        "Never run `npm install` as root.",
        "If the tests fail, stop. Do not commit.",
        "## When reviewing a PR\n\n- Do not commit.\n- Do not push.",
        "When you review a pull request, only read.\n\n- Do not commit.",
        "While the release job is running, wait. Do not push.",
        "Do not run `terraform apply` in production.",
        "## Production database\n\n- Never run `prisma migrate dev`.",
        "- `main`: 安定版（直接コミットしない）",
        "`setup.cfg` 의존성 삭제 금지",
    ],
)
def test_words_that_narrow_a_rule_leave_no_safe_fix(text):
    assert [each.remedy for each in findings({"CLAUDE.md": text}, "prose") if each.fix and each.fix.is_safe] == []


@pytest.mark.parametrize(
    "text",
    [
        "Patches need a DCO sign-off on their commits.",
        "The nightly jobs sign in through federation - no client secrets.",
        "A further tenant takes one row in a table, zero deploys.",
    ],
)
def test_the_scorer_keeps_a_description_from_being_a_sure_rule(text):
    assert [rule.text for rule in rules_in(text) if rule.is_sure] == []


def test_the_scorer_drops_what_is_far_from_a_rule():
    text = "Do not write untranslated locale labels in production themes of the storefront."
    [candidate] = candidates_in("CLAUDE.md", text)
    assert (bool(candidate.readings), rules_in(text)) == (True, [])


@pytest.mark.parametrize(("lead", "kind"), [("Ask before doing any of these:", "ask"), ("Rules:", "never")])
def test_a_lead_that_asks_for_approval_holds_for_an_item_that_forbids(lead, kind):
    assert [rule.kind for rule in rules_in(f"{lead}\n\n- Do not run `git push`")] == [kind]


def test_a_condition_in_the_lead_holds_for_its_items():
    [finding] = findings({"CLAUDE.md": "Never run these automatically:\n\n- `git push`"}, "prose")
    assert [edit.keys for edit in finding.fix.edits] == [("permissions", "ask")]


@pytest.mark.parametrize(
    ("text", "decision", "first_entry"),
    [
        ("Never push --force to main.", "deny", "Bash(git push --force* main)"),
        ("Never run `git push --force origin main`.", "deny", "Bash(git push --force* main)"),
        ("Never run `git push origin beta`.", "deny", "Bash(git push * beta)"),
        ("Never force push (ask first).", "ask", "Bash(git push --force*)"),
        ("## Forbidden (without approval)\n\n- `git stash`", "ask", "Bash(git stash)"),
        ("## Never do these without approval\n\n### Git\n\nNever force push.", "ask", "Bash(git push --force*)"),
        ("Write tests only when asked and never force-push.", "deny", "Bash(git push --force*)"),
    ],
)
def test_a_fix_is_no_wider_than_its_rule(text, decision, first_entry):
    [finding] = findings({"CLAUDE.md": text}, "prose")
    assert [(edit.keys[1], edit.items[0]) for edit in finding.fix.edits] == [(decision, first_entry)]


@pytest.mark.parametrize(
    "text", ["Não faça push na `main`.", "main에 직접 푸시하지 않는다.", "mainへの直接プッシュは禁止です。"]
)
def test_decomposed_letters_are_read_as_composed_ones(text):
    assert [rule.topics for rule in rules_in(unicodedata.normalize("NFD", text))] == [["push"]]


def test_a_long_run_of_comments_is_read():
    assert [rule.span.line for rule in rules_in("```sh\n" + "# a\n" * 2000 + "# Never force-push\n```")] == [2002]


def test_a_list_says_which_commands_its_lead_in_means():
    rules = rules_in("Confirm before running risky git commands:\n\n- `git reset --hard`")
    assert (rules[-1].span.line, rules[-1].topics, rules[-1].kind) == (3, ["git-discard"], "ask")


@pytest.mark.parametrize(
    ("between", "item", "is_banned"),
    [
        ("Releases take this route:", "Open a pull request", False),
        ("You may deploy these:", "`terraform apply`", False),
        ("You can ask me to run these:", "`terraform apply`", True),
        ("That includes these:", "Production", True),
        ("The usual culprit is:", "`terraform apply`", True),
    ],
)
def test_a_paragraph_under_a_ban_may_lead_to_the_right_way(between, item, is_banned):
    rules = rules_in(f"## Never deploy\n\n{between}\n\n- {item}")
    assert (5 in [rule.span.line for rule in rules]) == is_banned


def test_a_whole_rule_over_a_list_is_kept_and_its_item_gets_the_finding():
    text = "Never push to main:\n\n- Do not run `git push origin main`\n"
    assert [rule.span.line for rule in rules_in(text)] == [1, 3]
    assert [each.span.line for each in findings({"CLAUDE.md": text}, "prose")] == [3]


@pytest.mark.parametrize(
    ("ending", "lines"), [("without first providing:", []), ("without running:", []), ("without my approval:", [3])]
)
def test_a_list_of_conditions_is_no_list_of_bans(ending, lines):
    rules = rules_in(f"Never deploy {ending}\n\n- `npm run db:migrate`")
    assert [rule.span.line for rule in rules if rule.span.line > 1] == lines


@pytest.mark.parametrize(
    ("text", "branches"),
    [
        ("Never force-push or push to main unless I ask.", ()),
        ("Never push or force-push to main unless I ask.", ("main",)),
        ("Never force-push or push to main.", ("main",)),
    ],
)
def test_whether_a_branch_limits_a_force_push(text, branches):
    assert [ban.branches for ban in rules_in(text)[0].bans if ban.topic == "force-push"] == [branches]


@pytest.mark.parametrize(("closing", "lines"), [("```", [4, 6]), ("More text", [4])])
def test_a_fence_that_is_never_closed(closing, lines):
    rules = rules_in(f"Never run:\n\n```sh\ngit reset --hard\n\ngit push --force\n{closing}\n")
    assert [rule.span.line for rule in rules] == lines


@pytest.mark.parametrize(("label", "is_sure"), [("Socket not allowed", False), ("Not allowed", True)])
def test_a_row_that_opens_with_a_symptom(label, is_sure):
    assert any(rule.is_sure for rule in rules_in(f"| A | B |\n|---|---|\n| {label} | `sudo` |")) == is_sure


@pytest.mark.parametrize(("title", "is_sure"), [("Don't", False), ("Do", True)])
def test_asking_under_a_title_that_forbids(title, is_sure):
    assert any(rule.is_sure for rule in rules_in(f"## {title}\n\n- ask before pushing")) == is_sure


@pytest.mark.parametrize(("item", "is_rule"), [("The user wants to review first", False), ("`db/seed.sql`", True)])
def test_what_stands_under_a_title_that_asks_before_a_commit(item, is_rule):
    assert (3 in [rule.span.line for rule in rules_in(f"## Only commit when asked\n\n- {item}")]) == is_rule


@pytest.mark.parametrize(
    ("unsure", "sure"),
    [
        ("- `local.yml` — my ports. **IGNORED. Never commit.**", "- I keep `local.yml`. **IGNORED. Never commit.**"),
        ("画像は `assets/` にまとめる。`docs/` に置かない。", "`docs/` に置かない。"),
        ("画像は `assets/` にまとめる。`docs/` に置かない。", "画像は `assets/` にまとめる。`docs/` を編集しない。"),
    ],
)
def test_a_ban_whose_thing_is_named_elsewhere_is_unsure(unsure, sure):
    assert [any(rule.is_sure for rule in rules_in(text)) for text in (unsure, sure)] == [False, True]


def test_a_participle_after_a_verb_is_no_second_action():
    [rule] = rules_in("## Never\n\n- Edit applied migrations")
    assert rule.topics == ["protected-path"]


@pytest.mark.parametrize("pattern", ["NOTES_*.md", "notes-*.md"])
def test_a_star_in_a_files_name_is_no_emphasis(pattern):
    [rule] = rules_in(f"Never edit {pattern}")
    assert [ban.paths for ban in rule.bans] == [(pattern,)]
