"""A fix passes the check of the project's formatter."""

import json

import pytest

from fencelint.fix.rewrite import rewritten
from fencelint.model.edits import AddItems, Replace, SetKey
from tests.repository import workspace

LONG = tuple(f"Bash(command-{number} --with-an-option *)" for number in range(3))
SPREAD = json.dumps({"deny": ["a", *LONG]}, indent=2) + "\n"


def with_items(items, files):
    return rewritten(workspace(files).files, [AddItems("s.json", ("deny",), items)])["s.json"][1]


@pytest.mark.parametrize(
    ("formatter", "expected"),
    [
        ({}, '{\n  "deny": [\n    "a",\n    "b"\n  ]\n}\n'),
        ({".prettierrc": "{}"}, '{\n  "deny": ["a", "b"]\n}\n'),
        ({".prettierrc.yaml": "tabWidth: 4"}, '{\n    "deny": ["a", "b"]\n}\n'),
        ({"prettier.config.js": "export default { useTabs: true, tabWidth: wide }"}, '{\n\t"deny": ["a", "b"]\n}\n'),
        ({".prettierrc": '{"printWidth": 16}'}, '{\n  "deny": [\n    "a",\n    "b"\n  ]\n}\n'),
        ({"package.json": '{"devDependencies": {"prettier": "3"}}'}, '{\n  "deny": ["a", "b"]\n}\n'),
        ({".prettierrc": "", ".editorconfig": "[*]\nindent_style = tab"}, '{\n\t"deny": ["a", "b"]\n}\n'),
        ({".prettierrc": "", ".editorconfig": "[*]\n[Makefile]\nindent_style = tab"}, '{\n  "deny": ["a", "b"]\n}\n'),
        ({".prettierrc": '{"overrides": [{"options": {"tabWidth": 4}}]}'}, '{\n  "deny": ["a", "b"]\n}\n'),
        (
            {".editorconfig": "[*]\nindent_size = 4\n[*.{js,json}]\nindent_size = 1"},
            '{\n "deny": [\n  "a",\n  "b"\n ]\n}\n',
        ),
        ({".editorconfig": "[*.js]\nindent_style = tab"}, '{\n  "deny": [\n    "a",\n    "b"\n  ]\n}\n'),
        ({".prettierrc": "", ".editorconfig": "[*]\n# indent_style = tab"}, '{\n  "deny": ["a", "b"]\n}\n'),
        ({".prettierrc": "", ".editorconfig": "[{*.yml,*.json}]\nIndent_Style = Tab"}, '{\n\t"deny": ["a", "b"]\n}\n'),
        ({".oxfmtrc.json": '{"useTabs": true}'}, '{\n\t"deny": ["a", "b"]\n}\n'),
        ({"package.json": '{"devDependencies": {"oxfmt": "1"}}'}, '{\n  "deny": ["a", "b"]\n}\n'),
        ({"biome.json": "{}"}, '{\n\t"deny": ["a", "b"]\n}\n'),
        ({"biome.json": '{"formatter": {"indentStyle": "space"}}'}, '{\n  "deny": ["a", "b"]\n}\n'),
    ],
)
def test_a_new_file_is_laid_out_as_the_formatter_would(formatter, expected):
    assert with_items(("a", "b"), formatter) == expected


@pytest.mark.parametrize(
    ("text", "items", "expected"),
    [
        ('{\n  "deny": ["a"]\n}\n', ("b",), '{\n  "deny": ["a", "b"]\n}\n'),
        ('{\n  "deny": ["a"]\n}\n', LONG, SPREAD),
        ('{\r\n  "deny": ["a"]\r\n}\r\n', LONG, SPREAD.replace("\n", "\r\n")),
        ('{"deny": ["a"]}', LONG, json.dumps({"deny": ["a", *LONG]})),
        (f'{{\n  "deny": {json.dumps(LONG)}\n}}', ("b",), f'{{\n  "deny": {json.dumps([*LONG, "b"])}\n}}'),
        ('{\n  "deny": [/* why */ "a"]\n}', LONG[:2], f'{{\n  "deny": [/* why */ "a", "{LONG[0]}", "{LONG[1]}"]\n}}'),
    ],
)
def test_a_list_on_one_line_is_broken_up_once_it_no_longer_fits(text, items, expected):
    assert with_items(items, {"s.json": text}) == expected


@pytest.mark.parametrize(("formatter", "expected"), [({}, '[\n    "a"\n  ]'), ({".prettierrc": ""}, '["a"]')])
def test_an_empty_list_is_filled_as_a_new_one_would_be(formatter, expected):
    assert with_items(("a",), {"s.json": '{\n  "deny": []\n}', **formatter}) == f'{{\n  "deny": {expected}\n}}'


ONE_LINE = '{\n  "p": { "allow": [], "ask": [], "env": { "a": "1" } }\n}\n'
BROKEN = '{\n  "p": {\n    "allow": [],\n    "ask": ["%s"],\n    "env": { "a": "1" }\n  }\n}\n'


@pytest.mark.parametrize(
    ("files", "length", "is_broken"),
    [
        ({"s.json": ONE_LINE}, 30, False),
        ({"s.json": ONE_LINE, ".prettierrc": ""}, 24, False),
        ({"s.json": ONE_LINE, ".prettierrc": ""}, 25, True),
        ({"s.json": ONE_LINE, ".oxfmtrc.json": ""}, 44, False),
        ({"s.json": ONE_LINE, ".oxfmtrc.json": ""}, 45, True),
        ({"s.json": ONE_LINE, ".prettierrc": "printWidth: 40"}, 1, False),
        ({"s.json": ONE_LINE.replace("{", '{\n  "a": [\n    "b"\n  ],', 1), ".prettierrc": ""}, 40, False),
        ({"s.json": ONE_LINE.replace("[],", "[], /**/", 1), ".prettierrc": ""}, 40, False),
        ({"s.json": ONE_LINE.replace('"a": "1"', '"a": 1, "a": 2'), ".prettierrc": ""}, 40, False),
    ],
)
def test_a_table_on_one_line_stays_there_until_the_formatter_would_break_it(files, length, is_broken):
    item = "x" * length
    _, text = rewritten(workspace(files).files, [AddItems("s.json", ("p", "ask"), (item,))])["s.json"]
    assert text == (BROKEN % item if is_broken else files["s.json"].replace('"ask": []', f'"ask": ["{item}"]'))


def test_a_line_that_a_replacement_makes_too_long_is_broken_at_each_level():
    files = workspace({"s.json": '{\r\n\t"a": [{ "b": "c" }]\r\n}', ".prettierrc": "printWidth: 24"}).files
    edit = Replace(files.source("s.json").line_span(2).narrowed("c"), "c" * 12)
    expected = '{\n\t"a": [\n\t\t{\n\t\t\t"b": "cccccccccccc"\n\t\t}\n\t]\n}'
    assert rewritten(files, [edit])["s.json"][1] == expected.replace("\n", "\r\n")


@pytest.mark.parametrize(("width", "expected"), [(24, '["b"]'), (12, '[\n    "b"\n  ]')])
def test_a_list_that_a_fix_shortens_goes_on_one_line_if_it_fits(width, expected):
    text = f'{{\n  "deny": [\n    "{"a" * 20}"\n  ]\n}}'
    files = workspace({"s.json": text, ".prettierrc": f"printWidth: {width}"}).files
    edit = Replace(files.source("s.json").line_span(3).narrowed("a" * 20), "b")
    assert rewritten(files, [edit])["s.json"][1] == f'{{\n  "deny": {expected}\n}}'


def test_a_file_on_one_line_is_broken_with_the_formatters_indentation():
    assert with_items(LONG, {"s.json": '{ "deny": ["a"] }\n', ".prettierrc": ""}) == SPREAD


def test_a_list_is_not_broken_for_the_length_of_its_neighbour():
    text = with_items(LONG, {"s.json": '{\n  "ask": ["a"], "deny": ["b"]\n}', ".prettierrc": ""})
    assert text.startswith('{\n  "ask": ["a"], "deny": [\n')


@pytest.mark.parametrize(("tab_width", "lines"), [(2, 3), (4, 5)])
def test_a_tab_is_as_wide_as_the_formatter_takes_it(tab_width, lines):
    formatter = {".prettierrc": f"useTabs: true\ntabWidth: {tab_width}"}
    assert len(with_items(("x" * 65,), formatter).splitlines()) == lines


def test_a_list_with_a_comment_is_not_packed_once_it_is_short():
    text = f'{{\n  "deny": [\n    "{"a" * 80}" // why\n  ]\n}}'
    files = workspace({"s.json": text, ".prettierrc": ""}).files
    edit = Replace(files.source("s.json").line_span(3).narrowed("a" * 80), "b")
    assert rewritten(files, [edit])["s.json"][1] == text.replace("a" * 80, "b")


def test_new_keys_do_not_join_a_group_that_has_a_title():
    text = '{\n  "a": 1,\n\n  // Demos\n  "b": 1\n}'
    edits = [SetKey("s.json", (key,), "2") for key in "cd"]
    _, changed = rewritten(workspace({"s.json": text}).files, edits)["s.json"]
    assert changed == '{\n  "a": 1,\n\n  // Demos\n  "b": 1,\n\n  "c": 2,\n  "d": 2\n}'


def test_the_repository_cannot_ask_for_any_width():
    assert with_items((*LONG, "x" * 200), {".prettierrc": "printWidth: 99999"}).count("\n") == 8
