FROM python:3.11-slim-bookworm

# Agents see this image's programs. HQ fetches toolchains itself; add any other program here.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
        chromium fonts-dejavu-core fonts-liberation fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

# Most MCP servers start with `npx` or `uvx`.
COPY --from=node:22-bookworm-slim /usr/local/bin/node /usr/local/bin/
COPY --from=node:22-bookworm-slim /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx \
    && pip install --no-cache-dir uv

COPY . /src
RUN python -m venv /opt/hq \
    && /opt/hq/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && ln -s /opt/hq/bin/hq /usr/local/bin/hq \
    && rm -rf /src

RUN useradd --create-home --uid 1000 hq && install -d -o hq -m 700 /var/lib/hq /var/lib/hq/backups
USER hq
WORKDIR /home/hq
ENV HQ_HOME=/var/lib/hq

# Fetched now, so that a new worker starts with no download.
RUN /opt/hq/bin/python -c "from workers.base.programs import program; program('sandbox', 'bwrap'); program('ripgrep', 'rg'); program('postgres-18', 'pg_dump'); program('playwright', 'python'); program('documents', 'python')" \
    && rm -r ~/.cache/hq/downloads

CMD ["hq", "--help"]
