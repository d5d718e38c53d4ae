"""XML passed through a user's XSLT 1.0 stylesheet, which can reach no file and no network."""

import tempfile
from pathlib import Path
from typing import Any

import lxml.etree

from newsspider.errors import BadInput
from newsspider.exports.cells import Cells
from newsspider.exports.formats import Writer, write_xml
from newsspider.exports.records import Records

# The published type stubs are older than the parts of lxml used here.
etree: Any = lxml.etree


def stylesheet_writer(path: Path) -> Writer:
    """Checks the stylesheet at once. Unlike the other writers, this one holds every record in memory."""
    transform = _compile(path)

    def write(records: Records, file: Any, cells: Cells) -> int:
        with tempfile.TemporaryFile() as xml:
            count = write_xml(records, xml, cells)
            xml.seek(0)
            document = etree.parse(xml, etree.XMLParser(huge_tree=True))
        try:
            file.write(bytes(transform(document)))
        except etree.XSLTError as error:
            raise BadInput(f"{path}: {error}") from None
        return count

    return write


class _NoOtherFile(etree.Resolver):
    """Access control covers only what a stylesheet does as it runs, not what it includes."""

    def resolve(self, url: str, public_id: str | None, context: object) -> None:
        raise BadInput(f"a stylesheet may not read {url}")


def _compile(path: Path) -> Any:
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    parser.resolvers.add(_NoOtherFile())
    try:
        stylesheet = etree.fromstring(path.read_bytes(), parser)
        return etree.XSLT(stylesheet, access_control=etree.XSLTAccessControl.DENY_ALL)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (etree.LxmlError, BadInput) as error:
        raise BadInput(f"{path}: {error}") from None
