import re
import tempfile
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from templates.environment import new_environment
from templates.media.html import html, prose
from templates.media.markdown import markdown
from templates.media.terminal import plain, terminal
from templates.passage import escaped


@pytest.mark.parametrize(
    "text", ["<script>x</script>", r"$\text{<img src=x onerror=y>}$", "[a](javascript:b)", r"$\href{javascript:a}{b}$"]
)
def test_text_cannot_become_markup(text):
    assert not re.search("<script|<img|href=", html([text]))


@pytest.mark.parametrize("text", ["costs $5 and $6", "a_b *c* `d` <e> [f](g) {0} \\ # | $x$", "__init__"])
def test_escaped_text_comes_out_as_it_went_in(text):
    assert unescape(html([escaped(text)])) == f"<p>{text}</p>\n"
    assert plain(escaped(text)) == text


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["**", "**a**", "**1.**", "a", "1", *" .)(-+=_/'\n"]), max_size=6), st.booleans())
def test_plain_words_come_out_as_the_markdown_library_writes_them(pieces, inline):
    library, text = MarkdownIt("commonmark"), "".join(pieces)
    assert prose(text, inline=inline) == (library.renderInline if inline else library.render)(text)


def test_broken_tex_is_shown_as_it_is():
    assert "<code>x^</code>" in html(["$x^$"]) and plain("$x^$") == "x^"


@pytest.mark.parametrize("sort", ["png", "jpeg", "gif", "webp", "svg+xml"])
def test_an_image_survives_in_every_medium(sort):
    address = f"data:image/{sort};base64,iVBORw0K+/=="
    passage = [f"Before ![A run of $K$ and $n < 2$]({address}) and $x$."]
    assert f'<img src="{address}" alt="A run of K and n &lt; 2" /> and <span' in html(passage)
    assert address in markdown(passage)
    assert terminal(passage) == "Before [Image: A run of K and n < 2] and x."


@pytest.mark.parametrize(
    "damage", ["cut at 0", "cut at 20", "cut at 200", "a folder for a file", "a file for the folder"]
)
def test_a_damaged_template_cache_stops_nothing(damage, tmp_path, monkeypatch):
    def page():
        return new_environment().get_template("pages/base.html.j2").render()

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    whole = page()
    files = list(tmp_path.rglob("*.cache"))
    assert files
    for file in files:
        if damage.startswith("cut"):
            file.write_bytes(file.read_bytes()[: int(damage.split()[-1])])
        else:
            file.unlink()
        if damage == "a folder for a file":
            file.mkdir()
    if damage == "a file for the folder" and files[0].parent != tmp_path:
        files[0].parent.rmdir()
        files[0].parent.touch()
    assert page() == whole
