// Uploading by drop or by picker, into the page's album or a new one.

import { call, UNREACHABLE } from "./actions.js";
import { message, toast } from "./messages.js";
import { main, refresh } from "./page.js";
import { showBar, watchProgress } from "./progress.js";

const MAX_BYTES = 100e9;
const BATCH_FILES = 8;
const SENDERS = 2;
const NOTE = /\.(xmp|json|csv|html)$/i;
const isVideo = ({ type }) => type.startsWith("video/");
const BATCH_NOTES = 500;
const NAMES_SHOWN = 5;
const paths = new WeakMap(); // of files in a dropped folder; a sidecar is matched by its path
let running = 0;

function send(album, files, onProgress) {
  const form = new FormData();
  for (const file of files) form.append("files", file, paths.get(file) ?? file.name);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open("POST", `/api/v1/albums/${album}/photos`);
    request.setRequestHeader("X-CSRFToken", main.dataset.csrf);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () =>
      request.status === 200 ? resolve(request.response) : reject(new Error(request.response?.message ?? UNREACHABLE));
    request.send(form);
  });
}

async function upload(files, folderName) {
  const refused = files.filter(({ size }) => size >= MAX_BYTES).map(({ name }) => ({ name, reason: "over 100 GB" }));
  const wanted = files.filter(({ name, size }) => size < MAX_BYTES && !name.startsWith("."));
  const total = wanted.reduce((sum, { size }) => sum + size, 0);
  const zipName = files.every(({ name }) => /\.zip$/i.test(name)) && files[0].name.replace(/(-\d{3})?\.zip$/i, "");
  const today = new Date().toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const name = (folderName || zipName || `Added ${today}`).slice(0, 200);
  const album = main.dataset.drop || (await call("POST", "/api/v1/albums", { name })).id;
  const receipts = new Map(); // by batch
  let sent = 0;

  async function sender(waiting, most) {
    while (waiting.length) {
      const batch = waiting.splice(0, waiting.slice(0, most).some(({ size }) => size > 1e8) ? 1 : most);
      let before = 0;
      try {
        const receipt = await send(album, batch, (loaded) => {
          [sent, before] = [sent + loaded - before, loaded];
          showBar("sending", "Uploading. Keep this page open.", sent, total);
        });
        receipts.set(batch, receipt);
      } catch (error) {
        refused.push(...batch.map(({ name }) => ({ name, reason: error.message })));
      }
      watchProgress();
    }
  }
  // Notes first: an export's list of posts keeps its other pictures from being stored.
  const [notes, others] = [true, false].map((isNote) => wanted.filter(({ name }) => NOTE.test(name) === isNote));
  others.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const { true: videos = [], false: pictures = [] } = Object.groupBy(others, isVideo);
  await sender(notes, BATCH_NOTES);
  await Promise.all(Array.from({ length: zipName ? 1 : SENDERS }, () => sender(pictures, BATCH_FILES)));
  await sender(videos, BATCH_FILES); // last: the moving part of a Live Photo is known by its picture
  // A later part of an export may have listed pictures that were left out of an earlier one.
  const lastListing = [...receipts.values()].findLastIndex(({ sidecars }) => sidecars);
  for (const [batch, { left_out }] of [...receipts].slice(0, Math.max(0, lastListing))) {
    if (left_out && receipts.delete(batch)) await sender([...batch], BATCH_FILES);
  }
  const sum = (key) => [...receipts.values()].reduce((count, receipt) => count + receipt[key], 0);
  const [arrived, sidecars, leftOut] = [sum("added") + sum("already_there"), sum("sidecars"), sum("left_out")];
  refused.push(...[...receipts.values()].flatMap((receipt) => receipt.refused));
  const filmed = sum("videos");
  if (!arrived && !filmed && !sidecars && !main.dataset.drop) await call("DELETE", `/api/v1/albums/${album}`);
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const kinds = [(arrived || !filmed) && counted(arrived, "photo"), filmed && counted(filmed, "video")];
  const summary = `${kinds.filter(Boolean).join(" and ")} added`;
  const aside = [
    leftOut && `Left out, being in no post or album: ${leftOut}.`,
    sum("live_photos") && `Of ${counted(sum("live_photos"), "Live Photo")}, only the still is kept.`,
  ].filter(Boolean).join(" ");
  if (filmed) refresh().catch(() => {});
  if (!refused.length) return toast(`${summary}. ${aside}`.trim(), aside ? 8 : undefined);
  const lines = [...Map.groupBy(refused, ({ reason }) => reason)].map(([reason, files]) => {
    const more = files.length > NAMES_SHOWN ? ` and ${files.length - NAMES_SHOWN} more` : "";
    return `${files.slice(0, NAMES_SHOWN).map(({ name }) => name).join(", ")}${more}: ${reason}`;
  });
  message({ title: `${summary}, ${refused.length} not`, text: [...lines, aside].join("\n").trim() });
}

async function start(files, folderName) {
  if (!files.length) return;
  running++;
  await upload(files, folderName).catch((error) => toast(error.message, 8));
  if (!--running) showBar("sending", "");
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    paths.set(file, entry.fullPath.slice(1));
    return [file];
  }
  const [reader, files] = [entry.createReader(), []];
  for (let part; (part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of part) files.push(await filesIn(inner));
  }
  return files.flat();
}

if ("drop" in main.dataset) {
  const hover = (on) => document.body.classList.toggle("dropping", on);
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    hover(event.dataTransfer.types.includes("Files"));
  });
  document.addEventListener("dragleave", () => hover(false));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    hover(false);
    const folders = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    if (!folders.some((entry) => entry?.isDirectory)) return start([...event.dataTransfer.files]);
    const files = await Promise.all(folders.filter(Boolean).map(filesIn));
    start(files.flat(), folders.length === 1 && folders[0].name);
  });
  document.addEventListener("change", ({ target }) => {
    if (!("upload" in target.dataset)) return;
    start([...target.files]);
    target.value = "";
  });
  addEventListener("beforeunload", (event) => running && event.preventDefault());
}
