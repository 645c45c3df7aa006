"""tools/check-includes accepts the allowed directions and names the line of any other."""
import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "tools" / "check-includes"


def check(root: Path, file: str, header: str) -> subprocess.CompletedProcess[str]:
    for name, text in {"net/mesh.h": "", file: f"/* first line */\n#include {header}\n"}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([sys.executable, CHECK, file], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize(
    "file, header",
    [
        ("base/a.c", '"base/error.h"'),
        ("net/verbs/a.c", '"net/mesh.h"'),
        ("state/a.c", "<net/if.h>"),
        ("recovery/a.c", '"state/page.h"'),
        ("engine/sql/a.c", '"weir/weir.h"'),
        ("tools/weir/a.c", '"tools/weir/flags.h"'),
        ("tests/base/a.c", '"engine/plan/plan.h"'),
    ],
)
def test_accepts(tmp_path: Path, file: str, header: str) -> None:
    done = check(tmp_path, file, header)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "file, header, fault",
    [
        ("include/base/a.h", '"net/mesh.h"', "base may not use net"),
        ("net/a.c", '"state/page.h"', "net may not use state"),
        ("state/a.c", '"net/mesh.h"', "state may not use net"),
        ("state/a.c", "<net/mesh.h>", "state may not use net"),
        ("recovery/a.c", '"engine/plan/plan.h"', "recovery may not use engine"),
        ("engine/a.c", '"tests/support.h"', "engine may not use tests"),
        ("include/weir/a.h", '"base/error.h"', "weir may not use base"),
        ("tools/weir/a.c", '"base/error.h"', "tools/weir may not use base"),
        ("tests/a.c", '"net/../state/page.h"', 'has ".." in it'),
        ("net/a.c", '"mesh.h"', "is not written from the root"),
    ],
)
def test_refuses(tmp_path: Path, file: str, header: str, fault: str) -> None:
    done = check(tmp_path, file, header)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{file}:2: ") and fault in done.stderr


def test_refuses_a_folder_without_a_rule(tmp_path: Path) -> None:
    done = check(tmp_path, "extra/a.c", "<stdio.h>")
    assert done.returncode == 1 and "belongs to no part" in done.stderr
