"""Serve the practice LMS on loopback."""

import argparse
import logging
import signal
import sys

from werkzeug.serving import make_server

from lti_app.practice.app import MANNERS, create_app


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lti_app.practice", description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--manner", choices=list(MANNERS), default="canvas")
    parser.add_argument("--base-url", help="its address (default: http://localhost:PORT)")
    options = parser.parse_args()
    if not 0 < options.port < 65536:
        parser.error(f"the port must be from 1 to 65535, not {options.port}")
    base_url = options.base_url or f"http://localhost:{options.port}"
    try:
        app = create_app(base_url, options.manner)
    except ValueError as error:
        parser.error(str(error))

    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    with make_server("127.0.0.1", options.port, app, threaded=True) as server:
        print(f"Practice LMS ({options.manner} manner): {base_url}", file=sys.stderr)
        server.serve_forever()


if __name__ == "__main__":
    main()
