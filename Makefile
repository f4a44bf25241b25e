# `make run` and `make test` set everything up in .venv first.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint setup lock

run: $(READY)
	$(BIN)/citewell serve $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(READY)

$(READY): pyproject.toml requirements.lock install.sh
	PYTHON="$(PYTHON)" sh install.sh
	touch $@

# PyTorch's GPU libraries are left out of the lock: install.sh adds them where there is a GPU.
lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml -o requirements.lock
	grep -Ev '^(nvidia-|cuda-|triton=)' requirements.lock > .venv/lock && mv .venv/lock requirements.lock
