"""`shortmark model`: all that a course's model pages do."""

import click

from lti_app.cli.models import jobs, settings, uploads, versions


@click.group(
    commands=[
        jobs.retrain,
        jobs.import_model,
        jobs.cancel,
        versions.list_versions,
        versions.report,
        versions.activate,
        versions.rollback,
        versions.export,
        uploads.upload,
        uploads.list_uploads,
        settings.settings,
    ]
)
def model() -> None:
    """Retrain a course's model, and choose its version.

    `shortmark admin courses` lists the courses' ids.
    """
