PYTHON ?= python3
VENV := .venv/.made-by-$(subst /,-,$(PYTHON))
PYTEST := -m pytest --numprocesses=auto --maxprocesses=8

CONDA := micromamba create --quiet --yes --channel conda-forge
PIP := -m pip install --constraint constraints.txt
ARM_PYTHON := 3.14
QUICK_TESTS ?= tests/test_smoke.py tests/language
LIGHT_TESTS ?= $(QUICK_TESTS) $(addprefix tests/,call commands compiler native test_signatures.py)
OFFLINE_TESTS ?= offline and not wide
SCIPY_TESTS ?= $(addprefix scipy.ndimage.tests.test_,filters morphology \
    measurements interpolation splines datatypes fourier) \
    $(addprefix scipy.signal.tests.test_signaltools::Test,MedFilt OrderFilt SOSFilt \
        $(addprefix LinearFilter,Float32 Float64 Complex64 Complex128) LFilterZI FiltFilt \
        SOSFiltFilt Decimate Resample Hilbert) \
    $(addprefix scipy.signal.tests.test_,upfirdn savitzky_golay) numpy._core.tests.test_einsum
SKIMAGE_TESTS ?= filters feature morphology measure segmentation transform restoration
DASK_TESTS := -k "(dask or chunk) and not notebook" -m "not wide"
WITH_EXPRESSIONS := DASK_ARRAY__QUERY_PLANNING=True

.PHONY: demo test test-all test-scipy test-downstream test-light test-oldest test-arm test-intel test-nvidia lint docs benchmark sanitize

demo: .venv/.core
	.venv/bin/python -m syclten setup
	.venv/bin/python -m syclten demo

test: .venv/.test
	.venv/bin/python -m syclten setup
	.venv/bin/python $(PYTEST) -m "not wide"

test-all: test
	.venv/bin/python $(PYTEST) -m wide
	$(WITH_EXPRESSIONS) .venv/bin/python $(PYTEST) $(DASK_TESTS)

# SciPy's installed tests, and NumPy's of einsum, with our functions in place of their own.
test-scipy: .venv/.test
	.venv/bin/python $(PYTEST) -c /dev/null --rootdir . -p no:cacheprovider -p tests.scipy_suite \
	    --pyargs $(SCIPY_TESTS)

# SciPy's and scikit-image's own tests, with every call served that `accelerate` can.
test-downstream: .venv/.test build/scikit-image/.made
	.venv/bin/python $(PYTEST) -c /dev/null --rootdir . -p no:cacheprovider -p tests.downstream \
	    -m "not slow and not xslow" --pyargs scipy.ndimage scipy.signal
	cd build/scikit-image && PYTHONHASHSEED=0 PYTHONPATH=$(CURDIR) $(CURDIR)/.venv/bin/python $(PYTEST) \
	    -p tests.downstream --maxfail=0 -W ignore::pytest.PytestRemovedIn10Warning \
	    $(addprefix suite/skimage/,$(SKIMAGE_TESTS))

# Its tests come only with its source, which pip would build. The outer conftest only prints.
build/scikit-image/.made: | .venv/.test
	rm -rf $(@D) && mkdir -p $(@D)
	.venv/bin/python $(PIP) unearth
	.venv/bin/unearth --no-binary --download $(@D) \
	    scikit-image==$$(.venv/bin/python -c "import skimage; print(skimage.__version__)")
	cd $(@D) && tar xf *.tar.gz --strip-components 1 --wildcards '*/tests' '*/pyproject.toml' \
	    && mv tests suite && rm suite/conftest.py
	@touch $@

# Needs micromamba.
test-light: .venv-light/.made
	.venv-light/bin/python $(PYTEST) -m "not wide" $(LIGHT_TESTS)

# Needs micromamba.
test-oldest: .venv-oldest/.made
	.venv-oldest/bin/python $(PYTEST) $(QUICK_TESTS)
	.venv-oldest/bin/python $(PYTEST) $(DASK_TESTS)
	$(WITH_EXPRESSIONS) .venv-oldest/bin/python $(PYTEST) $(DASK_TESTS)

# Needs micromamba, and Debian's qemu-user-static and libc6-arm64-cross.
test-arm: .venv-arm/.made
	.venv-arm/guest/bin/emulated-python -m pytest $(QUICK_TESTS)

# Builds kernels for Intel's GPUs. Needs Debian on x86-64, but no GPU.
test-intel: .venv/.test .intel-tools/.made
	.venv/bin/python -m syclten setup
	.venv/bin/python $(PYTEST) tests/gpus/test_intel.py --offline -m "$(OFFLINE_TESTS)"

# Assembles kernels for NVIDIA's older cards. Needs no GPU.
test-nvidia: .venv-nvidia/.made
	.venv-nvidia/bin/python -m pytest tests/gpus/test_nvidia.py --offline -m "$(OFFLINE_TESTS)"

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

.intel-tools/.made: .ci/fetch-intel-tools
	rm -rf $(@D)
	.ci/fetch-intel-tools $(@D)
	@touch $@

# CUDA 12's compiler, without CuPy or Intel's packages.
.venv-nvidia/.made: constraints.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP) "numba-cuda[cu12]==0.30.*" \
	    numba platformdirs threadpoolctl scipy hypothesis pytest pytest-timeout
	@touch $@

.venv-oldest/.made: oldest.txt
	rm -rf $(@D)
	$(CONDA) --prefix ./$(@D) python=3.10 pip
	$(@D)/bin/python -m pip install --requirement oldest.txt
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
