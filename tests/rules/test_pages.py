import ast
import re

import pytest

from fencelint import all_rules
from fencelint.report.catalogue import as_markdown
from tests.repository import FIXTURES, findings

ROOT = FIXTURES.parent


def example(rule, heading):
    section = rule.page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    section = re.sub(r"<U\+(\w+)>", lambda match: chr(int(match[1], 16)), section)
    blocks = re.findall(r"^`(.+?)`( before)?:\n\n```\w+\n(.*?)```", section, re.MULTILINE | re.DOTALL)
    before = {path: text for path, when, text in blocks if when}
    assert blocks
    return findings({path: text for path, when, text in blocks if not when}, rule.id, before=before or None)


@pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())
def test_examples_hold(rule):
    assert example(rule, "Bad")
    assert not example(rule, "Good")


def test_the_manual_is_current():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == as_markdown(all_rules().values()), "run `make docs`"


def test_rules_use_only_the_public_api():
    trees = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "rules").rglob("*.py")]
    modules = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if name.startswith("fencelint.")} == {"fencelint.facts"}
