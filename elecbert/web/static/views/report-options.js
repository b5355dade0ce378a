// What the report covers. Each field is an argument of `elecbert.report`.

import { Select } from "../lib/ui.js";
import { html, useState } from "../vendor/preact.js";

const GROUPINGS = ["day", "week", "month", "region"];
const DICTIONARIES = [[null, "None"], ["english", "Common issues, in English"], ["own", "My own"]];

// A line for each topic, as in "economy: jobs, tax*".
const asLines = (topics) => Object.entries(topics).map((topic) => topic.join(":")).join("\n");
function asTopics(lines) {
  const parts = lines.split("\n").filter((line) => line.trim()).map((line) => line.split(":"));
  return Object.fromEntries(parts.map(([name, ...terms]) => [name, terms.join(":")]));
}

export function ReportOptions({ study, onSubmit }) {
  const { by = [], compare = "", topics = null, quotes = false } = study.report.options;
  const isOwn = topics && topics !== "english";
  const [fields, setFields] = useState({
    group: by[0], compare, quotes, dictionary: isOwn ? "own" : topics, lines: isOwn ? asLines(topics) : "",
  });
  const set = (name) => (value) => setFields({ ...fields, [name]: value });
  const groups = [[null, "Nothing"], ...[...new Set([...GROUPINGS, ...study.report.columns])].map((one) => [one, one])];

  function submit(event) {
    event.preventDefault();
    const { group, compare, quotes, dictionary, lines } = fields;
    const topics = dictionary === "own" ? asTopics(lines) : dictionary;
    onSubmit({ by: group ? [group] : [], compare, quotes, topics });
  }
  return html`<form class="card" aria-labelledby="options" onSubmit=${submit}>
    <h2 id="options">The report</h2>
    <${Select} label="Group by" value=${fields.group} options=${groups} onChange=${set("group")} />
    <label>Compare before and from this day
      <input type="date" value=${fields.compare} onChange=${({ target }) => set("compare")(target.value)} />
    </label>
    <${Select} label="Topics" value=${fields.dictionary} options=${DICTIONARIES} onChange=${set("dictionary")} />
    ${fields.dictionary === "own" && html`<label>A line for each topic
      <textarea rows="3" required placeholder="economy: jobs, inflation, tax*" value=${fields.lines}
        onInput=${({ target }) => set("lines")(target.value)} />
    </label>`}
    <label class="check">
      <input type="checkbox" checked=${fields.quotes} onChange=${({ target }) => set("quotes")(target.checked)} />
      Quote posts, by which their authors can be found
    </label>
    <button disabled=${study.is_busy}>Update the report</button>
  </form>`;
}
