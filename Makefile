PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# mypy and import-linter do not follow package_dir, so they read a tree of links in the installed shape.
SHAPE := build/shape

.PHONY: install demo test lint bench gpu-check

install: $(INSTALLED)
	$(BIN)/rlc fetch parser

$(INSTALLED): setup.cfg constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -c 'import pip' 2>/dev/null || $(BIN)/python -m ensurepip --default-pip >/dev/null
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

demo: install
	$(BIN)/python -m rl_compress.cli.demo $(if $(DATA),"$(DATA)")

test: install
	$(BIN)/pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(SHAPE) && mkdir -p $(SHAPE)
	cp -rs "$(CURDIR)/rl_compress" $(SHAPE)/
	cp -rs $(foreach package,lm envs policies configs,"$(CURDIR)/$(package)") $(SHAPE)/rl_compress/
	cd $(SHAPE) && ../../$(BIN)/mypy --config-file ../../setup.cfg --cache-dir ../../.mypy_cache -p rl_compress
	cd $(SHAPE) && ../../$(BIN)/lint-imports --config ../../setup.cfg --no-cache

bench: install
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[bench]'
	$(BIN)/python benchmarks/speed.py $(if $(DATA),--data "$(DATA)") $(ARGS)

# No install step and no download: a GPU host often has its own torch, and no network.
gpu-check:
	$(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON)) benchmarks/gpu_check.py $(ARGS) $(CORPUS)
