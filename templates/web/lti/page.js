// The pages that stand between the LMS and the course. Each also works by its button, without this script.

// The picked links go back to the LMS from the frame in which it asked for them, even if they were picked in a window.
const reply = document.querySelector("form[data-reply]");
if (reply) {
  let frame = null;
  try {
    frame = window.opener?.document.querySelector("form[data-window]");
  } catch {} // the LMS itself opened this window, so the opener is not ours to read
  if (frame) {
    frame.after(reply);
    reply.submit();
    setTimeout(() => window.close(), 500);
  } else {
    reply.submit();
  }
}

// Dynamic Registration ends when the tool asks the LMS to close it. The message holds nothing private.
document.querySelector("button[data-close]")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
