// Follows a log only while the reader is at its end, and opens a linked line in the middle of the view.
const page = document.getElementById("page");
const view = () => document.getElementById("log");
const atEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 24;
const selecting = (log) => !getSelection().isCollapsed && getSelection().containsNode(log, true);

let address = location.search;

// morph.js leaves an element with data-hold as it is.
function setHold(log, hold) {
  log.toggleAttribute("data-hold", hold);
  // The heading says whose lines these are, and a new attempt with no lines yet would remove them.
  log.closest("#output")?.toggleAttribute("data-hold", hold);
}

function holdOrRelease() {
  const log = view();
  if (!log || !("follow" in log.dataset)) return;
  const held = log.hasAttribute("data-hold"), hold = !atEnd(log) || selecting(log);
  setHold(log, hold);
  if (held && !hold) page.dispatchEvent(new Event("stale"));
}

function place() {
  const log = view(), line = log?.querySelector("#here");
  if (line) log.scrollTop = line.offsetTop - log.clientHeight / 3;
  else if (log) log.scrollTop = "follow" in log.dataset ? log.scrollHeight : 0;
}

page.addEventListener("scroll", holdOrRelease, true);
document.addEventListener("selectionchange", holdOrRelease);

page.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.matches("form")) holdOrRelease();
  else if (view()) setHold(view(), false);
});

page.addEventListener("htmx:afterSettle", () => {
  if (address !== location.search || view()?.matches("[data-follow]:not([data-hold])")) place();
  address = location.search;
});

place();

// The browser has scrolled the linked line to the very top. Bring back what led up to it, and the page's heading.
addEventListener("load", () => {
  const line = view()?.querySelector("#here");
  if (!line) return;
  requestAnimationFrame(() => {
    scrollTo(0, 0);
    place();
    line.scrollIntoView({ block: "nearest" });
  });
});
