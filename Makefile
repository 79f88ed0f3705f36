# Each target does its own set-up in .venv, and needs only Python 3.11 or later, Rust and make.

PYTHON ?= python3
VENV := .venv
UV := $(VENV)/bin/uv
SYNC := $(UV) sync --frozen --inexact --no-install-project --no-default-groups
RUST := Cargo.toml Cargo.lock $(shell find rust/src)
NATIVE := python/depboot/_native.abi3.so

export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export VIRTUAL_ENV := $(CURDIR)/$(VENV)
export UV_PROJECT_ENVIRONMENT := $(VIRTUAL_ENV)
export UV_PYTHON := $(VIRTUAL_ENV)/bin/python
export PYO3_PYTHON := $(UV_PYTHON)

.PHONY: build demo test test-pretrained lint lock check-release clean
.NOTPARALLEL:

build: $(NATIVE)

demo: build
	$(VENV)/bin/depboot demo -o demo-run --overwrite

test: build $(VENV)/has-dev
	cargo test --locked
	$(VENV)/bin/pytest

test-pretrained: build $(VENV)/has-pretrained
	$(VENV)/bin/pytest -m pretrained

lint: $(VENV)/has-dev
	$(UV) lock --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	PYTHONPATH=python $(VENV)/bin/lint-imports --no-cache
	$(VENV)/bin/python .ci/rust-layers.py
	cargo fmt --version && cargo clippy --version || rustup component add rustfmt clippy
	cargo fmt --check
	cargo clippy --locked --all-targets --features python -- -D warnings

# After a change to the dependencies in pyproject.toml.
lock: $(UV)
	$(UV) lock

check-release: $(VENV)/has-base
	bash .ci/check-release

clean:
	rm -rf $(VENV) target dist $(NATIVE)

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"depboot needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet uv==0.14.0

$(VENV)/has-base: $(UV) pyproject.toml uv.lock
	$(SYNC) --group build --extra demo
	touch $@

$(VENV)/has-dev: $(VENV)/has-base
	$(SYNC) --group dev --extra distributed --extra documents --extra serve --extra spacy
	touch $@

$(VENV)/has-pretrained: $(VENV)/has-dev
	$(SYNC) --extra pretrained
	touch $@

# An editable install: changes to the Python source need no rebuild.
$(NATIVE): $(VENV)/has-base $(RUST)
	@echo "Compiling the Rust core, which takes a few minutes the first time."
	$(UV) pip install --no-deps --no-build-isolation --reinstall-package depboot --editable .
	touch -c $@
