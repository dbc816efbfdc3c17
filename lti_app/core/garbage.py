import gc


def collect_garbage_seldom() -> None:
    """Call once a process has loaded. Each full collection would walk all that it keeps."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
