"""What `doctor` says."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "FAULT"


class Finding(NamedTuple):
    verdict: Verdict
    subject: str
    text: str
    """Unless all is well, it says what to do."""
