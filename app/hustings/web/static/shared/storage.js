// Values that outlast the page. Browsers may refuse storage, in frames above all.

export function recall(name, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(`hustings:${name}`));
  } catch {
    return null;
  }
}

/** Null forgets the value. Returns whether the browser allowed it. */
export function remember(name, value, area = "localStorage") {
  try {
    if (value === null) window[area].removeItem(`hustings:${name}`);
    else window[area].setItem(`hustings:${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
