from collections.abc import Iterator

import pytest
from guests import Lab, boot_lab


@pytest.fixture(scope="session")
def booted(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    with boot_lab(tmp_path_factory.mktemp("lab"), 2) as lab:
        yield lab


@pytest.fixture
def lab(booted: Lab) -> Iterator[Lab]:
    """Two guests, which all tests share. Pytest shows the transcript when a test fails."""
    booted.commands.clear()
    yield booted
    print(booted.transcript())
    for guest in booted.guests:
        if guest.is_busy():  # what a failed test left running must not fail the next
            guest.crash()
