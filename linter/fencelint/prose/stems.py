"""How the matches of a regular expression start. Working this out costs a small part of compiling it."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"(\\.|\[(?:\\.|[^\]])*\]|\((?:\?<?[=!:])?|[^\\\[()|?*+{.^$]+|.)([?*+]\??|\{[\d,]+\}\??)?", re.DOTALL
)
_NO_WIDTH = (r"\b", "^", "$")


def stems_of(pattern: str) -> tuple[str, ...]:
    """Plain strings, of which every match starts with one. It holds "" if a match may start with anything."""
    stems, may_be_empty, _ = _group(iter(_TOKEN.findall(pattern + ")")))
    return ("",) if may_be_empty else tuple(stems)


def _group(tokens: Iterator[tuple[str, str]]) -> tuple[set[str], bool, str]:
    """Up to the closing bracket: the stems, whether it can match nothing, and the repeat after the bracket."""
    stems, any_empty, is_empty = set[str](), False, True
    for token, repeat in tokens:
        if token in ("|", ")"):
            any_empty, is_empty = any_empty or is_empty, True
            if token == ")":
                return stems, any_empty, repeat
        elif token[0] == "(":
            inner, inner_empty, repeat = _group(tokens)
            if is_empty and token[-1] not in "=!":
                stems |= inner
                is_empty = inner_empty or _is_optional(repeat)
        elif is_empty and token not in _NO_WIDTH:
            text = "" if token[0] in "\\[." else token
            is_empty = _is_optional(repeat) and len(text) <= 1
            stems.add(text[:-1] if _is_optional(repeat) and len(text) > 1 else text)
    return {""}, True, ""


def _is_optional(repeat: str) -> bool:
    return repeat.startswith(("?", "*", "{0", "{,"))
