"""What is kept of a reader's address and user agent: a daily hash and a class of device."""

import re
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b

from crawleruseragents import is_crawler

MAX_USER_AGENT_BYTES = 512


class Device(IntEnum):
    DESKTOP = 0
    MOBILE = 1
    TABLET = 2


_TABLET = re.compile(r"iPad|Tablet(?! PC)|Kindle|Silk/|^(?!.*Mobi).*Android")
# Apps and browsers whose names the list of crawlers has too.
_APP = re.compile(r"(MetaIAB Facebook|WhatsApp/|Viber/|SogouM\w+/)(?!.*https?:)")
_MOBILE = re.compile(r"Mobi|iPhone|iPod|Opera Mini")


@lru_cache(maxsize=8192)
def device_of(user_agent: bytes, has_touch: bool) -> Device | None:
    """None for a bot."""
    agent = user_agent.decode("latin-1")
    if not agent or is_crawler(_APP.sub("", agent) if "Mobile" in agent else agent):
        return None
    # An iPad calls itself a Mac, and no Mac has a touch screen.
    if _TABLET.search(agent) or (has_touch and "Macintosh" in agent):
        return Device.TABLET
    return Device.MOBILE if _MOBILE.search(agent) else Device.DESKTOP


def reader_hash(salt: bytes, identity: bytes) -> int:
    return int.from_bytes(blake2b(identity, key=salt, digest_size=8).digest(), signed=True)
