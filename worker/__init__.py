"""The Celery application. Not public API."""
