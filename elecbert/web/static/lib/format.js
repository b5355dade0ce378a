export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (value, decimals = 1) => `${value.toFixed(decimals)}%`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const day = (date) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function duration(seconds) {
  if (seconds < 55) return `${5 * Math.max(1, Math.round(seconds / 5))} seconds`;
  return seconds < 6000 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
}
