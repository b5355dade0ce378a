// The first page: a place to drop files, and the studies so far.

import { ask, upload } from "../lib/api.js";
import { counted, day } from "../lib/format.js";
import { useAction, useDrop, useLoaded } from "../lib/hooks.js";
import { Confirm, FileButton, Heading, Problem } from "../lib/ui.js";
import { html, useState } from "../vendor/preact.js";
import { Trying } from "./trying.js";

export function Home({ setup }) {
  const create = useAction(async (files) => {
    const { id } = await (files ? upload("studies", files, setup.limits) : ask("POST", "studies/sample"));
    location.hash = `${id}/data`;
  });
  const isOver = useDrop(create.run);
  return html`<main class="home">
    <${Heading} title="From a file of posts to a share you can defend"
      lead="A model gives a first estimate in minutes. Label a few hundred posts together, and watch it tighten." />
    <div class="pair">
      <section class="card drop ${isOver ? "over" : ""}" aria-labelledby="new">
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 15V4M7 9l5-5 5 5M4 15v5h16v-5" /></svg>
        <h2 id="new">Drop files here to start a study</h2>
        <p class="hint">Excel, CSV, JSON, Parquet or text, up to ${setup.limits.max_upload_mb} MB</p>
        <div class="actions">
          <${FileButton} class="primary" multiple onFiles=${create.run}>Choose files<//>
          <button onClick=${() => create.run()}>Use the synthetic sample</button>
        </div>
        <p class="hint" role="status">${create.isBusy ? "Sending…" : ""}</p>
        <${Problem} error=${create.error} />
      </section>
      <${Trying} setup=${setup} />
    </div>
    <${Studies} />
  </main>`;
}

function Studies() {
  const { value, error, reload } = useLoaded(() => ask("GET", "studies"), []);
  const [doomed, setDoomed] = useState(null);
  if (!value?.studies.length) return html`<${Problem} error=${error} />`;
  return html`<section aria-labelledby="studies">
    <h2 id="studies">Studies</h2>
    <ul class="studies">
      ${value.studies.map((study) => html`<li key=${study.id}>
        <div>
          <a href="#${study.id}"><bdi>${study.name}</bdi></a>
          <p class="hint">${facts(study).join(" · ")}</p>
        </div>
        ${study.has_estimate && html`<a class="button" href="#${study.id}/label" aria-label="Label ${study.name}">
          Label
        </a>`}
        <button class="quiet" aria-label="${verb(study)} ${study.name}" onClick=${() => setDoomed(study)}>
          ${verb(study)}
        </button>
      </li>`)}
    </ul>
    ${doomed && html`<${Confirm} question="${verb(doomed)} “${doomed.name}”?" verb=${verb(doomed)}
      onConfirm=${async () => (await ask("DELETE", `studies/${doomed.id}`), reload())} onClose=${() => setDoomed(null)}>
      ${consequence(doomed)}
    <//>`}
  </section>`;
}

const verb = (study) => (study.is_owned ? "Delete" : "Remove");

function consequence({ is_owned, labels }) {
  if (!is_owned) return "It leaves this list. Its folder and its labels stay where they are.";
  const work = labels ? ` and the labels on ${counted(labels, "post")}` : "";
  return `Its files, its results${work} will be gone for good.`;
}

function facts({ candidates, created, expires, labels, has_estimate, is_busy }) {
  return [
    candidates?.join(", "),
    is_busy ? "working" : !has_estimate && "no estimate yet",
    labels && `${counted(labels, "post")} labelled`,
    day(1000 * created),
    expires && `sent by a program, and kept until ${day(1000 * expires)}`,
  ].filter(Boolean);
}
