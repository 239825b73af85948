"""The `readgauge` command."""

from app.base.cli import cli
from app.base.exits import plain_exits
from app.base.features import feature_modules


def main() -> None:
    with plain_exits():
        feature_modules("commands")
        cli(prog_name="readgauge")


if __name__ == "__main__":
    main()
