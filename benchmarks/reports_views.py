"""The rows and the article sums that go with simulated facts."""

from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from app.accounts.sites import Site
from app.articles.versions import SeenText, register_versions
from app.base.database import Connection, transaction
from app.demo.scrolling import Story
from app.pageviews.partitions import ensure_partitions
from app.reports.facts import SEGMENT_MARK, Standing
from benchmarks.reports_site import Readings
from models_core.reading import Traces, measure
from models_core.reading.totals import PARTS, Totals, packed_totals

AS_IN_FACTS = """day reader kind device source referrer_host campaign country level finished
                 dwell_ms engaged_ms header_ms body_ms comments_ms"""
UNUSED = "seq letters paywall_declared"


class ViewWriter:
    def __init__(self, site: Site, readings: Readings, watched: dict[int, Story]) -> None:
        self.site, self.readings = site, readings
        self.hex_traces = pa.array([f"\\x{trace.hex()}" for trace in readings.traces])
        seen = [SeenText(key, bytes.fromhex(s.hashes), s.letters) for key, s in watched.items()]
        with transaction() as conn:
            self.versions = dict(zip(watched, register_versions(conn, seen), strict=True))

    def add_sums(self, conn: Connection, day: date, facts: dict[str, Any], reading: Any) -> None:
        for key, version in self.versions.items():
            is_counted = (facts["article"] == key) & (facts["standing"] == Standing.OPEN)
            numbers, repeats = np.unique(reading[is_counted], return_counts=True)
            traces = Traces.unpack(self.readings.traces[number] for number in numbers)
            packed = packed_totals(traces, measure(traces, self.site.thresholds), repeats.tolist())
            conn.execute(
                """INSERT INTO article_sums
                       (article_id, day, version_id, site_id, paywalled, totals)
                   VALUES (%s, %s, %s, %s, false, %s)""",
                [key, day, version, self.site.id, Totals.unpack(packed).pack()],
            )

    def add_rows(self, conn: Connection, day: date, facts: dict[str, Any], reading: Any) -> None:
        count, articles = len(reading), facts["article"]
        ids = np.random.default_rng(day.toordinal()).integers(2**32, size=(count, 4))
        ids[:, 0] = facts["id_prefix"]
        versions = sum((articles == key) * version for key, version in self.versions.items())
        listed = pc.replace_substring(pc.utf8_trim(facts["segments"], SEGMENT_MARK), "\0", ",")
        table = pa.table(
            {
                **{name: facts[name] for name in AS_IN_FACTS.split()},
                **{name: np.zeros(count, int) for name in UNUSED.split()},
                **{name: column[reading] for name, column in self.readings.behaviours.items()},
                "id": np.frombuffer(ids.astype(">u4").tobytes().hex().encode(), "S32"),
                "site_id": np.full(count, self.site.id),
                "thresholds_id": np.full(count, self.site.thresholds_id),
                "started_at": (started := pa.array(facts["started_ms"], pa.timestamp("ms", "UTC"))),
                "written_at": started,
                "article_id": pa.array(articles, mask=articles == 0),
                "version_id": pa.array(versions, mask=versions == 0),
                "paywalled": facts["standing"] == Standing.PAYWALLED,
                "read_share": facts["read_share"] / PARTS,
                "reading_ratio": facts["reading_ratio"] / PARTS,
                "segments": pc.binary_join_element_wise("{", listed, "}", ""),
                "trace": self.hex_traces.take(reading),
            }
        )
        file = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table, file)
        ensure_partitions(conn, [day])
        columns = ", ".join(table.column_names)
        with conn.cursor().copy(f"COPY views ({columns}) FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(memoryview(file.getvalue()))
