"""Checking a settings file against one of fencelint's schemas."""

import json
from collections.abc import Iterator
from typing import Any

from fencelint.source.records import Record
from fencelint.syntax.nodes import Node
from fencelint_schemas import load_schema
from fencelint_schemas.shortcut import fits

_TYPES = {"array": "a list", "object": "a table of keys", "integer": "a whole number", "boolean": "true or false"}


_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "more than", "maximum": "at most"}


class Violation(Record):
    keys: tuple[str | int, ...]
    node: Node
    message: str


def violations(root: Node, schema_name: str) -> Iterator[Violation]:
    data, whole = root.plain(), load_schema(schema_name)
    if fits(data, whole, whole):
        return
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    for found in Draft202012Validator(whole).iter_errors(data):
        error = best_match([found]) or found
        keys, node = tuple(error.absolute_path), root
        for key in keys:
            node = node.elements[key] if isinstance(key, int) else node.get(key)
        schema = error.schema if isinstance(error.schema, dict) else {}
        if error.validator == "additionalProperties":
            extra = next(key for key in node.entries if key not in schema.get("properties", {}))
            hint = near_miss(extra, list(schema.get("properties", {})))
            message = f"`{_dotted((*keys, extra))}` is not a known key" + (f"; did you mean `{hint}`?" if hint else "")
            yield Violation((*keys, extra), node.get(extra), message)
        else:
            name = f"`{_dotted(keys)}`" if keys else "the file"
            yield Violation(keys, node, f"{name} {_expectation(str(error.validator), schema, node)}")


def _dotted(keys: tuple[str | int, ...]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def _expectation(keyword: str, schema: dict[str, Any], node: Node) -> str:
    if keyword == "enum":
        return "must be " + " or ".join(map(json.dumps, schema["enum"]))
    if keyword == "type":
        kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        return "must be " + " or ".join(_TYPES.get(kind, f"a {kind}") for kind in kinds)
    if keyword == "required":
        return f"lacks `{next(key for key in schema['required'] if key not in node.entries)}`"
    if keyword in _BOUNDS:
        return f"must be {_BOUNDS[keyword]} {schema[keyword]}"
    return str(schema.get("description", "has a value that is not accepted"))


def near_miss(word: str, known: list[str]) -> str | None:
    """The known name that `word` is a slip for. Agents add keys weekly, so a merely similar name is no slip."""

    from difflib import get_close_matches

    def squashed(name: str) -> str:
        return name.lower().replace("_", "").replace("-", "")

    by_squashed = {squashed(name): name for name in known}
    slip = squashed(word[:100])
    close = get_close_matches(slip, [name for name in by_squashed if abs(len(name) - len(slip)) <= 2], 1, 0.88)
    return by_squashed[close[0]] if close and word not in known else None


def known_keys(schema_name: str) -> dict[tuple[str, ...], list[str]]:
    """The keys that a schema lists for each table."""
    tables: dict[tuple[str, ...], list[str]] = {}
    pending: list[tuple[tuple[str, ...], Any]] = [((), load_schema(schema_name))]
    for keys, schema in pending:
        if properties := schema.get("properties"):
            tables[keys] = list(properties)
            pending += [((*keys, key), child) for key, child in properties.items()]
    return tables
