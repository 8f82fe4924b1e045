// Elements and figures. Text from a profile only ever becomes a text node.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
	const found = document.getElementById(id);
	if (!found)
		throw new Error(`the page has no #${id}`);
	return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...children);
	return made;
}

/** @param {number} count */
function formatCount(count) {
	return Math.round(count).toLocaleString("en-US");
}

/** @param {number} bytes */
function formatBytes(bytes) {
	const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
	let unit = 0;
	while (bytes / 1024 ** unit >= 1023.95 && unit < units.length - 1)
		unit++;
	return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
	if (!part || !whole)
		return "0%";
	const percent = 100 * part / whole;
	return percent < 0.05 ? "<0.1%" : `${percent.toFixed(part === whole ? 0 : 1)}%`;
}

/**
 * @param {string} colour the name of a custom property
 * @param {number} strength from 0 to 1
 * @param {string} base the name of another
 */
function blend(colour, strength, base) {
	return `color-mix(in srgb, var(--${colour}) ${Math.round(100 * Math.min(strength, 1))}%, var(--${base}))`;
}
