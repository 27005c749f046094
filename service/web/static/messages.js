// Telling the user something, or asking.

const toastBox = document.querySelector("#toast");
const dialog = document.querySelector("#message");
let toastTimer;

export function toast(text, seconds = 2.5) {
  toastBox.togglePopover(false); // shown anew, it lies above any open dialog
  toastBox.togglePopover(true);
  toastBox.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toastBox.togglePopover(false), seconds * 1000);
}

// The clipboard API needs HTTPS, which a server at home often lacks.
export const copy = (field) => (field.select(), document.execCommand("copy"));

// Resolves to whether the user chose the action.
export function message({ title, text = "", value = "", action = "" }) {
  const [field, yes] = [dialog.querySelector("input"), dialog.querySelector("[value=yes]")];
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("p").textContent = text;
  [field.value, field.hidden] = [value, !value];
  [yes.textContent, yes.hidden] = [action, !action];
  yes.onclick = () => value && copy(field) && toast("Copied.");
  dialog.returnValue = "";
  dialog.showModal();
  field.select();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function reveal(title, { link, secret }) {
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const advice = "This address works only on this computer. For others, start Photoplay with --host 0.0.0.0 " +
    "and open it by the computer's name.";
  const text = link ? (isLocal ? advice : "") : "It is shown only this once.";
  return message({ title, text, value: link ? location.origin + link : secret, action: "Copy" });
}
