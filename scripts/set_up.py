"""Make .venv, install aocstore there and compile its kernels. The argument `test` adds tools."""

import fcntl
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
UNFINISHED = ENVIRONMENT / "unfinished"


def set_up(purpose: str) -> None:
    fcntl.flock(os.open(ROOT, os.O_RDONLY), fcntl.LOCK_EX)  # until this process ends
    print(f"Installing aocstore and its libraries in {ENVIRONMENT}; later runs skip this.")
    is_of_this_python = (ENVIRONMENT / "lib" / f"python{sysconfig.get_python_version()}").is_dir()
    if UNFINISHED.exists() or not PYTHON.exists() or not is_of_this_python:
        # An interrupted first set-up can leave any package half written, even pip.
        shutil.rmtree(ENVIRONMENT, ignore_errors=True)
        ENVIRONMENT.mkdir(exist_ok=True)
        UNFINISHED.touch()
        run(sys.executable, "-m", "venv", ENVIRONMENT)
    package = ".[dev]" if purpose == "test" else ".[all]"
    options = "--quiet", "--disable-pip-version-check", "--no-compile"
    run(PYTHON, "-m", "pip", "install", *options, "-e", package)
    compile_bytecode()
    UNFINISHED.unlink(missing_ok=True)
    run(PYTHON, "-m", "aocstore", "warm-up")


def compile_bytecode() -> None:
    """With PYTHONDONTWRITEBYTECODE set, every start would otherwise compile the source again.

    pip would use one core, and spend half of its time on the libraries' own tests. Like pip, this
    passes over a file that does not compile.
    """
    command = [str(PYTHON), "-W", "ignore", "-m", "compileall", "-qq", "-j0", "-x", "/tests/"]
    subprocess.run([*command, "aocstore", "migrations", ".venv/lib"], cwd=ROOT)


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"The set-up failed at: {' '.join(map(str, command))}")


if __name__ == "__main__":
    try:
        set_up(sys.argv[1])
    except KeyboardInterrupt:
        sys.exit(130)
