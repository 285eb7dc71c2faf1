"""Keeping a repository's text from acting as anything but text."""

import re

from fencelint.source.deferred import deferred

# Controls, marks that reorder or hide text, and halves of surrogate pairs.
_ACTIVE = deferred(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e01ef]"
)
_MARKDOWN = deferred(r"[\\`*_\[\]<>|~#&!@$:]|(?<=www)\.")


def visible(text: str) -> str:
    """One line that no terminal or CI runner will obey."""
    text = text.replace("\t", " ")
    # Most text needs no search. Variation selectors are the only such marks that count as printable.
    if not text.isprintable() or max(text, default="") >= "\U000e0000":
        text = _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", text.replace("##[", "##\\[").replace("##vso[", "##vso\\["))


def markdown(text: str) -> str:
    """Text for a table cell. Its `code spans` stay code; nothing else becomes markup, a link or a mention."""
    pieces = visible(text).split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return "".join(
        "`" + piece.replace("\\|", "\\ |").replace("|", "\\|") + "`"
        if index % 2 and piece.strip() and (index == 1 or pieces[index - 1])
        else _MARKDOWN.sub(r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )
