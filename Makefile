PYTHON ?= python3
VENV := .venv/.made-by-$(subst /,-,$(PYTHON))

.PHONY: demo test lint benchmark sanitize

demo: .venv/.core
	.venv/bin/python -m syclten setup
	.venv/bin/python -m syclten demo

test: .venv/.test
	.venv/bin/python -m syclten setup
	.venv/bin/python -m pytest --numprocesses=auto --maxprocesses=8

lint: .venv/.lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: .venv/.benchmarks
	.venv/bin/python -m syclten setup
	.venv/bin/python -m benchmarks

# Needs an NVIDIA GPU, the CUDA toolkit, and a PYTHON that has the test extra and a cuda one.
sanitize:
	for tool in memcheck racecheck; do \
	    compute-sanitizer --tool $$tool --error-exitcode 1 --target-processes application-only \
	        $(PYTHON) -m pytest -q -m sanitize -k cuda --unpooled || exit; \
	done

# Naming another PYTHON makes the environment anew.
$(VENV):
	@$(PYTHON) .ci/check_platform.py
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.core: pyproject.toml constraints.txt $(VENV)
	.venv/bin/python -m pip install --constraint constraints.txt --editable .
	@touch $@

# A marker file for each extra.
.venv/.%: pyproject.toml constraints.txt $(VENV)
	.venv/bin/python -m pip install --constraint constraints.txt --editable ".[$*]"
	@touch $@
