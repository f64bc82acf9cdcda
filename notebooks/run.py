"""Executes the notebooks, and fails if a cell does. With --save, also writes their outputs back."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parent


def executed(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory(prefix="eqsat-") as sockets:
        # Sockets in the file system work where there is no network, not even loopback.
        local = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
        client = NotebookClient(
            notebook,
            AsyncKernelManager(**local),
            timeout=600,
            record_timing=False,
            coalesce_streams=True,
            resources={"metadata": {"path": FOLDER}},
        )
        return client.execute(cleanup_kc=True)


def complaints(notebook: nbformat.NotebookNode) -> list[str]:
    """What must not be committed."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    found = [f"it warns: {output.text}" for output in outputs if output.get("name") == "stderr"]
    found += [f"it shows the path {path}" for path in (FOLDER.parent, sys.prefix) if f"{path}/" in str(outputs)]
    # JupyterLab serves only this folder, so a link out of it is dead there.
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    dead = set(re.findall(r"\]\(([^)#]+)", prose)) - {path.name for path in FOLDER.iterdir()}
    found += [f"its link to {link} is dead" for link in sorted(dead)]
    return found + ["it could not draw: install Graphviz"] * ("needs Graphviz" in str(outputs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=sorted(FOLDER.glob("*.ipynb")))
    parser.add_argument("--save", action="store_true", help="write the outputs into the notebooks")
    options = parser.parse_args()
    for path in options.notebooks:
        notebook = executed(path)
        if found := complaints(notebook):
            sys.exit(f"{path.name}: {'; '.join(found)}")
        if options.save:
            nbformat.write(notebook, path)
        print(f"{path.name}: ran{', saved' * options.save}", flush=True)


if __name__ == "__main__":
    main()
