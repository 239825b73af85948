# `docker compose up`, then open the one-time link that `web` prints.
# Settings come from the environment or from a file named .env beside this one.

x-readgauge: &readgauge
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgresql://readgauge@/readgauge?host=/var/run/postgresql
    READGAUGE_PUBLIC_URL: ${READGAUGE_PUBLIC_URL:-}
    READGAUGE_TRUSTED_PROXIES: ${READGAUGE_TRUSTED_PROXIES:-}
    READGAUGE_COUNTRY_HEADER: ${READGAUGE_COUNTRY_HEADER:-}
    READGAUGE_COLLECT_RATE_LIMIT: ${READGAUGE_COLLECT_RATE_LIMIT:-}
    READGAUGE_FETCH_ARTICLES: ${READGAUGE_FETCH_ARTICLES:-}
    READGAUGE_FETCH_PRIVATE: ${READGAUGE_FETCH_PRIVATE:-}
    READGAUGE_DASK_SCHEDULER: ${READGAUGE_DASK_SCHEDULER:-}
    READGAUGE_METRICS_TOKEN: ${READGAUGE_METRICS_TOKEN:-}
    READGAUGE_LOG_FORMAT: ${READGAUGE_LOG_FORMAT:-}
  volumes:
    - socket:/var/run/postgresql
  depends_on:
    db:
      condition: service_healthy

services:
  # It has no network: the only way in is the socket, in a volume that these services share.
  db:
    image: postgres:17-bookworm
    user: postgres
    restart: unless-stopped
    stop_grace_period: 60s
    network_mode: none
    shm_size: 256m
    environment:
      POSTGRES_USER: readgauge
      POSTGRES_DB: readgauge
      POSTGRES_INITDB_ARGS: --data-checksums
    # The image insists on a password. This one is random, and nobody keeps it.
    command:
      - sh
      - -c
      - >-
        POSTGRES_PASSWORD=$$(head -c 24 /dev/urandom | base64) exec docker-entrypoint.sh postgres
        -c listen_addresses= -c shared_buffers=256MB -c max_wal_size=4GB -c jit=off
        -c log_min_error_statement=panic -c log_error_verbosity=terse
    volumes:
      - database:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      # While the image creates the database, a passing server answers on the same socket.
      test: ["CMD-SHELL", "grep -qx postgres /proc/1/comm && pg_isready -U readgauge"]
      interval: 3s
      retries: 100

  web:
    <<: *readgauge
    command: ["readgauge", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-worker"]
    ports:
      # For a proxy with TLS on this host. Write "8000:8000" to answer the whole network.
      - "127.0.0.1:8000:8000"
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz?ready')
      interval: 10s
      timeout: 8s
      start_period: 60s

  worker:
    <<: *readgauge
    command: ["readgauge", "worker"]
    healthcheck:
      test: ["CMD", "readgauge", "worker", "--check"]
      interval: 30s
      timeout: 10s
      start_period: 60s

volumes:
  database:
  socket:
