# Each target sets up .venv/ first. ROUTE=pip or ROUTE=conda overrides the choice.
CORES ?= 8
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Some containers set this, and every job and command would then compile the package's Python again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST = OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 pytest --numprocesses auto --dist loadfile

.PHONY: run quick test test-all lint check-manual setup

run: setup
	snakemake --cores $(CORES)

quick: setup
	snakemake --cores $(CORES) --config quick=true

test: setup
	$(PYTEST) -m 'not slow'

test-all: setup
	$(PYTEST)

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
