FROM python:3.13-bookworm AS build
RUN python -m venv /opt/readgauge
WORKDIR /source
COPY . .
RUN /opt/readgauge/bin/pip install --no-cache-dir --constraint requirements.lock ".[cluster]"

FROM python:3.13-slim-bookworm
# LightGBM needs OpenMP. Debian keeps only a package's newest version, so a pin would break.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-log-init --create-home --home-dir /var/lib/readgauge readgauge
COPY --from=build /opt/readgauge /opt/readgauge
ENV PATH=/opt/readgauge/bin:$PATH READGAUGE_DATA_DIR=/var/lib/readgauge
USER 10001
WORKDIR /var/lib/readgauge
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz?ready')"]
CMD ["readgauge", "serve", "--host", "0.0.0.0"]
