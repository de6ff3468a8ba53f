"""The task's part of the OpenAPI schema, taken from the structs that parse it."""

from typing import Any

import msgspec

from greenlands.world.engines import ENGINES

_REFERENCE = "#/components/schemas/{name}"

TASK = {"$ref": _REFERENCE.format(name="Task")}
DOCUMENT = {"$ref": _REFERENCE.format(name="TaskDocument")}
COMPLETE_TASK = {"allOf": [TASK, DOCUMENT]}


def add_task_documents(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    task_types = [engine.task_type for engine in ENGINES.values()]
    documents, parts = msgspec.json.schema_components(task_types, ref_template=_REFERENCE)
    result["components"]["schemas"] |= {**parts, "TaskDocument": {"anyOf": list(documents)}}
    return result
