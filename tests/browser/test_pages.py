import re
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from study.stored import ROOT

FILES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
PAGES = [f"{file}.html" for file in FILES]
CHAPTERS = [
    page for page in PAGES if page.startswith("notebooks/") and not re.search("your_|how_", page)
]


@pytest.mark.parametrize("name", PAGES)
def test_links_images_and_math(visit, name):
    page = visit(name)
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        url = urlparse(link)
        if url.scheme == "file":
            target = Path(url2pathname(url.path))
            assert target.exists(), link
            assert not url.fragment or f'id="{unquote(url.fragment)}"' in target.read_text(), link
    for image in page.locator("article img").all():
        assert image.evaluate("image => image.naturalWidth") > 0
        assert len(image.get_attribute("alt").split()) >= 8
        assert image.evaluate(
            "image => image.closest('figure').querySelector('figcaption') != null"
        )
    formulas = page.locator("article .math")
    expect(page.locator("article .math mjx-container")).to_have_count(formulas.count())
    expect(page.locator("mjx-merror")).to_have_count(0)
    page.eval_on_selector_all("article p code", "spans => spans.forEach(span => span.remove())")
    for paragraph in page.locator("article p").all_inner_texts():
        assert not re.search(r"\{numref|\{cite|\{glue|\$|\*\*\w.*\*\*", paragraph)


@pytest.mark.parametrize("name", PAGES)
def test_a_phone_in_the_dark_theme(visit, phone, name):
    page = visit(name, color_scheme="dark", **phone)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert page.evaluate("document.documentElement.scrollWidth <= 375")
    for table in page.locator("article table:visible").all():
        assert table.evaluate("table => table.scrollWidth <= table.parentElement.clientWidth + 1")
    for code in page.locator("article pre:visible").all():
        assert code.evaluate("code => code.scrollWidth <= code.clientWidth + 1")
    for image in page.locator("article img").all():
        expect(image).to_have_css("filter", "none")


def test_a_stacked_table_says_what_it_holds(visit, phone):
    votes = visit("notebooks/shootout.html", **phone).locator("table.stacked", has_text="Winner")
    expect(votes.locator("th:visible")).to_have_text(["Share of the vote"])
    expect(votes.locator("td:last-child").first).to_have_attribute("data-column", "Winner")


def test_the_contents_drawer_closes_on_the_section_that_is_tapped(visit, phone):
    page = visit("notebooks/thresholds.html", **phone)
    page.locator("button.secondary-toggle:visible").first.tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="needs full ink").tap()
    expect(drawer).to_be_hidden()
    expect(page.locator("h2", has_text="needs full ink")).to_be_in_viewport()


def test_the_phone_menu_opens(visit, phone):
    page = visit(PAGES[0], **phone)
    page.locator("button.primary-toggle:visible").first.tap()
    page.locator("a:visible", has_text="Bibliography").first.tap()
    expect(page.locator("article h1")).to_contain_text("Bibliography")


@pytest.mark.parametrize(
    ("word", "name"),
    [("hubness", "exponents"), ("scRNA", "keeps_and_loses"), ("download", "your_table")],
)
def test_search_quotes_the_passage_and_highlights_the_word_offline(visit, word, name):
    page, any_case = visit(f"search.html?q={word}"), re.compile(word, re.I)
    result = page.locator("#search-results li", has=page.locator(f"a[href*='{name}.html']")).first
    expect(result.locator("p.context .highlighted").first).to_have_text(any_case)
    assert len(result.locator("p.context").inner_text().split()) > 5
    result.locator("a").click()
    expect(page.locator("article p .highlighted", has_text=any_case).first).to_be_in_viewport()


def lands_on(page, link):
    """Follow a link, and return the section at the top of the screen."""
    link.tap()
    page.wait_for_url(re.compile("#"))
    section = page.locator(f"section[id='{urlparse(page.url).fragment}']")
    heading = section.locator("h1, h2, h3").first
    expect(heading).to_be_in_viewport(ratio=1)
    return section


def test_each_verdict_links_to_the_section_that_holds_its_numbers(visit, phone):
    page = visit("book/verdicts.html", **phone)
    start, rows = (
        page.url,
        [row.locator("td").all_inner_texts() for row in page.locator("article tbody tr").all()],
    )
    claims = {label.rstrip("ab") for label, *_ in rows}
    assert claims == {*(f"K{i}" for i in range(1, 12)), *(f"G{i}" for i in range(1, 11))}
    for label, _, ruling, evidence in rows:
        assert ruling in ("holds", "does not hold", "inconclusive")
        page.goto(start)
        section = lands_on(page, page.get_by_role("link", name=label, exact=True))
        expect(section.locator("section")).to_have_count(0)
        text = section.inner_text()
        assert label not in text  # The chapters have no boxes of verdicts.
        results = re.findall(r"\d+\.\d+|\d+%|\de[-+]\d+", evidence)
        assert all(number in text for number in results), label


def test_each_finding_links_to_a_section_with_its_numbers(visit, phone):
    page = visit(PAGES[0], **phone)
    start, findings = page.url, page.locator("article li")
    assert findings.count() >= 8
    for i in range(findings.count()):
        page.goto(start)
        numbers = findings.nth(i).locator(".pasted-text").all_inner_texts()
        section = lands_on(page, findings.nth(i).locator("a").first)
        for number in numbers:
            expect(section).to_contain_text(number.split()[0])


def test_the_front_page_shows_both_ideas_before_a_finding_and_links_the_explorers(visit):
    page = visit(PAGES[0])
    first_finding = page.locator("article li").first.bounding_box()["y"]
    assert page.locator("article figure").nth(1).bounding_box()["y"] < first_finding
    for name in ("distance", "grid", "map"):
        expect(page.locator(f"article a[href*='explore_{name}']").first).to_be_visible()


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_opens_on_a_figure_and_not_on_imports(visit, name):
    page = visit(name, viewport={"width": 1300, "height": 900})
    assert page.locator("article :is(figure, .explorer)").first.bounding_box()["y"] < 1100
    expect(page.locator(".tag_imports .cell_input")).to_be_hidden()
    page.locator(".tag_imports summary").click()
    expect(page.locator(".tag_imports .cell_input")).to_contain_text("import")
    for caption in page.locator("article figcaption").all_inner_texts():
        assert re.match(r"Figure \d+\. \S", caption)


def test_a_stored_result_unfolds_to_its_parameters_and_script(visit):
    fold = visit("notebooks/weightings.html").locator(".stored").first
    expect(fold).to_have_class(re.compile("toggle-hidden"))
    fold.locator(".admonition-title").click()
    expect(fold).not_to_have_class(re.compile("toggle-hidden"))
    for text in ("blocks = 20", "EXPERIMENT = Experiment("):
        expect(fold).to_contain_text(text)


def test_a_figure_enlarges_in_its_true_colors_and_closes(visit, phone):
    page = visit("notebooks/thresholds.html", color_scheme="dark", **phone)
    hint = "button => getComputedStyle(button, '::after').content"
    assert "enlarge" in page.locator("button.enlarge").first.evaluate(hint)
    figure, large = page.locator("article figure img").first, page.locator("dialog.enlarged img")
    figure.tap()
    assert large.bounding_box()["width"] > 2 * figure.bounding_box()["width"]
    expect(large).to_have_css("filter", "none")
    page.get_by_role("button", name="Close").tap()
    expect(large).to_have_count(0)
    page.locator("button.enlarge").first.press("Enter")
    expect(large).to_be_visible()


def test_the_download_button_saves_the_notebook(visit):
    page = visit("notebooks/your_table.html")
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as saving:
        page.locator("a.btn-download-source-button").click()
    assert saving.value.suggested_filename == "your_table.ipynb"
    assert saving.value.path().read_bytes() == (ROOT / "notebooks/your_table.ipynb").read_bytes()


def test_fitted_attributes_keep_their_underscore(visit):
    expect(visit("book/api.html").locator("article")).to_contain_text("best_params_")


def test_the_affinities_attributes_are_listed_apart_and_no_description_repeats(visit):
    entry = visit("book/api.html").locator("[id='neighborlab.GammaSmoothedPerplexityNN'] + dd")
    items = entry.locator("li").all_inner_texts()
    assert {"neighbors_", "distances_"} <= {item.split()[0] for item in items}
    descriptions = [item.partition(" – ")[2] for item in items if " – " in item]
    assert len(descriptions) == len(set(descriptions)) > 3


@pytest.mark.parametrize("name", [PAGES[0], "notebooks/your_table.html", "notebooks/your_map.html"])
def test_the_install_command_gives_the_address_of_the_wheel_that_the_site_serves(visit, name):
    command = visit(name).locator("article pre", has_text="pip install").inner_text()
    (wheel,) = (ROOT / "_build" / "html").glob("*.whl")
    assert command.split()[:3] == ["pip", "install", wheel.as_uri()]
