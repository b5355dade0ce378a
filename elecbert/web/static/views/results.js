// Step 4. The report, the downloads, and the commands that repeat them.

import { ask, save } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { useAction, useStored } from "../lib/hooks.js";
import { Heading, JobProgress, Problem, Select } from "../lib/ui.js";
import { html, useEffect } from "../vendor/preact.js";
import { Report } from "./report.js";
import { ReportOptions } from "./report-options.js";

const DOWNLOADS = {
  report: "The report (HTML)",
  figures: "Its charts and their numbers (ZIP)",
  voteshare: "All the numbers (JSON)",
  predictions: "The predictions (Parquet)",
};
// These are made when they are asked for, and may be refused.
const EXTRAS = {
  accounts: ["accounts.xlsx", "The audit of the accounts (Excel)"],
  archive: ["replication.zip", "A replication archive, with no text (ZIP)"],
};
const STUDENT = "this study's student";

export function Results({ study, setup, onChange }) {
  const path = `studies/${study.id}`;
  const { job, report, labelled } = study;
  const draw = useAction(async (options) => onChange(await ask("POST", `${path}/report`, options)));
  const hasStopped = job?.kind === "report" && job.state !== "done";
  const isDue = report.is_outdated && !study.is_busy && !hasStopped;
  // Once on each visit, so that a page left open does not redraw it after every label.
  useEffect(() => void (isDue && draw.run(report.options)), [isDue && job?.kind !== "report"]);
  const kinds = Object.keys(DOWNLOADS).filter((kind) => study.downloads.includes(kind) || labelled?.downloads[kind]);
  const version = study.downloads.includes("report") ? report.version : labelled?.id;

  return html`<div class="not-printed">
      <${Heading} title="Results">
        ${kinds.includes("report") && html`<button onClick=${() => print()}>Print the report</button>`}
      <//>
      ${study.is_busy && html`<div class="card"><${JobProgress} study=${study} onChange=${onChange} /></div>`}
      <${Problem} error=${draw.error ?? (job?.kind !== "estimate" && job?.error)} />
      ${report.is_outdated && !study.is_busy && !draw.isBusy && html`<p class="caution">
        This report is not up to date. <button class="link" onClick=${() => draw.run(report.options)}>Update it</button>
      </p>`}
      ${study.estimate?.is_outdated && html`<p class="caution">
        The data or the candidates have changed since this estimate. <a href="#${study.id}/estimate">Estimate again</a>.
      </p>`}
      <div class="trio">
        ${study.has_estimate
          ? html`<${ReportOptions} study=${study} onSubmit=${draw.run} />`
          : html`<section class="card">
            <h2>No estimate yet</h2>
            <p><a href="#${study.id}/estimate">Estimate the share</a>, and then correct it with labels.</p>
          </section>`}
        ${kinds.length > 0 && html`<${Downloads} study=${study} kinds=${kinds} />`}
        ${Object.keys(study.files).length > 0 &&
          html`<${LabelledFiles} study=${study} setup=${setup} onChange=${onChange} />`}
      </div>
      ${study.has_estimate && html`<${Commands} lines=${study.commands} />`}
    </div>
    ${kinds.includes("report") && html`<${Report} url="/api/${path}/downloads/report" version=${version} />`}`;
}

function Downloads({ study, kinds }) {
  const path = `studies/${study.id}`;
  const make = useAction((kind) => save(`${study.name}-${EXTRAS[kind][0]}`, "GET", `${path}/downloads/${kind}`));
  return html`<section class="card" aria-labelledby="downloads">
    <h2 id="downloads">Downloads</h2>
    <ul class="links">
      ${kinds.map((kind) => html`<li><a href="/api/${path}/downloads/${kind}" download>${DOWNLOADS[kind]}</a></li>`)}
      ${study.labels > 0 && html`<li><a href="/api/${path}/labels" download>The coders’ labels (Excel)</a></li>`}
      ${study.has_estimate && Object.entries(EXTRAS).map(([kind, [, text]]) => html`<li>
        <button class="link" onClick=${() => make.run(kind)}>${text}</button>
      </li>`)}
    </ul>
    <p class="hint working" role="status">${make.isBusy ? "Making it…" : ""}</p>
    <${Problem} error=${make.error} />
  </section>`;
}

function LabelledFiles({ study, setup, onChange }) {
  const names = [...(study.has_model ? [STUDENT] : []), ...setup.models.map(({ name }) => name)];
  const [chosen, setModel] = useStored(`model of ${study.id}`, study.labelled?.model ?? study.estimate?.model);
  const model = names.includes(chosen) ? chosen : names[0];
  const start = useAction(async () => onChange(await ask("POST", `studies/${study.id}/labelled`, { model })));
  const { downloads = {}, notes = [], files } = study.labelled ?? {};
  const link = (kind, text) => html`<a href="/api/studies/${study.id}/downloads/${kind}" download>${text}</a>`;
  return html`<form class="card" onSubmit=${start.run} aria-labelledby="own">
    <h2 id="own">Your own file, labelled</h2>
    <p class="hint">A copy of your file, with a model’s label beside every post.</p>
    <div class="inline">
      <${Select} label="Model" value=${model} options=${names.map((name) => [name, name])} onChange=${setModel} />
      <button disabled=${study.is_busy}>Add the labels</button>
    </div>
    <${Problem} error=${start.error} />
    ${files && html`<ul class="links">
        ${files.map((name, at) => {
          const suffix = at ? `-${at + 1}` : "";
          return html`<li>
            ${link(`labelled${suffix}`, `Download ${name}`)}
            ${downloads[`exact${suffix}`] && html` <small>
              or an ${link(`exact${suffix}`, "exact copy")}, without the apostrophes that protect a spreadsheet
            </small>`}
          </li>`;
        })}
      </ul>
      <p class="hint">
        ${[`${counted(study.labelled.rows, "row")}, by ${study.labelled.model}`, ...notes].join(". ")}.
      </p>`}
  </form>`;
}

function Commands({ lines }) {
  return html`<details class="card">
    <summary>The commands that reproduce this</summary>
    <p class="hint">Run them on the app’s machine. They use the coders’ labels in the study’s folder.</p>
    <pre>${lines.join("\n")}</pre>
  </details>`;
}
