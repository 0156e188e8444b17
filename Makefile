PYTHON ?= python3
VENV := .venv/.made-by-$(subst /,-,$(PYTHON))
PYTEST := -m pytest --numprocesses=auto --maxprocesses=8

CONDA := micromamba create --quiet --yes --channel conda-forge
PIP := -m pip install --constraint constraints.txt
ARM_PYTHON := 3.14
QUICK_TESTS ?= tests/test_smoke.py tests/language

.PHONY: demo test test-all test-light test-arm lint docs benchmark sanitize

demo: .venv/.core
	.venv/bin/python -m syclten setup
	.venv/bin/python -m syclten demo

test: .venv/.test
	.venv/bin/python -m syclten setup
	.venv/bin/python $(PYTEST) -m "not wide"

test-all: test
	.venv/bin/python $(PYTEST) -m wide

# Needs micromamba.
test-light: .venv-light/.made
	.venv-light/bin/python $(PYTEST) -m "not wide"

# Needs micromamba, and Debian's qemu-user-static and libc6-arm64-cross.
test-arm: .venv-arm/.made
	.venv-arm/guest/bin/emulated-python -m pytest $(QUICK_TESTS)

lint: .venv/.lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/.docs
	.venv/bin/python -W error -m pdoc syclten --docformat numpy --output-directory build/reference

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
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.core: pyproject.toml constraints.txt $(VENV)
	.venv/bin/python $(PIP) --editable .
	@touch $@

# A marker file for each extra.
.venv/.%: pyproject.toml constraints.txt $(VENV)
	.venv/bin/python $(PIP) --editable ".[$*]"
	@touch $@

# The newest Python that numba supports, which gets no package of Intel's.
.venv-light/.made: pyproject.toml constraints.txt
	rm -rf $(@D)
	$(CONDA) --prefix ./$(@D) "python>=3.14,<3.16" pip
	$(@D)/bin/python $(PIP) --only-binary :all: --editable ".[test]"
	@touch $@

# One Python and numba twice: for the emulator, and for this machine to compile with.
.venv-arm/.made: constraints.txt .ci/emulated-python
	rm -rf $(@D)
	$(CONDA) --prefix ./$(@D)/host python=$(ARM_PYTHON) pip
	$(@D)/host/bin/python $(PIP) numba platformdirs threadpoolctl
	CONDA_OVERRIDE_GLIBC=2.28 $(CONDA) --prefix ./$(@D)/guest --platform linux-aarch64 \
	    python=$(ARM_PYTHON)
	$(@D)/host/bin/python $(PIP) --only-binary :all: --upgrade \
	    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
	    --target $(@D)/guest/lib/python$(ARM_PYTHON)/site-packages \
	    numba platformdirs threadpoolctl scipy hypothesis pytest pytest-timeout
	cp .ci/emulated-python $(@D)/guest/bin
	@touch $@
