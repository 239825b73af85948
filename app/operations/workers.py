"""Keeps the workers away from beacons and views for the length of a transaction."""

from app.base.database import Connection, Lock, lock
from app.collect.inbox import SHARDS


def pause_counting(conn: Connection) -> None:
    for shard in range(SHARDS):
        lock(conn, Lock.INBOX_SHARD, shard)
