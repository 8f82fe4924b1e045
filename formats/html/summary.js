// What the terminal would have said around the figures: the title, the cards, the warnings and the head of the text.

const FINDINGS_IN_SIGHT = 4;

/** @param {Finding} finding */
function findingItem({severity, message, count, appendix}) {
	const text = count > 1 ? `${message} (${formatCount(count)} times)` : message;
	const lines = appendix.length ? [element("pre", "", appendix.join("\n"))] : [];
	return element("li", "", element("span", `badge ${severity}`, severity), element("div", "", text, ...lines));
}

/** @param {Finding[]} findings */
function showFindings(findings) {
	const isNote = (/** @type {Finding} */ finding) => Number(finding.severity === "note");
	const items = [...findings].sort((a, b) => isNote(a) - isNote(b)).map(findingItem);
	const rest = element("ul", "");
	items.slice(FINDINGS_IN_SIGHT).forEach(item => rest.append(item));
	const summary = element("summary", "", `and ${formatCount(rest.childElementCount)} more`);
	const more = rest.firstChild ? [element("details", "", summary, rest)] : [];
	byId("findings").hidden = !items.length;
	byId("findings").append(element("ul", "", ...items.slice(0, FINDINGS_IN_SIGHT)), ...more);
}

/** @param {Facts} facts */
function showFixedFacts(facts) {
	byId("kind").textContent = facts.diff ? `Comparison of ${facts.noun}s` : facts.noun;
	byId("title").textContent = facts.title;
	byId("head").append(...descriptions(facts.head));
	showFindings(facts.findings);
}

/**
 * @param {Facts} facts
 * @param {number} measure
 */
function showCards(facts, measure) {
	byId("cards").replaceChildren(...[...facts.measures[measure].cards, ...facts.cards].map(card =>
		element("div", "", element("dt", "", card.label), element("dd", "figure", card.figure),
			element("dd", "", card.note))));
}

/**
 * Past the size that a page can hold, says which figures are partial, and by how much at most.
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {Reading} reading
 */
function describePartiality(facts, profile, reading) {
	const rest = sumOf(reading.amounts, contextsThat(reading.contexts, context => context >= profile.kept));
	return [
		`Some figures are partial. This page holds the ${formatCount(profile.kept)} largest of`,
		`${formatCount(profile.kept + facts.foldedContexts)} contexts, and has the others as “(smaller contexts)”:`,
		`${reading.describe(rest)[0]}. The graph, the search and the figures of functions, lines, callers and callees`,
		"lack their part of that.",
		facts.diff ? "The cards, the changes and the verdict are whole."
			: "The cards are whole, and mpconv show has every figure.",
	].join(" ");
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {number} measure
 * @param {Reading} reading
 */
function showInexactness(facts, profile, measure, reading) {
	// Bytes and the shares of a diff are never given to that many digits.
	const isRounded = !facts.measures[measure].isBytes && !(facts.diff && facts.isSampled) &&
		sumOf(reading.amounts, reading.contexts)[WIDTH] > Number.MAX_SAFE_INTEGER;
	const sentences = [facts.foldedContexts && describePartiality(facts, profile, reading),
		isRounded && "Outside the cards, counts of 16 digits or more may be wrong in their last digits."];
	byId("partial").textContent = sentences.filter(Boolean).join(" ");
	byId("partial").hidden = !sentences.some(Boolean);
}
