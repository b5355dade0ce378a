// What the report covers. Each field is an argument of `elecbert.report`.

import { Select } from "../lib/ui.js";
import { html, useState } from "../vendor/preact.js";

export function ReportOptions({ study, onSubmit }) {
  const [options, setOptions] = useState(study.report.options);
  const change = (changes) => setOptions({ ...options, ...changes });
  const groups = [[null, "Nothing"], ...["day", "week", "region"].map((name) => [name, name])];
  return html`<form class="card" aria-labelledby="options" onSubmit=${(event) => (event.preventDefault(), onSubmit(options))}>
    <h2 id="options">The report</h2>
    <${Select} label="Group by" value=${options.by?.[0]} options=${groups} onChange=${(by) => change({ by: by ? [by] : [] })} />
    <label class="check">
      <input type="checkbox" checked=${options.quotes} onChange=${({ target }) => change({ quotes: target.checked })} />
      Quote posts, by which their authors can be found
    </label>
    <button disabled=${study.is_busy}>Update the report</button>
  </form>`;
}
