// Runs before the first paint, so that a chosen theme never flashes the other one.
{
  const root = document.documentElement;
  const remembered = (action) => {
    try {
      return action(localStorage);
    } catch {
      return null; // The browser forbids storage: the choice lasts for this page.
    }
  };
  const chosen = remembered((storage) => storage.getItem("rankwatch-theme"));
  if (chosen) root.dataset.theme = chosen;

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    remembered((storage) => storage.setItem("rankwatch-theme", root.dataset.theme));
  });
}
