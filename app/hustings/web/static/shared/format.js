// Numbers and names as people read them.

const formatter = (options) => {
  const format = new Intl.NumberFormat("en", { roundingMode: "halfEven", ...options }); // as the service does
  return (value) =>
    value === null
      ? "–"
      : format
          .format(value)
          .replace(/^-(?=[0.]+$)/, "")
          .replace("-", "−");
};

export const whole = formatter({ maximumFractionDigits: 0 });
export const percent = formatter({ style: "percent" });
export const roughly = formatter({ maximumSignificantDigits: 2 });
export const fixed = (digits, signDisplay = "auto") =>
  formatter({ minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay });

export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
export const people = (count) => counted(count, "person", "people");

export const uncounted = (count) =>
  `Not counted: ${counted(count, "answer")} that came after the study closed. Reopening it would count ${count === 1 ? "it" : "them"}.`;

/** One line of at most `length` characters. */
export function clipped(text, length) {
  const characters = [
    ...text
      .slice(0, 4 * length)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return characters.length > length
    ? `${characters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`
    : characters.join("");
}

/** What a language is called in another, by default in itself. */
export function languageName(tag, inLanguage = tag) {
  try {
    const name = new Intl.DisplayNames([inLanguage], { type: "language" }).of(tag);
    return name[0].toLocaleUpperCase(inLanguage) + name.slice(1);
  } catch {
    return tag;
  }
}
