import socket
from dataclasses import replace

from lti_app.core.settings import Settings
from lti_app.db.database import open_database
from lti_app.db.queue import Queue, create_celery, send_wake_up, wake
from tests.support.site import wait_until


def test_wake_ups_do_not_pile_up_while_no_worker_takes_them(environment):
    celery = create_celery(Settings.from_environment(environment))
    with celery, celery.connection_for_write() as broker:
        broker.default_channel.queue_purge("training")
        for _ in range(5):
            send_wake_up(celery, Queue.TRAINING)
        assert broker.default_channel.queue_declare("training").message_count == 1


def test_a_commit_does_not_wait_for_a_broker_that_never_replies(environment, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        database = open_database(replace(Settings.from_environment(environment), broker_url=url))
        with database.begin() as session:
            wake(session, Queue.GRADING)
        # Had the commit waited, it would have given up by now.
        assert "Could not wake" not in caplog.text
        silent.settimeout(60)
        silent.accept()[0].close()
    wait_until(lambda: "Could not wake the grading worker" in caplog.text, "it gives up")
    database.kw["bind"].dispose()
