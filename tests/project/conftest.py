import runpy
import shutil
import sys
import warnings
from pathlib import Path

import pytest
from weasel.cli.run import project_run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(monkeypatch):
    """Runs a project's step or workflow, and returns the commands that it did not skip.

    They run in this process, since each new one would spend seconds on imports.
    """
    commands = []

    def run_here(command, capture):
        python, flag, module, *arguments = command
        assert (python, flag) == (sys.executable, "-m")
        commands.append(" ".join([module, *arguments]))
        with monkeypatch.context() as patch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* found in sys.modules")
            patch.setattr(sys, "argv", [module, *arguments])
            try:
                runpy.run_module(module, run_name="__main__")
            except SystemExit as end:
                if end.code:
                    raise

    def run(step, folder, /, **variables):
        commands.clear()
        overrides = {f"vars.{name}": value for name, value in variables.items()}
        project_run(folder, step, overrides=overrides)
        return list(commands)

    monkeypatch.setattr("weasel.cli.run.run_command", run_here)
    return run


@pytest.fixture
def clone(tmp_path):
    """What a fresh clone holds of the repository's project."""
    folder = tmp_path / "clone"
    for name in ("assets", "configs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    return folder
