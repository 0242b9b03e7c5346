import pytest

from chainqual.plan.style import HouseStyle
from chainqual.writers.document import render
from validation.pdf_pages import read_pages


@pytest.mark.parametrize(("rows", "words"), [(9, 130), (25, 40), (3, 700), (40, 60)])
def test_rows_that_would_stay_together_may_overfill_a_page(tmp_path, rows, words):
    body = "".join(f"<tr><td>row{n}.</td><td>{'lengthy ' * words}</td></tr>" for n in range(rows))
    head = "<thead><tr><th>Name</th><th>Text</th></tr></thead>"
    (tmp_path / "a.html").write_text(f'<table class="whole">{head}<tbody>{body}</tbody></table>')
    document = render(tmp_path / "a.html", {}, title="A", protocol="P", style=HouseStyle())
    text = "".join(page.text for page in read_pages(document.files("a", ["pdf"])["a.pdf"]))
    assert [n for n in range(rows) if f"row{n}." not in text] == []
    assert text.count("lengthy") == rows * words
