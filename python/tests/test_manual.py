import doctest
import re
from pathlib import Path

import pytest
import tautcloth

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/gradients.md"])
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert blocks and (page != "README.md" or blocks[0].count("\n") <= 8)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {"__name__": "manual"})


def test_the_example_of_the_package_runs():
    assert doctest.testmod(tautcloth) == (0, 4)
