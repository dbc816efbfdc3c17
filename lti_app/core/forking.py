"""What a process must do before it forks, or as soon as it has."""

import os
import urllib.request


def avoid_system_proxies() -> None:
    """On macOS, asking the system for its proxies can crash a forked process.

    urllib, and so requests, asks only when no proxy variable is set. Those that are set still hold.
    """
    asks_the_system = urllib.request.getproxies is not urllib.request.getproxies_environment
    if asks_the_system and not urllib.request.getproxies_environment():
        os.environ["no_proxy"] = "*"
