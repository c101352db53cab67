"""Finds what would break a client that was written against an earlier OpenAPI document. Additions break nothing."""

import json
from dataclasses import dataclass

_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_FORMS = ("pattern", "format", "contentMediaType", "multipleOf", "uniqueItems", "const")


def as_snapshot(document):
    """Without prose or examples, and with one line for each path and each schema."""

    def lines(entries):
        return ",\n".join(f"{json.dumps(name)}: {json.dumps(_bare(entry))}" for name, entry in entries.items())

    paths, schemas = lines(document["paths"]), lines(document["components"]["schemas"])
    return f'{{"paths": {{\n{paths}\n}}, "components": {{"schemas": {{\n{schemas}\n}}}}}}\n'


def _bare(node):
    if isinstance(node, dict):
        prose = [key for key in ("description", "summary") if isinstance(node.get(key), str)]
        return {key: _bare(value) for key, value in node.items() if key not in (*prose, "example", "examples")}
    return [_bare(each) for each in node] if isinstance(node, list) else node


def breaking_changes(old, new):
    found = []
    for path, operations in old["paths"].items():
        for method, before in operations.items():
            after = new["paths"].get(path, {}).get(method)
            faults = _operation(old, new, before, after) if after else ["is gone"]
            found += [f"{method.upper()} {path}: {fault}" for fault in faults]
    return found


def _operation(old, new, before, after):
    if before["operationId"] != after["operationId"]:
        yield "has another operationId"
    yield from (f"no longer admits {way}" for way in before["security"] if way not in after["security"])
    request, reply = _Comparison(old, new, is_request=True), _Comparison(old, new, is_request=False)
    yield from request.schemas("parameters", _parameters(before), _parameters(after))
    sent, taken = before.get("requestBody", {}), after.get("requestBody", {})
    if taken.get("required") and not sent.get("required"):
        yield "needs a body"
    yield from request.contents("body", sent, taken)
    for status, promised in before["responses"].items():
        if (given := after["responses"].get(status)) is None:
            yield f"{status} is gone"
            continue
        yield from reply.contents(status, promised, given)
        gone = promised.get("headers", {}).keys() - given.get("headers", {}).keys()
        yield from (f"{status} lost the header {name}" for name in sorted(gone))


def _parameters(operation):
    """As the schema of one object."""
    named = {f"{each['in']}:{each['name']}": each for each in operation.get("parameters", [])}
    return {
        "type": "object",
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


@dataclass(frozen=True)
class _Comparison:
    """The server must still take every old request, and an old client must understand every new reply."""

    old: dict
    new: dict
    is_request: bool

    def contents(self, place, before, after):
        for media_type, content in before.get("content", {}).items():
            if later := after.get("content", {}).get(media_type):
                yield from self.schemas(place, content["schema"], later["schema"])
            else:
                yield f"{place} is no longer {media_type}"

    def schemas(self, place, before, after):
        olds, news = _alternatives(self.old, before), _alternatives(self.new, after)
        written, read = (olds, news) if self.is_request else (news, olds)
        for value in written:
            pairs = [(value, each) if self.is_request else (each, value) for each in read if _covers(each, value)]
            attempts = [list(self._same_type(place, *pair)) for pair in pairs]
            kind = value.get("type", "anything")
            mismatch = f"{place} no longer takes {kind}" if self.is_request else f"{place} may now be {kind}"
            yield from min(attempts, key=len, default=[mismatch])

    def _same_type(self, place, before, after):
        written, read = (before, after) if self.is_request else (after, before)
        yield from (f"{place} has another {key}" for key in _tighter(read, than=written))
        if "enum" in before and "enum" in after:
            yield from (f"{place} lost the value {each}" for each in before["enum"] if each not in after["enum"])
        elif "enum" in after and self.is_request:
            yield f"{place} takes only some values"
        if self.is_request and before.get("default", after.get("default")) != after.get("default"):
            yield f"{place} has another default"
        for name, field in before.get("properties", {}).items():
            if name in after.get("properties", {}):
                yield from self.schemas(f"{place}.{name}", field, after["properties"][name])
            else:
                yield f"{place}.{name} is gone"
        for name in sorted({*read.get("required", ())} - {*written.get("required", ())}):
            yield f"{place}.{name} is now required" if self.is_request else f"{place}.{name} may be missing"
        for key in ("items", "additionalProperties"):
            if isinstance(before.get(key), dict) and after.get(key) is False:
                yield f"{place} has no {key}"
            elif isinstance(before.get(key), dict) or isinstance(after.get(key), dict):
                yield from self.schemas(f"{place}[]", before.get(key) or {}, after.get(key) or {})


def _alternatives(document, schema):
    """Plain schemas of one type each, with references followed."""
    own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    if "$ref" in schema:
        parts = [document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]]
    elif "allOf" in schema:
        parts = [{key: value for part in schema["allOf"] for key, value in part.items()}]
    elif isinstance(schema.get("type"), list):
        return [{**schema, "type": each} for each in schema["type"]]
    elif not (parts := schema.get("anyOf") or schema.get("oneOf")):
        return [schema]
    return [each for part in parts for each in _alternatives(document, own | part)]


def _covers(read, written):
    types = read.get("type"), written.get("type")
    return types[0] in (None, types[1]) or types == ("number", "integer")


def _tighter(read, *, than):
    yield from (key for key in _CEILINGS if key in read and than.get(key, float("inf")) > read[key])
    yield from (key for key in _FLOORS if key in read and than.get(key, float("-inf")) < read[key])
    yield from (key for key in _FORMS if key in read and than.get(key) != read[key])
