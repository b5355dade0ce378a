// Which view is shown. A job's id is in the address after the #, so a reload or a bookmark comes back to it.

import { $, $$, ask, complain, reporting, show } from "./page.js";
import { fillProgress, fillResults } from "./results.js";
import { fillSettings, setUpSettings } from "./settings.js";
import { setUpTrying } from "./trying.js";

const POLL_MILLISECONDS = 500;
const jobId = () => encodeURIComponent(location.hash.slice(1));
let setup, current, nextPoll;

async function open() {
  try {
    setup = await ask("GET", "setup");
  } catch (error) {
    if (error.status === 401) return show("sign-in");
    throw error;
  }
  for (const place of $$("[data-limit]")) place.textContent = setup.limits[place.dataset.limit];
  $("footer").hidden = false;
  setUpTrying(setup);
  setUpSettings(setup, present);
  onhashchange = refresh;
  await refresh();
}

async function refresh() {
  clearTimeout(nextPoll);
  const id = jobId();
  const job = id && (await ask("GET", `jobs/${id}`).catch((error) => error));
  if (id !== jobId()) return;
  complain("#error", job.message ?? "");
  if (job.state) return present(job);
  if (job.status === 401) return show("sign-in");
  if (!job || job.status) return show("start");
  nextPoll = setTimeout(refresh, 4 * POLL_MILLISECONDS); // it may be restarting
}

async function present(job) {
  current = job;
  for (const place of $$("[data-file-name]")) place.textContent = job.name;
  for (const place of $$("[data-caution]")) {
    Object.assign(place, { hidden: !job.is_sample, textContent: setup.sample.caution });
  }
  if (job.state === "done") {
    show("done");
    fillResults(job);
  } else if (job.state === "queued" || job.state === "running") {
    show("working");
    fillProgress(job);
    nextPoll = setTimeout(refresh, POLL_MILLISECONDS);
  } else {
    await edit();
  }
}

async function edit() {
  show("settings");
  complain("#error", current.error ?? "");
  await fillSettings(current);
}

async function upload(file) {
  if (!file) return;
  const limit = setup.limits.max_upload_mb;
  if (file.size > 1e6 * limit) throw new Error(`${file.name} is over the limit of ${limit} MB. Split it up.`);
  const form = new FormData();
  form.append("file", file);
  $("#uploading").textContent = `Sending ${file.name}…`;
  try {
    location.hash = (await ask("POST", "jobs", form)).id;
  } finally {
    $("#uploading").textContent = $("#file").value = "";
  }
}

const on = (target, event, action) => target.addEventListener(event, reporting("#error", action));

on($("#sign-in-form"), "submit", async () => {
  await ask("POST", "session", {}, { Authorization: `Bearer ${$("#token").value.trim()}` }).catch(() => {
    throw new Error("That is not the token.");
  });
  await open();
});
on($("#choose"), "click", () => $("#file").click());
on($("#file"), "change", () => upload($("#file").files[0]));
on($("#sample"), "click", async () => (location.hash = (await ask("POST", "jobs/sample")).id));
on($("#again"), "click", edit);
for (const button of $$("[data-delete]")) {
  on(button, "click", async () => {
    await ask("DELETE", `jobs/${current.id}`);
    location.hash = "";
  });
}

// A file dropped anywhere is meant for us; the browser would leave the page to show it.
const ifFiles = (handle) => (event) => event.dataTransfer.types.includes("Files") && handle(event);
addEventListener("dragover", ifFiles((event) => (event.preventDefault(), $("#drop").classList.add("over"))));
for (const name of ["dragleave", "drop"]) addEventListener(name, () => $("#drop").classList.remove("over"));
addEventListener("drop", ifFiles(reporting("#error", ({ dataTransfer }) => upload(dataTransfer.files[0]))));

reporting("#error", open)();
