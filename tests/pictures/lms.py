"""Linking the test LMS, as the administrators' guide does it."""

from tests.lms.courses import User
from tests.lms.school import TEACHER, School, wait_until
from tests.pictures.camera import screenshot

DIALOGUE = {"width": 530, "height": 560}  # about the size of the frame that an LMS gives


def photograph_an_lms_link(camera, root):
    with School(root) as school:
        lms = school.lms
        students = [User(str(number), name=f"Sample {number}", number=f"s{number:03}") for number in range(1, 25)]
        lms_course = lms.add_course("Machine Learning", TEACHER, *students)

        instructor = camera.open(school.server.staff_link)
        instructor.get_by_role("link", name="LMS").click()
        instructor.get_by_role("button", name="Make a registration address").click()
        address = instructor.locator("#registration").input_value()
        camera.save("lms-register", screenshot(instructor, 500))
        instructor.get_by_role("button", name="Make a code").click()
        code = instructor.locator("#code").input_value()

        inside = camera.open(lms.registering(address), DIALOGUE)
        inside.get_by_role("button", name="Register").click()
        inside.get_by_role("button", name="Close").wait_for()
        inside.goto(lms.login_url(lms_course, TEACHER.id))
        inside.get_by_label("Code").fill(code)
        tying = screenshot(inside)
        inside.get_by_role("button", name="Tie this course").click()
        inside.get_by_label("Week 1").check()
        camera.save("lms-tie", tying, screenshot(inside))
        inside.get_by_role("button", name="Add").click()
        inside.get_by_text("Added 1 link").wait_for()

        (week,) = lms_course.links
        for student in students:
            device, _ = school.launch(lms_course, student.id, week)
            device.hand_in({"q1": "43", "q2": "1.5"})
        school.grade("week1", withhold=False)
        wait_until(lambda: len(week.column.grades) == len(students))
        instructor.get_by_role("link", name="LMS").click()
        instructor.wait_for_load_state()
        camera.save("lms-scores", screenshot(instructor, 465))
