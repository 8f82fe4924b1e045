// The verdict of a diff: its changes, those that noise excuses, and its budgets.

/**
 * @param {Diff} diff
 * @param {(func: number) => void} select
 * @returns {Column<Change>[]}
 */
function changeColumns(diff, select) {
	/** @param {Change} change */
	function withStack(change) {
		if (!change.stack.length)
			return nameAndPlace(change, select);
		const frames = change.stack.map(mention => element("li", "", ...nameAndPlace(mention, select)));
		const summary = element("summary", "", ...nameAndPlace(change, select));
		return [element("details", "", summary, element("ol", "stack", ...frames))];
	}
	/** @param {Change} change */
	function badges(change) {
		const kind = element("span", `badge ${change.kind}`, change.kind);
		return change.fails ? [kind, " ", element("span", "fails", "fails")] : [kind];
	}
	/** @type {(text: string) => Content} */
	const optional = text => text ? [text] : [];
	/** @type {Column<Change>} */
	const scaled = {name: "scaled", heading: "Scaled", key: row => row.before, cell: row => optional(row.expectedText)};
	return [
		{name: "kind", heading: "Change", className: "left", key: row => row.kind, cell: badges},
		{name: "name", heading: "Look at", className: "wide", key: row => row.name.toLowerCase(), cell: withStack},
		{name: "size", heading: "Difference", key: row => row.size,
			cell: row => [element("span", row.kind, row.difference)]},
		{name: "ratio", heading: "Ratio", key: row => row.after / row.before, cell: row => optional(row.ratio)},
		{name: "before", heading: "Before", key: row => row.before, cell: row => [row.beforeText]},
		...diff.isNormalized ? [scaled] : [],
		{name: "after", heading: "After", key: row => row.after, cell: row => [row.afterText]},
		{name: "contexts", heading: "Contexts", key: row => row.contexts, cell: row => [formatCount(row.contexts)]},
	];
}

/**
 * @param {Diff} diff
 * @param {(func: number) => void} select
 * @param {Go} go
 * @returns {(order: string) => void} which lists the changes
 */
function changesPart(diff, select, go) {
	const columns = changeColumns(diff, select);
	/** @param {"changes" | "excused"} id */
	function tableOf(id) {
		const {heading, list, unlisted} = diff[id];
		byId(`${id}-section`).hidden = !heading;
		byId(`${id}-heading`).textContent = heading;
		byId(`${id}-note`).textContent = unlisted ? `And ${formatCount(unlisted)} more; --top 0 lists all.` : "";
		/** @type {SortableTable<Change>} */
		const table = new SortableTable(byId(id), id, 20, changesBy => go({changesBy}));
		return (/** @type {string} */ order) => table.show(columns, list, "size", order);
	}
	const tables = [tableOf("changes"), tableOf("excused")];
	byId("changes-section").dataset.gate = diff.gate;
	byId("budgets-section").hidden = !diff.budgets.length;
	byId("budgets").append(...diff.budgets.map(([state, what, spent]) => element("li", "",
		element("span", `badge ${state}`, state), element("div", "", element("span", "name", what), ` ${spent}`))));
	return remembering(order => tables.forEach(show => show(order)));
}
