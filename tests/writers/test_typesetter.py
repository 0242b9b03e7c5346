import io
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import pikepdf
import psutil
import pytest

from chainqual import writers
from chainqual.errors import OutputError
from chainqual.writers import fonts, start_typesetter, typesetter
from chainqual.writers.pdf_picture import PdfPicture
from validation.pdf_pages import read_pages

ONE_FONT = (("text", fonts.TEXT_FILES[False, False]),)
STYLE = "<style>body { font-family: text }</style>"


def count(html="<p>x</p>", files=ONE_FONT):
    return start_typesetter().call("count_pages", html, files).result()


def test_no_url_is_loaded(tmp_path):
    sheet = tmp_path / "own.css"
    sheet.write_text("p { color: red }")
    with pytest.raises(OutputError, match="disallowed protocol"):
        count(f"<link rel='stylesheet' href='{sheet.as_uri()}'><p>x</p>")


def test_a_system_font_is_out_of_reach():
    html = "<p style='font-family: DejaVu Sans, sans-serif'>x</p>"
    (page,) = read_pages(start_typesetter().call("write_pdf", html, ONE_FONT, [], "").result())
    assert [run.font for run in page.runs] == ["STIXGeneral-Regular"]


def test_a_file_that_pango_cannot_load_is_refused():
    with pytest.raises(OutputError, match="cannot be loaded"):
        count(files=(("text", Path(__file__)),))


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # WeasyPrint's colour profile
def test_a_label_is_stamped_wherever_it_stands_and_its_page_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # for WeasyPrint's copies of the fonts
    html = f"{STYLE}<div id='picture-0' style='height: 99pt'></div>"
    picture = PdfPicture(99, 99, b"", [], [(0, "1 0 0 1 0 0"), (0, "1 0 0 1 30 0")])
    content = typesetter.write_pdf(html, ONE_FONT, [picture], f"{STYLE}<p>twice</p>")
    (page,) = read_pages(content)
    assert page.text == "twicetwice"
    assert page.runs[1].box.left - page.runs[0].box.left == pytest.approx(30)
    with pikepdf.open(io.BytesIO(content)) as pdf:
        ((_, font),) = pdf.pages[0].Resources.Font.items()
        program = font.DescendantFonts[0].FontDescriptor.FontFile2
        assert program.read_bytes() == ONE_FONT[0][1].read_bytes()


def test_one_process_serves_every_document_and_is_replaced_if_it_ends():
    child = start_typesetter().process
    assert (count(), start_typesetter().process) == (1, child)
    child.kill()
    child.wait()
    assert count() == 1


@pytest.fixture
def with_weasyprint(tmp_path, monkeypatch):
    """Has a new process import the given source in place of WeasyPrint."""
    monkeypatch.setattr(writers, "_typesetter_of", cache(writers._typesetter_of.__wrapped__))
    monkeypatch.syspath_prepend(tmp_path)
    return (tmp_path / "weasyprint.py").write_text


@pytest.mark.parametrize(
    ("platform", "remedy"),
    [
        ("linux", "apt install"),
        ("darwin", "brew install pango.*DYLD_FALLBACK_LIBRARY_PATH"),
        ("win32", "pacman -S.*WEASYPRINT_DLL_DIRECTORIES"),
    ],
)
def test_missing_pango_is_one_line(with_weasyprint, capfd, platform, remedy):
    with_weasyprint(f"import sys; sys.platform = {platform!r}; print('Banner'); raise OSError")
    with pytest.raises(OutputError, match=f"^Writing a PDF needs.*{remedy}.*$"):
        count()
    assert capfd.readouterr() == ("", "")


def test_a_process_that_dies_is_reported_with_its_last_words(with_weasyprint):
    with_weasyprint("import absent")
    with pytest.raises(OutputError, match=r"ended .*No module named 'absent'"):
        count()


UNGUARDED = """
import os, sys
from chainqual.writers import start_typesetter
print(start_typesetter().process.pid, flush=True)
if sys.argv[1] == "killed":
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("ending", ["normal", "killed"])
def test_a_script_runs_once_and_leaves_no_process_or_file(tmp_path, ending):
    script, scratch = tmp_path / "script.py", tmp_path / "scratch"
    script.write_text(UNGUARDED)
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    run = subprocess.run([sys.executable, script, ending], env=environment, capture_output=True)
    deadline = time.monotonic() + 60
    while is_running(int(run.stdout)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (is_running(int(run.stdout)), list(scratch.iterdir())) == (False, [])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
