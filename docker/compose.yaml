# Copy example.env to .env, fill it in, then: docker compose up --detach --build
name: shortmark

x-shortmark: &shortmark
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    SHORTMARK_BASE_URL: https://${SHORTMARK_DOMAIN:?Set it in docker/.env}
    SHORTMARK_SECRET_KEY: ${SHORTMARK_SECRET_KEY:?Set it in docker/.env}
    SHORTMARK_DATABASE_URL: postgresql://shortmark:${POSTGRES_PASSWORD:?Set it in docker/.env}@postgres/shortmark
    SHORTMARK_BROKER_URL: redis://redis/0
    SHORTMARK_METRICS_TOKEN: ${SHORTMARK_METRICS_TOKEN:-}
    SHORTMARK_RETENTION_DAYS: ${SHORTMARK_RETENTION_DAYS:-}
    SHORTMARK_FRAME_ANCESTORS: ${SHORTMARK_FRAME_ANCESTORS:-}
    SHORTMARK_LOG_LEVEL: ${SHORTMARK_LOG_LEVEL:-}
    SHORTMARK_LLM_URL: ${SHORTMARK_LLM_URL:-}
    SHORTMARK_LLM_MODEL: ${SHORTMARK_LLM_MODEL:-}
    SHORTMARK_LLM_KEY: ${SHORTMARK_LLM_KEY:-}
    SHORTMARK_LLM_CONCURRENCY: ${SHORTMARK_LLM_CONCURRENCY:-}
    SHORTMARK_LLM_DAILY_LIMIT: ${SHORTMARK_LLM_DAILY_LIMIT:-}
    SHORTMARK_LLM_TIMEOUT: ${SHORTMARK_LLM_TIMEOUT:-}
  volumes:
    - encoders:/encoders
  depends_on: &ready
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-grader: &grader
  <<: *shortmark
  depends_on:
    <<: *ready
    prepare:
      condition: service_completed_successfully

x-checks: &checks
  interval: 60s
  timeout: 20s
  start_period: 60s

services:
  migrate:
    <<: *shortmark
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  prepare:
    <<: *shortmark
    command: [prepare]
    restart: "no"
    depends_on: {}

  web:
    <<: *shortmark
    command: [web, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

  grading:
    <<: *grader
    command: [worker, --queue, grading, --processes, "${GRADING_PROCESSES:-2}"]
    healthcheck:
      <<: *checks
      test: [CMD, shortmark, doctor, workers, --queue, grading]

  delivery:
    <<: *shortmark
    command: [worker, --queue, delivery]
    healthcheck:
      <<: *checks
      test: [CMD, shortmark, doctor, workers, --queue, delivery]

  training:
    <<: *grader
    command: [worker, --queue, training]
    healthcheck:
      <<: *checks
      test: [CMD, shortmark, doctor, workers, --queue, training]

  # This and the next start only with a profile: see docs/second-reader.md.
  opinions:
    <<: *shortmark
    profiles: [second-reader, llama]
    command: [worker, --queue, opinions]
    healthcheck:
      <<: *checks
      test: [CMD, shortmark, doctor, workers, --queue, opinions]

  llama:
    image: ghcr.io/ggml-org/llama.cpp:server
    profiles: [llama]
    restart: unless-stopped
    command: [--model, /model.gguf, --host, 0.0.0.0, --port, "8080", --ctx-size, "32768", --parallel, "4"]
    volumes:
      - ${LLAMA_MODEL_FILE:-./model.gguf}:/model.gguf:ro
    healthcheck:
      <<: *checks
      test: [CMD, curl, --fail, http://127.0.0.1:8080/health]

  scheduler:
    <<: *shortmark
    command: [scheduler]
    healthcheck:
      <<: *checks
      test: [CMD, shortmark, doctor, broker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shortmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in docker/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shortmark]
      interval: 5s
      retries: 12

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  tls:
    image: caddy:2
    restart: unless-stopped
    environment:
      SHORTMARK_DOMAIN: ${SHORTMARK_DOMAIN:?Set it in docker/.env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      web:
        condition: service_healthy

volumes:
  certificates:
  database:
  encoders:
