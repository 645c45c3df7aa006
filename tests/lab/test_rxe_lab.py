"""tools/lab/rxe-lab itself: what its exit status says, and what a guest can change on the host."""
import subprocess
from pathlib import Path

import pytest
from guests import RXE_LAB

pytestmark = pytest.mark.lab


@pytest.mark.parametrize("arguments", [[], ["-n", "0", "true"], ["-t", "soon", "true"]])
def test_refuses_bad_usage(arguments: list[str]) -> None:
    done = subprocess.run([RXE_LAB, *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and "usage: rxe-lab" in done.stderr


def test_reports_a_failure_and_keeps_only_shared_files(tmp_path: Path) -> None:
    script = 'touch private "$SHARE/shared" && echo "guest $NODE of $NODES"; exit 3'
    command = [str(RXE_LAB), "-n", "1", "-p", "128", "-d", "lab", "bash", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "[0] guest 0 of 1\n"), done.stderr
    assert "node 0: 3" in done.stderr
    assert (tmp_path / "lab/share/shared").exists() and not (tmp_path / "private").exists()
