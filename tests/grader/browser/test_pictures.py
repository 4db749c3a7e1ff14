"""The script that makes the manual's pictures, which also follows the four guides in a browser."""

import pytest

from tests.support import ROOT


def test_the_script_makes_every_picture_in_the_manual(page, tmp_path):
    pytest.importorskip("lti1p3platform")
    from tests.pictures.taking import take_pictures

    folder = tmp_path / "pictures"
    folder.mkdir()
    take_pictures(page.context.browser, tmp_path, folder)
    assert {path.name for path in folder.iterdir()} == {path.name for path in (ROOT / "docs").rglob("*.png")}
