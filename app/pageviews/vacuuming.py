"""Vacuums the queue tables, which would be mostly dead by the time autovacuum comes."""

import threading

import psycopg

from app.base.database import connect
from app.base.logs import log

VACUUM_SECONDS = 10
PATIENCE_SECONDS = 200


def keep_vacuuming(stop: threading.Event, has_worked: threading.Event) -> None:
    while not stop.wait(VACUUM_SECONDS):
        if has_worked.is_set():
            has_worked.clear()
            try:
                with connect(autocommit=True, patience=PATIENCE_SECONDS) as conn:
                    conn.execute("VACUUM (SKIP_LOCKED) inbox, open_views")
            except psycopg.Error as error:
                log.warning("Vacuuming the inbox failed", cause=str(error))
