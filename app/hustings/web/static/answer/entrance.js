// Getting a ballot, with whatever the study wants said or asked first.

import { showPage } from "../shared/dom.js";
import { recall, remember } from "../shared/storage.js";
import { gatherFields, greet } from "./welcome.js";

const ASKS_FIRST = ["consent_required", "fields_required"];

/**
 * `take(given)` asks for the ballot, with their `consent` and `fields`. The fields of someone whose group is
 * full are kept in storage under `name`, so that a reload does not invite them to try another group.
 */
export async function enter(take, name) {
  const given = { fields: recall(name) ?? undefined };
  let isFirst = true;
  remember(name, null);
  for (;;) {
    const reply = await take(given).catch((refusal) => {
      if (refusal.code === "quota_full") remember(name, given.fields ?? null);
      if (!ASKS_FIRST.includes(refusal.code)) throw refusal;
      return refusal;
    });
    if (reply.consent || (isFirst && reply.introduction)) await greet(reply, showPage);
    isFirst = false;
    given.consent = reply.consent?.id ?? given.consent;

    const lacksFields = given.fields
      ? reply.required_fields?.some((each) => !Object.hasOwn(given.fields, each))
      : Object.keys(reply.missing_fields ?? {}).length > 0;
    if (lacksFields) given.fields = await gatherFields(reply);
    else if (reply.code === "fields_required")
      throw reply; // the service does not take them from this link
    else if (!reply.code) return reply;
  }
}
