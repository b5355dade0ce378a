// One post at a time. The page moves on only when the server says that the label is on disk.

import { ask, insist } from "../../lib/api.js";
import { capitalised, counted } from "../../lib/format.js";
import { useListener } from "../../lib/hooks.js";
import { Heading, Problem } from "../../lib/ui.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { colourOf, Post } from "./post.js";

export function Desk({ study, setup, path, coder, plan, onAnswer }) {
  const [{ turn, error, isDelayed }, setState] = useState({});
  const report = (news) => setState(({ turn }) => ({ turn, ...news }));
  // While an answer is on its way, and until the next post is on screen, a key would be meant for no known post.
  const isWaiting = useRef(true);
  useLayoutEffect(() => void (isWaiting.current = !turn), [turn, error]);
  useEffect(() => {
    ask("POST", `${path}/next`, { coder }).then((turn) => report({ turn }), (error) => report({ error }));
  }, [coder]);
  useListener("beforeunload", (event) => isDelayed && event.preventDefault());

  async function answer(item, action, label) {
    if (isWaiting.current || !item) return;
    isWaiting.current = true;
    try {
      const sent = { coder, item: item.id, action, label };
      report({ turn: await insist(`${path}/answers`, sent, () => report({ isDelayed: true })) });
      onAnswer();
    } catch (error) {
      report({ error: new Error(`That was not saved. ${error.message}`) });
    }
  }
  const { item, previous, yours } = turn ?? {};
  const actions = {
    ...Object.fromEntries(plan.classes.map((label, at) => [at + 1, () => answer(item, "label", label)])),
    s: () => answer(item, "skip"),
    u: () => answer(previous, "undo"),
  };
  useListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    (actions[event.key.toLowerCase()] ?? actions[event.code.replace("Digit", "")])?.(); // AZERTY has digits under Shift
  });
  const button = (key, text, kind) =>
    html`<button class=${kind} aria-keyshortcuts=${key} onClick=${actions[key]}>
      ${text} <kbd aria-hidden="true">${key}</kbd>
    </button>`;

  const delay = "Not saved yet: the app does not answer. Keep this page open, and it will keep trying.";
  return html`<section class="card desk" style=${colourOf(item?.target, plan, setup)} aria-label="The post to label">
    <div class="unseen"><${Heading} title="Label posts" /></div>
    <div class="asked" aria-live="polite" aria-atomic="true">
      ${item && html`<h2>How does the author feel about <mark><bdi>${item.target}</bdi></mark>?</h2>
        <${Post} key=${item.id} item=${item} plan=${plan} />`}
      ${turn && !item && html`<h2>There are no more posts for you</h2>
        <p>The rest are labelled, or are with other coders. <a href="#${study.id}/results">See the results</a>.</p>`}
    </div>
    <${Problem} error=${isDelayed ? delay : error} />
    ${item && html`<div class="classes">
      ${plan.classes.map((label, at) => button(at + 1, capitalised(label), label))}
    </div>`}
    <div class="under">
      <p class="hint" role="status">
        ${previous && html`Saved: <span class="badge ${previous.label}">${previous.label ?? "skipped"}</span>`}
        ${yours > 0 && ` You have labelled ${counted(yours, "post")}.`}
      </p>
      ${previous && button("u", "Undo", "quiet")} ${item && button("s", "Skip", "quiet")}
    </div>
  </section>`;
}

export function Codebook({ plan: { codebook, classes } }) {
  const skipping = ["Skipping", "Only a post that you cannot read. Passing over hard posts biases the share."];
  const rules = [...codebook, skipping];
  return html`<details class="card codebook" open>
    <summary>Codebook</summary>
    <dl>
      ${rules.map(([term, rule]) => html`
        <dt><span class=${classes.includes(term) ? `badge ${term}` : ""}>${term}</span></dt>
        <dd>${rule}</dd>`)}
    </dl>
  </details>`;
}
