// What a search finds: functions by name, symbol, file or module, lines by their position, and contexts by their id.

/** @type {WeakMap<Func, string>} */
const searchTexts = new WeakMap();

/**
 * Folders count only if the text has a slash, since nearly all paths start alike.
 * @param {Func} func
 * @param {string} text in lower case
 */
function functionHas(func, text) {
	let own = searchTexts.get(func);
	if (own === undefined) {
		own = [func.name, func.fullName, func.formerName, baseName(func.file), baseName(func.module)].join("\n");
		searchTexts.set(func, own = own.toLowerCase());
	}
	return own.includes(text) || text.includes("/") && `${func.file}\n${func.module}`.toLowerCase().includes(text);
}

/**
 * Only from its start, since its codes would match many a word. A clone's suffix, such as ".memprof.1", is ignored.
 * @param {Func} func
 * @param {string} text in lower case
 */
function symbolHas({symbol}, text) {
	return text.startsWith("_") && symbol.toLowerCase().startsWith(text.split(".")[0]);
}

/**
 * "parse.cc:12" means that line, and not line 120.
 * @param {string} position
 * @param {string} text
 */
function positionHas(position, text) {
	const at = position.toLowerCase().indexOf(text);
	return at >= 0 && !/\d/.test(position.charAt(at + text.length));
}

/**
 * @typedef {object} Search
 * @property {Uint8Array} functions whether each is found, wherever it is
 * @property {Uint8Array} hits by frame of the stacks
 *
 * @param {Profile} profile
 * @param {Stacks} stacks
 * @param {string} typed
 * @returns {Search | null} null while nothing is sought
 */
function searchFor(profile, stacks, typed) {
	const text = typed.trim().toLowerCase();
	if (!text)
		return null;
	const line = /:\d+$/.test(text) && baseName(text);
	const named = Uint8Array.from(profile.functions.map(func =>
		Number(functionHas(func, text) || symbolHas(func, text) ||
			line && func.line && positionHas(`${func.file}:${func.line}`, line))));
	const functions = named.slice();
	const places = new Uint8Array(profile.positions.length);
	profile.placeFunctions.forEach((func, place) => {
		if (named[func] || line && positionHas(profile.positions[place], line))
			places[place] = functions[func] = 1;
	});
	const hits = new Uint8Array(stacks.steps.length);
	for (let frame = 0; frame < hits.length; frame++)
		hits[frame] = places[stacks.steps[frame] >> 1];

	// As for `show --context`: the start of an id in hex, or all of it in decimal.
	const wholeId = /^\d+$/.test(text) && `0x${BigInt(text).toString(16)}`;
	if (wholeId || /^0x[0-9a-f]+$/.test(text)) {
		profile.ids.forEach((id, context) => {
			const leaf = stacks.starts[context + 1] - 1;
			if (wholeId ? id === wholeId : id.startsWith(text))
				hits[leaf] = functions[stacks.funcs[leaf]] = 1;
		});
	}
	return {functions, hits};
}

/**
 * @param {Stacks} stacks
 * @param {Int32Array} contexts
 * @param {Search} search
 * @returns {Uint8Array} by function, whether it is found in one of the contexts
 */
function functionsFoundIn({starts, funcs}, contexts, {functions, hits}) {
	const found = new Uint8Array(functions.length);
	for (let i = 0; i < contexts.length; i++)
		for (let frame = starts[contexts[i]]; frame < starts[contexts[i] + 1]; frame++)
			found[funcs[frame]] |= hits[frame];
	return found;
}
