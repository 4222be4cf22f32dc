// Fetches the page again when something on it has changed, and morphs it in place.
// #content says what it shows: data-job (one job's UID, else any job) and data-topics.
import { listen } from "./stream.js";

const page = document.getElementById("page");
const content = () => document.getElementById("content");
const IDLE_REFRESH = 30000; // Waits and timelines grow with no news. Hidden tabs refresh at this pace only.
const KEPT_ATTRIBUTES = new Set(["open", "data-copied"]);

let lastRefresh = Date.now(), lastContact = Date.now(), lastAnswer, pending;
let streamDown = false, fetchFailed = false;
let announced = content().dataset.announce;

function refresh(pause = 0) {
  const due = lastRefresh + pause;
  if (pending && pending.due <= due) return;
  clearTimeout(pending?.timer);
  const timer = setTimeout(() => {
    pending = undefined;
    lastRefresh = Date.now();
    htmx.trigger(page, "refresh");
  }, due - Date.now());
  pending = { due, timer };
}

function showConnection() {
  const down = streamDown || fetchFailed;
  const badge = document.getElementById("connection"), banner = document.getElementById("disconnected");
  badge.hidden = !page.dataset.stream || (!down && "frozen" in document.documentElement.dataset);
  badge.textContent = down ? "Offline" : "Live";
  badge.classList.toggle("down", down);
  if (!down) lastContact = Date.now();
  const since = new Date(lastContact).toLocaleTimeString();
  const text = down ? `Disconnected since ${since}. This page may be out of date. Reconnecting…` : "";
  if (banner.lastChild.textContent !== text) banner.lastChild.textContent = text;
  banner.hidden = !down;
}

function hear(message) {
  const wasDown = streamDown || fetchFailed;
  streamDown = message.type === "down";
  showConnection();
  if (document.hidden) return;
  // A refused stream may mean that the session has ended. Fetching the page then leads to sign-in.
  if (message.type === "open" || message.everything || wasDown) return refresh(wasDown && streamDown ? 10000 : 300);
  const { job, topics = "report" } = content().dataset;
  for (const topic of topics.split(" ")) {
    const changed = message[topic] ?? [];
    if (job ? changed.includes(job) : changed.length) refresh(job && topic === "report" ? 250 : 700);
  }
}

Idiomorph.defaults.ignoreActiveValue = true;
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name) => !KEPT_ATTRIBUTES.has(name);
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) =>
  !(node instanceof Element && (node.hasAttribute("data-hold") || node.matches("select:focus")));

page.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt === page) detail.path = location.pathname + location.search;
});

page.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== content()) return;
  const { status, responseText } = detail.xhr;
  const ours = responseText.includes('id="content"') && status < 500;
  const repeated = detail.requestConfig.elt === page && responseText === lastAnswer;
  Object.assign(detail, { shouldSwap: ours && !repeated, isError: false });
  lastAnswer = responseText;
  fetchFailed = !ours;
  showConnection();
});

for (const type of ["htmx:sendError", "htmx:timeout"]) {
  page.addEventListener(type, () => {
    fetchFailed = true;
    showConnection();
  });
}

page.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") refresh();
});

page.addEventListener("htmx:afterSettle", () => {
  const { announce } = content().dataset;
  if (announce && announce !== announced) document.getElementById("announcer").textContent = announce;
  announced = announce;
});

if (page.dataset.stream) {
  showConnection();
  listen(page.dataset.stream, hear);
  page.addEventListener("stale", () => refresh(250));
  document.addEventListener("visibilitychange", () => document.hidden || refresh(1000));
  setInterval(() => refresh(IDLE_REFRESH), IDLE_REFRESH);
}
