"""Beacons of the worked examples' page, and ways to have them counted."""

import json
import secrets
import time
from itertools import chain

from app.base.database import transaction
from app.collect.beacon import parse_beacon
from app.collect.inbox import deliver, inbox_row
from app.collect.readers import Device
from app.pageviews.worker import drain

BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36"
)

BOUNCE = [(0, 4)]
SHALLOW = [(0, 7), (600, 7)]
DEEP = [(0, 6), (600, 6), (1200, 6), (1800, 2)]


def beacon(stops=DEEP, *, path="/a1", paragraph_count=10, **fields):
    """An ended view with stops of (y, seconds), 600 px high, over paragraphs of 300 px."""
    return {
        "v": 1,
        "view": secrets.token_hex(16),
        "seq": 1,
        "site": "news.example",
        "url": f"https://news.example{path}",
        "kind": "article",
        "title": f"The story at {path}",
        "end": 1,
        "stops": list(chain(*((y, 600, round(seconds * 1000), 0) for y, seconds in stops))),
        "paragraphs": list(chain(*((200 + 300 * i, 300, 250) for i in range(paragraph_count)))),
        "hashes": "".join(f"{i + 1:08x}" for i in range(paragraph_count)),
        "header": [0, 200],
        "body": [200, 300 * paragraph_count],
        "comments": [200 + 300 * paragraph_count, 1000],
    } | fields


def receive(site, *beacons, at=None, reader=1, device=Device.DESKTOP, country=None):
    """Put beacons in the inbox, as if a collector had taken them at the datetime `at`."""
    rows = []
    for fields in beacons:
        body = json.dumps(fields).encode()
        moment = at.timestamp() if at else time.time()
        rows.append(inbox_row(site.id, parse_beacon(body), body, moment, reader, device, country))
    with transaction() as conn:
        deliver(conn, rows)


def count(site, *beacons, **arrival):
    """`receive` them, and let the worker count them."""
    receive(site, *beacons, **arrival)
    drain()
