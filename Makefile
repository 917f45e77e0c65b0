PYTHON ?= python3
BIN := .venv/bin
# The directory of real data, for `make long` and `make benchmarks`. See docs/results.md.
DATA ?= $(TOPICTRAIL_TEST_DATA)

.PHONY: run test pytest lint chromium debian-packages long benchmarks weights

run: .venv/installed
	$(BIN)/topictrail serve $(OPTIONS)

test:
	$(MAKE) --jobs 2 lint pytest

pytest: chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

chromium: .venv/installed-dev debian-packages
	@command -v chromium || command -v chromium-browser || $(BIN)/playwright install chromium

# The tests start Virtuoso (DBpedia's engine) and PostgreSQL themselves, and compile exports with LaTeX.
# Without one of these, its tests are skipped, except in CI.
MISSING = $(if $(shell command -v chromium || command -v chromium-browser),,chromium fonts-inter) \
	$(if $(shell command -v virtuoso-t),,virtuoso-opensource-7-bin) \
	$(if $(shell command -v pg_ctl)$(wildcard /usr/lib/postgresql/*/bin/pg_ctl),,postgresql) \
	$(if $(shell kpsewhich luaotfload.sty 2>/dev/null),,texlive-latex-base texlive-luatex fonts-dejavu-core fonts-droid-fallback)

debian-packages:
	@if [ -n "$(strip $(MISSING))" ] && [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(MISSING); fi

weights: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m recommender.pretraining $(DATA)

long: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/results.py $(DATA)
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.negative_feedback $(DATA)
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.kgin_comparison $(DATA)

benchmarks: .venv/installed-dev chromium
	$(BIN)/python -m benchmarks.speed $(DATA)
	$(BIN)/python -m benchmarks.panning $(DATA)
	$(BIN)/python -m benchmarks.learning_time $(DATA)
	$(BIN)/python -m benchmarks.reactodia $(DATA)
	$(BIN)/python -m benchmarks.readers extract $(DATA)/wikidata.nt.gz

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
