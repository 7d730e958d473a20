// What the form for a new study was told and the study does not store, kept in this browser for its plan.

import { recall, remember } from "../shared/storage.js";

const nameOf = ({ id }) => `intention:${id}`;

/** It may have the `annotators` that can be asked, and whether the goal `needsEveryScore`. */
export const intentionOf = (study) => recall(nameOf(study)) ?? {};

export const intend = (study, changes) => remember(nameOf(study), { ...intentionOf(study), ...changes });

export const forgetIntention = (study) => remember(nameOf(study), null);
