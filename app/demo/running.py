"""Sets the demo up in a database of its own, and serves it."""

import atexit
import os
import shutil
import signal
import tempfile
import threading
from pathlib import Path
from random import Random

from app.accounts.sessions import start_session
from app.accounts.sites import add_site
from app.accounts.users import add_user
from app.base.database import transaction
from app.base.errors import BadInput
from app.base.settings import settings
from app.base.startup import start
from app.demo.doorway import LOCAL_HOSTS, Doorway
from app.demo.history import simulate_past, train_models
from app.demo.live import keep_reading
from app.demo.news_site import news_site
from app.demo.newsroom import publish_file, publish_generated
from app.server.serving import listen, serve

DOMAIN = "gazette.example"
VIEWS = 40_000


def run_demo(port: int, articles: Path | None) -> None:
    if articles and not articles.is_file():
        raise BadInput(f"--articles: there is no file {articles}.")
    listener = listen("127.0.0.1", port)
    base = f"http://localhost:{listener.getsockname()[1]}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or the folder would stay.
    _use_scratch_installation()
    print("Setting up the demo in a temporary database. This takes under a minute.", flush=True)
    start()
    random = Random(0)
    with transaction() as conn:
        site = add_site(conn, DOMAIN, LOCAL_HOSTS)
        session = start_session(conn, add_user(conn, f"demo@{DOMAIN}", is_owner=True))
        if articles:
            stories = publish_file(conn, site, random, base, articles)
        else:
            stories = publish_generated(conn, site, random, base)
    simulate_past(site, random, stories, VIEWS)
    train_models(site)

    stop = threading.Event()
    threading.Thread(target=keep_reading, args=[site, stories, stop], daemon=True).start()
    news = news_site(site, stories)
    addresses = f"Dashboard: {base}/ui\nNews site: {base}/news/\nCtrl-C stops and deletes the demo."
    try:
        serve(
            listener,
            wrap=lambda application: Doorway(application, news, session),
            on_ready=lambda _: print(addresses, flush=True),
        )
    finally:
        stop.set()


def _use_scratch_installation() -> None:
    """For this process and its children, whatever real one the environment points at."""
    folder = tempfile.mkdtemp(prefix="readgauge-demo-")
    # Registered before the database's own exit handler, so it runs after that.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name in list(os.environ):
        if name.upper().startswith(("READGAUGE_", "DATABASE_URL")):
            del os.environ[name]
    os.environ.update(READGAUGE_DATA_DIR=folder, READGAUGE_FETCH_ARTICLES="false")
    settings.cache_clear()
