// The slider between relevance and beauty orders the results again in place, and "/" goes to the search box.

import { UNREACHABLE } from "./actions.js";
import { toast } from "./messages.js";
import { refresh } from "./page.js";

document.addEventListener("input", ({ target }) => {
  // A story is made of the results that are shown, so not while other words stand above them.
  if (target.id === "words") document.getElementById("tell")?.toggleAttribute("disabled", target.value !== target.defaultValue);
  if (target.id !== "beauty") return;
  const address = new URL(location);
  address.searchParams.set("beauty", target.value);
  address.searchParams.delete("offset");
  history.replaceState(null, "", address);
  refresh().catch(() => toast(UNREACHABLE));
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  document.querySelector("[type=search]")?.select();
});
