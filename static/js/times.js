// Keeps "5 min ago" current, by the server's clock and in the words of dashboard/web/wording.py.
const root = document.documentElement;
const exact = document.getElementById("exact-times");
const served = Date.parse(root.dataset.now), skew = served - Date.now();
const now = () => ("frozen" in root.dataset ? served : Date.now() + skew);
const UNITS = [[86400, "d"], [3600, "h"], [60, "min"]];

function age(moment) {
  const seconds = Math.max(0, Math.floor((now() - moment) / 1000));
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

function show() {
  for (const element of document.querySelectorAll("time.age")) {
    const text = exact.checked ? element.title : age(Date.parse(element.dateTime));
    if (element.textContent !== text) element.firstChild.data = text;
  }
}

exact.addEventListener("change", show);
document.addEventListener("htmx:afterSettle", () => exact.checked && show());
setInterval(() => document.hidden || !getSelection().isCollapsed || show(), 5000);
