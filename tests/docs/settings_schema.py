"""Writes schemas/obligato.schema.json from the models that validate obligato.toml."""

import json
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from obligato.project.settings_file import SettingsFile

SCHEMA_FILE = Path(__file__).parents[2] / "schemas/obligato.schema.json"
# The TOML extensions of editors read this draft, and the schema needs nothing newer.
DRAFT = "http://json-schema.org/draft-07/schema#"


class WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema):
        return False


def schema_text():
    schema = SettingsFile.model_json_schema(schema_generator=WithoutFieldTitles)
    return json.dumps({"$schema": DRAFT, **schema, "title": "obligato.toml"}, indent=2) + "\n"


if __name__ == "__main__":
    SCHEMA_FILE.write_text(schema_text(), "utf-8")
