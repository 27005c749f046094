# Built from the repository's root: docker build --file deploy/Dockerfile --tag photoplay .

FROM caddy:2.11 AS proxy
ENV XDG_DATA_HOME=/certificates XDG_CONFIG_HOME=/tmp
RUN mkdir -m 700 /certificates && chown 10002:10002 /certificates
COPY deploy/Caddyfile /etc/caddy/Caddyfile
USER 10002:10002

# Debian 13's SQLite, 3.46.1, can corrupt a database in WAL mode. conda-forge's library needs only glibc.
FROM mambaorg/micromamba:2 AS sqlite
RUN micromamba create --yes --prefix /tmp/sqlite --override-channels --channel conda-forge libsqlite=3.54.1 \
    && cp --dereference /tmp/sqlite/lib/libsqlite3.so.0 /tmp/libsqlite3.so.0

FROM python:3.14-slim-trixie AS base
COPY --from=sqlite --chown=0:0 /tmp/libsqlite3.so.0 /opt/sqlite/libsqlite3.so.0
ENV LD_LIBRARY_PATH=/opt/sqlite

FROM base AS build
WORKDIR /source
COPY constraints.txt pyproject.toml README.md ./
COPY analysis analysis
COPY connectors connectors
COPY service service
COPY storage storage
RUN python -m venv /opt/photoplay \
    && /opt/photoplay/bin/pip install --no-cache-dir --constraint constraints.txt \
        --only-binary :all: --no-binary face_recognition_models '.[workers]'

FROM base AS photoplay
RUN groupadd --gid 10001 photoplay \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home photoplay \
    && install --directory --mode 700 --owner photoplay --group photoplay /data
COPY --from=build /opt/photoplay /opt/photoplay
ENV PATH=/opt/photoplay/bin:$PATH PHOTOPLAY_HOME=/data/home PHOTOPLAY_MODELS=/data/models
USER 10001:10001
# The build fails unless Python loads an SQLite that has FTS5 and the fix.
RUN python -c "import sys, photoplay.storage.library.engine as e; e.require_search(); sys.exit(e.get_wal_problem())"
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The first start downloads the models before it answers.
HEALTHCHECK --start-period=10m --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["photoplay", "serve", "--host", "0.0.0.0"]
