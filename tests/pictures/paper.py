"""A paper exam: a sheet that a simulated student has filled in, and their handwriting in the queue."""

from PIL import ImageOps

from grader import generate, grade
from tests.grader.scans.exams import as_pdf, print_exam
from tests.pictures.camera import FRAME_COLOUR, screenshot
from tests.serving import Server
from tests.support import quiz

EXAM = quiz('kind = "assign"; difficulty = "easy"', 'kind = "bisector"')
PAGE_SIZE = (630, 891)


def photograph_a_paper_exam(camera, root):
    folder = root / "exam"
    (root / "exam.toml").write_text(EXAM)
    (root / "class.csv").write_text("id,name\ns001,Sample Aardvark\n")
    generate(root / "exam.toml", folder, root / "class.csv")
    (sheet,) = print_exam(folder, root / "paper").values()
    scans = sheet.all_scanned(q2=sheet.parts["q2"].text.strip('"'))
    camera.save("paper-sheet", ImageOps.expand(scans[0].resize(PAGE_SIZE), 1, FRAME_COLOUR))
    grade(folder, as_pdf(root / "scans.pdf", scans), feedback=False)
    with Server(folder) as server:
        page = camera.open(server.staff_link)
        page.get_by_role("textbox").fill("Sample TA")
        page.keyboard.press("Enter")
        page.wait_for_url(lambda address: "/name" not in address)
        page.goto(f"{server.address}/staff/quiz/exam/queue")
        page.wait_for_selector("img.scan")
        page.wait_for_load_state()
        camera.save("paper-queue", screenshot(page))
