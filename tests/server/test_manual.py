"""The README, the tutorial and the traced sentence show what the product does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import clarifystl
from clarifystl import documents
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader.requirement import Compiler
from clarifystl_models.reader.text.tokens import tokenize
from stl_grammar.printer import to_text
from tests.server.support import run
from tests.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TYPED = re.compile(r"(?:(?<=^> )|(?<=\[Y/n\] )).+", re.MULTILINE)


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def words(text):
    return " ".join(text.split())


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    made = shutil.ignore_patterns("report.html")
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=made)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial(in_a_clone, monkeypatch):
    monkeypatch.chdir("examples/gate")
    before, after = blocks("docs/tutorial.md", "markdown")
    assert before == Path("requirements.md").read_text("utf-8")
    assert blocks("docs/tutorial.md", "csv") == [Path("run.csv").read_text("utf-8")]
    statuses = []
    for block in blocks("docs/tutorial.md", "console"):
        command, shown = block.split("\n", 1)
        result = run(*shlex.split(command)[2:], typed="\n".join(TYPED.findall(shown)) + "\n")
        pattern = re.escape(words(TYPED.sub("", shown))).replace("…", ".*")
        assert re.fullmatch(pattern, words(f"{result.err} {result.out}")), result
        statuses.append(result.status)
    assert statuses == [1, 0, 1]
    assert after in Path("requirements.md").read_text("utf-8")
    assert "<svg" in Path("report.html").read_text("utf-8")


def test_the_readmes_commands(in_a_clone, monkeypatch):
    """The campaign has a test of its own, and `.ci/` runs the installs and the scripts."""
    [block] = [each for each in blocks("README.md", "sh") if "clarifystl check" in each]
    copy, enter, *commands = (shlex.split(line, comments=True) for line in block.splitlines())
    shutil.copytree(*copy[2:])
    monkeypatch.chdir(enter[1])
    results = [run(*command[1:], typed="300 ms\ny\n") for command in commands]
    assert [result.status for result in results] == [1, 0, 1, 0]
    assert "2 pass, 1 fail" in results[2].out


def test_the_readmes_dialogue():
    [block] = blocks("README.md", "text")
    vague, asked, answered, formula = map(str.strip, block.splitlines())
    question, answer = asked.split("   ")
    assert clarifystl.translate(vague).findings[0].question == question
    clear = clarifystl.translate(vague, answers=[answer])
    assert (clear.text, clear.status, clear.stl) == (answered, "clear", formula)


def test_the_sentence_that_the_architecture_page_traces():
    page = words((ROOT / "docs/architecture.md").read_text("utf-8"))
    requirement = documents.load(ROOT / "examples/gate/requirements.md").document.requirements[1]
    text, compiler = requirement.text, Compiler(Glossary())
    [vague] = compiler.read(text)
    [rule], [hole] = vague.reading.frame.rules, vague.reading.frame.holes
    [finding] = compiler.analyse(text, "", ()).findings
    [clear] = compiler.read(answered := compiler.answer(text, finding, "300 ms", ""))
    shown = [
        f'id "{requirement.id}", line {requirement.line}, text "{text}"',
        " · ".join(token.text for token in tokenize(text)),
        *(f'{piece.role} "{text[slice(*piece.span)]}"' for piece in vague.reading.outline.pieces),
        f"trigger {to_text(rule.trigger.formula)}",
        f"response {to_text(rule.response.part.formula)}",
        f'{hole.code} at {hole.span.start}–{hole.span.end}: "{hole.question}"',
        to_text(vague.reading.formula),
        f"doubts {len(vague.reading.frame.doubts)}, status {vague.status}",
        answered,
        f"doubts {len(clear.reading.frame.doubts)}, status {clear.status}",
        to_text(clear.reading.formula),
    ]
    assert [each for each in shown if each not in page] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
