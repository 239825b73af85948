"""The `readgauge` command."""

from app.base.cli import cli
from app.base.exits import plain_exits
from app.base.features import feature_modules


def main() -> None:
    feature_modules("commands")
    with plain_exits():
        cli(prog_name="readgauge")


if __name__ == "__main__":
    main()
