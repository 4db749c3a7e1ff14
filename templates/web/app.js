// Every form works without this. It adds live readings, autosave, the queue's keys and a job's progress.
const PAUSE = 400, RETRY = 3000, PATIENCE = 20000; // milliseconds

// Until the server has a box's text, the browser keeps it, so that neither a reload nor a dropped connection loses it.
// Each box has its own entry, since two pages of one quiz may be open. An entry has the fields that would save it.
// `place` is the quiz's address, or null on a page whose answers need not be kept.
function keptAnswers(place) {
  const withStorage = (work) => {
    try {
      return place && work();
    } catch {} // storage may be full or turned off
  };
  const read = (name) => withStorage(() => JSON.parse(localStorage.getItem(`${place}#${name}`)));
  const isOurs = (key) => key.startsWith(`${place}#`);
  const names = () => withStorage(() => Object.keys(localStorage).filter(isOurs).map((key) => key.split("#")[1])) ?? [];
  return {
    all: () => names().sort().map((name) => [name, read(name)]),
    keep: (name, entry) => withStorage(() => localStorage.setItem(`${place}#${name}`, JSON.stringify(entry))),
    // Another page may have kept a newer text for the box, and that stays.
    forget: (name, text) => read(name)?.[name] === text && localStorage.removeItem(`${place}#${name}`),
  };
}

// Return a form's field. `form.elements` and `form.dataset` will not do, since a part may be called "length" or "dataset".
const fieldOf = (form, name) => form.querySelector(`[name="${name}"]`);

// A quiz is "open", then perhaps "late", and then "closed". What was kept in one period is not saved in another, where it
// would be refused or would make all the work late. The student is shown it instead.
function showKeptTooLong(form) {
  const kept = keptAnswers(form.getAttribute("data-keep")), note = document.querySelector("[data-kept]");
  for (const [name, entry] of kept.all()) {
    if (fieldOf(form, name)?.value.trim() === entry[name].trim()) kept.forget(name, entry[name]); // it did arrive
    else if (entry["made.period"] !== fieldOf(form, "made.period").value) {
      const line = document.createElement("p"), text = document.createElement("code");
      text.textContent = entry[name] || "(blank)";
      line.append(`${name[0].toUpperCase()}${name.slice(1)}: `, text);
      note.append(line);
      note.hidden = false;
    }
  }
}

// Each box is sent with the text that the server last had for it, so the server can tell if another page has changed it.
// That text is in the hidden field "was.NAME". The "made." fields say which data and which revision of the quiz this
// page shows. grader/web/answering.py replies with how each answer is read.
function live(form) {
  const place = form.getAttribute("data-keep"), kept = keptAnswers(place), status = form.querySelector("[data-status]");
  const names = [...form.querySelectorAll("[data-answer]")].map((box) => box.name);
  const field = (name) => fieldOf(form, name) ?? { value: "" }; // practice has no hidden fields
  const value = (name) => field(name).value;
  const made = Object.fromEntries(["made.variant", "made.revision", "made.period"].map((name) => [name, value(name)]));
  const page = value("made.page");
  let unsent = {}, timer, sending = Promise.resolve(), leaving = false, sendings = 0, timesGivenWay = 0;

  // Each request has this page's random name and a count, by which the server can tell if two come out of order.
  const nextSending = () => `${page}.${++sendings}`;
  const withEarlierTexts = (texts) => {
    const earlier = Object.keys(texts).map((name) => [`was.${name}`, value(`was.${name}`)]);
    return { ...texts, ...Object.fromEntries(earlier), ...made };
  };
  const bodyOf = (fields) => new URLSearchParams({ ...fields, do: "read", "made.page": nextSending() });
  const request = (fields) =>
    fetch(form.getAttribute("action"), { method: "POST", body: bodyOf(fields), signal: AbortSignal.timeout(PATIENCE) });
  const keep = (name) => kept.keep(name, withEarlierTexts({ [name]: unsent[name] }));
  const settle = (name) => {
    kept.forget(name, unsent[name]);
    delete unsent[name];
  };
  const setBox = (name, text) => {
    field(name).value = text;
    field(name).dispatchEvent(new Event("change", { bubbles: true }));
  };
  const tell = (words, trouble = false) => {
    if (!status) return;
    status.textContent = words;
    status.closest(".bar").classList.toggle("offline", trouble);
  };
  const later = (wait) => {
    clearTimeout(timer);
    timer = setTimeout(send, wait);
  };

  // The server has kept an answer that another page saved. Show that, and what this page had.
  const giveWay = (name, newer) => {
    const note = document.getElementById(`${name}-refused`);
    note.querySelector("code").textContent = value(name);
    note.hidden = false;
    setBox(name, newer);
    field(`was.${name}`).value = newer;
    settle(name);
    timesGivenWay += 1;
  };

  async function post() {
    const sent = { ...unsent };
    if (!Object.keys(sent).length) return;
    try {
      const reply = await request(withEarlierTexts(sent));
      // A refusal is final, and is shown. A server that fails or is busy is tried again, as after a lost connection.
      if (!reply.ok && reply.status < 500 && reply.status !== 429) {
        const refusal = new DOMParser().parseFromString(await reply.text(), "text/html");
        return tell(`Not saved. ${(refusal.querySelector("[role=alert]") ?? refusal.body).textContent}`, true);
      }
      // `newer` has texts that another page has saved, and `changed` is there if the quiz itself has changed. `said` has
      // each box's message, as a CSS class and its HTML.
      const { ".newer": newer = {}, ".changed": changed, ...said } = await reply.json();
      for (const [name, [look, words]] of Object.entries(said)) {
        if (name in newer) giveWay(name, newer[name]);
        else field(`was.${name}`).value = sent[name];
        if (name in unsent && unsent[name] !== sent[name]) {
          keep(name); // they have typed on
          continue;
        }
        if (name in unsent) settle(name);
        Object.assign(document.getElementById(`${name}-said`), { className: `said ${look}`, innerHTML: words });
      }
      if (changed) document.querySelector("[data-changed]").hidden = false;
      if (changed) tell("Saved. The quiz has changed: load this page again.", true);
      else if (Object.keys(newer).length) tell("An answer was changed on another page, and that stands.", true);
      else if (!Object.keys(unsent).length) tell("Saved");
    } catch {
      tell("No connection. Your answers are kept on this device.", true);
      later(RETRY);
    }
  }
  // One at a time, so that an older text never overtakes a newer one.
  const send = () => (sending = sending.then(post));

  const changed = (name) => {
    unsent[name] = value(name);
    keep(name);
    const count = form.querySelector("[data-count]");
    const isAnswered = (box) => !["", field(box).dataset.starter?.trim()].includes(value(box).trim());
    if (count) count.textContent = `${names.filter(isAnswered).length} of ${names.length} answered`;
    tell("Saving…");
    later(PAUSE);
  };
  form.addEventListener("input", (event) => names.includes(event.target.name) && changed(event.target.name));
  if (!place) return;

  // Text that was typed for other data is never put in these boxes. It is saved for the data that it was typed for.
  async function restore() {
    const entries = kept.all().filter(([, entry]) => entry["made.period"] === made["made.period"]);
    const isForThisPage = ([name, entry]) => names.includes(name) && entry["made.variant"] === made["made.variant"];
    for (const [name, entry] of entries.filter(isForThisPage)) {
      field(`was.${name}`).value = entry[`was.${name}`];
      setBox(name, entry[name]);
      changed(name);
    }
    const forOtherData = entries.filter((found) => !isForThisPage(found));
    for (const [name, entry] of forOtherData) {
      const reply = await request(entry);
      if (reply.status >= 500 || reply.status === 429) return;
      kept.forget(name, entry[name]);
    }
    if (forOtherData.length) location.reload();
  }
  restore().catch(() => {});

  // A page that is closed or left, or on a phone that is locked, cannot wait for a pause or for a reply.
  const sendAtOnce = () => {
    if (Object.keys(unsent).length) navigator.sendBeacon(form.getAttribute("action"), bodyOf(withEarlierTexts(unsent)));
  };
  addEventListener("pagehide", sendAtOnce);
  document.addEventListener("visibilitychange", () => document.hidden && sendAtOnce());

  // The server ends the time. This only shows it, and sends the last keystrokes before it is up.
  const clock = form.querySelector("[data-ends-in]");
  if (clock) {
    const end = Date.now() + 1000 * Number(clock.dataset.endsIn);
    const tick = setInterval(() => {
      const left = Math.ceil((end - Date.now()) / 1000), minutes = Math.floor(Math.max(left, 0) / 60);
      clock.textContent = `${minutes}:${String(Math.max(left, 0) % 60).padStart(2, "0")} left`;
      clock.hidden &&= minutes >= 60;
      clock.classList.toggle("ending", minutes < 5);
      if (left <= 2) send();
      if (left < -1 && navigator.onLine) {
        clearInterval(tick);
        sending.then(() => location.assign(place));
      }
    }, 250);
  }
  form.addEventListener("formdata", ({ formData }) => formData.set("made.page", nextSending()));
  addEventListener("online", () => Object.keys(unsent).length && send());
  // Enter moves on to the next box, where a browser would send the form.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    const answers = [...form.querySelectorAll(".answer")];
    const next = answers[answers.indexOf(event.target.closest(".answer")) + 1] ?? form.querySelector(".bar");
    const isTyping = "answer" in event.target.dataset; // then they go on to a text box, past any buttons or grid
    ((isTyping && next.querySelector("[data-answer]")) || next.querySelector("input, textarea, button")).focus();
  });
  // With no connection, stay on the page and say so.
  form.addEventListener("submit", async (event) => {
    if (leaving) return; // this is the submission that is made below, once the connection is known to work
    event.preventDefault();
    const givenWayBefore = timesGivenWay;
    try {
      await fetch(import.meta.url, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
    } catch {
      return tell("No connection, so nothing was sent. Your answers are kept. Try again.", true);
    }
    clearTimeout(timer);
    await send();
    if (timesGivenWay > givenWayBefore) return; // an answer has changed under them, and they must see it first
    if (event.submitter?.value === "save") keepScroll();
    leaving = true;
    form.requestSubmit(event.submitter);
    leaving = false;
  });
}

// The page that comes back after Save or Check opens where this one was.
function keepScroll() {
  try {
    sessionStorage.setItem(location.pathname, scrollY);
  } catch {}
}
try {
  const top = sessionStorage.getItem(location.pathname);
  sessionStorage.removeItem(location.pathname);
  if (top && !location.hash && !document.querySelector("main > [role=alert]")) scrollTo(0, Number(top));
} catch {}

document.querySelectorAll("form[data-keep]").forEach(showKeptTooLong);
document.querySelectorAll("form[data-live]").forEach(live);

// Keyboard shortcuts, as in the queue of answers to review: a key works the control whose data-key names it.
// A second key, pressed before the next item has come, must not decide this one again.
let sent = false;
addEventListener("submit", (event) => (sent = !event.defaultPrevented));
addEventListener("pageshow", () => (sent = false));
addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || sent || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("a, button, summary, [type=checkbox]")) control.click();
  else control.focus();
});

// Files may be dropped anywhere on the card of a file chooser.
for (const chooser of document.querySelectorAll("[data-drop]")) {
  const card = chooser.closest(".card");
  card.ondragover = (event) => event.preventDefault();
  card.ondrop = (event) => {
    event.preventDefault();
    chooser.files = event.dataTransfer.files;
  };
}

// The page of a task that is still running reloads itself, to show the progress.
const running = document.querySelector("[data-running]");
if (running) setTimeout(() => location.reload(), 1500);

// What scrolls must be within a keyboard's reach.
document.fonts.ready.then(() => {
  for (const box of document.querySelectorAll("main :is(.wide, p, ul, ol, pre)")) {
    const scrolls = box.scrollWidth > box.clientWidth || (box.matches("pre") && box.scrollHeight > box.clientHeight);
    if (scrolls) box.tabIndex = 0;
  }
});
