import "./actions.js";
import "./editor.js";
import "./keepsakes.js";
import "./progress.js";
import "./search.js";
import "./share.js";
import "./upload.js";

// Until the user has chosen a time zone, the browser's is offered.
const zones = document.querySelector("[data-own-zone]");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === own)) zones.value = own;
