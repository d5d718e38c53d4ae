import pytest

from tests.alerts.conftest import any_desk, desk  # noqa: F401
from tests.support.model import Model
from tests.web.conftest import client, compiled_templates, page, submit  # noqa: F401


@pytest.fixture
def model(make_site):
    return Model(make_site())
