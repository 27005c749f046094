// The editor's keys, dragging and sliders.

import { perform } from "./actions.js";
import { toast } from "./messages.js";
import { main, sheet } from "./page.js";

const picks = () => [...main.querySelectorAll("figure[data-photo]")];
const focusAt = (index) => picks().at(Math.max(0, Math.min(index, picks().length - 1)))?.querySelector("button").focus();
const edit = (method, pick, ending, body, done) =>
  perform(method, `${main.dataset.story}/photos/${pick.dataset.photo}${ending}`, body, () => toast(done));
const move = (pick, position) => edit("PATCH", pick, "", { position }, `Moved to place ${position}.`);

function onKey(event) {
  if (event.target.matches("textarea, input:not([type=range])") || document.querySelector("dialog[open]")) return;
  const { key, shiftKey, altKey } = event;
  const pick = event.target.closest("figure[data-photo]");
  const index = picks().indexOf(pick);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" || shiftKey) return;
    document.querySelector("#undo").click();
  } else if (!pick || altKey) return;
  else if (step && !shiftKey) focusAt(index + step);
  else if (step) picks()[index + step] && move(pick, index + step + 1);
  else if (key === "Delete" || key === "Backspace") edit("POST", pick, "/remove", {}, "Removed.").then(() => focusAt(index));
  else if (key.toLowerCase() === "p") {
    const pinned = pick.dataset.pinned !== "true";
    edit("PATCH", pick, "", { pinned }, pinned ? "Pinned." : "Unpinned.");
  } else return;
  event.preventDefault();
}

function enableDragging() {
  let dragged = null;
  const mark = (target) => picks().forEach((pick) => pick.classList.toggle("target", pick === target));
  main.addEventListener("dragstart", ({ target }) => (dragged = target.closest?.("figure[data-photo]")));
  main.addEventListener("dragend", () => mark((dragged = null)));
  main.addEventListener("dragover", (event) => {
    const target = dragged && event.target.closest("figure[data-photo]");
    if (target) event.preventDefault();
    mark(target);
  });
  main.addEventListener("drop", (event) => {
    event.preventDefault();
    const target = event.target.closest("figure[data-photo]");
    if (dragged && target && target !== dragged) move(dragged, Number(target.dataset.position));
  });
}

function explainSliders() {
  main.addEventListener("input", ({ target }) => {
    if (target.type !== "range") return;
    const shown = "percent" in target.dataset ? `${Math.round(100 * target.value)}%` : target.value;
    target.form.querySelector("output").value = shown;
  });
  main.addEventListener("answered", ({ detail: { answer, fields } }) => {
    if (answer.length < fields.length) toast("The event has no more distinct shots.", 4);
    else if (answer.length > fields.length) toast("Pinned photos stay.", 4);
    else if (Math.abs(answer.people_share - fields.people_share) * answer.length > 0.6) {
      toast("That is as far as the event and your pins allow.", 4);
    }
  });
}

// After a swap or a removal the photo that opened the sheet is gone, so its place gets the focus.
function keepPlace() {
  let place = -1;
  main.addEventListener("click", ({ target }) => (place = picks().indexOf(target.closest("figure"))));
  new MutationObserver(() => {
    if (place >= 0 && !sheet.open && document.activeElement === document.body) focusAt(place);
  }).observe(main, { attributeFilter: ["data-revision"] });
}

// One clip is heard at a time, and none from a closed sheet.
function hushClips() {
  const hush = ({ target }) => document.querySelectorAll("video").forEach((video) => video === target || video.pause());
  document.addEventListener("play", hush, true);
  sheet.addEventListener("close", hush);
}

hushClips();
if (main.dataset.story) {
  document.addEventListener("keydown", onKey);
  enableDragging();
  explainSliders();
  keepPlace();
}
