"""Data as people paste and type them."""

import pandas as pd
import pytest

from grader import InputError
from grader.student.typed_data import given_as_typed, read_texts
from grader.student.typed_trees import tree_text
from problems.topics import kind_named
from tests.support import kmquiz_here

POINTS = [[1, 2], [3, -4], [5.5, 6], [7, 8]]
FRAME = pd.DataFrame(POINTS, columns=["height", "weight"])
TREE = {"feature": 1, "threshold": 3, "yes": {"feature": 2, "threshold": -0.5, "yes": -1, "no": 1}, "no": 1}


def read(kind, labelled=False, **texts):
    return given_as_typed(kind_named(kind), texts, labelled=labelled)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n3 -4\n5.5 6\n7 8",
        "1, 2\n3, -4\n5.5, 6\n7, 8\n",
        "1,2\r\n3,-4\r\n5.5,6\r\n7,8\r\n",
        "1\t2\n3\t-4\n5.5\t6\n7\t8\n",
        "1\t2\t\n3\t−4\t\n5,5\t6\t\n\t\t\n7\t8\t\n",
        "x;y\n1;2\n3;-4\n5,5;6\n7;8",
        "1 2;\n3 -4;\n5.5 6;\n7 8",
        "(1, 2)\n(3, -4)\n(5.5, 6)\n(7, 8)",
        "(1, 2),\n(3, -4),\n(5.5, 6),\n(7, 8)",
        "[[1 2]\n [3 -4]\n [5.5 6]\n [7 8]]",
        '\ufeff"Height (cm)","Weight, kg"\n"1","2"\n3,-4\n\n5.5,6\n7,8',
        "| x1 | x2 |\n|---|---|\n| 1 | 2 |\n| 3 | -4 |\n| 5.5 | 6 |\n| 7 | 8 |",
        "  1   2\n  3  -4\n5.5   6\n  7   8",
        "Table 1\t\n1\t2\n3\t-4\n5.5\t6\n7\t8",
        "Heights, week 3\n\nSource: made up\nx y\n1 2\n3 -4\n5.5 6\n7 8",
        "Table 1\nx y\n1 2\n3 -4\n5.5 6\n7 8",
        "Our data,\nx,y\n1,2\n3,-4\n5.5,6\n7,8",
        "## Our data\n| x1 | x2 |\n|---|---|\n| 1 | 2 |\n| 3 | -4 |\n| 5.5 | 6 |\n| 7 | 8 |",
        f"Our data\n{FRAME}",
        str(FRAME),
        FRAME.to_csv(),
        FRAME.to_csv(sep="\t", index=False),
    ],
)
def test_four_points_one_to_a_line_are_four_points(text):
    assert read("pca", points=text) == {"points": POINTS}


@pytest.mark.parametrize("text", ["1\n0\n1", "label\n1\n0\n1\n", "1\t0\t1", "1, 0,\n1", "1 0 1"])
def test_a_list_is_a_row_or_a_column(text):
    assert read("knn", y=text) == {"y": [1, 0, 1]}


@pytest.mark.parametrize(
    ("texts", "fault"),
    [
        ({"points": "1\t2\n3\t\n5\t6"}, "row 2 has an empty cell in column 2"),
        ({"points": "1 2\n3 four"}, "“four” in row 2 is not a number"),
        ({"points": "NaN 2\n3 4\n5 6"}, "“NaN” in row 1 is not a number"),
        ({"points": "1 2\nx y\n3 4"}, "“x” in row 2 is not a number"),
        ({"points": "1,5 2,5\n3,5 4,5"}, "is not a number"),
        ({"y": "1,5\n2,5"}, "2 rows and 2 columns, where one list belongs"),
        ({"points": "1\n" * 5000}, "more than 1000 rows"),
        ({"points": ",\n,"}, "no values"),
    ],
)
def test_what_cannot_be_read_is_named(texts, fault):
    with pytest.raises(InputError, match=fault):
        read("knn", **texts)


def test_a_sheet_of_categories_with_its_labels_last():
    rows = [["sunny", "hot", "no"], ["rain", "hot", "yes"], ["sunny", "very mild", "yes"], ["rain", "hot", "no"]]
    sheet = "\n".join(map("\t".join, rows))
    expected = {"points": [row[:2] for row in rows], "y": [row[2] for row in rows]}
    headed = read_texts(kind_named("naive-bayes"), {"points": "Outlook\tTemp\tPlay\n" + sheet}, labelled=True)
    assert (headed.given, headed.headings) == (expected, {"points": ["Outlook", "Temp"]})
    assert read("naive-bayes", labelled=True, points=sheet) == expected
    assert read("naive-bayes", labelled=True, points="Tennis\n" + sheet) == expected
    assert read("naive-bayes", labelled=True, points="Tennis\t\t\nOutlook\tTemp\tPlay\n" + sheet) == expected
    with pytest.raises(InputError, match=r"row 1 .*sunny.* 1 of the table's 3 values"):
        read("naive-bayes", labelled=True, points="sunny\n" + sheet)
    with pytest.raises(InputError, match="also given separately"):
        read("naive-bayes", labelled=True, points=sheet, y="no yes yes no")


def test_the_command_takes_a_csv_file(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\r\n1,2\r\n2,4\r\n", "utf-16")
    done = kmquiz_here("solve", "least-squares", "--table", tmp_path / "data.csv", "--json")
    assert '"weights": ["2"]' in done.stdout


def test_matrices_have_a_blank_line_between_them():
    assert read("network", layers="1 2\n3 4\n\n5 6") == {"layers": [[[1, 2], [3, 4]], [[5, 6]]]}


@pytest.mark.parametrize(
    "text",
    [
        tree_text(TREE),
        "x1 < 3\n no: +1\n yes: x2 < −0.5\n  yes: -1\n  no: 1",
        "if x1 < 3 then (if x2 < -0.5 then -1 else 1) else 1",
        "X1<3? x_2<-0.5? -1 1 1",
        "x1 < 3\n yes -> x2 < -0.5\n  yes -> -1\n  no -> 1\n no -> 1",
    ],
)
def test_a_tree_in_words(text):
    assert read("tree", tree=text) == {"tree": TREE}
    assert read("tree", tree=text.replace("<", "<=")) == {"tree": TREE, "inclusive": True}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("x1 < 3 yes: 1", "needs two branches"),
        ("x1 < 3 yes: 1 yes: 0", "two “yes” branches"),
        ("x1 < 3 1 0 1", "complete before"),
        ("x1 > 3 1 0", "neither a question"),
        ("x1 < 3 x2 <= 1 0 1 1", "must all ask"),
        ("x1 < 3 " * 600, "more than 511"),
    ],
)
def test_a_tree_that_is_not_whole_is_refused(text, fault):
    with pytest.raises(InputError, match=fault):
        read("tree", tree=text)
