"""The order in which the manual's pictures are taken."""

from tests.pictures.camera import Camera
from tests.pictures.course import guides_course
from tests.pictures.kinds import collect_figures
from tests.pictures.lms import photograph_an_lms_link
from tests.pictures.paper import photograph_a_paper_exam
from tests.pictures.term import photograph_the_term


def take_pictures(browser, scratch, folder):
    """Save every picture in `folder`. The courses that they show are made under `scratch`."""
    camera = Camera(browser, folder)
    for name in ("term", "paper", "lms", "kinds"):
        (scratch / name).mkdir()
    with guides_course(scratch / "term") as course:
        photograph_the_term(camera, course)
    photograph_a_paper_exam(camera, scratch / "paper")
    photograph_an_lms_link(camera, scratch / "lms")
    collect_figures(camera, scratch / "kinds")
