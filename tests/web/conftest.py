import pytest
from jinja2 import FileSystemBytecodeCache
from parsel import Selector

from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support.screens import text


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def client(storage, compiled_templates):
    app = create_app(lambda: storage, Reader(str(storage.folder), edit=True))
    app.jinja_env.bytecode_cache = compiled_templates
    return app.test_client()


@pytest.fixture
def page(client):
    """Gets a page that must exist, and parses it."""

    def get(address, language="en", **arguments):
        response = client.get(address, query_string=arguments or None, headers={"Accept-Language": language})
        assert response.status_code == 200, text(Selector(response.text))
        return Selector(response.text)

    return get


@pytest.fixture
def submit(client):
    """Sends a form as a browser would, and parses the page that follows. `button` is a label or a text."""

    def send(form, button=None, status=200, **typed):
        fields = {
            field.attrib["name"]: field.attrib.get("value", "")
            for field in form.css("input[name]:not([type=radio]):not([type=file]):not([type=checkbox])")
        }
        for ticked in form.css("input[checked]"):
            fields.setdefault(ticked.attrib["name"], []).append(ticked.attrib.get("value", ""))
        fields |= {area.attrib["name"]: area.xpath("string()").get() for area in form.css("textarea")}
        for choice in form.css("select"):
            fields[choice.attrib["name"]] = (choice.css("[selected]") or choice.css("option")).attrib["value"]
        named = form.xpath(".//button[@aria-label=$name or normalize-space()=$name]", name=button or "")
        pressed = (named if button else form.css("button"))[0].attrib
        fields |= {pressed["name"]: pressed.get("value", "")} if "name" in pressed else {}
        action = pressed.get("formaction", form.attrib["action"])
        with client.post(action, data=fields | typed, follow_redirects=True) as response:
            assert response.status_code == status, text(Selector(response.text))
            return Selector(response.text)

    return send
