"""Verifies formulas against files in the current folder."""

from pathlib import Path

from tests.server.support import run


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def table(header, *rows):
    return "".join(f"{line}\n" for line in (header, *(",".join(map(str, row)) for row in rows)))


def spec(*formulas):
    stored = (
        f"R-{n}: The housing shall be made of steel.\n\nSTL: `{f}`\n\n"
        for n, f in enumerate(formulas, 1)
    )
    return write("spec.md", "".join(stored))


def verify(formulas, *arguments, settings=None):
    if settings is not None:
        write("clarifystl.toml", settings)
    listed = [formulas] if isinstance(formulas, str) else formulas
    return run("verify", spec(*listed), "--format", "json", *arguments)


def judged(formula, log, *arguments, settings=None):
    """`log` is the name of a file, or else the text of a CSV file."""
    name = write("log.csv", log) if "\n" in str(log) else log
    result = verify(formula, "--trace", name, *arguments, settings=settings)
    assert result.status != 2, result.err
    return result.requirements[0]
