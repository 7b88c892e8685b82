# Each target first does whatever set-up is missing, in .venv.

SUPPORTED := import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))
PYTHON ?= $(shell for name in python3 python3.12 python3.11 python3.10; do \
	$$name -c '$(SUPPORTED)' 2>/dev/null && echo $$name && exit; done; echo python3)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --use-pep517 --constraint constraints.txt
# In the order of their names, the short unit tests come last, and keep every worker busy.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

TEXT ?= data/wikipedia
ATIS ?= data/atis

.PHONY: demo test check lint bench wheels install

demo: install
	$(BIN)/wlm demo --out runs/demo --overwrite

test: $(VENV)/.dev
	$(PYTEST)

check: lint
	$(PYTEST) -m 'not slow'

# mypy and import-linter get the tree as it is installed, with preprocess inside the package.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf build/lint && mkdir -p build/lint && cp -R fairseq_wlm benchmarks pyproject.toml build/lint
	@cp -R preprocess build/lint/fairseq_wlm
	cd build/lint && "$(abspath $(BIN))/mypy" --cache-dir ../../.mypy_cache fairseq_wlm benchmarks
	cd build/lint && "$(abspath $(BIN))/lint-imports" --no-cache

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks --text "$(TEXT)" --atis "$(ATIS)" --out runs/bench \
		$(if $(DATA),--data "$(DATA)") $(if $(RASA),--rasa "$(RASA)")

# By way of an sdist, so that no stale file in build/ gets into the toolkit's wheel.
wheels: $(VENV)/.dev
	$(BIN)/python -m build --outdir dist
	$(BIN)/python -m fairseq_wlm.conversion.runtime_wheel dist

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml setup.py constraints.txt fairseq_wlm/version.py \
		fairseq_wlm/training/repairs/fairseq_wlm.pth
	@$(PYTHON) -c '$(SUPPORTED)' 2>/dev/null || { echo "Install Python 3.10, 3.11 or 3.12" \
		"(and name it, as in make PYTHON=python3.11): fairseq runs on no other." >&2; exit 1; }
	@command -v $(firstword $(CXX)) >/dev/null || { echo "Install a C++ compiler (apt install g++," \
		"or xcode-select --install on macOS): fairseq is built from source." >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip, sysconfig; open(sysconfig.get_path("include") + "/Python.h")' \
		2>/dev/null || { echo "Install Python's headers and venv module (apt install python3-dev" \
		"python3-venv): fairseq is built from source." >&2; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) pip
	@echo "Installing torch and building fairseq, which takes a few minutes the first time."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) --editable '.[cmrc,dev,speech]'
	@touch $@
