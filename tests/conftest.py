import os
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent


class Checkout:
    """A repository on disk, with a home folder of its own, and the installed command."""

    def __init__(self, root, home):
        self.root = root
        self.home = home
        hidden = ("GIT_", "FORCE_COLOR", "NO_COLOR", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
        self.environment |= {"HOME": str(home), "USERPROFILE": str(home), "PYTHONUTF8": "1"}
        root.mkdir()

    def write(self, files):
        for name, text in files.items():
            path = self.home / name[2:] if name.startswith("~/") else self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def call(self, *command, cwd="", env=None, **details):
        environment = self.environment | (env or {})
        return subprocess.run(
            command, cwd=self.root / cwd, env=environment, capture_output=True, encoding="utf-8", timeout=400, **details
        )

    def run(self, *arguments, **details):
        done = self.call(BIN / "fencelint", *arguments, **details)
        assert "Traceback" not in done.stderr
        assert "internal error" not in done.stderr
        return done

    def git(self, *arguments, check=True):
        return self.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, check=check)

    def commit(self, check=True):
        self.git("init", "-q")
        self.git("add", "-A")
        return self.git("commit", "-qm", "Change", "--allow-empty", check=check)


@pytest.fixture
def repo(tmp_path):
    return Checkout(tmp_path / "repo", tmp_path / "home")
