import pytest
from hypothesis import HealthCheck, Phase, settings

from neighborlab.datasets import load_mnist

# The tests draw seeds, which cannot be shrunk into anything simpler.
settings.register_profile(
    "seeded",
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def digits():
    """300 training and 40 test digits, read-only so that no test can change them."""
    data = load_mnist(300, 40)
    for array in data:
        array.flags.writeable = False
    return data
