"""What a reader of the published site needs: the package's wheel, and the repository's address.

The workflow passes the address in `BOOK_REPOSITORY`. A build without it leaves the address out.
"""

import os
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx
from sphinx.config import Config

from study.stored import ROOT


def repository() -> str:
    return os.environ.get("BOOK_REPOSITORY", "")


def add_button(_: Sphinx, config: Config) -> None:
    if address := repository():
        config.html_theme_options |= {
            "repository_url": address,
            "repository_provider": "github",
            "use_repository_button": True,
        }


def fill_address(_: Sphinx, name: str, source: list[str]) -> None:
    if address := repository():
        source[0] = source[0].replace("<!-- repository -->", f"The repository is at <{address}>.")


def write_files(app: Sphinx, error: Exception | None) -> None:
    list(WheelBuilder(str(ROOT)).build(directory=str(app.outdir), versions=["standard"]))
    address = f"repository-code: {repository()}\n" if repository() else ""
    for served in Path(app.outdir).glob("_downloads/*/CITATION.cff"):
        served.write_text((ROOT / "CITATION.cff").read_text("utf-8") + address, "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_button)
    app.connect("source-read", fill_address)
    app.connect("build-finished", write_files)
    return {"parallel_read_safe": True}
