// A job under way, and a finished one.

import { $, $$, element } from "./page.js";

export function fillProgress({ state, ahead, progress }) {
  const { step = "Starting", done, total } = progress ?? {};
  if (total) $("#progress").value = done / total;
  else $("#progress").removeAttribute("value");
  const text =
    state === "queued" && ahead
      ? `Waiting, with ${ahead} ahead in the queue`
      : step + (total ? `: ${done.toLocaleString()} of ${total.toLocaleString()} rows` : "");
  if ($("#progress-text").textContent !== text) $("#progress-text").textContent = text;
}

export function fillResults({ id, expires, order, result: { rows, downloads, notes } }) {
  const until = new Date(1000 * expires).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  $("#summary").textContent = `${rows.toLocaleString()} rows, by ${order.model}. Kept at this address until ${until}.`;
  for (const link of $$("[data-download]")) {
    link.href = `/api/jobs/${id}/${link.dataset.download}`;
    link.hidden = !downloads[link.dataset.download];
  }
  $("#exact-note").hidden = !downloads.exact;
  $("#notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("#report").replaceChildren(...(downloads.report ? [reportFrame(id)] : []));
}

// As tall as the report, so that the page has one scroll bar.
function reportFrame(id) {
  const frame = element("iframe", { title: "The report", src: `/api/jobs/${id}/report` });
  frame.onload = () => {
    const { body } = frame.contentDocument;
    new ResizeObserver(() => (frame.height = body.scrollHeight + 2)).observe(body);
  };
  return frame;
}
