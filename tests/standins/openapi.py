"""Checking a stand-in's requests and replies against a service's OpenAPI file."""

import json
import re
from contextlib import suppress

from flask import request
from openapi_schema_validator import OAS30Validator


def check_against(app, file, faults):
    spec = json.loads(file.read_text(encoding="utf-8"))

    def check(value, schema, closed=False):
        if closed:  # a field that the service does not know would be dropped silently
            known = spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"]
            yield from (f"unknown field {name}" for name in value.keys() - known)
        validator = OAS30Validator(schema | {"components": spec["components"]})
        yield from (f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value))

    def problems(response):
        path = re.sub("<[^>]+>", "{id}", request.url_rule.rule.removeprefix("/api"))
        operation = spec["paths"][path][request.method.lower()]
        parameters = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", [])}
        for name, value in (request.args.to_dict() | request.view_args).items():
            with suppress(ValueError):
                value = json.loads(value)
            yield from check(value, parameters[name]) if name in parameters else [f"unknown parameter {name}"]
        if "requestBody" in operation:
            body = request.get_json(silent=True) or request.form.to_dict() | dict.fromkeys(
                request.files, "file"
            )
            yield from check(
                body, operation["requestBody"]["content"][request.mimetype]["schema"], closed=True
            )
        if response.status_code < 300:
            described = operation["responses"][str(response.status_code)]
            if response.is_json:
                yield from check(response.json, described["content"]["application/json"]["schema"])

    @app.after_request
    def note(response):
        try:
            faults.extend(f"{request.method} {request.path}: {problem}" for problem in problems(response))
        except (AttributeError, KeyError) as error:
            faults.append(f"{request.method} {request.path}: not described ({error})")
        return response
