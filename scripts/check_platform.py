"""Stops `make` before it installs anything on a machine for which ONNX Runtime has no build."""

import platform
import sys

SUPPORTED = (
    "Shortmark needs Linux with glibc 2.28 or later on x86-64 or 64-bit Arm, "
    "or macOS 14 or later on Apple silicon. On Windows, use WSL 2."
)


def is_supported(system: str, machine: str, glibc: str, macos: str) -> bool:
    if system == "Linux":
        return machine in ("x86_64", "aarch64") and _numbers(glibc) >= [2, 28]
    return system == "Darwin" and machine == "arm64" and _numbers(macos) >= [14]


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]


if __name__ == "__main__":
    library, version = platform.libc_ver()
    glibc = version if library == "glibc" else ""
    if not is_supported(platform.system(), platform.machine(), glibc, platform.mac_ver()[0]):
        sys.exit(f"{SUPPORTED} This is {platform.platform()}.")
