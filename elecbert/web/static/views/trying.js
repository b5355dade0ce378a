// The box for one post.

import { ask } from "../lib/api.js";
import { percent } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Problem, Select } from "../lib/ui.js";
import { html, useState } from "../vendor/preact.js";

export function Trying({ setup: { models, limits } }) {
  const [name, setName] = useState(models[0].name);
  const model = models.find((one) => one.name === name);
  const classify = useAction(async ({ target: { elements } }) => {
    const asked = { texts: [elements.text.value], model: name, target: elements.about?.value };
    return { model, prediction: (await ask("POST", "predict", asked)).predictions[0] };
  });
  return html`<form class="card" onSubmit=${classify.run}>
    <h2>Try one post</h2>
    <label>Post
      <textarea name="text" rows="2" dir="auto" required maxlength=${limits.max_text_characters}
        placeholder="What a great debate that was!" />
    </label>
    <div class="fields">
      <${Select} label="Model" value=${name} onChange=${setName}
        options=${models.map((one) => [one.name, `${one.name} (${one.judges})`])} />
      ${model.reads_target && html`<label>
        About whom <input name="about" maxlength="100" required=${model.needs_target} />
      </label>`}
    </div>
    <button>Classify it</button>
    <${Problem} error=${classify.error} />
    <div role="status">${classify.result?.model === model && html`<${Answer} ...${classify.result} />`}</div>
  </form>`;
}

function Answer({ model: { classes, judges, why_silent }, prediction }) {
  const probabilities = classes.map((name) => [name, prediction[`p_${name}`]]);
  if (probabilities[0][1] === null) return html`<p class="hint">No label: empty, or ${why_silent}.</p>`;
  const labels = judges === "emotions" ? classes.filter((name) => prediction[name]) : [prediction.prediction];
  // VADER and chat models have no probabilities, only an answer.
  const bars = probabilities.every(([, probability]) => Number.isInteger(probability)) ? [] : probabilities;
  return html`<p>
    ${(labels.length ? labels : ["none of these"]).map((label) =>
      html`<strong class="badge ${label}">${label}</strong> `)}
  </p>
    ${bars.map(([name, value]) => html`<label class="probability">
      ${name}<progress value=${value} />${percent(100 * value, 0)}
    </label>`)}`;
}
