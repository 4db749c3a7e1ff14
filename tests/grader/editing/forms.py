"""A form's controls as a browser would send them."""

from grader.editing.boxes import SettingBox, applied, controls
from grader.editing.forms import question_form


def as_shown(form, stated):
    texts = {}
    for group, field in controls(form):
        name, table = group.prefix + field.setting, group.table(stated)
        if isinstance(field, SettingBox):
            texts[name] = field.shown(table).replace("\n", "\r\n")
            continue
        spare = {column.setting: "" for column in field.columns}
        for number, row in enumerate([*field.shown(table), spare], 1):
            texts |= {f"{name}.{number}.{column}": text for column, text in row.items()}
        texts |= {group.prefix + box.setting: box.write(table) for box in field.under}
    return texts


def edited(folder, stated, typed):
    form = question_form(stated, folder)
    return applied(form, stated, as_shown(form, stated) | {f"set.{name}": text for name, text in typed.items()})
