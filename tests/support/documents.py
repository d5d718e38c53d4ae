"""Small PDF and Word files."""

import zlib
from io import BytesIO


def word_file(*paragraphs, cell="", markup=""):
    """`markup` is put first in the body."""
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document, file = docx.Document(), BytesIO()
    compatibility = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w', 'm')} {compatibility}>{markup}</w:body>")
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = cell
    document.save(file)
    return file.getvalue()


def pdf_file(*pages, padding=b"", other_font=b"<<>>", form=b""):
    """Each page is a text, whose lines are printed one below the other. `padding` ends the last one.

    It may use `other_font` as /G, and draw `form` as /X.
    """
    font = b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UTF16-H/DescendantFonts[<<>>]>>"
    fonts = b"/Font<</F %b/G %b>>" % (font, other_font)
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(pages))]
    for number, page in enumerate(pages, 1):
        shown = b"".join(
            b"<%b> Tj T* " % line.encode("utf-16-be").hex().encode() for line in page.split("\n")
        )
        packed = zlib.compress(
            b"BT /F 12 Tf 14 TL 72 720 Td %b ET " % shown + padding * (number == len(pages))
        )
        resources = b"/Resources<<%b/XObject<</X %d 0 R>>>>" % (fonts, 3 + 2 * len(pages))
        objects.append(b"<</Type/Page/Parent 2 0 R%b/Contents %d 0 R>>" % (resources, len(objects) + 2))
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed))
    objects.append(
        b"<</Subtype/Form/Resources<<%b>>/Length %d>>stream\n%b\nendstream" % (fonts, len(form), form)
    )
    file, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    size = len(objects) + 1
    ending = b"xref\n0 %d\n%btrailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return file + ending % (size, table, size, len(file))
