// The table of functions, which follows the zoom and the search.

/**
 * @param {Profile} profile
 * @param {Int32Array} places by function, the line to give, or NONE
 * @param {string} heading
 * @param {(func: number) => void} select
 * @returns {Column<number>}
 */
function functionColumn({functions, positions}, places, heading, select) {
	return {name: "name", heading, className: "wide", key: func => functions[func].name.toLowerCase(),
		cell(func) {
			const position = describePlace(functions[func], positions[places[func]] || "");
			return nameAndPlace({func, name: functions[func].name, position}, select);
		}};
}

/**
 * "in the zoom on parse", or nothing while the whole profile is shown.
 * @param {Profile} profile
 * @param {Scene} scene
 */
function describeScope(profile, {top, tree}) {
	const func = top.parent ? top.func : tree.start;
	const words = top.parent ? "in the zoom on" : "in the stacks with";
	return func === NONE ? "" : `${words} ${profile.functions[func].name}`;
}

class FunctionsPart {
	/**
	 * @param {Profile} profile
	 * @param {(func: number) => void} select
	 * @param {Go} go
	 */
	constructor(profile, select, go) {
		this.profile = profile;
		/** @type {SortableTable<number>} */
		this.table = new SortableTable(byId("functions"), "Functions", 25, functionsBy => go({functionsBy}));
		this.sum = remembering(sumByFunction);
		this.filter = remembering(/** @type {(sums: Sums, found: Uint8Array | null) => number[]} */
			((sums, found) => found ? sums.rows.filter(func => found[func]) : sums.rows));
		this.list = remembering(
			/** @type {(reading: Reading, all: FunctionSums, rows: number[], order: string) => void} */
			((reading, {sums, places}, rows, order) => {
				const names = functionColumn(profile, places, "Function", select);
				this.table.show([names, ...columnsOver(reading.functionColumns, sums)], rows, "own", order);
			}));
	}

	/** @param {Scene} scene */
	show(scene) {
		const all = this.sum(this.profile, scene.stacks, scene.reading.amounts, scene.contexts);
		const rows = this.filter(all.sums, scene.found);
		this.list(scene.reading, all, rows, scene.view.functionsBy);
		this.table.shown.forEach((row, func) => row.setAttribute("aria-current", String(func === scene.selected)));
		const scope = [scene.search && "matching", describeScope(this.profile, scene)].filter(Boolean).join(", ");
		byId("functions-scope").textContent = `${formatCount(rows.length)} ${scope}`;
	}
}
