"""Validates replies against the contracts' schemas."""

import json
from typing import Any

import yaml
from jsonschema import Draft202012Validator, FormatChecker
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

from harness import SHARED

FOLDER = SHARED / "contracts/catalogs"
FILES = [
    "ard/ai-catalog.schema.json",
    "ard/ard-entry.schema.json",
    "ard/ard.openapi.yaml",
    "mcp/server-card.schema.json",
    "mcp-registry/openapi.2025-10-17.yaml",
    "mcp-registry/server.schema.2025-12-11.json",
]


def load(name: str) -> Resource[Any]:
    parse = json.loads if name.endswith(".json") else yaml.safe_load
    return Resource.from_contents(parse((FOLDER / name).read_text()), DRAFT202012)


REGISTRY = Registry().with_resources((f"file:///{name}", load(name)) for name in FILES)


def check(document: Any, schema: str) -> Any:
    """`schema` is one of the files, with any fragment. Returns the document."""
    Draft202012Validator({"$ref": f"file:///{schema}"}, registry=REGISTRY, format_checker=FormatChecker()).validate(
        document
    )
    return document
