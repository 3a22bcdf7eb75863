"""Which files `check` reads."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.server.batch.support import write
from tests.server.support import CLEAR, run

FILES = ["a.md", "build/b.md", "docs/c.md", "docs/draft-1.md", "docs/draft-2.md", "docs/old/d.rst"]


@pytest.fixture(autouse=True)
def documents(in_an_empty_folder_with_an_empty_cache):
    for name in FILES:
        write(CLEAR, name)


def read(*arguments):
    result = run("check", *arguments, "--no-solver", "--format", "json")
    return sorted(Path(file["path"]).as_posix() for file in result.json["files"])


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize(
    ("top", "nested"),
    [
        ("build/\ndraft-*\n", "!draft-2.md\n"),
        ("/c.md\n/a.md\n", "/old\n"),
        ("*\n!*/\n!*.rst\n", ""),
        ("/docs/*\n!/docs/old/\n", ""),
        ("*.rst\n", "!old\n"),
        ("docs/old\n!docs/old/d.rst\n", "# c.md\n"),
        ("**/old/**\r\n!\r\nb.md\r\n", "*.md\n!c.md\n"),
    ],
)
def test_it_ignores_what_git_ignores(top, nested):
    write(top, ".gitignore")
    write(nested, "docs/.gitignore")
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-per-directory=.gitignore"], text=True)  # fmt: skip
    kept = [name for name in FILES if name in listed.split()]
    assert read(".") == kept != FILES
    assert read("docs") == [name for name in kept if name.startswith("docs/")]
    assert read(".", "--no-gitignore") == FILES


def test_what_is_named_is_read_although_it_is_left_out():
    write("build/\n", ".gitignore")
    write("a.md\n", ".git/info/exclude")
    write('exclude = ["docs/old"]', "clarifystl.toml")
    assert read(".") == FILES[2:5]
    assert read("build", "docs/old", "a.md") == ["a.md", "build/b.md", "docs/old/d.rst"]


def test_patterns_in_the_settings_count_from_their_file(monkeypatch):
    write('include = ["docs/"]\nexclude = ["docs/draft-*", "!draft-2.md"]', "clarifystl.toml")
    assert read(".", "--exclude", "./docs/old") == ["docs/c.md", "docs/draft-2.md"]
    assert read(".", "--include", "/*.md") == ["a.md"]
    monkeypatch.chdir("docs")
    assert read(".") == ["c.md", "draft-2.md", "old/d.rst"]


def test_a_hook_can_have_the_patterns_applied_to_the_files_that_it_names():
    write('include = ["docs"]\nexclude = ["old/"]', "clarifystl.toml")
    assert read(*FILES, write(CLEAR, "docs/LICENSE.txt"), "--force-exclude") == FILES[2:5]
    assert run("check", "a.md", "--force-exclude").status == 0
    assert run("translate", "--check", "a.md", "--force-exclude").status == 0


@pytest.mark.parametrize(("pattern", "cause"), [("*.mdd", "left out"), ("a\\", "--include")])
def test_a_mistyped_pattern_does_not_pass_in_silence(pattern, cause):
    result = run("check", ".", "--include", pattern)
    assert (result.status, cause in result.err) == (2, True)
