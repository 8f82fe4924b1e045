// From a view to all that the page shows of it. Each step is done again only if what it depends on has changed.

/**
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...given: Arguments) => Result} work
 * @returns {(...given: Arguments) => Result} which does no work if it gets the same as last time
 */
function remembering(work) {
	/** @type {{given: Arguments, result: Result} | null} */
	let last = null;
	return (...given) => {
		if (!last || last.given.some((each, place) => each !== given[place]))
			last = {given, result: work(...given)};
		return last.result;
	};
}

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {number} measure
 * @property {Reading} reading
 * @property {boolean} showsLibraries
 * @property {Stacks} stacks with or without them
 * @property {Stacks} leaves the stacks that end in the line to name for each context
 * @property {CallTree} tree
 * @property {Frame} top the frame that fills the width
 * @property {string} unmet what the address asks for and the page lacks, in words; or empty
 * @property {Int32Array} contexts those of the top, in rising order
 * @property {Search | null} search
 * @property {Uint8Array | null} found by function, whether the search finds it in those contexts
 * @property {number} selected a function, or NONE
 * @property {Uint8Array | null} selectedFrames
 */

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @returns {(view: View) => Scene}
 */
function sceneMaker(facts, profile) {
	const ownStacks = remembering(withoutLibraries);
	const read = remembering(facts.diff ? diffReading : profileReading);
	const plant = remembering(
		/** @param {ConstructorParameters<typeof CallTree>} given */ (...given) => new CallTree(...given));
	const follow = remembering(followZoom);
	const contextsOf = remembering(
		/** @type {(tree: CallTree, top: Frame) => Int32Array} */ ((tree, top) =>
			// If they are all, they stay the same list, and nothing that depends on it is done again.
			top.to - top.from === tree.all.length ? tree.all : tree.contextsOf(top).slice().sort()));
	const seek = remembering(searchFor);
	const findIn = remembering(functionsFoundIn);
	const mark = remembering(framesIn);
	/** @param {string} name */
	function numberOf(name) {
		const number = profile.functionsByName.get(name);
		return name && number !== undefined ? number : NONE;
	}

	return view => {
		const names = facts.measures.map(each => each.name);
		const measure = names.indexOf(names.includes(view.measure) ? view.measure : facts.firstMeasure);
		const reading = read(facts, profile, measure);
		// Memory is asked for by the library's caller, while time is spent in the library itself.
		// A diff has netted a library's work at its caller, and keeps only the frames that have none.
		const showsLibraries = Boolean(facts.diff) ||
			(facts.isSampled ? view.library !== "hidden" : view.library === "shown");
		const stacks = showsLibraries ? profile.stacks : ownStacks(profile);
		const leaves = facts.isSampled || facts.diff ? stacks : ownStacks(profile);
		const isInverted = view.inverted === "yes";
		const tree = plant(profile, stacks, reading.amounts, reading.contexts, isInverted, numberOf(view.start));
		const {top, isExact} = follow(profile.functions, tree, view.zoom);
		const contexts = contextsOf(tree, top);
		const search = seek(profile, stacks, view.search);
		const selected = numberOf(view.function);
		const unknown = [view.start, view.function].find(name => name && numberOf(name) === NONE);
		const unmet = [unknown && `This page has no function “${unknown}”.`,
			!isExact && "The zoomed frame has nothing in this view."].filter(Boolean).join(" ");
		return {view, measure, reading, showsLibraries, stacks, leaves, tree, top, unmet, contexts,
			search, found: search && findIn(stacks, contexts, search),
			selected, selectedFrames: selected === NONE ? null : mark(stacks, selected)};
	};
}
