// The view lives in the address, so that links, reload, Back and Forward work. Nothing else holds it.

/** Each member is empty for its default. Any text is allowed, and what the page does not know counts as empty. */
const DEFAULT_VIEW = {
	measure: "", // its name
	library: "", // "shown" or "hidden"
	inverted: "", // "yes"
	start: "", // the name of the function at which the graph starts
	zoom: "",
	function: "", // the name of the selected one
	search: "",
	// The name of a column, with a minus for the opposite order.
	functionsBy: "",
	contextsBy: "",
	changesBy: "",
	theme: "", // "light" or "dark"
};

/**
 * @typedef {typeof DEFAULT_VIEW} View
 * @typedef {(change: Partial<View>) => void} Go
 */

/** @returns {View} */
function readView() {
	const given = new URLSearchParams(location.hash.slice(1));
	return /** @type {View} */ (Object.fromEntries(Object.keys(DEFAULT_VIEW).map(key => [key, given.get(key) || ""])));
}

/** @param {View} view */
function addressOf(view) {
	return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

/**
 * @param {Partial<View>} change
 * @param {boolean} isStep whether Back undoes just this, and not the step before with it
 */
function changeView(change, isStep) {
	const address = addressOf({...readView(), ...change});
	if (address !== addressOf(readView()))
		history[isStep ? "pushState" : "replaceState"](null, "", address);
}
