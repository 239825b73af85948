"""Describes `/collect`, which FastAPI never sees."""

from typing import Any

from app.collect.beacon import Beacon
from app.collect.refusals import STATUS


def collect_operation() -> dict[str, Any]:
    refusals = {
        str(status): {
            "description": ", ".join(outcome for outcome in STATUS if STATUS[outcome] == status),
            "content": {"application/json": {"schema": {"type": "object"}}},
        }
        for status in STATUS.values()
    }
    return {
        "tags": ["Collecting"],
        "summary": "Take a beacon",
        "operationId": "collect",
        "requestBody": {
            "required": True,
            "description": "JSON. Browsers send it as `text/plain`, which needs no preflight.",
            "content": {"application/json": {"schema": Beacon.model_json_schema()}},
        },
        "responses": {"204": {"description": "Committed."}, **refusals},
    }
