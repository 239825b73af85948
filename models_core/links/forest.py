"""LightGBM's trees as arrays. Serving then need not import it, and scikit-learn with it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from models_core.links._forest import add_leaves
from models_core.links.pages import Floats

if TYPE_CHECKING:
    from lightgbm import Booster

LEAF = -1
# `value` is a leaf's score, or the greatest value of `feature` that goes left.
NODE = np.dtype(
    [("value", "<f8"), *((name, "<i4") for name in ("feature", "left", "right", "missing"))]
)


@dataclass(frozen=True)
class Forest:
    nodes: NDArray[np.void]
    roots: NDArray[np.int32]

    @classmethod
    def of(cls, booster: "Booster") -> Self:
        """Its features must be numbers, not categories."""
        nodes: list[tuple[float, int, int, int, int]] = []

        def add(node: dict[str, Any]) -> int:
            if "leaf_value" in node:
                nodes.append((node["leaf_value"], LEAF, 0, 0, 0))
            else:
                left, right = add(node["left_child"]), add(node["right_child"])
                # A feature that was never missing in training is taken for 0 where it is.
                was_missing = node["missing_type"] == "NaN"
                goes_left = node["default_left"] if was_missing else node["threshold"] >= 0
                missing = left if goes_left else right
                nodes.append((node["threshold"], node["split_feature"], left, right, missing))
            return len(nodes) - 1

        roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
        return cls(np.array(nodes, NODE), np.array(roots, np.int32))

    def raw_scores(self, table: NDArray[np.float32]) -> Floats:
        if self.nodes["feature"].max(initial=LEAF) >= table.shape[1]:
            raise ValueError("The table has fewer columns than the trees were fitted on.")
        return add_leaves(self.nodes, self.roots, np.ascontiguousarray(table))
