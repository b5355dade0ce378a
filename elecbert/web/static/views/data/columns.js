// Which column is which, with the first rows to check them against.

import { Scrolling, Select } from "../../lib/ui.js";
import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";

const MAIN_ROLES = { text: "Text", author: "Author", created_at: "Date", region: "Region" };
const OTHER_ROLES = { id: "Id", lang: "Language", location: "Location", target: "Target", label: "People’s labels" };
const LAYOUT = {
  header_rows: ["Header rows", [[null, "Find them"], [0, "None"], ...[1, 2, 3, 4, 5].map((count) => [count, count])]],
  encoding: ["Encoding", [
    [null, "Detect it"],
    ["utf-8", "UTF-8"],
    ["cp1252", "Western (Excel on Windows)"],
    ["utf-16", "UTF-16 (Excel’s Unicode text)"],
    ["cp1250", "Central European"],
    ["cp1251", "Cyrillic"],
    ["mac-roman", "Mac Roman"],
  ]],
  date_order: ["Order of day and month", [[null, "Find it"], ["dmy", "Day first"], ["mdy", "Month first"]]],
};

const twice = (name) => [name, name];

export function Columns({ previews, found, settings, change }) {
  const [preview] = previews.filter(({ error }) => !error);
  const names = [...new Set(previews.flatMap(({ columns }) => columns ?? []))];
  const sheets = [...new Set(previews.flatMap(({ sheets }) => sheets ?? []))];
  const sheetChoices = [[null, "All sheets"], ...sheets.map(twice)];
  const options = useRef();
  useLayoutEffect(() => void (options.current.open ||= !found), [found]);

  function roleField([role, label]) {
    const { [role]: chosen, ...others } = settings.columns;
    const inferred = chosen === undefined && found ? `Found: ${found.columns[role] ?? "none"}` : "Find it";
    const none = role === "text" ? [] : [["", "None"]];
    const choices = [[null, inferred], ...none, ...[...new Set([...names, ...(chosen ? [chosen] : [])])].map(twice)];
    const choose = (name) => change({ columns: name === null ? others : { ...others, [role]: name } });
    return html`<${Select} label=${label} value=${chosen} options=${choices} onChange=${choose} />`;
  }
  const layoutField = ([key, [label, choices]]) =>
    html`<${Select} label=${label} value=${settings[key]} options=${choices}
      onChange=${(value) => change({ [key]: value })} />`;

  return html`<div class="fields">${Object.entries(MAIN_ROLES).map(roleField)}</div>
    ${preview && html`<${Preview} ...${preview} text=${found?.columns.text ?? preview.text_column} />`}
    <details ref=${options}>
      <summary>Reading options</summary>
      <div class="fields">
        ${Object.entries(OTHER_ROLES).map(roleField)}
        ${(sheets.length > 1 || settings.sheet) && layoutField(["sheet", ["Sheet", sheetChoices]])}
        ${Object.entries(LAYOUT).map(layoutField)}
      </div>
    </details>`;
}

// The text comes first, so that it is in view however many columns there are.
function Preview({ columns, rows, text }) {
  const order = [...columns.keys()].sort((one, other) => (columns[other] === text) - (columns[one] === text));
  const kind = (at) => (columns[at] === text ? "chosen" : "");
  return html`<${Scrolling} label="The first rows">
    <table class="preview">
      <thead>
        <tr>${order.map((at) => html`<th scope="col" class=${kind(at)}><div dir="auto">${columns[at]}</div></th>`)}</tr>
      </thead>
      <tbody>
        ${rows.map((row) => html`<tr>
          ${order.map((at) => html`<td class=${kind(at)}><div dir="auto">${row[at]}</div></td>`)}
        </tr>`)}
      </tbody>
    </table>
  <//>`;
}
