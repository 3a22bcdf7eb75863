"""Which package may import which."""

import ast

import pytest

from tests.shared import ROOT


def imports(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield path, node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("stl_grammar", {"clarifystl", "clarifystl_models", "pygls", "lsprotocol", "torch"}),
        ("models", {"clarifystl", "pygls", "lsprotocol", "pickle"}),
        ("server", {"torch", "transformers", "pickle"}),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    found = list(imports(folder))
    assert found
    assert [(path, name) for path, name in found if name in forbidden] == []


def test_only_the_lsp_folder_speaks_lsp():
    speakers = {path.parent for path, name in imports("server") if name in ("pygls", "lsprotocol")}
    assert speakers == {ROOT / "server/clarifystl/lsp"}
