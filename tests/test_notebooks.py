"""The example notebooks, and the library under a notebook's interrupts and restarts.

A "kernel" here is Jupyter's. To store fresh outputs: python -m tests.test_notebooks [NOTEBOOK...]
"""

import contextlib
import json
import os
import re
import signal
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import pytest

from syclten._compiler.notice import NOTICE
from tests.targets import ROOT

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
jupyter_client = pytest.importorskip("jupyter_client")
pytest.importorskip("ipykernel")

NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))
PATIENCE_SECONDS = 200

# A kernel hides most categories of warning. The exception is the one in pyproject.toml.
SHOW_WARNINGS = """
import warnings
warnings.simplefilter("always")
warnings.filterwarnings("ignore", "Setting the shape", DeprecationWarning, "dpnp")
"""


class Kernel:
    """This interpreter as a Jupyter kernel, with none of the user's Jupyter settings."""

    def __init__(self, folder, log, **environment):
        spec = {
            "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            "display_name": "Python under test",
            "language": "python",
        }
        (folder / "tested").mkdir()
        (folder / "tested/kernel.json").write_text(json.dumps(spec))
        self.manager = jupyter_client.KernelManager(
            kernel_name="tested",
            kernel_spec_manager=jupyter_client.kernelspec.KernelSpecManager(
                kernel_dirs=[str(folder)]
            ),
            connection_file=str(folder / "connection.json"),
            transport="ipc",  # parallel tests would race for TCP ports
            ip=str(folder / "socket"),
        )
        # ipykernel behaves differently under pytest, and syclten must find its driver by itself.
        unwanted = ("PYTEST_CURRENT_TEST", "OCL_ICD_FILENAMES", "MPLBACKEND")
        self.environment = {
            **{name: value for name, value in os.environ.items() if name not in unwanted},
            "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
            "IPYTHONDIR": str(folder),
            "SYCLTEN_QUIET": "1",
            **environment,
        }
        self.client, self.log = None, log

    def start(self):
        self.manager.start_kernel(env=self.environment, cwd=ROOT / "examples", stderr=self.log)
        self.connect()

    def connect(self):
        self.disconnect()
        self.client = self.manager.client()
        self.client.start_channels(hb=False)
        self.client.wait_for_ready(PATIENCE_SECONDS)
        self.run(SHOW_WARNINGS)

    def disconnect(self):
        if self.client:
            self.client.stop_channels()

    def take_log(self):
        """What the process wrote to its standard error since the last call."""
        self.log.seek(0)
        text = self.log.read().decode()
        self.log.seek(0)
        self.log.truncate()
        return text

    def restart(self):
        assert self.take_log() == ""
        self.manager.restart_kernel()
        self.take_log()  # ipykernel may log errors of its own if it is shut down during a cell
        self.connect()

    def kill(self):
        """The kernel alone, as when memory runs out. Jupyter would signal its whole group."""
        os.kill(self.manager.provisioner.pid, signal.SIGKILL)

    def submit(self, code):
        """Start a cell. Cells that follow a failed one still run."""
        return self.client.execute(textwrap.dedent(code), stop_on_error=False)

    def outputs(self, request):
        """Wait for a cell to end, and return what a notebook would show under it."""
        shown = []
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE_SECONDS)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return shown
            if message["msg_type"] in ("stream", "error", "display_data", "execute_result"):
                shown.append(nbformat.v4.output_from_msg(message))

    def run(self, code):
        """What a cell prints. It must neither fail nor warn."""
        shown = self.outputs(self.submit(code))
        assert_quiet(shown)
        return "".join(output.get("text", "") for output in shown)

    def error(self, request):
        """The exception that ends a cell, which must show nothing else."""
        (error,) = self.outputs(request)
        assert error.output_type == "error"
        return error


@contextlib.contextmanager
def running_kernel(**environment):
    # Not in tmp_path, which can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        kernel = Kernel(Path(folder), log, **environment)
        try:
            kernel.start()
            yield kernel
        finally:
            kernel.disconnect()
            if kernel.manager.has_kernel:
                kernel.manager.shutdown_kernel(now=True)
        assert kernel.take_log() == ""


def assert_quiet(outputs):
    for output in outputs:
        assert output.output_type != "error", f"{output.ename}: {output.evalue}"
        assert output.get("name") != "stderr", output.text


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs_of(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def pictures(notebook):
    """How many each cell shows."""
    return [
        sum(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", ()))
        for cell in code_cells(notebook)
    ]


def read(path):
    return nbformat.read(path, as_version=4)


def execute(notebook):
    # Matplotlib's first import on a machine may say that it is building its font cache.
    pytest.importorskip("matplotlib.font_manager")
    with running_kernel() as kernel:
        runner = nbclient.NotebookClient(
            notebook, kernel.manager, record_timing=False, coalesce_streams=True
        )
        runner.kc = kernel.client
        for index, cell in enumerate(notebook.cells):
            runner.execute_cell(cell, index, execution_count=runner.code_cells_executed + 1)
    assert_quiet(outputs_of(notebook))
    return notebook


@pytest.mark.parametrize(
    "path",
    [NOTEBOOKS[0], *(pytest.param(path, marks=pytest.mark.wide) for path in NOTEBOOKS[1:])],
    ids=lambda path: path.stem,
)
def test_a_notebook_runs_quietly_and_passes_its_checks(path):
    pytest.importorskip("scipy")
    pytest.importorskip("skimage")
    executed = execute(read(path))
    assert any("agrees with" in output.get("text", "") for output in outputs_of(executed))
    assert pictures(executed) == pictures(read(path))


@pytest.mark.no_device
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_stored_notebook_is_small_and_clean(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert path.stat().st_size < 120_000
    assert notebook.metadata.kernelspec.name == "python3"
    assert any(pictures(notebook))
    assert_quiet(outputs_of(notebook))
    for count, cell in enumerate(code_cells(notebook), start=1):
        assert cell.execution_count == count
        assert "execution" not in cell.metadata  # its times
    for output in outputs_of(notebook):
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"/\w+/|0x[0-9a-f]{6}", text)  # paths and addresses
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for link in re.findall(r"\]\(([^)]+)\)", prose):
        assert (path.parent / link).exists()


# While the file `hold` exists, a compiler that takes a request works on it without end. So no test
# races against a compile, and none passes because the compile happened to finish.
HOLD_COMPILES = """
import os, pathlib, pickle, time
def hold_then_load(request, loads=pickle.loads, hold=pathlib.Path({hold!r})):
    if hold.exists():
        hold.write_text(str(os.getpid()))
    while hold.exists():
        time.sleep(0.01)
    return loads(request)
pickle.loads = hold_then_load
"""


def wait_until(condition, failure, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.01)


def is_running(pid):
    """An orphan that has ended stays a zombie where nothing reaps it, as in some containers."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def assert_ends(compiler):
    wait_until(lambda: not is_running(compiler), "the compiler was left behind", seconds=30)


@pytest.fixture
def hold(tmp_path):
    path = tmp_path / "hold"
    yield path
    path.unlink(missing_ok=True)  # frees a compiler that a failed test left behind


@pytest.fixture
def kernel(tmp_path, hold):
    """A kernel with an empty cache, and `x` on the best device."""
    with running_kernel(SYCLTEN_CACHE_DIR=str(tmp_path / "cache")) as kernel:
        kernel.run(f"""
            import syclten
            from syclten._arrays import placement
            from syclten._compiler import child

            child._START = {HOLD_COMPILES.format(hold=str(hold))!r} + child._START
            x = syclten.devices()[0].asarray([3, 1, 4, 1, 5])
        """)
        yield kernel


def start_endless_compile(kernel, hold, code):
    """The cell's request, and the id of the process that is compiling for it."""
    hold.touch()
    request = kernel.submit(code)
    wait_until(hold.read_text, "no compile began")
    return request, int(hold.read_text())


def test_an_interrupted_compile_leaves_the_library_usable(kernel, hold):
    doubling = "print((syclten.lazy(x) * 2).eval().tolist())"
    request, compiler = start_endless_compile(kernel, hold, doubling)
    kernel.manager.interrupt_kernel()
    assert kernel.error(request).ename == "KeyboardInterrupt"
    assert not is_running(compiler)
    hold.unlink()
    # Other work comes first, which a late answer to the interrupted request would get wrong.
    assert kernel.run("print((-syclten.lazy(x)).eval().tolist())") == "[-3, -1, -4, -1, -5]\n"
    assert kernel.run(doubling) == "[6, 2, 8, 2, 10]\n"


@pytest.mark.parametrize("end", [Kernel.restart, Kernel.kill])
def test_a_busy_compiler_ends_with_the_kernel(kernel, hold, end):
    _, compiler = start_endless_compile(kernel, hold, "syclten.cumsum(x)")
    end(kernel)
    assert_ends(compiler)


@pytest.mark.parametrize("end", [Kernel.restart, Kernel.kill])
def test_an_idle_compiler_ends_with_the_kernel(kernel, end):
    kernel.run("(-syclten.lazy(x)).eval();")
    compiler = int(
        kernel.run("print(placement.place({'x': x}).engine.compiler._child.process.pid)")
    )
    assert is_running(compiler)
    end(kernel)
    assert_ends(compiler)


def test_a_cell_that_waits_for_the_compiler_says_so_once(kernel):
    kernel.run("import os; del os.environ['SYCLTEN_QUIET']")
    cell, said = "syclten.cumsum(x); syclten.cumprod(x);", []
    for _ in range(2):
        kernel.client.execute_interactive(cell, timeout=200, output_hook=said.append)
    streams = [message["content"] for message in said if message["msg_type"] == "stream"]
    assert {stream["name"] for stream in streams} == {"stderr"}
    assert "".join(stream["text"] for stream in streams) == f"{NOTICE}\n"


def test_a_lambda_in_a_cell_compiles_and_its_error_quotes_the_cell(kernel):
    for line, cause in [
        ("broken = lambda a: a.no_such_attribute", "no_such_attribute"),  # found by the compiler
        ("broken = lambda a: [a][0]", "cannot make a list"),  # refused before it is sent there
    ]:
        kernel.run(f"before = 1\n{line}\nafter = 2")
        error = kernel.error(kernel.submit("syclten.lazy(x).map(broken).eval()"))
        message, quoted = error.evalue.rsplit("\n", 1)
        assert (error.ename, quoted.strip()) == ("CompileError", line)
        assert cause in message

    # A cell that is edited and run again must not get the code of its earlier self.
    cell = "print(syclten.lazy(x).map(lambda a: a if a > 2 else {}).eval().tolist())"
    assert kernel.run(cell.format(0)) == "[3, 0, 4, 0, 5]\n"
    assert kernel.run(cell.format(9)) == "[3, 9, 4, 9, 5]\n"


if __name__ == "__main__":
    for path in sys.argv[1:] or NOTEBOOKS:
        nbformat.write(execute(read(path)), path)
