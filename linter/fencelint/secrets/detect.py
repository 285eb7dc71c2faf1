"""Finding credentials in text, by their format or by the name that they stand under."""

import re
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record
from fencelint.source.text import Source, Span

_KEYWORD = deferred(r"key|token|secret|passw|pwd|_pass\b|credential|auth|_pat\b|bearer |basic ")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_PUBLIC = ("pk_", "phc_", "sb_publishable_")
_SHORTEST = 6
_SHORTEST_TOKEN = 20
_VALUE = r"""([^\s"'`\\,;&<>(){}\[\]|]{6,512})"""
# `NAME=value`, `"name": "value"`, `--name value` and `"--name", "value"`.
_ASSIGNED = deferred(
    r"""(?P<tail>[\w-]{0,40})(?:[\\"'`*]{0,4}[ \t]{0,8}(?P<sign>:-|[:=])[ \t*]{0,8}|["'],\s{0,80}(?=["'])| )"""
    r"""(?P<quote>[\\"'`]{0,3})(?P<lead>(?:\$\{\w{1,80}:-)?(?:(?i:bearer|basic|token) )?)(?=[^\s"'`])"""
)
_PLAIN_VALUE = deferred(rf"{_VALUE}(?![(\[{{<])")
_UNQUOTED = deferred(r"""[^\s"'`\\]{0,511}[^\s"'`\\,;)\]}|]""")
_WORDS_WITH_SLASHES = deferred(r"(?:[A-Z]{0,4}[a-z]{2,20}\d?/){2}[A-Za-z]{2,20}\d?(?:/[A-Za-z]{2,20}\d?)*")
_METHOD_CALL = deferred(r"[A-Za-z]+\.(?:[A-Za-z]+\.)*\w*(?:[Bb]ase|[Ss]ha|[Uu]tf|uuid|b)\d{1,3}[A-Za-z]*\([\w.]*")
_LOOKED_BACK = 1000
_CODE = deferred(r"[A-Za-z_.]+[(\[<]|\w+\((?:process\.env|import\.meta|os\.environ|os\.getenv)|[<{(\[]")
_SCHEME_VALUE = deferred(_VALUE)
_CREDENTIAL_NAME = deferred(
    r"(?:key|token|secret|passw(?:or)?d|pwd|(?:^|[_-])pass|credentials?|authorization|(?:^|[_-])auth|[_-]pat)(?:[_-]?\d)?$"
)
_HARMLESS_NAME = deferred(
    r"publi|anon|websocket|site_?key|(?:cache|primary|sort|project|partition|foreign|idempotency|storage|gpg|signing)[_-]?key|page_?token"
    r"|applicationserverkey|trustedclienttoken"
)
_SAMPLE_NAME = deferred(r"(?i)(?:^|[_-])(?:placeholder|dummy|fake)[_-]")
_IN_URL = deferred(r"""://[^\s:/@"']{0,100}:([^\s/"']{3,200})@([\w.-]{1,200})""")
_USER_OPTION = deferred(
    r"""(?:\bcurl\b[^\n]{0,200}? (?:-u|--user) [\\"']{0,2}[^\s:"']{1,80}:|\bmysql\b[^\n]{0,200}? -p'?"""
    r"""|\bsshpass -p '?|\bredis-cli\b[^\n]{0,200}? -a '?)([^\s"'\\)]{6,200})"""
)
_PLACEHOLDER = deferred(
    r"(?i)your|example|sample|placeholder|change[_-]?(?:me|this)|dummy|fake|redacted|removed|replace|insert|xxxx|\*\*\*|\.\.\.|…"
    r"|(?:^|[_-])(?:here|test|dev|local|my|todo|mock|demo)(?:[_-]|$)|abc123|123456|abcdef|^[$%@#~.]|\$\{|^(?:op|env|file|vault|sha\d+):"
)


class Secret(Record):
    span: Span
    what: str
    is_certain: bool = True
    """False for a value that is masked to be safe, but too weak or too local to report."""
    has_known_format: bool = False


def find_secrets(source: Source) -> list[Secret]:
    found: dict[int, Secret] = {}
    for secret in (*_by_format(source), *_in_commands(source), *_by_name(source), *_in_inputs(source)):
        found.setdefault(secret.span.end, secret)
    kept: list[Secret] = []
    for secret in sorted(found.values(), key=lambda secret: secret.span.start):
        if not kept or secret.span.start >= kept[-1].span.end:
            kept.append(secret)
    return kept


def _by_format(source: Source) -> Iterator[Secret]:
    # Searching only the long words for each start is several times faster than searching the text.
    long_words = " ".join([word for word in source.text.split() if len(word) >= _SHORTEST_TOKEN])
    for start, form in _formats() if long_words else _formats(spaced=True):
        if start not in (source.text if " " in start else long_words):
            continue
        for match in re.finditer(rf"(?<![A-Za-z0-9]){re.escape(start)}({form['rest']})", source.text):
            is_sample = re.search(r"(?i)example|your|xxxxx|placeholder|redacted|123456789|abcdefgh", match[1])
            if not is_sample and len(set(match[1])) > 7:
                yield Secret(source.span(*match.span()), form["issuer"], not _opens_nothing(match[0]), True)


@cache
def _formats(*, spaced: bool = False) -> list[tuple[str, dict[str, str]]]:
    """`spaced` leaves those that need no long word."""
    starts = ((start, form) for form in table("secrets/formats.toml")["formats"] for start in form["starts"])
    return [(start, form) for start, form in starts if " " in start or not spaced]


def _opens_nothing(token: str) -> bool:
    """Whether a web token has expired, or is meant to be published: a sample, or Supabase's anonymous or demo key."""
    if not token.startswith("eyJ"):
        return False
    import base64

    payload = token.split(".")[1]
    digits = payload[:-1] if len(payload) % 4 == 1 else payload
    claims = base64.urlsafe_b64decode(digits.encode("ascii", "replace").replace(b"?", b"A") + b"==")
    is_public = any(mark in claims for mark in (b'"anon', b"supabase-demo", b"John Doe", b'"1234567890"'))
    return is_public or _has_expired(claims)


def _has_expired(claims: bytes) -> bool:
    import json

    try:
        return bool(0 < json.loads(claims)["exp"] < time.time())
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _in_commands(source: Source) -> Iterator[Secret]:
    for match in _IN_URL.finditer(source.text) if "@" in source.text else ():
        if not _PLACEHOLDER.search(match[1]) and not re.search(r"[<\[{]|^pass(word)?$", match[1]):
            yield Secret(source.span(*match.span(1)), "a password in a URL", _is_password(match[1]))
    if any(name in source.text for name in ("curl", "mysql", "sshpass", "redis-cli")):
        for match in _USER_OPTION.finditer(source.text):
            start = match.start(1)
            value = _quoted(source.text, start, "'" if source.text[start - 1] == "'" else "") or match[1]
            if not _PLACEHOLDER.search(value):
                yield Secret(source.span(start, start + len(value)), "a password", _is_password(value))


_SAMPLE_PASSWORD = deferred(r"(?i)pass|pwd|strong|secure|demo|sample|hunter|change|123|456")


def _by_name(source: Source) -> Iterator[Secret]:
    text, done = source.text, 0
    # Several times faster than a search that ignores case, and every character keeps its offset.
    for keyword in _KEYWORD.finditer(text.encode("ascii", "replace").lower().decode()):
        if keyword.start() < done:
            continue
        if keyword[0].endswith(" "):
            match = _SCHEME_VALUE.match(text, keyword.end())
            if match and _is_random(match[1]) and not _PLACEHOLDER.search(match[1]):
                yield Secret(source.span(*match.span()), "an authorization value", not match[1].startswith(_PUBLIC))
            continue
        match = _ASSIGNED.match(text, keyword.end())
        if match is None:
            continue
        before = text[max(0, keyword.start() - 60) : keyword.start()].replace("\\n", "  ")
        name = before[len(before.rstrip(_NAME_CHARACTERS)) :] + text[keyword.start() : match.end("tail")]
        is_named = _CREDENTIAL_NAME.search(name.lower()) and not _HARMLESS_NAME.search(name.lower())
        if not is_named or not (match["sign"] or name.startswith("--")):
            continue
        value = _value_after(match, is_in_query=before.rstrip(_NAME_CHARACTERS).endswith(("?", "&")))
        if len(value) < _SHORTEST or _is_no_literal(value):
            continue
        is_password = re.search(r"(?i)pass|pwd", name) is not None
        is_certain = " " not in value and (_is_random(value) or (is_password and _is_password(value)))
        # In a tutorial, a password that a person could have made up is a sample.
        if source.path.endswith((".md", ".mdc")) and (is_password or name.lower() == "secret"):
            is_made_up = _SAMPLE_PASSWORD.search(value) or (
                name.lower() in ("password", "secret") and not (value.isalnum() and _is_random(value))
            )
            is_certain = is_certain and not is_made_up
        is_certain = is_certain and not _grants_nothing(
            name, value, text[max(0, match.end() - _LOOKED_BACK) : match.end()]
        )
        is_certain = is_certain and not _encodes_a_placeholder(value) and not _SAMPLE_NAME.search(name)
        is_masked = is_password and (match["sign"] == "=" or (match["quote"] and len(value) > 11))
        if is_certain or is_masked or (len(value) > 11 and re.search(r"\d", value.partition(" ")[0])):
            done = match.end() + len(value)
            yield Secret(source.span(match.end(), done), f"the value of `{name}`", is_certain)


def _grants_nothing(name: str, value: str, before: str) -> bool:
    is_a_fingerprint = name.upper().endswith("KEY") and re.fullmatch("[0-9A-F]{40}", value)
    is_a_contract = name == "Token" and re.fullmatch("0x[0-9a-fA-F]{40}", value)
    is_a_file_key = re.fullmatch(r"(?i)(?:figma_?)?file_?key", name) and re.fullmatch(r"[A-Za-z0-9]{22}", value)
    is_a_design = is_a_file_key and re.search(r"(?i)(?<![a-z])figma", before)
    # As in "Auth: Bearer/Basic/OAuth2".
    is_a_list = name.lower() in ("auth", "authorization") and _WORDS_WITH_SLASHES.fullmatch(value)
    return bool(is_a_fingerprint or is_a_contract or is_a_design or is_a_list or _METHOD_CALL.fullmatch(value))


def _encodes_a_placeholder(value: str) -> bool:
    from binascii import a2b_base64

    digits = value.rstrip("=")
    is_base64 = digits.isascii() and digits.isalnum() and len(digits) % 4 != 1
    decoded = a2b_base64(f"{digits}==") if is_base64 else b""
    if decoded in (b"password", b"changeme", b"password123", b"secret", b"s3cr3t", b"supersecret"):
        return True
    # With a colon it is a user and a password, and a real user may well be called `test-bot`.
    return re.fullmatch(rb"(?:test|dummy|fake|example|sample)[-_ ][a-z0-9_ -]+", decoded) is not None


def _value_after(assignment: re.Match[str], *, is_in_query: bool) -> str:
    """All of a value, whatever characters it holds: up to its closing quote, or else to the end of its word."""
    text, start = assignment.string, assignment.end()
    if is_in_query or "${" in assignment["lead"]:
        plain = _PLAIN_VALUE.match(text, start)
        return plain[0] if plain else ""
    if quoted := _quoted(text, start, assignment["quote"]):
        return "" if re.fullmatch(r"<.*>|\{.*\}|\[.*\]", quoted) else quoted
    word = _UNQUOTED.match(text, start)
    value = word[0] if word and not _CODE.match(word[0]) else ""
    # The default in `${NAME:-default}` ends at the brace.
    return value.partition("}")[0] if assignment["sign"] == ":-" else value


def _quoted(text: str, start: int, opening: str) -> str:
    quote = opening[-2:] if opening[-2:-1] == "\\" else opening[-1:]
    inside = re.compile(rf"((?:[^\\\r\n]|\\.){{1,512}}?){re.escape(quote)}").match(text, start) if quote else None
    return inside[1] if inside else ""


def _in_inputs(source: Source) -> Iterator[Secret]:
    """An editor prompts for an input that is marked as a password, and offers its default."""
    for entry in re.finditer(r"\{[^{}]{0,1000}\}", source.text) if '"promptString"' in source.text else ():
        default = re.compile(r'"default":\s*"((?:[^"\\]|\\.){6,512})"').search(source.text, *entry.span())
        if default and re.search(r'"password":\s*true', entry[0]) and not _is_no_literal(default[1]):
            yield Secret(source.span(*default.span(1)), "the default of a password input", _is_password(default[1]))


def _is_no_literal(value: str) -> bool:
    is_name = re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\.?", value) and not _is_random(
        value.partition(".")[0]
    )
    is_path = re.match(r"\w+://|\w:/|/[a-z]+/|/Users/", value) or re.search(r"\.(?:json|pem|key|txt|ya?ml|p8)$", value)
    return bool(is_name or is_path or _PLACEHOLDER.search(value) or value.startswith(_PUBLIC))


def _kind(character: str) -> tuple[bool, bool]:
    return character.isdigit(), character.isupper()


@lru_cache(maxsize=256)
def _is_random(value: str) -> bool:
    """Words keep to one kind of character for long runs; generated values keep changing."""
    plain = [character for character in value if character.isalnum()]
    changes = sum(_kind(first) != _kind(second) for first, second in pairwise(plain))
    has_digits = any(character.isdigit() for character in plain)
    return (
        value.isascii()
        and len(plain) >= 14
        and len(set(plain)) >= 9
        and changes / len(plain) >= (0.26 if has_digits else 0.42)
    )


def _is_password(value: str) -> bool:
    if re.search(r"(?i)passw|p@ss|secret|admin|postgres|root|test|user", value) or not value.isascii():
        return False
    kinds = sum(any(map(test, value)) for test in (str.isdigit, str.isupper, str.islower))
    return _is_random(value) or (len(value) >= 8 and kinds + bool(re.search(r"[!#%^*+@]", value)) >= 3)
