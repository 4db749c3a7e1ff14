// The script of the quiz editor: its live example, its tables that grow, and saving before the page is left.
// `connectEditing` sets up the page for one question, and `connectGallery` the page for adding one. As the instructor
// types, the unsaved form goes to the server (grader/web/editor_examples.py), which sends back HTML to show beside it.

const PAUSE = 15, LONG_PAUSE = 600; // milliseconds after a key, before the example and before the sample
const LEAST_GAP = 125; // between two requests, so that a key held down stays within the server's limit
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);

// Return the server's reply, or throw its refusal in words.
async function ask(address, body) {
  const reply = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error("There is no connection to the server. What you typed is still here.");
  });
  if (reply.ok) return reply;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  throw new Error((one("[role=alert]", page) ?? page.body).textContent.trim());
}

// Return a function that asks for `work` to be run after a pause. Only one run is under way at a time.
function paced(work, pause) {
  let timer, isRunning = false, isWanted = false;
  async function run() {
    isWanted = isRunning; // a request that comes during a run is remembered, and is run after it
    if (isRunning) return;
    isRunning = true;
    await Promise.all([work(), new Promise((resolve) => setTimeout(resolve, LEAST_GAP))]);
    isRunning = false;
    if (isWanted) run();
  }
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, pause);
  };
}

function tell(words, isTrouble = false) {
  one("[data-status]").textContent = words;
  one(".bar").classList.toggle("offline", isTrouble);
}

// Show why there is no example: above the last one that worked, and under the box that is to blame.
function showFault(form, fault = "", place = "") {
  all(".fault", form).forEach((note) => note.remove());
  all("[aria-invalid]", form).forEach((control) => control.removeAttribute("aria-invalid"));
  one("[data-example]").inert = Boolean(fault);
  const note = Object.assign(document.createElement("p"), { textContent: sentence(fault) });
  one("[data-fault]").hidden = !fault;
  one("[data-fault]").replaceChildren(note.cloneNode(true));
  const blamed = place && one(`[data-place="${CSS.escape(place)}"]`, form);
  if (!blamed) return;
  note.className = "fault";
  blamed.insertBefore(note, one(":scope > .expected", blamed));
  all(":scope > :is(textarea, select, input)", blamed).forEach((control) => control.setAttribute("aria-invalid", "true"));
  blamed.closest("details")?.setAttribute("open", "");
}

// Put a new example in the place of the last. An answer that is being tried can stay, to be marked by the new key.
function showExample(pane, html, keepsAnswers) {
  const showsSolution = one("details", pane)?.open;
  const tried = new Map(all("[data-answer]:not([readonly])", pane).map((box) => [box.name, box.value]));
  pane.innerHTML = html;
  if (showsSolution) one("details", pane)?.setAttribute("open", "");
  for (const box of keepsAnswers ? all("[data-answer]:not([readonly])", pane) : []) box.value = tried.get(box.name) ?? "";
  pane.dispatchEvent(new Event("answers-added"));
  for (const box of all(".wide, p, ul, ol", pane)) if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
}

// Keep the example beside a form in step with it. Return the function to call when the form has changed.
function connectExample(form) {
  const pane = one("[data-example]");
  // `student` numbers the made-up student who is shown. Edits are counted so that a reply to an old one can be dropped.
  let student = 0, edits = 0, editsDrawn = 0;

  // Ask the server for an "example", for its "spread" over a sample class, or for "verdicts" on answers that are tried.
  async function answerTo(want, more = []) {
    const body = new URLSearchParams([...new FormData(form), ["want", want], ["student", student], ...more]);
    return ask(form.dataset.examples, body).then((reply) => reply.json()).catch((error) => ({ fault: error.message }));
  }
  const sample = paced(async () => {
    if (editsDrawn !== edits) return; // the example comes first, and will ask again
    const sampled = edits, answer = await answerTo("spread");
    if (sampled !== edits) return;
    Object.assign(one("[data-spread]"), { innerHTML: answer.html ?? "", inert: false });
    if ("place" in answer) showFault(form, answer.fault, answer.place); // and not only a busy server
  }, LONG_PAUSE);
  const draw = paced(async () => {
    const drawn = edits, answer = await answerTo("example");
    showFault(form, answer.fault, answer.place);
    showStanding(one(".outline [aria-current] [data-standing]"), answer);
    if (answer.fault) return one(":scope > .quiet:only-child", pane)?.remove();
    showExample(pane, answer.html, "editing" in form.dataset);
    if (all("[data-answer]", pane).some((box) => box.value && !box.readOnly)) check();
    if (answer.marks === undefined) return; // it is the quiz's heading, and no question
    one("[data-another]").hidden = false;
    editsDrawn = drawn;
    sample();
  }, PAUSE);
  const check = paced(async () => {
    const tried = all("[data-answer]", pane).map((box) => [`try.${box.name}`, box.value]);
    for (const [name, [look, words]] of Object.entries((await answerTo("verdicts", tried)).said ?? {})) {
      const said = one(`[id="${name}-said"]`, pane);
      if (said) Object.assign(said, { className: `said ${look}`, innerHTML: words });
    }
  }, LONG_PAUSE / 2);

  pane.addEventListener("input", check);
  one("[data-another]").addEventListener("click", () => {
    student += 1;
    all("[data-answer]:not([readonly])", pane).forEach((box) => (box.value = ""));
    draw();
  });
  draw();
  return () => {
    edits += 1;
    one("[data-spread]").inert = true;
    draw();
  };
}

// Show in the outline a question's marks, or that it has a fault, and add up the quiz's marks again.
function showStanding(badge, { marks = 0, fault }) {
  if (!badge) return;
  const worth = (amount) => `${Number(Number(amount).toFixed(2))} mark${Number(amount) === 1 ? "" : "s"}`;
  Object.assign(badge, { textContent: fault ? "Needs mending" : worth(marks), className: fault ? "faulty" : "" });
  badge.dataset.standing = marks;
  const total = all("[data-standing]").reduce((sum, other) => sum + Number(other.dataset.standing), 0);
  one("[data-total]").textContent = `${worth(total)} in all`;
}

// A table always ends in one spare row.
function connectRows(table, changed) {
  let count = table.children.length;
  table.addEventListener("input", ({ target }) => {
    const spare = table.lastElementChild;
    if (!spare.contains(target)) return;
    const next = spare.cloneNode(true);
    count += 1;
    next.dataset.place = `${table.dataset.rows}.${count}`;
    for (const control of all("[name]", next)) {
      control.name = `${next.dataset.place}.${control.name.split(".").pop()}`;
      control.ariaLabel = `${control.dataset.label} ${all("[data-place]", table).length + 1}`;
      if (control.type === "checkbox") control.checked = false;
      else control.value = "";
    }
    table.append(next);
  });
  table.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-drop-row]")) return;
    const row = target.parentElement;
    one("[name]", row.nextElementSibling).focus();
    row.remove();
    changed();
  });
}

// Until several options may be right, ticking one takes the tick from the other.
function keepOneRight(form, { target }) {
  if (!target.name.endsWith(".right") || form.elements["set.several"].checked) return;
  all("[name$='.right']", form).forEach((tick) => (tick.checked &&= tick === target));
}

// Upload a chosen picture, and put its Markdown into the text box that was last used.
function connectPictures(form) {
  const chooser = one("[type=file]", form);
  let box = one(".prose", form);
  form.addEventListener("focusin", ({ target }) => target.matches(".prose") && (box = target));
  one("[data-picture]").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", async () => {
    const body = new FormData();
    body.set("picture", chooser.files[0]);
    chooser.value = "";
    try {
      const markdown = await (await ask(form.dataset.pictures, body)).text();
      const end = box.selectionEnd || box.value.length;
      box.closest("details")?.setAttribute("open", "");
      box.setRangeText(`\n\n${markdown}\n\n`, end, end, "end");
      box.dispatchEvent(new Event("input", { bubbles: true }));
    } catch (error) {
      tell(error.message, true);
    }
  });
}

// Fill in each question's marks in the outline, and let the questions be dragged into another order.
function connectOutline(outline, send) {
  ask(outline.dataset.standings)
    .then((reply) => reply.json())
    .then((standings) => all("[data-standing]").forEach((badge, at) => showStanding(badge, standings[at])))
    .catch((error) => tell(error.message, true));
  const items = all("li", outline);
  let dragged = 0;
  items.forEach((item, at) => {
    item.ondragstart = () => (dragged = at + 1);
    item.ondragend = () => (dragged = 0);
    item.ondragleave = () => item.classList.remove("target");
    item.ondragover = (event) => {
      if (!dragged) return;
      event.preventDefault();
      item.classList.add("target");
    };
    item.ondrop = (event) => {
      event.preventDefault();
      send(`move ${dragged} ${at + 1}`);
    };
  });
}

// Set up the form for one question, which is saved by its button, by Ctrl-S, or by following a link.
function connectEditing(form) {
  const redraw = connectExample(form);
  let isUnsaved = false;

  function changed() {
    isUnsaved = true;
    one("[data-discard]").hidden = false;
    tell("Not saved yet");
    redraw();
  }
  // Whatever else is asked for, the form is saved first. If it cannot be, the page stays as it is.
  async function send(action, onward) {
    if (form.inert) return;
    const focused = document.activeElement;
    form.inert = true; // what was typed now would be lost with the page
    try {
      const reply = await ask(form.getAttribute("action"), new URLSearchParams([...new FormData(form), ["do", action]]));
      isUnsaved = false;
      if ((onward ?? reply.url) === location.href) location.reload(); // which keeps the place on the page
      else location.assign(onward ?? reply.url);
    } catch (error) {
      form.inert = false;
      focused.focus();
      tell(`Not saved. ${error.message}`, true);
    }
  }

  form.addEventListener("input", (event) => keepOneRight(form, event));
  form.addEventListener("input", ({ target }) => target.name && changed());
  form.addEventListener("change", ({ target }) => target.name.endsWith(".type") && send("save")); // it has other boxes
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { value, dataset } = event.submitter;
    if (!dataset.confirm || confirm(dataset.confirm)) send(value);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    send("save");
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']");
    if (!link || !isUnsaved || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    send("save", link.href);
  });
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  addEventListener("pageshow", (event) => event.persisted && location.reload()); // the file has moved on
  one("[data-discard]").addEventListener("click", () => {
    isUnsaved = false;
    location.reload();
  });
  all("[data-rows]", form).forEach((table) => connectRows(table, changed));
  connectPictures(form);
  connectOutline(one(".outline"), send);
}

// Set up the list of questions to add: picking one shows an example, and the search narrows the list as it is typed.
function connectGallery(form) {
  const redraw = connectExample(form), search = one("[role=search]");
  form.addEventListener("input", redraw);
  form.addEventListener("dblclick", ({ target }) => target.closest(".offer") && form.requestSubmit());
  const find = paced(async () => {
    try {
      const reply = await ask(`${search.action}?${new URLSearchParams(new FormData(search))}`);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      one("[data-shelves]").replaceWith(one("[data-shelves]", page));
      redraw();
    } catch (error) {
      tell(error.message, true);
    }
  }, LONG_PAUSE / 4);
  search.addEventListener("input", find);
  search.addEventListener("submit", (event) => event.preventDefault());
}

// A box of one line takes no line break.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.matches("textarea:is(.line, .formula)")) event.preventDefault();
});
all("[data-editing]").forEach(connectEditing);
all("[data-picking]").forEach(connectGallery);
