"""The commands for writing a quiz: demo, init and preview."""

from pathlib import Path

from click import UsageError, argument, command, option

from grader.cli import arguments
from grader.cli.arguments import PATH

_week = option("--week", default="3", metavar="N", help="A week from 1 to 12, or an exam's weeks: 1-4, 1-8 or 1-12.")


@command()
@argument("folder", required=False, type=PATH, metavar="[DIR]")
@_week
def demo(folder: Path | None, week: str) -> None:
    """Run a week and a course for a made-up class.

    By default, DIR is kmquiz-demo.
    """
    from grader.demo.week import run_demo

    run_demo(folder or Path("kmquiz-demo" if week == "3" else f"kmquiz-demo-{week}"), print, week)


@command()
@argument("folder", default=".", type=PATH, metavar="[DIR]")
@option("--starter", default="week", metavar="NAME", help="For week 3: week, short or exam.")
@_week
@option("--course", is_flag=True, help="Write a whole course: twelve weeks and two exams.")
@option("--start", metavar="DAY", help="The course's first day, as in 2031-01-13. By default, next Monday.")
@option("--timezone", metavar="ZONE", help="As in Asia/Kolkata. By default, this computer's.")
@option("--from", "old", type=PATH, metavar="FILE", help="A course file to copy for another term.")
def init(
    folder: Path, starter: str, week: str, course: bool, start: str | None, timezone: str | None, old: Path | None
) -> None:
    """Write a quiz file or a course, and a sample roster."""
    if course or old:
        from grader.issuing.course_starter import init_course

        first, *others = init_course(folder, start, timezone, old)
        print(f"Wrote {first} and {len(others)} more files. Put your class list in roster.csv, and check the dates.")
        print(f"Next: kmquiz generate {first} --out {folder / 'ml'}")
        return
    if start or timezone:
        raise UsageError("--start and --timezone are for a course. Add --course.")
    from grader.issuing import starter as starters

    written = starters.init(folder, starter, week)
    print(f"Wrote {' and '.join(map(str, written))}. Next: kmquiz preview {written[0]}")


@command()
@arguments.quiz
@option("--out", type=PATH, help="The page. By default, preview.html beside the quiz file.")
@option("--variants", default=3, help="How many variants of each question to show.")
def preview(quiz: Path, out: Path | None, variants: int) -> None:
    """Show sample variants, solutions and their variety."""
    import grader

    print(f"Open {grader.preview(quiz, out, variants)}")


COMMANDS = [demo, init, preview]
