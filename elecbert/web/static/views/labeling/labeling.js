// Step 3. Coders give their names, and then label posts or look at how they agree.

import { ask } from "../../lib/api.js";
import { useLoaded, useStored } from "../../lib/hooks.js";
import { Heading, Problem } from "../../lib/ui.js";
import { html, useState } from "../../vendor/preact.js";
import { Coders } from "./coders.js";
import { Codebook, Desk } from "./desk.js";
import { Precision } from "./precision.js";

export function Labeling({ study, step, setup, onChange }) {
  const path = `studies/${study.id}`;
  const [coder, setCoder] = useStored("coder", "");
  const [answers, setAnswers] = useState(0);
  const { value: plan, error, set } = useLoaded(() => ask("POST", `${path}/sample`), [study.has_sample, study.is_busy]);
  const configure = async (changes) => set(await ask("POST", `${path}/sample`, changes));
  const shared = { study, setup, onChange, path, coder, plan, configure };

  if (!plan) {
    const isAwaited = !error || (error.status === 409 && study.is_busy);
    return html`<${Heading} title="Label posts" />
      ${isAwaited
        ? html`<p class="hint working" role="status">Drawing the sample…</p>`
        : html`<${Problem} error=${error} />`}
      ${error?.status === 409 && !study.is_busy && html`<a class="button primary" href="#${study.id}/estimate">
        Go to the estimate
      </a>`}`;
  }
  if (!coder) return html`<${Welcome} onName=${setCoder} />`;
  return html`<div class="tabs">
      <nav aria-label="Labelling">
        <a href="#${study.id}/label" aria-current=${step === "label" ? "page" : null}>Posts</a>
        <a href="#${study.id}/coders" aria-current=${step === "coders" ? "page" : null}>Coders</a>
      </nav>
      <p class="hint">
        You are <strong><bdi>${coder}</bdi></strong>. <button class="link" onClick=${() => setCoder("")}>Change</button>
      </p>
    </div>
    ${step === "coders"
      ? html`<${Coders} ...${shared} />`
      : html`<div class="pair top labeling">
          <${Desk} ...${shared} onAnswer=${() => setAnswers((count) => count + 1)} />
          <${Precision} ...${shared} answers=${answers} />
          <${Codebook} plan=${plan} />
        </div>`}`;
}

function Welcome({ onName }) {
  function submit(event) {
    event.preventDefault();
    onName(event.target.elements.coder.value.trim());
  }
  return html`<form class="card narrow" onSubmit=${submit}>
    <${Heading} title="Who is labelling?"
      lead="You will see a random sample of the posts. Your labels measure the model’s bias, and remove it." />
    <label>Your name <input name="coder" required maxlength="100" autocomplete="given-name" /></label>
    <p class="hint">
      Colleagues can open this same address and give their own names. Each gets different posts, and a few in common.
    </p>
    <button class="primary">Start labelling</button>
  </form>`;
}
