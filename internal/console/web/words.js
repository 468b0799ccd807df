// Spells numbers, sizes and times.

export const number = (n) => n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 });

export const counted = (n, thing) => `${number(n)} ${thing}${n === 1 ? "" : "s"}`;

export const counts = ({ written, rejected, skipped }) =>
  `${number(written)} written, ${number(rejected)} rejected${skipped ? `, ${number(skipped)} skipped` : ""}`;

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${number(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export const secondsSince = (time) => Math.max(0, (Date.now() - new Date(time)) / 1000);

export function ago(time) {
  const seconds = secondsSince(time);
  const [length, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([length]) => seconds >= length) ?? [];
  return unit ? `${counted(Math.floor(seconds / length), unit)} ago` : "just now";
}

export const instant = (time) => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
