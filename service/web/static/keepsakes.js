// Turning a book's pages, and choosing a film's music.

import { call } from "./actions.js";
import { toast } from "./messages.js";
import { main, refresh } from "./page.js";

const SWIPE = 50;

const spreadAt = (address) => Number(new URL(address).searchParams.get("spread"));

// It counts from the address and not from the page, which may lag behind a held key.
async function turnTo(spread) {
  if (spread < 0 || spread >= main.querySelectorAll("#shelf a").length) return;
  document.body.dataset.turning = spread < spreadAt(location.href) ? "back" : "on";
  history.replaceState(null, "", `?spread=${spread}`);
  await refresh().catch(() => location.reload());
  showOnShelf();
}

const turn = (forward) => turnTo(Math.min(spreadAt(location.href), main.querySelectorAll("#shelf a").length - 1) + (forward ? 1 : -1));

function showOnShelf() {
  const shelf = main.querySelector("#shelf");
  const open = shelf.querySelector("[aria-current]");
  shelf.scrollTo({ left: open.offsetLeft - (shelf.clientWidth - open.clientWidth) / 2, behavior: "smooth" });
}

function enableTurning() {
  main.addEventListener("click", (event) => {
    const link = event.target.closest("[data-turn]");
    if (!link) return;
    event.preventDefault();
    link.id ? turn(link.id === "on") : turnTo(spreadAt(link.href));
  });
  document.addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
    const isFree = !(altKey || metaKey || target.matches("input, select, textarea") || document.querySelector("dialog[open]"));
    if (isFree && ["ArrowLeft", "ArrowRight"].includes(key)) turn(key === "ArrowRight");
  });
  let start = null;
  main.addEventListener("touchstart", ({ touches, target }) => (start = touches.length === 1 && target.closest("#table") && touches[0]));
  main.addEventListener("touchend", ({ changedTouches: [end] }) => {
    const across = start && end.clientX - start.clientX;
    if (start && visualViewport.scale < 1.1 && Math.abs(across) > Math.max(SWIPE, Math.abs(end.clientY - start.clientY))) turn(across < 0);
  });
  showOnShelf();
}

if (main.dataset.fonts) {
  // Each is fetched only when a line needs it.
  for (let number = 0; number < main.dataset.fonts; number++) {
    document.fonts.add(new FontFace(`book${number}`, `url(/api/v1/font?number=${number})`));
  }
  enableTurning();
}

main.addEventListener("change", async ({ target }) => {
  if (!target.dataset.music || !target.files.length) return;
  const form = new FormData();
  form.append("file", target.files[0]);
  target.value = "";
  toast("Sending the music…", 60);
  await call("PUT", target.dataset.music, form).then(
    () => toast("Make the film to hear it."),
    (error) => toast(error.message, 8),
  );
  await refresh().catch(() => {});
});
