# Build from the repository's root: docker build -f docker/Dockerfile .
# Grading runs on ONNX Runtime's CPU build, so the image needs no torch at all.

FROM python:3.12-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/shortmark \
    && /opt/shortmark/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim-trixie
# For `shortmark backup` and `shortmark restore`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home shortmark \
    && install --directory --owner shortmark /data /encoders
COPY --from=build /opt/shortmark /opt/shortmark
ENV PATH=/opt/shortmark/bin:$PATH \
    SHORTMARK_PRODUCTION=1 \
    SHORTMARK_HOME=/data \
    SHORTMARK_CACHE=/encoders \
    HF_HOME=/encoders/hub
USER shortmark
EXPOSE 8000
ENTRYPOINT ["shortmark"]
CMD ["web", "--host", "0.0.0.0"]
