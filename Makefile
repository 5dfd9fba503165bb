# `make run`, `make quick` and `make test` each set up .venv/ first. ROUTE=pip or ROUTE=conda overrides the choice.
CORES ?= 8
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run quick test lint check-manual setup

run: setup
	snakemake --cores $(CORES)

quick: setup
	snakemake --cores $(CORES) --config quick=true

test: setup
	OMP_WAIT_POLICY=passive pytest --numprocesses auto --dist loadfile

lint: setup
	ruff check
	ruff format --check
	mypy
	lint-imports --no-cache
	snakefmt --check Snakefile workflow
	git ls-files '*.c' '*.cc' '*.cpp' '*.h' '*.hpp' | xargs clang-format --dry-run --Werror

check-manual: run
	python tools/check_manual.py

setup: .venv/installed
	@:

.venv/installed: requirements.txt pyproject.toml environment.yml
	ROUTE='$(ROUTE)' sh tools/setup.sh
	touch $@
