# Settings come from a file named .env beside this one. See docs/running.md.
name: hq

x-servers: &servers
  HQ_DATABASE_URL: postgresql://hq:${HQ_POSTGRES_PASSWORD:?set it in .env}@postgres/hq
  HQ_REDIS_URL: redis://:${HQ_REDIS_PASSWORD:?set it in .env}@redis

x-telegram: &telegram
  HQ_TELEGRAM_TOKEN: ${HQ_TELEGRAM_TOKEN:?set it in .env}
  HQ_TELEGRAM_API: ${HQ_TELEGRAM_API:-}
  HQ_TELEGRAM_FILES: ${HQ_TELEGRAM_FILES:-}
  HQ_OWNER_ID: ${HQ_OWNER_ID:-}
  HQ_PUBLIC_URL: ${HQ_PUBLIC_URL:-}

x-models: &models
  HQ_MODEL_API: ${HQ_MODEL_API:-}
  HQ_PRODUCER_MODEL: ${HQ_PRODUCER_MODEL:-}
  HQ_ROLE_MODEL: ${HQ_ROLE_MODEL:-}
  HQ_FALLBACK_MODEL: ${HQ_FALLBACK_MODEL:-}

# A key generated inside a container would be lost with it, so a password from .env stands in.
x-vault: &vault
  HQ_VAULT_KEY: ${HQ_VAULT_KEY:-${HQ_POSTGRES_PASSWORD:?set it in .env}}

x-proxy: &proxy
  HTTP_PROXY: ${HTTP_PROXY:-${http_proxy:-}}
  HTTPS_PROXY: ${HTTPS_PROXY:-${https_proxy:-}}
  NO_PROXY: ${NO_PROXY:-${no_proxy:-}}

x-build: &build {context: ., args: *proxy}

x-backups: &backups
  HQ_BACKUPS_KEPT: ${HQ_BACKUPS_KEPT:-}
  HQ_BACKUP_COMMAND: ${HQ_BACKUP_COMMAND:-}

# Settings whose names the owner chooses: HQ_PROVIDER_*, and HQ_SECRET_* and HQ_FORGE_TOKEN_*.
x-providers: &providers {path: .env.providers, required: false}
x-secrets: &secrets {path: .env.secrets, required: false}

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s
  start_interval: 3s

x-part: &part
  build: *build
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: >-
      postgres -c max_connections=300 -c jit=off -c log_min_error_statement=panic
      -c restart_after_crash=off
    environment:
      POSTGRES_USER: hq
      POSTGRES_PASSWORD: ${HQ_POSTGRES_PASSWORD:?set it in .env}
      # Under the locale C, case folding fails on Cyrillic.
      POSTGRES_INITDB_ARGS: -E UTF8 --locale=C.UTF-8
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      <<: *health
      # Over TCP, because the image's set-up first runs a passing server on the socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, hq]

  redis:
    image: valkey/valkey:9
    restart: unless-stopped
    user: valkey
    # The password goes in on standard input, and so stays out of the process list.
    command:
      - sh
      - -c
      - |
        exec valkey-server - <<END
        requirepass $$REDISCLI_AUTH
        save ""
        END
    environment:
      REDISCLI_AUTH: ${HQ_REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]

  migrate:
    build: *build
    command: [hq, migrate]
    cap_drop: [ALL]
    environment:
      <<: [*servers, *models, *backups, *proxy]
    volumes: [backups:/var/lib/hq/backups]
    depends_on:
      postgres: {condition: service_healthy}

  bot:
    <<: *part
    command: [hq, bot]
    environment:
      <<: [*servers, *telegram, *models, *vault, *proxy]
    healthcheck:
      <<: *health
      test: [CMD, hq, health, bot]

  dispatcher:
    <<: *part
    command: [hq, dispatcher]
    environment:
      <<: [*servers, *models, *proxy]
      HQ_BACKUPS_KEPT: ${HQ_BACKUPS_KEPT:-}
      HQ_MONITOR_URL: ${HQ_MONITOR_URL:-}
    # It hires on a provider only once that has its key.
    env_file: [*providers]
    healthcheck:
      <<: *health
      test: [CMD, hq, health, dispatcher]

  worker:
    <<: *part
    command: [hq, worker]
    environment:
      <<: [*servers, *telegram, *models, *backups, *vault, *proxy]
      HQ_MODEL_KEY: ${HQ_MODEL_KEY:-}
      HQ_WORKERS: ${HQ_WORKERS:-}
      HQ_SANDBOX_MEMORY: ${HQ_SANDBOX_MEMORY:-}
      HQ_SEARCH: ${HQ_SEARCH:-}
      HQ_SEARCH_API: ${HQ_SEARCH_API:-}
      HQ_SEARCH_KEY: ${HQ_SEARCH_KEY:-}
      HQ_TRANSCRIPTION_API: ${HQ_TRANSCRIPTION_API:-}
      HQ_TRANSCRIPTION_KEY: ${HQ_TRANSCRIPTION_KEY:-}
      HQ_TRANSCRIPTION_MODEL: ${HQ_TRANSCRIPTION_MODEL:-}
    env_file: [*providers, *secrets]
    depends_on:
      # It announces the version, and a worker refuses any other.
      dispatcher: {condition: service_healthy}
    # Docker's defaults forbid the namespaces and mounts that the agents' sandbox is made of.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # Each sandbox leaves orphans to be reaped, and the kernel lets root fork without end.
    init: true
    pids_limit: 8192
    # With no name, each replica gets a volume of its own. It holds only clones and caches.
    volumes: [/var/lib/hq, backups:/var/lib/hq/backups]
    healthcheck:
      <<: *health
      test: [CMD, hq, health, worker]

  dashboard:
    <<: *part
    command: [hq, dashboard, --host, 0.0.0.0]
    environment:
      # The bot's token checks Telegram's signatures, and the vault's key seals a typed secret.
      <<: [*servers, *telegram, *vault]
      HQ_DASHBOARD_PASSWORD: ${HQ_DASHBOARD_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${HQ_DASHBOARD_PORT:-9181}:9181"]
    healthcheck:
      <<: *health
      test: [CMD, hq, health, dashboard]

volumes:
  postgres:
  backups:
