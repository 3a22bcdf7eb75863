import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder_with_an_empty_cache(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
