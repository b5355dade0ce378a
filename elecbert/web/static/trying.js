// The box for one post.

import { $, ask, element, modelChoices, reporting, setOptions } from "./page.js";

const SIDES = { positive: "for", favor: "for", negative: "against", against: "against" };

export function setUpTrying({ models, limits }) {
  const chosen = () => models[$("#try-model").selectedIndex];
  setOptions($("#try-model"), modelChoices(models));
  $("#try-text").maxLength = limits.max_text_characters;

  $("#try-model").onchange = () => {
    $("#try-target-field").hidden = !chosen().reads_target;
    $("#try-target").required = chosen().needs_target;
    $("#try-answer").replaceChildren();
  };
  $("#try-model").onchange();

  $("#try").onsubmit = reporting("#try-error", async () => {
    const model = chosen();
    $("#try-answer").replaceChildren();
    const asked = { texts: [$("#try-text").value], model: model.name, target: $("#try-target").value };
    const { predictions } = await ask("POST", "predict", asked);
    $("#try-answer").replaceChildren(...answer(model, predictions[0]));
  });
}

function answer({ classes, judges, why_silent }, prediction) {
  const probabilities = classes.map((name) => [name, prediction[`p_${name}`]]);
  if (probabilities[0][1] === null) return [element("p", { className: "hint" }, `No label: empty, or ${why_silent}.`)];
  const labels = judges === "emotions" ? classes.filter((name) => prediction[name]) : [prediction.prediction];
  const badges = (labels.length ? labels : ["none of these"]).map((label) =>
    element("strong", { className: `badge ${SIDES[label] ?? ""}` }, label),
  );
  // VADER and chat models have no probabilities, only an answer.
  const bars = probabilities.every(([, probability]) => Number.isInteger(probability)) ? [] : probabilities.map(bar);
  return [element("p", {}, ...badges.flatMap((badge) => [badge, " "])), ...bars];
}

function bar([name, probability]) {
  const percent = element("span", {}, `${Math.round(100 * probability)} %`);
  return element("label", { className: "probability" }, name, element("progress", { value: probability }), percent);
}
