import re
from pathlib import Path


def test_the_python_example_runs_and_finds_the_coins(network, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["parse"][[260, 225], [245, 75]].tolist() == [1, 0]
