"""JSON schemas of the spec and the results, with each installed check's own part filled in."""

from typing import Any

from pydantic import Field, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from audit.registry import known_checks
from audit.results import CheckResult, Results
from audit.spec.fields import Keys
from audit.spec.model import Spec
from audit.spec.policy import Policy

_DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}


class _AsTyped(GenerateJsonSchema):
    """Allow what a spec allows: a key left blank, a bare value for a mapping, one value for a list."""

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        result, model = super().model_schema(schema), schema["cls"]
        for key in result["properties"].keys() - set(result.get("required", ())):
            given = result["properties"][key]
            notes = {note: given.pop(note) for note in ("description", "default") if note in given}
            result["properties"][key] = {"anyOf": [given, {"type": "null"}], **notes}
        bare = ["string"] if isinstance(model.shorthand("value"), dict) else []
        return result | {"type": ["object", *bare, *([] if "required" in result else ["null"])]}

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().function_before_schema(schema)
        return {"anyOf": [result, result["items"]]} if result.get("type") == "array" else result


def keys_schema(of: str) -> dict[str, Any]:
    """The schema of a spec or of a policy."""
    base = Policy if of == "policy" else Spec
    fields: dict[str, Any] = {
        name: (check.types()[0], Field(None, description=check.question))
        for name, check in known_checks().items()
    }
    checks = create_model("Checks", __base__=Keys, **fields)
    spec = create_model(base.__name__, __base__=base, __doc__=base.__doc__, checks=(checks, None))
    return _DIALECT | spec.model_json_schema(schema_generator=_AsTyped)


def results_schema() -> dict[str, Any]:
    kinds: dict[str, Any] = {name: check.types()[1] for name, check in known_checks().items()}
    fields: dict[str, Any] = {
        name: (
            create_model(f"{name}_check", __base__=CheckResult, result=(kind | None, None)),
            None,
        )
        for name, kind in kinds.items()
    }
    results = create_model("Results", __base__=Results, checks=(create_model("Checks", **fields), ...))
    return _DIALECT | results.model_json_schema()
