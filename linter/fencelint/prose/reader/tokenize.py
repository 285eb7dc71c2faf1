"""Text to typed tokens, and tokens to clauses."""

from collections.abc import Callable, Iterator
from functools import cache

from fencelint.prose.mentions import BRANCHES, USUAL_PROGRAMS, bare_command, command_in, is_path, names_secret
from fencelint.prose.reader.language import CROSSES, LETTERS, Language, folded
from fencelint.prose.reader.tokens import Token, Tokens, first, holds, past, types
from fencelint.source.deferred import deferred

_PIECE = deferred(
    r"`(?P<code>[^`]+)`"
    r"|(?<![a-z0-9_/.-])(?![a-z]+[ ,])"
    r"(?P<literal>--[a-z][a-z-]{2,40}|[a-z0-9]{1,40}(?:_[a-z0-9]{1,40}){1,8}(?![a-z0-9_./])"
    r"|[a-z0-9_./*~-]{1,200}\.(?:md|json|ya?ml|toml|lock|py|rb|go|rs|sql|sh|tsx?|s?css|html|xml|ini|csv|txt|pem|sum|tfvars)(?![a-z0-9])"
    r"|\*\.(?:key|p12|pfx|jks|log)(?![a-z0-9])|\.env(?:\.[a-z*]+|rc)*\*?|(?:~|\.[a-z]{2,20})/[a-z0-9_./*-]{0,200}[a-z0-9_*/]|[a-z0-9_.-][a-z0-9_./*-]{1,200}/(?![a-z0-9_/]))"
    rf"|(?P<word>[{LETTERS}]+)|(?<= )(?P<dash>-{{1,2}}|->|=>)(?= )|(?P<mark>[^\s'\"“”「」«»\ufe0f-])"
)
_OWN_SETTINGS = deferred(r"(?:~/)?\.\w+/(?:settings(?:\.local)?\.json|config\.toml)")
_MARKS = {
    **dict.fromkeys(",，、/／&+·・", "JOIN"),
    **dict.fromkeys(";；—–→⇒←|=", "STOP"),
    **dict.fromkeys(":：", "STOP COLON"),
    **dict.fromkeys("(（", "BRACKET JOIN"),
    **dict.fromkeys(")）", "BRACKET_END MARK"),
    **dict.fromkeys(CROSSES, "CROSS MARK FILLER"),
    **dict.fromkeys("✅✓✔⭕", "ALLOW MARK"),
}
_CUES = "NEVER MUST_NOT NOT NO AVOID FORBIDDEN UNTOUCHABLE ASK NEED ONLY WITHOUT EXCEPTION"
_LONGEST_CLAUSE = 90


class Tokenizer:
    def __init__(self, exists: Callable[[str], bool]) -> None:
        self.exists = exists
        self._literal_types = cache(self._types_of_literal)

    def tokens(self, text: str, language: Language) -> Tokens:
        pieces = list(_PIECE.finditer(folded(text)))
        words = [piece[0] for piece in pieces]
        starts = [*(piece.start() for piece in pieces), len(text) + 1]
        found: list[Token] = []
        at, spaced = 0, f"{text} "
        while at < len(pieces):
            piece, word, value = pieces[at], words[at], ""
            if piece.lastgroup in ("code", "literal"):
                value = text[slice(*piece.span(piece.lastgroup))]
                found.append(
                    Token(spaced[starts[at] : starts[at + 1]], types(self._literal_types(value, language)), value)
                )
                at += 1
                continue
            length, names = language.phrase_at(words, at)
            if word in USUAL_PROGRAMS and (value := bare_command(text, piece.start())):
                length, names = (
                    sum(start < piece.start() + len(value) for start in starts[at : at + 12]),
                    types(self._literal_types(value, language)),
                )
            elif word == "," and length > 1 and _is_joiner(words, at + length, language):
                length, names = 1, types("JOIN")  # ", edit" starts the alternative, except in "patch, edit or delete".
            elif "WORD" in names and not word.isalnum():
                names = types("STOP" if piece.lastgroup == "dash" else _MARKS.get(word, "MARK FILLER"))
            elif "BRANCH" in names and word in BRANCHES:
                value = word
            elif "WORD" in names and piece.lastgroup == "mark" and found and found[-1].types == names:
                # Unknown letters in a row are one word.
                found[-1] = found[-1]._replace(text=found[-1].text + spaced[starts[at] : starts[at + length]])
                at += length
                continue
            found.append(Token(spaced[starts[at] : starts[at + length]], names, value))
            at += length
        return tuple(found)

    def _types_of_literal(self, value: str, language: Language) -> str:
        secret = " SECRET" if names_secret(value) else ""
        if value.removeprefix("origin/") in BRANCHES:
            return "BRANCH"
        if command_in(value):
            return {"sudo": "COMMAND ROOT", "--force": "COMMAND FORCE"}.get(value, "COMMAND")
        if is_path(value) or (" " not in value and value.strip("./") and self.exists(value)):
            return "PATH OWN_SETTINGS" if _OWN_SETTINGS.fullmatch(value) else f"PATH{secret}"
        if value in ("force push", "force-push"):
            return "VERB FORCE_PUSH"
        # People set a plain verb as code too, as in "`commit` or `merge`".
        verbs = language.phrase_at([value], 0)[1] & types("COMMIT PUSH MERGE REBASE AMEND STASH")
        return " ".join(verbs) or secret or "NAME"


def _is_joiner(words: list[str], at: int, language: Language) -> bool:
    return at < len(words) and (words[at] == "," or "JOIN" in language.phrase_at(words, at)[1])


def clauses(tokens: Tokens) -> list[Tokens]:
    """Each ends with the token that stops it. Brackets with a cue of their own follow their clause."""
    found: list[Tokens] = []
    clause: list[Token] = []
    asides: list[Tokens] = []
    for part, is_aside in _parts(tokens):
        if is_aside and holds(part, _CUES):
            asides += clauses(part[1:-1])
        elif is_aside:
            clause += part if _gives_examples(part) else ()
        for token in () if is_aside else part:
            clause.append(token)
            if "STOP" in token.types or len(clause) == _LONGEST_CLAUSE:
                found += [tuple(clause), *asides]
                # In "Shared files (ask first): ...", the colon speaks for the brackets too.
                found[-1] += (token,) if asides and token.is_a("COLON") else ()
                clause, asides = [], []
    return [each for each in (*found, tuple(clause), *asides) if each]


def _parts(tokens: Tokens) -> Iterator[tuple[Tokens, bool]]:
    start = 0
    while start < len(tokens):
        opening = first(tokens, "BRACKET", start)
        closing = first(tokens, "BRACKET_END", opening)
        yield tokens[start:opening], False
        if opening < len(tokens):
            inner = tuple(token for token in tokens[opening + 1 : closing] if not token.is_a("BRACKET"))
            yield (tokens[opening], *inner, Token(") ", types("BRACKET_END MARK"))), True
        start = closing + 1


def _gives_examples(aside: Tokens) -> bool:
    """Other brackets hold a reason or the alternative, which is not what is banned."""
    opening = aside[past(aside, "FILLER EXAMPLE JOIN", 1) :][:1]
    is_example = holds(opening, "PATH COMMAND SECRET KEY BRANCH FORCE_PUSH RESET")
    return is_example and not holds(aside, "STOP")
