/**
 * Reports whether the text is RFC 3339's date-time, but for leap seconds.
 * @param {string} text
 */
export function isTimestamp(text) {
  const parts = /^(\d{4})-(\d\d)-(\d\d)T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/i.exec(text);
  if (!parts) return false;
  const [year, month, day] = parts.slice(1).map(Number);
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return day >= 1 && day <= ([31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0);
}

/**
 * Compares the major of a version stamp with the contract's. The result is below zero for an older
 * one, and undefined for a text that is no stamp.
 * @param {string} stamp
 * @param {string} version
 */
export function compareMajor(stamp, version) {
  const theirs = /^(0|[1-9]\d*)\.(?:0|[1-9]\d*)\.(?:0|[1-9]\d*)(?:[-+][\dA-Za-z.+-]+)?$/.exec(stamp)?.[1];
  if (theirs === undefined) return undefined;
  const [ours] = version.split(".");
  return theirs.length - ours.length || Number(theirs > ours) - Number(theirs < ours);
}

/**
 * Reports whether a version stamp is older than a series, such as 2 or 0.4.
 * @param {string} stamp
 * @param {string} series
 */
export function isBefore(stamp, series) {
  const theirs = stamp.split(".");
  const order = series.split(".").map((ours, i) => theirs[i].length - ours.length || Number(theirs[i] > ours) - Number(theirs[i] < ours));
  return (order.find(Boolean) ?? 0) < 0;
}
