"""JSON Schemas for the agents' security settings and for fencelint's own files."""

import json
import os
from functools import cache
from typing import Any


@cache
def load_schema(name: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.json"), encoding="utf-8") as file:
        schema: dict[str, Any] = json.load(file)
    return schema
