// The contexts of one profile, as `show` lists them. Each opens to what `show --context` says.

const LISTED_CALLERS = 2;
const MOST_LISTED_FRAMES = 1000;

/**
 * @param {Profile} profile
 * @param {Stacks} stacks
 * @param {number} frame
 * @returns {Mention}
 */
function mentionOf({functions, positions}, {steps, funcs}, frame) {
	return {func: funcs[frame], name: functions[funcs[frame]].name, position: positions[steps[frame] >> 1]};
}

/** @param {number} marks */
function classOf(marks) {
	return marks & IS_COLD ? "cold" : marks & IS_HOT ? "hot" : "notcold";
}

/**
 * A context without allocations has no means.
 * @param {Profile} profile
 * @param {number} context
 * @param {number} column
 */
function formatMean({columns}, context, column) {
	const format = column === LIFETIME ? formatLifetime : formatDensity;
	return columns[ALLOCATIONS][context] ? format(columns[column][context]) : "-";
}

/**
 * @param {Reasons} reasons
 * @param {Profile} profile
 * @param {number} context
 */
function explainClass(reasons, profile, context) {
	const marks = profile.marks[context];
	const id = profile.ids[context];
	const [bytes, allocations] = [BYTES, ALLOCATIONS].map(column => profile.columns[column][context]);
	const use = marks & IS_SELDOM_USED ? reasons.isSeldomUsed : reasons.isBusy;
	const life = marks & LIVES_LONG ? reasons.livesLong : reasons.diesYoung;
	return element("dl", "facts", ...descriptions([
		["Context", `${id}, which clang prints as ${BigInt(id)}`],
		["Size", `${formatBytes(bytes)} in ${countOf(allocations, "allocation")}`],
		["Lifetime", `${formatMean(profile, context, LIFETIME)} ${life}`],
		["Density", `${formatMean(profile, context, DENSITY)} ${use}`],
		...marks & HAS_DISCORDANT_SITES ? [["However", reasons.hasDiscordantSites]] : [],
	]));
}

/**
 * The whole stack, leaf first.
 * @param {Profile} profile
 * @param {number} context
 * @param {(func: number) => void} select
 */
function listStack(profile, context, select) {
	const {starts, steps, funcs} = profile.stacks;
	const list = element("ol", "stack");
	let frame = starts[context + 1] - 1;
	for (; frame >= starts[context] && list.childElementCount < MOST_LISTED_FRAMES; frame--) {
		const inlined = steps[frame] & 1 ? [element("span", "place", " (inlined)")] : [];
		list.append(element("li", profile.functions[funcs[frame]].owner === OWN_CODE ? "" : "library",
			...nameAndPlace(mentionOf(profile, profile.stacks, frame), select), ...inlined));
	}
	if (frame >= starts[context])
		list.append(element("li", "place", `and ${countOf(frame + 1 - starts[context], "more caller")}`));
	return list;
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {Stacks} leaves
 * @param {(func: number) => void} select
 * @returns {Column<number>}
 */
function placeColumn(facts, profile, leaves, select) {
	/** @param {number} context */
	function cell(context) {
		const leaf = leaves.starts[context + 1] - 1;
		const summary = element("summary", "", ...nameAndPlace(mentionOf(profile, leaves, leaf), select));
		for (let frame = leaf - 1; frame >= Math.max(leaves.starts[context], leaf - LISTED_CALLERS); frame--) {
			const {name, position} = mentionOf(profile, leaves, frame);
			summary.append(element("span", "place caller", `from ${name} ${position}`));
		}
		const details = element("details", "", summary);
		details.addEventListener("toggle", () => details.append(
			...facts.reasons ? [explainClass(facts.reasons, profile, context)] : [],
			listStack(profile, context, select)), {once: true});
		return [details];
	}
	return {name: "name", heading: facts.hasClasses ? "Allocated by" : "Line", className: "wide", cell,
		key: context => profile.functions[leaves.funcs[leaves.starts[context + 1] - 1]].name.toLowerCase()};
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {number} number of the measure
 * @returns {Column<number>[]}
 */
function contextColumns(facts, profile, number) {
	const {columns, marks, ids} = profile;
	const whole = columns[number].reduce((sum, amount) => sum + amount, 0);
	/** @type {(name: string, column: number) => Column<number>} */
	const amount = (name, column) => ({name, heading: facts.measures[column].name, key: row => columns[column][row],
		cell: row => [formatAmount(facts.measures[column], columns[column][row])]});
	/** @type {(name: string, column: number) => Column<number>} */
	const mean = (name, column) =>
		({name, heading: name, key: row => columns[column][row], cell: row => [formatMean(profile, row, column)]});
	/** @type {Column<number>[]} */
	const figures = [amount("amount", number), {name: "share", heading: "Share", key: row => columns[number][row],
		cell: row => [formatShare(columns[number][row], whole)]}];
	if (!facts.hasClasses)
		return figures;
	return [...figures, amount("other", number === ALLOCATIONS ? BYTES : ALLOCATIONS),
		mean("lifetime", LIFETIME), mean("density", DENSITY),
		{name: "class", heading: "Class", className: "left", key: row => classOf(marks[row]),
			cell: row => [element("span", `badge ${classOf(marks[row])}`, classOf(marks[row]))]},
		{name: "id", heading: "Context", className: "left", key: row => ids[row],
			cell: row => [element("span", "name", ids[row].slice(0, 10))]}];
}

/**
 * It follows the zoom, the search and the selected function.
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {(func: number) => void} select
 * @param {Go} go
 * @returns {(scene: Scene) => void}
 */
function contextsPart(facts, profile, select, go) {
	/** @type {SortableTable<number>} */
	const table = new SortableTable(byId("contexts"), "Contexts", 10, contextsBy => go({contextsBy}));
	const choose = remembering(
		/** @type {(stacks: Stacks, contexts: Int32Array, ...marked: (Uint8Array | null)[]) => number[]} */
		((stacks, contexts, ...marked) => {
			for (const hits of marked)
				contexts = hits ? contextsWithHits(stacks, contexts, hits) : contexts;
			const rows = [];
			for (let i = 0; i < contexts.length && contexts[i] < profile.kept; i++)
				rows.push(contexts[i]);
			return rows;
		}));
	const list = remembering(/** @type {(rows: number[], leaves: Stacks, measure: number, order: string) => void} */
		((rows, leaves, measure, order) => table.show(
			[placeColumn(facts, profile, leaves, select), ...contextColumns(facts, profile, measure)],
			rows, "amount", order)));
	byId("contexts-section").hidden = false;
	return scene => {
		const rows = choose(scene.stacks, scene.contexts, scene.search && scene.search.hits, scene.selectedFrames);
		list(rows, scene.leaves, scene.measure, scene.view.contextsBy);
		const isNamed = scene.selected === NONE || scene.selected === scene.top.func;
		const scope = [scene.search && "matching", !isNamed && `through ${profile.functions[scene.selected].name}`,
			describeScope(profile, scene)];
		byId("contexts-scope").textContent = `${formatCount(rows.length)} ${scope.filter(Boolean).join(", ")}`;
	};
}
