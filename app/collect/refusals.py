"""What can become of a beacon."""

from enum import StrEnum


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    BOT = "bot"
    PREVIEW = "preview"
    MALFORMED = "malformed"
    TOO_LARGE = "too_large"
    UNKNOWN_SITE = "unknown_site"
    UNREGISTERED_HOST = "unregistered_host"
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    DATABASE_AWAY = "database_away"
    # Counted beside the outcome proper: the beacon came through a proxy that is not configured.
    UNTRUSTED_PROXY = "untrusted_proxy"


STATUS = {
    Outcome.BOT: 202,
    Outcome.PREVIEW: 202,
    Outcome.MALFORMED: 400,
    Outcome.TOO_LARGE: 413,
    Outcome.UNKNOWN_SITE: 403,
    Outcome.UNREGISTERED_HOST: 403,
    Outcome.RATE_LIMITED: 429,
    Outcome.OVERLOADED: 503,
    Outcome.DATABASE_AWAY: 503,
}


class Refused(Exception):
    """`host` is what an admin would have to register for the beacon to count."""

    def __init__(self, outcome: Outcome, detail: str, host: str = "") -> None:
        super().__init__(detail)
        self.outcome, self.detail, self.host = outcome, detail, host
