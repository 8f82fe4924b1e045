// A zoom as the address holds it: a short code for each function on the way. The codes come from the names, so a link
// also suits the page of the next run.

/** @type {WeakMap<Func, string>} */
const zoomCodes = new WeakMap();

/** @param {Func} func */
function zoomCodeOf(func) {
	let code = zoomCodes.get(func);
	if (!code) {
		// Two FNV hashes, since one would confuse some of 100,000 callees.
		let [first, second] = [0x811c9dc5, 0];
		for (let i = 0; i < func.name.length; i++) {
			first = Math.imul(first ^ func.name.charCodeAt(i), 0x01000193);
			second = Math.imul(second ^ first >>> 16, 0x01000193);
		}
		zoomCodes.set(func, code = ((first >>> 0) * 512 + (second >>> 23)).toString(36));
	}
	return code;
}

/**
 * @param {Func[]} functions
 * @param {Frame} frame
 */
function zoomTo(functions, frame) {
	return pathTo(frame).slice(1).map(step => zoomCodeOf(functions[step.func])).join(".");
}

/**
 * The nearest frame below with that code. A zoom that was made with library frames hidden passes through them.
 * @param {Func[]} functions
 * @param {CallTree} tree
 * @param {Frame} parent
 * @param {string} code
 */
function findBelow(functions, tree, parent, code) {
	const waiting = [parent];
	for (const above of waiting) {
		for (const child of tree.childrenOf(above)) {
			if (zoomCodeOf(functions[child.func]) === code)
				return child;
			if (functions[child.func].owner !== OWN_CODE)
				waiting.push(child);
		}
	}
	return null;
}

/**
 * @param {Func[]} functions
 * @param {CallTree} tree
 * @param {string} zoom
 * @returns {{top: Frame, isExact: boolean}} the frame, or as near to it as this tree has one
 */
function followZoom(functions, tree, zoom) {
	let top = tree.root;
	for (const code of zoom.split(".").filter(Boolean)) {
		const below = findBelow(functions, tree, top, code);
		if (!below && !functions.some(func => func.owner !== OWN_CODE && zoomCodeOf(func) === code))
			return {top, isExact: false};
		top = below || top;
	}
	return {top, isExact: true};
}
