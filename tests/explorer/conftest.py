import pytest

from tests.support.sessions import create_service


@pytest.fixture
def service(starter, tmp_path):
    return create_service([starter], tmp_path)
