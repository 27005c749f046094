// Live progress of the analysis. Pages marked data-live follow it, and anything marked data-poll is kept fresh.

import { call } from "./actions.js";
import { main, refresh } from "./page.js";

const BUSY_MS = 700;
const POLL_MS = 1000;
const IDLE_MS = 5000;
const REFRESH_MS = 3000;
let [timer, last, refreshedAt, doneBefore] = [0, null, 0, null];

export function showBar(id, text, done, total) {
  const box = document.getElementById(id);
  box.hidden = !text;
  box.querySelector("span").textContent = text;
  Object.assign(box.querySelector("progress"), { max: total || 1, value: done || 0 });
}

export async function watchProgress() {
  const now = document.hidden ? null : await call("GET", "/api/v1/progress").catch(() => null);
  const busy = Boolean(now?.waiting || now?.grouping);
  clearTimeout(timer);
  timer = setTimeout(watchProgress, busy ? BUSY_MS : IDLE_MS);
  if (!now) return;

  doneBefore = busy ? Math.min(doneBefore ?? Infinity, now.photos - now.waiting) : null;
  const total = now.photos - doneBefore;
  const text = now.waiting ? `Looking at photos: ${now.waiting.toLocaleString()} to go` : "Finding events";
  showBar("analysing", busy ? text : "", total - now.waiting, total);

  const state = JSON.stringify(now);
  if ("live" in main.dataset && state !== last && (!busy || Date.now() > refreshedAt + REFRESH_MS)) {
    [last, refreshedAt] = [state, Date.now()];
    refresh().catch(() => {});
  }
}

watchProgress();
setInterval(() => document.hidden || !main.querySelector("[data-poll]") || refresh().catch(() => {}), POLL_MS);
