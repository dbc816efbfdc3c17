#!/bin/sh
# Installs the CPU build of torch for the given Python. On Linux, pip's usual build brings
# gigabytes of CUDA that Shortmark never uses.
set -eu
python=$1
torch=$(grep '^torch==' constraints.txt)

install() {
    "$python" -m pip --disable-pip-version-check install --no-deps "$torch" "$@"
}

[ "$(uname)" = Linux ] || exit 0
# A copy that is installed, or in pip's find-links folder, saves the download.
install --no-index 2>/dev/null ||
    install --retries 1 --index-url https://download.pytorch.org/whl/cpu ||
    echo "PyTorch's CPU build is out of reach, so pip will take the much larger usual one." >&2
