// Telling answers apart.

const canonical = (answer) => JSON.stringify(answer, Object.keys(answer).sort());

export const isSame = (one, other) => canonical(one) === canonical(other);

/** Stands for an answer that the service has. Sent back, it leaves that answer as it is. */
export const PLACEHOLDER = Object.freeze({});

export const isPlaceholder = (answer) => isSame(answer, PLACEHOLDER);

export const withoutReason = ({ reason, ...answer }) => answer;
