"""Find the box of a form that an error in the quiz file is about, so that the editor can show the error beside it.

The quiz file's reader knows nothing of forms, but its messages name settings, parts and values. One example is 'part 2:
answer = "a +" cannot be worked out'. Each box that a message could be about is a candidate, and the likeliest is
chosen. A wrong choice only misplaces the message. `texts` has what was typed in each box, by the box's name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.editing.boxes import FieldGroup, SettingBox, Texts, cleaned, controls

# The number of the part that a message is about, as in "part 2" or "part, entry 2".
_PART = re.compile(r"\bpart(?:, entry)? ([0-9]{1,2})\b")
# What a message repeats of the author's own text, which may spell a setting's name by chance: the value in answer =
# "hint + 1", anything in curly quotes, or the list of their names.
_AUTHORS_WORDS = re.compile(r'(?<== )"[^"]*"|“[^”]*”|The names are: .*')
# Anything in quotes. The opening one must not follow a letter, or the apostrophe of "question's" would count.
_QUOTED = re.compile(r"""(?<!\w)["'“]([^"'”]+)["'”]""")


class _Place(NamedTuple):
    """A box or a row that a message may be about. The fields are in order of weight, and the least is likeliest."""

    is_in_passing: bool  # the message names the setting, but neither its value nor one of its rows
    mention: int  # how far into the message it is named
    is_other_part: bool  # the message names a part, and the box is not in it
    is_unquoted: bool  # the message quotes nothing that is typed there
    name: str


def _places(message: str, form: list[FieldGroup], texts: Texts) -> Iterator[_Place]:
    """Yield each box or row that the message names."""
    plain = _AUTHORS_WORDS.sub(lambda words: " " * len(words[0]), message)
    named = _PART.search(plain)
    part = int(named[1]) - 1 if named else None
    quoted = [re.compile(rf"(?<!\w){re.escape(words)}(?!\w)") for words in _QUOTED.findall(message)]

    def is_unquoted(typed: str) -> bool:
        if not typed.strip():  # an empty box fits a message that says something is missing
            return "missing" not in message
        return not any(words.search(typed) for words in quoted)

    for group, field in controls(form):
        name, is_other_part = group.prefix + field.setting, part is not None and group.path != ("part", part)
        settings = "|".join(map(re.escape, field.settings))
        # The setting's name as a whole word, and whether the message goes on to quote its value.
        for found in re.finditer(rf"(?<![\w-])(?:{settings})(?![\w-])(?P<equals> =)?", plain):
            yield _Place(not found["equals"], found.start(), is_other_part, is_unquoted(texts.get(name, "")), name)
        if isinstance(field, SettingBox):
            continue
        for row, typed in field.typed(texts, group.prefix).items():
            # As in "let.n", "in vary, a", "the mistake odds", or a message that starts with the name in quotes.
            row_name = re.escape(cleaned(typed.get("name", "")))
            before = rf'{field.setting.removesuffix("s")}s?(?:\.|,? | for )|^"'
            if row_name and (mention := re.search(rf"(?:{before}){row_name}(?![\w-])", plain)):
                yield _Place(False, mention.start(), is_other_part, is_unquoted(" ".join(typed.values())), row)


def place_of(message: str, form: list[FieldGroup], texts: Texts) -> str:
    """Return the name of the box or row that a message is about, or "" if it names no setting of the form."""
    places = list(_places(message, form, texts))
    return min(places).name if places else ""
