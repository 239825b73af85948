"""The `readgauge` command."""

import sys

from app.base.cli import cli
from app.base.errors import UserError
from app.base.features import feature_modules


def main() -> None:
    feature_modules("commands")
    try:
        cli(prog_name="readgauge")
    except UserError as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        import psycopg

        if isinstance(error, psycopg.OperationalError):
            sys.exit(f"Error: the database cannot be used: {' '.join(str(error).split())}")
        raise


if __name__ == "__main__":
    main()
