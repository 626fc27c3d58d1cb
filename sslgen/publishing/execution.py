"""Run chapters with papermill, several at a time, and leave no kernel behind."""

import importlib
import io
import logging
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import papermill
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from sslgen.publishing import environment
from sslgen.publishing.cache import Execution
from sslgen.publishing.chapter import Chapter, has_tag
from sslgen.publishing.errors import BuildError

# Each kernel holds a few hundred megabytes.
MOST_KERNELS = 8


class Runner:
    """Executes chapters in ``folder``. A cell may take ``timeout`` seconds, or any time if None."""

    def __init__(
        self, folder: Path, runs: Path, timeout: int | None, report: Callable[[str], None]
    ) -> None:
        self._folder, self._runs, self._timeout, self._report = folder, runs, timeout, report
        self._kernels: list[AsyncKernelManager] = []
        self._stopping = threading.Event()

    def run(self, chapters: list[Chapter]) -> Iterator[Execution]:
        """Yield executions as they finish. The first failure, or Ctrl-C, stops the others."""
        # On a new machine this builds the font cache, which would warn inside a chapter.
        importlib.import_module("matplotlib.font_manager")
        # Papermill logs each failure that it also raises.
        logging.getLogger("papermill").setLevel(logging.CRITICAL)
        # The longest should start first: those that train networks, then a book's later ones.
        chapters = sorted(chapters, key=lambda chapter: "profile" in chapter.parameters)[::-1]
        with ThreadPoolExecutor(min(cpu_count(), MOST_KERNELS)) as pool:
            futures = [pool.submit(self._execute, chapter) for chapter in chapters]
            try:
                yield from (future.result() for future in as_completed(futures))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                self._stopping.set()
                for kernel in self._kernels:
                    _kill(kernel)

    def _execute(self, chapter: Chapter) -> Execution:
        start = time.perf_counter()
        try:
            notebook = self._papermill(chapter)
        except papermill.PapermillExecutionError as error:
            cause = "a check failed" if error.ename == "CheckFailedError" else error.ename
            cell = "\n".join(f"    {line}" for line in error.source.splitlines()[:12])
            raise BuildError(
                f"chapter {chapter.name}: {cause}: {error.evalue}\nin this cell:\n{cell}"
            ) from None
        except DeadKernelError:
            raise BuildError(
                f"chapter {chapter.name}: its kernel died, perhaps for lack of memory"
            ) from None
        except CellTimeoutError:
            raise BuildError(
                f"chapter {chapter.name}: a cell ran for more than {self._timeout} s. "
                "Choose smaller parameters, or allow more time with --timeout."
            ) from None
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        if warning := "".join(o.text for o in outputs if o.get("name") == "stderr"):
            raise BuildError(f"chapter {chapter.name}: a cell gave a warning:\n{warning.strip()}")
        seconds = round(time.perf_counter() - start, 1)
        return Execution(chapter, notebook, {"seconds": seconds, **environment.describe()})

    def _papermill(self, chapter: Chapter) -> NotebookNode:
        progress = _Progress(chapter.name, self._report)

        def before_cell(cell: NotebookNode, cell_index: int) -> None:
            # A kernel that was still starting when the build stopped has escaped being killed.
            if self._stopping.is_set():
                raise BuildError("stopped")
            progress.is_shown = has_tag(cell, "progress")

        with tempfile.TemporaryDirectory(prefix="sslgen-") as scratch:
            kernel = self._new_kernel(Path(scratch))
            self._kernels.append(kernel)
            try:
                notebook: NotebookNode = papermill.execute_notebook(
                    chapter.notebook(),
                    None,
                    parameters=chapter.chosen,
                    progress_bar=False,
                    execution_timeout=self._timeout,
                    stdout_file=progress,
                    km=kernel,
                    on_cell_start=before_cell,
                    resources={"metadata": {"path": str(self._folder)}},
                )
            finally:
                if kernel.has_kernel:
                    run_sync(kernel.shutdown_kernel)(now=True)
        notebook.cells = [c for c in notebook.cells if not has_tag(c, "injected-parameters")]
        for annotated in (notebook, *notebook.cells):
            annotated.metadata.pop("papermill", None)
            annotated.metadata.pop("execution", None)
        return notebook

    def _new_kernel(self, scratch: Path) -> AsyncKernelManager:
        # Without kernel folders to search, "python3" can only be this interpreter.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if os.name == "posix":
            # Kernels that start together can race for a TCP port.
            kernel.transport, kernel.ip = "ipc", str(scratch / "kernel")
        assert kernel.kernel_spec
        kernel.kernel_spec.env = {
            "IPYTHONDIR": str(scratch),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            # Chapters already share the cores, and thread pools that compete for them spin.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "SSLGEN_RUNS": str(self._runs).replace("$", "$$"),
        }
        return kernel


class _Progress(io.StringIO):
    """Passes on what cells tagged ``progress`` print."""

    def __init__(self, name: str, report: Callable[[str], None]) -> None:
        super().__init__()
        self._name, self._report, self.is_shown = name, report, False

    def write(self, text: str) -> int:
        for line in text.splitlines() if self.is_shown else []:
            self._report(f"    {self._name}: {line}")
        return len(text)


def _kill(kernel: AsyncKernelManager) -> None:
    process: subprocess.Popen[bytes] | None = getattr(kernel.provisioner, "process", None)
    if process:
        process.kill()
