"""The browser's own controls, which a keyboard, a finger and a screen reader can all work."""

import base64
import gzip
import json
from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
from bokeh.embed import components
from bokeh.resources import Resources

Page = tuple[str, dict[str, Any]]
PLOT: dict[str, Any] = {"tools": "", "toolbar_location": None, "sizing_mode": "stretch_width"}


def slider(name: str, values: Iterable[float], start: float) -> str:
    """Return a slider that steps through `values`, and shows the value and not its place."""
    texts = [f"{value:g}" for value in values]
    return (
        f'<label>{name} <b></b><input type="range" name="{name}" aria-label="{name}" '
        f'max="{len(texts) - 1}" value="{texts.index(f"{start:g}")}" '
        f'data-texts="{escape(json.dumps(texts))}"></label>'
    )


def select(name: str, options: Iterable[str], start: int = 0) -> str:
    items = (
        f"<option{' selected' * (i == start)}>{text}</option>" for i, text in enumerate(options)
    )
    return (
        f'<label>{name}<select name="{name}" aria-label="{name}">{"".join(items)}</select></label>'
    )


def checkbox(name: str) -> str:
    return f'<label class="switch"><input type="checkbox" name="{name}"> {name}</label>'


def readout(name: str) -> str:
    return f'<p class="wide readout" id="{name}" aria-live="polite"></p>'


def plots(figures: dict[str, Any]) -> str:
    """Return Bokeh figures with their library. A figure's key is its CSS classes."""
    script, divs = components(figures)
    cells = "".join(f'<div class="{name}">{div}</div>' for name, div in divs.items())
    return cells + Resources("inline", components=["bokeh"]).render_js() + script


def packed(values: Any, dtype: str) -> str:
    """Return an array's bytes for `unpack` in controls.js."""
    return base64.b64encode(gzip.compress(np.array(values, dtype).tobytes(), 6, mtime=0)).decode()
