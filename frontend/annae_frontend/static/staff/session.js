// Keeps a signed-in page open while someone works in it, and no longer.
import { request } from "./request.js";

const CHECK_EVERY_MS = 60_000;
let atWork = false;

for (const kind of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(
    kind,
    () => {
      atWork = true;
    },
    { passive: true },
  );
}

// Typing into a long form keeps the session; an unattended screen loses its patients' names with it.
setInterval(() => {
  request("/staff/session", { method: atWork ? "POST" : "GET" }).catch(() => {});
  atWork = false;
}, CHECK_EVERY_MS);
