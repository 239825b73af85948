"""Prints rows as they are measured."""


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title:48}", *(f"{column:>8}" for column in columns), flush=True)


def print_row(name: str, *figures: float, places: int = 0) -> None:
    """The last figure is megabytes."""
    times = (f"{figure:8.{places}f}" for figure in figures[:-1])
    print(f"{name:48}", *times, f"{figures[-1]:8.0f}", flush=True)
