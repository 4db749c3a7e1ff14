// Every form works without this. It adds live readings, autosave, the queue's keys and a job's progress.
const PAUSE = 400, RETRY = 3000, PATIENCE = 20000; // milliseconds

// What is typed stays in the browser until the server has it, so neither a reload nor a dropped connection loses it.
function live(form) {
  const place = form.dataset.keep, status = form.querySelector("[data-status]");
  const names = [...new Set([...form.querySelectorAll(".answer [name]")].map((box) => box.name))];
  const value = (name) => form.elements[name].value;
  let unsent = {}, timer, sending = Promise.resolve(), leaving = false;

  const keep = () => {
    try {
      if (place && Object.keys(unsent).length) localStorage.setItem(place, JSON.stringify(unsent));
      else if (place) localStorage.removeItem(place);
    } catch {} // storage may be full or turned off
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

  async function post() {
    const sent = { ...unsent };
    const body = new URLSearchParams({ ...sent, do: "read", variant: form.elements.variant?.value ?? "" });
    try {
      const reply = await fetch(form.getAttribute("action"), { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) });
      if (!reply.ok && reply.status < 500 && reply.status !== 429) {
        const refusal = new DOMParser().parseFromString(await reply.text(), "text/html");
        return tell(`Not saved. ${(refusal.querySelector("[role=alert]") ?? refusal.body).textContent}`, true);
      }
      for (const [name, [look, words]] of Object.entries(await reply.json())) {
        if (unsent[name] !== sent[name]) continue; // they have typed on
        delete unsent[name];
        Object.assign(document.getElementById(`${name}-said`), { className: `said ${look}`, innerHTML: words });
      }
      keep();
      if (!Object.keys(unsent).length) tell("Saved, but not handed in");
    } catch {
      tell("No connection. Your answers are kept on this device.", true);
      later(RETRY);
    }
  }
  // One at a time, so that an older text never overtakes a newer one.
  const send = () => (sending = sending.then(post));

  const changed = (name) => {
    unsent[name] = value(name);
    keep();
    const count = form.querySelector("[data-count]");
    const isAnswered = (each) => !["", form.elements[each].dataset?.starter?.trim()].includes(value(each).trim());
    if (count) count.textContent = `${names.filter(isAnswered).length} of ${names.length} answered`;
    tell("Saving…");
    later(PAUSE);
  };
  form.addEventListener("input", (event) => names.includes(event.target.name) && changed(event.target.name));
  if (!place) return;

  try {
    for (const [name, text] of Object.entries(JSON.parse(localStorage.getItem(place) ?? "{}"))) {
      if (!names.includes(name) || value(name) === text.trim()) continue;
      form.elements[name].value = text;
      changed(name);
    }
    keep();
  } catch {}
  form.addEventListener("formdata", ({ formData }) => {
    formData.set("untouched", names.filter((name) => !(name in unsent)).join(" "));
  });
  addEventListener("online", () => Object.keys(unsent).length && send());
  // Enter moves on to the next box, where a browser would send the form.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    const next = form.elements[names[names.indexOf(event.target.name) + 1] ?? "do"];
    (next[0] ?? next).focus();
  });
  // With no connection, stay on the page and say so.
  form.addEventListener("submit", async (event) => {
    if (leaving) return;
    event.preventDefault();
    try {
      await fetch(import.meta.url, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
    } catch {
      return tell("No connection, so nothing was sent. Your answers are kept. Try again.", true);
    }
    clearTimeout(timer);
    leaving = true;
    form.requestSubmit(event.submitter);
    leaving = false;
  });
}
document.querySelectorAll("form[data-live]").forEach(live);

try {
  localStorage.removeItem(document.querySelector("[data-forget]")?.dataset.forget); // it has been handed in
} catch {}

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
  if (control.matches("a, button, [type=checkbox]")) control.click();
  else control.focus();
});

for (const chooser of document.querySelectorAll("[data-drop]")) {
  const card = chooser.closest(".card");
  card.ondragover = (event) => event.preventDefault();
  card.ondrop = (event) => {
    event.preventDefault();
    chooser.files = event.dataTransfer.files;
  };
}

const running = document.querySelector("[data-running]");
if (running) setTimeout(() => location.reload(), 1500);

// What scrolls must be within a keyboard's reach.
document.fonts.ready.then(() => {
  for (const box of document.querySelectorAll("main :is(.wide, p, ul, ol, pre)")) {
    const scrolls = box.scrollWidth > box.clientWidth || (box.matches("pre") && box.scrollHeight > box.clientHeight);
    if (scrolls) box.tabIndex = 0;
  }
});
