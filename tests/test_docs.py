"""The manual's examples run.

A page's `python` blocks run in order in one namespace. In a `pycon` or `console` block the output shown is compared
too, with `...` standing for any text. Blocks in other languages, such as `sh` and `text`, are only for reading.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from eqsat.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, namespace, page.name, page.name, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(session, clear_globs=False).failed
            namespace = session.globs
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                capsys.readouterr()
                program, *arguments = shlex.split(command)
                if program == "cat":
                    print(Path(*arguments).read_text())
                else:
                    assert program == "eqsat"
                    main(arguments)
                out, err = capsys.readouterr()
                assert doctest.OutputChecker().check_output(shown, err + out, FLAGS), f"{command}\n{err}{out}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    )
    assert [link for link in links if not (page.parent / link).exists()] == []
