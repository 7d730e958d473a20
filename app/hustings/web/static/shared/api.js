// Calling the API, wherever a proxy has mounted it.

const ROOT = new URL("../../v1/", import.meta.url);
const LONGEST_PAUSE = 15;

/** Seconds that a request may take, unless its caller says otherwise. Files, up or down, take longer. */
const PATIENCE = { usual: 30, file: 600 };
const FILE_SIZED = 100_000; // characters of JSON

/** A refusal by the service (RFC 9457), or with status 0 a failure to reach it. */
export class Problem extends Error {
  constructor(status, document) {
    super(document.detail ?? "The service cannot be reached just now.");
    Object.assign(this, document, { status });
  }

  get passing() {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export class Api {
  constructor(key, prefix = "") {
    Object.assign(this, { key, prefix });
  }

  /**
   * Resolves to `{ data, etag, headers }`. `data` is null for a 204 or a 304. `body` is a file, or is sent as
   * JSON. After `seconds` without a whole reply, or once `signal` aborts, it rejects with the code `timeout`.
   */
  async request(method, path, { query = {}, body, etag, seconds, signal, read = "json" } = {}) {
    const url = new URL(this.prefix + path, ROOT);
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) url.searchParams.append(name, each);
    }
    const headers = { Authorization: `Bearer ${this.key}` };
    if (!/^[ -~]+$/.test(this.key))
      throw new Problem(401, { code: "invalid_key", detail: "The key is missing or mistyped." });
    if (etag) headers["If-None-Match"] = etag;
    if (body && !(body instanceof Blob)) {
      headers["Content-Type"] = "application/json";
      body = JSON.stringify(body);
    }
    const isFile = body instanceof Blob || body?.length > FILE_SIZED || read !== "json";
    seconds ??= isFile ? PATIENCE.file : PATIENCE.usual;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), 1000 * seconds);
    if (signal?.aborted) timeout.abort();
    signal?.addEventListener("abort", () => timeout.abort(), { signal: timeout.signal });
    try {
      const response = await fetch(url, { method, headers, body, cache: "no-store", signal: timeout.signal });
      if (response.status >= 400) {
        const document = await response.json().catch(() => ({}));
        throw new Problem(response.status, {
          ...document,
          pause: Number(response.headers.get("Retry-After")),
        });
      }
      const data = [204, 304].includes(response.status) ? null : await response[read]();
      return { data, etag: response.headers.get("ETag"), headers: response.headers };
    } catch (error) {
      if (error instanceof Problem) throw error;
      const late = { code: "timeout", detail: "The service is taking too long to answer." };
      throw new Problem(0, timeout.signal.aborted ? late : {});
    } finally {
      clearTimeout(timer);
    }
  }

  async call(method, path, options) {
    return (await this.request(method, path, options)).data;
  }

  /** Every entry of a paged list. */
  async all(path, name, query) {
    const entries = [];
    for (let after = -1; after !== null;) {
      const page = await this.call("GET", path, { query: { ...query, after, limit: 1000 } });
      entries.push(...page[name]);
      after = page.next;
    }
    return entries;
  }
}

/** Repeat a call that is safe to repeat until it succeeds or is refused. `report` hears each failure, then null. */
export async function persist(call, report) {
  try {
    for (let failures = 0; ; failures++) {
      try {
        return await call();
      } catch (error) {
        if (!error.passing) throw error;
        report(error);
        const backOff = Math.min(0.5 * 2 ** failures, LONGEST_PAUSE) * (0.5 + Math.random() / 2);
        await Promise.race([sleep(Math.max(backOff, error.pause || 0)), backOnline()]);
      }
    }
  } finally {
    report(null);
  }
}

const backOnline = () => new Promise((resolve) => addEventListener("online", resolve, { once: true }));
