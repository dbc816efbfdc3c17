import gc


def collect_garbage_seldom() -> None:
    """Call once a process has loaded. Each full collection would walk all that it keeps."""
    gc.collect()
    gc.freeze()
    # Seldom for young objects, but old ones' turn comes soon, or a long export would pile them up.
    gc.set_threshold(10_000, 2, 2)
