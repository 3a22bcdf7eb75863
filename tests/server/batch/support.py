from pathlib import Path


def write(text, name="spec.md"):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text, "utf-8")
    return name


def codes(result):
    return [finding["code"] for found in result.requirements for finding in found["findings"]]
