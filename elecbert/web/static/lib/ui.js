// Parts that several views use. Text always goes in as text, never as markup.

import { html, useEffect, useLayoutEffect, useRef } from "../vendor/preact.js";
import { ask } from "./api.js";
import { duration, number, percent } from "./format.js";
import { useAction } from "./hooks.js";

// A view's heading takes the focus, so that a screen reader says where the reader now is.
export function Heading({ title, lead, children }) {
  const heading = useRef();
  useLayoutEffect(() => {
    document.title = `${title} – elecbert`;
    scrollTo(0, 0);
    heading.current.focus({ preventScroll: true });
  }, []);
  return html`<div class="heading">
    <div><h1 tabindex="-1" ref=${heading}>${title}</h1>${lead && html`<p class="lead">${lead}</p>`}</div>
    ${children}
  </div>`;
}

export function Problem({ error }) {
  return error ? html`<p class="error" role="alert">${error.message ?? error}</p>` : null;
}

export function Select({ label, value, options, onChange }) {
  return html`<label>${label}
    <select onChange=${({ target }) => onChange(options[target.selectedIndex][0])}>
      ${options.map(([own, text]) =>
        html`<option value=${own ?? ""} selected=${own === (value ?? null)}>${text}</option>`)}
    </select>
  </label>`;
}

export function FileButton({ onFiles, multiple, children, ...button }) {
  const input = useRef();
  function chosen({ target }) {
    if (target.files.length) onFiles([...target.files]);
    target.value = "";
  }
  return html`<button type="button" ...${button} onClick=${() => input.current.click()}>${children}</button>
    <input type="file" hidden multiple=${multiple} ref=${input} onChange=${chosen} />`;
}

export function Confirm({ question, verb, onConfirm, onClose, children }) {
  const dialog = useRef();
  const confirm = useAction(async () => (await onConfirm(), dialog.current?.close()));
  useEffect(() => dialog.current.showModal(), []);
  return html`<dialog ref=${dialog} onclose=${onClose} aria-labelledby="question">
    <h2 id="question">${question}</h2>
    <p>${children}</p>
    <${Problem} error=${confirm.error} />
    <div class="actions">
      <button autofocus onClick=${() => dialog.current.close()}>Keep it</button>
      <button class="danger" onClick=${confirm.run}>${verb}</button>
    </div>
  </dialog>`;
}

export function Scrolling({ label, children }) {
  return html`<div class="scroll" tabindex="0" role="region" aria-label=${label}>${children}</div>`;
}

// Each candidate's share as a dot, and its interval as a band, on a scale from 0 to 100.
export function Shares({ shares, intervals, colours }) {
  return html`<ul class="shares">
    ${Object.entries(shares).map(([name, share], at) => {
      const [low, high] = intervals[name];
      return html`<li key=${name} style=${{ "--colour": colours[at] }}>
        <bdi>${name}</bdi>
        <span><strong>${percent(share)}</strong> <small>${low.toFixed(1)} to ${high.toFixed(1)}</small></span>
        <div class="track" aria-hidden="true">
          <div class="band" style=${{ left: `${low}%`, width: `${high - low}%` }} />
          <div class="dot" style=${{ left: `${share}%` }} />
        </div>
      </li>`;
    })}
  </ul>`;
}

export function JobProgress({ study, onChange }) {
  const { state, ahead, progress } = study.job;
  const { step = "Starting", done, total, running } = progress ?? {};
  const cancel = useAction(async () => onChange(await ask("POST", `studies/${study.id}/cancel`)));
  const isReading = running && running.read < running.limit;
  let [text, part] = [step, total && done / total];
  if (state === "queued" && ahead) text = `Waiting, with ${ahead} ahead in the queue`;
  else if (total) text = `${step}: ${number(done)} of ${number(total)} rows`;
  else if (isReading) {
    text = `${number(running.read)} posts read. At most about ${duration(running.seconds_left)} to go`;
    part = running.read / running.limit;
  } else if (running) text = study.job.order.quick ? "Writing the report" : "Training a student to read every post";
  return html`<div class="job">
    <p role="status">${text}</p>
    <progress key=${Boolean(part)} aria-label="Progress" ...${part ? { value: part } : {}} />
    <button type="button" onClick=${cancel.run}>Cancel</button>
    <${Problem} error=${cancel.error} />
  </div>`;
}
