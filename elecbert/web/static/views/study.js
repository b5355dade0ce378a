// One study: its name, its steps, and whichever of them is open.

import { ask } from "../lib/api.js";
import { useLoaded } from "../lib/hooks.js";
import { Problem } from "../lib/ui.js";
import { html, useEffect } from "../vendor/preact.js";
import { Data } from "./data/data.js";
import { Estimate } from "./estimate.js";
import { Labeling } from "./labeling/labeling.js";
import { Results } from "./results.js";

const POLL_MILLISECONDS = 1000;
const STEPS = { data: "Data", estimate: "Estimate", label: "Label", results: "Results" };
const VIEWS = { data: Data, estimate: Estimate, label: Labeling, coders: Labeling, results: Results };

export function Study({ id, step, setup }) {
  // A server that is out of reach may be restarting.
  const again = (study, error) => (error ? !error.status : study.is_busy) && POLL_MILLISECONDS;
  const { value: study, error, set } = useLoaded(() => ask("GET", `studies/${id}`), [step], { again });
  const View = Object.hasOwn(VIEWS, step) && VIEWS[step];
  useEffect(() => void (study && !View && location.replace(`#${id}/${firstStep(study)}`)), [!study, step]);
  if (!study || !View || error?.status === 404) return html`<main><${Problem} error=${error} /></main>`;

  const isDone = { data: study.has_sample || study.has_estimate, estimate: study.has_estimate, label: study.labels };
  return html`<nav class="steps" aria-label="Steps">
      <bdi class="study-name">${study.name}</bdi>
      <ol>
        ${Object.entries(STEPS).map(([key, title]) => html`<li>
          <a href="#${id}/${key}" class=${isDone[key] ? "done" : ""}
            aria-current=${VIEWS[key] === View ? "step" : null}>${title}</a>
        </li>`)}
      </ol>
    </nav>
    <main>
      ${View !== Labeling && html`<${Problem} error=${error} />`}
      <${View} key=${step} study=${study} step=${step} setup=${setup} onChange=${set} />
      ${study.is_sample && html`<p class="caution">${setup.sample.caution}</p>`}
    </main>`;
}

function firstStep({ job, is_busy, has_estimate, labelled }) {
  if (is_busy) return job.kind === "estimate" ? "estimate" : "results";
  return has_estimate || labelled || job?.kind === "labelled" ? "results" : "data";
}
