// Beside the posts: how wide the interval is, and when to stop. Who leads is hidden until it is asked for.

import { ask } from "../../lib/api.js";
import { counted, number } from "../../lib/format.js";
import { useAction, useLoaded } from "../../lib/hooks.js";
import { JobProgress, Problem, Select, Shares } from "../../lib/ui.js";
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";

const [SOON_MILLISECONDS, IDLE_MILLISECONDS] = [1000, 6000];
const WIDTHS = [4, 5, 6, 8, 10, 12, 15, 20];

export function Precision({ study, setup, onChange, path, plan, configure, answers }) {
  const [isShown, setShown] = useState(false);
  const { labelled, progress, error } = useProgress(path, isShown, answers, [plan.wanted_width, study.is_busy]);
  const setWidth = useAction((wanted_width) => configure({ wanted_width }));
  const learn = useAction(async () => onChange(await ask("POST", `${path}/estimate`)));
  const canLearn = progress && study.can_learn && !study.is_busy && !study.estimate?.is_outdated;
  const widths = [...new Set([...WIDTHS, plan.wanted_width])].map((width) => [width, `±${width / 2} points`]);

  return html`<aside class="card precision" aria-labelledby="precision">
    <h2 id="precision">Margin of error</h2>
    ${progress
      ? html`<${Margin} ...${progress} />`
      : html`<${Waiting} study=${study} plan=${plan} labelled=${labelled} isRefused=${error} />`}
    <${Problem} error=${error ?? setWidth.error ?? learn.error} />
    ${error && html`<p class="hint">
      A post that was skipped can be given its label under <a href="#${study.id}/coders">Coders</a>. One that a
      colleague has left open comes to you shortly.
    </p>`}
    ${study.estimate?.is_outdated && !study.is_busy && html`<p class="caution">
      The data or the candidates have changed. <a href="#${study.id}/estimate">Estimate again</a>.
    </p>`}
    <${Select} label="Stop at" value=${plan.wanted_width} options=${widths} onChange=${setWidth.run} />
    <hr />
    <label class="check">
      <input type="checkbox" checked=${isShown} onChange=${({ target }) => setShown(target.checked)} /> Show the share
    </label>
    ${isShown && progress?.shares
      ? html`<${Shares} ...${progress} colours=${setup.colours} />`
      : html`<p class="hint">Knowing who leads can sway a coder. When to stop depends only on the margin.</p>`}
    ${study.is_busy && html`<hr /><${JobProgress} study=${study} onChange=${onChange} />`}
    ${canLearn && html`<hr />
      <button onClick=${learn.run}>Let the teacher learn from the labels</button>
      <p class="hint">It reads the labelled posts, which narrows the margin. You can keep labelling.</p>`}
  </aside>`;
}

// Asks soon after this coder's answers, and now and then for the others'. A run in progress leaves the last margin up.
function useProgress(path, isShown, answers, keys) {
  const load = () => ask("GET", `${path}/progress${isShown ? "?shares" : ""}`);
  const again = (value) => (value?.is_current === false ? SOON_MILLISECONDS : IDLE_MILLISECONDS);
  const { value, isLoading, reload } = useLoaded(load, [isShown, ...keys], { again });
  const seen = useRef(answers);
  useEffect(() => {
    if (!isLoading && seen.current !== answers) (seen.current = answers), reload();
  });
  return value ?? {};
}

function Waiting({ study, plan: { fewest_labels }, labelled = 0, isRefused }) {
  let text = `It appears after ${fewest_labels} labels, once one of them takes a side.`;
  const lacksEstimate = study.is_busy || !study.has_estimate;
  if (labelled >= fewest_labels && lacksEstimate) text = "It appears when the estimate is finished.";
  return html`<p class="figure">${number(labelled)} <small>${labelled === 1 ? "post" : "posts"} labelled</small></p>
    <progress aria-label="Labels so far" max=${fewest_labels} value=${labelled} />
    ${!isRefused && html`<p class="hint">${text}</p>`}`;
}

function Margin({ labels, width, wanted_width, more_labels_needed: more, is_enough }) {
  const scale = Math.max(4 * wanted_width, width);
  const span = (points) => ({ width: `${(100 * points) / scale}%` });
  let advice = html`About <strong>${number(more ?? 0)} more</strong> will reach ±${wanted_width / 2}.`;
  if (more === null) advice = `These posts are too few to reach ±${wanted_width / 2}, however many are labelled.`;
  if (is_enough) advice = html`<strong>That is enough. You can stop.</strong>`;
  return html`<p class="figure">±${(width / 2).toFixed(1)} <small>points, at 95%</small></p>
    <div class="margin ${is_enough ? "enough" : ""}" aria-hidden="true">
      <div class="band" style=${span(width)} />
      <div class="goal" style=${span(wanted_width)}><span>goal</span></div>
    </div>
    <p role=${is_enough ? "status" : null}>${counted(labels, "post")} labelled. ${advice}</p>`;
}
