// Keeps "5 min ago" current, by the server's clock and in the words of dashboard/web/wording.py.
const root = document.documentElement;
const skew = Date.parse(root.dataset.now) - Date.now();
const UNITS = [[86400, "d"], [3600, "h"], [60, "min"]];

function age(moment) {
  const seconds = Math.max(0, Math.floor((Date.now() + skew - moment) / 1000));
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

function tick() {
  if (document.hidden || !getSelection().isCollapsed) return;
  for (const element of document.querySelectorAll("time.age")) {
    const text = age(Date.parse(element.dateTime));
    if (element.textContent !== text) element.firstChild.data = text;
  }
}

if (!("frozen" in root.dataset)) setInterval(tick, 5000);
