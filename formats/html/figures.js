// Amounts as people read them, spelt as src/base/units.c spells them for the terminal.

/**
 * @param {number} value
 * @param {number} decimals
 */
function formatFixed(value, decimals) {
	return (Math.round(value * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
}

/** @param {number} count */
function formatCount(count) {
	return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} amount */
function formatBytes(amount) {
	const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
	const bytes = Math.round(amount);
	let unit = 0;
	while (bytes / 1024 ** unit >= 1023.95 && unit < units.length - 1)
		unit++;
	return `${formatFixed(bytes / 1024 ** unit, unit ? 1 : 0)} ${units[unit]}`;
}

/**
 * @param {Measure} measure
 * @param {number} amount
 */
function formatAmount(measure, amount) {
	return measure.isBytes ? formatBytes(amount) : formatCount(amount);
}

/**
 * Only nothing is 0%, and only the whole is 100%. Means may add up to a hair less in another order.
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
	if (!part || !whole)
		return "0%";
	if (part >= whole * (1 - 1e-13))
		return "100%";
	const percent = 100 * (part / whole);
	return percent < 0.05 ? "<0.1%" : `${formatFixed(Math.min(percent, 99.9), 1)}%`;
}

/** @param {number} milliseconds */
function formatLifetime(milliseconds) {
	if (milliseconds < 1000)
		return `${milliseconds} ms`;
	return `${formatCount(Math.floor(milliseconds / 1000))}.${Math.floor(milliseconds % 1000 / 100)} s`;
}

/** @param {number} density */
function formatDensity(density) {
	return density < 1000 ? formatFixed(density, density < 1 ? 3 : 1) : formatCount(density);
}

/** @param {string} text */
function capitalized(text) {
	return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * Where a function is, and what it was called.
 * @param {Func} func
 * @param {string} position of one of its lines, or empty
 */
function describePlace(func, position) {
	const start = func.file ? baseName(func.file) + (func.line ? `:${func.line}` : "") : baseName(func.module);
	const hasFile = func.file && position.startsWith(baseName(func.file));
	const parts = [hasFile ? "" : start, position, func.formerName && `(was ${func.formerName})`];
	return parts.filter(Boolean).join(" ");
}
