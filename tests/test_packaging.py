"""pyir as users install it: in a fresh environment, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    "CI" not in os.environ, reason="slow, and needs a package index; set CI=1 to run"
)

ROOT = Path(__file__).parent.parent
CLEAN = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "GIT_"))}
SOURCE = """func.func @f() -> i32 {
  %0 = arith.constant 21 : i32
  %1 = arith.addi %0, %0 {map = affine_map<(d0) -> (d0 + 1)>} : i32
  return %1 : i32
}"""


def run(*command, cwd, input=None):
    done = subprocess.run(command, cwd=cwd, env=CLEAN, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the package as it is in the work tree now."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "pyir", folder / "pyir")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, repository, wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param) / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    wanted = wheel if request.param == "wheel" else f"git+{repository.as_uri()}"
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin" / "python")
    run(*pip, "install", wanted, cwd=folder.parent)
    return folder


def fold_in_parallel(environment, cache, count):
    command = [environment / "bin" / "pyir-opt", "-p", "func.func(canonicalize)", "in.mlir"]
    (environment.parent / "in.mlir").write_text(SOURCE)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    options |= {"cwd": environment.parent, "env": {**CLEAN, "XDG_CACHE_HOME": str(cache)}}
    for process in [subprocess.Popen(command, **options) for _ in range(count)]:
        output, errors = process.communicate()
        assert (process.returncode, errors) == (0, "")
        assert "arith.constant 42 : i32" in output


def test_the_wheel_holds_the_whole_package_and_nothing_else(repository, wheel):
    names = zipfile.ZipFile(wheel).namelist()
    tracked = run("git", "ls-files", "pyir", cwd=repository).split()
    assert sorted(name for name in names if ".dist-info/" not in name) == sorted(tracked)
    assert wheel.name.endswith("py3-none-any.whl")


def test_it_needs_only_lark_and_typing_extensions(environment):
    installed = {path.name.split("-")[0] for path in environment.rglob("*.dist-info")}
    assert installed == {"pyir_mlir", "lark", "typing_extensions"}
    opt = environment / "bin" / "pyir-opt"
    assert "stablehlo" in run(opt, "--show-dialects", cwd=environment.parent)
    assert "--xdsl" in run(opt, "--list-passes", cwd=environment.parent)
    for command in (environment / "bin").glob("pyir-*"):
        assert command.name in run(command, "--help", cwd=environment.parent)
    script = "import pyir; print(pyir.__file__)"
    imported = run(environment / "bin" / "python", "-c", script, cwd=environment.parent)
    assert imported.startswith(str(environment))


def test_first_runs_in_parallel_share_one_cache(environment, tmp_path):
    fold_in_parallel(environment, tmp_path, 6)
    assert list((tmp_path / "pyir").iterdir())
    fold_in_parallel(environment, tmp_path, 1)


def test_a_read_only_install_with_no_cache_to_write(environment, tmp_path):
    def contents():
        return {path: path.lstat().st_mtime_ns for path in environment.rglob("*")}

    (tmp_path / "file").touch()  # Not even root can make a folder within a file.
    run("chmod", "-R", "a-w", environment, cwd=tmp_path)
    try:
        before = contents()
        fold_in_parallel(environment, tmp_path / "file" / "cache", 2)
        assert contents() == before
    finally:
        run("chmod", "-R", "u+w", environment, cwd=tmp_path)
