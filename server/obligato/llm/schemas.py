"""Turns pydantic models into the schemas that servers take, and the outlines that prompts show."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from obligato.core.messages import shortened

# Each is refused by some server. They still hold, since the reply is validated here.
_UNPORTABLE = ("default", "title", "pattern", "discriminator", "minimum", "maximum", "minItems", "maxItems")
_MOST_FAULTS_NAMED = 5


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


def strict_schema(model: type[BaseModel]) -> dict[str, Any]:
    return _portable(model.model_json_schema())


def _portable(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema as strict mode wants it: every field is required, and a reference stands alone."""
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    result: dict[str, Any] = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            result[key] = {name: _portable(part) for name, part in value.items()}
        elif key in ("anyOf", "oneOf"):
            result["anyOf"] = list(map(_portable, value))
        elif key not in _UNPORTABLE:
            result[key] = _portable(value) if key == "items" else value
    if "properties" in result:
        result |= {"required": list(result["properties"]), "additionalProperties": False}
    return result


def outline(model: type[BaseModel]) -> str:
    """Describe the schema in a few lines. A local server enforces it without showing it to the model."""
    schema = strict_schema(model)
    lines = []
    for name, part in {model.__name__: schema, **schema.get("$defs", {})}.items():
        lines.append(f"{name}: {' '.join(part['description'].split())}" if "description" in part else name)
        for field, kind in part.get("properties", {}).items():
            description = f". {kind['description']}" if "description" in kind else ""
            lines.append(f"  {field}: {_type_name(kind)}{description}")
    return "\n".join(lines)


def _type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " | ".join(map(_type_name, schema["anyOf"]))
    if "const" in schema or "enum" in schema:
        return " | ".join(f'"{value}"' for value in schema.get("enum") or [schema["const"]])
    return f"[{_type_name(schema['items'])}]" if "items" in schema else str(schema["type"])


def faults_in(error: ValidationError) -> str:
    """Describe the first few reasons why a value does not fit its schema."""

    def fault(details: Any) -> str:
        message: str = details["msg"]
        if details["type"] == "union_tag_invalid":
            message = f"there is no function '{shortened(str(details['ctx']['tag']))}'"
        if details["loc"]:
            return f"{shortened('.'.join(map(str, details['loc'])))}: {message}"
        return message

    return "; ".join(map(fault, error.errors()[:_MOST_FAULTS_NAMED]))
