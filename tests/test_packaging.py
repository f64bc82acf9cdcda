import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_gets_every_folder_of_source():
    """The list is kept by hand, and an editable install finds a folder that it lacks."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((package, *file.parent.relative_to(ROOT / folder).parts))
        for package, folder in settings["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found == set(settings["packages"])
