// How the coders agree, the posts on which they do not, how the model compares, and workbooks.

import { ask, insist, save, upload } from "../../lib/api.js";
import { capitalised, counted, number, percent } from "../../lib/format.js";
import { useAction, useLoaded } from "../../lib/hooks.js";
import { FileButton, Heading, Problem, Scrolling, Select } from "../../lib/ui.js";
import { html, useRef } from "../../vendor/preact.js";
import { colourOf, Post } from "./post.js";

const OVERLAPS = [0, 0.1, 0.2, 0.3, 0.5, 1];
const FEWEST_FOR_A_VERDICT = 20;

export function Coders(shared) {
  const { value: agreement, error, reload } = useLoaded(() => ask("GET", `${shared.path}/agreement`), []);
  return html`<div class="unseen"><${Heading} title="Coders" /></div>
    <${Problem} error=${error} />
    ${agreement && html`<div class="pair even">
        <${Agreement} ...${shared} ...${agreement} />
        <${ModelScores} ...${shared} agreement=${agreement} />
      </div>
      <${Disputes} ...${shared} disputed=${[...agreement.disputed, ...agreement.skipped]} onSettled=${reload} />
      <${Workbooks} ...${shared} onAdded=${reload} />`}`;
}

// The bounds are Krippendorff's own.
function verdict(alpha, posts) {
  if (posts < FEWEST_FOR_A_VERDICT) return "Those are too few to tell how reliable the labels are.";
  if (alpha >= 0.8) return "That is reliable.";
  if (alpha >= 0.667) return "That allows tentative conclusions.";
  return "That is low. Go through the disagreements and the codebook together.";
}

function Agreement({ plan, configure, coders, labelled_twice, krippendorff_alpha: alpha }) {
  const setOverlap = useAction((overlap) => configure({ overlap }));
  const overlaps = [...new Set([...OVERLAPS, plan.overlap])].map((part) => [part, percent(100 * part, 0)]);
  return html`<section class="card" aria-labelledby="agreement">
    <h2 id="agreement">Agreement</h2>
    ${alpha === null
      ? html`<p class="empty">It appears once two coders have labelled some of the same posts.</p>`
      : html`<p class="figure">${alpha.toFixed(3)} <small>Krippendorff’s alpha</small></p>
          <p class="hint">
            On the ${counted(labelled_twice, "post")} that two coders labelled, before any
            was settled. ${verdict(alpha, labelled_twice)}
          </p>`}
    ${coders.length > 0 && html`<${Scrolling} label="Coders"><table class="numbers">
      <thead>
        <tr>${["Coder", "Labelled", "Skipped", "Agreed"].map((name) => html`<th scope="col">${name}</th>`)}</tr>
      </thead>
      <tbody>${coders.map(({ name, labelled, skipped, shared, agreed }) => html`<tr>
        <th scope="row"><bdi>${name}</bdi></th><td>${number(labelled)}</td><td>${number(skipped)}</td>
        <td>${shared ? `${agreed} of ${shared}` : "–"}</td>
      </tr>`)}</tbody>
    </table><//>`}
    <${Select} label="Posts that go to two coders" value=${plan.overlap} options=${overlaps}
      onChange=${setOverlap.run} />
    <${Problem} error=${setOverlap.error} />
  </section>`;
}

function ModelScores({ path, plan: { classes }, agreement }) {
  const { value, error, isLoading } = useLoaded(() => ask("GET", `${path}/agreement/model`), [agreement]);
  const scores = value?.scores;
  return html`<section class="card" aria-labelledby="model">
    <h2 id="model">The model against the coders</h2>
    <${Problem} error=${error} />
    ${scores
      ? html`<p class="figure">${percent(100 * scores.accuracy, 0)} <small>the same label</small></p>
          <p class="hint">
            On the ${counted(scores.n, "labelled post")} that it has read, less those in dispute. Its macro-F1 is${" "}
            ${scores.macro_f1.toFixed(2)}. The corrected share allows for its mistakes.
          </p>
          <${Scrolling} label="The model’s labels against the coders’"><table class="numbers">
            <caption>The model’s labels across, and the coders’ down</caption>
            <thead>
              <tr><th scope="col">Coders</th>${classes.map((name) => html`<th scope="col">${name}</th>`)}</tr>
            </thead>
            <tbody>${Object.entries(scores.confusion).map(([label, counts]) => html`<tr>
              <th scope="row">${label}</th>${classes.map((name) => html`<td class=${name === label ? "chosen" : ""}>
                ${number(counts[name])}
              </td>`)}
            </tr>`)}</tbody>
          </table><//>`
      : html`<p class="empty">
        ${isLoading ? "Comparing…" : "It appears once the model has read some labelled posts."}
      </p>`}
  </section>`;
}

function Disputes({ path, plan, setup, coder, disputed, onSettled }) {
  const settle = useAction(async ({ id }, label) => {
    await insist(`${path}/answers`, { coder, item: id, action: "settle", label });
    onSettled();
  });
  const open = disputed.filter(({ settled }) => !settled).length;
  return html`<section class="card" aria-labelledby="disputes">
    <h2 id="disputes">
      Disagreements and skipped posts <small role="status">
        ${disputed.length ? `${open} of ${disputed.length} to settle` : "none"}
      </small>
    </h2>
    <p class="hint">Talk each one over, and choose the label that stands. The coders’ own labels are kept.</p>
    <${Problem} error=${settle.error} />
    ${disputed.map(({ item, labels, skipped_by, settled }) =>
      html`<article class="dispute" key=${item.id} style=${colourOf(item.target, plan, setup)}>
      <div>
        <${Post} item=${item} plan=${plan} />
        <p class="hint">
          About <bdi>${item.target}</bdi>.
          ${Object.entries(labels).map(([name, label]) => html` <bdi>${name}</bdi>: <span class="badge ${label}">
            ${label}
          </span>`)}
          ${skipped_by.map((name) => html` <bdi>${name}</bdi>: <span class="badge">skipped</span>`)}
        </p>
      </div>
      <div class="classes" role="group" aria-label="The label that stands">
        ${plan.classes.map((label) =>
          html`<button class=${label} aria-pressed=${String(label === settled)}
            onClick=${() => settle.run(item, label)}>
          ${capitalised(label)}
        </button>`)}
      </div>
    </article>`)}
  </section>`;
}

function Workbooks({ path, setup, onAdded }) {
  const form = useRef();
  const act = useAction(async (files) => {
    const { coder, count } = form.current.elements;
    if (!files) {
      const batch = { coder: coder.value, count: count.value };
      await save(`${coder.value}.xlsx`, "POST", `${path}/workbooks/blank`, batch);
      coder.value = ""; // or the next upload, whoever filled it in, would count as this coder's
      return `Downloaded a workbook for ${batch.coder}.`;
    }
    const { labels } = await upload(`${path}/workbooks`, files, setup.limits, { coder: coder.value });
    coder.value = "";
    onAdded();
    return `Added ${counted(labels, "label")} from ${files[0].name}.`;
  });
  return html`<form class="card" ref=${form} onSubmit=${(event) => (event.preventDefault(), act.run())}
    aria-labelledby="workbooks">
    <h2 id="workbooks">Workbooks</h2>
    <p class="hint">
      For a coder who would rather work in Excel. Their posts are kept for them for a week, and their
      workbook needs no name when it comes back. One from <code>elecbert sample</code> can be uploaded too.
    </p>
    <div class="inline">
      <label>Coder <input name="coder" required maxlength="100" autocomplete="off" /></label>
      <label>Posts <input name="count" type="number" required min="1" max="2000" defaultValue="100" /></label>
      <button>Download a workbook</button>
      <${FileButton} onFiles=${act.run}>Upload a filled workbook<//>
    </div>
    <p role="status">${act.isBusy ? "Working…" : act.result}</p>
    <${Problem} error=${act.error} />
  </form>`;
}
