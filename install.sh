#!/bin/sh
# Installs the locked versions into .venv. `make` calls this.
set -eu
cd "$(dirname "$0")"
PYTHON=${PYTHON:-python3}

if ! "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "citewell needs Python 3.11 or newer. Name one: make PYTHON=python3.12 run" >&2
    exit 1
fi
[ -x .venv/bin/pip ] || "$PYTHON" -m venv .venv
install() { .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"; }

echo "Installing citewell into .venv (about 2 GB, once)." >&2
install 'uv==0.13.15'
torch=$(grep -m 1 '^torch==' requirements.lock | cut -d ' ' -f 1)
if [ "$(uname -s)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then
    # PyPI's Linux build brings gigabytes of CUDA. Try pip's own sources, then PyTorch's CPU index.
    install --no-deps --no-compile "$torch+cpu" 2>/dev/null ||
        install --no-deps --no-compile "$torch+cpu" --index-url https://download.pytorch.org/whl/cpu
else
    .venv/bin/uv pip install --quiet --python .venv/bin/python "$torch"
fi
.venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps -r requirements.lock -e .
# uv compiles nothing, and where Python may not save bytecode every start would take seconds longer.
PYTHONDONTWRITEBYTECODE='' .venv/bin/python -c '
import rag.privacy
rag.privacy.disable_telemetry()
import chromadb.api.rust, onnxruntime, rapidfuzz, sentence_transformers, tokenizers
import rag.answering.chain, ui.server'
.venv/bin/python -m compileall -q citewell rag ui
