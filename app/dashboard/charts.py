"""Lays out line charts, which `parts/figures.html` draws as SVG that needs no script."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.dashboard.wording import count

Values = Sequence[float | None]
Format = Callable[[float | None], str]

TICKS = 5
STEPS = (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8)


def round_top(highest: float) -> float:
    """The end of an axis: a round number whose half is round too."""
    if highest <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(highest))
    return next((step for step in STEPS if step * magnitude >= highest), 10) * magnitude


@dataclass(frozen=True)
class Line:
    name: str
    values: Values
    style: str = "main"
    """A CSS class: main, before, usual, overall, or a level's name."""
    is_growing: bool = False
    """Its last value is of a day or hour that is not over, and must not look like a fall."""


@dataclass(frozen=True)
class Chart:
    """Both axes run from 0 to 100, with y downwards."""

    title: str
    labels: Sequence[str]
    lines: Sequence[Line]
    format: Format = count

    @property
    def top(self) -> float:
        values = (value or 0 for line in self.lines for value in line.values)
        top = round_top(max(values, default=0))
        return 2 * math.ceil(top / 2) if self.format is count else top

    def x(self, index: int) -> float:
        return 100 * (index + 0.5) / len(self.labels)

    def paths(self, line: Line) -> tuple[str, str]:
        """The settled part of a line, and the step that is still growing."""
        steps = self._steps(line)
        if line.is_growing and len(steps) > 1 and steps[-1].startswith("L"):
            return "".join(steps[:-1]), f"M{steps[-2][1:]}{steps[-1]}"
        return "".join(steps), ""

    def _steps(self, line: Line) -> list[str]:
        """A gap in the values is a gap in the line, and a lone value is a dot."""
        top, steps, is_drawing = self.top, [], False
        for index, value in enumerate(line.values[: len(self.labels)]):
            if value is not None:
                point = f"{self.x(index):.2f} {100 - 100 * value / top:.1f}"
                steps.append(f"L{point}" if is_drawing else f"M{point}h0")
            is_drawing = value is not None
        return steps

    def reading(self, index: int) -> str:
        values = (
            f"{line.name}: {self.format(line.values[index])}"
            for line in self.lines
            if index < len(line.values)
        )
        return "\n".join([self.labels[index], *values])

    @property
    def ticks(self) -> list[tuple[float, str]]:
        step = max(1, math.ceil(len(self.labels) / TICKS))
        return [(self.x(i), self.labels[i]) for i in range(step // 2, len(self.labels), step)]
