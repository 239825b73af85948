"""Dataclasses of arrays as .npz files, with no pickle."""

import io
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Part = TypeVar("Part")


def arrays_of(*parts: Any) -> Arrays:
    """By the names of their fields, which must all differ."""
    values = {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def build(kind: type[Part], arrays: Arrays, **parts: object) -> Part:
    """`parts` are the fields that are not arrays."""
    return kind(**{field.name: (arrays | parts)[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def save_arrays(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def load_arrays(data: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
