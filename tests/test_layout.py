"""Which package may import which."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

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


def imports_within(root, package):
    """What each module imports of its package, also lazily or only for a type checker."""
    paths = {
        ".".join(path.relative_to(ROOT / root).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in (ROOT / root / package).rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names} & paths.keys()
            elif isinstance(node, ast.ImportFrom) and node.module in paths:
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
    return graph


def circle_in(graph):
    assert any(graph.values())
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("where", [("server", "clarifystl"), ("models", "clarifystl_models")])
def test_no_modules_import_each_other_in_a_circle(where):
    assert circle_in(imports_within(*where)) is None


def test_no_folders_of_the_server_import_each_other_in_a_circle():
    def folder(module):
        return ".".join(module.split(".")[:2])

    folders = defaultdict(set)
    for module, imported in imports_within("server", "clarifystl").items():
        folders[folder(module)] |= set(map(folder, imported)) - {folder(module)}
    assert circle_in(folders) is None
