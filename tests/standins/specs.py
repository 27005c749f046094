"""Checking messages against the services' published specs, when SPECS names a folder of them.

Each function yields what is wrong with a message. The folder's layout is in docs/code.md.
"""

import json
import os
import re
from functools import cache
from pathlib import Path

SPECS = Path(folder) if (folder := os.environ.get("SPECS")) else None
STANDARD = {"token_type_hint"}  # RFC 7009 lets a server ignore it


@cache
def read(path):
    file = SPECS / path
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None


def compare(what, given, known, required=()):
    yield from (f"{what}: unknown {name}" for name in set(given) - set(known))
    yield from (f"{what}: lacks {name}" for name in set(required) - set(given))


def telegram(name, value):
    """Of a method or a type. What the extract leaves out is passed over."""
    spec = read("telegram/api.subset.json")
    if not (described := spec["methods"].get(name) or spec["types"].get(name)) or "fields" not in described:
        return
    fields = {field["name"]: field for field in described["fields"]}
    yield from compare(name, value, fields, (name for name, field in fields.items() if field["required"]))
    for key, inner in value.items():
        kinds = [kind.replace("Array of ", "") for kind in fields.get(key, {}).get("types", [])]
        kind = next((kind for kind in kinds if kind in spec["types"]), None)
        parts = inner if isinstance(inner, list) else [inner]
        for part in (part for row in parts for part in (row if isinstance(row, list) else [row])):
            if kind and isinstance(part, dict):
                yield from telegram(kind, part)


def meta(node, method, edge, parameters):
    edges = [
        api for api in read(f"meta/{node}.json")["apis"] if (api["method"], api["endpoint"]) == (method, edge)
    ]
    if not edges:
        yield f"{node} has no {method} {edge}"
        return
    known = {parameter["name"] for parameter in edges[0]["params"]} | {"fields", "limit", "after", "source"}
    required = (parameter["name"] for parameter in edges[0]["params"] if parameter["required"])
    yield from compare(f"{node} {edge}", {name.partition("[")[0] for name in parameters}, known, required)
    if result := read(f"meta/{edges[0].get('return')}.json"):
        asked = re.sub(r"\{.*\}", "", parameters.get("fields", "id")).split(",")
        names = {field["name"] for field in result["fields"]} | {api["endpoint"] for api in result["apis"]}
        yield from compare(f"{node} {edge}", asked, names)


def flickr(method, arguments):
    if described := read(f"flickr/{method}.json"):
        known = {
            argument["name"]: int(argument["optional"]) for argument in described["arguments"]["argument"]
        }
        given = arguments.keys() - {"method", "format", "nojsoncallback"} | {"api_key"}
        yield from compare(method, given, known, (name for name, optional in known.items() if not optional))


def dropbox(route, arguments):
    namespace, _, name = route.partition("/")
    text = (SPECS / "dropbox" / f"{namespace}.stone").read_text(encoding="utf-8")
    if not (found := re.search(rf"^route {name.replace('_v2', ':2')} \((\w+)", text, re.MULTILINE)):
        yield f"there is no route {route}"
        return
    fields, struct = {}, found[1]
    while struct and struct != "Void":
        struct, body = re.search(
            rf"^struct {struct}(?: extends (\w+))?\n((?:[ \t].*\n|\n)*)", text, re.MULTILINE
        ).groups()
        fields |= {
            n: rest for n, rest in re.findall(r"^    (\w+) (.+)", body, re.MULTILINE) if n != "example"
        }
    yield from compare(
        route, arguments, fields, (n for n, rest in fields.items() if not re.search(r"\?$| = ", rest))
    )


def lexicon(name, value):
    """Of a call's input or query, or of a record."""
    if described := read(f"bluesky/lexicons/{name.replace('.', '/')}.json"):
        main = described["defs"]["main"]
        if (
            schema := main.get("record")
            or main.get("parameters")
            or main.get("input", {}).get("schema")
            or (main["type"] == "object" and main)
        ):
            yield from compare(
                name, value.keys() - {"$type"}, schema["properties"], schema.get("required", ())
            )
    for inner in value.values():
        if isinstance(inner, dict) and "$type" in inner:
            yield from lexicon(inner["$type"], inner)


def mastodon(method, rule, names):
    path = re.sub("<[^>]+>", "{id}", rule).replace("/accounts/1/", "/accounts/{id}/")
    if not (operation := read("mastodon/openapi.subset.json")["paths"].get(path, {}).get(method.lower())):
        yield f"there is no {method} {path}"
        return
    described = json.dumps([operation, *_referred(operation)])
    yield from (f"{path}: unknown {name}" for name in set(names) - STANDARD if f'"{name}"' not in described)


def _referred(operation):
    """The schemas that its request's body names, two deep."""
    schemas, found = (
        read("mastodon/openapi.subset.json")["components"]["schemas"],
        [operation.get("requestBody")],
    )
    for _ in range(2):
        found += [schemas[name] for name in re.findall(r"#/components/schemas/(\w+)", json.dumps(found))]
    return found
