// The answer to a search in words: how much it found, and why the rest of what matches is not in sight.

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {Scene} scene
 * @param {Go} go
 * @returns {Content}
 */
function describeMatches(facts, profile, {search, found, stacks, contexts, reading, measure, showsLibraries}, go) {
	if (!search || !found)
		return [];
	const anywhere = contexts.length === reading.contexts.length ? found
		: functionsFoundIn(stacks, reading.contexts, search);
	const counts = {seen: 0, outside: 0, library: 0, blank: 0};
	search.functions.forEach((isMatch, func) => {
		const isHidden = profile.functions[func].owner !== OWN_CODE && (facts.diff || !showsLibraries);
		counts[found[func] ? "seen" : anywhere[func] ? "outside" : isHidden ? "library" : "blank"] += isMatch;
	});

	const sum = sumOf(reading.amounts, contextsWithHits(stacks, contexts, search.hits));
	/** @type {Content[]} */
	const sentences = counts.seen ? [[`${formatCount(counts.seen)} found: ${reading.describe(sum)[0]}.`]] : [];
	/** @type {(count: number, text: string, ...remedy: Content) => void} */
	const add = (count, text, ...remedy) => {
		if (count)
			sentences.push([`${formatCount(count)} ${sentences.length ? "more" : "found"} ${text}. `, ...remedy]);
	};
	add(counts.outside, "outside the zoom", button("link", "Reset the zoom", () => go({zoom: "", start: ""})));
	if (facts.diff)
		add(counts.library, "in libraries, which a comparison counts at their callers");
	else
		add(counts.library, "in libraries", button("link", "Show library frames", () => go({library: "shown"})));
	add(counts.blank, `with no ${facts.measures[measure].name}`);
	if (!sentences.length)
		return [`No function, file, line or context matches${facts.foldedContexts ? " in the contexts kept" : ""}.`];
	return sentences.flatMap(sentence => [element("span", "", ...sentence), " "]);
}
