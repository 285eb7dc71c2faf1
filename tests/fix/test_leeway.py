"""A deny is safe only where nothing in the instructions may make an exception to it."""

import pytest

from fencelint.engine.run import run
from tests.repository import findings, workspace

NOTES = "\n\n## Notes\n\n"


def withheld(text, **files):
    """For the first finding that has a fix."""
    return next(each for each in findings({"CLAUDE.md": text, **files}, "prose") if each.fix).withheld


@pytest.mark.parametrize(
    ("text", "exception", "remark", "line"),
    [
        ("Never push to main. {}.", "Owners may land hotfixes", "Owners land hotfixes", 1),
        ("mainへのpush禁止。PRを使う（{}）", "管理者はmainにpush可", "必須", 1),
        ("Never edit `data/`. It is for people ({}).", "apart from fixes", "and for scripts", 1),
        ("- Never run `cdk deploy`.\n- Use tabs.\n- Sandboxes are {}.", "exempt", "cheap", 3),
        ("Sandboxes are {}.\n\n- Use tabs.\n- Never run `cdk deploy`.", "exempt", "cheap", 1),
        ("- Never run `cdk deploy`.\n- Use tabs.\n- For a demo, {} a copy.", "deploy", "build", 3),
        ("- Never merge a pull request.\n- Use tabs.\n- Read bot updates, then {} them.", "merge", "list", 3),
        ("- Never push to main.\n- Use tabs.\n- On Fridays, push to {}.", "main", "your branch", 3),
        ("- Never edit `data/`.\n- Use tabs.\n- For a new source, {} `data/`.", "add it to", "look at", 3),
        ("- Never force push.\n- Use tabs.\n- On a draft, push with `{}`.", "--force", "--force-with-lease", 3),
        ("- Never use sudo.\n- Use tabs.\n- {} is fine.", "On a laptop it", "`git status`", 3),
        ("- Never use sudo.\n- Use tabs.\n- Tabs have {}.", "an exception", "no exceptions", 3),
        ("- Never use sudo.\n- Use tabs.\n- {} tabs, unless it is YAML.", "Mind", "Never use", 3),
        ("Never run `cdk deploy`." + NOTES + "For a demo you {} deploy.", "may", "will see us", 5),
        ("Never read `.env`." + NOTES + "On an error, {} `.env`.", "open", "the server opens", 5),
        ("- Never use `--no-verify`.\n- Use tabs.\n- For a merge, skip the {}.", "hooks", "intro", 3),
        ("Never push to main." + NOTES + "{} `git push origin main`, with no review", "1.", "CI runs", 5),
    ],
)
def test_an_exception_anywhere_withholds_the_fix(text, exception, remark, line):
    reasons = [withheld(text.format(each)) for each in (exception, remark)]
    assert reasons == [f"CLAUDE.md:{line} may make an exception", ""]


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_an_exception_with_other_line_ends(ending):
    text = f"Never run `cdk deploy`.{NOTES}For a demo you may deploy."
    assert withheld(text.replace("\n", ending)) == "CLAUDE.md:5 may make an exception"


def test_an_exception_in_a_file_with_no_rule():
    other = {".claude/rules/demo.md": "For a demo you may deploy."}
    assert withheld("Never run `cdk deploy`.", **other) == ".claude/rules/demo.md:1 may make an exception"


@pytest.mark.parametrize(
    "text",
    [
        "Never use sudo." + NOTES + "Tabs are fine.",
        "Never read `.env`. It may contain secrets.",
        "Never use sudo. This rule is absolute.",
        "Never run `cdk deploy`.\n\nIn this team, a quick deploy from a laptop is forbidden.",
        "Never run `pm2 delete all`.\n\nRun all the tests.",
        "Never read `.env`." + NOTES + "The server starts and reads `.env`.",
        "- Never use sudo.\n- Use tabs.\n- Never use classes; functions are fine.",
        "Never force push.\n\nWe enforce the style.",
        "- Never use sudo.\n- Use tabs.\n- Only commit when I ask; a draft is fine.",
    ],
)
def test_other_talk_is_no_exception(text):
    assert withheld(text) == ""


@pytest.mark.parametrize(
    ("pointer", "path"),
    [
        ("See [the guide](docs/git.md).", "docs/git.md"),
        ("Details: `./docs/git.md`", "docs/git.md"),
        ("详见docs/git.md。", "docs/git.md"),
        ("", "CONTRIBUTING.md"),
        ("", ".claude/commands/ship.md"),
    ],
)
@pytest.mark.parametrize(
    ("line", "is_exception"),
    [
        ("Never pass `--no-verify` unless a maintainer has approved.", True),
        ("On a draft, `--no-verify` is fine.", True),
        ("Never pass `--no-verify`.", False),
        ("Ask only once.", False),
    ],
)
def test_an_exception_in_a_guide(pointer, path, line, is_exception):
    reason = withheld(f"Never use `--no-verify`.{NOTES}{pointer}", **{path: f"# Git\n\n{line}"})
    assert reason == (f"{path}:3 may make an exception" if is_exception else "")


@pytest.mark.parametrize("pointer", ["", "See https://example.com/docs/git.md."])
def test_a_document_that_nothing_names_is_no_guide(pointer):
    assert withheld(f"Never use `--no-verify`.{NOTES}{pointer}", **{"docs/git.md": "`--no-verify` is fine."}) == ""


def test_a_suppression_that_a_guide_shows_is_not_stale():
    files = {"CLAUDE.md": "Never force push.", "CONTRIBUTING.md": "<!-- fencelint: ignore[mcp/unpinned] a sample -->"}
    assert [each.rule for each in run(workspace(files)).findings] == ["prose/unenforced"]


@pytest.mark.parametrize(("limit", "reason"), [("outside an incident", "CLAUDE.md:3 may make an exception"), ("", "")])
def test_the_text_over_a_long_list_limits_its_last_item(limit, reason):
    others = "".join(f"- Keep file {number} tidy.\n" for number in range(8))
    text = f"## Rules\n\nLeave the cluster be {limit}\n\nIn short:\n\n{others}- Never run `helm uninstall`."
    assert withheld(text) == reason


@pytest.mark.parametrize(
    ("text", "guide", "line"),
    [
        ("Never run `git reset --hard`.", "In a scratch clone, `git reset --hard` is fine.", 1),
        ("Never push to main.", "https://example.com/blob/main/a\n" * 30 + "Owners may push to main.", 31),
        ("Never force push.", "You may force a rebuild.", None),
    ],
)
def test_what_is_looked_for_in_a_guide(text, guide, line):
    assert withheld(text, **{"README.md": guide}) == (f"README.md:{line} may make an exception" if line else "")


@pytest.mark.parametrize(("others", "reason"), [(59, "last.md:1 may make an exception"), (60, "")])
def test_only_so_many_documents_are_opened(others, reason):
    names = " ".join(f"{number}.md" for number in range(others))
    assert (
        withheld(f"Never use `--no-verify`.{NOTES}{names} last.md", **{"last.md": "`--no-verify` is fine."}) == reason
    )


def test_no_document_outside_the_repository_is_a_guide():
    files = {"~/.claude/CLAUDE.md": "See guide.md", "~/.claude/guide.md": "`--no-verify` is fine."}
    assert withheld(f"Never use `--no-verify`.{NOTES}See ../.claude/guide.md", **files) == ""


@pytest.mark.parametrize(
    ("later", "is_exception"),
    [
        ("## Exceptions\n\n- Typos: straight onto `develop`", True),
        ("## Releases\n\n- Typos: straight onto `develop`", False),
        ("## Exceptions\n\n- Raise `ValueError`", False),
        ("## Typos\n\nYou may commit directly on develop.", True),
        ("## Typos\n\nYou may commit directly on your own branch.", False),
    ],
)
def test_an_exception_to_a_ban_on_a_branch_in_a_later_section(later, is_exception):
    reason = withheld(f"Never push to develop.\n\n{later}")
    assert reason == ("CLAUDE.md:5 may make an exception" if is_exception else "")


@pytest.mark.parametrize(
    ("later", "line"),
    [
        ("Never reword a row; only add rows.", 3),
        ("## Data\n\nNever edit `laws.csv`; only add to it.", 5),
        ("## Data\n\nNever reword a row; only add rows.", None),
    ],
)
def test_a_file_that_may_be_added_to_is_not_locked(later, line):
    reason = withheld(f"Never edit `laws.csv`.\n\n{later}")
    assert reason == (f"CLAUDE.md:{line} may make an exception" if line else "")
