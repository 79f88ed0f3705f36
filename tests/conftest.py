from pathlib import Path

import pytest
from hypothesis import settings

from depboot.demo_data import turkish

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def train():
    return turkish("train")


@pytest.fixture(scope="session")
def dev():
    return turkish("dev")


@pytest.fixture(scope="session")
def held_out():
    """The test split."""
    return turkish("test")
