// Step 2. A classifier reads the posts, and its estimate is on screen as it works.

import { ask } from "../lib/api.js";
import { counted, duration, number } from "../lib/format.js";
import { useAction, useLoaded, useStored } from "../lib/hooks.js";
import { Heading, JobProgress, Problem, Shares } from "../lib/ui.js";
import { html } from "../vendor/preact.js";

export function Estimate({ study, setup, onChange }) {
  return html`<${Heading} title="Get a first estimate"
    lead="A model reads the posts and says who each is for or against." />
    <div class="pair even top">
      <${Choices} study=${study} setup=${setup} onChange=${onChange} />
      <${Outcome} study=${study} setup=${setup} onChange=${onChange} />
    </div>`;
}

function Choices({ study, setup, onChange }) {
  const job = study.job?.kind === "estimate" ? study.job : null;
  const { model = null, quick = true } = job?.order ?? study.estimate ?? {};
  const [order, setOrder] = useStored(`estimate of ${study.id}`, { model, quick });
  const start = useAction(async () => onChange(await ask("POST", `studies/${study.id}/estimate`, order)));
  const downloads = useLoaded(() => ask("GET", `studies/${study.id}/models`), []).value;
  const isStopped = ["cancelled", "interrupted"].includes(job?.state) && job.order.model === order.model;
  const isReady = study.settings.candidates.length > 1;

  const choices = [
    [{ model: null, quick: true }, "Zero-shot teacher", [
      "A language model reads a random sample of the posts, and classifies the stance toward each candidate.",
      errorOf(setup.teacher),
      timeOf(downloads, "quick"),
      downloadOf(downloads?.teacher),
    ]],
    [{ model: null, quick: false }, "Zero-shot teacher, then a student", [
      "The teacher reads 2,000 posts and trains a small model to read the rest. Best for charts by day or region.",
      timeOf(downloads, "student"),
      downloadOf(downloads && [...downloads.teacher, ...downloads.student]),
    ]],
    ...setup.models.filter(({ judges }) => judges !== "emotions").map((one) => [
      { model: one.name, quick: true },
      one.name === "vader" ? "VADER" : one.name,
      descriptionOf(one),
    ]),
  ];
  return html`<form class="card" onSubmit=${start.run}>
    <fieldset disabled=${study.is_busy}>
      <legend><h2>Classifier</h2></legend>
      ${choices.map(([own, title, [what, ...facts]], at) => html`<label class="choice">
        <input type="radio" name="classifier" checked=${own.model === order.model && own.quick === order.quick}
          onChange=${() => setOrder(own)} />
        <span>
          <strong>${title}</strong> ${at === 0 && html`<span class="badge positive">recommended</span>`}
          <span class="hint">${what}</span>
          <span class="hint terms">${facts.join(" ")}</span>
        </span>
      </label>`)}
    </fieldset>
    ${!isReady && html`<p class="caution">First <a href="#${study.id}/data">name two or more candidates</a>.</p>`}
    ${study.has_model && order.quick && html`<p class="caution">
      This takes the place of the predictions by the study’s student.
    </p>`}
    <${Problem} error=${start.error} />
    <button class=${study.share && !study.estimate?.is_outdated ? "" : "primary"} disabled=${study.is_busy || !isReady}>
      ${isStopped ? "Resume" : study.share ? "Estimate again" : "Start"}
    </button>
  </form>`;
}

function descriptionOf(model) {
  const what = "A list of English words of praise and blame. It misses sarcasm, and whom the words are aimed at.";
  if (model.name === "vader") return [what, errorOf(model), "A few seconds.", downloadOf([])];
  const how = model.reads_target ? "once for each candidate in a post" : "for a post as a whole";
  return [`Classifies ${model.judges}, ${how}.`, errorOf(model)];
}

function errorOf({ error }) {
  if (!error) return "Its error has not been measured.";
  return `Off by ${error.points.toFixed(1)} points on average, over ${error.pairs} pairs of candidates.`;
}

// An older or a busy processor is about three times as slow.
function timeOf(costs, kind) {
  if (!costs) return "";
  const seconds = costs.seconds?.[kind];
  if (!seconds) return "Its time is measured once it has started.";
  return `Roughly ${duration(seconds)} to ${duration(3 * seconds)} for these posts, on this machine’s processor.`;
}

function downloadOf(models) {
  const needed = models?.filter(({ is_cached }) => !is_cached);
  if (!needed) return "";
  const named = needed.map(({ name, gigabytes }) => name + (gigabytes ? ` (${gigabytes} GB)` : ""));
  return needed.length ? `First downloads ${named.join(" and ")} from Hugging Face.` : "Nothing to download.";
}

function Outcome({ study, setup: { colours }, onChange }) {
  const job = study.job?.kind === "estimate" ? study.job : null;
  const { running, log } = (job?.state !== "done" && job?.progress) || {};
  const isWorking = job && study.is_busy;
  const share = isWorking ? running : study.share;
  return html`<section class="card outcome" aria-labelledby="outcome">
    <h2 id="outcome">${isWorking ? "The estimate so far" : "Support among posters"}</h2>
    ${study.is_busy && html`<${JobProgress} study=${study} onChange=${onChange} />`}
    ${job?.state === "cancelled" && html`<p class="caution">
      Cancelled. What the teacher has read is kept, so it can resume.
    </p>`}
    <${Problem} error=${job?.error} />
    ${share && html`<${Shares} ...${share} colours=${colours} />`}
    ${!share && !isWorking && html`<p class="empty">The share appears here, and moves as the posts are read.</p>`}
    ${share && !isWorking && html`
      <p class="hint">
        From ${counted(share.posts, "mention")}${share.labels ? `, corrected by ${number(share.labels)} labels` : ""}.
        The 95% intervals cover ${share.interval_covers}.
      </p>
      ${share.cautions?.map((caution) => html`<p class="caution">${caution}</p>`)}
      ${study.report.is_outdated && study.labels > (share.labels ?? 0) && html`<p class="caution">
        This does not count the latest labels. <a href="#${study.id}/results">The results</a> do.
      </p>`}
      ${study.estimate?.is_outdated && html`<p class="caution">
        The data or the candidates have changed since. Estimate again.
      </p>`}`}
    ${isWorking && html`<p class="hint">
      You can close this page. If the app is restarted, it carries on where it stopped.
    </p>`}
    ${(study.has_sample || study.share) && html`<div class="actions">
      <a class="button primary" href="#${study.id}/label">
        ${isWorking ? "Start labelling meanwhile" : "Next: label posts"}
      </a>
      ${!isWorking && study.share && html`<a class="button quiet" href="#${study.id}/results">See the report</a>`}
    </div>`}
    ${log && html`<details><summary>Log</summary><pre>${log.join("\n")}</pre></details>`}
  </section>`;
}
