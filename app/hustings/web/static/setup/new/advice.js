// Asking the service how to run the study that the form describes.

import { sleep } from "../../shared/api.js";

/**
 * `ask(request)` resolves to the advice, or to null if another request has overtaken it. The same request
 * again is answered as before. It waits for typing to pause.
 */
export function adviser(api) {
  let latest = {};

  async function fetchAdvice(body, text) {
    await sleep(0.3);
    if (latest.text !== text) return null;
    try {
      const advice = await api.call("POST", "plan/advice", { body, seconds: 120 });
      return latest.text === text ? advice : null;
    } catch (error) {
      if (latest.text !== text) return null;
      if (error.passing) latest = {};
      throw error;
    }
  }

  return {
    ask(body) {
      const text = JSON.stringify(body);
      if (text !== latest.text) latest = { text, reply: fetchAdvice(body, text) };
      return latest.reply;
    },
    forget() {
      latest = {};
    },
  };
}
