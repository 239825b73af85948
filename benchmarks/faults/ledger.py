"""Readers who resend, and the record of what they were promised."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from random import Random

from benchmarks.load.traffic import Request

# Not all: a beacon that is never sent again must count or not, but never in part.
RESENT_IF_REFUSED = 0.7
RESENT_IF_ACKNOWLEDGED = 0.05


class Ledger:
    def __init__(self, fresh: Iterator[Request], seed: int) -> None:
        self.sent: dict[str, dict[int, Request]] = defaultdict(dict)
        self.acknowledged: dict[str, int] = {}
        """Each view's highest `seq` that got a 204."""
        self.statuses: Counter[int] = Counter()
        self._fresh, self._random = fresh, Random(seed)
        self._again: deque[Request] = deque()

    def __iter__(self) -> "Ledger":
        return self

    def __next__(self) -> Request:
        # By turns with fresh ones, so that repeats come late and out of order.
        if self._again and self._random.random() < 0.5:
            return self._again.popleft()
        request = next(self._fresh)
        self.sent[request.view.decode()][request.seq] = request
        return request

    def on_reply(self, request: Request, status: int) -> None:
        self.statuses[status] += 1
        if status == 204:
            view = request.view.decode()
            self.acknowledged[view] = max(request.seq, self.acknowledged.get(view, 0))
        share = RESENT_IF_ACKNOWLEDGED if status == 204 else RESENT_IF_REFUSED
        if self._random.random() < share:
            self._again.append(request)
