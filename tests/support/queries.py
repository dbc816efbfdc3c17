from contextlib import contextmanager

from sqlalchemy import event


@contextmanager
def statements(site):
    """Yields a list of what is sent to the database meanwhile, by any thread."""
    engine, sent = site.database.kw["bind"], []

    def note(_connection, _cursor, statement, *_):
        sent.append(statement)

    event.listen(engine, "before_cursor_execute", note)
    try:
        yield sent
    finally:
        event.remove(engine, "before_cursor_execute", note)


@contextmanager
def before_the_lock(site, act):
    """Do something once, just as a worker that has its results asks for the quiz's lock."""
    engine, waiting = site.database.kw["bind"], [act]

    def interrupt(_connection, _cursor, statement, *_):
        if waiting and statement.startswith("UPDATE quizzes"):
            waiting.pop()()

    event.listen(engine, "before_cursor_execute", interrupt)
    try:
        yield
    finally:
        event.remove(engine, "before_cursor_execute", interrupt)
    assert not waiting
