// The files of posts, and the tables of the result and the prior.

import { ask, upload } from "../../lib/api.js";
import { percent } from "../../lib/format.js";
import { useAction, useDrop } from "../../lib/hooks.js";
import { Confirm, FileButton, Problem } from "../../lib/ui.js";
import { html, useState } from "../../vendor/preact.js";

export function Files({ study, setup, onChange }) {
  const files = Object.entries(study.files);
  const [doomed, setDoomed] = useState(null);
  const add = useAction(async (chosen) => onChange(await upload(`studies/${study.id}/files`, chosen, setup.limits)));
  const remove = async () => onChange(await ask("DELETE", `studies/${study.id}/files/${doomed}`));
  useDrop(add.run);
  if (!files.length) return html`<p class="hint">This study came from the command line, with its own posts.</p>`;
  return html`<ul class="chips" aria-label="Files">
      ${files.map(([place, name]) => html`<li class="chip" key=${place}>
        <bdi>${name}</bdi>
        ${files.length > 1 && html`<button aria-label="Remove ${name}" onClick=${() => setDoomed(place)}>×</button>`}
      </li>`)}
      <li>
        <${FileButton} class="chip add" multiple onFiles=${add.run}>${add.isBusy ? "Sending…" : "+ Add files"}<//>
      </li>
    </ul>
    <${Problem} error=${add.error} />
    ${doomed &&
      html`<${Confirm} question="Remove this file?" verb="Remove" onConfirm=${remove} onClose=${() => setDoomed(null)}>
      The app deletes its copy of ${study.files[doomed]}. Labels are kept.
    <//>`}`;
}

const TABLES = {
  results: ["The official result", "To see how far the share was from the vote."],
  prior: ["An earlier result, or polls", "To turn support among posters into a forecast."],
};

export function Tables({ tables, ...shared }) {
  return html`<div class="pair even">
    ${Object.keys(TABLES).map((kind) => html`<${Table} kind=${kind} read=${tables[kind]} ...${shared} />`)}
  </div>`;
}

function Table({ kind, read, study, setup, onChange, settings, change }) {
  const [path, place, where] = [`studies/${study.id}/tables/${kind}`, study.tables[kind], `${kind}_where`];
  const set = useAction(async (files) =>
    onChange(await (files ? upload(path, files, setup.limits) : ask("DELETE", path))));
  const [title, purpose] = TABLES[kind];
  const shares = Object.entries(read?.shares ?? {}).map(([name, share]) => `${name} ${percent(share)}`);
  return html`<section class="card" aria-labelledby=${kind}>
    <h2 id=${kind}>${title} <small>optional</small></h2>
    <p class="hint">${purpose} Any table of candidates and votes will do.</p>
    ${place
      ? html`<ul class="chips"><li class="chip">
            ${place.split("/").pop()}<button aria-label="Remove the ${kind}" onClick=${() => set.run()}>×</button>
          </li></ul>
          ${read?.shares && html`<p>${shares.join(" · ")}</p>`}
          <${Problem} error=${read?.error} />
          ${(read?.error || settings[where]) && html`<label>Only the rows where
            <input value=${settings[where]} placeholder="stage=general"
              onChange=${({ target }) => change({ [where]: target.value })} />
          </label>`}`
      : html`<${FileButton} onFiles=${set.run}>Upload the ${kind}<//>`}
    <${Problem} error=${set.error} />
  </section>`;
}
