// What a morph leaves as the reader has it: open panels, held elements, scroll positions and the selection.
const page = document.getElementById("page");
const { callbacks } = Idiomorph.defaults;
const KEPT_ATTRIBUTES = new Set(["open", "data-copied"]);

Idiomorph.defaults.ignoreActiveValue = true;
callbacks.beforeAttributeUpdated = (name) => !KEPT_ATTRIBUTES.has(name);
callbacks.beforeNodeMorphed = (node) =>
  !(node instanceof Element && (node.hasAttribute("data-hold") || node.matches("select:focus")));

// Idiomorph pairs the white space after a new element with the next text that it finds, and takes out and
// puts back all that lies between, which loses its scroll position. Empty text beside the element is found first.
callbacks.afterNodeAdded = (node) => {
  if (node instanceof Element && !(node.nextSibling instanceof Text)) node.after("");
};

// Rows that change places must be moved, and browsers end a selection in what is moved.
let selectionEnds = [];
const stillThere = ([node, offset]) => node.isConnected && offset <= (node.nodeValue ?? node.childNodes).length;

page.addEventListener("htmx:beforeSwap", () => {
  const { isCollapsed, anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  selectionEnds = isCollapsed ? [] : [[anchorNode, anchorOffset], [focusNode, focusOffset]];
});

page.addEventListener("htmx:afterSwap", () => {
  if (selectionEnds.length && getSelection().isCollapsed && selectionEnds.every(stillThere)) {
    getSelection().setBaseAndExtent(...selectionEnds.flat());
  }
});
