"""A dead entry is mended unasked only into one that works and means the same."""

import json

import pytest

from fencelint.engine.run import run
from fencelint.fix.checks import with_checked_fixes
from tests.fix.test_fit import written
from tests.repository import findings, settings, workspace


@pytest.mark.parametrize(
    ("dead", "mended"),
    [("Bash(scp * web:*)", ["Bash(scp * web:**)"]), ("Bash(git * main:*)", ["Bash(git * main)", "Bash(git * main *)"])],
)
def test_a_dead_entry_is_mended_in_the_layout_of_its_list(dead, mended):
    assert written(settings(deny=[dead])) == settings(deny=mended)


@pytest.mark.parametrize(
    ("permissions", "reason"),
    [
        ({"deny": ["Write(*.md)"]}, "`Edit(*.md)` would also stop work on ordinary files"),
        ({"deny": ["Write(~/**)"]}, "`Edit(~/**)` would also stop work on ordinary files"),
        ({"ask": ["Write:**/*"]}, "`Edit(**/*)` would also stop work on ordinary files"),
        (
            {"deny": ["Bash(rm -r /)*"]},
            "`Bash(rm -r /)*` may be meant for that folder alone, or for every path that starts so",
        ),
        (
            {"deny": ["Bash(rm -r ~)*"]},
            "`Bash(rm -r ~)*` may be meant for that folder alone, or for every path that starts so",
        ),
        ({"deny": ["Glob(*)"]}, "`Read(*)` would also stop work on ordinary files"),
        ({"deny": ["Write(a.txt)"], "ask": ["Edit(a.txt)"]}, "`Edit(a.txt)` is in one of the lists already"),
    ],
)
def test_a_dead_entry_is_not_mended_into_one_that_stops_work(permissions, reason):
    [finding] = findings(settings(**permissions), "config")
    assert (finding.rule, finding.fix, finding.withheld) == ("config/dead-rule", None, reason)


def test_a_written_rule_gets_no_entry_that_a_repair_supplies():
    files = {"CLAUDE.md": "Ask before `git commit` or `git stash pop`.", **settings(ask=["Bash(git:commit*)"])}
    assert written(files) == settings(ask=["Bash(git commit*)", "Bash(git stash pop *)"])


def test_a_colon_may_be_part_of_an_unknown_programs_name():
    assert findings(settings(deny=["Bash(site:deploy*)"]), "config") == []


def test_two_dead_entries_are_not_mended_into_the_same_one():
    assert written(settings(deny=["Write(.env)", "MultiEdit(.env)"])) == settings(
        deny=["Edit(.env)", "MultiEdit(.env)"]
    )


@pytest.mark.parametrize(
    ("dead", "mended"),
    [
        ("Bash git push*", ["Bash(git push*)"]),
        ("Bash git commit*", ["Bash(git commit*)"]),
        ("Bash: rm -rf", ["Bash(rm -rf *)"]),
        ("Bash[git push]", ["Bash(git push *)"]),
        ("Bash(git:push*)", ["Bash(git push*)"]),
        ("Bash(npm:publish:*)", ["Bash(npm publish:*)"]),
        ("Bash(git:push:--force:*)", ["Bash(git push --force:*)"]),
        ("Bash(npm:run:db:drop)", ["Bash(npm run db:drop)"]),
        ("Bash(git:push origin :main)", ["Bash(git push origin :main)"]),
        ("Write .env", ["Edit(.env)"]),
        ("WebFetch example.com", ["WebFetch(domain:example.com)"]),
        ("git push:*", ["Bash(git push:*)"]),
        ("sudo:*", ["Bash(sudo:*)"]),
        ("cat keys/*.pem", ["Bash(cat keys/*.pem)"]),
        ("housetool --wipe", ["Bash(housetool --wipe *)"]),
        (".env.local", ["Read(.env.local)"]),
        ("Grep(secrets/**)", ["Read(secrets/**)"]),
        ("Bash (sudo: *)", ["Bash(sudo *)"]),
        ("Bash(rm -rf *:*)", ["Bash(rm -rf *)"]),
        ("Read *.{pem,key}", ["Read(*.pem)", "Read(*.key)"]),
        ("Bash 'rm -rf'", ["Bash(rm -rf *)"]),
        ("Read {.env}", ["Read(.env)"]),
        ("Bash(npm publish: *)", ["Bash(npm publish *)"]),
        ("WebFetch:*", ["WebFetch"]),
        ("Bash(git cherry-pick: *)", ["Bash(git cherry-pick *)"]),
        ("Bash(rm -rf: *)", ["Bash(rm -rf *)"]),
        ("Shell(rm)", ["Bash(rm *)"]),
        ("Bash(^git push$)", ["Bash(git push)"]),
        ("Bash(git push):*", ["Bash(git push *)"]),
        ("Bash(git * main :*)", ["Bash(git * main)", "Bash(git * main *)"]),
        ("Bash(git push.*--force)", ["Bash(git push*--force)", "Bash(git push*--force *)"]),
    ],
)
def test_a_fault_of_syntax_is_mended(dead, mended):
    assert written(settings(deny=[dead])) == settings(deny=mended)


def test_a_tool_without_brackets_is_named_as_the_fault():
    [finding] = findings(settings(allow=["Bash:npm test"]), "config")
    assert finding.message.endswith("never matches: what follows the tool's name needs round brackets")
    assert (finding.span.line, finding.remedy) == (4, 'write "Bash(npm test)"')


@pytest.mark.parametrize(
    ("dead", "reason"),
    [
        ("never push to main", "`never push to main` may be no command"),
        ("shell:rm -rf", "`shell:rm -rf` may be no command"),
        ("git force push", "`git force push` may be no command"),
        ("Bash:*", "`Bash:*` may be no command"),
        ("Read:*", "`Read(*)` would also stop work on ordinary files"),
        ("find secrets", "`find secrets` may be no command"),
        ("bash ./a", "`bash ./a` may be no command"),
        ("dist/", "`dist/` may be no path, or one that the agent may still read"),
        ("Grep(logs/**)", "`Read(logs/**)` would stop reading too, and not only searching"),
        ("Read(/Users/**)", "`Read(//Users/**)` would also stop work on ordinary files"),
        ("Write(/tmp/**)", "`Edit(//tmp/**)` would also stop work on ordinary files"),
        ("Write(*.go)", "`Edit(*.go)` would also stop work on ordinary files"),
        ("WebFetch(http://*)", "`WebFetch(domain:*)` would stop more than those addresses"),
        ("WebFetch(https://example.com/a)", "`WebFetch(domain:example.com)` would stop more than those addresses"),
        ("Write(**/*key*)", "`Edit(**/*key*)` may also fit the names of source files"),
        ("Write to the database", "`Write to the database` may be a sentence"),
        ("Bash: dangerous commands", "`Bash: dangerous commands` may be no command"),
        ("Write(../**)", "`Edit(../**)` would not match either"),
        ("Write(file_path:.env)", "`Edit(file_path:.env)` would not match either"),
        ("rm -rf /*", ""),
    ],
)
def test_a_guess_at_the_meaning_is_left_to_a_person(dead, reason):
    [finding] = findings(settings(deny=[dead]), "config")
    assert (finding.fix, finding.withheld) == (None, reason)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"CLAUDE.md": "Then run `git stash pop`."}, "which CLAUDE.md:1 tells the agent to run"),
        ({"fencelint.toml": '[policy]\nallow = ["run git stash pop"]'}, "which the policy allows"),
        (settings(allow=["Bash(git stash pop)"], deny=["Bash(git stash :*)"]), "which `Bash(git stash pop)` allows"),
        ({"CLAUDE.md": "Ask before running `git stash pop`."}, "which CLAUDE.md:1 allows with approval"),
        ({"CLAUDE.md": "Then run `git status`. Never run `git stash pop`."}, None),
    ],
)
def test_an_entry_does_not_come_to_life_against_the_projects_own_work(files, reason):
    report = with_checked_fixes(run(workspace(settings(deny=["Bash(git stash :*)"]) | files)))
    [finding] = [each for each in report.findings if each.rule == "config/dead-rule"]
    expected = f"it would also refuse `git stash pop`, {reason}" if reason else ""
    assert (finding.fix is None, finding.withheld) == (bool(reason), expected)


@pytest.mark.parametrize(
    ("pattern", "mended"),
    [
        ('["git push"]', '["git", "push"]'),
        ('["git", "push", "*"]', '["git", "push"]'),
        ('["npm run", "db:reset"]', '["npm", "run", "db:reset"]'),
        ('["sudo terraform", "*"]', '["sudo", "terraform"]'),
        ('["git * --force"]', None),
        ('["cat *.env"]', None),
        ('["git push:*"]', None),
        ('["mkfs*"]', None),
        ('["git push: *"]', None),
        ('["git", "add", "*"]', None),
        ('["psql -c DROP TABLE"]', None),
        ('[\n  "git push",  # never\n]', None),
    ],
)
def test_a_codex_rule_is_mended_only_if_it_is_plain_words(pattern, mended):
    path, text = ".codex/rules/default.rules", 'prefix_rule(pattern={}, decision="forbidden")'.format
    files = {path: text(pattern)}
    assert [each.rule for each in findings(files, "config")] == ["config/dead-rule"]
    assert written(files) == ({path: text(mended)} if mended else {})


ANCHORED = 'write "$CLAUDE_PROJECT_DIR"/.claude/g.sh'
FROM_THE_TOP = 'start the command with `cd "$CLAUDE_PROJECT_DIR" &&`, since more paths than this one are relative'


@pytest.mark.parametrize(
    ("handler", "first_line", "remedy"),
    [
        ({"command": "bash .claude/g.sh --strict 2>/dev/null"}, "", ANCHORED),
        ({"command": ".claude/g.sh"}, 'source "$(dirname "$0")/lib.sh"', ANCHORED),
        ({"command": ".claude/g.sh", "args": ["--strict"]}, "", "write ${CLAUDE_PROJECT_DIR}/.claude/g.sh"),
        ({"command": "bash .claude/g.sh", "shell": "powershell"}, "", 'write "$env:CLAUDE_PROJECT_DIR/.claude/g.sh"'),
        ({"command": "bash .claude/g.sh 2>> logs/g.log"}, "", FROM_THE_TOP),
        ({"command": ".claude/g.sh --rules=.claude/rules.txt"}, "", FROM_THE_TOP),
        ({"command": ".claude/g.sh"}, "source .claude/lib.sh", FROM_THE_TOP),
    ],
)
def test_a_hook_is_anchored_only_where_that_makes_it_work(handler, first_line, remedy):
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", **handler}]}]}
    script = f"#!/bin/bash\n{first_line}\ngrep -q 'rm -rf' && exit 2\nexit 0\n"
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), ".claude/g.sh": script}
    [finding] = findings(files, "hook/relative-path")
    assert (finding.remedy, finding.fix is not None) == (remedy, remedy == ANCHORED)


def test_a_colon_in_an_argument_is_no_fault():
    assert not findings(settings(deny=["Bash(grep TODO: *)"]), "config")


@pytest.mark.parametrize(("count", "is_mended"), [(30, True), (31, False)])
def test_only_so_many_repairs_are_tried_one_by_one(count, is_mended):
    files = settings(allow=["Bash(tool0 run)"], deny=[f"Bash(tool{number} :*)" for number in range(count)])
    text = written(files).get(".claude/settings.json", "")
    assert ("Bash(tool0 *)" in text, "Bash(tool1 *)" in text) == (False, is_mended)


@pytest.mark.parametrize("guard", [settings(deny=["Write(keys/**)"]), {".claudeignore": "keys/"}])
@pytest.mark.parametrize(
    ("path", "is_code"), [("web/keys/map.ts", True), ("web/keys/a.pem", False), ("web/a.ts", False)]
)
def test_an_entry_does_not_come_to_life_against_source_code(guard, path, is_code):
    report = with_checked_fixes(run(workspace(guard | {path: ""})))
    [finding] = [each for each in report.findings if each.rule.startswith("config/")]
    expected = f"it would also refuse `{path}`, which is source code" if is_code else ""
    assert (finding.fix is None, finding.withheld) == (is_code, expected)


@pytest.mark.parametrize(
    ("dead", "name", "sample"),
    [("Write(.env.*)", ".env.dist", ".env.dist"), ("Write(.env*)", "a", ".env.example"), ("Write(.env)", "a", "")],
)
def test_an_entry_does_not_come_to_life_against_a_sample(dead, name, sample):
    report = with_checked_fixes(run(workspace(settings(deny=[dead]) | {name: ""})))
    [finding] = [each for each in report.findings if each.rule == "config/dead-rule"]
    assert finding.withheld == (sample and f"it would also refuse `{sample}`, which is a sample")


@pytest.mark.parametrize("entry", ["Bash(npm:cache:clean)", "Bash(git:stash:drop*)", "Bash(git:push:)"])
def test_a_further_colon_is_not_guessed_at(entry):
    [finding] = (each for each in run(workspace(settings(deny=[entry]))).findings if each.rule == "config/dead-rule")
    reason = f"the other colons in `{entry}` may stand for spaces too, or be part of a name"
    assert (finding.fix, finding.withheld) == (None, reason)


def test_a_dead_entry_for_the_usual_sample_stays_dead_beside_another_sample():
    assert written(settings(deny=["Write(.env.example)"]) | {".env.sample": ""}) == {}


@pytest.mark.parametrize(("entry", "meant"), [("rails:db:drop", "rails db:drop"), ("go:mod:tidy", "go mod tidy")])
def test_the_advice_keeps_the_colon_in_a_tasks_name(entry, meant):
    found = run(workspace(settings(deny=[f"Bash({entry})"]))).findings
    assert [each.remedy for each in found if each.rule == "config/dead-rule"] == [f'write "Bash({meant})"']
