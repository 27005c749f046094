// Copying, and handing a story's photos to the device's share sheet.

import { copy, toast } from "./messages.js";
import { main } from "./page.js";

async function fileOf({ src, dataset }) {
  const response = await fetch(src);
  if (!response.ok) throw new Error((await response.json()).message);
  return new File([await response.blob()], dataset.name, { type: "image/jpeg" });
}

function save(file) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A share sheet opens only straight after a tap, so the files are ready before it.
for (const part of main.querySelectorAll("[data-handover]")) {
  const [button, caption] = [part.querySelector("[data-share]"), part.querySelector("textarea")];
  button.disabled = true;
  Promise.all([...part.querySelectorAll("img")].map(fileOf)).then(
    (files) => {
      const canShare = navigator.canShare?.({ files });
      if (!canShare) button.textContent = button.textContent.replace("Share", "Save");
      button.disabled = false;
      button.onclick = async () => {
        if (copy(caption)) toast("The caption is copied.");
        if (canShare) return navigator.share({ files, text: caption.value }).catch(({ name, message }) => name === "AbortError" || toast(message, 8));
        for (const file of files) save(file), await new Promise((resolve) => setTimeout(resolve, 150));
      };
    },
    (error) => toast(error.message, 8),
  );
}

main.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]") && copy(target.parentNode.querySelector("input"))) toast("Copied.");
});
