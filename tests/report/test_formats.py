import json
import re

import pytest
from markdown_it import MarkdownIt

from fencelint import all_rules
from fencelint.report.escaping import markdown, visible
from tests.repository import POINTER, settings

FILES = {"CLAUDE.md": "é😀. Never push.\n", **settings(allow=["Bash(git push origin *)"])}
HOSTILE = "\x1b[2J\n::error::x ##[group] <img src=x> [a](http://example.com) {0} | \u202e"


def sarif(repo):
    return json.loads(repo.run("--format", "sarif", "--ignore", POINTER).stdout)["runs"][0]


def test_sarif_result(repo):
    run = sarif(repo.write(FILES))
    result = run["results"][0]
    assert run["columnKind"] == "unicodeCodePoints"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "prose/contradicted"
    assert result["locations"] == [
        {
            "physicalLocation": {
                "artifactLocation": {"uri": "CLAUDE.md"},
                "region": {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 16},
            }
        }
    ]
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 4
    assert "[place 1](1)" in result["message"]["text"]
    assert [each["level"] for each in run["results"]] == ["error", "warning"]


def test_a_sarif_fix_gives_the_same_file_as_fix(repo):
    [change] = sarif(repo.write(FILES | {"CLAUDE.md": "Never push."}))["results"][0]["fixes"][0]["artifactChanges"]
    [replacement], lines = change["replacements"], repo.read(".claude/settings.json").splitlines(keepends=True)
    start, end = (
        len("".join(lines[: replacement["deletedRegion"][f"{at}Line"] - 1]))
        + replacement["deletedRegion"][f"{at}Column"]
        - 1
        for at in ("start", "end")
    )
    repo.run("--fix")
    assert (
        repo.read(".claude/settings.json")
        == "".join(lines)[:start] + replacement["insertedContent"]["text"] + "".join(lines)[end:]
    )


def test_sarif_describes_every_rule(repo):
    run = sarif(repo)
    assert (run["results"], [rule["id"] for rule in run["tool"]["driver"]["rules"]]) == ([], list(all_rules()))
    for rule in run["tool"]["driver"]["rules"]:
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert "## Bad" in rule["help"]["markdown"]
        assert rule["properties"]["security-severity"] in ("2.0", "5.5", "8.0")
        assert rule["properties"]["tags"][1].startswith("external/cwe/cwe-")


def test_fingerprints_survive_moved_lines(repo):
    before = [each["partialFingerprints"] for each in sarif(repo.write(FILES))["results"]]
    assert [
        each["partialFingerprints"]
        for each in sarif(repo.write({path: f"\n\n{text}" for path, text in FILES.items()}))["results"]
    ] == before


def test_github_and_gitlab(repo):
    repo.write(settings("a,b/.claude/settings.json", allow=["Bash(A=5% node *)"]))
    first = repo.run("--format", "github").stdout.splitlines()[0]
    assert first.startswith(
        "::error file=a%2Cb/.claude/settings.json,line=4,endLine=4,"
        "title=allow/arbitrary-code,col=7,endColumn=26::`Bash(A=5%25 node *)`"
    )
    [issue] = json.loads(repo.run("--format", "gitlab", "--ignore", POINTER).stdout)
    assert (issue["check_name"], issue["severity"], issue["location"]) == (
        "allow/arbitrary-code",
        "critical",
        {"path": "a,b/.claude/settings.json", "lines": {"begin": 4, "end": 4}},
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "check",
        "check --format github",
        "check --format markdown",
        "check --diff --unsafe-fixes",
        "audit",
        "audit --format markdown",
        "prose",
    ],
)
def test_hostile_text_stays_text(repo, arguments):
    repo.write(
        settings("::warning::\x1b/.claude/settings.json", allow=["Bash(perl *)", f"Bash(node -e '{HOSTILE}' *)"])
        | {"CLAUDE.md": f"Never push, {HOSTILE}".replace("\n", " ")}
    )
    output = repo.run(*arguments.split()).stdout
    assert "x" in output
    assert not re.search("[\x1b\u202e]|##\\[", output)
    assert all(
        re.match(r"::\w+ file=", line) and "github" in arguments
        for line in output.splitlines()
        if line.lstrip().startswith("::")
    )
    if "markdown" in arguments:
        assert not re.search("<(img|a )", MarkdownIt("commonmark").enable("table").render(output))


@pytest.mark.parametrize(
    "text", ["`a` <b> `", "``<b>``", "`a``<b>`", "\\`<b>`", "`a|<b>|`", "`a\\|<b>`", "` ` <b> ` `", "![a](b) <b>"]
)
def test_no_markup_survives_in_a_table_cell(text):
    html = MarkdownIt("commonmark").enable("table").render(f"| a |\n|---|\n| {markdown(text)} |")
    assert set(re.findall(r"<(\w+)", html)) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}
    assert "&lt;b&gt;" in html


def test_sarif_messages_hold_no_placeholder_or_link(repo):
    text = sarif(repo.write(settings(allow=[f"Bash(node -e '{HOSTILE}' *)"])))["results"][0]["message"]["text"]
    assert "{{0}}" in text
    assert "](http" not in text


def test_a_variation_selector_is_shown_as_an_escape():
    assert visible("a\U000e0100") == "a\\U000e0100"
