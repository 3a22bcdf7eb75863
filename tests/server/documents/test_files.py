"""Files as people save them, and writing that loses nothing."""

import codecs
import errno
import os
import subprocess
import sys

import pytest

from clarifystl.documents import DocumentError, Notes, StoredFormula, format_for, load, parse
from clarifystl.documents.common import limits
from clarifystl.documents.files import write_atomically
from tests.server.documents.support import FORMULA

TEXT = "R1: The café’s oven SHALL stay below 90\u00a0°C – always.\r\n"


def insert(file, notes=FORMULA):
    return file.save(file.document.set_notes([(file.document.requirements[0], notes)]))


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "oven.txt"
    path.write_bytes(TEXT.encode())
    return path


@pytest.mark.parametrize(("mark", "encoding"), [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-16-le"), (b"", "utf-16-be"), (codecs.BOM_UTF32_LE, "utf-32-le"), (b"", "cp1252")])  # fmt: skip
def test_a_file_is_written_back_in_its_own_encoding(path, mark, encoding):
    path.write_bytes(mark + TEXT.encode(encoding))
    file = load(path)
    assert file.document.requirements[0].text == "The café’s oven SHALL stay below 90 °C – always."
    insert(file)
    assert path.read_bytes() == mark + f"{TEXT}STL: G(a -> b) [#3fa2c1]\r\n".encode(encoding)


def test_a_character_that_the_encoding_cannot_hold(path):
    path.write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(DocumentError, match=r"windows-1252, cannot hold '≤'"):
        insert(load(path), Notes(StoredFormula("x ≤ 1")))
    assert path.read_bytes() == TEXT.encode("cp1252")


@pytest.mark.parametrize(("data", "message"), [(b"\x89PNG\r\n\x1a\n\0\0", "not a text file"), ("90 °C\n".encode() + b"\xb0", "line 2 is not valid utf-8"), (b"\x81\x8d", "encoding is none of"), (codecs.BOM_UTF16_LE + b"a", "not valid utf-16")])  # fmt: skip
def test_bytes_that_are_not_text_are_refused(path, data, message):
    path.write_bytes(data)
    with pytest.raises(DocumentError, match=f"oven.txt: .*{message}"):
        load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DocumentError, match=r"gone\.md: No such file"):
        load(tmp_path / "gone.md")


def test_permissions_and_links_are_kept(path):
    path.chmod(0o640)
    link = path.with_name("link.txt")
    link.symlink_to(path)
    insert(load(link))
    assert link.is_symlink()
    assert b"STL" in path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_not_replaced(path):
    path.chmod(0o444)
    with pytest.raises(DocumentError, match="read-only"):
        insert(load(path))


def test_a_file_that_changed_meanwhile_is_left_alone(path):
    file = load(path)
    path.write_text("Newer work.")
    with pytest.raises(DocumentError, match="changed after it was read"):
        insert(file)
    assert path.read_text() == "Newer work."
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_loses_nothing(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DocumentError, match="No space left"):
        insert(load(path))
    assert path.read_bytes() == TEXT.encode()
    assert list(path.parent.iterdir()) == [path]


def test_a_file_past_the_size_limit_is_not_read(path):
    os.truncate(path, limits.FILE_BYTES + 1)
    with pytest.raises(DocumentError, match="limit of 50 MB"):
        load(path)


LONG = "It shall " + "stop and " * 3000


@pytest.mark.parametrize(
    ("format", "source", "message"),
    [
        *(
            (format, LONG, "line 1: .* limit of 20,000")
            for format in ("markdown", "rst", "text", "lines")
        ),
        ("csv", f"ID,Text\nR1,{LONG}", "line 2: .* limit of 20,000"),
        ("strictdoc", f"[REQUIREMENT]\nSTATEMENT: {LONG}", "limit of 20,000"),
        (
            "markdown",
            "".join(f"{'  ' * depth}- a\n" for depth in range(150)),
            "limit of 100 levels",
        ),
        ("csv", "a," * 2000, "limit of 1,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit_comes_a_refusal(format, source, message):
    with pytest.raises(DocumentError, match=message):
        parse(source, format)


def test_an_embedded_image_is_no_reason_to_refuse():
    assert (
        len(
            parse(
                f"![](data:image/png;base64,{'A' * 50_000})\n\nIt shall stop.", "markdown"
            ).requirements
        )
        == 1
    )


def test_the_suffix_decides_the_format_before_the_editor_does():
    assert format_for("a.SDOC", "plaintext") == "strictdoc"
    assert format_for("Untitled-1", "restructuredtext") == "rst"
    assert format_for("a.py") is None


@pytest.mark.parametrize("linked", [False, True])
def test_hard_links_and_extended_attributes_stay(tmp_path, linked):
    path, twin = tmp_path / "a.md", tmp_path / "b.md"
    path.write_text("The pump shall stop promptly.\n")
    try:
        os.setxattr(path, "user.origin", b"customer")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    if linked:
        twin.hardlink_to(path)
    file = load(path)
    file.save(file.document.rewrite(file.document.requirements[0], "The pump shall stop."))
    assert os.getxattr(path, "user.origin") == b"customer"
    assert (twin if linked else path).read_text() == "The pump shall stop.\n"


WRITE_AND_HALT = """
import os, pathlib, sys
from clarifystl.documents.files import write_atomically
os.replace = lambda *_: print("halted", flush=True) or input()
write_atomically(pathlib.Path(sys.argv[1]), b"new")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows goes by the age of a leftover")
def test_the_next_write_clears_what_a_killed_one_left_and_spares_one_that_runs(tmp_path):
    path = tmp_path / "spec.md"
    command = [sys.executable, "-c", WRITE_AND_HALT, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"halted"
        write_atomically(path, b"meanwhile")
        assert len(list(tmp_path.glob(".clarifystl-*"))) == 1
        writer.kill()
    write_atomically(path, b"afterwards")
    assert list(tmp_path.iterdir()) == [path]


def test_an_old_leftover_is_cleared_and_files_of_other_names_stay(tmp_path):
    others = [".clarifystl-notes.tmp", ".clarifystl-0123456789ab.copy"]
    for name in (".clarifystl-0123456789ab.tmp", *others):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    write_atomically(tmp_path / "spec.md", b"new")
    assert {path.name for path in tmp_path.iterdir()} == {"spec.md", *others}
