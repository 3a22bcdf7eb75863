"""Word files for tests, from python-docx's template and a body written in XML."""

from xml.sax.saxutils import escape

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

NAMESPACES = nsdecls("w", "m") + ' xmlns:v="urn:schemas-microsoft-com:vml"'
TRACKED = 'w:id="90" w:author="A"'


def r(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def p(*content, style="", number=None, level=0, mark=""):
    properties = f'<w:pStyle w:val="{style}"/>' if style else ""
    if number:
        properties += f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    runs = "".join(part if part.startswith("<") else r(part) for part in content)
    return f"<w:p><w:pPr>{properties}<w:rPr>{mark}</w:rPr></w:pPr>{runs}</w:p>"


def table(*rows):
    def cell(content):
        return f"<w:tc>{content if content.startswith('<') else p(content)}</w:tc>"

    inside = "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows)
    return (
        f"<w:tbl><w:tblPr/><w:tblGrid>{'<w:gridCol/>' * len(rows[0])}</w:tblGrid>{inside}</w:tbl>"
    )


def word_file(path, *body, lists=()):
    """`lists` are numbered from 101, each as the (format, pattern) of its levels."""
    document = docx.Document()
    numbering = document.part.numbering_part.element
    for key, levels in enumerate(lists, 101):
        defined = "".join(
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
            for depth, (format, pattern) in enumerate(levels)
        )
        numbering.insert(0, parse_xml(f'<w:abstractNum {NAMESPACES} w:abstractNumId="{key}">{defined}</w:abstractNum>'))  # fmt: skip
        numbering.append(parse_xml(f'<w:num {NAMESPACES} w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>'))  # fmt: skip
    parts = "".join(part if part.startswith("<") else p(part) for part in body)
    document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{parts}</w:body>"))
    document.save(path)
    return path
