"""In the JupyterLab that `make lab` starts, the notebooks' links lead somewhere."""

import os
import posixpath
import re
import signal
import socket
import subprocess
import time

import pytest

from study.stored import ROOT


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home = str(tmp_path_factory.mktemp("jupyter"))
    settings = {"JUPYTER_TOKEN": "test", "JUPYTER_CONFIG_DIR": home, "JUPYTER_RUNTIME_DIR": home}
    options = (
        f"OPTIONS=--no-browser --allow-root --ip 127.0.0.1 --port {port} --LabApp.news_url=None"
    )
    server = subprocess.Popen(
        ["make", "lab", options], cwd=ROOT, env=os.environ | settings, start_new_session=True
    )
    for _ in range(120):
        with socket.socket() as knock:
            if knock.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.5)
    yield f"http://127.0.0.1:{port}"
    os.killpg(server.pid, signal.SIGTERM)
    server.wait()


def test_it_serves_every_file_that_a_notebook_links_to(lab, playwright):
    client = playwright.request.new_context(extra_http_headers={"Authorization": "token test"})
    text = "".join(path.read_text("utf-8") for path in ROOT.glob("notebooks/*.ipynb"))
    links = set(re.findall(r"\]\(([\w./]+\.(?:ipynb|md|py))", text))
    assert {"../book/rerunning.md", "../experiments/knn/knn_ties.py"} < links
    for link in links:
        path = posixpath.normpath(f"notebooks/{link}")
        assert client.get(f"{lab}/api/contents/{path}?content=0").ok, link
