"""Whether a guard's code is about an action, judged from the patterns in it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from fencelint.hooks.code import Code
from fencelint.patterns.wildcards import star_match
from fencelint.source.records import Record
from fencelint.syntax.regex import alternatives, searcher

# A pattern that also fits one of these is too general to say what the guard is for.
_ORDINARY = (
    *(
        "git status",
        "git log --oneline origin main",
        "ls -la -f -r -n build/ . /",
        "echo example x id https://example.com",
    ),
    *("cat README.md", "src/example.txt", "/home/dev/repo/README.md", "git -C . show HEAD"),
)
_MAX_PATTERNS = 1_000
_FILLER = {"", "all", "direct", "raw", "ops", "operations", "commands", "files", "hook", "to", "on"}


class _Test(Record):
    fits: Callable[[str], object]
    clues: list[list[str]]


@lru_cache(maxsize=4096)
def _tests(code: Code) -> list[_Test]:
    found = []
    for literal in code.literals[:_MAX_PATTERNS]:
        if re.search(r"[A-Za-z]{2}", re.sub(r"\\\w|\[:\w+:\]", "", literal)):
            keeps_case = "\\S" in literal or "\\W" in literal
            # A doubled backslash is the language's own escape, except where it closes a set: `[/\\]`.
            readings = _readings(literal if keeps_case else re.sub(r"\\\\(?!\])", r"\\", literal.lower()))
            found += [test for test in readings if not any(map(test.fits, _ORDINARY))]
    return found


def _readings(literal: str) -> Iterator[_Test]:
    """A literal may be plain text, a glob or a regular expression."""
    yield _Test(lambda text: star_match(f"*{literal}*", text) and _at_word(literal, text), [literal.split("*")])
    pattern = literal.replace("\\|", "|") if "(" not in literal else literal
    # A variable at either end holds a boundary that several patterns share.
    pattern = re.sub(r"^\$\{\w+\}|\$\{\w+\}$", "", pattern)
    if re.search(r"[\\^$|(\[]|\.[*+]", literal) and (search := searcher(pattern)):
        yield _Test(search, [_fixed_words(each) for each in alternatives(pattern)])


def _fixed_words(pattern: str) -> list[str]:
    """Words that every match holds: those before the first group, less any letter that may be absent."""
    plain = re.sub(r"\\.|\[.*|\(.*|.[?*{]\d*", " ", pattern)
    return re.findall(r"[a-z0-9_-]+", plain)


def clues_in(codes: list[Code]) -> list[list[str]]:
    paths = (each for code in codes for each in code.literals if "/" in each)
    names = [[each.lower().rpartition("/")[2]] for each in paths if "." in each.rpartition("/")[2]]
    return names + [clue for code in codes for test in _tests(code) for clue in test.clues]


def _at_word(literal: str, text: str) -> bool:
    return not literal.isalpha() or literal in re.split(r"[^a-z]+", text)


def is_about(codes: list[Code], subject: str) -> bool:
    text = subject[:1000].lower()
    names_file = re.fullmatch(r"[\w.-]+\.\w+", text) and any(
        each.lower().endswith(f"/{text}") for code in codes for each in code.literals
    )
    return bool(names_file) or any(test.fits(text) or test.fits(f"/{text}") for code in codes for test in _tests(code))


def is_named_for(command: str, subject: str) -> bool:
    """`block-force-push` is named for `git push --force`, and `block-direct-git-ops` for any use of git."""
    words = set(re.findall(r"[a-z]+", subject[:1000].lower()))
    names = re.findall(r"(?:block|deny|prevent|protect)[-_]([a-z_-]{1,60})", command.lower())
    named = (set(re.split("[-_]", name)) - _FILLER for name in names)
    return any(each and each <= words for each in named)
