import pytest
from parsel import Selector

from newsspider.web.app import create_app
from newsspider.web.server import Reader


@pytest.fixture
def client(storage):
    return create_app(lambda: storage, Reader(str(storage.folder), {})).test_client()


@pytest.fixture
def page(client):
    """Gets a page that must exist, and parses it."""

    def get(address, **arguments):
        response = client.get(address, query_string=arguments or None)
        assert response.status_code == 200, response.text
        return Selector(response.text)

    return get
