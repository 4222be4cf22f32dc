// Fetches the page again when something on it has changed, and morphs it in place.
// #content says what it shows: data-job (one job's UID, else any job), data-topics, and data-background
// for topics that can wait. An element with data-fragment is fetched by itself for the topics named there.
import { listen } from "./stream.js";

const page = document.getElementById("page");
const content = () => document.getElementById("content");
const IDLE_REFRESH = 30000; // Waits and timelines grow with no news. Hidden tabs refresh at this pace only.
const PAUSES = { verdict: 100, other: 700, fragment: 700, background: 2500 }; // The least time between two refreshes.
const SHARES = { other: 60, fragment: 300, background: 300 }; // The same for each connected browser, where that adds up to more.

const loadedAt = Date.now();
let lastContact = Date.now(), lastAnswer;
let streamDown = false, fetchFailed = false;
let outage = ""; // rankwatch answers, but cannot check access now. This is its reason.
let announced = content().dataset.announce;

// For the page, and for each fragment of it: when it was last fetched, how long that took, and the next fetch.
const paces = new Map();
function paceOf(element) {
  if (!paces.has(element.id)) paces.set(element.id, { last: loadedAt, took: 0 });
  return paces.get(element.id);
}

function refresh(pause = 0, spread = 0, element = page) {
  const pace = paceOf(element), due = Math.max(pace.last + pause, Date.now() + Math.random() * spread);
  if (pace.pending && pace.pending.due <= due) return;
  clearTimeout(pace.pending?.timer);
  const timer = setTimeout(() => {
    Object.assign(pace, { pending: undefined, last: Date.now() });
    const present = document.getElementById(element.id);
    if (present) htmx.trigger(present, "refresh");
  }, due - Date.now());
  pace.pending = { due, timer };
}

function showConnection() {
  const down = !outage && (streamDown || fetchFailed);
  const badge = document.getElementById("connection"), banner = document.getElementById("disconnected");
  badge.hidden = !page.dataset.stream || (!down && "frozen" in document.documentElement.dataset);
  const stale = Boolean(outage) || content().querySelector("[data-stale]") !== null; // The server answers, but has no news to give.
  badge.textContent = down ? "Offline" : stale ? "Stale" : "Live";
  badge.classList.toggle("down", down || stale);
  if (!down) lastContact = Date.now();
  const since = new Date(lastContact).toLocaleTimeString();
  const text = down ? `Disconnected since ${since}. This page may be out of date. Reconnecting…` : outage;
  if (banner.lastChild.textContent !== text) banner.lastChild.textContent = text;
  banner.hidden = !text;
}

function hear(message) {
  const wasDown = streamDown || fetchFailed;
  streamDown = message.type === "down";
  if (!streamDown) outage = message.outage?.replaceAll("`", "") ?? "";
  showConnection();
  if (document.hidden) return;
  // A refused stream may mean that the session has ended. Fetching the page then leads to sign-in.
  if (streamDown) return refresh(10000);
  // Browsers hear of a change at the same instant. Only news of the page's own job may make them all ask at once.
  const lastTook = paceOf(page).took;
  const inTurn = (kind, least = 0, element = page) => {
    const round = SHARES[kind] * (message.others ?? 0);
    refresh(Math.max(PAUSES[kind], round, least), round, element);
  };
  if (message.everything || wasDown) inTurn("other", 3 * lastTook);
  const { job, topics = "report", background = "" } = content().dataset;
  const concerns = (names) => names.split(" ").some((name) => message[name]?.some((uid) => [job, "*"].includes(uid) || !job));
  // A server that answers slowly is asked less often, so that many open pages do not pile onto it.
  if (job && concerns("report")) refresh(Math.max(PAUSES.verdict, 2 * lastTook));
  else if (concerns(topics)) inTurn("other", 3 * lastTook);
  else if (concerns(background)) inTurn("background", 10 * lastTook);
  for (const fragment of content().querySelectorAll("[data-fragment]")) {
    if (concerns(fragment.dataset.fragment)) inTurn("fragment", 10 * paceOf(fragment).took, fragment);
  }
}

// Until a form's own answer has come, a refresh must not put its fields back.
page.addEventListener("input", (event) => event.target.form?.setAttribute("data-hold", ""));

page.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt === page) detail.path = location.pathname + location.search;
});

page.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { status, responseText } = detail.xhr, { elt } = detail.requestConfig;
  if (!elt.matches("form")) paceOf(elt).took = Math.min(Date.now() - paceOf(elt).last, 3000);
  if (detail.target !== content()) {
    // An error, or the sign-in page, is for the whole page to show.
    const whole = status !== 200 || responseText.includes('id="content"');
    Object.assign(detail, { shouldSwap: !whole, isError: false });
    lastAnswer = undefined;
    if (whole) refresh(10000);
    return;
  }
  const ours = responseText.includes('id="content"') && status < 500;
  const repeated = elt === page && responseText === lastAnswer;
  Object.assign(detail, { shouldSwap: ours && !repeated, isError: false });
  lastAnswer = responseText;
  if (elt !== page) elt.removeAttribute("data-hold");
  fetchFailed = !ours;
  const answer = status === 503 ? new DOMParser().parseFromString(responseText, "text/html") : null;
  outage = answer?.getElementById("outage")?.textContent ?? "";
  showConnection();
});

for (const type of ["htmx:sendError", "htmx:timeout"]) {
  page.addEventListener(type, () => {
    fetchFailed = true;
    outage = "";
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
  showConnection();
});

if (page.dataset.stream) {
  showConnection();
  listen(page.dataset.stream, hear);
  refresh(1000); // Another tab's stream may have passed on a change before this page listened.
  page.addEventListener("stale", () => refresh(PAUSES.verdict));
  document.addEventListener("visibilitychange", () => document.hidden || refresh(PAUSES.other));
  setInterval(() => refresh(IDLE_REFRESH), IDLE_REFRESH);
}
