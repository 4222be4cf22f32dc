// A rank map is one tab stop, with arrow keys inside. Small maps are links; large ones are one drawing.
const page = document.getElementById("page");
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Of the cells that lie in the given direction, the nearest. Left and right go on into the next row.
function neighbour(cells, from, [across, down]) {
  if (across) return cells[cells.indexOf(from) + across];
  const origin = from.getBoundingClientRect();
  const distances = cells.map((cell) => {
    const { x, y } = cell.getBoundingClientRect();
    const ahead = (y - origin.y) * down;
    return ahead > 4 ? ahead * 1000 + Math.abs(x - origin.x) : Infinity;
  });
  const least = Math.min(...distances);
  return least < Infinity ? cells[distances.indexOf(least)] : undefined;
}

function moveAmongLinks(event, map) {
  const cells = [...map.querySelectorAll("a.cell")];
  const ends = { Home: cells[0], End: cells.at(-1) };
  const next = ends[event.key] ?? neighbour(cells, event.target, MOVES[event.key]);
  next?.focus();
}

// data-slots lists the rank in each place of the grid: "0-7,,8-15" has one blank between two blocks.
function slotsOf(grid) {
  return grid.dataset.slots.split(",").flatMap((run) => {
    if (!run) return [null];
    const [first, last = first] = run.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

let pointed = -1, lookup;

function addressOf(grid, rank, tail = "") {
  const address = new URL(grid.dataset.first, location);
  address.pathname = address.pathname.replace(/\d+$/, rank + tail);
  return address;
}

function point(grid, slot) {
  const rank = slotsOf(grid)[slot] ?? null;
  if (rank === null || slot === pointed) return;
  pointed = slot;
  const columns = Number(grid.dataset.columns), cursor = grid.querySelector(".cursor");
  cursor.setAttribute("x", (slot % columns) * 10 - 1);
  cursor.setAttribute("y", Math.floor(slot / columns) * grid.dataset.pitch - 1);
  cursor.setAttribute("visibility", "visible");
  clearTimeout(lookup);
  lookup = setTimeout(async () => {
    const answer = await fetch(addressOf(grid, rank, "/caption")).catch(() => null);
    const caption = answer?.ok ? await answer.text() : `Rank ${rank}`;
    if (slot === pointed) document.getElementById("grid-caption").textContent = caption;
  }, 80);
}

function moveInGrid(event, grid) {
  const slots = slotsOf(grid), [across, down] = MOVES[event.key] ?? [];
  const stride = across + down * grid.dataset.columns;
  let slot = { Home: 0, End: slots.length - 1 }[event.key] ?? (pointed < 0 ? 0 : pointed + stride);
  while (slots[slot] === null) slot += Math.sign(stride);
  point(grid, slot);
}

function slotUnder(event, grid) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(grid.getScreenCTM().inverse());
  const { columns, pitch } = grid.dataset;
  return x < 0 || x >= columns * 10 ? -1 : Math.floor(y / pitch) * columns + Math.floor(x / 10);
}

function open(grid, slot) {
  const rank = slotsOf(grid)[slot] ?? null;
  if (rank !== null) location.assign(addressOf(grid, rank));
}

page.addEventListener("keydown", (event) => {
  const grid = event.target.closest("#grid"), map = event.target.closest("[data-cells]");
  if (grid && event.key === "Enter") return open(grid, pointed);
  if (!(grid || map) || event.altKey || !(event.key in MOVES || ["Home", "End"].includes(event.key))) return;
  event.preventDefault();
  if (grid) moveInGrid(event, grid);
  else moveAmongLinks(event, map);
});

// Whichever cell has the focus is the map's tab stop, also after the page has been morphed.
function keepOneStop() {
  const map = document.activeElement.closest("[data-cells]");
  for (const cell of map?.querySelectorAll("a.cell") ?? []) cell.tabIndex = cell === document.activeElement ? 0 : -1;
}
page.addEventListener("focusin", keepOneStop);
page.addEventListener("htmx:afterSettle", keepOneStop);

for (const [type, action] of [["pointermove", point], ["click", open]]) {
  page.addEventListener(type, (event) => {
    const grid = event.target.closest("#grid");
    if (grid) action(grid, slotUnder(event, grid));
  });
}
