// The selected function: its lines, its callers and its callees, over the whole profile.

const ROWS_OF_A_PART = 8;

/**
 * @param {string} id
 * @param {Column<number>[]} columns
 * @param {number[]} rows
 */
function showPart(id, columns, rows) {
	const area = element("div", "");
	area.id = id;
	new SortableTable(area, id, ROWS_OF_A_PART).show(columns, rows, "total", "");
	return area;
}

/**
 * Why the graph does not show the function, with the way to mend that.
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {Scene} scene
 * @param {Go} go
 * @returns {Content}
 */
function whyUnseen(facts, profile, scene, go) {
	const {stacks, reading, selectedFrames, contexts} = scene;
	if (!selectedFrames || contexts.some(context => hasHit(stacks, context, selectedFrames)))
		return [];
	if (reading.contexts.some(context => hasHit(stacks, context, selectedFrames)))
		return ["It is outside the zoom. ", button("link", "Reset the zoom", () => go({zoom: "", start: ""}))];
	if (profile.functions[scene.selected].owner !== OWN_CODE && !scene.showsLibraries)
		return ["It is a library's. ", button("link", "Show library frames", () => go({library: "shown"}))];
	return [`It has no ${facts.measures[scene.measure].name}.`];
}

/**
 * @param {Profile} profile
 * @param {Stacks} stacks
 * @param {Reading} reading
 * @param {number} selected
 * @param {(func: number) => void} select
 */
function showSurroundings(profile, stacks, reading, selected, select) {
	const func = profile.functions[selected];
	const {whole, lines, callers, callees} = sumAround(profile, stacks, reading.amounts, reading.contexts, selected);
	byId("selection-name").replaceChildren(...spellName(func.name));
	byId("selection-facts").replaceChildren(...descriptions([
		["In full", func.fullName === func.name ? "" : element("span", "name", func.fullName)],
		["Was", func.formerName],
		["File", func.file + (func.file && func.line ? `:${func.line}` : "")],
		["Module", func.module],
		["Own", reading.describe(whole.own(0)).slice(0, 1).join()],
		["With callees", reading.describe(whole.total(0)).join("; ")],
	].filter(([, text]) => text)));

	/** @type {(id: string, noun: string, part: FunctionSums) => HTMLElement} */
	const neighbours = (id, noun, {sums, places}) => showPart(id, [
		functionColumn(profile, places, countOf(sums.rows.length, noun), select),
		...columnsOver(reading.partColumns(whole.total(0), false), sums),
	], sums.rows);
	const places = lines.rows.filter(place => profile.positions[place]);
	/** @type {Column<number>} */
	const positions = {name: "name", heading: countOf(places.length, "line"), className: "wide",
		key: place => profile.positions[place].replace(/\d+/g, digits => digits.padStart(10, "0")),
		cell: place => [element("span", "name", profile.positions[place])]};
	byId("selection-parts").replaceChildren(
		showPart("lines", [positions, ...columnsOver(reading.partColumns(whole.total(0), true), lines)], places),
		neighbours("callers", "caller", callers), neighbours("callees", "callee", callees));
}

/**
 * @param {Facts} facts
 * @param {Profile} profile
 * @param {(func: number) => void} select
 * @param {Go} go
 * @returns {(scene: Scene) => void}
 */
function selectionPart(facts, profile, select, go) {
	const surround = remembering(showSurroundings);
	/** @param {string} inverted */
	function graphFromIt(inverted) {
		go({start: readView().function, zoom: "", inverted});
		byId("graph-section").scrollIntoView({block: "nearest"});
	}
	byId("graph-callers").addEventListener("click", () => graphFromIt("yes"));
	byId("graph-callees").addEventListener("click", () => graphFromIt(""));
	byId("unselect").addEventListener("click", () => {
		go({function: ""});
		byId("functions-heading").focus({preventScroll: true});
	});
	return scene => {
		byId("selection").hidden = scene.selected === NONE;
		if (scene.selected !== NONE) {
			keepingFocus(byId("selection"), () => {
				surround(profile, scene.stacks, scene.reading, scene.selected, select);
				byId("selection-note").replaceChildren(...whyUnseen(facts, profile, scene, go));
			});
		}
	};
}
