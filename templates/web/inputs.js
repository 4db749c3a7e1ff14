// The controls of inputs.html.j2. Each is a view of a text box: it writes the box and fires `input` on it,
// and it follows the box when that is typed in. Only the box is sent, so a page works without this.
const MISSING = "?"; // stands for an empty cell, so that no reader can take the other entries to have moved up
const INDENT = "    ";
const TAP_REACH = 36; // pixels

const allIn = (element, selector) => [...element.querySelectorAll(selector)];
const listOf = (entries) => `[${entries.join(", ")}]`;

// Return the entries of a list that is written with commas. Commas inside inner brackets do not count.
function entriesOf(text) {
  const entries = [""];
  let depth = 0;
  for (const letter of text) {
    depth += "([{".includes(letter) - ")]}".includes(letter);
    if (depth < 0) return [];
    if (letter === "," && depth === 0) entries.push("");
    else entries[entries.length - 1] += letter;
  }
  const bracketed = entries.length === 1 && text.trim().match(/^[([{](.*)[)\]}]$/s);
  return bracketed ? entriesInside(bracketed[1], text) : entries.map((entry) => entry.trim());
}

// The first and last brackets of "(1)/(2)" are not a pair, and that text is one entry.
function entriesInside(inner, whole) {
  const entries = entriesOf(`${inner},`).slice(0, -1);
  return entries.length ? entries : [whole.trim()];
}

// A view has `text()`, which returns what its controls say, and `show(text)`, which sets them.
// One that may have a figure also has `tap(index)`, for a tap on that point, and `badge(index)`, the text shown on it.
// Text that a view cannot follow for certain leaves its controls empty. The server says how it is read.
const VIEWS = {
  one(element) {
    const buttons = allIn(element, "input");
    return {
      text: () => buttons.find((button) => button.checked)?.value ?? "",
      show: (text) => pickOne(buttons, text),
      tap: (index) => buttons[index].click(),
      badge: (index) => (buttons[index].checked ? "✓" : ""),
    };
  },

  set(element) {
    const boxes = allIn(element, "input"), nothing = boxes.pop();
    nothing.addEventListener("input", () => boxes.forEach((box) => (box.checked = false)));
    return {
      text() {
        const members = boxes.filter((box) => box.checked).map((box) => box.value);
        if (members.length) nothing.checked = false;
        return members.length || nothing.checked ? `{${members.join(", ")}}` : "";
      },
      show(text) {
        const members = entriesOf(text);
        const isPlain = members.every((member) => boxes.some((box) => box.value === member));
        for (const box of boxes) box.checked = isPlain && members.includes(box.value);
        nothing.checked = /^\{\s*\}$/.test(text.trim());
      },
      tap: (index) => boxes[index].click(),
      badge: (index) => (boxes[index].checked ? "✓" : ""),
    };
  },

  labels(element) {
    const rows = allIn(element, ".picks").map((row) => allIn(row, "input"));
    const chosen = (row) => row.find((button) => button.checked)?.value;
    return {
      text: () => (rows.some(chosen) ? listOf(rows.map((row) => chosen(row) ?? MISSING)) : ""),
      show(text) {
        const labels = entriesOf(text);
        const fits = (row, index) => pickOne(row, labels[index]) || labels[index] === MISSING;
        if (labels.length !== rows.length || !rows.every(fits)) rows.forEach((row) => pickOne(row, ""));
      },
      tap(index) {
        const row = rows[index];
        row[(row.findIndex((button) => button.checked) + 1) % row.length].click();
      },
      badge: (index) => chosen(rows[index]) ?? "",
    };
  },

  grid(element) {
    const matrices = allIn(element, ".grid").map((grid) => allIn(grid, "div").map((row) => allIn(row, "input")));
    const nested = [matrices[0][0], matrices[0], matrices][element.dataset.depth - 1];
    const cells = matrices.flat(2);
    // Some keypads have a comma for the decimal point, and in a list a comma would part two entries.
    // But 1,250 may be 1250, so it is left for the server, which asks about it as it does in any other box.
    const withPoint = (number) => (/^[1-9]\d{0,2},\d{3}$/.test(number) ? number : number.replace(",", "."));
    const entry = (cell) => cell.value.trim().replace(/(?<![\d,.])\d+,\d+(?![\d,.])/g, withPoint) || MISSING;
    const written = (part) => (Array.isArray(part) ? listOf(part.map(written)) : entry(part));
    function fill(part, text) {
      if (!Array.isArray(part)) {
        part.value = text === MISSING ? "" : text;
        return true;
      }
      const entries = entriesOf(text);
      return entries.length === part.length && part.every((inner, index) => fill(inner, entries[index]));
    }
    // Enter moves on to the next cell, where a browser would send the form.
    element.addEventListener("keydown", (event) => {
      const next = cells[cells.indexOf(event.target) + 1];
      if (event.key !== "Enter" || event.isComposing || !next) return;
      event.preventDefault();
      event.stopPropagation();
      next.focus();
    });
    return {
      text: () => (cells.some((cell) => cell.value.trim()) ? written(nested) : ""),
      show: (text) => fill(nested, text) || cells.forEach((cell) => (cell.value = "")),
    };
  },
};

// Check the radio button that a text names, or none. Return whether there is one.
function pickOne(buttons, text) {
  const plain = (value) => value.trim().replace(/^["+]|"$/g, "").toUpperCase();
  for (const button of buttons) button.checked = plain(button.value) === plain(text);
  return buttons.some((button) => button.checked);
}

// Move the texts of the options or statements, which the question lists above, beside their buttons.
function moveWordsToButtons(element) {
  const labels = allIn(element, "label:has([name])");
  const isAbove = (list) => list.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const list = allIn(element.closest(".card"), ":is(ol, ul):not(li *, .answer *)").findLast(isAbove);
  const items = [...(list?.children ?? [])];
  const marker = (item, index) => (list.matches("ol") ? `${index + 1}.` : item.querySelector("strong")?.textContent);
  const isNamed = (item, index) => marker(item, index) === `${labels[index].control.value}.`;
  if (items.length !== labels.length || !items.every(isNamed)) return;
  items.forEach((item, index) => {
    if (list.matches("ol")) item.prepend(Object.assign(document.createElement("strong"), { textContent: `${index + 1}. ` }));
    labels[index].lastElementChild.replaceChildren(...item.childNodes);
  });
  list.remove();
  element.classList.add("worded");
}

// Keep one view, in `element`, and the text `box` in step. `answer` is the element that holds both.
function connectView(answer, box, element) {
  const view = VIEWS[element.dataset.view](element);
  const figure = answer.querySelector(".tappable"), badges = allIn(answer, ".tappable > span");
  let isWriting = false; // the view itself is changing the box, and so must not be set from it

  function describe() {
    badges.forEach((badge, index) => (badge.dataset.badge = view.badge(index)));
    const missing = view.text().split(MISSING).length - 1;
    answer.classList.toggle("unfinished", missing > 0);
    answer.querySelector("[data-missing]").textContent = missing ? `Not finished: ${missing} more to give.` : "";
  }
  function write(text) {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  function follow() {
    if (!isWriting) view.show(box.value);
    describe();
  }
  element.addEventListener("input", (event) => {
    event.stopPropagation();
    isWriting = true;
    write(view.text());
    isWriting = false;
  });
  box.addEventListener("input", follow);
  box.addEventListener("change", follow); // a script has put back an answer that was saved elsewhere
  addEventListener("pageshow", follow);
  answer.querySelector("[data-clear]")?.addEventListener("click", () => write(""));

  // A finger is wider than a point, so a tap goes to the nearest one.
  figure?.addEventListener("click", (event) => {
    const distances = badges.map((badge) => {
      const place = badge.getBoundingClientRect();
      return Math.hypot(place.x + place.width / 2 - event.clientX, place.y + place.height / 2 - event.clientY);
    });
    const least = Math.min(...distances);
    if (least <= TAP_REACH) view.tap(distances.indexOf(least));
  });
  if ("worded" in element.dataset) moveWordsToButtons(element);
  follow();
}

function typeInto(box, text, start = box.selectionStart, end = box.selectionEnd) {
  box.focus();
  box.setSelectionRange(start, end);
  document.execCommand(text ? "insertText" : "delete", false, text); // the one way that keeps the browser's undo
}

// Make the row of signs work that a phone shows beside its keypad of digits. Its "abc" key switches to the full keyboard.
function connectKeys(answer, keys) {
  let target = answer.querySelector("input.typed");
  answer.addEventListener("focusin", (event) => {
    if (!event.target.matches("input.typed")) return;
    target = event.target;
    keys.classList.add("wanted"); // for good: if they went away again, the page would move under a finger
  });
  keys.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus, and its keypad
  keys.addEventListener("click", ({ target: key }) => {
    if (key.matches("[data-letters]")) {
      const wantsLetters = key.ariaPressed !== "true";
      key.ariaPressed = String(wantsLetters);
      for (const box of allIn(answer, "[inputmode]")) box.inputMode = wantsLetters ? "text" : "decimal";
      target.blur();
      target.focus();
    } else if (key.value === ")" && target.value[target.selectionEnd] === ")") {
      target.setSelectionRange(target.selectionEnd + 1, target.selectionEnd + 1);
    } else if (key.value) {
      typeInto(target, key.value);
      if (key.value.endsWith("()")) target.setSelectionRange(target.selectionEnd - 1, target.selectionEnd - 1);
    }
  });
}

// Indent the selected lines of a code box or, with `outwards`, take one indent away.
function indent(box, outwards) {
  const { value, selectionStart, selectionEnd } = box;
  if (!outwards && selectionStart === selectionEnd) return typeInto(box, INDENT);
  const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const last = Math.max(selectionStart, selectionEnd - 1);
  const end = last + value.slice(last).search(/\n|$/);
  const lines = value.slice(start, end);
  const moved = outwards ? lines.replace(/^(?: {1,4}|\t)/gm, "") : lines.replace(/^/gm, INDENT);
  if (moved === lines) return;
  typeInto(box, moved, start, end);
  const caret = Math.max(start, selectionStart + moved.length - lines.length);
  if (selectionStart === selectionEnd) box.setSelectionRange(caret, caret);
  else box.setSelectionRange(start, start + moved.length);
}

// Tab indents. It moves on instead after Escape, and for someone who is only tabbing through the page.
function connectCodeBox(box) {
  let tabLeaves = false;
  addEventListener("keydown", (event) => event.key === "Tab" && event.target !== box && (tabLeaves = true));
  box.addEventListener("pointerdown", () => (tabLeaves = false));
  box.addEventListener("input", () => (tabLeaves = false));
  box.addEventListener("keydown", (event) => {
    if (box.readOnly || event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
    if (event.key === "Tab" && !tabLeaves) {
      event.preventDefault();
      indent(box, event.shiftKey);
    } else if (event.key === "Enter") {
      event.preventDefault();
      const line = box.value.slice(0, box.selectionStart).split("\n").pop();
      typeInto(box, `\n${line.match(/^[ \t]*/)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
    }
    tabLeaves = event.key === "Escape";
    if (tabLeaves) event.stopPropagation();
  });
}

function connectAnswers(root) {
  for (const answer of allIn(root, ".answer:has([data-answer])")) {
    const box = answer.querySelector("[data-answer]");
    for (const element of allIn(answer, "[data-view]")) connectView(answer, box, element);
    for (const keys of allIn(answer, ".keys")) connectKeys(answer, keys);
    if ("code" in box.dataset) connectCodeBox(box);
  }
}
connectAnswers(document);
// A script that puts questions into the page fires this on the element that holds them.
document.addEventListener("answers-added", (event) => connectAnswers(event.target), { capture: true });
