"""Three weeks of the course, in the order in which its instructor, a student and a TA live them."""

from grader.demo.week import STUDENTS
from grader.store.key import parts_of
from tests.pictures.camera import LAPTOP, PHONE, screenshot, scroll_to
from tests.pictures.course import ABSENT, FOLLOWED

WEEK = "Week 3: K-means"
PUZZLING = "s012"  # the student who answers one question in words
WRITTEN_ANSWERS = [
    "Each pass lowers the objective, so no labelling can come twice, and there are only finitely many.",
    "The objective goes down at every pass and cannot be negative.",
    "Because the centroids stop moving.",
]


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def decide(page, key):
    """Press a key that gives marks, and wait for the next item of the queue."""
    with page.expect_navigation():
        page.keyboard.press(key)


def instructor_adds_a_question(camera, course):
    page = camera.open(course.link_of("Sample Instructor"), {"width": 1400, "height": 800})
    follow(page, "Editor")
    follow(page, WEEK)
    page.wait_for_selector("[data-spread]:not([inert]) :text('Copying would earn')")
    camera.save("editor", screenshot(page))

    follow(page, "Add a question")
    page.get_by_text("A written answer", exact=True).click()
    press(page, "Add to the quiz")
    page.wait_for_selector("[data-editing]")
    follow(page, "Review and issue")
    page.set_viewport_size(LAPTOP)
    press(page, "Review")
    page.wait_for_selector("h2:text('What will happen')")
    camera.save("editor-review", screenshot(page, 560))
    press(page, "Issue")
    page.wait_for_selector("h1:text('Issued')")


def class_hands_in(course):
    for quiz, day in (("week1", "2031-01-18"), ("week2", "2031-01-25")):
        course.clock.set(f"{day} 18:00")
        for student in STUDENTS:
            course.hand_in(quiz, student)
    course.clock.set("2031-01-31 18:00")
    for number, student in enumerate(STUDENTS):
        puzzling = {"q6": "the line halfway between them"} if student == PUZZLING else {}
        if student not in (FOLLOWED, ABSENT):
            course.hand_in("week3", student, q9=WRITTEN_ANSWERS[number % len(WRITTEN_ANSWERS)], **puzzling)


def student_answers(camera, course):
    """Return the pictures of the student's home page and first question."""
    page = camera.open(course.link_of(FOLLOWED), PHONE)
    home = screenshot(page)
    follow(page, WEEK)
    for point in (0, 1, 2):
        page.locator("#question-q1 [type=radio][value='1']").nth(point).check()
    page.wait_for_selector("[data-status]:text('Saved')")
    scroll_to(page.locator("#question-q1 svg"))
    question = screenshot(page)

    parts = parts_of(course.questions("week3", FOLLOWED))
    answers = {name: part.text.strip('"') for name, part in parts.items() if not part.is_written}
    mistake = parts["q1"].mistakes[0][1]
    answers |= {"q1": parts["q1"].asked.typed(parts["q1"].asked.load(mistake)), "q9": WRITTEN_ANSWERS[1]}
    for name, text in answers.items():
        # Buttons and grids follow the text box, which may be folded away.
        page.locator(f"#{name}").evaluate(
            "(box, text) => { box.value = text; box.dispatchEvent(new Event('input', { bubbles: true })) }", text
        )
    page.wait_for_selector("[data-status]:text('Saved')")
    page.reload()
    scroll_to(page.get_by_text("Find the equation of the boundary"))
    camera.save("student-quiz", home, question, screenshot(page))
    press(page, "Hand in")
    page.wait_for_selector("h1:text('Handed in')")
    camera.save("student-receipt", screenshot(page, 520))
    return home, question


def instructor_looks(camera, course):
    """Return the picture of the course's page."""
    page = camera.open(course.link_of("Sample Instructor"))
    camera.save("course", screenshot(page, 480))
    return screenshot(page)


def ta_reviews(camera, course):
    course.clock.set("2031-02-03 10:00")
    page = camera.open(course.link_of("Sample TA"))
    follow(page, WEEK)
    page.wait_for_selector(":text('To review')")
    camera.save("ta-overview", screenshot(page, 650))
    follow(page, "Review")
    page.wait_for_selector("h1:has-text('Q6')")
    camera.save("ta-queue", screenshot(page))
    decide(page, "n")
    page.wait_for_selector("legend:text('Rubric')")
    page.keyboard.press("1")
    page.keyboard.press("2")
    camera.save("ta-rubric", screenshot(page))
    decide(page, "Enter")
    page.keyboard.press("1")
    decide(page, "Enter")
    decide(page, "n")
    follow(page, "Overview")
    page.get_by_label("Their id or e-mail address").fill(PUZZLING)
    press(page, "Open")
    page.wait_for_selector("h2:text('History')")
    camera.save("ta-student", screenshot(page, 1080))


def ta_fills_in_the_gradebook(camera, course):
    rows = [f"Sample {animal},4{student[1:]},{student},\n" for student, animal in STUDENTS.items()]
    export = course.root / "gradebook.csv"
    export.write_text(f"Student,ID,SIS User ID,{WEEK} (5512)\nPoints Possible,,,15\n" + "".join(rows))
    page = camera.open(course.link_of("Sample TA"))
    follow(page, WEEK)
    page.get_by_label("The LMS's gradebook export").set_input_files(export)
    press(page, "Fill it in")
    page.get_by_role("link", name="Download upload.csv").wait_for()
    camera.save("ta-upload", screenshot(page, 440))


def student_reads_feedback(camera, course):
    page = camera.open(course.link_of(FOLLOWED), PHONE)
    follow(page, WEEK)
    marks = screenshot(page)
    scroll_to(page.locator(".box.wrong"))
    mistake = screenshot(page)
    follow(page, "Practise this")
    camera.save("student-marks", marks, mistake, screenshot(page))


def instructor_reads_reports(camera, course):
    page = camera.open(course.link_of("Sample Instructor"))
    follow(page, "Difficulties")
    camera.save("difficulties", screenshot(page, 560))
    follow(page, "Term")
    page.wait_for_selector("[data-running]", state="detached")
    camera.save("term", screenshot(page))


def instructor_drops_a_question(camera, course):
    page = camera.open(course.link_of("Sample Instructor"))
    follow(page, "Editor")
    follow(page, WEEK)
    follow(page, "Find the wrong step")
    page.get_by_label("Marks", exact=True).fill("0")
    press(page, "Save")
    follow(page, "Review and issue")
    press(page, "Review")
    page.wait_for_selector("h2:text('What will happen')")
    camera.save("editor-correction", screenshot(page, 620))


def photograph_the_term(camera, course):
    instructor_adds_a_question(camera, course)
    class_hands_in(course)
    camera.save("front", *student_answers(camera, course), instructor_looks(camera, course))
    ta_reviews(camera, course)
    ta_fills_in_the_gradebook(camera, course)
    student_reads_feedback(camera, course)
    instructor_reads_reports(camera, course)
    instructor_drops_a_question(camera, course)
