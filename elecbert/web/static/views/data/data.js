// Step 1. Each change is saved as it is made, and the posts are inspected again.

import { ask } from "../../lib/api.js";
import { counted, day, number, percent } from "../../lib/format.js";
import { useLoaded } from "../../lib/hooks.js";
import { Heading, Problem } from "../../lib/ui.js";
import { html, useRef, useState } from "../../vendor/preact.js";
import { Candidates } from "./candidates.js";
import { Columns } from "./columns.js";
import { Files, Tables } from "./files.js";

const TYPING_MILLISECONDS = 350;
const languageNames = new Intl.DisplayNames("en", { type: "language" });

export function Data({ study, setup, onChange }) {
  const [{ name, settings }, setDraft] = useState(study);
  const [error, setError] = useState(null);
  const saving = useRef(Promise.resolve());
  function save(draft) {
    setDraft(draft);
    // In turn, so that an earlier change never overtakes a later one.
    saving.current = saving.current
      .then(() => ask("PATCH", `studies/${study.id}`, draft))
      .then((saved) => (setError(null), onChange(saved)), setError);
  }
  const change = (changes) => save({ name, settings: { ...settings, ...changes } });

  const inspect = () => saving.current.then(() => ask("GET", `studies/${study.id}/inspection`));
  const basis = JSON.stringify([settings, study.files, study.tables]);
  const inspection = useLoaded(inspect, [basis], { delay: TYPING_MILLISECONDS });
  const { previews = [], posts, tables = {} } = inspection.value ?? {};
  const found = posts?.error || inspection.error ? null : posts;
  const shared = { study, setup, onChange, settings, change };

  return html`<${Heading} title="Check the posts, and name the candidates">
      <p class="hint working" role="status">${inspection.isLoading ? "Reading the posts…" : ""}</p>
    <//>
    <${Problem} error=${error ?? posts?.error} />
    ${found && html`<${Overview} found=${found} />`}
    <section class="card" aria-labelledby="posts">
      <h2 id="posts">The posts</h2>
      <label class="short">Name of the study
        <input value=${name} maxlength="100" onInput=${({ target }) => save({ name: target.value, settings })} />
      </label>
      <${Files} ...${shared} previews=${previews} />
      ${previews.length > 0 && html`<${Columns} ...${shared} previews=${previews} found=${found} />`}
    </section>
    <${Candidates} ...${shared} found=${found} error=${inspection.error} />
    <${Tables} ...${shared} tables=${tables} />
    <div class="actions">
      <button class="primary" onClick=${() => saving.current.then(() => (location.hash = `${study.id}/estimate`))}>
        Next: estimate the share
      </button>
      ${previews.length > 0 && html`<a class="button quiet" href="#${study.id}/results">Only add labels to my file</a>`}
    </div>`;
}

function Overview({ found }) {
  const part = (count) => percent((100 * count) / found.posts, 0);
  const languages = Object.entries(found.languages).filter(([, share]) => share >= 1);
  const [main, ...others] = languages.map(([code, share]) => `${language(code)} ${percent(share, 0)}`);
  const lateOrUndated = [
    found.after_election_day && `${number(found.after_election_day)} after election day`,
    found.undated && `${number(found.undated)} with no date`,
  ];
  const facts = [
    ["Posts", number(found.posts), `${part(found.retweets)} retweets, ${part(found.copies)} other copies`],
    found.authors
      ? ["Authors", number(found.authors), `The busiest wrote ${counted(Object.values(found.top_authors)[0], "post")}`]
      : ["Authors", "None", "So each post counts as one voice"],
    found.first_day
      ? ["Dates", [...new Set([found.first_day, found.last_day])].map(day).join(" to "), lateOrUndated.filter(Boolean).join(", ")]
      : ["Dates", "None", "So no post is left out as too late"],
    ["Languages", main ?? "None", others.slice(0, 4).join(", ")],
  ];
  const flaws = [
    ...Object.entries(found.left_out).map(([why, count]) => `Left out, ${why}: ${number(count)}.`),
    ...Object.entries(found.flawed).map(([why, count]) => `Kept, ${why}: ${number(count)}.`),
  ];
  return html`<dl class="facts">
      ${facts.map(([term, value, detail]) => html`<div>
        <dt>${term}</dt><dd><strong>${value}</strong> <span class="hint">${detail}</span></dd>
      </div>`)}
    </dl>
    ${flaws.length > 0 && html`<p class="caution">${flaws.join(" ")}</p>`}`;
}

function language(code) {
  if (code === "und") return "Unknown";
  return /^[a-z]{2,3}$/.test(code) ? languageNames.of(code) : code;
}
