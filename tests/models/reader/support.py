from clarifystl_models.reader import Reader
from stl_grammar.parser import parse
from stl_grammar.printer import to_text

READER = Reader()


def stl(text, reader=READER, **context):
    formula = reader.read(text, **context).formula
    return formula and to_text(formula)


def assert_reads(text, expected, reader=READER, **context):
    analysis = reader.read(text, **context)
    assert analysis.formula is not None, analysis
    assert to_text(analysis.formula) == to_text(parse(expected))


def asked(text, reader=READER, **context):
    return [(finding.code, finding.phrase) for finding in reader.read(text, **context).findings]


def answered(text, *answers, reader=READER):
    for answer in answers:
        text = reader.answer(text, reader.read(text).findings[0], answer)
    return text


def rows(table):
    """Blocks of lines, separated by blank lines. `\\n` in a line is a line break."""
    blocks = (block.splitlines() for block in table.strip().split("\n\n"))
    return [tuple(line.strip().replace("\\n", "\n") for line in block) for block in blocks]
