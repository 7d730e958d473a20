// What the page's own address says. The key is read only from the fragment, which no server is sent.

/** Crowd platforms add `?name=value` before the fragment or, by plain concatenation, after it. */
const query = () => `${location.search}&${location.hash.slice(1).replaceAll("?", "&")}`;

export const parameters = () => new URLSearchParams(query());

/** The same with each `+` left as it is, as in an e-mail address that a platform pasted in. */
export const literalParameters = () => new URLSearchParams(query().replaceAll("+", "%2B"));

export function linkKey() {
  const fragment = location.hash.slice(1).replaceAll("?", "&").replaceAll("+", "%2B");
  return new URLSearchParams(fragment).get("key");
}

export const studyPath = () => `studies/${location.pathname.split("/").pop()}`;

/** Browsers do not load a link that differs only in its fragment, though it may carry another key. */
export function followLinks() {
  addEventListener("hashchange", () => location.reload());
}
