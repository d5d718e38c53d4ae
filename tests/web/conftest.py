import pytest
from parsel import Selector

from newsspider.web.app import create_app
from newsspider.web.server import Reader


@pytest.fixture
def client(storage):
    return create_app(lambda: storage, Reader(str(storage.folder), {}, edit=True)).test_client()


@pytest.fixture
def page(client):
    """Gets a page that must exist, and parses it."""

    def get(address, **arguments):
        response = client.get(address, query_string=arguments or None)
        assert response.status_code == 200, response.text
        return Selector(response.text)

    return get


@pytest.fixture
def submit(client):
    """Sends a form as a browser would, and parses the page that follows. `button` is a label or a text."""

    def send(form, button=None, status=200, **typed):
        fields = {
            field.attrib["name"]: field.attrib.get("value", "")
            for field in form.css("input[name]:not([type=radio]):not([type=file]), input[checked]")
        }
        fields |= {area.attrib["name"]: area.xpath("string()").get() for area in form.css("textarea")}
        for choice in form.css("select"):
            fields[choice.attrib["name"]] = (choice.css("[selected]") or choice.css("option")).attrib["value"]
        named = form.xpath(".//button[@aria-label=$name or normalize-space()=$name]", name=button or "")
        pressed = (named if button else form.css("button"))[0].attrib
        fields |= {pressed["name"]: pressed.get("value", "")} if "name" in pressed else {}
        action = pressed.get("formaction", form.attrib["action"])
        response = client.post(action, data=fields | typed, follow_redirects=True)
        assert response.status_code == status, response.text
        return Selector(response.text)

    return send
