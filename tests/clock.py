from datetime import UTC, datetime


def zone_at_noon():
    """For a site whose day must not change while a test runs."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
